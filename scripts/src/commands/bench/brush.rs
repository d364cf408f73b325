//! `bench brush`: brushes beside the per-cell reference, and then edits through the public API.

use anyhow::Result;
use serde_json::Value;

use super::engine::{Engine, rounded};

/// The key of each median in the driver's report, with its label.
const EDITS: [(&str, &str); 10] = [
    ("carve_4_msec", "carve_sphere, radius 4"),
    ("carve_60_msec", "carve_sphere, radius 60"),
    ("sphere_msec", "apply_brush, a sphere 60 wide"),
    ("box_msec", "a box as large"),
    ("capsule_msec", "a capsule as large"),
    ("cylinder_msec", "a cylinder as large"),
    ("convex_msec", "a wedge as large"),
    ("mesh_msec", "100,000 triangles, 256 wide"),
    ("set_terrain_msec", "set_voxels, 2^24 cells of terrain"),
    ("set_random_msec", "set_voxels, 2^24 random cells"),
];

pub fn run() -> Result<Value> {
    let mut report = super::kernel("quarry-voxel", "brush")?;
    let engine = Engine::new("brush_bench")?;
    let blocky = engine.run(&["--style=blocky"])?;
    let smooth = engine.run(&["--style=smooth"])?;
    println!("\nIn headless Godot, on loaded terrain. Median ms for each call:");
    println!("  {:34} {:>8} {:>8}", "", "blocky", "smooth");
    for (key, label) in EDITS {
        println!("  {label:34} {:>8} {:>8}", rounded(&blocky[key]), rounded(&smooth[key]));
        report["engine"]["blocky"][key] = blocky[key].clone();
        report["engine"]["smooth"][key] = smooth[key].clone();
    }
    Ok(report)
}
