//! Reading the cells without borrowing the map.

use std::sync::Arc;

use glam::IVec3;
use parking_lot::RwLock;
use quarry_voxel::{CellBox, Style};
use rustc_hash::FxHashMap;

use super::{KnownCells, Map, MapVersion, SharedChunk};

/// The chunks of one version of a map that have been asked for. Any number of threads may share it,
/// and only a chunk's first reader needs the map. Its owner replaces it when the map has changed.
pub struct MapReader {
    version: MapVersion,
    style: Style,
    bounds: CellBox,
    has_walls: bool,
    known: Option<Arc<KnownCells>>,
    chunks: RwLock<FxHashMap<IVec3, SharedChunk>>,
}

impl MapReader {
    /// Returns a reader of the map as it is, with no chunks yet.
    pub fn new(map: &Map) -> Self {
        Self {
            version: map.version(),
            style: map.style(),
            bounds: map.bounds(),
            has_walls: map.has_walls(),
            known: map.known_cells().cloned(),
            chunks: RwLock::default(),
        }
    }

    /// Returns the version of the map that it reads.
    pub fn version(&self) -> MapVersion {
        self.version
    }

    pub(crate) fn style(&self) -> Style {
        self.style
    }

    pub(crate) fn bounds(&self) -> CellBox {
        self.bounds
    }

    pub(crate) fn has_walls(&self) -> bool {
        self.has_walls
    }

    /// Returns whether some cells are sure to be the server's, if the map is a client's.
    pub fn knows(&self, cells: impl FnOnce() -> CellBox) -> bool {
        self.known.as_ref().is_none_or(|it| it.has_all(cells().intersection(self.bounds).chunks()))
    }

    /// Returns how many chunks it holds.
    pub fn chunk_count(&self) -> usize {
        self.chunks.read().len()
    }

    /// Shows a chunk to `read`. One that the reader lacks is loaded from the handle that `fetch` gets from
    /// [`Map::share`], with no lock held. Returns `None` if `fetch` does.
    #[inline]
    pub fn read<T>(
        &self,
        at: IVec3,
        fetch: impl FnOnce() -> Option<SharedChunk>,
        read: impl FnOnce(&SharedChunk) -> T,
    ) -> Option<T> {
        if let Some(chunk) = self.chunks.read().get(&at) {
            return Some(read(chunk));
        }
        let chunk = fetch()?;
        chunk.cells();
        let result = read(&chunk);
        self.chunks.write().insert(at, chunk);
        Some(result)
    }
}
