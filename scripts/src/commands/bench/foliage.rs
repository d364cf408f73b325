//! `bench foliage`: placing grass beside a GDScript loop of rays, a flight over a forest, and draw calls.

use anyhow::Result;
use serde_json::{Value, json};

use super::engine::{Engine, figure, print_frame_times, rounded};
use crate::display::Display;

pub fn run() -> Result<Value> {
    let engine = Engine::new("foliage_bench")?;
    let placing = engine.run(&[])?;
    let [own, script] =
        ["usec_per_instance", "script_usec_per_instance"].map(|key| figure(&placing[key]));
    println!(
        "\nPlacing {} instances of grass on smooth ground, headless with one worker:",
        placing["placed"]
    );
    println!(
        "  {own:.3} us each, and {script:.2} us with rays in GDScript: {}x",
        rounded(&placing["ratio"])
    );

    let flight = fly(&engine, "With no light and no collision", &["--fly", "--plain"])?;
    let full_flight = fly(&engine, "With light and collision", &["--fly"])?;

    let drawing = engine.run_on(&Display::windowed()?, &[])?;
    println!(
        "\n{} instances of grass in view take {} draw calls, or {} if they cast shadows.",
        drawing["in_view"], drawing["draw_calls"], drawing["draw_calls_with_shadows"]
    );
    Ok(
        json!({"ratio": placing["ratio"], "placing": placing, "flight": flight, "full_flight": full_flight, "drawing": drawing}),
    )
}

fn fly(engine: &Engine, title: &str, flags: &[&str]) -> Result<Value> {
    let flight = engine.run(flags)?;
    let seconds = rounded(&flight["forest_seconds"]);
    println!("\n{title}, {} trees are drawn to 1,024 m after {seconds} s.", flight["trees"]);
    println!("  At 80 m/s, with {} instances of grass too:", flight["grass"]);
    print_frame_times(&flight["flight_main_thread_msec"], &flight["flight_whole_frame_msec"]);
    println!("    Instances drawn meanwhile, median: {}", flight["instances_in_flight"]);
    Ok(flight)
}
