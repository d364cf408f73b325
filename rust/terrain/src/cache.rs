//! A bounded store of values that several chunks need and any thread may work out.

use std::collections::VecDeque;
use std::hash::Hash;
use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};
use quarry_jobs::Once;
use rustc_hash::FxHashMap;

/// Keeps the values that were last made, up to a total weight.
pub struct Cache<K, V> {
    capacity: usize,
    weigh: fn(&V) -> usize,
    state: Mutex<State<K, V>>,
}

struct State<K, V> {
    entries: FxHashMap<K, V>,
    /// The values that some thread is making.
    under_way: FxHashMap<K, Arc<Once<V>>>,
    oldest_first: VecDeque<(K, usize)>,
    weight: usize,
}

impl<K: Copy + Eq + Hash, V: Clone> Cache<K, V> {
    pub fn new(capacity: usize, weigh: fn(&V) -> usize) -> Self {
        let state = State {
            entries: FxHashMap::default(),
            under_way: FxHashMap::default(),
            oldest_first: VecDeque::new(),
            weight: 0,
        };
        Self { capacity, weigh, state: Mutex::new(state) }
    }

    /// The value for a key. Only threads that want the same key wait while it is made.
    pub fn get(&self, key: K, make: impl FnOnce() -> V) -> V {
        let entry = {
            let mut state = self.lock();
            if let Some(value) = state.entries.get(&key) {
                return value.clone();
            }
            state.under_way.entry(key).or_default().clone()
        };
        entry.get_or_init(|| self.keep(key, make())).clone()
    }

    /// Shows `visit` the value of each key, in order. One lock does for a run of those that are there.
    pub fn visit(
        &self,
        keys: impl Iterator<Item = K>,
        make: impl Fn(K) -> V,
        mut visit: impl FnMut(&V),
    ) {
        let mut held = None;
        keys.for_each(|key| match held.get_or_insert_with(|| self.lock()).entries.get(&key) {
            Some(value) => visit(value),
            None => {
                held = None;
                visit(&self.get(key, || make(key)));
            }
        });
    }

    /// The value for a key, if it is there.
    pub fn find(&self, key: &K) -> Option<V> {
        self.lock().entries.get(key).cloned()
    }

    fn keep(&self, key: K, value: V) -> V {
        let (weight, mut state) = ((self.weigh)(&value), self.lock());
        state.under_way.remove(&key);
        state.entries.insert(key, value.clone());
        state.oldest_first.push_back((key, weight));
        state.weight += weight;
        while state.weight > self.capacity
            && let Some((oldest, weight)) = state.oldest_first.pop_front()
        {
            state.entries.remove(&oldest);
            state.weight -= weight;
        }
        value
    }

    /// Forgets the values of other keys.
    pub fn retain(&self, is_wanted: impl Fn(&K) -> bool) {
        let mut state = self.lock();
        state.entries.retain(|key, _| is_wanted(key));
        state.oldest_first.retain(|(key, _)| is_wanted(key));
        state.weight = state.oldest_first.iter().map(|(_, weight)| weight).sum();
    }

    /// The weight of all that it holds.
    pub fn weight(&self) -> usize {
        self.lock().weight
    }

    fn lock(&self) -> MutexGuard<'_, State<K, V>> {
        self.state.lock()
    }
}

#[cfg(test)]
mod tests {
    use super::Cache;

    #[test]
    fn it_keeps_the_newest_values_that_fit() {
        let cache = Cache::new(5, |&weight| weight);
        let made = [1, 2, 1, 3, 2, 1, 3].map(|key| {
            let mut made = false;
            cache.get(key, || {
                made = true;
                key
            });
            made
        });
        assert_eq!(made, [true, true, false, true, false, true, false]);
        assert_eq!(cache.weight(), 4);
    }
}
