//! `bench far`: distant terrain, LOD and cave culling in Godot.

use anyhow::Result;
use serde_json::{Value, json};

use super::engine::{Engine, figure, median, print_frame_times, rounded};
use crate::display::Display;
use crate::{files, layout};

/// The far distance of the saved world and of the flights, in metres.
const HORIZON: u32 = 4096;
/// The worlds that are timed until they settle, as the driver's flags. The first has neither a horizon nor a long view.
const WORLDS: [&str; 11] = [
    "--far=0",
    "--far=1024",
    "--far=4096",
    "--far=32768",
    "--far=4096 --preset=overworld",
    "--far=32768 --preset=overworld",
    "--far=4096 --preset=highlands",
    "--far=32768 --preset=highlands",
    "--far=0 --view=1024",
    "--far=0 --view=1024 --style=smooth",
    "--far=0 --view=300 --style=smooth --cell=0.25 --lod=32",
];

pub fn run() -> Result<Value> {
    let engine = Engine::new("far_bench")?;
    Ok(json!({
        "name": "far",
        "ratio": null,
        "worlds": measure_settling(&engine)?,
        "saved": measure_saved(&engine)?,
        "sampling": measure_sampling()?,
        "culling": measure_culling()?,
    }))
}

fn measure_settling(engine: &Engine) -> Result<Vec<Value>> {
    println!(
        "\nHeadless at 60 fps with one worker, median of 3. Memory is above an empty project's."
    );
    println!("settled  triangles  meshes   memory");
    let measure = |flags: &str| {
        let runs = (0..3).map(|_| engine.run(&Vec::from_iter(flags.split(' '))));
        let runs = runs.collect::<Result<Vec<_>>>()?;
        let seconds = median(&runs, "settle_seconds");
        let memory = median(&runs, "peak_mb") - engine.empty_megabytes;
        let [triangles, meshes] = ["triangles", "meshes"].map(|key| figure(&runs[0]["stats"][key]));
        println!("{seconds:5.2} s  {triangles:9}  {meshes:6}  {memory:4.0} MB  {flags}");
        Ok(json!({
            "flags": flags, "seconds": seconds, "triangles": triangles, "meshes": meshes, "memory_mb": memory,
        }))
    };
    WORLDS.into_iter().map(measure).collect()
}

/// Compares sampled tiles with true ones.
fn measure_sampling() -> Result<Value> {
    let report = Engine::new("horizon_bench")?.run(&[])?;
    println!(
        "\nHow far sampled tiles are from true ones, in pixels at 1080p and their least distance"
    );
    for level in ["level_4", "level_5", "level_6", "level_7", "all"] {
        let errors = &report[level];
        let columns =
            ["mean", "p95", "p99", "max"].map(|key| format!("{key} {}", rounded(&errors[key])));
        let share = 100.0 * figure(&errors["over_one_pixel"]) / figure(&errors["vertices"]);
        println!("  {level}: {}; {share:.1}% over one pixel", columns.join(", "));
    }
    Ok(report)
}

/// Compares pictures with culling and without, and then draw calls with those of a world that has no LOD either.
fn measure_culling() -> Result<Value> {
    let engine = Engine::new("culling_bench")?;
    let display = Display::windowed()?;
    println!("\nDraw calls at 256 m with shadows: at the defaults, and with no culling or LOD");
    let mut report = json!({});
    for style in ["blocky", "smooth"] {
        let style_flag = format!("--style={style}");
        let pictures = engine.run_on(&display, &[&style_flag])?;
        let calls = engine.run_on(&display, &[&style_flag, "--plain", "--poses=20"])?;
        for place in ["outdoors", "under_ground"] {
            let [culled, whole] = ["culled", "whole"].map(|key| figure(&calls[place][key]));
            let saved = 100.0 * (1.0 - culled / whole);
            println!("  {style}, {place}: {culled:.0} and {whole:.0}, or {saved:.0}% fewer");
        }
        let differences = pictures["different_pixels"].as_array().into_iter().flatten();
        let pixels: f64 = differences.map(figure).sum();
        println!("  {style}: {pixels} pixels differ in all, from {} poses", pictures["poses"]);
        report[style] = json!({"pictures": pictures, "draw_calls": calls});
    }
    Ok(report)
}

/// Makes a file, opens it in each style, and flies on from there.
fn measure_saved(engine: &Engine) -> Result<Value> {
    let folder = layout::output("bench").join("far_world");
    files::reset(&folder)?;
    let path = folder.join("world.quarry");
    let flags = [format!("--far={HORIZON}"), format!("--save={}", path.display())];
    let first = engine.run(&[&flags[0], &flags[1]])?;
    let megabytes = path.metadata()?.len() as f64 / 1e6;
    println!(
        "\nAt {HORIZON} m with a file, the horizon is settled in {} s, and the file has {megabytes:.1} MB",
        rounded(&first["settle_seconds"])
    );
    let mut report = json!({"first_seconds": first["settle_seconds"], "file_mb": megabytes});
    for style in ["blocky", "smooth"] {
        let flags = [&*flags[0], &flags[1], &format!("--style={style}"), "--fly"];
        let opened = (0..3).map(|_| engine.run(&flags[..3])).collect::<Result<Vec<_>>>()?;
        let seconds = median(&opened, "settle_seconds");
        // So that each flight goes over new ground.
        let copy = folder.join(format!("{style}.quarry"));
        std::fs::copy(&path, &copy)?;
        let flight =
            engine.run(&[flags[0], &format!("--save={}", copy.display()), flags[2], flags[3]])?;
        let times = &flight["flight_main_thread_msec"];
        let whole_frame = &flight["flight_whole_frame_msec"];
        println!("  {style}: settled in {seconds:.2} s from that file. Main thread at 80 m/s");
        print_frame_times(times, whole_frame);
        report[style] = json!({
            "seconds": seconds,
            "flight_main_thread_msec": times,
            "flight_whole_frame_msec": whole_frame,
        });
    }
    Ok(report)
}
