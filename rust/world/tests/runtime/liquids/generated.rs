//! The water that a recipe makes, under the rules of flow.

use quarry_terrain::{Biome, BiomeSettings, CaveSettings, Stage, WaterSettings};
use quarry_voxel::Chunk;

use super::*;
use crate::blocks::BRICK;
use crate::rig::anchor;

/// Returns a world of seas, and of hills with rivers and lakes, all riddled with caves.
fn coast(seed: u64) -> Generator {
    let land = Biome { base_height: 30.0, hill_height: 60.0, ..Default::default() };
    let sea = Biome { humidity: 0.95, base_height: -20.0, ..Default::default() };
    let stages = vec![
        Stage::Biomes(BiomeSettings { biomes: vec![land, sea], ..Default::default() }),
        Stage::Caves(CaveSettings { tunnel_spacing: 40.0, ..Default::default() }),
        Stage::Water(WaterSettings { river_amount: 0.7, lake_amount: 1.0, ..Default::default() }),
    ];
    let bounds = CellBox::world(-96, 160);
    Generator::new(&Recipe { stages }, &catalog(WATER_PERIOD), seed, bounds, Level::new()).unwrap()
}

/// Returns the cells that pass a test, at most one in each chunk of a layer around the origin.
fn places(
    generator: &Generator,
    layer: i32,
    test: impl Fn(&Chunk, IVec3) -> bool,
) -> impl Iterator<Item = IVec3> {
    cells([-24, layer, -24], [48, 1, 48]).iter().filter_map(move |at| {
        let chunk = Some(generator.chunk(at)).filter(Chunk::has_liquid)?;
        CellBox::of_chunk(at).iter().find(|&cell| test(&chunk, cell))
    })
}

fn visit(seed: u64, at: IVec3) -> Rig {
    let mut rig = Rig::new(&Recipe::flat(0), &[anchor(at.x.into(), at.z.into(), 64.0)]);
    rig.world.restart(coast(seed));
    rig.settled()
}

#[test]
fn no_sea_river_or_lake_moves_when_it_is_woken() {
    let is_fall = |chunk: &Chunk, at| chunk.liquid(at).is_wet() && !chunk.liquid(at).is_source();
    for seed in 0..4 {
        let generator = coast(seed);
        let falls = Vec::from_iter(places(&generator, 0, is_fall).take(6));
        let wet = |layer| places(&generator, layer, |chunk, at| chunk.liquid(at).is_wet());
        assert!(falls.len() >= 3, "seed {seed}");
        for at in falls.into_iter().chain(wet(-1).take(1)).chain(wet(1).take(1)) {
            let mut rig = visit(seed, at);
            let around = CellBox::sized(at - 32, IVec3::splat(64));
            let before = rig.world.map_mut().export(around.min, around.size());
            rig.world.edit(Edit::ClearLiquids(around)).unwrap();
            let restored = rig.world.map().import(before, around.min).unwrap();
            rig.world.edit(Edit::SetCells(restored)).unwrap();
            assert!(rig.liquid_at(at).is_wet());
            assert_eq!(rig.flow_to_rest(), 0, "near {at}, with seed {seed}");
        }
    }
}

#[test]
fn a_canal_from_a_generated_sea_fills_and_stays_when_it_is_dammed() {
    let generator = coast(1);
    // Ground at the sea's surface, with twenty cells of water to its west.
    let is_shore = |chunk: &Chunk, at: IVec3| {
        let is_wet = |x| chunk.liquid(at - IVec3::X * x).is_wet();
        at.y == -1 && at.x & 31 > 20 && chunk.get(at).is_solid() && (1..20).all(is_wet)
    };
    let shore = places(&generator, -1, is_shore).next().unwrap();
    let mut rig = visit(1, shore);
    let canal = CellBox::sized(shore, IVec3::new(24, 1, 2));
    let lining = canal.grown(1);
    rig.set_box(CellBox::new(lining.min.with_x(shore.x), lining.max), BRICK);
    rig.set_box(canal, AIR);
    assert!(rig.flow_to_rest() > 0);
    rig.set_box(CellBox::sized(shore, IVec3::new(1, 1, 2)), BRICK);
    assert_eq!(rig.flow_to_rest(), 0);
    let dammed = CellBox::new(canal.min + IVec3::X, canal.max);
    assert!(rig.liquids_in(dammed).iter().all(|it| it.is_source()));
}
