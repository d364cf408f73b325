//! The moves of a path, each of which a real walker makes in a few long ticks.

use glam::{DVec2, DVec3, Vec3Swizzles};
use quarry_voxel::{CellBox, Style, cell_at};

use super::PathOptions;
use crate::collision::{Hull, ObstacleCache, Obstacles, Surroundings, Walker};
use crate::map::{Map, MapReader};

/// How many cells the walker goes in a tick among blocks. On smooth ground it is half as many.
const STRIDE: f64 = 0.5;
/// A move that has not arrived after this many ticks is blocked.
const MAX_TICKS: usize = 10;
/// For each cell that it goes through the air, it falls this many more in a tick.
const FALL: f64 = 0.6;
/// How near to its end a move must come, in cells.
const ARRIVAL: f64 = 0.02;
/// The least y of a floor's normal. That is 43 degrees, a little less than a walker manages.
const FLOOR_COSINE: f64 = 0.731;
/// The y of the normal of a slope that is nearly too steep.
const STEEP_COSINE: f64 = 0.85;
/// How many cells an end of a path may drop to the ground, or be lifted out of it.
const MAX_SETTLING: f64 = 256.0;
const MAX_ESCAPE: f64 = 1.5;

/// A walker at rest.
#[derive(Clone, Copy)]
pub struct Stance {
    pub feet: DVec3,
    /// Whether it swims or is on a ladder, and so can go straight up and down.
    pub moves_vertically: bool,
    /// Whether its feet are in liquid.
    pub is_wet: bool,
    is_swimming: bool,
    pub walker: Walker,
}

pub struct Moves<'a> {
    map: &'a mut Map,
    reader: MapReader,
    cache: ObstacleCache,
    skin: f64,
    pub options: PathOptions,
}

impl<'a> Moves<'a> {
    pub fn new(map: &'a mut Map, skin: f64, options: PathOptions) -> Self {
        Self { reader: MapReader::new(map), map, cache: ObstacleCache::default(), skin, options }
    }

    pub fn tick(&mut self, walker: &mut Walker, motion: DVec3) {
        walker.velocity = motion;
        let fetch = &mut |at| Some(self.map.share(at));
        let bodies = &Obstacles::default();
        walker.walk(
            1.0,
            Surroundings { reader: &self.reader, fetch, bodies, cache: &mut self.cache },
        );
    }

    pub fn has_shapes(&self) -> bool {
        self.map.blocks().has_shapes()
    }

    fn is_smooth(&self) -> bool {
        self.map.style() == Style::Smooth
    }

    /// Returns whether the length of a walker's ticks can matter: in liquid, on a ladder, a steep slope or a shaped block,
    /// and on any smooth ground whose cells are much wider than it is.
    pub fn is_delicate(&mut self, stance: Stance) -> bool {
        let is_on_shape = self.has_shapes()
            && [-0.75, -0.05, 0.5].into_iter().any(|y| {
                let type_id = self.map.cell(cell_at(stance.feet + DVec3::Y * y)).type_id();
                self.map.blocks().is_shaped(type_id)
            });
        // The ends of a move say little of the ground between them, if that is far longer than the walker.
        let is_small = self.is_smooth() && self.options.size.xz().min_element() < 0.5;
        is_on_shape
            || is_small
            || stance.is_wet
            || stance.walker.is_on_climbable
            || stance.walker.floor.is_some_and(|it| it.y < STEEP_COSINE)
    }

    /// Returns whether a walker can stay where it is. One that holds on to a slope only while it heads uphill cannot.
    fn can_rest(&mut self, stance: Stance) -> bool {
        let mut walker = stance.walker;
        if self.is_smooth() && !stance.moves_vertically {
            self.tick(&mut walker, DVec3::NEG_Y * STRIDE);
        }
        walker.hull.center.distance(stance.walker.hull.center) < ARRIVAL
    }

    /// Returns the share of a walker's height that is in liquid.
    pub fn submersion(&mut self, Hull { center, half, .. }: Hull) -> f64 {
        if !self.map.blocks().has_liquids() {
            return 0.0;
        }
        self.map.liquids().submersion(center - DVec3::Y * half.y, 2.0 * half.y).share
    }

    fn is_liquid_at(&mut self, point: DVec3) -> bool {
        self.map.blocks().has_liquids() && self.map.liquids().sample(point).is_some()
    }

