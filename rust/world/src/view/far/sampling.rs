//! Far tiles from the generator's overviews, where a texel is too wide for its cells to be worth making.

use glam::{IVec2, IVec3, Vec3Swizzles};
use quarry_jobs::Step;
use quarry_mesh::far::{
    self, Band, HEIGHT_STEPS, LiquidSurface, ProxyBox, TEXELS, Texel, Tile, TileKey, heaviest,
};
use quarry_terrain::{Detail, Generator, Overview, OverviewPoint, OverviewRequest, Structure};
use quarry_voxel::{CHUNK, CellBox};

use super::mask::DirtyMask;
use crate::map::ChunkSource;

/// The finest level that may be sampled. From it on, trees are a canopy.
pub const FIRST_SAMPLED_LEVEL: u8 = far::CANOPY_LEVEL;
/// The cover of a texel whose ground is all under crowns, out of 255, and how quickly crowns come to cover one as
/// their area grows. Both are fitted to downsampled forests.
const FULL_COVER: f32 = 205.0;
const CROWDING: f32 = 1.3;

/// Samples one tile, a part at a time.
pub struct Sampling {
    key: TileKey,
    /// How many parts are done.
    done: i32,
    /// The texels, unless the recipe cannot be sampled.
    pub tile: Option<Tile>,
    /// The parts that must be downsampled from their cells all the same.
    pub needs_cells: DirtyMask,
    structures: Vec<Structure>,
}

impl Sampling {
    pub fn new(key: TileKey) -> Self {
        Self {
            key,
            done: 0,
            tile: Some(Tile::new(key.level)),
            needs_cells: DirtyMask::default(),
            structures: Vec::new(),
        }
    }

    /// Returns the points along a texel's side. The error that a cliff causes does not grow with the texel, as a pixel does.
    fn points_across(&self) -> i32 {
        if self.key.level <= far::CHUNK_LEVEL { 4 } else { 2 }
    }

    pub fn step(&mut self, source: &ChunkSource) -> Step {
        let across = self.points_across();
        let side = 1 << self.key.level;
        let world = source.generator.bounds();
        let first_texel = IVec2::new(self.done % across, self.done / across) * (TEXELS / across);
        let first = self.key.corner().xz() + first_texel * side;
        self.done += 1;
        if !square(first, side * TEXELS / across, world).is_empty() {
            let is_visible = &|size, volume| !far::is_speck(size, volume, side);
            let detail = Some(Detail { blocks: &source.blocks, is_visible });
            let request = OverviewRequest { first, spacing: side / across, detail };
            let overview = source.distant_sweep().overview(request);
            if overview.needs_cells || !overview.has_ground {
                self.tile = None;
                return Step::Done;
            }
            self.add(first_texel, request, overview, source.distant_sweep());
        }
        if self.done < across * across {
            return Step::More;
        }
        self.add_structures(world);
        match source.storage.stored_chunks(Some(self.key.cells(world).chunks())) {
            Ok(stored) => {
                self.needs_cells = self.needs_cells
                    | DirtyMask::of_chunks(self.key, stored.into_iter().map(|it| it.at))
            }
            // Reading each chunk finds whatever can still be read, and reports the rest.
            Err(_) => self.tile = None,
        }
        Step::Done
    }

    fn add(
        &mut self,
        first_texel: IVec2,
        request: OverviewRequest,
        overview: Overview,
        generator: &Generator,
    ) {
        let across = self.points_across();
        let side = 1 << self.key.level;
        let world = generator.bounds();
        let Some(tile) = &mut self.tile else { return };
        let mut points = Vec::new();
        for texel in (0..(TEXELS / across).pow(2))
            .map(|at| IVec2::new(at % (TEXELS / across), at / (TEXELS / across)))
        {
            let cells = square(request.first + texel * side, side, world);
            if cells.is_empty() {
                continue;
            }
            let index = |at: i32| {
                ((texel.y * across + at / across) * CHUNK + texel.x * across + at % across) as usize
            };
            points.clear();
            points.extend((0..across * across).map(|at| overview.points[index(at)]));
            // The points of a texel that the world's side cuts may all lie outside.
            if points.iter().any(|it| it.needs_cells) || cells.size().xz() != IVec2::splat(side) {
                self.needs_cells = self.needs_cells | DirtyMask::of(self.key, cells);
            }
            let mut summary = summarize(&points, world);
            let [low, high] = summary.tops.map(i32::from);
            if self.key.level <= far::CHUNK_LEVEL && high - low >= side / 2 {
                let rock = generator.rock_at(cells.min.xz() + side / 2, low..high);
                summary.strata =
                    rock.map(|rock| Band::find(low..high, side, rock)).unwrap_or_default();
            }
            *tile.get_mut(first_texel + texel) = summary;
        }
        if !overview.crowns.is_empty() {
            let trees = canopy(request, &overview, self.key.level, world);
            for (at, trees) in (0..).zip(trees.texels).filter(|(_, it)| it.canopy_cover > 0) {
                let texel = tile.get_mut(
                    first_texel + IVec2::new(at % (TEXELS / across), at / (TEXELS / across)),
                );
                texel.leaves = trees.leaves;
                texel.canopy_cover = texel.canopy_cover.saturating_add(trees.canopy_cover);
                texel.canopy_height = trees.canopy_height;
            }
        }
        self.structures.extend(overview.structures);
    }

    /// Gives each texel the parts of the structures that are over it. What reaches into the next tile is lost.
    fn add_structures(&mut self, world: CellBox) {
        let side = 1 << self.key.level;
        let Some(tile) = &mut self.tile else { return };
        for structure in self.structures.drain(..) {
            for (at, added) in parts(structure, self.key.cells(world), self.key.corner(), side) {
                let texel = tile.get_mut(at);
                texel.boxes = ProxyBox::merged([&texel.boxes[..], &[added]].concat(), side / 2);
            }
        }
    }
}

