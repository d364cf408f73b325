//! The reusable buffer that a far tile is meshed into.

use std::ops::Range;
use std::sync::LazyLock;

use glam::Vec3;
use quarry_voxel::{CellBox, TypeId};

use super::ground::{CORNERS, OUTWARDS};
use crate::smooth::{frame_axis, position};
use crate::view::MAX_SHORT_VERTICES;
use crate::{LiquidMesh, MeshView, SurfaceKind, SurfaceView};

/// The light at the foot of a box's side, out of 255, where near cubes shade each other.
const FOOT_LIGHT: u32 = 150;

/// The frames of a box's sides, its top and its underside.
static FACES: LazyLock<[u32; 6]> = LazyLock::new(|| {
    let [a, b, c, d] = OUTWARDS.map(|out| Vec3::new(out.x as f32, 0.0, out.y as f32));
    [a, b, c, d, Vec3::Y, Vec3::NEG_Y].map(|normal| frame_axis((normal * 1024.0).into()))
});

/// Everything about a vertex of the ground except its position.
#[derive(Clone, Copy, Default)]
pub struct GroundAttributes {
    axis: u32,
    color_and_uv: [u32; 2],
}

/// The types that a vertex of the ground shows.
pub struct GroundTypes {
    pub type_id: TypeId,
    /// From 0 to 3. The corners of a quad differ in it, which lets a shader tell their types apart.
    pub slot: u8,
    /// The type of the canopy.
    pub leaves: TypeId,
    /// The share of the ground that the canopy covers, up to 255.
    pub canopy_cover: u8,
}

impl GroundAttributes {
    /// Packs a vertex's types and its normal, which may have any length.
    #[inline]
    pub fn new(normal: Vec3, types: GroundTypes) -> Self {
        let GroundTypes { type_id, slot, leaves, canopy_cover } = types;
        let color_and_uv = [
            u32::from(type_id) | 255 << 16 | u32::from(slot) << 24,
            u32::from(leaves) | (u32::from(canopy_cover) * 257) << 16,
        ];
        Self { axis: frame_axis((normal * 1024.0).into()), color_and_uv }
    }

    /// Returns these attributes with another normal.
    pub fn facing(self, normal: Vec3) -> Self {
        Self { axis: frame_axis((normal * 1024.0).into()), ..self }
    }
}

/// The triangles of one tile.
#[derive(Default)]
pub struct FarMesh {
    range: CellBox,
    steps_per_cell: Vec3,
    extremes: [Vec3; 2],
    /// When the mesh is finished, the axes follow the positions here.
    positions: Vec<u32>,
    axes: Vec<u32>,
    attributes: Vec<[u32; 2]>,
    indices: Vec<u32>,
    short_indices: Vec<u16>,
    pub(super) liquids: LiquidMesh,
}

