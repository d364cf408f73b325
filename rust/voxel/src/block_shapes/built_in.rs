//! The geometry of the built-in shapes, before they are turned.

use glam::{IVec3, Vec2, Vec3};

use super::{Connections, Face, FaceVertex, SHAPE_STEPS, TextureSlot};
use crate::CellBox;

/// Returns a point that is given in sixteenths of a cell.
fn point(sixteenths: [i32; 3]) -> IVec3 {
    IVec3::from(sixteenths) * (SHAPE_STEPS / 16)
}

fn part(min: [i32; 3], max: [i32; 3]) -> CellBox {
    CellBox { min: point(min), max: point(max) }
}

pub fn slab() -> Vec<CellBox> {
    vec![part([0, 0, 0], [16, 8, 16])]
}

pub fn stairs() -> Vec<CellBox> {
    vec![part([0, 0, 0], [16, 8, 16]), part([0, 8, 0], [16, 16, 8])]
}

pub fn panel() -> Vec<CellBox> {
    vec![part([0, 0, 0], [16, 16, 2])]
}

pub fn fence(connections: Connections) -> Vec<CellBox> {
    let post = part([6, 0, 6], [10, 16, 10]);
    let rails = [part([7, 5, 7], [9, 8, 9]), part([7, 11, 7], [9, 14, 9])];
    let arms = connections.directions().flat_map(|way| rails.map(|rail| arm(rail, post, way)));
    [post].into_iter().chain(arms).collect()
}

pub fn pane(connections: Connections) -> Vec<CellBox> {
    let post = part([7, 0, 7], [9, 16, 9]);
    [post].into_iter().chain(connections.directions().map(|way| arm(post, post, way))).collect()
}

/// Returns the box with the cross section of `profile` that runs from a post to the side of the cell.
fn arm(mut profile: CellBox, post: CellBox, direction: IVec3) -> CellBox {
    let axis = direction.abs().max_position();
    [profile.min[axis], profile.max[axis]] =
        if direction[axis] > 0 { [post.max[axis], SHAPE_STEPS] } else { [0, post.min[axis]] };
    profile
}

pub fn ramp() -> Vec<Face> {
    let faces = [
        [[0, 16, 0], [16, 16, 0], [16, 0, 16], [0, 0, 16]],
        [[0, 0, 0], [0, 0, 16], [16, 0, 16], [16, 0, 0]],
        [[0, 0, 0], [16, 0, 0], [16, 16, 0], [0, 16, 0]],
        [[0, 0, 0], [0, 16, 0], [0, 0, 16], [0, 0, 16]],
        [[16, 0, 0], [16, 0, 16], [16, 16, 0], [16, 16, 0]],
    ];
    faces.map(|corners| Face::projected(corners.map(point))).into()
}

/// Returns both sides of both planes. Their normals point up, so a plant is lit as the ground under it is.
pub fn cross() -> Vec<Face> {
    let plane = |[left, right]: [[i32; 2]; 2]| {
        let vertex = |[x, z]: [i32; 2], u: f32, v: f32| FaceVertex {
            position: point([x, if v == 0.0 { 16 } else { 0 }, z]),
            normal: Vec3::Y,
            uv: Vec2::new(u, v),
        };
        let corners = [(left, 0.0, 0.0), (right, 1.0, 0.0), (right, 1.0, 1.0), (left, 0.0, 1.0)];
        Face { vertices: corners.map(|(end, u, v)| vertex(end, u, v)), slot: TextureSlot::SIDE }
    };
    let diagonals = [[[2, 2], [14, 14]], [[2, 14], [14, 2]]];
    diagonals.into_iter().flat_map(|[a, b]| [plane([a, b]), plane([b, a])]).collect()
}
