//! A bounded cache of values that several chunks need and any thread may compute.

use std::collections::VecDeque;
use std::hash::Hash;
use std::sync::Arc;

use parking_lot::Mutex;
use quarry_jobs::Once;
use rustc_hash::FxHashMap;

/// A first-in, first-out cache with a limit on the total weight of its values.
pub struct Cache<K, V> {
    weigh: fn(&V) -> usize,
    state: Mutex<State<K, V>>,
}

struct State<K, V> {
    entries: FxHashMap<K, V>,
    /// The values that some thread is making.
    in_progress: FxHashMap<K, Arc<Once<V>>>,
    oldest_first: VecDeque<(K, usize)>,
    weight: usize,
    capacity: usize,
}

impl<K: Eq + Hash, V> State<K, V> {
    fn evict_surplus(&mut self) {
        while self.weight > self.capacity
            && let Some((oldest, weight)) = self.oldest_first.pop_front()
        {
            self.entries.remove(&oldest);
            self.weight -= weight;
        }
    }
}

impl<K: Copy + Eq + Hash, V: Clone> Cache<K, V> {
    pub fn new(capacity: usize, weigh: fn(&V) -> usize) -> Self {
        let state = State {
            entries: FxHashMap::default(),
            in_progress: FxHashMap::default(),
            oldest_first: VecDeque::new(),
            weight: 0,
            capacity,
        };
        Self { weigh, state: Mutex::new(state) }
    }

    /// Changes the limit, and evicts the oldest values that no longer fit.
    pub fn set_capacity(&self, capacity: usize) {
        let mut state = self.state.lock();
        state.capacity = capacity;
        state.evict_surplus();
    }

    /// Returns the value for a key, calling `make` on a miss. Only threads that want the same key
    /// wait for it.
    pub fn get(&self, key: K, make: impl FnOnce() -> V) -> V {
        let entry = {
            let mut state = self.state.lock();
            if let Some(value) = state.entries.get(&key) {
                return value.clone();
            }
            state.in_progress.entry(key).or_default().clone()
        };
        entry.get_or_init(|| self.insert(key, make())).clone()
    }

    /// Calls `visit` with the value of each key, in order. A run of hits takes the lock once.
    pub fn visit(
        &self,
        keys: impl Iterator<Item = K>,
        make: impl Fn(K) -> V,
        mut visit: impl FnMut(&V),
    ) {
        let mut guard = None;
        keys.for_each(|key| {
            match guard.get_or_insert_with(|| self.state.lock()).entries.get(&key) {
                Some(value) => visit(value),
                None => {
                    guard = None;
                    visit(&self.get(key, || make(key)));
                }
            }
        });
    }

    /// Returns the value for a key, if it is cached.
    pub fn find(&self, key: &K) -> Option<V> {
        self.state.lock().entries.get(key).cloned()
    }

    fn insert(&self, key: K, value: V) -> V {
        let weight = (self.weigh)(&value);
        let mut state = self.state.lock();
        state.in_progress.remove(&key);
        state.entries.insert(key, value.clone());
        state.oldest_first.push_back((key, weight));
        state.weight += weight;
        state.evict_surplus();
        value
    }

    /// Evicts the value for a key. That is quickest for a recent one.
    pub fn remove(&self, key: K) {
        let mut state = self.state.lock();
        if state.entries.remove(&key).is_some() {
            let index = state.oldest_first.iter().rposition(|&(other, _)| other == key);
            let removed = index.and_then(|index| state.oldest_first.remove(index));
            state.weight -= removed.map_or(0, |(_, weight)| weight);
        }
    }

    /// Evicts the values whose keys fail `is_wanted`.
    pub fn retain(&self, is_wanted: impl Fn(&K) -> bool) {
        let mut state = self.state.lock();
        state.entries.retain(|key, _| is_wanted(key));
        state.oldest_first.retain(|(key, _)| is_wanted(key));
        state.weight = state.oldest_first.iter().map(|(_, weight)| weight).sum();
    }

    /// Returns the total weight of the cached values.
    pub fn weight(&self) -> usize {
        self.state.lock().weight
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

    #[test]
    fn removing_and_shrinking_free_their_weight() {
        let cache = Cache::new(10, |&weight| weight);
        (1..=4).for_each(|key| _ = cache.get(key, || key));
        cache.remove(3);
        cache.remove(9);
        assert_eq!(cache.weight(), 7);
        cache.set_capacity(6);
        assert_eq!([1, 2, 3, 4].map(|key| cache.find(&key)), [None, Some(2), None, Some(4)]);
    }
}
