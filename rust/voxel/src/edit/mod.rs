//! Edits as plain data, and applying one to chunks.
//!
//! An edit goes through each chunk in three steps, all on whole rows:
//!
//! 1. Its [`Operation`] stages the new rows in a [`Patch`]. Brushes are in `strokes.rs` and `sculpting.rs`, which see
//!    a shape only through `coverage.rs`. The others are in `direct.rs`, `densities.rs`, `array.rs`, `list.rs` and `liquids.rs`.
//! 2. [`ChunkDiff`] compares the patch with the chunk, which gives the [`Change`].
//! 3. The patch is written, unless it changes nothing. A chunk with many new rows is packed again.
//!
//! A new kind of edit is one more operation. A new channel is a field of the patch and a pass of the
//! diff, as damage is. The results are bit for bit those of the per-cell code in `tests/reference/`.

mod array;
mod change;
mod coverage;
mod densities;
mod diff;
mod direct;
mod lanes;
mod liquids;
mod list;
mod patch;
mod sculpting;
mod smoothing;
mod strokes;
mod tally;

use std::collections::BTreeMap;

use glam::IVec3;

use crate::simd::Level;
use crate::{
    Bits, BlockTable, Brush, CHUNK, Cell, CellBox, CellData, Chunk, Liquid, Orientation, Sculpt,
    Stroke, Style, TypeId,
};
pub use array::CellArray;
pub use change::{Change, ChunkChange};
pub(crate) use coverage::DepthField;
use diff::{ChunkDiff, Tallies};
pub use liquids::{LiquidChange, LiquidWrite};
pub use list::{CellList, CellState};
use patch::{Operation, Patch, Target};
use strokes::BrushStroke;

/// The most cells in one bulk read or write.
pub const MAX_BULK_CELLS: u64 = 1 << 24;

/// Any set of cells, as bits by chunk coordinate.
pub type CellSet = BTreeMap<[i32; 3], Bits>;

/// A change that is asked of a world's cells. A cell whose type it changes loses its data, and is
/// upright unless the edit turns it. A block that holds no liquid displaces it. Setting, pasting or filling with a liquid
/// type changes no block, and pours sources into the cells that can hold them.
pub enum Edit {
    /// Sets one cell, and clears its damage.
    SetCell {
        /// The cell to set.
        at: IVec3,
        /// The cell's new value.
        cell: Cell,
        /// How the block is turned. Air stays upright.
        orientation: Orientation,
    },
    /// Sets one cell's liquid, if the cell can hold any.
    SetLiquid {
        /// The cell to set.
        at: IVec3,
        /// The cell's new liquid.
        liquid: Liquid,
    },
    /// Dries every cell of a box.
    ClearLiquids(CellBox),
    /// Writes the liquids that have flowed in some chunks.
    Flow(Vec<LiquidWrite>),
    /// Replaces one cell's data.
    SetData {
        /// The cell whose data it is.
        at: IVec3,
        /// The new data, or `None` to remove it.
        data: Option<CellData>,
    },
    /// Makes each cell of a box full of its type, or empty for air, and clears its damage.
    SetTypes {
        /// The box's first cell.
        from: IVec3,
        /// Cells along each side.
        size: IVec3,
        /// One type for each cell, in the order of [`index_in`].
        types: Vec<TypeId>,
        /// The index of each cell's orientation, or none if all are upright.
        orientations: Vec<u8>,
    },
    /// Replaces every channel of each cell of a box.
    SetCells(CellArray),
    /// Replaces every channel of some scattered cells.
    SetList(CellList),
    /// Copies the solid cells of some chunks, by chunk coordinate, and leaves the cells where they have air.
    Paste(BTreeMap<[i32; 3], Chunk>),
    /// Carves, fills, paints or smooths. A cell that it fills, adds to or retypes loses its damage.
    Brush(Brush),
    /// Does the same with any volume, or flattens it.
    Sculpt(Box<Sculpt>),
    /// Gives each cell of a box a density. One that becomes solid takes the type of the ground under the box's middle.
    SetDensities {
        /// The box.
        cells: CellBox,
        /// One for each cell, in the order of [`index_in`].
        densities: Vec<u8>,
    },
    /// Damages one cell.
    Strike {
        /// The cell to strike.
        at: IVec3,
        /// The strike's power, which is finite and not negative.
        power: f64,
    },
    /// Empties some cells.
    Erase(CellSet),
}

