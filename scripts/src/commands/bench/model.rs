//! `bench model`: parsing beside `dot_vox`, and then loading, carving and drawing in a window.

use anyhow::Result;
use serde_json::Value;

use super::engine::{Engine, figure, rounded};
use crate::display::Display;

pub fn run() -> Result<Value> {
    let mut report = super::kernel_with_peers("quarry-model", "model")?;
    let files = ["file", "globe"].map(|key| {
        let path = report.as_object_mut().and_then(|it| it.remove(key)).unwrap_or_default();
        format!("--{key}={}", path.as_str().unwrap_or_default())
    });
    // Headless, no texture would be uploaded.
    let display = Display::windowed()?;
    let edits = Engine::new("carve_bench")?.run_on(&display, &[&files[0], &files[1]])?;
    println!(
        "\nIn the engine, the twelve balls are ready to draw in {} ms, or with colliders in {} ms.",
        rounded(&edits["load_msec"]),
        rounded(&edits["load_with_colliders_msec"])
    );
    println!("A carve of radius 4 in a ball of 256 cells, ms of main thread:");
    for (key, name) in [
        ("carve_msec", "with lights"),
        ("carve_with_colliders_msec", "and colliders"),
        ("carve_with_all_msec", "and occluders"),
    ] {
        let [median, p99, first, uploaded] =
            ["median", "p99", "first", "uploaded_kb"].map(|figure| rounded(&edits[key][figure]));
        println!("  {name:14} median {median}, p99 {p99}, first {first}; {uploaded} kB uploaded");
    }
    let rooms = Engine::new("rooms_bench")?.run_on(&display, &[])?;
    let [bricks, cells] = ["steps_with_bricks", "steps_with_cells"].map(|key| figure(&rooms[key]));
    println!(
        "A ray in the room takes {bricks:.1} steps, and {cells:.1} with no bricks: {:.1} times as many.",
        cells / bricks
    );
    let [renderer, adapter, size] =
        ["renderer", "adapter", "resolution"].map(|key| rooms[key].as_str().unwrap_or_default());
    println!(
        "A frame of 64 rooms takes {} ms from above and {} ms from inside one, at {size} in {renderer} on {adapter}.",
        rounded(&rooms["above_msec"]),
        rounded(&rooms["inside_msec"])
    );
    (report["step_ratio"], report["edits"], report["rooms"]) =
        ((cells / bricks).into(), edits, rooms);
    Ok(report)
}
