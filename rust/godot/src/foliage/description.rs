//! A `VoxelFoliage`'s properties as its world keeps them, and what is wrong with them there.

use godot::classes::rendering_server::ShadowCastingSetting;
use godot::classes::{Mesh, PackedScene, Shape3D};
use godot::prelude::*;
use quarry_foliage::Pose;
use quarry_light::MAX_LEVEL;
use quarry_terrain::Generator;
use quarry_world::{FoliagePlacement, FoliageSettings};

use crate::physics;

/// A collider reaches no further from its foot than this many cells, as far as streaming it is concerned.
const MAX_COLLIDER_REACH: f64 = 96.0;

/// The properties of one node. Lengths are in metres.
#[derive(Clone)]
pub struct Description {
    pub name: String,
    pub is_visible: bool,
    /// The near mesh and the distant one.
    pub meshes: [Option<Gd<Mesh>>; 2],
    pub scene: Option<Gd<PackedScene>>,
    pub density: f64,
    pub coverage: f64,
    pub patch_size: f64,
    pub ground_types: Vec<String>,
    pub biomes: Vec<String>,
    pub max_slope: f64,
    pub heights: [f32; 2],
    pub min_sky_light: f64,
    pub scales: [f32; 2],
    pub alignment: f64,
    pub biome_tint: bool,
    pub view_distance: f64,
    pub lod_distance: f64,
    pub cast_shadow: ShadowCastingSetting,
    pub shape: Option<Gd<Shape3D>>,
    pub shape_offset: Vector3,
    pub collision_layer: u32,
}

/// The side of a world's cells.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct CellSize {
    /// In the world node's own space, which is that of meshes and shapes.
    pub local: f64,
    /// In global metres.
    pub global: f64,
}

/// Returns how far from the origin a box reaches, however it is turned.
pub fn reach_of(bounds: Aabb) -> f32 {
    Some(bounds.position.abs().coord_max(bounds.end().abs()).length())
        .filter(|it| it.is_finite())
        .unwrap_or(0.0)
}

impl Description {
    /// Returns the settings in a world's cells.
    pub fn settings(&self, cell: CellSize) -> FoliageSettings {
        let scales = self.scales.map(|scale| scale / cell.local as f32);
        let collider_reach = self.shape.as_ref().map(|shape| {
            let bounds = physics::shape_bounds(shape);
            let reach = reach_of(Aabb::new(bounds.position + self.shape_offset, bounds.size));
            f64::from(reach * scales[1]).min(MAX_COLLIDER_REACH).ceil() as i32
        });
        FoliageSettings {
            placement: FoliagePlacement {
                name: self.name.clone(),
                per_cell: (self.density * cell.global * cell.global) as f32,
                coverage: self.coverage as f32,
                patch_size: (self.patch_size / cell.global).clamp(1.0, 1e9) as f32,
                ground_types: self.ground_types.clone(),
                biomes: self.biomes.clone(),
                max_slope: self.max_slope as f32,
                heights: self.heights.map(|height| height / cell.global as f32),
                min_sky_light: (self.min_sky_light * f64::from(MAX_LEVEL) - 1e-4).ceil() as u8,
                pose: Pose { scales, alignment: self.alignment as f32 },
                biome_tint: self.biome_tint,
                cell_size: cell.global as f32,
            },
            view_distance: self.view_distance / cell.global,
            lod_distance: self.lod_distance / cell.global,
            is_drawn: self.is_visible && self.meshes != [None, None],
            has_distant_mesh: self.meshes[1].is_some(),
            has_scene: self.scene.is_some(),
            collider_reach,
        }
    }

    /// Returns what the game should be told, for a world with such cells and such a generator.
    pub fn warnings(&self, cell: CellSize, generator: &Generator) -> Vec<String> {
        let mut warnings = Vec::new();
        if self.meshes[0].is_none() && self.scene.is_none() {
            warnings.push(
                "it has no mesh and no scene, so nothing shows near by. Set one of them".into(),
            );
        }
        let wanted = self.settings(cell);
        let limited = wanted.limited();
        if limited.placement.per_cell < wanted.placement.per_cell {
            let limit = f64::from(limited.placement.per_cell) / (cell.global * cell.global);
            warnings.push(format!(
                "density is {}, and its limit of {limit} is used instead. Lower it",
                self.density
            ));
        }
        let distances = [
            ("view_distance", self.view_distance, limited.view_distance, wanted.view_distance),
            ("lod_distance", self.lod_distance, limited.lod_distance, wanted.lod_distance),
        ];
        for (name, metres, limit, _) in
            distances.into_iter().filter(|(.., limit, cells)| limit < cells)
        {
            let limit = limit * cell.global;
            warnings.push(format!("{name} is {metres} m, and its limit at this density is {limit:.0} m. Lower one of them"));
        }
        let catalog = generator.catalog();
        for name in &self.ground_types {
            match catalog
                .find(name)
                .and_then(|id| catalog.get(id).filter(|_| !catalog.is_liquid(id)))
            {
                Some(info) if !info.is_shaped() => {}
                _ => warnings.push(format!(
                    "ground_types has \"{name}\", which is no ground or cube of the catalog"
                )),
            }
        }
        let biomes = generator.biomes().map_or(&[][..], |map| map.biomes());
        let unknown =
            self.biomes.iter().filter(|&name| biomes.iter().all(|it| it.biome_name != *name));
        warnings.extend(
            unknown
                .map(|name| format!("the recipe has no biome \"{name}\". Take it out of biomes")),
        );
        warnings
    }
}
