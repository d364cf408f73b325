//! Holds the workspace to the shape that `docs/architecture.md` describes.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn rust_files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = paths.flat_map(|path| if path.is_dir() { rust_files(&path) } else { vec![path] });
    files.filter(|path| path.extension().is_some_and(|extension| extension == "rs")).collect()
}

#[test]
fn crates_depend_one_way_and_only_one_knows_godot() {
    let mut cargo = Command::new(env!("CARGO"));
    let output = cargo.args(["metadata", "--no-deps", "--format-version=1"]).output().unwrap();
    let metadata: Value = serde_json::from_slice(&output.stdout).unwrap();
    let mut graph = BTreeMap::new();
    for package in metadata["packages"].as_array().unwrap() {
        let dependencies = package["dependencies"].as_array().unwrap().iter();
        let shipped = dependencies.filter(|dependency| dependency["kind"] != "dev");
        let names = shipped.map(|dependency| dependency["name"].as_str().unwrap());
        let mut names: Vec<_> =
            names.filter(|n| n.starts_with("quarry-") || *n == "godot").collect();
        names.sort_unstable();
        graph.insert(package["name"].as_str().unwrap(), names.join(" "));
    }
    let expected = [
        ("quarry-voxel", ""),
        ("quarry-jobs", ""),
        ("quarry-terrain", "quarry-jobs quarry-voxel"),
        ("quarry-mesh", "quarry-voxel"),
        ("quarry-storage", "quarry-mesh quarry-terrain quarry-voxel"),
        ("quarry-world", "quarry-jobs quarry-mesh quarry-storage quarry-terrain quarry-voxel"),
        ("quarry-model", "quarry-voxel"),
        ("quarry-flock", ""),
        (
            "quarry-godot",
            "godot quarry-flock quarry-jobs quarry-mesh quarry-model quarry-storage quarry-terrain quarry-voxel quarry-world",
        ),
        ("quarry-fuzz", "quarry-model quarry-storage"),
        ("xtask", ""),
    ];
    assert_eq!(graph, expected.map(|(name, needs)| (name, needs.to_owned())).into());
}

#[test]
fn every_module_opens_with_what_it_is_for() {
    let files = ["rust", "fuzz", "scripts"].map(|folder| rust_files(&root().join(folder))).concat();
    assert!(files.len() > 50);
    let is_silent = |file: &&PathBuf| !fs::read_to_string(file).unwrap().starts_with("//! ");
    assert_eq!(files.iter().filter(is_silent).collect::<Vec<_>>(), Vec::<&PathBuf>::new());
}
