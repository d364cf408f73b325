//! Few boxes that hold exactly some cells, for colliders and occluders.
//!
//! A page's cells are merged greedily. Above the pages is an octree, in which boxes that meet end
//! to end are joined for as long as that leaves few. So a plain model is one *group* of large
//! boxes, and an edit to a rugged one changes only a small group.

use std::cmp::Reverse;
use std::sync::{Arc, OnceLock};

use glam::IVec3;
use quarry_voxel::{CellBox, join_boxes};

use crate::cells::PAGE;
use crate::error::Result;
use crate::{Cells, Indices, Limit};

const BOXES: Limit = Limit { max: 1 << 20, what: "boxes" };
/// The most boxes in a group that spans more than one page.
const MAX_GROUP_BOXES: usize = 192;
const MAX_WIDEST_BOXES: usize = 64;

/// A set of boxes that covers some of a model's cells, updated incrementally. Clones share the
/// boxes.
#[derive(Clone, Default)]
pub struct Boxes {
    cells: Cells,
    indices: Indices,
    root: Option<Arc<Octant>>,
}

#[derive(Default)]
struct Octant {
    children: [Option<Arc<Octant>>; 8],
    /// All of the octant's boxes, or `None` if its children's groups are used instead.
    group: Option<Arc<[CellBox]>>,
    /// The number of boxes in the octant's pages.
    count: usize,
    /// The boxes with the largest faces, computed on first use.
    widest: OnceLock<Vec<CellBox>>,
}

impl Boxes {
    /// Updates the boxes to cover the cells that have one of `indices`. An error leaves them
    /// unchanged.
    pub fn update(&mut self, cells: &Cells, indices: Indices) -> Result<()> {
        let fresh = Self::default();
        let old = if (self.cells.size(), self.indices) == (cells.size(), indices) {
            &*self
        } else {
            &fresh
        };
        let side = (cells.size().max_element().max(PAGE) as u32).next_power_of_two() as i32;
        let mut update =
            Update { cells, indices, count: old.root.as_ref().map_or(0, |it| it.count) };
        let root = update.octant(
            old.root.as_ref(),
            side,
            &mut cells.changed_pages(&old.cells, &indices),
        )?;
        *self = Self { cells: cells.clone(), indices, root };
        Ok(())
    }

    /// Returns all boxes, in groups. A group that an update has not changed keeps its address.
    pub fn groups(&self) -> Vec<Arc<[CellBox]>> {
        let mut waiting = Vec::from_iter(&self.root);
        let mut groups = Vec::new();
        while let Some(octant) = waiting.pop() {
            match &octant.group {
                Some(group) => groups.push(group.clone()),
                None => waiting.extend(octant.children.iter().flatten()),
            }
        }
        groups
    }

    /// Returns up to 64 of the boxes with the largest faces.
    pub fn widest(&self) -> &[CellBox] {
        self.root.as_ref().map_or(&[], |root| root.widest())
    }
}

struct Update<'a> {
    cells: &'a Cells,
    indices: Indices,
    count: usize,
}

impl Update<'_> {
    /// Rebuilds the changed `pages` of an octant that is `side` cells wide.
    fn octant(
        &mut self,
        old: Option<&Arc<Octant>>,
        side: i32,
        pages: &mut [IVec3],
    ) -> Result<Option<Arc<Octant>>> {
        let Some(&page) = pages.first() else { return Ok(old.cloned()) };
        let mut new = Octant::default();
        if side == PAGE {
            let boxes = self.cells.page_bits(page, &self.indices).into_boxes(page);
            self.count = self.count + boxes.len() - old.map_or(0, |old| old.count);
            BOXES.check(self.count)?;
            new.count = boxes.len();
            new.group = Some(boxes.into());
        } else {
            let child_of = |page: &IVec3| (page & (side / 2)).cmpne(IVec3::ZERO).bitmask() as usize;
            new.children = old.map(|old| old.children.clone()).unwrap_or_default();
            pages.sort_unstable_by_key(child_of);
            for pages in pages.chunk_by_mut(|a, b| child_of(a) == child_of(b)) {
                let child = &mut new.children[child_of(&pages[0])];
                *child = self.octant(child.as_ref(), side / 2, pages)?;
            }
            new.count = new.children.iter().flatten().map(|child| child.count).sum();
            new.group = new.joined();
        }
        if let Some(same) = old.map(|old| &old.group).filter(|&old| *old == new.group) {
            new.group.clone_from(same);
        }
        Ok((new.count > 0).then(|| new.into()))
    }
}

impl Octant {
    fn widest(&self) -> &[CellBox] {
        self.widest.get_or_init(|| {
            let below =
                || self.children.iter().flatten().flat_map(|it| it.widest()).copied().collect();
            let mut boxes = self.group.as_deref().map_or_else(below, Vec::from);
            boxes.sort_by_cached_key(|it| Reverse(it.volume() / it.size().min_element() as u64));
            boxes[..boxes.len().min(MAX_WIDEST_BOXES)].to_vec()
        })
    }

    /// Merges the children's groups into one, if they have few enough boxes.
    fn joined(&self) -> Option<Arc<[CellBox]>> {
        let groups = self.children.iter().flatten().map(|child| child.group.as_deref());
        let groups: Vec<_> = groups.collect::<Option<_>>()?;
        if groups.iter().map(|group| group.len()).sum::<usize>() > MAX_GROUP_BOXES {
            return None;
        }
        let mut boxes = groups.concat();
        join_boxes(&mut boxes, [0, 2, 1]);
        Some(boxes.into())
    }
}
