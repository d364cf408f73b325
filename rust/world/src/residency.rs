//! Which chunks should come and go, and in what order.
//!
//! Planning works on whole columns, so its cost follows the area in view and not the volume. Chunks
//! are then handed out one at a time, as the job queue has room.

use std::cmp::Reverse;
use std::ops::Range;
use std::time::Duration;

use glam::{IVec2, IVec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use crate::region::Region;

/// A column's turn comes this long after it was first wanted, for each cell of distance. So near
/// goes before far, but a column that has waited goes before any that were wanted much later.
const WAIT_PER_CELL: Duration = Duration::from_millis(4);

#[derive(Default)]
pub struct Residency {
    regions: Vec<Region>,
    /// The heights of each column's resident chunks, in order.
    resident: FxHashMap<IVec2, Vec<i32>>,
    /// Columns that lack chunks. The last is next.
    backlog: Vec<Waiting>,
    /// Columns that may have chunks to lose.
    surplus: Vec<IVec2>,
}

struct Waiting {
    column: IVec2,
    since: Duration,
    turn: Duration,
    /// The height to start from.
    eye: i32,
    /// How many chunks the region that lacks the most still lacks.
    lacking: usize,
}

impl Residency {
    /// Plans anew if the regions have changed.
    pub fn set_regions(&mut self, regions: Vec<Region>, now: Duration) {
        if regions != self.regions {
            self.regions = regions;
            self.plan_arrivals(now);
            self.plan_departures();
        }
    }

    fn plan_arrivals(&mut self, now: Duration) {
        let waited: FxHashMap<_, _> = self.backlog.drain(..).map(|w| (w.column, w.since)).collect();
        let mut backlog = FxHashMap::<IVec2, Waiting>::default();
        for region in &self.regions {
            let chunks = region.chunks();
            for lowest in chunks.iter().take_while(|chunk| chunk.y == chunks.min.y) {
                let (column, heights) = (lowest.xz(), region.heights(lowest.xz()));
                let lacking = heights.len() - count_within(self.heights(column), &heights);
                if lacking == 0 {
                    continue;
                }
                let (since, offset) = (*waited.get(&column).unwrap_or(&now), region.offset(lowest));
                let turn = since + WAIT_PER_CELL * offset.xz().length() as u32;
                let eye = lowest.y - (offset.y / f64::from(quarry_voxel::CHUNK)).round() as i32;
                let waiting =
                    backlog.entry(column).or_insert(Waiting { column, since, turn, eye, lacking });
                waiting.lacking = waiting.lacking.max(lacking);
                if turn < waiting.turn {
                    (waiting.turn, waiting.eye) = (turn, eye);
                }
            }
        }
        self.backlog.extend(backlog.into_values());
        self.backlog.sort_unstable_by_key(|w| Reverse((w.turn, w.column.to_array())));
    }

    fn plan_departures(&mut self) {
        let surplus = self.resident.keys().filter(|&&column| self.unkept(column).is_some());
        self.surplus = surplus.copied().collect();
        self.surplus
            .sort_unstable_by_key(|column| (block_of(*column).to_array(), column.to_array()));
    }

    /// Makes the next wanted chunk resident, and returns it and when it was first wanted.
    pub fn admit(&mut self) -> Option<(IVec3, Duration)> {
        let Waiting { column, since, eye, .. } = *self.backlog.last()?;
        let y = self.lacking(column).min_by_key(|y| y.abs_diff(eye))?;
        let heights = self.resident.entry(column).or_default();
        heights.insert(heights.partition_point(|&other| other < y), y);
        if self.lacking(column).next().is_none() {
            self.backlog.pop();
        } else if let Some(waiting) = self.backlog.last_mut() {
            waiting.lacking = (waiting.lacking - 1).max(1);
        }
        Some((IVec3::new(column.x, y, column.y), since))
    }

    /// The block of the next chunk that [`Self::evict`] gives.
    pub fn next_block(&self) -> Option<IVec2> {
        self.surplus.last().copied().map(block_of)
    }

    /// Takes out a chunk that no region keeps.
    pub fn evict(&mut self) -> Option<IVec3> {
        let column = *self.surplus.last()?;
        let index = self.unkept(column)?;
        let heights = self.resident.get_mut(&column)?;
        let y = heights.remove(index);
        if heights.is_empty() {
            self.resident.remove(&column);
        }
        if self.unkept(column).is_none() {
            self.surplus.pop();
        }
        Some(IVec3::new(column.x, y, column.y))
    }

    /// About how many wanted chunks are not resident yet. It is exact for one region, and at zero.
    pub fn lacking_count(&self) -> usize {
        self.backlog.iter().map(|waiting| waiting.lacking).sum()
    }

    /// When the column that has waited longest was first wanted.
    pub fn waiting_since(&self) -> Option<Duration> {
        self.backlog.iter().map(|waiting| waiting.since).min()
    }

    pub fn has_arrivals(&self) -> bool {
        !self.backlog.is_empty()
    }

    pub fn has_departures(&self) -> bool {
        !self.surplus.is_empty()
    }

    /// Those of a column's resident chunks, in order.
    pub fn heights(&self, column: IVec2) -> &[i32] {
        self.resident.get(&column).map_or(&[], Vec::as_slice)
    }

    fn lacking(&self, column: IVec2) -> impl Iterator<Item = i32> {
        let resident = self.heights(column);
        let wanted = self.regions.iter().flat_map(move |region| region.heights(column));
        wanted.filter(|y| resident.binary_search(y).is_err())
    }

    /// Where in a column's heights there is one that no region keeps.
    fn unkept(&self, column: IVec2) -> Option<usize> {
        let resident = self.heights(column);
        let mut kept = self.regions.iter().map(|region| region.with_margin().heights(column));
        if kept.clone().any(|heights| count_within(resident, &heights) == resident.len()) {
            return None;
        }
        let kept: Vec<_> = kept.by_ref().filter(|heights| !heights.is_empty()).collect();
        resident.iter().position(|y| !kept.iter().any(|heights| heights.contains(y)))
    }
}

/// Columns leave a block at a time, so that few tiles of distant terrain have to take their place at once.
fn block_of(column: IVec2) -> IVec2 {
    column >> i32::from(quarry_mesh::far::FINEST)
}

fn count_within(sorted: &[i32], range: &Range<i32>) -> usize {
    sorted.partition_point(|&y| y < range.end) - sorted.partition_point(|&y| y < range.start)
}
