//! Any finished mesh, in the byte layout of Godot's compressed surfaces.
//!
//! | Stream | For each vertex |
//! |---|---|
//! | vertex, first part | x, y and z in 1/65,536 of its surface's range, then the angle of its frame: 4 x u16 |
//! | vertex, second part | the axis of its frame, octahedral: 2 x u16 |
//! | attribute, on cubes | COLOR: the type's low and high byte, the light that occlusion leaves, 255 less the orientation |
//! | attribute, on shapes | COLOR: as on cubes, but it ends in the texture slot; UV: from -8 to 8, 2 x u16 |
//! | attribute, on ground | COLOR: the weights of four types, 4 x u8; UV and UV2: those types, 4 x u16 |
//! | attribute, on liquids | COLOR: the type's low and high byte, 255, 255; UV: the current along x and z, from -1 to 1; UV2: foam and 0, 4 x u16 |
//! | attribute, far away | COLOR: as on cubes, but on ground it ends in a slot, 0 to 3; UV: a type of leaves and the share that they cover, 2 x u16 |
//! | attribute, with light | CUSTOM0 follows those: [`VertexLight::to_attribute`], 1 x f32 |
//!
//! A frame is the tangent, binormal and normal, as one rotation. Front faces are clockwise.

use glam::{IVec3, U16Vec3, Vec3};
use quarry_light::VertexLight;
use quarry_voxel::{CellBox, Transparency};

/// Steps of a position in one cell of a chunk.
pub const POSITION_STEPS: u16 = 1024;
/// The range of a chunk's surfaces, which gives [`POSITION_STEPS`] steps in a cell.
pub const CHUNK_RANGE: CellBox =
    CellBox { min: IVec3::ZERO, max: IVec3::splat(65_536 / POSITION_STEPS as i32) };
/// The engine reads 16-bit indices up to this many vertices, and 32-bit ones above.
pub const MAX_SHORT_VERTICES: usize = 65_536;

/// What a surface is made of. Each has a material of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SurfaceKind {
    /// The faces of cubes.
    Cubes(Transparency),
    /// The faces of blocks that are not cubes.
    Shapes(Transparency),
    /// The marched surface.
    Ground,
    /// The faces of liquids, which are opaque or blended.
    Liquid(Transparency),
    /// A tile of distant terrain.
    Far,
}

/// Triangles that share a material, local to their chunk or tile.
#[derive(Clone, Copy)]
pub struct SurfaceView<'a> {
    /// What the surface is made of.
    pub kind: SurfaceKind,
    /// The box that the positions are scaled to.
    pub range: CellBox,
    /// The number of vertices.
    pub vertices: usize,
    /// The number of triangles.
    pub triangles: usize,
    /// Whether each vertex has light.
    pub has_light: bool,
    /// The engine's `vertex_data`, `attribute_data` and `index_data`.
    pub streams: [&'a [u8]; 3],
}

impl SurfaceView<'_> {
    /// Returns the vertex indices of each triangle.
    pub fn indices(&self) -> impl Iterator<Item = [usize; 3]> {
        let bytes = self.streams[2];
        let is_short = self.vertices <= MAX_SHORT_VERTICES;
        let index = move |at: usize| match is_short {
            true => u16::from_ne_bytes(bytes.as_chunks().0[at]).into(),
            false => u32::from_ne_bytes(bytes.as_chunks().0[at]) as usize,
        };
        (0..self.triangles).map(move |triangle| [0, 1, 2].map(|k| index(triangle * 3 + k)))
    }

    /// Returns a vertex's light, if the surface has any.
    pub fn light(&self, vertex: usize) -> Option<VertexLight> {
        let end = self.streams[1].len() / self.vertices * (vertex + 1);
        let bytes = self.streams[1][..end].last_chunk().filter(|_| self.has_light)?;
        Some(VertexLight::from_attribute(f32::from_ne_bytes(*bytes)))
    }

    /// Returns a vertex's position, in cells from its chunk's corner.
    pub fn position(&self, vertex: usize) -> Vec3 {
        let [x, y, z, _] = bytemuck::cast(self.streams[0].as_chunks::<8>().0[vertex]);
        self.range.min.as_vec3()
            + U16Vec3::new(x, y, z).as_vec3() / 65_536.0 * self.range.size().as_vec3()
    }
}

/// The surfaces of one mesh. The default view has none.
#[derive(Clone, Copy, Default)]
pub struct MeshView<'a> {
    pub(crate) surfaces: [Option<SurfaceView<'a>>; 6],
    /// The smallest box of cells around the surfaces, relative to their chunk's corner.
    pub bounds: CellBox,
}

impl<'a> MeshView<'a> {
    /// Returns the view of a mesh with one surface.
    pub(crate) fn of(surface: SurfaceView<'a>, bounds: CellBox) -> Self {
        Self { surfaces: [Some(surface), None, None, None, None, None], bounds }
    }

    /// Returns the surfaces of both meshes, which must fit in one.
    pub(crate) fn joined(self, other: Self) -> Self {
        let mut surfaces = self.surfaces().chain(other.surfaces());
        Self {
            surfaces: std::array::from_fn(|_| surfaces.next()),
            bounds: self.bounds.union(other.bounds),
        }
    }

    /// Returns the surfaces that have any triangles.
    pub fn surfaces(self) -> impl Iterator<Item = SurfaceView<'a>> {
        self.surfaces.into_iter().flatten()
    }

    /// Returns every stream of every surface.
    pub fn streams(self) -> impl Iterator<Item = &'a [u8]> {
        self.surfaces().flat_map(|surface| surface.streams)
    }

    /// Returns whether there is nothing to draw.
    pub fn is_empty(self) -> bool {
        self.surfaces().next().is_none()
    }

    /// Returns the number of triangles in all surfaces.
    pub fn triangles(self) -> usize {
        self.surfaces().map(|surface| surface.triangles).sum()
    }

    /// Returns the number of bytes that the engine is given.
    pub fn bytes(self) -> usize {
        self.streams().map(<[u8]>::len).sum()
    }
}
