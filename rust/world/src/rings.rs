//! Which stride each column of blocky chunks is meshed at, and when that changes.

use std::collections::VecDeque;
use std::time::Duration;

use glam::{IVec2, IVec3, Vec3Swizzles};
use quarry_mesh::Stride;
use quarry_voxel::{CHUNK, CellBox};
use rustc_hash::FxHashMap;

use crate::residency::Residency;

/// A column changes ring once it has been wanted there this long, so that pacing about remeshes nothing.
const DWELL: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct Rings {
    /// Each box gets full detail, for so many cells around it. With none, so does everything.
    centers: Vec<(CellBox, i32)>,
    /// That of each resident column.
    strides: FxHashMap<IVec2, Stride>,
    /// Columns that are wanted at another, and when they will move.
    waiting: FxHashMap<IVec2, (Stride, Duration)>,
    /// Chunks that may be shown at an old one.
    pub due: VecDeque<IVec3>,
}

impl Rings {
    /// Plans anew if the centers have changed.
    pub fn set_centers(&mut self, centers: Vec<(CellBox, i32)>, now: Duration) {
        if centers == self.centers {
            return;
        }
        self.centers = centers;
        let waited = std::mem::take(&mut self.waiting);
        for (&column, &stride) in &self.strides {
            let wanted = self.wanted(column);
            if wanted != stride {
                let wait = waited.get(&column).filter(|(other, _)| *other == wanted);
                self.waiting.insert(
                    column,
                    if self.is_held(column) {
                        (wanted, now)
                    } else {
                        *wait.unwrap_or(&(wanted, now + DWELL))
                    },
                );
            }
        }
    }

    /// Whether a column is in a box that is no anchor's. Something waits for that, so it moves at once.
    pub fn is_held(&self, column: IVec2) -> bool {
        let has = |cells: CellBox| cells.chunks().contains(cells.chunks().min.with_xz(column));
        self.centers.iter().any(|&(cells, radius)| radius == 0 && has(cells))
    }

    fn wanted(&self, column: IVec2) -> Stride {
        let first = column * CHUNK;
        let ring = |&(cells, radius): &(CellBox, i32)| match (cells.min.xz() - first - CHUNK)
            .max(first - cells.max.xz())
            .max_element()
            + 1
        {
            gap if gap <= radius => Stride::One,
            gap if gap <= 2 * radius => Stride::Two,
            _ => Stride::Four,
        };
        self.centers.iter().map(ring).min().unwrap_or_default()
    }

    /// That which a chunk's next mesh has. A new column starts in its ring.
    pub fn stride(&mut self, chunk: IVec3) -> Stride {
        let stride = self.strides.get(&chunk.xz()).copied();
        stride.unwrap_or_else(|| {
            let wanted = self.wanted(chunk.xz());
            self.strides.insert(chunk.xz(), wanted);
            wanted
        })
    }

    /// Puts every column in its ring at once, for when all are meshed again anyway.
    pub fn skip_waits(&mut self) {
        self.strides.extend(self.waiting.drain().map(|(column, (stride, _))| (column, stride)));
    }

    /// Forgets a column that has lost its last chunk.
    pub fn forget(&mut self, column: IVec2) {
        self.strides.remove(&column);
        self.waiting.remove(&column);
    }

    /// Moves the columns that have waited long enough.
    pub fn advance(&mut self, residency: &Residency, now: Duration) {
        let is_over = |_: &_, (_, until): &mut (_, Duration)| now >= *until;
        let mut moved = Vec::from_iter(self.waiting.extract_if(is_over));
        // The nearest go first.
        moved.sort_unstable_by_key(|(column, (stride, _))| (*stride, column.to_array()));
        for (column, (stride, _)) in moved {
            self.strides.insert(column, stride);
            self.due.extend(
                residency.heights(column).iter().map(|&y| IVec3::new(column.x, y, column.y)),
            );
        }
    }

    pub fn is_settled(&self) -> bool {
        self.waiting.is_empty() && self.due.is_empty()
    }
}
