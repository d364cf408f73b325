//! Where generated water stands, and that nothing lets it out.

use std::collections::HashSet;

use glam::Vec3Swizzles;

use super::*;

const SIDEWAYS: [IVec3; 4] = [IVec3::X, IVec3::NEG_X, IVec3::Z, IVec3::NEG_Z];

fn wet_cells(chunks: &Chunks) -> impl Iterator<Item = (IVec3, Liquid)> {
    let wet = chunks.iter().filter(|(_, chunk)| chunk.has_liquid());
    wet.flat_map(|(&at, chunk)| CellBox::of_chunk(at).iter().map(|it| (it, chunk.liquid(it))))
        .filter(|(_, liquid)| liquid.is_wet())
}

/// Returns the columns of chunks around the origin that have water at least this high.
fn columns_wet_at(generator: &Generator, height: i32) -> impl Iterator<Item = IVec2> {
    square(IVec2::splat(-20), 40).filter(move |&at| {
        let chunk = IVec3::new(at.x, height.div_euclid(32), at.y);
        let chunks = generate(generator, [chunk].into_iter());
        wet_cells(&chunks).any(|(cell, _)| cell.y >= height)
    })
}

/// Returns how many cells are wet. It panics if any has dry air below it, or a source has beside it.
fn count_held_water(chunks: &Chunks) -> usize {
    let is_open = |at| cell(chunks, at).is_some_and(|it| !it.is_solid());
    let is_dry_air = |at| is_open(at) && liquid(chunks, at) == Some(Liquid::DRY);
    let check = |&(at, own): &(IVec3, Liquid)| {
        assert!(is_open(at) && !is_dry_air(at - IVec3::Y), "under {at}");
        assert!(!own.is_source() || !SIDEWAYS.iter().any(|&it| is_dry_air(at + it)), "beside {at}");
    };
    wet_cells(chunks).inspect(check).count()
}

#[test]
fn no_water_touches_a_cave_or_dry_air_beside_it() {
    for seed in 0..4 {
        let generator = world(&everything(), seed);
        let rivers = columns_wet_at(&generator, 3).step_by(5).take(8);
        let places = rivers.flat_map(|at| columns(at.x, at.y, 2)).chain(scattered(4, 2));
        assert!(count_held_water(&generate(&generator, places)) > 5000, "seed {seed}");
    }
}

#[test]
fn the_ground_of_a_formula_holds_a_sea_and_has_beaches() {
    // The sea is listed first, and still runs last.
    let chunks = generate(&world(&[sea(), formula(WAVES), caves()], 1), columns(-3, -2, 4));
    assert!(count_held_water(&chunks) > 5000);
    assert_eq!(wet_cells(&chunks).map(|(at, _)| at.y).max(), Some(-1));
    let sand = cells_of(&chunks, "sand");
    assert!(sand.iter().any(|at| at.y == 1) && sand.iter().all(|at| at.y < 2));
}

#[test]
fn lava_fills_every_hollow_below_its_level() {
    let chunks = generate(&world(&everything(), 2), scattered(6, 1));
    let source = Liquid::source(catalog().find("lava").unwrap());
    let mut filled = 0;
    for (&at, chunk) in &chunks {
        for at in CellBox::of_chunk(at).iter().filter(|&at| !chunk.get(at).is_solid()) {
            assert_eq!(chunk.liquid(at) == source, at.y < -70, "{at}");
            filled += usize::from(at.y < -70);
        }
    }
    assert!(filled > 1000);
}

#[test]
fn every_river_runs_down_to_the_sea() {
    let rivers = WaterSettings { lake_amount: 0.0, ..Default::default() };
    for seed in 0..3 {
        let generator = world(&[biomes(), Stage::Water(rivers.clone())], seed);
        let rivers = Vec::from_iter(columns_wet_at(&generator, 4).step_by(7).take(3));
        assert_eq!(rivers.len(), 3);
        for column in rivers {
            let mut chunks = generate(&generator, columns(column.x, column.y, 1));
            let (spring, _) = wet_cells(&chunks).max_by_key(|(at, _)| (at.y, at.x, at.z)).unwrap();
            let mut seen = HashSet::from([spring]);
            let mut open = vec![spring];
            let is_in_sea = |at: IVec3| at.y < -8 && generator.biome_name(at.xz()) == Some("sea");
            // Water below the sea's level is joined in every direction.
            while let Some(at) = open.pop().filter(|&at| !is_in_sea(at)) {
                let up = (at.y < -1).then_some(IVec3::Y);
                let around = up.into_iter().chain(SIDEWAYS).chain([IVec3::NEG_Y]).map(|it| at + it);
                for next in around {
                    let chunk = chunk_of(next);
                    let cells = chunks.entry(chunk).or_insert_with(|| generator.chunk(chunk));
                    if cells.liquid(next).is_wet() && seen.insert(next) {
                        open.push(next);
                    }
                }
            }
            assert!(seen.into_iter().any(is_in_sea), "from {spring}, with seed {seed}");
        }
    }
}

#[test]
fn lakes_need_no_sea() {
    let lakes = WaterSettings { sea_level: -90.0, lake_amount: 1.0, ..Default::default() };
    let generator = world(&[biomes(), caves(), Stage::Water(lakes)], 1);
    let places = columns_wet_at(&generator, 0).take(4).flat_map(|at| columns(at.x, at.y, 2));
    assert!(count_held_water(&generate(&generator, places)) > 1000);
}

#[test]
fn trees_keep_out_of_the_water_whatever_stage_follows_them() {
    let trees = ScatterSettings { ground_types: Vec::new(), coverage: 1.0, ..Default::default() };
    for last in
        [formula("distance = max(distance, y - 99)"), formula("type = 'brick' if y > 20 else type")]
    {
        let stages = [formula(WAVES), sea(), Stage::Scatter(trees.clone()), last];
        let trunks = cells_of(&generate(&world(&stages, 1), columns(-3, -2, 3)), "log");
        assert!(trunks.len() > 50 && trunks.iter().all(|at| !(-8..0).contains(&at.y)));
    }
}
