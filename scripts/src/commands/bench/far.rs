//! `bench far`: the mesher at each stride, and distant terrain in headless Godot.

use anyhow::Result;
use serde_json::{Value, json};

use super::engine::{Engine, figure, median, print_frame_times, rounded};
use crate::{files, layout};

/// The far distance that the performance targets are for, in metres.
const HORIZON: u32 = 4096;
/// The far distances that show how the cost grows.
const DISTANCES: [u32; 5] = [1024, 2048, HORIZON, 8192, 16_384];

pub fn run() -> Result<Value> {
    let strides = super::kernel("quarry-mesh", "strides")?;
    let engine = Engine::new("far_bench")?;
    println!(
        "\nHeadless at 60 fps, with a view of 256 m and one worker. Memory is what distant terrain adds."
    );
    let near = (0..3).map(|_| engine.run(&["--far=0"])).collect::<Result<Vec<_>>>()?;
    println!("    far  estimate    exact  triangles  instances   memory");
    let mut rows = Vec::new();
    for far in DISTANCES {
        let report = engine.run(&[&format!("--far={far}")])?;
        let [whole, settled] =
            ["horizon_seconds", "settle_seconds"].map(|key| figure(&report[key]));
        let [triangles, instances] =
            ["far_triangles", "far_meshes"].map(|key| figure(&report["stats"][key]));
        let memory = figure(&report["peak_mb"]) - median(&near, "peak_mb");
        println!(
            "{far:5} m  {whole:5.2} s  {settled:6.1} s  {triangles:9}  {instances:9}  {memory:4.0} MB"
        );
        rows.push(json!({
            "far": far, "whole_seconds": whole, "true_seconds": settled,
            "triangles": triangles, "instances": instances, "memory_mb": memory,
        }));
    }
    let mut report =
        json!({"name": "far", "ratio": null, "strides": strides["sides"], "distances": rows});
    report["saved"] = measure_saved(&engine)?;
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
        "\nAt {HORIZON} m with a file, the horizon is exact in {} s, and the file has {megabytes:.1} MB",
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
        println!("  {style}: exact in {seconds:.2} s from that file. Main thread at 80 m/s");
        print_frame_times(times, whole_frame);
        report[style] = json!({
            "seconds": seconds,
            "flight_main_thread_msec": times,
            "flight_whole_frame_msec": whole_frame,
        });
    }
    Ok(report)
}
