//! The greedy cube mesher, with ambient occlusion at each vertex.
//!
//! It works on whole rows of bits, in three steps:
//!
//! 1. [`masks`] turns the types into bit rows, once for each axis: solid, and same type as before.
//! 2. [`merge`] finds the visible faces of one direction, and which of them join into quads.
//! 3. [`emit`] visits each quad once, and writes its vertices.
//!
//! All three name a face by `n`, its layer along the normal; `v`, its row; and `u`, its bit.
//! Chunks with see-through cells take a step more, in [`listed`], and distant ones a step before, in [`coarse`].
//! Turned cubes add [`turned`]. Blocks that are not cubes go to [`crate::shapes`].

mod coarse;
mod covered;
mod direction;
mod emit;
mod listed;
mod masks;
mod merge;
mod occlusion;
mod padded;
mod quads;
mod turned;

use fearless_simd::{Level, Simd, dispatch};
use glam::IVec3;
use quarry_light::LightField;
use quarry_voxel::{BlockTable, CellBox, Transparency};

use crate::light::CubeLights;
use crate::shapes::{ShapeInput, ShapeMesher};
pub use coarse::Stride;
pub(crate) use covered::CoveredFaces;
pub(crate) use direction::{DIRECTIONS, Direction};
pub(crate) use emit::Bounds;
pub(crate) use masks::{Masks, PaddedBits, transpose};
use merge::{MergeLight, Selection};
pub(crate) use occlusion::{CORNERS as FACE_CORNERS, DARKNESS};
pub use padded::{HALO, PADDED, PaddedTypes};
pub use quads::{CubeMesh, quad_indices};
use quads::{FrameRun, KINDS, Surface};

/// The working memory of the blocky mesher. Keep one for each thread.
pub struct BlockyMesher {
    level: Level,
    masks: Box<Masks>,
    lists: Box<listed::FaceLists>,
    quads: Box<merge::Quads>,
    shapes: ShapeMesher,
    covered: Box<CoveredFaces>,
    lights: Box<CubeLights>,
}

/// How the faces of one surface of cubes are found.
#[derive(Clone, Copy)]
struct Pass<'a> {
    stride: Stride,
    light: Option<&'a LightField>,
    /// Whether the faces are in the lists, and not those of the masks' opaque cubes.
    is_listed: bool,
    /// Whether shapes may cover some of them.
    has_shapes: bool,
    has_turned_cubes: bool,
}

impl BlockyMesher {
    /// Creates a mesher that runs at this SIMD level. Every level gives the same bytes.
    pub fn new(level: Level) -> Self {
        Self {
            level,
            masks: bytemuck::zeroed_box(),
            lists: bytemuck::zeroed_box(),
            quads: bytemuck::zeroed_box(),
            shapes: ShapeMesher::default(),
            covered: bytemuck::zeroed_box(),
            lights: bytemuck::zeroed_box(),
        }
    }

    /// Replaces `mesh` with the visible faces of the chunk's `own` cells, which are relative to its
    /// corner. A chunk owns all its cells, except on the edge of a world.
    ///
    /// A face is hidden by faces that cover it, if they are opaque or of its own type. It is shaded by opaque cubes. The
    /// halo hides and shades, but has no faces, so two chunks never draw the same one. Faces merge
    /// only if they have one type and orientation, and merging changes no shading. Nothing is allocated once `mesh`
    /// has held as many quads.
    pub fn mesh(
        &mut self,
        cells: &PaddedTypes,
        table: &BlockTable,
        own: CellBox,
        mesh: &mut CubeMesh,
    ) {
        self.mesh_at(Stride::One, cells, table, own, None, mesh);
    }