impl Edit {
    /// Returns whether it carries a box of values or a volume, either of which may take much memory.
    pub fn is_bulky(&self) -> bool {
        matches!(
            self,
            Self::SetTypes { .. }
                | Self::SetCells(_)
                | Self::Paste(_)
                | Self::SetDensities { .. }
                | Self::Sculpt(_)
        )
    }

    /// Returns the values that it gives to a single cell, or to those of a box.
    pub fn cell_data(&self) -> Box<dyn Iterator<Item = &CellData> + '_> {
        match self {
            Self::SetData { data, .. } => Box::new(data.iter()),
            Self::SetCells(array) => Box::new(array.data.values()),
            _ => Box::new(std::iter::empty()),
        }
    }
}

/// Returns where a cell of a box is in a bulk array: x runs fastest, then z, then y.
#[inline]
pub fn index_in(from: IVec3, size: IVec3, cell: IVec3) -> usize {
    let offset = (cell - from).as_usizevec3();
    let size = size.as_usizevec3();
    (offset.y * size.z + offset.z) * size.x + offset.x
}

/// The chunks that an edit is applied to.
pub trait ChunkAccess {
    /// Returns a chunk, loading it if need be.
    fn read(&mut self, at: IVec3) -> &Chunk;
    /// Changes a chunk that has just been read.
    fn modify(&mut self, at: IVec3, change: impl FnOnce(&mut Chunk));
}

/// What an edit's result depends on, besides the cells.
#[derive(Clone, Copy)]
pub struct EditContext<'a> {
    /// The world's types.
    pub blocks: &'a BlockTable,
    /// Decides how strikes wear a cell, and which changes can be seen.
    pub style: Style,
    /// The cells of the world. The lowest layer, and all cells outside the box, never change.
    pub world: CellBox,
}

/// Working memory that edits reuse.
pub struct EditScratch {
    level: Level,
    patch: Patch,
    tallies: Tallies,
}

impl Default for EditScratch {
    fn default() -> Self {
        Self::new(Level::new())
    }
}

impl EditScratch {
    /// Returns working memory for edits that run at one SIMD level. The default is the machine's best.
    pub fn new(level: Level) -> Self {
        Self { level, patch: Patch::default(), tallies: Tallies::default() }
    }

    /// Stages an operation's patch for one chunk, and returns how that differs from the chunk.
    fn stage(
        &mut self,
        operation: &dyn Operation,
        target: Target,
        context: EditContext,
    ) -> ChunkDiff {
        let Self { level, patch, tallies } = self;
        patch.clear();
        operation.stage(*level, target, patch);
        if context.blocks.has_liquids() && operation.may_pour() {
            patch.pour_liquid_types(target.chunk, context.blocks);
        }
        let mut diff = ChunkDiff::of_cells(*level, target, patch, context, tallies);
        diff.add_orientations(target, patch, context, operation);
        diff.add_damage(target, patch, context, operation);
        diff.add_data(target, patch, operation, tallies);
        patch.stage_liquids(target, context.blocks, operation);
        if !patch.liquids.is_empty() {
            diff.change.liquid = LiquidChange::of(target.chunk, target.origin, &patch.liquids);
        }
        diff
    }

    /// Writes the staged patch to its chunk.
    fn commit(&self, diff: &ChunkDiff, chunk: &mut Chunk) {
        chunk.replace_rows(&self.patch.rows, diff.changed_rows);
        chunk.replace_orientations(&self.patch.orientations);
        chunk.liquid_channel_mut().replace_rows(&self.patch.liquids);
        for &(index, damage) in &self.patch.damage {
            chunk.set_damage(index, damage);
        }
        for (index, data) in &self.patch.data {
            chunk.set_data(*index, data.clone());
        }
    }
}

impl Edit {
    /// Returns the edit that fills the cells of a box with the types that a function gives, but for air.
    pub fn paste(cells: CellBox, type_at: impl Fn(IVec3) -> TypeId) -> Self {
        Self::Paste(direct::chunks_to_paste(cells, type_at))
    }

