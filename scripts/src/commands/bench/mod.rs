//! `bench`: kernels beside their peers, and streaming, distance, physics and saving in the engine.

mod collapse;
mod engine;
mod far;
mod model;
mod physics;
mod storage;
mod stream;

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use serde_json::{Map, Value};

use super::play::name_of;
use crate::process;

#[derive(Clone, Copy, ValueEnum)]
enum Benchmark {
    /// Meshing cubes, beside three other crates.
    Blocky,
    /// Marching smooth ground, beside two other crates.
    Smooth,
    /// Generating terrain, beside two noise crates.
    Generate,
    /// Stepping boids, beside a plain scalar version.
    Flock,
    /// Parsing `.vox` files beside `dot_vox`, and then carving and drawing models in a window.
    Model,
    /// Loading, flying and digging in both styles, in headless Godot.
    Stream,
    /// Detail rings and distant terrain, in headless Godot.
    Far,
    /// Colliders and walkers, in headless Godot.
    Physics,
    /// What a dig pays for collapse, and a large piece falling in headless Godot.
    Collapse,
    /// Baking, opening and autosaving a large world, in headless Godot.
    Storage,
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
            let each = Benchmark::value_variants().iter().map(|&b| Ok((name_of(b), b.run()?)));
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
            Self::Blocky => kernel("quarry-mesh", "blocky"),
            Self::Smooth => kernel("quarry-mesh", "smooth"),
            Self::Generate => kernel("quarry-terrain", "generate"),
            Self::Flock => kernel("quarry-flock", "flock"),
            Self::Model => model::run(),
            Self::Stream => stream::run(),
            Self::Far => far::run(),
            Self::Physics => physics::run(),
            Self::Collapse => collapse::run(),
            Self::Storage => storage::run(),
        }
    }
}

/// Runs a crate's benchmark, which prints a table and then its JSON.
fn kernel(package: &str, name: &str) -> Result<Value> {
    let (mut cargo, mut results) = (process::cargo(), None);
    cargo.args(["bench", "--package", package, "--bench", name]);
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
