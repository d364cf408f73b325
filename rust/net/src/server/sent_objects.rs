//! What one client has been sent besides cells: debris, and the foliage that has been removed.

use std::time::Duration;

use glam::IVec3;
use quarry_storage::RemovedFoliage;
use quarry_voxel::{cell_at, chunk_of};
use rustc_hash::FxHashMap;

use crate::debris::{Piece, Pose};
use crate::message::{MAX_TRANSFER_BYTES, ToClient};
use crate::wire::{self, List, MAX_MESSAGES};

const POSE_INTERVAL: Duration = Duration::from_millis(90);
const FOLIAGE_INTERVAL: Duration = Duration::from_millis(200);
/// The most pieces whose poses go in one packet.
const MAX_POSES: usize = 256;

#[derive(Default)]
pub struct SentObjects {
    pieces: FxHashMap<u32, Pose>,
    /// The piece that the bulk transfer has.
    sending: Option<u32>,
    poses_due: Duration,
    foliage: RemovedFoliage,
    foliage_due: Duration,
}

impl SentObjects {
    /// Returns the message of a piece that the client lacks and sees, for a bulk transfer.
    pub fn next_piece(
        &mut self,
        pieces: &[Piece],
        sees: impl Fn(IVec3) -> bool,
    ) -> Option<Vec<u8>> {
        let is_due = |it: &&Piece| {
            !self.pieces.contains_key(&it.id) && sees(chunk_of(cell_at(it.pose.position())))
        };
        let &Piece { id, ref cells, pose } = pieces.iter().find(is_due)?;
        self.pieces.insert(id, pose);
        self.sending = Some(id);
        let message = wire::encode(&ToClient::Piece { id, pose, chunks: cells.patches() });
        Some(message).filter(|it| it.len() <= MAX_TRANSFER_BYTES)
    }

    /// Returns the messages of some removals that the client lacks, for a bulk transfer.
    pub fn next_foliage(&mut self, removed: &RemovedFoliage, now: Duration) -> Option<Vec<u8>> {
        if now < self.foliage_due {
            return None;
        }
        let changes = self.foliage.catch_up(removed, MAX_MESSAGES, MAX_TRANSFER_BYTES / 4);
        self.foliage_due = if changes.is_empty() { now } else { now + FOLIAGE_INTERVAL };
        let messages = changes.into_iter().flat_map(|it| wire::encode(&ToClient::Foliage(it)));
        Some(Vec::from_iter(messages)).filter(|it| !it.is_empty())
    }

    pub fn finish_transfer(&mut self) {
        self.sending = None;
    }

    /// Returns the message of the client's pieces that have moved or gone, or else no bytes.
    pub fn next_poses(&mut self, pieces: &[Piece], now: Duration) -> Vec<u8> {
        if self.pieces.is_empty() || now < self.poses_due {
            return Vec::new();
        }
        self.poses_due = now + POSE_INTERVAL;
        let current = FxHashMap::from_iter(pieces.iter().map(|it| (it.id, it.pose)));
        let changed = self
            .pieces
            .iter()
            .filter(|&(id, pose)| Some(*id) != self.sending && current.get(id) != Some(pose));
        let poses =
            List::from_iter(changed.take(MAX_POSES).map(|(id, _)| (*id, current.get(id).copied())));
        for &(id, pose) in &poses.0 {
            _ = match pose {
                Some(pose) => self.pieces.insert(id, pose),
                None => self.pieces.remove(&id),
            };
        }
        if poses.0.is_empty() { Vec::new() } else { wire::encode(&ToClient::Poses(poses)) }
    }
}
