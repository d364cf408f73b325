//! What must hold of generated cells, whatever the recipe.

use std::hash::{Hash, Hasher};

use glam::IVec3;
use quarry_terrain::{CaveSettings, Generator, Recipe, RecipeError, Stage, TerrainSettings};
use quarry_voxel::simd::{self, Level};
use quarry_voxel::{CHUNK, Catalog, Cell, CellBox, Chunk, HORIZONTAL_LIMIT, chunk_of};
use rustc_hash::FxHashMap;

fn try_generator(recipe: &Recipe, seed: u64, level: Level) -> Result<Generator, RecipeError> {
    Generator::new(recipe, &Catalog::default(), seed, CellBox::world(-96, 160), level)
}

fn generator(recipe: &Recipe, seed: u64) -> Generator {
    try_generator(recipe, seed, Level::new()).unwrap()
}

fn shaped(settings: TerrainSettings) -> Recipe {
    Recipe { stages: vec![Stage::Terrain(settings)] }
}

/// The chunks of `side` x `side` columns.
fn columns(x: i32, z: i32, side: i32) -> impl Iterator<Item = IVec3> {
    CellBox::sized(IVec3::new(x, -3, z), IVec3::new(side, 8, side)).iter()
}

/// Columns all over the map, so that plains and mountains are both among them.
fn scattered(count: i32, side: i32) -> impl Iterator<Item = IVec3> {
    (0..count).flat_map(move |i| columns(i * 7 - 20, i * i - 30, side))
}

fn generate(generator: &Generator, chunks: impl Iterator<Item = IVec3>) -> FxHashMap<IVec3, Chunk> {
    chunks.map(|chunk| (chunk, generator.chunk(chunk))).collect()
}

