//! Where structures stand, and that they can be found without their cells.

use quarry_terrain::FoundFeature;

use super::*;

fn find(generator: &Generator, number: usize, cells: CellBox) -> Vec<FoundFeature> {
    generator.find_features(&[number], "", cells).unwrap()
}

fn area(x: i32, z: i32, side: i32) -> CellBox {
    CellBox::sized(IVec3::new(x, -3, z) * 32, IVec3::new(side, 8, side) * 32)
}

#[test]
fn huts_are_whole_dry_and_borne_and_are_just_where_they_are_found() {
    let trees = ScatterSettings { ground_types: Vec::new(), coverage: 1.0, ..Default::default() };
    let scatters = [trees, huts("hut"), huts("shed")].map(Stage::Scatter);
    let mut count = 0;
    for (seed, ground) in (0..8)
        .zip([biomes(), Recipe::default().stages.remove(0), formula(WAVES)].into_iter().cycle())
    {
        let generator = world(&[[ground, sea()].as_slice(), &scatters].concat(), seed);
        let whole = area(seed as i32 * 9, -3, 4);
        let found = [1, 2].map(|number| find(&generator, number, whole.grown(16))).concat();
        let chunks = generate(&generator, whole.chunks().iter());
        let type_at = |at| cell(&chunks, at).unwrap().type_id();
        let built = [cells_of(&chunks, "planks"), cells_of(&chunks, "glass")].concat();
        let volumes = found.iter().map(|it| it.cells.intersection(whole).volume());
        assert_eq!(built.len() as u64, volumes.sum::<u64>(), "they overlap, with seed {seed}");
        assert!(built.iter().all(|&at| found.iter().any(|it| it.cells.contains(at))));
        for hut in
            found.iter().filter(|it| it.cells.grown(1).intersection(whole) == it.cells.grown(1))
        {
            let front = [IVec3::NEG_Z, IVec3::NEG_X, IVec3::Z, IVec3::X][hut.turns];
            assert_eq!(type_at(hut.ground + front * 4 + IVec3::Y * HUT.y), id("glass"));
            for at in hut.cells.grown(1).iter() {
                assert!(![id("log"), id("leaves")].contains(&type_at(at)), "a tree at {at}");
                assert!(!liquid(&chunks, at).unwrap().is_wet(), "water at {at}");
            }
            for floor in hut.cells.iter().filter(|at| at.y == hut.cells.min.y) {
                let mut under = (1..).map(|down| type_at(floor - IVec3::Y * down));
                let depth = under.clone().take_while(|&it| it == id("basalt")).count();
                assert!(under.nth(depth) != Some(AIR) && depth < 9, "under {floor}");
            }
            count += 1;
        }
    }
    assert!(count > 60, "{count}");
}

#[test]
fn a_search_makes_no_cells_and_its_parts_add_up() {
    let generator = world(&everything(), 9);
    let whole = find(&generator, 0, area(-8, -8, 16));
    let corners = [[-8, -8], [0, -8], [-8, 0], [0, 0]];
    let parts = corners.map(|[x, z]| find(&generator, 0, area(x, z, 8))).concat();
    assert!(whole.len() > 50 && whole.len() == parts.len());
    assert!(parts.iter().all(|it| whole.contains(it)));
    assert!(generator.stage_runs().iter().all(|&runs| runs == 0));
    assert!(generator.find_features(&[0], "", CellBox::world(-96, 160)).is_err());
    assert!(generator.find_features(&[1], "", CellBox::world(-96, 160)).is_err());
}

#[test]
fn trees_are_found_at_their_trunks() {
    let generator = world(
        &Recipe::default().stages[..1]
            .iter()
            .cloned()
            .chain([Stage::Scatter(ScatterSettings::default())])
            .collect::<Vec<_>>(),
        4,
    );
    let chunks = generate(&generator, columns(0, 0, 5));
    let is_log = |at: IVec3| cell(&chunks, at).unwrap().type_id() == id("log");
    let mut feet = cells_of(&chunks, "log");
    feet.retain(|&at| cell(&chunks, at - IVec3::Y).unwrap().type_id() == id("grass"));
    let found = find(&generator, 0, area(0, 0, 5));
    assert!(found.len() > 10 && found.iter().all(|it| is_log(it.ground + IVec3::Y)));
    assert_eq!(found.len(), feet.len());
}

