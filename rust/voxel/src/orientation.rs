//! Turning a grid: the 24 orientations of a block, and the 48 symmetries that include mirroring.

use std::array;
use std::sync::LazyLock;

use glam::{IVec3, Vec3};

/// The direction of each side of a cell. Opposite sides differ in the lowest bit of their index.
pub const SIDES: [IVec3; 6] =
    [IVec3::X, IVec3::NEG_X, IVec3::Y, IVec3::NEG_Y, IVec3::Z, IVec3::NEG_Z];

/// Returns the index in [`SIDES`] of the side that a direction points at most. Ties go to y, then x.
pub fn nearest_side(direction: Vec3) -> usize {
    let axis = (direction.abs() * Vec3::new(1.001, 1.002, 1.0)).max_position();
    2 * axis + usize::from(direction[axis] < 0.0)
}

/// A rotation or reflection of a grid: each axis of the result is an axis of the original, or its
/// opposite.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Symmetry {
    /// For each axis of the result, the axis of the original that it takes.
    pub axes: [usize; 3],
    /// For each axis of the result, 1 or -1.
    pub signs: IVec3,
}

impl Symmetry {
    /// The symmetry that changes nothing.
    pub const SAME: Self = Self { axes: [0, 1, 2], signs: IVec3::ONE };

    /// Returns `turns` quarter turns about an axis, anticlockwise as seen from its positive end.
    fn about(axis: usize, turns: usize) -> Self {
        let mut quarter = Self::SAME;
        let next = (axis + 1) % 3;
        let last = (axis + 2) % 3;
        quarter.axes.swap(next, last);
        quarter.signs[next] = -1;
        (0..turns).fold(Self::SAME, |turned, _| quarter.after(turned))
    }

    /// Applies the symmetry to a vector.
    #[inline]
    pub fn apply(self, vector: IVec3) -> IVec3 {
        IVec3::from(self.axes.map(|axis| vector[axis])) * self.signs
    }

    /// Returns the symmetry that applies `other`, and then this one.
    pub fn after(self, other: Self) -> Self {
        Self { axes: self.axes.map(|axis| other.axes[axis]), signs: self.apply(other.signs) }
    }

    /// Returns the symmetry that undoes this one.
    pub fn inverse(self) -> Self {
        let mut inverse = Self::SAME;
        for (to, from) in self.axes.into_iter().enumerate() {
            inverse.axes[from] = to;
            inverse.signs[from] = self.signs[to];
        }
        inverse
    }

    /// Returns where the first cell of a box of this size lands, when the box is turned and then moved
    /// back to start at zero.
    pub fn shift_for(self, size: IVec3) -> IVec3 {
        -(self.apply(size) + 1).min(IVec3::ZERO)
    }
}

/// The rotation of each orientation: one of six tilts, and then some turns about z.
static ROTATIONS: LazyLock<[Symmetry; Orientation::COUNT]> = LazyLock::new(|| {
    array::from_fn(|index| {
        let (about_y, about_x) = [(0, 0), (0, 1), (0, 2), (0, 3), (1, 0), (1, 2)][index / 4];
        let tilt = Symmetry::about(0, about_x).after(Symmetry::about(1, about_y));
        Symmetry::about(2, index % 4).after(tilt)
    })
});

/// How a block is turned about its cell's centre, numbered as in Godot's GridMap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Orientation(pub(crate) u8);

impl Orientation {
    /// How many orientations there are.
    pub const COUNT: usize = 24;
    /// The orientation of a block that is not turned, and of air.
    pub const UPRIGHT: Self = Self(0);

    /// Returns the orientation with an index, if there is one.
    pub fn new(index: u8) -> Option<Self> {
        (usize::from(index) < Self::COUNT).then_some(Self(index))
    }

    /// Returns every orientation, in order.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..Self::COUNT as u8).map(Self)
    }

    /// Returns the orientation's index.
    #[inline]
    pub fn index(self) -> u8 {
        self.0
    }

    /// Returns the orientation's rotation.
    #[inline]
    pub fn rotation(self) -> Symmetry {
        ROTATIONS[usize::from(self.0)]
    }

    /// Returns the orientation of a block that had `other`, and has then been turned by this one.
    pub fn after(self, other: Self) -> Self {
        let both = self.rotation().after(other.rotation());
        Self::all().find(|it| it.rotation() == both).expect("two rotations make a rotation")
    }
}
