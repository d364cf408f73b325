//! The reusable buffer that the smooth mesher fills.

use glam::{IVec3, U16Vec3};
use quarry_light::LightField;
use quarry_voxel::{CellBox, TypeId};

use crate::light::{LitAttributes, light_ground};
use crate::view::{CHUNK_RANGE, MAX_SHORT_VERTICES};
use crate::{MeshView, POSITION_STEPS, SurfaceKind, SurfaceView};

/// A vertex's attributes: four weights of a byte each, and four types of two.
pub type Blend = [u32; 3];

/// Returns the attributes of a vertex that is all of one type.
#[inline(always)]
pub fn pure(type_id: TypeId) -> Blend {
    [255, type_id.into(), 0]
}

/// The vertices of a ground mesh. The buffers only ever grow, so that reuse neither allocates nor clears.
#[derive(Default)]
pub struct Vertices {
    /// When the mesh is finished, the axes follow the positions here.
    pub positions: Vec<[u32; 2]>,
    pub axes: Vec<u32>,
    pub blends: Vec<Blend>,
    pub count: usize,
}

impl Vertices {
    /// Makes room for `count` vertices in all.
    pub fn reserve(&mut self, count: usize) {
        if self.axes.len() < count {
            self.positions.resize(2 * count, [0; 2]);
            self.axes.resize(count, 0);
            self.blends.resize(count, [0; 3]);
        }
    }

    /// Returns the next `N` vertices, which are part of the mesh only once [`Self::count`] passes them.
    #[inline(always)]
    pub fn room<const N: usize>(&mut self) -> (&mut [[u32; 2]; N], &mut [u32; N], &mut [Blend; N]) {
        (
            next(&mut self.positions, self.count),
            next(&mut self.axes, self.count),
            next(&mut self.blends, self.count),
        )
    }
}

/// Returns the `N` entries of a buffer that follow the `used` ones.
#[inline(always)]
pub fn next<T, const N: usize>(buffer: &mut [T], used: usize) -> &mut [T; N] {
    buffer[used..].first_chunk_mut().expect("room was reserved")
}

/// The smooth ground of one chunk.
#[derive(Default)]
pub struct GroundMesh {
    pub(super) vertices: Vertices,
    pub(super) indices: Vec<u32>,
    pub(super) index_count: usize,
    short_indices: Vec<u16>,
    lit: LitAttributes,
    bounds: CellBox,
}

impl GroundMesh {
    /// Returns the mesh's bytes.
    pub fn view(&self) -> MeshView<'_> {
        let count = self.vertices.count;
        let surface = || SurfaceView {
            kind: SurfaceKind::Ground,
            range: CHUNK_RANGE,
            vertices: count,
            triangles: self.index_count / 3,
            has_light: false,
            streams: [
                &bytemuck::cast_slice(&self.vertices.positions)[..12 * count],
                bytemuck::cast_slice(&self.vertices.blends[..count]),
                match count <= MAX_SHORT_VERTICES {
                    true => bytemuck::cast_slice(&self.short_indices[..self.index_count]),
                    false => bytemuck::cast_slice(&self.indices[..self.index_count]),
                },
            ],
        };
        let view = || MeshView::of(self.lit.apply(surface()), self.bounds);
        (self.index_count > 0).then(view).unwrap_or_default()
    }

    /// Empties the mesh, and keeps its buffers.
    pub fn clear(&mut self) {
        self.vertices.count = 0;
        self.index_count = 0;
        self.lit.lights.clear();
    }

    /// Gives each vertex of a finished mesh its light.
    pub fn light(&mut self, field: &LightField) {
        let positions = bytemuck::cast_slice(&self.vertices.positions[..self.vertices.count]);
        self.lit.lights.clear();
        light_ground(
            field,
            positions,
            self.indices[..self.index_count].as_chunks().0,
            &mut self.lit.lights,
        );
        self.lit.join(&self.vertices.blends);
    }

    /// Lays the bytes out for the engine, and clamps every vertex to `limits`.
    #[inline(always)]
    pub(super) fn finish(&mut self, limits: CellBox) {
        let Vertices { positions, axes, count, .. } = &mut self.vertices;
        let (positions, rest) = positions.split_at_mut(*count);
        bytemuck::cast_slice_mut(rest)[..*count].copy_from_slice(&axes[..*count]);

        // Clamping shifts positions by a cell, since a position before the chunk has wrapped round.
        let steps = |cell: IVec3| ((cell + 1).as_u16vec3() * POSITION_STEPS).to_array();
        let [x0, y0, z0] = steps(limits.min);
        let [x1, y1, z1] = steps(limits.max);
        let first = [x0, y0, z0, 0];
        let last = [x1, y1, z1, u16::MAX];
        let shift = [POSITION_STEPS, POSITION_STEPS, POSITION_STEPS, 0];
        let mut low = [u16::MAX; 4];
        let mut high = [0; 4];
        for position in bytemuck::cast_slice_mut::<_, [u16; 4]>(positions) {
            for k in 0..4 {
                let moved = position[k].wrapping_add(shift[k]).max(first[k]).min(last[k]);
                position[k] = moved.wrapping_sub(shift[k]);
                low[k] = low[k].min(position[k]);
                high[k] = high[k].max(position[k]);
            }
        }
        let [low, high] = [low, high].map(|steps| U16Vec3::from_slice(&steps).as_ivec3());
        let cell = i32::from(POSITION_STEPS);
        self.bounds = CellBox::new(low / cell, (high + cell - 1) / cell);

        if self.short_indices.len() < self.index_count {
            self.short_indices.resize(self.index_count, 0);
        }
        for (short, &index) in self.short_indices.iter_mut().zip(&self.indices[..self.index_count])
        {
            *short = index as u16;
        }
    }
}
