//! Meshing a mip grid with the chunk meshers, and scaling the result up to its octant.

use std::sync::LazyLock;

use fearless_simd::{Level, dispatch};
use glam::{IVec2, IVec3, Vec3};
use quarry_light::VertexLight;
use quarry_voxel::{AIR, BlockTable, CHUNK, CellBox, SIDE, SOLID, Style};

use super::buffer::{SurfaceBuffer, Vertex, words};
use super::seams::{RISER_LIGHT, SeamBuilder};
use super::{MeshBuffer, MipGrid, OctantLight, Seams};
use crate::openings::{Openings, open_bits};
use crate::smooth::frame_normal;
use crate::{
    BlockyMesher, CubeMesh, FIELD, Field, GroundMesh, PADDED, PaddedTypes, SmoothMesher, Stride,
    SurfaceView,
};

/// A table in which every type is opaque, as all ground is.
static ALL_OPAQUE: LazyLock<BlockTable> = LazyLock::new(BlockTable::default);
/// Wider texels than this get no occlusion at their corners, and so their faces merge more.
const MAX_OCCLUDED_SCALE: i32 = 2;
/// The share of its occlusion that the top of a narrower texel keeps. The shade of a step should be a cell wide, and
/// spreads over the whole texel.
const KEPT_OCCLUSION: f32 = 0.65;
/// The light that occlusion leaves on a tread that is one wide texel deep, out of 255.
const TREAD_LIGHT: u8 = 232;

/// The chunk meshers and their buffers, borrowed from a worker.
#[allow(missing_docs, reason = "each field is named by its type")]
pub struct GroundMeshers<'a> {
    pub level: Level,
    pub types: &'a mut PaddedTypes,
    pub blocky: &'a mut BlockyMesher,
    pub cubes: &'a mut CubeMesh,
    pub field: &'a mut Field,
    pub smooth: &'a mut SmoothMesher,
    pub ground: &'a mut GroundMesh,
}

/// All that comes from an octant's mip grid.
pub struct CoarseGround {
    /// The surface.
    pub mesh: MeshBuffer,
    /// What closes it against neighbours of other levels.
    pub seams: Seams,
    /// Where one can see through it.
    pub openings: Openings,
}

