//! From a shaped cell to its template, by way of the answers that the block table has given before.

use glam::IVec3;
use quarry_voxel::{BlockTable, Connections, Placed};

use super::template::Templates;
use crate::PaddedTypes;

/// A memo has two to the power of this many slots.
const SLOT_BITS: u32 = 11;
/// How many templates are carried over to another table's chunks. Worlds that take turns reuse theirs, but
/// each also keeps its model alive, and its world may be gone.
const MAX_CARRIED: usize = 1 << 9;

/// Recent answers to a question, each in the slot that its key hashes to. No key is zero.
struct Memo(Box<[u64; 1 << SLOT_BITS]>);

impl Default for Memo {
    fn default() -> Self {
        Self(bytemuck::zeroed_box())
    }
}

impl Memo {
    /// Returns the answer for a key of up to 48 bits.
    #[inline(always)]
    fn get(&mut self, key: u64, answer: impl FnOnce() -> u16) -> u16 {
        let slot =
            &mut self.0[(key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SLOT_BITS)) as usize];
        if *slot >> 16 != key {
            *slot = key << 16 | u64::from(answer());
        }
        *slot as u16
    }
}

/// Returns 21 bits that identify a block.
#[inline(always)]
fn key_of(block: Placed) -> u64 {
    u64::from(block.type_id) << 5 | u64::from(block.orientation.index())
}

/// The templates, and which of them each block of one table has.
#[derive(Default)]
pub struct TemplateLookup {
    pub templates: Templates,
    table_id: u64,
    /// Template numbers, by block and connections.
    numbers: Memo,
    /// Whether a block connects, by that block, the direction and its neighbour there.
    connections: Memo,
}

impl TemplateLookup {
    /// Forgets what does not hold for a table. Call it before each chunk.
    pub fn prepare(&mut self, table: &BlockTable) {
        let is_other_table = self.table_id != table.id();
        if self.templates.is_full() || is_other_table && self.templates.len() > MAX_CARRIED {
            self.templates = Templates::default();
        } else if !is_other_table {
            return;
        }
        self.table_id = table.id();
        self.numbers.0.fill(0);
        self.connections.0.fill(0);
    }

    /// Returns the number of the template of a shaped block, in a cell of the chunk or its halo.
    #[inline(always)]
    pub fn number(
        &mut self,
        cells: &PaddedTypes,
        table: &BlockTable,
        cell: IVec3,
        block: Placed,
    ) -> u16 {
        let mut connections = Connections::default();
        if table.is_connecting(block.type_id) {
            let rotation = block.orientation.rotation();
            for (bit, direction) in Connections::DIRECTIONS.into_iter().enumerate() {
                let direction = rotation.apply(direction);
                // The side that a halo cell turns to the chunk does not depend on what lies beyond.
                let other = cells.placed(cell + direction).unwrap_or_default();
                let key = key_of(block) << 23 | key_of(other) << 2 | bit as u64;
                let connects = || table.connects(block, direction, other).into();
                connections.0 |= (self.connections.get(key, connects) as u8) << bit;
            }
        }
        self.numbers.get(key_of(block) << 4 | u64::from(connections.0), || {
            let model = table.connected_model(block, connections);
            self.templates.number_of(model.expect("a shaped type has a model"))
        })
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use quarry_voxel::{BlockShape, Catalog, TypeInfo};

    use super::*;

    #[test]
    fn the_models_of_dropped_tables_are_let_go() {
        let slab = TypeInfo { name: "slab".into(), shape: BlockShape::Slab, ..TypeInfo::default() };
        let catalog = Catalog::new(vec![slab]).unwrap();
        let block = Placed { type_id: 1, ..Placed::default() };
        let (mut lookup, cells) = (TemplateLookup::default(), PaddedTypes::default());
        let models = Vec::from_iter((0..3 * MAX_CARRIED).map(|_| {
            let table = BlockTable::of(&catalog);
            lookup.prepare(&table);
            let number = lookup.number(&cells, &table, IVec3::ZERO, block);
            Arc::downgrade(&lookup.templates[number].model)
        }));
        let alive = models.iter().filter(|model| model.strong_count() > 0).count();
        assert!((1..=MAX_CARRIED + 1).contains(&alive), "{alive}");
    }
}
