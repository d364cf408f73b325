//! Finding sites in the cells themselves, on any floor that has the right type and room above it. Each chunk
//! lists the sites on its own ground.

use std::sync::Arc;

use glam::{IVec3, Vec3, Vec3Swizzles};
use quarry_voxel::{AIR, CHUNK, CellBox, Chunk, TypeId, chunk_of, row_index};

use super::patches::{Candidate, Patches};
use super::shapes::{Shapes, Site};
use super::{Planners, Rules, is_gentle};
use crate::cache::Cache;
use crate::land::{RoadPath, Samples};
use crate::noise::Seed;
use crate::overview::OverviewBuilder;
use crate::pipeline::EarlierStages;
use crate::stages::Landscape;

/// How many sites are cached. A chunk with none counts as one.
const CACHED_SITES: usize = 1 << 13;

pub struct OnCells {
    rules: Rules,
    shapes: Arc<Shapes>,
    patches: Patches,
    roads: Vec<Arc<RoadPath>>,
    seed: Seed,
    sites: Cache<IVec3, Option<Arc<[Site]>>>,
}

impl OnCells {
    pub fn new(
        rules: Rules,
        shapes: Arc<Shapes>,
        patches: Patches,
        seed: Seed,
        landscape: &Landscape,
    ) -> Self {
        let sites = Cache::new(CACHED_SITES, |sites: &Option<Arc<[Site]>>| {
            sites.as_ref().map_or(1, |it| it.len())
        });
        Self { rules, shapes, patches, roads: landscape.roads.clone(), seed, sites }
    }

    /// Returns what decides where its features stand.
    pub fn spread(&self) -> (&Rules, &Patches) {
        (&self.rules, &self.patches)
    }

    /// Clips a box to the heights that features may stand on.
    pub fn in_heights(&self, cells: CellBox) -> CellBox {
        let heights = &self.rules.heights;
        CellBox::new(cells.min.with_y(heights.start), cells.max.with_y(heights.end))
            .intersection(cells)
    }

    /// Returns the sites whose ground cells are in a box. Every chunk takes them in the same order, so
    /// overlapping features agree across borders.
    pub fn sites(&self, grounds: CellBox, earlier: &EarlierStages) -> Vec<Site> {
        let regions = self.in_heights(grounds).chunks();
        let mut columns = CellBox::new(regions.min, regions.max.with_y(regions.min.y + 1)).iter();
        let mut near = Vec::new();
        if regions.is_empty() || !columns.any(|at| self.patches.has_biome_in(at.xz())) {
            return near;
        }
        self.sites.visit(
            regions.iter(),
            |region| self.find_sites(region, earlier),
            |sites| {
                let sites = sites.as_deref().unwrap_or_default();
                near.extend(sites.iter().filter(|site| grounds.contains(site.ground)));
            },
        );
        near
    }

    /// Returns the x and z in a chunk where a feature may stand: one in each square of a jittered
    /// grid, if it is in a patch and in one of the stage's biomes.
    pub fn candidates(&self, region: CellBox) -> Vec<Candidate> {
        let mut all = self.jittered(region);
        if let Some((map, allowed)) = self.patches.biomes.as_ref().filter(|_| !all.is_empty()) {
            let column = map.column(chunk_of(region.min).xz());
            all.retain(|(at, _)| {
                allowed.has(
                    column.biomes[(at.y & (CHUNK - 1)) as usize][(at.x & (CHUNK - 1)) as usize],
                )
            });
        }
        self.patches.choose(region.min.xz(), &all)
    }

    /// Returns the x and z in a box that a jittered grid has.
    fn jittered(&self, region: CellBox) -> Vec<Candidate> {
        let spacing = self.rules.spacing;
        let [low, high] =
            [region.min, region.max - 1].map(|c| c.with_y(0).div_euclid(IVec3::splat(spacing)));
        let jittered = CellBox::new(low, high + 1).iter().map(|square| {
            let seed = self.seed.at(square);
            ((square * spacing + (seed.unit_vec3() * 0.8 * spacing as f32).as_ivec3()).xz(), seed)
        });
        jittered.filter(|(at, _)| region.contains(region.min.with_xz(*at))).collect()
    }

