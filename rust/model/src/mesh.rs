//! Greedy meshing of a model's surface, for drawing it as an ordinary mesh.

use std::collections::BTreeMap;

use glam::IVec3;
use quarry_voxel::{CellBox, join_boxes};

use crate::cells::node::{BRICK, cell_in_brick, offset_in_brick};
use crate::error::Result;
use crate::palette::is_filled;
use crate::{Cells, Limit, Palette};

const FACES: Limit = Limit { max: 1 << 23, what: "faces in a mesh" };

/// One side of a box of cells that have one index.
#[derive(Clone, Copy, Debug)]
pub struct Quad {
    /// The box of cells that the quad is a side of.
    pub cells: CellBox,
    /// The outward normal of that side.
    pub normal: IVec3,
    /// The palette index of the cells.
    pub index: u8,
}

impl Quad {
    /// Returns the six sides of a box.
    pub fn sides(cells: CellBox) -> [Self; 6] {
        let normals = [IVec3::AXES, IVec3::AXES.map(|axis| -axis)];
        std::array::from_fn(|at| Self { cells, normal: normals[at / 3][at % 3], index: 0 })
    }

    /// Returns the triangle indices for `count` quads, each of which has its four corners in order.
    pub fn indices(count: usize) -> impl Iterator<Item = i32> {
        (0..count as i32).flat_map(|quad| [0, 1, 2, 0, 2, 3].map(|corner| 4 * quad + corner))
    }

    /// Returns the corners, clockwise as seen from outside.
    pub fn corners(&self) -> [IVec3; 4] {
        let axis = self.normal.abs().max_position();
        let size = self.cells.size();
        let first = self.cells.min + size * self.normal.max(IVec3::ZERO);
        let [u, v] = [1, 2].map(|step| size * IVec3::AXES[(axis + step) % 3]);
        let (u, v) = if self.normal[axis] > 0 { (v, u) } else { (u, v) };
        [first, first + u, first + u + v, first + v]
    }
}

/// Returns the visible faces, merged greedily in width and then in height. Glass has no faces
/// against other glass.
pub fn quads(cells: &Cells, palette: &Palette) -> Result<Vec<Quad>> {
    let opaque = palette.opaque();
    let mut bricks = Vec::new();
    cells.each_brick(|corner, node| bricks.push((corner, node)));
    let mut quads = Vec::new();
    let mut count = 0;
    for (axis, normal) in (0..3).flat_map(|at| [(at, IVec3::AXES[at]), (at, -IVec3::AXES[at])]) {
        let mut faces = BTreeMap::<u8, Vec<CellBox>>::new();
        for &(corner, node) in &bricks {
            let own = node.to_brick();
            let next = cells.node(corner + normal * BRICK, 0).to_brick();
            for (offset, &index) in own.iter().enumerate().filter(|&(_, &index)| is_filled(index)) {
                let ahead = cell_in_brick(offset) + normal;
                let brick = if (0..BRICK).contains(&ahead[axis]) { &own } else { &next };
                let other = brick[offset_in_brick(ahead)];
                if !is_filled(other) || opaque.contains(index) && !opaque.contains(other) {
                    let cell = CellBox::sized(corner + cell_in_brick(offset), IVec3::ONE);
                    faces.entry(index).or_default().push(cell);
                    count += 1;
                }
            }
            FACES.check(count)?;
        }
        for (index, mut faces) in faces {
            join_boxes(&mut faces, [1, 2].map(|step| (axis + step) % 3));
            quads.extend(faces.into_iter().map(|cells| Quad { cells, normal, index }));
        }
    }
    Ok(quads)
}
