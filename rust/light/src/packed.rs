//! All four channels of light in one word, so that they are averaged together.

use std::ops::Add;

use crate::{CHANNELS, MAX_LEVEL};

/// The bits of a channel, which hold the sum of four levels.
const CHANNEL_BITS: usize = 6;
/// The first and third channel. With the others taken out, these have room to be multiplied.
const EVEN_CHANNELS: u32 = 0x03f03f;
/// The bit that is set in an open cell, and from which a sum counts those.
pub(crate) const OPEN_BIT: usize = channel_shift(CHANNELS);

pub(crate) const fn channel_shift(channel: usize) -> usize {
    CHANNEL_BITS * channel
}

/// The light in one cell, or the sum of up to four. It counts the cells that are open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CellLight(pub(crate) u32);

impl CellLight {
    /// The light of an opaque cell, which counts for nothing in a mean.
    pub const OPAQUE: Self = Self(0);

    /// Returns whether any of the cells is open.
    #[inline(always)]
    pub fn is_open(self) -> bool {
        self != Self::OPAQUE
    }

    /// Returns the mean light of the cells that are open. With none, it is dark.
    #[inline(always)]
    pub fn mean(self) -> VertexLight {
        // 128 over the count, rounded up.
        let factor = [0, 128, 64, 43, 32, 0, 0, 0][(self.0 >> OPEN_BIT) as usize % 8];
        let scaled = |sums: u32| ((sums & EVEN_CHANNELS) * factor + 0x010010) >> 5 & EVEN_CHANNELS;
        VertexLight(scaled(self.0) | scaled(self.0 >> CHANNEL_BITS) << CHANNEL_BITS)
    }
}

impl Add for CellLight {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

/// The light at a vertex, in quarters of a level: six bits each of sky, red, green and blue, from the lowest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct VertexLight(pub u32);

impl VertexLight {
    /// No light.
    pub const DARK: Self = Self(0);
    /// The light under an open sky, far from any lamp.
    pub const DAY: Self = Self(4 * MAX_LEVEL as u32);
    /// The weight of the second light at which [`Self::lerp`] gives only that.
    pub const WHOLE: u32 = 32;

    /// Returns the light as a whole number for a vertex attribute. Its bits are flipped where daylight's are set,
    /// so that a mesh without the attribute, which reads as zero, is in daylight.
    #[inline(always)]
    pub fn to_attribute(self) -> f32 {
        (self.0 ^ Self::DAY.0) as i32 as f32
    }

    /// Undoes [`Self::to_attribute`].
    pub fn from_attribute(attribute: f32) -> Self {
        Self(attribute as u32 ^ Self::DAY.0)
    }

    /// Returns the quarters of a level in each channel.
    pub fn quarters(self) -> [u8; CHANNELS] {
        std::array::from_fn(|channel| (self.0 >> channel_shift(channel) & 63) as u8)
    }

    /// Returns the greater level in each channel.
    #[inline]
    pub fn max(self, other: Self) -> Self {
        let masks = (0..CHANNELS).map(|channel| 63 << channel_shift(channel));
        Self(masks.map(|mask| (self.0 & mask).max(other.0 & mask)).sum())
    }

    /// Blends towards another light, by a weight of up to [`Self::WHOLE`].
    #[inline(always)]
    pub fn lerp(self, other: Self, weight: u32) -> Self {
        let blend = |shift: usize| {
            let [from, to] = [self, other].map(|it| it.0 >> shift & EVEN_CHANNELS);
            ((from * (Self::WHOLE - weight) + to * weight + 0x010010) >> 5 & EVEN_CHANNELS) << shift
        };
        Self(blend(0) | blend(CHANNEL_BITS))
    }
}
