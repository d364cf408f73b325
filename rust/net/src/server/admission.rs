//! How much one client may send. An honest one stays well within the limits that end its connection.

use std::time::Duration;

use super::Settings;
use crate::bucket::Bucket;
use crate::message::{MAX_REQUEST_BYTES, MAX_REQUESTS_PER_SECOND};
use crate::wire::Fault;

/// Packets that a stall has held back arrive together, so there is room for many seconds' worth.
const MAX_ITEMS_PER_SECOND: f64 = 8.0 * MAX_REQUESTS_PER_SECOND as f64;
/// Bytes count both as they arrive and once they are decompressed.
const MAX_BYTES_PER_SECOND: f64 = 8.0 * MAX_REQUEST_BYTES as f64;
/// Any more wait, since each is sent the whole definition.
const MAX_WELCOMES_PER_SECOND: f64 = 2.0;
/// How many cells a second the server follows a client's anchor. It loads land there, and records that as visited.
const MAX_SPEED: f64 = 512.0;
/// A teleport counts as this many cells at most.
const MAX_JUMP: f64 = 1024.0;

#[derive(Default)]
pub struct Admission {
    /// Packets and messages.
    items: Bucket,
    bytes: Bucket,
    welcomes: Bucket,
    travel: Bucket,
    edits: Bucket,
}

impl Admission {
    pub fn count_packet(&mut self, bytes: usize, now: Duration) -> Result<(), Fault> {
        self.count_messages(1, bytes, now)
    }

    pub fn count_messages(
        &mut self,
        count: usize,
        bytes: usize,
        now: Duration,
    ) -> Result<(), Fault> {
        let fits = self.items.take(count, MAX_ITEMS_PER_SECOND, now)
            && self.bytes.take(bytes, MAX_BYTES_PER_SECOND, now);
        fits.then_some(()).ok_or(Fault::Flood)
    }

    /// Returns whether the client's hello may be answered now.
    pub fn allows_welcome(&mut self, now: Duration) -> bool {
        self.welcomes.take(1, MAX_WELCOMES_PER_SECOND, now)
    }

    /// Returns whether the client's anchor may move by some cells.
    pub fn allows_move(&mut self, cells: f64, now: Duration) -> bool {
        self.travel.take(cells.min(MAX_JUMP) as usize, MAX_SPEED, now)
    }

    /// Returns whether the client may make another edit.
    pub fn allows_edit(&mut self, settings: &Settings, now: Duration) -> bool {
        settings.allows_edits && self.edits.take(1, settings.max_edits_per_second.into(), now)
    }
}
