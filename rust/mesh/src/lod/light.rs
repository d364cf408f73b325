//! The light on coarse ground, which is looked up in the true light of the octant's chunks.

use glam::{IVec3, Vec3};
use quarry_light::{FIELD_STRIDES, LightField, VertexLight};
use quarry_voxel::{CHUNK, CellBox, chunk_of};

use crate::Stride;

/// What is kept of one chunk's light.
#[derive(Clone)]
pub enum CoarseLight {
    /// All of it has this light.
    Uniform(VertexLight),
    /// The light in each block of the chunk and its halo, unless that is opaque: x fastest, then z, then y.
    Blocks {
        /// The cells along a block's side.
        stride: i32,
        /// The lights.
        lights: Box<[Option<VertexLight>]>,
        /// What to assume of ground that lies where all is opaque.
        guess: VertexLight,
    },
}

impl CoarseLight {
    /// Keeps the light of a field that was solved for a stride.
    pub fn of(field: &LightField, stride: Stride, guess: VertexLight) -> Self {
        if field.is_dark() {
            return Self::Uniform(VertexLight::DARK);
        }
        let stride = stride as i32;
        let blocks = CellBox::sized(IVec3::ZERO, IVec3::splat(CHUNK / stride + 2));
        let mut lights = Vec::with_capacity(blocks.volume() as usize);
        blocks.each(|block| {
            let padded = (block * stride).min(IVec3::splat(CHUNK + 1)).as_usizevec3();
            let light = field.cell(padded.dot(FIELD_STRIDES.into()));
            lights.push(light.is_open().then(|| light.mean()));
        });
        Self::Blocks { stride, lights: lights.into(), guess }
    }

    /// Returns the light in the cell of the chunk or its halo that is nearest to one, unless that may be opaque.
    #[inline]
    fn get(&self, cell: IVec3) -> Option<VertexLight> {
        match self {
            Self::Uniform(light) => Some(*light).filter(|&it| it != VertexLight::DARK),
            Self::Blocks { stride, lights, .. } => {
                let side = CHUNK / stride + 2;
                let cell = cell.clamp(IVec3::NEG_ONE, IVec3::splat(CHUNK));
                let block = (cell >> stride.ilog2() as i32) + 1;
                lights[((block.y * side + block.z) * side + block.x) as usize]
            }
        }
    }

    /// Returns the light in or near a cell.
    pub(super) fn near(&self, cell: IVec3) -> VertexLight {
        self.get(cell).unwrap_or_else(|| self.guess())
    }

    fn guess(&self) -> VertexLight {
        match *self {
            Self::Uniform(light) | Self::Blocks { guess: light, .. } => light,
        }
    }
}

/// The light in all chunks of an octant.
pub struct OctantLight<'a> {
    /// The chunks along its side.
    pub scale: i32,
    /// The same with its rim, if it has one. Smooth ground reaches into the next chunk along each axis.
    pub side: i32,
    /// The lights of those: x fastest, then z, then y.
    pub chunks: Vec<&'a CoarseLight>,
}

impl OctantLight<'_> {
    /// Returns the light in front of a point of coarse ground, which may lie some cells under the true surface.
    #[inline]
    pub(super) fn at(&self, point: Vec3, normal: Vec3) -> VertexLight {
        let home = self
            .chunk_near((point - normal * 0.5).floor().as_ivec3())
            .min(IVec3::splat(self.scale - 1));
        let light_in = |chunk: IVec3| {
            self.chunks[((chunk.y * self.side + chunk.z) * self.side + chunk.x) as usize]
        };
        let light_at = |texels: f32| {
            let cell = (point + normal * (0.5 + texels * self.scale as f32)).floor().as_ivec3();
            let from = |chunk: IVec3| light_in(chunk).get(cell - chunk * CHUNK);
            // Open air is not solved, so the halo of the chunk with the ground knows better.
            from(home).or_else(|| from(self.chunk_near(cell)))
        };
        [0.0, 0.5, 1.0].into_iter().find_map(light_at).unwrap_or_else(|| light_in(home).guess())
    }

    #[inline]
    fn chunk_near(&self, cell: IVec3) -> IVec3 {
        chunk_of(cell).clamp(IVec3::ZERO, IVec3::splat(self.side - 1))
    }
}
