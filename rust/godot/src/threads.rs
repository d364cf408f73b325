//! How many threads a node gets.

use std::num::NonZero;
use std::sync::LazyLock;

/// The most that a `thread_count` can be.
pub const MAX_THREADS: i64 = 256;

/// What a `thread_count` stands for. 0 is each core but some `spare` ones, and at least 1.
pub fn count(thread_count: i64, spare: usize) -> usize {
    static CORES: LazyLock<usize> =
        LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZero::get));
    NonZero::new(thread_count as usize).map_or(CORES.saturating_sub(spare).max(1), NonZero::get)
}
