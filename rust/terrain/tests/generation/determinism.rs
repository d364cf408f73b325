//! Cells depend on the seed, the recipe and their position, and on nothing else.

use std::hash::{Hash, Hasher};

use quarry_terrain::{Blueprint, GENERATOR_VERSION, Raster, Samples, Script};
use quarry_voxel::{HORIZONTAL_LIMIT, simd};

use super::*;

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

pub fn hash(generator: &Generator, chunks: impl Iterator<Item = IVec3>) -> u64 {
    let mut hasher = Fnv(0xcbf2_9ce4_8422_2325);
    chunks.for_each(|chunk| generator.chunk(chunk).hash(&mut hasher));
    hasher.finish()
}

/// Saved worlds rely on this hash. See `GENERATOR_VERSION`.
#[test]
fn every_simd_level_gives_the_pinned_cells() {
    for level in simd::levels() {
        let generator = try_generator(&Recipe::default(), 20_260_911, level).unwrap();
        assert_eq!(
            hash(&generator, scattered(12, 1)),
            0x16c0c5ee77604f79,
            "at {}",
            simd::name(level)
        );
    }
}

#[test]
fn a_blueprint_has_the_current_version_and_an_unknown_one_is_refused() {
    let catalog = Catalog::default();
    let current = Blueprint::new(&Recipe::default(), &catalog, 1);
    assert_eq!(current.generator_version, GENERATOR_VERSION);
    let error = |generator_version| {
        let blueprint = Blueprint { generator_version, ..current.clone() };
        Generator::from_blueprint(blueprint, &catalog, CellBox::world(0, 32), Level::new()).err()
    };
    for released in 1..=GENERATOR_VERSION {
        assert_eq!(error(released), None);
    }
    for unknown in [0, GENERATOR_VERSION + 1] {
        assert_eq!(error(unknown), Some(RecipeError::UnknownVersion(unknown)));
        assert_ne!(Blueprint { generator_version: unknown, ..current.clone() }, current);
    }
}

#[test]
fn order_and_threads_change_nothing() {
    let chunks: Vec<_> = scattered(6, 2).collect();
    let expected = generate(&generator(&Recipe::default(), 7), chunks.iter().copied());
    let shared = generator(&Recipe::default(), 7);
    std::thread::scope(|scope| {
        for seed in 0..4 {
            let mut chunks = chunks.clone();
            let shared = &shared;
            let expected = &expected;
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
fn ground_does_not_repeat_with_the_noise() {
    let settings =
        TerrainSettings { hill_size: 32.0, mountain_height: 0.0, warp: 0.0, ..Default::default() };
    let hills = generator(&shaped(settings), 1);
    assert_ne!(hash(&hills, columns(0, 0, 1)), hash(&hills, columns(256, 0, 1)));
    let limit = HORIZONTAL_LIMIT / 32;
    assert_ne!(hash(&hills, columns(limit - 1, 0, 1)), hash(&hills, columns(limit - 257, 0, 1)));
}

#[test]
fn the_size_of_the_world_only_clips() {
    let small = CellBox::new(IVec3::new(-45, -7, -3), IVec3::new(45, 41, 4));
    for seed in 0..6 {
        let clipped =
            Generator::new(&Recipe::default(), &Catalog::default(), seed, small, Level::new());
        let ours = generate(&clipped.unwrap(), small.chunks().iter());
        let whole = generate(&generator(&Recipe::default(), seed), small.chunks().iter());
        assert!(small.iter().all(|at| at.y == -7 || cell(&ours, at) == cell(&whole, at)));
    }
}

#[test]
fn a_recipe_survives_serde() {
    let mut recipe = Recipe::default();
    let height_map = Some(Raster::new(2, Samples::Words(vec![0, 9, 65_535, 700])));
    recipe.stages[0] = Stage::Terrain(TerrainSettings { height_map, ..Default::default() });
    let copy = |recipe: &Recipe| {
        serde_json::from_str::<Recipe>(&serde_json::to_string(recipe).unwrap()).unwrap()
    };
    assert_eq!(copy(&recipe), recipe);

    recipe.stages.push(Stage::Script(Script::new("roads.gd".into(), |_| None)));
    let error = try_generator(&copy(&recipe), 0, Level::new()).err();
    assert_eq!(error, Some(RecipeError::NoScript("roads.gd".into())));
}