    /// Meshes cells that [`PaddedTypes::coarsen`] has rounded, as [`Self::mesh`] does exact ones. Coarse
    /// faces merge whatever their shading, which is then taken at each quad's corners.
    ///
    /// With `light`, which must have been solved for the same stride, each vertex gets its own, and faces merge
    /// only if they are lit alike.
    pub fn mesh_at(
        &mut self,
        stride: Stride,
        cells: &PaddedTypes,
        table: &BlockTable,
        own: CellBox,
        light: Option<&LightField>,
        mesh: &mut CubeMesh,
    ) {
        mesh.clear();
        let is_whole = own == CellBox::of_chunk(IVec3::ZERO);
        let mut has_turned_cubes = false;
        let needs_lists = dispatch!(self.level, simd => {
            let see_through = self.masks.scan(simd, cells, table);
            let needs_lists = !see_through.is_empty() || !is_whole;
            if needs_lists {
                self.lists.classify(simd, cells, &see_through, &mut self.masks);
            }
            let shaped = self.lists.shaped().filter(|_| needs_lists);
            if let Some(orientations) = cells.orientations()
                && turned::has_turned_cubes(simd, orientations, shaped)
            {
                has_turned_cubes = true;
                turned::split_runs(simd, orientations, &mut self.masks);
            }
            self.masks.transpose_for_x();
            needs_lists
        });
        let shaped = self.lists.shaped().filter(|_| needs_lists);
        let has_shapes = shaped.is_some();
        if let Some(shaped) = shaped {
            let input = ShapeInput { cells, table, own, masks: &self.masks, shaped };
            dispatch!(self.level, simd => self.shapes.mesh(simd, input, &mut self.covered, &mut mesh.shapes));
        }
        if let Some(field) = light {
            dispatch!(self.level, _ => {
                for surface in &mut mesh.shapes {
                    surface.light(field, stride);
                }
                if !field.is_dark() {
                    self.lights.classify(field);
                }
            });
        }
        for (surface, kind) in mesh.surfaces.iter_mut().zip(KINDS) {
            let is_listed = !is_whole || kind != Transparency::Opaque;
            let has_faces = !is_listed
                || needs_lists
                    && dispatch!(self.level, simd => self.lists.list(simd, cells, kind, own));
            if has_faces {
                let pass = Pass { stride, light, is_listed, has_shapes, has_turned_cubes };
                dispatch!(self.level, simd => self.mesh_surface(simd, cells, pass, surface));
            }
        }
    }

    /// Meshes the listed faces, or else those of the masks' opaque cells.
    #[inline(always)]
    fn mesh_surface<S: Simd>(
        &mut self,
        simd: S,
        cells: &PaddedTypes,
        Pass { stride, light, is_listed, has_shapes, has_turned_cubes }: Pass,
        surface: &mut Surface,
    ) {
        let mut bounds = emit::Bounds::new(simd);
        let mut runs = [FrameRun::default(); 6];
        for (index, (direction, run)) in DIRECTIONS.iter().zip(&mut runs).enumerate() {
            let selection = Selection {
                listed: is_listed.then_some(&self.lists.faces[index]),
                covered: has_shapes.then_some(&self.covered.0[index]),
            };
            let masks = &self.masks.axes[direction.n];
            let splitting = light.filter(|field| !field.is_dark());
            let splitting = splitting.map(|field| MergeLight { field, cubes: &mut self.lights });
            let count = self.quads.find(simd, masks, direction, selection, stride, splitting);
            let mut out = surface.add_quads(count);
            emit::write(cells, masks, direction, &mut self.quads, &mut bounds, &mut out);
            if stride != Stride::One {
                emit::shade_corners(masks, direction, stride, &mut out);
            }
            if let Some(orientations) = cells.orientations().filter(|_| has_turned_cubes) {
                turned::mark_quads(orientations, direction, &mut out);
            }
            if let Some(field) = light {
                self.lights.light_quads(field, direction, stride, out.positions, out.lights);
            }
            *run = FrameRun { quads: count, axis: direction.frame_axis };
        }
        surface.finish(&runs, bounds.cell_box());
    }
}
