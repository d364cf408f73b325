//! Step two: which faces of one direction are visible, and which of them form one quad.
//!
//! Faces first join along `u` into runs. A run then stacks on the run in the row before it, if the
//! two start and end together. No row waits for another's result, so rows fill the SIMD lanes.

use bytemuck::Zeroable;
use fearless_simd::{prelude::*, u32x8, u32x16};
use quarry_light::LightField;
use quarry_voxel::{ROWS, SIDE};

use super::direction::Direction;
use super::masks::AxisMasks;
use super::{Stride, occlusion};
use crate::light::CubeLights;

/// The number of rows that are worked on at once.
const LANES: usize = 16;

/// Bit rows, numbered `n * 32 + v` from `LANES` on, with zeros before and after for vectors to
/// overhang into.
type Rows = [u32; ROWS + 2 * LANES];

/// Which faces of one direction are drawn, as bit rows numbered `n * 32 + v`.
#[derive(Clone, Copy)]
pub struct Selection<'a> {
    /// The faces, unless they are the exposed ones of the masks' opaque cubes.
    pub listed: Option<&'a [u32; ROWS]>,
    /// The faces to leave out.
    pub covered: Option<&'a [u32; ROWS]>,
}

/// The light that faces must share in order to merge.
pub struct MergeLight<'a> {
    pub field: &'a LightField,
    pub cubes: &'a mut CubeLights,
}

/// The quads of one direction.
#[derive(Zeroable)]
#[repr(C, align(64))]
pub struct Quads {
    /// The faces that are the last of their run.
    ends: Rows,
    /// The faces that continue the run of the face at `u - 1`.
    joined: Rows,
    /// The faces whose shading does not change along `v`, which allows stacking.
    stackable: Rows,
    /// The faces that have the light of the face at `v - 1`. It is stale if there is no light.
    same_light: Rows,
    /// The ends of the runs that stack on the row before.
    stacked: Rows,
    /// A ring of the rows in which quads start: the ends of their first runs, and the row's number.
    pub seed_bits: [u32; 2 * ROWS],
    pub seed_rows: [u32; 2 * ROWS],
    pub seed_count: usize,
}

impl Quads {
    /// Finds the quads, and returns how many there are.
    #[inline(always)]
    pub fn find<S: Simd>(
        &mut self,
        simd: S,
        masks: &AxisMasks,
        direction: &Direction,
        selection: Selection,
        stride: Stride,
        mut light: Option<MergeLight>,
    ) -> usize {
        let mut with_faces = 0_u64;
        for group in 0..ROWS / LANES {
            let row = group * LANES;
            let Some(faces) = self.join(simd, masks, direction, selection, stride, row) else {
                continue;
            };
            with_faces |= 1 << group;
            if let Some(MergeLight { field, cubes }) = &mut light {
                let [same_u, same_v] = cubes.compare(field, direction, stride, row, faces);
                let joined = with_row_before(simd, &self.joined, row)[0] & same_u;
                store(joined, &mut self.joined, row);
                store(faces & !(joined >> 1), &mut self.ends, row);
                store(same_v, &mut self.same_light, row);
            }
        }
        self.seed_count = 0;
        while with_faces != 0 {
            self.stack(simd, masks, with_faces.trailing_zeros() as usize * LANES, light.is_some());
            with_faces &= with_faces - 1;
        }
        let seeds = &self.seed_bits[..self.seed_count];
        seeds.iter().map(|bits| bits.count_ones()).sum::<u32>() as usize
    }

