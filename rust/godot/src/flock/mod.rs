//! `BoidFlock`: its properties and methods.

pub mod bird;
mod drawing;
mod ground;
mod motion;
mod settings;

use std::time::Duration;

use glam::Vec3;
use godot::classes::{Material, Mesh};
use godot::global::Error;
use godot::prelude::*;
use quarry_flock::{FixedTimestep, Flock, MAX_AGENTS};
use quarry_world::MapReader;

use crate::api_error::{self, ApiError, LogOnce, attempt};
use crate::threads::MAX_THREADS;
use crate::world::VoxelWorld;
use drawing::Drawing;
use settings::FlockSettings;

const CLASS: &str = "BoidFlock";

/// Up to a million birds that keep apart, line up and stay together, inside a box around this node.
///
/// It takes fixed steps of 1/60 s by real time, and draws the birds between those. The same [member
/// seed] and settings give the same flight on every machine, ground aside. Positions and velocities
/// are in the node's own space.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct BoidFlock {
    /// The number of birds. When it changes, the remaining birds are undisturbed, and new ones
    /// appear all over the volume.
    #[export(range = (0.0, 1_000_000.0))]
    #[var(set)]
    #[init(val = 5000)]
    count: i64,
    /// The seed of the birds' starting state. Changing it restarts them all.
    #[export]
    #[var(set)]
    seed: i64,
    /// The flock's volume and rules; null uses the defaults.
    #[export]
    settings: Option<Gd<FlockSettings>>,
    /// Whether the flock steps by itself, in the editor too. [method step] works either way.
    #[export]
    #[init(val = true)]
    running: bool,

    /// What each bird looks like, facing -z; null is the built-in bird.
    #[export_group(name = "Look")]
    #[export]
    mesh: Option<Gd<Mesh>>,
    /// Replaces the materials of the birds' mesh.
    #[export]
    material_override: Option<Gd<Material>>,

    /// The birds flee this node, if it is in the tree.
    #[export_group(name = "Surroundings")]
    #[export]
    #[var(get, set)]
    predator: PhantomVar<Option<Gd<Node3D>>>,
    /// The birds avoid this world's ground, edits included.
    #[export]
    #[var(get, set)]
    world: PhantomVar<Option<Gd<VoxelWorld>>>,

    /// The most threads that share a step, the main one included. 0 is one for each core. It never
    /// changes the flight.
    #[export_group(name = "Performance")]
    #[export(range = (0.0, 256.0))]
    #[var(set)]
    thread_count: i64,

    predator_id: Option<InstanceId>,
    world_id: Option<InstanceId>,
    flock: Flock,
    /// The chunks that birds have looked into.
    reader: Option<MapReader>,
    timestep: FixedTimestep,
    /// The seconds that the flock has flown, and in `lag` how many steps behind that it is drawn.
    clock: f64,
    lag: f32,
    step_time: Duration,
    /// Whether the last step was refused.
    is_stuck: bool,
    error_log: LogOnce,
    /// The rendering resources, created when the node first enters a tree.
    drawing: Option<Drawing>,
    /// Whether `drawing` lacks the latest transforms.
    is_stale: bool,
    /// What the tree calls on each frame, while the node is in one.
    ticker: Option<Callable>,
    /// Whether the last frame was processed on a thread that cannot draw.
    is_threaded: bool,
    base: Base<Node3D>,
}

#[godot_api]
impl BoidFlock {
    /// Takes one step of 1/60 s, and draws the birds exactly where that leaves them.
    #[func]
    fn step(&mut self) {
        self.take_step();
        self.lag = 0.0;
        self.is_stale = true;
        self.submit();
    }

    /// Returns each bird's position after the last step.
    #[func]
    fn get_positions(&mut self) -> PackedVector3Array {
        self.spawn_missing();
        packed(self.flock.positions())
    }

    /// Returns each bird's velocity, in the order of [method get_positions].
    #[func]
    fn get_velocities(&mut self) -> PackedVector3Array {
        self.spawn_missing();
        packed(self.flock.velocities())
    }

    /// Replaces all birds, and sets [member count] to their number. Coordinates go up to 1,000,000
    /// in [param positions], and 10,000 in [param velocities].
    #[func]
    fn set_state(
        &mut self,
        positions: PackedVector3Array,
        velocities: PackedVector3Array,
    ) -> Error {
        // Checked before anything is copied.
        let birds = positions.len().max(velocities.len());
        if let Err(error) = api_error::within("the number of birds", birds, 0..=MAX_AGENTS) {
            return error.report("BoidFlock.set_state");
        }
        let plain = |all: PackedVector3Array| {
            Vec::from_iter(all.as_slice().iter().map(|it| Vec3::from(it.to_array())))
        };
        if let Err(error) = self.flock.set_state(&plain(positions), &plain(velocities)) {
            return ApiError::invalid(error).report("BoidFlock.set_state");
        }
        self.count = self.flock.count() as i64;
        self.lag = 0.0;
        self.is_stale = true;
        Error::OK
    }

    /// Returns `count`; `mean_neighbors`, a bird's mean number of neighbours in the last step; and
    /// `step_usec`, the time that step took.
    #[func]
    fn get_stats(&mut self) -> VarDictionary {
        self.spawn_missing();
        vdict! {
            "count" => self.count,
            "mean_neighbors" => self.flock.mean_neighbors(),
            "step_usec" => self.step_time.as_micros() as i64,
        }
    }

    #[func]
    fn set_count(&mut self, count: i64) {
        attempt(CLASS, || {
            api_error::within("count", count, 0..=MAX_AGENTS as i64).map(|it| self.count = it)
        });
    }

    #[func]
    fn set_seed(&mut self, seed: i64) {
        if std::mem::replace(&mut self.seed, seed) != seed {
            self.flock.set_state(&[], &[]).expect("no agents are valid ones");
            self.is_stale = true;
        }
    }

    #[func]
    fn set_thread_count(&mut self, count: i64) {
        attempt(CLASS, || {
            api_error::within("thread_count", count, 0..=MAX_THREADS)
                .map(|it| self.thread_count = it)
        });
    }

    #[func]
    fn get_predator(&self) -> Option<Gd<Node3D>> {
        Gd::try_from_instance_id(self.predator_id?).ok()
    }

    #[func]
    fn set_predator(&mut self, node: Option<Gd<Node3D>>) {
        self.predator_id = node.as_ref().map(Gd::instance_id);
    }

    #[func]
    fn get_world(&self) -> Option<Gd<VoxelWorld>> {
        Gd::try_from_instance_id(self.world_id?).ok()
    }

    #[func]
    fn set_world(&mut self, node: Option<Gd<VoxelWorld>>) {
        self.world_id = node.as_ref().map(Gd::instance_id);
        self.reader = None;
    }

    /// Returns the RID of the flock's MultiMesh, and the transforms that were last uploaded to it.
    pub fn drawn(&self) -> Option<(Rid, &PackedFloat32Array)> {
        self.drawing.as_ref().map(|drawing| (drawing.multimesh(), drawing.buffer()))
    }
}

fn packed(vectors: Vec<Vec3>) -> PackedVector3Array {
    vectors.into_iter().map(|it| Vector3::from_array(it.into())).collect()
}
