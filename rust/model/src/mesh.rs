//! A model's surface as rectangles, for those who want an ordinary mesh.

use std::collections::BTreeMap;

use glam::IVec3;
use quarry_voxel::{CellBox, join_boxes};

use crate::cells::node::{BRICK, cell_in_brick, place_in_brick};
use crate::error::Result;
use crate::{Cells, Limit, Palette};

const FACES: Limit = Limit { most: 1 << 23, of: "faces in a mesh" };

/// One side of a box of cells that have one index.
#[derive(Clone, Copy, Debug)]
pub struct Quad {
    /// Those cells.
    pub cells: CellBox,
    /// Which side.
    pub normal: IVec3,
    /// Their index.
    pub index: u8,
}

impl Quad {
    /// The six of a box.
    pub fn sides(cells: CellBox) -> [Self; 6] {
        let normals = [IVec3::AXES, IVec3::AXES.map(|axis| -axis)];
        std::array::from_fn(|at| Self { cells, normal: normals[at / 3][at % 3], index: 0 })
    }

    /// The triangles of some number of quads, each of which has its four corners in order.
    pub fn indices(count: usize) -> impl Iterator<Item = i32> {
        (0..count as i32).flat_map(|quad| [0, 1, 2, 0, 2, 3].map(|corner| 4 * quad + corner))
    }

    /// Clockwise, as seen from outside.
    pub fn corners(&self) -> [IVec3; 4] {
        let (axis, size) = (self.normal.abs().max_position(), self.cells.size());
        let first = self.cells.min + size * self.normal.max(IVec3::ZERO);
        let [u, v] = [1, 2].map(|step| size * IVec3::AXES[(axis + step) % 3]);
        let (u, v) = if self.normal[axis] > 0 { (v, u) } else { (u, v) };
        [first, first + u, first + u + v, first + v]
    }
}

/// The faces that can be seen, merged as wide and then as tall as they go. Glass has none against other glass.
pub fn quads(cells: &Cells, palette: &Palette) -> Result<Vec<Quad>> {
    let (opaque, mut bricks) = (palette.opaque(), Vec::new());
    cells.each_brick(|corner, node| bricks.push((corner, node)));
    let (mut quads, mut count) = (Vec::new(), 0);
    for (axis, normal) in (0..3).flat_map(|at| [(at, IVec3::AXES[at]), (at, -IVec3::AXES[at])]) {
        let mut faces = BTreeMap::<u8, Vec<CellBox>>::new();
        for &(corner, node) in &bricks {
            let (own, next) = (node.to_brick(), cells.node(corner + normal * BRICK, 0).to_brick());
            for (place, &index) in own.iter().enumerate().filter(|&(_, &index)| index != 0) {
                let ahead = cell_in_brick(place) + normal;
                let brick = if (0..BRICK).contains(&ahead[axis]) { &own } else { &next };
                let other = brick[place_in_brick(ahead)];
                if other == 0 || opaque.contains(index) && !opaque.contains(other) {
                    let cell = CellBox::sized(corner + cell_in_brick(place), IVec3::ONE);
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
