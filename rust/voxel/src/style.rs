//! The two ways to draw the same cells.

use crate::{Form, Wear};

/// How a world's cells are drawn, struck and hit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Style {
    /// Every solid cell is a cube.
    #[default]
    Blocky,
    /// The ground is a marched surface, and only construction is cubes.
    Smooth,
}

impl Style {
    /// Returns whether a solid cell of this form is drawn as a cube.
    #[inline]
    pub fn is_cube(self, form: Form) -> bool {
        self == Self::Blocky || form != Form::Ground
    }

    /// Returns how a solid cell of this form responds to strikes.
    pub fn wear(self, form: Form) -> Wear {
        if self.is_cube(form) { Wear::Cracks } else { Wear::Recedes }
    }
}
