//! Finding sites for structures from the land's heights, with no cells. So they can be located from afar, and
//! other features can keep clear of them, whatever the order of the stages.
//!
//! Each square of a grid has at most one site. A structure that avoids overlap stays within its square, and
//! *claims* its box. Every feature gives way to claims, but a structure that claims only to those of earlier stages.

use std::sync::Arc;

use glam::{IVec2, IVec3, Vec2, Vec3, Vec3Swizzles};
use quarry_voxel::{CHUNK, CellBox, TypeId};

use super::patches::{Candidate, Patches};
use super::sample_points::SamplePoints;
use super::shapes::{Shapes, Site};
use super::{Rules, is_gentle};
use crate::cache::Cache;
use crate::land::{Sample, Samples};
use crate::noise::Seed;
use crate::stages::Landscape;
use crate::{ScatterSettings, SurfaceHeights};

const CACHED_SQUARES: usize = 1 << 13;
/// How far a structure keeps from rivers, lakes and roads.
const CLEARANCE: f32 = 3.5;
/// The steps by which a structure moves out of a road's way.
const DETOUR: i32 = 8;

/// The stages of a recipe that plan their sites, in order.
#[derive(Clone, Default)]
pub struct Planners(pub Vec<Arc<Planner>>);

impl Planners {
    /// Returns the claims that overlap a box. If the asking stage claims too, it gets only those of earlier stages.
    pub fn claims(&self, cells: CellBox, asker: Option<&Planner>) -> Vec<CellBox> {
        let is_earlier =
            |other: &&Arc<Planner>| asker.is_none_or(|it| !it.claims || other.stage < it.stage);
        let mut claims = Vec::new();
        for planner in self.0.iter().filter(is_earlier).filter(|it| it.claims) {
            let sites = planner.sites(planner.shapes.grounds_near(cells.grown(1)), self);
            let boxes = sites.into_iter().map(|site| planner.shapes.cells_of(site).grown(1));
            claims.extend(boxes.filter(|claim| !claim.intersection(cells).is_empty()));
        }
        claims
    }
}

/// The structures of an earlier stage, which those of a later one gather around.
pub struct Centers {
    /// The index of the earlier stage, in running order.
    pub stage: usize,
    pub distance: i32,
    /// The chance that a square near enough has a site.
    pub chance: f32,
}

pub struct Planner {
    /// The stage's index, in running order.
    stage: usize,
    rules: Rules,
    shapes: Arc<Shapes>,
    /// One for each variant.
    sample_points: Vec<SamplePoints>,
    patches: Patches,
    centers: Option<Centers>,
    claims: bool,
    has_foundation: bool,
    depth: i32,
    landscape: Arc<Landscape>,
    /// The ground, if there is any but the first terrain stage's.
    free_ground: Option<SurfaceHeights>,
    seed: Seed,
    squares: Cache<IVec2, Option<Site>>,
}

/// What a planner is made of, besides its stage's settings.
pub struct PlannerParts {
    pub stage: usize,
    pub rules: Rules,
    pub shapes: Arc<Shapes>,
    pub patches: Patches,
    pub centers: Option<Centers>,
    pub landscape: Arc<Landscape>,
    pub free_ground: Option<SurfaceHeights>,
}

impl Planner {
    pub fn new(settings: &ScatterSettings, seed: Seed, parts: PlannerParts) -> Self {
        let PlannerParts { stage, mut rules, shapes, patches, centers, landscape, free_ground } =
            parts;
        if settings.avoid_overlap {
            rules.spacing = rules.spacing.max(2 * shapes.radius() + 4);
        }
        Self {
            stage,
            rules,
            sample_points: shapes.outlines.iter().map(SamplePoints::of).collect(),
            shapes,
            patches,
            centers,
            claims: settings.avoid_overlap,
            has_foundation: !settings.foundation_type.is_empty(),
            depth: settings.depth.round() as i32,
            landscape,
            free_ground,
            seed,
            squares: Cache::new(CACHED_SQUARES, |_| 1),
        }
    }

