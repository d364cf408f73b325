//! The geometry of one block as it stands in a cell: what is drawn, and what collides.

use glam::IVec3;

use super::mesh::{bounds_of, fitted_boxes};
use super::surface::{faces_of_boxes, turn_point};
use super::{BlockShape, Face, Surface, WHOLE_CELL, built_in};
use crate::{CellBox, Orientation};

/// A mesh with more triangles than this collides as boxes that are fitted to it.
const MAX_COLLIDER_TRIANGLES: usize = 64;

/// The neighbours that a fence or a pane reaches out to, as a bit for each of [`Self::DIRECTIONS`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Connections(pub u8);

impl Connections {
    /// How many sets of connections there are.
    pub const COUNT: usize = 16;
    /// The directions in which a block can connect, before it is turned.
    pub const DIRECTIONS: [IVec3; 4] = [IVec3::X, IVec3::NEG_X, IVec3::Z, IVec3::NEG_Z];
    /// A straight run along x.
    pub const STRAIGHT: Self = Self(0b11);

    pub(super) fn directions(self) -> impl Iterator<Item = IVec3> {
        (0..4).filter(move |bit| self.0 >> bit & 1 == 1).map(|bit| Self::DIRECTIONS[bit])
    }
}

/// A shape in one orientation, with one set of connections.
pub struct BlockModel {
    /// The faces that are drawn, and that rays hit.
    pub drawn: Surface,
    /// The faces that bodies collide with.
    pub collider: Surface,
    /// The collider as boxes, in steps. They only approximate one that is not [`Self::is_boxes`].
    pub boxes: Vec<CellBox>,
    /// Whether the collider is exactly its boxes.
    pub is_boxes: bool,
    /// The box around the drawn faces, in steps.
    pub bounds: CellBox,
}

impl BlockModel {
    /// Bakes a model. Any `collision_boxes` take the place of the shape's own collider.
    pub fn new(
        shape: &BlockShape,
        collision_boxes: &[CellBox],
        orientation: Orientation,
        connections: Connections,
    ) -> Self {
        let solid = |boxes: Vec<CellBox>| (faces_of_boxes(&boxes), Some(boxes));
        let (faces, own_boxes) = match shape {
            BlockShape::Cube => solid(vec![WHOLE_CELL]),
            BlockShape::Slab => solid(built_in::slab()),
            BlockShape::Stairs => solid(built_in::stairs()),
            BlockShape::Panel => solid(built_in::panel()),
            BlockShape::Fence => solid(built_in::fence(connections)),
            BlockShape::Pane => solid(built_in::pane(connections)),
            BlockShape::Boxes(boxes) => solid(boxes.to_vec()),
            BlockShape::Cross => (built_in::cross(), Some(Vec::new())),
            BlockShape::Ramp => (built_in::ramp(), None),
            BlockShape::Mesh(mesh) => (mesh.faces.clone(), None),
        };
        let boxes =
            if collision_boxes.is_empty() { own_boxes } else { Some(collision_boxes.to_vec()) };
        let triangles = faces.iter().flat_map(Face::triangles).count();
        let is_boxes = boxes.is_some() || triangles > MAX_COLLIDER_TRIANGLES;
        let boxes = boxes.unwrap_or_else(|| fitted_boxes(&faces));
        let collider = if is_boxes { faces_of_boxes(&boxes) } else { faces.clone() };

        let rotation = orientation.rotation();
        let turn_faces = |faces: Vec<Face>| {
            Surface::new(faces.into_iter().map(|face| face.turned(rotation)).collect())
        };
        let turn_box = |steps: CellBox| {
            let [a, b] = [steps.min, steps.max].map(|corner| turn_point(corner, rotation));
            CellBox { min: a.min(b), max: a.max(b) }
        };
        Self {
            bounds: turn_box(bounds_of(&faces)),
            drawn: turn_faces(faces),
            collider: turn_faces(collider),
            boxes: boxes.into_iter().map(turn_box).collect(),
            is_boxes,
        }
    }
}

impl BlockShape {
    /// Returns whether the shape is so small that it is left out at a distance, as a plant or a torch is.
    pub(crate) fn is_detail(&self) -> bool {
        let bounds = match self {
            Self::Boxes(boxes) => boxes.iter().copied().fold(CellBox::EMPTY, CellBox::union),
            Self::Mesh(mesh) => bounds_of(&mesh.faces),
            _ => return *self == Self::Cross,
        };
        // One that spans its cell may be part of something larger, such as a pole or a carpet.
        bounds.volume() < WHOLE_CELL.volume() / 8 && bounds.size().cmplt(WHOLE_CELL.max).all()
    }
}
