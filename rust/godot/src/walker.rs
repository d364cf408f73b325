//! `VoxelWalker`: a character that reads the cells themselves.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4};

use glam::DVec3;
use godot::classes::Engine;
use godot::prelude::*;
use quarry_world::Walker;

use crate::convert::{ToEngine, ToPlain};
use crate::problem::{self, Checked, Complaint, Problem, attempt};
use crate::world::{self, VoxelWorld};

const CLASS: &str = "VoxelWalker";
/// A floor may be this much too steep, so that one of exactly the greatest angle counts.
const ANGLE_SLACK: f64 = 0.01;

/// A character that walks on a [VoxelWorld] with no physics engine. It never waits for ground to load.
///
/// It is a box with its origin at the middle of its feet, which stays square to the world's cells however
/// the node is turned. Set [member velocity], gravity included, and call [method move_and_slide]. It meets
/// only that world's terrain.
#[derive(GodotClass)]
#[class(init, base = Node3D)]
pub struct VoxelWalker {
    /// The world that it walks on.
    #[export]
    #[var(get, set)]
    world: PhantomVar<Option<Gd<VoxelWorld>>>,
    /// Its box, in metres. The limit is 128 cells a side.
    #[export]
    #[var(set)]
    #[init(val = Vector3::new(0.6, 1.8, 0.6))]
    size: Vector3,
    /// In metres a second. What it runs into is taken out of this.
    #[var]
    velocity: Vector3,
    /// How high a step it walks up, and down without falling.
    #[export(range = (0.0, 2.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 1.0)]
    step_height: f64,
    /// The steepest slope that it stands on and walks up. It slides down any other.
    #[export(range = (0.0, 90.0, 0.1, radians_as_degrees))]
    #[var(set)]
    #[init(val = FRAC_PI_4)]
    floor_max_angle: f64,

    world_id: Option<InstanceId>,
    /// The global normal of its floor.
    floor: Option<DVec3>,
    last: Option<Footing>,
    complaint: Complaint,
    base: Base<Node3D>,
}

/// How the last move ended.
#[derive(Clone, Copy)]
struct Footing {
    /// Its feet in cells, more exactly than a node holds them.
    feet: DVec3,
    /// Which world that was, and its revision.
    version: (u64, u64),
}

#[godot_api]
impl VoxelWalker {
    /// Moves by [member velocity] for this tick or frame: along slopes and walls, and up steps. If ground
    /// has been filled over it, it first gets out. Returns whether it met anything.
    #[func]
    fn move_and_slide(&mut self) -> bool {
        let outcome = self.step();
        self.complaint.update("VoxelWalker.move_and_slide", outcome.as_ref().err().cloned());
        outcome.unwrap_or_default()
    }

    /// Whether its last move ended on a floor.
    #[func]
    fn is_on_floor(&self) -> bool {
        self.floor.is_some()
    }

    /// The normal of that floor, or zero.
    #[func]
    fn get_floor_normal(&self) -> Vector3 {
        self.floor.unwrap_or_default().to_engine()
    }

    #[func]
    fn get_world(&self) -> Option<Gd<VoxelWorld>> {
        Gd::try_from_instance_id(self.world_id?).ok()
    }

    #[func]
    fn set_world(&mut self, world: Option<Gd<VoxelWorld>>) {
        (self.world_id, self.last, self.floor) = (world.map(|it| it.instance_id()), None, None);
    }

    #[func]
    fn set_size(&mut self, metres: Vector3) {
        attempt(CLASS, || {
            if problem::point("size", metres)?.min_element() <= 0.0 {
                return Err(Problem::invalid(format_args!(
                    "size is {metres}, and must be positive"
                )));
            }
            (self.size, self.last) = (metres, None);
            Ok(())
        });
    }

    #[func]
    fn set_step_height(&mut self, metres: f64) {
        attempt(CLASS, || problem::length("step_height", metres).map(|it| self.step_height = it));
    }

    #[func]
    fn set_floor_max_angle(&mut self, radians: f64) {
        // A right angle that has been through a float may be a little more.
        let angle = problem::within("floor_max_angle", radians, 0.0..=FRAC_PI_2 + 1e-6);
        attempt(CLASS, || angle.map(|it| self.floor_max_angle = it));
    }
}

impl VoxelWalker {
    fn step(&mut self) -> Checked<bool> {
        let mut node = self.get_world().ok_or_else(|| Problem::invalid("world is not set"))?;
        let this = self.base();
        if !this.is_inside_tree() {
            return Err(Problem::invalid("the walker is not in the tree"));
        }
        let seconds = match Engine::singleton().is_in_physics_frame() {
            true => this.get_physics_process_delta_time(),
            false => this.get_process_delta_time(),
        };
        let place = problem::point("its position", this.get_global_position())?;
        let velocity = problem::point("velocity", self.velocity)?;
        drop(this);

        let mut ground = node.bind_mut();
        let space = ground.space()?;
        let half = self.size.to_plain() / 2.0 / space.cell_size();
        let mut hull = world::hull("size", &space, place, half)?;
        let last = self.last.filter(|last| last.feet.distance(hull.center) < hull.skin / 2.0);
        hull.center = last.map_or(hull.center, |last| last.feet) + DVec3::Y * half.y;
        let version = ground.version();
        let mut walker = Walker {
            hull,
            velocity: space.vector_in_cells(velocity),
            step_height: self.step_height / space.cell_size(),
            floor_cosine: (self.floor_max_angle + ANGLE_SLACK).cos().max(0.01),
            floor: self.floor,
            is_free: last.is_some_and(|last| last.version == version),
            has_collided: false,
        };
        let wanted = walker.velocity;
        ground.world().walk(&mut walker, seconds);
        drop(ground);

        let feet = walker.hull.center - DVec3::Y * half.y;
        self.last = Some(Footing { feet, version });
        self.floor = walker.floor.map(|normal| space.normal(normal));
        if walker.velocity != wanted {
            self.velocity = space.vector_in_metres(walker.velocity).to_engine();
        }
        self.base_mut().set_global_position(space.in_metres(feet).to_engine());
        Ok(walker.has_collided)
    }
}
