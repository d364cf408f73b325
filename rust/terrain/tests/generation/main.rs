//! What must hold of generated cells.

mod determinism;
mod features;
mod ground;
mod height_files;
mod landscape;
mod maps;
mod pipeline;
#[path = "../reference/mod.rs"]
mod reference;

use glam::IVec3;
use quarry_terrain::{Generator, Recipe, RecipeError, Stage, TerrainSettings};
use quarry_voxel::simd::Level;
use quarry_voxel::{Catalog, Cell, CellBox, Chunk, TypeId, chunk_of};
use rustc_hash::FxHashMap;

type Chunks = FxHashMap<IVec3, Chunk>;

fn id(name: &str) -> TypeId {
    Catalog::default().find(name).unwrap()
}

fn cell(chunks: &Chunks, at: IVec3) -> Option<Cell> {
    Some(chunks.get(&chunk_of(at))?.get(at))
}

/// Returns every cell of some chunks that is of a type.
fn cells_of(chunks: &Chunks, name: &str) -> Vec<IVec3> {
    let type_id = id(name);
    let within = |(&at, chunk): (&IVec3, &Chunk)| {
        CellBox::of_chunk(at)
            .iter()
            .filter(|&c| chunk.get(c).type_id() == type_id)
            .collect::<Vec<_>>()
    };
    chunks.iter().flat_map(within).collect()
}

/// Returns a recipe of level stone below y = 0, followed by `stages`.
fn on_flat(stages: impl IntoIterator<Item = Stage>) -> Recipe {
    Recipe { stages: Recipe::flat(0).stages.into_iter().chain(stages).collect() }
}

fn try_generator(recipe: &Recipe, seed: u64, level: Level) -> Result<Generator, RecipeError> {
    Generator::new(recipe, &Catalog::default(), seed, CellBox::world(-96, 160), level)
}

fn generator(recipe: &Recipe, seed: u64) -> Generator {
    try_generator(recipe, seed, Level::new()).unwrap()
}

fn shaped(settings: TerrainSettings) -> Recipe {
    Recipe { stages: vec![Stage::Terrain(settings)] }
}

/// Returns the chunks of `side` x `side` columns.
fn columns(x: i32, z: i32, side: i32) -> impl Iterator<Item = IVec3> {
    CellBox::sized(IVec3::new(x, -3, z), IVec3::new(side, 8, side)).iter()
}

/// Returns columns all over the map, so that plains and mountains are both among them.
fn scattered(count: i32, side: i32) -> impl Iterator<Item = IVec3> {
    (0..count).flat_map(move |i| columns(i * 7 - 20, i * i - 30, side))
}

fn generate(generator: &Generator, chunks: impl Iterator<Item = IVec3>) -> Chunks {
    chunks.map(|chunk| (chunk, generator.chunk(chunk))).collect()
}

/// Visits each cell with the next one along an axis, where both are in `chunks`.
fn pairs(chunks: &Chunks, axis: IVec3, mut visit: impl FnMut(IVec3, Cell, Cell)) {
    for (&at, chunk) in chunks {
        let next = chunks.get(&(at + axis));
        for cell in CellBox::of_chunk(at).iter() {
            let other = if chunk_of(cell + axis) == at { Some(chunk) } else { next };
            if let Some(other) = other {
                visit(cell, chunk.get(cell), other.get(cell + axis));
            }
        }
    }
}
