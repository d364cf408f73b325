//! The terrain stage: ground up to the height field, in soil and strata, with notches under steep
//! parts.

mod distant;
mod notches;
mod ramp;
mod soil;
mod soil_types;
mod splat;
mod strata;

use std::ops::Range;
use std::sync::Arc;

use fearless_simd::{Level, dispatch, prelude::*, u16x32};
use glam::{IVec2, IVec3, Vec3Swizzles};
use quarry_voxel::{AIR, CHUNK, CellBox, Chunk, ChunkBuilder, SIDE, SOLID, TypeId, row_index};

use super::{Context, Landscape, Map, Role, Step};
use crate::cache::Cache;
use crate::land::{HeightField, Land, Landforms, Sample, greater, lesser};
use crate::noise::Seed;
use crate::overview::OverviewBuilder;
use crate::pipeline::EarlierStages;
use crate::{Fractal, RecipeError, TerrainSettings};
use notches::Notches;
use ramp::Ramp;
use soil::Soil;
use soil_types::SoilTypes;
use splat::Splat;
use strata::Strata;

/// How many columns are kept, each of about 40 kB.
const CACHED_COLUMNS: usize = 96;

pub struct Terrain {
    pub land: Land,
    soil: Soil,
    splat: Option<Splat>,
    strata: Strata,
    notches: Notches,
    pub rock: TypeId,
    columns: Cache<IVec2, Arc<Column>>,
    level: Level,
}

/// What the chunks of one column share.
struct Column {
    ramp: Box<Ramp>,
    soil: Box<soil::Cover>,
    /// The type that the splat map gives each cell of the surface, or air.
    splat: Option<Box<Map<TypeId>>>,
    beds: Vec<strata::Bed>,
    notches: Option<notches::NotchBounds>,
}

/// The types of one z of a chunk, as `[y][x]`, before the air is taken out.
struct Slab<S: Simd> {
    simd: S,
    types: [u16x32<S>; SIDE],
    /// The height of the chunk's underside.
    bottom: f32,
}

impl Terrain {
    /// Creates a terrain that no other stage shapes.
    pub fn new(
        settings: &TerrainSettings,
        seed: Seed,
        context: &Context,
    ) -> Result<Self, RecipeError> {
        Self::with_landscape(settings, seed, &Landscape::default(), Landforms::default(), context)
    }

    /// Creates a terrain with a landscape's biomes and shores.
    pub fn with_landscape(
        settings: &TerrainSettings,
        seed: Seed,
        landscape: &Landscape,
        landforms: Landforms,
        context: &Context,
    ) -> Result<Self, RecipeError> {
        let height_field = HeightField::new(settings, seed.with(0), landscape.biomes.clone());
        Ok(Self {
            land: Land::new(height_field, landforms, context.level),
            rock: context.find("rock_type", &settings.rock_type)?,
            soil: Soil::new(settings, SoilTypes::new(settings, landscape, context)?, context)?,
            splat: Splat::new(settings, context)?,
            strata: Strata::new(settings, seed.with(2), context)?,
            notches: Notches::new(settings.overhang, seed.with(1)),
            columns: Cache::new(CACHED_COLUMNS, |_| 1),
            level: context.level,
        })
    }

    /// Returns the type of the top cell at some x and z, given the land there and the cosine of its slope.
    pub fn type_on_top(&self, cell: IVec2, land: Sample, flatness: f32) -> TypeId {
        self.type_in_biome(cell, self.soil.types.biomes_at(&[cell])[0], land, flatness)
    }

    fn type_in_biome(&self, cell: IVec2, biome: u8, land: Sample, flatness: f32) -> TypeId {
        let painted = self.splat.as_ref().and_then(|splat| splat.at(cell.as_dvec2()));
        painted.or_else(|| self.soil.on_top(biome, land, flatness)).unwrap_or(self.rock)
    }

    /// Returns the type of the rock at each height under some x and z.
    pub fn rock_at(&self, cell: IVec2) -> impl Fn(f32) -> TypeId + use<> {
        let layers = dispatch!(self.level, simd => self.strata.layers_at(simd, cell));
        let rock = self.rock;
        move |height| {
            let layer = layers.iter().rfind(|(_, heights)| heights.contains(&height));
            layer.map_or(rock, |&(type_id, _)| type_id)
        }
    }

    fn cached_column(&self, at: IVec2) -> Arc<Column> {
        self.columns.get(at, || dispatch!(self.level, simd => self.column(simd, at * CHUNK)))
    }

    #[inline(always)]
    fn column<S: Simd>(&self, simd: S, origin: IVec2) -> Arc<Column> {
        let surface = self.land.surface(origin / CHUNK);
        // The maps are filled where they will stay, since copying them would cost as much again.
        let mut ramp = bytemuck::zeroed_box::<Ramp>();
        let mut soil = bytemuck::zeroed_box();
        ramp.fill(&surface.heights);
        self.soil.cover(origin / CHUNK, &surface, &ramp, &mut soil);
        let splat = self.splat.as_ref().map(|splat| splat.column(origin));
        let beds = self.strata.beds(simd, origin);
        let notches = self.notches.bounds(&surface);
        Arc::new(Column { ramp, soil, splat, beds, notches })
    }

