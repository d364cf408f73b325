//! Each walker's movement state, and the step that advances it.
//!
//! gdext makes up to two system calls whenever one of our objects is borrowed, and a whole move
//! takes less time than that. So the state is kept outside the nodes, by instance id.

use std::f64::consts::FRAC_PI_4;
use std::sync::{LazyLock, Weak};

use glam::DVec3;
use godot::prelude::*;
use parking_lot::Mutex;
use quarry_voxel::CellBox;
use quarry_world::{Hull, MapVersion, ObstacleCache, Obstacles, Walker};
use rustc_hash::FxHashMap;

use super::bodies::BodyQuery;
use crate::api_error::{self, ApiError, ApiResult};
use crate::convert::{ToEngine, ToPlain};
use crate::physics::MAX_RIDE;
use crate::space::Space;
use crate::world::{self, VoxelWorld, WorldReader, WorldSnapshot};

pub const SIZE: Vector3 = Vector3::new(0.6, 1.8, 0.6);
pub const STEP_HEIGHT: f64 = 1.0;
pub const FLOOR_MAX_ANGLE: f64 = FRAC_PI_4;
/// Added to the maximum floor angle, so that a slope of exactly that angle counts as a floor.
const ANGLE_SLACK: f64 = 0.01;
/// On a ladder, the speed that this many metres a second squared add in one move is taken for gravity.
const GRIP_ACCELERATION: f64 = 50.0;
/// A walker that asks for this many metres a second downwards climbs down, however long the move.
const MAX_GRIP_SPEED: f64 = 1.99;
/// Bodies are looked for this many cells beyond a move and a step, since a walker looks ahead for a tread.
const BODY_MARGIN: f64 = 1.0;
/// Bodies are looked for no more than this many cells from a walker.
const MAX_BODY_REACH: f64 = 64.0;

static STATES: LazyLock<Mutex<FxHashMap<InstanceId, State>>> = LazyLock::new(Mutex::default);

pub struct State {
    pub world: Weak<WorldReader>,
    pub size: Vector3,
    pub velocity: Vector3,
    pub step_height: f64,
    pub floor_cosine: f64,
    pub blocking_layers: u32,
    pub max_escape_distance: f64,
    /// The global normal of the floor that the walker stands on.
    pub floor: Option<DVec3>,
    pub is_on_climbable: bool,
    pub last_move: Option<LastMove>,
    /// The error of the last move, which has been logged.
    pub error: Option<ApiError>,
    /// It is boxed, since each move takes it out and puts it back.
    obstacles: Option<Box<ObstacleCache>>,
}

/// Where a move ended.
#[derive(Clone, Copy)]
pub struct LastMove {
    /// In cells, and more precise than the node's position.
    feet: DVec3,
    /// Where the node was put.
    position: Vector3,
    /// The version of the map, unless the walker was left stuck in it.
    free_at: Option<MapVersion>,
}

