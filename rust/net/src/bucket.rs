//! A limit on a rate.

use std::time::Duration;

/// A token bucket that holds one second's worth, and starts full.
#[derive(Default)]
pub struct Bucket {
    /// The tokens that have been taken, and have not come back.
    taken: f64,
    counted_at: Duration,
}

impl Bucket {
    /// Takes some tokens, unless the bucket is empty. It may go into debt, so that no amount is too large.
    pub fn take(&mut self, amount: usize, per_second: f64, now: Duration) -> bool {
        let refilled = now.saturating_sub(self.counted_at).as_secs_f64() * per_second;
        self.taken = (self.taken - refilled).max(0.0);
        self.counted_at = now;
        let has_any = self.taken + 1.0 <= per_second;
        self.taken += if has_any { amount as f64 } else { 0.0 };
        has_any
    }
}
