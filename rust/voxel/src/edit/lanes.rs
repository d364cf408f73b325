//! A row of cells in SIMD registers, with one cell in each lane.

use fearless_simd::{f32x16, mask8x32, prelude::*, u8x32};

use crate::chunk::CellRow;
use crate::{SOLID, TypeId};

/// One type for each cell of a row.
#[derive(Clone, Copy)]
pub struct TypeLanes<S: Simd> {
    low: u8x32<S>,
    high: u8x32<S>,
}

impl<S: Simd> TypeLanes<S> {
    #[inline(always)]
    pub fn splat(simd: S, type_id: TypeId) -> Self {
        let [low, high] = type_id.to_le_bytes();
        Self { low: u8x32::splat(simd, low), high: u8x32::splat(simd, high) }
    }

    /// Returns the lanes where both have the same type.
    #[inline(always)]
    pub fn matches(self, other: Self) -> mask8x32<S> {
        self.low.simd_eq(other.low) & self.high.simd_eq(other.high)
    }

    /// Returns these types with the masked lanes taken from `other`.
    #[inline(always)]
    pub fn replaced(self, mask: mask8x32<S>, other: Self) -> Self {
        Self { low: mask.select(other.low, self.low), high: mask.select(other.high, self.high) }
    }
}

/// The vector form of a [`CellRow`].
#[derive(Clone, Copy)]
pub struct CellLanes<S: Simd> {
    pub densities: u8x32<S>,
    pub types: TypeLanes<S>,
}

impl<S: Simd> CellLanes<S> {
    /// Makes density and type agree in each lane, as [`crate::Cell::new`] does.
    #[inline(always)]
    pub fn new(simd: S, densities: u8x32<S>, types: TypeLanes<S>) -> Self {
        let air = TypeLanes::splat(simd, crate::AIR);
        let is_air = densities.simd_lt(SOLID) | types.matches(air);
        Self {
            densities: is_air.select(densities.min(SOLID - 1), densities),
            types: types.replaced(is_air, air),
        }
    }

    #[inline(always)]
    pub fn empty(simd: S) -> Self {
        Self { densities: u8x32::splat(simd, 0), types: TypeLanes::splat(simd, crate::AIR) }
    }

    #[inline(always)]
    pub fn load(simd: S, row: &CellRow) -> Self {
        let low = u8x32::load_array_ref(simd, &row.type_low);
        let high = u8x32::load_array_ref(simd, &row.type_high);
        let densities = u8x32::load_array_ref(simd, &row.densities);
        Self { densities, types: TypeLanes { low, high } }
    }

    #[inline(always)]
    pub fn store(self, row: &mut CellRow) {
        self.densities.store_array(&mut row.densities);
        self.types.low.store_array(&mut row.type_low);
        self.types.high.store_array(&mut row.type_high);
    }

    /// Returns the lanes whose cells are solid, in the sense of [`crate::Cell::is_solid`].
    #[inline(always)]
    pub fn solid(self) -> mask8x32<S> {
        self.densities.simd_ge(SOLID)
    }

    /// Returns these cells with the masked lanes taken from `other`.
    #[inline(always)]
    pub fn replaced(self, mask: mask8x32<S>, other: Self) -> Self {
        Self {
            densities: mask.select(other.densities, self.densities),
            types: self.types.replaced(mask, other.types),
        }
    }
}

/// Returns a bit for each set lane, with x = 0 lowest.
#[inline(always)]
pub fn bits<S: Simd>(mask: mask8x32<S>) -> u32 {
    mask.to_bitmask() as u32
}

/// Returns the mask of the lanes whose bits are set.
#[inline(always)]
pub fn mask<S: Simd>(simd: S, bits: u32) -> mask8x32<S> {
    mask8x32::from_bitmask(simd, bits.into())
}

/// Converts two half rows of densities to bytes, clamped and with ties rounded to even, as
/// [`crate::density_at`] does.
#[inline(always)]
pub fn to_densities<S: Simd>(left: f32x16<S>, right: f32x16<S>) -> u8x32<S> {
    // Adding 2^23 leaves the rounded value in the low bits.
    let left = (left.max_precise(0.0).min(255.0) + 8_388_608.0).to_bits() & 0xff;
    let right = (right.max_precise(0.0).min(255.0) + 8_388_608.0).to_bits() & 0xff;
    let (left, right) = left.relaxed_narrow(right).split();
    left.relaxed_narrow(right)
}
