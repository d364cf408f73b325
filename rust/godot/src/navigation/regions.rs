//! The engine's side of navigation tiles: baking each on its threads, and the region that holds the result.

use glam::{DAffine3, DVec3, IVec2, Vec3, Vec3Swizzles};
use godot::prelude::*;
use quarry_voxel::Style;
use quarry_world::{BakeSettings, TileLayout, TileSource, WallCorner, clear_corners, slivers};
use rustc_hash::FxHashMap;

use super::server::{call, has_method, new_resource};
use crate::convert::ToEngine;
use crate::physics::MAX_RIDE;
use crate::rid::OwnedRid;

/// A tile is this many of the baker's cells a side.
const TILE_CELLS: f64 = 64.0;
/// The baker looks this many of its cells further beyond a tile than an agent is wide.
const BORDER_CELLS: f64 = 3.0;
/// A map that is not active takes nothing in, so after this many frames nobody waits for it.
const MAX_SYNC_FRAMES: u32 = 600;
/// A world that moves again within this many frames is in steady motion, and `is_settled` does not wait for the map to follow it.
const STILL_FRAMES: u32 = 30;

/// Regions lie this far off the map's grid. On its lines, the rounding in a quarter turn would part the vertices that
/// two tiles share.
const OFF_GRID: DVec3 = DVec3::new(1.0 / 128.0, 0.0, 1.0 / 128.0);

/// Where all regions are.
#[derive(Clone, Copy, PartialEq)]
pub struct Placement {
    pub map: Rid,
    /// The world's rotation and position.
    pub to_global: DAffine3,
    pub layers: u32,
    pub owner: InstanceId,
}

/// A tile that is being baked, or waits for its region.
struct Bake {
    tile: IVec2,
    mesh: Gd<Resource>,
    /// The box around its source, from the tile's corner.
    bounds: Aabb,
    walls: Vec<WallCorner>,
}

/// The tiles that have been given to the map, and that it has yet to take in.
struct Handover {
    iteration: Variant,
    frames: u32,
    boxes: Vec<Aabb>,
}

pub struct Regions {
    template: Gd<Resource>,
    pub layout: TileLayout,
    placement: Placement,
    regions: FxHashMap<IVec2, OwnedRid>,
    baking: Vec<Bake>,
    baked: Vec<Bake>,
    /// Whether the regions have been put somewhere else since the last handover began.
    has_jumped: bool,
    /// For how many frames the regions have stayed where they are.
    still_frames: u32,
    handover: Option<Handover>,
}

/// Returns the template for an agent that fits a doorway of 1 x 2 m, and steps up 1 m.
pub fn default_template(style: Style) -> Gd<Resource> {
    let mut mesh = new_resource("NavigationMesh");
    for (name, value) in [("agent_radius", 0.25), ("agent_height", 1.75), ("agent_max_climb", 1.0)]
    {
        mesh.set(name, &value.to_variant());
    }
    if style == Style::Smooth {
        // The baker accepts a whole slope if some of its triangles are under the limit, so that must be less than a
        // walker's 45 degrees. It must also be more than the 41 of the floor of a doorway in a wall of cubes.
        mesh.set("agent_max_slope", &42.0.to_variant());
    }
    mesh
}

impl Regions {
    /// Returns no regions, for a world whose cells have some size.
    pub fn new(template: &Gd<Resource>, cell: DVec3, placement: Placement) -> Self {
        let number = |name: &str| template.get(name).to::<f64>();
        let step = number("cell_size");
        let border = ((number("agent_radius") / step).ceil() + BORDER_CELLS) * step;
        Self {
            template: template.clone(),
            layout: TileLayout {
                side: TILE_CELLS * step,
                border,
                cell,
                climb: number("agent_max_climb"),
            },
            placement,
            regions: FxHashMap::default(),
            baking: Vec::new(),
            baked: Vec::new(),
            has_jumped: false,
            still_frames: STILL_FRAMES,
            handover: None,
        }
    }

