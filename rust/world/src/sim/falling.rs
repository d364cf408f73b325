//! Blocks that fall, such as sand.
//!
//! A falling block never leaves the map: each tick moves it down a cell, with all that falls on top of it.
//! So saves, regions and collisions need know nothing of it, and no block can be lost on the way.
//!
//! A block becomes *pending* when it or the cell below it changes, and that cell is free. A tick's own
//! edit makes the next tick's blocks pending in the same way.

use glam::IVec3;
use quarry_voxel::{
    Bits, BlockTable, CHUNK, Cell, CellBox, CellList, CellSet, CellState, Chunk, Edit,
};
use quarry_voxel::{
    MAX_CHUNK_DATA_BYTES, SIDE, cell_in_chunk, chunk_of, place_in_chunk, stored_size,
};
use rustc_hash::FxHashMap;

use super::pending::PendingCells;
use super::range::Range;
use crate::map::{Cause, ChangeSet, Map, SharedChunk};

/// The game time in which a block falls one cell.
const TICK_SECONDS: f64 = 1.0 / 12.0;
/// Once a tick has this many cells to write, the other blocks wait for the next.
const MAX_WRITES: usize = 8192;

#[derive(Default)]
pub struct Falling {
    pending: PendingCells,
    /// The game time since the last tick.
    waited: f64,
    /// Whether a block has become pending since the last tick began.
    is_active: bool,
    /// Whether game time passed in the last step.
    is_running: bool,
}

impl Falling {
    /// Makes pending the blocks that an edit has placed over a free cell, or freed the cell below.
    pub fn on_change(&mut self, changes: &ChangeSet, map: &mut Map) {
        if changes.cause == Cause::NewWorld {
            *self = Self::default();
        }
        if !map.blocks().has_falling_types() {
            self.is_active = false;
            return;
        }
        let blocks = map.source().blocks.clone();
        let mut reader = Reader::new(map);
        for change in &changes.change.chunks {
            for &(row, changed) in &change.solid_rows {
                let first = change.chunk * CHUNK + cell_in_chunk(usize::from(row) * SIDE);
                let falls = changed & reader.matching(first, |id| blocks.falls(id));
                let free = changed & reader.matching(first, |id| blocks.yields_to_falling(id));
                if falls != 0 {
                    let below =
                        reader.matching(first - IVec3::Y, |id| blocks.yields_to_falling(id));
                    self.add_row(first, falls & below);
                }
                if free != 0 {
                    let above = reader.matching(first + IVec3::Y, |id| blocks.falls(id));
                    self.add_row(first + IVec3::Y, free & above);
                }
            }
        }
    }

    fn add_row(&mut self, first: IVec3, cells: u32) {
        if cells != 0 {
            self.pending.add_row(first, cells);
            self.is_active = true;
        }
    }

    /// Lets some game time pass. If a tick is due, returns the edit that moves the pending blocks in range.
    pub fn advance(&mut self, seconds: f64, range: &Range, map: &mut Map) -> Option<Edit> {
        self.is_running = seconds > 0.0;
        self.waited = if self.pending.is_empty() { 0.0 } else { self.waited + seconds };
        if self.waited < TICK_SECONDS {
            return None;
        }
        self.waited %= TICK_SECONDS;
        self.is_active = false;
        let blocks = map.source().blocks.clone();
        let mut tick = Tick {
            blocks: &blocks,
            reader: Reader::new(map),
            writes: Vec::new(),
            moved_bytes: FxHashMap::default(),
        };
        for chunk in self.pending.chunks_in_turn() {
            if tick.writes.len() >= MAX_WRITES {
                self.is_active = true;
                break;
            } else if range.reaches(chunk) {
                self.drop_chunk(chunk, range, &mut tick);
            }
        }
        (!tick.writes.is_empty()).then(|| Edit::SetList(CellList::new(tick.writes)))
    }

