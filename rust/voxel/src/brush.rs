//! What carving, filling, painting or smoothing a shape does to a cell.

use glam::{IVec3, Mat3, Vec3};

use crate::{AIR, Cell, CellBox, Shape, TypeId, density_at};

/// How far one smoothing goes. Any further, and ripples a cell wide would grow.
pub const SMOOTHING_STEP: f32 = 0.25;

/// What a brush does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stroke {
    /// Fills with a type, or carves by filling with air. The density ramp runs on for two cells beyond.
    Fill(TypeId),
    /// Gives solid cells another type.
    Paint(TypeId),
    /// Wears down bumps and fills in hollows, through [`Brush::smooth`].
    Smooth,
}

/// A stroke over a shape. A cell is in the shape if its centre is, so carving and filling one shape
/// affect exactly the same cells.
#[derive(Clone, Copy, Debug)]
pub struct Brush {
    shape: Shape,
    stroke: Stroke,
    /// The most that a density changes.
    step: u8,
    /// Whether a fill has no ramp inside its shape.
    is_whole: bool,
}

impl Brush {
    /// Creates a brush. `strength`, from 0 to 1, is the most that a density changes, as a share of 255.
    /// Any strength above 0 changes it by at least 1, so that the weakest brush still digs.
    pub fn new(shape: Shape, stroke: Stroke, strength: f64) -> Self {
        let step = ((strength * 255.0) as u8).max(u8::from(strength > 0.0));
        Self::with_step(shape, stroke, step)
    }

    /// Creates a brush that changes a density by `step` at most.
    pub fn with_step(shape: Shape, stroke: Stroke, step: u8) -> Self {
        Self { shape, stroke, step, is_whole: false }
    }

    /// Returns the brush for a construction type, whose fill makes full cells.
    pub fn whole(self) -> Self {
        Self { is_whole: true, ..self }
    }

    /// Returns what the brush does.
    pub fn stroke(&self) -> Stroke {
        self.stroke
    }

    /// Returns where it acts.
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// Returns the most that it changes a density.
    pub fn step(&self) -> u8 {
        self.step
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.is_whole
    }

    /// Returns the cells that the brush's shape overlaps.
    pub fn cells(&self) -> CellBox {
        self.shape.cells()
    }

    /// Returns the cells that the brush can change.
    pub fn reach(&self) -> CellBox {
        let with_ramp = self.shape.cells_with_ramp();
        match self.stroke {
            _ if self.step == 0 => CellBox::EMPTY,
            Stroke::Fill(_) => with_ramp,
            Stroke::Paint(_) | Stroke::Smooth => with_ramp.intersection(self.cells().grown(1)),
        }
    }

    /// Returns whether a cell's centre is in the brush's shape.
    #[inline]
    pub fn holds(&self, cell: IVec3) -> bool {
        self.shape.depth(cell) >= 0.0
    }

    /// Returns what one cell becomes under a fill or a paint. Smoothing leaves it to [`Self::smooth`].
    #[inline]
    pub fn apply(&self, cell: IVec3, old: Cell) -> Cell {
        match self.stroke {
            Stroke::Fill(type_id) => self.fill(cell, old, type_id),
            Stroke::Paint(type_id) if self.holds(cell) => Cell::new(old.density(), type_id),
            Stroke::Paint(_) | Stroke::Smooth => old,
        }
    }

    #[inline]
    fn fill(&self, cell: IVec3, old: Cell, type_id: TypeId) -> Cell {
        let depth = self.shape.depth(cell);
        // A centre that is outside by less than rounding can tell is still outside.
        let most = if depth < 0.0 { 127 } else { 255 };
        let filled = Cell::new(density_at(depth as f32).min(most), TypeId::MAX);
        let before = old.density();
        if type_id == AIR {
            let density =
                (u8::MAX - filled.density()).clamp(before.saturating_sub(self.step), u8::MAX);
            return Cell::new(density.min(before), old.type_id());
        }
        let wanted = if self.is_whole && filled.is_solid() { u8::MAX } else { filled.density() };
        let density = wanted.clamp(before, before.saturating_add(self.step));
        Cell::new(density, if filled.is_solid() { type_id } else { old.type_id() })
    }

    /// Returns the smoothed density of a cell in the shape, given the density at each offset of up to one cell.
    ///
    /// Smoothing blurs along the surface and never across it, so level ground stays put and keeps its ramp.
    pub fn smooth(&self, density: impl Fn(IVec3) -> u8) -> u8 {
        let at = |offset| f32::from(density(offset));
        let own = density(IVec3::ZERO);
        let bend = |a: IVec3, b: IVec3| match a == b {
            true => at(a) + at(-a) - 2.0 * f32::from(own),
            false => (at(a + b) + at(-a - b) - at(a - b) - at(b - a)) / 4.0,
        };
        let bends = Mat3::from_cols_array_2d(&IVec3::AXES.map(|a| IVec3::AXES.map(|b| bend(a, b))));
        let all_ways = bends.x_axis.x + bends.y_axis.y + bends.z_axis.z;
        let normal = Vec3::from(IVec3::AXES.map(|axis| at(axis) - at(-axis))).try_normalize();
        let across = normal.map_or(all_ways / 3.0, |normal| normal.dot(bends * normal));
        let smoothed = (f32::from(own) + SMOOTHING_STEP * (all_ways - across)).round() as u8;
        smoothed.clamp(own.saturating_sub(self.step), own.saturating_add(self.step))
    }
}

