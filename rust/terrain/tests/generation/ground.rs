//! The terrain and caves stages.

use quarry_terrain::{CaveSettings, Raster, Samples, Stratum};
use quarry_voxel::{CHUNK, HORIZONTAL_LIMIT, Kind};

use super::*;

fn flat() -> TerrainSettings {
    let Stage::Terrain(settings) = Recipe::flat(0).stages.remove(0) else { unreachable!() };
    settings
}

fn top(chunks: &Chunks, x: i32, z: i32) -> i32 {
    (-96..160).rfind(|&y| cell(chunks, IVec3::new(x, y, z)).unwrap().is_solid()).unwrap()
}

#[test]
fn it_agrees_with_plain_noise_sampled_at_every_cell() {
    let bare = generator(&Recipe { stages: Recipe::default().stages[..2].into() }, 5);
    let mut plain = reference::Reference::new(&bare);
    for at in scattered(8, 1).filter(|at| at.y > -3) {
        let share = reference::agreement(&plain.chunk(at), &bare.chunk(at));
        assert!(share > 0.93, "{share} of chunk {at} agrees");
    }
}

/// Fails where two face neighbours differ by more than 96, bedrock and construction aside.
fn assert_ramps(recipe: &Recipe, places: impl Iterator<Item = IVec3>) {
    let chunks = generate(&generator(recipe, 20_260_911), places);
    let catalog = Catalog::default();
    let is_built =
        |cell: Cell| catalog.get(cell.type_id()).is_some_and(|t| t.kind == Kind::Construction);
    for axis in IVec3::AXES {
        let mut on_ramp = 0;
        pairs(&chunks, axis, |at, cell, next| {
            on_ramp += u32::from(!matches!(cell.density(), 0 | 255));
            let is_gentle = cell.density().abs_diff(next.density()) <= 96;
            assert!(
                is_gentle || at.y == -96 || is_built(cell) || is_built(next),
                "{cell:?} at {at} is beside {next:?}"
            );
        });
        assert!(on_ramp > 4000);
    }
}

#[test]
fn density_is_a_ramp_after_every_stage_even_at_the_limit() {
    let limit = HORIZONTAL_LIMIT / CHUNK;
    let stages = Recipe::default().stages;
    for count in 1..=stages.len() {
        let places = scattered(if count == stages.len() { 40 } else { 8 }, 2);
        assert_ramps(
            &Recipe { stages: stages[..count].into() },
            places.chain(columns(limit - 2, -limit, 2)),
        );
    }
}

#[test]
fn density_is_a_ramp_at_sheer_drops_and_in_features_of_soil() {
    let mut random = fastrand::Rng::with_seed(1);
    let height_map =
        Some(Raster::new(64, Samples::Words((0..64 * 64).map(|_| random.u16(..)).collect())));
    assert_ramps(
        &shaped(TerrainSettings { height_map, overhang: 32.0, ..flat() }),
        columns(-1, -1, 2),
    );
    let jagged = TerrainSettings {
        hill_size: 16.0,
        terrace_strength: 1.0,
        overhang: 32.0,
        ..Default::default()
    };
    assert_ramps(&shaped(jagged), columns(-1, -1, 2));
    for mut stage in Recipe::default().stages {
        if let Stage::Scatter(scatter) = &mut stage {
            scatter.type_name = "clay".into();
            scatter.leaf_type = "sand".into();
            scatter.ground_types = vec![];
            scatter.min_height = 0.0;
            scatter.coverage = 1.0;
            scatter.size = 24.0;
            assert_ramps(&on_flat([stage]), columns(-1, -1, 3));
        }
    }
}

#[test]
fn types_and_densities_agree_and_every_natural_type_appears() {
    let catalog = Catalog::default();
    let mut seen = vec![false; catalog.types().len() + 1];
    for chunk in generate(&generator(&Recipe::default(), 20_260_911), scattered(150, 1)).values() {
        for row in 0..quarry_voxel::ROWS {
            for (density, type_id) in chunk.densities(row).into_iter().zip(chunk.types(row)) {
                assert_eq!(density >= 128, type_id != 0);
                seen[usize::from(type_id)] = true;
            }
        }
    }
    let unseen = catalog.types().iter().zip(&seen[1..]).filter(|(_, seen)| !**seen);
    assert_eq!(
        unseen
            .map(|(info, _)| &info.name)
            .filter(|name| !name.starts_with("color_"))
            .collect::<Vec<_>>(),
        ["brick", "planks", "glass"]
    );
}

#[test]
fn soil_follows_the_surface_by_depth() {
    for (base_height, names) in [
        (33.0, "grass dirt dirt dirt gravel gravel stone"),
        (-30.0, "sand sand sand sand gravel gravel stone"),
        (140.0, "snow gravel gravel gravel gravel gravel stone"),
    ] {
        let level = TerrainSettings {
            base_height,
            hill_height: 0.0,
            mountain_height: 0.0,
            cliff_height: 0.0,
            terrace_strength: 0.0,
            strata: vec![],
            ..Default::default()
        };
        let chunks = generate(&generator(&shaped(level), 1), columns(0, 0, 1));
        let found = (1..8).map(|depth| {
            cell(&chunks, IVec3::new(5, base_height as i32 - depth, 9)).unwrap().type_id()
        });
        assert_eq!(found.collect::<Vec<_>>(), names.split(' ').map(id).collect::<Vec<_>>());
    }
}

#[test]
fn a_stratum_keeps_its_height_under_any_surface_and_pinches_out() {
    let strata = vec![Stratum {
        type_name: "clay".into(),
        height: -64.0,
        thickness: 3.0,
        thickness_variation: 12.0,
    }];
    let clay = |settings| {
        let recipe = shaped(TerrainSettings { strata: strata.clone(), ..settings });
        let mut cells = cells_of(
            &generate(&generator(&recipe, 2), scattered(40, 1).filter(|at| at.y < -1)),
            "clay",
        );
        cells.sort_by_key(|at| (at.x, at.z, at.y));
        cells
    };
    let cells = clay(flat());
    assert!(cells == clay(TerrainSettings { overhang: 0.0, ..Default::default() }));
    let cell_columns: Vec<_> = cells.chunk_by(|a, b| (a.x, a.z) == (b.x, b.z)).collect();
    assert!(
        (20 * 1024..38 * 1024).contains(&cell_columns.len()),
        "it is in {} shafts",
        cell_columns.len()
    );
    assert!(cell_columns.iter().any(|cell_column| cell_column.len() > 6));
    let bottoms = || cell_columns.iter().map(|cell_column| cell_column[0].y);
    assert!(
        bottoms().all(|y| (y + 64).abs() <= 12) && bottoms().max() > bottoms().min().map(|y| y + 5)
    );
}

#[test]
fn a_height_map_is_centred_blended_and_runs_on() {
    let height_map = Some(Raster::new(2, Samples::Words(vec![0, 65_535, 0, 0])));
    let settings =
        TerrainSettings { height_map, height_map_height: 40.0, height_map_scale: 21.0, ..flat() };
    let chunks = generate(&generator(&shaped(settings), 1), columns(-1, -1, 2));
    let heights =
        [(-11, -11), (10, -11), (31, -32), (10, 10), (3, -11)].map(|(x, z)| top(&chunks, x, z) + 1);
    assert_eq!(heights, [0, 40, 40, 0, 27]);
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
            count += u32::from(below.is_solid() && !above.is_solid() && (at.y + 1) % 18 == 0);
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
