//! What a brush does to a row of cells, given its shape's coverage of them.

use fearless_simd::{dispatch, prelude::*, u8x32};
use glam::IVec3;

use super::coverage::Coverage;
use super::lanes::{CellLanes, TypeLanes, bits};
use super::patch::{Operation, Patch, Target};
use super::smoothing::{GroundField, Snapshot};
use super::{ChunkAccess, EditContext};
use crate::shape::Overlap;
use crate::simd::Level;
use crate::{AIR, Brush, Cell, CellBox, SOLID, Stroke, row_index};

/// The furthest that a brush reaches beyond its shape's box. Under a very uneven scale, the ramp of
/// a small shape would otherwise cover far more cells.
pub const MAX_RAMP_CELLS: i32 = 8;

/// Carves, fills, paints or smooths.
pub struct BrushStroke<'a> {
    brush: Brush,
    /// Smoothing alone reads the cells around the one that it changes.
    snapshot: Option<Snapshot<'a>>,
    /// The cells that the brush can change.
    pub cells: CellBox,
}

impl<'a> BrushStroke<'a> {
    pub fn new(brush: &Brush, chunks: &mut impl ChunkAccess, context: EditContext<'a>) -> Self {
        let stroke = brush.stroke();
        let is_whole = matches!(stroke, Stroke::Fill(id) if context.blocks.is_construction(id));
        let cells = brush.reach().intersection(brush.cells().grown(MAX_RAMP_CELLS));
        let snapshot = (stroke == Stroke::Smooth).then(|| Snapshot::new(chunks, cells, context));
        Self { brush: if is_whole { brush.whole() } else { *brush }, snapshot, cells }
    }

    /// Returns true only if the stroke changes no cell of a target, whatever the shape.
    fn is_idle_on(&self, target: Target) -> bool {
        let uniform = target.chunk.uniform();
        match self.brush.stroke() {
            Stroke::Fill(AIR) => target.chunk.is_empty(),
            Stroke::Fill(id) => uniform == Some(Cell::full(id)),
            Stroke::Paint(id) => uniform.is_some_and(|it| !it.is_solid() || it.type_id() == id),
            Stroke::Smooth => self.snapshot.as_ref().is_some_and(|it| it.is_uniform_around(target)),
        }
    }

    #[inline(always)]
    fn stage_rows<S: Simd>(
        &self,
        simd: S,
        target: Target,
        coverage: &Coverage,
        field: Option<&GroundField>,
        patch: &mut Patch,
    ) {
        let brush = &self.brush;
        let steps = u8x32::splat(simd, brush.step());
        let stroke = brush.stroke();
        let needs_matter = matches!(stroke, Stroke::Fill(AIR) | Stroke::Paint(_));
        let mut covered_rows = std::mem::take(&mut patch.coverage);
        covered_rows.clear();
        for row in target.rows() {
            if coverage.misses(row) || needs_matter && target.chunk.is_row_empty(row) {
                continue;
            }
            target.chunk.prefetch_row(row);
            let covered = coverage.row(simd, row);
            if covered.simd_ne(0).any_true() {
                covered_rows.push((row, covered.to_array()));
            }
        }
        // By now the prefetched rows have arrived.
        for &(row, _) in &covered_rows {
            patch.open_row(target.chunk, row);
        }
        for (&(row, ref covered), (_, cells)) in covered_rows.iter().zip(&mut patch.rows) {
            let covered = u8x32::load_array_ref(simd, covered);
            let inside = covered.simd_ge(SOLID);
            let old = CellLanes::load(simd, cells);
            let new = match (stroke, field) {
                (Stroke::Fill(AIR), _) => carve(simd, steps, old, covered),
                (Stroke::Fill(id), _) => {
                    fill(simd, steps, old, covered, TypeLanes::splat(simd, id), brush.is_whole())
                }
                (Stroke::Paint(id), _) => {
                    let types = old.types.replaced(inside, TypeLanes::splat(simd, id));
                    CellLanes::new(simd, old.densities, types)
                }
                (Stroke::Smooth, Some(field)) => field.smooth(simd, steps, row, old, bits(inside)),
                (Stroke::Smooth, None) => unreachable!("smoothing takes a snapshot"),
            };
            new.store(cells);
        }
        patch.coverage = covered_rows;
    }
}

impl Operation for BrushStroke<'_> {
    fn may_change(&self, cells: CellBox) -> bool {
        self.brush.shape().probe(cells.size()).overlap(cells.min) != Overlap::Outside
    }

    fn stage(&self, level: Level, target: Target, patch: &mut Patch) {
        if self.is_idle_on(target) {
            return;
        }
        let [_, ys, zs] = target.ranges();
        ys.for_each(|y| target.chunk.prefetch_index(row_index(y, zs.start)));
        let coverage = Coverage::new(self.brush.shape(), target);
        let field = self.snapshot.as_ref().map(|it| it.gather(target));
        dispatch!(level, simd => self.stage_rows(simd, target, &coverage, field.as_ref(), patch));
    }

    fn repairs(&self, at: IVec3, old: Cell, new: Cell) -> bool {
        let adds_matter = matches!(self.brush.stroke(), Stroke::Fill(id) if id != AIR);
        new.type_id() != old.type_id()
            || new.density() > old.density()
            || adds_matter && self.brush.holds(at)
    }
}

/// Lowers each density by up to its step, towards what the shape leaves uncovered.
#[inline(always)]
pub fn carve<S: Simd>(
    simd: S,
    steps: u8x32<S>,
    old: CellLanes<S>,
    covered: u8x32<S>,
) -> CellLanes<S> {
    let lowest = old.densities.saturating_sub(steps);
    CellLanes::new(simd, (!covered).max(lowest).min(old.densities), old.types)
}

/// Raises each density by up to its step towards the coverage, or if it `is_whole` towards a full cell. The cells inside
/// the shape get a new type.
#[inline(always)]
pub fn fill<S: Simd>(
    simd: S,
    steps: u8x32<S>,
    old: CellLanes<S>,
    covered: u8x32<S>,
    types: TypeLanes<S>,
    is_whole: bool,
) -> CellLanes<S> {
    let inside = covered.simd_ge(SOLID);
    let least_inside = if is_whole { u8::MAX } else { SOLID };
    let wanted = inside.select(covered.max(least_inside), covered);
    let highest = old.densities.saturating_add(steps);
    CellLanes::new(simd, wanted.max(old.densities).min(highest), old.types.replaced(inside, types))
}
