//! The cells of a world. [`Store::write`] is the only way to change one.

mod cache;
mod painting;

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::IVec3;
use quarry_mesh::Neighborhood;
use quarry_mesh::collider::CollisionGrid;
use quarry_voxel::{Cell, CellBox, Chunk, Damage, ROWS};

use crate::shared_chunk::{SharedChunk, Source};
use crate::style::{Layer, Layers, Style};
use cache::Cache;
pub use cache::Moment;
pub use painting::Change;
use painting::Painting;
use quarry_storage::ids_by_name;

pub struct Store {
    cache: Cache,
    style: Style,
    revision: u64,
    /// That of the chunk that is being written.
    painting: Painting,
}

/// Told of each write, by the one function that makes them.
pub trait Watcher {
    /// These meshes of these chunks read a cell that changed at this revision.
    fn outdate(&mut self, chunks: impl Iterator<Item = (IVec3, Layers)>, revision: u64);
    /// The colliders of these cells read one that changes at this revision.
    fn reshape(&mut self, cells: CellBox, revision: u64);
    /// A cube of this chunk shows other cracks.
    fn crack(&mut self, chunk: IVec3);
    /// This chunk was written. In these rows, these cells changed, and were or are solid.
    fn disturb(&mut self, chunk: IVec3, rows: impl Iterator<Item = (usize, u32)>);
}

impl Store {
    pub fn new(source: Arc<Source>, style: Style, limit: usize) -> Self {
        Self { cache: Cache::new(source, limit), style, revision: 0, painting: Painting::default() }
    }

    pub fn style(&self) -> Style {
        self.style
    }

    pub fn set_style(&mut self, style: Style) {
        self.style = style;
        self.revision += 1;
    }

    pub fn source(&self) -> &Arc<Source> {
        &self.cache.source
    }

    /// Takes all cells from another source, but for modified ones, whose types it matches by name.
    pub fn set_source(&mut self, source: Arc<Source>) {
        let (old, new) = (self.source().generator.catalog(), source.generator.catalog());
        let ids = (old != new).then(|| ids_by_name(old, new));
        self.cache.set_source(source, |cells| match &ids {
            Some(ids) => cells.retyped(|old| ids[usize::from(old)]),
            None => cells.clone(),
        });
        self.revision += 1;
    }

    /// Whether some modified or stored chunk may have a type, by id.
    pub fn edited_types(&self) -> Vec<bool> {
        let mut is_used = vec![false; self.source().generator.catalog().types().len() + 1];
        let rows =
            self.modified().flat_map(|(_, cells)| (0..ROWS).flat_map(|row| cells.types(row)));
        rows.chain(self.source().shelves.types()).for_each(|id| is_used[usize::from(id)] = true);
        is_used
    }

    /// The cells of the world.
    pub fn bounds(&self) -> CellBox {
        self.source().generator.bounds()
    }

    /// How many edits have changed anything.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// One chunk, loaded or generated now if it must be.
    pub fn read(&mut self, chunk: IVec3) -> &Chunk {
        self.cache.get(chunk).cells()
    }

    pub fn has_in_memory(&self, chunk: IVec3) -> bool {
        self.cache.has(chunk)
    }

    /// Fills a grid with some cells.
    pub fn gather(&mut self, grid: &mut CollisionGrid, cells: CellBox) {
        grid.reset(cells, self.bounds()).iter().for_each(|at| self.add_to(grid, at));
    }

    /// Gives it what it needs of one chunk.
    pub fn add_to(&mut self, grid: &mut CollisionGrid, chunk: IVec3) {
        self.cache.get(chunk).add_to(grid, self.style);
    }

    /// A chunk as it is now.
    pub fn share(&mut self, chunk: IVec3) -> SharedChunk {
        self.cache.get(chunk).clone()
    }

    /// A chunk and its neighbours as they are now.
    pub fn snapshot(&mut self, chunk: IVec3) -> [SharedChunk; 27] {
        Neighborhood::coordinates(chunk).map(|at| self.share(at))
    }

    /// Keeps a chunk and its neighbours until [`Self::unpin`], and returns their snapshot.
    pub fn pin(&mut self, chunk: IVec3) -> [SharedChunk; 27] {
        Neighborhood::coordinates(chunk).map(|at| self.cache.pin(at))
    }

    pub fn unpin(&mut self, chunk: IVec3) {
        Neighborhood::coordinates(chunk).into_iter().for_each(|at| self.cache.unpin(at));
    }

    /// The most bytes of cells that it keeps.
    pub fn limit(&self) -> usize {
        self.cache.limit
    }

    pub fn set_limit(&mut self, bytes: usize) {
        self.cache.limit = bytes;
    }

    pub fn trim_if_over_limit(&mut self) {
        if self.source().bytes() > self.cache.limit {
            self.cache.trim();
        }
    }

    /// The chunks that have edits that are not stored.
    pub fn modified(&self) -> impl ExactSizeIterator<Item = (IVec3, &Chunk)> {
        self.cache.modified()
    }

    /// Those among some chunks.
    pub fn modified_in(&self, chunks: CellBox) -> Vec<(IVec3, &Chunk)> {
        self.cache.modified_in(chunks)
    }

    /// Whether one of those has left every view.
    pub fn has_strays(&self) -> bool {
        self.cache.has_strays
    }

    /// Whether one of those is in the way of the memory limit.
    pub fn is_crowded(&self) -> bool {
        self.cache.is_crowded
    }

    /// Says that all those are being stored, and returns the moment for [`Self::stored`].
    pub fn storing(&mut self) -> Moment {
        self.cache.storing()
    }

    pub fn stored(&mut self, moment: Moment) {
        self.cache.stored(moment);
    }

    /// Replaces each cell of a box with what `paint` makes of it and of its damage, short of the
    /// bedrock and the world's bounds. Air keeps no damage. It bumps the revision, marks the chunks
    /// modified, and tells `watcher` what is out of date.
    pub fn write(
        &mut self,
        cells: CellBox,
        watcher: &mut impl Watcher,
        mut paint: impl FnMut(IVec3, Cell, &mut Damage) -> Cell,
    ) -> Change {
        let (bounds, source) = (self.bounds(), self.source().clone());
        let cells = cells.intersection(CellBox::new(bounds.min + IVec3::Y, bounds.max));
        let (mut change, mut outdated) = (Change::default(), BTreeMap::<_, Layers>::new());
        let Self { cache, painting, style, revision } = self;
        for at in cells.chunks().iter() {
            let part = (cache.get(at).cells(), cells.intersection(CellBox::of_chunk(at)));
            painting.plan(part, (*style, &source.forms), &mut paint, &mut change);
            if painting.is_empty() {
                continue;
            }
            cache.modify(at, |chunk| painting.apply(chunk));
            watcher.disturb(at, painting.solid_changes());
            for layer in Layer::ALL {
                watcher.reshape(painting.outdated(layer), *revision + 1);
                for chunk in painting.outdated(layer).chunks().iter() {
                    *outdated.entry(chunk.to_array()).or_default() |= layer.into();
                }
            }
            if painting.changes_cracks {
                watcher.crack(at);
            }
        }
        self.revision += u64::from(!change.cells.is_empty());
        watcher
            .outdate(outdated.into_iter().map(|(at, layers)| (at.into(), layers)), self.revision);
        change
    }
}
