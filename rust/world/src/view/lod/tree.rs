//! Which octants are wanted: the leaves of an octree that is split wherever an anchor or an area is near.

use glam::{IVec3, Vec3Swizzles};
use quarry_mesh::lod::{MAX_LEVEL, Octant};
use quarry_voxel::{CHUNK, CellBox, chunk_of};
use rustc_hash::FxHashSet;

use crate::interest::InterestVolume;

/// An octant stays split until it is this many cells further than where it was split, so that pacing about remeshes nothing.
const HYSTERESIS: i32 = 16;
/// Cells stay in memory at least this far from an anchor, so that rays and reads there need no loading.
const MIN_CELL_REACH: i32 = 256;

#[derive(Default)]
pub struct LodTree {
    /// How many cells from an anchor chunks have full detail. At zero all do.
    distance: i32,
    has_new_distance: bool,
    volumes: Vec<Volume>,
    /// The coarsest level that is used. At zero the tree is empty, and every chunk has full detail.
    top: u8,
    /// The coarse octants that are wanted whole.
    leaves: FxHashSet<Octant>,
    /// The octants whose children are wanted, as far as those are in view.
    branches: FxHashSet<Octant>,
}

/// A view, and the levels that it asks for.
struct Volume {
    wanted: InterestVolume,
    /// The same with its margin, within which octants stay.
    kept: InterestVolume,
    /// The coarsest level in it.
    top: u8,
}

/// Returns the cells along the side of an octant.
fn width(level: u8) -> i32 {
    CHUNK << level
}

/// Returns how many cells lie between two boxes along the axis where that is most, plus one.
fn gap(first: CellBox, second: CellBox) -> i32 {
    (first.min - second.max).max(second.min - first.max).max_element() + 1
}

impl LodTree {
    /// Sets the distance of full detail, which counts from the next [`Self::update`] on.
    pub fn set_distance(&mut self, cells: i32) {
        self.has_new_distance |= std::mem::replace(&mut self.distance, cells) != cells;
    }

    /// Returns how far from an anchor chunks are resident. A view that is too short for LOD ends within that.
    pub fn cell_reach(&self) -> i32 {
        let reach = (self.distance * 4 / 3 + 1).max(self.distance + width(1));
        if self.distance == 0 { i32::MAX } else { reach.max(MIN_CELL_REACH) }
    }

    /// Returns how far from an anchor a level starts. Each leaves room for the one before, so neighbours differ by one at most.
    fn start(&self, level: u8) -> i32 {
        (2..=level)
            .fold(self.distance, |finer, it| (2 * finer).max(finer + width(it - 1) + HYSTERESIS))
    }

    /// Returns the coarsest level for a view. Octants are drawn whole, so a level must be small beside the view, and
    /// must start early enough to make up for what sticks out.
    fn top_level(&self, volume: &InterestVolume) -> u8 {
        let radius = volume.radius();
        let pays = |&level: &u8| {
            4 * self.start(level) <= 3 * radius && (level == 1 || 2 * width(level) <= radius)
        };
        (1..=MAX_LEVEL).take_while(pays).last().filter(|_| self.distance > 0).unwrap_or(0)
    }

    /// Builds the tree again if the views or the distance have changed, and returns whether they have.
    pub fn update(&mut self, views: &[InterestVolume]) -> bool {
        if !self.has_new_distance && self.volumes.iter().map(|it| &it.wanted).eq(views) {
            return false;
        }
        let volume = |view: &InterestVolume| Volume {
            wanted: *view,
            kept: view.with_margin(),
            top: self.top_level(view),
        };
        let volumes = Vec::from_iter(views.iter().map(volume));
        let top = volumes.iter().map(|it| it.top).max().unwrap_or(0);
        let new = Self { distance: self.distance, volumes, top, ..Self::default() };
        let earlier = Some(std::mem::replace(self, new))
            .filter(|it| !it.has_new_distance)
            .unwrap_or_default();
        let roots = self
            .volumes
            .iter()
            .filter(|_| top > 0)
            .flat_map(|it| Octant::covering(it.kept.chunks(), top));
        FxHashSet::from_iter(roots).into_iter().for_each(|root| self.visit(root, &earlier));
        true
    }

    /// Forgets every view.
    pub fn clear(&mut self) {
        *self = Self { distance: self.distance, ..Self::default() };
    }

