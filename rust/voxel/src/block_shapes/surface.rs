//! The faces of a block, grouped by the side of the cell that they lie on.

use std::array;

use glam::{DVec3, IVec3, Vec2, Vec3};

use super::{Outline, SHAPE_STEPS};
use crate::{CellBox, SIDES, Symmetry, join_boxes, nearest_side};

/// Which of a type's textures a face shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TextureSlot(pub u8);

impl TextureSlot {
    /// The texture of the top.
    pub const TOP: Self = Self(0);
    /// The texture of the sides.
    pub const SIDE: Self = Self(1);
    /// The texture of the bottom.
    pub const BOTTOM: Self = Self(2);
    /// The texture of the -z side.
    pub const FRONT: Self = Self(3);
    /// The first of a mesh's own materials, which the others follow.
    pub const FIRST_MATERIAL: Self = Self(4);
}

/// A corner of a face.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FaceVertex {
    /// In steps from the cell's corner.
    pub position: IVec3,
    /// The unit normal that lights the vertex.
    pub normal: Vec3,
    /// The texture coordinates.
    pub uv: Vec2,
}

/// Two triangles that share the edge from the first vertex to the third, clockwise from the front.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Face {
    /// A lone triangle repeats its last vertex.
    pub vertices: [FaceVertex; 4],
    /// The texture that the face shows.
    pub slot: TextureSlot,
}

impl Face {
    /// Returns a flat face that shows its part of the texture of the side that it looks towards.
    pub(super) fn projected(corners: [IVec3; 4]) -> Self {
        let normal = area_vector([corners[0], corners[1], corners[2]]).normalize().as_vec3();
        let side = nearest_side(normal);
        let vertex = |position: IVec3| {
            let Vec3 { x, y, z } = position.as_vec3() / SHAPE_STEPS as f32;
            let u = [1.0 - z, z, x, x, x, 1.0 - x][side];
            let v = [1.0 - y, 1.0 - y, z, 1.0 - z, 1.0 - y, 1.0 - y][side];
            FaceVertex { position, normal, uv: Vec2::new(u, v) }
        };
        use TextureSlot as Slot;
        let slot = [Slot::SIDE, Slot::SIDE, Slot::TOP, Slot::BOTTOM, Slot::SIDE, Slot::FRONT][side];
        Self { vertices: corners.map(vertex), slot }
    }

    /// Returns the face's triangles, in steps.
    pub fn triangles(&self) -> impl Iterator<Item = [IVec3; 3]> + use<> {
        let [a, b, c, d] = self.vertices.map(|vertex| vertex.position);
        [[a, b, c], [a, c, d]].into_iter().take(if c == d { 1 } else { 2 })
    }

    /// Returns the side of the cell that the face lies on and looks out of, as an index into [`SIDES`].
    fn side(&self) -> Option<usize> {
        (0..SIDES.len()).find(|&side| {
            let axis = side / 2;
            let wall = SIDES[side][axis].max(0) * SHAPE_STEPS;
            self.vertices.iter().all(|vertex| vertex.position[axis] == wall)
                && self.triangles().all(|it| area_vector(it).dot(SIDES[side].into()) > 0.0)
        })
    }

    /// Returns the face after a rotation about the cell's centre.
    pub(super) fn turned(self, rotation: Symmetry) -> Self {
        let turn = |vertex: FaceVertex| FaceVertex {
            position: turn_point(vertex.position, rotation),
            normal: Vec3::from(rotation.axes.map(|axis| vertex.normal[axis]))
                * rotation.signs.as_vec3(),
            uv: vertex.uv,
        };
        Self { vertices: self.vertices.map(turn), ..self }
    }
}

/// Turns a point about the cell's centre.
pub(super) fn turn_point(point: IVec3, rotation: Symmetry) -> IVec3 {
    rotation.apply(point - SHAPE_STEPS / 2) + SHAPE_STEPS / 2
}

/// Returns a triangle's normal, with twice its area for a length.
pub(super) fn area_vector([a, b, c]: [IVec3; 3]) -> DVec3 {
    (c - a).cross(b - a).as_dvec3()
}