    fn transform_of(&self, tile: IVec2) -> Transform3D {
        let corner = DVec3::ZERO.with_xz(tile.as_dvec2() * self.layout.side);
        let mut transform = self.placement.to_global * DAffine3::from_translation(corner);
        transform.translation += OFF_GRID;
        transform.to_engine()
    }

    pub fn set_placement(&mut self, placement: Placement) {
        let old = std::mem::replace(&mut self.placement, placement);
        if old != placement {
            let is_ride = std::mem::take(&mut self.still_frames) < STILL_FRAMES
                && old.to_global.translation.distance(placement.to_global.translation) < MAX_RIDE
                && (old.map, old.layers) == (placement.map, placement.layers);
            self.has_jumped |= !is_ride;
            self.regions.iter().for_each(|(&tile, region)| self.place(tile, region.get()));
        }
    }

    fn place(&self, tile: IVec2, region: Rid) {
        call("region_set_transform", vslice![region, self.transform_of(tile)]);
        call("region_set_navigation_layers", vslice![region, self.placement.layers]);
        call("region_set_map", vslice![region, self.placement.map]);
    }

    pub fn remove(&mut self, tile: IVec2) {
        self.baked.retain(|it| it.tile != tile);
        self.regions.remove(&tile);
    }

    /// Starts to bake a tile.
    pub fn bake(&mut self, TileSource { tile, corners, walls }: TileSource) {
        let TileLayout { side, border, .. } = self.layout;
        let mut mesh = self.template.duplicate_resource();
        mesh.call("clear", &[]);
        // Neighbours must round heights alike, and there must be room to stand on the highest ground.
        let step = mesh.get("cell_height").to::<f32>();
        let heights = || corners.iter().map(|it| it.y);
        let low = (heights().reduce(f32::min).unwrap_or(0.0) / step).floor() * step - step;
        let high =
            heights().reduce(f32::max).unwrap_or(0.0) + mesh.get("agent_height").to::<f32>() + step;
        let bounds = Aabb::new(
            Vector3::new(0.0, low, 0.0),
            Vector3::new(side as f32, high - low, side as f32),
        );
        if !corners.is_empty() {
            let margin = Vector3::new(1.0, 0.0, 1.0) * border as f32;
            mesh.set(
                "filter_baking_aabb",
                &Aabb::new(bounds.position - margin, bounds.size + 2.0 * margin).to_variant(),
            );
            mesh.set("filter_baking_aabb_offset", &Vector3::ZERO.to_variant());
            mesh.set("border_size", &border.to_variant());
            call("bake_from_source_geometry_data_async", vslice![mesh, source_of(&corners)]);
        }
        self.baking.push(Bake { tile, mesh, bounds, walls });
    }

    /// Returns the tiles whose bakes have just ended.
    pub fn collect(&mut self) -> Vec<IVec2> {
        let is_done =
            |it: &mut Bake| !call("is_baking_navigation_mesh", vslice![it.mesh]).booleanize();
        let done = Vec::from_iter(self.baking.extract_if(.., is_done));
        let tiles = Vec::from_iter(done.iter().map(|it| it.tile));
        self.baked.retain(|it| !tiles.contains(&it.tile));
        self.baked.extend(done);
        tiles
    }

    /// Gives baked tiles to the map, a batch at a time. Returns the global boxes of those that paths now go through.
    pub fn hand_over(&mut self) -> Vec<Aabb> {
        self.still_frames = self.still_frames.saturating_add(1);
        self.has_jumped &= !self.regions.is_empty();
        if self.is_settled() {
            return Vec::new();
        }
        let iteration = call("map_get_iteration_id", vslice![self.placement.map]);
        let has_ended = |it: &mut Handover| {
            it.frames += 1;
            it.iteration != iteration || it.frames > MAX_SYNC_FRAMES
        };
        let boxes = self.handover.take_if(has_ended).map(|it| it.boxes).unwrap_or_default();
        if self.handover.is_none() && !self.is_settled() {
            // The map may have taken a jump in already, and must have a reason for another iteration.
            if std::mem::take(&mut self.has_jumped) {
                self.regions.iter().take(1).for_each(|(&tile, region)| {
                    call("region_set_map", vslice![region.get(), Rid::Invalid]);
                    self.place(tile, region.get());
                });
            }
            let boxes =
                std::mem::take(&mut self.baked).into_iter().map(|it| self.show(it)).collect();
            self.handover = Some(Handover { iteration, frames: 0, boxes });
        }
        boxes
    }

