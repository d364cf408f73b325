//! A chunk and its halo as liquids see them: a word for each cell.

use crate::rows::{Halo, RowSet, ones};
use fearless_simd::{Level, dispatch};
use glam::IVec3;
use quarry_voxel::{
    AIR, BlockTable, CHUNK, CellBox, Chunk, Form, Liquid, OpenSides, Orientation, Placed, SIDE,
    TypeId, row_index,
};

/// The side of a chunk with its halo.
const PADDED: usize = SIDE + 2;

/// A cell's liquid, the sides that are open, and what its block hides.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct GridCell(u32);

impl GridCell {
    const SIDES_SHIFT: u32 = 24;
    const OPAQUE: u32 = 1 << 30;
    const GROUND: u32 = 1 << 31;
    const AIR: Self = Self((OpenSides::ALL.0 as u32) << Self::SIDES_SHIFT);
    /// What lies beyond the world's sides.
    pub(crate) const WALL: Self = Self(Self::OPAQUE);

    /// Returns one cell of a chunk. Only the position within the chunk counts.
    #[inline]
    pub fn of(chunk: &Chunk, cell: IVec3, blocks: &BlockTable) -> Self {
        Self(Self::of_block(chunk.placed(cell), blocks).0 | chunk.liquid(cell).to_bits())
    }

    #[inline(always)]
    fn of_block(block: Placed, blocks: &BlockTable) -> Self {
        if block.type_id == AIR {
            return Self::AIR;
        }
        let sides = blocks.open_sides(block);
        Self(match blocks.form(block.type_id) {
            Form::Ground if sides == OpenSides::NONE => Self::OPAQUE | Self::GROUND,
            Form::Block => Self::OPAQUE,
            _ => u32::from(sides.0) << Self::SIDES_SHIFT,
        })
    }

    /// Returns the cell's liquid.
    #[inline(always)]
    pub fn liquid(self) -> Liquid {
        Liquid::from_bits(self.0)
    }

    /// Returns whether the cell can hold liquid.
    #[inline(always)]
    pub fn is_open(self) -> bool {
        self.0 & u32::from(OpenSides::ALL.0) << Self::SIDES_SHIFT != 0
    }

    /// Returns whether liquid can pass between this cell and the next on one of its sides.
    #[inline(always)]
    pub fn opens_to(self, side: usize, next: Self) -> bool {
        (self.0 >> side & next.0 >> (side ^ 1)) >> Self::SIDES_SHIFT & 1 == 1
    }

    /// Returns whether the cell is an opaque cube, or ground.
    #[inline(always)]
    pub fn is_opaque(self) -> bool {
        self.0 & Self::OPAQUE != 0
    }

    /// Returns whether the cell is of a type that can be smooth ground.
    #[inline(always)]
    pub fn is_ground(self) -> bool {
        self.0 & Self::GROUND != 0
    }
}

/// A row of blocks, with what they are to liquids. It is kept, since the next row is mostly the same.
struct BlockRow {
    types: [TypeId; SIDE],
    orientations: [u8; SIDE],
    cells: [GridCell; SIDE],
}

impl BlockRow {
    const AIR: Self =
        Self { types: [AIR; SIDE], orientations: [0; SIDE], cells: [GridCell::AIR; SIDE] };

    /// Becomes one of a chunk's rows, and returns its cells without their liquids.
    #[inline(always)]
    fn update(&mut self, chunk: &Chunk, row: usize, blocks: &BlockTable) -> &[GridCell; SIDE] {
        let types = chunk.types(row);
        let orientations = chunk.orientations(row);
        let mut changed = 0;
        for x in 0..SIDE {
            let differs = (types[x] != self.types[x]) | (orientations[x] != self.orientations[x]);
            changed |= (1 << x) & u32::from(differs).wrapping_neg();
        }
        let mut last = (Placed::default(), GridCell::AIR);
        for x in ones(changed) {
            let orientation = Orientation::new(orientations[x]).unwrap_or_default();
            let block = Placed { type_id: types[x], orientation };
            if block != last.0 {
                last = (block, GridCell::of_block(block, blocks));
            }
            self.cells[x] = last.1;
        }
        self.types = types;
        self.orientations = *orientations;
        &self.cells
    }
}

/// The cells of a chunk, and one beyond it on each side.
pub struct LiquidGrid(Box<[[GridCell; PADDED]]>);

