//! The smoothing stroke, which reads the cells around each one that it changes.

use fearless_simd::{f32x16, prelude::*, u8x32};
use glam::IVec3;

use super::lanes::{CellLanes, bits, mask, to_densities};
use super::patch::Target;
use super::{ChunkAccess, EditContext, index_in};
use crate::brush::SMOOTHING_STEP;
use crate::chunk::CellRow;
use crate::{AIR, Cell, CellBox, Chunk, Form, SIDE, SOLID, TypeId};
use crate::{chunk_of, place_in_chunk};

/// Cells in a row with a halo of one.
const PADDED: usize = SIDE + 2;
/// Cells in a vector of densities.
const HALF_ROW: usize = SIDE / 2;
/// Stands in for the density of a cube, which the ground ignores.
const CUBE: f32 = -1.0;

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
    pub fn gather(&self, target: Target) -> GroundField {
        let EditContext { world, blocks, .. } = self.context;
        let padded = target.cells().grown(1);
        let [xs, ..] = target.ranges();
        let mut rows = vec![PaddedRow::CUBES; (padded.size().y * padded.size().z) as usize];
        for (start, row) in padded.rows().zip(&mut rows) {
            let mut put = |place: usize, density: u8, type_id| {
                let is_ground = blocks.form(type_id) == Form::Ground;
                row.densities[place] = if is_ground { density.into() } else { CUBE };
                row.types[place] = type_id;
            };
            let z = start.z.clamp(world.min.z, world.max.z - 1);
            let first = IVec3::new(target.origin.x, start.y, z);
            let cells = self.chunk(chunk_of(first)).cell_row(place_in_chunk(first).0);
            for x in xs.clone() {
                put(x + 1, cells.densities[x], cells.type_at(x));
            }
            for x in [padded.min.x, padded.max.x - 1] {
                let at = first.with_x(x.clamp(world.min.x, world.max.x - 1));
                let cell = self.chunk(chunk_of(at)).get(at);
                put((x - first.x + 1) as usize, cell.density(), cell.type_id());
            }
        }
        GroundField { rows, local: target.local, bedrock: blocks.bedrock() }
    }
}

#[derive(Clone)]
struct PaddedRow {
    densities: [f32; PADDED],
    types: [TypeId; PADDED],
}

impl PaddedRow {
    const CUBES: Self = Self { densities: [CUBE; PADDED], types: [AIR; PADDED] };
}

/// The ground of a target before the stroke, with a halo of one.
pub struct GroundField {
    /// Z runs faster than y.
    rows: Vec<PaddedRow>,
    /// The target's cells, without the halo.
    local: CellBox,
    bedrock: Option<TypeId>,
}

/// A row and the eight around it, indexed by y and z.
type Neighborhood<'a> = [&'a [PaddedRow]; 3];

impl GroundField {
    /// Returns a row with the cells smoothed whose bits are set in `inside`. Cubes stay as they are.
    #[inline(always)]
    pub fn smooth<S: Simd>(
        &self,
        simd: S,
        steps: u8x32<S>,
        row: usize,
        old: CellLanes<S>,
        inside: u32,
    ) -> CellLanes<S> {
        let around = self.around(row);
        let mut halves = [f32x16::splat(simd, 0.0); 2];
        let mut smoothed = 0;
        for (half, first) in halves.iter_mut().zip([0, HALF_ROW]) {
            let own = f32x16::from_slice(simd, &around[1][1].densities[first + 1..][..HALF_ROW]);
            let marked = inside & (own.simd_ne(CUBE).to_bitmask() as u32) << first;
            if marked != 0 {
                *half = Stencil { simd, around, first, own }.smooth();
                smoothed |= marked;
            }
        }
        let lowest = old.densities.saturating_sub(steps);
        let highest = old.densities.saturating_add(steps);
        let densities = to_densities(halves[0], halves[1]).max(lowest).min(highest);
        let new = old.replaced(mask(simd, smoothed), CellLanes::new(simd, densities, old.types));

        let new_ground = smoothed & bits(densities.simd_ge(SOLID) & !old.solid());
        if new_ground == 0 {
            return new;
        }
        let mut cells = CellRow::EMPTY;
        new.store(&mut cells);
        self.grow(around, new_ground, densities.as_array(), &mut cells);
        CellLanes::load(simd, &cells)
    }

