//! The reusable buffer that the shape mesher fills.

use glam::IVec3;
use quarry_voxel::{CellBox, Transparency};

use crate::view::CHUNK_RANGE;
use crate::{POSITION_STEPS, SurfaceKind, SurfaceView, quad_indices};

/// Quads of shapes that share a material, local to their chunk.
#[derive(Default)]
pub struct ShapeSurface {
    /// The four positions of each quad. When the surface is finished, its frame axes follow them.
    positions: Vec<[u64; 4]>,
    frame_axes: Vec<[u32; 4]>,
    /// Each vertex's COLOR and UV.
    attributes: Vec<[u64; 4]>,
    bounds: CellBox,
}

impl ShapeSurface {
    pub fn clear(&mut self) {
        self.positions.clear();
        self.frame_axes.clear();
        self.attributes.clear();
    }

    #[inline(always)]
    pub(super) fn push(&mut self, positions: [u64; 4], frame_axes: [u32; 4], attributes: [u64; 4]) {
        self.positions.push(positions);
        self.frame_axes.push(frame_axes);
        self.attributes.push(attributes);
    }

    /// Finds the surface's bounds, and lays its bytes out for the engine.
    #[inline(always)]
    pub(super) fn finish(&mut self) {
        let mut low = [u16::MAX; 16];
        let mut high = [0; 16];
        for quad in bytemuck::cast_slice::<_, [u16; 16]>(&self.positions) {
            low = std::array::from_fn(|lane| low[lane].min(quad[lane]));
            high = std::array::from_fn(|lane| high[lane].max(quad[lane]));
        }
        let points = |lanes: [u16; 16]| {
            (0..4).map(move |at| IVec3::from([0, 1, 2].map(|axis| lanes[4 * at + axis].into())))
        };
        let cell = i32::from(POSITION_STEPS);
        let min = points(low).fold(IVec3::MAX, IVec3::min) / cell;
        let max = (points(high).fold(IVec3::ZERO, IVec3::max) + cell - 1) / cell;
        self.bounds = CellBox::new(min, max);

        let quads = self.attributes.len();
        self.positions.resize(quads + quads.div_ceil(2), [0; 4]);
        bytemuck::cast_slice_mut(&mut self.positions[quads..])[..quads]
            .copy_from_slice(&self.frame_axes);
    }

    /// Returns the surface's bytes and the box around it, unless it is empty.
    pub fn view(&self, kind: Transparency) -> Option<(SurfaceView<'_>, CellBox)> {
        let quads = self.attributes.len();
        let view = || SurfaceView {
            kind: SurfaceKind::Shapes(kind),
            range: CHUNK_RANGE,
            vertices: 4 * quads,
            triangles: 2 * quads,
            streams: [
                &bytemuck::cast_slice(&self.positions)[..48 * quads],
                bytemuck::cast_slice(&self.attributes),
                quad_indices(quads),
            ],
        };
        (quads > 0).then(|| (view(), self.bounds))
    }
}