    fn visit(&mut self, octant: Octant, earlier: &Self) {
        let was_split = earlier.branches.contains(&octant);
        let stays = (was_split || earlier.leaves.contains(&octant)) && self.keeps(octant);
        if !stays && !self.is_in_view(octant) {
            return;
        }
        let slack = if was_split { HYSTERESIS } else { 0 };
        if self.volumes.iter().any(|volume| self.splits(volume, octant, slack)) {
            self.branches.insert(octant);
            octant
                .children()
                .filter(|it| it.level > 0)
                .for_each(|child| self.visit(child, earlier));
        } else {
            self.leaves.insert(octant);
        }
    }

    fn splits(&self, volume: &Volume, octant: Octant, slack: i32) -> bool {
        let is_near =
            || gap(volume.wanted.core(), octant.cells()) <= self.start(octant.level) + slack;
        let is_too_coarse = || {
            let chunks = volume.kept.chunks();
            let finer_levels: i32 = (volume.top + 1..octant.level).map(width).sum();
            gap(CellBox::new(chunks.min * CHUNK, chunks.max * CHUNK), octant.cells())
                <= finer_levels
        };
        volume.wanted.is_anchor() && is_near() || octant.level > volume.top && is_too_coarse()
    }

    /// Returns whether any level above 0 is in use.
    pub fn is_on(&self) -> bool {
        self.top > 0
    }

    pub fn is_in_view(&self, octant: Octant) -> bool {
        self.volumes.iter().any(|volume| volume.wanted.overlaps(octant.chunks()))
    }

    /// Returns whether an octant is in a view or its margin.
    fn keeps(&self, octant: Octant) -> bool {
        self.volumes.iter().any(|volume| volume.kept.overlaps(octant.chunks()))
    }

    /// Returns whether a chunk is in an area, which something is waiting for.
    pub fn is_in_area(&self, chunk: IVec3) -> bool {
        self.volumes.iter().any(|it| !it.wanted.is_anchor() && it.wanted.chunks().contains(chunk))
    }

    /// Returns whether an octant is to be drawn as it is.
    pub fn wants(&self, octant: Octant) -> bool {
        match octant.level {
            0 => (!self.is_on() || self.branches.contains(&octant.parent())) && self.keeps(octant),
            _ => self.leaves.contains(&octant),
        }
    }

    /// Returns whether an octant is to be drawn as finer ones.
    pub fn is_split(&self, octant: Octant) -> bool {
        self.branches.contains(&octant) || octant.level > self.top && self.keeps(octant)
    }

    /// Returns whether an octant is to be drawn as part of a coarser one.
    pub fn is_joined(&self, octant: Octant) -> bool {
        octant.ancestors().any(|it| self.leaves.contains(&it))
    }

    pub fn coarse_leaves(&self) -> impl Iterator<Item = Octant> {
        self.leaves.iter().copied()
    }

    /// Returns the chunks that are in view at full detail.
    pub fn fine_chunks(&self) -> Vec<IVec3> {
        let in_view = |it: &Octant| self.is_in_view(*it);
        if self.is_on() {
            let finest = self.branches.iter().filter(|it| it.level == 1);
            return finest.flat_map(|it| it.children()).filter(in_view).map(|it| it.at).collect();
        }
        let all = self.volumes.iter().flat_map(|it| Octant::covering(it.wanted.chunks(), 0));
        all.filter(in_view).map(|it| it.at).collect()
    }

    /// Returns a sort key for building coarse octants: level by level, and each ring by ring. That goes round the
    /// first view, so that one octant mostly reads cells that the last has just loaded.
    pub fn turn(&self, octant: Octant) -> (u8, i32, i32, (u8, [i32; 3])) {
        let center = self.volumes.first().map_or(IVec3::ZERO, |it| chunk_of(it.wanted.core().min));
        let offset = (octant.at - Octant::over(center, octant.level).at).xz();
        let angle = offset.as_vec2().to_angle() * 1024.0;
        (octant.level, offset.abs().max_element(), angle as i32, octant.order())
    }

    /// Returns a sort key that puts the octants that are nearest to a view's core first.
    pub fn nearness(&self, octant: Octant) -> (i64, (u8, [i32; 3])) {
        let cells = octant.cells();
        let distance = |volume: &Volume| {
            let core = volume.wanted.core();
            (core.min - cells.max)
                .max(cells.min - core.max)
                .max(IVec3::ZERO)
                .as_i64vec3()
                .length_squared()
        };
        (self.volumes.iter().map(distance).min().unwrap_or(0), octant.order())
    }
}
