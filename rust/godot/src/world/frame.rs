//! Running the world once a frame, and keeping what it draws in step with the node.
//!
//! Frames come from the tree's own signal, so pausing and `set_process(false)` do not stop them.

use std::num::NonZero;
use std::sync::LazyLock;
use std::time::{Duration, Instant};
use std::{mem, thread};

use godot::classes::Engine;
use godot::prelude::*;
use quarry_world::{Event, Frame};

use super::notices::Notice;
use super::{CLASS, VoxelWorld, monitors};
use crate::problem::Problem;
use crate::render::Placement;

/// A longer budget could never be spent.
const MAX_BUDGET_MS: f64 = 60_000.0;

static AUTOMATIC_THREADS: LazyLock<usize> =
    LazyLock::new(|| (thread::available_parallelism().map_or(1, NonZero::get) - 1).max(1));

/// The main thread's time in this node, signal handlers aside.
#[derive(Default)]
pub struct Timing {
    /// The last update, and the edits that led up to it.
    pub last_frame: Duration,
    pub edits: Duration,
    /// The world's clock starts here, so that its first chunks have not been waiting.
    first_frame: Option<Instant>,
}

impl VoxelWorld {
    pub(super) fn start_frames(&mut self) {
        self.base_mut().set_notify_transform(true);
        if Engine::singleton().is_editor_hint() {
            return self.base_mut().set_process_internal(true);
        }
        let (this, id) = (self.to_gd(), self.base().instance_id());
        let ticker = this.linked_callable("VoxelWorld.update", move |_| {
            // An earlier handler of the same signal may have taken the node out of the tree.
            if let Ok(mut this) = Gd::<Self>::try_from_instance_id(id)
                && this.is_inside_tree()
            {
                this.bind_mut().update();
                Self::announce(&this);
            }
        });
        this.get_tree().connect("process_frame", &ticker);
        self.ticker = Some(ticker);
        monitors::join(&mut self.base_mut());
        self.open_files();
    }

    pub(super) fn stop_frames(&mut self) {
        if let Some(ticker) = self.ticker.take() {
            self.base().get_tree().disconnect("process_frame", &ticker);
            monitors::leave();
            self.set_workers(0);
        }
    }

    fn set_workers(&mut self, count: usize) {
        let outcome = self.ground.world.as_mut().map_or(Ok(()), |world| world.set_threads(count));
        let problem = outcome.err().map(|error| {
            Problem::invalid(format_args!("could not start {count} worker threads: {error}"))
        });
        self.thread_complaint.update(CLASS, problem);
    }

    fn update(&mut self) {
        let start = Instant::now();
        self.refresh_ground();
        self.refresh_interests();
        let wanted = NonZero::new(self.thread_count as usize);
        self.set_workers(wanted.map_or(*AUTOMATIC_THREADS, NonZero::get));

        let budget = Duration::from_secs_f64(self.frame_budget_ms.min(MAX_BUDGET_MS) / 1000.0);
        let first_frame = *self.timing.first_frame.get_or_insert(start);
        let autosave = Duration::try_from_secs_f64(self.autosave_interval).ok();
        self.ground.opened().set_autosave(autosave.filter(|_| self.autosave_interval > 0.0));
        let Self { ground, scenery, notices, .. } = self;
        ground.opened().update(Frame {
            clock: &|| first_frame.elapsed(),
            budget: budget.saturating_sub(start.elapsed()),
            on_event: &mut |event| match event {
                Event::Meshes(chunk, meshes) => scenery.show(chunk, &meshes),
                Event::Cracks(chunk, stages) => scenery.crack(chunk, stages.as_deref()),
                Event::Loaded(chunk) => notices.push(Notice::Loaded(chunk)),
                Event::Unloaded(chunk) => {
                    scenery.remove(chunk);
                    notices.push(Notice::Unloaded(chunk));
                }
                Event::Settled => notices.push(Notice::Settled),
                Event::ViewLimited(cells) => {
                    godot_warn!("{CLASS}: memory is short, so the view ends after {cells} cells.");
                }
                Event::Failed(message) => {
                    godot_error!("{CLASS}: this is a bug in Quarry: {message}");
                }
            },
        });
        self.tend_files();
        // This comes last, so that on the first frame the workers are busy meanwhile.
        self.scenery.dress(&self.ground.looks, self.two_type_blending);
        self.timing.last_frame = start.elapsed() + mem::take(&mut self.timing.edits);
    }

    /// Draws the chunks where the node is, if that is in a tree.
    pub(super) fn place_scenery(&mut self) {
        if !godot::init::is_main_thread() || !self.base().is_inside_tree() {
            return;
        }
        self.last_transform = self.base().get_global_transform();
        let (Ok(space), Some(home)) = (self.space(), self.base().get_world_3d()) else {
            return self.hide_scenery();
        };
        self.scenery.place(Placement {
            scenario: home.get_scenario(),
            is_visible: self.base().is_visible_in_tree(),
            cells_to_global: space.to_global,
            material_override: self.material_override.clone(),
        });
    }

    pub(super) fn hide_scenery(&mut self) {
        self.scenery.place(Placement::default());
    }
}
