//! Running the world once a frame.

use std::mem;
use std::time::{Duration, Instant};

use godot::init::is_editor_hint;
use godot::prelude::*;
use quarry_world::Frame;

use super::ticker::Ticker;
use super::{CLASS, VoxelWorld, access, monitors};
use crate::api_error::ApiError;
use crate::navigation::GeometryParser;
use crate::threads;

/// The cap on `frame_budget_ms`. A longer budget could never be spent.
const MAX_BUDGET_MS: f64 = 60_000.0;

/// The main thread's time in this node, signal handlers aside.
#[derive(Default)]
pub struct Timing {
    /// The last update, and the edits and physics ticks that led up to it.
    pub last_frame: Duration,
    /// Edits and physics ticks since the last update.
    pub edits: Duration,
    /// The part of `edits` that built colliders for bodies.
    pub building_colliders: Duration,
    /// The world's clock starts here, so that its first chunks have not been waiting.
    first_frame: Option<Instant>,
}

impl Timing {
    /// Returns the world's clock.
    pub fn clock(&mut self) -> impl Fn() -> Duration + use<> {
        let first_frame = *self.first_frame.get_or_insert_with(Instant::now);
        move || first_frame.elapsed()
    }
}

impl VoxelWorld {
    pub(super) fn start_frames(&mut self) {
        self.base_mut().set_notify_transform(true);
        let tree = self.base().get_tree();
        self.ticker = Some(Ticker::connect(tree.clone(), self.to_gd()));
        self.follow_collision_enabled();
        self.navigation_source = GeometryParser::new(self.base().instance_id());
        if !is_editor_hint() {
            self.anticipate_role();
            self.observers.watch(tree.clone());
            self.physics.bodies.watch(tree);
            monitors::join(&mut self.base_mut());
        }
        self.record_scene();
        self.open_files_on_enter_tree();
    }

    pub(super) fn stop_frames(&mut self) {
        if let Some(ticker) = self.ticker.take() {
            ticker.disconnect();
            self.remove_colliders();
            self.navigation_source = None;
            if !is_editor_hint() {
                let tree = self.base().get_tree();
                self.observers.unwatch(tree.clone());
                self.physics.bodies.unwatch(tree);
                monitors::leave();
            }
            self.set_workers(0);
        }
    }

    /// Runs a frame of a world, unless an earlier handler of the tree's signal has removed or freed it.
    pub(super) fn run_frame(node: &mut Gd<Self>) {
        let id = node.instance_id_unchecked();
        if id.lookup_validity() {
            Self::run_network(id);
        }
        let update = || {
            let mut node = node.bind_mut();
            node.ticker.is_some() && node.update()
        };
        if id.lookup_validity() && access::hold(id, update) == Ok(true) {
            Self::flush_signals(id);
            Self::start_due_save(id);
        }
    }

    /// Takes physics ticks only while the world has colliders, or is to have them.
    pub(super) fn follow_collision_enabled(&mut self) {
        let is_wanted = self.collision_enabled || self.physics.colliders.settings().is_some();
        if let Some(ticker) = &mut self.ticker {
            ticker.set_physics_ticks(is_wanted);
        }
    }

    fn set_workers(&mut self, count: usize) {
        let outcome =
            self.session.state.world_mut().map_or(Ok(()), |world| world.set_threads(count));
        let error = outcome.err().map(|error| {
            ApiError::invalid(format_args!("could not start {count} worker threads: {error}"))
        });
        self.thread_error.update(CLASS, error);
    }

    /// Runs one frame, and returns whether there are signals to emit.
    fn update(&mut self) -> bool {
        let start = Instant::now();
        self.follow_base();
        self.refresh_session_in_full();
        self.configure_collapse();
        self.configure_light();
        self.refresh_interests();
        self.refresh_observers();
        self.place_foliage();
        self.follow_collision_enabled();
        // The reader then holds no chunk for longer than a frame.
        self.session.invalidate_reader();
        self.simulate();
        let is_inline = is_editor_hint() && self.session.has_scripts();
        self.set_workers(if is_inline { 0 } else { threads::count(self.thread_count, 1) });

        let budget = Duration::from_secs_f64(self.frame_budget_ms.min(MAX_BUDGET_MS) / 1000.0);
        // A quarter is always left, so that a crowd of bodies cannot halt streaming.
        let budget = budget - mem::take(&mut self.timing.building_colliders).min(budget * 3 / 4);
        let clock = self.timing.clock();
        self.with_events(|world, on_event| {
            world.update(Frame {
                clock: &clock,
                budget: budget.saturating_sub(start.elapsed()),
                on_event,
            });
        });
        self.wake_bodies();
        self.warn_of_cut_off_ground();
        self.poll_saves();
        // This comes last, so that on the first frame the workers are busy meanwhile.
        self.update_materials();
        self.report_foliage();
        self.update_debris();
        self.log_deferred_warnings();
        if is_inline {
            self.run_jobs_inline();
        }
        if is_editor_hint() {
            self.update_editor();
        }
        self.timing.last_frame = start.elapsed() + mem::take(&mut self.timing.edits);
        self.signal_queue.can_flush() || self.session.world().is_save_due()
    }
}
