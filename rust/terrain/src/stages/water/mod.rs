//! The water stage: it pours the sea, the rivers and the lakes, and seals the ground that holds them. The
//! terrain stage has already shaped their beds.

mod column;
mod flood;

use std::array;
use std::ops::Range;
use std::sync::Arc;

use fearless_simd::{Level, dispatch, prelude::*, u16x32};
use glam::{IVec2, IVec3, Vec3Swizzles};
use quarry_voxel::{
    AIR, CHUNK, Catalog, Cell, CellBox, Chunk, Liquid, ROWS, SIDE, SOLID, TypeId, density_at,
    row_index,
};

use super::terrain::Terrain;
use super::{Context, Landscape, Role, Step};
use crate::cache::Cache;
use crate::land::{HALO, PADDED_SIDE};
use crate::overview::OverviewBuilder;
use crate::pipeline::EarlierStages;
use crate::{RecipeError, Stage, SurfaceHeights, WaterSettings};
use column::{Depth, Layer, PADDED, WaterColumn};
pub use flood::Flood;

/// Each takes about 40 kB.
const CACHED_COLUMNS: usize = 96;
/// Ground that is this far above the sea, with air below it, floats and has the sea under it.
pub const HEADROOM: i32 = 24;
/// The depth of the beaches on ground that has no soil of its own.
const BEACH_DEPTH: i32 = 3;
/// The density of a rock in a fall, which the smooth style draws round.
const ROCK_DENSITY: u8 = 200;

/// A stage's liquid, and which cells can take it.
struct Pourer {
    liquid: TypeId,
    catalog: Arc<Catalog>,
    /// Whether an earlier stage may have placed blocks that hold liquid.
    follows_blocks: bool,
    level: Level,
}

impl Pourer {
    fn new(settings: &WaterSettings, context: &Context) -> Result<Self, RecipeError> {
        let catalog = context.catalog.clone();
        let liquid = catalog.find(&settings.type_name).filter(|&id| id != AIR);
        let liquid = liquid.ok_or_else(|| RecipeError::NoLiquid(settings.type_name.clone()))?;
        Ok(Self { liquid, catalog, follows_blocks: context.may_have_blocks, level: context.level })
    }

    /// Returns a bit for each cell of a row that can hold liquid.
    #[inline(always)]
    fn open_cells(&self, cells: &Chunk, row: usize) -> u32 {
        if self.follows_blocks {
            return cells.matching(row, |id| self.catalog.holds_liquid(id));
        }
        dispatch!(self.level, simd => u16x32::load_array(simd, cells.types(row)).simd_eq(AIR).to_bitmask() as u32)
    }
}

pub struct Sea {
    pourer: Pourer,
    sea_level: i32,
    terrain: Option<Arc<Terrain>>,
    /// The ground, if there is any but that terrain's.
    free_ground: Option<SurfaceHeights>,
    rock: TypeId,
    beach: Option<TypeId>,
    /// The y from which the shore has no beach.
    beach_top: i32,
    /// The types that a beach does not cover.
    road_types: Vec<TypeId>,
    columns: Cache<IVec2, Option<Arc<WaterColumn>>>,
}

impl Sea {
    pub fn new(
        settings: &WaterSettings,
        landscape: &Landscape,
        free_ground: Option<SurfaceHeights>,
        context: &Context,
    ) -> Result<Self, RecipeError> {
        let road_type = |stage: &Stage| {
            if let Stage::Road(road) = stage { context.catalog.find(&road.type_name) } else { None }
        };
        Ok(Self {
            pourer: Pourer::new(settings, context)?,
            sea_level: settings.level(),
            terrain: landscape.terrain.clone(),
            free_ground,
            rock: context.rock(landscape)?,
            beach: context.find_optional("beach_type", &settings.beach_type)?,
            beach_top: settings.level() + settings.beach_height.round() as i32,
            road_types: context.blueprint.recipe.stages.iter().filter_map(road_type).collect(),
            columns: Cache::new(CACHED_COLUMNS, |_| 1),
        })
    }

    fn column(&self, at: IVec2) -> Option<Arc<WaterColumn>> {
        self.columns.get(at, || WaterColumn::new(&self.depths(at)).map(Arc::from))
    }

    fn depths(&self, column: IVec2) -> [[Depth; PADDED]; PADDED] {
        let mut depths = [[Depth { ground: 0.0, level: self.sea_level }; PADDED]; PADDED];
        let surface = self.terrain.as_ref().map(|terrain| terrain.land.surface(column));
        let samples = surface.as_ref().and_then(|it| it.samples.as_ref());
        let free_ground = self.free_ground.as_ref().map(|it| it.around(column));
        for (z, row) in depths.iter_mut().enumerate() {
            for (x, depth) in row.iter_mut().enumerate() {
                let land = samples.map(|it| it.get((z + HALO - 1) * PADDED_SIDE + x + HALO - 1));
                depth.level = land.map_or(depth.level, |it| depth.level.max(it.level as i32));
                depth.ground = land.map_or(0.0, |it| it.height);
                if let Some(heights) =
                    free_ground.as_ref().filter(|_| depth.level == self.sea_level)
                {
                    depth.ground = heights(IVec2::new(x as i32, z as i32) - 1) as f32;
                }
            }
        }
        depths
    }

