//! Which navigation tiles are wanted, and the triangles to bake each from. The engine does the baking.
//!
//! A tile is a square column of the whole world's height. Lengths here are in metres, along the world's own axes.

mod corners;
mod slivers;

use std::hash::{Hash, Hasher};

use glam::{DVec2, DVec3, IVec2, IVec3, Vec3, Vec3Swizzles};
use quarry_jobs::{CancelSource, CancelToken, Job, Limits, Queue, Scheduler, Step};
use quarry_mesh::collider;
use quarry_voxel::{CellBox, Style};
use rustc_hash::{FxHashMap, FxHasher};

use crate::geometry::visit_faces;
use crate::map::{Map, SharedChunk};
use crate::priority;
pub use corners::{BakeSettings, WallCorner, clear_corners};
pub use slivers::slivers;

/// The most tiles, which are the nearest.
const MAX_NAVIGATION_TILES: usize = 4096;
/// Each triangle is moved this many metres into the ground. A wall that lay on the baker's grid would take a
/// step of it from the space beside it, and close a doorway.
const INSET: f64 = 0.01;

/// A walker steps onto no fence or pane, so those are baked this many metres higher than an agent climbs.
const BARRIER_MARGIN: f64 = 0.5;

/// How a world is cut into tiles.
#[derive(Clone, Copy, PartialEq)]
pub struct TileLayout {
    /// The side of a tile.
    pub side: f64,
    /// How far beyond its sides the baker looks.
    pub border: f64,
    /// The size of a cell.
    pub cell: DVec3,
    /// How high a step an agent climbs.
    pub climb: f64,
}

impl TileLayout {
    /// Returns the cells that a tile is baked from.
    fn cells(&self, tile: IVec2, world: CellBox) -> CellBox {
        let low = (tile.as_dvec2() * self.side - self.border) / self.cell.xz();
        let high = ((tile.as_dvec2() + 1.0) * self.side + self.border) / self.cell.xz();
        let cells = CellBox::covering(DVec3::ZERO.with_xz(low), DVec3::ZERO.with_xz(high));
        CellBox::new(cells.min.with_y(world.min.y), cells.max.with_y(world.max.y))
            .intersection(world)
    }

    /// Returns the tiles of a world that overlap a rectangle.
    fn tiles(
        &self,
        low: DVec2,
        high: DVec2,
        world: CellBox,
    ) -> impl Iterator<Item = IVec2> + use<> {
        let [first, last] =
            [world.min.as_dvec3(), world.max.as_dvec3() - 1e-6].map(|it| (it * self.cell).xz());
        let corner = |point: DVec2| DVec3::ZERO.with_xz(point / self.side);
        let is_over = low.cmple(last).all() && high.cmpge(first).all();
        let tiles = if is_over {
            CellBox::covering(corner(low.max(first)), corner(high.min(last)))
        } else {
            CellBox::EMPTY
        };
        tiles.iter().map(|it| it.xz())
    }

    fn distance(&self, tile: IVec2, point: DVec2) -> f64 {
        let low = tile.as_dvec2() * self.side;
        point.distance(point.clamp(low, low + self.side))
    }
}

/// The triangles of a tile and its border, which differ from those that it last had.
pub struct TileSource {
    /// The tile's x and z.
    pub tile: IVec2,
    /// Three corners each, clockwise from the front, and measured from the tile's corner.
    pub corners: Vec<Vec3>,
    /// The corners of the walls among those triangles, for [`clear_corners`].
    pub walls: Vec<WallCorner>,
}

#[derive(Default)]
struct TileState {
    is_current: bool,
    /// Whether a job or the engine is at work on it.
    is_busy: bool,
    /// The hash of its last source.
    hash: Option<u64>,
}

/// The job that finds a tile's triangles.
struct SourceJob {
    source: TileSource,
    layout: TileLayout,
    world: CellBox,
    style: Style,
    chunks: FxHashMap<IVec3, SharedChunk>,
    token: CancelToken,
    hash: u64,
}

