//! Moving boxes and characters through the cells themselves, with no physics engine.

mod obstacle;
mod replica;
mod surroundings;
mod walk;

use glam::DVec3;

use crate::{Staged, World};
pub use obstacle::{Contact, Hull};
pub use replica::{Loan, Replica};
pub use surroundings::Nearby;
use surroundings::Surroundings;
pub use walk::Walker;

/// The most cells along a side of a moving box.
pub const MAX_HULL_SIDE: f64 = 128.0;

impl<M: Staged> World<M> {
    fn with_surroundings<T>(&mut self, work: impl FnOnce(&mut Surroundings) -> T) -> T {
        let facts = (self.style(), self.bounds());
        let mut add = |grid: &mut _, chunk| self.store.add_to(grid, chunk);
        self.nearby.outdate();
        work(&mut Surroundings::new(facts, &mut add, &mut self.nearby))
    }

    /// The first thing that stops a box on a straight way. One with no normal is the limit of a sweep.
    pub fn sweep(&mut self, hull: Hull, motion: DVec3) -> Option<Contact> {
        self.with_surroundings(|around| around.sweep(hull, motion))
    }

    /// Moves a box along y, then x, then z. Returns how far it got, and the normal of what took the most
    /// from its motion, or zero.
    pub fn move_box(&mut self, start: Hull, motion: DVec3) -> (DVec3, DVec3) {
        self.with_surroundings(|around| move_box(around, start, motion))
    }
}

fn move_box(around: &mut Surroundings, start: Hull, motion: DVec3) -> (DVec3, DVec3) {
    let (mut done, mut hardest) = (DVec3::ZERO, (0.0, DVec3::ZERO));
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
