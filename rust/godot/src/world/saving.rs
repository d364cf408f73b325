//! The methods of `VoxelWorld` that store it, and how it reports a failure.

use godot::global::Error;
use godot::init::is_editor_hint;
use godot::prelude::*;
use quarry_storage::{StorageError, StorageErrorKind};
use quarry_world::{Bake, SaveTicket};

use super::session::World;
use super::signals::QueuedSignal;
use super::{CLASS, VoxelWorld};
use crate::api_error::ApiError;
use crate::task::{VoxelTask, Work};

#[godot_api(secondary)]
impl VoxelWorld {
    /// Stores every edit so far in [member save_path], on another thread. When the task completes with
    /// no error, they are on disk. The world also saves by itself, so a game need not call this.
    #[func(gd_self)]
    fn save(this: Gd<Self>) -> Gd<VoxelTask> {
        Self::store(this, "save", |world, node| {
            if is_editor_hint() {
                return Err(
                    StorageErrorKind::Unconfigured.because("in the editor, save the scene instead")
                );
            }
            Ok(Box::new(Saving(node, world.save()?)))
        })
    }

    /// Generates and stores all of a world that has a [member world_size] and a [member save_path], on
    /// all workers. If it is cancelled, or the game ends, the next call goes on from there. In the editor it
    /// needs a [member base_path] instead.
    #[func(gd_self)]
    fn bake(this: Gd<Self>) -> Gd<VoxelTask> {
        // If this is refused, so is the bake, which reports it.
        let _ = Self::with(this.instance_id_unchecked(), Self::mark_base_changed);
        Self::store(this, "bake", |world, node| Ok(Box::new(Baking(node, world.bake()?))))
    }
}

impl VoxelWorld {
    fn store(
        mut this: Gd<Self>,
        method: &str,
        start: impl FnOnce(&mut World, InstanceId) -> Result<Box<dyn Work>, StorageError>,
    ) -> Gd<VoxelTask> {
        let node = this.instance_id_unchecked();
        let work = Self::run(&mut this, method, |this| {
            this.refresh_session_in_full();
            if !this.session.state.is_attached() {
                return Err(ApiError::invalid("no file is made while the recipe has an error"));
            }
            match start(this.world(), node) {
                Err(error) if error.kind == StorageErrorKind::Unconfigured => {
                    Err(to_api_error(&error))
                }
                // The refusal of a file was reported when it came.
                outcome => Ok(outcome.map_err(|error| code(&error))),
            }
        });
        VoxelTask::start(work.flatten())
    }

    pub(super) fn report_storage(&mut self, error: &StorageError) {
        self.signal_queue.push(QueuedSignal::StorageFailed(
            to_api_error(error).report(CLASS),
            error.message.clone(),
        ));
        if self.ticker.is_none() {
            self.flush_signals_deferred();
        }
    }

    /// Moves saving along, and reports what has failed.
    pub(super) fn poll_saves(&mut self) {
        let errors = self.session.state.world_mut().map(World::poll_saves).unwrap_or_default();
        errors.iter().for_each(|error| self.report_storage(error));
    }

    /// Saves before it returns, for when there may be no later frame.
    pub(super) fn flush(&mut self) {
        if self.session.state.world().is_some() && !self.save_path.is_empty() {
            // Its failure is among those that are reported next.
            let _ = self.world().flush();
        }
        self.poll_saves();
    }
}

fn code(error: &StorageError) -> Error {
    match error.kind {
        StorageErrorKind::Missing => Error::ERR_FILE_NOT_FOUND,
        StorageErrorKind::Unrecognized => Error::ERR_FILE_UNRECOGNIZED,
        StorageErrorKind::Damaged => Error::ERR_FILE_CORRUPT,
        StorageErrorKind::InUse => Error::ERR_FILE_ALREADY_IN_USE,
        StorageErrorKind::Unreadable => Error::ERR_FILE_CANT_OPEN,
        StorageErrorKind::Unwritable => Error::ERR_FILE_CANT_WRITE,
        StorageErrorKind::Unconfigured => Error::ERR_UNCONFIGURED,
        StorageErrorKind::Script => Error::ERR_SCRIPT_FAILED,
        StorageErrorKind::Closed => Error::ERR_UNAVAILABLE,
    }
}

fn to_api_error(error: &StorageError) -> ApiError {
    ApiError { code: code(error), message: error.message.clone() }
}

struct Saving(InstanceId, SaveTicket);

impl Work for Saving {
    fn progress(&mut self) -> Result<f64, Error> {
        // A node that was freed has finished its saves, and a node in the tree polls them itself.
        let _ = VoxelWorld::with(self.0, |node| {
            if node.ticker.is_none() {
                node.poll_saves();
            }
        });
        self.1.outcome().map_or(Ok(0.0), |outcome| outcome.as_ref().map(|()| 1.0).map_err(code))
    }
}

struct Baking(InstanceId, Bake);

impl Work for Baking {
    fn progress(&mut self) -> Result<f64, Error> {
        let progress = VoxelWorld::while_running(self.0, |node| {
            node.mark_base_changed();
            node.world().advance_bake(&mut self.1)
        })?;
        progress.map_err(|error| match error.kind {
            StorageErrorKind::Script | StorageErrorKind::Unconfigured => {
                to_api_error(&error).report(&format!("{CLASS}.bake"))
            }
            _ => code(&error),
        })
    }
}
