//! A block's shape from any triangles, and the boxes that stand in for them in collision.

use std::hash::{Hash, Hasher};

use glam::{DVec3, IVec3, Vec2, Vec3};

use super::surface::area_vector;
use super::{Face, FaceVertex, ShapeError, TextureSlot, WHOLE_CELL, to_steps};
use super::{MAX_SHAPE_MATERIALS, MAX_SHAPE_TRIANGLES, MAX_SHAPE_UV, SHAPE_STEPS, TOLERANCE};
use crate::{Bits, CellBox};

/// The most boxes that stand in for triangles.
const MAX_FITTED_BOXES: usize = 16;

/// One triangle of a mesh, clockwise from the front.
#[derive(Clone, Copy)]
pub struct MeshTriangle {
    /// In cells.
    pub positions: [DVec3; 3],
    /// Zero for a flat triangle.
    pub normals: [Vec3; 3],
    /// The texture coordinates.
    pub uvs: [Vec2; 3],
    /// The number of the triangle's material.
    pub material: usize,
}

/// The faces of a mesh that lies within one cell.
#[derive(Debug, PartialEq)]
pub struct MeshShape {
    pub(super) faces: Vec<Face>,
}

// Every number in a face has been checked to be finite.
impl Eq for MeshShape {}

impl Hash for MeshShape {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.faces.iter().for_each(|face| face.vertices[0].position.hash(state));
    }
}

impl MeshShape {
    /// Checks and converts some triangles. Along an axis on which they reach below zero, they are taken
    /// to be measured from the cell's centre, and not from its corner.
    pub fn new(triangles: &[MeshTriangle]) -> Result<Self, ShapeError> {
        let materials = triangles.iter().map(|it| it.material + 1).max().unwrap_or(0);
        for (count, what, limit) in [
            (triangles.len(), "triangles", MAX_SHAPE_TRIANGLES),
            (materials, "materials", MAX_SHAPE_MATERIALS),
        ] {
            if count > limit {
                return Err(ShapeError::TooDetailed(count, what, limit));
            }
        }
        let low = triangles.iter().flat_map(|it| it.positions).fold(DVec3::ZERO, DVec3::min);
        let shift = DVec3::from(low.cmplt(DVec3::splat(-TOLERANCE))) / 2.0;
        let mut faces: Vec<Face> = Vec::new();
        for triangle in triangles {
            let Some(face) = to_face(triangle, shift)? else { continue };
            match faces.last_mut().and_then(|last| Some((joined(last, &face)?, last))) {
                Some((quad, last)) => *last = quad,
                None => faces.push(face),
            }
        }
        if faces.is_empty() { Err(ShapeError::NoTriangles) } else { Ok(Self { faces }) }
    }
}

/// Converts a triangle, unless it has no area in steps.
fn to_face(triangle: &MeshTriangle, shift: DVec3) -> Result<Option<Face>, ShapeError> {
    let [a, b, c] = triangle.positions.map(|position| to_steps(position + shift));
    let positions = [a?, b?, c?];
    let Some(flat) = area_vector(positions).as_vec3().try_normalize() else { return Ok(None) };
    let repeats = (triangle.uvs.iter().sum::<Vec2>() / 3.0).floor();
    let uvs = triangle.uvs.map(|uv| uv - repeats);
    if !uvs.iter().all(|uv| uv.abs().cmplt(Vec2::splat(MAX_SHAPE_UV)).all()) {
        return Err(ShapeError::Uv);
    }
    let vertex = |at: usize| FaceVertex {
        position: positions[at],
        normal: triangle.normals[at].normalize_or(flat),
        uv: uvs[at],
    };
    let slot = TextureSlot(TextureSlot::FIRST_MATERIAL.0 + triangle.material as u8);
    Ok(Some(Face { vertices: [0, 1, 2, 2].map(vertex), slot }))
}

/// Joins two lone triangles that share an edge into one face, if that is convex. It halves the vertices.
fn joined(first: &Face, second: &Face) -> Option<Face> {
    if first.slot != second.slot || first.triangles().count() > 1 {
        return None;
    }
    let from = |face: &Face, start: usize| [0, 1, 2].map(|step| face.vertices[(start + step) % 3]);
    (0..9).find_map(|starts| {
        let [a, b, c] = from(first, starts / 3);
        let [other_a, other_c, d] = from(second, starts % 3);
        let area = |corners: [FaceVertex; 3]| area_vector(corners.map(|it| it.position));
        let turns = [[b, c, d], [c, d, a], [d, a, b]];
        let is_convex = || turns.into_iter().all(|it| area(it).dot(area([a, b, c])) > 0.0);
        (a == other_a && c == other_c && is_convex())
            .then_some(Face { vertices: [a, b, c, d], slot: first.slot })
    })
}

/// Returns the box around some faces, made at least a step thick.
pub(super) fn bounds_of(faces: &[Face]) -> CellBox {
    let points = || faces.iter().flat_map(|face| face.vertices).map(|vertex| vertex.position);
    let min = points().fold(WHOLE_CELL.max - 1, IVec3::min);
    CellBox { min, max: points().fold(min + 1, IVec3::max) }
}

/// Returns a few boxes that hold the solid that some faces enclose, on the finest grid that takes few enough.
pub(super) fn fitted_boxes(faces: &[Face]) -> Vec<CellBox> {
    let bounds = bounds_of(faces);
    let fit = |across| fit_to_grid(faces, bounds, across);
    let mut attempts = [8, 4, 2].into_iter().map(fit);
    attempts.find(|boxes| boxes.len() <= MAX_FITTED_BOXES).unwrap_or_else(|| vec![bounds])
}

fn fit_to_grid(faces: &[Face], bounds: CellBox, across: i32) -> Vec<CellBox> {
    let side = SHAPE_STEPS / across;
    let grid = CellBox::new(bounds.min / side, (bounds.max + side - 1) / side);
    let mut shell = Bits::default();
    for triangle in faces.iter().flat_map(Face::triangles) {
        let [a, b, c] = triangle.map(|corner| corner.as_dvec3());
        let center = (a + b + c) / 3.0;
        let inwards = -area_vector(triangle).normalize_or_zero();
        let longest = a.distance(b).max(b.distance(c)).max(c.distance(a));
        let count = (2.0 * longest / f64::from(side)).ceil() as i32;
        for (i, j) in (0..=count).flat_map(|i| (0..=count - i).map(move |j| (i, j))) {
            let point = a + ((b - a) * f64::from(i) + (c - a) * f64::from(j)) / f64::from(count);
            // A point on a line of the grid belongs to the side on which the solid is.
            let point = point.move_towards(center, 2.0) + inwards * 0.5;
            shell.insert((point.as_ivec3() / side).clamp(grid.min, grid.max - 1));
        }
    }
    let mut solid = Bits::default();
    let meets_shell = |from: IVec3, way: IVec3| {
        let line = (0..across).map(|count| from + way * count);
        line.take_while(|&at| grid.contains(at)).any(|at| shell.contains(at))
    };
    let enclosed = grid.iter().filter(|&at| crate::SIDES.iter().all(|&way| meets_shell(at, way)));
    enclosed.for_each(|at| solid.insert(at));
    let in_steps = |it: CellBox| CellBox::new(it.min * side, it.max * side).intersection(bounds);
    solid.into_boxes(IVec3::ZERO).into_iter().map(in_steps).collect()
}
