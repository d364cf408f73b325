//! The rules, one agent at a time, as anyone would first write them.

use glam::Vec3;
use quarry_flock::{STEP, Settings, tie_breaker};

/// Returns an agent's next position and velocity, and how many of the candidates are its
/// neighbours.
#[inline]
pub fn step(
    own: usize,
    candidates: impl Iterator<Item = usize>,
    positions: &[Vec3],
    velocities: &[Vec3],
    settings: &Settings,
    predator: Option<Vec3>,
) -> (Vec3, Vec3, u32) {
    let position = positions[own];
    let velocity = velocities[own];
    let radius = settings.perception_radius;
    let mut count = 0;
    let [mut offsets, mut headings, mut crowding] = [Vec3::ZERO; 3];
    candidates.for_each(|other| {
        let offset = positions[other] - position;
        let distance = offset.length_squared();
        if distance <= radius * radius && other != own {
            count += 1;
            offsets += offset;
            headings += velocities[other];
            if distance < radius * radius / 4.0 {
                crowding += offset
                    * (1.0 / (distance + radius * radius * 1e-6) - 4.0 / (radius * radius))
                        .max(0.0);
            }
        }
    });
    let limit = settings.max_acceleration;
    let tie_breaker = tie_breaker(own as u32);
    let mut force = Vec3::ZERO;
    if count > 0 {
        force +=
            ((tie_breaker * 0.01 - crowding) * settings.separation_weight).clamp_length_max(limit);
        force += ((headings / count as f32 - velocity) * settings.alignment_weight)
            .clamp_length_max(limit);
        force += (offsets / count as f32 * settings.cohesion_weight).clamp_length_max(limit);
    }
    let half = settings.size / 2.0;
    let margin = (settings.size / 4.0).min(Vec3::splat(settings.max_speed * 0.75));
    force += ((position.clamp(margin - half, half - margin) - position) / margin * limit)
        .clamp_length_max(limit);
    if let Some(away) = predator.map(|predator| position - predator) {
        let nearness = (1.0 - away.length() / settings.predator_radius).max(0.0);
        force += (away.normalize_or(tie_breaker.normalize()) * nearness * settings.predator_weight)
            .clamp_length_max(limit);
    }
    let velocity = velocity + force.clamp_length_max(limit) * STEP;
    let speed = velocity.length().max(settings.min_speed).min(settings.max_speed);
    let velocity = velocity.try_normalize().unwrap_or_else(|| tie_breaker.normalize()) * speed;
    let wanted = position + velocity * STEP;
    let position = wanted.clamp(-half, half);
    (
        position,
        Vec3::select(((wanted - position) * velocity).cmpgt(Vec3::ZERO), -velocity, velocity),
        count,
    )
}

/// Returns the rows of an agent's transform.
#[inline]
pub fn transform(position: Vec3, velocity: Vec3) -> [f32; 12] {
    let forward = velocity.normalize_or(Vec3::NEG_Z);
    let right = forward.cross(Vec3::Y).normalize_or(Vec3::X);
    let columns = [right, right.cross(forward), -forward, position];
    std::array::from_fn(|at| columns[at % 4][at / 4])
}
