//! The lights and the occluder that a volume makes from its cells.

use glam::DAffine3;
use godot::classes::light_3d::Param;
use godot::classes::{ArrayOccluder3D, OccluderInstance3D, OmniLight3D};
use godot::prelude::*;
use quarry_model::{Emitter, Quad};
use quarry_voxel::CellBox;

use super::children::{Child, free_child};
use crate::convert::ToEngine;

/// How many cells an occluder's box is inset, so that it hides nothing which lies on the surface.
const INSET: f64 = 0.05;

/// Light falls off with distance, and ends where it is this faint.
const CUTOFF_BRIGHTNESS: f64 = 0.08;

#[derive(Default)]
pub struct LightsAndOccluder {
    lights: Vec<Child<OmniLight3D>>,
    occluder: Child<OccluderInstance3D>,
    occluding: Vec<CellBox>,
}

/// The settings that turn emissive clusters into lights.
pub struct LightSettings {
    pub cells_to_node: DAffine3,
    /// The size of a cell in global metres.
    pub cell_size: f64,
    pub energy: f64,
    pub has_shadows: bool,
}

impl LightsAndOccluder {
    /// Sets one light for each emitter. At a distance of its own width, an emitter lights a surface
    /// about as brightly as it glows.
    pub fn set_lights(
        &mut self,
        parent: &Gd<Node3D>,
        emitters: &[Emitter],
        light_settings: &LightSettings,
    ) {
        self.lights.drain(emitters.len().min(self.lights.len())..).for_each(free_child);
        self.lights.resize_with(emitters.len(), Child::default);
        for (emitter, child) in emitters.iter().zip(&mut self.lights) {
            let mut light = child.get_or_add(parent);
            let [r, g, b] = emitter.color.to_array();
            let energy =
                f64::from(emitter.power()) * light_settings.cell_size * light_settings.energy;
            let least_range = 8.0 * (emitter.cells as f64).cbrt() * light_settings.cell_size;
            light.set_position(
                light_settings.cells_to_node.transform_point3(emitter.center).to_engine(),
            );
            light.set_color(Color::from_rgb(r, g, b).linear_to_srgb());
            light.set_param(Param::ENERGY, energy as f32);
            light.set_param(
                Param::RANGE,
                (energy / CUTOFF_BRIGHTNESS).max(least_range).min(4096.0) as f32,
            );
            light.set_shadow(light_settings.has_shadows);
        }
    }

    pub fn set_occluder(
        &mut self,
        parent: &Gd<Node3D>,
        boxes: Vec<CellBox>,
        cells_to_node: DAffine3,
    ) {
        if boxes.is_empty() {
            self.occluding.clear();
            return free_child(std::mem::take(&mut self.occluder));
        }
        let mut node = self.occluder.get_or_add(parent);
        node.set_transform(cells_to_node.to_engine());
        if boxes == self.occluding && node.get_occluder().is_some() {
            return;
        }
        let corners = boxes.iter().flat_map(|&cells| {
            let low = cells.min.as_dvec3() + INSET;
            let high = cells.max.as_dvec3() - INSET;
            let corners = Quad::sides(cells).into_iter().flat_map(|side| side.corners());
            corners.map(move |corner| corner.as_dvec3().clamp(low, high).to_engine())
        });
        let mut occluder = ArrayOccluder3D::new_gd();
        occluder.set_arrays(&corners.collect(), &Quad::indices(6 * boxes.len()).collect());
        node.set_occluder(&occluder);
        self.occluding = boxes;
    }
}
