//! Which chunks should come and go, and in what order.
//!
//! Planning works on whole columns, so its cost follows the area in view and not the volume. Chunks
//! are then admitted one at a time, as the job queue has room.

use std::cmp::Reverse;
use std::ops::Range;
use std::time::Duration;

use glam::{IVec2, IVec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::InterestVolume;

/// A column's turn comes this long after it was first wanted, for each cell of distance. So near
/// goes before far, but a column that has waited goes before any that were wanted much later.
const WAIT_PER_CELL: Duration = Duration::from_millis(4);

#[derive(Default)]
pub struct Residency {
    volumes: Vec<InterestVolume>,
    /// The same volumes with their margins, within which chunks stay.
    kept: Vec<InterestVolume>,
    /// The heights of each column's resident chunks, in order.
    resident: FxHashMap<IVec2, Vec<i32>>,
    /// Columns that lack chunks. The last is next.
    arrivals: Vec<WaitingColumn>,
    /// Columns that may have chunks to lose.
    departures: Vec<IVec2>,
}

/// A chunk that has just become resident.
pub struct Arrival {
    pub chunk: IVec3,
    /// When it was first wanted.
    pub since: Duration,
}

struct WaitingColumn {
    column: IVec2,
    /// When the column was first wanted.
    since: Duration,
    /// Columns are admitted in the order of this time.
    turn: Duration,
    /// The height of the chunk that is nearest to the viewer, which goes first.
    nearest_y: i32,
    /// How many chunks are missing, in the volume that misses the most.
    missing: usize,
}

impl Residency {
    /// Plans again if the volumes have changed.
    pub fn set_volumes(
        &mut self,
        volumes: impl Iterator<Item = InterestVolume> + Clone,
        now: Duration,
    ) {
        if !volumes.clone().eq(self.volumes.iter().copied()) {
            self.volumes = volumes.collect();
            self.kept = self.volumes.iter().map(|volume| volume.with_margin()).collect();
            self.plan_arrivals(now);
            self.plan_departures();
        }
    }

    fn plan_arrivals(&mut self, now: Duration) {
        let waited: FxHashMap<_, _> =
            self.arrivals.drain(..).map(|w| (w.column, w.since)).collect();
        let mut arrivals = FxHashMap::<IVec2, WaitingColumn>::default();
        for volume in &self.volumes {
            let chunks = volume.chunks();
            for lowest in chunks.iter().take_while(|chunk| chunk.y == chunks.min.y) {
                let column = lowest.xz();
                let heights = volume.heights(column);
                let missing = heights.len() - count_within(self.heights(column), &heights);
                if missing == 0 {
                    continue;
                }
                let since = *waited.get(&column).unwrap_or(&now);
                let offset = volume.offset(lowest);
                let turn = since + WAIT_PER_CELL * offset.xz().length() as u32;
                let nearest_y =
                    lowest.y - (offset.y / f64::from(quarry_voxel::CHUNK)).round() as i32;
                let waiting = arrivals.entry(column).or_insert(WaitingColumn {
                    column,
                    since,
                    turn,
                    nearest_y,
                    missing,
                });
                waiting.missing = waiting.missing.max(missing);
                if turn < waiting.turn {
                    (waiting.turn, waiting.nearest_y) = (turn, nearest_y);
                }
            }
        }
        self.arrivals.extend(arrivals.into_values());
        self.arrivals.sort_unstable_by_key(|w| Reverse((w.turn, w.column.to_array())));
    }

    fn plan_departures(&mut self) {
        let departures = self
            .resident
            .iter()
            .filter(|&(&column, heights)| self.unwanted(column, heights).is_some());
        self.departures = departures.map(|(&column, _)| column).collect();
        self.departures
            .sort_unstable_by_key(|column| (block_of(*column).to_array(), column.to_array()));
    }

    /// Makes the next wanted chunk resident and returns it, if it `is_ready`.
    pub fn admit(&mut self, is_ready: impl FnOnce(IVec3) -> bool) -> Option<Arrival> {
        let WaitingColumn { column, since, nearest_y, .. } = *self.arrivals.last()?;
        let y = self.missing(column).min_by_key(|y| y.abs_diff(nearest_y))?;
        is_ready(IVec3::new(column.x, y, column.y)).then_some(())?;
        let heights = self.resident.entry(column).or_default();
        heights.insert(heights.partition_point(|&other| other < y), y);
        if self.missing(column).next().is_none() {
            self.arrivals.pop();
        } else if let Some(waiting) = self.arrivals.last_mut() {
            waiting.missing = (waiting.missing - 1).max(1);
        }
        Some(Arrival { chunk: IVec3::new(column.x, y, column.y), since })
    }

    /// Returns the block of columns of the next chunk that [`Self::evict`] gives.
    pub fn next_block(&self) -> Option<IVec2> {
        self.departures.last().copied().map(block_of)
    }

    /// Takes out a chunk that no volume keeps.
    pub fn evict(&mut self) -> Option<IVec3> {
        let column = *self.departures.last()?;
        let index = self.unwanted(column, self.heights(column))?;
        let heights = self.resident.get_mut(&column)?;
        let y = heights.remove(index);
        if heights.is_empty() {
            self.resident.remove(&column);
        }
        if self.unwanted(column, self.heights(column)).is_none() {
            self.departures.pop();
        }
        Some(IVec3::new(column.x, y, column.y))
    }

    /// Returns about how many wanted chunks are not resident yet. It is exact for one volume, and at zero.
    pub fn missing_count(&self) -> usize {
        self.arrivals.iter().map(|waiting| waiting.missing).sum()
    }

    /// Returns when the column that has waited longest was first wanted.
    pub fn waiting_since(&self) -> Option<Duration> {
        self.arrivals.iter().map(|waiting| waiting.since).min()
    }

    /// Returns whether exactly the wanted chunks are resident.
    pub fn is_settled(&self) -> bool {
        self.arrivals.is_empty() && !self.has_departures()
    }

    pub fn has_departures(&self) -> bool {
        !self.departures.is_empty()
    }

    /// Returns the heights of a column's resident chunks, in order.
    fn heights(&self, column: IVec2) -> &[i32] {
        self.resident.get(&column).map_or(&[], Vec::as_slice)
    }

    fn missing(&self, column: IVec2) -> impl Iterator<Item = i32> {
        let resident = self.heights(column);
        let wanted = self.volumes.iter().flat_map(move |volume| volume.heights(column));
        wanted.filter(|y| resident.binary_search(y).is_err())
    }

    /// Returns the index in a column's resident heights of a chunk that no volume keeps.
    fn unwanted(&self, column: IVec2, resident: &[i32]) -> Option<usize> {
        let mut kept = self.kept.iter().map(|volume| volume.heights(column));
        if kept.clone().any(|heights| count_within(resident, &heights) == resident.len()) {
            return None;
        }
        let kept: Vec<_> = kept.by_ref().filter(|heights| !heights.is_empty()).collect();
        resident.iter().position(|y| !kept.iter().any(|heights| heights.contains(y)))
    }
}

/// Columns leave a block at a time, so that few far tiles have to take their place at once.
fn block_of(column: IVec2) -> IVec2 {
    column >> i32::from(quarry_mesh::far::FINEST)
}

fn count_within(sorted: &[i32], range: &Range<i32>) -> usize {
    sorted.partition_point(|&y| y < range.end) - sorted.partition_point(|&y| y < range.start)
}
