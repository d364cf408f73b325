//! One tick of a character's movement: along the ground, then up or down, and then back onto the ground.

use glam::{DVec3, IVec3};

use super::escape::escape;
use super::obstacle::{Hull, Obstacles};
use super::sweep::{ObstacleCache, SweepContext};
use crate::map::{MapReader, SharedChunk};

/// How often one motion may be deflected.
const MAX_SLIDES: usize = 6;
/// A step may be this many cells too high, so that one of exactly the step height is taken.
const STEP_SLACK: f64 = 0.05;
/// How far ahead, in cells, the top of a step is looked for. A smooth one has a sloping front.
const TREAD: f64 = 1.0;
/// How many cells higher than its own top a full cell of smooth ground can bulge.
const BULGE: f64 = 0.3;
/// A character that walks into something climbable rises by this share of the motion that it loses.
const CLIMB_SHARE: f64 = 0.6;

/// A character. Lengths are in cells, and y is up.
#[derive(Clone, Copy, Debug)]
pub struct Walker {
    /// The character's box.
    pub hull: Hull,
    /// In cells a second. A collision removes the part that leads into the obstacle.
    pub velocity: DVec3,
    /// How high a step the character walks up and down.
    pub step_height: f64,
    /// The least y that the normal of a floor has.
    pub floor_cosine: f64,
    /// How far the character may be moved to get it out of the ground.
    pub max_escape: f64,
    /// On something climbable, a slower descent than this is taken for gravity, and does not move the character.
    pub grip: f64,
    /// The normal of the floor that the character stands on.
    pub floor: Option<DVec3>,
    /// Whether the character is known to overlap nothing: neither it nor the cells have changed since its last tick.
    pub is_free: bool,
    /// Whether the last tick ended in or against a climbable cell.
    pub is_on_climbable: bool,
    /// Whether the last tick met anything.
    pub has_collided: bool,
}

/// What a walker moves among.
pub struct Surroundings<'a> {
    /// The cells.
    pub reader: &'a MapReader,
    /// Gets a chunk that the reader lacks.
    pub fetch: &'a mut dyn FnMut(IVec3) -> Option<SharedChunk>,
    /// The physics bodies that stop the walker.
    pub bodies: &'a Obstacles,
    /// Each walker keeps its own from tick to tick.
    pub cache: &'a mut ObstacleCache,
}

impl Surroundings<'_> {
    #[inline]
    fn with_context<T>(self, work: impl FnOnce(&mut SweepContext) -> T) -> T {
        let Self { reader, fetch, bodies, cache } = self;
        let style = reader.style();
        let add =
            &mut |grid: &mut _, at| _ = reader.read(at, || fetch(at), |it| it.add_to(grid, style));
        let result = work(&mut SweepContext {
            style,
            world: reader.bounds(),
            has_walls: reader.has_walls(),
            add,
            bodies,
            cache,
        });
        cache.trim();
        result
    }

    /// Returns whether a box overlaps nothing.
    pub fn has_room_for(self, hull: Hull) -> bool {
        self.cache.invalidate();
        self.with_context(|context| context.is_free(hull))
    }
}

impl Walker {
    /// Returns a character at rest with this box, which takes no steps and gets out of any ground.
    pub fn new(hull: Hull) -> Self {
        Self {
            hull,
            velocity: DVec3::ZERO,
            step_height: 0.0,
            floor_cosine: std::f64::consts::FRAC_1_SQRT_2,
            max_escape: f64::INFINITY,
            grip: 0.0,
            floor: None,
            is_free: false,
            is_on_climbable: false,
            has_collided: false,
        }
    }

