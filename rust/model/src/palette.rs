//! What each index of a model looks like.

use std::sync::Arc;

use glam::Vec3;

/// The most that an entry's glow can be.
const MAX_GLOW: f32 = 64.0;

/// Returns whether a cell with this palette index is filled, be it opaque or glass.
#[inline(always)]
pub(crate) fn is_filled(index: u8) -> bool {
    index != 0
}

/// How a palette entry interacts with light.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    /// Scatters light.
    #[default]
    Diffuse,
    /// Reflects light.
    Metal,
    /// Transmits and tints light.
    Glass,
    /// Emits light.
    Emissive,
}

impl Kind {
    /// Every kind, in the order of their numbers.
    pub const ALL: [Self; 4] = [Self::Diffuse, Self::Metal, Self::Glass, Self::Emissive];

    /// Returns the highest [`Entry::strength`] for this kind.
    pub fn max_strength(self) -> f32 {
        if self == Self::Emissive { MAX_GLOW } else { 1.0 }
    }
}

/// The colour and material of one palette index.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Entry {
    /// The colour, in sRGB.
    pub color: [u8; 3],
    /// How the entry interacts with light.
    pub kind: Kind,
    /// How metallic metal is, and how many times its colour an emissive entry glows. One cell of
    /// glass lets through its colour to this power.
    pub strength: f32,
    /// The roughness, from 0 to 1.
    pub roughness: f32,
}

impl Entry {
    /// Returns the colour in linear RGB.
    pub fn linear(&self) -> Vec3 {
        (Vec3::from(self.color.map(f32::from)) / 255.0).map(|part| match part {
            ..=0.04045 => part / 12.92,
            _ => ((part + 0.055) / 1.055).powf(2.4),
        })
    }

    /// Returns the strength if the entry is of this kind, or else 0.
    pub fn strength_as(&self, kind: Kind) -> f32 {
        if self.kind == kind { self.strength } else { 0.0 }
    }

    pub(crate) fn is_valid(&self) -> bool {
        (0.0..=self.kind.max_strength()).contains(&self.strength)
            && (0.0..=1.0).contains(&self.roughness)
    }
}

/// An entry for each of 256 indices. Index 0 is empty, and its entry is never used. Clones copy on
/// write.
#[derive(Clone, Debug, PartialEq)]
pub struct Palette(Arc<[Entry; 256]>);

impl Default for Palette {
    /// Returns MagicaVoxel's default palette: the colour cube of six levels from white down, less
    /// black, and then the ten levels in between as ramps of red, green, blue and grey.
    fn default() -> Self {
        let cube = (0..215).map(|at| [at / 36, at / 6 % 6, at % 6].map(|step| 255 - 51 * step));
        let levels = || (1..15).rev().filter(|step| step % 3 != 0).map(|step| 17 * step);
        let ramps = [[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1]]
            .into_iter()
            .flat_map(|hue| levels().map(move |level: u8| hue.map(|part| part * level)));
        let plain = Entry { color: [0; 3], kind: Kind::Diffuse, strength: 1.0, roughness: 1.0 };
        let mut entries = [plain; 256];
        entries[1..].iter_mut().zip(cube.chain(ramps)).for_each(|(it, color)| it.color = color);
        Self(entries.into())
    }
}

impl Palette {
    /// Returns the entries, by index.
    pub fn entries(&self) -> &[Entry; 256] {
        &self.0
    }

    /// Returns the entries for editing, copying them first if they are shared.
    pub fn entries_mut(&mut self) -> &mut [Entry; 256] {
        Arc::make_mut(&mut self.0)
    }

    /// Returns the indices whose entries pass a test.
    pub fn select(&self, test: impl Fn(&Entry) -> bool) -> Indices {
        (1..=u8::MAX).filter(|&index| test(&self.0[usize::from(index)])).collect()
    }

    /// Returns the indices that hide what is behind them.
    pub fn opaque(&self) -> Indices {
        self.select(|entry| entry.kind != Kind::Glass)
    }

    /// Returns the address of the entries. It identifies all clones that share them, for as long as
    /// one exists.
    pub(crate) fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }
}

/// A set of palette indices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Indices([u64; 4]);

impl Indices {
    /// Every index but 0, which is empty.
    pub const SOLID: Self = Self([!1, !0, !0, !0]);

    /// Returns whether the set has an index.
    #[inline(always)]
    pub fn contains(&self, index: u8) -> bool {
        self.0[usize::from(index >> 6)] >> (index & 63) & 1 == 1
    }

    /// Returns the indices in ascending order.
    pub fn iter(self) -> impl Iterator<Item = u8> {
        (0..=u8::MAX).filter(move |&index| self.contains(index))
    }
}

impl FromIterator<u8> for Indices {
    fn from_iter<I: IntoIterator<Item = u8>>(indices: I) -> Self {
        let mut words = [0; 4];
        indices.into_iter().for_each(|index| words[usize::from(index >> 6)] |= 1 << (index & 63));
        Self(words)
    }
}
