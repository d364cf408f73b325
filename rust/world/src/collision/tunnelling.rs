//! Tunnelling correction: putting back a body that has passed through the ground.
//!
//! A collider has no thickness, and stops pushing a shape whose centre is behind it. So the path that a
//! body's core took in a physics step is swept through the cells themselves.

use glam::DVec3;
use quarry_voxel::CellBox;

use super::{Contact, Hull, MAX_COLLISION_DISTANCE, Mover};
use crate::map::Map;
use crate::transform::GridTransform;

/// No box that is swept here is more than twice this many cells a side.
const MAX_HALF: f64 = 4.0;
/// A body that is more than twice this many cells a side stays where it is buried.
const MAX_BURIED_HALF: f64 = 16.0;
/// No body gets colliders further than this many cells from its core.
const MAX_REACH: f64 = MAX_COLLISION_DISTANCE / 2.0;
/// An engine may push a body this many metres in a step, and give it no speed.
const MAX_NUDGE: f64 = 0.5;
/// The share of its speed that a body keeps when it meets a wall from outside.
const WALL_BOUNCE: f64 = 0.2;

/// A physics body at one moment, in global metres.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct BodySample {
    /// The low corner of the box around the body.
    pub low: DVec3,
    /// The size of that box.
    pub size: DVec3,
    /// The centre of the body's thickest shape.
    pub core: DVec3,
    /// The distance from the core to that shape's nearest side.
    pub radius: f64,
    /// In metres a second.
    pub velocity: DVec3,
    /// The most that the body's velocity and spin can move its core in a second.
    pub top_speed: f64,
}

impl BodySample {
    /// Returns the cells within `margin` metres of where the body goes in some time.
    pub fn cells_ahead(&self, grid: &GridTransform, margin: f64, seconds: f64) -> CellBox {
        let path = self.velocity * seconds;
        let low = self.low - margin + path.min(DVec3::ZERO);
        let cells = grid.cells_around(low, self.size + 2.0 * margin + path.abs());
        let core = grid.in_cells(self.core);
        cells.intersection(CellBox::covering(core - MAX_REACH, core + MAX_REACH))
    }

    /// Returns whether the body's speed can have taken it to `after` in some time. If not, the game put it there.
    pub fn can_reach(&self, after: &Self, seconds: f64) -> bool {
        let top_speed = self.top_speed.max(after.top_speed);
        self.core.distance(after.core) < 1.5 * top_speed * seconds + MAX_NUDGE
    }
}

/// How to put a body back, in global metres.
#[derive(Clone, Copy, Debug)]
pub struct Correction {
    /// How much of its path the body keeps, from 0 to 1.
    pub fraction: f64,
    /// What to add to the body's position.
    pub shift: DVec3,
    /// The body's new velocity. Usually it keeps its own, so that the next step bounces it.
    pub velocity: Option<DVec3>,
}

impl Correction {
    /// Returns the correction for a character that has passed into the ground. It ends clear of it.
    pub fn of_character(
        map: &mut Map,
        grid: &GridTransform,
        before: &BodySample,
        after: &BodySample,
    ) -> Option<Self> {
        let mut path = Path::new(map, grid, before, after);
        let core = path.sweep(before.core, DVec3::ZERO, path.motion)?;
        let half = before.size / 2.0;
        let whole = path.sweep(before.low + half, grid.reach_in_cells(half), path.motion);
        Some(path.back_to(whole.map_or(core.fraction, |it| it.fraction.min(core.fraction))))
    }

    /// Returns the correction for a body that ground has been put into. The engine would push it out
    /// through the floor, or leave it to fall through the hollow ground. A body that `is_upright` is
    /// tested from head to foot, and any other at its core.
    pub fn of_buried_body(
        map: &mut Map,
        grid: &GridTransform,
        body: &BodySample,
        is_upright: bool,
    ) -> Option<Self> {
        let skin = grid.skin(body.core);
        // A slim column around the core lies well within an upright body, whether that is round or square.
        let headroom = (body.core.y - body.low.y).min(body.low.y + body.size.y - body.core.y);
        let height = if is_upright { (headroom - body.radius).max(0.0) } else { 0.0 };
        let slim = DVec3::splat(body.radius / 4.0) + DVec3::Y * height;
        let core = Hull::new(grid.in_cells(body.core), grid.reach_in_cells(slim), skin);
        let half = body.size / 2.0;
        let whole = Hull::new(grid.in_cells(body.low + half), grid.reach_in_cells(half), skin);
        if whole.half.max_element() > MAX_BURIED_HALF {
            return None;
        }
        let free = Mover::default().unbury(map, core, whole)?;
        let shift = grid.vector_in_metres(free.center - whole.center);
        Some(Self { fraction: 1.0, shift, velocity: None })
    }