    /// Moves the character by its velocity for some time.
    pub fn walk(&mut self, seconds: f64, surroundings: Surroundings) {
        if !self.is_free {
            surroundings.cache.invalidate();
        }
        surroundings.with_context(|context| {
            // List enough obstacles for a usual tick, so that the cells are read once.
            let usual = Hull { half: self.hull.half + DVec3::Y * 0.3, ..self.hull };
            context.cover(usual, (self.velocity * seconds).clamp_length_max(1.0));
            // Bodies move by themselves, and may have come into the character.
            if !self.is_free || !context.bodies.is_empty() {
                let escaped = escape(context, self.hull, self.max_escape);
                self.hull = escaped.unwrap_or(self.hull);
                self.is_free = escaped.is_some();
                self.is_on_climbable = context.touches_climbable(self.hull);
            }
            // Smooth ground is hollow, so nothing would stop a character that stays under it.
            if !self.is_free && context.is_buried(self.hull) {
                self.velocity = DVec3::ZERO;
                self.has_collided = true;
                return;
            }
            self.tick(context, seconds);
            self.is_on_climbable = context.touches_climbable(self.hull);
            if self.is_on_climbable {
                self.velocity.y = self.velocity.y.max(0.0);
            }
        });
    }

    fn tick(&mut self, context: &mut SweepContext, seconds: f64) {
        if self.is_on_climbable && (-self.grip..0.0).contains(&self.velocity.y) {
            self.velocity.y = 0.0;
        }
        let motion = self.velocity * seconds;
        let is_grounded = self.floor.take().is_some() && motion.y <= 0.0;
        self.has_collided = false;

        let start = *self;
        let level = motion.with_y(0.0);
        let is_blocked = self.slide_horizontally(context, level);
        if is_blocked && is_grounded && self.step_height > 0.0 {
            let progress = |walker: &Self| (walker.hull.center - start.hull.center).dot(level);
            let is_further =
                |it: &Self| progress(it) > progress(self) + 0.01 * level.length_squared();
            if let Some(stepped) = start.step_up(context, level).filter(is_further) {
                *self = stepped;
                return;
            }
        }
        self.floor = None;
        if is_blocked && self.is_on_climbable && motion.y >= 0.0 {
            let lost = level.distance((self.hull.center - start.hull.center).with_y(0.0));
            // Brushing past a ladder is no wish to climb it.
            if lost > level.length() / 2.0 {
                return self.fall(context, motion.y.max(lost * CLIMB_SHARE));
            }
        }
        // It snaps down as far as the steepest floor drops away in this tick, or a step.
        let slope = level.length() * (self.floor_cosine.max(0.1).powi(-2) - 1.0).sqrt();
        let depth = slope.max(self.step_height) + STEP_SLACK;
        if let Some(landed) = is_grounded.then(|| self.land(context, depth, level)).flatten() {
            *self = landed;
        } else if let Some(held) =
            is_grounded.then(|| self.cling_to_slope(context, level)).flatten()
        {
            *self = held;
        } else if motion.y <= 0.0 {
            // With no gravity at all, it still finds a floor that it is touching.
            let touch = 2.0 * self.hull.skin;
            *self = self.land(context, touch, DVec3::ZERO).unwrap_or(*self);
        }
        if self.floor.is_none() {
            self.fall(context, motion.y);
        }
    }

    /// Drops onto a floor within some depth. The sloping front of a step will do, if a little further
    /// along there is such a floor.
    fn land(self, context: &mut SweepContext, depth: f64, along: DVec3) -> Option<Self> {
        let mut near = self;
        let mut normal = near.advance(context, DVec3::NEG_Y * depth).1?;
        if !self.is_floor(normal) {
            let mut far = self;
            far.slide_horizontally(context, along.try_normalize()? * TREAD);
            normal =
                far.advance(context, DVec3::NEG_Y * depth).1.filter(|&it| self.is_floor(it))?;
        }
        Some(Self { floor: Some(normal), velocity: near.velocity.with_y(0.0), ..near })
    }

    /// Keeps the character where a floor has just become too steep, while it heads uphill. Sliding back and
    /// climbing again would shake it.
    fn cling_to_slope(mut self, context: &mut SweepContext, along: DVec3) -> Option<Self> {
        let normal = self.advance(context, DVec3::NEG_Y * STEP_SLACK).1?;
        let held = Self { floor: Some(normal), velocity: self.velocity.with_y(0.0), ..self };
        (normal.dot(along) < 0.0).then_some(held)
    }

