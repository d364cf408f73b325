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

mod coarse;
mod direction;
mod emit;
mod listed;
mod masks;
mod merge;
mod occlusion;
mod padded;
mod quads;

use fearless_simd::{Level, Simd, dispatch};
use glam::IVec3;
use quarry_voxel::{BlockTable, CellBox, Transparency};

pub use coarse::Stride;
use direction::DIRECTIONS;
pub use padded::{HALO, PADDED, PaddedTypes};
pub use quads::{CubeMesh, quad_indices};
use quads::{KINDS, Surface};

/// The working memory of the blocky mesher. Keep one for each thread.
pub struct BlockyMesher {
    level: Level,
    masks: Box<masks::Masks>,
    listed: Box<listed::Listed>,
    quads: Box<merge::Quads>,
}

impl BlockyMesher {
    /// A mesher that runs at this SIMD level. Every level gives the same bytes.
    pub fn new(level: Level) -> Self {
        Self {
            level,
            masks: bytemuck::zeroed_box(),
            listed: bytemuck::zeroed_box(),
            quads: bytemuck::zeroed_box(),
        }
    }

    /// Replaces `mesh` with the visible faces of the chunk's `own` cells, which are measured from its
    /// corner. That is all of them, but on the edge of a world.
    ///
    /// A face is hidden by an opaque cell or by one of its own type, and shaded by opaque cells. The
    /// halo hides and shades, but has no faces, so two chunks never draw the same one. Faces merge
    /// only if they have one type and merging changes no shading. Nothing is allocated once `mesh`
    /// has held as many quads.
    pub fn mesh(
        &mut self,
        cells: &PaddedTypes,
        table: &BlockTable,
        own: CellBox,
        mesh: &mut CubeMesh,
    ) {
        self.mesh_at(Stride::One, cells, table, own, mesh);
    }

    /// The same for cells that [`PaddedTypes::coarsen`] has rounded. Their faces merge whatever their
    /// shading, which is then taken at each quad's corners.
    pub fn mesh_at(
        &mut self,
        stride: Stride,
        cells: &PaddedTypes,
        table: &BlockTable,
        own: CellBox,
        mesh: &mut CubeMesh,
    ) {
        mesh.clear();
        let is_whole = own == CellBox::of_chunk(IVec3::ZERO);
        let needs_lists = dispatch!(self.level, simd => {
            let needs_lists = self.masks.scan(simd, cells, table) || !is_whole;
            if needs_lists {
                self.listed.sort(simd, cells, table, &mut self.masks);
            }
            self.masks.turn_for_x();
            needs_lists
        });
        for (surface, kind) in mesh.surfaces.iter_mut().zip(KINDS) {
            if is_whole && kind == Transparency::Opaque {
                dispatch!(self.level, simd => self.mesh_surface(simd, cells, (stride, false), surface));
            } else if needs_lists
                && dispatch!(self.level, simd => self.listed.list(simd, cells, kind, own))
            {
                dispatch!(self.level, simd => self.mesh_surface(simd, cells, (stride, true), surface));
            }
        }
    }

    #[inline(always)]
    fn mesh_surface<S: Simd>(
        &mut self,
        simd: S,
        cells: &PaddedTypes,
        (stride, is_listed): (Stride, bool),
        surface: &mut Surface,
    ) {
        let mut bounds = emit::Bounds::new(simd);
        let mut runs = [(0, [0; 2]); 6];
        for ((direction, run), faces) in DIRECTIONS.iter().zip(&mut runs).zip(&self.listed.faces) {
            let masks = &self.masks.axes[direction.n];
            let count = self.quads.find(simd, masks, direction, is_listed.then_some(faces), stride);
            let (positions, colors) = surface.add_quads(count);
            emit::write(cells, masks, direction, &mut self.quads, &mut bounds, (positions, colors));
            if stride != Stride::One {
                emit::shade_corners(masks, direction, stride, (positions, colors));
            }
            *run = (count, direction.frame_axis);
        }
        surface.finish(&runs, bounds.cells());
    }
}
