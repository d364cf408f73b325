//! The lights and the occluder that a volume makes from its cells.

use glam::DAffine3;
use godot::classes::light_3d::Param;
use godot::classes::{ArrayOccluder3D, OccluderInstance3D, OmniLight3D};
use godot::prelude::*;
use quarry_model::{Lamp, Quad};
use quarry_voxel::CellBox;

use super::children::{Child, dismiss};
use crate::convert::ToEngine;

/// An occluder's box is this many cells smaller than its own, so that it hides nothing which lies on them.
const INSET: f64 = 0.05;

/// Light falls off with distance, and ends where it is this faint.
const FAINTEST: f64 = 0.08;

#[derive(Default)]
pub struct Fittings {
    lights: Vec<Child<OmniLight3D>>,
    occluder: Child<OccluderInstance3D>,
    occluding: Vec<CellBox>,
}

/// How lamps become lights.
pub struct Lighting {
    pub cells_to_node: DAffine3,
    /// In global metres.
    pub cell_size: f64,
    pub energy: f64,
    pub has_shadows: bool,
}

impl Fittings {
    /// At a distance of its own width, a lamp lights a surface about as brightly as it glows.
    pub fn light(&mut self, parent: &Gd<Node3D>, lamps: &[Lamp], lighting: &Lighting) {
        self.lights.drain(lamps.len().min(self.lights.len())..).for_each(dismiss);
        self.lights.resize_with(lamps.len(), Child::default);
        for (lamp, child) in lamps.iter().zip(&mut self.lights) {
            let (mut light, [r, g, b]) = (child.get_or_add(parent), lamp.color.to_array());
            let energy = f64::from(lamp.power()) * lighting.cell_size * lighting.energy;
            let least_range = 8.0 * (lamp.cells as f64).cbrt() * lighting.cell_size;
            light.set_position(lighting.cells_to_node.transform_point3(lamp.center).to_engine());
            light.set_color(Color::from_rgb(r, g, b).linear_to_srgb());
            light.set_param(Param::ENERGY, energy as f32);
            light.set_param(Param::RANGE, (energy / FAINTEST).max(least_range).min(4096.0) as f32);
            light.set_shadow(lighting.has_shadows);
        }
    }

    pub fn occlude(&mut self, parent: &Gd<Node3D>, boxes: Vec<CellBox>, cells_to_node: DAffine3) {
        if boxes.is_empty() {
            self.occluding.clear();
            return dismiss(std::mem::take(&mut self.occluder));
        }
        let mut node = self.occluder.get_or_add(parent);
        node.set_transform(cells_to_node.to_engine());
        if boxes == self.occluding && node.get_occluder().is_some() {
            return;
        }
        let corners = boxes.iter().flat_map(|&cells| {
            let (low, high) = (cells.min.as_dvec3() + INSET, cells.max.as_dvec3() - INSET);
            let corners = Quad::sides(cells).into_iter().flat_map(|side| side.corners());
            corners.map(move |corner| corner.as_dvec3().clamp(low, high).to_engine())
        });
        let mut occluder = ArrayOccluder3D::new_gd();
        occluder.set_arrays(&corners.collect(), &Quad::indices(6 * boxes.len()).collect());
        node.set_occluder(&occluder);
        self.occluding = boxes;
    }
}
