//! One level of the mip chain of the ground: the real cells, averaged into texels.

use std::hint::select_unpredictable;
use std::ops::Range;

use fearless_simd::{Level, dispatch, mask16x32, prelude::*, u16x32, u32x16};
use glam::IVec3;
use quarry_voxel::{
    AIR, BlockTable, CHUNK, Cell, CellBox, Chunk, Form, SIDE, SOLID, Style, TypeId, row_index,
};

use crate::palette::{RowClassifier, occupied};
use crate::{FIELD, Sample};

/// The texels around an octant that its meshes depend on.
const HALO: i32 = 2;

/// The ground of an octant and its halo.
///
/// In the smooth style a texel is a cube of cells, and has their mean density. In the blocky style it is one cell
/// high, so that slopes keep their steps, and its density is the share of it that is ground.
///
/// A texel's type is that of its ground cell which is nearest to the air, so that topsoil is not outvoted by the
/// rock under it. Unlike a cell, a texel that is not solid may have one.
pub struct MipGrid {
    style: Style,
    /// The cells in a texel.
    step: IVec3,
    /// Both planes run along x, then z, then y, and have [`FIELD`] texels along x and z.
    densities: Vec<u8>,
    types: Vec<TypeId>,
}

/// The sums over the cells of one row of texels, for each x.
struct Sums<S: Simd> {
    densities: u16x32<S>,
    /// How near to the air the cell of `types` is, from 1 up.
    exposures: u16x32<S>,
    types: u16x32<S>,
}

impl MipGrid {
    /// Returns the empty grid of an octant whose level is from 1 to [`super::MAX_LEVEL`].
    pub fn new(level: u8, style: Style) -> Self {
        let scale = 1 << level;
        let step = IVec3::new(scale, if style == Style::Smooth { scale } else { 1 }, scale);
        let count = FIELD * FIELD * (CHUNK * scale / step.y + 2 * HALO) as usize;
        Self { style, step, densities: vec![0; count], types: vec![AIR; count] }
    }

    /// Returns the style that it was made for.
    pub fn style(&self) -> Style {
        self.style
    }

    /// Returns the size of a texel, in cells.
    pub fn step(&self) -> IVec3 {
        self.step
    }

    /// Returns the texels of the octant itself.
    pub fn own(&self) -> CellBox {
        CellBox::sized(IVec3::ZERO, CHUNK * self.step.x / self.step)
    }

    /// Returns the texels that have any of some cells.
    pub fn texels_of(&self, cells: CellBox) -> CellBox {
        CellBox::new(cells.min.div_euclid(self.step), (cells.max - 1).div_euclid(self.step) + 1)
    }

    /// Returns the memory that it takes.
    pub fn bytes(&self) -> usize {
        self.densities.len() * (1 + size_of::<TypeId>())
    }

    #[inline(always)]
    fn index(texel: IVec3) -> usize {
        let padded = (texel + HALO).as_usizevec3();
        (padded.y * FIELD + padded.z) * FIELD + padded.x
    }

    /// Returns a texel's density and type.
    #[inline(always)]
    pub fn get(&self, texel: IVec3) -> (u8, TypeId) {
        (self.densities[Self::index(texel)], self.types[Self::index(texel)])
    }

    /// Returns the densities of `N` texels along x.
    #[inline(always)]
    pub(super) fn densities<const N: usize>(&self, first: IVec3) -> &[u8; N] {
        self.densities[Self::index(first)..].first_chunk().expect("the row is in the grid")
    }

    /// Returns whether some layers of texels have both ground and air.
    pub(super) fn has_surface(&self, layers: Range<i32>) -> bool {
        let [first, end] = [layers.start, layers.end].map(|y| (y + HALO) as usize * FIELD * FIELD);
        let densities = self.densities[first..end].iter();
        let (least, most) = densities.fold((u8::MAX, 0), |(a, b), &it| (it.min(a), it.max(b)));
        least < SOLID && most >= SOLID
    }

    /// Returns the types that `N` texels along x are drawn with. Ground too thin to fill a texel leaves its type on
    /// the one below.
    #[inline(always)]
    pub(super) fn shown_types<const N: usize>(&self, first: IVec3) -> [TypeId; N] {
        let own = Self::index(first);
        let above = Some(own + FIELD * FIELD).filter(|&it| it < self.types.len()).unwrap_or(own);
        let row = |at: usize| (&self.densities[at..][..N], &self.types[at..][..N]);
        let (densities, types) = row(own);
        let (densities_above, types_above) = row(above);
        let mut shown = [AIR; N];
        for x in 0..N {
            let is_topped = (densities_above[x] < SOLID) & (types_above[x] != AIR);
            let type_id = select_unpredictable(is_topped, types_above[x], types[x]);
            shown[x] = select_unpredictable(densities[x] >= SOLID, type_id, AIR);
        }
        shown
    }