/// A walker's box in its world.
struct Placement {
    snapshot: WorldSnapshot,
    hull: Hull,
    /// Whether neither the walker nor the cells have changed since a move left it free.
    is_known_free: bool,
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
            blocking_layers: 0,
            max_escape_distance: f64::INFINITY,
            floor: None,
            is_on_climbable: false,
            last_move: None,
            error: None,
            obstacles: None,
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
        Self { world, error, obstacles: self.obstacles.take(), ..*self }
    }

    /// Returns a copy with no obstacle cache, to ask questions of outside the lock.
    pub fn settings(&self) -> Self {
        Self { world: self.world.clone(), error: None, obstacles: None, ..*self }
    }

    pub fn remove(walker: InstanceId) {
        STATES.lock().remove(&walker);
    }

    /// Moves a walker's node for some time. Returns its new global position, and whether it collided.
    pub fn step(&mut self, node: &Node3D, seconds: f64) -> ApiResult<(Vector3, bool)> {
        let Placement { snapshot, hull, is_known_free } = self.place(node, self.size)?;
        let space = snapshot.space;
        let wanted = space.vector_in_cells(api_error::point("velocity", self.velocity)?);
        let mut walker = Walker {
            velocity: wanted,
            step_height: self.step_height / space.cell_size(),
            floor_cosine: self.floor_cosine,
            max_escape: self.max_escape_distance / space.cell_size(),
            grip: (GRIP_ACCELERATION * seconds).min(MAX_GRIP_SPEED) / space.cell_size(),
            floor: self.floor,
            is_free: is_known_free,
            is_on_climbable: self.is_on_climbable,
            ..Walker::new(hull)
        };
        let reach = (wanted * seconds).length() + walker.step_height + BODY_MARGIN;
        let margin = hull.half + reach.min(MAX_BODY_REACH);
        if !snapshot
            .knows(|| quarry_voxel::CellBox::covering(hull.center - margin, hull.center + margin))
        {
            // It waits where it is, and gathers no speed meanwhile.
            self.velocity = Vector3::ZERO;
            return Ok((node.get_global_position(), false));
        }
        let bodies = self.bodies_near(node, &snapshot, hull, reach.min(MAX_BODY_REACH));
        let cache = self.obstacles.get_or_insert_default();
        snapshot.with_surroundings(&bodies, cache, |it| walker.walk(seconds, it));

        let feet = walker.hull.center - DVec3::Y * self.size.to_plain().y / 2.0 / space.cell_size();
        let position = space.in_metres(feet).to_engine();
        self.last_move =
            Some(LastMove { feet, position, free_at: walker.is_free.then(|| snapshot.version()) });
        self.floor = walker.floor.map(|normal| space.normal(normal));
        self.is_on_climbable = walker.is_on_climbable;
        if walker.velocity != wanted {
            self.velocity = space.vector_in_metres(walker.velocity).to_engine();
        }
        Ok((position, walker.has_collided))
    }

    /// Returns whether a box of some size, with its feet where a walker's node is, overlaps nothing.
    pub fn can_fit(&self, node: &Node3D, size: Vector3) -> ApiResult<bool> {
        let Placement { snapshot, hull, .. } = self.place(node, size)?;
        let bodies = self.bodies_near(node, &snapshot, hull, 0.0);
        let cache = &mut ObstacleCache::default();
        Ok(snapshot.with_surroundings(&bodies, cache, |it| it.has_room_for(hull)))
    }

    /// Returns the share of a walker's height that is in liquid.
    pub fn submersion(&self, node: &Node3D) -> ApiResult<f64> {
        let Placement { snapshot, hull, .. } = self.place(node, self.size)?;
        let feet = hull.center - DVec3::Y * hull.half.y;
        VoxelWorld::with(snapshot.node(), |world| {
            world.map().liquids().submersion(feet, 2.0 * hull.half.y).share.min(1.0)
        })
    }

    /// Finds a box of some size in the world, with its feet where a walker's node is.
    #[inline]
    fn place(&self, node: &Node3D, size: Vector3) -> ApiResult<Placement> {
        if !node.is_inside_tree() {
            return Err(ApiError::invalid("the walker is not in the tree"));
        }
        let world = self.world.upgrade().ok_or_else(|| ApiError::invalid("world is not set"))?;
        let position = api_error::point("its position", node.get_global_position())?;
        let mut snapshot = world.snapshot()?;
        let is_at = |space: &Space, last: LastMove| {
            let distance = last.feet.distance(space.in_cells(position));
            // If only the world has moved, a walker that stood on it rides along.
            let rides = || {
                self.floor.is_some()
                    && last.position.to_plain() == position
                    && distance * space.cell_size() < MAX_RIDE
            };
            distance < space.skin(position) / 2.0 || rides()
        };
        // Whatever has moved the walker may have moved the world too.
        if !self.last_move.is_some_and(|last| is_at(&snapshot.space, last)) {
            snapshot = world.renew()?;
        }
        let half = size.to_plain() / 2.0 / snapshot.space.cell_size();
        let mut hull = world::hull("size", &snapshot.space, position, half)?;
        let last = self.last_move.filter(|&last| is_at(&snapshot.space, last));
        hull.center = last.map_or(hull.center, |last| last.feet) + DVec3::Y * half.y;
        let is_known_free = last.is_some_and(|last| last.free_at == Some(snapshot.version()));
        Ok(Placement { snapshot, hull, is_known_free })
    }

    /// Returns the bodies in the blocking layers that are within some cells of a box.
    #[inline]
    fn bodies_near(
        &self,
        node: &Node3D,
        snapshot: &WorldSnapshot,
        hull: Hull,
        reach: f64,
    ) -> Obstacles {
        if self.blocking_layers == 0 {
            return Obstacles::default();
        }
        let query = BodyQuery {
            walker: node,
            world: snapshot.node(),
            space: &snapshot.space,
            layers: self.blocking_layers,
        };
        let half = hull.half + reach;
        query.obstacles_in(CellBox::covering(hull.center - half, hull.center + half))
    }
}