    #[inline(always)]
    fn around(&self, row: usize) -> Neighborhood<'_> {
        let depth = self.local.size().z as usize + 2;
        let y = row / SIDE - self.local.min.y as usize;
        let z = row % SIDE - self.local.min.z as usize;
        [y, y + 1, y + 2].map(|y| &self.rows[y * depth + z..][..3])
    }

    /// Makes the marked cells ground of the type of their fullest neighbour, but bedrock does not spread.
    #[inline(never)]
    fn grow(&self, around: Neighborhood, mut marked: u32, densities: &[u8], cells: &mut CellRow) {
        while marked != 0 {
            let x = marked.trailing_zeros() as usize;
            marked &= marked - 1;
            let mut fullest = f32::from(SOLID);
            let mut type_id = AIR;
            for row in around.into_iter().flatten() {
                for place in x..x + 3 {
                    if row.densities[place] >= fullest && Some(row.types[place]) != self.bedrock {
                        fullest = row.densities[place];
                        type_id = row.types[place];
                    }
                }
            }
            cells.set(x, Cell::new(densities[x], type_id));
        }
    }
}

/// The densities around each cell of half a row.
#[derive(Clone, Copy)]
struct Stencil<'a, S: Simd> {
    simd: S,
    around: Neighborhood<'a>,
    /// The x of the first cell.
    first: usize,
    own: f32x16<S>,
}

impl<S: Simd> Stencil<'_, S> {
    /// Returns [`crate::Brush::smooth`] of each cell, before the brush's strength limits it. Sums of densities
    /// are exact, and the other operations keep that function's order, so the bits are the same.
    #[inline(always)]
    fn smooth(self) -> f32x16<S> {
        let [x, y, z] = IVec3::AXES;
        let [xx, yy, zz] = [self.bend(x), self.bend(y), self.bend(z)];
        let [xy, xz, yz] = [self.twist(x, y), self.twist(x, z), self.twist(y, z)];
        let all_ways = xx + yy + zz;

        let [gx, gy, gz] = [self.slope(x), self.slope(y), self.slope(z)];
        let length = (gx * gx + gy * gy + gz * gz).sqrt();
        let scale = f32x16::splat(self.simd, 1.0) / length;
        let [nx, ny, nz] = [gx * scale, gy * scale, gz * scale];
        let along_normal = nx * (xx * nx + xy * ny + xz * nz)
            + ny * (xy * nx + yy * ny + yz * nz)
            + nz * (xz * nx + yz * ny + zz * nz);
        let across = length.simd_gt(0.0).select(along_normal, all_ways / 3.0);
        (self.own + (all_ways - across) * SMOOTHING_STEP).round()
    }

    /// Returns the density at an offset from each cell, or the cell's own where that is a cube.
    #[inline(always)]
    fn at(self, offset: IVec3) -> f32x16<S> {
        let at = (offset + 1).as_usizevec3();
        let densities = &self.around[at.y][at.z].densities[self.first + at.x..][..HALF_ROW];
        let densities = f32x16::from_slice(self.simd, densities);
        densities.simd_eq(CUBE).select(self.own, densities)
    }

    /// Returns twice the first derivative along an axis.
    #[inline(always)]
    fn slope(self, axis: IVec3) -> f32x16<S> {
        self.at(axis) - self.at(-axis)
    }

    /// Returns the second derivative along an axis.
    #[inline(always)]
    fn bend(self, axis: IVec3) -> f32x16<S> {
        self.at(axis) + self.at(-axis) - self.own * 2.0
    }

    /// Returns the mixed second derivative along two axes.
    #[inline(always)]
    fn twist(self, a: IVec3, b: IVec3) -> f32x16<S> {
        (self.at(a + b) + self.at(-a - b) - self.at(a - b) - self.at(b - a)) / 4.0
    }
}
