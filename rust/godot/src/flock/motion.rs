//! Stepping a `BoidFlock` in real time, and keeping what it draws in step with the node.

use std::time::{Duration, Instant};

use glam::DAffine3;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use quarry_flock::{Obstacles, STEP, Settings, StepEnvironment};
use quarry_world::SolidProbe;

use super::drawing::{Appearance, Drawing};
use super::ground::Ground;
use super::{BoidFlock, CLASS};
use crate::api_error::ApiError;
use crate::convert::ToPlain;
use crate::space::global_transform;
use crate::world::VoxelWorld;
use crate::{signal, threads};

#[godot_api]
impl INode3D for BoidFlock {
    // A script that extends the class can replace `_process` and its like, but not these.
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_TREE => {
                self.base_mut().set_process_internal(true);
                self.base_mut().set_notify_transform(true);
                self.watch_frames();
            }
            Node3DNotification::EXIT_TREE => {
                self.flock.set_threads(1);
                self.ticker
                    .take()
                    .inspect(|ticker| self.base().get_tree().disconnect("process_frame", ticker));
            }
            Node3DNotification::INTERNAL_PROCESS => self.process_frame(),
            Node3DNotification::ENTER_WORLD => {
                self.show();
                self.submit();
            }
            Node3DNotification::TRANSFORM_CHANGED | Node3DNotification::VISIBILITY_CHANGED => {
                self.show()
            }
            Node3DNotification::EXIT_WORLD => self.place(Rid::Invalid, Transform3D::IDENTITY),
            _ => {}
        }
    }
}

impl BoidFlock {
    pub(super) fn rules(&self) -> Settings {
        self.settings.as_ref().map_or_else(Settings::default, |settings| settings.bind().plain())
    }

    /// Brings the agents in line with `count`. This waits until they are needed, so that the order in which a
    /// scene sets properties does not matter.
    pub(super) fn spawn_missing(&mut self) {
        if self.flock.count() != self.count as usize {
            let outcome = self.flock.resize(self.count as usize, self.seed as u64, &self.rules());
            outcome.expect("the setters have checked");
            self.is_stale = true;
        }
    }

    /// Connects to the tree's frames, since a node that is paused or processed on another thread
    /// must still show its changes.
    fn watch_frames(&mut self) {
        let ticker = signal::ticker(&self.to_gd(), "BoidFlock.draw", |mut this| {
            if !this.can_process() || this.bind().is_threaded {
                this.bind_mut().show();
                this.bind_mut().submit();
            }
        });
        signal::connect(&mut self.base().get_tree(), "process_frame", &ticker);
        self.ticker = Some(ticker);
    }

    fn process_frame(&mut self) {
        self.is_threaded = !godot::init::is_main_thread();
        if self.running {
            let (seconds, mut timestep) =
                (self.base().get_process_delta_time(), std::mem::take(&mut self.timestep));
            timestep.advance(seconds, || self.take_step());
            // A flock that cannot step must not seem to shiver.
            self.lag = if self.is_stuck { 0.0 } else { timestep.lag() };
            (self.timestep, self.is_stale) = (timestep, true);
        }
        self.show();
        self.submit();
    }

    /// Steps the flock once. Returns how long that took, unless the step was refused.
    pub(super) fn take_step(&mut self) -> Option<Duration> {
        self.spawn_missing();
        let (start, settings) = (Instant::now(), self.rules());
        self.flock.set_threads(threads::count(self.thread_count, 0));
        let to_global: DAffine3 = global_transform(&self.base()).to_plain();
        // With no scale at all there is nothing to see, and nowhere for anything else to be.
        let is_placed = to_global.inverse().is_finite();
        let predator = self.get_predator().filter(|it| is_placed && it.is_inside_tree());
        let predator = predator
            .map(|it| to_global.inverse().transform_point3(it.get_global_position().to_plain()));

        let predator = predator.map(|it| it.as_vec3());

        let flock = &mut self.flock;
        let mut step = |obstacles: Option<&mut dyn Obstacles>| {
            flock.step(
                &settings,
                StepEnvironment { predator, obstacles: obstacles.map(|it| it as _) },
            )
        };
        let among_obstacles = |world: &mut VoxelWorld| {
            let to_cells = world.space().ok()?.to_cells * to_global;
            let cells = SolidProbe::new(world.map(), &mut self.reader);
            Some(step(Some(&mut Ground { cells, to_cells })))
        };
        let world = self.world_id.filter(|_| is_placed);
        let outcome = world.and_then(|id| VoxelWorld::with(id, among_obstacles).ok().flatten());
        let outcome = outcome.unwrap_or_else(|| step(None));
        self.is_stuck = outcome.is_err();
        // The message has the predator's coordinates, so each frame's error would count as a new
        // one.
        let error = outcome.err().map(ApiError::invalid);
        if !(self.is_stuck && self.error_log.has_error()) {
            self.error_log.update(CLASS, error);
        }
        (!self.is_stuck).then(|| {
            (self.clock, self.step_time) = (self.clock + f64::from(STEP), start.elapsed());
            self.step_time
        })
    }

    /// Places the flock's instance where the node is, if the node is in a tree.
    pub(super) fn show(&mut self) {
        let is_shown = godot::init::is_main_thread() && self.base().is_inside_tree();
        let Some(world_3d) = is_shown.then(|| self.base().get_world_3d()).flatten() else { return };
        self.spawn_missing();
        let transform = self.base_mut().get_global_transform_interpolated();
        self.is_stale |= self.drawing.is_none();
        self.drawing.get_or_insert_with(Drawing::new);
        self.place(world_3d.get_scenario(), transform);
    }

    /// Submits the transforms to the renderer, if they have changed.
    pub(super) fn submit(&mut self) {
        if let Some(drawing) =
            self.drawing.as_mut().filter(|_| self.is_stale && godot::init::is_main_thread())
        {
            drawing.submit(&self.flock, self.lag, self.clock - f64::from(self.lag * STEP));
            self.is_stale = false;
        }
    }

    fn place(&mut self, scenario: Rid, transform: Transform3D) {
        let appearance = Appearance {
            scenario,
            is_visible: scenario.is_valid() && self.base().is_visible_in_tree(),
            transform,
            mesh: self.mesh.clone(),
            material_override: self.material_override.clone(),
            size: Vector3::from_array(self.rules().size.into()),
        };
        self.drawing.iter_mut().for_each(|drawing| drawing.set_appearance(appearance.clone()));
    }
}
