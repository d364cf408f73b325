//! The engine-free part of `cargo xtask bench model`: parsing beside `dot_vox`, and getting a scene
//! ready to draw. It leaves its files in Cargo's temporary folder. The last line is the report, as
//! JSON.

#[path = "../tests/writer/mod.rs"]
mod writer;

use std::fs;
use std::hint::black_box;
use std::path::Path;

use cpu_time::ThreadTime;
use glam::IVec3;
use quarry_model::{Atlas, Model, VoxFile};
use quarry_voxel::CellBox;
use serde_json::{Value, json};
use writer::Writer;

const ROUNDS: usize = 21;

/// Returns the cells of a lumpy ball that fills a cube, down to some depth, in patches of colour.
fn ball(side: i32, depth: f32) -> Vec<[u8; 4]> {
    let radius = side as f32 / 2.0;
    let cells = CellBox::sized(IVec3::ZERO, IVec3::splat(side)).iter().filter_map(|cell| {
        let at = cell.as_vec3() + 0.5 - radius;
        let inside = radius - at.length() + 1.5 * (at * 0.11).map(f32::sin).element_product();
        let index = 1 + ((cell / 3).dot(IVec3::new(7, 13, 29)) % 24) as u8;
        (0.0..depth).contains(&inside).then_some([cell.x as u8, cell.y as u8, cell.z as u8, index])
    });
    cells.collect()
}

/// Finishes a file with a material for every index, as MagicaVoxel does. One of those that are used
/// glows.
fn finish(file: &mut Writer) -> Vec<u8> {
    file.colors(&Vec::from_iter((0..255).map(|at| [at, 255 - at, 128])));
    for index in 1..=256 {
        let kind = if index == 200 { "_emit" } else { "_diffuse" };
        file.material(
            index,
            &[
                ("_type", kind),
                ("_emit", "0.5"),
                ("_rough", "0.1"),
                ("_ior", "0.3"),
                ("_d", "0.05"),
            ],
        );
    }
    file.finish(200)
}

/// Returns a file of twelve hollow balls, each a separate model with its own rotation: just over
/// 750,000 cells.
fn scene() -> Vec<u8> {
    let mut file = Writer::default();
    let cells = ball(90, 2.65);
    let instances =
        (0..12).map(|at| (at, [4, 17, 40, 98][at as usize % 4], [at % 4 * 92, at / 4 * 92, 0]));
    (0..12).for_each(|_| _ = file.model([90; 3], &cells));
    finish(file.scene(&Vec::from_iter(instances)))
}

/// Returns a file of a solid ball 256 cells across, with emissive cells on its surface.
fn globe() -> Vec<u8> {
    let mut cells = ball(256, f32::MAX);
    let skin = ball(256, 1.0).into_iter().step_by(4000);
    cells.extend(skin.map(|[x, y, z, _]| [x, y, z, 200]));
    finish(Writer::default().model([256; 3], &cells))
}

fn ready_to_draw(bytes: &[u8]) -> usize {
    let model = Model::from_vox(bytes).expect("it is valid");
    let mut atlas = Atlas::default();
    let mut slot = atlas.allocate();
    atlas.show(&mut slot, &model.frames()[0], &model.palette).expect("it fits");
    atlas.take_changes().1.len()
}

fn measure(name: &str, files: &[Vec<u8>]) -> Value {
    let mut cells = 0;
    for bytes in files {
        let ours = VoxFile::parse(bytes).expect("it is valid");
        let theirs = dot_vox::load_bytes(bytes).expect("it is valid");
        let theirs = theirs
            .models
            .iter()
            .flat_map(|model| &model.voxels)
            .map(|it| [it.x, it.y, it.z, it.i + 1]);
        assert!(ours.models().flat_map(|(_, cells)| cells).copied().eq(theirs), "the sides differ");
        cells += ours.compose().expect("it is valid").frames()[0].count();
    }
    let sides: [fn(&[u8]); 3] = [
        |bytes| drop(black_box(VoxFile::parse(bytes))),
        |bytes| drop(black_box(dot_vox::load_bytes(bytes))),
        |bytes| _ = black_box(ready_to_draw(bytes)),
    ];
    let mut times = [[0.0; ROUNDS]; 3];
    for (round, side) in (0..ROUNDS).flat_map(|round| (0..3).map(move |side| (round, side))) {
        let start = ThreadTime::now();
        files.iter().for_each(|bytes| sides[side](black_box(bytes)));
        times[side][round] = start.elapsed().as_secs_f64() * 1e3;
    }
    let [ours, theirs, ready] =
        times.map(|mut all| *all.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1);
    println!("{name:24}{cells:>10}{ours:>9.2}{theirs:>9.2}{:>7.1}{ready:>16.1}", theirs / ours);
    json!({"name": name, "cells": cells, "msec": ours, "dot_vox_msec": theirs, "ratio": theirs / ours, "ready_msec": ready})
}

fn main() -> std::io::Result<()> {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let file = folder.join("scene.vox");
    let globe_file = folder.join("globe.vox");
    fs::write(&file, scene()).and(fs::write(&globe_file, globe()))?;
    println!(
        "ms of CPU time, median of {ROUNDS}. To be ready, a scene is also composed and laid out as a texture."
    );
    println!(
        "{:24}{:>10}{:>9}{:>9}{:>7}{:>16}",
        "parsing", "cells", "quarry", "dot_vox", "ratio", "ready to draw"
    );
    let room = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../godot-project/demo/room/room.vox");
    let mut cases = vec![
        measure("twelve balls", &[fs::read(&file)?]),
        measure("the demo's room", &[fs::read(room)?]),
    ];
    if let Some(others) = std::env::var_os("QUARRY_VOX_FILES") {
        let paths = fs::read_dir(others)?.flatten().map(|entry| entry.path());
        let files =
            paths.filter(|path| path.extension().is_some_and(|it| it == "vox")).map(fs::read);
        cases.push(measure("all of QUARRY_VOX_FILES", &files.collect::<Result<Vec<_>, _>>()?));
    }
    println!(
        "{}",
        json!({"name": "model", "ratio": cases[0]["ratio"], "cases": cases, "file": file, "globe": globe_file})
    );
    Ok(())
}
