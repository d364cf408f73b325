//! Steering clear of solid things, stopping at them, and getting out of them.

use glam::Vec3;

use crate::agents::{Agent, random_point};
use crate::{STEP, Settings};

/// Something that agents must stay out of, in their own space.
pub trait Obstacles {
    /// Returns whether a point is inside an obstacle.
    fn is_solid(&mut self, point: Vec3) -> bool;

    /// Returns the size of the obstacles' smallest features.
    fn resolution(&self) -> f32;
}

/// The points that an agent probes ahead, as fractions of its look-ahead distance.
const PROBES: [f32; 3] = [0.25, 0.6, 1.0];
/// How hard an agent turns from a hit at the nearest probe, relative to the most that one rule can
/// give. Above 1, it outweighs the rules.
const URGENCY: f32 = 4.0;
/// The distance that an agent keeps from a surface it flies along, in units of
/// [`Obstacles::resolution`].
const CLEARANCE: f32 = 2.0;
/// How many random places a buried agent tries, if there is no way out along an axis.
const RANDOM_ESCAPES: u64 = 8;

const DIRECTIONS: [Vec3; 6] = [Vec3::Y, Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z, Vec3::NEG_Y];

/// Returns the steering that keeps an agent clear of what is ahead and beside it. It probes a
/// different side on each step.
pub fn avoidance(
    obstacles: &mut dyn Obstacles,
    agent: Agent,
    settings: &Settings,
    step: u64,
) -> Vec3 {
    let side = DIRECTIONS[((step + u64::from(agent.id)) % 6) as usize];
    let is_close = obstacles.is_solid(agent.position + side * CLEARANCE * obstacles.resolution());
    turn(obstacles, agent, settings) - if is_close { side * URGENCY } else { Vec3::ZERO }
}

/// Returns the steering away from obstacles ahead, probing twice as far as the agent needs to turn.
fn turn(obstacles: &mut dyn Obstacles, agent: Agent, settings: &Settings) -> Vec3 {
    let speed = agent.velocity.length();
    let resolution = obstacles.resolution();
    let seconds = (2.0 * speed / settings.max_acceleration.max(1e-3)).min(3.0);
    let heading = agent.velocity.normalize_or_zero();
    let sight = heading * (speed * seconds + resolution);
    let Some(share) =
        PROBES.into_iter().find(|&share| obstacles.is_solid(agent.position + sight * share))
    else {
        return Vec3::ZERO;
    };
    let away = outwards(obstacles, agent.position + sight * share, heading, 2.0 * resolution);
    // Braking alone would not turn the agent, since it has a minimum speed.
    let aside = (away + crate::tie_breaker(agent.id) * 0.2)
        .reject_from_normalized(heading)
        .normalize_or_zero();
    (away + aside) * (URGENCY * PROBES[0] / share)
}

/// Returns the direction from a solid point towards the open space within `distance`, or else
/// backwards.
fn outwards(obstacles: &mut dyn Obstacles, point: Vec3, heading: Vec3, distance: f32) -> Vec3 {
    let open = DIRECTIONS
        .into_iter()
        .filter(|&direction| !obstacles.is_solid(point + direction * distance));
    let away = open.sum::<Vec3>().normalize_or_zero();
    if away.dot(heading) < 0.0 { away } else { (away - heading).normalize_or(-heading) }
}

/// Resolves a step that ended inside an obstacle: the agent bounces, or searches for a way out.
/// `searches` counts down how many agents may still search, which is expensive.
pub fn resolve_collision(
    obstacles: &mut dyn Obstacles,
    before: Agent,
    after: Agent,
    settings: &Settings,
    step: u64,
    searches: &mut usize,
) -> Agent {
    let half = settings.size / 2.0;
    let resolution = obstacles.resolution();
    let back = before.position.clamp(-half, half);
    if !obstacles.is_solid(back) {
        let heading = after.velocity.normalize_or_zero();
        let away = outwards(
            obstacles,
            after.position,
            heading,
            resolution.max(after.velocity.length() * STEP),
        );
        return Agent { position: back, velocity: after.velocity.reflect(away), ..after };
    } else if *searches == 0 {
        return after;
    }
    *searches -= 1;
    let distances = std::iter::successors(Some(resolution), |distance| {
        Some((distance * 1.4).max(distance + resolution))
    });
    let distances = distances
        .take_while(|&distance| distance < 1.4 * settings.size.max_element() + resolution)
        .take(40);
    let along_axes = distances.flat_map(|distance| {
        DIRECTIONS.map(|direction| (back + direction * distance).clamp(-half, half))
    });
    let random_places =
        (0..RANDOM_ESCAPES).map(|attempt| random_point([step, after.id.into(), attempt]) * half);
    along_axes.chain(random_places).find(|&place| !obstacles.is_solid(place)).map_or(
        after,
        |position| {
            let velocity = (position - back).normalize_or_zero() * after.velocity.length();
            Agent { position, velocity, ..after }
        },
    )
}
