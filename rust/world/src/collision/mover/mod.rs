//! Moving boxes and characters through the cells themselves, with no physics engine.

mod convex;
mod escape;
mod obstacle;
mod sweep;
mod walk;

use glam::DVec3;

use crate::map::Map;
pub use obstacle::{Contact, Hull, Obstacles};
pub use sweep::ObstacleCache;
use sweep::SweepContext;
pub use walk::{Surroundings, Walker};

/// The most cells along a side of a moving box.
pub const MAX_HULL_SIDE: f64 = 128.0;

/// Sweeps boxes through a map. It keeps only buffers between calls.
#[derive(Default)]
pub struct Mover {
    cache: ObstacleCache,
}

impl Mover {
    fn with_context<T>(&mut self, map: &mut Map, work: impl FnOnce(&mut SweepContext) -> T) -> T {
        let style = map.style();
        let world = map.bounds();
        let has_walls = map.has_walls();
        self.cache.invalidate();
        let add = &mut |grid: &mut _, chunk| map.add_to(grid, chunk);
        let bodies = &Obstacles::default();
        work(&mut SweepContext { style, world, has_walls, add, bodies, cache: &mut self.cache })
    }

    /// Returns the first thing that stops a box on a straight path. A contact with no normal is the
    /// length limit of a sweep.
    pub fn sweep(&mut self, map: &mut Map, hull: Hull, motion: DVec3) -> Option<Contact> {
        self.with_context(map, |context| context.sweep(hull, motion))
    }

    /// Returns where a box goes to get out of the ground, if its `core` is in it.
    pub(super) fn unbury(&mut self, map: &mut Map, core: Hull, whole: Hull) -> Option<Hull> {
        self.with_context(map, |context| {
            let is_buried = !context.is_free(core);
            is_buried.then(|| escape::escape(context, whole, f64::INFINITY)).flatten()
        })
    }

    /// Moves a box along y, then x, then z. Returns how far it got, and the normal of what took the most
    /// from its motion, or zero.
    pub fn move_box(&mut self, map: &mut Map, start: Hull, motion: DVec3) -> (DVec3, DVec3) {
        self.with_context(map, |context| move_box(context, start, motion))
    }
}

fn move_box(context: &mut SweepContext, start: Hull, motion: DVec3) -> (DVec3, DVec3) {
    let mut done = DVec3::ZERO;
    let mut most_lost = 0.0;
    let mut main_normal = DVec3::ZERO;
    for axis in [1, 0, 2] {
        let hull = start.moved(done);
        let step = motion * DVec3::AXES[axis];
        // The ground is hollow, and a box that is under it must not sink for ever.
        let sinks = step.y < 0.0 && context.is_buried(hull);
        let contact = if sinks {
            Some(Contact { fraction: 0.0, normal: DVec3::Y })
        } else {
            context.sweep(hull, step)
        };
        let Contact { fraction, normal } =
            contact.unwrap_or(Contact { fraction: 1.0, normal: DVec3::ZERO });
        done[axis] = motion[axis] * fraction;
        let lost = (motion[axis] - done[axis]).abs();
        if normal != DVec3::ZERO && lost >= most_lost {
            most_lost = lost;
            main_normal = normal;
        }
    }
    (done, main_normal)
}
