//! Getting a box out of the ground that it overlaps.

use glam::{DVec3, IVec3};

use super::obstacle::Hull;
use super::sweep::SweepContext;

/// How often a box is pushed out of its deepest overlap, before free space is searched for.
const MAX_PUSHES: usize = 6;
/// A buried box gets out sideways if that is within this many cells, and otherwise upwards.
const SIDEWAYS_ESCAPE: f64 = 4.0;

/// Returns the box after it has been pushed out of what it overlaps, or else moved to the nearest free
/// space. Returns `None` if that is more than `max_distance` cells away.
pub fn escape(context: &mut SweepContext, start: Hull, max_distance: f64) -> Option<Hull> {
    let mut pushed = start;
    for _ in 0..MAX_PUSHES {
        let Some((normal, depth)) = context.overlap(pushed) else { break };
        pushed = pushed.moved(normal * (depth + pushed.skin));
    }
    let is_near =
        |hull: Hull| hull.center.distance(start.center) <= max_distance + 2.0 * start.skin;
    if is_near(pushed) && context.is_within_walls(pushed, start) && context.is_free(pushed) {
        return Some(pushed);
    }
    let ways = [IVec3::Y, IVec3::X, IVec3::NEG_X, IVec3::Z, IVec3::NEG_Z].map(DVec3::from);
    // Above the world there is always room.
    let distances = (1..).map(|halves| f64::from(halves) / 2.0);
    for distance in distances.take_while(|distance| distance - 0.5 < max_distance) {
        for &way in &ways[..if distance <= SIDEWAYS_ESCAPE { ways.len() } else { 1 }] {
            let hull = start.moved(way * distance);
            if context.is_within_walls(hull, start) && context.is_free(hull) {
                let back = context.sweep(hull, way * -0.5).map_or(1.0, |it| it.fraction);
                let hull = hull.moved(way * -0.5 * back);
                if is_near(hull) {
                    return Some(hull);
                }
            }
        }
    }
    None
}
