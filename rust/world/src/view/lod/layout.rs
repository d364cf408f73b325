//! The octants that the renderer has, which of them are drawn, and the skirts between those.

use glam::{IVec2, IVec3, Vec3Swizzles};
use quarry_mesh::lod::Octant;
use quarry_mesh::openings::Openings;
use quarry_voxel::CellBox;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Cut;
use crate::frame::{Event, FrameBudget, Visibility};
use crate::geometry::{Borders, Layer, MeshSummary, MeshTotals, Staged};

#[derive(Default)]
pub struct Layout {
    /// Every octant that has been given meshes. One that is not in the cut waits, hidden, for a swap.
    built: FxHashMap<Octant, Built>,
    cut: Cut,
    /// For each column, the y of each chunk that the cut has, in order.
    columns: FxHashMap<IVec2, Vec<i32>>,
    chunk_count: usize,
    /// The columns that have gained or lost a chunk since these were last taken.
    changed_columns: Vec<IVec2>,
    /// The octants that may need other skirts.
    stale_skirts: FxHashSet<Octant>,
    skirt_totals: MeshTotals,
    /// What is still drawn of earlier worlds, each octant with its chunks that were in view.
    orphans: FxHashMap<Octant, CellBox>,
    orphan_cut: Cut,
}

#[derive(Default)]
struct Built {
    borders: Borders,
    /// Its chunks that count as in view, which are none until it is in the cut.
    chunks: CellBox,
    /// A bit for each side whose skirt is drawn, unless the skirts have changed since.
    shown_sides: Option<u8>,
    skirts: MeshSummary,
    visibility: Visibility,
}

impl Layout {
    pub fn cut(&self) -> &Cut {
        &self.cut
    }

    pub fn is_built(&self, octant: Octant) -> bool {
        self.built.contains_key(&octant)
    }

    pub fn openings(&self, octant: Octant) -> Openings {
        let known = self.built.get(&octant).and_then(|it| it.borders.openings.clone());
        known.unwrap_or_else(Openings::all)
    }

    pub fn visibility(&self, octant: Octant) -> Visibility {
        self.built.get(&octant).map_or(Visibility::Hidden, |it| it.visibility)
    }

    /// Returns the y of each chunk of a column that is in view, in order.
    pub fn heights(&self, column: IVec2) -> &[i32] {
        self.columns.get(&column).map_or(&[], Vec::as_slice)
    }

    /// Returns how many chunks are in view.
    pub fn chunk_count(&self) -> usize {
        self.chunk_count
    }

    pub fn columns(&self) -> impl Iterator<Item = IVec2> {
        self.columns.keys().copied()
    }

    pub fn take_changed_columns(&mut self) -> Vec<IVec2> {
        self.changed_columns.dedup();
        std::mem::take(&mut self.changed_columns)
    }

    pub fn skirt_totals(&self) -> MeshTotals {
        self.skirt_totals
    }

    pub fn is_settled(&self) -> bool {
        self.orphans.is_empty() && self.stale_skirts.is_empty()
    }

    /// Gives an octant meshes, and new borders if they come with any. What an earlier world has there is freed.
    pub fn set_meshes<M>(
        &mut self,
        octant: Octant,
        meshes: [Option<M>; Layer::COUNT],
        borders: Option<Borders>,
        budget: &mut FrameBudget<M>,
    ) {
        if !self.orphan_cut.is_empty() {
            self.orphan_cut
                .overlapping(octant)
                .into_iter()
                .for_each(|it| self.free_orphan(it, budget));
        }
        budget.emit(Event::Meshes(octant, meshes));
        let built = self.built.entry(octant).or_default();
        if let Some(borders) = borders {
            built.borders = borders;
            built.shown_sides = None;
            if built.borders.seams.sides() != 0 || built.skirts.surfaces > 0 {
                self.stale_skirts.insert(octant);
            }
        }
    }

    pub fn set_visibility<M>(
        &mut self,
        octant: Octant,
        visibility: Visibility,
        budget: &mut FrameBudget<M>,
    ) {
        if let Some(built) = self.built.get_mut(&octant).filter(|it| it.visibility != visibility) {
            built.visibility = visibility;
            budget.emit(Event::Visibility(octant, visibility));
        }
    }

    /// Frees some octants, and draws others that have been built, all in this frame. `world` is a box of chunks.
    pub fn swap<M>(
        &mut self,
        old: &[Octant],
        new: &[Octant],
        world: CellBox,
        budget: &mut FrameBudget<M>,
    ) {
        let mut left = Vec::new();
        for &octant in old {
            let Some(built) = self.built.remove(&octant) else { continue };
            self.skirt_totals.subtract(&[built.skirts]);
            self.stale_skirts.remove(&octant);
            budget.emit(Event::Freed(octant));
            if self.cut.remove(octant) {
                left.push((octant, built.chunks));
            }
        }
        for &octant in new {
            let Some(built) = self.built.get_mut(&octant) else { continue };
            built.chunks = octant.chunks().intersection(world);
            let chunks = built.chunks;
            self.cut.insert(octant);
            self.cover(chunks, budget);
        }
        for &(octant, chunks) in &left {
            self.uncover(octant, chunks, budget);
        }
        for octant in left.into_iter().map(|(octant, _)| octant).chain(new.iter().copied()) {
            self.invalidate_skirts_around(octant);
        }
    }