impl Job for SourceJob {
    fn step(&mut self) -> Step {
        let origin = DVec3::ZERO.with_xz(self.source.tile.as_dvec2() * self.layout.side);
        let cells = self.layout.cells(self.source.tile, self.world);
        let barrier_height = ((self.layout.climb + BARRIER_MARGIN) / self.layout.cell.y).max(1.0);
        let mut barriers = Vec::new();
        let gather = |grid: &mut collider::CollisionGrid, part| {
            let chunks = grid.reset(collider::cells_read(part), self.world);
            chunks.each(|at| self.chunks[&at].add_to(grid, self.style));
            collider::barriers(grid, cells.intersection(part), |cell, triangle| {
                let stretch = DVec3::new(1.0, barrier_height, 1.0);
                barriers.push(triangle.map(|it| cell.as_dvec3() + it.as_dvec3() * stretch));
            });
        };
        let corners = &mut self.source.corners;
        let mut add = |triangle: [DVec3; 3]| {
            let [a, b, c] = triangle.map(|it| it * self.layout.cell - origin);
            let inset = (b - a).cross(c - a).normalize_or_zero() * INSET;
            corners.extend([a, b, c].map(|it| (it + inset).as_vec3()));
        };
        // A tile that is past the limit on triangles is baked from those that fit.
        _ = visit_faces(cells, gather, &mut add);
        barriers.into_iter().for_each(add);
        let mut hasher = FxHasher::default();
        corners.iter().for_each(|it| it.to_array().map(f32::to_bits).hash(&mut hasher));
        self.hash = hasher.finish();
        self.source.walls = corners::wall_corners(corners.as_chunks().0);
        self.chunks.clear();
        Step::Done
    }

    fn is_cancelled(&self) -> bool {
        self.token.is_cancelled()
    }
}

/// The tiles of one navigation map.
pub struct NavigationTiles {
    layout: TileLayout,
    tiles: FxHashMap<IVec2, TileState>,
    /// The tiles that may need a new source. The last is next.
    due: Vec<IVec2>,
    /// The tile that each viewer was in, and the distance, when the wanted tiles were last listed.
    plan: Option<(Vec<IVec2>, f64)>,
    /// The map's source, style and bounds when the tiles were last invalidated.
    basis: Option<(u64, Style, CellBox)>,
    jobs: Queue<SourceJob>,
    busy_count: usize,
    cancel: CancelSource,
}

impl NavigationTiles {
    /// Returns a map with no tiles.
    pub fn new(layout: TileLayout, jobs: &Scheduler) -> Self {
        Self {
            layout,
            tiles: FxHashMap::default(),
            due: Vec::new(),
            plan: None,
            basis: None,
            jobs: jobs.queue(priority::URGENT, Limits::weight(usize::MAX)),
            busy_count: 0,
            cancel: CancelSource::default(),
        }
    }

    /// Has the tiles that are baked from some changed cells looked at again, ahead of all others.
    pub fn invalidate(&mut self, cells: CellBox, map: &Map) {
        let [low, high] =
            [cells.min - 2, cells.max + 2].map(|it| (it.as_dvec3() * self.layout.cell).xz());
        let [low, high] = [low - self.layout.border, high + self.layout.border];
        let is_vast =
            (high - low).element_product() > MAX_NAVIGATION_TILES as f64 * self.layout.side.powi(2);
        let tiles = match is_vast {
            true => Vec::from_iter(self.tiles.keys().copied()),
            false => self.layout.tiles(low, high, map.bounds()).collect(),
        };
        for tile in tiles {
            if self.tiles.get_mut(&tile).is_some_and(|it| std::mem::take(&mut it.is_current)) {
                self.due.push(tile);
            }
        }
    }

