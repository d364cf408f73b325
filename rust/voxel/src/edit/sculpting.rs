//! What a [`Sculpt`] does to a row of cells. Each cell gets a step of its own, and the strokes do the rest.

use std::array;

use fearless_simd::{dispatch, prelude::*, u8x32};
use glam::{DVec4, IVec3};

use super::coverage::{Coverage, DepthField};
use super::densities::ground_type_in;
use super::lanes::{CellLanes, TypeLanes, bits};
use super::patch::{Operation, Patch, Target};
use super::smoothing::{GroundField, Snapshot};
use super::strokes::{MAX_RAMP_CELLS, carve, fill};
use super::{ChunkAccess, EditContext};
use crate::chunk::CellRow;
use crate::shape::Overlap;
use crate::simd::Level;
use crate::{
    AIR, BlockTable, Cell, CellBox, SIDE, SOLID, Sculpt, SculptMode, TypeId, Volume, density_at,
};

pub struct Sculpting<'a> {
    sculpt: &'a Sculpt,
    /// The sculpt's mode, with a type for flattening.
    mode: SculptMode,
    blocks: &'a BlockTable,
    type_weights: Option<Vec<f32>>,
    /// Smoothing alone reads the cells around the one that it changes.
    snapshot: Option<Snapshot<'a>>,
    /// The cells that it can change.
    pub cells: CellBox,
}

impl<'a> Sculpting<'a> {
    pub fn new(
        sculpt: &'a Sculpt,
        chunks: &mut impl ChunkAccess,
        context: EditContext<'a>,
    ) -> Self {
        let within = sculpt.volume.cells();
        let cells = sculpt.volume.cells_with_ramp().intersection(within.grown(MAX_RAMP_CELLS));
        let mode = match sculpt.mode {
            SculptMode::Flatten { plane, type_id: AIR } => {
                SculptMode::Flatten { plane, type_id: ground_type_in(within, chunks, context) }
            }
            mode => mode,
        };
        Self {
            sculpt,
            mode,
            blocks: context.blocks,
            type_weights: sculpt.type_weights(context.blocks),
            snapshot: (mode == SculptMode::Smooth).then(|| Snapshot::new(chunks, cells, context)),
            cells,
        }
    }

    /// Returns the most that each density of a row may change. A cell that is to be painted has any step but 0.
    #[inline(always)]
    fn steps<S: Simd>(&self, simd: S, first: IVec3, cells: &CellRow) -> u8x32<S> {
        let sculpt = self.sculpt;
        let is_speckled = matches!(self.mode, SculptMode::Paint(_))
            && (sculpt.strength < 1.0 || sculpt.falloff > 0.0 || sculpt.uses_toughness);
        if sculpt.falloff == 0.0 && self.type_weights.is_none() && !is_speckled {
            return u8x32::splat(simd, sculpt.step(1.0));
        }
        let mut shares = [1.0; SIDE];
        if sculpt.falloff > 0.0 {
            for (run, x) in shares.chunks_mut(8).zip((0..).step_by(8)) {
                let depths = sculpt.volume.depths(simd, first + IVec3::X * x).to_array();
                run.iter_mut().zip(depths).for_each(|(it, depth)| *it = sculpt.fade(depth as f32));
            }
        }
        if let Some(weights) = &self.type_weights {
            (0..SIDE).for_each(|x| shares[x] *= weights[usize::from(cells.type_at(x))]);
        }
        let steps = match is_speckled {
            true => {
                array::from_fn(|x| sculpt.paints(first + IVec3::X * x as i32, shares[x]).into())
            }
            false => shares.map(|share| sculpt.step(share)),
        };
        u8x32::load_array(simd, steps)
    }

