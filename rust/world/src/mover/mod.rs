//! Moving boxes and characters through the cells themselves, with no physics engine.

mod obstacle;
mod surroundings;
mod walk;

use glam::DVec3;

use crate::{Staged, World};
pub use obstacle::{Contact, Hull};
pub use surroundings::Scratch;
use surroundings::Surroundings;
pub use walk::Walker;

/// The most cells along a side of a moving box.
pub const MAX_HULL_SIDE: f64 = 128.0;

impl<M: Staged> World<M> {
    fn surroundings(&mut self) -> Surroundings<'_> {
        Surroundings::new(&mut self.store, &mut self.scratch)
    }

    /// The first thing that stops a box on a straight way. One with no normal is the limit of a sweep.
    pub fn sweep(&mut self, hull: Hull, motion: DVec3) -> Option<Contact> {
        self.surroundings().sweep(hull, motion)
    }

    /// Moves a box along y, then x, then z. Returns how far it got, and the normal of what took the most
    /// from its motion, or zero.
    pub fn move_box(&mut self, start: Hull, motion: DVec3) -> (DVec3, DVec3) {
        let (mut around, mut done, mut hardest) =
            (self.surroundings(), DVec3::ZERO, (0.0, DVec3::ZERO));
        for axis in [1, 0, 2] {
            let (hull, step) = (start.moved(done), motion * DVec3::AXES[axis]);
            // The ground is hollow, and a box that is under it must not sink for ever.
            let sinks = step.y < 0.0 && around.is_buried(hull);
            let contact = if sinks {
                Some(Contact { share: 0.0, normal: DVec3::Y })
            } else {
                around.sweep(hull, step)
            };
            let Contact { share, normal } =
                contact.unwrap_or(Contact { share: 1.0, normal: DVec3::ZERO });
            done[axis] = motion[axis] * share;
            let lost = (motion[axis] - done[axis]).abs();
            if normal != DVec3::ZERO && lost >= hardest.0 {
                hardest = (lost, normal);
            }
        }
        (done, hardest.1)
    }

    /// Moves a character by its velocity for some time.
    pub fn walk(&mut self, walker: &mut Walker, seconds: f64) {
        walker.tick(&mut self.surroundings(), seconds);
    }
}