    /// Wants the tiles within a distance of some points, and returns those that it no longer keeps.
    pub fn set_viewers(&mut self, viewers: &[DVec2], distance: f64, map: &Map) -> Vec<IVec2> {
        let basis = Some((map.source_changes(), map.style(), map.bounds()));
        if std::mem::replace(&mut self.basis, basis) != basis {
            self.tiles.values_mut().for_each(|it| it.is_current = false);
            self.plan = None;
        }
        let layout = self.layout;
        // Viewers count as squares of a quarter of a tile, so that the plan seldom changes.
        let snap = layout.side / 4.0;
        let mut squares = Vec::from_iter(
            viewers.iter().filter(|it| it.is_finite()).map(|it| (it / snap).floor().as_ivec2()),
        );
        squares.sort_unstable_by_key(IVec2::to_array);
        squares.dedup();
        if self.plan.as_ref().is_some_and(|(old, reach)| *old == squares && *reach == distance) {
            return Vec::new();
        }
        let wanted = distance.min(layout.side * (MAX_NAVIGATION_TILES as f64).sqrt() / 2.0)
            + snap * std::f64::consts::FRAC_1_SQRT_2;
        let kept = wanted + layout.side;
        let mut distances = FxHashMap::<IVec2, f64>::default();
        for center in squares.iter().map(|it| (it.as_dvec2() + 0.5) * snap) {
            for tile in layout.tiles(center - kept, center + kept, map.bounds()) {
                let nearest = distances.entry(tile).or_insert(f64::MAX);
                *nearest = nearest.min(layout.distance(tile, center));
            }
        }
        self.plan = Some((squares, distance));
        distances.retain(|tile, distance| {
            *distance <= if self.tiles.contains_key(tile) { kept } else { wanted }
        });
        let mut order = Vec::from_iter(
            distances.into_iter().map(|(tile, distance)| (distance as u64, tile.to_array())),
        );
        order.sort_unstable();
        let mut old = std::mem::take(&mut self.tiles);
        self.due.clear();
        for tile in
            order.into_iter().take(MAX_NAVIGATION_TILES).rev().map(|(_, tile)| IVec2::from(tile))
        {
            let state = old.remove(&tile).unwrap_or_default();
            self.due.extend((!state.is_current).then_some(tile));
            self.tiles.insert(tile, state);
        }
        // A tile that is at work stays until it is done, and so until the next plan.
        self.tiles.extend(
            old.extract_if(|_, it| it.is_busy)
                .map(|(tile, it)| (tile, TileState { is_current: true, ..it })),
        );
        old.into_keys().collect()
    }

    /// Starts on due tiles until some number are at work, and returns the sources that are ready. Call [`Self::finish`] for each.
    pub fn update(&mut self, max_busy: usize, map: &mut Map) -> Vec<TileSource> {
        let mut sources = Vec::new();
        while let Some(finished) = self.jobs.collect() {
            let SourceJob { source, hash, .. } = finished.job;
            match self
                .tiles
                .get_mut(&source.tile)
                .is_some_and(|it| it.hash.replace(hash) != Some(hash))
            {
                true => sources.push(source),
                false => self.finish(source.tile),
            }
        }
        for at in (0..self.due.len()).rev() {
            if self.busy_count >= max_busy {
                break;
            } else if self.dispatch(self.due[at], map) {
                self.due.remove(at);
            }
        }
        sources
    }

    /// Starts a tile's job, unless it is at work or a client lacks its cells. Returns whether it did.
    fn dispatch(&mut self, tile: IVec2, map: &mut Map) -> bool {
        let world = map.bounds();
        let cells = self.layout.cells(tile, world);
        let Some(state) =
            self.tiles.get_mut(&tile).filter(|it| !it.is_busy && map.require_known(cells.chunks()))
        else {
            return false;
        };
        state.is_busy = true;
        state.is_current = true;
        self.busy_count += 1;
        let chunks =
            collider::cells_read(quarry_mesh::cubes_near(cells)).intersection(world).chunks();
        self.jobs.submit(SourceJob {
            source: TileSource { tile, corners: Vec::new(), walls: Vec::new() },
            layout: self.layout,
            world,
            style: map.style(),
            chunks: chunks.iter().map(|at| (at, map.share(at))).collect(),
            token: self.cancel.token(),
            hash: 0,
        });
        true
    }

    /// Records that the engine has baked a tile's source.
    pub fn finish(&mut self, tile: IVec2) {
        self.tiles.entry(tile).and_modify(|it| it.is_busy = false);
        self.busy_count -= 1;
    }

    /// Returns whether every wanted tile has been baked with every edit.
    pub fn is_settled(&self, map: &Map) -> bool {
        self.due.is_empty()
            && self.busy_count == 0
            && self.basis == Some((map.source_changes(), map.style(), map.bounds()))
    }
}