/// Returns the outer faces of the union of some boxes.
pub(super) fn faces_of_boxes(boxes: &[CellBox]) -> Vec<Face> {
    let mut faces = Vec::new();
    for (side, normal) in SIDES.into_iter().enumerate() {
        let axis = side / 2;
        let across = [(axis + 1) % 3, (axis + 2) % 3];
        // A face is handled as the layer of steps in front of it.
        let layer_before = |mut solid: CellBox| {
            solid.min[axis] = if normal[axis] > 0 { solid.max[axis] } else { solid.min[axis] - 1 };
            solid.max[axis] = solid.min[axis] + 1;
            solid
        };
        let mut layers = Vec::new();
        for &solid in boxes {
            let mut parts = vec![layer_before(solid)];
            // Two faces in one plane would flicker where they overlap.
            for &other in &layers {
                parts = parts.into_iter().flat_map(|part| subtract(part, other)).collect();
            }
            // A buried patch in the middle of a face costs less to draw than to cut out.
            let bare = boxes.iter().fold(parts.clone(), |parts, &other| {
                parts.into_iter().flat_map(|part| subtract(part, other)).collect()
            });
            layers.extend(if bare.len() <= parts.len() + 1 { bare } else { parts });
        }
        join_boxes(&mut layers, across);
        faces.extend(layers.into_iter().map(|layer| {
            let low = layer.min - normal.min(IVec3::ZERO);
            let [u, v] = across.map(|axis| layer.size() * IVec3::AXES[axis]);
            let [first, last] = if normal[axis] > 0 { [v, u] } else { [u, v] };
            Face::projected([low, low + first, low + u + v, low + last])
        }));
    }
    faces
}

/// Returns boxes that make up the part of `whole` that is outside `hole`.
fn subtract(mut whole: CellBox, hole: CellBox) -> Vec<CellBox> {
    let shared = whole.intersection(hole);
    if shared.is_empty() {
        return vec![whole];
    }
    let mut parts = Vec::new();
    for axis in 0..3 {
        let [mut before, mut after] = [whole; 2];
        before.max[axis] = shared.min[axis];
        after.min[axis] = shared.max[axis];
        parts.extend([before, after].into_iter().filter(|part| !part.is_empty()));
        whole.min[axis] = shared.min[axis];
        whole.max[axis] = shared.max[axis];
    }
    parts
}

/// All faces of a block. Only those on a side of the cell can be hidden by a neighbour.
pub struct Surface {
    /// The faces of each side in turn, and then those within the cell.
    faces: Vec<Face>,
    /// The index of the first face of each side, and of the first inner one.
    starts: [usize; 7],
    outlines: [Outline; 6],
}

impl Surface {
    pub(super) fn new(mut faces: Vec<Face>) -> Self {
        let group = |face: &Face| face.side().unwrap_or(SIDES.len());
        faces.sort_by_cached_key(group);
        let starts = array::from_fn(|side| faces.partition_point(|face| group(face) < side));
        let outline = |side: usize| Outline::new(&faces[starts[side]..starts[side + 1]], side / 2);
        Self { outlines: array::from_fn(outline), faces, starts }
    }

    /// Returns every face: those of each side in turn, and then the inner ones.
    pub fn faces(&self) -> &[Face] {
        &self.faces
    }

    /// Returns the indices of the faces that lie on one of [`SIDES`].
    #[inline]
    pub fn on_side(&self, side: usize) -> std::ops::Range<usize> {
        self.starts[side]..self.starts[side + 1]
    }

    /// Returns the indices of the faces that lie on no side.
    #[inline]
    pub fn inner(&self) -> std::ops::Range<usize> {
        self.starts[SIDES.len()]..self.faces.len()
    }

    /// Returns what the faces cover of one of [`SIDES`].
    #[inline]
    pub fn outline(&self, side: usize) -> &Outline {
        &self.outlines[side]
    }

    /// Returns each crossing of a line with a triangle: its distance in multiples of `along`, and the
    /// triangle's normal. `from` is in cells from the cell's corner.
    pub fn crossings(&self, from: DVec3, along: DVec3) -> impl Iterator<Item = (f64, DVec3)> {
        let scale = f64::from(SHAPE_STEPS);
        self.faces.iter().flat_map(Face::triangles).filter_map(move |triangle| {
            crate::line_crossing(triangle.map(|it| it.as_dvec3() / scale), from, along)
        })
    }
}
