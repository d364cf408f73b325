//! The greedy cube mesher, with ambient occlusion at each vertex.
//!
//! It works on whole rows of bits, in three steps:
//!
//! 1. [`masks`] turns the types into bit rows, once for each axis: solid, and same type as before.
//! 2. [`merge`] finds the visible faces of one direction, and which of them join into quads.
//! 3. [`emit`] visits each quad once, and writes its vertices.
//!
//! All three name a face by `n`, its layer along the normal; `v`, its row; and `u`, its bit.

mod direction;
mod emit;
mod masks;
mod merge;
mod occlusion;

use fearless_simd::{Level, Simd, dispatch};

use crate::{ChunkMesh, PaddedTypes, Surface};
use direction::DIRECTIONS;

/// The working memory of the blocky mesher. Keep one for each thread.
pub struct BlockyMesher {
    level: Level,
    masks: Box<masks::Masks>,
    quads: Box<merge::Quads>,
}

impl BlockyMesher {
    /// A mesher that runs at this SIMD level. Every level gives the same bytes.
    pub fn new(level: Level) -> Self {
        Self { level, masks: bytemuck::zeroed_box(), quads: bytemuck::zeroed_box() }
    }

    /// Replaces `mesh` with the faces between the chunk's own solid cells and air.
    ///
    /// The halo hides faces and shades them, but has none of its own, so two chunks never draw the
    /// same face. Faces merge only if they have one type and merging changes no shading. Nothing is
    /// allocated once `mesh` has held as many quads.
    pub fn mesh(&mut self, cells: &PaddedTypes, mesh: &mut ChunkMesh) {
        mesh.clear();
        let [opaque] = &mut mesh.surfaces;
        dispatch!(self.level, simd => self.mesh_surface(simd, cells, opaque));
    }

    #[inline(always)]
    fn mesh_surface<S: Simd>(&mut self, simd: S, cells: &PaddedTypes, surface: &mut Surface) {
        self.masks.build(simd, cells);
        let mut bounds = emit::Bounds::new(simd);
        let mut runs = [(0, [0; 2]); 6];
        for (direction, run) in DIRECTIONS.iter().zip(&mut runs) {
            let masks = &self.masks.axes[direction.n];
            let count = self.quads.find(simd, masks, direction);
            let output = surface.add_quads(count);
            emit::write(cells, masks, direction, &mut self.quads, &mut bounds, output);
            *run = (count, direction.frame_axis);
        }
        surface.finish(&runs, bounds.cells());
    }
}
