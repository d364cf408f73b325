//! Making distant terrain again, to check what is drawn.

use quarry_mesh::MeshView;
use quarry_mesh::far::Tile;

use super::job::Survey;
use super::key::{CHUNK_LEVEL, TileKey};
use super::marks::Marks;
use crate::{Staged, World};

/// Tiles are surveyed again, the nearest first, until this many columns have been. That takes a second or two.
const MAX_COLUMNS: usize = 4096;

impl<M: Staged> World<M> {
    /// Meshes every wanted tile again, on this thread: the nearer ones from their cells, and the rest from
    /// their texels.
    pub fn rebuild_far(&mut self, mut visit: impl FnMut(TileKey, MeshView)) {
        let (mut columns, world) = (0, self.bounds());
        for key in self.far.plan.wanted.clone() {
            columns += Marks::of(key, world).each().count();
            let fresh = (columns <= MAX_COLUMNS).then(|| self.survey(key)).flatten();
            match fresh.as_ref().or(self.far.archive.whole(key).map(AsRef::as_ref)) {
                Some(tile) => visit(key, self.far.screen.mesh(key, tile, false, world)),
                None => visit(key, MeshView::default()),
            }
        }
    }

    /// The texels that a tile is drawn from.
    pub fn tile(&self, key: TileKey) -> Option<&Tile> {
        self.far.screen.tile(key).map(AsRef::as_ref)
    }

    fn survey(&self, key: TileKey) -> Option<Tile> {
        (key.level <= CHUNK_LEVEL).then(|| {
            let cells = key.cells(self.bounds());
            let modified =
                self.store.modified_in(cells.chunks()).into_iter().map(|(at, it)| (at, it.clone()));
            let (mut survey, mut tile) =
                (Survey::new(Marks::of(key, cells), modified.collect()), Tile::new(key.level));
            while !survey.step(key, self.store.source()) {}
            survey.made.into_iter().for_each(|(at, part)| tile.paste(at * part.across, part));
            tile
        })
    }
}
