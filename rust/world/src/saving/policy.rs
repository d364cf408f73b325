//! When a world saves, spills and reads again without being told to.

use std::time::Duration;

use super::{SaveTarget, Saver};
use crate::map::Map;

/// Saves that nobody asked for come at most this often, autosave aside. So do retries after a failure.
const MIN_INTERVAL: Duration = Duration::from_secs(1);
/// Generated chunks that must be stored get a commit of their own once they take this many bytes.
const MAX_HELD_BYTES: usize = 4 << 20;

/// Who decides when a world's file changes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SaveMode {
    /// The world also saves by itself.
    #[default]
    Automatic,
    /// Only the game does. Closing the world discards what has not been saved.
    Manual,
}

/// How a world saves.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SaveSettings {
    /// Who decides when the file changes.
    pub mode: SaveMode,
    /// How long after a change it is saved in the automatic mode, or never.
    pub autosave: Option<Duration>,
    /// Whether a save that is due waits for the owner, who may first add to it. See
    /// [`crate::World::is_save_due`].
    pub is_announced: bool,
}

#[derive(Default)]
pub struct SavePolicy {
    pub settings: SaveSettings,
    /// The first frame that had something to save, since the last save or spill began.
    unsaved_since: Option<Duration>,
    /// Whether edits have been spilled since the last save began.
    has_spilled: bool,
    /// Whether the file lists cells that wait for a collapse check, or to fall.
    pub has_stored_pending: bool,
    last_recovery: Duration,
}

/// What a frame should start.
#[derive(Clone, Copy, PartialEq)]
pub enum Due {
    /// A save, after trying again a file that was refused.
    Autosave,
    Save,
    Spill,
}

impl SavePolicy {
    pub fn is_automatic(&self) -> bool {
        self.settings.mode == SaveMode::Automatic
    }

    /// Records that a job has taken the edits so far.
    pub fn on_started(&mut self, target: &SaveTarget, has_pending_cells: bool) {
        match target {
            SaveTarget::Spill => self.has_spilled = true,
            SaveTarget::File => {
                self.has_spilled = false;
                self.has_stored_pending = has_pending_cells;
            }
            SaveTarget::Copy(_) => return,
        }
        self.unsaved_since = None;
    }

    /// Returns what time and memory call for, in a frame that `has_unsaved` data or has none.
    pub fn due(
        &mut self,
        has_unsaved: bool,
        saver: &Saver,
        map: &Map,
        now: Duration,
    ) -> Option<Due> {
        let is_waiting = has_unsaved && saver.is_idle() && !saver.is_scheduled();
        self.unsaved_since = is_waiting.then(|| self.unsaved_since.unwrap_or(now));
        let unsaved_for = now.saturating_sub(self.unsaved_since?);
        let has_waited = unsaved_for >= MIN_INTERVAL;
        let storage = map.storage();
        let is_failing = saver.failure().is_some() || storage.refusal().is_some();
        let saves = self.is_automatic() && storage.is_saved();

        let is_full = map.cache().is_full_of_edits() || storage.queued_bytes() > MAX_HELD_BYTES;
        let has_left_memory = self.has_spilled || map.cache().has_unpinned_edits();
        let is_autosave = self.is_automatic()
            && self.settings.autosave.is_some_and(|interval| unsaved_for >= interval)
            && (has_waited || !is_failing);
        if is_full && saves && !is_failing {
            Some(Due::Save)
        } else if is_full && (saver.can_spill() || has_waited && !saves) {
            Some(Due::Spill)
        } else if is_autosave {
            self.unsaved_since = None;
            Some(Due::Autosave)
        } else {
            (saves && has_waited && (is_full || has_left_memory)).then_some(Due::Save)
        }
    }

    /// Returns whether it is time to try again the chunks that could not be read.
    pub fn is_recovery_due(&mut self, now: Duration) -> bool {
        let is_due = now.abs_diff(self.last_recovery) >= MIN_INTERVAL;
        if is_due {
            self.last_recovery = now;
        }
        is_due
    }
}
