//! The reusable buffers that the shape mesher fills.

use std::ops::Range;

use fearless_simd::{prelude::*, u16x16, u64x4};
use quarry_light::LightField;
use quarry_voxel::{CellBox, Transparency, TypeId};

use super::quad::{MaskOffsets, Quad};
use crate::blocky::{Bounds, Masks};
use crate::light::{LitAttributes, light_shapes};
use crate::view::CHUNK_RANGE;
use crate::{POSITION_STEPS, Stride, SurfaceKind, SurfaceView, quad_indices};

/// A shaped block that is to be drawn.
#[derive(Clone, Copy)]
pub struct Block {
    /// Relative to the chunk's corner.
    pub cell: [u8; 3],
    pub type_id: TypeId,
}

/// Some of up to 64 consecutive quads of a block's template.
struct Run {
    block: Block,
    first_quad: usize,
    /// A bit for each quad that is drawn.
    visible: u64,
}

/// The quads to draw in one surface.
#[derive(Default)]
pub struct DrawList {
    runs: Vec<Run>,
    quads: usize,
}

impl DrawList {
    pub fn clear(&mut self) {
        self.runs.clear();
        self.quads = 0;
    }

    /// Adds those of a block's quads that are visible.
    #[inline(always)]
    pub fn add(
        &mut self,
        block: Block,
        mut quads: Range<usize>,
        is_visible: impl Fn(usize) -> bool,
    ) {
        while !quads.is_empty() {
            let run = quads.start..quads.end.min(quads.start + u64::BITS as usize);
            quads.start = run.end;
            let first_quad = run.start;
            let visible = run.rfold(0, |bits, quad| bits << 1 | u64::from(is_visible(quad)));
            self.runs.push(Run { block, first_quad, visible });
            self.quads += visible.count_ones() as usize;
        }
    }
}

/// Returns the start of a buffer, which is made longer if need be.
#[inline(always)]
fn grown<T: Copy + Default>(buffer: &mut Vec<T>, length: usize) -> &mut [T] {
    if buffer.len() < length {
        buffer.resize(length, T::default());
    }
    &mut buffer[..length]
}

/// Quads of shapes that share a material, local to their chunk.
#[derive(Default)]
pub struct ShapeSurface {
    // Both buffers only ever grow, so that reuse neither allocates nor clears.
    /// Two entries a quad of positions, then one a quad of frame axes.
    vertices: Vec<[u32; 4]>,
    /// Each vertex's COLOR and UV.
    attributes: Vec<[u64; 4]>,
    lit: LitAttributes,
    quads: usize,
    bounds: CellBox,
}

impl ShapeSurface {
    pub fn clear(&mut self) {
        self.quads = 0;
        self.lit.lights.clear();
    }

    /// Gives each vertex its light.
    #[inline(always)]
    pub(crate) fn light(&mut self, field: &LightField, stride: Stride) {
        light_shapes(
            field,
            stride,
            bytemuck::cast_slice(&self.vertices[..2 * self.quads]),
            &mut self.lit.lights,
        );
        self.lit.join::<2>(bytemuck::cast_slice(&self.attributes));
    }

    /// Replaces the surface's quads with those of a list.
    #[inline(always)]
    pub(super) fn fill<S: Simd>(
        &mut self,
        simd: S,
        list: &DrawList,
        quads: &[Quad],
        masks: &Masks,
    ) {
        self.quads = list.quads;
        let (positions, frame_axes) =
            grown(&mut self.vertices, 3 * list.quads).split_at_mut(2 * list.quads);
        let positions: &mut [[u16; 16]] = bytemuck::cast_slice_mut(positions);
        let mut out =
            positions.iter_mut().zip(frame_axes).zip(grown(&mut self.attributes, list.quads));
        let mut bounds = Bounds::new(simd);
        for &Run { block, first_quad, mut visible } in &list.runs {
            let [x, y, z] = block.cell.map(u64::from);
            let corner = (x | y << 16 | z << 32) * u64::from(POSITION_STEPS);
            let corner: u16x16<S> = u64x4::splat(simd, corner).bitcast();
            let offsets = MaskOffsets::of(block.cell);
            while visible != 0
                && let Some(((positions, frame_axes), attributes)) = out.next()
            {
                let quad = &quads[first_quad + visible.trailing_zeros() as usize];
                visible &= visible - 1;
                let corners = u16x16::load_array(simd, quad.positions) + corner;
                corners.store_array(positions);
                bounds.add(corners);
                *frame_axes = quad.frame_axes;
                let plain = u64x4::load_array(simd, quad.attributes) | u64::from(block.type_id);
                (plain - (quad.occlusion.shade(simd, masks, &offsets) << 16))
                    .store_array(attributes);
            }
        }
        self.bounds = bounds.cell_box();
    }

    /// Returns the surface's bytes and the box around it, unless it is empty.
    pub fn view(&self, kind: Transparency) -> Option<(SurfaceView<'_>, CellBox)> {
        let quads = self.quads;
        let view = || SurfaceView {
            kind: SurfaceKind::Shapes(kind),
            range: CHUNK_RANGE,
            vertices: 4 * quads,
            triangles: 2 * quads,
            has_light: false,
            streams: [
                bytemuck::cast_slice(&self.vertices[..3 * quads]),
                bytemuck::cast_slice(&self.attributes[..quads]),
                quad_indices(quads),
            ],
        };
        (quads > 0).then(|| (self.lit.apply(view()), self.bounds))
    }
}
