//! The cells that a server keeps in memory around its clients, so that things fall and flow there. None is drawn.

use glam::{DVec3, IVec2, IVec3, Vec3Swizzles};
use quarry_voxel::{CHUNK, CellBox, cell_at, chunk_of};
use rustc_hash::FxHashSet;

use crate::map::Map;

/// Viewers count as boxes of this side, so that the plan changes only when one leaves its box.
const SNAP: i32 = 16;
/// The most chunks that one frame starts to load.
const MAX_LOADS: usize = 64;

/// Where a client looks from. Lengths are in cells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RemoteViewer {
    /// Its position.
    pub center: DVec3,
    /// How far it sees.
    pub radius: f64,
}

#[derive(Default)]
pub struct RemoteViewers {
    viewers: Vec<RemoteViewer>,
    /// The box of each, and how many cells around that are held.
    cores: Vec<CellBox>,
    reach: i32,
    /// The chunks that are held, and those that are to be. The last of those is next.
    held: FxHashSet<IVec3>,
    due: Vec<IVec3>,
}

impl RemoteViewers {
    /// Sets the viewers, and how far around each cells are wanted. Calls `visit` with the columns that have come into their views.
    pub fn set(
        &mut self,
        viewers: &[RemoteViewer],
        reach: f64,
        map: &mut Map,
        mut visit: impl FnMut(IVec2),
    ) {
        let world = map.bounds().chunks();
        let column = |it: &RemoteViewer| chunk_of(core_of(it).min).with_y(0);
        let view = |it: &RemoteViewer| (column(it), it.radius as i32);
        let old_views = FxHashSet::from_iter(self.viewers.iter().map(view));
        for viewer in viewers.iter().filter(|new| !old_views.contains(&view(new))) {
            let seen = CellBox::sized(column(viewer), IVec3::ONE)
                .grown(viewer.radius as i32 / CHUNK)
                .intersection(world);
            CellBox::new(seen.min.with_y(0), seen.max.with_y(1)).each(|at| visit(at.xz()));
        }
        viewers.clone_into(&mut self.viewers);
        let cores = Vec::from_iter(viewers.iter().map(core_of));
        if (&cores, reach as i32) != (&self.cores, self.reach) {
            (self.cores, self.reach) = (cores, reach as i32);
            self.plan(map);
        }
    }

    fn plan(&mut self, map: &mut Map) {
        let gap = |core: CellBox, at: IVec3| {
            let cells = CellBox::of_chunk(at);
            (core.min - cells.max).max(cells.min - core.max).max(IVec3::ZERO).length_squared()
        };
        let mut wanted = Vec::new();
        for &core in &self.cores {
            let chunks = core.grown(self.reach).chunks().intersection(map.bounds().chunks());
            wanted.extend(
                chunks
                    .iter()
                    .map(|at| (gap(core, at), at))
                    .filter(|(gap, _)| *gap < self.reach.pow(2)),
            );
        }
        let kept = FxHashSet::from_iter(wanted.iter().map(|&(_, at)| at));
        self.held.extract_if(|at| !kept.contains(at)).for_each(|at| map.unpin(at));
        wanted.retain(|(_, at)| !self.held.contains(at));
        wanted.sort_unstable_by_key(|&(gap, at)| std::cmp::Reverse((gap, at.to_array())));
        self.due = wanted.into_iter().map(|(_, at)| at).collect();
    }

    /// Has some more of the wanted chunks loaded.
    pub fn load(&mut self, map: &mut Map) {
        for _ in 0..MAX_LOADS {
            let Some(at) = self.due.pop_if(|_| map.can_hold_more()) else { break };
            if self.held.insert(at) {
                map.hold(at);
            }
        }
    }

    pub fn centers(&self) -> impl Iterator<Item = DVec3> {
        self.viewers.iter().map(|it| it.center)
    }

    pub fn is_settled(&self) -> bool {
        self.due.is_empty()
    }
}

fn core_of(viewer: &RemoteViewer) -> CellBox {
    CellBox::sized(cell_at(viewer.center) & -SNAP, IVec3::splat(SNAP))
}
