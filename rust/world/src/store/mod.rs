//! The cells of a world. [`Store::write`] is the only way to change one.

mod cache;

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::IVec3;
use quarry_mesh::{HALO, Neighborhood};
use quarry_voxel::{AIR, CHUNK, Cell, CellBox, Chunk, ROWS, SIDE, TypeId, row_index};

use crate::shared_chunk::{SharedChunk, Source};
use crate::storage::ids_by_name;
use cache::Cache;
pub use cache::Moment;

/// An edit to this many rows of a chunk may have left it simpler, so it is packed again.
const REPACK_ROWS: usize = 128;

pub struct Store {
    cache: Cache,
    revision: u64,
    /// The changed rows of the chunk that is being written.
    rows: Vec<(usize, [Cell; SIDE])>,
}

/// What one edit did.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Change {
    /// The smallest box around the cells that changed.
    pub cells: CellBox,
    /// By type, how many cells stopped being solid of it.
    pub removed: BTreeMap<TypeId, u64>,
    /// By type, how many began.
    pub added: BTreeMap<TypeId, u64>,
}

/// Told of each write, by the one function that makes them.
pub trait Watcher {
    /// The meshes of these chunks read a cell that changed at this revision.
    fn outdate(&mut self, chunks: &[IVec3], revision: u64);
}

impl Store {
    pub fn new(source: Arc<Source>, limit: usize) -> Self {
        Self { cache: Cache::new(source, limit), revision: 0, rows: Vec::new() }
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

    /// A chunk and its neighbours as they are now.
    pub fn snapshot(&mut self, chunk: IVec3) -> [SharedChunk; 27] {
        Neighborhood::coordinates(chunk).map(|at| self.cache.get(at).clone())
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

    /// Replaces each cell of a box with what `paint` makes of it, short of the bedrock and the
    /// world's bounds. It bumps the revision, marks the chunks modified, and tells `watcher` which
    /// meshes are out of date.
    pub fn write(
        &mut self,
        cells: CellBox,
        watcher: &mut impl Watcher,
        mut paint: impl FnMut(IVec3, Cell) -> Cell,
    ) -> Change {
        let bounds = self.bounds();
        let cells = cells.intersection(CellBox::new(bounds.min + IVec3::Y, bounds.max));
        let (mut change, mut outdated) = (Change::default(), Vec::new());
        let mut rows = std::mem::take(&mut self.rows);
        for at in cells.chunks().iter() {
            let part = cells.intersection(CellBox::of_chunk(at));
            let retyped = paint_rows(self.read(at), part, &mut paint, &mut rows, &mut change);
            if rows.is_empty() {
                continue;
            }
            self.cache.modify(at, |chunk| {
                rows.iter().for_each(|(row, cells)| chunk.set_row(*row, cells));
                if rows.len() >= REPACK_ROWS {
                    chunk.compact();
                }
            });
            rows.clear();
            // Cubes do not show density, so only a new type outdates a mesh.
            outdated.extend(retyped.grown(HALO).chunks().iter());
        }
        self.rows = rows;
        self.revision += u64::from(!change.cells.is_empty());
        outdated.sort_unstable_by_key(IVec3::to_array);
        outdated.dedup();
        watcher.outdate(&outdated, self.revision);
        change
    }
}

/// Lists the rows of one chunk that painting would change, and adds them to `change`. Returns the
/// box around the cells that get another type.
fn paint_rows(
    chunk: &Chunk,
    part: CellBox,
    paint: &mut impl FnMut(IVec3, Cell) -> Cell,
    rows: &mut Vec<(usize, [Cell; SIDE])>,
    change: &mut Change,
) -> CellBox {
    let mut all_retyped = CellBox::EMPTY;
    for start in part.rows() {
        let local = (start & (CHUNK - 1)).as_usizevec3();
        let (row, first) = (row_index(local.y, local.z), start.with_x(start.x & -CHUNK));
        let old = chunk.row(row);
        let (mut new, mut changed, mut retyped) = (old, 0_u32, 0_u32);
        for x in local.x..local.x + part.size().x as usize {
            new[x] = paint(first + IVec3::X * x as i32, old[x]);
            changed |= u32::from(new[x] != old[x]) << x;
            retyped |= u32::from(new[x].type_id() != old[x].type_id()) << x;
        }
        if changed != 0 {
            change.cells = change.cells.union(span(first, changed));
            all_retyped = all_retyped.union(span(first, retyped));
            tally(&mut change.removed, &old, retyped);
            tally(&mut change.added, &new, retyped);
            rows.push((row, new));
        }
    }
    all_retyped
}

/// The box around the marked cells of the row that starts at `first`.
fn span(first: IVec3, marked: u32) -> CellBox {
    let (from, to) = (marked.trailing_zeros() as i32, CHUNK - marked.leading_zeros() as i32);
    CellBox::new(first + IVec3::X * from, first + IVec3::new(to, 1, 1))
}

/// Counts the marked solid cells of a row, a type at a time.
fn tally(counts: &mut BTreeMap<TypeId, u64>, row: &[Cell; SIDE], mut marked: u32) {
    while marked != 0 {
        let type_id = row[marked.trailing_zeros() as usize].type_id();
        let alike = (0..SIDE).fold(0, |bits, x| bits | u32::from(row[x].type_id() == type_id) << x);
        if type_id != AIR {
            *counts.entry(type_id).or_default() += u64::from((marked & alike).count_ones());
        }
        marked &= !alike;
    }
}
