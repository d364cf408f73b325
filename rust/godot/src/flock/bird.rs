//! The built-in bird: a slim body, two swept wings and a tail, facing -z.

use godot::classes::mesh::PrimitiveType;
use godot::classes::{Mesh, ShaderMaterial, SurfaceTool};
use godot::prelude::*;

/// The most that the bird's shader lifts a wing tip, in metres.
pub const FLAP: f32 = 0.25;

/// The points of the bird's right half.
const BEAK: [f32; 3] = [0.0, 0.0, -0.24];
const BACK: [f32; 3] = [0.0, 0.05, -0.06];
const BELLY: [f32; 3] = [0.0, -0.06, -0.06];
const SHOULDER: [f32; 3] = [0.05, 0.0, -0.1];
const RUMP: [f32; 3] = [0.0, 0.0, 0.15];
const WRIST: [f32; 3] = [0.2, 0.0, -0.12];
const TIP: [f32; 3] = [0.4, 0.0, 0.06];
const TAIL: [f32; 3] = [0.08, 0.0, 0.29];
const FORK: [f32; 3] = [0.0, 0.0, 0.24];
const ELBOW: [f32; 3] = [0.19, 0.0, 0.03];
const HIP: [f32; 3] = [0.02, 0.0, 0.06];

/// The triangles of the right half: clockwise from outside, or from above where the bird is flat.
const TRIANGLES: [[[f32; 3]; 3]; 8] = [
    [BEAK, SHOULDER, BACK],
    [BACK, SHOULDER, RUMP],
    [BEAK, BELLY, SHOULDER],
    [BELLY, RUMP, SHOULDER],
    [SHOULDER, WRIST, ELBOW],
    [SHOULDER, ELBOW, HIP],
    [WRIST, TIP, ELBOW],
    [RUMP, TAIL, FORK],
];

/// Builds the bird's mesh with a material.
pub fn mesh(material: &Gd<ShaderMaterial>) -> Option<Gd<Mesh>> {
    let mut tool = SurfaceTool::new_gd();
    tool.begin(PrimitiveType::TRIANGLES);
    tool.set_material(material);
    // No two faces share a normal.
    tool.set_smooth_group(u32::MAX);
    for [a, b, c] in TRIANGLES {
        let mirrored = [a, c, b].map(|[x, y, z]| [-x, y, z]);
        [a, b, c]
            .into_iter()
            .chain(mirrored)
            .for_each(|point| tool.add_vertex(Vector3::from_array(point)));
    }
    tool.generate_normals();
    tool.index();
    tool.commit().map(Gd::upcast)
}
