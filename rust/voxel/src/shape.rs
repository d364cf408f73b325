//! The shapes of brushes, and how deep in one a cell lies.
//!
//! A new shape is a variant of `Solid`, with an arm in each match here. Its depth must change no
//! faster than distance does, which lets a [`Probe`] classify a box of cells from one sample.

use fearless_simd::{f64x8, prelude::*};
use glam::{DAffine3, DVec3, IVec3};

use crate::{CellBox, RAMP_REACH};

/// Moves each centre, in cells, so that one on a box's far face is left out. Boxes that touch then share no cell.
pub(crate) const FACE_NUDGE: f64 = 1e-6;
/// No number of a shape that is in a world is larger than this.
const MAX_NUMBER: f64 = 1e15;

/// A sphere, a capsule, a box or a cylinder, placed in the grid by any invertible transform.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    solid: Solid,
    /// From cells to the shape's own space, where it is centred and upright.
    to_own: DAffine3,
    /// The longest side of a cell in the shape's own space.
    cell_size: f64,
}

#[derive(Clone, Copy, Debug)]
enum Solid {
    /// The points within a radius of the line from `-tip` to `tip`.
    Capsule {
        tip: DVec3,
        radius: f64,
    },
    Box {
        half_size: DVec3,
    },
    /// Its axis is y.
    Cylinder {
        radius: f64,
        half_height: f64,
    },
}

/// Which solid a shape is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShapeKind {
    /// A capsule of no length.
    Sphere,
    /// The volume that a sphere sweeps along a line.
    Capsule,
    /// A cuboid.
    Box,
    /// A cylinder with flat ends.
    Cylinder,
}

impl Shape {
    /// How many numbers say where a shape is, and how large.
    pub const NUMBERS: usize = 16;

    /// Returns a sphere in some space, such as a scene's metres, to which `to_space` takes cells.
    pub fn sphere(to_space: DAffine3, center: DVec3, radius: f64) -> Self {
        Self::capsule(to_space, center, center, radius)
    }

    /// Returns the volume that a sphere sweeps between two points.
    pub fn capsule(to_space: DAffine3, from: DVec3, to: DVec3, radius: f64) -> Self {
        let tip = (to - from) / 2.0;
        Self::place(Solid::Capsule { tip, radius }, to_space, from + tip)
    }

    /// Returns a box that is upright in the space to which `to_space` takes cells.
    pub fn cuboid(to_space: DAffine3, low: DVec3, size: DVec3) -> Self {
        let half_size = size / 2.0;
        Self::place(Solid::Box { half_size }, to_space, low + half_size)
    }

    /// Returns a cylinder around the origin and the y axis of the space to which `to_space` takes cells.
    pub fn cylinder(to_space: DAffine3, radius: f64, height: f64) -> Self {
        Self::place(Solid::Cylinder { radius, half_height: height / 2.0 }, to_space, DVec3::ZERO)
    }

    fn place(solid: Solid, to_space: DAffine3, center: DVec3) -> Self {
        let axes = DVec3::AXES.map(|axis| to_space.transform_vector3(axis).length());
        Self {
            solid,
            to_own: DAffine3::from_translation(-center) * to_space,
            cell_size: DVec3::from(axes).max_element(),
        }
    }

    /// Returns which solid it is.
    pub fn kind(&self) -> ShapeKind {
        match self.solid {
            Solid::Capsule { tip: DVec3::ZERO, .. } => ShapeKind::Sphere,
            Solid::Capsule { .. } => ShapeKind::Capsule,
            Solid::Box { .. } => ShapeKind::Box,
            Solid::Cylinder { .. } => ShapeKind::Cylinder,
        }
    }

    /// Returns the columns of the transform from cells to its own space, and then its tip or half its size, and its radius.
    pub fn to_numbers(&self) -> [f64; Self::NUMBERS] {
        let size = match self.solid {
            Solid::Capsule { tip, radius } => tip.extend(radius),
            Solid::Box { half_size } => half_size.extend(0.0),
            Solid::Cylinder { radius, half_height } => (DVec3::Y * half_height).extend(radius),
        };
        let mut numbers = [0.0; Self::NUMBERS];
        self.to_own.write_cols_to_slice(&mut numbers);
        size.write_to_slice(&mut numbers[12..]);
        numbers
    }

