//! `VoxelTask`: work that ends on a later frame.
//!
//! A task polls its work once a frame, from the tree's own signal. So it completes while the tree
//! is paused and after its world is gone, and that connection keeps it alive until then.

use godot::classes::Engine;
use godot::classes::object::ConnectFlags;
use godot::global::Error;
use godot::prelude::*;

/// Something that a task waits for. It is dropped with the task, or when that is cancelled.
pub trait Work: Send {
    /// Returns the fraction that is done, from 0 to 1, or the error that ended the work.
    fn progress(&mut self) -> Result<f64, Error>;
}

/// Work that ends on a later frame, such as [method VoxelWorld.load_area].
///
/// It always completes, even while the tree is paused, so `await task.completed` is safe in the
/// frame that made it. Later, check [method is_done] first.
#[derive(GodotClass)]
#[class(no_init, tool)]
pub struct VoxelTask {
    /// How much is done, from 0 to 1.
    #[var(no_set)]
    progress: f64,
    /// [constant OK], or why it ended early: [constant ERR_SKIP] if it was cancelled, and
    /// [constant ERR_UNAVAILABLE] if its world was freed or is outside the tree.
    #[var(no_set)]
    error: Error,
    work: Option<Box<dyn Work>>,
    first_frame: u64,
    has_completed: bool,
    base: Base<RefCounted>,
}

#[godot_api]
impl VoxelTask {
    /// The task is done, or has failed: see [member error].
    #[signal]
    fn completed();

    /// Whether [signal completed] has been emitted.
    #[func]
    fn is_done(&self) -> bool {
        self.has_completed
    }

    /// Stops the work, and releases what the task holds. [signal completed] still follows.
    #[func]
    fn cancel(&mut self) {
        if self.work.take().is_some() && !self.has_completed {
            self.error = Error::ERR_SKIP;
        }
    }

    /// Starts a task for some work. Given an error instead, the task completes with that error.
    pub fn start(work: Result<Box<dyn Work>, Error>) -> Gd<Self> {
        let task = Gd::from_init_fn(|base| Self {
            progress: 0.0,
            error: work.as_ref().err().copied().unwrap_or(Error::OK),
            work: work.ok(),
            first_frame: Engine::singleton().get_process_frames(),
            has_completed: false,
            base,
        });
        // This may be another thread, or so early that there is no tree yet.
        Self::poller(&task).call_deferred(&[]);
        task
    }

    fn poller(task: &Gd<Self>) -> Callable {
        let poll = |arguments: &[&Variant]| Self::poll(arguments[0].to());
        Callable::from_sync_fn("VoxelTask.poll", poll).bind(&[task.to_variant()])
    }

    fn poll(mut task: Gd<Self>) {
        if task.bind_mut().advance() {
            task.signals().completed().emit();
        } else if let Some(mut tree) = Engine::singleton().get_main_loop() {
            tree.connect_flags("process_frame", &Self::poller(&task), ConnectFlags::ONE_SHOT);
        }
    }

    /// Polls the work, and returns whether the task has completed.
    fn advance(&mut self) -> bool {
        if Engine::singleton().get_process_frames() == self.first_frame {
            return false;
        }
        match self.work.as_mut().map(|work| work.progress()) {
            Some(Ok(fraction)) => self.progress = self.progress.max(fraction),
            Some(Err(error)) => (self.error, self.work) = (error, None),
            None => {}
        }
        self.has_completed = self.work.is_none() || self.progress >= 1.0;
        self.has_completed
    }
}