    /// Returns the correction for a body that has come through a world's wall from outside, where that has no collider. It bounces off.
    pub fn of_intruder(
        map: &Map,
        grid: &GridTransform,
        before: &BodySample,
        after: &BodySample,
    ) -> Option<Self> {
        let [from, to] = [before.core, after.core].map(|it| grid.in_cells(it));
        let [low, high] = [map.bounds().min, map.bounds().max].map(|it| it.as_dvec3());
        let gap = |point: DVec3| (point - point.clamp(low, high)).with_y(0.0);
        let outwards = gap(from).try_normalize().filter(|_| map.has_walls() && to.y > low.y)?;
        let is_against =
            gap(to).length() < before.radius / grid.cell_size() && (to - from).dot(outwards) < 0.0;
        let normal = grid.normal(outwards);
        is_against.then(|| Self {
            fraction: 0.0,
            shift: (before.core - after.core).project_onto_normalized(normal),
            velocity: Some(
                after.velocity
                    - (1.0 + WALL_BOUNCE) * after.velocity.project_onto_normalized(normal),
            ),
        })
    }

    /// Returns the correction for a rigid body that has passed too far into the ground.
    ///
    /// The body ends a little way in, or the engine would see no collision. If it began that far in,
    /// that was not enough, and it ends deeper.
    pub fn of_rigid_body(
        map: &mut Map,
        grid: &GridTransform,
        before: &BodySample,
        after: &BodySample,
    ) -> Option<Self> {
        let mut path = Path::new(map, grid, before, after);
        let radius = before.radius;
        let length = path.motion.length();
        let is_ahead = |fraction: &f64| fraction * length > 0.05 * radius;
        let core = path.sweep(before.core, DVec3::ZERO, path.motion);
        if let Some(contact) = core.filter(|it| !is_ahead(&it.fraction)) {
            // No depth was enough, so the body is lifted and stopped here.
            let normal = grid.normal(contact.normal);
            let above = path.sweep(before.core, DVec3::ZERO, normal * radius);
            let lift = normal * radius * above.map_or(1.0, |it| it.fraction / 2.0);
            let velocity = after.velocity - normal * after.velocity.dot(normal).min(0.0);
            let back = path.back_to(contact.fraction);
            return Some(Self { shift: back.shift + lift, velocity: Some(velocity), ..back });
        }
        // Returns when a box of some share of the body's radius first touches.
        let mut touch = |share: f64| {
            let half = DVec3::splat(share * radius / grid.cell_size());
            path.sweep(before.core, half, path.motion).map(|it| it.fraction).filter(is_ahead)
        };
        let deep = (length > radius / 2.0).then(|| touch(0.4)).flatten();
        let latest = deep.into_iter().chain(core.map(|it| it.fraction)).reduce(f64::min)?;
        let fraction = touch(0.9).map_or(latest, |shallow| shallow.min(latest));
        Some(path.back_to(fraction))
    }
}

/// The path of a body's core through one physics step.
struct Path<'a> {
    map: &'a mut Map,
    grid: &'a GridTransform,
    motion: DVec3,
    skin: f64,
    mover: Mover,
}

impl<'a> Path<'a> {
    fn new(
        map: &'a mut Map,
        grid: &'a GridTransform,
        before: &BodySample,
        after: &BodySample,
    ) -> Self {
        let motion = after.core - before.core;
        Self { map, grid, motion, skin: grid.skin(before.core), mover: Mover::default() }
    }

    /// Sweeps a box from a global point by a global motion. Half its size is in cells.
    fn sweep(&mut self, center: DVec3, half: DVec3, motion: DVec3) -> Option<Contact> {
        let hull =
            Hull::new(self.grid.in_cells(center), half.min(DVec3::splat(MAX_HALF)), self.skin);
        let contact = self.mover.sweep(self.map, hull, self.grid.vector_in_cells(motion));
        contact.filter(|it| it.normal != DVec3::ZERO)
    }

    fn back_to(&self, fraction: f64) -> Correction {
        Correction { fraction, shift: self.motion * (fraction - 1.0), velocity: None }
    }
}
