//! The methods of `VoxelWorld` that store it, and how it tells of a failure.

use godot::global::Error;
use godot::init::is_editor_hint;
use godot::prelude::*;
use quarry_world::{Bake, Fault, StorageError, Ticket};

use super::ground::World;
use super::notices::Notice;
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
                return Err(Fault::Unconfigured.because("in the editor, save the scene instead"));
            }
            Ok(Box::new(Saving(node, world.save()?)))
        })
    }

    /// Generates and stores all of a world that has a [member world_size] and a [member save_path], on
    /// all workers. If it is cancelled, or the game ends, the next call goes on from there. In the editor it
    /// needs a [member base_path] instead.
    #[func(gd_self)]
    fn bake(mut this: Gd<Self>) -> Gd<VoxelTask> {
        this.bind_mut().note_authoring();
        Self::store(this, "bake", |world, node| Ok(Box::new(Baking(node, world.bake()?))))
    }
}

impl VoxelWorld {
    fn store(
        mut this: Gd<Self>,
        method: &str,
        start: impl FnOnce(&mut World, InstanceId) -> Result<Box<dyn Work>, StorageError>,
    ) -> Gd<VoxelTask> {
        let node = this.instance_id();
        let work = Self::run(&mut this, method, |this| {
            this.catch_up_with_recipe();
            this.world();
            if this.ground.files.is_some() {
                return Err(ApiError::invalid("no file is made while the recipe has an error"));
            }
            match start(this.world(), node) {
                Err(error) if error.fault == Fault::Unconfigured => Err(problem(&error)),
                // The refusal of a file was reported when it came.
                outcome => Ok(outcome.map_err(|error| code(&error))),
            }
        });
        VoxelTask::start(work.flatten())
    }

    pub(super) fn report_storage(&mut self, error: &StorageError) {
        self.notices
            .push(Notice::StorageFailed(problem(error).report(CLASS), error.message.clone()));
        if self.ticker.is_none() {
            self.announce_soon();
        }
    }

    /// Moves saving along, and reports what has failed.
    pub(super) fn tend_files(&mut self) {
        let errors = self.ground.world.as_mut().map(World::tend_files).unwrap_or_default();
        errors.iter().for_each(|error| self.report_storage(error));
    }

    /// Saves before it returns, for when there may be no later frame.
    pub(super) fn flush(&mut self) {
        if self.ground.world.is_some() && !self.save_path.is_empty() {
            // Its failure is among those that are reported next.
            let _ = self.world().flush();
        }
        self.tend_files();
    }
}

fn code(error: &StorageError) -> Error {
    match error.fault {
        Fault::Missing => Error::ERR_FILE_NOT_FOUND,
        Fault::Unrecognized => Error::ERR_FILE_UNRECOGNIZED,
        Fault::Damaged => Error::ERR_FILE_CORRUPT,
        Fault::InUse => Error::ERR_FILE_ALREADY_IN_USE,
        Fault::Unreadable => Error::ERR_FILE_CANT_OPEN,
        Fault::Unwritable => Error::ERR_FILE_CANT_WRITE,
        Fault::Unconfigured => Error::ERR_UNCONFIGURED,
        Fault::Script => Error::ERR_SCRIPT_FAILED,
        Fault::Closed => Error::ERR_UNAVAILABLE,
    }
}

fn problem(error: &StorageError) -> ApiError {
    ApiError { code: code(error), message: error.message.clone() }
}

struct Saving(InstanceId, Ticket);

impl Work for Saving {
    fn progress(&mut self) -> Result<f64, Error> {
        // A node that was freed has finished its saves, and one in the tree tends them itself.
        if let Ok(mut node) = Gd::<VoxelWorld>::try_from_instance_id(self.0)
            && !node.is_inside_tree()
        {
            node.bind_mut().tend_files();
        }
        self.1.outcome().map_or(Ok(0.0), |outcome| outcome.as_ref().map(|()| 1.0).map_err(code))
    }
}

struct Baking(InstanceId, Bake);

impl Work for Baking {
    fn progress(&mut self) -> Result<f64, Error> {
        let progress = VoxelWorld::while_running(self.0, |node| {
            node.note_authoring();
            node.world().bake_progress(&mut self.1)
        })?;
        progress.map_err(|error| match error.fault {
            Fault::Script | Fault::Unconfigured => problem(&error).report(&format!("{CLASS}.bake")),
            _ => code(&error),
        })
    }
}
