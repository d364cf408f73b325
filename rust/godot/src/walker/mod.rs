//! `VoxelWalker`: a character that collides with the cells directly, without the physics engine.

mod bodies;
mod state;

pub use state::{SIZE, STEP_HEIGHT};

use std::f64::consts::FRAC_PI_2;

use godot::classes::Engine;
use godot::init::is_editor_hint;
use godot::prelude::*;
use godot::register::private::register_var;

use crate::api_error::{self, ApiError, ApiResult, attempt, node_warnings};
use crate::convert::ToEngine;
use crate::world::VoxelWorld;
use state::State;

pub const CLASS: &str = "VoxelWalker";

/// The help for `velocity`, which has no field to carry it.
pub const VELOCITY_HELP: &str = r#"<member name="velocity" type="Vector3" default="Vector3(0, 0, 0)">
What [method move_and_slide] moves by, in metres a second, with gravity included.
</member>"#;

/// A character that walks on a [VoxelWorld] with no physics engine. It needs no loaded ground, except on a client.
///
/// It is a box with its origin at the middle of its feet, which stays square to the world's cells however
/// the node is turned. Set [member velocity], and call
/// [method move_and_slide]. It meets that world's terrain, and the bodies in [member blocking_layers].
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct VoxelWalker {
    /// The world that it walks on.
    #[export]
    #[var(get, set)]
    world: PhantomVar<Option<Gd<VoxelWorld>>>,
    /// The size of the walker's box, in metres. The limit is 128 cells a side.
    #[export]
    #[var(set, hint = NONE, hint_string = "suffix:m")]
    #[init(val = state::SIZE)]
    size: Vector3,
    /// How high a step it walks up, and down without falling.
    #[export(range = (0.0, 2.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = state::STEP_HEIGHT)]
    step_height: f64,
    /// The steepest slope that it stands on and walks up. It slides down any other.
    #[export(range = (0.0, 90.0, 0.1, radians_as_degrees))]
    #[var(set)]
    #[init(val = state::FLOOR_MAX_ANGLE)]
    floor_max_angle: f64,
    /// Physics bodies in these layers stop it too, such as doors and crates. It does not push them, nor ride on them.
    /// Its own children do not count. With any layers and physics on its own thread, move it in [code]_physics_process[/code].
    #[export(flags_3d_physics)]
    #[var(set)]
    blocking_layers: i64,
    /// How far it may be pushed to get it out of ground or a body that it overlaps. If that is not enough, it stays,
    /// and can move only outwards.
    #[export(range = (0.0, 16.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = f64::INFINITY)]
    max_escape_distance: f64,

    world_id: Option<InstanceId>,
    #[init(val = base.to_init_gd().instance_id())]
    id: InstanceId,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for VoxelWalker {
    fn get_configuration_warnings(&self) -> PackedStringArray {
        let advice = "it has no ground. Set World, here or in a script";
        let has_no_world = self.get_world().is_none() && self.base().get_script().is_none();
        node_warnings(has_no_world.then(|| advice.into()))
    }
}

// The methods that a game calls on every tick take `this`, so that they do not borrow the node.
#[godot_api]
impl VoxelWalker {
    /// Moves by [member velocity] for this tick or frame: along slopes and walls, and up steps. What it runs into
    /// is taken out of `velocity`. If ground has been filled over it, it first gets out. Returns whether it
    /// met anything.
    #[func(gd_self)]
    fn move_and_slide(this: Gd<Self>) -> bool {
        move_node(this.upcast())
    }

    /// Whether its last move ended on a floor.
    #[func(gd_self)]
    fn is_on_floor(this: Gd<Self>) -> bool {
        State::with(this.instance_id_unchecked(), |state| state.floor.is_some())
    }

    /// Whether its last move ended in a [member VoxelType.climbable] cell, or against the side of one.
    ///
    /// Gravity does not pull it down from there. It climbs when it walks into the block, or when [member velocity] points
    /// up, and climbs down at 2 m/s or more.
    #[func(gd_self)]
    fn is_on_climbable(this: Gd<Self>) -> bool {
        State::with(this.instance_id_unchecked(), |state| state.is_on_climbable)
    }

    /// How much of its height is in liquid, from 0 to 1. Liquid does not move it: swimming is up to your script.
    #[func(gd_self)]
    fn get_submersion(this: Gd<Self>) -> f64 {
        let state = State::with(this.instance_id_unchecked(), |state| state.settings());
        attempt("VoxelWalker.get_submersion", || state.submersion(this.upcast_ref())).unwrap_or(0.0)
    }

    /// Whether it would overlap nothing where it stands if it had this [member size]. Ask before standing up from a crouch.
    #[func(gd_self)]
    fn can_fit(this: Gd<Self>, size: Vector3) -> bool {
        let state = State::with(this.instance_id_unchecked(), |state| state.settings());
        attempt("VoxelWalker.can_fit", || state.can_fit(this.upcast_ref(), check_size(size)?))
            .unwrap_or(false)
    }

    /// The normal of the floor that its last move ended on, or zero.
    #[func(gd_self)]
    fn get_floor_normal(this: Gd<Self>) -> Vector3 {
        State::with(this.instance_id_unchecked(), |state| {
            state.floor.unwrap_or_default().to_engine()
        })
    }

    #[func(gd_self)]
    fn get_velocity(this: Gd<Self>) -> Vector3 {
        with_velocity(this.instance_id_unchecked(), |it| *it)
    }

    #[func(gd_self)]
    fn set_velocity(this: Gd<Self>, velocity: Vector3) {
        with_velocity(this.instance_id_unchecked(), |it| *it = velocity);
    }

    #[func]
    fn get_world(&self) -> Option<Gd<VoxelWorld>> {
        Gd::try_from_instance_id(self.world_id?).ok()
    }

    #[func]
    fn set_world(&mut self, world: Option<Gd<VoxelWorld>>) {
        self.world_id = world.as_ref().map(Gd::instance_id);
        let reader =
            world.and_then(|it| VoxelWorld::with(it.instance_id(), VoxelWorld::reader).ok());
        let reader = reader.unwrap_or_default();
        self.update_state(|state| {
            (state.world, state.last_move, state.floor) = (reader, None, None)
        });
        if is_editor_hint() && godot::init::is_main_thread() {
            self.base_mut().update_configuration_warnings();
        }
    }

    #[func]
    fn set_size(&mut self, metres: Vector3) {
        attempt(CLASS, || {
            self.size = check_size(metres)?;
            self.update_state(|state| (state.size, state.last_move) = (metres, None));
            Ok(())
        });
    }

    #[func]
    fn set_step_height(&mut self, metres: f64) {
        attempt(CLASS, || {
            self.step_height = api_error::length("step_height", metres)?;
            self.update_state(|state| state.step_height = metres);
            Ok(())
        });
    }

    #[func]
    fn set_floor_max_angle(&mut self, radians: f64) {
        attempt(CLASS, || {
            // A right angle that has been through a float may be a little more.
            self.floor_max_angle =
                api_error::within("floor_max_angle", radians, 0.0..=FRAC_PI_2 + 1e-6)?;
            self.update_state(|state| state.floor_cosine = state::floor_cosine(radians));
            Ok(())
        });
    }

    #[func]
    fn set_blocking_layers(&mut self, bits: i64) {
        self.blocking_layers = (bits as u32).into();
        self.update_state(|state| state.blocking_layers = bits as u32);
    }

    #[func]
    fn set_max_escape_distance(&mut self, metres: f64) {
        attempt(CLASS, || {
            self.max_escape_distance =
                api_error::within("max_escape_distance", metres, 0.0..=f64::INFINITY)?;
            self.update_state(|state| state.max_escape_distance = metres);
            Ok(())
        });
    }
}

/// Moves a walker for this tick or frame, and returns whether it met anything.
pub fn move_node(mut walker: Gd<Node3D>) -> bool {
    let id = walker.instance_id_unchecked();
    let node: &mut Node3D = &mut walker;
    let mut state = State::with(id, State::take_for_move);
    let seconds = match Engine::singleton().is_in_physics_frame() {
        true => node.get_physics_process_delta_time(),
        false => node.get_process_delta_time(),
    };
    let outcome = state.step(node, seconds);
    if let Some(error) = outcome.as_ref().err().filter(|&it| Some(it) != state.error.as_ref()) {
        error.report("VoxelWalker.move_and_slide");
    }
    state.error = outcome.as_ref().err().cloned();
    State::with(id, |old| *old = state);
    outcome.is_ok_and(|(position, has_collided)| {
        node.set_global_position(position);
        has_collided
    })
}

/// Reads or changes a walker's velocity.
pub fn with_velocity<T>(walker: InstanceId, visit: impl FnOnce(&mut Vector3) -> T) -> T {
    State::with(walker, |state| visit(&mut state.velocity))
}

fn check_size(metres: Vector3) -> ApiResult<Vector3> {
    if api_error::point("size", metres)?.min_element() > 0.0 {
        return Ok(metres);
    }
    Err(ApiError::invalid(format_args!("size is {metres}, and must be positive")))
}

impl Drop for VoxelWalker {
    fn drop(&mut self) {
        State::remove(self.id);
    }
}

impl VoxelWalker {
    /// Registers the `velocity` property. `#[var]` accepts only accessors that borrow the node.
    pub fn register_velocity() {
        register_var::<Self, Vector3>("velocity", "get_velocity", "set_velocity", None, None);
    }

    fn update_state(&self, change: impl FnOnce(&mut State)) {
        State::with(self.id, change);
    }
}
