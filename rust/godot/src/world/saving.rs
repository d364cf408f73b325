//! The methods of `VoxelWorld` that store it, and how it reports a failure.

use std::time::Duration;

use godot::global::Error;
use godot::init::{is_editor_hint, is_main_thread};
use godot::prelude::*;
use quarry_storage::{StorageError, StorageErrorKind};
use quarry_world::{Bake, SaveMode, SaveSettings, SaveTicket};

use super::files::require;
use super::session::World;
use super::signals::QueuedSignal;
use super::{CLASS, SAVE_MODES, VoxelWorld};
use crate::api_error::ApiError;
use crate::task::{VoxelTask, Work};

#[godot_api(secondary)]
impl VoxelWorld {
    /// Emits [signal saving], and then stores every edit and all user data in [member save_path], on another
    /// thread. When the task completes with no error, that one file holds them. With [constant SAVE_AUTOMATIC]
    /// the world also saves by itself.
    #[func(gd_self)]
    fn save(this: Gd<Self>) -> Gd<VoxelTask> {
        Self::announce_if(this.instance_id_unchecked(), |node| node.world().require_file().is_ok());
        Self::store(this, "save", |world, node| {
            refuse_editor()?;
            // Only the main thread may emit `saving`.
            let ticket = if is_main_thread() { world.save() } else { world.save_soon() };
            Ok(Box::new(Saving(node, ticket?)))
        })
    }

    /// Emits [signal saving], and then writes the world as it is now to another file, on another thread. The
    /// copy has every edit, saved or not, and replaces any closed world at that path, unless this one
    /// could not be read whole. The game goes on with
    /// its own [member save_path], which it need not have.
    #[func(gd_self)]
    fn save_copy(this: Gd<Self>, path: GString) -> Gd<VoxelTask> {
        let path = match require("path", &path) {
            Ok(path) => path,
            Err(error) => return VoxelTask::start(Err(super::report("save_copy", error.into()))),
        };
        Self::announce_if(this.instance_id_unchecked(), |_| true);
        Self::store(this, "save_copy", |world, node| {
            refuse_editor()?;
            Ok(Box::new(Saving(node, world.save_copy(path))))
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
        if !node.lookup_validity() {
            // A handler of `saving` has freed it.
            return VoxelTask::start(Err(Error::ERR_UNAVAILABLE));
        }
        let work = Self::run(&mut this, method, |this| {
            this.confirm_role();
            this.refresh_session_in_full();
            if this.network.is_client() {
                return Err(StorageErrorKind::Unconfigured
                    .because("this is a client, and only the server saves")
                    .into());
            } else if !this.session.state.is_attached() {
                return Err(ApiError::invalid("no file is made while the recipe has an error"));
            }
            match start(this.world(), node) {
                Err(error) if error.kind == StorageErrorKind::Unconfigured => Err(error.into()),
                // The refusal of a file was reported when it came.
                outcome => Ok(outcome.map_err(|error| code(&error))),
            }
        });
        VoxelTask::start(work.flatten())
    }

    pub(super) fn report_storage(&mut self, error: &StorageError) {
        self.signal_queue.push(QueuedSignal::StorageFailed(
            ApiError::from(error.clone()).report(CLASS),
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
        if self.ticker.is_none() && self.session.state.world().is_some_and(World::is_save_due) {
            let id = self.base().instance_id();
            let start = move |_: &[&Variant]| Self::start_due_save(id);
            Callable::from_sync_fn("VoxelWorld.start_due_save", start).call_deferred(&[]);
        }
    }

    /// Passes the properties that say when to save on to the world.
    pub(super) fn apply_save_settings(&mut self) {
        let autosave = Duration::try_from_secs_f64(self.autosave_interval).ok();
        // The editor saves to a working copy, which a game's settings must not hold back.
        let is_game = !is_editor_hint();
        self.session.state.set_save_settings(SaveSettings {
            mode: if is_game { SAVE_MODES[self.save_mode as usize] } else { SaveMode::Automatic },
            autosave: autosave.filter(|_| self.autosave_interval > 0.0),
            is_announced: is_game,
        });
    }

    /// Returns whether `saving` may be emitted now, and if so records that it is being.
    fn begin_announcing(&mut self) -> bool {
        let can_begin = is_main_thread() && !is_editor_hint() && !self.signal_queue.is_announcing;
        self.signal_queue.is_announcing |= can_begin;
        can_begin
    }

    /// Emits `saving` with the node not borrowed, if a save `follows`.
    fn announce_if(id: InstanceId, follows: impl FnOnce(&mut Self) -> bool) {
        if Self::with(id, |node| follows(node) && node.begin_announcing()) == Ok(true) {
            Gd::<Self>::from_instance_id(id).signals().saving().emit();
            let _ = Self::with(id, |node| node.signal_queue.is_announcing = false);
        }
    }

    /// Emits `saving` at once, if [`Self::flush`] or a change of files is about to save.
    pub(super) fn announce_flush(&mut self) {
        let saves = self.session.state.world().is_some_and(World::saves_on_flush);
        if saves && self.session.state.is_attached() && self.begin_announcing() {
            self.signals().saving().emit();
            self.signal_queue.is_announcing = false;
        }
    }

    /// Announces and starts the save that the world has decided on, if there is one. The game must be
    /// between two steps, as it is at the start of a frame.
    pub(super) fn start_due_save(id: InstanceId) {
        Self::announce_if(id, |node| node.session.state.world().is_some_and(World::is_save_due));
        let _ = Self::with(id, |node| node.session.state.world_mut().map(World::start_due_save));
    }

    /// Saves before it returns, for when there may be no later frame.
    pub(super) fn flush(&mut self) {
        if self.session.state.world().is_some()
            && !self.save_path.is_empty()
            && !self.network.is_client()
        {
            // Its failure is among those that are reported next.
            let _ = self.world().flush();
        }
        self.log_deferred_warnings();
        self.poll_saves();
    }
}

fn refuse_editor() -> Result<(), StorageError> {
    let refusal = StorageErrorKind::Unconfigured.because("in the editor, save the scene instead");
    if is_editor_hint() { Err(refusal) } else { Ok(()) }
}

fn code(error: &StorageError) -> Error {
    ApiError::from(error.clone()).code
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
                ApiError::from(error).report(&format!("{CLASS}.bake"))
            }
            _ => code(&error),
        })
    }
}
