//! One step of the awake cells of a chunk.

use std::array;

use fearless_simd::{Level, dispatch};
use glam::IVec3;
use quarry_voxel::{
    AIR, Bits, BlockTable, CHUNK, CellBox, Chunk, Liquid, LiquidWrite, TypeId, cell_in_chunk,
};

use crate::basin::{Basins, Searched};
use crate::rules::{self, Outcome};
use crate::{LiquidGrid, RowSet, Waker};

/// The state of a world that a step reads.
pub trait Cells {
    /// Returns a chunk if it is loaded. An awake chunk and its 26 neighbours must be.
    fn chunk(&self, at: IVec3) -> Option<&Chunk>;
    /// Returns the world's types.
    fn blocks(&self) -> &BlockTable;
    /// Returns the cells of the world.
    fn bounds(&self) -> CellBox;
    /// Returns whether liquid flows in a cell. For a larger box, returns true only if it does in all of it.
    fn is_in_range(&self, cells: CellBox) -> bool;
}

/// What one step makes of a chunk.
pub struct ChunkStep {
    /// The chunk's coordinate.
    pub chunk: IVec3,
    /// The new liquids by cell number, in order.
    pub changes: Vec<(u16, Liquid)>,
    /// Those, ready to be written.
    pub write: LiquidWrite,
    /// The cells that become blocks, with their types.
    pub reactions: Vec<(IVec3, TypeId)>,
    /// The cells to look at in the next step: those that read a change, and those whose liquid was not due.
    pub awake: Vec<(IVec3, Bits)>,
    /// The awake cells that were out of range, if there were any.
    pub dormant: Option<Bits>,
    /// The cells that a source feeds and that are in no basin.
    pub spills: Vec<IVec3>,
    /// Where a change may put those in one.
    pub searched: Searched,
}

/// Steps chunks from one state of the cells, at one tick.
pub struct Stepper<'a> {
    level: Level,
    cells: &'a dyn Cells,
    tick: u64,
    grid: &'a mut LiquidGrid,
    basins: Basins<'a>,
}

impl<'a> Stepper<'a> {
    /// Prepares the step at a tick. `grid` is working memory.
    pub fn new(level: Level, cells: &'a dyn Cells, tick: u64, grid: &'a mut LiquidGrid) -> Self {
        Self { level, cells, tick, grid, basins: Basins::new(cells) }
    }

    /// Steps the awake cells of a chunk.
    pub fn step(&mut self, at: IVec3, awake: &Bits) -> ChunkStep {
        let Self { level, cells, tick, .. } = *self;
        let blocks = cells.blocks();
        let origin = at * CHUNK;
        let chunks: [&Chunk; 27] = array::from_fn(|index| {
            let offset = IVec3::new(index as i32 % 3, index as i32 / 9, index as i32 / 3 % 3) - 1;
            cells.chunk(at + offset).expect("an awake chunk's neighbours are loaded")
        });
        let rows = dispatch!(level, _ => RowSet::of(awake));
        let world = cells.bounds().seen_from(origin);
        self.grid.gather(level, &chunks, &rows, blocks, world);

        let is_due =
            |type_id| blocks.flow(type_id).is_some_and(|it| tick.is_multiple_of(it.period.into()));
        let has_reactions = blocks.flows().any(|it| !it.reactions.is_empty());
        let editable = cells.bounds().editable();
        let is_all_in_range = cells.is_in_range(CellBox::of_chunk(at));
        let mut changes = Vec::with_capacity(256);
        let mut reactions = Vec::new();
        let mut spills = Vec::new();
        let mut dormant = None::<Bits>;
        let mut waker = Waker::new(at);
        for number in rows.numbers(awake) {
            let local = cell_in_chunk(number);
            let cell = origin + local;
            let index = LiquidGrid::index(local);
            let own = self.grid.get(index);
            let old = own.liquid();
            if !own.is_open() || !editable.contains(cell) {
                continue;
            }
            let is_replaceable = || blocks.is_replaceable(chunks[13].placed(local).type_id);
            let reaction = (has_reactions && old.is_wet())
                .then(|| rules::reaction(self.grid, index, blocks))
                .flatten();
            let outcome = match reaction.filter(|_| is_replaceable()) {
                Some(reaction) => reaction,
                None if old.is_source() => continue,
                None => rules::flow(self.grid, index, blocks),
            };
            // A liquid whose type is no longer one stays as it is.
            let is_inert = |it: Liquid| it.is_wet() && !blocks.is_liquid(it.type_id());
            if outcome == Outcome::Flows(old) || is_inert(old) {
                continue;
            } else if !is_all_in_range && !cells.is_in_range(CellBox::sized(cell, IVec3::ONE)) {
                dormant.get_or_insert_default().insert(cell);
                continue;
            }
            let new = match outcome {
                Outcome::Reacts { other, product } if is_due(old.type_id()) || is_due(other) => {
                    reactions.push((cell, product));
                    continue;
                }
                Outcome::Reacts { .. } => {
                    waker.wake(local);
                    continue;
                }
                Outcome::Fed(_) if self.basins.fills(cell) => Liquid::source(old.type_id()),
                Outcome::Fed(new) => {
                    spills.push(cell);
                    new
                }
                Outcome::Flows(new) => new,
            };
            let moving = if old.type_id() == AIR { new } else { old };
            if new != old && is_due(moving.type_id()) {
                changes.push((number as u16, new));
                waker.wake_after_flow(self.grid, local, new);
            } else if new != old && !is_inert(new) {
                waker.wake(local);
            }
        }
        let write = LiquidWrite::new(level, at, chunks[13], &changes);
        ChunkStep {
            chunk: at,
            changes,
            write,
            reactions,
            awake: waker.finish(),
            dormant,
            spills,
            searched: self.basins.searched(),
        }
    }
}
