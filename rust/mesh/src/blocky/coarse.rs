//! Less detail for distant chunks: cells are rounded to blocks of 2 or 4 a side, and then meshed as usual.

use fearless_simd::{Level, dispatch, mask16x32, prelude::*, u16x32};
use quarry_voxel::{AIR, BlockTable, CellBox, LodClass, SIDE, TypeId};

use super::masks::load;
use crate::palette::{Palette, TypeClass, occupied};
use crate::{PADDED, PaddedTypes};

/// How many cells a side the blocks of a chunk's mesh have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stride {
    /// Every cell is drawn.
    #[default]
    One = 1,
    /// Cells are rounded to blocks of 2 x 2 x 2.
    Two = 2,
    /// Cells are rounded to blocks of 4 x 4 x 4.
    Four = 4,
}

const MAX_BLOCKS: usize = SIDE / 2;

/// A row of blocks along x.
#[derive(Clone, Copy, Default)]
struct Blocks {
    /// The type that fills each block, or else the type on top of what little ground it has.
    types: [TypeId; MAX_BLOCKS],
    /// A bit for each cell along x whose block is filled.
    filled: u32,
    /// A bit for each cell along x whose block has any ground or foliage.
    occupied: u32,
}

/// The types of a chunk that are not averaged as ground.
struct LodPalettes<'a> {
    foliage: Palette<'a>,
    built: Palette<'a>,
}

/// The cells of one class in each column of a row of blocks. A column is the cells that share an x.
struct Tally<S: Simd> {
    counts: u16x32<S>,
    /// The type of each column's highest cell.
    tops: u16x32<S>,
}

impl<S: Simd> Tally<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        Self { counts: u16x32::splat(simd, 0), tops: u16x32::splat(simd, AIR) }
    }

    /// Counts the `members` of a row of cells. Rows must be added from the bottom up.
    #[inline(always)]
    fn add(&mut self, cells: u16x32<S>, members: mask16x32<S>) {
        self.counts = members.select(self.counts + 1, self.counts);
        self.tops = members.select(cells, self.tops);
    }

    /// Returns how many cells a block has, and the type on top of its fullest column.
    #[inline(always)]
    fn block<const N: usize>(&self, at: usize) -> (usize, TypeId) {
        let xs = at * N..at * N + N;
        let count: u16 = xs.clone().map(|x| self.counts[x]).sum();
        let columns = xs.map(|x| u32::from(self.counts[x]) << 16 | u32::from(self.tops[x]));
        (count.into(), columns.fold(0, u32::max) as TypeId)
    }
}

impl PaddedTypes {
    /// Rounds the chunk's `own` cells to blocks, except for the outermost layer on all six sides. That
    /// layer and the halo stay exact, so two chunks close against each other whatever their strides.
    ///
    /// A block is filled if half of it is ground, or a little less is foliage. Built cells stay as they
    /// are, and so does whatever stands too thin to fill a block. Details, such as plants, are left out.
    pub fn coarsen(&mut self, level: Level, stride: Stride, own: CellBox, table: &BlockTable) {
        if stride == Stride::One {
            return;
        }
        let inner = own.grown(-1);
        let cells = self.as_flattened();
        let non_ground = dispatch!(level, simd => Palette::non_ground(simd, table, cells, PADDED));
        let palettes = LodPalettes {
            foliage: non_ground.narrowed(TypeClass::Lod(LodClass::Foliage)),
            built: non_ground.narrowed(TypeClass::Exact),
        };
        let details = non_ground.narrowed(TypeClass::Lod(LodClass::Detail));
        if !details.is_empty() {
            dispatch!(level, simd => self.retain(simd, |types| !details.members(types)));
        }
        if stride == Stride::Two {
            dispatch!(level, simd => self.round::<_, 2>(simd, inner, table, &palettes));
        } else {
            dispatch!(level, simd => self.round::<_, 4>(simd, inner, table, &palettes));
        }
    }

    /// Rounds the cells of `inner` to blocks of `N` a side.
    #[inline(always)]
    fn round<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        inner: CellBox,
        table: &BlockTable,
        palettes: &LodPalettes,
    ) {
        let count = SIDE / N;
        // With an empty row on each side.
        let mut blocks = [[Blocks::default(); MAX_BLOCKS + 2]; MAX_BLOCKS + 2];
        for y in 0..count {
            for z in 0..count {
                blocks[y + 1][z + 1] = self.vote::<S, N>(simd, y * N, z * N, palettes);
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
                    let own_type = own.types[x / N];
                    let topsoil = above.types[x / N];
                    // A block with only a little foliage has no ground to leave, and so no type.
                    let has_topsoil = topsoil != AIR;
                    let is_topped = bared >> x & 1 == 1 && has_topsoil;
                    let is_ground = || table.lod_class(own_type) == LodClass::Ground;
                    if is_topped && is_ground() { topsoil } else { own_type }
                });
                let fill = mask16x32::from_bitmask(simd, own.filled.into())
                    .select(fill, u16x32::splat(simd, AIR));
                let changes = mask16x32::from_bitmask(simd, (within & !thin).into());
                let clip = |first: usize, axis: usize| {
                    (first * N).max(inner.min[axis] as usize)
                        ..(first * N + N).min(inner.max[axis] as usize)
                };
                for y in clip(y, 1) {
                    for z in clip(z, 2) {
                        let row = &mut self.ids[y + 1][z + 1];
                        let cells = load(simd, row, 1);
                        let changes = changes & !palettes.built.members(cells);
                        changes.select(fill, cells).store_slice(&mut row[1..=SIDE]);
                    }
                }
            }
        }
    }

    /// Decides what fills each block of the row of blocks whose first cells are at `y` and `z`.
    #[inline(always)]
    fn vote<S: Simd, const N: usize>(
        &self,
        simd: S,
        y: usize,
        z: usize,
        palettes: &LodPalettes,
    ) -> Blocks {
        let mut ground_tally = Tally::new(simd);
        let mut foliage_tally = Tally::new(simd);
        for at in 0..N * N {
            let cells = load(simd, &self.ids[y + at / N + 1][z + at % N + 1], 1);
            let foliage = palettes.foliage.members(cells);
            ground_tally.add(cells, occupied(cells) & !(foliage | palettes.built.members(cells)));
            foliage_tally.add(cells, foliage);
        }
        let mut blocks = Blocks::default();
        if (ground_tally.counts | foliage_tally.counts).simd_eq(0).all_true() {
            return blocks;
        }
        for (at, type_id) in blocks.types.iter_mut().take(SIDE / N).enumerate() {
            let (ground, soil) = ground_tally.block::<N>(at);
            let (foliage, leaves) = foliage_tally.block::<N>(at);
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
