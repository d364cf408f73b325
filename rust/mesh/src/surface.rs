//! Meshes, in the byte layout of Godot's compressed surfaces.
//!
//! | Stream | For each vertex |
//! |---|---|
//! | vertex, first part | x, y and z in 1/1024 of a cell, then the angle of its frame: 4 x u16 |
//! | vertex, second part | the axis of its frame, octahedral: 2 x u16 |
//! | attribute | COLOR: the type's low and high byte, the light that occlusion leaves, 255 |
//!
//! A frame is the tangent, binormal and normal, as one rotation.

use std::sync::LazyLock;

use quarry_voxel::{CellBox, ROWS, SIDE, Transparency};

/// Steps of a position in one cell.
pub const POSITION_STEPS: u16 = 1024;
/// The side of the box that the engine scales positions to, which makes those steps exact.
pub const POSITION_RANGE: f32 = u16::MAX as f32 / POSITION_STEPS as f32;

/// Each has a surface of its own.
pub const KINDS: [Transparency; 3] =
    [Transparency::Opaque, Transparency::Cutout, Transparency::Blended];

/// A checkerboard of two see-through types has the most: six for each cell.
const MAX_QUADS: usize = 6 * SIDE * ROWS;
/// The engine reads 16-bit indices up to 65,536 vertices, and 32-bit ones above.
const MAX_SHORT_QUADS: usize = 65_536 / 4;

/// The index bytes for this many quads of four vertices each.
///
/// Meshers choose a quad's diagonal by the order of its vertices, so all surfaces share one list.
pub fn quad_indices(quads: usize) -> &'static [u8] {
    fn pattern(quads: usize) -> impl Iterator<Item = u32> {
        (0..quads as u32).flat_map(|quad| [0, 1, 2, 0, 2, 3].map(|corner| quad * 4 + corner))
    }
    static SHORT: LazyLock<Vec<u16>> =
        LazyLock::new(|| pattern(MAX_SHORT_QUADS).map(|i| i as u16).collect());
    static LONG: LazyLock<Vec<u32>> = LazyLock::new(|| pattern(MAX_QUADS).collect());
    if quads <= MAX_SHORT_QUADS {
        bytemuck::cast_slice(&SHORT[..quads * 6])
    } else {
        bytemuck::cast_slice(&LONG[..quads * 6])
    }
}

/// Quads that share a material, local to their chunk.
#[derive(Default)]
pub struct Surface {
    // Both buffers only ever grow, so that reuse neither allocates nor clears.
    /// Two entries a quad of positions, then one a quad of frame axes.
    vertices: Vec<[u16; 8]>,
    colors: Vec<[u32; 4]>,
    quads: usize,
    bounds: CellBox,
}

impl Surface {
    /// How many quads it has. Each is four vertices and six indices.
    pub fn quads(&self) -> usize {
        self.quads
    }

    /// The smallest box around it, in cells from its chunk's corner.
    pub fn bounds(&self) -> CellBox {
        self.bounds
    }

    /// The engine's `vertex_data`.
    pub fn vertex_bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.vertices[..self.quads * 3])
    }

    /// The engine's `attribute_data`.
    pub fn attribute_bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.colors[..self.quads])
    }

    /// The engine's `index_data`.
    pub fn index_bytes(&self) -> &'static [u8] {
        quad_indices(self.quads)
    }

    /// All three streams.
    pub fn streams(&self) -> [&[u8]; 3] {
        [self.vertex_bytes(), self.attribute_bytes(), self.index_bytes()]
    }

    /// Adds quads, and returns their positions and colours to be filled in.
    pub(crate) fn add_quads(&mut self, count: usize) -> (&mut [[u16; 16]], &mut [[u32; 4]]) {
        let (start, end) = (self.quads, self.quads + count);
        if self.colors.len() < end {
            self.vertices.resize(end * 3, [0; 8]);
            self.colors.resize(end, [0; 4]);
        }
        self.quads = end;
        let positions = bytemuck::cast_slice_mut(&mut self.vertices[start * 2..end * 2]);
        (positions, &mut self.colors[start..end])
    }

    /// Ends the surface. `runs` gives the frame axis of its quads, in order: how many have which.
    #[inline(always)]
    pub(crate) fn finish(&mut self, runs: &[(usize, [u16; 2])], bounds: CellBox) {
        let mut start = self.quads * 2;
        for &(count, [x, y]) in runs {
            self.vertices[start..start + count].fill([x, y, x, y, x, y, x, y]);
            start += count;
        }
        self.bounds = bounds;
    }
}

/// All that one chunk draws: a reusable buffer of surfaces.
#[derive(Default)]
pub struct ChunkMesh {
    /// In the order of [`KINDS`].
    pub(crate) surfaces: [Surface; 3],
}

impl ChunkMesh {
    /// The surfaces that have any quads.
    pub fn surfaces(&self) -> impl Iterator<Item = &Surface> {
        self.surfaces_by_kind().map(|(_, surface)| surface)
    }

    /// The same, each with the transparency of its types.
    pub fn surfaces_by_kind(&self) -> impl Iterator<Item = (Transparency, &Surface)> {
        KINDS.into_iter().zip(&self.surfaces).filter(|(_, surface)| surface.quads > 0)
    }

    /// Whether there is nothing to draw.
    pub fn is_empty(&self) -> bool {
        self.surfaces().next().is_none()
    }

    /// The quads of all surfaces.
    pub fn quads(&self) -> usize {
        self.surfaces().map(Surface::quads).sum()
    }

    /// The smallest box around all surfaces.
    pub fn bounds(&self) -> CellBox {
        // Level ground has a box with no cells, which `CellBox::union` would pass over.
        let around = |a: CellBox, b: CellBox| CellBox::new(a.min.min(b.min), a.max.max(b.max));
        self.surfaces().map(Surface::bounds).reduce(around).unwrap_or_default()
    }

    /// The bytes that the engine is given.
    pub fn bytes(&self) -> usize {
        self.surfaces().flat_map(Surface::streams).map(<[u8]>::len).sum()
    }

    /// Empties it, and keeps its buffers.
    pub fn clear(&mut self) {
        for surface in &mut self.surfaces {
            surface.quads = 0;
        }
    }
}
