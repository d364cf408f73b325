//! Signals wait here until the node is not borrowed, so that a handler may call anything on it.

use std::mem;

use glam::IVec3;
use godot::classes::RigidBody3D;
use godot::global::Error;
use godot::prelude::*;
use quarry_voxel::{CHUNK, CellBox, CellData, TypeId};

use super::VoxelWorld;
use crate::convert::ToEngine;
use crate::foliage::{FoliageMessage, VoxelFoliage};

pub enum QueuedSignal {
    Settled,
    VoxelsChanged(CellBox),
    LiquidsChanged(CellBox),
    ChunkLoaded(IVec3),
    ChunkUnloaded(IVec3),
    CellsTicked(TypeId, Vec<IVec3>),
    StorageFailed(Error, String),
    /// Something for the `VoxelFoliage` with this id.
    Foliage(InstanceId, FoliageMessage),
    PieceDetached {
        body: Option<InstanceId>,
        contents: VarDictionary,
        data: Vec<(IVec3, CellData)>,
    },
}

#[derive(Default)]
pub struct SignalQueue {
    waiting: Vec<QueuedSignal>,
    is_flushing: bool,
    /// Whether `saving` is being emitted.
    pub is_announcing: bool,
    /// The cell data of the piece whose `piece_detached` is being emitted.
    pub detached_data: Vec<(IVec3, CellData)>,
}

impl SignalQueue {
    pub fn push(&mut self, signal: QueuedSignal) {
        self.waiting.push(signal);
    }

    /// Queues the signals for changes to some blocks and some liquids. Either box may be empty.
    pub fn push_changes(&mut self, blocks: CellBox, liquids: CellBox) {
        self.waiting.extend((!blocks.is_empty()).then_some(QueuedSignal::VoxelsChanged(blocks)));
        self.waiting.extend((!liquids.is_empty()).then_some(QueuedSignal::LiquidsChanged(liquids)));
    }

    /// Returns whether [`VoxelWorld::flush_signals`] would emit anything.
    pub fn can_flush(&self) -> bool {
        !self.waiting.is_empty() && !self.is_flushing && godot::init::is_main_thread()
    }

    /// Takes the signals that can be emitted now.
    fn begin_flush(&mut self) -> Option<Vec<QueuedSignal>> {
        self.can_flush().then(|| {
            self.is_flushing = true;
            // Whoever waits for the world to settle has then heard of all that led up to it.
            self.waiting.sort_by_key(|signal| matches!(signal, QueuedSignal::Settled));
            mem::take(&mut self.waiting)
        })
    }
}

impl VoxelWorld {
    /// Flushes the signals at the end of this frame, for a node that gets no frames of its own.
    pub(super) fn flush_signals_deferred(&self) {
        let id = self.base().instance_id();
        let flush = move |_: &[&Variant]| Self::flush_signals(id);
        Callable::from_sync_fn("VoxelWorld.flush_signals", flush).call_deferred(&[]);
    }

    /// Emits the waiting `storage_failed` signals at once, for a node that may be about to be freed.
    pub(super) fn flush_failures(&mut self) {
        let is_failure =
            |signal: &mut QueuedSignal| matches!(signal, QueuedSignal::StorageFailed(..));
        for signal in Vec::from_iter(self.signal_queue.waiting.extract_if(.., is_failure)) {
            if let QueuedSignal::StorageFailed(error, message) = signal {
                self.signals().storage_failed().emit(error, &message);
            }
        }
    }

    /// Emits the waiting signals. Those that their handlers cause wait for the next flush, so a handler
    /// that edits cannot recurse without end.
    pub fn flush_signals(id: InstanceId) {
        let Ok(Some(batch)) = Self::with(id, |node| node.signal_queue.begin_flush()) else {
            return;
        };
        let this = Gd::<Self>::from_instance_id(id);
        // Streaming queues hundreds of these, which few games listen to.
        let mut has_chunk_listener = None;
        for signal in batch {
            let is_about_chunk =
                matches!(signal, QueuedSignal::ChunkLoaded(_) | QueuedSignal::ChunkUnloaded(_));
            let listens =
                || this.has_connections("chunk_loaded") || this.has_connections("chunk_unloaded");
            if is_about_chunk && !*has_chunk_listener.get_or_insert_with(listens) {
                continue;
            }
            emit(&this, signal);
            if !this.is_instance_valid() {
                return;
            }
            // The handler may have connected one.
            has_chunk_listener.take_if(|has_one| !*has_one);
        }
        let _ = Self::with(id, |node| node.signal_queue.is_flushing = false);
    }
}

fn emit(world: &Gd<VoxelWorld>, signal: QueuedSignal) {
    let mut signals = world.signals();
    match signal {
        QueuedSignal::Settled => signals.settled().emit(),
        QueuedSignal::VoxelsChanged(cells) => {
            signals.voxels_changed().emit(cells.min.to_engine(), cells.size().to_engine());
        }
        QueuedSignal::LiquidsChanged(cells) => {
            signals.liquids_changed().emit(cells.min.to_engine(), cells.size().to_engine());
        }
        QueuedSignal::CellsTicked(type_id, cells) => {
            let cells = Array::from_iter(cells.into_iter().map(ToEngine::to_engine));
            signals.cells_ticked().emit(i64::from(type_id), &cells);
        }
        QueuedSignal::PieceDetached { body, contents, data } => {
            let id = world.instance_id();
            let show = |data| VoxelWorld::with(id, |node| node.signal_queue.detached_data = data);
            let body = body.and_then(|id| Gd::<RigidBody3D>::try_from_instance_id(id).ok());
            let _ = show(data);
            signals.piece_detached().emit(body.as_ref(), &contents);
            let _ = show(Vec::new());
        }
        QueuedSignal::Foliage(node, message) => {
            let id = world.instance_id();
            if let Ok(voxel_size) = VoxelWorld::with(id, |world| world.voxel_size as f32) {
                VoxelFoliage::notify(node, id, voxel_size, message);
            }
        }
        QueuedSignal::ChunkLoaded(chunk) => {
            signals.chunk_loaded().emit((chunk * CHUNK).to_engine())
        }
        QueuedSignal::ChunkUnloaded(chunk) => {
            signals.chunk_unloaded().emit((chunk * CHUNK).to_engine())
        }
        QueuedSignal::StorageFailed(error, message) => {
            signals.storage_failed().emit(error, &message)
        }
    }
}