impl GroundMeshers<'_> {
    /// Meshes a grid. `world` is in cells from the octant's corner.
    pub fn mesh(
        &mut self,
        grid: &MipGrid,
        world: CellBox,
        light: Option<&OctantLight>,
    ) -> CoarseGround {
        let level = grid.step().x.ilog2() as u8;
        let placer = Placer { step: grid.step().as_vec3(), world, light };
        let light_at = |point, normal| light.map(|it| it.at(point, normal));
        let mut seams = SeamBuilder::new(level, grid.step(), world, [true; 6], &light_at);
        let mut mesh = MeshBuffer::new(level);
        let texels = grid.texels_of(world);
        let is_smooth = grid.style() == Style::Smooth;
        for bottom in (0..grid.own().max.y).step_by(SIDE) {
            if is_smooth {
                self.march(grid, texels, &placer, &mut mesh);
                seams.add_smooth(self.field);
            } else {
                self.mesh_slab(grid, bottom, texels, &placer, &mut mesh);
            }
        }
        if !is_smooth {
            let type_of = |texel| grid.shown_types::<1>(texel)[0];
            seams.add_blocky(grid.own(), type_of, |texel| grid.get(texel).0 == u8::MAX);
        }
        let openings = dispatch!(self.level, simd => Openings::find(
            grid.own().max.y,
            is_smooth,
            #[inline(always)]
            |y, z| open_bits(simd, grid.densities(IVec3::new(0, y, z))),
        ));
        CoarseGround { mesh, seams: seams.finish(), openings }
    }

    fn march(&mut self, grid: &MipGrid, world: CellBox, placer: &Placer, mesh: &mut MeshBuffer) {
        let rows = self.field.ground_rows();
        for ((densities, types), first) in rows.zip(grid.own().grown(2).rows()) {
            *densities = *grid.densities::<FIELD>(first);
            *types = grid.shown_types(first);
            // Averaging would wear a thin floor of the world away, and leave a hole with nothing under it.
            for x in (0..FIELD).filter(|_| first.y == world.min.y) {
                let (density, type_id) = grid.get(first + IVec3::X * x as i32);
                if density < SOLID && type_id != AIR {
                    (densities[x], types[x]) = (SOLID, type_id);
                }
            }
        }
        self.field.extend_sides(world);
        self.smooth.mesh(self.field, grid.own().grown(1), world, self.ground);
        for surface in self.ground.view().surfaces() {
            let buffer = mesh.surface(surface.kind, placer.light.is_some());
            let blends = surface.streams[1].as_chunks::<12>().0;
            for (index, (vertex, blend)) in vertices(&surface).zip(blends).enumerate() {
                let mut vertex = placer.place(vertex, surface.position(index));
                vertex.light =
                    placer.light.map(|it| it.at(vertex.point, frame_normal(vertex.axis)));
                buffer.vertex(vertex, &bytemuck::cast::<_, [u32; 3]>(*blend));
            }
            buffer.add_triangles_of(&surface);
        }
    }

    /// Meshes the 32 layers of a blocky grid from `bottom` up.
    fn mesh_slab(
        &mut self,
        grid: &MipGrid,
        bottom: i32,
        world: CellBox,
        placer: &Placer,
        mesh: &mut MeshBuffer,
    ) {
        let world = world.seen_from(IVec3::Y * bottom);
        let own = world.intersection(CellBox::of_chunk(IVec3::ZERO));
        if own.is_empty() || !grid.has_surface(bottom - 1..bottom + CHUNK + 1) {
            return;
        }
        for (index, row) in self.types.upright_rows().enumerate() {
            let first =
                IVec3::new(0, bottom + (index / PADDED) as i32, (index % PADDED) as i32) - 1;
            *row = grid.shown_types::<PADDED>(first);
        }
        self.types.extend_sides(world);
        let stride = if grid.step().x <= MAX_OCCLUDED_SCALE { Stride::One } else { Stride::Four };
        self.blocky.mesh_at(stride, self.types, &ALL_OPAQUE, own, None, self.cubes);
        for surface in self.cubes.view().surfaces() {
            let buffer = mesh.surface(surface.kind, placer.light.is_some());
            let colors = surface.streams[1].as_chunks::<16>().0;
            for (index, (frame, colors)) in vertices(&surface).step_by(4).zip(colors).enumerate() {
                let corner = |at| surface.position(4 * index + at) + Vec3::Y * bottom as f32;
                let corners = [corner(0), corner(1), corner(3)];
                Quad::new(frame, corners, bytemuck::cast(*colors))
                    .shaded(grid.step().x)
                    .add(placer, buffer);
            }
        }
    }
}

/// Returns each vertex of a surface with its frame, and with no position or light yet.
fn vertices<'a>(surface: &SurfaceView<'a>) -> impl Iterator<Item = Vertex> + use<'a> {
    let (positions, axes) = surface.streams[0].split_at(8 * surface.vertices);
    let angles = positions.as_chunks::<8>().0.iter().map(|it| u16::from_ne_bytes([it[6], it[7]]));
    angles.zip(words(axes)).map(|(angle, axis)| Vertex {
        point: Vec3::ZERO,
        angle,
        axis,
        light: None,
    })
}

/// Takes vertices from texels to cells.
struct Placer<'a> {
    step: Vec3,
    world: CellBox,
    light: Option<&'a OctantLight<'a>>,
}

impl Placer<'_> {
    #[inline]
    fn point(&self, texels: Vec3) -> Vec3 {
        // Smooth ground that reaches the world's top bulges over it.
        let most = self.world.max.as_vec3().with_y(f32::MAX);
        (texels * self.step).clamp(self.world.min.as_vec3(), most)
    }

    #[inline]
    fn place(&self, vertex: Vertex, texels: Vec3) -> Vertex {
        Vertex { point: self.point(texels), ..vertex }
    }
}

