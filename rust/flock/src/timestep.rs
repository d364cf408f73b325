//! Turning the time between frames into whole steps.

use std::time::Duration;

/// The seconds in one step.
pub const STEP: f32 = 1.0 / 60.0;

/// After a longer frame than this many steps, the flock falls behind real time.
const MAX_STEPS: f64 = 6.0;
/// The flock also falls behind once a frame's steps have taken this long, or each frame would be
/// slower than the last.
const MAX_EFFORT: Duration = Duration::from_millis(20);

/// A fixed-timestep accumulator: how far real time is ahead of a flock, in steps.
#[derive(Default)]
pub struct FixedTimestep(f64);

impl FixedTimestep {
    /// Advances by `seconds`, and calls `step` for each step that is due. `step` returns how long
    /// it took, or `None` if it failed.
    pub fn advance(&mut self, seconds: f64, mut step: impl FnMut() -> Option<Duration>) {
        let due = self.0 + if seconds > 0.0 { (seconds * 60.0).min(MAX_STEPS) } else { 0.0 };
        let mut effort = Duration::ZERO;
        for _ in 0..due as usize {
            if effort >= MAX_EFFORT {
                // The lag stays as it is, so that a flock that has fallen behind moves evenly.
                return;
            }
            effort += step().unwrap_or(MAX_EFFORT);
        }
        self.0 = due.fract();
    }

    /// Returns how many steps behind its last one the flock is to be drawn, from 0 to 1.
    pub fn lag(&self) -> f32 {
        1.0 - self.0 as f32
    }
}