    /// Makes runs in the rows from `row` on, and returns their faces if they have any.
    #[inline(always)]
    fn join<S: Simd>(
        &mut self,
        simd: S,
        masks: &AxisMasks,
        direction: &Direction,
        selection: Selection,
        stride: Stride,
        row: usize,
    ) -> Option<u32x16<S>> {
        let n = row / SIDE;
        let v = row % SIDE;
        let front = &masks.solid[direction.front_of(n)];
        let [west, ahead, east] = beside(simd, &front[v + 1..]);
        let mut faces = match selection.listed {
            Some(faces) => u32x16::from_slice(simd, &faces[row..row + LANES]),
            None => beside(simd, &masks.solid[n + 1][v + 1..])[1] & !ahead,
        };
        if let Some(covered) = selection.covered {
            faces &= !u32x16::from_slice(simd, &covered[row..row + LANES]);
        }
        if faces.simd_eq(0).all_true() {
            store(faces, &mut self.stackable, row);
            store(faces, &mut self.stacked, row);
            return None;
        }
        let around =
            [beside(simd, &front[v..]), [west, ahead, east], beside(simd, &front[v + 2..])];
        let (varies_along_u, varies_along_v) = match stride {
            Stride::One => occlusion::variation(around),
            _ => (u32x16::splat(simd, 0), u32x16::splat(simd, 0)),
        };
        let may_join = faces & !varies_along_u;
        let same_u = u32x16::from_slice(simd, &masks.same_u[n][v..v + LANES]);
        let joined = may_join & (may_join << 1) & same_u;
        store(joined, &mut self.joined, row);
        store(faces & !(joined >> 1), &mut self.ends, row);
        store(faces & !varies_along_v, &mut self.stackable, row);
        Some(faces)
    }

    /// Stacks the runs of the rows from `row` on, and lists the runs that start a quad.
    #[inline(always)]
    fn stack<S: Simd>(&mut self, simd: S, masks: &AxisMasks, row: usize, has_light: bool) {
        let [joined, joined_before] = with_row_before(simd, &self.joined, row);
        let [stackable, stackable_before] = with_row_before(simd, &self.stackable, row);
        let [ends, _] = with_row_before(simd, &self.ends, row);
        let mut same_v = u32x16::from_slice(simd, &masks.same_v.as_flattened()[row..row + LANES]);
        if has_light {
            same_v &= with_row_before(simd, &self.same_light, row)[0];
        }
        let differs = joined ^ joined_before;
        let fits = stackable & stackable_before & same_v & !(differs | differs >> 1);
        // A one added at the start of a run carries to its end only if each face on the way fits.
        let starts = (ends | joined >> 1) & !joined;
        let stacked = ((fits & !ends) + starts) & ends & fits;
        store(stacked, &mut self.stacked, row);

        let seeds = ends & !stacked;
        let any = seeds.simd_ne(0);
        let numbers = u32x16::from_fn(simd, |lane| lane as u32) + row as u32;
        let free = self.seed_count..self.seed_count + LANES;
        seeds.compress(any).store_slice(&mut self.seed_bits[free.clone()]);
        numbers.compress(any).store_slice(&mut self.seed_rows[free]);
        self.seed_count += any.to_bitmask().count_ones() as usize;
    }

    /// Returns the width and height of the quad whose first run ends at this bit of this row.
    #[inline(always)]
    pub fn size<S: Simd>(&self, simd: S, row: usize, end: u32) -> (u32, u32) {
        let width = 1 + (self.joined[LANES + row] << (31 - end)).leading_ones();
        let mut height = 1;
        loop {
            let next = u32x8::from_slice(simd, &self.stacked[LANES + row + height as usize..][..8]);
            let more = (next & (1 << end)).simd_ne(0).to_bitmask().trailing_ones();
            height += more;
            if more < 8 {
                return (width, height);
            }
        }
    }
}

/// Returns three sets of bits from padded rows: for each of the chunk's cells, whether the cell before it
/// is solid, whether it is, and whether the next is.
#[inline(always)]
fn beside<S: Simd>(simd: S, rows: &[u64]) -> [u32x16<S>; 3] {
    let low = u32x16::from_slice(simd, bytemuck::cast_slice(&rows[..LANES / 2]));
    let high = u32x16::from_slice(simd, bytemuck::cast_slice(&rows[LANES / 2..LANES]));
    let (first_32, last_2) = low.deinterleave(high);
    [first_32, first_32 >> 1 | last_2 << 31, first_32 >> 2 | last_2 << 30]
}

#[inline(always)]
fn store<S: Simd>(bits: u32x16<S>, rows: &mut Rows, row: usize) {
    bits.store_slice(&mut rows[LANES + row..][..LANES]);
}

#[inline(always)]
fn with_row_before<S: Simd>(simd: S, rows: &Rows, row: usize) -> [u32x16<S>; 2] {
    [
        u32x16::from_slice(simd, &rows[LANES + row..][..LANES]),
        u32x16::from_slice(simd, &rows[LANES + row - 1..][..LANES]),
    ]
}