#[cfg(test)]
mod tests {
    use glam::{DAffine3, DQuat, DVec3};

    use super::*;

    const STONE: Cell = Cell::full(2);

    fn ball(center: DVec3, radius: f64) -> Shape {
        Shape::sphere(DAffine3::IDENTITY, center, radius)
    }

    #[test]
    fn carving_and_filling_take_the_cells_whose_centres_are_inside() {
        let mut random = fastrand::Rng::with_seed(2);
        for round in 0..40 {
            let mut vector = || DVec3::new(random.f64(), random.f64(), random.f64());
            let turn = DQuat::from_scaled_axis(vector() * 3.0);
            let to_space =
                DAffine3::from_scale_rotation_translation(vector() + 0.4, turn, vector());
            let (low, size) = (vector() * -9.0, vector() * 5.0);
            let shape = match round % 3 {
                0 => Shape::sphere(to_space, low, size.x),
                1 => Shape::capsule(to_space, low, low + size, 1.5),
                _ => Shape::cuboid(to_space, low, size),
            };
            let (carve, fill) = (
                Brush::new(shape, Stroke::Fill(AIR), 1.0),
                Brush::new(shape, Stroke::Fill(5), 1.0),
            );
            let paint = Brush::new(shape, Stroke::Paint(5), 1.0);
            for cell in carve.reach().grown(2).iter() {
                let offset = to_space.transform_point3(cell.as_dvec3() + 0.5) - low;
                let inside = match round % 3 {
                    0 => offset.length() <= size.x,
                    1 => (0..=2000).any(|i| offset.distance(size * f64::from(i) / 2000.0) <= 1.5),
                    _ => offset.cmpge(DVec3::ZERO).all() && offset.cmple(size).all(),
                };
                let (carved, filled) = (carve.apply(cell, STONE), fill.apply(cell, Cell::EMPTY));
                assert_eq!((carved.is_solid(), filled.is_solid()), (!inside, inside));
                assert_eq!(fill.apply(cell, STONE).type_id(), if inside { 5 } else { 2 });
                let thin = |type_id| Cell::new(130, type_id);
                assert_eq!(paint.apply(cell, thin(2)), thin(if inside { 5 } else { 2 }));
                assert_eq!(paint.apply(cell, Cell::EMPTY), Cell::EMPTY);
                assert!(paint.reach().contains(cell) || !inside);
                if !carve.reach().contains(cell) {
                    assert_eq!((carved, filled), (STONE, Cell::EMPTY));
                }
            }
        }
    }

    #[test]
    fn the_ramp_falls_by_64_a_cell() {
        let fill = Brush::new(ball(DVec3::splat(0.5), 3.25), Stroke::Fill(2), 1.0);
        let densities = [1, 2, 3, 4, 5, 6].map(|x| fill.apply(IVec3::X * x, Cell::EMPTY).density());
        assert_eq!(densities, [255, 208, 144, 80, 16, 0]);
    }

    #[test]
    fn smoothing_leaves_a_plane_and_moves_curves_towards_it() {
        let smooth = |strength, depth: &dyn Fn(Vec3) -> f32| {
            let brush = Brush::new(ball(DVec3::ZERO, 9.0), Stroke::Smooth, strength);
            let smoothed = brush.smooth(|offset| density_at(depth(offset.as_vec3())));
            i32::from(smoothed) - i32::from(density_at(depth(Vec3::ZERO)))
        };
        for height in [-2.5, -1.5, 0.2, 1.5] {
            assert_eq!(smooth(1.0, &|point| height - point.y), 0);
        }
        let bump = |point: Vec3| 4.0 - point.distance(Vec3::NEG_Y * 4.0);
        assert_eq!([smooth(1.0, &bump), smooth(1.0, &|point| -bump(point))], [-8, 7]);
        let speck = |point: Vec3| if point == Vec3::ZERO { 2.0 } else { -2.0 };
        assert_eq!([smooth(1.0, &speck), smooth(0.2, &speck)], [-255, -51]);
    }

    #[test]
    fn a_weak_brush_gets_there_in_steps() {
        for (strength, step) in [(0.2, 51), (1e-9, 1)] {
            let carve = Brush::new(ball(DVec3::ZERO, 9.0), Stroke::Fill(AIR), strength);
            let mut cell = STONE;
            for expected in (0..=255 - step).rev().step_by(step) {
                cell = carve.apply(IVec3::ZERO, cell);
                assert_eq!(cell, Cell::new(expected as u8, 2));
            }
        }
    }
}
