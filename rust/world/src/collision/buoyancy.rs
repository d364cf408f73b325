//! What liquid does to a rigid body: it lifts it, slows it, and carries it along.
//!
//! A body is taken as the eight equal parts of its box. The forces are solved for the end of the tick, and the liquid
//! that a body drags along adds to its mass. So even a balloon comes to rest, where plain forces would fling it.

use glam::{DAffine3, DVec3, IVec3};
use quarry_voxel::CellBox;

use crate::map::{Map, Submersion};
use crate::transform::GridTransform;

/// The drag on a body at low speeds, for each kilogram of liquid that it displaces, in 1/s.
const DRAG: f64 = 2.0;
/// What each metre a second adds to that, over the body's size in metres.
const FAST_DRAG: f64 = 0.5;
/// The share of the displaced liquid that moves with a body.
const ADDED_MASS: f64 = 0.5;
/// A body that moves and turns more slowly than this, in metres and radians a second, is at rest. It is more than the
/// jolt of losing its lift, and less than the slowest that a heavy body sinks.
const RESTING_SPEED: f64 = 0.25;
/// The most cells of height over which one part's submersion is measured.
const MAX_PART_HEIGHT: f64 = 32.0;

/// A rigid body, in global metres and kilograms.
#[derive(Clone, Copy, Debug)]
pub struct FloatingBody {
    /// Takes the cube from -1/2 to 1/2 to the box around the body's shapes.
    pub hull: DAffine3,
    /// The volume of those shapes.
    pub volume: f64,
    /// The body's mass.
    pub mass: f64,
    /// The way from its centre of mass to the centre of its box.
    pub offset: DVec3,
    /// The acceleration of gravity on the body.
    pub gravity: DVec3,
    /// The body's velocity.
    pub velocity: DVec3,
    /// The body's spin, in radians a second.
    pub angular_velocity: DVec3,
}

/// What to apply to a body for one tick.
#[derive(Clone, Copy, Debug)]
pub struct Buoyancy {
    /// The force on its centre of mass.
    pub force: DVec3,
    /// The torque about that.
    pub torque: DVec3,
    /// Whether that would move it if it were resting on the bottom.
    pub stirs: bool,
    /// Whether it lies still on the bottom. Any force would then keep Jolt from putting it to sleep.
    pub has_settled: bool,
}

/// Returns whether a box of cells may have liquid. This loads nothing.
pub fn may_be_wet(map: &Map, cells: CellBox) -> bool {
    // A vast body would take long to check, and is looked at in any case.
    cells.chunks().volume() > 64
        || cells.chunks().iter().any(|at| map.loaded_chunk(at).is_some_and(|it| it.has_liquid()))
}

impl FloatingBody {
    /// Returns what liquid does to the body over a tick of some seconds, if it is in any.
    pub fn buoyancy(&self, map: &mut Map, space: &GridTransform, seconds: f64) -> Option<Buoyancy> {
        // It is measured where it would be after the tick. Otherwise a very light body would hop on the surface.
        let drift = (self.velocity + self.gravity * seconds) * seconds;
        let in_cells = space.to_cells * DAffine3::from_translation(drift) * self.hull;
        let part_height =
            (in_cells.matrix3.row(1).abs().element_sum() / 2.0).clamp(1e-3, MAX_PART_HEIGHT);
        let mut displaced = 0.0;
        // Those parts' share of the body that the surface cuts, by the liquid's mass.
        let mut at_surface = 0.0;
        // What it would displace if it were all under.
        let mut capacity = 0.0;
        let mut moment = DVec3::ZERO;
        let mut wet_cell = None;
        let mut liquids = map.liquids();
        for corner in CellBox::sized(IVec3::ZERO, IVec3::splat(2)).iter() {
            let offset = (corner.as_dvec3() - 0.5) / 2.0;
            let foot = in_cells.transform_point3(offset) - DVec3::Y * part_height / 2.0;
            let Submersion { share, cell: Some(cell) } = liquids.submersion(foot, part_height)
            else {
                continue;
            };
            let whole = liquids.flow(cell).map_or(0.0, |it| it.density) * self.volume / 8.0;
            displaced += whole * share;
            capacity = f64::max(capacity, 8.0 * whole);
            at_surface += if share < 0.999 { whole } else { 0.0 };
            // The wet end of a part is its lower one.
            let sunk = space.vector_in_metres(DVec3::Y * part_height * (share - 1.0) / 2.0);
            moment += (self.offset + self.hull.transform_vector3(offset) + sunk) * whole * share;
            wet_cell = Some(cell);
        }
        let current =
            space.vector_in_metres(liquids.velocity(wet_cell.filter(|_| displaced > 0.0)?));

        let sides = DVec3::from_array([0, 1, 2].map(|axis| self.hull.matrix3.col(axis).length()));
        let slip = current - self.velocity;
        let drag = displaced * (DRAG + FAST_DRAG * slip.length() / self.volume.cbrt());
        let stiffness = at_surface * self.gravity.length() / (part_height * space.cell_size());
        let inertia = self.mass + ADDED_MASS * displaced + seconds * (drag + seconds * stiffness);
        let acceleration = (self.gravity * (self.mass - displaced) + slip * drag) / inertia;

        let lift_torque = moment.cross(-self.gravity);
        let torque = (0..3).map(|axis| {
            let direction = self.hull.matrix3.col(axis).normalize_or_zero();
            let gyration = (sides.length_squared() - sides[axis] * sides[axis]) / 12.0;
            let net = direction.dot(lift_torque - self.angular_velocity * drag * gyration);
            direction * net * self.mass / inertia
        });
        let stirs = displaced > 0.9 * self.mass || current != DVec3::ZERO;
        let speed = self.velocity.length() + self.angular_velocity.length();
        Some(Buoyancy {
            force: (acceleration - self.gravity) * self.mass,
            torque: torque.sum(),
            stirs,
            has_settled: !stirs && capacity < self.mass && speed < RESTING_SPEED,
        })
    }
}