    fn center_planner<'a>(&self, all: &'a Planners) -> Option<(&'a Self, i32)> {
        let centers = self.centers.as_ref()?;
        Some((all.0.iter().find(|it| it.stage == centers.stage)?, centers.distance))
    }

    /// Returns the squares that overlap a box, with y from 0 to 1.
    fn squares_in(&self, cells: CellBox) -> CellBox {
        let [low, high] = [cells.min, cells.max - 1]
            .map(|it| it.with_y(0).div_euclid(IVec3::splat(self.rules.spacing)));
        CellBox::new(low, high + 1)
    }

    /// Returns about how many squares [`Self::sites`] looks at for a box.
    pub fn work(&self, grounds: CellBox, all: &Planners) -> u64 {
        let own = self.squares_in(grounds).volume();
        let Some((centers, distance)) = self.center_planner(all) else { return own };
        let per_center = (2 * distance / self.rules.spacing + 2).pow(2) as u64;
        let center_work = centers.work(around(grounds, distance), all);
        center_work.saturating_add(own.min(center_work.saturating_mul(per_center)))
    }

    /// Returns what decides where its structures stand, unless they gather around others.
    pub fn spread(&self) -> Option<(&Rules, &Patches)> {
        self.centers.is_none().then_some((&self.rules, &self.patches))
    }

    pub fn needs_cells(&self) -> bool {
        self.free_ground.is_some()
    }

    /// Returns the sites whose ground cells are in a box, in an order that does not depend on the box.
    pub fn sites(&self, grounds: CellBox, all: &Planners) -> Vec<Site> {
        let heights = &self.rules.heights;
        if grounds.is_empty()
            || grounds.max.y <= heights.start - self.depth
            || grounds.min.y >= heights.end - self.depth
        {
            return Vec::new();
        }
        let mut squares = Vec::new();
        if let Some((planner, distance)) = self.center_planner(all) {
            for center in planner.sites(around(grounds, distance), all) {
                let near = around(CellBox::sized(center.ground, IVec3::ONE), distance)
                    .intersection(grounds);
                squares.extend(
                    self.squares_in(near).iter().filter(|_| !near.is_empty()).map(Vec3Swizzles::xz),
                );
            }
            squares.sort_unstable_by_key(|it| (it.y, it.x));
            squares.dedup();
        } else {
            squares.extend(self.squares_in(grounds).iter().map(Vec3Swizzles::xz));
        }
        let mut sites = Vec::new();
        self.squares.visit(
            squares.into_iter(),
            |square| self.plan(square, all),
            |site| sites.extend(site.filter(|it| grounds.contains(it.ground))),
        );
        sites
    }

    /// Returns the first and the last x and z in a square where a site may be.
    fn room_in(&self, square: IVec2) -> [IVec2; 2] {
        let margin = if self.claims { self.shapes.radius() + 2 } else { 1 };
        let first = square * self.rules.spacing + margin;
        [first, first + (self.rules.spacing - 2 * margin).max(0)]
    }

    fn candidate(&self, square: IVec2) -> Candidate {
        let seed = self.seed.at(IVec3::new(square.x, 0, square.y));
        let [first, last] = self.room_in(square);
        (even(first + (seed.unit_vec3().xz() * (last - first).as_vec2()).as_ivec2()), seed)
    }

    /// Returns other places for a structure that is near a road, which would else be lost with all that gather around it.
    fn places_off_road(&self, at: IVec2, square: IVec2) -> Vec<IVec2> {
        let samples = Samples::new(at, [IVec2::ZERO]);
        let mut grades = self.landscape.roads.iter().flat_map(|road| road.grades(&samples));
        let is_near = grades.any(|it| it.distance[0] < (self.shapes.radius() + 2 * DETOUR) as f32);
        if !is_near || !self.claims || self.centers.is_some() {
            return Vec::new();
        }
        let [first, last] = self.room_in(square);
        let ways = CellBox::sized(IVec3::NEG_ONE, IVec3::new(3, 1, 3));
        let offsets =
            (1..=4).flat_map(|steps| ways.iter().map(move |way| way.xz() * steps * DETOUR));
        offsets.map(|offset| even((at + offset).clamp(first, last))).collect()
    }

    fn plan(&self, square: IVec2, all: &Planners) -> Option<Site> {
        let (at, seed) = self.candidate(square);
        let mut variant = self.shapes.pick(seed);
        if let Some(((planner, distance), centers)) =
            self.center_planner(all).zip(self.centers.as_ref())
        {
            let near = around(CellBox::sized(IVec3::new(at.x, 0, at.y), IVec3::ONE), distance);
            let offsets =
                planner.sites(near, all).into_iter().map(|center| center.ground.xz() - at);
            let nearest = offsets.min_by_key(|it| it.length_squared());
            let nearest = nearest.filter(|it| {
                it.length_squared() <= distance * distance && seed.unit(3) < centers.chance
            })?;
            variant = self.shapes.facing(nearest).unwrap_or(variant);
        } else if self.patches.choose(at, &[(at, seed)]).is_empty() {
            return None;
        }
        if self.patches.biomes.as_ref().is_some_and(|(map, allowed)| !allowed.has(map.index_at(at)))
        {
            return None;
        }
        let site_at = |at| self.site_at(at, variant, all);
        site_at(at).or_else(|| self.places_off_road(at, square).into_iter().find_map(site_at))
    }

    fn site_at(&self, at: IVec2, variant: usize, all: &Planners) -> Option<Site> {
        let top = self.ground_for(at, &self.sample_points[variant])?;
        let site = Site { ground: IVec3::new(at.x, top - self.depth, at.y), variant };
        let cells = self.shapes.cells_of(site);
        let is_dry = self.rules.on_seabed || Some(cells.min.y) >= self.landscape.flood_level;
        (self.rules.heights.contains(&top) && is_dry && all.claims(cells, Some(self)).is_empty())
            .then_some(site)
    }

    /// Returns the y of the ground cell that a structure at some x and z stands on, if the land suits it.
    fn ground_for(&self, at: IVec2, samples: &SamplePoints) -> Option<i32> {
        let whole = &samples.points[..samples.around];
        let across = samples.across;
        let land = self.measure(at, &samples.points)?;
        let (under_whole, under_footing) = land.split_at(whole.len());

        let sea_level = self.landscape.sea.as_ref().map_or(f32::MIN, |sea| sea.level() as f32);
        let is_clear = |it: &Sample| {
            let suits_sea = if self.rules.on_seabed {
                it.height < sea_level - 1.0
            } else {
                it.height > sea_level
            };
            suits_sea && it.shore > CLEARANCE && it.road > CLEARANCE
        };
        let rise = |from: usize, to: usize| {
            (land[to].height - land[from].height) / (whole[to] - whole[from]).max_element() as f32
        };
        let squares = (0..whole.len() - across).filter(|first| first % across + 1 < across);
        let slopes =
            squares.map(|first| Vec2::new(rise(first, first + 1), rise(first, first + across)));
        let steepest = slopes
            .max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))
            .unwrap_or_default();
        let gradient = Vec3::new(steepest.x, -1.0, steepest.y);
        let suits = under_whole.iter().all(is_clear)
            && self.rules.max_rise.is_none_or(|limit| is_gentle(gradient, limit))
            && (self.rules.ground_types.is_empty()
                || self.rules.stands_on(self.type_on_top(at, under_footing[0], gradient)));

        let heights = under_footing.iter().map(|it| it.height);
        let height =
            if self.has_foundation { heights.reduce(f32::max) } else { heights.reduce(f32::min) };
        height.filter(|_| suits).map(|height| (height - 0.5).floor() as i32)
    }

    /// Returns the land at some offsets from a cell, unless some of them have no ground.
    fn measure(&self, at: IVec2, offsets: &[IVec2]) -> Option<Vec<Sample>> {
        let origin = at & -CHUNK;
        let mut samples = Samples::new(origin, offsets.iter().map(|it| at - origin + it));
        samples.needs_edge_noise = !self.rules.ground_types.is_empty();
        match &self.landscape.terrain {
            Some(terrain) => terrain.land.measure(&mut samples),
            None => self.landscape.roads.iter().for_each(|road| road.shape(&mut samples)),
        }
        let sample = |(index, offset): (usize, &IVec2)| {
            let land = samples.get(index);
            let Some(ground) = &self.free_ground else { return Some(land) };
            let top = ground.at(at + offset)? as f32;
            // Whole cells make slopes rough, so the land's own height counts wherever no formula has changed it.
            let is_land = self.landscape.terrain.is_some() && (top - land.height).abs() < 0.75;
            Some(if is_land { land } else { Sample { height: top, ..land } })
        };
        offsets.iter().enumerate().map(sample).collect()
    }

    fn type_on_top(&self, at: IVec2, land: Sample, gradient: Vec3) -> TypeId {
        match (&self.free_ground, &self.landscape.terrain) {
            (Some(ground), _) => ground.type_at(IVec3::new(at.x, land.height as i32 - 1, at.y)),
            (None, terrain) => {
                terrain.as_ref().map_or(0, |it| it.type_on_top(at, land, gradient.length_recip()))
            }
        }
    }
}

/// Rounds an x and z down to an even cell, where the land's height is known exactly.
fn even(at: IVec2) -> IVec2 {
    at & !1
}

/// Returns a box grown sideways by some cells, and to all heights.
fn around(cells: CellBox, distance: i32) -> CellBox {
    let grown = cells.grown(distance);
    CellBox::new(grown.min.with_y(i32::MIN / 2), grown.max.with_y(i32::MAX / 2))
}
