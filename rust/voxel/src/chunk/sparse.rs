//! A channel in which few cells have a value. Cells are numbered x fastest, then z, then y.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::{CellBox, cell_in_chunk, index_in_chunk};

/// What a [`SparseChannel`] holds for one cell.
pub trait SparseValue: Clone {
    /// Returns the bytes that the value and its entry count for.
    fn weight(&self) -> usize;
}

/// Values by cell number. A clone shares its entries until either is written.
#[derive(Clone, Debug, PartialEq)]
pub struct SparseChannel<T>(Option<Arc<Entries<T>>>);

#[derive(Clone, Debug, PartialEq)]
struct Entries<T> {
    values: BTreeMap<usize, T>,
    weight: usize,
}

impl<T: SparseValue> SparseChannel<T> {
    pub const EMPTY: Self = Self(None);

    /// Returns the entries, unless there are none.
    #[inline]
    pub fn values(&self) -> Option<&BTreeMap<usize, T>> {
        self.0.as_ref().map(|entries| &entries.values)
    }

    /// Returns the sum of the values' weights.
    pub fn weight(&self) -> usize {
        self.0.as_ref().map_or(0, |entries| entries.weight)
    }

    pub fn get(&self, index: usize) -> Option<&T> {
        self.values()?.get(&index)
    }

    pub fn iter(&self) -> impl Iterator<Item = (usize, &T)> {
        self.values().into_iter().flatten().map(|(&index, value)| (index, value))
    }

    /// Returns the entries of a box that is measured from the chunk's corner, and not empty.
    pub fn iter_in(&self, cells: CellBox) -> impl Iterator<Item = (usize, &T)> {
        let span = move || index_in_chunk(cells.min)..=index_in_chunk(cells.max - 1);
        let entries = self.values().into_iter().flat_map(move |values| values.range(span()));
        let entries = entries.map(|(&index, value)| (index, value));
        entries.filter(move |&(index, _)| cells.contains(cell_in_chunk(index)))
    }

    /// Replaces or removes one cell's value.
    pub fn set(&mut self, index: usize, value: Option<T>) {
        let empty = || Arc::new(Entries { values: BTreeMap::new(), weight: 0 });
        let entries = Arc::make_mut(self.0.get_or_insert_with(empty));
        entries.weight += value.as_ref().map_or(0, T::weight);
        let old = match value {
            Some(value) => entries.values.insert(index, value),
            None => entries.values.remove(&index),
        };
        entries.weight -= old.as_ref().map_or(0, T::weight);
        if entries.values.is_empty() {
            *self = Self::EMPTY;
        }
    }
}
