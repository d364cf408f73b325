//! Less detail for distant chunks: cells are rounded to blocks of 2 or 4 a side, and then meshed as usual.

use fearless_simd::{Level, dispatch, mask16x32, prelude::*, u16x32};
use quarry_voxel::{AIR, BlockTable, CellBox, LodClass, SIDE, TypeId};

use super::masks::load;
use crate::PaddedTypes;

/// How many cells a side the blocks of a chunk's mesh have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stride {
    /// Every cell is drawn.
    #[default]
    One = 1,
    /// Two.
    Two = 2,
    /// Four.
    Four = 4,
}

const MAX_BLOCKS: usize = SIDE / 2;

/// A row of blocks along x.
#[derive(Clone, Copy, Default)]
struct Blocks {
    /// What each is filled with, or else the type on top of what little ground it has.
    types: [TypeId; MAX_BLOCKS],
    /// A bit for each of their cells along x: whether its block is filled, and whether it has any cells.
    filled: u32,
    occupied: u32,
}

impl PaddedTypes {
    /// Rounds the chunk's `own` cells to blocks, but for the outermost ones on all six sides. Those and the
    /// halo stay exact, so two chunks close against each other whatever their strides.
    ///
    /// A block is filled if half of it is ground, or a little less is foliage. What is built stays as it is,
    /// and so does whatever stands too thin to fill a block.
    pub fn coarsen(&mut self, level: Level, stride: Stride, own: CellBox, table: &BlockTable) {
        let inner = own.grown(-1);
        match stride {
            Stride::One => {}
            Stride::Two => dispatch!(level, simd => self.round::<_, 2>(simd, inner, table)),
            Stride::Four => dispatch!(level, simd => self.round::<_, 4>(simd, inner, table)),
        }
    }

    #[inline(always)]
    fn round<S: Simd, const N: usize>(&mut self, simd: S, inner: CellBox, table: &BlockTable) {
        let count = SIDE / N;
        // With an empty row on each side.
        let mut blocks = [[Blocks::default(); MAX_BLOCKS + 2]; MAX_BLOCKS + 2];
        for y in 0..count {
            for z in 0..count {
                blocks[y + 1][z + 1] = self.vote::<S, N>(simd, [y * N, z * N], table);
            }
        }
        let within = inner.x_bits();
        for z in 0..count {
            let mut thin = 0;
            for y in (0..count).rev() {
                let [below, own, above] = [0, 1, 2].map(|up| &blocks[y + up][z + 1]);
                let beside = [&blocks[y + 1][z], &blocks[y + 1][z + 2], below, above];
                let beside = beside.iter().fold(0, |bits, row| bits | row.filled);
                thin = own.occupied
                    & !own.filled
                    & (thin | !(beside | own.filled << N | own.filled >> N));
                if own.occupied == 0 {
                    continue;
                }
                // A block that is rounded away leaves its grass on the one below.
                let bared = above.occupied & !above.filled;
                let fill = u16x32::from_fn(simd, |x| {
                    let (own_type, left) = (own.types[x / N], above.types[x / N]);
                    let is_topped = bared >> x & 1 == 1 && left != AIR;
                    let is_ground = || table.lod_class(own_type) == LodClass::Ground;
                    if is_topped && is_ground() { left } else { own_type }
                });
                let fill = mask16x32::from_bitmask(simd, own.filled.into())
                    .select(fill, u16x32::splat(simd, AIR));
                let clip = |first: usize, axis: usize| {
                    (first * N).max(inner.min[axis] as usize)
                        ..(first * N + N).min(inner.max[axis] as usize)
                };
                for y in clip(y, 1) {
                    for z in clip(z, 2) {
                        let row = &mut self.0[y + 1][z + 1];
                        let cells = load(simd, row, 1);
                        let changes =
                            within & !thin & !table.lod_class_bits(cells, LodClass::Built);
                        let changes = mask16x32::from_bitmask(simd, changes.into());
                        changes.select(fill, cells).store_slice(&mut row[1..=SIDE]);
                    }
                }
            }
        }
    }

    /// The row of blocks from some y and z on.
    #[inline(always)]
    fn vote<S: Simd, const N: usize>(
        &self,
        simd: S,
        [y, z]: [usize; 2],
        table: &BlockTable,
    ) -> Blocks {
        let zero = u16x32::splat(simd, 0);
        // For ground and for foliage: how much each x has, and its highest type.
        let (mut counts, mut tops) = ([zero; 2], [zero; 2]);
        for at in 0..N * N {
            let cells = load(simd, &self.0[y + at / N + 1][z + at % N + 1], 1);
            let mut add = |class: usize, is_of: mask16x32<S>| {
                counts[class] = is_of.select(counts[class] + 1, counts[class]);
                tops[class] = is_of.select(cells, tops[class]);
            };
            if table.non_ground().candidates(cells).any_true() {
                let [foliage, built] =
                    [LodClass::Foliage, LodClass::Built].map(|it| table.lod_class_bits(cells, it));
                let ground = cells.simd_ne(AIR).to_bitmask() & !u64::from(foliage | built);
                add(0, mask16x32::from_bitmask(simd, ground));
                add(1, mask16x32::from_bitmask(simd, foliage.into()));
            } else {
                add(0, cells.simd_ne(AIR));
            }
        }
        let mut blocks = Blocks::default();
        if (counts[0] | counts[1]).simd_eq(0).all_true() {
            return blocks;
        }
        let (counts, tops) = (counts.map(|it| it.to_array()), tops.map(|it| it.to_array()));
        for (at, type_id) in blocks.types.iter_mut().take(SIDE / N).enumerate() {
            let [(ground, soil), (foliage, leaves)] = [0, 1].map(|class| {
                let xs = at * N..at * N + N;
                let fullest = xs
                    .clone()
                    .map(|x| u32::from(counts[class][x]) << 16 | u32::from(tops[class][x]));
                (
                    usize::from(counts[class][xs].iter().sum::<u16>()),
                    fullest.fold(0, u32::max) as TypeId,
                )
            });
            let is_ground = 2 * ground >= N * N * N;
            let is_foliage = !is_ground && foliage > 0 && 8 * (ground + foliage) >= 3 * N * N * N;
            *type_id = if is_foliage { leaves } else { soil };
            let cells = ((1 << N) - 1) << (at * N);
            blocks.filled |= cells * u32::from(is_ground | is_foliage);
            blocks.occupied |= cells * u32::from(ground + foliage > 0);
        }
        blocks
    }
}