    /// Puts a walker's feet at a point, and lets it fall.
    pub fn settle(&mut self, feet: DVec3) -> Option<Stance> {
        let half = self.options.size / 2.0;
        let mut walker = Walker {
            step_height: self.options.step_height,
            floor_cosine: FLOOR_COSINE,
            max_escape: MAX_ESCAPE.max(half.x.max(half.z)),
            ..Walker::new(Hull::new(feet + DVec3::Y * half.y, half, self.skin))
        };
        let world = self.map.bounds();
        CellBox::new(world.min, world.max.with_y(i32::MAX)).contains(cell_at(feet)).then_some(())?;
        self.tick(&mut walker, DVec3::ZERO);
        walker.is_free.then_some(())?;
        self.fall(walker, MAX_SETTLING)
    }

    /// Lets a walker fall no further than some depth, onto a floor, a ladder or liquid that it can swim in.
    fn fall(&mut self, mut walker: Walker, depth: f64) -> Option<Stance> {
        let lowest = walker.hull.center.y - depth - ARRIVAL;
        loop {
            let Hull { center, half, .. } = walker.hull;
            let is_swimming = self.is_liquid_at(center);
            let is_climbing = walker.is_on_climbable && self.options.can_climb;
            if center.y < lowest || is_swimming && !self.options.can_swim {
                return None;
            } else if is_swimming || is_climbing || walker.floor.is_some() {
                let feet = center - DVec3::Y * half.y;
                let is_wet = is_swimming || self.is_liquid_at(feet + DVec3::Y * 0.05);
                return Some(Stance {
                    feet,
                    moves_vertically: is_swimming || is_climbing,
                    is_wet,
                    is_swimming,
                    walker,
                });
            }
            self.tick(&mut walker, DVec3::NEG_Y * STRIDE);
            (walker.hull.center.y < center.y || walker.floor.is_some()).then_some(())?;
        }
    }

    /// Goes straight towards a place, and returns the walker there if nothing has stopped it.
    fn approach(&mut self, mut walker: Walker, place: DVec2) -> Option<Walker> {
        let mut last = DVec3::NAN;
        let mut drop = 0.0;
        for _ in 0..MAX_TICKS {
            let left = place - walker.hull.center.xz();
            if left.length() < ARRIVAL {
                return Some(walker);
            }
            // Sliding round a corner may get there too, but less surely.
            let before = std::mem::replace(&mut last, walker.hull.center);
            let is_stuck = before.distance(last) < ARRIVAL
                || (last - before).xz().perp_dot(left).abs() > ARRIVAL;
            (!is_stuck).then_some(())?;
            let motion =
                left.clamp_length_max(if self.is_smooth() { STRIDE / 2.0 } else { STRIDE });
            let was_on_floor = walker.floor.is_some();
            self.tick(&mut walker, DVec3::new(motion.x, 0.0, motion.y));
            // It must not fly on over a gap.
            if (was_on_floor || drop > 0.0) && walker.floor.is_none() && !walker.is_on_climbable {
                drop += FALL * motion.length();
                self.tick(&mut walker, DVec3::NEG_Y * drop);
            }
        }
        None
    }

    /// Walks or swims to a place, and falls there.
    pub fn walk(&mut self, from: Stance, place: DVec2) -> Option<Stance> {
        let mut arrived = self.approach(from.walker, place);
        if arrived.is_none() && from.is_swimming && !self.is_liquid_at(from.feet + DVec3::Y * 2.0) {
            // A swimmer gets onto a bank that is no higher than the liquid's cell.
            let mut lifted = from.walker;
            let top = (from.walker.hull.center.y).floor() + 1.0 + ARRIVAL;
            self.tick(&mut lifted, DVec3::Y * (top - from.feet.y));
            arrived = self.approach(lifted, place);
        }
        let walker = arrived?;
        let rise = walker.hull.center.y - from.walker.hull.center.y;
        let has_climbed = walker.is_on_climbable || from.walker.is_on_climbable;
        (self.options.can_climb || !has_climbed || rise <= self.options.step_height + ARRIVAL)
            .then_some(())?;
        let to = self.fall(walker, (self.options.max_drop + rise).max(0.0))?;
        (to.feet.xz().distance(place) < 4.0 * ARRIVAL && self.can_rest(to)).then_some(to)
    }

    /// Climbs or swims one cell up or down.
    pub fn climb(&mut self, from: Stance, way: f64) -> Option<Stance> {
        let mut walker = from.walker;
        self.tick(&mut walker, DVec3::Y * way);
        self.fall(walker, if way < 0.0 { self.options.max_drop } else { 1.0 })
    }

    /// Returns where a walker ends if it can get to a point that is near.
    pub fn arrive(&mut self, from: Stance, goal: DVec3) -> Option<Stance> {
        let to = self.walk(from, goal.xz())?;
        let tolerance = if to.moves_vertically { 1.0 } else { 0.25 };
        ((to.feet.y - goal.y).abs() <= tolerance).then_some(Stance { feet: goal, ..to })
    }
}