    fn drop_chunk(&mut self, chunk: IVec3, range: &Range, tick: &mut Tick) {
        let cells: Bits = self.pending.take_chunk(chunk);
        for run in cells.runs(chunk * CHUNK) {
            run.each(|cell| {
                let has_room = tick.writes.len() < MAX_WRITES;
                self.is_active |= !has_room;
                if has_room && range.contains(cell) {
                    tick.drop_column(cell);
                } else {
                    self.pending.add_box(CellBox::sized(cell, IVec3::ONE));
                }
            });
        }
    }

    pub fn is_settled(&self) -> bool {
        !(self.is_active && self.is_running)
    }

    pub fn pending(&self) -> &PendingCells {
        &self.pending
    }

    /// Makes pending some blocks that have lost their support from the side or above.
    pub fn release(&mut self, cells: &CellSet) {
        self.pending.add(cells);
        self.is_active |= !cells.is_empty();
    }

    pub fn restore(&mut self, boxes: &[CellBox]) {
        boxes.iter().for_each(|&cells| self.pending.add_box(cells));
        self.is_active |= !boxes.is_empty();
    }
}

/// The moves of one tick.
struct Tick<'a> {
    blocks: &'a BlockTable,
    reader: Reader<'a>,
    writes: Vec<(IVec3, CellState)>,
    /// The bytes of cell data that have crossed into each chunk.
    moved_bytes: FxHashMap<IVec3, usize>,
}

impl Tick<'_> {
    /// Moves a block and the stack on it down a cell, if it falls and that cell is free.
    fn drop_column(&mut self, lowest: IVec3) {
        let mut to = lowest - IVec3::Y;
        let editable = self.reader.world.editable();
        if !editable.contains(to) {
            return;
        }
        let mut replaced = self.reader.chunk_with(to).state(to);
        if !self.blocks.yields_to_falling(replaced.cell.type_id()) {
            return;
        }
        // Air trades places with the stack, and keeps the density that shapes smooth ground.
        let vacated = if replaced.cell.is_solid() { Cell::EMPTY } else { replaced.cell };
        loop {
            let from = to + IVec3::Y;
            let state = self.reader.chunk_with(from).state(from);
            let falls = editable.contains(from) && self.blocks.falls(state.cell.type_id());
            if !falls || !self.has_room_for(&state, from, to) {
                break;
            } else if state != replaced {
                self.writes.push((to, state.clone()));
            }
            replaced = state;
            to = from;
        }
        if to.y >= lowest.y {
            self.writes.push((to, vacated.into()));
        }
    }

    /// Returns whether a block's data stays within the limit of the chunk that it enters.
    fn has_room_for(&mut self, state: &CellState, from: IVec3, to: IVec3) -> bool {
        let Some(data) = state.data.as_ref().filter(|_| chunk_of(from) != chunk_of(to)) else {
            return true;
        };
        let moved = self.moved_bytes.entry(chunk_of(to)).or_default();
        *moved += stored_size(data);
        self.reader.chunk_with(to).data_bytes() + *moved <= MAX_CHUNK_DATA_BYTES
    }
}

/// Reads cells that mostly lie in the same chunk as the last.
struct Reader<'a> {
    map: &'a mut Map,
    world: CellBox,
    last: Option<SharedChunk>,
}

impl<'a> Reader<'a> {
    fn new(map: &'a mut Map) -> Self {
        Self { world: map.bounds(), map, last: None }
    }

    #[inline]
    fn chunk_with(&mut self, cell: IVec3) -> &Chunk {
        let at = chunk_of(cell);
        self.last.take_if(|chunk| chunk.coordinate() != at);
        self.last.get_or_insert_with(|| self.map.share(at)).cells()
    }

    /// Returns a bit for each cell whose type passes a test, in the row that starts at a cell.
    #[inline]
    fn matching(&mut self, first: IVec3, test: impl Fn(quarry_voxel::TypeId) -> bool) -> u32 {
        self.chunk_with(first).matching(place_in_chunk(first).0, test)
    }
}
