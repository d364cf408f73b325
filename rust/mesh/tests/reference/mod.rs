//! A mesher too simple to be wrong, and a reader that turns the engine's bytes back into faces.

use std::collections::BTreeMap;

use glam::{IVec3, Quat, Vec3};
use quarry_mesh::{POSITION_STEPS, PaddedTypes};
use quarry_voxel::{AIR, CellBox, TypeId};

/// For each cell and normal: the type, and the light at the corners, from 0 to 3.
pub type Faces = BTreeMap<([i32; 3], [i32; 3]), (TypeId, [u8; 4])>;

/// Returns the two axes that lie in a face.
fn across(normal: IVec3) -> (IVec3, IVec3) {
    let axis = normal.abs().max_position();
    (IVec3::AXES[(axis + 1) % 3], IVec3::AXES[(axis + 2) % 3])
}

const CORNERS: [(i32, i32); 4] = [(0, 0), (1, 0), (0, 1), (1, 1)];

/// Returns the visible faces of a box, by looking at each side of each cell.
pub fn naive(cells: &PaddedTypes, own: CellBox, is_clear: impl Fn(TypeId) -> bool) -> Faces {
    let at = |c: IVec3| cells.ids[(c.y + 1) as usize][(c.z + 1) as usize][(c.x + 1) as usize];
    let is_opaque = |cell| at(cell) != AIR && !is_clear(at(cell));
    let mut faces = Faces::new();
    for cell in own.iter().filter(|&cell| at(cell) != AIR) {
        for normal in IVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
            let front = cell + normal;
            let (a, b) = across(normal);
            if is_opaque(front) || at(front) == at(cell) {
                continue;
            }
            let light = CORNERS.map(|(i, j)| {
                let a = a * (2 * i - 1);
                let b = b * (2 * j - 1);
                match [a, b, a + b].map(|step| u8::from(is_opaque(front + step))) {
                    [1, 1, _] => 0,
                    solid => 3 - solid.iter().sum::<u8>(),
                }
            });
            faces.insert((cell.into(), normal.into()), (at(cell), light));
        }
    }
    faces
}

/// Cuts each quad into unit faces, lit as the renderer would light them. Panics if a quad is
/// malformed, wound backwards, or over another.
pub fn read([vertices, attributes, indices]: [&[u8]; 3]) -> Faces {
    let count = attributes.len() / 4;
    assert_eq!(vertices.len(), count * 12);
    if count == 0 {
        return Faces::new();
    }
    let (positions, axes) = bytemuck::cast_slice::<u8, u16>(vertices).split_at(count * 4);
    let position = |i: usize| {
        assert!(positions[i * 4..][..3].iter().all(|p| p % POSITION_STEPS == 0));
        IVec3::from([0, 1, 2].map(|axis| (positions[i * 4 + axis] / POSITION_STEPS).into()))
    };
    let indices: Vec<usize> = match count {
        ..=65_536 => bytemuck::cast_slice::<u8, u16>(indices).iter().map(|&i| i.into()).collect(),
        _ => bytemuck::cast_slice::<u8, u32>(indices).iter().map(|&i| i as usize).collect(),
    };
    assert_eq!(indices.len() * 4, count * 6);

    let mut faces = Faces::new();
    for quad in indices.chunks(6) {
        let first = quad[0];
        let color = |i: usize| &attributes[i * 4..][..4];
        let normal = normal_of([axes[first * 2], axes[first * 2 + 1]], positions[first * 4 + 3]);
        let (a, b) = across(normal);
        let low = quad.iter().map(|&i| position(i)).fold(IVec3::MAX, IVec3::min);
        let size = quad.iter().map(|&i| position(i) - low).fold(IVec3::ZERO, IVec3::max);
        let width = size.dot(a);
        let height = size.dot(b);
        for triangle in quad.chunks(3) {
            let [p, q, r] = [0, 1, 2].map(|i| position(triangle[i]));
            assert_eq!((r - p).cross(q - p), normal * width * height, "front faces are clockwise");
        }
        for &i in quad {
            assert_eq!(normal_of([axes[i * 2], axes[i * 2 + 1]], positions[i * 4 + 3]), normal);
            assert_eq!(color(i)[..2], color(first)[..2]);
        }
        let light = CORNERS.map(|(i, j)| {
            let corner = low + a * i * width + b * j * height;
            color(*quad.iter().find(|&&vertex| position(vertex) == corner).unwrap())[2] / 85
        });
        let level_along_a = light[0] == light[1] && light[2] == light[3];
        let level_along_b = light[0] == light[2] && light[1] == light[3];
        assert!(
            (width == 1 || level_along_a) && (height == 1 || level_along_b),
            "shading is stretched"
        );
        let face = (TypeId::from_le_bytes([color(first)[0], color(first)[1]]), light);
        for cell in CellBox::sized(low - normal.max(IVec3::ZERO), size.max(IVec3::ONE)).iter() {
            assert_eq!(
                faces.insert((cell.into(), normal.into()), face),
                None,
                "{cell} is drawn twice"
            );
        }
    }
    faces
}

/// Decodes a frame: an octahedral axis and an angle, whose rotation takes the normal to +z.
fn normal_of(axis: [u16; 2], angle: u16) -> IVec3 {
    let [x, y, angle] = [axis[0], axis[1], angle].map(|value| f32::from(value) / 32767.5 - 1.0);
    let axis = Vec3::new(x, y, 1.0 - x.abs() - y.abs()).normalize();
    let normal = Quat::from_axis_angle(axis, -angle * std::f32::consts::PI) * Vec3::Z;
    assert!(normal.distance(normal.round()) < 1e-3);
    normal.round().as_ivec3()
}
