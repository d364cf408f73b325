//! A world's cells, as obstacles for a flock.

use glam::{DAffine3, Vec3};
use quarry_flock::Obstacles;
use quarry_voxel::{cell_at, chunk_of};
use quarry_world::{Map, MapReader};

/// The most chunks that one step generates. Birds in any other see it a few steps later.
const MAX_GENERATED: usize = 32;
/// The most chunks that a flock remembers. A flock that is spread over more does not see the rest.
const MAX_CHUNKS: usize = 1 << 14;

/// The obstacles for one step.
pub struct Ground<'a> {
    map: &'a mut Map,
    reader: &'a MapReader,
    to_cells: DAffine3,
    generated: usize,
}

impl<'a> Ground<'a> {
    /// `to_cells` goes from the flock's space to the map's cells. `reader` is kept from step to step, so
    /// that the chunks that birds have looked into are not generated again.
    pub fn new(map: &'a mut Map, to_cells: DAffine3, reader: &'a mut Option<MapReader>) -> Self {
        reader.take_if(|it| it.version() != map.version() || it.chunk_count() >= MAX_CHUNKS);
        let reader = reader.get_or_insert_with(|| MapReader::new(map));
        Self { map, reader, to_cells, generated: 0 }
    }
}

impl Obstacles for Ground<'_> {
    fn is_solid(&mut self, point: Vec3) -> bool {
        let cell = cell_at(self.to_cells.transform_point3(point.as_dvec3()));
        if !self.map.bounds().contains(cell) {
            return false;
        }
        let at = chunk_of(cell);
        let fetch = || {
            let is_new = self.map.loaded_chunk(at).is_none();
            if is_new && self.generated == MAX_GENERATED || self.reader.chunk_count() == MAX_CHUNKS
            {
                return None;
            }
            self.generated += usize::from(is_new);
            Some(self.map.share(at))
        };
        // Birds avoid all that they can see, whether or not it collides.
        self.reader.read(at, fetch, |chunk| chunk.cells().get(cell).is_solid()).unwrap_or(false)
    }

    fn resolution(&self) -> f32 {
        (1.0 / self.to_cells.matrix3.x_axis.length()).clamp(1e-4, 1e4) as f32
    }
}
