//! `bench generate`: the built-in recipe beside two noise crates, and then the presets beside it.

use anyhow::Result;
use serde_json::Value;

use super::engine::{Engine, figure};

pub fn run() -> Result<Value> {
    let mut report = super::kernel_with_peers("quarry-terrain", "generate")?;
    let presets = Engine::new("presets_bench")?.run(&[])?;
    let columns = &presets["column_usec"];
    println!("\nA whole column, at each world's own heights, in headless Godot, in us");
    for world in ["default", "overworld", "highlands"] {
        let time = figure(&columns[world]);
        println!("{time:10.1}  {world} ({:.2} times)", time / figure(&columns["default"]));
    }
    println!("\nThe first find_features over 4 km of the overworld, in ms");
    for (stage, search) in presets["searches"].as_object().into_iter().flatten() {
        println!("{:10.1}  {stage} ({} found)", figure(&search["msec"]), search["found"]);
    }
    report["presets"] = presets;
    Ok(report)
}