    /// Puts a baked mesh in its region, and returns its global box.
    fn show(&mut self, Bake { tile, mut mesh, bounds, walls }: Bake) -> Aabb {
        repair(&mut mesh, &walls);
        if !self.regions.contains_key(&tile) {
            let region = OwnedRid::navigation(call("region_create", &[]).to());
            // Tiles join at shared vertices. Looking for other edges to join takes quadratic time.
            call("region_set_use_edge_connections", vslice![region.get(), false]);
            call("region_set_owner_id", vslice![region.get(), self.placement.owner.to_i64()]);
            // The map's next iteration then has the mesh.
            if has_method("region_set_use_async_iterations") {
                call("region_set_use_async_iterations", vslice![region.get(), false]);
            }
            self.place(tile, region.get());
            self.regions.insert(tile, region);
        }
        call("region_set_navigation_mesh", vslice![self.regions[&tile].get(), mesh]);
        self.transform_of(tile) * bounds
    }

    /// Returns whether the map has every tile that has been baked, in its present place.
    pub fn is_settled(&self) -> bool {
        self.baked.is_empty() && !self.has_jumped && self.handover.is_none()
    }
}

/// Returns the engine's source geometry for some clockwise triangles.
fn source_of(corners: &[Vec3]) -> Gd<Resource> {
    let mut source = new_resource("NavigationMeshSourceGeometryData3D");
    let vertices = Vec::from_iter(corners.iter().flat_map(Vec3::to_array));
    let indices = Vec::from_iter(
        (0..corners.len() as i32).step_by(3).flat_map(|first| [first, first + 2, first + 1]),
    );
    source.call("set_vertices", vslice![PackedFloat32Array::from(vertices)]);
    source.call("set_indices", vslice![PackedInt32Array::from(indices)]);
    source
}

/// Moves a baked mesh clear of the corners of walls, and removes the triangles that the engine could not join.
fn repair(mesh: &mut Gd<Resource>, walls: &[WallCorner]) {
    let vertices: PackedVector3Array = mesh.get("vertices").to();
    let mut vertices =
        Vec::from_iter(vertices.as_slice().iter().map(|it| Vec3::from(it.to_array())));
    let polygons: VarArray = mesh.get("polygons").to();
    let corners =
        |it: Variant| it.to::<PackedInt32Array>().as_slice().try_into().unwrap_or_default();
    let mut triangles = Vec::from_iter(polygons.iter_shared().map(corners));
    let number = |name: &str| mesh.get(name).to::<f32>();
    let settings = BakeSettings {
        cell: Vec3::splat(number("cell_size")).with_y(number("cell_height")),
        radius: number("agent_radius"),
        height: number("agent_height"),
        climb: number("agent_max_climb"),
    };
    let has_moved = clear_corners(&mut vertices, &mut triangles, walls, settings);
    let surplus = slivers(&vertices, &triangles, settings.cell, OFF_GRID.as_vec3());
    if has_moved || !surplus.is_empty() {
        let kept = triangles.iter().enumerate().filter(|(at, _)| !surplus.contains(at));
        let polygons =
            VarArray::from_iter(kept.map(|(_, it)| PackedInt32Array::from(it).to_variant()));
        let vertices = PackedVector3Array::from_iter(
            vertices.iter().map(|it| Vector3::from_array(it.to_array())),
        );
        mesh.set("vertices", &vertices.to_variant());
        mesh.set("polygons", &polygons.to_variant());
    }
}
