//! Each walker's movement state, and the step that advances it.
//!
//! gdext makes up to two system calls whenever one of our objects is borrowed, and a whole move
//! takes less time than that. So the state is kept outside the nodes, by instance id.

use std::f64::consts::FRAC_PI_4;
use std::sync::{LazyLock, Weak};

use glam::DVec3;
use godot::prelude::*;
use parking_lot::Mutex;
use quarry_world::{MapVersion, ObstacleCache, Walker};
use rustc_hash::FxHashMap;

use crate::api_error::{self, ApiError, ApiResult};
use crate::convert::{ToEngine, ToPlain};
use crate::space::Space;
use crate::world::{self, WorldReader};

pub const SIZE: Vector3 = Vector3::new(0.6, 1.8, 0.6);
pub const STEP_HEIGHT: f64 = 1.0;
pub const FLOOR_MAX_ANGLE: f64 = FRAC_PI_4;
/// Added to the maximum floor angle, so that a slope of exactly that angle counts as a floor.
const ANGLE_SLACK: f64 = 0.01;

static STATES: LazyLock<Mutex<FxHashMap<InstanceId, State>>> = LazyLock::new(Mutex::default);

pub struct State {
    pub world: Weak<WorldReader>,
    pub size: Vector3,
    pub velocity: Vector3,
    pub step_height: f64,
    pub floor_cosine: f64,
    /// The global normal of the floor that the walker stands on.
    pub floor: Option<DVec3>,
    /// The position of the feet after the last move, in cells and more precise than the node's, and
    /// the version of the map at that move.
    pub last_move: Option<(DVec3, MapVersion)>,
    /// The error of the last move, which has been logged.
    pub error: Option<ApiError>,
    obstacles: ObstacleCache,
}

pub fn floor_cosine(angle: f64) -> f64 {
    (angle + ANGLE_SLACK).cos().max(0.01)
}

impl Default for State {
    fn default() -> Self {
        Self {
            world: Weak::new(),
            size: SIZE,
            velocity: Vector3::ZERO,
            step_height: STEP_HEIGHT,
            floor_cosine: floor_cosine(FLOOR_MAX_ANGLE),
            floor: None,
            last_move: None,
            error: None,
            obstacles: ObstacleCache::default(),
        }
    }
}

impl State {
    /// Reads or changes one walker's state. `visit` runs under a lock, so nothing in it may call
    /// this again.
    pub fn with<T>(walker: InstanceId, visit: impl FnOnce(&mut Self) -> T) -> T {
        visit(STATES.lock().entry(walker).or_default())
    }

    /// Returns a copy to move with outside the lock, since a move may run scripts. The copy takes
    /// the obstacle cache.
    pub fn take_for_move(&mut self) -> Self {
        let world = self.world.clone();
        let error = self.error.clone();
        Self { world, error, obstacles: std::mem::take(&mut self.obstacles), ..*self }
    }

    pub fn remove(walker: InstanceId) {
        STATES.lock().remove(&walker);
    }

    /// Moves from a global position for some time. Returns the new position, and whether the walker
    /// collided.
    pub fn step(&mut self, position: Vector3, seconds: f64) -> ApiResult<(Vector3, bool)> {
        let world = self.world.upgrade().ok_or_else(|| ApiError::invalid("world is not set"))?;
        let position = api_error::point("its position", position)?;
        let velocity = api_error::point("velocity", self.velocity)?;
        let mut snapshot = world.snapshot()?;
        let is_at = |space: &Space, feet: DVec3| {
            feet.distance(space.in_cells(position)) < space.skin(position) / 2.0
        };
        // Whatever has moved the walker may have moved the world too.
        if !self.last_move.is_some_and(|(feet, _)| is_at(&snapshot.space, feet)) {
            snapshot = world.renew()?;
        }
        let space = snapshot.space;
        let version = snapshot.version();
        let half = self.size.to_plain() / 2.0 / space.cell_size();
        let mut hull = world::hull("size", &space, position, half)?;
        let last = self.last_move.filter(|&(feet, _)| is_at(&space, feet));
        hull.center = last.map_or(hull.center, |(feet, _)| feet) + DVec3::Y * half.y;
        let wanted = space.vector_in_cells(velocity);
        let mut walker = Walker {
            hull,
            velocity: wanted,
            step_height: self.step_height / space.cell_size(),
            floor_cosine: self.floor_cosine,
            floor: self.floor,
            is_free: last.is_some_and(|(_, then)| then == version),
            has_collided: false,
        };
        snapshot.walk(&mut walker, &mut self.obstacles, seconds);

        let feet = walker.hull.center - DVec3::Y * half.y;
        self.last_move = Some((feet, version));
        self.floor = walker.floor.map(|normal| space.normal(normal));
        if walker.velocity != wanted {
            self.velocity = space.vector_in_metres(walker.velocity).to_engine();
        }
        Ok((space.in_metres(feet).to_engine(), walker.has_collided))
    }
}
