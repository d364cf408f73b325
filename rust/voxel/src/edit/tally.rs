//! Counting cells by type.

use std::collections::BTreeMap;
use std::mem;

use crate::TypeId;

/// A count for each type. Adding costs one array access, and draining visits only the types that were met.
#[derive(Default)]
pub struct Tally {
    /// Indexed by type id.
    counts: Vec<u64>,
    /// The types whose count is not zero.
    present: Vec<TypeId>,
}

impl Tally {
    #[inline(always)]
    pub fn add(&mut self, type_id: TypeId, cells: u32) {
        match self.counts.get_mut(usize::from(type_id)) {
            Some(count) if *count != 0 => *count += u64::from(cells),
            _ if cells == 0 => {}
            _ => self.add_first(type_id, cells),
        }
    }

    #[cold]
    fn add_first(&mut self, type_id: TypeId, cells: u32) {
        let index = usize::from(type_id);
        self.counts.resize(self.counts.len().max(index + 1), 0);
        self.counts[index] = cells.into();
        self.present.push(type_id);
    }

    /// Returns the counts, and resets them.
    pub fn take(&mut self) -> BTreeMap<TypeId, u64> {
        let mut counts = BTreeMap::new();
        for type_id in self.present.drain(..) {
            counts.insert(type_id, mem::take(&mut self.counts[usize::from(type_id)]));
        }
        counts
    }
}
