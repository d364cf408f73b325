//! The kernel part of `cargo xtask bench liquid`: springs open over terraces, and close again.
//! Luanti's mod builds the same site. The last line is the report, as JSON.

use std::time::Duration;

use cpu_time::ThreadTime;
use glam::{DVec3, IVec3};
use quarry_light::Optics;
use quarry_mesh::MeshView;
use quarry_terrain::{Generator, Recipe};
use quarry_voxel::simd::Level;
use quarry_voxel::{AIR, Catalog, CellBox, Edit, Kind, Liquid, Transparency, TypeId, TypeInfo};
use quarry_world::{Frame, Interest, SimulationStep, Staged, World};
use serde_json::json;

const SITE: CellBox = CellBox { min: IVec3::ZERO, max: IVec3::new(160, 16, 160) };
const STONE: TypeId = 2;
const RUNS: usize = 9;
const STEP: SimulationStep = SimulationStep { seconds: 0.25, distance: 256.0, tick_interval: 0.0 };

struct Unseen;

impl Staged for Unseen {
    fn stage(_: MeshView) -> Self {
        Self
    }
}

fn is_stone(cell: IVec3) -> bool {
    cell.y < (cell.x / 5 + cell.z / 7) % 6
}

fn is_spring(cell: IVec3) -> bool {
    let is_inland = |at: i32| (32..128).contains(&at) && at % 9 == 0;
    cell.y == 15 && is_inland(cell.x) && is_inland(cell.z)
}

/// Returns the generator of a plain, and the id of its water.
fn plain() -> (Generator, TypeId) {
    let mut types = Catalog::default().types().to_vec();
    types.push(TypeInfo {
        name: "water".into(),
        kind: Kind::Liquid,
        transparency: Transparency::Blended,
        ..Default::default()
    });
    let water = types.len() as TypeId;
    let catalog = Catalog::new(types).expect("the names differ");
    let generator =
        Generator::new(&Recipe::flat(0), &catalog, 1, CellBox::world(-96, 160), Level::new());
    (generator.expect("the defaults are valid"), water)
}

/// Runs steps, frames and all their jobs on this thread, until the world has settled.
fn settle(world: &mut World<Unseen>) {
    world.simulate(STEP);
    while !world.is_settled() {
        let budget = Duration::from_millis(2);
        world.update(Frame { clock: &|| Duration::ZERO, budget, on_event: &mut |_| {} });
        while world.run_next_job() {}
        world.simulate(STEP);
    }
}

/// Returns the median CPU time for each changed cell in microseconds, and how many cells change in a run.
fn measure(mut world: World<Unseen>, water: TypeId) -> (f64, u64) {
    let types = SITE.iter().map(|cell| if is_stone(cell) { STONE } else { AIR }).collect();
    let edit =
        Edit::SetTypes { from: SITE.min, size: SITE.size(), types, orientations: Vec::new() };
    world.apply(&edit).expect("it is small");
    world.set_interests(&[Interest::Anchor { center: DVec3::new(80.0, 8.0, 80.0), radius: 160.0 }]);
    settle(&mut world);
    let springs = Vec::from_iter(SITE.iter().filter(|&cell| is_spring(cell)));
    let mut run = || {
        let start = ThreadTime::now();
        for liquid in [Liquid::source(water), Liquid::DRY] {
            springs.iter().for_each(|&at| _ = world.apply(&Edit::SetLiquid { at, liquid }));
            settle(&mut world);
        }
        start.elapsed().as_secs_f64()
    };
    let mut times = Vec::from_iter((0..RUNS).map(|_| run()));
    times.sort_by(f64::total_cmp);
    let cells = world.stats().flowed_cells / RUNS as u64;
    assert!(cells > 10_000, "hardly anything flowed");
    (times[RUNS / 2] * 1e6 / cells as f64, cells)
}

fn main() {
    let water = plain().1;
    let mut lit = World::new(plain().0);
    lit.set_light(true, &vec![Optics::PLAIN; water.into()].into());
    let (usec, cells) = measure(World::without_view(plain().0), water);
    let meshed_usec = measure(World::new(plain().0), water).0;
    let lit_usec = measure(lit, water).0;
    println!("CPU time for each of {cells} changed cells, median of {RUNS} runs");
    println!("  Flow, as on a server: {usec:.3} us");
    println!("  With meshes: {meshed_usec:.3} us");
    println!("  With meshes and voxel light: {lit_usec:.3} us");
    println!(
        "{}",
        json!({"name": "liquid", "cells": cells, "usec": usec, "meshed_usec": meshed_usec, "lit_usec": lit_usec})
    );
}
