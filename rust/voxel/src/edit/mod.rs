//! Edits as plain data, and applying one to chunks.

mod change;
mod diff;
mod smoothing;

use std::collections::BTreeMap;

use glam::IVec3;

use crate::{
    AIR, Bits, BlockTable, Brush, CHUNK, Cell, CellBox, Chunk, Damage, SIDE, Stroke, Style, TypeId,
};
pub use change::{Change, ChunkChange};
use diff::ChunkDiff;
use smoothing::Smoothing;

/// The most cells in one bulk read or write.
pub const MAX_BULK_CELLS: u64 = 1 << 24;

/// Any set of cells, as bits by chunk coordinate.
pub type CellSet = BTreeMap<[i32; 3], Bits>;

/// A change that is asked of a world's cells.
pub enum Edit {
    /// Sets one cell, and clears its damage.
    SetCell {
        /// Which cell.
        at: IVec3,
        /// Its new value.
        cell: Cell,
    },
    /// Makes each cell of a box full of its type, or empty for air, and clears its damage.
    SetTypes {
        /// The box's first cell.
        from: IVec3,
        /// Cells along each side.
        size: IVec3,
        /// One type for each cell, in the order of [`index_in`].
        types: Vec<TypeId>,
    },
    /// Replaces every channel of each cell of a box.
    SetCells(CellArray),
    /// Copies the solid cells of some chunks, by chunk coordinate, and leaves the cells where they have air.
    Paste(BTreeMap<[i32; 3], Chunk>),
    /// Carves, fills, paints or smooths. A cell that it fills, adds to or retypes loses its damage.
    Brush(Brush),
    /// Damages one cell.
    Strike {
        /// Which cell.
        at: IVec3,
        /// Finite, and not negative.
        power: f64,
    },
    /// Empties some cells.
    Erase(CellSet),
}

/// Every channel of a box of cells, in the order of [`index_in`].
pub struct CellArray {
    /// The box's first cell.
    pub from: IVec3,
    /// Cells along each side.
    pub size: IVec3,
    /// One density for each cell.
    pub densities: Vec<u8>,
    /// One type for each cell: air exactly where the density is not solid.
    pub types: Vec<TypeId>,
    /// The damage of the cells that have any, by index.
    pub damage: BTreeMap<usize, Damage>,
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
    /// The cells of the world. Its lowest layer, and all outside it, never change.
    pub world: CellBox,
}

/// Working memory that edits reuse.
#[derive(Default)]
pub struct EditScratch {
    diff: ChunkDiff,
}

impl Edit {
    /// Returns the edit that fills the cells of a box with the types that a function gives, but for air.
    pub fn paste(cells: CellBox, type_at: impl Fn(IVec3) -> TypeId) -> Self {
        let chunk = |at: IVec3| {
            Chunk::from_rows(|row| {
                let first = at * CHUNK + IVec3::new(0, (row / SIDE) as i32, (row % SIDE) as i32);
                let row: [Cell; SIDE] = std::array::from_fn(|x| {
                    let cell = first + IVec3::X * x as i32;
                    Cell::full(if cells.contains(cell) { type_at(cell) } else { AIR })
                });
                (row.map(Cell::density), row.map(Cell::type_id))
            })
        };
        let chunks = cells.chunks().iter().map(|at| (at.to_array(), chunk(at)));
        Self::Paste(chunks.filter(|(_, cells)| !cells.is_empty()).collect())
    }

    /// Applies the edit, and returns what it changed. It reads only the chunks that it can change,
    /// and for smoothing also their neighbours.
    pub fn apply(
        &self,
        chunks: &mut impl ChunkAccess,
        context: EditContext,
        scratch: &mut EditScratch,
    ) -> Change {
        let mut writer =
            Writer { chunks, context, diff: &mut scratch.diff, change: Change::default() };
        let one = |at| CellBox::sized(at, IVec3::ONE);
        match self {
            &Self::SetCell { at, cell } => writer.write(one(at), |_, _, _| (cell, Damage::NONE)),
            Self::SetTypes { from, size, types } => {
                writer.write(CellBox::sized(*from, *size), |at, _, _| {
                    (Cell::full(types[index_in(*from, *size, at)]), Damage::NONE)
                });
            }
            Self::SetCells(array) => {
                writer.write(CellBox::sized(array.from, array.size), |at, _, _| {
                    let index = index_in(array.from, array.size, at);
                    let damage = array.damage.get(&index).copied().unwrap_or_default();
                    (Cell::new(array.densities[index], array.types[index]), damage)
                });
            }
            Self::Paste(sources) => {
                for (&chunk, source) in sources {
                    writer.write(CellBox::of_chunk(chunk.into()), |at, old, damage| {
                        let new = source.get(at);
                        if new.is_solid() { (new, Damage::NONE) } else { (old, damage) }
                    });
                }
            }
            Self::Brush(brush) => writer.brush(brush),
            &Self::Strike { at, power } => writer.write(one(at), |_, cell, damage| {
                let Some(toughness) = context.blocks.toughness(cell.type_id()) else {
                    return (cell, damage);
                };
                let wear = context.style.wear(context.blocks.form(cell.type_id()));
                damage.after(Damage::of_strike(power, toughness), cell, wear)
            }),
            Self::Erase(cells) => {
                for (&chunk, bits) in cells {
                    writer.write(bits.bounds(IVec3::from(chunk) * CHUNK), |at, old, damage| {
                        (if bits.contains(at) { Cell::EMPTY } else { old }, damage)
                    });
                }
            }
        }
        writer.change
    }
}

/// One edit on its way through the chunks.
struct Writer<'a, C> {
    chunks: &'a mut C,
    context: EditContext<'a>,
    diff: &'a mut ChunkDiff,
    change: Change,
}

impl<C: ChunkAccess> Writer<'_, C> {
    /// Replaces each cell of a box, and its damage, with what `new` makes of them.
    fn write(
        &mut self,
        cells: CellBox,
        mut new: impl FnMut(IVec3, Cell, Damage) -> (Cell, Damage),
    ) {
        let world = self.context.world;
        let cells = cells.intersection(CellBox::new(world.min + IVec3::Y, world.max));
        for at in cells.chunks().iter() {
            let part = cells.intersection(CellBox::of_chunk(at));
            let chunk = self.chunks.read(at);
            self.diff.compute(chunk, part, self.context, &mut new, &mut self.change);
            if !self.diff.is_empty() {
                self.chunks.modify(at, |chunk| self.diff.apply(chunk));
            }
        }
    }

    fn brush(&mut self, brush: &Brush) {
        let blocks = self.context.blocks;
        let is_whole = matches!(brush.stroke(), Stroke::Fill(id) if blocks.is_construction(id));
        let brush = &if is_whole { brush.whole() } else { *brush };
        // Under a very uneven scale, the ramp of a small shape can reach over far more cells.
        let reach = brush.reach().intersection(brush.cells().grown(8));
        let smooths = brush.stroke() == Stroke::Smooth;
        let smoothing = smooths.then(|| Smoothing::new(self.chunks, reach, self.context));
        let fills = matches!(brush.stroke(), Stroke::Fill(type_id) if type_id != AIR);
        self.write(reach, |at, old, damage| {
            let new = match &smoothing {
                Some(smoothing) if brush.holds(at) => smoothing.apply(brush, at, old),
                _ => brush.apply(at, old),
            };
            let is_renewed = || new.type_id() != old.type_id() || new.density() > old.density();
            let is_repaired = damage != Damage::NONE && (is_renewed() || fills && brush.holds(at));
            (new, if is_repaired { Damage::NONE } else { damage })
        });
    }
}
