//! The cells of a world. [`Store::write`] is the only way to change one.
//!
//! A chunk is kept while it is *pinned* by a resident mesh that reads it, or *modified*, which is
//! for good. Any other is a small cache for reads, and can be generated again.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use glam::IVec3;
use quarry_mesh::{HALO, Neighborhood};
use quarry_terrain::Generator;
use quarry_voxel::{AIR, CHUNK, Cell, CellBox, Chunk, ROWS, SIDE, TypeId, row_index};
use rustc_hash::FxHashMap;

use crate::shared_chunk::{SharedChunk, Source};

/// How many chunks are kept only because they were read.
const READ_CACHE: usize = 2048;
/// An edit to this many rows of a chunk may have left it simpler, so it is packed again.
const REPACK_ROWS: usize = 128;

pub struct Store {
    source: Arc<Source>,
    entries: FxHashMap<IVec3, Entry>,
    read_order: VecDeque<IVec3>,
    revision: u64,
    /// The changed rows of the chunk that is being written.
    rows: Vec<(usize, [Cell; SIDE])>,
}

struct Entry {
    chunk: SharedChunk,
    /// One for each resident mesh that reads it, and one while it is in the read cache.
    pins: u8,
    modified: bool,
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
    pub fn new(generator: Generator) -> Self {
        Self {
            source: Source::new(generator),
            entries: FxHashMap::default(),
            read_order: VecDeque::new(),
            revision: 0,
            rows: Vec::new(),
        }
    }

    /// Makes all cells anew with another generator, but for those of edited chunks. Their types
    /// change to `new_ids[old]`.
    pub fn regenerate(&mut self, generator: Generator, new_ids: &[TypeId]) {
        self.source = Source::new(generator);
        let is_same = new_ids.iter().enumerate().all(|(old, &new)| old == usize::from(new));
        for (&at, entry) in &mut self.entries {
            entry.chunk = if !entry.modified {
                SharedChunk::new(&self.source, at)
            } else if is_same {
                SharedChunk::holding(&self.source, at, entry.chunk.cells().clone())
            } else {
                let cells = entry.chunk.cells().retyped(|old| new_ids[usize::from(old)]);
                SharedChunk::holding(&self.source, at, cells)
            };
        }
        self.revision += 1;
    }

    /// Whether some edited chunk has a type, by id.
    pub fn edited_types(&self) -> Vec<bool> {
        let mut is_used = vec![false; self.generator().catalog().types().len() + 1];
        for entry in self.entries.values().filter(|entry| entry.modified) {
            let types = (0..ROWS).flat_map(|row| entry.chunk.cells().types(row));
            types.for_each(|type_id| is_used[usize::from(type_id)] = true);
        }
        is_used
    }

    pub fn generator(&self) -> &Generator {
        &self.source.generator
    }

    /// The cells of the world.
    pub fn bounds(&self) -> CellBox {
        self.source.generator.bounds()
    }

    /// The memory of all chunks, those that only jobs still hold included.
    pub fn bytes(&self) -> usize {
        self.source.bytes.load(Relaxed)
    }

    /// How many edits have changed anything.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// One chunk, generated now if it must be.
    pub fn read(&mut self, chunk: IVec3) -> &Chunk {
        self.cached(chunk).chunk.cells()
    }

    /// A chunk and its neighbours as they are now.
    pub fn snapshot(&mut self, chunk: IVec3) -> [SharedChunk; 27] {
        Neighborhood::coordinates(chunk).map(|at| self.cached(at).chunk.clone())
    }

    /// Keeps a chunk and its neighbours until [`Self::unpin`], and returns their snapshot.
    pub fn pin(&mut self, chunk: IVec3) -> [SharedChunk; 27] {
        Neighborhood::coordinates(chunk).map(|at| self.hold(at).chunk.clone())
    }

    pub fn unpin(&mut self, chunk: IVec3) {
        Neighborhood::coordinates(chunk).into_iter().for_each(|at| self.release(at));
    }

    fn hold(&mut self, at: IVec3) -> &mut Entry {
        let fresh =
            || Entry { chunk: SharedChunk::new(&self.source, at), pins: 0, modified: false };
        let entry = self.entries.entry(at).or_insert_with(fresh);
        entry.pins += 1;
        entry
    }

    fn release(&mut self, at: IVec3) {
        if let Some(entry) = self.entries.get_mut(&at) {
            entry.pins -= 1;
            if entry.pins == 0 && !entry.modified {
                self.entries.remove(&at);
            }
        }
    }

    fn cached(&mut self, at: IVec3) -> &mut Entry {
        if !self.entries.contains_key(&at) {
            if self.read_order.len() == READ_CACHE
                && let Some(oldest) = self.read_order.pop_front()
            {
                self.release(oldest);
            }
            self.read_order.push_back(at);
            return self.hold(at);
        }
        self.entries.get_mut(&at).expect("it was just found")
    }

    /// Replaces each cell of a box with what `paint` makes of it, short of the bedrock and the
    /// world's bounds. It bumps the revision, keeps the chunks for good, and tells `watcher` which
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
            let entry = self.cached(at);
            let part = cells.intersection(CellBox::of_chunk(at));
            let retyped = paint_rows(entry.chunk.cells(), part, &mut paint, &mut rows, &mut change);
            if rows.is_empty() {
                continue;
            }
            entry.modified = true;
            entry.chunk.modify(|chunk| {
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
