//! Erosion and splat maps, and what a recipe with formulas or scripts says of itself.

use glam::IVec2;
use quarry_terrain::{FormulaSettings, Raster, Samples, ScatterSettings, Script, ScriptTraits};
use quarry_voxel::{HORIZONTAL_LIMIT, simd};

use super::*;

/// Returns a plane that rises along x by `slope`, for 128 cells to either side of the origin.
fn hillside(slope: f32, erosion: f32) -> TerrainSettings {
    let Stage::Terrain(flat) = Recipe::flat(0).stages.remove(0) else { unreachable!() };
    TerrainSettings {
        height_map: Some(Raster::new(2, Samples::Floats(vec![-slope, slope]))),
        height_map_height: 128.0,
        height_map_scale: 256.0,
        erosion,
        ..flat
    }
}

fn formula(text: &str) -> Stage {
    Stage::Formula(FormulaSettings { formula: text.into(), ..Default::default() })
}

/// Returns how far erosion has lowered 64 x 256 cells of a hillside, as `[z][x]`.
fn cuts(slope: f32, erosion: f32) -> Vec<Vec<f32>> {
    let [plain, eroded] = [0.0, erosion].map(|it| generator(&shaped(hillside(slope, it)), 3));
    let cut = |x: i32, z: i32| {
        let column = IVec2::new(x, z).div_euclid(IVec2::splat(32));
        let height = |it: &Generator| {
            it.height_field(column).unwrap()[z.rem_euclid(32) as usize][x.rem_euclid(32) as usize]
        };
        height(&plain) - height(&eroded)
    };
    (-128..128).map(|z| (-32..32).map(|x| cut(x, z)).collect()).collect()
}

#[test]
fn gullies_run_down_slopes_with_no_seams_and_spare_level_ground() {
    let steep = cuts(0.7, 1.0);
    let all = || steep.iter().flatten().copied();
    assert!(all().all(|cut| (-0.5..30.0).contains(&cut)));
    assert!(all().any(|cut| cut > 15.0) && all().any(|cut| cut < 6.0));
    let down = steep.iter().flat_map(|row| row.windows(2).map(|it| (it[0] - it[1]).abs()));
    let across = all().zip(all().skip(64)).map(|(near, far)| (near - far).abs());
    assert!(across.clone().sum::<f32>() > 1.5 * down.clone().sum::<f32>());
    assert!(across.chain(down).all(|step| step < 3.5));
    assert!(cuts(0.0, 1.0).iter().flatten().all(|&cut| cut == 0.0));
    let sum = |cuts: &[Vec<f32>]| cuts.iter().flatten().sum::<f32>();
    assert!((0.2..0.3).contains(&(sum(&cuts(0.7, 0.25)) / sum(&steep))));
}

/// Saved worlds rely on this hash. See `GENERATOR_VERSION`.
#[test]
fn every_simd_level_gives_the_pinned_cells_of_erosion_and_a_splat_map() {
    let splat_map = [[255, 0, 0, 90], [0, 255, 0, 80]];
    let recipe = shaped(TerrainSettings {
        erosion: 0.8,
        splat_map: splat_map.map(|it| Raster::new(2, Samples::Bytes(it.into()))).into(),
        splat_types: vec!["clay".into(), "snow".into()],
        ..Default::default()
    });
    for level in simd::levels() {
        let generator = try_generator(&recipe, 5, level).unwrap();
        let chunks = scattered(8, 1).chain(columns(HORIZONTAL_LIMIT / 32 - 1, -9, 1));
        assert_eq!(
            determinism::hash(&generator, chunks),
            7_900_915_618_910_215_226,
            "at {}",
            simd::name(level)
        );
    }
}

#[test]
fn a_splat_map_covers_the_surface_of_any_slope_and_changes_no_density() {
    for slope in [0.0, 0.6, 4.0] {
        let plain = hillside(slope, 0.0);
        let splat_map = vec![Raster::new(1, Samples::Bytes(vec![255]))];
        let painted =
            TerrainSettings { splat_map, splat_types: vec!["clay".into()], ..plain.clone() };
        let [plain, painted] =
            [plain, painted].map(|it| generate(&generator(&shaped(it), 0), columns(0, 0, 1)));
        pairs(&painted, IVec3::Y, |at, below, above| {
            assert_eq!(below.density(), cell(&plain, at).unwrap().density());
            assert!(!below.is_solid() || above.is_solid() || below.type_id() == id("clay"), "{at}");
        });
        let depth = |at: &IVec3| slope * at.x as f32 - at.y as f32;
        assert!(cells_of(&painted, "clay").iter().all(|at| depth(at) < 3.0 + slope));
    }
}

#[test]
fn trees_stand_on_a_formulas_ground_and_its_overview_is_near_its_cells() {
    let hills = formula("distance = y - 20 * sin(x / 30) - z / 9\ntype = 'grass'");
    let trees = Stage::Scatter(ScatterSettings::default());
    let world = generator(&Recipe { stages: vec![hills, trees] }, 1);
    let height = |x: i32, z: i32| 20.0 * ((x as f32 + 0.5) / 30.0).sin() + (z as f32 + 0.5) / 9.0;
    let logs = cells_of(&generate(&world, columns(0, 0, 6)), "log");
    assert!(logs.len() > 20);
    assert!(logs.iter().all(|at| (-3.0..20.0).contains(&(at.y as f32 - height(at.x, at.z)))));
    let overview = world.overview(quarry_terrain::OverviewRequest {
        first: IVec2::ZERO,
        spacing: 16,
        detail: None,
    });
    for (z, x) in (0..32).zip((0..32).rev()) {
        let ground = overview.points[(z * 32 + x) as usize].ground;
        assert!((ground.height - height(x * 16 + 8, z * 16 + 8)).abs() < 1.0);
        assert_eq!(ground.type_id, id("grass"));
    }
}

#[test]
fn only_ground_that_would_have_ended_counts_as_cut_off() {
    for (stage, is_cut_off) in [
        (formula("distance = y - 200"), true),
        (formula("distance = y - 150"), false),
        (formula("distance = sin(x) + sin(y)"), false),
        (Recipe::flat(200).stages.remove(0), true),
        (Recipe::flat(160).stages.remove(0), false),
    ] {
        let world = generator(&Recipe { stages: vec![stage.clone()] }, 0);
        generate(&world, columns(0, 0, 1));
        assert_eq!(world.has_cut_off_ground(), is_cut_off, "{stage:?}");
    }
}

#[test]
fn a_chunk_is_stored_if_an_unrepeatable_script_can_reach_it() {
    let stored = |is_repeatable, later: &[Stage]| {
        let mut script = Script::new("stage.gd".into(), |input| Some(input.cells));
        script.traits = ScriptTraits { heights: Some(40..50), is_repeatable, ..Default::default() };
        let world =
            generator(&on_flat([Stage::Script(script)].into_iter().chain(later.to_vec())), 0);
        Vec::from_iter((-3..5).filter(|&y| world.must_store(IVec3::Y * y)))
    };
    assert_eq!(stored(true, &[]), [0; 0]);
    assert_eq!(stored(false, &[]), [1]);
    let with_trees = stored(false, &[Stage::Scatter(ScatterSettings::default())]);
    assert!(with_trees.contains(&2) && !with_trees.contains(&-3), "{with_trees:?}");
}