    fn is_floor(&self, normal: DVec3) -> bool {
        normal.y >= self.floor_cosine
    }

    /// Moves until it meets something. Returns the fraction of the motion that is left, and the contact's normal.
    fn advance(&mut self, context: &mut SweepContext, motion: DVec3) -> (f64, Option<DVec3>) {
        let contact = context.sweep(self.hull, motion);
        let fraction = contact.map_or(1.0, |it| it.fraction);
        self.hull = self.hull.moved(motion * fraction);
        let normal = contact.map(|it| it.normal).filter(|&normal| normal != DVec3::ZERO);
        self.has_collided |= normal.is_some();
        (1.0 - fraction, normal)
    }

    /// Goes up floors with no change of course, and along walls. Returns whether it met a wall.
    fn slide_horizontally(&mut self, context: &mut SweepContext, wanted: DVec3) -> bool {
        let mut level = wanted;
        let mut slope = DVec3::ZERO;
        let mut last_wall = None::<DVec3>;
        for _ in 0..MAX_SLIDES {
            let rise = level.dot(slope).max(0.0);
            let (left, Some(normal)) = self.advance(context, level.with_y(rise)) else { break };
            level *= left;
            if self.is_floor(normal) {
                slope = -normal.with_y(0.0) / normal.y;
                continue;
            }
            // On its way uphill, a ceiling is in its way as a wall is.
            let wall = normal.with_y(0.0) + if rise > 0.0 { slope * normal.y } else { DVec3::ZERO };
            let wall = wall.normalize_or_zero();
            level = level.reject_from_normalized(wall);
            self.velocity -= wall * self.velocity.dot(wall).min(0.0);
            if last_wall.replace(wall).is_some_and(|last| level.dot(last) < -1e-9)
                || level.dot(wanted) <= 0.0
            {
                self.velocity *= DVec3::Y;
                break;
            }
        }
        last_wall.is_some()
    }

    /// Returns the character after a horizontal motion over a step, if there is a floor on top of that.
    /// A fence is there to keep characters in, and is no step.
    fn step_up(mut self, context: &mut SweepContext, level: DVec3) -> Option<Self> {
        let base = self.hull.center.y;
        self.advance(context, DVec3::Y * (self.step_height + STEP_SLACK));
        // A smooth wall has a slope at its foot and another at its top, and is no step between them.
        let mut ahead = self;
        ahead.slide_horizontally(context, level.try_normalize()? * TREAD);
        if ahead.hull.center.y > self.hull.center.y + BULGE {
            return None;
        }
        self.slide_horizontally(context, level);
        let landed = self.land(context, self.hull.center.y - base + STEP_SLACK, level)?;
        (!context.is_on_barrier(landed.hull)).then_some(landed)
    }

    /// Goes up or down. It stops on a floor, and slides off anything steeper.
    fn fall(&mut self, context: &mut SweepContext, height: f64) {
        let mut motion = DVec3::Y * height;
        let mut last = None::<DVec3>;
        for _ in 0..MAX_SLIDES {
            let (left, Some(normal)) = self.advance(context, motion) else { return };
            if self.is_floor(normal * -height.signum()) {
                last = Some(normal);
                break;
            }
            let rest = motion * left;
            motion = rest.reject_from_normalized(normal);
            if let Some(last) = last.replace(normal).filter(|last| motion.dot(*last) < -1e-12) {
                motion = rest.project_onto_normalized(last.cross(normal).normalize_or_zero());
            }
            // In a groove that is no steeper than a floor, it is as good as on one.
            if motion.y * height.signum()
                <= motion.length() * (1.0 - self.floor_cosine.powi(2)).sqrt()
            {
                break;
            }
        }
        self.velocity.y = 0.0;
        self.floor =
            (height < 0.0).then(|| last.filter(|&it| self.is_floor(it)).unwrap_or(DVec3::Y));
    }
}
