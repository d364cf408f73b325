//! `bench navigation`: paths through cells beside a GDScript A*, and navigation tiles under digging.

use anyhow::Result;
use serde_json::{Value, json};

use super::engine::{Engine, figure, print_frame_times, rounded};

pub fn run() -> Result<Value> {
    let engine = Engine::new("navigation_bench")?;
    let mut report = json!({"name": "navigation"});
    for style in ["blocky", "smooth"] {
        let run = engine.run(&[&format!("--style={style}")])?;
        let delays = &run["dig_to_path_msec"];
        println!("In the {style} style, headless at 60 fps");
        println!(
            "  find_path over 128 cells, median of {}: {} ms",
            run["paths"],
            rounded(&run["path_msec"])
        );
        println!(
            "  The longest search that found none: {} ms",
            rounded(&run["longest_failure_msec"])
        );
        println!("  Tiles to 64 m are ready in {} s", rounded(&run["ready_seconds"]));
        println!(
            "  From a dig until paths have it, ms: median {}, max {}",
            rounded(&delays["median"]),
            rounded(&delays["max"])
        );
        print_frame_times(&run["own_msec"], &run["whole_msec"]);
        println!("  Merge errors over 1,000 digs: {}", run["merge_errors"]);
        report[style] = run;
    }
    let [own, scripted] =
        ["path_msec", "script_path_msec"].map(|key| figure(&report["blocky"][key]));
    println!(
        "A* in GDScript takes {scripted:.1} ms on the blocky paths, or {:.1} times as long",
        scripted / own
    );
    report["ratio"] = (scripted / own).into();
    Ok(report)
}
