//! `bench net`: the bytes that a client gets, and a dedicated server with a crowd.

use anyhow::Result;
use serde_json::{Value, json};

use super::engine::{Engine, figure, print_frame_times};

pub fn run() -> Result<Value> {
    Ok(json!({"name": "net", "ratio": null, "bytes": measure_bytes()?, "crowd": measure_crowd()?}))
}

fn measure_bytes() -> Result<Value> {
    let engine = Engine::new("net_bench")?;
    println!("Bytes that a client gets over ENet on loopback, without the transport's headers");
    let mut report = json!({});
    for style in ["blocky", "smooth"] {
        let run = engine.run(&[&format!("--style={style}")])?;
        let [join, block, drill, upload, tunnel] = [
            "join_bytes",
            "block_bytes",
            "drill_bytes_per_second",
            "drill_upload_per_second",
            "tunnel_bytes",
        ]
        .map(|key| figure(&run[key]));
        println!("  {style}: joining {join}, and after 2 km of tunnel {tunnel}; a block {block}");
        println!(
            "    a second of another's drill {drill:.0}, for which that client sends {upload:.0}"
        );
        report[style] = run;
    }
    for preset in ["overworld", "highlands"] {
        report[preset] = engine.run(&[&format!("--preset={preset}")])?;
        println!("  {preset}: joining {}", figure(&report[preset]["join_bytes"]));
    }
    Ok(report)
}

fn measure_crowd() -> Result<Value> {
    let engine = Engine::new("crowd_bench")?;
    println!("\nA dedicated server with 64 players who walk and drill, at 60 ticks a second");
    let mut report = json!({});
    for players in ["walkers", "bodies"] {
        let mut run = engine.run(&[&format!("--{players}")])?;
        let memory = figure(&run["peak_mb"]) - engine.empty_megabytes;
        let [ticks, edits, speed] = ["ticks_per_second", "edits_per_second", "metres_per_second"]
            .map(|key| figure(&run[key]));
        println!(
            "  As {players}, at {speed:.1} m/s: {ticks:.0} ticks and {edits:.0} edits a second, {memory:.0} MB above an empty project"
        );
        print_frame_times(&run["own_msec"], &run["whole_msec"]);
        run["memory_mb"] = memory.into();
        report[players] = run;
    }
    Ok(report)
}