impl Default for LiquidGrid {
    fn default() -> Self {
        Self(vec![[GridCell::default(); PADDED]; PADDED * PADDED].into())
    }
}

impl LiquidGrid {
    /// The step in an index towards each of [`quarry_voxel::SIDES`].
    const STRIDES: [isize; 6] = {
        let [x, y, z] = [1, (PADDED * PADDED) as isize, PADDED as isize];
        [x, -x, y, -y, z, -z]
    };

    /// Copies some rows and their halo. `chunks` is the chunk amid its
    /// 26 neighbours, x fastest and then z, and `world` is measured from its corner.
    pub fn gather(
        &mut self,
        level: Level,
        chunks: &[&Chunk; 27],
        rows: &RowSet,
        blocks: &BlockTable,
        world: CellBox,
    ) {
        // A layer's rows, with a bit for each z from -1.
        let own = |y: i32| rows.layers.get(y as usize).map_or(0, |&layer| u64::from(layer) << 1);
        let widened = |layer: u64| layer << 1 | layer | layer >> 1;
        let mut last = BlockRow::AIR;
        let mut wet_above = 0;
        dispatch!(level, _ => for y in (-1..=CHUNK).rev() {
            let diagonal = match rows.halo {
                Halo::Whole => widened(own(y + 1) | own(y - 1)),
                Halo::Flow => widened(own(y + 1)) & wet_above,
            };
            let mut layer = widened(own(y)) | own(y + 1) | own(y - 1) | diagonal;
            wet_above = 0;
            while layer != 0 {
                let z = layer.trailing_zeros() as i32 - 1;
                let is_wet = self.gather_row(chunks, [y, z], rows.columns, &mut last, blocks, world);
                wet_above |= u64::from(is_wet) << (z + 1);
                layer &= layer - 1;
            }
        });
    }

    /// Copies one row, and returns whether it may be wet.
    #[inline(always)]
    fn gather_row(
        &mut self,
        chunks: &[&Chunk; 27],
        [y, z]: [i32; 2],
        columns: u32,
        last: &mut BlockRow,
        blocks: &BlockTable,
        world: CellBox,
    ) -> bool {
        let cells = &mut self.0[(y + 1) as usize * PADDED + (z + 1) as usize];
        let middle = (13 + 9 * y.div_euclid(CHUNK) + 3 * z.div_euclid(CHUNK)) as usize;
        let chunk = chunks[middle];
        let row = row_index((y & (CHUNK - 1)) as usize, (z & (CHUNK - 1)) as usize);
        let mut own = *last.update(chunk, row, blocks);
        let is_wet = !chunk.is_row_dry(row);
        if is_wet {
            for (cell, liquid) in own.iter_mut().zip(&chunk.liquids(row)) {
                cell.0 |= liquid.to_bits();
            }
        }
        cells[1..=SIDE].copy_from_slice(&own);
        if columns & 1 != 0 {
            cells[0] = GridCell::of(chunks[middle - 1], IVec3::new(-1, y, z), blocks);
        }
        if columns >> (SIDE - 1) != 0 {
            cells[PADDED - 1] = GridCell::of(chunks[middle + 1], IVec3::new(CHUNK, y, z), blocks);
        }
        let inside =
            if (world.min.z..world.max.z).contains(&z) { world.min.x..world.max.x } else { 0..0 };
        if inside.start >= 0 || inside.end <= CHUNK {
            (-1..)
                .zip(cells)
                .filter(|(x, _)| !inside.contains(x))
                .for_each(|(_, cell)| *cell = GridCell::WALL);
        }
        is_wet
    }

    /// Returns the index of a cell that is measured from the chunk's corner.
    #[inline(always)]
    pub fn index(cell: IVec3) -> usize {
        let padded = (cell + 1).as_usizevec3();
        (padded.y * PADDED + padded.z) * PADDED + padded.x
    }

    /// Returns the index of the next cell on one side.
    #[inline(always)]
    pub fn beside(index: usize, side: usize) -> usize {
        index.wrapping_add_signed(Self::STRIDES[side])
    }

    /// Returns the cell at an index, which must have been gathered.
    #[inline(always)]
    pub fn get(&self, index: usize) -> GridCell {
        self.0.as_flattened()[index]
    }

    /// Returns a row of cells along x, from an index on.
    #[inline(always)]
    pub fn row(&self, first: usize) -> &[GridCell; SIDE] {
        self.0.as_flattened()[first..].first_chunk().expect("the row is in the grid")
    }
}
