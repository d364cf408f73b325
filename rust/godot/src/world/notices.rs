//! Signals wait here until the node is not borrowed, so that a handler may call anything on it.

use std::mem;

use glam::IVec3;
use godot::classes::RigidBody3D;
use godot::global::Error;
use godot::prelude::*;
use quarry_voxel::{CHUNK, CellBox};

use super::VoxelWorld;
use crate::convert::ToEngine;

pub enum Notice {
    Settled,
    Changed(CellBox),
    Loaded(IVec3),
    Unloaded(IVec3),
    StorageFailed(Error, String),
    /// The body, if the piece has one, and its contents.
    Detached(Option<InstanceId>, VarDictionary),
}

#[derive(Default)]
pub struct Notices {
    waiting: Vec<Notice>,
    is_announcing: bool,
}

impl Notices {
    pub fn push(&mut self, notice: Notice) {
        self.waiting.push(notice);
    }
}

impl VoxelWorld {
    /// For a node that gets no frames.
    pub(super) fn announce_soon(&self) {
        let id = self.base().instance_id();
        let announce = move |_: &[&Variant]| {
            if let Ok(this) = Gd::try_from_instance_id(id) {
                Self::announce(&this);
            }
        };
        Callable::from_sync_fn("VoxelWorld.announce", announce).call_deferred(&[]);
    }

    /// For a node that may be about to be freed.
    pub(super) fn announce_failures(&mut self) {
        let is_failure = |notice: &mut Notice| matches!(notice, Notice::StorageFailed(..));
        for notice in Vec::from_iter(self.notices.waiting.extract_if(.., is_failure)) {
            if let Notice::StorageFailed(error, message) = notice {
                self.signals().storage_failed().emit(error, &message);
            }
        }
    }

    /// Emits the waiting signals. Those that their handlers cause wait for the next call, so a
    /// handler that edits cannot recurse without end.
    pub(super) fn announce(this: &Gd<Self>) {
        let mut this = this.clone();
        let batch = {
            let notices = &mut this.bind_mut().notices;
            if notices.waiting.is_empty() || notices.is_announcing || !godot::init::is_main_thread()
            {
                return;
            }
            notices.is_announcing = true;
            // Whoever waits for the world to settle has then heard of all that led up to it.
            notices.waiting.sort_by_key(|notice| matches!(notice, Notice::Settled));
            mem::take(&mut notices.waiting)
        };
        for notice in batch {
            let mut signals = this.signals();
            match notice {
                Notice::Settled => signals.settled().emit(),
                Notice::Changed(cells) => {
                    signals.voxels_changed().emit(cells.min.to_engine(), cells.size().to_engine());
                }
                Notice::Detached(body, contents) => {
                    let body = body.and_then(|id| Gd::<RigidBody3D>::try_from_instance_id(id).ok());
                    signals.piece_detached().emit(body.as_ref(), &contents);
                }
                Notice::Loaded(chunk) => signals.chunk_loaded().emit((chunk * CHUNK).to_engine()),
                Notice::Unloaded(chunk) => {
                    signals.chunk_unloaded().emit((chunk * CHUNK).to_engine())
                }
                Notice::StorageFailed(error, message) => {
                    signals.storage_failed().emit(error, &message)
                }
            }
            if !this.is_instance_valid() {
                return;
            }
        }
        this.bind_mut().notices.is_announcing = false;
    }
}
