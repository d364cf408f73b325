//! `bench`: kernels beside their peers, and streaming in the engine.

use std::fs;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use serde_json::{Map, Value, json};

use super::play::name_of;
use crate::display::Display;
use crate::engine_log::{self, Rules};
use crate::godot::{Godot, Version};
use crate::{addon, files, layout, process};

/// View distances, each with the number of runs that its medians are taken over.
const VIEWS: [(u32, usize); 3] = [(256, 5), (512, 3), (1024, 3)];

#[derive(Clone, Copy, ValueEnum)]
enum Benchmark {
    /// Meshing cubes, beside three other crates.
    Blocky,
    /// Generating terrain, beside two noise crates.
    Generate,
    /// Loading, flying and digging, in headless Godot.
    Stream,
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
            Self::Generate => kernel("quarry-terrain", "generate"),
            Self::Stream => stream(),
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

fn stream() -> Result<Value> {
    let godot = Godot::locate(Version::ADDON)?;
    addon::build()?;
    let empty = empty_project_megabytes(&godot)?;
    println!("Headless at 60 fps, one worker. Memory is the peak above an empty project's.");
    println!("  view   chunks  settled       memory   for each km^2");
    let mut views = Vec::new();
    for (view, runs) in VIEWS {
        let reports = (0..runs).map(|_| stream_once(&godot, &[&format!("--view={view}")]));
        let reports = reports.collect::<Result<Vec<_>>>()?;
        let (seconds, memory) =
            (median(&reports, "settle_seconds"), median(&reports, "peak_mb") - empty);
        let chunks = reports[0]["stats"]["resident_chunks"].as_u64().unwrap_or_default();
        let area = std::f64::consts::PI * (f64::from(view) / 1000.0).powi(2);
        println!(
            "{view:4} m  {chunks:7}  {seconds:5.2} s  {memory:8.0} MB   {:.2} s, {:.0} MB",
            seconds / area,
            memory / area
        );
        views
            .push(json!({"view": view, "chunks": chunks, "seconds": seconds, "memory_mb": memory}));
    }
    let flight = stream_once(&godot, &["--fly"])?;
    let (times, frames) =
        (&flight["flight_main_thread_msec"], &flight["most_frames_to_show_a_dig"]);
    println!(
        "Main thread at 80 m/s: mean {} ms, p99 {} ms",
        rounded(&times["mean"]),
        rounded(&times["p99"])
    );
    println!("Frames from a small dig until it shows, at most: {frames}");
    Ok(json!({
        "name": "stream",
        // No peer runs beside this one.
        "ratio": null,
        "simd_level": flight["simd_level"],
        "views": views,
        "flight_main_thread_msec": times,
        "most_frames_to_show_a_dig": frames,
    }))
}

/// Each run has a process of its own, so that its peak memory is its own.
fn stream_once(godot: &Godot, flags: &[&str]) -> Result<Value> {
    let out = layout::output("bench").join("stream");
    files::reset(&out)?;
    let mut command = godot.command(&layout::demo_project(), &Display::Headless);
    command.args(["--script", "res://eval/stream_bench.gd", "--"]).args(flags);
    command.arg(format!("--out={}", out.display()));
    engine_log::run(command, Rules::quiet(300))?;
    Ok(fs::read_to_string(out.join("report.json"))?.parse()?)
}

fn empty_project_megabytes(godot: &Godot) -> Result<f64> {
    let project = layout::output("bench").join("empty");
    files::replace(&project.join("project.godot"), b"config_version=5\n")?;
    files::replace(
        &project.join("idle.gd"),
        &fs::read(layout::demo_project().join("eval/idle.gd"))?,
    )?;
    let mut command = godot.command(&project, &Display::Headless);
    command.args(["--script", "res://idle.gd"]);
    let log = engine_log::run(command, Rules::quiet(60))?;
    let peak = log.iter().find_map(|line| line.parse::<Value>().ok()?["peak_mb"].as_f64());
    peak.context("the empty project printed no memory figure")
}

fn median(reports: &[Value], key: &str) -> f64 {
    let mut values: Vec<_> = reports.iter().map(|r| r[key].as_f64().unwrap_or(f64::NAN)).collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn rounded(number: &Value) -> String {
    format!("{:.2}", number.as_f64().unwrap_or(f64::NAN))
}
