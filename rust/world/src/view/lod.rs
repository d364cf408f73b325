//! LOD rings: which stride each column of blocky chunks is meshed at, and when that changes.

use std::collections::VecDeque;
use std::time::Duration;

use glam::{IVec2, IVec3, Vec3Swizzles};
use quarry_mesh::Stride;
use quarry_voxel::{CHUNK, CellBox};
use rustc_hash::FxHashMap;

/// A column changes ring once it has been wanted there this long, so that pacing about remeshes nothing.
const DWELL: Duration = Duration::from_millis(500);
/// While an anchor travels, due moves wait up to this long for its next step. That frame wakes the
/// workers for new chunks anyway, and the frames in between then have nothing to do.
const BATCH_WINDOW: Duration = Duration::from_millis(200);

/// A box that gets full detail.
#[derive(Clone, Copy, PartialEq)]
pub struct LodCenter {
    pub cells: CellBox,
    /// An anchor has rings around it. An area has none, but gets its detail with no delay.
    pub is_anchor: bool,
}

struct Column {
    stride: Stride,
    /// The y of each resident chunk, in order.
    heights: Vec<i32>,
}

/// A column's coming move to another ring.
#[derive(Clone, Copy)]
struct Move {
    stride: Stride,
    at: Duration,
}

#[derive(Default)]
pub struct LodRings {
    /// How many cells from an anchor chunks have full detail. At zero all do.
    distance: i32,
    has_new_distance: bool,
    is_disabled: bool,
    centers: Vec<LodCenter>,
    columns: FxHashMap<IVec2, Column>,
    moves: FxHashMap<IVec2, Move>,
    /// Whether moves have been planned since the last [`Self::advance`].
    has_new_plan: bool,
    /// Until this time, moves are made only after a new plan.
    batch_until: Duration,
    /// Chunks whose column has moved, and which may still be shown at the old stride.
    due: VecDeque<IVec3>,
}

impl LodRings {
    /// Sets the distance of full detail, which counts from the next [`Self::set_centers`] on.
    pub fn set_distance(&mut self, cells: i32) {
        self.has_new_distance |= std::mem::replace(&mut self.distance, cells) != cells;
    }

    /// Turns the rings on or off. Columns move at once, since the caller remeshes them all anyway.
    pub fn set_enabled(&mut self, is_enabled: bool, now: Duration) {
        self.is_disabled = !is_enabled;
        self.plan(now);
        for (column, Move { stride, .. }) in self.moves.drain() {
            self.columns.entry(column).and_modify(|column| column.stride = stride);
        }
    }

    pub fn set_centers(&mut self, centers: impl Iterator<Item = LodCenter> + Clone, now: Duration) {
        let has_moved = !centers.clone().eq(self.centers.iter().copied());
        if has_moved {
            self.centers = centers.collect();
        }
        if std::mem::take(&mut self.has_new_distance) || has_moved && self.is_on() {
            self.plan(now);
        }
    }

    fn is_on(&self) -> bool {
        self.distance > 0 && !self.is_disabled
    }

    /// Schedules a move for each column that is in the wrong ring. One that was scheduled keeps its time.
    fn plan(&mut self, now: Duration) {
        self.has_new_plan = true;
        let earlier = std::mem::take(&mut self.moves);
        for (&place, column) in &self.columns {
            let stride = self.wanted_stride(place);
            if stride != column.stride {
                let earlier = earlier.get(&place).filter(|it| it.stride == stride);
                let at = if self.is_in_area(place) {
                    now
                } else {
                    earlier.map_or(now + DWELL, |it| it.at)
                };
                self.moves.insert(place, Move { stride, at });
            }
        }
    }

    /// Returns whether a column overlaps an area, which something is waiting for.
    pub fn is_in_area(&self, column: IVec2) -> bool {
        let overlaps = |chunks: CellBox| chunks.contains(chunks.min.with_xz(column));
        self.is_on() && self.centers.iter().any(|it| !it.is_anchor && overlaps(it.cells.chunks()))
    }

    fn wanted_stride(&self, column: IVec2) -> Stride {
        let first = column * CHUNK;
        let ring = |&LodCenter { cells, is_anchor }: &LodCenter| {
            let radius = if is_anchor { self.distance } else { 0 };
            match (cells.min.xz() - first - CHUNK).max(first - cells.max.xz()).max_element() + 1 {
                gap if gap <= radius => Stride::One,
                gap if gap <= 2 * radius => Stride::Two,
                _ => Stride::Four,
            }
        };
        self.centers.iter().filter(|_| self.is_on()).map(ring).min().unwrap_or_default()
    }

    /// Adds a resident chunk, and returns its stride. A new column starts in its proper ring.
    pub fn add(&mut self, chunk: IVec3) -> Stride {
        let stride = self.wanted_stride(chunk.xz());
        let column =
            self.columns.entry(chunk.xz()).or_insert(Column { stride, heights: Vec::new() });
        column.heights.insert(column.heights.partition_point(|&y| y < chunk.y), chunk.y);
        column.stride
    }

    pub fn remove(&mut self, chunk: IVec3) {
        let Some(column) = self.columns.get_mut(&chunk.xz()) else { return };
        column.heights.retain(|&y| y != chunk.y);
        if column.heights.is_empty() {
            self.columns.remove(&chunk.xz());
            self.moves.remove(&chunk.xz());
        }
    }

    /// Forgets every chunk.
    pub fn clear(&mut self) {
        self.columns.clear();
        self.moves.clear();
        self.due.clear();
    }

    /// Returns the stride of a resident chunk's next mesh.
    pub fn stride(&self, chunk: IVec3) -> Stride {
        self.columns.get(&chunk.xz()).map(|column| column.stride).unwrap_or_default()
    }

    /// Returns the resident chunks of a column, from the bottom up.
    pub fn chunks(&self, column: IVec2) -> impl Iterator<Item = IVec3> {
        let heights = self.columns.get(&column).into_iter().flat_map(|it| &it.heights);
        heights.map(move |&y| IVec3::new(column.x, y, column.y))
    }

    /// Makes the moves whose time has come. Their chunks are then due for a new mesh.
    pub fn advance(&mut self, now: Duration) {
        if std::mem::take(&mut self.has_new_plan) {
            self.batch_until = now + BATCH_WINDOW;
        } else if now < self.batch_until {
            return;
        }
        let mut moves = Vec::from_iter(self.moves.extract_if(|_, it| now >= it.at));
        // The finest stride is the nearest, and goes first.
        moves.sort_unstable_by_key(|(place, it)| (it.stride, place.to_array()));
        for (place, Move { stride, .. }) in moves {
            let Some(column) = self.columns.get_mut(&place) else { continue };
            column.stride = stride;
            self.due.extend(column.heights.iter().map(|&y| IVec3::new(place.x, y, place.y)));
        }
    }

    pub fn due_count(&self) -> usize {
        self.due.len()
    }

    pub fn pop_due(&mut self) -> Option<IVec3> {
        self.due.pop_front()
    }

    /// Puts a due chunk back, behind the others.
    pub fn retry_later(&mut self, chunk: IVec3) {
        self.due.push_back(chunk);
    }

    pub fn is_settled(&self) -> bool {
        self.moves.is_empty() && self.due.is_empty()
    }
}
