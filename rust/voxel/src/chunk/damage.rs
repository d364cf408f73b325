//! The damage channel: the few cells of a chunk that have been struck. Cells are numbered x fastest, then z, then y.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::IVec3;

use super::Chunk;
use crate::{CellBox, Damage, SIDE, place_in_chunk};

/// Roughly the memory of one entry, with its share of the tree.
const ENTRY_BYTES: usize = 16;

/// A chunk's damage by cell number. A clone shares its entries until either is written.
#[derive(Clone, Debug, PartialEq)]
pub struct DamageMap(Option<Arc<BTreeMap<usize, Damage>>>);

impl DamageMap {
    pub const EMPTY: Self = Self(None);

    pub fn heap_bytes(&self) -> usize {
        self.0.as_ref().map_or(0, |entries| entries.len() * ENTRY_BYTES)
    }
}

impl Chunk {
    /// Returns the number and damage of each damaged cell, in order.
    pub fn damaged(&self) -> impl Iterator<Item = (usize, Damage)> {
        self.damage.0.iter().flat_map(|entries| entries.iter()).map(|(&at, &damage)| (at, damage))
    }

    /// Returns each damaged cell of a box that is measured from the chunk's corner, and not empty.
    pub(crate) fn damaged_in(&self, cells: CellBox) -> impl Iterator<Item = (usize, Damage)> {
        let index = |cell| {
            let (row, x) = place_in_chunk(cell);
            row * SIDE + x
        };
        let entries = self.damage.0.iter();
        let span = entries.flat_map(move |it| it.range(index(cells.min)..=index(cells.max - 1)));
        span.map(|(&at, &damage)| (at, damage)).filter(move |&(at, _)| {
            let cell = [at % SIDE, at / SIDE / SIDE, at / SIDE % SIDE];
            cells.contains(IVec3::from(cell.map(|it| it as i32)))
        })
    }

    /// Returns the damage of one cell.
    pub(crate) fn damage_at(&self, at: usize) -> Damage {
        self.damage.0.as_ref().and_then(|entries| entries.get(&at)).copied().unwrap_or_default()
    }

    /// Returns the damage of each cell of a row.
    #[inline]
    pub fn damage(&self, row: usize) -> [Damage; SIDE] {
        let mut damages = [Damage::NONE; SIDE];
        if let Some(entries) = &self.damage.0 {
            for (at, &damage) in entries.range(row * SIDE..(row + 1) * SIDE) {
                damages[at % SIDE] = damage;
            }
        }
        damages
    }

    /// Replaces one cell's damage. Air must have none.
    pub fn set_damage(&mut self, at: usize, damage: Damage) {
        let entries = Arc::make_mut(self.damage.0.get_or_insert_default());
        if damage == Damage::NONE {
            entries.remove(&at);
        } else {
            entries.insert(at, damage);
        }
        if entries.is_empty() {
            self.damage = DamageMap::EMPTY;
        }
    }
}