    fn cover<M>(&mut self, chunks: CellBox, budget: &mut FrameBudget<M>) {
        for lowest in CellBox::new(chunks.min, chunks.max.with_y(chunks.min.y + 1)).iter() {
            let heights = self.columns.entry(lowest.xz()).or_default();
            for y in chunks.min.y..chunks.max.y {
                if let Err(index) = heights.binary_search(&y) {
                    heights.insert(index, y);
                    self.chunk_count += 1;
                    self.changed_columns.push(lowest.xz());
                    budget.emit(Event::Loaded(lowest.with_y(y)));
                }
            }
        }
    }

    /// Takes out of view those of some chunks in an octant that the cut no longer has.
    fn uncover<M>(&mut self, octant: Octant, chunks: CellBox, budget: &mut FrameBudget<M>) {
        if octant.chunks().intersection(chunks).is_empty() || self.cut.covering(octant).is_some() {
            return;
        } else if octant.level > 0 {
            return octant.children().for_each(|child| self.uncover(child, chunks, budget));
        }
        let IVec3 { y, .. } = octant.at;
        let column = octant.at.xz();
        let Some(heights) = self.columns.get_mut(&column) else { return };
        heights.retain(|&other| other != y);
        if heights.is_empty() {
            self.columns.remove(&column);
        }
        self.chunk_count -= 1;
        self.changed_columns.push(column);
        budget.emit(Event::Unloaded(octant.at));
    }

    fn invalidate_skirts_around(&mut self, octant: Octant) {
        let mut neighbors = Vec::new();
        let has_skirts =
            |it: &Octant| self.built.get(it).is_some_and(|it| it.borders.seams.sides() != 0);
        self.stale_skirts.extend(Some(octant).filter(has_skirts));
        for side in (0..6).filter(|&side| octant.level > 0 || octant.is_outer_side(side)) {
            self.cut.neighbors(octant, side, &mut neighbors);
            self.stale_skirts.extend(neighbors.iter().copied().filter(has_skirts));
        }
    }

    /// Gives each drawn octant the skirts of the sides where its neighbours have another level.
    pub fn update_skirts<M: Staged>(&mut self, budget: &mut FrameBudget<M>) {
        let mut neighbors = Vec::new();
        for octant in self.stale_skirts.drain().filter(|&it| self.cut.contains(it)) {
            let Some(built) = self.built.get_mut(&octant) else { continue };
            let mut sides = 0;
            for side in (0..6).filter(|side| built.borders.seams.sides() >> side & 1 == 1) {
                self.cut.neighbors(octant, side, &mut neighbors);
                sides |= u8::from(neighbors.iter().any(|it| it.level != octant.level)) << side;
            }
            if built.shown_sides.replace(sides) != Some(sides)
                && (sides != 0 || built.skirts.surfaces > 0)
            {
                let mesh = built.borders.seams.joined(sides).finish();
                self.skirt_totals.subtract(&[built.skirts]);
                built.skirts = MeshSummary::of(mesh.view());
                self.skirt_totals.add(&[built.skirts]);
                budget.emit(Event::Skirts(octant, M::stage(mesh.view())));
            }
        }
    }

    /// Leaves all that has been built to be freed over the next frames, since another world has begun.
    pub fn abandon(&mut self) {
        let Self { built, cut, mut orphans, mut orphan_cut, .. } = std::mem::take(self);
        for (octant, Built { chunks, .. }) in built {
            // One that waited for a swap is hidden, and lies within another.
            if cut.contains(octant) {
                orphan_cut.insert(octant);
            }
            orphans.insert(octant, chunks);
        }
        *self = Self { orphans, orphan_cut, ..Self::default() };
    }

    /// Frees one octant of an earlier world, and returns whether there was one.
    pub fn free_next_orphan<M>(&mut self, budget: &mut FrameBudget<M>) -> bool {
        let next = self.orphans.keys().next().copied();
        next.inspect(|&octant| self.free_orphan(octant, budget)).is_some()
    }

    fn free_orphan<M>(&mut self, octant: Octant, budget: &mut FrameBudget<M>) {
        let Some(chunks) = self.orphans.remove(&octant) else { return };
        budget.emit(Event::Freed(octant));
        chunks.iter().for_each(|chunk| budget.emit(Event::Unloaded(chunk)));
        if self.orphan_cut.remove(octant) && octant.level > 0 {
            let hidden = self.orphans.keys().filter(|it| it.ancestors().any(|it| it == octant));
            Vec::from_iter(hidden.copied()).into_iter().for_each(|it| self.free_orphan(it, budget));
        }
    }
}