    #[inline(always)]
    fn fill<S: Simd>(&self, simd: S, origin: IVec3, column: &Column) -> Chunk {
        let mut builder = ChunkBuilder::default();
        let rock = u16x32::splat(simd, self.rock);
        let mut slab = Slab { simd, types: [rock; SIDE], bottom: origin.y as f32 };
        for z in 0..SIDE {
            let Range { start: full, end: empty } = slab.layers(column.ramp.spans[z]);
            if empty == 0 {
                continue;
            }
            slab.types = [rock; SIDE];
            for bed in &column.beds {
                bed.paint(z, &mut slab);
            }
            self.soil.paint(&column.soil, &column.ramp.height[z], z, &mut slab);
            if let Some(types) = &column.splat {
                splat::paint(&types[z], &column.ramp, z, &mut slab);
            }
            for y in 0..full {
                builder.add_full(row_index(y, z), &slab.types[y].to_array());
            }
            if full == SIDE {
                continue;
            }
            let profile = column.ramp.profile(z);
            for y in full..empty {
                let densities = profile.at(slab.bottom + y as f32 + 0.5);
                let mut types = slab.types[y].to_array();
                (0..SIDE)
                    .for_each(|x| types[x] = if densities[x] >= SOLID { types[x] } else { AIR });
                builder.add(row_index(y, z), densities, &types);
            }
        }
        let mut cells = builder.finish();
        if let Some(bounds) = &column.notches {
            self.notches.carve(simd, origin, bounds, &mut cells);
        }
        cells
    }
}

impl Step for Terrain {
    fn apply(&self, chunk: IVec3, cells: &mut Chunk, _: &EarlierStages) {
        let origin = chunk * CHUNK;
        let column = self.cached_column(chunk.xz());
        if column.ramp.spans.iter().any(|&[_, empty_from]| empty_from > origin.y as f32) {
            let ground = dispatch!(self.level, simd => self.fill(simd, origin, &column));
            *cells = if cells.is_empty() { ground } else { denser(cells, &ground) };
        }
    }

    fn ceiling(&self, columns: CellBox, _: &dyn Fn(CellBox) -> i32) -> i32 {
        let spans = columns.iter().flat_map(|at| self.cached_column(at.xz()).ramp.spans);
        spans.map(|[_, empty_from]| empty_from.ceil() as i32).fold(i32::MIN, i32::max)
    }

    fn role(&self) -> Role {
        Role::Shape
    }

    fn adds_ground(&self) -> bool {
        true
    }

    fn height_field(&self, column: IVec2) -> Option<Map> {
        Some(self.cached_column(column).ramp.height)
    }

    fn extend_overview<'a>(&'a self, builder: &mut OverviewBuilder<'a>) {
        self.add_to_overview(builder);
    }

    fn fields(&self) -> Vec<(&'static str, &Fractal)> {
        [&self.land.height_field.fields()[..], &self.strata.fields(), &self.notches.fields()]
            .concat()
    }
}

/// Returns the denser of each two cells, and the first if they are equal.
fn denser(first: &Chunk, second: &Chunk) -> Chunk {
    Chunk::from_rows(|row| {
        let mut densities = first.densities(row);
        let mut types = first.types(row);
        for (x, other) in second.row(row).into_iter().enumerate() {
            if other.density() > densities[x] {
                densities[x] = other.density();
                types[x] = other.type_id();
            }
        }
        (densities, types)
    })
}

impl<S: Simd> Slab<S> {
    /// Returns the first layer of cells whose centres are above a height, from 0 to 32.
    #[inline(always)]
    fn layer_at(&self, height: f32) -> u16 {
        // Adding 2^23 leaves the rounded value in the low bits. Unlike a cast, that vectorises.
        ((height - self.bottom).clamp(0.0, SIDE as f32) + 8_388_608.0).to_bits() as u16
    }

    #[inline(always)]
    fn layers(&self, [low, high]: [f32; 2]) -> Range<usize> {
        self.layer_at(low).into()..self.layer_at(high).into()
    }

    /// Sets each x to its type between its two heights.
    #[inline(always)]
    fn paint(&mut self, types: &[TypeId; SIDE], heights: impl Fn(usize) -> [f32; 2]) {
        let mut from = [0; SIDE];
        let mut to = [0; SIDE];
        for x in 0..SIDE {
            let [low, high] = heights(x);
            from[x] = self.layer_at(low);
            to[x] = self.layer_at(high);
        }
        let first = from.iter().fold(u16::MAX, |a, &b| a.min(b));
        let end = to.iter().fold(0, |a, &b| a.max(b));
        let load = |row| u16x32::load_array(self.simd, row);
        let from = load(from);
        let to = load(to);
        let types = load(*types);
        for y in first..end {
            let row = &mut self.types[usize::from(y) % SIDE];
            *row = (from.simd_le(y) & to.simd_gt(y)).select(types, *row);
        }
    }
}

/// Returns the minimum of `lows` and the maximum of `highs`.
#[inline(always)]
fn extremes(mut lows: [f32; SIDE], mut highs: [f32; SIDE]) -> [f32; 2] {
    for half in [16, 8, 4, 2, 1] {
        for x in 0..half {
            lows[x] = lesser(lows[x], lows[x + half]);
            highs[x] = greater(highs[x], highs[x + half]);
        }
    }
    [lows[0], highs[0]]
}
