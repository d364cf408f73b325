//! What a flock can be told, and the limits of that.

use glam::Vec3;

/// The most that a size, a radius or a position can be.
pub const MAX_LENGTH: f32 = 1e6;
/// The same for a speed, an acceleration or a weight.
pub const MAX_RATE: f32 = 1e4;
/// And for each of a predator's coordinates.
pub const MAX_PREDATOR: f32 = 1e7;

/// The rules of a flock, in metres and seconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// Of the volume, which is centred on the origin.
    pub size: Vec3,
    /// Others within this are an agent's neighbours.
    pub perception_radius: f32,
    /// How hard it steers away from those within half of that.
    pub separation_weight: f32,
    /// How hard towards their mean velocity.
    pub alignment_weight: f32,
    /// How hard towards their mean position.
    pub cohesion_weight: f32,
    /// How hard away from a predator that is right beside it.
    pub predator_weight: f32,
    /// The distance at which that has fallen to nothing.
    pub predator_radius: f32,
    /// It counts as no more than the next.
    pub min_speed: f32,
    /// The most speed.
    pub max_speed: f32,
    /// The most that each rule gives, and all together.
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

/// Why a flock has not done as it was told.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    /// A name, its value, and the range that it must be in.
    #[error("{0} is {1}, and must be from {2} to {3}")]
    Range(&'static str, f64, f32, f32),
    /// How many positions there are, and how many velocities.
    #[error("there are {0} positions and {1} velocities, and there must be as many of each")]
    Mismatch(usize, usize),
    /// A step would take many seconds.
    #[error(
        "the flock is too crowded to step: lower count or perception_radius, or start it again in a larger size"
    )]
    Crowded,
}

pub fn within(name: &'static str, values: &[f32], [low, high]: [f32; 2]) -> Result<(), Refusal> {
    let outside = values.iter().find(|value| !(low..=high).contains(value));
    outside.map_or(Ok(()), |&value| Err(Refusal::Range(name, value.into(), low, high)))
}

impl Settings {
    /// Fails if one is negative, past its limit, or no number.
    pub fn check(&self) -> Result<(), Refusal> {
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
