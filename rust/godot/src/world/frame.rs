//! Running the world once a frame and once a tick, and keeping what it draws in step with the node.
//!
//! Frames come from the tree's own signal, so pausing and `set_process(false)` do not stop them.

use std::mem;
use std::time::{Duration, Instant};

use godot::init::is_editor_hint;
use godot::prelude::*;
use quarry_world::Frame;

use super::collision::TickPhase;
use super::{CLASS, VoxelWorld, monitors};
use crate::api_error::ApiError;
use crate::render::Placement;
use crate::{signal, threads};

/// The tree's signals, in the order of the node's `ticker`.
const SIGNALS: [&str; 2] = ["process_frame", "physics_frame"];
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
        let frame = signal::ticker(&self.to_gd(), "VoxelWorld.update", |this| {
            let id = this.instance_id_unchecked();
            if Self::with(id, Self::update) == Ok(true) {
                Self::flush_signals(id);
            }
        });
        let after_scripts = signal::ticker(&self.to_gd(), "VoxelWorld.guard", |this| {
            Self::guard_bodies(this.instance_id_unchecked(), TickPhase::AfterScripts);
        });
        let tick = signal::ticker(&self.to_gd(), "VoxelWorld.tick", move |this| {
            Self::guard_bodies(this.instance_id_unchecked(), TickPhase::BeforeScripts);
            after_scripts.call_deferred(&[]);
        });
        let ticker = [frame, tick];
        let mut tree = self.base().get_tree();
        SIGNALS
            .into_iter()
            .zip(&ticker)
            .for_each(|(name, it)| signal::connect(&mut tree, name, it));
        self.ticker = Some(ticker);
        if !is_editor_hint() {
            self.physics.bodies.watch(tree);
            monitors::join(&mut self.base_mut());
        }
        self.record_scene();
        self.open_files_on_enter_tree();
    }

    pub(super) fn stop_frames(&mut self) {
        if let Some(ticker) = self.ticker.take() {
            let mut tree = self.base().get_tree();
            SIGNALS.into_iter().zip(&ticker).for_each(|(signal, it)| tree.disconnect(signal, it));
            self.remove_colliders();
            if !is_editor_hint() {
                self.physics.bodies.unwatch(tree);
                monitors::leave();
            }
            self.set_workers(0);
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

    /// Runs one frame, and returns whether there are signals to flush.
    fn update(&mut self) -> bool {
        let start = Instant::now();
        self.follow_base();
        self.refresh_session_in_full();
        self.configure_collapse();
        self.refresh_interests();
        // The reader then holds no chunk for longer than a frame.
        self.session.invalidate_reader();
        let is_inline = is_editor_hint() && self.session.has_scripts();
        self.set_workers(if is_inline { 0 } else { threads::count(self.thread_count, 1) });

        let budget = Duration::from_secs_f64(self.frame_budget_ms.min(MAX_BUDGET_MS) / 1000.0);
        // Half is always left, so that a crowd of bodies cannot halt streaming.
        let budget = budget - mem::take(&mut self.timing.building_colliders).min(budget / 2);
        let clock = self.timing.clock();
        let autosave = Duration::try_from_secs_f64(self.autosave_interval).ok();
        self.session.world().set_autosave(autosave.filter(|_| self.autosave_interval > 0.0));
        self.with_events(|world, on_event| {
            world.update(Frame {
                clock: &clock,
                budget: budget.saturating_sub(start.elapsed()),
                on_event,
            });
        });
        self.wake_bodies();
        self.poll_saves();
        // This comes last, so that on the first frame the workers are busy meanwhile.
        if let Some(appearances) = self.session.state.appearances() {
            self.renderer.update_materials(
                appearances,
                self.two_type_blending,
                self.style == Self::STYLE_SMOOTH,
            );
        }
        self.update_debris();
        if is_inline {
            self.run_jobs_inline();
        }
        if is_editor_hint() {
            self.update_editor();
        }
        self.timing.last_frame = start.elapsed() + mem::take(&mut self.timing.edits);
        self.signal_queue.can_flush()
    }

    /// Draws the chunks where the node is, if that is in a tree.
    pub(super) fn place_renderer(&mut self) {
        self.session.invalidate_reader();
        if !godot::init::is_main_thread() || !self.base().is_inside_tree() {
            return;
        }
        self.last_transform = self.base().get_global_transform();
        let (Ok(space), Some(world_3d)) = (self.space(), self.base().get_world_3d()) else {
            return self.hide_renderer();
        };
        self.renderer.place(Placement {
            scenario: world_3d.get_scenario(),
            is_visible: self.base().is_visible_in_tree(),
            cells_to_global: space.to_global,
            material_override: self.material_override.clone(),
        });
    }

    pub(super) fn hide_renderer(&mut self) {
        self.renderer.place(Placement::default());
    }
}
