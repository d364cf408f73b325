//! The kernel part of `cargo xtask bench light`: lighting surface chunks, beside a plain flood and
//! `voxel-light`. The last line is the report, as JSON.
//!
//! If `QUARRY_LIGHT_CELLS` names a file, the cells are written there for a peer that runs apart.

mod peer;
#[path = "../../tests/reference/mod.rs"]
#[allow(dead_code)]
mod reference;
mod sites;

use std::hint::black_box;

use cpu_time::ThreadTime;
use glam::IVec3;
use quarry_light::{ChunkMasks, LightInput, LightSolver, REACH};
use quarry_voxel::simd::{self, Level};
use quarry_voxel::{CHUNK, CellBox};
use reference::PlainFlood;
use serde_json::json;
use sites::{Landscape, Sample};

const ROUNDS: usize = 11;

/// Does some work on one chunk, and returns the seconds of it that count.
type Work<'a> = Box<dyn FnMut(&Sample) -> f64 + 'a>;

/// One row of the table.
struct Side<'a> {
    name: String,
    samples: &'a [Sample<'a>],
    work: Work<'a>,
    /// Microseconds a chunk, in each round.
    times: Vec<f64>,
}

impl<'a> Side<'a> {
    fn new(name: &str, samples: &'a [Sample<'a>], work: Work<'a>) -> Self {
        Self { name: name.into(), samples, work, times: Vec::new() }
    }

    fn run(&mut self) {
        let seconds: f64 = self.samples.iter().map(&mut self.work).sum();
        self.times.push(seconds * 1e6 / self.samples.len() as f64);
        self.times.sort_by(f64::total_cmp);
    }

    fn median(&self) -> f64 {
        self.times[self.times.len() / 2]
    }
}

fn timed<T>(work: impl FnOnce() -> T) -> f64 {
    let start = ThreadTime::now();
    black_box(work());
    start.elapsed().as_secs_f64()
}

/// Classifies the chunk itself and floods its window. Its neighbours' masks are kept, as a world keeps them.
fn quarry(level: Level, land: &Landscape) -> Work<'_> {
    let mut solver = LightSolver::new(level);
    Box::new(move |sample| {
        timed(|| {
            let own = ChunkMasks::new(level, sample.cells, &land.table);
            let mut chunks = sample.masks;
            chunks[13] = &own;
            solver.solve(LightInput { chunks, ..sample.input() }, 1).hash()
        })
    })
}

/// Loads the smallest window that decides a chunk's light and its halo's.
fn load_window(plain: &mut PlainFlood, land: &Landscape, chunk: IVec3) {
    let window = CellBox::of_chunk(chunk).grown(REACH + 1);
    plain.load(window, |cell| land.type_at(cell), |cell| land.is_under_sky(cell + IVec3::Y));
}

fn plain_flood(land: &Landscape) -> Work<'_> {
    let mut plain = PlainFlood::new(&land.catalog, &land.optics);
    Box::new(move |sample| {
        load_window(&mut plain, land, sample.chunk);
        timed(|| plain.flood())
    })
}

fn assert_agreement(land: &Landscape, samples: &[Sample]) {
    let mut plain = PlainFlood::new(&land.catalog, &land.optics);
    let mut solver = LightSolver::new(Level::new());
    for sample in samples {
        load_window(&mut plain, land, sample.chunk);
        plain.flood();
        let field = solver.solve(sample.input(), 1);
        let corner = sample.chunk * CHUNK;
        CellBox::of_chunk(sample.chunk)
            .grown(1)
            .each(|cell| assert_eq!(field.light(cell - corner), plain.light(cell)));
    }
}

fn main() {
    let level = Level::new();
    let [bare, lit] = [0, 4].map(Landscape::generate);
    let [bare_surface, surface] = [&bare, &lit].map(Landscape::surface_samples);
    let all = lit.samples();
    assert_agreement(&lit, &surface);
    if let Some(path) = std::env::var_os("QUARRY_LIGHT_CELLS") {
        std::fs::write(path, lit.cell_kinds()).expect("the cells can be written");
    }
    let mut sides = vec![
        Side::new("Quarry", &surface, quarry(level, &lit)),
        Side::new("A plain array flood", &surface, plain_flood(&lit)),
        Side::new("voxel-light, which stays within the chunk", &surface, peer::voxel_light(&lit)),
        Side::new("Quarry, with no torches", &bare_surface, quarry(level, &bare)),
        Side::new("The plain flood, with no torches", &bare_surface, plain_flood(&bare)),
        Side::new("Quarry, on every chunk from sky to caves", &all, quarry(level, &lit)),
    ];
    for &lower in &simd::levels()[1..] {
        sides.push(Side::new(
            &format!("Quarry, held to {}", simd::name(lower)),
            &surface,
            quarry(lower, &lit),
        ));
    }
    for _ in 0..ROUNDS {
        sides.iter_mut().for_each(Side::run);
    }
    println!(
        "{} surface chunks, 4 torches to a column, {}, median of {ROUNDS} rounds",
        surface.len(),
        simd::name(level)
    );
    println!("{:52}{:>10}", "", "us");
    sides.iter().for_each(|side| println!("{:52}{:>10.1}", side.name, side.median()));
    let ratio = sides[1].median() / sides[0].median();
    println!("The plain flood takes {ratio:.1} times as long");
    let rows =
        Vec::from_iter(sides.iter().map(|side| json!({"name": side.name, "usec": side.median()})));
    println!(
        "{}",
        json!({"name": "light", "ratio": ratio, "usec": sides[0].median(), "simd": simd::name(level), "sides": rows})
    );
}
