//! Following a found path in ticks as short as a game's, as the manual's follower does.

use glam::{DVec3, IVec3};
use rustc_hash::FxHashSet;

use super::moves::{Moves, Stance};
use crate::collision::Walker;

/// Speeds are in metres a tick, at 60 ticks a second.
const WALKING_SPEED: f64 = 4.0 / 60.0;
const CLIMBING_SPEED: f64 = 3.0 / 60.0;
const GRIP: f64 = 0.8 / 60.0;
const GRAVITY: f64 = 20.0 / 3600.0;
/// The least y of a floor's normal, for a walker with the default `floor_max_angle`.
const FLOOR_COSINE: f64 = 0.7;
/// A move that takes more ticks than this, and as many again for each metre of its length, has failed.
const MAX_TICKS: f64 = 45.0;
/// Larger cells are rehearsed as if a metre were this share of one, which bounds the ticks of a move.
const LEAST_METRE: f64 = 1.0 / 8.0;
/// The follower heads for the next point once it is within this many metres of one, sideways and in height.
const REACH: [f64; 2] = [0.05, 0.5];

/// The ends of each move that a follower could not make, in eighths of a cell.
#[derive(Default)]
pub struct FailedMoves(FxHashSet<[IVec3; 2]>);

impl FailedMoves {
    pub fn contains(&self, from: Stance, to: Stance) -> bool {
        self.0.contains(&ends(from, to))
    }

    /// Follows the delicate moves of a path, and records those that fail. Returns whether none did.
    pub fn rehearse(&mut self, moves: &mut Moves, path: &[Stance]) -> bool {
        let mut has_passed = true;
        let mut follower = None::<Walker>;
        let delicate = Vec::from_iter(path.iter().map(|&it| moves.is_delicate(it)));
        for (index, (&from, &to)) in path.iter().zip(&path[1..]).enumerate() {
            let is_in_air = follower.is_some_and(|it| it.floor.is_none());
            // The move before a delicate one counts too, since the follower may still be falling at its end.
            if !is_in_air && !delicate[index..].iter().take(3).any(|&it| it) {
                follower = None;
                continue;
            }
            let grip = GRIP * moves.options.metre.max(LEAST_METRE);
            let at_rest =
                Walker { velocity: DVec3::ZERO, grip, floor_cosine: FLOOR_COSINE, ..from.walker };
            let start = follower.unwrap_or(at_rest);
            follower = follow(moves, start, from.feet, to.feet).filter(|_| {
                !moves.has_shapes() || is_clear_of_corners(moves, start, from.feet, to.feet)
            });
            if follower.is_none() {
                self.0.insert(ends(from, to));
                has_passed = false;
            }
        }
        has_passed
    }
}

fn ends(from: Stance, to: Stance) -> [IVec3; 2] {
    [from, to].map(|it| (it.feet * 8.0).round().as_ivec3())
}

/// Returns whether a diagonal move also works from a little to either side. One that meets a corner
/// exactly slides off whichever way rounding decides.
fn is_clear_of_corners(moves: &mut Moves, walker: Walker, from: DVec3, to: DVec3) -> bool {
    let way = to - from;
    let is_straight = way.x.abs().min(way.z.abs()) < 0.25;
    let aside = DVec3::new(-way.z, 0.0, way.x).normalize_or_zero() * 4.0 * walker.hull.skin;
    let arrives = |offset: DVec3| {
        let walker = Walker { hull: walker.hull.moved(offset), is_free: false, ..walker };
        follow(moves, walker, from, to).is_some()
    };
    is_straight || [aside, -aside].into_iter().all(arrives)
}

/// Steers a walker to a point, and returns it there if it arrives.
fn follow(moves: &mut Moves, mut walker: Walker, from: DVec3, to: DVec3) -> Option<Walker> {
    let metre = moves.options.metre.max(LEAST_METRE);
    for _ in 0..(MAX_TICKS * (1.0 + from.distance(to) / metre)) as usize {
        let way = (to - (walker.hull.center - DVec3::Y * walker.hull.half.y)) / metre;
        let level = way.with_y(0.0);
        let swims = moves.submersion(walker.hull) > if way.y > 0.0 { 0.0 } else { 0.5 };
        let rise = match walker.is_on_climbable || swims {
            true => way.y.clamp(-CLIMBING_SPEED, CLIMBING_SPEED),
            false => walker.velocity.y / metre - GRAVITY,
        };
        moves.tick(&mut walker, level.clamp_length_max(WALKING_SPEED).with_y(rise) * metre);
        if level.length() < REACH[0] && way.y.abs() < REACH[1] {
            return Some(walker);
        }
    }
    None
}
