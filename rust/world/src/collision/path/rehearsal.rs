//! Following a found path in ticks as short as a game's, as the manual's follower does.

use glam::{DVec3, IVec3};
use rustc_hash::FxHashSet;

use super::moves::{Moves, Stance};
use crate::collision::Walker;

/// Speeds are in cells a tick, at 60 ticks a second.
const WALKING_SPEED: f64 = 4.0 / 60.0;
const CLIMBING_SPEED: f64 = 3.0 / 60.0;
const GRIP: f64 = 0.8 / 60.0;
const GRAVITY: f64 = 20.0 / 3600.0;
/// A move that takes more ticks than this, and as many again for each cell of height, has failed.
const MAX_TICKS: f64 = 60.0;
/// The follower heads for the next point once it is this near to one, sideways and in height.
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
        for (&from, &to) in path.iter().zip(&path[1..]) {
            let is_in_air = follower.is_some_and(|it| it.floor.is_none());
            let is_delicate = is_in_air || moves.is_delicate(from) || moves.is_delicate(to);
            if from.is_wet || to.is_wet || !is_delicate {
                follower = None;
                continue;
            }
            let at_rest = Walker { velocity: DVec3::ZERO, grip: GRIP, ..from.walker };
            follower = follow(moves, follower.unwrap_or(at_rest), from.feet, to.feet);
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

/// Steers a walker to a point, and returns it there if it arrives.
fn follow(moves: &mut Moves, mut walker: Walker, from: DVec3, to: DVec3) -> Option<Walker> {
    for _ in 0..(MAX_TICKS * (1.0 + (to.y - from.y).abs())) as usize {
        let way = to - (walker.hull.center - DVec3::Y * walker.hull.half.y);
        let level = way.with_y(0.0);
        let rise = match walker.is_on_climbable {
            true => way.y.clamp(-CLIMBING_SPEED, CLIMBING_SPEED),
            false => walker.velocity.y - GRAVITY,
        };
        moves.tick(&mut walker, level.clamp_length_max(WALKING_SPEED).with_y(rise));
        if level.length() < REACH[0] && way.y.abs() < REACH[1] {
            return Some(walker);
        }
    }
    None
}
