//! The edits that name their cells: one cell, a box of them, pasted chunks or a set.

use std::collections::BTreeMap;

use fearless_simd::dispatch;
use glam::IVec3;

use super::lanes::{CellLanes, bits, mask};
use super::patch::{Operation, Patch, Target};
use super::{EditContext, index_in};
use crate::simd::Level;
use crate::{AIR, Bits, Cell, CellBox, CellData, Chunk, ChunkBuilder, Damage, SIDE, TypeId};
use crate::{Orientation, chunk_of, index_in_chunk, place_in_chunk};

/// Sets the target's only cell.
pub struct SetCell {
    pub cell: Cell,
    pub orientation: Orientation,
}

impl Operation for SetCell {
    fn stage(&self, _: Level, target: Target, patch: &mut Patch) {
        stage_cell(target, self.cell, patch);
    }

    fn turns_cells(&self) -> bool {
        self.orientation != Orientation::UPRIGHT
    }

    fn orient(&self, _: IVec3, run: &mut [u8]) {
        run.fill(self.orientation.index());
    }

    fn repairs(&self, _: IVec3, _: Cell, _: Cell) -> bool {
        true
    }
}

/// Replaces or removes the data of the target's only cell.
pub struct SetData<'a>(pub Option<&'a CellData>);

impl Operation for SetData<'_> {
    fn stage(&self, _: Level, target: Target, patch: &mut Patch) {
        patch.data.push((index_in_chunk(target.local.min), self.0.cloned()));
    }

    fn repairs(&self, _: IVec3, _: Cell, _: Cell) -> bool {
        false
    }
}

/// Damages the target's only cell.
pub struct Strike<'a> {
    pub power: f64,
    pub context: EditContext<'a>,
}

impl Operation for Strike<'_> {
    fn stage(&self, _: Level, target: Target, patch: &mut Patch) {
        let EditContext { blocks, style, .. } = self.context;
        let old = target.chunk.get(target.local.min);
        let Some(toughness) = blocks.toughness(old.type_id()) else { return };
        let index = index_in_chunk(target.local.min);
        let strike = Damage::of_strike(self.power, toughness);
        let wear = style.wear(blocks.form(old.type_id()));
        let (new, damage) = target.chunk.damage_at(index).after(strike, old, wear);
        stage_cell(target, new, patch);
        patch.damage.push((index, damage));
    }

    fn repairs(&self, _: IVec3, _: Cell, _: Cell) -> bool {
        false
    }
}

fn stage_cell(target: Target, cell: Cell, patch: &mut Patch) {
    let (row, x) = place_in_chunk(target.local.min);
    patch.open_row(target.chunk, row).set(x, cell);
}

/// Makes the cells of a box full of their types.
pub struct SetTypes<'a> {
    pub from: IVec3,
    pub size: IVec3,
    pub types: &'a [TypeId],
    /// Empty if every cell is upright.
    pub orientations: &'a [u8],
}

impl Operation for SetTypes<'_> {
    fn stage(&self, _: Level, target: Target, patch: &mut Patch) {
        stage_runs(target, patch, |start, length| {
            let types = &self.types[index_in(self.from, self.size, start)..][..length];
            |x| Cell::full(types[x])
        });
    }

    fn may_pour(&self) -> bool {
        true
    }

    fn turns_cells(&self) -> bool {
        !self.orientations.is_empty()
    }

    fn orient(&self, start: IVec3, run: &mut [u8]) {
        let first = index_in(self.from, self.size, start);
        match self.orientations.get(first..first + run.len()) {
            Some(given) => run.copy_from_slice(given),
            None => run.fill(0),
        }
    }

    fn repairs(&self, _: IVec3, _: Cell, _: Cell) -> bool {
        true
    }
}

/// Overwrites the target's run of cells in each row. `run` takes the run's first cell and its length,
/// and returns a function from a place in the run to the new cell.
#[inline(always)]
pub fn stage_runs<R: Fn(usize) -> Cell>(
    target: Target,
    patch: &mut Patch,
    run: impl Fn(IVec3, usize) -> R,
) {
    let [xs, ..] = target.ranges();
    for row in target.rows() {
        let start = target.cell_at(row, xs.start);
        let mut cells = target.chunk.cell_row(row);
        if xs.len() == SIDE {
            // With a constant length the loop becomes a few vector instructions.
            let cell = run(start, SIDE);
            (0..SIDE).for_each(|x| cells.set(x, cell(x)));
        } else {
            let cell = run(start, xs.len());
            (0..xs.len()).for_each(|x| cells.set(xs.start + x, cell(x)));
        }
        patch.rows.push((row, cells));
    }
}

/// Copies the solid cells of a chunk.
pub struct Paste<'a>(pub &'a Chunk);

impl Operation for Paste<'_> {
    fn stage(&self, level: Level, target: Target, patch: &mut Patch) {
        dispatch!(level, simd => for row in target.rows() {
            let source = CellLanes::load(simd, &self.0.cell_row(row));
            let pasted = bits(source.solid()) & target.local.x_bits();
            if pasted != 0 {
                let cells = patch.open_row(target.chunk, row);
                CellLanes::load(simd, cells).replaced(mask(simd, pasted), source).store(cells);
            }
        });
    }

    fn repairs(&self, at: IVec3, _: Cell, _: Cell) -> bool {
        self.0.get(at).is_solid()
    }

    fn may_pour(&self) -> bool {
        true
    }

    fn orient(&self, start: IVec3, run: &mut [u8]) {
        let (row, first) = place_in_chunk(start);
        let pasted = run.iter_mut().zip(self.0.types_in(row, first..SIDE));
        pasted.filter(|(_, type_id)| *type_id != AIR).for_each(|(orientation, _)| *orientation = 0);
    }
}

/// Returns, by coordinate, the chunks in which a function gives some cell of a box a type.
pub fn chunks_to_paste(
    cells: CellBox,
    type_at: impl Fn(IVec3) -> TypeId,
) -> BTreeMap<[i32; 3], Chunk> {
    let build = |part: CellBox| {
        let mut builder = ChunkBuilder::default();
        for start in part.rows() {
            let (row, first) = place_in_chunk(start);
            let mut types = [AIR; SIDE];
            for (x, type_id) in (start.x..part.max.x).zip(&mut types[first..]) {
                *type_id = type_at(start.with_x(x));
            }
            builder.add(row, types.map(|it| Cell::full(it).density()), &types);
        }
        (chunk_of(part.min).to_array(), builder.finish().shrunk())
    };
    let parts = cells.chunks().iter().map(|at| cells.intersection(CellBox::of_chunk(at)));
    parts.map(build).filter(|(_, chunk)| !chunk.is_empty()).collect()
}

/// Empties a set of one chunk's cells.
pub struct Erase<'a>(pub &'a Bits);

impl Operation for Erase<'_> {
    fn stage(&self, level: Level, target: Target, patch: &mut Patch) {
        dispatch!(level, simd => for row in target.rows() {
            let erased = self.0.0[row] & target.local.x_bits();
            if erased != 0 {
                let cells = patch.open_row(target.chunk, row);
                let old = CellLanes::load(simd, cells);
                old.replaced(mask(simd, erased), CellLanes::empty(simd)).store(cells);
            }
        });
    }

    fn repairs(&self, _: IVec3, _: Cell, _: Cell) -> bool {
        false
    }
}
