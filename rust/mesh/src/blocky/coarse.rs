//! Less detail for the blocks of distant chunks: leaves are rounded to blocks, and then meshed as usual.

use fearless_simd::{Level, dispatch, mask16x32, prelude::*, u16x32};
use quarry_voxel::{AIR, BlockTable, CellBox, LodClass, SIDE, TypeId};

use super::masks::load;
use crate::palette::{Palette, TypeClass, occupied};
use crate::{PADDED, PaddedTypes};

/// How many cells a side a chunk's light is rounded to. Above one, faces merge whatever their occlusion.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stride {
    /// Every cell has its own.
    #[default]
    One = 1,
    /// Blocks of 2 x 2 x 2.
    Two = 2,
    /// Blocks of 4 x 4 x 4.
    Four = 4,
}

impl Stride {
    /// Returns the stride for the chunks of an octant.
    pub fn of_level(level: u8) -> Self {
        match level {
            0 => Self::One,
            1 => Self::Two,
            _ => Self::Four,
        }
    }
}

/// The cells along the side of a block of leaves.
const N: usize = 2;
const BLOCKS: usize = SIDE / N;

/// A row of blocks along x.
#[derive(Clone, Copy, Default)]
struct Blocks {
    /// The type of the leaves in each block.
    types: [TypeId; BLOCKS],
    /// A bit for each cell along x whose block is filled.
    filled: u32,
    /// A bit for each cell along x whose block has any leaves.
    occupied: u32,
}

impl PaddedTypes {
    /// Turns the cells of one class to air.
    pub fn take_out(&mut self, level: Level, class: LodClass, table: &BlockTable) {
        let members = self.palette(level, class, table);
        if !members.is_empty() {
            dispatch!(level, simd => self.retain(simd, |types| !members.members(types)));
        }
    }

    /// Rounds the leaves in the chunk's `own` cells to blocks of 2 a side, except for the outermost layer on all six
    /// sides. That layer and the halo stay exact, so the leaves of any two chunks close against each other.
    ///
    /// A block is filled if three eighths of it are leaves. Leaves that stand too thin to fill any block stay as they are.
    pub fn round_leaves(&mut self, level: Level, own: CellBox, table: &BlockTable) {
        let leaves = self.palette(level, LodClass::Foliage, table);
        if !leaves.is_empty() {
            dispatch!(level, simd => self.round(simd, own.grown(-1), &leaves));
        }
    }

    fn palette<'a>(&self, level: Level, class: LodClass, table: &'a BlockTable) -> Palette<'a> {
        dispatch!(level, simd => Palette::non_ground(simd, table, self.as_flattened(), PADDED))
            .narrowed(TypeClass::Lod(class))
    }

    /// Rounds the leaves in `inner`.
    #[inline(always)]
    fn round<S: Simd>(&mut self, simd: S, inner: CellBox, leaves: &Palette) {
        // With an empty row on each side.
        let mut blocks = [[Blocks::default(); BLOCKS + 2]; BLOCKS + 2];
        for y in 0..BLOCKS {
            for z in 0..BLOCKS {
                blocks[y + 1][z + 1] = self.vote(simd, y * N, z * N, leaves);
            }
        }
        let within = inner.x_bits();
        for z in 0..BLOCKS {
            let mut thin = 0;
            for y in (0..BLOCKS).rev() {
                let [below, own, above] = [0, 1, 2].map(|up| &blocks[y + up][z + 1]);
                let beside = [&blocks[y + 1][z], &blocks[y + 1][z + 2], below, above];
                let beside = beside.iter().fold(0, |bits, row| bits | row.filled);
                thin = own.occupied
                    & !own.filled
                    & (thin | !(beside | own.filled << N | own.filled >> N));
                if own.occupied == 0 {
                    continue;
                }
                let fill = mask16x32::from_bitmask(simd, own.filled.into())
                    .select(u16x32::from_fn(simd, |x| own.types[x / N]), u16x32::splat(simd, AIR));
                let changes = mask16x32::from_bitmask(simd, (within & !thin).into());
                let clip = |first: usize, axis: usize| {
                    (first * N).max(inner.min[axis] as usize)
                        ..(first * N + N).min(inner.max[axis] as usize)
                };
                for y in clip(y, 1) {
                    for z in clip(z, 2) {
                        let row = &mut self.ids[y + 1][z + 1];
                        let cells = load(simd, row, 1);
                        let changes = changes & (leaves.members(cells) | !occupied(cells));
                        changes.select(fill, cells).store_slice(&mut row[1..=SIDE]);
                    }
                }
            }
        }
    }

    /// Decides what fills each block of the row of blocks whose first cells are at `y` and `z`.
    #[inline(always)]
    fn vote<S: Simd>(&self, simd: S, y: usize, z: usize, leaves: &Palette) -> Blocks {
        // For each x, how many leaves there are, and the type of the highest.
        let mut counts = u16x32::splat(simd, 0);
        let mut tops = u16x32::splat(simd, AIR);
        for at in 0..N * N {
            let cells = load(simd, &self.ids[y + at / N + 1][z + at % N + 1], 1);
            let members = leaves.members(cells);
            counts = members.select(counts + 1, counts);
            tops = members.select(cells, tops);
        }
        let mut blocks = Blocks::default();
        if counts.simd_eq(0).all_true() {
            return blocks;
        }
        for (at, type_id) in blocks.types.iter_mut().enumerate() {
            let xs = at * N..at * N + N;
            let count: usize = xs.clone().map(|x| usize::from(counts[x])).sum();
            let fullest = xs.map(|x| u32::from(counts[x]) << 16 | u32::from(tops[x])).max();
            *type_id = fullest.unwrap_or_default() as TypeId;
            let cells = ((1 << N) - 1) << (at * N);
            blocks.filled |= cells * u32::from(8 * count >= 3 * N * N * N);
            blocks.occupied |= cells * u32::from(count > 0);
        }
        blocks
    }
}
