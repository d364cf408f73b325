//! `bench formula`: a formula's chunks beside plain noise, and then its world in headless Godot.

use anyhow::Result;
use serde_json::{Value, json};

use super::engine::{Engine, median};

const RUNS: usize = 5;

pub fn run() -> Result<Value> {
    let mut report = super::kernel_with_peers("quarry-terrain", "formula")?;
    let engine = Engine::new("formula_bench")?;
    println!("\nThe first of those at 256 m, headless with one worker. Median of {RUNS} runs:");
    for style in ["blocky", "smooth"] {
        let runs = (0..RUNS).map(|_| engine.run(&[&format!("--style={style}")]));
        let seconds = median(&runs.collect::<Result<Vec<_>>>()?, "settle_seconds");
        println!("  {style}: settled in {seconds:.2} s");
        report[style] = json!({"settle_seconds": seconds});
    }
    Ok(report)
}
