//! Where biomes are, how they meet, and which stages read them.

use std::collections::BTreeSet;

use glam::Vec3Swizzles;
use quarry_terrain::SeamSettings;

use super::*;

/// Returns the columns of chunks along x that hold a border between two biomes.
fn borders(generator: &Generator) -> impl Iterator<Item = IVec2> {
    let name = |column: IVec2| generator.biome_name(column * 32);
    (0..).map(|x| IVec2::new(x, 0)).filter(move |&at| name(at) != name(at + IVec2::X))
}

#[test]
fn every_biome_occurs_with_every_seed() {
    for seed in 0..20 {
        let generator = world(&[biomes()], seed);
        let places = square(IVec2::splat(-16), 32).map(|at| at * 128);
        let names = BTreeSet::from_iter(places.filter_map(|at| generator.biome_name(at)));
        assert_eq!(Vec::from_iter(names), ["desert", "peaks", "plains", "sea"], "seed {seed}");
    }
}

#[test]
fn borders_have_no_walls_and_their_soils_mingle() {
    let generator = world(&[biomes()], 5);
    let mut strays = 0;
    for column in borders(&generator).take(12) {
        let heights = [column, column + IVec2::X].map(|at| generator.height_field(at).unwrap());
        for (west, east) in heights[0].into_iter().zip(heights[1]) {
            let row = [west, east].concat();
            assert!(row.windows(2).all(|pair| (pair[0] - pair[1]).abs() < 3.0), "{column}");
        }
        let chunks = generate(&generator, columns(column.x, column.y, 1));
        strays += square(column * 32, 32)
            .filter(|&at| cell(&chunks, top(&chunks, at)).unwrap().type_id() == id("grass"))
            .filter(|&at| generator.biome_name(at) != Some("plains"))
            .count();
    }
    assert!((20..1500).contains(&strays), "{strays} cells of grass outside the plains");
}

#[test]
fn a_formula_scatter_and_seams_see_the_biomes_that_the_world_reports() {
    let plains = vec![String::from("plains")];
    let stages = [
        biomes(),
        formula("type = 'brick' if biome == 'plains' and y > -61 and y < -60 else type"),
        Stage::Seams(SeamSettings { biomes: plains.clone(), frequency: 4.0, ..Default::default() }),
        Stage::Scatter(ScatterSettings { biomes: plains, coverage: 1.0, ..Default::default() }),
    ];
    let generator = world(&stages, 5);
    let places = borders(&generator).take(8).flat_map(|at| columns(at.x, at.y, 1));
    let chunks = generate(&generator, places);
    let is_plains = |at: IVec3| generator.biome_name(at.xz()) == Some("plains");
    let layer = chunks.keys().flat_map(|&at| CellBox::of_chunk(at).iter()).filter(|at| at.y == -61);
    for at in layer {
        let type_id = cell(&chunks, at).unwrap().type_id();
        assert!(type_id == id("coal_ore") || (type_id == id("brick")) == is_plains(at), "{at}");
    }
    let trunks = cells_of(&chunks, "log");
    assert!(!trunks.is_empty() && trunks.into_iter().all(is_plains));
    // A seam that starts in a biome may reach out of it.
    let ore = cells_of(&chunks, "coal_ore");
    let is_near = |at: IVec3| {
        square(IVec2::splat(-4), 9).any(|it| is_plains(at + IVec3::new(it.x, 0, it.y) * 8))
    };
    assert!(!ore.is_empty() && ore.into_iter().step_by(16).all(is_near));
}
