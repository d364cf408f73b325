//! The liquid channel's part in edits: pouring, displacing, and writing what has flowed.

use fearless_simd::{dispatch, prelude::*};
use glam::IVec3;

use super::coverage::Coverage;
use super::patch::{Operation, Patch, Target};
use crate::bits::BitBounds;
use crate::chunk::{LiquidChannel, LiquidRow};
use crate::shape::Overlap;
use crate::simd::Level;
use crate::{
    AIR, BlockTable, Brush, CHUNK, Cell, CellBox, Chunk, Liquid, ROWS, SIDE, SOLID, TypeId,
};

/// What one edit did to the liquids of one chunk. Boxes are in world cells.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LiquidChange {
    /// The box around the cells whose liquid changed.
    pub cells: CellBox,
    /// The box around those that became wet or dry, or got another liquid.
    pub retyped: CellBox,
    /// The box around those that were or are sources.
    pub sources: CellBox,
    /// Row numbers, in order, each with a bit for the cells that changed.
    pub rows: Vec<(u16, u32)>,
}

impl LiquidChange {
    /// Compares new rows, given in order with their numbers, with those of a chunk whose first cell is `origin`.
    #[inline(always)]
    pub(super) fn of(chunk: &Chunk, origin: IVec3, new_rows: &[(usize, LiquidRow)]) -> Self {
        let [mut cells, mut retyped, mut sources] = [BitBounds::default(); 3];
        let mut rows = Vec::with_capacity(new_rows.len());
        for &(row, ref new) in new_rows {
            let old = chunk.liquids(row);
            let changed = bits_where(&old, new, |old, new| old != new);
            cells.add(row, changed);
            retyped.add(row, bits_where(&old, new, |old, new| old.type_id() != new.type_id()));
            sources.add(
                row,
                changed & bits_where(&old, new, |old, new| old.is_source() | new.is_source()),
            );
            rows.push((row as u16, changed));
        }
        let [cells, retyped, sources] = [cells, retyped, sources].map(|it| it.to_box(origin));
        Self { cells, retyped, sources, rows }
    }
}

#[inline(always)]
fn bits_where(old: &LiquidRow, new: &LiquidRow, test: impl Fn(Liquid, Liquid) -> bool) -> u32 {
    let mut bits = 0;
    for x in 0..SIDE {
        bits |= (1 << x) & u32::from(test(old[x], new[x])).wrapping_neg();
    }
    bits
}

/// New liquids for one chunk. Any thread can prepare them, and they are then written in one step.
pub struct LiquidWrite {
    pub(super) chunk: IVec3,
    pub(super) channel: LiquidChannel,
    pub(super) change: LiquidChange,
}

impl LiquidWrite {
    /// Prepares to change some cells of a chunk, given in order by their numbers. Each must be able to hold its
    /// liquid, and the chunk's liquids must stay as they are until the write.
    pub fn new(level: Level, at: IVec3, chunk: &Chunk, cells: &[(u16, Liquid)]) -> Self {
        let row_of = |&(index, _): &(u16, Liquid)| usize::from(index) / SIDE;
        dispatch!(level, _ => {
            let mut rows = Vec::with_capacity(cells.len().min(ROWS));
            for part in cells.chunk_by(|a, b| row_of(a) == row_of(b)) {
                let (_, row) = rows.push_mut((row_of(&part[0]), chunk.liquids(row_of(&part[0]))));
                part.iter().for_each(|&(index, liquid)| row[usize::from(index) % SIDE] = liquid);
            }
            let mut channel = chunk.liquid_channel().clone();
            channel.replace_rows(&rows);
            Self { chunk: at, channel, change: LiquidChange::of(chunk, at * CHUNK, &rows) }
        })
    }

    /// Returns what the write will change.
    pub fn change(&self) -> &LiquidChange {
        &self.change
    }
}

/// Sets the liquid of all the target's cells.
pub struct SetLiquid(pub Liquid);

impl Operation for SetLiquid {
    fn stage(&self, _: Level, target: Target, patch: &mut Patch) {
        for row in target.rows().filter(|&row| self.0.is_wet() || !target.chunk.is_row_dry(row)) {
            patch.open_row(target.chunk, row);
        }
    }

    fn repairs(&self, _: IVec3, _: Cell, _: Cell) -> bool {
        false
    }

    fn wets_cells(&self) -> bool {
        true
    }

    fn wet(&self, _: IVec3, run: &mut [Liquid]) {
        run.fill(self.0);
    }
}

/// Pours sources of a type into the cells whose centres are in a brush's shape.
pub struct Pour<'a>(pub &'a Brush, pub TypeId);

impl Operation for Pour<'_> {
    fn may_change(&self, cells: CellBox) -> bool {
        self.0.shape().probe(cells.size()).overlap(cells.min) != Overlap::Outside
    }

    fn stage(&self, level: Level, target: Target, patch: &mut Patch) {
        let coverage = Coverage::new(self.0.shape(), target);
        dispatch!(level, simd => for row in target.rows().filter(|&row| !coverage.misses(row)) {
            let inside = coverage.row(simd, row).simd_ge(SOLID).to_bitmask() as u32 & target.local.x_bits();
            patch.open_row(target.chunk, row);
            patch.poured.push((row, std::array::from_fn(|x| if inside >> x & 1 == 1 { self.1 } else { AIR })));
        });
    }

    fn repairs(&self, _: IVec3, _: Cell, _: Cell) -> bool {
        false
    }
}

impl Patch {
    /// Takes back each staged cell that has been given a liquid type, and pours a source there instead.
    pub fn pour_liquid_types(&mut self, chunk: &Chunk, blocks: &BlockTable) {
        for (row, cells) in &mut self.rows {
            let old = chunk.cell_row(*row);
            let mut poured = [AIR; SIDE];
            for (x, poured) in poured.iter_mut().enumerate() {
                let type_id = cells.type_at(x);
                if type_id != old.type_at(x) && blocks.is_liquid(type_id) {
                    *poured = type_id;
                    cells.set(x, old.get(x));
                }
            }
            self.poured.extend((poured != [AIR; SIDE]).then_some((*row, poured)));
        }
    }

    /// Works out the liquids of the staged rows, and keeps those rows that change. A block that holds no liquid displaces it.
    pub fn stage_liquids(
        &mut self,
        target: Target,
        blocks: &BlockTable,
        operation: &dyn Operation,
    ) {
        let pours = operation.wets_cells() || !self.poured.is_empty();
        if !pours && !target.chunk.has_liquid() {
            return;
        }
        let [xs, ..] = target.ranges();
        for (row, cells) in
            self.rows.iter().filter(|(row, _)| pours || !target.chunk.is_row_dry(*row))
        {
            let old = target.chunk.liquids(*row);
            let mut new = old;
            operation.wet(target.cell_at(*row, xs.start), &mut new[xs.clone()]);
            let poured = poured_in(&self.poured, *row);
            for (x, liquid) in new.iter_mut().enumerate() {
                if !blocks.holds_liquid(cells.type_at(x)) {
                    *liquid = Liquid::DRY;
                } else if poured[x] != AIR {
                    *liquid = Liquid::source(poured[x]);
                }
            }
            self.liquids.extend((new != old).then_some((*row, new)));
        }
    }
}

/// Returns the type that is poured into each cell of a row, or air.
pub fn poured_in(poured: &[(usize, [TypeId; SIDE])], row: usize) -> &[TypeId; SIDE] {
    poured.binary_search_by_key(&row, |it| it.0).map_or(&[AIR; SIDE], |found| &poured[found].1)
}
