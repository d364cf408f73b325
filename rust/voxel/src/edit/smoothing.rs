//! The smoothing stroke, which reads the 26 cells around each one that it changes.
//!
//! A cell whose neighbours all have its own density stays as it is. Vector comparisons rule those
//! out, which leaves only a thin band at the surface to be smoothed cell by cell.

use fearless_simd::{prelude::*, u8x32};
use glam::IVec3;

use super::lanes::{CellLanes, bits};
use super::patch::Target;
use super::{ChunkAccess, EditContext, index_in};
use crate::chunk::CellRow;
use crate::{AIR, BlockTable, Brush, Cell, CellBox, Chunk, Form, SIDE, SOLID, TypeId};
use crate::{chunk_of, place_in_chunk};

/// Cells in a row with a halo of one.
const PADDED: usize = SIDE + 2;

/// The chunks around a brush as they were before it, so that no result depends on the order of cells.
pub struct Snapshot<'a> {
    /// The coordinates of the chunks.
    bounds: CellBox,
    chunks: Vec<Chunk>,
    context: EditContext<'a>,
}

impl<'a> Snapshot<'a> {
    pub fn new(chunks: &mut impl ChunkAccess, cells: CellBox, context: EditContext<'a>) -> Self {
        let bounds = cells.intersection(context.world).grown(1).chunks();
        Self { bounds, chunks: bounds.iter().map(|at| chunks.read(at).clone()).collect(), context }
    }

    fn chunk(&self, at: IVec3) -> &Chunk {
        &self.chunks[index_in(self.bounds.min, self.bounds.size(), at)]
    }

    /// Returns true only if a target and its halo hold one and the same cell.
    pub fn is_uniform_around(&self, target: Target) -> bool {
        let mut around = target.cells().grown(1).chunks().iter();
        let own = target.chunk.uniform();
        own.is_some() && around.all(|at| self.chunk(at).uniform() == own)
    }

    /// Copies a target and its halo. Beyond the world's sides the outermost cells repeat.
    pub fn gather(&self, target: Target) -> GroundField<'a> {
        let world = self.context.world;
        let padded = target.cells().grown(1);
        let mut rows = Vec::with_capacity((padded.size().y * padded.size().z) as usize);
        for start in padded.rows() {
            let z = start.z.clamp(world.min.z, world.max.z - 1);
            let first = IVec3::new(target.origin.x, start.y, z);
            let chunk = self.chunk(chunk_of(first));
            let (row, _) = place_in_chunk(first);
            let mut cells = PaddedRow { densities: [0; PADDED], types: [AIR; PADDED] };
            cells.densities[1..=SIDE].copy_from_slice(&chunk.densities(row));
            cells.types[1..=SIDE].copy_from_slice(&chunk.types(row));
            for x in [padded.min.x, padded.max.x - 1] {
                let at = first.with_x(x.clamp(world.min.x, world.max.x - 1));
                let cell = self.chunk(chunk_of(at)).get(at);
                let place = (x - first.x + 1) as usize;
                cells.densities[place] = cell.density();
                cells.types[place] = cell.type_id();
            }
            rows.push(cells);
        }
        GroundField { rows, local: target.local, blocks: self.context.blocks }
    }
}

struct PaddedRow {
    densities: [u8; PADDED],
    types: [TypeId; PADDED],
}

/// The cells of a target before the stroke, with a halo of one.
pub struct GroundField<'a> {
    /// Z runs faster than y.
    rows: Vec<PaddedRow>,
    /// The target's cells, without the halo.
    local: CellBox,
    blocks: &'a BlockTable,
}

/// The rows around a row, and itself, indexed by y and z.
type Neighbourhood<'a> = [&'a [PaddedRow]; 3];

impl GroundField<'_> {
    /// Returns a row with the cells smoothed whose bits are set in `inside`.
    #[inline(always)]
    pub fn smooth<S: Simd>(
        &self,
        simd: S,
        brush: &Brush,
        row: usize,
        old: CellLanes<S>,
        inside: u32,
    ) -> CellLanes<S> {
        let around = self.around(row);
        let mut differences = u8x32::splat(simd, 0);
        for layer in around {
            for row in layer {
                for x in 0..3 {
                    differences |=
                        u8x32::from_slice(simd, &row.densities[x..][..SIDE]) ^ old.densities;
                }
            }
        }
        let uneven = inside & !bits(differences.simd_eq(0));
        if uneven == 0 {
            return old;
        }
        CellLanes::load(simd, &self.smooth_cells(brush, around, old.to_row(), uneven))
    }

    #[inline(always)]
    fn around(&self, row: usize) -> Neighbourhood<'_> {
        let depth = self.local.size().z as usize + 2;
        let y = row / SIDE - self.local.min.y as usize;
        let z = row % SIDE - self.local.min.z as usize;
        [y, y + 1, y + 2].map(|y| &self.rows[y * depth + z..][..3])
    }

    /// Smooths the marked cells of a row. Cubes stay as they are, and the ground ignores them.
    #[inline(never)]
    fn smooth_cells(
        &self,
        brush: &Brush,
        around: Neighbourhood,
        mut cells: CellRow,
        mut marked: u32,
    ) -> CellRow {
        let is_ground = |type_id| self.blocks.form(type_id) == Form::Ground;
        while marked != 0 {
            let x = marked.trailing_zeros() as usize;
            marked &= marked - 1;
            let old = cells.get(x);
            if !is_ground(old.type_id()) {
                continue;
            }
            // Returns a neighbour's density and type, unless it is a cube.
            let ground = |offset: IVec3| {
                let at = (offset + 1).as_usizevec3();
                let row = &around[at.y][at.z];
                let type_id = row.types[x + at.x];
                is_ground(type_id).then_some((row.densities[x + at.x], type_id))
            };
            let density = brush.smooth(|offset| ground(offset).map_or(old.density(), |it| it.0));
            let is_new_ground = density >= SOLID && !old.is_solid();
            let type_id = if is_new_ground { self.inherited_type(ground) } else { old.type_id() };
            cells.set(x, Cell::new(density, type_id));
        }
        cells
    }

    /// Returns the type of new ground: that of its fullest neighbour, but bedrock does not spread.
    fn inherited_type(&self, ground: impl Fn(IVec3) -> Option<(u8, TypeId)>) -> TypeId {
        let around = CellBox::sized(IVec3::NEG_ONE, IVec3::splat(3)).iter().filter_map(ground);
        let bedrock = self.blocks.bedrock();
        let donors = around.filter(|&(density, id)| density >= SOLID && Some(id) != bedrock);
        donors.max_by_key(|&(density, _)| density).map_or(AIR, |(_, type_id)| type_id)
    }
}