    #[inline(always)]
    fn stage_rows<S: Simd>(
        &self,
        simd: S,
        target: Target,
        coverage: &Coverage<Volume>,
        field: Option<&GroundField>,
        patch: &mut Patch,
    ) {
        let needs_matter = matches!(self.mode, SculptMode::Carve | SculptMode::Paint(_));
        for row in target.rows() {
            if coverage.misses(row) || needs_matter && target.chunk.is_row_empty(row) {
                continue;
            }
            let covered = coverage.row(simd, row);
            if !covered.simd_ne(0).any_true() {
                continue;
            }
            let first = target.cell_at(row, 0);
            let cells = patch.open_row(target.chunk, row);
            let steps = self.steps(simd, first, cells);
            let inside = covered.simd_ge(SOLID) & steps.simd_ne(0);
            let old = CellLanes::load(simd, cells);
            let new = match (self.mode, field) {
                (SculptMode::Carve, _) => carve(simd, steps, old, covered),
                (SculptMode::Fill(id), _) if self.blocks.is_liquid(id) => {
                    patch
                        .poured
                        .push((row, array::from_fn(|x| id * (bits(inside) >> x & 1) as TypeId)));
                    continue;
                }
                (SculptMode::Fill(id), _) => fill(
                    simd,
                    steps,
                    old,
                    covered,
                    TypeLanes::splat(simd, id),
                    self.blocks.is_construction(id),
                ),
                (SculptMode::Paint(id), _) => CellLanes::new(
                    simd,
                    old.densities,
                    old.types.replaced(inside, TypeLanes::splat(simd, id)),
                ),
                (SculptMode::Smooth, Some(field)) => {
                    field.smooth(simd, steps, row, old, bits(inside))
                }
                (SculptMode::Smooth, None) => unreachable!("smoothing takes a snapshot"),
                (SculptMode::Flatten { plane, type_id }, _) => {
                    self.flatten(simd, levels(simd, plane, first), type_id, steps, old, covered)
                }
            };
            old.replaced(steps.simd_ne(0), new).store(cells);
        }
    }

    /// Moves each density towards that of level ground, as far as the volume covers the cell. Solid cells keep their types.
    #[inline(always)]
    fn flatten<S: Simd>(
        &self,
        simd: S,
        levels: u8x32<S>,
        type_id: TypeId,
        steps: u8x32<S>,
        old: CellLanes<S>,
        covered: u8x32<S>,
    ) -> CellLanes<S> {
        let lowered =
            levels.max(!covered).max(old.densities.saturating_sub(steps)).min(old.densities);
        let raised = levels.min(covered).min(old.densities.saturating_add(steps));
        let types = old.types.replaced(!old.solid(), TypeLanes::splat(simd, type_id));
        CellLanes::new(simd, lowered.max(raised), types)
    }
}

/// Returns the densities of a row in ground whose surface is a plane.
#[inline(always)]
fn levels<S: Simd>(simd: S, plane: DVec4, first: IVec3) -> u8x32<S> {
    let height = plane.dot((first.as_dvec3() + 0.5).extend(1.0));
    u8x32::load_array(simd, array::from_fn(|x| density_at(-(height + plane.x * x as f64) as f32)))
}

impl Operation for Sculpting<'_> {
    fn may_change(&self, cells: CellBox) -> bool {
        self.sculpt.volume.classifier(cells.size())(cells.min) != Overlap::Outside
    }

    fn stage(&self, level: Level, target: Target, patch: &mut Patch) {
        let is_idle = match (self.mode, &self.snapshot) {
            (SculptMode::Carve | SculptMode::Paint(_), _) => target.chunk.is_empty(),
            (_, snapshot) => snapshot.as_ref().is_some_and(|it| it.is_uniform_around(target)),
        };
        if !is_idle {
            let coverage = Coverage::new(&self.sculpt.volume, target);
            let field = self.snapshot.as_ref().map(|it| it.gather(target));
            dispatch!(level, simd => self.stage_rows(simd, target, &coverage, field.as_ref(), patch));
        }
    }

    fn repairs(&self, _: IVec3, old: Cell, new: Cell) -> bool {
        new.type_id() != old.type_id() || new.density() > old.density()
    }
}
