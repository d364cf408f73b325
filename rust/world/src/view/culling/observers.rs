//! What looks at a world or shines on it, and where each flood starts.

use glam::{DVec3, IVec3, Vec3Swizzles};
use quarry_mesh::lod::Octant;
use quarry_mesh::openings::Openings;
use quarry_mesh::{CORNERS, Sample};
use quarry_voxel::{AIR, CHUNK, Cell, CellBox, Style, cell_at, chunk_of};

use super::beam::{Eye, EyeKind};
use crate::map::Map;
use crate::view::lod::{Layout, LodTree};

/// A flood holds for this many cells around its camera, and one more for each so many octants, so that a large
/// view is flooded less often.
const SLACK: f64 = 2.0;
const OCTANTS_PER_CELL: usize = 3000;
/// Caves that could be seen from this many cells further around a camera are meshed ahead.
const LOOK_AHEAD: f64 = 10.0;
/// With more cameras and suns than this, the floods would take longer than they save.
const MAX_OBSERVERS: usize = 12;
/// A near plane that reaches further than this many cells is taken to cut the ground.
const MAX_NEAR_REACH: f64 = 4.0;
/// Smooth ground of this density may be drawn over a point, since its triangles only approximate the field.
const NEARLY_SOLID: f64 = 108.0;

/// All that draws a world or casts shadows on it. Lengths are in its cells.
#[derive(Clone, Default, PartialEq)]
pub struct Observers {
    /// With none, nothing is culled.
    pub cameras: Vec<Camera>,
    /// The direction that each directional light with shadows shines in.
    pub suns: Vec<DVec3>,
    /// The box that each other light with shadows reaches.
    pub lamps: Vec<CellBox>,
    /// Whether the renderer leaves out the casters of a sun's shadow that are far from where it falls.
    pub clips_casters: bool,
}

/// One point of view.
#[derive(Clone, Copy, PartialEq)]
pub struct Camera {
    /// Where its rays meet.
    pub position: DVec3,
    /// The distance to the corners of its near plane. It is infinite if the rays are parallel.
    pub near_reach: f64,
}

/// What culling has to go by.
#[derive(Clone, Default, PartialEq)]
pub enum Outlook {
    /// Nothing is hidden: there is no camera, or one looks through the ground from within or without.
    #[default]
    SeesAll,
    /// The same, only because the chunks around a camera have not arrived.
    Waiting,
    Eyes {
        eyes: Vec<Eye>,
        /// Boxes of chunks, all of which cast shadows.
        lamps: Vec<CellBox>,
        /// Whether a sun may pass through the ground's surface, so that the caves behind that cast its shadows.
        sun_passes_ground: bool,
    },
}

impl Observers {
    /// Returns where the floods start.
    pub(super) fn outlook(&self, map: &Map, layout: &Layout, tree: &LodTree) -> Outlook {
        let is_coming = |chunk: IVec3| tree.is_in_view(chunk.into());
        let mut eyes = Vec::new();
        for camera in &self.cameras {
            if !camera.position.is_finite()
                || camera.near_reach.is_nan()
                || camera.near_reach > MAX_NEAR_REACH
            {
                return Outlook::SeesAll;
            }
            let chunk = chunk_of(cell_at(camera.position));
            let is_clear = match layout.cut().covering(chunk.into()) {
                Some(Octant { level: 0, .. }) => camera.is_in_air(map),
                Some(coarse) if layout.openings(coarse) == Openings::all() => true,
                Some(coarse) if tree.is_split(coarse) => return Outlook::Waiting,
                Some(_) => false,
                None if is_coming(chunk) => return Outlook::Waiting,
                None if layout.heights(chunk.xz()).is_empty()
                    && is_coming(chunk.with_y(map.bounds().chunks().max.y - 1)) =>
                {
                    return Outlook::Waiting;
                }
                // Rays from above enter only through the tops of octants.
                None => layout
                    .heights(chunk.xz())
                    .last()
                    .is_some_and(|&top| top < chunk.y && camera.is_over(top, map)),
            };
            if !is_clear {
                return Outlook::SeesAll;
            }
            let slack = SLACK + (layout.cut().len() / OCTANTS_PER_CELL) as f64;
            eyes.push(Eye { kind: EyeKind::Camera, origin: camera.position, slack });
            eyes.push(Eye {
                kind: EyeKind::LookAhead,
                origin: camera.position,
                slack: slack + LOOK_AHEAD,
            });
        }
        if self.cameras.is_empty() || self.cameras.len() + self.suns.len() > MAX_OBSERVERS {
            return Outlook::SeesAll;
        }
        eyes.extend(self.suns.iter().map(|&direction| Eye::of_sun(direction)));
        Outlook::Eyes {
            eyes,
            lamps: self.lamps.iter().map(|it| it.grown(1).chunks()).collect(),
            // A sun that has set shines in through the world's bottom and sides, which have no faces.
            sun_passes_ground: self.suns.iter().any(|it| self.clips_casters || it.y >= 0.0),
        }
    }
}

impl Camera {
    /// Returns the chunks within some cells of it.
    pub(super) fn chunks(&self, cells: i32) -> CellBox {
        CellBox::sized(cell_at(self.position), IVec3::ONE).grown(cells).chunks()
    }

    /// Returns whether it is over the world, and the highest chunk under it is the world's top or has no ground above.
    fn is_over(&self, top: i32, map: &Map) -> bool {
        let world = map.bounds();
        let cell = cell_at(self.position);
        let is_open = (top + 1) * CHUNK >= world.max.y
            || map.loaded_chunk(chunk_of(cell).with_y(top + 1)).is_some_and(|it| it.is_empty());
        is_open && world.contains(cell.with_y(world.min.y))
    }

    /// Returns whether all of its near plane is sure to be outside the ground and opaque blocks.
    fn is_in_air(&self, map: &Map) -> bool {
        let world = map.bounds();
        let cell = cell_at(self.position);
        let steps = (2.0 * self.near_reach).ceil().max(1.0);
        let point =
            |at: IVec3| self.position + (at.as_dvec3() / steps * 2.0 - 1.0) * self.near_reach;
        let mut points =
            CellBox::sized(IVec3::ZERO, IVec3::splat(steps as i32 + 1)).iter().map(point);
        world.contains(cell.with_y(cell.y.min(world.max.y - 1)))
            && points.all(|it| is_air(it, map) == Some(true))
    }
}

/// Returns whether a point is outside what hides things, unless the cells around it are not loaded.
fn is_air(point: DVec3, map: &Map) -> Option<bool> {
    let cell = |at: IVec3| -> Option<Cell> { Some(map.loaded_chunk(chunk_of(at))?.get(at)) };
    let own = cell(cell_at(point))?.type_id();
    let is_cube = map.style().is_cube(map.blocks().form(own)) && map.blocks().hides_face(own, AIR);
    if map.style() == Style::Blocky || is_cube {
        return Some(!is_cube);
    }
    let first = cell_at(point - 0.5);
    let mut density = 0.0;
    for corner in CORNERS.map(|step| first + step) {
        let weight = (1.0 - (corner.as_dvec3() + 0.5 - point).abs()).element_product();
        let cell = cell(corner)?;
        density += weight * f64::from(Sample::of(cell, map.blocks().form(cell.type_id())).density);
    }
    Some(density < NEARLY_SOLID)
}
