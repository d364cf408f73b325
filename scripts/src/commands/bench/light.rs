//! `bench light`: lighting a chunk beside three peers, and then a lit world in headless Godot.

use anyhow::Result;
use serde_json::{Value, json};

use super::engine::{Engine, figure, median};
use super::luanti::Luanti;
use crate::{files, layout};

const SETTLE_RUNS: usize = 7;

pub fn run() -> Result<Value> {
    let folder = layout::output("bench").join("light");
    files::reset(&folder)?;
    let cells = folder.join("cells");
    let mut cargo = super::cargo_bench("quarry-light", "light");
    cargo.args(["--features", "peers"]).env("QUARRY_LIGHT_CELLS", &cells);
    let mut report = super::results_of(cargo)?;

    match Luanti::install()? {
        Some(luanti) => {
            let peer = luanti.run("light", include_str!("light.lua"), &folder)?;
            let ratio = figure(&peer["usec"]) / figure(&report["usec"]);
            println!(
                "Luanti {} takes {:.0} us for each 32^3 of the same cells, which is {ratio:.1} times a surface chunk's.\n\
                 It fills a bank for the day and one for the night, with no colour, over a padded volume.",
                peer["version"].as_str().unwrap_or_default(),
                figure(&peer["usec"]),
            );
            report["luanti"] = json!({"usec": peer["usec"], "ratio": ratio});
        }
        None => println!("Luanti is timed on Debian only"),
    }

    let engine = Engine::new("light_bench")?;
    println!(
        "\nHeadless at 60 fps, one worker, a view of 256 m. Settling is the median of {SETTLE_RUNS} runs."
    );
    for style in ["blocky", "smooth"] {
        report[style] = measure(&engine, style)?;
    }
    Ok(report)
}

fn measure(engine: &Engine, style: &str) -> Result<Value> {
    let style_flag = format!("--style={style}");
    let mut runs = [Vec::new(), Vec::new()];
    for _ in 0..SETTLE_RUNS {
        runs[0].push(engine.run(&[&style_flag])?);
        runs[1].push(engine.run(&[&style_flag, "--light"])?);
    }
    let [unlit, lit] = runs.each_ref().map(|runs| median(runs, "settle_seconds"));
    let [unlit_triangles, triangles] =
        runs.each_ref().map(|runs| figure(&runs[0]["stats"]["triangles"]));
    let [unlit_mb, lit_mb] =
        runs.each_ref().map(|runs| median(runs, "peak_mb") - engine.empty_megabytes);
    let torches = engine.run(&[&style_flag, "--light", "--torches"])?;
    println!("In the {style} style");
    println!("  Settled: {lit:.2} s lit and {unlit:.2} s unlit, which is {:.2} times", lit / unlit);
    println!(
        "  Triangles: {triangles} and {unlit_triangles}, which is {:.2} times",
        triangles / unlit_triangles
    );
    println!("  Memory: {lit_mb:.0} and {unlit_mb:.0} MB");
    println!(
        "  Frames until a torch's light is all shown, at most: {}",
        torches["most_frames_to_show_a_torch"]
    );
    for (what, key) in
        [("while placing", "placing"), ("at rest with no torch", "bare"), ("with 1,000", "full")]
    {
        println!("  Frames {what}:");
        super::engine::print_frame_times(&torches[key]["own"], &torches[key]["whole"]);
    }
    println!(
        "  A query: {:.2} us, and {:.0} us for the first in its chunk",
        figure(&torches["query_usec"]),
        figure(&torches["first_query_usec"])
    );
    Ok(json!({
        "settle_seconds": lit,
        "unlit_settle_seconds": unlit,
        "triangles": triangles,
        "unlit_triangles": unlit_triangles,
        "torches": torches,
    }))
}
