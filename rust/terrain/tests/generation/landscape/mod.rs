//! Biomes, water, roads and structures, alone and together.

mod biomes;
mod roads;
mod structures;
mod water;

use glam::IVec2;
use quarry_terrain::{
    Biome, BiomeSettings, CaveSettings, FormulaSettings, Prefab, RoadCurve, RoadSettings,
    ScatterSettings, StageName, WaterSettings,
};
use quarry_voxel::{AIR, CellArray, Kind, Liquid, Transparency, TypeInfo, simd};

use super::determinism::hash;
use super::*;

const HUT: IVec3 = IVec3::new(7, 5, 9);
/// Ground that is no height field: slopes that rise and fall through the sea.
const WAVES: &str = "distance = y - 4 - 12 * sin(x / 31) * cos(z / 43)";

fn catalog() -> Catalog {
    let liquid = |name: &str| TypeInfo {
        name: name.into(),
        kind: Kind::Liquid,
        transparency: Transparency::Blended,
        collidable: false,
        ..Default::default()
    };
    let types = Catalog::default().types().to_vec();
    Catalog::new([types, vec![liquid("water"), liquid("lava")]].concat()).unwrap()
}

fn try_world(stages: &[Stage], seed: u64, level: Level) -> Result<Generator, RecipeError> {
    let recipe = Recipe { stages: stages.into() };
    Generator::new(&recipe, &catalog(), seed, CellBox::world(-96, 160), level)
}

fn world(stages: &[Stage], seed: u64) -> Generator {
    try_world(stages, seed, Level::new()).unwrap()
}

fn biomes() -> Stage {
    let biome = |name: &str, [temperature, humidity]: [f32; 2], base_height, soil: &str| Biome {
        biome_name: name.into(),
        temperature,
        humidity,
        base_height,
        hill_height: 24.0,
        topsoil_type: soil.into(),
        ..Default::default()
    };
    let biomes = vec![
        biome("plains", [0.5, 0.5], 12.0, "grass"),
        biome("desert", [0.9, 0.2], 20.0, "clay"),
        Biome { mountain_height: 60.0, ..biome("peaks", [0.1, 0.2], 40.0, "snow") },
        biome("sea", [0.5, 0.95], -20.0, "gravel"),
    ];
    Stage::Biomes(BiomeSettings { biomes, ..Default::default() })
}

fn sea() -> Stage {
    Stage::Water(WaterSettings { river_amount: 0.7, lake_amount: 1.0, ..Default::default() })
}

fn caves() -> Stage {
    Stage::Caves(CaveSettings { tunnel_spacing: 40.0, ..Default::default() })
}

fn formula(text: &str) -> Stage {
    Stage::Formula(FormulaSettings { formula: text.into(), ..Default::default() })
}

/// Returns a road of brick through some points, in straight lines.
fn road(points: &[[f32; 3]]) -> Stage {
    let points = points.iter().map(|&point| [point, [0.0; 3], [0.0; 3]]).collect();
    let curve = RoadCurve { points, closed: false };
    Stage::Road(RoadSettings { curve, width: 6.0, type_name: "brick".into() })
}

/// Returns a stage of solid boxes of planks, with glass in the middle of the top of their -z sides.
fn huts(name: &str) -> ScatterSettings {
    let cells = CellBox::sized(IVec3::ZERO, HUT);
    let types = cells.iter().map(|at| if at == IVec3::new(3, 4, 0) { 2 } else { 1 }).collect();
    let densities = vec![255; cells.volume() as usize];
    let array = CellArray { size: HUT, densities, types, ..Default::default() };
    ScatterSettings {
        name: StageName(name.into()),
        prefab: Some(Prefab::new(&array, vec!["planks".into(), "glass".into()])),
        ground_types: Vec::new(),
        spacing: 16.0,
        coverage: 1.0,
        max_slope: 30.0,
        foundation_type: "basalt".into(),
        avoid_overlap: true,
        ..Default::default()
    }
}

fn everything() -> Vec<Stage> {
    let lava = WaterSettings {
        type_name: "lava".into(),
        sea_level: -70.0,
        floods_caves: true,
        ..Default::default()
    };
    let trees = ScatterSettings { biomes: vec!["plains".into()], ..Default::default() };
    let road = road(&[[-700.0, 9.0, -950.0], [2000.0, 20.0, 3000.0]]);
    let scatters = [huts("hut"), trees].map(Stage::Scatter);
    [biomes(), caves(), sea(), Stage::Water(lava), road].into_iter().chain(scatters).collect()
}

fn liquid(chunks: &Chunks, at: IVec3) -> Option<Liquid> {
    Some(chunks.get(&chunk_of(at))?.liquid(at))
}

