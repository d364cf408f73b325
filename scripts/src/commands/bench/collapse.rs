//! `bench collapse`: the cost of a dig's support check, and a large piece falling in headless Godot.

use anyhow::Result;
use serde_json::{Value, json};

use super::engine::{Engine, median};

const RUNS: usize = 5;

pub fn run() -> Result<Value> {
    let mut report = super::kernel("quarry-world", "collapse")?;
    let engine = Engine::new("collapse_bench")?;
    println!(
        "\nA rock of 100,000 cells loses its pillar, headless at 60 fps with Jolt and one worker. Medians of {RUNS} runs:"
    );
    for style in ["blocky", "smooth"] {
        let runs = (0..RUNS).map(|_| engine.run(&[&format!("--style={style}")]));
        let runs = runs.collect::<Result<Vec<_>>>()?;
        let [cells, wait, detaching, falling] =
            ["cells", "detach_msec", "detach_frame_msec", "falling_frame_msec"]
                .map(|key| median(&runs, key));
        println!(
            "  {style}: {cells} cells detach in {wait:.0} ms. Quarry's longest frame is {detaching:.1} ms until then, and {falling:.1} ms as it falls"
        );
        report[style] = json!({"detach_msec": wait, "detach_frame_msec": detaching, "falling_frame_msec": falling});
    }
    Ok(report)
}
