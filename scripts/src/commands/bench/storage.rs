//! `bench storage`: baking a large world, opening it, flying across it while it saves, and game data.

use std::fs;
use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use super::engine::{Engine, median, print_frame_times, rounded};
use crate::{files, layout};

/// The sides in cells of the large world, and of a small one that still fills the view.
const SIDES: [u32; 2] = [2048, 640];
const OPENINGS: usize = 7;

pub fn run() -> Result<Value> {
    let engine = Engine::new("storage_bench")?;
    let folder = layout::output("bench").join("worlds");
    files::reset(&folder)?;
    let paths = SIDES.map(|side| folder.join(format!("{side}.quarry")));
    let [large, small] = paths.each_ref().map(|path| format!("--file={}", path.display()));
    println!("Headless at 60 fps. Memory is the peak above an empty project's.");

    let bake = engine.run(&[&large, &format!("--bake={}", SIDES[0])])?;
    engine.run(&[&small, &format!("--bake={}", SIDES[1])])?;
    let megabytes =
        [0, 1].map(|at| fs::metadata(&paths[at]).map_or(f64::NAN, |it| it.len() as f64 / 1e6));
    let memory = median(std::slice::from_ref(&bake), "peak_mb") - engine.empty_megabytes;
    println!(
        "Baking {0} x 256 x {0} with two workers: {1} s, into {2:.0} MB, in {memory:.0} MB of memory",
        SIDES[0],
        rounded(&bake["bake_seconds"]),
        megabytes[0],
    );

    let mut reports = [vec![], vec![], vec![]];
    for _ in 0..OPENINGS {
        for (reports, file) in reports.iter_mut().zip([&large, &small, "--file="]) {
            reports.push(engine.run(&[file])?);
        }
    }
    let settled = reports.each_ref().map(|reports| median(reports, "settle_seconds"));
    let opened = reports.each_ref().map(|reports| median(reports, "open_msec"));
    println!("With one worker, at 256 m   first read   settled");
    let names = megabytes.map(|size| format!("a file of {size:.0} MB"));
    for (at, name) in names.iter().map(String::as_str).chain(["no file"]).enumerate() {
        println!("  {name:24} {:7.1} ms  {:6.2} s", opened[at], settled[at]);
    }

    let flight = engine.run(&[&large, "--fly"])?;
    let times = &flight["flight_main_thread_msec"];
    let whole_frame = &flight["flight_whole_frame_msec"];
    println!("Main thread from edge to edge at 80 m/s, with {} digs", flight["digs"]);
    print_frame_times(times, whole_frame);
    let peaks = flight["peaks_mb"].as_array().into_iter().flatten().filter_map(Value::as_f64);
    let peaks: Vec<_> = peaks.map(|peak| (peak - engine.empty_megabytes).round()).collect();
    println!("Memory after each quarter of the way, in MB: {peaks:?}");
    let game_data = game_data(&folder, &large)?;
    Ok(json!({
        "game_data": game_data,
        "name": "storage",
        // No peer runs beside this one.
        "ratio": null,
        "bake_seconds": bake["bake_seconds"],
        "bake_memory_mb": memory,
        "file_mb": megabytes[0],
        "open_msec": opened[0],
        "small_open_msec": opened[1],
        "settle_seconds": settled[0],
        "small_settle_seconds": settled[1],
        "generated_settle_seconds": settled[2],
        "flight_main_thread_msec": times,
        "flight_whole_frame_msec": whole_frame,
        "flight_memory_mb": peaks,
    }))
}

/// Measures the record of visited land, `read_save_info` on the `large` file, and cell data.
fn game_data(folder: &Path, large: &str) -> Result<Value> {
    let engine = Engine::new("game_data_bench")?;
    let file = |name| format!("--file={}", folder.join(name).display());
    let repeat = |arguments: &[&str]| {
        (0..OPENINGS).map(|_| engine.run(arguments)).collect::<Result<Vec<_>>>()
    };

    let walk = engine.run(&[&file("walk.quarry"), "--part=walk"])?;
    println!("Walking 10 km with no edits adds {} bytes", walk["walk_bytes"]);
    let info = median(&repeat(&[large, "--part=info"])?, "info_msec");
    println!("read_save_info on the large file, the first call of a process: {info:.2} ms");

    let written = engine.run(&[&file("data.quarry"), "--part=write_data"])?;
    let megabytes = fs::metadata(folder.join("data.quarry"))?.len() as f64 / 1e6;
    let reads = repeat(&[&file("data.quarry"), "--part=read_data"])?;
    let [first, bytes, find] =
        ["first_value_msec", "first_value_bytes", "find_msec"].map(|key| median(&reads, key));
    println!(
        "100,000 cells with data: {} us each to set, and {megabytes:.1} MB",
        rounded(&written["write_usec"])
    );
    println!(
        "  Opening and reading one: {first:.1} ms, with {:.0} kB of cells in memory",
        bytes / 1e3
    );
    println!("  Finding all of them: {find:.0} ms");
    Ok(json!({
        "walk_bytes": walk["walk_bytes"],
        "info_msec": info,
        "set_cell_data_usec": written["write_usec"],
        "first_value_msec": first,
        "first_value_bytes": bytes,
        "find_msec": find,
    }))
}
