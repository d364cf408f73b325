//! `cargo xtask bench formula`: five octaves of hills and a field of caves, beside `fastnoise-lite` sampling
//! the same noise at every cell. The last line is the report, as JSON.

use std::hint::black_box;

use cpu_time::ThreadTime;
use fastnoise_lite::{FastNoiseLite, FractalType, NoiseType};
use glam::{DVec3, IVec3};
use quarry_formula::{Input, NoiseSettings, Octaves};
use quarry_terrain::{FormulaSettings, Generator, Recipe, Stage};
use quarry_voxel::simd::{self, Level};
use quarry_voxel::{Catalog, CellBox};
use serde_json::{Value, json};

const FORMULA: &str = "ground = 40 * hills(x, z) + 10
distance = max(y - ground, 24 * (caves(x, y, z) - 0.55))
type = \"grass\" if ground - y < 2 else \"stone\"";
const HILLS: Octaves = Octaves { count: 5, frequency: 0.005, lacunarity: 2.0, gain: 0.5 };
const CAVES: Octaves = Octaves { count: 1, frequency: 0.02, ..HILLS };
const ROUNDS: usize = 9;

/// Returns a generator with nothing cached.
fn generator(caves: Octaves) -> Generator {
    let noise = |octaves| Input::Noise(NoiseSettings { octaves, ..Default::default() });
    let inputs = [("hills".into(), noise(HILLS)), ("caves".into(), noise(caves))].into();
    let stages = vec![Stage::Formula(FormulaSettings { formula: FORMULA.into(), inputs })];
    let bounds = CellBox::world(-96, 160);
    let generator =
        Generator::new(&Recipe { stages }, &Catalog::default(), 0, bounds, Level::new());
    generator.expect("it is valid").sweep()
}

/// The same distance through `fastnoise-lite`.
struct Plain {
    hills: FastNoiseLite,
    caves: FastNoiseLite,
}

impl Plain {
    fn new(caves: Octaves) -> Self {
        let [hills, caves] = [HILLS, caves].map(|octaves| {
            let mut noise = FastNoiseLite::with_seed(0);
            noise.set_noise_type(Some(NoiseType::OpenSimplex2S));
            noise.set_fractal_type((octaves.count > 1).then_some(FractalType::FBm));
            noise.set_fractal_octaves(Some(octaves.count));
            noise.set_frequency(Some(octaves.frequency));
            noise
        });
        Self { hills, caves }
    }

    fn distance(&self, DVec3 { x, y, z }: DVec3) -> f32 {
        let ground = 40.0 * self.hills.get_noise_2d(x, z) + 10.0;
        (y as f32 - ground).max(24.0 * (self.caves.get_noise_3d(x, y, z) - 0.55))
    }

    /// Returns how far a point is from the surface, to a hundredth of a cell, in the best of 26 directions.
    fn distance_to_surface(&self, point: DVec3) -> f64 {
        let is_inside = self.distance(point) < 0.0;
        let ways = CellBox::new(IVec3::NEG_ONE, IVec3::splat(2));
        let crosses = |radius: &f64| {
            ways.iter().any(|way| {
                (self.distance(point + way.as_dvec3().normalize_or_zero() * *radius) < 0.0)
                    != is_inside
            })
        };
        (1..200).map(|step| f64::from(step) / 100.0).find(crosses).unwrap_or(f64::INFINITY)
    }
}

/// Returns the chunks that the hills' surface passes through, for columns all over the map.
fn surface_chunks(plain: &Plain) -> Vec<IVec3> {
    let has_surface = |chunk: &IVec3| {
        let cells = CellBox::of_chunk(*chunk);
        CellBox::new(cells.min, cells.max.with_y(cells.min.y + 1)).iter().any(|at| {
            let ground = 40.0
                * plain.hills.get_noise_2d(f64::from(at.x) + 0.5, f64::from(at.z) + 0.5)
                + 10.0;
            (cells.min.y..cells.max.y).contains(&(ground.floor() as i32))
        })
    };
    let column = |i: i32| (-3..5).map(move |y| IVec3::new(i % 8 * 9 - 30, y, i / 8 * 9 - 30));
    (0..64).flat_map(column).filter(has_surface).collect()
}

/// Returns the furthest that the generated surface is from the plain one. That is measured where it crosses
/// between two cells, and at each cell that it leaves on the other side.
fn surface_error(generator: &Generator, plain: &Plain, chunk: IVec3) -> f64 {
    let cells = generator.chunk(chunk);
    let own = CellBox::of_chunk(chunk);
    let mut points = Vec::new();
    for at in own.iter() {
        let center = at.as_dvec3() + 0.5;
        let cell = cells.get(at);
        points.extend((cell.is_solid() != (plain.distance(center) < 0.0)).then_some(center));
        for axis in IVec3::AXES.into_iter().filter(|&axis| own.contains(at + axis)) {
            let next = cells.get(at + axis);
            if next.is_solid() != cell.is_solid() {
                let [near, far] = [cell, next].map(|it| f64::from(it.density()) - 127.5);
                points.push(center + axis.as_dvec3() * near / (near - far));
            }
        }
    }
    points.into_iter().map(|point| plain.distance_to_surface(point)).fold(0.0, f64::max)
}

fn microseconds(chunks: &[IVec3], work: impl Fn(IVec3)) -> f64 {
    let start = ThreadTime::now();
    chunks.iter().copied().for_each(work);
    start.elapsed().as_secs_f64() * 1e6 / chunks.len() as f64
}

fn measure(title: &str, caves: Octaves) -> Value {
    let plain = Plain::new(caves);
    let chunks = surface_chunks(&plain);
    let checked = generator(caves);
    let error = chunks.iter().map(|&at| surface_error(&checked, &plain, at)).fold(0.0, f64::max);
    assert!(error <= 0.5, "the surface is off by {error} cells");

    let round = |_| {
        let generator = generator(caves);
        let sample = |at| {
            CellBox::of_chunk(at).each(|cell| _ = black_box(plain.distance(cell.as_dvec3() + 0.5)))
        };
        [
            microseconds(&chunks, |at| _ = black_box(generator.chunk(at))),
            microseconds(&chunks, sample),
        ]
    };
    let mut rounds = Vec::from_iter((0..ROUNDS).map(round));
    let [ours, peer] = [0, 1].map(|side| {
        rounds.sort_by(|a, b| a[side].total_cmp(&b[side]));
        rounds[ROUNDS / 2][side]
    });
    println!("{title}: {} surface chunks, median of {ROUNDS} rounds, in us", chunks.len());
    println!("{ours:10.1}  quarry: the formula and its columns, to packed cells");
    println!(
        "{peer:10.1}  fastnoise-lite: the noise at every cell, which is {:.1} times as long",
        peer / ours
    );
    println!("            The surface is within {error:.2} cells of the plain one.");
    json!({"ratio": peer / ours, "usec": ours, "fastnoise_usec": peer, "surface_error_cells": error})
}

fn main() {
    let mut report = measure("Caves of one octave", CAVES);
    report["five_octave_caves"] = measure(
        "Caves of five octaves, as a new FastNoiseLite has",
        NoiseSettings::default().octaves,
    );
    report["name"] = "formula".into();
    report["simd"] = simd::name(Level::new()).into();
    println!("{report}");
}
