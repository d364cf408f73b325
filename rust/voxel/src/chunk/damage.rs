//! The damage channel: the few cells of a chunk that have been struck.

use super::Chunk;
use super::sparse::SparseValue;
use crate::{CellBox, Damage, SIDE};

impl SparseValue for Damage {
    /// Roughly the memory of one entry, with its share of the tree.
    fn weight(&self) -> usize {
        16
    }
}

impl Chunk {
    /// Returns the number and damage of each damaged cell, in order.
    pub fn damaged(&self) -> impl Iterator<Item = (usize, Damage)> {
        self.damage.iter().map(|(at, &damage)| (at, damage))
    }

    /// Returns each damaged cell of a box that is measured from the chunk's corner, and not empty.
    pub fn damaged_in(&self, cells: CellBox) -> impl Iterator<Item = (usize, Damage)> {
        self.damage.iter_in(cells).map(|(at, &damage)| (at, damage))
    }

    /// Returns the damage of one cell.
    pub(crate) fn damage_at(&self, at: usize) -> Damage {
        self.damage.get(at).copied().unwrap_or_default()
    }

    /// Returns the damage of each cell of a row.
    #[inline]
    pub fn damage(&self, row: usize) -> [Damage; SIDE] {
        let mut damages = [Damage::NONE; SIDE];
        if let Some(entries) = self.damage.values() {
            for (at, &damage) in entries.range(row * SIDE..(row + 1) * SIDE) {
                damages[at % SIDE] = damage;
            }
        }
        damages
    }

    /// Replaces one cell's damage. Air must have none.
    pub fn set_damage(&mut self, at: usize, damage: Damage) {
        self.damage.set(at, (damage != Damage::NONE).then_some(damage));
    }
}