    /// Undoes [`Self::to_numbers`], unless the numbers are of no shape.
    pub fn from_numbers(kind: ShapeKind, numbers: [f64; Self::NUMBERS]) -> Option<Self> {
        let to_own = DAffine3::from_cols_slice(&numbers);
        let size = DVec3::from_slice(&numbers[12..]);
        let radius = numbers[15];
        let solid = match kind {
            ShapeKind::Sphere | ShapeKind::Capsule => Solid::Capsule { tip: size, radius },
            ShapeKind::Box => Solid::Box { half_size: size },
            ShapeKind::Cylinder => Solid::Cylinder { radius, half_height: size.y },
        };
        let is_valid = numbers.iter().all(|it| it.abs() <= MAX_NUMBER)
            && to_own.inverse().to_cols_array().iter().all(|it| it.abs() <= MAX_NUMBER)
            && radius >= 0.0
            && (matches!(solid, Solid::Capsule { .. }) || size.min_element() >= 0.0);
        is_valid.then(|| Self { to_own, ..Self::place(solid, to_own, DVec3::ZERO) })
    }

    /// Returns the cells that the shape overlaps.
    pub fn cells(&self) -> CellBox {
        self.cells_within(0.0)
    }

    /// Returns the cells that the shape or its ramp overlaps. A shape with no volume has none.
    pub(crate) fn cells_with_ramp(&self) -> CellBox {
        let ramp = f64::from(RAMP_REACH) * self.cell_size;
        if self.own_inradius() > 0.0 { self.cells_within(ramp) } else { CellBox::EMPTY }
    }

    fn own_inradius(&self) -> f64 {
        match self.solid {
            Solid::Capsule { radius, .. } => radius,
            Solid::Box { half_size } => half_size.min_element(),
            Solid::Cylinder { radius, half_height } => radius.min(half_height),
        }
    }

    /// Returns the depth of its deepest point, in cells.
    pub(crate) fn inradius(&self) -> f64 {
        self.own_inradius() / self.cell_size
    }

    fn cells_within(&self, margin: f64) -> CellBox {
        let center = self.to_own.inverse().translation;
        let reach = self.half_extent(margin);
        CellBox::covering(center - reach, center + reach)
    }

    /// Returns how many cells the shape reaches from its centre along each axis, once it is grown by a margin.
    pub fn half_extent(&self, margin: f64) -> DVec3 {
        let to_cells = self.to_own.matrix3.inverse();
        let rows = [0, 1, 2].map(|axis| to_cells.row(axis));
        DVec3::from(rows.map(|row| match self.solid {
            Solid::Capsule { tip, radius } => row.dot(tip).abs() + row.length() * (radius + margin),
            Solid::Box { half_size } => row.abs().dot(half_size + margin),
            Solid::Cylinder { radius, half_height } => {
                row.y.abs() * (half_height + margin) + row.with_y(0.0).length() * (radius + margin)
            }
        }))
    }

    /// Returns how many cells inside the shape a cell's centre is; negative outside.
    #[inline]
    pub(crate) fn depth(&self, cell: IVec3) -> f64 {
        self.depth_at(cell.as_dvec3() + 0.5)
    }

    #[inline]
    fn depth_at(&self, point: DVec3) -> f64 {
        let point = self.to_own.transform_point3(point);
        let depth = match self.solid {
            Solid::Capsule { tip: DVec3::ZERO, radius } => radius - point.length(),
            Solid::Capsule { tip, radius } => {
                let along = point.dot(tip) / tip.length_squared().max(f64::MIN_POSITIVE);
                radius - point.distance(tip * along.clamp(-1.0, 1.0))
            }
            Solid::Box { half_size } => {
                let beyond = (point + FACE_NUDGE * self.cell_size).abs() - half_size;
                -beyond.max(DVec3::ZERO).length() - beyond.max_element().min(0.0)
            }
            Solid::Cylinder { radius, half_height } => {
                let out = (point.x * point.x + point.z * point.z).sqrt() - radius;
                let up = (point.y + FACE_NUDGE * self.cell_size).abs() - half_height;
                -DVec3::new(out.max(0.0), up.max(0.0), 0.0).length() - out.max(up).min(0.0)
            }
        };
        depth / self.cell_size
    }

