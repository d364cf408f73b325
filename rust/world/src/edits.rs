//! The ways to change cells. Each takes effect at once, wherever it is, loaded or not.

use glam::IVec3;
use quarry_voxel::{AIR, BEDROCK, Brush, Cell, CellBox, Damage, Kind, Stroke, TypeId};

use crate::collapse::Changes;
use crate::collision::Plan;
use crate::queries::index_in;
use crate::slots::Slots;
use crate::smoothing::Smoothing;
use crate::store::Watcher;
use crate::style::Layers;
use crate::{Change, Staged, World};

/// The most cells in the box around one brush.
pub const MAX_BRUSH_CELLS: u64 = 1 << 27;
/// The most cells in one bulk read or write.
pub const MAX_BULK_CELLS: u64 = 1 << 24;

/// The most chunks that either passes through. A long thin box has few cells, and each chunk costs in full.
const MAX_CHUNKS: u64 = 1 << 16;

/// A request for more than its limit.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum TooLarge {
    /// So many cells, and the limit.
    #[error("it spans {0} cells, and the limit is {1}")]
    Cells(u64, u64),
    /// So many chunks.
    #[error("it passes through {0} chunks, and the limit is {MAX_CHUNKS}")]
    Chunks(u64),
    /// More triangles than this.
    #[error("it holds more than the limit of {0} triangles")]
    Triangles(u64),
}

impl TooLarge {
    /// Fails if there are more cells than the limit.
    pub fn check(cells: u64, limit: u64) -> Result<(), Self> {
        if cells <= limit { Ok(()) } else { Err(Self::Cells(cells, limit)) }
    }
}

impl Watcher for (&mut Slots, &mut Plan, &mut Changes) {
    fn outdate(&mut self, chunks: impl Iterator<Item = (IVec3, Layers)>, revision: u64) {
        self.0.outdate(chunks, revision);
    }

    fn reshape(&mut self, cells: CellBox, revision: u64) {
        self.1.outdate(cells, revision);
    }

    fn crack(&mut self, chunk: IVec3) {
        self.0.crack(chunk);
    }

    fn disturb(&mut self, chunk: IVec3, rows: impl Iterator<Item = (usize, u32)>) {
        self.2.note(chunk, rows);
    }
}

impl<M: Staged> World<M> {
    /// Fails if a box has more cells than a limit, or too many of the world's chunks.
    pub fn check_size(&self, cells: CellBox, limit: u64) -> Result<(), TooLarge> {
        TooLarge::check(cells.volume(), limit)?;
        let chunks = cells.intersection(self.bounds()).chunks().volume();
        if chunks <= MAX_CHUNKS { Ok(()) } else { Err(TooLarge::Chunks(chunks)) }
    }

    /// Sets one cell, with no damage.
    pub fn set_cell(&mut self, at: IVec3, cell: Cell) -> Change {
        self.replace(CellBox::sized(at, IVec3::ONE), |_| (cell, Damage::NONE))
    }

    /// Makes the cells of a box full of these types, or empty for air: x fastest, then z, then y.
    /// There must be a type for each cell.
    pub fn set_types(&mut self, from: IVec3, size: IVec3, types: &[TypeId]) -> Change {
        self.replace(CellBox::sized(from, size), |at| {
            (Cell::full(types[index_in(from, size, at)]), Damage::NONE)
        })
    }

    /// Makes the cells of a box full of the types that a function gives, and leaves those that it gives air for.
    pub fn paste(
        &mut self,
        cells: CellBox,
        type_at: impl Fn(IVec3) -> TypeId,
    ) -> Result<Change, TooLarge> {
        self.check_size(cells, MAX_BRUSH_CELLS)?;
        Ok(self.write(cells, |at, old, damage| match type_at(at) {
            AIR => old,
            type_id => {
                *damage = Damage::NONE;
                Cell::full(type_id)
            }
        }))
    }

    /// Carves, fills, paints or smooths. A cell that it fills, adds to or gives another type is mended.
    pub fn apply(&mut self, brush: &Brush) -> Result<Change, TooLarge> {
        let is_built =
            |id| self.generator().catalog().get(id).is_some_and(|it| it.kind == Kind::Construction);
        let is_whole = matches!(brush.stroke(), Stroke::Fill(type_id) if is_built(type_id));
        let (brush, cells) = (&if is_whole { brush.whole() } else { *brush }, brush.cells());
        self.check_size(cells, MAX_BRUSH_CELLS)?;
        // Under a very uneven scale, the ramp of a small shape can reach over far more cells.
        let reach = brush.reach().intersection(cells.grown(8));
        let smooths = brush.stroke() == Stroke::Smooth;
        let mut smoothing = smooths.then(|| Smoothing::new(&mut self.store, reach));
        let fills = matches!(brush.stroke(), Stroke::Fill(type_id) if type_id != AIR);
        Ok(self.write(reach, |at, old, damage| {
            let new = match &mut smoothing {
                Some(smoothing) if brush.holds(at) => smoothing.apply(brush, at, old),
                _ => brush.apply(at, old),
            };
            let is_renewed = || new.type_id() != old.type_id() || new.density() > old.density();
            if *damage != Damage::NONE && (is_renewed() || fills && brush.holds(at)) {
                *damage = Damage::NONE;
            }
            new
        }))
    }

    /// Hits one cell with a finite power that is not negative.
    pub fn strike(&mut self, at: IVec3, power: f64) -> Change {
        let type_id = self.cell(at).type_id();
        let info = self.generator().catalog().get(type_id).filter(|info| info.name != BEDROCK);
        let Some(info) = info else { return Change::default() };
        let (strike, wear) =
            (Damage::of_strike(power, info.toughness), self.style().wear(info.form()));
        self.write(CellBox::sized(at, IVec3::ONE), |_, mut cell, damage| {
            (cell, *damage) = damage.after(strike, cell, wear);
            cell
        })
    }

    pub(crate) fn replace(
        &mut self,
        cells: CellBox,
        new: impl Fn(IVec3) -> (Cell, Damage),
    ) -> Change {
        self.write(cells, |at, _, damage| {
            let cell;
            (cell, *damage) = new(at);
            cell
        })
    }

    fn write(
        &mut self,
        cells: CellBox,
        paint: impl FnMut(IVec3, Cell, &mut Damage) -> Cell,
    ) -> Change {
        let change = self.write_part(cells, paint);
        self.make_room();
        change
    }

    /// Part of an edit, after which no save may start.
    pub(crate) fn write_part(
        &mut self,
        cells: CellBox,
        paint: impl FnMut(IVec3, Cell, &mut Damage) -> Cell,
    ) -> Change {
        let change = self.store.write(
            cells,
            &mut (&mut self.slots, &mut self.collision, &mut self.collapse.changes),
            paint,
        );
        self.far.outdate(change.cells, self.revision());
        self.suspects.add(change.cells);
        change
    }
}
