//! `cargo xtask bench flock`: a step and its transforms, beside a plain scalar version with a grid.
//! The last line is the report, as JSON.

#[path = "../tests/reference/mod.rs"]
mod reference;

use std::hint::black_box;
use std::time::Instant;

use cpu_time::ThreadTime;
use glam::{IVec3, Vec3};
use quarry_flock::{FLOATS_PER_AGENT, Flock, Settings, StepEnvironment};
use quarry_voxel::simd::{self, Level};
use serde_json::{Value, json};

const SEED: u64 = 20_260_911;
/// Enough for flocks to form.
const WARM_STEPS: usize = 600;
const ROUNDS: usize = 41;

/// The scalar baseline: a counting sort of indices into cells of the radius, and one agent at a
/// time.
#[derive(Default)]
struct Baseline {
    state: [Vec<Vec3>; 2],
    next: [Vec<Vec3>; 2],
    starts: Vec<usize>,
    order: Vec<usize>,
    transforms: Vec<[f32; FLOATS_PER_AGENT]>,
}

impl Baseline {
    /// Takes a step, and returns the seconds of CPU time that it took.
    fn timed_step(&mut self, settings: &Settings) -> f64 {
        let start = ThreadTime::now();
        black_box(self).step(settings);
        start.elapsed().as_secs_f64()
    }

    fn step(&mut self, settings: &Settings) {
        let Self { state: [positions, velocities], next, starts, order, transforms } = self;
        let size = (settings.size / settings.perception_radius).as_ivec3() + 1;
        let cell_of =
            |point: Vec3| ((point + settings.size / 2.0) / settings.perception_radius).as_ivec3();
        let number = |cell: IVec3| ((cell.y * size.z + cell.z) * size.x + cell.x) as usize;
        starts.clear();
        starts.resize(size.element_product() as usize + 2, 0);
        positions.iter().for_each(|&point| starts[number(cell_of(point)) + 2] += 1);
        (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
        order.resize(positions.len(), 0);
        for (agent, &point) in positions.iter().enumerate() {
            let start = &mut starts[number(cell_of(point)) + 1];
            order[*start] = agent;
            *start += 1;
        }
        transforms.resize(positions.len(), [0.0; FLOATS_PER_AGENT]);
        next.iter_mut().for_each(|part| part.resize(positions.len(), Vec3::ZERO));
        // In the grid's order, which is kinder to the cache and to the branch predictor.
        for &agent in order.iter() {
            let cell = cell_of(positions[agent]);
            let low = (cell - 1).max(IVec3::ZERO);
            let high = (cell + 1).min(size - 1);
            let rows = (low.y..high.y + 1).flat_map(|y| (low.z..high.z + 1).map(move |z| (y, z)));
            let candidates = rows.flat_map(|(y, z)| {
                let [first, last] = [low.x, high.x].map(|x| number(IVec3::new(x, y, z)));
                order[starts[first]..starts[last + 1]].iter().copied()
            });
            let (position, velocity, _) =
                reference::step(agent, candidates, positions, velocities, settings, None);
            next[0][agent] = position;
            next[1][agent] = velocity;
            transforms[agent] = reference::transform(position, velocity);
        }
        std::mem::swap(&mut self.state, next);
    }
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2] * 1e3
}

/// Times both implementations. On one thread, both take each step from the same state, and are
/// timed by CPU time. With more threads the flock is timed by the wall clock, over consecutive
/// steps, and the baseline runs afterwards.
fn measure(name: &str, count: usize, settings: &Settings, threads: usize) -> Value {
    let mut flock = Flock::default();
    let mut baseline = Baseline::default();
    let mut transforms = vec![0.0; count * FLOATS_PER_AGENT];
    flock.resize(count, SEED, settings).expect("the settings are valid");
    flock.set_threads(threads);
    let step = |flock: &mut Flock| {
        flock.step(settings, StepEnvironment::default()).expect("it is not crowded")
    };
    (0..WARM_STEPS).for_each(|_| step(&mut flock));
    let mut ours = Vec::new();
    let mut theirs = Vec::new();
    let mut neighbors = 0.0;
    for _ in 0..ROUNDS {
        baseline.state = [flock.positions(), flock.velocities()];
        let clock = Instant::now();
        let cpu = ThreadTime::now();
        step(&mut flock);
        flock.write_transforms(0.0, settings.size, black_box(&mut transforms));
        ours.push(if threads == 1 { cpu.elapsed() } else { clock.elapsed() }.as_secs_f64());
        neighbors += flock.mean_neighbors() / ROUNDS as f64;
        if threads == 1 {
            theirs.push(baseline.timed_step(settings));
            let pairs = baseline
                .state
                .iter()
                .flatten()
                .zip([flock.positions(), flock.velocities()].concat());
            assert!(
                pairs.into_iter().all(|(theirs, ours)| theirs.distance(ours) < 1e-3),
                "the sides differ"
            );
        }
    }
    theirs.resize_with(ROUNDS, || baseline.timed_step(settings));
    let ours = median(ours);
    let theirs = median(theirs);
    println!(
        "{name:28}{threads:>8}{neighbors:>12.1}{ours:>10.2}{theirs:>10.2}{:>8.1}",
        theirs / ours
    );
    json!({
        "name": name, "count": count, "threads": threads, "mean_neighbors": neighbors,
        "msec": ours, "plain_msec": theirs, "ratio": theirs / ours,
    })
}

fn main() {
    let usual = Settings::default();
    let level = simd::name(Level::new());
    let large = Settings { size: usual.size * 10_f32.cbrt(), ..usual };
    let clumped = Settings { separation_weight: 0.5, cohesion_weight: 8.0, ..usual };
    println!(
        "{level}, ms for a step and its transforms, median of {ROUNDS}. The plain version has one thread."
    );
    println!(
        "{:28}{:>8}{:>12}{:>10}{:>10}{:>8}",
        "", "threads", "neighbours", "quarry", "plain", "ratio"
    );
    let cases = [
        measure("10,000", 10_000, &usual, 1),
        measure("100,000 at that density", 100_000, &large, 1),
        measure("the same", 100_000, &large, 2),
        measure("10,000, tightly clumped", 10_000, &clumped, 1),
    ];
    let ratio = &cases[0]["ratio"];
    let neighbors = &cases[0]["mean_neighbors"];
    println!(
        "{}",
        json!({"name": "flock", "ratio": ratio, "mean_neighbors": neighbors, "simd": level, "cases": cases})
    );
}
