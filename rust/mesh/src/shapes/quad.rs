//! One face of a block's model, in the engine's layout.

use std::f32::consts::TAU;

use fearless_simd::{prelude::*, u16x16, u64x4};
use glam::{Mat3, Quat, Vec2, Vec3, Vec3Swizzles};
use quarry_voxel::{Face, MAX_SHAPE_UV, SHAPE_STEPS, nearest_side};

use crate::PADDED;
use crate::blocky::{DARKNESS, DIRECTIONS, Masks};

/// How much of the light each step of ambient occlusion takes.
const SHADE_STEP: f32 = 85.0;

/// One face of a model, in a cell at the origin.
#[repr(C, align(64))]
pub struct Quad {
    /// Each vertex's x, y, z and frame angle.
    pub positions: [u16; 16],
    /// Each vertex's COLOR, with no type and no occlusion, and its UV.
    pub attributes: [u64; 4],
    pub frame_axes: [u32; 4],
    pub occlusion: Occlusion,
}

/// How the cubes around a cell shade a face: as they would a cube's face, between its four corners.
pub struct Occlusion {
    /// For each vertex, the weight of each corner in the order of [`DARKNESS`].
    weights: [[u16; 4]; 4],
    /// The axis of the normal of the cube's face.
    axis: u8,
    /// The rows of the masks to skip, to get from the layer before the cell to the one that shades the face.
    layer_offset: u8,
}

/// Where the cells around a block start in the masks, for each axis.
#[derive(Clone, Copy)]
pub struct MaskOffsets {
    rows: [u16; 4],
    bits: [u8; 4],
}

impl MaskOffsets {
    /// Returns the offsets of a cell that is relative to the chunk's corner.
    #[inline(always)]
    pub fn of([x, y, z]: [u8; 3]) -> Self {
        let row = |n: u8, v: u8| u16::from(n) * PADDED as u16 + u16::from(v);
        Self { rows: [row(x, y), row(y, z), row(z, y), 0], bits: [z, x, x, 0] }
    }
}

impl Occlusion {
    fn new(face: &Face, side: Option<usize>) -> Self {
        let normal = face.vertices.iter().map(|vertex| vertex.normal).sum();
        let direction = &DIRECTIONS[side.unwrap_or_else(|| nearest_side(normal))];
        let weights = face.vertices.map(|vertex| {
            let position = vertex.position.as_vec3() / SHAPE_STEPS as f32;
            let [u, v] = [direction.u, direction.v].map(|axis| position[axis]);
            let shares = [(1.0 - u) * (1.0 - v), u * (1.0 - v), (1.0 - u) * v, u * v];
            shares.map(|share| (share * SHADE_STEP) as u16)
        });
        Self {
            weights,
            axis: direction.n as u8,
            layer_offset: side.map_or(1, |_| 2 * u8::from(direction.positive)) * PADDED as u8,
        }
    }

    /// Returns how much light each vertex loses, in a cell with these offsets.
    #[inline(always)]
    pub fn shade<S: Simd>(&self, simd: S, masks: &Masks, offsets: &MaskOffsets) -> u64x4<S> {
        let axis = usize::from(self.axis);
        let solid = masks.axes[axis].solid.as_flattened();
        let rows = &solid[usize::from(offsets.rows[axis]) + usize::from(self.layer_offset)..][..3];
        let u = offsets.bits[axis];
        let around = rows[0] >> u & 7 | (rows[1] >> u & 7) << 3 | (rows[2] >> u & 7) << 6;
        let darkness: u16x16<S> = u64x4::splat(simd, DARKNESS[around as usize]).bitcast();
        let parts: u64x4<S> =
            (u16x16::from_slice(simd, self.weights.as_flattened()) * darkness).bitcast();
        let pairs = parts + (parts << 32);
        (pairs + (pairs << 16)) >> 48
    }
}

impl Quad {
    /// Returns the quad of a face, given the side of the cell that it lies on, if any.
    pub fn new(face: &Face, side: Option<usize>) -> Self {
        let [a, b, c, _] = face.vertices;
        let edge = |to: quarry_voxel::FaceVertex| (to.position - a.position).as_vec3();
        let [to_b, to_c] = [b.uv - a.uv, c.uv - a.uv];
        let along_u = (edge(b) * to_c.y - edge(c) * to_b.y) * to_b.perp_dot(to_c).signum();
        let frames = face.vertices.map(|vertex| encode_frame(vertex.normal, along_u));
        let position = |at: usize| face.vertices[at].position.as_u16vec3().extend(frames[at].angle);
        let attributes = face.vertices.map(|vertex| {
            let color = u32::from_le_bytes([0, 0, u8::MAX, face.slot.0]);
            u64::from(color) | u64::from(pack(vertex.uv / MAX_SHAPE_UV)) << 32
        });
        Self {
            positions: std::array::from_fn(|lane| position(lane / 4)[lane % 4]),
            attributes,
            frame_axes: frames.map(|frame| frame.axis),
            occlusion: Occlusion::new(face, side),
        }
    }
}

/// Packs two numbers from -1 to 1 into 16 bits each.
fn pack(pair: Vec2) -> u32 {
    let steps = ((pair + 1.0) / 2.0 * f32::from(u16::MAX)).round().as_u16vec2();
    u32::from(steps.x) | u32::from(steps.y) << 16
}

/// The rotation that takes a vertex's tangent to +x and its normal to +z, as the engine stores it.
#[derive(Clone, Copy)]
struct Frame {
    axis: u32,
    angle: u16,
}

fn encode_frame(normal: Vec3, along_u: Vec3) -> Frame {
    let tangent = along_u.reject_from_normalized(normal);
    let tangent = tangent.try_normalize().unwrap_or_else(|| normal.any_orthonormal_vector());
    let rows = Mat3::from_cols(tangent, normal.cross(tangent), normal).transpose();
    let rotation = Quat::from_mat3(&rows);
    let (axis, angle) = (rotation * rotation.w.signum()).to_axis_angle();
    let flat = axis / axis.abs().element_sum();
    let folded = (1.0 - flat.yx().abs()) * flat.xy().signum();
    Frame {
        axis: pack(if flat.z >= 0.0 { flat.xy() } else { folded }),
        // An angle below the middle of its range would mean a mirrored frame.
        angle: ((0.5 + angle / TAU) * f32::from(u16::MAX)).ceil() as u16,
    }
}
