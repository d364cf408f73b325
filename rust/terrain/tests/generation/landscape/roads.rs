//! What a road does to the land along its curve.

use super::*;

#[test]
fn a_road_is_clear_and_borne_all_along_its_curve_on_any_ground() {
    let trees = Stage::Scatter(ScatterSettings {
        ground_types: Vec::new(),
        coverage: 1.0,
        ..Default::default()
    });
    let rising = road(&[[0.0, 4.0, 16.0], [320.0, 20.0, 16.0]]);
    let hills = TerrainSettings { overhang: 0.0, ..Default::default() };
    for ground in [Stage::Terrain(hills), formula(WAVES)] {
        let stages = [ground, rising.clone(), trees.clone(), Stage::Scatter(huts("hut"))];
        let places = || (0..10).flat_map(|x| columns(x, 0, 1));
        let chunks = generate(&world(&stages, 4), places());
        let before = generate(&world(&stages[..1], 4), places());
        let mut changes = Vec::new();
        for at in (0..320).flat_map(|x| (13..19).map(move |z| IVec2::new(x, z))) {
            let surface = top(&chunks, at);
            let height = 4.0 + (at.x as f32 + 0.5) / 20.0;
            assert!((surface.y as f32 + 1.0 - height).abs() <= 0.51, "{surface}");
            assert_eq!(cell(&chunks, surface).unwrap().type_id(), id("brick"));
            let is_solid = |y| cell(&chunks, surface.with_y(y)).unwrap().is_solid();
            assert!((-20..surface.y).all(is_solid), "under {surface}");
            changes.push(surface.y - top(&before, at).y);
        }
        assert!(changes.iter().any(|&it| it < -3) && changes.iter().any(|&it| it > 3));
        assert!(cells_of(&chunks, "brick").iter().all(|at| (13..19).contains(&at.z)));
    }
}

#[test]
fn a_road_bridges_rivers_and_dams_none() {
    let crossing = road(&[[-1280.0, 30.0, 16.0], [1280.0, 30.0, 16.0]]);
    let [with, without] =
        [3, 2].map(|count| world(&[biomes(), sea(), crossing.clone()][..count], 1));
    let mut bridged = 0;
    for column in -40..40 {
        let [with, without] = [&with, &without].map(|it| generate(it, columns(column, 0, 1)));
        for at in (0..32 * 24).map(|it| IVec3::new(column * 32 + it % 32, it / 32, 16)) {
            if liquid(&without, at).unwrap().is_wet() {
                assert_eq!(liquid(&with, at), liquid(&without, at), "{at}");
                assert_eq!(cell(&with, at.with_y(29)).unwrap().type_id(), id("brick"));
                bridged += 1;
            }
        }
    }
    assert!(bridged > 20, "{bridged}");
}

#[test]
fn a_structure_that_others_gather_around_moves_out_of_the_way_of_a_road() {
    let wells = Stage::Scatter(ScatterSettings { spacing: 200.0, ..huts("well") });
    let square = CellBox::new(IVec3::new(0, -9, 0), IVec3::new(200, 9, 200));
    let well = |roads: Vec<Stage>| {
        let generator = world(&on_flat(roads.into_iter().chain([wells.clone()])).stages, 1);
        generator.find_features(&[0], "", square).unwrap()[0].ground
    };
    let z = well(Vec::new()).z;
    let moved = well(vec![road(&[[0.0, 0.0, z as f32], [200.0, 0.0, z as f32]])]);
    assert!((8..=24).contains(&(moved.z - z).abs()), "{moved}");
}
