//! The reusable buffers that the quads of liquids go into.

use glam::{Vec2, Vec3};
use quarry_light::VertexLight;
use quarry_voxel::{BlockTable, CellBox, Transparency, TypeId};

use crate::light::LitAttributes;
use crate::smooth::{ROUNDER, frame_axis, position};
use crate::{MeshView, SurfaceKind, SurfaceView, quad_indices};

/// A corner of a quad of liquid.
#[derive(Clone, Copy, PartialEq)]
pub struct Vertex {
    /// In cells, from the corner of its chunk or tile.
    pub position: Vec3,
    /// Which way the surface runs along x and z, from -1 to 1.
    pub current: Vec2,
    /// How churned the liquid is, from 0 to 1.
    pub foam: f32,
    pub light: VertexLight,
}

impl Vertex {
    /// Returns a vertex of still liquid.
    pub fn still(position: Vec3) -> Self {
        Self { position, current: Vec2::ZERO, foam: 0.0, light: VertexLight::DARK }
    }

    pub fn moved(self, by: Vec3) -> Self {
        Self { position: self.position + by, ..self }
    }

    pub fn halfway_to(self, other: Self) -> Self {
        Self {
            position: self.position.midpoint(other.position),
            current: self.current.midpoint(other.current),
            foam: self.foam.midpoint(other.foam),
            light: self.light.lerp(other.light, VertexLight::WHOLE / 2),
        }
    }
}

#[derive(Default)]
struct Buffer {
    /// When the mesh is finished, the axes follow the positions here.
    positions: Vec<u32>,
    axes: Vec<u32>,
    attributes: Vec<[u32; 3]>,
    lit: LitAttributes,
}

/// The triangles of the liquids in one chunk or tile.
#[derive(Default)]
pub struct LiquidMesh {
    range: CellBox,
    steps_per_cell: Vec3,
    has_light: bool,
    extremes: [Vec3; 2],
    /// The opaque liquids, and the blended ones.
    buffers: [Buffer; 2],
}

impl LiquidMesh {
    /// Empties the mesh.
    pub fn clear(&mut self) {
        for Buffer { positions, axes, attributes, lit } in &mut self.buffers {
            positions.clear();
            axes.clear();
            attributes.clear();
            lit.lights.clear();
        }
    }

    /// Empties the mesh, ready for vertices that lie within `range`.
    pub(crate) fn start(&mut self, range: CellBox, has_light: bool) {
        self.clear();
        self.range = range;
        self.steps_per_cell = 65_536.0 / range.size().as_vec3();
        self.has_light = has_light;
        self.extremes = [Vec3::MAX, Vec3::MIN];
    }

    /// Adds a quad of a type, whose corners run clockwise. Without a `normal` it is a top, and leans with the current.
    #[inline]
    pub(crate) fn quad(
        &mut self,
        type_id: TypeId,
        blocks: &BlockTable,
        normal: Option<Vec3>,
        corners: [Vertex; 4],
    ) {
        let buffer =
            &mut self.buffers[usize::from(blocks.transparency(type_id) != Transparency::Opaque)];
        let unit = |it: f32| (it * 65_535.0 + ROUNDER).to_bits() & 0xffff;
        let origin = self.range.min.as_vec3();
        let axis = |normal: Vec3| frame_axis((normal * 1024.0).into());
        let lean = |at: usize| axis(Vec3::new(corners[at].current.x, 8.0, corners[at].current.y));
        buffer.axes.extend(
            normal.map_or_else(|| [lean(0), lean(1), lean(2), lean(3)], |it| [axis(it); 4]),
        );
        let mut positions = [[0; 2]; 4];
        let mut attributes = [[0; 3]; 4];
        let [mut low, mut high] = self.extremes;
        for (at, Vertex { position: point, current, foam, .. }) in corners.iter().enumerate() {
            [low, high] = [low.min(*point), high.max(*point)];
            let steps =
                ((point - origin) * self.steps_per_cell).min(Vec3::splat(65_535.0)) + ROUNDER;
            positions[at] = position([steps.x, steps.y, steps.z].map(|it| it.to_bits() as u16));
            let current = current * 0.5 + 0.5;
            attributes[at] = [
                u32::from(type_id) | 0xffff_0000,
                unit(current.x) | unit(current.y) << 16,
                unit(*foam),
            ];
        }
        self.extremes = [low, high];
        buffer.positions.extend_from_slice(positions.as_flattened());
        buffer.attributes.extend_from_slice(&attributes);
        if self.has_light {
            buffer.lit.lights.extend(corners.iter().map(|it| it.light));
        }
    }

    /// Lays the bytes out for the engine.
    pub(crate) fn finish(&mut self) {
        for Buffer { positions, axes, attributes, lit } in &mut self.buffers {
            positions.extend(&*axes);
            lit.join(attributes);
        }
    }

    /// Returns the mesh's bytes.
    pub fn view(&self) -> MeshView<'_> {
        let mut view = MeshView::default();
        for (buffer, kind) in self.buffers.iter().zip([Transparency::Opaque, Transparency::Blended])
        {
            let quads = buffer.axes.len() / 4;
            if quads > 0 {
                let [low, high] = self.extremes;
                let surface = SurfaceView {
                    kind: SurfaceKind::Liquid(kind),
                    range: self.range,
                    vertices: 4 * quads,
                    triangles: 2 * quads,
                    has_light: false,
                    streams: [
                        bytemuck::cast_slice(&buffer.positions),
                        bytemuck::cast_slice(&buffer.attributes),
                        quad_indices(quads),
                    ],
                };
                let bounds = CellBox::new(low.floor().as_ivec3(), high.floor().as_ivec3() + 1);
                view = view.joined(MeshView::of(buffer.lit.apply(surface), bounds));
            }
        }
        view
    }
}
