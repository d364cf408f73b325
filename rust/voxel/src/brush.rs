//! Shapes, and what carving or filling one does to a cell.

use glam::{DAffine3, DVec3, IVec3};

use crate::{AIR, Cell, CellBox, RAMP_REACH, TypeId, density_at};

/// A sphere or a box, placed in the grid by any invertible transform.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    form: Form,
    /// From cells to the shape's own space, where it is centred and upright.
    to_own: DAffine3,
    /// A cell's size in that space.
    cell_size: f64,
}

#[derive(Clone, Copy, Debug)]
enum Form {
    Sphere { radius: f64 },
    Box { half_size: DVec3 },
}

impl Shape {
    /// A sphere in some space, such as a scene's metres, to which `to_space` takes cells.
    pub fn sphere(to_space: DAffine3, center: DVec3, radius: f64) -> Self {
        Self::place(Form::Sphere { radius }, to_space, center)
    }

    /// A box that is upright in the space to which `to_space` takes cells.
    pub fn cuboid(to_space: DAffine3, low: DVec3, size: DVec3) -> Self {
        let half_size = size / 2.0;
        Self::place(Form::Box { half_size }, to_space, low + half_size)
    }

    fn place(form: Form, to_space: DAffine3, center: DVec3) -> Self {
        let axes = DVec3::AXES.map(|axis| to_space.transform_vector3(axis).length());
        Self {
            form,
            to_own: DAffine3::from_translation(-center) * to_space,
            cell_size: DVec3::from(axes).max_element(),
        }
    }

    /// The cells that it overlaps.
    pub fn cells(&self) -> CellBox {
        self.cells_within(0.0)
    }

    fn cells_within(&self, margin: f64) -> CellBox {
        let to_cells = self.to_own.inverse();
        let rows = [0, 1, 2].map(|axis| to_cells.matrix3.row(axis));
        let reach = DVec3::from(rows.map(|row| match self.form {
            Form::Sphere { radius } => row.length() * (radius + margin),
            Form::Box { half_size } => row.abs().dot(half_size + margin),
        }));
        CellBox::covering(to_cells.translation - reach, to_cells.translation + reach)
    }

    fn has_volume(&self) -> bool {
        match self.form {
            Form::Sphere { radius } => radius > 0.0,
            Form::Box { half_size } => half_size.min_element() > 0.0,
        }
    }

    /// How many cells inside the shape a cell's centre is; negative outside.
    #[inline]
    fn depth(&self, cell: IVec3) -> f64 {
        let point = self.to_own.transform_point3(cell.as_dvec3() + 0.5);
        let depth = match self.form {
            Form::Sphere { radius } => radius - point.length(),
            Form::Box { half_size } => {
                // A centre on a far face is left out, so boxes that touch share no cell.
                let beyond = (point + 1e-6 * self.cell_size).abs() - half_size;
                -beyond.max(DVec3::ZERO).length() - beyond.max_element().min(0.0)
            }
        };
        depth / self.cell_size
    }
}

/// Fills a shape with one type, or carves it by filling it with air.
///
/// A cell is in the shape if its centre is, and the density ramp runs on for two cells beyond.
/// Carving and filling one shape affect exactly the same cells.
#[derive(Clone, Copy, Debug)]
pub struct Brush {
    shape: Shape,
    type_id: TypeId,
    /// The most that a density changes.
    step: u8,
}

impl Brush {
    /// `strength`, from 0 to 1, is the most that a density changes, as a share of 255. Any strength
    /// above 0 changes it by at least 1, so that the weakest brush still digs.
    pub fn new(shape: Shape, type_id: TypeId, strength: f64) -> Self {
        let step = ((strength * 255.0) as u8).max(u8::from(strength > 0.0));
        Self { shape, type_id, step }
    }

    /// The cells that its shape overlaps.
    pub fn cells(&self) -> CellBox {
        self.shape.cells()
    }

    /// The cells that it can change: its shape and the ramp.
    pub fn reach(&self) -> CellBox {
        if self.step == 0 || !self.shape.has_volume() {
            return CellBox::EMPTY;
        }
        self.shape.cells_within(f64::from(RAMP_REACH) * self.shape.cell_size)
    }

    /// What the cell at this place becomes.
    #[inline]
    pub fn apply(&self, cell: IVec3, old: Cell) -> Cell {
        let depth = self.shape.depth(cell);
        // A centre that is outside by less than rounding can tell is still outside.
        let most = if depth < 0.0 { 127 } else { 255 };
        let filled = Cell::new(density_at(depth as f32).min(most), TypeId::MAX);
        let before = old.density();
        if self.type_id == AIR {
            let density =
                (u8::MAX - filled.density()).clamp(before.saturating_sub(self.step), u8::MAX);
            return Cell::new(density.min(before), old.type_id());
        }
        let density = filled.density().clamp(before, before.saturating_add(self.step));
        let type_id = if filled.is_solid() { self.type_id } else { old.type_id() };
        Cell::new(density, type_id)
    }
}

#[cfg(test)]
mod tests {
    use glam::DQuat;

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
            let shape = match round % 2 {
                0 => Shape::sphere(to_space, low, size.x),
                _ => Shape::cuboid(to_space, low, size),
            };
            let (carve, fill) = (Brush::new(shape, AIR, 1.0), Brush::new(shape, 5, 1.0));
            for cell in carve.reach().grown(2).iter() {
                let offset = to_space.transform_point3(cell.as_dvec3() + 0.5) - low;
                let inside = match round % 2 {
                    0 => offset.length() <= size.x,
                    _ => offset.cmpge(DVec3::ZERO).all() && offset.cmple(size).all(),
                };
                let (carved, filled) = (carve.apply(cell, STONE), fill.apply(cell, Cell::EMPTY));
                assert_eq!((carved.is_solid(), filled.is_solid()), (!inside, inside));
                assert_eq!(fill.apply(cell, STONE).type_id(), if inside { 5 } else { 2 });
                if !carve.reach().contains(cell) {
                    assert_eq!((carved, filled), (STONE, Cell::EMPTY));
                }
            }
        }
    }

    #[test]
    fn the_ramp_falls_by_64_a_cell() {
        let fill = Brush::new(ball(DVec3::splat(0.5), 3.25), 2, 1.0);
        let densities = [1, 2, 3, 4, 5, 6].map(|x| fill.apply(IVec3::X * x, Cell::EMPTY).density());
        assert_eq!(densities, [255, 208, 144, 80, 16, 0]);
    }

    #[test]
    fn a_weak_brush_gets_there_in_steps() {
        for (strength, step) in [(0.2, 51), (1e-9, 1)] {
            let carve = Brush::new(ball(DVec3::ZERO, 9.0), AIR, strength);
            let mut cell = STONE;
            for expected in (0..=255 - step).rev().step_by(step) {
                cell = carve.apply(IVec3::ZERO, cell);
                assert_eq!(cell, Cell::new(expected as u8, 2));
            }
        }
    }
}
