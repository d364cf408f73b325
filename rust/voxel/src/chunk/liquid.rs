//! The liquid channel, which a dry chunk does not have.

use std::array;
use std::ops::Range;
use std::sync::Arc;

use glam::IVec3;

use super::cell_row::write_plane;
use super::{Chunk, ChunkBuilder};
use crate::plane::Plane;
use crate::{Cell, Liquid, ROWS, SIDE, SOLID, TypeId, place_in_chunk};

/// The liquids of a row of cells.
pub type LiquidRow = [Liquid; SIDE];

/// The planes of levels, and of types' low and high bytes. A clone shares them.
#[derive(Clone, Debug, Default)]
pub struct LiquidChannel(Option<Arc<[Plane; 3]>>);

impl LiquidChannel {
    pub(super) const DRY: Self = Self(None);

    #[inline(always)]
    fn row(&self, row: usize) -> LiquidRow {
        let Some(planes) = &self.0 else { return [Liquid::DRY; SIDE] };
        let [levels, low, high] = [planes[0].row(row), planes[1].row(row), planes[2].row(row)];
        let mut liquids = [Liquid::DRY; SIDE];
        for x in 0..SIDE {
            liquids[x] = Liquid::from_bits(
                u32::from(levels[x]) | u32::from(low[x]) << 8 | u32::from(high[x]) << 16,
            );
        }
        liquids
    }

    /// Replaces rows, given in order with their numbers.
    #[inline(always)]
    pub(crate) fn replace_rows(&mut self, rows: &[(usize, LiquidRow)]) {
        if rows.is_empty() {
            return;
        }
        let planes = Arc::make_mut(self.0.get_or_insert_with(|| [0; 3].map(Plane::Uniform).into()));
        let mut bytes = vec![[0; SIDE]; rows.len()];
        let mut used_bits = 0;
        for (_, liquids) in rows {
            for liquid in liquids {
                used_bits |= liquid.to_bits();
            }
        }
        for (index, plane) in planes.iter_mut().enumerate() {
            if plane.uniform() == Some(0) && (used_bits >> (8 * index)) as u8 == 0 {
                continue;
            }
            for (bytes, (_, liquids)) in bytes.iter_mut().zip(rows) {
                for x in 0..SIDE {
                    bytes[x] = (liquids[x].to_bits() >> (8 * index)) as u8;
                }
            }
            write_plane(plane, rows.iter().map(|it| it.0).zip(&bytes), rows.len());
        }
        if used_bits == 0 && (0..ROWS).all(|row| *planes[0].row(row) == [0; SIDE]) {
            self.0 = None;
        }
    }

    pub(super) fn heap_bytes(&self) -> usize {
        let bytes = |planes: &Arc<[Plane; 3]>| {
            planes.iter().map(|it| size_of::<Plane>() + it.heap_bytes()).sum()
        };
        self.0.as_ref().map_or(0, bytes)
    }
}

impl Chunk {
    /// Returns whether any cell may be wet.
    #[inline]
    pub fn has_liquid(&self) -> bool {
        self.liquid.0.is_some()
    }

    /// Returns the liquids of one row.
    #[inline(always)]
    pub fn liquids(&self, row: usize) -> LiquidRow {
        self.liquid.row(row)
    }

    /// Returns true only if a row is dry. It reads just the index.
    #[inline(always)]
    pub fn is_row_dry(&self, row: usize) -> bool {
        self.liquid.0.as_ref().is_none_or(|planes| planes[0].is_zero(row))
    }

    /// Returns one cell's liquid. Only the position within a chunk counts.
    #[inline]
    pub fn liquid(&self, cell: IVec3) -> Liquid {
        let Some(planes) = &self.liquid.0 else { return Liquid::DRY };
        let (row, x) = place_in_chunk(cell);
        let byte = |plane: usize| planes[plane].row(row)[x];
        Liquid::from_bits(u32::from_le_bytes([byte(0), byte(1), byte(2), 0]))
    }

    /// Returns the liquid of every cell, if the chunk is stored as having only one.
    #[inline]
    pub fn uniform_liquid(&self) -> Option<Liquid> {
        let Some([levels, low, high]) = self.liquid.0.as_deref() else { return Some(Liquid::DRY) };
        let bytes = [levels.uniform()?, low.uniform()?, high.uniform()?, 0];
        Some(Liquid::from_bits(u32::from_le_bytes(bytes)))
    }

    /// Replaces every liquid with those that `row` gives, in cells that must be able to hold them.
    pub fn set_liquids(&mut self, row: impl FnMut(usize) -> LiquidRow) {
        let rows = (0..ROWS).map(row).enumerate();
        let rows = Vec::from_iter(rows.filter(|(_, row)| *row != [Liquid::DRY; SIDE]));
        self.liquid = LiquidChannel::DRY;
        self.liquid.replace_rows(&rows);
    }

    /// Gives each cell whose type `holds` liquid the liquid that it has in `earlier`, and dries every other.
    pub fn keep_liquids_of(&mut self, earlier: &Self, holds: impl Fn(TypeId) -> bool) {
        if earlier.has_liquid() {
            let current = self.clone();
            self.set_liquids(|row| {
                let holding = current.matching(row, &holds);
                let liquids = earlier.liquids(row);
                array::from_fn(|x| if holding >> x & 1 == 1 { liquids[x] } else { Liquid::DRY })
            });
        }
    }

