//! What runs when, the two last steps, and recipes that are refused.

use quarry_terrain::{ScatterSettings, Script, SeamSettings};

use super::*;

#[test]
fn changing_the_ore_runs_it_and_what_follows_but_not_strata_or_caves() {
    let mut recipe = Recipe::default();
    let old = generator(&recipe, 1);
    generate(&old, columns(-9, -9, 18));
    let runs = old.stage_runs();
    recipe.stages[2] = Stage::Seams(SeamSettings { frequency: 3.0, ..Default::default() });
    let mut new = generator(&recipe, 1);
    new.inherit(&old);
    let cells = generate(&new, columns(-9, -9, 18));
    assert_eq!(new.stage_runs()[..2], runs[..2]);
    assert!(new.stage_runs()[2..].iter().all(|&runs| runs >= 18 * 18 * 8));
    assert!(cells == generate(&generator(&recipe, 1), columns(-9, -9, 18)));

    let mut reseeded = generator(&recipe, 2);
    reseeded.inherit(&new);
    assert_eq!(reseeded.stage_runs(), [0; 8]);
}

#[test]
fn kept_outputs_stay_within_their_bound() {
    let wide = generator(&Recipe::default(), 1);
    columns(0, 0, 30).for_each(|at| _ = wide.chunk(at));
    assert!((68 << 20..=70 << 20).contains(&wide.cached_bytes()));
}

#[test]
fn without_finished_outputs_little_is_kept_and_a_chunk_is_seldom_shaped_twice() {
    let lean = generator(&Recipe::default(), 1);
    let plain = generator(&Recipe::default(), 1);
    lean.keep_finished_outputs(false);
    assert!(generate(&lean, columns(0, 0, 16)) == generate(&plain, columns(0, 0, 16)));
    assert!(lean.stage_runs()[0] < plain.stage_runs()[0] * 9 / 8);
    let bytes = [lean.cached_bytes(), plain.cached_bytes()];
    assert!(2 * bytes[0] < bytes[1], "{bytes:?}");

    // Lone columns leave their neighbours unfinished.
    (1..80).flat_map(|at| columns(20 * at, 0, 1)).for_each(|at| _ = lean.chunk(at));
    assert!((28 << 20..=30 << 20).contains(&lean.cached_bytes()), "{}", lean.cached_bytes());
}

#[test]
fn a_scripts_output_is_kept_whatever_is_asked() {
    let script = Script::new(String::new(), |input| Some(input.cells.clone()));
    let scripted = generator(&on_flat([Stage::Script(script)]), 1);
    scripted.keep_finished_outputs(false);
    (0..2).for_each(|_| _ = scripted.chunk(IVec3::ZERO));
    assert_eq!(scripted.stage_runs().last(), Some(&1));
}

#[test]
fn a_sweep_gives_the_same_cells_and_keeps_little() {
    let plain = generator(&Recipe::default(), 1);
    let sweep = plain.sweep();
    assert!(generate(&sweep, columns(0, 0, 14)) == generate(&plain, columns(0, 0, 14)));
    assert!(sweep.cached_bytes() <= 6 << 20 && plain.cached_bytes() > 20 << 20);
}

#[test]
fn one_cold_read_generates_dozens_of_chunks_at_most() {
    for at in columns(3, 3, 1) {
        let cold = generator(&Recipe::default(), 1);
        cold.chunk(at);
        assert!(cold.stage_runs()[0] <= 36, "{:?}", cold.stage_runs());
    }
}

#[test]
fn a_script_sees_earlier_stages_and_cannot_follow_the_bedrock() {
    let invert = Script::new(String::new(), |input| {
        let brick = input.catalog.find("brick").unwrap();
        let other = |cell: Cell| Cell::full(if cell.is_solid() { 0 } else { brick });
        let row = |at| input.cells.row(at).map(other);
        (input.chunk.x == 0).then(|| {
            Chunk::from_rows(|at| (row(at).map(Cell::density), row(at).map(Cell::type_id)))
        })
    });
    let chunks = generate(&generator(&on_flat([Stage::Script(invert)]), 1), columns(0, 0, 2));
    let found = [[0, -96], [0, -95], [0, 0], [32, -1]]
        .map(|[x, y]| cell(&chunks, IVec3::new(x, y, 0)).unwrap().type_id());
    assert_eq!(found, ["bedrock", "air", "brick", "stone"].map(id));
}

#[test]
fn a_bad_recipe_is_refused_by_name() {
    let error = |recipe| try_generator(&recipe, 0, Level::new()).err().unwrap().to_string();
    let seams = |settings| on_flat([Stage::Seams(settings)]);
    assert_eq!(
        error(Recipe { stages: Vec::new() }),
        "the recipe has no enabled stages. Add one, such as a VoxelStageTerrain"
    );
    assert_eq!(
        error(shaped(TerrainSettings { hill_size: f32::NAN, ..Default::default() })),
        "in the terrain stage, hill_size is NaN, and must be from 16 to 65536"
    );
    assert!(
        error(seams(SeamSettings { frequency: 0.0, ..Default::default() }))
            .starts_with("in the seams stage of \"coal_ore\", frequency is 0,")
    );
    assert!(
        error(seams(SeamSettings { min_height: 200.0, ..Default::default() }))
            .contains("max_height is 96,")
    );
    for name in ["mithril", "air", ""] {
        let text = error(seams(SeamSettings { type_name: name.into(), ..Default::default() }));
        assert!(text.contains(&format!("type_name is \"{name}\"")));
    }
    let pair = [Stage::Scatter(ScatterSettings::default()), Stage::Seams(SeamSettings::default())];
    assert!(error(on_flat(pair.iter().cycle().take(8).cloned())).contains("next to each other"));
    assert!(error(on_flat(vec![pair[1].clone(); 64])).contains("65 enabled stages"));
}