#[test]
fn houses_gather_around_a_well_and_face_it_and_ruins_are_buried() {
    let well = ScatterSettings { spacing: 200.0, ..huts("well") };
    let house = ScatterSettings { near_stage: "well".into(), near_distance: 40.0, ..huts("house") };
    let ruin = ScatterSettings { depth: 30.0, ..huts("ruin") };
    let generator = world(&on_flat([well, house, ruin].map(Stage::Scatter)).stages, 2);
    let wells = find(&generator, 0, area(-12, -12, 24));
    let houses = find(&generator, 1, area(-10, -10, 20));
    assert!(houses.len() > 4 * wells.len());
    for house in houses {
        let offsets = wells.iter().map(|well| well.ground - house.ground);
        let offset = offsets.min_by_key(|it| it.length_squared()).unwrap();
        let front = [IVec3::NEG_Z, IVec3::NEG_X, IVec3::Z, IVec3::X][house.turns];
        assert!(
            offset.length_squared() <= 40 * 40 && front.dot(offset) == offset.abs().max_element()
        );
    }
    let ruins = find(&generator, 2, area(0, 0, 2));
    assert!(!ruins.is_empty() && ruins.iter().all(|it| it.cells.min.y == -30));
}

#[test]
fn a_structure_stands_on_what_a_formula_leaves_of_a_hill() {
    let huts = Stage::Scatter(ScatterSettings { min_height: -90.0, ..huts("hut") });
    let stages = [biomes(), formula("distance = max(distance, y + 40)"), huts];
    let found = find(&world(&stages, 1), 0, area(0, 0, 2));
    assert!(!found.is_empty() && found.iter().all(|it| it.cells.min.y == -40));
}

#[test]
fn a_prefab_that_starts_high_in_its_box_gets_a_foundation() {
    let size = IVec3::new(1, 64, 1);
    let types = Vec::from_iter((0..64).map(|y| TypeId::from(y == 63)));
    let densities = types.iter().map(|&it| it as u8 * 255).collect();
    let array = CellArray { size, densities, types, ..Default::default() };
    let prefab = Some(Prefab::new(&array, vec!["planks".into()]));
    let recipe = on_flat([Stage::Scatter(ScatterSettings { prefab, ..huts("mast") })]);
    let chunks = generate(&world(&recipe.stages, 1), columns(0, 0, 1));
    let masts = cells_of(&chunks, "planks").len();
    assert!(masts > 0 && cells_of(&chunks, "basalt").len() == 48 * masts);
}

#[test]
fn the_names_that_near_stage_refers_to_are_part_of_a_recipe() {
    let recipe = |[first, second, third]: [&str; 3]| {
        let center = |name| ScatterSettings { spacing: 90.0, ..huts(name) };
        let house = ScatterSettings { near_stage: "well".into(), ..huts(third) };
        on_flat([center(first), center(second), house].map(Stage::Scatter))
    };
    assert!(recipe(["well", "tower", "house"]) == recipe(["well", "keep", "hut"]));
    assert!(recipe(["well", "tower", "house"]) != recipe(["tower", "well", "house"]));
}

#[test]
fn a_formula_that_adds_ground_elsewhere_moves_no_structure() {
    let ball = formula("distance = min(distance, length(x - 5000, y - 40, z) - 20)");
    let huts = Stage::Scatter(ScatterSettings { max_slope: 12.0, ..huts("hut") });
    let [with, without] =
        [vec![biomes(), ball, huts.clone()], vec![biomes(), huts]].map(|stages| {
            let cells = CellBox::new(IVec3::new(0, -96, 0), IVec3::splat(160));
            world(&stages, 1).find_features(&[0], "", cells).unwrap()
        });
    assert!(!with.is_empty() && with == without);
}