    /// Returns every site in a chunk that has suitable ground and enough headroom.
    fn find_sites(&self, region: IVec3, earlier: &EarlierStages) -> Option<Arc<[Site]>> {
        if !self.patches.has_biome_in(region.xz()) {
            return None;
        }
        let own = self.in_heights(CellBox::of_chunk(region));
        let cells = earlier.chunk(region);
        if cells.is_empty() {
            return None;
        }
        let mut above = None;
        let mut is_clear = |cell: IVec3| {
            let is_own = chunk_of(cell) == region;
            let cells = if is_own {
                &cells
            } else {
                above.get_or_insert_with(|| earlier.chunk(region + IVec3::Y))
            };
            let liquid = cells.liquid(cell);
            !cells.get(cell).is_solid()
                && if self.rules.on_seabed { liquid.is_source() } else { !liquid.is_wet() }
        };
        let mut sites = Vec::new();
        for (at, seed) in self.candidates(own) {
            let variant = self.shapes.pick(seed);
            let local = (at & (CHUNK - 1)).as_usizevec2();
            for y in own.min.y..own.max.y {
                let ground = IVec3::new(at.x, y, at.y);
                if self.is_suitable(
                    cells.type_at(row_index((y & (CHUNK - 1)) as usize, local.y), local.x),
                ) && (1..=self.shapes.outlines[variant].headroom)
                    .all(|up| is_clear(ground + IVec3::Y * up))
                    && self
                        .rules
                        .max_rise
                        .is_none_or(|limit| is_gentle(gradient(&cells, ground), limit))
                {
                    sites.push(Site { ground, variant });
                }
            }
        }
        self.leave_room(&mut sites, earlier.planners());
        (!sites.is_empty()).then(|| sites.into())
    }

    /// Returns the sites on the top of the land in a box, as far as they can be told without cells, unless some other
    /// stage has changed that land.
    pub fn sites_on_land(
        &self,
        grounds: CellBox,
        builder: &mut OverviewBuilder,
    ) -> Option<Vec<Site>> {
        let terrain = builder.landscape.terrain.as_ref().filter(|_| builder.is_plain())?;
        let mut candidates = self.patches.choose(grounds.min.xz(), &self.jittered(grounds));
        if let Some((map, allowed)) = &self.patches.biomes {
            let mut biomes =
                map.indices(&Vec::from_iter(candidates.iter().map(|(at, _)| *at))).into_iter();
            candidates.retain(|_| biomes.next().is_some_and(|it| allowed.has(it)));
        }
        let tops = terrain.tops_at(&Vec::from_iter(candidates.iter().map(|(at, _)| *at)), builder);
        let sea_level =
            builder.landscape.sea.as_ref().map(|it| it.level()).max(builder.landscape.flood_level);
        let mut sites = Vec::new();
        for ((at, seed), top) in candidates.into_iter().zip(tops) {
            let ground = IVec3::new(at.x, (top.ground.height - 0.5).floor() as i32, at.y);
            let is_wet = Some(ground.y + 1) < sea_level.max(Some(top.river_level));
            if self.rules.allow(&top, is_wet) && !builder.is_carved(ground) {
                sites.push(Site { ground, variant: self.shapes.pick(seed) });
            }
        }
        self.leave_room(&mut sites, builder.planners);
        Some(sites)
    }

    fn is_suitable(&self, ground: TypeId) -> bool {
        ground != AIR && self.rules.stands_on(ground)
    }

    /// Drops the sites whose features would reach into a structure's ground, or over a road.
    fn leave_room(&self, sites: &mut Vec<Site>, planners: &Planners) {
        let Some(first) = sites.first().map(|site| site.ground.xz()) else { return };
        let all = sites
            .iter()
            .map(|&site| self.shapes.cells_of(site))
            .fold(CellBox::EMPTY, CellBox::union);
        for claim in planners.claims(all, None) {
            sites.retain(|&site| self.shapes.cells_of(site).intersection(claim).is_empty());
        }
        for road in &self.roads {
            let grades = road
                .grades(&Samples::new(first, sites.iter().map(|site| site.ground.xz() - first)));
            let mut distances = grades.iter().flat_map(|grade| grade.distance);
            sites.retain(|_| {
                distances.next().is_none_or(|distance| distance > self.shapes.radius() as f32 + 0.5)
            });
        }
    }
}

/// Returns how the density changes around a cell, without leaving its chunk.
fn gradient(cells: &Chunk, cell: IVec3) -> Vec3 {
    let local = cell & (CHUNK - 1);
    Vec3::from(IVec3::AXES.map(|axis| {
        let low = (local - axis).max(IVec3::ZERO);
        let high = (local + axis).min(IVec3::splat(CHUNK - 1));
        (f32::from(cells.get(high).density()) - f32::from(cells.get(low).density()))
            / (high - low).element_sum() as f32
    }))
}