    /// Returns a bit for each wet cell of a row.
    #[inline(always)]
    pub fn wet_cells(&self, row: usize) -> u32 {
        self.liquid.0.as_ref().map_or(0, |planes| nonzero(planes[0].row(row)))
    }

    /// Returns a chunk of air that shares this one's liquids.
    pub fn liquids_alone(&self) -> Self {
        Self { liquid: self.liquid.clone(), ..Self::filled(Cell::EMPTY) }
    }

    /// Replaces every liquid with that of another chunk, whether or not its cell can hold it.
    pub fn share_liquids_of(&mut self, other: &Self) {
        self.liquid = other.liquid.clone();
    }

    /// Puts a liquid in the dry ones of some cells, given as a bit for each cell of each row.
    #[inline(always)]
    pub fn pour(&mut self, liquid: Liquid, cells: &[u32; ROWS]) {
        if cells.iter().fold(0, |any, bits| any | bits) == 0 {
            return;
        } else if self.has_liquid() {
            let poured = |row: usize| {
                let dry = cells[row] & !self.wet_cells(row);
                let old = self.liquids(row);
                (row, array::from_fn(|x| if dry >> x & 1 == 1 { liquid } else { old[x] }))
            };
            let rows = Vec::from_iter((0..ROWS).filter(|&row| cells[row] != 0).map(poured));
            return self.liquid.replace_rows(&rows);
        }
        let mut planes = [0; 3].map(Plane::Uniform);
        for (plane, value) in
            planes.iter_mut().zip(liquid.to_bits().to_le_bytes()).filter(|it| it.1 != 0)
        {
            ChunkBuilder::with_plane_builder(
                #[inline(always)]
                |builder| {
                    for (row, &bits) in cells.iter().enumerate() {
                        match bits {
                            0 => {}
                            u32::MAX => builder.add_plain(row, value),
                            _ => {
                                builder.add(row, array::from_fn(|x| (bits >> x) as u8 % 2 * value))
                            }
                        }
                    }
                    *plane = builder.finish();
                },
            );
            plane.shrink();
        }
        self.liquid = LiquidChannel(Some(planes.into()));
    }

    /// Dries each cell that is outside some rows, or whose type `holds` no liquid.
    pub fn confine_liquids(&mut self, rows: Range<usize>, holds: impl Fn(TypeId) -> bool) {
        let Some(planes) = self.liquid.0.as_ref().filter(|_| !self.is_empty() || rows != (0..ROWS))
        else {
            return;
        };
        let mut dried = Vec::new();
        for row in (0..ROWS).filter(|&row| !planes[0].is_zero(row)) {
            let [densities, ..] = self.row_bytes(row);
            let levels = planes[0].row(row);
            let is_wet_solid =
                (0..SIDE).fold(false, |any, x| any | (densities[x] >= SOLID) & (levels[x] != 0));
            if is_wet_solid || !rows.contains(&row) {
                let kept = if rows.contains(&row) { self.matching(row, &holds) } else { 0 };
                let old = self.liquids(row);
                dried.push((
                    row,
                    array::from_fn(|x| if kept >> x & 1 == 1 { old[x] } else { Liquid::DRY }),
                ));
            }
        }
        self.liquid.replace_rows(&dried);
    }

    /// Replaces the orientations and the liquids of one row. Air must be upright.
    pub fn set_row_channels(&mut self, row: usize, orientations: [u8; SIDE], liquids: LiquidRow) {
        if orientations != *self.orientations(row) {
            self.replace_orientations(&[(row, orientations)]);
        }
        if liquids != self.liquids(row) {
            self.liquid.replace_rows(&[(row, liquids)]);
        }
    }

    /// Replaces each solid cell whose type `is_liquid` with a source of that type.
    pub fn melt(&mut self, is_liquid: impl Fn(TypeId) -> bool) {
        let mut melted = Vec::new();
        for row in 0..ROWS {
            let cells = self.matching(row, &is_liquid);
            let is_melted = |x: usize| cells >> x & 1 == 1;
            if cells != 0 {
                let old = self.row(row);
                let liquids = self.liquids(row);
                self.set_row(
                    row,
                    &array::from_fn(|x| if is_melted(x) { Cell::EMPTY } else { old[x] }),
                );
                let source = |x: usize| Liquid::source(old[x].type_id());
                melted.push((
                    row,
                    array::from_fn(|x| if is_melted(x) { source(x) } else { liquids[x] }),
                ));
            }
        }
        self.liquid.replace_rows(&melted);
    }

    pub(crate) fn liquid_channel(&self) -> &LiquidChannel {
        &self.liquid
    }

    pub(crate) fn liquid_channel_mut(&mut self) -> &mut LiquidChannel {
        &mut self.liquid
    }
}

/// Returns a bit for each byte that is not zero.
#[inline(always)]
fn nonzero(bytes: &[u8; SIDE]) -> u32 {
    (0..SIDE).fold(0, |bits, x| bits | u32::from(bytes[x] != 0) << x)
}
