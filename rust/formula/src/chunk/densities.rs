//! The densities of a region within one chunk, and the joining of those.

use fearless_simd::{Level, dispatch};
use quarry_voxel::{ROWS, SIDE, row_index};

use super::Field;
use super::evaluator::Evaluator;
use super::normalize::{FieldScratch, normalize};
use crate::region::Region;

/// A set of a chunk's rows: a bit for each z, by y.
pub type RowSet = [u32; SIDE];

pub type DensityRows = Box<[[u8; SIDE]; ROWS]>;

pub enum Densities {
    Uniform(u8),
    Rows(DensityRows),
}

impl Densities {
    pub fn uniform(is_inside: bool) -> Self {
        Self::Uniform(if is_inside { u8::MAX } else { 0 })
    }

    pub fn zeroed_rows() -> DensityRows {
        bytemuck::zeroed_box()
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> [u8; SIDE] {
        match self {
            Self::Uniform(density) => [*density; SIDE],
            Self::Rows(rows) => rows[row],
        }
    }

    /// Returns the densities of a region. Only the wanted rows are valid.
    pub fn of(
        region: &Region<Field>,
        wanted: &RowSet,
        evaluator: &mut Evaluator,
        scratch: &mut FieldScratch,
    ) -> Self {
        if *wanted == [0; SIDE] {
            return Self::Uniform(0);
        }
        let earlier = evaluator.earlier;
        let level = evaluator.formula.level;
        let mut part = |region, wanted: &RowSet| Self::of(region, wanted, evaluator, scratch);
        match region {
            Region::Uniform(is_inside) => Self::uniform(*is_inside),
            Region::Earlier => earlier.uniform().map_or_else(
                || {
                    let mut rows = Self::zeroed_rows();
                    rows.iter_mut().enumerate().for_each(|(row, it)| *it = earlier.densities(row));
                    Self::Rows(rows)
                },
                |cell| Self::Uniform(cell.density()),
            ),
            Region::Field(field) => normalize(evaluator, field, wanted, scratch),
            Region::Complement(inner) => {
                part(inner, wanted).join(level, Self::Uniform(u8::MAX), |a, b| a ^ b)
            }
            Region::Union(parts) => {
                let first = part(&parts[0], wanted);
                let second = part(&parts[1], &first.rows_other_than(level, u8::MAX, wanted));
                first.join(level, second, u8::max)
            }
            Region::Intersection(parts) => {
                let first = part(&parts[0], wanted);
                let second = part(&parts[1], &first.rows_other_than(level, 0, wanted));
                first.join(level, second, u8::min)
            }
            Region::Choice(parts) => {
                let condition = part(&parts[0], wanted);
                let inside = part(&parts[1], &condition.rows_other_than(level, 0, wanted));
                let outside = part(&parts[2], &condition.rows_other_than(level, u8::MAX, wanted));
                let mut rows = Self::zeroed_rows();
                for (row, densities) in rows.iter_mut().enumerate() {
                    let [choice, a, b] = [&condition, &inside, &outside].map(|it| it.row(row));
                    // The last term keeps the border of the condition from showing where both are solid.
                    *densities = std::array::from_fn(|x| {
                        choice[x].min(a[x]).max((!choice[x]).min(b[x])).max(a[x].min(b[x]))
                    });
                }
                Self::Rows(rows)
            }
        }
    }

    /// Returns those of the wanted rows that have some other density than this.
    pub fn rows_other_than(&self, level: Level, density: u8, wanted: &RowSet) -> RowSet {
        let Self::Rows(rows) = self else {
            return if self.row(0)[0] == density { [0; SIDE] } else { *wanted };
        };
        let differs = |y, z| u32::from(rows[row_index(y, z)] != [density; SIDE]);
        let mut found = *wanted;
        dispatch!(level, _ => for (y, found) in found.iter_mut().enumerate().filter(|it| *it.1 != 0) {
            *found &= (0..SIDE).fold(0, |bits, z| bits | differs(y, z) << z);
        });
        found
    }

    /// Joins each density with another's, by an operation whose order does not matter.
    fn join(self, level: Level, other: Self, join: impl Fn(u8, u8) -> u8) -> Self {
        match (self, other) {
            (Self::Uniform(a), Self::Uniform(b)) => Self::Uniform(join(a, b)),
            (Self::Rows(mut rows), other) | (other, Self::Rows(mut rows)) => {
                dispatch!(level, _ => for (row, densities) in rows.iter_mut().enumerate() {
                    densities.iter_mut().zip(other.row(row)).for_each(|(a, b)| *a = join(*a, b));
                });
                Self::Rows(rows)
            }
        }
    }
}