    /// Makes solid the cells of a layer that could hold liquid.
    #[inline(always)]
    fn fill(
        &self,
        layer: &Layer,
        bottom: i32,
        cells: &mut Chunk,
        cell_at: impl Fn(usize, i32, usize) -> Cell,
    ) {
        for (y, z, row) in rows_of(layer, bottom) {
            let open = self.pourer.open_cells(cells, row) & layer.row(y, z);
            if open != 0 {
                let old = cells.row(row);
                cells.set_row(
                    row,
                    &array::from_fn(|x| if open >> x & 1 == 1 { cell_at(x, y, z) } else { old[x] }),
                );
            }
        }
    }

    /// Returns a cell of the seal, which is shaped as the ground was before it was hollowed.
    fn seal_cell(&self, column: &WaterColumn, x: usize, y: i32, z: usize) -> Cell {
        let heights = column.seal.get(z, x);
        let center = y as f32 + 0.5;
        let depth = column.ground[z][x].max(heights.end as f32 - 0.25) - center;
        let is_bed = depth < 1.0 && y < self.beach_top;
        let density = density_at(depth.min(center - heights.start as f32)).max(SOLID);
        Cell::new(density, self.beach.filter(|_| is_bed).unwrap_or(self.rock))
    }

    #[inline(always)]
    fn pour(&self, layer: &Layer, level: u8, bottom: i32, cells: &mut Chunk) {
        let mut rows = [0; ROWS];
        for (y, z, row) in rows_of(layer, bottom) {
            rows[row] = layer.row(y, z) & self.pourer.open_cells(cells, row);
        }
        cells.pour(Liquid::new(self.pourer.liquid, level), &rows);
    }

    /// Covers the low ground of formulas, which has no soil for the terrain stage to replace.
    fn add_beaches(&self, beach: TypeId, ground: &SurfaceHeights, chunk: IVec3, cells: &mut Chunk) {
        let tops = ground.of_column(chunk.xz());
        let bottom = chunk.y * CHUNK;
        let mut cells = cells.edit_types();
        for (z, x) in (0..SIDE).flat_map(|z| (0..SIDE).map(move |x| (z, x))) {
            let top = tops[z][x];
            for y in within_chunk(top - BEACH_DEPTH..top, bottom).filter(|_| top <= self.beach_top)
            {
                let row = row_index((y - bottom) as usize, z);
                let mut types = cells.get(row);
                if types[x] != AIR && !self.road_types.contains(&types[x]) {
                    types[x] = beach;
                    cells.set(row, &types);
                }
            }
        }
    }
}

fn within_chunk(heights: Range<i32>, bottom: i32) -> Range<i32> {
    heights.start.max(bottom)..heights.end.min(bottom + CHUNK)
}

/// Returns the y, the z and the number of each row of a chunk that may have some of a layer.
fn rows_of(layer: &Layer, bottom: i32) -> impl Iterator<Item = (i32, usize, usize)> {
    (0..SIDE).flat_map(move |z| {
        within_chunk(layer.span(z), bottom)
            .map(move |y| (y, z, row_index((y - bottom) as usize, z)))
    })
}

impl Step for Sea {
    fn apply(&self, chunk: IVec3, cells: &mut Chunk, _: &EarlierStages) {
        let bottom = chunk.y * CHUNK;
        if let Some((beach, ground)) = self.beach.zip(self.free_ground.as_ref())
            && bottom < self.beach_top
            && !cells.is_empty()
        {
            self.add_beaches(beach, ground, chunk, cells);
        }
        let Some(column) = self.column(chunk.xz()).filter(|it| bottom < it.ceiling) else { return };
        dispatch!(self.pourer.level, _ => {
            self.fill(&column.seal, bottom, cells, |x, y, z| self.seal_cell(&column, x, y, z));
            self.fill(&column.rocks, bottom, cells, |_, _, _| Cell::new(ROCK_DENSITY, self.rock));
            self.pour(&column.sources, Liquid::SOURCE, bottom, cells);
            self.pour(&column.falls, Liquid::SOURCE - 1, bottom, cells);
        });
    }

    fn ceiling(&self, columns: CellBox, _: &dyn Fn(CellBox) -> i32) -> i32 {
        columns
            .iter()
            .filter_map(|at| self.column(at.xz()))
            .map(|it| it.ceiling)
            .fold(i32::MIN, i32::max)
    }

    fn role(&self) -> Role {
        Role::Shape
    }

    fn pours(&self) -> bool {
        true
    }

    fn extend_overview(&self, builder: &mut OverviewBuilder) {
        builder.flood(self.pourer.liquid, self.sea_level, true);
        if let Some(beach) = self.beach.filter(|_| self.free_ground.is_some()) {
            let low = builder
                .overview
                .points
                .iter_mut()
                .filter(|it| it.ground.height < self.beach_top as f32 + 0.5);
            low.for_each(|point| point.ground.type_id = beach);
        }
    }
}
