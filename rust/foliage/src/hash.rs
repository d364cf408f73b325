//! The hashes that placement draws its random numbers from. Saves depend on them, so they never change.

use glam::IVec2;

/// Returns 64 random bits for a seed and a value.
#[inline(always)]
pub fn mix(seed: u64, value: u64) -> u64 {
    let mut bits = seed ^ value.wrapping_mul(0xd6e8_feb8_6659_fd93);
    bits = (bits ^ bits >> 32).wrapping_mul(0x9fb2_1c65_1e98_df25);
    bits = (bits ^ bits >> 29).wrapping_mul(0xc2b2_ae3d_27d4_eb4f);
    bits ^ bits >> 32
}

/// Returns 64 random bits for a seed and an x and z.
#[inline(always)]
pub fn mix_place(seed: u64, place: IVec2) -> u64 {
    mix(seed, u64::from(place.x as u32) << 32 | u64::from(place.y as u32))
}

/// Returns the low 16 of some bits as a number between 0 and 1, and never either.
#[inline(always)]
pub fn unit(bits: u64) -> f32 {
    (f32::from(bits as u16) + 0.5) / 65_536.0
}

/// Returns the number that stands for a kind of foliage in seeds and saves.
pub fn hash_name(name: &str) -> u64 {
    name.bytes().fold(1, |hash, byte| mix(hash, byte.into()))
}
