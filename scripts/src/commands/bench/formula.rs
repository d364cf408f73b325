//! `bench formula`: a formula's chunks beside plain noise, and then its world in headless Godot.

use anyhow::Result;
use serde_json::{Value, json};

use super::engine::{Engine, median, rounded};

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
    let reads = Engine::new("reads_bench")?.run(&[])?;
    println!("\nOne read of unloaded land, in ms. The script loops over every cell.");
    for (key, title) in [
        ("built_in_msec", "the built-in recipe"),
        ("script_last_msec", "with a script stage last"),
        ("script_before_scatter_msec", "with it before the scatter stages"),
    ] {
        println!("{:>8}  {title}", rounded(&reads[key]));
        report["reads"][key] = reads[key].clone();
    }
    Ok(report)
}
