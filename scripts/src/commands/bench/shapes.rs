//! `bench shapes`: meshing shapes, falling blocks and random ticks, and then a fall in headless Godot.

use anyhow::Result;
use serde_json::{Value, json};

use super::engine::{Engine, median};

const RUNS: usize = 3;

pub fn run() -> Result<Value> {
    let mut report = super::kernel("quarry-mesh", "shapes")?;
    println!();
    report["behaviors"] = super::kernel("quarry-world", "behaviors")?;
    let engine = Engine::new("shapes_bench")?;
    println!(
        "\n1,000 blocks fall, headless with one worker. Quarry's frame with a tick, median of {RUNS} runs:"
    );
    for style in ["blocky", "smooth"] {
        let runs = (0..RUNS).map(|_| engine.run(&[&format!("--style={style}")]));
        let frame = median(&runs.collect::<Result<Vec<_>>>()?, "tick_frame_msec");
        println!("  {style}: {frame:.2} ms, with remeshing and colliders");
        report[style] = json!({"tick_frame_msec": frame});
    }
    Ok(report)
}
