//! The view's steps that bring the drawn octants in line with the wanted ones.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use glam::{IVec3, Vec3Swizzles};
use quarry_mesh::far::{FINEST, TileKey};
use quarry_mesh::lod::Octant;
use rustc_hash::FxHashSet;

use crate::frame::{FrameBudget, Visibility};
use crate::geometry::{Borders, Layer, Staged};
use crate::map::Map;
use crate::view::{MIN_STEPS, View, ViewContext};

/// The most octants that a frame frees for having left the view.
const MAX_FREES: usize = 128;
/// No more octants are swapped after this percentage of the budget, since their skirts and culling take as long again.
const SWAP_PERCENT: u32 = 45;

/// What is left to do since the tree changed.
///
/// A chunk at full detail usually comes and goes with its cells. With LOD it may also be wanted while it is not
/// resident, and stay after it was, until a coarse octant takes its place.
#[derive(Default)]
pub struct LodPlan {
    /// Whether the tree has changed since the plan was made, and if so whether it had any coarse level meanwhile.
    stale: Option<bool>,
    resident: FxHashSet<IVec3>,
    /// Whether any chunk may have meshes that is not resident.
    has_strays: bool,
    /// The chunks that are wanted, and may lack a state. The last is next.
    due: Vec<IVec3>,
    /// The drawn octants that wait for finer ones, in a fixed order.
    splitting: BTreeMap<(u8, [i32; 3]), Octant>,
    /// Whether any of those may have all its parts.
    may_split: bool,
    /// The drawn octants that have left the view. The last is next.
    leaving: Vec<Octant>,
}

impl LodPlan {
    /// Records that the tree has changed, and whether it has any coarse level or had one before.
    pub fn invalidate(&mut self, uses_lod: bool) {
        *self.stale.get_or_insert(false) |= uses_lod;
    }

    pub fn unfinished(&self) -> usize {
        usize::from(self.stale == Some(true))
            + self.due.len()
            + self.splitting.len()
            + self.leaving.len()
    }
}

impl<M: Staged> View<M> {
    /// Works out what must be built and freed, if the tree has changed.
    pub(crate) fn replan(&mut self, context: &mut ViewContext<M>) {
        let Some(uses_lod) = self.plan.stale.take() else { return };
        let ViewContext { map, budget, .. } = context;
        let tree = &self.tree;
        self.coarse.want(tree.coarse_leaves(), map.revision(), |it| tree.turn(it));
        self.plan.has_strays |= uses_lod;
        let chunks = self.states.resident().filter(|_| self.plan.has_strays).map(Octant::from);
        let unwanted =
            Vec::from_iter(chunks.chain(self.coarse.octants()).filter(|&it| !tree.wants(it)));
        if uses_lod {
            self.plan.due = tree.fine_chunks();
        }
        self.plan.due.retain(|&it| !self.states.contains(it) && tree.wants(it.into()));
        self.plan.due.sort_by_cached_key(|&it| Reverse(tree.nearness(it.into())));
        if self.plan.has_strays && !tree.is_on() {
            let is_stray = |chunk| !self.plan.resident.contains(&chunk);
            self.plan.has_strays =
                !self.plan.due.is_empty() || self.states.resident().any(is_stray);
        }

        self.plan.splitting.clear();
        self.plan.leaving.clear();
        for octant in unwanted {
            if !self.layout.cut().contains(octant) {
                self.swap(&[octant], &[], map, budget);
            } else if self.tree.is_split(octant) {
                self.plan.splitting.insert(octant.order(), octant);
            } else if !self.tree.is_joined(octant) {
                self.plan.leaving.push(octant);
            }
        }
        self.plan.leaving.sort_unstable_by_key(|&it| (far_tile(it).order(), it.order()));
        self.plan.may_split = true;
    }

    /// Records that a chunk has become resident, and returns whether it needs meshes of its own.
    pub(in crate::view) fn note_resident(&mut self, chunk: IVec3) -> bool {
        self.plan.resident.insert(chunk);
        !self.states.contains(chunk) && self.tree.wants(chunk.into())
    }

    /// Drops a chunk that is no longer resident, unless LOD decides on it. Returns whether it had meshes to free.
    pub(crate) fn remove_chunk(
        &mut self,
        chunk: IVec3,
        map: &Map,
        budget: &mut FrameBudget<M>,
    ) -> bool {
        self.plan.resident.remove(&chunk);
        let was_built = self.layout.is_built(chunk.into());
        if !self.tree.is_on() {
            self.swap(&[chunk.into()], &[], map, budget);
        }
        was_built && !self.tree.is_on()
    }

    /// Frees the octants that have left the view. Far terrain must take their place at once, so it is given one
    /// tile's worth at a time.
    pub(crate) fn free_departed(&mut self, context: &mut ViewContext<M>) {
        let tile = self.plan.leaving.last().map(|&it| far_tile(it)).filter(|_| self.far.is_on());
        let mut frees = 0;
        while frees < MAX_FREES
            && (frees < MIN_STEPS || context.budget.within(35))
            && let Some(octant) =
                self.plan.leaving.pop_if(|it| tile.is_none_or(|tile| far_tile(*it) == tile))
        {
            frees += 1;
            self.swap(&[octant], &[], context.map, context.budget);
        }
    }

