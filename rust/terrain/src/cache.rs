//! A bounded store of values that several chunks need and any thread may work out.

use std::collections::VecDeque;
use std::hash::Hash;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

type Entry<V> = Arc<OnceLock<Arc<V>>>;

/// Keeps the `capacity` values that were last added.
pub struct Cache<K, V> {
    capacity: usize,
    state: Mutex<State<K, V>>,
}

struct State<K, V> {
    entries: FxHashMap<K, Entry<V>>,
    oldest_first: VecDeque<K>,
}

impl<K: Copy + Eq + Hash, V> Cache<K, V> {
    pub fn new(capacity: usize) -> Self {
        let state = State { entries: FxHashMap::default(), oldest_first: VecDeque::new() };
        Self { capacity, state: Mutex::new(state) }
    }

    /// The value for a key. Only threads that want the same key wait while it is made.
    pub fn get(&self, key: K, make: impl FnOnce() -> V) -> Arc<V> {
        self.entry(key).get_or_init(|| Arc::new(make())).clone()
    }

    fn entry(&self, key: K) -> Entry<V> {
        let state = &mut *self.state.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(entry) = state.entries.get(&key) {
            return entry.clone();
        }
        if state.oldest_first.len() == self.capacity
            && let Some(oldest) = state.oldest_first.pop_front()
        {
            state.entries.remove(&oldest);
        }
        state.oldest_first.push_back(key);
        state.entries.entry(key).or_default().clone()
    }
}

#[cfg(test)]
mod tests {
    use super::Cache;

    #[test]
    fn it_keeps_the_newest_values_only() {
        let cache = Cache::new(2);
        let made = [1, 2, 1, 3, 2, 1].map(|key| {
            let mut made = false;
            cache.get(key, || made = true);
            made
        });
        assert_eq!(made, [true, true, false, true, false, true]);
    }
}
