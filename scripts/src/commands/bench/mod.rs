//! `bench`: kernels beside their peers, and streaming, distance, physics and saving in the engine.

mod brush;
mod collapse;
mod engine;
mod far;
mod foliage;
mod formula;
mod generate;
mod light;
mod liquid;
mod luanti;
mod model;
mod navigation;
mod net;
mod physics;
mod shapes;
mod storage;
mod stream;

use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use serde_json::{Map, Value};

use super::play::value_name;
use crate::process;

#[derive(Clone, Copy, ValueEnum)]
enum Benchmark {
    /// Meshing cubes, beside three other crates.
    Blocky,
    /// Marching smooth ground, beside two other crates.
    Smooth,
    /// Generating terrain beside two noise crates, and then the presets in headless Godot.
    Generate,
    /// A formula's chunks beside `fastnoise-lite` at every cell, and then its world in headless Godot.
    Formula,
    /// Brushes beside the per-cell reference, and then edits in headless Godot.
    Brush,
    /// Stepping boids, beside a plain scalar version.
    Flock,
    /// Parsing `.vox` files beside `dot_vox`, and then carving and drawing models in a window.
    Model,
    /// Loading, flying and digging in both styles, and loading the presets, in headless Godot.
    Stream,
    /// Distant terrain and LOD in headless Godot, and then cave culling in a window.
    Far,
    /// Colliders and walkers, in headless Godot.
    Physics,
    /// The cost of a dig's support check, and a large piece falling in headless Godot.
    Collapse,
    /// Meshing block shapes, falling blocks and random ticks.
    Shapes,
    /// Lighting a chunk beside a plain flood, `voxel-light` and Luanti, and then a lit world in headless Godot.
    Light,
    /// Flowing liquid beside Luanti, and then a flood and floating bodies in headless Godot.
    Liquid,
    /// Placing grass beside a GDScript loop of rays, flying over a forest, and then draw calls in a window.
    Foliage,
    /// Baking, opening and autosaving a large world, in headless Godot.
    Storage,
    /// The bytes of joining and drilling, and a dedicated server with 64 players, in headless Godot.
    Net,
    /// `find_path` beside a GDScript A*, and navigation tiles under digging, in headless Godot.
    Navigation,
}

#[derive(Args)]
pub struct Options {
    /// Which benchmark [default: all]
    #[arg(value_enum)]
    name: Option<Benchmark>,
    /// End with one line of JSON.
    #[arg(long)]
    json: bool,
}

pub fn run(options: &Options) -> Result<()> {
    let results = match options.name {
        Some(benchmark) => benchmark.run()?,
        None => {
            let each = Benchmark::value_variants().iter().map(|&b| Ok((value_name(b), b.run()?)));
            each.collect::<Result<Map<_, _>>>()?.into()
        }
    };
    if options.json {
        println!("{results}");
    }
    Ok(())
}

impl Benchmark {
    fn run(self) -> Result<Value> {
        match self {
            Self::Blocky => kernel_with_peers("quarry-mesh", "blocky"),
            Self::Smooth => kernel_with_peers("quarry-mesh", "smooth"),
            Self::Generate => generate::run(),
            Self::Formula => formula::run(),
            Self::Brush => brush::run(),
            Self::Flock => kernel("quarry-flock", "flock"),
            Self::Model => model::run(),
            Self::Stream => stream::run(),
            Self::Far => far::run(),
            Self::Physics => physics::run(),
            Self::Collapse => collapse::run(),
            Self::Shapes => shapes::run(),
            Self::Light => light::run(),
            Self::Liquid => liquid::run(),
            Self::Foliage => foliage::run(),
            Self::Storage => storage::run(),
            Self::Net => net::run(),
            Self::Navigation => navigation::run(),
        }
    }
}

/// Runs a crate's benchmark, and returns its results.
fn kernel(package: &str, name: &str) -> Result<Value> {
    results_of(cargo_bench(package, name))
}

/// Runs a crate's benchmark that needs the `peers` feature, and returns its results.
fn kernel_with_peers(package: &str, name: &str) -> Result<Value> {
    let mut cargo = cargo_bench(package, name);
    cargo.args(["--features", "peers"]);
    results_of(cargo)
}

fn cargo_bench(package: &str, name: &str) -> Command {
    let mut cargo = process::cargo();
    cargo.args(["bench", "--package", package, "--bench", name]);
    cargo
}

/// Runs `cargo bench`, echoes the table that it prints, and returns its last line of JSON.
fn results_of(cargo: Command) -> Result<Value> {
    let mut results = None;
    let status = process::watch(cargo, Duration::from_secs(1800), |line| {
        match line.parse() {
            Ok(object @ Value::Object(_)) => results = Some(object),
            _ => println!("{line}"),
        }
        Ok(())
    })?;
    ensure!(status.success(), "the benchmark failed: {status}");
    results.context("the benchmark printed no results")
}