impl FarMesh {
    /// Returns the mesh's bytes.
    pub fn view(&self) -> MeshView<'_> {
        let surface = SurfaceView {
            kind: SurfaceKind::Far,
            range: self.range,
            vertices: self.axes.len(),
            triangles: self.indices.len() / 3,
            has_light: false,
            streams: [
                bytemuck::cast_slice(&self.positions),
                bytemuck::cast_slice(&self.attributes),
                match self.axes.len() <= MAX_SHORT_VERTICES {
                    true => bytemuck::cast_slice(&self.short_indices),
                    false => bytemuck::cast_slice(&self.indices),
                },
            ],
        };
        let [low, high] = self.extremes;
        let bounds = CellBox::new(low.floor().as_ivec3(), high.ceil().as_ivec3());
        let view = MeshView::of(surface, bounds);
        if self.indices.is_empty() { MeshView::default() } else { view }.joined(self.liquids.view())
    }

    /// Empties the mesh, ready for vertices that lie within `range`.
    pub(super) fn start(&mut self, range: CellBox) {
        self.range = range;
        self.steps_per_cell = 65_536.0 / range.size().as_vec3();
        self.extremes = [Vec3::MAX, Vec3::MIN];
        self.positions.clear();
        self.axes.clear();
        self.attributes.clear();
        self.indices.clear();
        self.liquids.start(range, false);
    }

    /// Adds a vertex, and returns its number.
    #[inline]
    pub(super) fn vertex(&mut self, point: Vec3, attributes: GroundAttributes) -> u32 {
        let steps = self.steps(point);
        self.positions.extend_from_slice(&position(steps));
        self.axes.push(attributes.axis);
        self.attributes.push(attributes.color_and_uv);
        self.axes.len() as u32 - 1
    }

    #[inline]
    fn steps(&mut self, point: Vec3) -> [u16; 3] {
        self.extremes = [self.extremes[0].min(point), self.extremes[1].max(point)];
        ((point - self.range.min.as_vec3()) * self.steps_per_cell + 0.5).as_u16vec3().into()
    }

    /// Adds a box between two corners, of a type and with some light out of 255. `ends` says whether to draw its top and its underside, and `sides`
    /// the heights of each side to draw.
    #[inline]
    pub(super) fn cuboid(
        &mut self,
        [low, high]: [Vec3; 2],
        (type_id, light): (TypeId, u32),
        ends: [bool; 2],
        sides: [Range<i32>; 4],
    ) {
        let extremes = [self.steps(low), self.steps(high)];
        let faces = &*FACES;
        let corner = |at: usize, y: u16| {
            let step = CORNERS[at % 4].as_usizevec2();
            position([extremes[step.x][0], y, extremes[step.y][2]])
        };
        let [lit, shaded] = [light, light * FOOT_LIGHT / 255]
            .map(|light| [u32::from(type_id) | light << 16 | 255 << 24, 0]);
        let floor = self.range.min.y;
        let steps_per_cell = self.steps_per_cell.y;
        let mut face = |face: usize, positions: [[u32; 2]; 4], attributes: [[u32; 2]; 4]| {
            let first = self.axes.len() as u32;
            self.positions.extend_from_slice(positions.as_flattened());
            self.axes.extend_from_slice(&[faces[face]; 4]);
            self.attributes.extend_from_slice(&attributes);
            self.join([first, first + 1, first + 2, first + 3]);
        };
        if ends[0] {
            face(4, [0, 1, 2, 3].map(|at| corner(at, extremes[1][1])), [lit; 4]);
        }
        if ends[1] {
            face(5, [3, 2, 1, 0].map(|at| corner(at, extremes[0][1])), [shaded; 4]);
        }
        for (at, heights) in sides.into_iter().enumerate().filter(|(_, it)| !it.is_empty()) {
            let [foot, top] = [heights.start, heights.end]
                .map(|y| ((y - floor) as f32 * steps_per_cell + 0.5) as u16);
            let corners =
                [corner(at + 1, top), corner(at, top), corner(at, foot), corner(at + 1, foot)];
            face(at, corners, [lit, lit, shaded, shaded]);
        }
    }

    /// Joins four vertices, which run clockwise, across the first and the third.
    #[inline]
    pub(super) fn join(&mut self, [a, b, c, d]: [u32; 4]) {
        self.indices.extend_from_slice(&[a, b, c, a, c, d]);
    }

    /// Adds four vertices, which run clockwise, and joins them across the first and the third.
    #[inline]
    pub(super) fn quad(&mut self, corners: [(Vec3, GroundAttributes); 4]) {
        let numbers = corners.map(|(point, attributes)| self.vertex(point, attributes));
        self.join(numbers);
    }

    /// Adds the vertices of a convex polygon, which run clockwise, and joins them.
    pub(super) fn polygon(&mut self, corners: impl Iterator<Item = (Vec3, GroundAttributes)>) {
        let first = self.axes.len() as u32;
        for (point, attributes) in corners {
            let last = self.vertex(point, attributes);
            if last >= first + 2 {
                self.indices.extend_from_slice(&[first, last - 1, last]);
            }
        }
    }

    /// Lays the bytes out for the engine.
    pub(super) fn finish(&mut self) {
        self.liquids.finish();
        self.positions.extend(&self.axes);
        self.short_indices.clear();
        self.short_indices.extend(self.indices.iter().map(|&index| index as u16));
    }
}