    /// Replaces the texels of one chunk, whose first cell is `corner` cells from the octant's. Returns whether
    /// they have any cell that is not ground or air.
    pub fn set_chunk(
        &mut self,
        level: Level,
        corner: IVec3,
        cells: &Chunk,
        table: &BlockTable,
    ) -> bool {
        let all = self.texels_of(CellBox::sized(corner, IVec3::splat(CHUNK)));
        let texels = all.intersection(self.own().grown(HALO));
        let width = texels.size().x as usize;
        if let Some(cell) = cells.uniform().filter(|it| table.form(it.type_id()) == Form::Ground) {
            let density = self.density_of(cell);
            texels.each_row(|first| {
                self.densities[Self::index(first)..][..width].fill(density);
                self.types[Self::index(first)..][..width].fill(cell.type_id());
            });
            return false;
        }
        let skipped = (texels.min.x - all.min.x) as usize;
        let wanted = skipped..skipped + width;
        dispatch!(level, simd => {
            let mut blocks = RowClassifier::new(simd, |it| table.form(it) != Form::Ground);
            texels.each_row(#[inline(always)] |first| {
                let sums = self.sum_rows(simd, (first - all.min) * self.step, cells, &mut blocks);
                match self.step.x {
                    2 => self.join::<_, 1>(sums, Self::index(first), wanted.clone()),
                    4 => self.join::<_, 2>(sums, Self::index(first), wanted.clone()),
                    8 => self.join::<_, 4>(sums, Self::index(first), wanted.clone()),
                    _ => self.join::<_, 8>(sums, Self::index(first), wanted.clone()),
                }
            });
            blocks.has_found_any()
        })
    }

    fn density_of(&self, ground: Cell) -> u8 {
        match self.style {
            Style::Smooth => ground.density(),
            Style::Blocky => Cell::full(ground.type_id()).density(),
        }
    }

    /// Sums the rows of cells in the row of texels that starts at a cell of the chunk.
    #[inline(always)]
    fn sum_rows<S: Simd>(
        &self,
        simd: S,
        first: IVec3,
        cells: &Chunk,
        blocks: &mut RowClassifier<S, impl Fn(TypeId) -> bool>,
    ) -> Sums<S> {
        let zero = u16x32::splat(simd, 0);
        // Blocks are drawn apart from the ground, which stays level under them as it does under glass.
        let under_blocks = zero + u16::from(Sample::of(Cell::EMPTY, Form::ClearBlock).density);
        let mut sums = Sums { densities: zero, exposures: zero, types: zero };
        let mut full_rows = 0;
        let mut last_full = None;
        for y in first.y..first.y + self.step.y {
            for z in first.z..first.z + self.step.z {
                let row = row_index(y as usize, z as usize);
                let [bytes, type_bytes @ ..] = cells.row_bytes(row);
                let is_full = *bytes == [u8::MAX; SIDE];
                // Most rows are air, or the same rock as the last.
                if is_full && last_full == Some(type_bytes) {
                    full_rows += 1;
                    continue;
                } else if *bytes == [0; SIDE] {
                    continue;
                }
                let mut wide = [0; SIDE];
                (0..SIDE).for_each(|x| wide[x] = bytes[x].into());
                let mut densities = u16x32::load_array(simd, wide);
                let ids = cells.types(row);
                let mut types = u16x32::load_array(simd, ids);
                let block_bits = blocks.members(ids);
                if block_bits != 0 {
                    let is_block = mask16x32::from_bitmask(simd, block_bits.into());
                    densities = is_block.select(under_blocks, densities);
                    types = is_block.select(zero, types);
                }
                last_full = (is_full && block_bits == 0).then_some(type_bytes);
                let is_ground = occupied(types);
                sums.densities += match self.style {
                    Style::Smooth => densities,
                    Style::Blocky => is_ground.select(zero + 255, zero),
                };
                let exposures = zero + 256 - densities;
                let is_nearer = is_ground & exposures.simd_ge(sums.exposures);
                sums.exposures = is_nearer.select(exposures, sums.exposures);
                sums.types = is_nearer.select(types, sums.types);
            }
        }
        sums.densities += zero + 255 * full_rows;
        sums
    }

    /// Joins each `PAIRS` pairs of sums along x into a texel, and stores the wanted ones from an index on.
    #[inline(always)]
    fn join<S: Simd, const PAIRS: usize>(
        &mut self,
        sums: Sums<S>,
        first: usize,
        wanted: Range<usize>,
    ) {
        let [densities, exposures, types]: [u32x16<S>; 3] =
            [sums.densities.bitcast(), sums.exposures.bitcast(), sums.types.bitcast()];
        let totals = ((densities & 0xffff) + (densities >> 16)).to_array();
        // The place along x breaks ties, so that no type is favoured.
        let left = (exposures & 0xffff) << 20 | types & 0xffff;
        let right = exposures >> 16 << 20 | 1 << 16 | types >> 16;
        let candidates = left.max(right).to_array();
        let shift = self.step.element_product().ilog2();
        let mut densities = [0; SIDE / 2];
        let mut types = [AIR; SIDE / 2];
        for texel in 0..SIDE / 2 / PAIRS {
            let mut total = 1 << (shift - 1);
            let mut best = 0;
            for pair in 0..PAIRS {
                total += totals[texel * PAIRS + pair];
                best = best.max(candidates[texel * PAIRS + pair] | (pair as u32) << 17);
            }
            densities[texel] = (total >> shift) as u8;
            types[texel] = best as TypeId;
        }
        // A row is of a whole chunk, or of the halo. With its length known, a copy is one instruction.
        let mut store = |wanted: Range<usize>| {
            self.densities[first..][..wanted.len()].copy_from_slice(&densities[wanted.clone()]);
            self.types[first..][..wanted.len()].copy_from_slice(&types[wanted]);
        };
        if wanted.len() == HALO as usize {
            store(wanted.start..wanted.start + HALO as usize);
        } else {
            store(0..SIDE / 2 / PAIRS);
        }
    }
}
