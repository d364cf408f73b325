//! The simulation part of `cargo xtask bench shapes`: falling blocks and random ticks, with no meshing.
//! The last line is the report, as JSON.

use std::time::Duration;

use cpu_time::ThreadTime;
use glam::{DVec3, IVec3};
use quarry_mesh::MeshView;
use quarry_terrain::{Generator, Recipe};
use quarry_voxel::simd::Level;
use quarry_voxel::{AIR, Catalog, CellBox, Edit};
use quarry_world::{Frame, Interest, SimulationStep, Staged, World};
use serde_json::{Value, json};

const DISTANCE: f64 = 64.0;
const FRAME_SECONDS: f64 = 1.0 / 60.0;

struct Unseen;

impl Staged for Unseen {
    fn stage(_: MeshView) -> Self {
        Self
    }
}

/// Returns the default landscape, in which sand falls and grass ticks.
fn new_world() -> World<Unseen> {
    let mut types = Catalog::default().types().to_vec();
    for info in &mut types {
        info.falls = info.name == "sand";
        info.random_ticks = info.name == "grass";
    }
    let catalog = Catalog::new(types).expect("the names differ");
    let bounds = CellBox::world(-96, 256);
    let generator = Generator::new(&Recipe::default(), &catalog, 20_260_911, bounds, Level::new());
    World::new(generator.expect("the defaults are valid"))
}

/// Moves the anchor, and runs frames and their jobs until all is shown. That leaves the caches cold.
fn show(world: &mut World<Unseen>, center: DVec3) {
    world.set_interests(&[Interest::Anchor { center, radius: 128.0 }]);
    world.simulate(SimulationStep::default());
    while !world.is_settled() {
        let budget = Duration::from_millis(2);
        world.update(Frame { clock: &|| Duration::ZERO, budget, on_event: &mut |_| {} });
        while world.run_next_job() {}
    }
}

fn summary(name: &str, mut times: Vec<f64>) -> Value {
    times.sort_by(f64::total_cmp);
    let [median, p99] = [50, 99].map(|percent| times[times.len() * percent / 100]);
    let mean = times.iter().sum::<f64>() / times.len() as f64;
    println!("{name:56}{median:8.1}{mean:8.1}{p99:8.1}");
    json!({"name": name, "median_usec": median, "mean_usec": mean, "p99_usec": p99})
}

/// Drops 1,000 blocks of sand in a box that lies across chunks, and times each tick of their fall.
fn falling(name: &str, size: IVec3, spacing: i32) -> Value {
    let mut world = new_world();
    let sand = world.map().generator().catalog().find("sand").expect("it is built in");
    let cells = CellBox::sized(IVec3::new(-5, 220, -5), size * spacing);
    let is_sand = |cell: IVec3| (cell - cells.min) % spacing == IVec3::ZERO;
    let types = cells.iter().map(|cell| if is_sand(cell) { sand } else { AIR }).collect();
    let edit =
        Edit::SetTypes { from: cells.min, size: cells.size(), types, orientations: Vec::new() };
    world.apply(&edit).expect("it is small");
    let tick = |_| {
        show(&mut world, DVec3::Y * 190.0);
        let start = ThreadTime::now();
        let step = SimulationStep { seconds: 0.1, distance: 2.0 * DISTANCE, tick_interval: 0.0 };
        assert!(!world.simulate(step).changed.is_empty(), "the sand has landed");
        start.elapsed().as_secs_f64() * 1e6
    };
    summary(name, (0..100).map(tick).collect())
}

/// Times the random ticks of each frame of a minute, while the anchor moves at some cells a second.
fn ticks(name: &str, tick_interval: f64, speed: f64) -> Value {
    let mut world = new_world();
    let mut ticked = 0;
    let frame = |number: i32| {
        show(&mut world, DVec3::new(f64::from(number) * FRAME_SECONDS * speed, 20.0, 0.0));
        let start = ThreadTime::now();
        let step = SimulationStep { seconds: FRAME_SECONDS, distance: DISTANCE, tick_interval };
        ticked += world.simulate(step).ticked.values().map(Vec::len).sum::<usize>();
        start.elapsed().as_secs_f64() * 1e6
    };
    let times = (0..3600).map(frame).collect();
    summary(&format!("{name}: {:.0} a frame", ticked as f64 / 3600.0), times)
}

fn main() {
    println!("{:56}{:>8}{:>8}{:>8}", "CPU time in us", "median", "mean", "p99");
    let falling = [
        falling("A tick of 1,000 falling blocks, as a cube", IVec3::splat(10), 1),
        falling("A tick of 1,000 falling blocks, as a sheet", IVec3::new(40, 1, 25), 1),
        falling("A tick of 1,000 falling blocks, all apart", IVec3::splat(10), 2),
    ];
    let ticks = [
        ticks("Random ticks of all grass, standing", 60.0, 0.0),
        ticks("The same, running at 10 m/s", 60.0, 10.0),
        ticks("The same, standing, every 2 s", 2.0, 0.0),
    ];
    println!("{}", json!({"name": "behaviors", "falling": falling, "ticks": ticks}));
}
