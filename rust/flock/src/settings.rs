//! A flock's settings, and their limits.

use glam::Vec3;

/// The most that a size, a radius or a position can be.
pub const MAX_LENGTH: f32 = 1e6;
/// The most that a speed, an acceleration or a weight can be.
pub const MAX_RATE: f32 = 1e4;
/// The most that each of a predator's coordinates can be.
pub const MAX_PREDATOR: f32 = 1e7;

/// The rules of a flock, in metres and seconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// The size of the volume, which is centred on the origin.
    pub size: Vec3,
    /// The distance within which other agents are an agent's neighbours.
    pub perception_radius: f32,
    /// How hard an agent steers away from neighbours within half of `perception_radius`.
    pub separation_weight: f32,
    /// How hard an agent steers towards its neighbours' mean velocity.
    pub alignment_weight: f32,
    /// How hard an agent steers towards its neighbours' mean position.
    pub cohesion_weight: f32,
    /// How hard an agent steers away from a predator that is right beside it.
    pub predator_weight: f32,
    /// The distance at which a predator's push has fallen to zero.
    pub predator_radius: f32,
    /// The lowest speed. It counts as no more than `max_speed`.
    pub min_speed: f32,
    /// The highest speed.
    pub max_speed: f32,
    /// The limit on each rule's acceleration, and on their sum.
    pub max_acceleration: f32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            size: Vec3::new(60.0, 30.0, 60.0),
            perception_radius: 3.0,
            separation_weight: 20.0,
            alignment_weight: 2.0,
            cohesion_weight: 2.0,
            predator_weight: 60.0,
            predator_radius: 10.0,
            min_speed: 4.0,
            max_speed: 8.0,
            max_acceleration: 20.0,
        }
    }
}

/// Why a flock refused a call.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum FlockError {
    /// A value is out of range: its name, the value, and the range's two ends.
    #[error("{0} is {1}, and must be from {2} to {3}")]
    Range(&'static str, f64, f32, f32),
    /// The numbers of positions and of velocities differ.
    #[error("there are {0} positions and {1} velocities, and there must be as many of each")]
    Mismatch(usize, usize),
    /// A step would take many seconds.
    #[error(
        "the flock is too crowded to step: lower count or perception_radius, or start it again in a larger size"
    )]
    Crowded,
}

pub fn within(name: &'static str, values: &[f32], [low, high]: [f32; 2]) -> Result<(), FlockError> {
    let outside = values.iter().find(|value| !(low..=high).contains(value));
    outside.map_or(Ok(()), |&value| Err(FlockError::Range(name, value.into(), low, high)))
}

impl Settings {
    /// Fails if a setting is negative, past its limit, or NaN.
    pub fn check(&self) -> Result<(), FlockError> {
        within("a side of size", &self.size.to_array(), [0.0, MAX_LENGTH])?;
        let others = [
            ("perception_radius", self.perception_radius, MAX_LENGTH),
            ("separation_weight", self.separation_weight, MAX_RATE),
            ("alignment_weight", self.alignment_weight, MAX_RATE),
            ("cohesion_weight", self.cohesion_weight, MAX_RATE),
            ("predator_weight", self.predator_weight, MAX_RATE),
            ("predator_radius", self.predator_radius, MAX_LENGTH),
            ("min_speed", self.min_speed, MAX_RATE),
            ("max_speed", self.max_speed, MAX_RATE),
            ("max_acceleration", self.max_acceleration, MAX_RATE),
        ];
        others.into_iter().try_for_each(|(name, value, limit)| within(name, &[value], [0.0, limit]))
    }
}
