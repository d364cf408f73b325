//! The reference's brushes: what carving, filling, painting or smoothing does to one cell.

use glam::{IVec3, Mat3, Vec3};
use quarry_voxel::{AIR, Cell, CellBox, Stroke, TypeId, density_at};

use super::shape::Shape;

/// How far one smoothing goes. Any further, and ripples a cell wide would grow.
const SMOOTHING_STEP: f32 = 0.25;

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
