//! One kind of foliage in one world: its settings with their names looked up, and its instances in a chunk.

use std::cell::OnceCell;
use std::sync::Arc;

use glam::{IVec2, IVec3, Vec3, Vec3Swizzles};
use quarry_foliage::{
    Candidates, Cells, Distribution, Instance, LightOn, Pose, Rules, Tint, hash_name,
};
use quarry_light::Light;
use quarry_mesh::Stride;
use quarry_storage::{RemovedFoliage, RemovedSector};
use quarry_voxel::{AIR, CHUNK, CellBox, chunk_of};

use super::FoliagePlacement;
use super::reader::ChunkReader;
use crate::geometry::WorkerScratch;
use crate::light::{LightSnapshot, Lighting};
use crate::map::Map;

/// What jobs need to place one kind. It is made again whenever the kind or the whole map changes.
pub struct Placer {
    /// Identifies the kind in saves.
    pub key: u64,
    pub rules: Rules,
    pub pose: Pose,
    pub min_sky_light: u8,
    biomes: Vec<String>,
    has_biome_tint: bool,
}

impl Placer {
    pub fn new(placement: &FoliagePlacement, map: &Map) -> Arc<Self> {
        let key = hash_name(&placement.name);
        let blocks = map.source().blocks.clone();
        let catalog = map.generator().catalog();
        let is_terrain = |id| placement.ground_types.is_empty() && !blocks.is_construction(id);
        let named = Vec::from_iter(placement.ground_types.iter().filter_map(|it| catalog.find(it)));
        let is_ground =
            |id| id != AIR && !blocks.is_shaped(id) && (is_terrain(id) || named.contains(&id));
        let rules = Rules {
            distribution: Distribution {
                seed: key ^ map.generator().blueprint().foliage_seed(),
                per_cell: placement.per_cell,
                coverage: placement.coverage,
                patch_size: placement.patch_size,
            },
            grounds: (0..=catalog.types().len() as u16).map(is_ground).collect(),
            // The margin keeps ground of exactly that slope.
            min_normal_y: placement.max_slope.to_radians().cos() - 1e-4,
            heights: placement.heights,
            style: map.style(),
            blocks,
        };
        Arc::new(Self {
            key,
            rules,
            pose: placement.pose,
            min_sky_light: placement.min_sky_light,
            biomes: placement.biomes.clone(),
            has_biome_tint: placement.biome_tint,
        })
    }

    /// Returns the candidates at the x and z of a box within one column of chunks, in the kind's biomes.
    pub fn candidates(&self, cells: CellBox, reader: &ChunkReader) -> Candidates {
        let mut candidates = self.rules.distribution.candidates(cells);
        if !self.biomes.is_empty() {
            let places = candidates.places();
            let map = reader.generator().biomes_of(chunk_of(cells.min).xz());
            let biomes = map.map_or(&[][..], |map| map.biomes());
            let allowed =
                Vec::from_iter(biomes.iter().map(|it| self.biomes.contains(&it.biome_name)));
            let indices = map.map(|map| map.indices(&places)).unwrap_or_default();
            for (at, &place) in places.iter().enumerate() {
                if !indices.get(at).is_some_and(|&biome| allowed[usize::from(biome)]) {
                    candidates.remove(place);
                }
            }
        }
        candidates
    }

    /// Returns the instances on a box within one chunk that pass some filters.
    pub fn place(
        &self,
        candidates: &Candidates,
        cells: CellBox,
        filters: &Filters,
        reader: &ChunkReader,
    ) -> Vec<Instance> {
        let mut placed = Vec::new();
        let chunk = chunk_of(cells.min);
        let load = |at| reader.chunk(at);
        let around = Cells::new(chunk, reader.generator().bounds(), &load);
        self.with_light(chunk, filters, reader, |light_on| {
            self.rules.place(candidates, &around, cells, light_on, &mut placed)
        });
        if !filters.removed.is_empty() {
            placed.retain(|instance| !filters.removed.contains(instance.key()));
        }
        placed
    }

    /// Returns the filters for the column of a chunk. Light that `is_shown` is needed even if it
    /// rules nothing out.
    pub fn filters(&self, chunk: IVec3, is_shown: bool, sources: &mut Sources) -> Filters {
        let needs_light = self.min_sky_light > 0 || is_shown && sources.lighting.is_enabled();
        Filters {
            removed: sources.removed.sector(self.key, chunk.xz()),
            light: needs_light.then(|| sources.lighting.snapshot(chunk, sources.map)),
        }
    }

    /// Drops those of some instances in one chunk that fail some filters.
    pub fn filter(&self, instances: &mut Vec<Instance>, filters: &Filters, reader: &ChunkReader) {
        let Some(chunk) = instances.first().map(|it| chunk_of(it.cell)) else { return };
        self.with_light(chunk, filters, reader, |light_on| {
            instances
                .retain(|it| !filters.removed.contains(it.key()) && light_on(it.cell).is_some());
        });
    }

    /// Lends the light of a chunk, which is solved only if it is asked for.
    fn with_light(
        &self,
        chunk: IVec3,
        filters: &Filters,
        reader: &ChunkReader,
        work: impl FnOnce(LightOn),
    ) {
        let Some(light) = &filters.light else { return work(&mut |_| Some(Light::DAY)) };
        let chunks = OnceCell::new();
        WorkerScratch::with(|scratch| {
            let mut solver = Some(scratch.light_solver());
            let mut field = None;
            work(&mut |cell| {
                if let Some(solver) = solver.take() {
                    field = Some(light.field(
                        chunks.get_or_init(|| reader.snapshot(chunk)),
                        Stride::One,
                        solver,
                    ));
                }
                let light = field.as_mut()?.get().light(cell - chunk * CHUNK + IVec3::Y);
                Some(light).filter(|it| it.sky >= self.min_sky_light)
            });
        });
    }

    /// Returns the colours of the instances in a column of chunks.
    pub fn tint(&self, column: IVec2, reader: &ChunkReader) -> Tint {
        let Some(map) = reader.generator().biomes().filter(|_| self.has_biome_tint) else {
            return Tint::WHITE;
        };
        let corners = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE];
        let linear = |srgb: Vec3| ((srgb + 0.055) / 1.055).powf(2.4);
        Tint(corners.map(|corner| linear(map.tint_at((column + corner) * CHUNK))))
    }
}

/// The parts of a world that foliage reads on the main thread.
pub struct Sources<'a> {
    pub map: &'a mut Map,
    pub lighting: &'a mut Lighting,
    pub removed: &'a mut RemovedFoliage,
}

/// What rules out instances of one column of chunks that the cells alone allow. The default rules out none.
#[derive(Default)]
pub struct Filters {
    pub removed: RemovedSector,
    pub light: Option<LightSnapshot>,
}