/// Each cell with the one after it along an axis, where both are in these chunks.
fn pairs(chunks: &FxHashMap<IVec3, Chunk>, axis: IVec3, mut visit: impl FnMut(IVec3, Cell, Cell)) {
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

/// FNV-1a, which unlike the standard hasher never changes.
struct Fnv(u64);

impl Hasher for Fnv {
    fn write(&mut self, bytes: &[u8]) {
        self.0 =
            bytes.iter().fold(self.0, |h, &b| (h ^ u64::from(b)).wrapping_mul(0x100_0000_01b3));
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

fn hash(generator: &Generator, chunks: impl Iterator<Item = IVec3>) -> u64 {
    let mut hasher = Fnv(0xcbf2_9ce4_8422_2325);
    chunks.for_each(|chunk| generator.chunk(chunk).hash(&mut hasher));
    hasher.finish()
}

#[test]
fn every_simd_level_gives_the_pinned_cells() {
    for level in simd::levels() {
        let generator = try_generator(&Recipe::default(), 20_260_911, level).unwrap();
        assert_eq!(
            hash(&generator, scattered(12, 1)),
            0x2c8ed7ad7d4e5cca,
            "at {}",
            simd::name(level)
        );
    }
}

#[test]
fn order_and_threads_change_nothing() {
    let chunks: Vec<_> = scattered(6, 2).collect();
    let expected = generate(&generator(&Recipe::default(), 7), chunks.iter().copied());
    let shared = generator(&Recipe::default(), 7);
    std::thread::scope(|scope| {
        for seed in 0..4 {
            let (mut chunks, shared, expected) = (chunks.clone(), &shared, &expected);
            fastrand::Rng::with_seed(seed).shuffle(&mut chunks);
            scope.spawn(move || assert!(generate(shared, chunks.into_iter()) == *expected));
        }
    });
}

#[test]
fn each_bit_of_the_seed_matters() {
    let seeds = (0..64).map(|bit| 1 << bit).chain([0, u64::MAX]);
    let mut hashes: Vec<_> =
        seeds.map(|seed| hash(&generator(&Recipe::default(), seed), columns(0, 0, 1))).collect();
    hashes.sort_unstable();
    hashes.dedup();
    assert_eq!(hashes.len(), 66);
}

#[test]
fn density_is_a_ramp_with_no_seams_even_at_the_limit() {
    let limit = HORIZONTAL_LIMIT / CHUNK;
    let places = scattered(40, 2).chain(columns(limit - 2, -limit, 2));
    let chunks = generate(&generator(&Recipe::default(), 20_260_911), places);
    for axis in IVec3::AXES {
        let mut on_ramp = 0;
        pairs(&chunks, axis, |at, cell, next| {
            on_ramp += u32::from(!matches!(cell.density(), 0 | 255));
            let step = cell.density().abs_diff(next.density());
            assert!(step <= 96 || at.y == -96, "{cell:?} at {at} is beside {next:?}");
        });
        assert!(on_ramp > 100_000);
    }
}

#[test]
fn types_and_densities_agree_and_every_layer_appears() {
    let catalog = Catalog::default();
    let mut seen = vec![false; catalog.types().len() + 1];
    for chunk in generate(&generator(&Recipe::default(), 20_260_911), scattered(60, 1)).values() {
        for row in 0..quarry_voxel::ROWS {
            for (density, type_id) in chunk.densities(row).into_iter().zip(chunk.types(row)) {
                assert_eq!(density >= 128, type_id != 0);
                seen[usize::from(type_id)] = true;
            }
        }
    }
    for name in ["bedrock", "stone", "dirt", "grass", "sand", "snow", "sandstone", "slate"] {
        assert!(seen[usize::from(catalog.find(name).unwrap())], "there is no {name}");
    }
}

#[test]
fn overhangs_caves_and_terraces_each_follow_their_setting() {
    let count = |recipe: Recipe, wanted: fn(Cell, Cell) -> bool, axis| {
        let mut count = 0;
        let chunks = generate(&generator(&recipe, 3), scattered(16, 1));
        pairs(&chunks, axis, |_, cell, next| count += u32::from(wanted(cell, next)));
        count
    };
    let ceilings =
        |recipe| count(recipe, |below, above| !below.is_solid() && above.is_solid(), IVec3::Y);
    let plain = TerrainSettings { overhang: 0.0, terrace_strength: 0.0, ..Default::default() };
    assert_eq!(ceilings(shaped(plain.clone())), 0);
    assert!(ceilings(shaped(TerrainSettings { overhang: 24.0, ..plain.clone() })) > 20);
    let mut hollow = shaped(plain.clone());
    hollow.stages.push(Stage::Caves(CaveSettings::default()));
    assert!(ceilings(hollow) > 1000);

    let on_a_ledge = |terrace_strength| {
        let settings = TerrainSettings { terrace_strength, ..plain.clone() };
        let chunks = generate(&generator(&shaped(settings), 3), scattered(16, 1));
        let mut count = 0;
        pairs(&chunks, IVec3::Y, |at, below, above| {
            count += u32::from(below.is_solid() && !above.is_solid() && (at.y + 1) % 14 == 0);
        });
        count
    };
    assert!(on_a_ledge(1.0) > 2 * on_a_ledge(0.0));
}

#[test]
fn flat_ground_is_stone_on_bedrock_within_any_heights() {
    let catalog = Catalog::default();
    for (height, bottom, top) in [(0, -96, 160), (-7, -45, 3), (500, -5, 41), (-200, -32, 1)] {
        let bounds = CellBox::world(bottom, top);
        let flat =
            Generator::new(&Recipe::flat(height), &catalog, 1, bounds, Level::new()).unwrap();
        for cell in (bottom..top + 40).map(|y| IVec3::new(y * 3, y, -y)) {
            let name = if cell.y < height.min(top) { "stone" } else { "air" };
            let expected = catalog.find(if cell.y == bottom { "bedrock" } else { name });
            assert_eq!(Some(flat.chunk(chunk_of(cell)).get(cell).type_id()), expected, "at {cell}");
        }
    }
}

#[test]
fn ground_does_not_repeat_with_the_noise() {
    let settings =
        TerrainSettings { hill_size: 32.0, mountain_height: 0.0, warp: 0.0, ..Default::default() };
    let hills = generator(&shaped(settings), 1);
    assert_ne!(hash(&hills, columns(0, 0, 1)), hash(&hills, columns(256, 0, 1)));
}

#[test]
fn a_bad_recipe_is_refused_by_name() {
    let error = |recipe| try_generator(&recipe, 0, Level::new()).err().unwrap().to_string();
    assert_eq!(error(Recipe { stages: Vec::new() }), "the recipe has no enabled stages");
    assert_eq!(
        error(shaped(TerrainSettings { hill_size: f32::NAN, ..Default::default() })),
        "hill_size is NaN, and must be from 16 to 65536"
    );
}
