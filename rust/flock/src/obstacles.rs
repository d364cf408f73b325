//! Steering clear of solid things, stopping at them, and getting out of them.

use glam::Vec3;

use crate::agents::{Agent, scatter};
use crate::{STEP, Settings};

/// Something that agents must stay out of, in their own space.
pub trait Obstacles {
    /// Whether a point is in it.
    fn is_solid(&mut self, point: Vec3) -> bool;

    /// The size of its smallest parts.
    fn grain(&self) -> f32;
}

/// Where an agent looks along its way, as shares of its sight.
const LOOKS: [f32; 3] = [0.25, 0.6, 1.0];
/// How hard it turns from the nearest of those, beside the most that one rule can give. Above 1, it outweighs them.
const URGENCY: f32 = 4.0;
/// How many grains it likes to keep from what it flies along.
const CLEARANCE: f32 = 2.0;
/// How many random places a buried agent tries, if there is no way out along an axis.
const LEAPS: u64 = 8;

const WAYS: [Vec3; 6] = [Vec3::Y, Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z, Vec3::NEG_Y];

/// How an agent steers clear of what is ahead, and of what is beside it. It looks to another side on each step.
pub fn avoidance(
    obstacles: &mut dyn Obstacles,
    agent: Agent,
    (settings, step): (&Settings, u64),
) -> Vec3 {
    let side = WAYS[((step + u64::from(agent.id)) % 6) as usize];
    let is_close = obstacles.is_solid(agent.position + side * CLEARANCE * obstacles.grain());
    turn(obstacles, agent, settings) - if is_close { side * URGENCY } else { Vec3::ZERO }
}

/// It looks twice as far ahead as it needs to turn in.
fn turn(obstacles: &mut dyn Obstacles, agent: Agent, settings: &Settings) -> Vec3 {
    let (speed, grain) = (agent.velocity.length(), obstacles.grain());
    let seconds = (2.0 * speed / settings.max_acceleration.max(1e-3)).min(3.0);
    let heading = agent.velocity.normalize_or_zero();
    let sight = heading * (speed * seconds + grain);
    let Some(share) =
        LOOKS.into_iter().find(|&share| obstacles.is_solid(agent.position + sight * share))
    else {
        return Vec3::ZERO;
    };
    let away = outwards(obstacles, agent.position + sight * share, heading, 2.0 * grain);
    // Braking alone would not turn it, since it cannot go slowly.
    let aside =
        (away + crate::whim(agent.id) * 0.2).reject_from_normalized(heading).normalize_or_zero();
    (away + aside) * (URGENCY * LOOKS[0] / share)
}

/// Towards the air that is within some distance of a solid point, or else back.
fn outwards(obstacles: &mut dyn Obstacles, point: Vec3, heading: Vec3, distance: f32) -> Vec3 {
    let open = WAYS.into_iter().filter(|&way| !obstacles.is_solid(point + way * distance));
    let away = open.sum::<Vec3>().normalize_or_zero();
    if away.dot(heading) < 0.0 { away } else { (away - heading).normalize_or(-heading) }
}

/// What becomes of an agent whose step has ended in something. `searches` counts down how many may still
/// look for a way out, which is dear.
pub fn stopped(
    obstacles: &mut dyn Obstacles,
    (before, after): (Agent, Agent),
    (settings, step): (&Settings, u64),
    searches: &mut usize,
) -> Agent {
    let (half, grain) = (settings.size / 2.0, obstacles.grain());
    let back = before.position.clamp(-half, half);
    if !obstacles.is_solid(back) {
        let heading = after.velocity.normalize_or_zero();
        let away =
            outwards(obstacles, after.position, heading, grain.max(after.velocity.length() * STEP));
        return Agent { position: back, velocity: after.velocity.reflect(away), ..after };
    } else if *searches == 0 {
        return after;
    }
    *searches -= 1;
    let distances =
        std::iter::successors(Some(grain), |distance| Some((distance * 1.4).max(distance + grain)));
    let distances = distances
        .take_while(|&distance| distance < 1.4 * settings.size.max_element() + grain)
        .take(40);
    let along_axes =
        distances.flat_map(|distance| WAYS.map(|way| (back + way * distance).clamp(-half, half)));
    let leaps = (0..LEAPS).map(|leap| scatter([step, after.id.into(), leap]) * half);
    along_axes.chain(leaps).find(|&place| !obstacles.is_solid(place)).map_or(after, |position| {
        let velocity = (position - back).normalize_or_zero() * after.velocity.length();
        Agent { position, velocity, ..after }
    })
}
