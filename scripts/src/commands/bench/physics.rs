//! `bench physics`: what colliders and walkers cost, in each style.

use anyhow::Result;
use serde_json::{Value, json};

use super::engine::{Engine, figure, median, print_frame_times, rounded};

/// The medians of settling are taken over this many runs.
const RUNS: usize = 7;
/// Of this many runs along the ground, and as many crowds, the middle one is reported.
const LONG_RUNS: usize = 3;

pub fn run() -> Result<Value> {
    let engine = Engine::new("physics_bench")?;
    println!("Headless at 60 fps with Jolt, a view of 256 m and one worker.");
    let blocky = measure(&engine, "blocky")?;
    let smooth = measure(&engine, "smooth")?;
    Ok(json!({"name": "physics", "ratio": blocky["ratio"], "blocky": blocky, "smooth": smooth}))
}

fn measure(engine: &Engine, style: &str) -> Result<Value> {
    let run = |flag: &str| engine.run(&[&format!("--style={style}"), flag]);
    let turns = (0..RUNS).map(|_| Ok((run("--collision")?, run("--no-collision")?)));
    let (with, without): (Vec<_>, Vec<_>) = turns.collect::<Result<_>>()?;
    let [with, without] = [with, without].map(|reports| median(&reports, "settle_seconds"));
    println!("\nIn the {style} style");
    println!(
        "  Settled in {with:.2} s with colliders and {without:.2} s without: {:.2} times",
        with / without
    );

    let middle_run = |flag: &str, pointer: &str| -> Result<Value> {
        let mut reports: Vec<_> = (0..LONG_RUNS).map(|_| run(flag)).collect::<Result<_>>()?;
        let time = |report: &Value| report.pointer(pointer).map_or(f64::NAN, figure);
        reports.sort_by(|a, b| time(a).total_cmp(&time(b)));
        Ok(reports.swap_remove(LONG_RUNS / 2))
    };
    let running = middle_run("--case=run", "/digging/p99")?;
    let crowd = middle_run("--case=crowd", "/walkers/msec")?;
    for (key, what) in
        [("run_10", "at 10 m/s"), ("run_80", "at 80 m/s"), ("digging", "digging on every frame")]
    {
        println!("  Main thread {what}");
        print_frame_times(&running[key], &running[key]["whole_frame"]);
    }
    for (key, class) in [("walkers", "VoxelWalker"), ("characters", "CharacterBody3D")] {
        let [msec, metres] = ["msec", "metres"].map(|figure| rounded(&crowd[key][figure]));
        println!(
            "  1,000 of {class}: {msec} ms a tick. They got {metres} m, and {} ended on a floor",
            crowd[key]["on_floor"]
        );
    }
    println!("  1,000 of Node3D, only moved: {} ms a tick", rounded(&crowd["bare_nodes_msec"]));
    let tick = |key: &str| figure(&crowd[key]["msec"]);
    Ok(json!({
        "ratio": tick("characters") / tick("walkers"),
        "engine": crowd["engine"],
        "settle_seconds": with,
        "settle_seconds_without": without,
        "run_10_msec": running["run_10"],
        "run_80_msec": running["run_80"],
        "digging_msec": running["digging"],
        "bare_nodes_msec": crowd["bare_nodes_msec"],
        "walkers": crowd["walkers"],
        "characters": crowd["characters"],
    }))
}
