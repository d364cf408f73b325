//! What each type does to light.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use quarry_voxel::{AIR, BlockTable, Form, Transparency, TypeId};

use crate::MAX_LEVEL;

/// The light that a type gives and lets through, as levels of red, green and blue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Optics {
    /// The block light in the type's own cells.
    pub emission: [u8; 3],
    /// The most block light that can enter one of its cells. It counts only if the type is blended.
    pub filter: [u8; 3],
}

impl Optics {
    /// The optics of a type that neither shines nor tints.
    pub const PLAIN: Self = Self { emission: [0; 3], filter: [MAX_LEVEL; 3] };

    /// Returns the levels of a colour whose strongest part has a given level. Black has none.
    pub fn levels(color: [f32; 3], strongest: u8) -> [u8; 3] {
        let scale = f32::from(strongest.min(MAX_LEVEL)) / color.into_iter().fold(0.0, f32::max);
        color.map(|part| (part.max(0.0) * scale).round() as u8)
    }
}

/// How light passes through a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Passage {
    Opaque,
    /// Light passes, and sky light is no longer direct: leaves.
    Shading,
    Clear,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Medium {
    pub passage: Passage,
    pub optics: Optics,
}

impl Medium {
    pub const ROCK: Self = Self { passage: Passage::Opaque, optics: Optics::PLAIN };
}

/// What each type of a catalog does to light, in one lookup.
pub struct LightTable {
    id: u64,
    /// Indexed by type id.
    media: Vec<Medium>,
}

impl LightTable {
    /// Bakes a table, given the optics of each type but air in the order of their ids. Types past the end of those are plain.
    pub fn new(blocks: &BlockTable, optics: &[Optics]) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let medium = |type_id: TypeId| {
            let transparency = blocks.transparency(type_id);
            let passage = match blocks.form(type_id) {
                _ if type_id == AIR => Passage::Clear,
                Form::Ground | Form::Block => Passage::Opaque,
                Form::ClearBlock if transparency == Transparency::Cutout => Passage::Shading,
                Form::ClearBlock | Form::Shape => Passage::Clear,
            };
            let given = type_id.checked_sub(1).and_then(|index| optics.get(usize::from(index)));
            let mut optics = *given.unwrap_or(&Optics::PLAIN);
            if transparency != Transparency::Blended {
                optics.filter = Optics::PLAIN.filter;
            }
            Medium { passage, optics }
        };
        Self { id: NEXT_ID.fetch_add(1, Relaxed), media: blocks.type_ids().map(medium).collect() }
    }

    /// Returns a number that no other table has. It tells a cache whose answers it holds.
    pub fn id(&self) -> u64 {
        self.id
    }

    /// Returns whether two tables give the same light for any cells.
    pub fn is_like(&self, other: &Self) -> bool {
        self.media == other.media
    }

    /// Returns whether direct sky light goes on through a cell of a type.
    #[inline]
    pub fn passes_direct_sky(&self, type_id: TypeId) -> bool {
        self.medium(type_id).passage == Passage::Clear
    }

    /// Returns the block light in the cells of a liquid. Every liquid shades as leaves do, and none tints.
    #[inline(always)]
    pub(crate) fn liquid_emission(&self, type_id: TypeId) -> [u8; 3] {
        self.medium(type_id).optics.emission
    }

    #[inline(always)]
    pub(crate) fn medium(&self, type_id: TypeId) -> Medium {
        *self.media.get(usize::from(type_id)).unwrap_or(&Medium::ROCK)
    }
}
