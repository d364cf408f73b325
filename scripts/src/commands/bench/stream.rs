//! `bench stream`: loading, flying and digging, in each style.

use anyhow::Result;
use serde_json::{Value, json};

use super::engine::{Engine, median, print_frame_times};

/// View distances, each with the number of runs that its medians are taken over.
const VIEWS: [(u32, usize); 3] = [(256, 5), (512, 3), (1024, 3)];

pub fn run() -> Result<Value> {
    let engine = Engine::new("stream_bench")?;
    println!("Headless at 60 fps, one worker. Memory is the peak above an empty project's.");
    let mut report = measure(&engine, "blocky")?;
    report["smooth"] = measure(&engine, "smooth")?;
    println!("\nThe presets at 256 m, with light and liquids. Medians over seven seeds");
    for preset in ["overworld", "highlands"] {
        report[preset] = measure_preset(&engine, preset)?;
    }
    report["name"] = "stream".into();
    // No peer runs beside this one.
    report["ratio"] = Value::Null;
    Ok(report)
}

fn measure(engine: &Engine, style: &str) -> Result<Value> {
    let style_flag = format!("--style={style}");
    println!("\nIn the {style} style");
    println!("  view   chunks  settled       memory   for each km^2");
    let mut views = Vec::new();
    for (view, runs) in VIEWS {
        let reports = (0..runs).map(|_| engine.run(&[&style_flag, &format!("--view={view}")]));
        let reports = reports.collect::<Result<Vec<_>>>()?;
        let seconds = median(&reports, "settle_seconds");
        let memory = median(&reports, "peak_mb") - engine.empty_megabytes;
        let chunks = reports[0]["stats"]["resident_chunks"].as_u64().unwrap_or_default();
        let area = std::f64::consts::PI * (f64::from(view) / 1000.0).powi(2);
        println!(
            "{view:4} m  {chunks:7}  {seconds:5.2} s  {memory:8.0} MB   {:.2} s, {:.0} MB",
            seconds / area,
            memory / area
        );
        views
            .push(json!({"view": view, "chunks": chunks, "seconds": seconds, "memory_mb": memory}));
    }
    let flight = engine.run(&[&style_flag, "--fly"])?;
    let times = &flight["flight_main_thread_msec"];
    let whole_frame = &flight["flight_whole_frame_msec"];
    let frames = &flight["most_frames_to_show_a_dig"];
    println!("Main thread at 80 m/s");
    print_frame_times(times, whole_frame);
    println!("Frames from a small dig until it shows, at most: {frames}");
    Ok(json!({
        "simd_level": flight["simd_level"],
        "views": views,
        "flight_main_thread_msec": times,
        "flight_whole_frame_msec": whole_frame,
        "most_frames_to_show_a_dig": frames,
    }))
}

fn measure_preset(engine: &Engine, preset: &str) -> Result<Value> {
    let reports =
        (1..=7).map(|seed| engine.run(&[&format!("--preset={preset}"), &format!("--seed={seed}")]));
    let reports = reports.collect::<Result<Vec<_>>>()?;
    let seconds = median(&reports, "settle_seconds");
    let memory = median(&reports, "peak_mb") - engine.empty_megabytes;
    println!("{preset:>12}  {seconds:5.2} s  {memory:8.0} MB");
    Ok(json!({"seconds": seconds, "memory_mb": memory}))
}