/// Returns the highest solid cell at some x and z.
fn top(chunks: &Chunks, at: IVec2) -> IVec3 {
    let mut line = (-96..160).rev().map(|y| IVec3::new(at.x, y, at.y));
    line.find(|&at| cell(chunks, at).unwrap().is_solid()).unwrap()
}

fn square(first: IVec2, side: i32) -> impl Iterator<Item = IVec2> {
    (0..side * side).map(move |index| first + IVec2::new(index % side, index / side))
}

/// Saved worlds rely on this hash. See `GENERATOR_VERSION`.
#[test]
fn every_simd_level_gives_the_pinned_cells() {
    for level in simd::levels() {
        let generator = try_world(&everything(), 20_260_911, level).unwrap();
        assert_eq!(
            hash(&generator, scattered(12, 2)),
            0xbf106f04c11550ed,
            "at {}",
            simd::name(level)
        );
    }
}

#[test]
fn order_threads_sweeps_and_serde_change_nothing() {
    let chunks = Vec::from_iter(scattered(5, 2));
    let expected = generate(&world(&everything(), 7), chunks.iter().copied());
    let json = serde_json::to_string(&everything()).unwrap();
    let shared = world(&serde_json::from_str::<Vec<Stage>>(&json).unwrap(), 7);
    std::thread::scope(|scope| {
        for (seed, generator) in [(0, None), (1, None), (2, Some(shared.sweep()))] {
            let mut chunks = chunks.clone();
            let (shared, expected) = (&shared, &expected);
            fastrand::Rng::with_seed(seed).shuffle(&mut chunks);
            scope.spawn(move || {
                let generator = generator.as_ref().unwrap_or(shared);
                assert!(generate(generator, chunks.into_iter()) == *expected);
            });
        }
    });
}

#[test]
fn a_generator_that_inherits_from_one_without_some_stage_makes_its_own_cells() {
    let whole = everything();
    let expected = generate(&world(&whole, 7), scattered(3, 1));
    for missing in 1..whole.len() {
        let old = world(&[&whole[..missing], &whole[missing + 1..]].concat(), 7);
        generate(&old, scattered(3, 1));
        let mut new = world(&whole, 7);
        new.inherit(&old);
        assert!(generate(&new, scattered(3, 1)) == expected, "without stage {missing}");
    }
}

#[test]
fn nothing_is_above_a_ceiling_even_at_the_limits_of_the_world() {
    let generator = world(&everything(), 3);
    let limit = quarry_voxel::HORIZONTAL_LIMIT / 32;
    let places = scattered(6, 2).chain(columns(limit - 2, -limit, 2));
    for (at, chunk) in generate(&generator, places) {
        let ceiling = generator.ceiling(IVec2::new(at.x, at.z));
        let mut above = CellBox::of_chunk(at).iter().filter(|cell| cell.y >= ceiling);
        assert!(above.all(|it| !chunk.get(it).is_solid() && !chunk.liquid(it).is_wet()), "{at}");
    }
}

#[test]
fn each_mistake_is_named() {
    let near = ScatterSettings { near_stage: "well".into(), ..huts("hut") };
    let limited = ScatterSettings { biomes: vec!["dessert".into()], ..Default::default() };
    let far = ScatterSettings { near_stage: "hut".into(), near_distance: 256.0, ..huts("shed") };
    let close = ScatterSettings { spacing: 8.0, ..huts("hut") };
    let wine = WaterSettings { type_name: "wine".into(), ..Default::default() };
    for (stages, words) in [
        (vec![biomes(), biomes()], "more than one biomes stage"),
        (vec![biomes(), sea(), sea()], "more than one sea"),
        (vec![Stage::Biomes(BiomeSettings::default())], "biomes is empty"),
        (vec![biomes(), Stage::Scatter(limited)], "\"dessert\""),
        (vec![biomes(), Stage::Scatter(near)], "near_stage is \"well\""),
        (vec![biomes(), Stage::Scatter(close), Stage::Scatter(far)], "16 times the spacing"),
        (vec![biomes(), Stage::Water(wine)], "\"wine\""),
        (vec![biomes(), road(&[[0.0; 3]])], "fewer than two points"),
        (vec![biomes(), road(&[[0.0; 3], [f32::NAN; 3]])], "not finite"),
        (vec![biomes(), road(&[[-9e5, 0.0, 0.0], [9e5, 0.0, 0.0]])], "longer than"),
        (vec![biomes(), road(&[[0.0; 3], [9.0; 3]].repeat(4000))], "passes one place"),
    ] {
        let error = try_world(&stages, 0, Level::new()).err().expect(words).to_string();
        assert!(error.contains(words), "{error}");
    }
}
