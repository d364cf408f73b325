//! How many candidates each x and z has.
//!
//! Each cell of a column of chunks has a threshold, and gets one more candidate wherever the density's fraction
//! is above that. The thresholds are a shuffled ordered dither. So sparse candidates are evenly spread, and a higher
//! density adds some without moving any.

use glam::{IVec2, Vec2, Vec3Swizzles};
use quarry_voxel::{CHUNK, CellBox, SIDE};

use crate::hash::{mix, mix_place, unit};

/// The most candidates at one x and z.
pub const MAX_PER_CELL: f32 = 255.0;
/// The share of the patch noise's range over which a patch thins out to nothing.
const PATCH_EDGE: f32 = 0.2;

/// How one kind of foliage is spread over x and z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Distribution {
    /// Decides every random choice.
    pub seed: u64,
    /// The mean number of candidates at each x and z of a patch, up to [`MAX_PER_CELL`].
    pub per_cell: f32,
    /// About the share of the land that patches cover.
    pub coverage: f32,
    /// About the width of a patch, in cells.
    pub patch_size: f32,
}

/// The candidates over one column of chunks.
pub struct Candidates {
    corner: IVec2,
    /// As `[z][x]`.
    counts: [[u8; SIDE]; SIDE],
    rows: [u32; SIDE],
}

impl Distribution {
    /// Returns the candidates at the x and z of a box, which lies in one column of chunks.
    pub fn candidates(&self, cells: CellBox) -> Candidates {
        let corner = cells.min.xz() & -CHUNK;
        let mut candidates = Candidates { corner, counts: [[0; SIDE]; SIDE], rows: [0; SIDE] };
        let seed = mix_place(!self.seed, corner);
        let ranks = dither(seed);
        for z in cells.min.z - corner.y..cells.max.z - corner.y {
            for x in cells.min.x - corner.x..cells.max.x - corner.x {
                let rank = f32::from(ranks[z as usize][x as usize]);
                let threshold = (rank + unit(seed)) / (SIDE * SIDE) as f32;
                if self.per_cell > threshold {
                    let density = self.per_cell * self.patch_weight(corner + IVec2::new(x, z));
                    let count = (density + 1.0 - threshold) as u8;
                    candidates.counts[z as usize][x as usize] = count;
                    candidates.rows[z as usize] |= u32::from(count > 0) << x;
                }
            }
        }
        candidates
    }

    /// Returns 1 within a patch, and 0 between patches.
    fn patch_weight(&self, cell: IVec2) -> f32 {
        if self.coverage >= 1.0 {
            return 1.0;
        }
        let noise =
            self.noise(cell, self.patch_size) + 0.4 * self.noise(cell, 0.37 * self.patch_size);
        // The noise crowds around zero. This spreads it about evenly from 0 to 1.
        let level = 0.5 + 0.55 * noise / (noise * noise + 0.1).sqrt();
        ((self.coverage * (1.0 + PATCH_EDGE) - level.max(0.0)) / PATCH_EDGE).clamp(0.0, 1.0)
    }

    /// Returns value noise from -0.5 to 0.5, with a lattice point every `spacing` cells.
    fn noise(&self, cell: IVec2, spacing: f32) -> f32 {
        let point = cell.as_dvec2() / f64::from(spacing);
        let low = point.floor();
        let within = (point - low).as_vec2();
        let fade = within * within * (3.0 - 2.0 * within);
        let seed = mix(self.seed, spacing.to_bits().into());
        let value = |x, z| unit(mix_place(seed, low.as_ivec2() + IVec2::new(x, z))) - 0.5;
        let sides =
            Vec2::new(value(0, 0), value(0, 1)).lerp(Vec2::new(value(1, 0), value(1, 1)), fade.x);
        sides.x + (sides.y - sides.x) * fade.y
    }
}

/// Ranks the cells of a column so that each square of 2^n x 2^n has exactly one of the lowest 1 in 4^n.
fn dither(seed: u64) -> [[u16; SIDE]; SIDE] {
    let mut ranks = [[0; SIDE]; SIDE];
    let mut weight = 1;
    for step in [16, 8, 4, 2, 1] {
        for z in (0..SIDE).step_by(2 * step) {
            let mut shuffles = mix(seed, (z * SIDE + step) as u64);
            for x in (0..SIDE).step_by(2 * step) {
                let parent = ranks[z][x];
                for quarter in 0..4 {
                    let digit = ((quarter as u64 + shuffles) ^ shuffles >> 2) as u16 & 3;
                    ranks[z + quarter / 2 * step][x + quarter % 2 * step] = parent + digit * weight;
                }
                shuffles >>= 4;
            }
        }
        weight *= 4;
    }
    ranks
}

impl Candidates {
    /// Returns a row of bits for each z, with one for each x that has any.
    pub fn rows(&self) -> &[u32; SIDE] {
        &self.rows
    }

    /// Returns whether there are none.
    pub fn is_empty(&self) -> bool {
        self.rows == [0; SIDE]
    }

    /// Returns each x and z that has any.
    pub fn places(&self) -> Vec<IVec2> {
        let row = |z: usize| set_bits(self.rows[z]).map(move |x| IVec2::new(x as i32, z as i32));
        (0..SIDE).flat_map(row).map(|offset| self.corner + offset).collect()
    }

    /// Removes those at an x and z.
    pub fn remove(&mut self, place: IVec2) {
        let offset = place - self.corner;
        self.rows[offset.y as usize] &= !(1 << offset.x);
    }

    pub(crate) fn count(&self, x: usize, z: usize) -> u8 {
        self.counts[z][x]
    }
}

/// Returns the index of each bit that is set, from the lowest.
pub fn set_bits(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(index)
    })
}
