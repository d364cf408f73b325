//! The light at the corners of one face.

use quarry_light::{CellLight, FIELD_STRIDES, LightField, VertexLight};

use crate::Stride;
use crate::blocky::Direction;

/// The light at each corner of a face: `u` runs faster than `v`.
pub type Corners = [VertexLight; 4];

/// Returns the light of a face that looks into the cell at an index of the field. A coarse one is flat,
/// since a gradient would smear over a whole quad.
#[inline(always)]
pub fn face_light(
    field: &LightField,
    front: usize,
    direction: &Direction,
    stride: Stride,
) -> Corners {
    let own = field.cell(front);
    if stride != Stride::One {
        return [own.mean(); 4];
    }
    let along_u = FIELD_STRIDES[direction.u];
    let along_v = FIELD_STRIDES[direction.v];
    let sum = |side: usize, other_side: usize| {
        let sides = field.cell(side) + field.cell(other_side);
        let between = field.cell(side + other_side - front);
        // Two opaque cells that meet at an edge shut off the one between them.
        own + sides + if sides.is_open() { between } else { CellLight::OPAQUE }
    };
    let sums = [
        sum(front - along_u, front - along_v),
        sum(front + along_u, front - along_v),
        sum(front - along_u, front + along_v),
        sum(front + along_u, front + along_v),
    ];
    let means = [sums[0].mean(), sums[1].mean(), sums[2].mean(), sums[3].mean()];
    if own.is_open() { means } else { buried(sums, means) }
}

/// Lights a face that looks into smooth ground, which may leave a part of it bare. A corner with no
/// open cell takes the light of the others.
#[cold]
fn buried(sums: [CellLight; 4], means: Corners) -> Corners {
    let brightest = means.into_iter().fold(VertexLight::DARK, VertexLight::max);
    std::array::from_fn(|at| if sums[at].is_open() { means[at] } else { brightest })
}