/// One quad of blocky ground, in texels.
struct Quad {
    frame: Vertex,
    first: Vec3,
    /// One texel from the first corner towards the second, and one towards the last.
    edges: [Vec3; 2],
    size: IVec2,
    normal: Vec3,
    colors: [u32; 4],
}

impl Quad {
    /// Takes the first, second and last corner.
    fn new(frame: Vertex, [first, second, last]: [Vec3; 3], colors: [u32; 4]) -> Self {
        let edges = [second - first, last - first];
        let size = IVec2::from(edges.map(|it| it.abs().max_element() as i32));
        let edges = [edges[0] / size.x as f32, edges[1] / size.y as f32];
        Self { frame, first, edges, size, normal: edges[1].cross(edges[0]), colors }
    }

    /// Turns the light that the mesher's occlusion left at each corner into that for texels of some width.
    fn shaded(self, scale: i32) -> Self {
        let is_step = (self.texels(self.size) - self.first).y.abs() <= 2.0;
        let mut colors = self.colors;
        for color in &mut colors {
            let meshed = (*color >> 16) as u8;
            let light = match (scale <= MAX_OCCLUDED_SCALE, self.normal.y > 0.0) {
                (true, true) => 255 - (f32::from(255 - meshed) * KEPT_OCCLUSION) as u8,
                (true, false) => meshed,
                (false, true) if self.size.min_element() == 1 => TREAD_LIGHT,
                (false, false) if is_step => RISER_LIGHT,
                (false, _) => 255,
            };
            *color = *color & 0xff00_ffff | u32::from(light) << 16;
        }
        Self { colors, ..self }
    }

    fn texels(&self, at: IVec2) -> Vec3 {
        self.first + self.edges[0] * at.x as f32 + self.edges[1] * at.y as f32
    }

    /// Adds the quad, in as many parts as its light needs.
    fn add(&self, placer: &Placer, buffer: &mut SurfaceBuffer) {
        let Some(light) = placer.light else {
            return self.add_part([IVec2::ZERO, self.size], &|_| None, placer, buffer);
        };
        let across = self.size.x + 1;
        let lattice =
            (0..across * (self.size.y + 1)).map(|at| IVec2::new(at % across, at / across));
        let lights =
            Vec::from_iter(lattice.map(|at| light.at(placer.point(self.texels(at)), self.normal)));
        let light_at = |at: IVec2| Some(lights[(at.y * across + at.x) as usize]);
        self.split([IVec2::ZERO, self.size], &light_at, placer, buffer);
    }

    /// Halves a part until it is lit evenly, or is one texel.
    fn split(
        &self,
        [from, to]: [IVec2; 2],
        light_at: &impl Fn(IVec2) -> Option<VertexLight>,
        placer: &Placer,
        buffer: &mut SurfaceBuffer,
    ) {
        let is_even = |y| (from.x..=to.x).all(|x| light_at(IVec2::new(x, y)) == light_at(from));
        let size = to - from;
        if size == IVec2::ONE || (from.y..=to.y).all(is_even) {
            return self.add_part([from, to], light_at, placer, buffer);
        }
        let axis = IVec2::AXES[size.max_position()];
        let half = size.max_element() / 2;
        self.split([from, to - axis * (size.max_element() - half)], light_at, placer, buffer);
        self.split([from + axis * half, to], light_at, placer, buffer);
    }

    #[inline]
    fn add_part(
        &self,
        [from, to]: [IVec2; 2],
        light_at: &impl Fn(IVec2) -> Option<VertexLight>,
        placer: &Placer,
        buffer: &mut SurfaceBuffer,
    ) {
        // Faces merge only along an axis that their occlusion does not vary on, so each part has that of the whole.
        let corners = [from, from.with_x(to.x), to, from.with_y(to.y)];
        for (&at, &color) in corners.iter().zip(&self.colors) {
            let vertex =
                Vertex { light: light_at(at), ..placer.place(self.frame, self.texels(at)) };
            buffer.vertex(vertex, &[color]);
        }
        buffer.join_last(4);
    }
}
