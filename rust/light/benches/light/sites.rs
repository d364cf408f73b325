//! The benchmark's cells: a few sites of the default recipe, with torches on the ground.

use std::collections::HashMap;

use glam::{IVec2, IVec3, Vec3Swizzles};
use quarry_light::{ChunkMasks, LightInput, LightTable, Optics, SkyMask};
use quarry_terrain::{Generator, Recipe};
use quarry_voxel::simd::Level;
use quarry_voxel::{
    AIR, BlockShape, BlockTable, CHUNK, Catalog, Cell, CellBox, Chunk, Kind, Transparency,
};
use quarry_voxel::{TypeId, TypeInfo, chunk_of, place_in_chunk};

const SITES: i32 = 4;
/// Chunks along each side of a site.
const SITE_SIDE: i32 = 5;
const BOUNDS: [i32; 2] = [-96, 128];

/// Returns the chunks of a site.
fn site(number: i32) -> CellBox {
    CellBox::sized(
        IVec3::new(number % 2 * 20 - 1, -1, number / 2 * 20 - 1),
        IVec3::splat(SITE_SIDE),
    )
}

fn site_chunks(margin: i32) -> impl Iterator<Item = IVec3> {
    (0..SITES).flat_map(move |number| site(number).grown(margin).iter())
}

pub struct Landscape {
    pub catalog: Catalog,
    pub optics: Vec<Optics>,
    pub table: LightTable,
    chunks: HashMap<IVec3, Chunk>,
    masks: HashMap<IVec3, ChunkMasks>,
}

/// One chunk to light.
pub struct Sample<'a> {
    pub chunk: IVec3,
    pub cells: &'a Chunk,
    pub masks: [&'a ChunkMasks; 27],
    sky: [SkyMask; 9],
}

impl Sample<'_> {
    pub fn input(&self) -> LightInput<'_> {
        let world = CellBox::world(BOUNDS[0], BOUNDS[1]).seen_from(self.chunk * CHUNK);
        LightInput { chunks: self.masks, sky: &self.sky, world }
    }
}

impl Landscape {
    /// Generates the sites, with some torches in each column of chunks.
    pub fn generate(torches: usize) -> Self {
        let torch = TypeInfo {
            name: "torch".into(),
            kind: Kind::Construction,
            transparency: Transparency::Cutout,
            shape: BlockShape::Cross,
            ..Default::default()
        };
        let catalog = Catalog::new([&Catalog::default().types()[..21], &[torch]].concat())
            .expect("the names differ");
        let mut optics = vec![Optics::PLAIN; catalog.types().len()];
        optics[21].emission = [14, 11, 7];
        let bounds = CellBox::world(BOUNDS[0], BOUNDS[1]);
        let generator =
            Generator::new(&Recipe::default(), &catalog, 20_260_911, bounds, Level::new());
        let generator = generator.expect("the default recipe is valid");
        let mut land = Self {
            table: LightTable::new(&BlockTable::of(&catalog), &optics),
            chunks: site_chunks(1).map(|at| (at, generator.chunk(at))).collect(),
            masks: HashMap::new(),
            catalog,
            optics,
        };
        let mut random = fastrand::Rng::with_seed(1);
        for column in
            site_chunks(1).filter(|at| at.y == 0).flat_map(|at| std::iter::repeat_n(at, torches))
        {
            land.plant_torch(
                column.xz() * CHUNK + IVec2::new(random.i32(0..CHUNK), random.i32(0..CHUNK)),
            );
        }
        land.masks = land
            .chunks
            .iter()
            .map(|(&at, cells)| (at, ChunkMasks::new(Level::new(), cells, &land.table)))
            .collect();
        land
    }

    fn plant_torch(&mut self, place: IVec2) {
        let cells = (-CHUNK..BOUNDS[1]).rev().map(|y| IVec3::new(place.x, y, place.y));
        let Some(cell) = cells.take_while(|&cell| self.type_at(cell) == AIR).last() else { return };
        let chunk = self.chunks.get_mut(&chunk_of(cell)).expect("it was just read");
        let (row, x) = place_in_chunk(cell);
        let mut cells = chunk.row(row);
        cells[x] = Cell::full(self.optics.len() as TypeId);
        chunk.set_row(row, &cells);
    }

    pub fn type_at(&self, cell: IVec3) -> TypeId {
        self.chunks.get(&chunk_of(cell)).map_or(AIR, |chunk| chunk.get(cell).type_id())
    }

    /// Returns whether direct sky light reaches a cell.
    pub fn is_under_sky(&self, cell: IVec3) -> bool {
        (cell.y..BOUNDS[1]).all(|y| self.table.passes_direct_sky(self.type_at(cell.with_y(y))))
    }

    fn sky_above(&self, chunk: IVec3) -> SkyMask {
        let above = (chunk.y + 1..).map_while(|y| self.masks.get(&chunk.with_y(y)));
        above.fold(SkyMask::OPEN, |sky, masks| sky & masks.passes_sky())
    }

    /// Returns every chunk of the sites.
    pub fn samples(&self) -> Vec<Sample<'_>> {
        let sample = |chunk: IVec3| {
            let around = Vec::from_iter(CellBox::sized(chunk, IVec3::ONE).grown(1).iter());
            Sample {
                chunk,
                cells: &self.chunks[&chunk],
                masks: std::array::from_fn(|at| &self.masks[&around[at]]),
                sky: std::array::from_fn(|at| self.sky_above(around[18 + at])),
            }
        };
        site_chunks(0).map(sample).collect()
    }

    /// Returns the chunks in which direct sky light meets the ground.
    pub fn surface_samples(&self) -> Vec<Sample<'_>> {
        let mut samples = self.samples();
        samples.retain(|it| self.sky_above(it.chunk) != self.sky_above(it.chunk - IVec3::Y));
        samples
    }

    /// Returns a byte for each cell of each site, x fastest, then z, then y: air, opaque, leaves or a torch, from 0.
    pub fn cell_kinds(&self) -> Vec<u8> {
        let sites = (0..SITES).map(site).map(|it| CellBox::new(it.min * CHUNK, it.max * CHUNK));
        let kind = |cell| match self.catalog.get(self.type_at(cell)) {
            None => 0,
            Some(info) if info.is_shaped() => 3,
            Some(info) => 1 + u8::from(info.transparency != Transparency::Opaque),
        };
        sites.flat_map(CellBox::iter).map(kind).collect()
    }
}
