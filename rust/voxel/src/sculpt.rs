//! A brush of any volume, with falloff, type filters and toughness.

use glam::{DVec4, IVec3};

use crate::{AIR, BlockTable, TypeId, Volume};

/// What a [`Sculpt`] does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SculptMode {
    /// Empties cells.
    Carve,
    /// Fills with a type, or pours a liquid.
    Fill(TypeId),
    /// Gives solid cells another type.
    Paint(TypeId),
    /// Wears down bumps and fills in hollows.
    Smooth,
    /// Carves above a plane, and fills below it.
    Flatten {
        /// Its dot product with a point in cells, extended by 1, is that point's height above the plane.
        plane: DVec4,
        /// The type of new ground. Air stands for that of the ground under the volume's middle.
        type_id: TypeId,
    },
}

/// One application of a brush.
pub struct Sculpt {
    /// Where it acts.
    pub volume: Volume,
    /// What it does there.
    pub mode: SculptMode,
    /// From 0 to 1: the most that a density changes as a share of 255, or the share of cells that are painted.
    pub strength: f32,
    /// Over how many cells the strength fades to nothing at the volume's surface.
    pub falloff: f32,
    /// Whether the strength is divided by each cell's toughness.
    pub uses_toughness: bool,
    /// Unless this is empty, no other solid type changes. A fill changes air only if it is listed too.
    pub only_types: Vec<TypeId>,
    /// No cell of these types changes.
    pub keep_types: Vec<TypeId>,
    /// From 0 up to 1: what is added to a step of density before it is rounded down. If successive phases
    /// are spread evenly, fractions of a step add up.
    pub phase: f32,
}

impl Sculpt {
    /// Returns the phase of one of a series of applications. Every run of them, and every nth, is spread evenly.
    pub fn phase_of(count: u32) -> f32 {
        // The fractional part of the golden ratio, in 32 bits.
        (count.wrapping_mul(0x9e37_79b9) >> 16) as f32 / 65_536.0
    }

    /// Returns the share of the strength that each type gets, by its id, unless all get the whole.
    pub(crate) fn type_weights(&self, blocks: &BlockTable) -> Option<Vec<f32>> {
        if !self.uses_toughness && self.only_types.is_empty() && self.keep_types.is_empty() {
            return None;
        }
        let is_fill = matches!(self.mode, SculptMode::Fill(_));
        let weight = |id| {
            let is_chosen = self.only_types.is_empty()
                || self.only_types.contains(&id)
                || id == AIR && !is_fill;
            match id {
                _ if !is_chosen || self.keep_types.contains(&id) => 0.0,
                _ if id == AIR || !self.uses_toughness => 1.0,
                _ => blocks.toughness(id).map_or(0.0, |it| 1.0 / f32::from(it)),
            }
        };
        Some((AIR..=blocks.type_ids().last().unwrap_or(AIR)).map(weight).collect())
    }

    /// Returns the share of the strength at some depth in the volume.
    #[inline(always)]
    pub(crate) fn fade(&self, depth: f32) -> f32 {
        let share = (depth / self.falloff).clamp(0.0, 1.0);
        share * share * (3.0 - 2.0 * share)
    }

    /// Returns the most that a density changes, with a share of the strength.
    #[inline(always)]
    pub(crate) fn step(&self, share: f32) -> u8 {
        (255.0 * self.strength * share + self.phase) as u8
    }

    /// Returns whether a cell is painted, with a share of the strength. Those that are lie scattered.
    #[inline(always)]
    pub(crate) fn paints(&self, cell: IVec3, share: f32) -> bool {
        let mixed = cell.as_uvec3().wrapping_mul([0x8da6_b343, 0xd816_3841, 0xcb1a_b31f].into());
        let hash = mixed.x ^ mixed.y ^ mixed.z;
        (Self::phase_of(hash ^ hash >> 15) + self.phase).fract() < self.strength * share
    }
}
