//! A mesh that is put together from others, in the range of an octant.

use glam::{IVec3, U16Vec3, Vec3};
use quarry_light::VertexLight;
use quarry_voxel::{CHUNK, CellBox, TypeId};

use crate::blocky::{DIRECTIONS, FACE_CORNERS};
use crate::view::MAX_SHORT_VERTICES;
use crate::{MeshView, POSITION_STEPS, SurfaceKind, SurfaceView};

/// How far an octant's range reaches beyond it, in texels.
const MARGIN: i32 = CHUNK / 2;

/// How far blocks are lifted, in steps. Coarse ground may cover a cell that a floor is set into, and would flicker with it.
const BLOCK_LIFT: i32 = POSITION_STEPS as i32 / 16;

/// One vertex, but for its attributes.
#[derive(Clone, Copy)]
pub(super) struct Vertex {
    /// In cells, from the octant's corner.
    pub point: Vec3,
    /// The angle and the axis of its frame.
    pub angle: u16,
    pub axis: u32,
    pub light: Option<VertexLight>,
}

/// One side of a box of cubes.
pub(super) struct Face {
    /// The box's least and greatest corner, in cells from the octant's.
    pub corners: [Vec3; 2],
    pub side: usize,
    pub type_id: TypeId,
    /// The light that occlusion leaves, out of 255. On a wall, the first is at its foot.
    pub occlusion: [u8; 2],
    pub light: Option<VertexLight>,
}

#[derive(Clone)]
pub(super) struct SurfaceBuffer {
    kind: SurfaceKind,
    has_light: bool,
    texels_per_cell: f32,
    positions: Vec<[u16; 4]>,
    axes: Vec<u32>,
    attributes: Vec<u32>,
    indices: Vec<u32>,
}

impl SurfaceBuffer {
    /// Adds a vertex, and returns its number.
    #[inline]
    pub fn vertex<const N: usize>(&mut self, vertex: Vertex, attributes: &[u32; N]) -> u32 {
        let texels = vertex.point * self.texels_per_cell + MARGIN as f32;
        let steps = (texels * f32::from(POSITION_STEPS) + 0.5).as_u16vec3();
        self.positions.push(steps.extend(vertex.angle).to_array());
        self.axes.push(vertex.axis);
        self.attributes.extend(attributes);
        self.attributes.extend(vertex.light.map(|it| it.to_attribute().to_bits()));
        self.axes.len() as u32 - 1
    }

    /// Adds one side of a box of cubes.
    pub fn face(&mut self, Face { corners: [low, high], side, type_id, occlusion, light }: Face) {
        let direction = &DIRECTIONS[side];
        for (u, v) in FACE_CORNERS[usize::from(direction.clockwise)][0] {
            let mut point = if direction.positive { high } else { low };
            point[direction.u] = [low, high][u][direction.u];
            point[direction.v] = [low, high][v][direction.v];
            let vertex = Vertex {
                point,
                angle: direction.frame_angle,
                axis: bytemuck::cast(direction.frame_axis),
                light,
            };
            self.vertex(vertex, &[u32::from(type_id) | u32::from(occlusion[v]) << 16 | 255 << 24]);
        }
        self.join_last(4);
    }

    /// Joins the last vertices, which run clockwise around a convex polygon.
    #[inline]
    pub fn join_last(&mut self, count: usize) {
        let end = self.axes.len() as u32;
        let first = end - count as u32;
        (first + 2..end).for_each(|last| self.indices.extend([first, last - 1, last]));
    }

    /// Adds the triangles of a surface whose vertices have just been added.
    pub fn add_triangles_of(&mut self, surface: &SurfaceView) {
        let first = self.axes.len() - surface.vertices;
        self.indices.reserve(3 * surface.triangles);
        surface.indices().for_each(|it| self.indices.extend(it.map(|at| (first + at) as u32)));
    }
}

/// Triangles of any kinds, measured from the corner of an octant.
#[derive(Clone)]
pub struct MeshBuffer {
    level: u8,
    surfaces: Vec<SurfaceBuffer>,
}

impl MeshBuffer {
    /// Returns an empty mesh for an octant of some level.
    pub fn new(level: u8) -> Self {
        Self { level, surfaces: Vec::new() }
    }

    /// Returns whether it has no triangles.
    pub fn is_empty(&self) -> bool {
        self.surfaces.iter().all(|surface| surface.indices.is_empty())
    }

    /// Returns the surface of one kind, which is added if need be.
    pub(super) fn surface(&mut self, kind: SurfaceKind, has_light: bool) -> &mut SurfaceBuffer {
        let index = self.surfaces.iter().position(|it| it.kind == kind).unwrap_or_else(|| {
            self.surfaces.push(SurfaceBuffer {
                kind,
                has_light,
                texels_per_cell: 1.0 / f32::from(1_u16 << self.level),
                positions: Vec::new(),
                axes: Vec::new(),
                attributes: Vec::new(),
                indices: Vec::new(),
            });
            self.surfaces.len() - 1
        });
        &mut self.surfaces[index]
    }

