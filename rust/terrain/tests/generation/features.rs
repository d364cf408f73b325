//! The seams and scatter stages.

use quarry_terrain::{Feature, ScatterSettings, Script, SeamSettings};

use super::*;

fn forest(feature: Feature) -> Stage {
    Stage::Scatter(ScatterSettings {
        feature,
        ground_types: vec![],
        coverage: 1.0,
        min_height: -90.0,
        ..Default::default()
    })
}

/// Returns the share of some cells that have another of them next along an axis: at chunk borders,
/// and elsewhere. Features that stopped at borders would make the first far lower.
fn continuity(cells: &[IVec3], axis: usize) -> [f64; 2] {
    let all: rustc_hash::FxHashSet<_> = cells.iter().collect();
    [true, false].map(|at_border| {
        let inner = cells
            .iter()
            .filter(|at| at[axis] != 63 && at[axis] != -1 && (at[axis] & 31 == 31) == at_border);
        let goes_on: Vec<_> = inner.map(|at| all.contains(&(at + IVec3::AXES[axis]))).collect();
        goes_on.iter().filter(|&&yes| yes).count() as f64 / goes_on.len() as f64
    })
}

#[test]
fn seams_cross_borders_and_change_only_their_hosts() {
    let seams = SeamSettings { frequency: 12.0, ..Default::default() };
    let chunks = generate(&generator(&on_flat([Stage::Seams(seams)]), 4), columns(-3, -3, 5));
    let ore = cells_of(&chunks, "coal_ore");
    for [at_borders, elsewhere] in [0, 1, 2].map(|axis| continuity(&ore, axis)) {
        assert!((at_borders - elsewhere).abs() < 0.1, "{at_borders} against {elsewhere}");
    }

    let stages = Recipe::default().stages;
    let [before, after] = [2, 3]
        .map(|n| generate(&generator(&Recipe { stages: stages[..n].into() }, 4), scattered(12, 1)));
    let hosts: Vec<_> = SeamSettings::default().host_types.iter().map(|name| id(name)).collect();
    let mut changed = 0;
    for at in before.keys().flat_map(|&chunk| CellBox::of_chunk(chunk).iter()) {
        let old = cell(&before, at).unwrap();
        let new = cell(&after, at).unwrap();
        changed += u32::from(old != new);
        assert!(
            old == new
                || (hosts.contains(&old.type_id())
                    && new == Cell::new(old.density(), id("coal_ore")))
        );
    }
    assert!(changed > 1000);
}

#[test]
fn seams_keep_to_their_heights_and_frequency() {
    let ore = |frequency| {
        let seams =
            SeamSettings { frequency, min_height: -60.0, max_height: -40.0, ..Default::default() };
        cells_of(
            &generate(&generator(&on_flat([Stage::Seams(seams)]), 4), columns(0, 0, 8)),
            "coal_ore",
        )
    };
    let few = ore(0.5);
    let many = ore(2.0);
    assert!(many.iter().all(|at| (-73..=-27).contains(&at.y)));
    assert!((2.5..6.0).contains(&(many.len() as f64 / few.len() as f64)));
}

#[test]
fn crowns_cross_borders() {
    for feature in [Feature::Tree, Feature::Conifer] {
        let mut recipe = Recipe::flat(25);
        recipe.stages.push(forest(feature));
        let leaves = cells_of(&generate(&generator(&recipe, 4), columns(-5, -5, 7)), "leaves");
        for [at_borders, elsewhere] in [0, 2].map(|axis| continuity(&leaves, axis)) {
            assert!((at_borders - elsewhere).abs() < 0.1, "{at_borders} against {elsewhere}");
        }
        assert!([31, 32].iter().all(|&y| leaves.iter().any(|at| at.y == y)));
    }
}

#[test]
fn every_trunk_stands_on_the_ground_that_caves_and_scripts_left() {
    // This takes away every third chunk's ground.
    let pits = Script::new(String::new(), |input| {
        (input.chunk.x % 3 == 0).then(|| Chunk::filled(Cell::EMPTY))
    });
    let mut stages = Recipe::default().stages[..2].to_vec();
    stages.push(Stage::Script(pits));
    let bare = generate(&generator(&Recipe { stages: stages.clone() }, 8), scattered(10, 2));
    stages.push(forest(Feature::Tree));
    let with_trees = generate(&generator(&Recipe { stages }, 8), scattered(10, 2));
    let logs = cells_of(&with_trees, "log");
    assert!(logs.len() > 1000);
    for at in logs {
        let below = at - IVec3::Y;
        assert!(!cell(&bare, at).unwrap().is_solid(), "a log replaced ground at {at}");
        let is_held = cell(&bare, below).unwrap().is_solid()
            || cell(&with_trees, below).unwrap().type_id() == id("log");
        assert!(is_held, "a log floats at {at}");
    }
}

#[test]
fn coverage_runs_from_none_to_all() {
    let trees = |coverage| {
        let scatter = ScatterSettings {
            ground_types: vec![],
            coverage,
            patch_size: 32.0,
            ..Default::default()
        };
        let chunks = generate(
            &generator(&on_flat([Stage::Scatter(scatter)]), 1),
            columns(0, 0, 10).filter(|at| at.y == 0),
        );
        cells_of(&chunks, "log").iter().filter(|at| at.y == 0).count()
    };
    assert_eq!([trees(0.0), trees(1.0)], [0, 40 * 40]);
    assert!((0.2..0.4).contains(&(trees(0.3) as f64 / 1600.0)), "{}", trees(0.3));
}

#[test]
fn scattered_models_stand_whole_across_chunks_and_face_four_ways() {
    // A mast with a gold foot, and a beam at its top whose far end is coal.
    let types =
        [(1, "brick"), (2, "gold_ore"), (3, "coal_ore")].map(|(index, name)| (index, name.into()));
    let index_at = |cell: IVec3| match cell.to_array() {
        [32, 0, 0] => 2,
        [0, 63, 0] => 3,
        [32, _, 0] | [_, 63, 0] => 1,
        _ => 0,
    };
    let model =
        Some(quarry_terrain::ScatterModel::new(IVec3::new(64, 64, 1), types.into(), index_at));
    let settings = ScatterSettings {
        model,
        ground_types: vec![],
        spacing: 150.0,
        coverage: 1.0,
        ..Default::default()
    };
    let generator = generator(&on_flat([Stage::Scatter(settings)]), 7);
    let area = CellBox::new(IVec3::new(-12, 0, -12), IVec3::new(12, 2, 12));
    let chunks: Chunks = area.iter().map(|at| (at, Chunk::clone(&generator.chunk(at)))).collect();
    let feet =
        cells_of(&chunks, "gold_ore").into_iter().filter(|foot| foot.abs().max_element() < 11 * 32);
    let mut ways = std::collections::BTreeSet::new();
    for foot in feet {
        let is = |offset: IVec3, name| cell(&chunks, foot + offset).unwrap().type_id() == id(name);
        let ends = [IVec3::X, IVec3::Z, -IVec3::X, -IVec3::Z];
        let way = ends.into_iter().find(|way| is((way * 32).with_y(63), "coal_ore")).unwrap();
        assert!(foot.y == 0 && (1..64).all(|y| is(IVec3::Y * y, "brick")));
        assert!((-31..32).all(|along| is((way * along).with_y(63), "brick")));
        ways.insert(way.to_array());
    }
    assert_eq!(ways.len(), 4);
}
