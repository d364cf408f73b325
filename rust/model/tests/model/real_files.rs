//! Reads third-party `.vox` files, which stay out of the project. `QUARRY_VOX_FILES` names a folder
//! of them, with the right answers in its `expected.json`. The test is ignored by default, and
//! `cargo xtask test` runs it when that variable is set.

use std::fs;
use std::path::Path;

use glam::IVec3;
use quarry_model::{Kind, VoxFile};
use serde_json::{Value, json};

fn figures(bytes: &[u8]) -> Value {
    let file = VoxFile::parse(bytes).unwrap();
    let model = file.compose().unwrap();
    let instances = file.instances().unwrap().remove(0);
    let models: Vec<_> =
        file.models().map(|(size, cells)| (size.to_array(), cells.len())).collect();
    let mut cells = Vec::new();
    let mut entries = Vec::new();
    model.frames()[0].each(|cell, index| {
        cells.push(IVec3::new(cell.x, -cell.z, cell.y).as_i64vec3());
        entries.push(model.palette.entries()[usize::from(index)]);
    });
    let low = cells.iter().copied().reduce(|a, b| a.min(b)).unwrap_or_default();
    let size = cells.iter().map(|cell| cell - low + 1).reduce(|a, b| a.max(b)).unwrap_or_default();
    let count = |kind| entries.iter().filter(|entry| entry.kind == kind).count();
    json!({
        "version": file.version(),
        "model_count": models.len(),
        "models": Vec::from_iter(models.iter().map(|(size, count)| json!({"size": size, "voxels": count}))),
        "visible_instances": instances.len(),
        "visible_nonempty_instances": instances.iter().filter(|&&model| models[model].1 > 0).count(),
        "occupied_cells": cells.len(),
        "bbox_size": size.to_array(),
        "position_sum": ([0, 1, 2].map(|axis| cells.iter().map(|cell| (cell - low)[axis]).sum::<i64>())),
        "emissive_cells": count(Kind::Emissive),
        "glass_cells": count(Kind::Glass),
        "metal_cells": count(Kind::Metal),
        "rgb_sum": ([0, 1, 2].map(|part| entries.iter().map(|it| u64::from(it.color[part])).sum::<u64>())),
    })
}

#[test]
#[ignore = "needs the files that QUARRY_VOX_FILES names"]
fn every_figure_matches() {
    let folder = std::env::var_os("QUARRY_VOX_FILES").expect("QUARRY_VOX_FILES is not set");
    let folder = Path::new(&folder);
    let expected: Value =
        fs::read_to_string(folder.join("expected.json")).unwrap().parse().unwrap();
    let files = expected["files"].as_object().unwrap();
    assert!(!files.is_empty());
    for (name, expected) in files {
        let bytes = fs::read(folder.join(name)).unwrap();
        for (key, value) in figures(&bytes).as_object().unwrap() {
            assert_eq!(*value, expected[key], "{key} of {name}");
        }
        quarry_model::read_anything(&bytes);
    }
    println!("{} files match", files.len());
}