    /// Returns [`Self::depth`] for eight cells along x. Each lane goes through the same operations in
    /// the same order, so the results have the same bits.
    #[inline(always)]
    pub(crate) fn depths<S: Simd>(&self, simd: S, first: IVec3) -> f64x8<S> {
        let center = first.as_dvec3() + 0.5;
        let xs = f64x8::load_array(simd, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]) + center.x;
        let DAffine3 { matrix3: axes, translation } = self.to_own;
        let from_y = axes.y_axis * center.y;
        let from_z = axes.z_axis * center.z;
        let x = xs * axes.x_axis.x + from_y.x + from_z.x + translation.x;
        let y = xs * axes.x_axis.y + from_y.y + from_z.y + translation.y;
        let z = xs * axes.x_axis.z + from_y.z + from_z.z + translation.z;
        let depth = match self.solid {
            Solid::Capsule { tip: DVec3::ZERO, radius } => -length(x, y, z) + radius,
            Solid::Capsule { tip, radius } => {
                let dot = x * tip.x + y * tip.y + z * tip.z;
                let along = (dot / tip.length_squared().max(f64::MIN_POSITIVE)).max(-1.0).min(1.0);
                -length(x - along * tip.x, y - along * tip.y, z - along * tip.z) + radius
            }
            Solid::Box { half_size } => {
                let nudge = FACE_NUDGE * self.cell_size;
                let x = (x + nudge).abs() - half_size.x;
                let y = (y + nudge).abs() - half_size.y;
                let z = (z + nudge).abs() - half_size.z;
                -length(x.max(0.0), y.max(0.0), z.max(0.0)) - x.max(y.max(z)).min(0.0)
            }
            Solid::Cylinder { radius, half_height } => {
                let out = (x * x + z * z).sqrt() - radius;
                let up = (y + FACE_NUDGE * self.cell_size).abs() - half_height;
                let [across, along] = [out.max(0.0), up.max(0.0)];
                -(across * across + along * along).sqrt() - out.max(up).min(0.0)
            }
        };
        depth / self.cell_size
    }

    /// Returns a probe for boxes of cells of one size.
    pub(crate) fn probe(&self, size: IVec3) -> Probe<'_> {
        let half = (size - 1).as_dvec3() / 2.0;
        let corners = [half, half.with_x(-half.x), half.with_y(-half.y), half.with_z(-half.z)];
        let reach = corners.map(|it| self.to_own.transform_vector3(it).length_squared());
        let reach = reach.into_iter().fold(0.0, f64::max).sqrt() / self.cell_size;
        let extent = match self.solid {
            Solid::Capsule { tip, radius } => tip.length() + radius.abs(),
            Solid::Box { half_size } => half_size.length(),
            Solid::Cylinder { radius, half_height } => radius + half_height,
        };
        // Rounding errors grow with the numbers involved. This is thousands of times their bound.
        let largest = (self.to_own.translation.length() + extent) / self.cell_size;
        let rounding = 1e-12 * (largest + f64::from(i32::MAX));
        Probe { shape: self, half, margin: f64::from(RAMP_REACH) + reach + rounding }
    }
}

#[inline(always)]
fn length<S: Simd>(x: f64x8<S>, y: f64x8<S>, z: f64x8<S>) -> f64x8<S> {
    (x * x + y * y + z * z).sqrt()
}

/// Where a box of cells lies in relation to a shape and its ramp.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Overlap {
    /// Every cell is beyond the ramp.
    Outside,
    /// Some cell may be on the ramp.
    Surface,
    /// Every cell is deeper than the ramp.
    Inside,
}

/// Classifies boxes of one size by the depth of their centres.
pub struct Probe<'a> {
    shape: &'a Shape,
    /// From the centre of a box's first cell to the centre of the box.
    half: DVec3,
    /// How far from the surface that centre must be for no cell to be on the ramp.
    margin: f64,
}

impl Probe<'_> {
    /// Classifies the box that starts at a cell.
    #[inline]
    pub fn overlap(&self, first: IVec3) -> Overlap {
        match self.shape.depth_at(first.as_dvec3() + 0.5 + self.half) {
            depth if depth > self.margin => Overlap::Inside,
            depth if depth < -self.margin => Overlap::Outside,
            _ => Overlap::Surface,
        }
    }
}