    /// Applies the edit, and returns what it changed. It reads only the chunks that it can change,
    /// and for smoothing also their neighbours.
    pub fn apply(
        &self,
        chunks: &mut impl ChunkAccess,
        context: EditContext,
        scratch: &mut EditScratch,
    ) -> Change {
        let mut writer = Writer { chunks, context, scratch, change: Change::default() };
        let one = |at| CellBox::sized(at, IVec3::ONE);
        match *self {
            Self::SetCell { at, cell, .. } if context.blocks.is_liquid(cell.type_id()) => {
                writer.write(one(at), &liquids::SetLiquid(Liquid::source(cell.type_id())));
            }
            Self::SetLiquid { at, liquid } => writer.write(one(at), &liquids::SetLiquid(liquid)),
            Self::ClearLiquids(cells) => writer.write(cells, &liquids::SetLiquid(Liquid::DRY)),
            Self::Flow(ref writes) => writes.iter().for_each(|write| writer.write_liquids(write)),
            Self::Brush(ref brush)
                if let Stroke::Fill(id) = brush.stroke()
                    && context.blocks.is_liquid(id) =>
            {
                writer.write(brush.reach().intersection(brush.cells()), &liquids::Pour(brush, id));
            }
            Self::SetCell { at, cell, orientation } => {
                writer.write(one(at), &direct::SetCell { cell, orientation });
            }
            Self::SetData { at, ref data } => {
                writer.write(one(at), &direct::SetData(data.as_ref()))
            }
            Self::Strike { at, power } => writer.write(one(at), &direct::Strike { power, context }),
            Self::SetTypes { from, size, ref types, ref orientations } => {
                let operation = direct::SetTypes { from, size, types, orientations };
                writer.write(CellBox::sized(from, size), &operation);
            }
            Self::SetList(ref list) => {
                list.by_chunk().for_each(|(cells, part)| writer.write(cells, &part));
            }
            Self::SetCells(ref array) => {
                writer.write(CellBox::sized(array.from, array.size), array)
            }
            Self::Paste(ref sources) => {
                for (&chunk, source) in sources {
                    writer.write(CellBox::of_chunk(chunk.into()), &direct::Paste(source));
                }
            }
            Self::Erase(ref cells) => {
                for (&chunk, bits) in cells {
                    writer.write(bits.bounds(IVec3::from(chunk) * CHUNK), &direct::Erase(bits));
                }
            }
            Self::Brush(ref brush) => {
                let stroke = BrushStroke::new(brush, writer.chunks, context);
                writer.write(stroke.cells, &stroke);
            }
            Self::Sculpt(ref sculpt) => {
                let sculpting = sculpting::Sculpting::new(sculpt, writer.chunks, context);
                writer.write(sculpting.cells, &sculpting);
            }
            Self::SetDensities { cells, ref densities } => {
                let new_type = densities::ground_type_in(cells, writer.chunks, context);
                writer.write(cells, &densities::SetDensities { cells, densities, new_type });
            }
        }
        writer.finish()
    }
}

/// One edit on its way through the chunks.
struct Writer<'a, C> {
    chunks: &'a mut C,
    context: EditContext<'a>,
    scratch: &'a mut EditScratch,
    change: Change,
}

impl<C: ChunkAccess> Writer<'_, C> {
    /// Applies an operation to the cells of a box that can be edited.
    fn write(&mut self, cells: CellBox, operation: &dyn Operation) {
        let cells = cells.intersection(self.context.world.editable());
        cells.chunks().each(|at| {
            let part = cells.intersection(CellBox::of_chunk(at));
            if !operation.may_change(part) {
                return;
            }
            let origin = at * CHUNK;
            let target =
                Target { chunk: self.chunks.read(at), origin, local: part.seen_from(origin) };
            let diff = self.scratch.stage(operation, target, self.context);
            if !diff.cells.is_empty() || !diff.change.liquid.cells.is_empty() {
                self.chunks.modify(at, |chunk| self.scratch.commit(&diff, chunk));
                self.change.cells = self.change.cells.union(diff.cells);
                self.change.liquids = self.change.liquids.union(diff.change.liquid.cells);
                self.change.chunks.push(diff.change);
            }
        });
    }

    fn write_liquids(&mut self, LiquidWrite { chunk, channel, change }: &LiquidWrite) {
        if !change.cells.is_empty() {
            self.chunks.read(*chunk);
            self.chunks.modify(*chunk, |cells| cells.liquid_channel_mut().clone_from(channel));
            self.change.liquids = self.change.liquids.union(change.cells);
            self.change.chunks.push(ChunkChange {
                chunk: *chunk,
                liquid: change.clone(),
                ..Default::default()
            });
        }
    }

    fn finish(self) -> Change {
        let Tallies { removed, added, removed_data } = &mut self.scratch.tallies;
        let removed_data = std::mem::take(removed_data);
        Change { removed: removed.take(), added: added.take(), removed_data, ..self.change }
    }
}