/// Returns the part of a structure in some cells that is over each texel of some side, counted from a corner.
fn parts(
    Structure { cells, type_id, volume }: Structure,
    within: CellBox,
    corner: IVec3,
    side: i32,
) -> impl Iterator<Item = (IVec2, ProxyBox)> {
    let own = cells.intersection(within).seen_from(corner);
    let texels = CellBox::new(
        (own.min / side).with_y(0),
        ((own.max - 1) / side + 1).with_y(i32::from(!own.is_empty())),
    );
    texels.iter().map(move |at| {
        let part = own
            .seen_from(at * side)
            .intersection(CellBox::new(IVec3::Y * own.min.y, IVec3::splat(side).with_y(own.max.y)));
        let volume = (u64::from(volume) * part.volume() / cells.volume()) as u32;
        (at.xz(), ProxyBox { cells: part, type_id, is_foliage: false, volume })
    })
}

/// Returns the canopy of an overview's single trees. They are boxed in a texel for each point, and those are halved as true ones are.
fn canopy(request: OverviewRequest, overview: &Overview, level: u8, world: CellBox) -> Tile {
    let ground = |point: &OverviewPoint| Texel {
        height: (clamped_height(point, world) * HEIGHT_STEPS as f32).round() as i32,
        tops: tops_of(point, world),
        ground: 1,
        ..Texel::default()
    };
    let texels = overview.points.iter().map(ground).collect();
    let mut tile = Tile { level: request.spacing.ilog2() as u8, across: CHUNK, texels };
    for crown in &overview.crowns {
        let corner = request.cell(crown.point) - request.spacing / 2;
        let cells = crown.cells.seen_from(IVec3::ZERO.with_xz(corner));
        let volume = cells.volume() as u32;
        let added = ProxyBox { cells, type_id: crown.type_id, is_foliage: true, volume };
        let boxes = &mut tile.texels[crown.point].boxes;
        *boxes = ProxyBox::merged([&boxes[..], &[added]].concat(), request.spacing / 2);
    }
    while tile.level < level {
        tile = tile.halved();
    }
    tile
}

/// Returns the cells of a world over a square.
fn square(first: IVec2, side: i32, world: CellBox) -> CellBox {
    let min = IVec3::new(first.x, world.min.y, first.y);
    CellBox::new(min, (min + side).with_y(world.max.y)).intersection(world)
}

/// Returns the height of the ground at a point, within a world's heights.
fn clamped_height(point: &OverviewPoint, world: CellBox) -> f32 {
    point.ground.height.clamp(world.min.y as f32 + 1.0, world.max.y as f32)
}

/// Returns the y of the lowest and of the highest cell on top of the ground in a point's square.
fn tops_of(point: &OverviewPoint, world: CellBox) -> [i16; 2] {
    let top = |offset: f32| (point.ground.height + offset - 0.5).floor() as i32;
    point.relief.map(|it| top(it).clamp(world.min.y, world.max.y - 1) as i16)
}

/// Returns the texel that some points of an overview stand for.
fn summarize(points: &[OverviewPoint], world: CellBox) -> Texel {
    let count = points.len() as f32;
    let height = |it: &OverviewPoint| clamped_height(it, world);
    let top = |it: &OverviewPoint| (height(it) - 0.5).floor() as i32;
    let tops = |end: usize| points.iter().map(move |it| tops_of(it, world)[end]);
    let surface = |(type_id, level): (_, i32)| LiquidSurface {
        type_id,
        y: (level.min(world.max.y) - 1) as i16,
    };
    let area: f32 = points.iter().map(|it| it.canopy.area).sum();
    let cover = |it: &OverviewPoint| {
        if it.canopy.area > 0.0 { 1.0 - (-CROWDING * it.canopy.area).exp() } else { 0.0 }
    };
    Texel {
        height: (points.iter().map(height).sum::<f32>() / count * HEIGHT_STEPS as f32).round()
            as i32,
        tops: [tops(0).min(), tops(1).max()].map(Option::unwrap_or_default),
        // A slope shows more than level ground does.
        ground: heaviest(
            points
                .iter()
                .map(|it| (it.ground.type_id.max(1), (4.0 + 4.0 * it.slope.min(64.0)) as u32)),
        ),
        leaves: heaviest(
            points.iter().map(|it| (it.canopy.leaves.0, (it.canopy.area * 1024.0) as u32)),
        ),
        canopy_cover: (FULL_COVER * points.iter().map(cover).sum::<f32>() / count) as u8,
        canopy_height: (points.iter().map(|it| it.canopy.volume).sum::<f32>() / area).round() as u8,
        liquid: LiquidSurface::of_parts(points.iter().map(|it| (it.liquid.map(surface), top(it)))),
        ..Texel::default()
    }
}

/// Estimates a tile from one point for each texel, if the recipe has any ground. That is drawn until the tile is built.
pub fn estimate(key: TileKey, source: &ChunkSource) -> Option<Tile> {
    let world = source.generator.bounds();
    let request =
        OverviewRequest { first: key.corner().xz(), spacing: 1 << key.level, detail: None };
    let mut overview = Some(source.generator.overview(request)).filter(|it| it.has_ground)?;
    // An estimate is a height field, and would stand what floats on pillars.
    if source.generator.may_float() {
        overview.points.iter_mut().for_each(|point| point.ground.height = f32::MIN);
    }
    let texels = overview.points.chunks(1).map(|point| summarize(point, world)).collect();
    Some(Tile { level: key.level, across: TEXELS, texels })
}