    /// Adds the mesh of a chunk, whose first cell is `corner` cells from the octant's.
    pub fn add_chunk(&mut self, mesh: MeshView, corner: IVec3) {
        let level = i32::from(self.level);
        for surface in mesh.surfaces() {
            let buffer = self.surface(surface.kind, surface.has_light);
            let first = surface.range.min + corner + (MARGIN << level);
            let lift = if matches!(surface.kind, SurfaceKind::Liquid(_)) { 0 } else { BLOCK_LIFT };
            let origin = first * i32::from(POSITION_STEPS) + IVec3::Y * lift + (1 << level) / 2;
            let (positions, axes) = surface.streams[0].split_at(8 * surface.vertices);
            buffer.positions.extend(positions.as_chunks::<8>().0.iter().map(|&bytes| {
                let [x, y, z, angle] = bytemuck::cast(bytes);
                let steps = (U16Vec3::new(x, y, z).as_ivec3() + origin) >> level;
                steps.as_u16vec3().extend(angle).to_array()
            }));
            buffer.axes.extend(words(axes));
            buffer.attributes.extend(words(surface.streams[1]));
            buffer.add_triangles_of(&surface);
        }
    }

    /// Adds another mesh of the same octant, which has light if this one has.
    pub fn add(&mut self, other: &Self) {
        for surface in &other.surfaces {
            let buffer = self.surface(surface.kind, surface.has_light);
            let first = buffer.axes.len() as u32;
            buffer.positions.extend(&surface.positions);
            buffer.axes.extend(&surface.axes);
            buffer.attributes.extend(&surface.attributes);
            buffer.indices.extend(surface.indices.iter().map(|index| first + index));
        }
    }

    /// Lays the bytes out for the engine.
    pub fn finish(self) -> FinishedMesh {
        let scale = 1 << self.level;
        let mut low = U16Vec3::MAX;
        let mut high = U16Vec3::MIN;
        let mut surfaces = Vec::new();
        for surface in self.surfaces.into_iter().filter(|it| !it.indices.is_empty()) {
            for position in &surface.positions {
                low = low.min(U16Vec3::from_slice(position));
                high = high.max(U16Vec3::from_slice(position));
            }
            let is_short = surface.axes.len() <= MAX_SHORT_VERTICES;
            surfaces.push(FinishedSurface {
                vertices: [
                    bytemuck::cast_slice(&surface.positions),
                    bytemuck::cast_slice(&surface.axes),
                ]
                .concat(),
                short_indices: is_short
                    .then(|| surface.indices.iter().map(|&it| it as u16).collect()),
                buffer: surface,
            });
        }
        let range = CellBox::sized(IVec3::splat(-MARGIN * scale), IVec3::splat(2 * CHUNK * scale));
        let cell =
            |steps: U16Vec3| steps.as_ivec3() * scale / i32::from(POSITION_STEPS) + range.min;
        let bounds = CellBox::new(cell(low), cell(high) + 1);
        FinishedMesh {
            bounds: if surfaces.is_empty() { CellBox::EMPTY } else { bounds },
            range,
            surfaces,
        }
    }
}

/// Returns the 32-bit words of a stream.
pub(super) fn words(bytes: &[u8]) -> impl Iterator<Item = u32> {
    bytes.as_chunks().0.iter().map(|&word| u32::from_ne_bytes(word))
}

struct FinishedSurface {
    buffer: SurfaceBuffer,
    /// The positions, and then the axes.
    vertices: Vec<u8>,
    short_indices: Option<Vec<u16>>,
}

/// A [`MeshBuffer`] in the engine's layout.
pub struct FinishedMesh {
    surfaces: Vec<FinishedSurface>,
    range: CellBox,
    bounds: CellBox,
}

impl FinishedMesh {
    /// Returns the mesh's bytes.
    pub fn view(&self) -> MeshView<'_> {
        let view = |at: usize| {
            let FinishedSurface { buffer, vertices, short_indices } = self.surfaces.get(at)?;
            let indices = match short_indices {
                Some(indices) => bytemuck::cast_slice(indices),
                None => bytemuck::cast_slice(&buffer.indices),
            };
            Some(SurfaceView {
                kind: buffer.kind,
                range: self.range,
                vertices: buffer.axes.len(),
                triangles: buffer.indices.len() / 3,
                has_light: buffer.has_light,
                streams: [vertices, bytemuck::cast_slice(&buffer.attributes), indices],
            })
        };
        MeshView { surfaces: std::array::from_fn(view), bounds: self.bounds }
    }
}
