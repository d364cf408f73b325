//! A block's model as quads in the engine's layout, and the cache of those.

use std::cell::OnceCell;
use std::f32::consts::TAU;
use std::ops::Index;
use std::sync::Arc;

use glam::{Mat3, Quat, Vec2, Vec3, Vec3Swizzles};
use quarry_voxel::{BlockModel, BlockShape, Connections, Face, MAX_SHAPE_UV, Orientation};
use quarry_voxel::{SHAPE_STEPS, SIDES, nearest_side};
use rustc_hash::FxHashMap;

use crate::blocky::{DARKNESS, DIRECTIONS, Masks};

/// A model with more quads than this is detailed. A chunk that is full of the others is within its budget.
const MAX_PLAIN_QUADS: usize = 32;
/// The cache is emptied between chunks once it has this many templates, or 16 times as many quads.
/// With one more for each padded cell, their numbers still fit in 16 bits.
const MAX_TEMPLATES: usize = 1 << 14;
/// How much of the light each step of ambient occlusion takes.
const SHADE_STEP: f32 = 85.0;

/// One face of a model, in a cell at the origin.
pub struct Quad {
    /// Each vertex's x, y, z and frame angle.
    pub positions: [u64; 4],
    /// Each vertex's COLOR, with no type and no occlusion, and its UV.
    pub attributes: [u64; 4],
    pub frame_axes: [u32; 4],
    pub occlusion: Occlusion,
}

/// How the cubes around a cell shade a face: as they would a cube's face, between its four corners.
pub struct Occlusion {
    /// For each vertex, the weight of each corner in 16 bits, from the last corner to the first.
    weights: [u64; 4],
    /// The axes along the cube's face, and the axis of its normal.
    axes: [u8; 3],
    /// Which layer of cells shades the face: the one before its own, its own, or the one after.
    layer: u8,
}

impl Occlusion {
    fn new(face: &Face, side: Option<usize>) -> Self {
        let normal = face.vertices.iter().map(|vertex| vertex.normal).sum();
        let direction = &DIRECTIONS[side.unwrap_or_else(|| nearest_side(normal))];
        let weights = face.vertices.map(|vertex| {
            let position = vertex.position.as_vec3() / SHAPE_STEPS as f32;
            let [u, v] = [direction.u, direction.v].map(|axis| position[axis]);
            let shares = [(1.0 - u) * (1.0 - v), u * (1.0 - v), (1.0 - u) * v, u * v];
            shares.into_iter().fold(0, |lanes, share| lanes << 16 | (share * SHADE_STEP) as u64)
        });
        Self {
            weights,
            axes: [direction.u, direction.v, direction.n].map(|axis| axis as u8),
            layer: side.map_or(1, |_| 2 * u8::from(direction.positive)),
        }
    }

    /// Returns how much light each vertex loses, in a cell with these padded coordinates.
    #[inline(always)]
    pub fn shade(&self, masks: &Masks, at: [usize; 3]) -> [u64; 4] {
        let [u, v, n] = self.axes.map(|axis| at[usize::from(axis)] - 1);
        let rows =
            &masks.axes[usize::from(self.axes[2])].solid[n + usize::from(self.layer)][v..v + 3];
        let around = rows[0] >> u & 7 | (rows[1] >> u & 7) << 3 | (rows[2] >> u & 7) << 6;
        // The top lane of this product is the sum of each corner's darkness times its weight.
        self.weights.map(|weights| weights.wrapping_mul(DARKNESS[around as usize]) >> 48)
    }
}

impl Quad {
    fn new(face: &Face, side: Option<usize>) -> Self {
        let [a, b, c, _] = face.vertices;
        let edge = |to: quarry_voxel::FaceVertex| (to.position - a.position).as_vec3();
        let [to_b, to_c] = [b.uv - a.uv, c.uv - a.uv];
        let along_u = (edge(b) * to_c.y - edge(c) * to_b.y) * to_b.perp_dot(to_c).signum();
        let frames = face.vertices.map(|vertex| encode_frame(vertex.normal, along_u));
        let position = |at: usize| {
            let [x, y, z] = face.vertices[at].position.as_u64vec3().to_array();
            x | y << 16 | z << 32 | u64::from(frames[at].angle) << 48
        };
        let attributes = face.vertices.map(|vertex| {
            let color = u32::from_le_bytes([0, 0, u8::MAX, face.slot.0]);
            u64::from(color) | u64::from(pack(vertex.uv / MAX_SHAPE_UV)) << 32
        });
        Self {
            positions: std::array::from_fn(position),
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

/// A model that is ready to be drawn.
pub struct Template {
    pub model: Arc<BlockModel>,
    /// One for each drawn face of the model, in the same order.
    pub quads: Vec<Quad>,
    /// A bit for each side of the cell that has any faces.
    pub used_sides: u8,
    /// A bit for each side of the cell that the faces cover whole.
    pub full_sides: u8,
    proxy: OnceCell<Vec<Quad>>,
}

impl Template {
    fn new(model: &Arc<BlockModel>) -> Self {
        let sides = |has: &dyn Fn(usize) -> bool| {
            (0..SIDES.len()).fold(0, |bits, side| bits | u8::from(has(side)) << side)
        };
        Self {
            model: model.clone(),
            quads: quads_of(model),
            used_sides: sides(&|side| !model.drawn.on_side(side).is_empty()),
            full_sides: sides(&|side| model.drawn.outline(side).is_full()),
            proxy: OnceCell::new(),
        }
    }

    /// Returns the quads of the model's bounding box, if the model is detailed.
    pub fn proxy(&self) -> Option<&[Quad]> {
        let bake = || {
            let shape = BlockShape::Boxes([self.model.bounds].into());
            quads_of(&BlockModel::new(&shape, &[], Orientation::UPRIGHT, Connections::default()))
        };
        (self.quads.len() > MAX_PLAIN_QUADS).then(|| self.proxy.get_or_init(bake).as_slice())
    }
}

fn quads_of(model: &BlockModel) -> Vec<Quad> {
    let side_of = |face| (0..SIDES.len()).find(|&side| model.drawn.on_side(side).contains(&face));
    let faces = model.drawn.faces().iter().enumerate();
    faces.map(|(number, face)| Quad::new(face, side_of(number))).collect()
}

/// The templates that one mesher has needed, by number.
#[derive(Default)]
pub struct Templates {
    all: Vec<Template>,
    /// By the address of the model, which its template keeps alive.
    numbers: FxHashMap<usize, u16>,
    quads: usize,
}

impl Templates {
    /// Returns the number of a model's template, which is made if it is new.
    #[inline(always)]
    pub fn number_of(&mut self, model: &Arc<BlockModel>) -> u16 {
        let known = self.numbers.get(&Arc::as_ptr(model).addr()).copied();
        known.unwrap_or_else(|| self.add(model))
    }

    #[cold]
    fn add(&mut self, model: &Arc<BlockModel>) -> u16 {
        let number = self.all.len() as u16;
        self.quads += self.all.push_mut(Template::new(model)).quads.len();
        self.numbers.insert(Arc::as_ptr(model).addr(), number);
        number
    }

    /// Forgets every template, if there are too many.
    pub fn trim(&mut self) {
        if self.all.len() > MAX_TEMPLATES || self.quads > 16 * MAX_TEMPLATES {
            *self = Self::default();
        }
    }
}

impl Index<u16> for Templates {
    type Output = Template;

    #[inline(always)]
    fn index(&self, number: u16) -> &Template {
        &self.all[usize::from(number)]
    }
}
