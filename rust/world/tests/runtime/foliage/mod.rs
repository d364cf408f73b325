//! Foliage in a running world: against rays, against its own queries, and through edits and saves.

mod editing;
mod placing;
mod screen;
mod streaming;

use std::collections::BTreeSet;

use fastrand::Rng;
use glam::{DAffine3, DVec3, IVec3, Vec3Swizzles};
use quarry_foliage::Pose;
use quarry_terrain::Recipe;
use quarry_voxel::{AIR, Cell, CellBox, Style, cell_at};
use quarry_world::{FoliageBoxError, FoliagePlacement, FoliageSettings, Interest, Zone};

use crate::disk::{Disk, open, peek};
use crate::rig::{EditShorthand, Rig, anchor, generator, sphere};
pub use screen::FoliageScreen;

const STYLES: [Style; 2] = [Style::Blocky, Style::Smooth];
const ID: u64 = 7;
const STONE: u16 = 2;
const GRASS: u16 = 4;

/// A foot in 1/256 of a cell, which is coarser than a MultiMesh rounds it.
type Foot = [i64; 3];

fn foot(position: DVec3) -> Foot {
    (position * 256.0).round().as_i64vec3().to_array()
}

fn settings(per_cell: f32) -> FoliageSettings {
    FoliageSettings {
        placement: FoliagePlacement {
            name: "Grass".into(),
            per_cell,
            coverage: 1.0,
            patch_size: 16.0,
            ground_types: Vec::new(),
            biomes: Vec::new(),
            max_slope: 45.0,
            heights: [-1e5, 1e5],
            min_sky_light: 0,
            pose: Pose { scales: [0.5, 2.0], alignment: 1.0 },
            biome_tint: false,
            cell_size: 1.0,
        },
        view_distance: 96.0,
        lod_distance: 32.0,
        is_drawn: true,
        has_distant_mesh: false,
        has_scene: false,
        collider_reach: None,
    }
}

fn around(radius: i32) -> CellBox {
    CellBox::new(IVec3::new(-radius, -96, -radius), IVec3::new(radius, 160, radius))
}

impl Rig {
    fn planted(mut self, settings: &FoliageSettings) -> Self {
        self.world.foliage().set_kind(ID, settings);
        self
    }

    fn instances(&mut self, cells: CellBox) -> Vec<DAffine3> {
        let is_inside = |it: &DAffine3| cells.contains(cell_at(it.translation));
        self.world.foliage().instances(ID, cells, &is_inside).unwrap()
    }

    fn feet(&mut self, cells: CellBox) -> BTreeSet<Foot> {
        self.instances(cells).iter().map(|it| foot(it.translation)).collect()
    }

    fn removed_feet(&mut self) -> BTreeSet<Foot> {
        let removed = self.world.foliage().take_removed();
        removed.iter().flat_map(|(_, it)| it).map(|it| foot(it.translation)).collect()
    }

    /// Asserts that a box in which nothing is thinned out shows each of its instances once.
    fn assert_draws(&mut self, cells: CellBox) {
        let drawn =
            self.foliage.drawn().map(|it| it.position).filter(|&it| cells.contains(cell_at(it)));
        let mut drawn = Vec::from_iter(drawn);
        let mut expected = Vec::from_iter(self.instances(cells).iter().map(|it| it.translation));
        assert_eq!(drawn.len(), expected.len());
        expected.sort_by(|a, b| a.x.total_cmp(&b.x));
        drawn.retain(|drawn| {
            let from = expected.partition_point(|it| it.x < drawn.x - 1e-3);
            !expected[from..]
                .iter()
                .take_while(|it| it.x < drawn.x + 1e-3)
                .any(|it| it.distance(*drawn) < 1e-3)
        });
        assert_eq!(drawn, []);
    }
}
