//! Rebuilding far terrain from scratch, to check what is drawn.

use quarry_jobs::Step;
use quarry_mesh::MeshView;
use quarry_mesh::far::{CHUNK_LEVEL, Tile, TileKey};

use super::FarTerrain;
use super::job::Downsampling;
use super::mask::DirtyMask;
use crate::map::Map;

/// Tiles are downsampled again, nearest first, until this many columns have been. That takes a second or two.
const MAX_COLUMNS: usize = 4096;

impl<M> FarTerrain<M> {
    /// Meshes every wanted tile again on this thread: the nearer ones from their cells, and the rest from
    /// their cached texels.
    pub fn rebuild(&mut self, map: &Map, mut visit: impl FnMut(TileKey, MeshView)) {
        let world = map.bounds();
        let mut columns = 0;
        for &key in self.tree.wanted() {
            columns += DirtyMask::of(key, world).iter().count();
            let fresh =
                (columns <= MAX_COLUMNS && key.level <= CHUNK_LEVEL).then(|| downsample(key, map));
            match fresh.as_ref().or(self.cache.complete(key).map(AsRef::as_ref)) {
                Some(tile) => visit(key, self.visible.mesh(key, tile, false, map)),
                None => visit(key, MeshView::default()),
            }
        }
    }
}

fn downsample(key: TileKey, map: &Map) -> Tile {
    let cells = key.cells(map.bounds());
    let modified = map.cache().modified_in(cells.chunks());
    let mut downsampling = Downsampling::new(DirtyMask::of(key, cells), modified);
    while downsampling.step(key, map.source()) == Step::More {}
    let mut tile = Tile::new(key.level);
    downsampling.done.into_iter().for_each(|(at, part)| tile.paste(at * part.across, part));
    tile
}
