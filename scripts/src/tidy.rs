//! Holds the workspace to the shape that `docs/architecture.md` describes.
//!
//! As an integration test it would have cargo relink the running `xtask`, which Windows refuses.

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
        ("quarry-formula", "quarry-voxel"),
        ("quarry-terrain", "quarry-formula quarry-jobs quarry-voxel"),
        ("quarry-light", "quarry-voxel"),
        ("quarry-liquid", "quarry-voxel"),
        ("quarry-mesh", "quarry-light quarry-liquid quarry-voxel"),
        ("quarry-foliage", "quarry-light quarry-mesh quarry-voxel"),
        ("quarry-storage", "quarry-mesh quarry-terrain quarry-voxel"),
        (
            "quarry-world",
            "quarry-foliage quarry-jobs quarry-light quarry-liquid quarry-mesh quarry-storage quarry-terrain quarry-voxel",
        ),
        (
            "quarry-net",
            "quarry-jobs quarry-mesh quarry-storage quarry-terrain quarry-voxel quarry-world",
        ),
        ("quarry-model", "quarry-voxel"),
        ("quarry-flock", ""),
        ("quarry-textures", ""),
        (
            "quarry-godot",
            "godot quarry-flock quarry-foliage quarry-formula quarry-jobs quarry-light quarry-mesh quarry-model quarry-net quarry-storage quarry-terrain quarry-textures quarry-voxel quarry-world",
        ),
        (
            "quarry-fuzz",
            "quarry-formula quarry-model quarry-net quarry-storage quarry-terrain quarry-voxel",
        ),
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

/// The modules of `quarry-world`, by layer. Each may import only from earlier layers.
const WORLD_LAYERS: [&[&str]; 10] = [
    &["priority"],
    &["transform"],
    &["map"],
    &["light"],
    &["geometry"],
    &["frame"],
    &["interest"],
    &["collision", "foliage", "navigation", "saving", "sim", "view"],
    &["world"],
    &["session"],
];

/// Returns each shipped source file of `quarry-world` but its root: its path in `src`, and its lines of code.
fn world_sources() -> Vec<(PathBuf, String)> {
    let folder = root().join("rust/world/src");
    let is_module = |file: &PathBuf| !file.ends_with("lib.rs") && !file.ends_with("tests.rs");
    let read = |file: PathBuf| {
        let text = fs::read_to_string(&file).unwrap();
        let code = Vec::from_iter(text.lines().filter(|line| !line.trim_start().starts_with("//")));
        (file.strip_prefix(&folder).unwrap().to_owned(), code.join("\n"))
    };
    rust_files(&folder).into_iter().filter(is_module).map(read).collect()
}

#[test]
fn a_module_of_the_world_imports_only_from_earlier_layers() {
    let layer_of = |module: &str| WORLD_LAYERS.iter().position(|layer| layer.contains(&module));
    let mut imports = 0;
    for (file, code) in world_sources() {
        let top = file.with_extension("");
        let own = top.iter().next().unwrap().to_str().unwrap();
        let own_layer = layer_of(own).unwrap_or_else(|| panic!("{own} is in no layer"));
        for path in code.split("crate::").skip(1) {
            // A re-export or a braced list names no module, so it cannot hide one either.
            let module = path.split(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap();
            let is_allowed = module == own || layer_of(module).is_some_and(|it| it < own_layer);
            assert!(is_allowed, "{} imports crate::{module}", file.display());
            imports += 1;
        }
        let depth = top.iter().filter(|part| *part != "mod").count();
        assert!(!code.contains(&"super::".repeat(depth)), "{} leaves its module", file.display());
    }
    assert!(imports > 50);
}

#[test]
fn the_world_is_small_and_each_subsystem_keeps_its_state_private() {
    let sources = world_sources();
    let implementing = sources.iter().filter(|(_, code)| code.contains("> World<M> {"));
    let mut implementing = Vec::from_iter(implementing.map(|(file, _)| file.as_path()));
    implementing.sort();
    assert_eq!(
        implementing,
        ["world/files.rs", "world/frame.rs", "world/mod.rs", "world/saves.rs"].map(Path::new)
    );

    for name in
        ["World", "Map", "Interests", "View", "Foliage", "Colliders", "Collapse", "Saver", "Baker"]
    {
        let after_name = |(_, code): &'_ (PathBuf, String)| {
            let starts = [" {", "<"].map(|next| format!("pub struct {name}{next}"));
            starts.iter().find_map(|start| Some(code.split_once(start)?.1.to_owned()))
        };
        let rest = sources.iter().find_map(after_name).unwrap_or_else(|| panic!("no {name}"));
        let fields = Vec::from_iter(rest.lines().skip(1).take_while(|line| *line != "}"));
        assert!((1..=15).contains(&fields.len()), "{name} has {} fields", fields.len());
        assert!(fields.iter().all(|it| !it.trim_start().starts_with("pub")), "{name}: {fields:?}");
    }
}

#[test]
fn gdext_is_pinned_since_the_hooks_rely_on_its_internals() {
    let manifest = fs::read_to_string(root().join("Cargo.toml")).unwrap();
    let godot = manifest.lines().find(|line| line.starts_with("godot = ")).unwrap();
    assert!(godot.contains("version = \"="), "{godot}");
}

#[test]
fn the_code_map_names_files_and_functions_that_exist() {
    let page = fs::read_to_string(root().join("docs/architecture.md")).unwrap();
    let is_step = |line: &&str| line.starts_with("| ") && line.contains(".rs`: `");
    let steps = Vec::from_iter(page.lines().filter(is_step));
    assert!(steps.len() > 10);
    for step in steps {
        let mut source = String::new();
        for name in step.split('|').nth(2).unwrap().split('`').skip(1).step_by(2) {
            if name.ends_with(".rs") {
                source = fs::read_to_string(root().join("rust").join(name)).expect(name);
            } else {
                assert!(source.contains(&format!("fn {name}(")), "no {name} for {step}");
            }
        }
    }
}