    /// Starts the jobs of the octants that are wanted. While chunks `are_arriving`, those that are not resident wait.
    pub(crate) fn dispatch_lod(&mut self, are_arriving: bool, context: &mut ViewContext<M>) {
        let mut steps = 0;
        while let Some(&chunk) = self.plan.due.last() {
            if !self.states.contains(chunk) {
                let must_wait = are_arriving && !self.plan.resident.contains(&chunk);
                if must_wait
                    || !context.map.require_known(Octant::from(chunk).chunks())
                    || !self.has_room()
                    || steps >= MIN_STEPS && !context.budget.within(60)
                {
                    break;
                }
                steps += 1;
                let cells = context.map.snapshot(chunk);
                self.start_first_mesh(cells, context.budget.start(), context.map, context.lighting);
            }
            self.plan.due.pop();
        }
        self.coarse.dispatch(are_arriving, context.map, context.lighting, context.budget);
    }

    /// Shows the coarse octants that workers have built, as far as the budget allows.
    pub(crate) fn show_coarse(&mut self, context: &mut ViewContext<M>) {
        let uploads = context.budget.uploads();
        let mut steps = 0;
        while (context.budget.uploads() == uploads && steps < MIN_STEPS
            || context.budget.can_upload() && context.budget.within(SWAP_PERCENT))
            && let Some(results) = self.coarse.collect(context.budget)
        {
            steps += 1;
            for result in results {
                let bytes = result.summaries.iter().map(|it| it.bytes).sum();
                context
                    .budget
                    .count_upload(result.summaries.iter().map(|it| it.surfaces).sum(), bytes);
                self.counters.count_upload(result.revision, bytes);
                self.set_meshes(result.octant, result.meshes, Some(result.borders), context);
            }
        }
    }

    /// Gives an octant its meshes. With its first, it takes the place of finer ones, or waits to take that of a coarser one.
    pub(in crate::view) fn set_meshes(
        &mut self,
        octant: Octant,
        meshes: [Option<M>; Layer::COUNT],
        borders: Option<Borders>,
        context: &mut ViewContext<M>,
    ) {
        let is_first = !self.layout.is_built(octant);
        let has_borders = borders.is_some();
        self.layout.set_meshes(octant, meshes, borders, context.budget);
        if is_first {
            self.place(octant, context.map, context.budget);
        } else if has_borders && self.layout.cut().contains(octant) {
            self.culling.insert(octant, self.layout.openings(octant), self.layout.cut());
        }
    }

    fn place(&mut self, octant: Octant, map: &Map, budget: &mut FrameBudget<M>) {
        if self.layout.cut().covering(octant).is_some() {
            self.layout.set_visibility(octant, Visibility::Hidden, budget);
            self.plan.may_split = true;
        } else {
            self.swap(&self.layout.cut().overlapping(octant), &[octant], map, budget);
        }
    }

    /// Replaces each octant that is split with its parts, once those are all built.
    pub(crate) fn finish_splits(&mut self, context: &mut ViewContext<M>) {
        if !std::mem::take(&mut self.plan.may_split) {
            return;
        }
        let mut swaps = 0;
        for octant in Vec::from_iter(self.plan.splitting.values().copied()) {
            let mut parts = Vec::new();
            if !self.find_parts(octant, &mut parts) {
                continue;
            } else if swaps > 0 && !context.budget.within(SWAP_PERCENT) {
                self.plan.may_split = true;
                return;
            }
            swaps += 1;
            self.swap(&[octant], &parts, context.map, context.budget);
        }
    }

    /// Lists the built octants that are wanted in one, and returns whether those are all that are.
    fn find_parts(&self, octant: Octant, parts: &mut Vec<Octant>) -> bool {
        octant.children().all(|child| {
            if self.tree.is_split(child) {
                return self.find_parts(child, parts);
            }
            let is_built = self.layout.is_built(child);
            parts.extend(is_built.then_some(child));
            is_built
                || !(self.tree.wants(child) && (child.level > 0 || self.tree.is_in_view(child)))
        })
    }

    fn swap(&mut self, old: &[Octant], new: &[Octant], map: &Map, budget: &mut FrameBudget<M>) {
        for &octant in old {
            if octant.level == 0 {
                self.states.remove(octant.at)
            } else {
                self.coarse.remove(octant)
            }
            self.plan.splitting.remove(&octant.order());
            self.culling.remove(octant);
        }
        self.layout.swap(old, new, map.bounds().chunks(), budget);
        new.iter()
            .for_each(|&it| self.culling.insert(it, self.layout.openings(it), self.layout.cut()));
        for column in self.layout.take_changed_columns() {
            self.far.note_near_change(column);
            self.seen_columns.push(column);
        }
    }
}

fn far_tile(octant: Octant) -> TileKey {
    TileKey::over(octant.corner().xz(), FINEST)
}
