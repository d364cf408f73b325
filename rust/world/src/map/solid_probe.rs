//! Testing scattered cells for solidity on every step, as a flock does, with a bound on what that generates.

use glam::IVec3;
use quarry_voxel::chunk_of;

use super::{Map, MapReader};

/// The most chunks that one step generates. Any other counts as air until a later step.
const MAX_GENERATED: usize = 32;
/// The most chunks that are remembered. The rest count as air.
const MAX_CHUNKS: usize = 1 << 14;

/// The cells of a map, for one step.
pub struct SolidProbe<'a> {
    map: &'a mut Map,
    reader: &'a MapReader,
    generated: usize,
}

impl<'a> SolidProbe<'a> {
    /// Starts a step. `reader` is kept from step to step, so that the chunks that have been looked into are not generated again.
    pub fn new(map: &'a mut Map, reader: &'a mut Option<MapReader>) -> Self {
        reader.take_if(|it| it.version() != map.version() || it.chunk_count() >= MAX_CHUNKS);
        let reader = reader.get_or_insert_with(|| MapReader::new(map));
        Self { map, reader, generated: 0 }
    }

    /// Returns whether a cell is solid, whether or not it collides.
    #[inline]
    pub fn is_solid(&mut self, cell: IVec3) -> bool {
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
        self.reader.read(at, fetch, |chunk| chunk.cells().get(cell).is_solid()).unwrap_or(false)
    }
}
