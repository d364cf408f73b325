//! The reusable buffer that the blocky mesher fills.

use std::sync::LazyLock;

use quarry_light::VertexLight;
use quarry_voxel::{CellBox, ROWS, SIDE, Transparency};

use crate::light::LitAttributes;
use crate::shapes::ShapeSurface;
use crate::view::{CHUNK_RANGE, MAX_SHORT_VERTICES};
use crate::{MAX_SHAPE_QUADS, MeshView, SurfaceKind, SurfaceView};

/// The transparencies, each of which has a surface of its own.
pub const KINDS: [Transparency; 3] =
    [Transparency::Opaque, Transparency::Cutout, Transparency::Blended];

/// The most quads in a surface of cubes: six for each cell, in a checkerboard of two see-through types.
const MAX_QUADS: usize = 6 * SIDE * ROWS;
const MAX_SHORT_QUADS: usize = MAX_SHORT_VERTICES / 4;

/// Returns the index bytes for this many quads of four vertices each.
///
/// Meshers choose a quad's diagonal by the order of its vertices, so all surfaces share one list.
pub fn quad_indices(quads: usize) -> &'static [u8] {
    fn pattern(quads: usize) -> impl Iterator<Item = u32> {
        (0..quads as u32).flat_map(|quad| [0, 1, 2, 0, 2, 3].map(|corner| quad * 4 + corner))
    }
    static SHORT: LazyLock<Vec<u16>> =
        LazyLock::new(|| pattern(MAX_SHORT_QUADS).map(|i| i as u16).collect());
    static LONG: LazyLock<Vec<u32>> = LazyLock::new(|| pattern(MAX_QUADS).collect());
    static HUGE: LazyLock<Vec<u32>> = LazyLock::new(|| pattern(MAX_SHAPE_QUADS).collect());
    if quads <= MAX_SHORT_QUADS {
        bytemuck::cast_slice(&SHORT[..quads * 6])
    } else if quads <= MAX_QUADS {
        bytemuck::cast_slice(&LONG[..quads * 6])
    } else {
        bytemuck::cast_slice(&HUGE[..quads * 6])
    }
}

/// Quads that were just added to a surface, and are still to be filled in.
pub struct NewQuads<'a> {
    pub positions: &'a mut [[u16; 16]],
    pub colors: &'a mut [[u32; 4]],
    /// The light of each vertex of the surface so far, if it is lit.
    pub lights: &'a mut Vec<VertexLight>,
}

/// Consecutive quads of a surface that share a frame axis.
#[derive(Clone, Copy, Default)]
pub struct FrameRun {
    pub quads: usize,
    pub axis: [u16; 2],
}

/// Quads that share a material, local to their chunk.
#[derive(Default)]
pub struct Surface {
    // Both buffers only ever grow, so that reuse neither allocates nor clears.
    /// Two entries a quad of positions, then one a quad of frame axes.
    vertices: Vec<[u16; 8]>,
    colors: Vec<[u32; 4]>,
    lit: LitAttributes,
    quads: usize,
    bounds: CellBox,
}

impl Surface {
    fn view(&self, kind: Transparency) -> Option<(SurfaceView<'_>, CellBox)> {
        let view = || SurfaceView {
            kind: SurfaceKind::Cubes(kind),
            range: CHUNK_RANGE,
            vertices: 4 * self.quads,
            triangles: 2 * self.quads,
            has_light: false,
            streams: [
                bytemuck::cast_slice(&self.vertices[..self.quads * 3]),
                bytemuck::cast_slice(&self.colors[..self.quads]),
                quad_indices(self.quads),
            ],
        };
        (self.quads > 0).then(|| (self.lit.apply(view()), self.bounds))
    }

    /// Adds quads, and returns their positions and colours to be filled in.
    #[inline]
    pub(crate) fn add_quads(&mut self, count: usize) -> NewQuads<'_> {
        let start = self.quads;
        let end = self.quads + count;
        if self.colors.len() < end {
            self.vertices.resize(end * 3, [0; 8]);
            self.colors.resize(end, [0; 4]);
        }
        self.quads = end;
        let positions = bytemuck::cast_slice_mut(&mut self.vertices[start * 2..end * 2]);
        NewQuads { positions, colors: &mut self.colors[start..end], lights: &mut self.lit.lights }
    }

    /// Ends the surface. `runs` gives the frame axis of its quads, in order.
    #[inline(always)]
    pub(crate) fn finish(&mut self, runs: &[FrameRun], bounds: CellBox) {
        let mut start = self.quads * 2;
        for &FrameRun { quads: count, axis: [x, y] } in runs {
            self.vertices[start..start + count].fill([x, y, x, y, x, y, x, y]);
            start += count;
        }
        self.bounds = bounds;
        self.lit.join::<1>(bytemuck::cast_slice(&self.colors));
    }
}

/// The cubes and shapes of one chunk.
#[derive(Default)]
pub struct CubeMesh {
    /// In the order of [`KINDS`].
    pub(crate) surfaces: [Surface; 3],
    /// In the order of [`KINDS`].
    pub(crate) shapes: [ShapeSurface; 3],
}

impl CubeMesh {
    /// Returns the mesh's bytes.
    pub fn view(&self) -> MeshView<'_> {
        // Level ground has a box with no cells, which `CellBox::union` would pass over.
        let around = |a: CellBox, b: CellBox| CellBox::new(a.min.min(b.min), a.max.max(b.max));
        let views: [_; 6] = std::array::from_fn(|at| match at.checked_sub(KINDS.len()) {
            None => self.surfaces[at].view(KINDS[at]),
            Some(at) => self.shapes[at].view(KINDS[at]),
        });
        let boxes = views.iter().flatten().map(|&(_, bounds)| bounds);
        MeshView {
            bounds: boxes.reduce(around).unwrap_or_default(),
            surfaces: views.map(|view| view.map(|(surface, _)| surface)),
        }
    }

    /// Empties the mesh, and keeps its buffers.
    pub fn clear(&mut self) {
        for surface in &mut self.surfaces {
            surface.quads = 0;
            surface.lit.lights.clear();
        }
        self.shapes.iter_mut().for_each(ShapeSurface::clear);
    }
}
