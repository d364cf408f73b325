//! Building the library, and putting the addon into a Godot project.
//!
//! Every command that starts Godot builds first, so none can run a stale library.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;

use crate::display::Display;
use crate::engine_log::{self, LogRules};
use crate::godot::Godot;
use crate::{files, layout, process};

const EXTENSION: &str = "res://addons/quarry/quarry.gdextension";
/// The name that `quarry.gdextension` has for this platform's library. That of macOS holds both processors.
const LIBRARY: &str = match (cfg!(windows), cfg!(target_arch = "aarch64")) {
    _ if cfg!(target_os = "macos") => "libquarry.dylib",
    (false, false) => "libquarry.so",
    (false, true) => "libquarry.arm64.so",
    (true, false) => "quarry.dll",
    (true, true) => "quarry.arm64.dll",
};

/// Cargo's arguments for the `quick` profile. Commands that share its artefacts must also select
/// the same packages, or cargo resolves other features and compiles dependencies again.
pub const QUICK_BUILD: [&str; 3] = ["--profile=quick", "--workspace", "--exclude=xtask"];

/// Cargo's arguments for the library that ships.
pub const RELEASE_BUILD: [&str; 2] = ["--release", "--package=quarry-godot"];
/// Cargo's arguments for a macOS library. Stripping one can leave a file that the system refuses to load.
pub const UNSTRIPPED: [&str; 2] = [
    "--config=profile.release.strip=false",
    "--config=profile.release.package.quarry-godot.strip=false",
];

/// Builds the release library, installs it in the demo project, and returns cargo's copy of it.
pub fn build() -> Result<PathBuf> {
    let library = build_library(&RELEASE_BUILD)?;
    install_library(&layout::demo_project(), &library)?;
    Ok(library)
}

/// Builds the library in the `quick` profile, and returns its path. It is for tests only, so it is
/// not installed in the demo project, from which users copy the addon.
pub fn build_quick() -> Result<PathBuf> {
    // Naming the examples resolves features with dev-dependencies, as `cargo test` does.
    build_library(&[QUICK_BUILD.as_slice(), &["--lib", "--examples"]].concat())
}

fn build_library(arguments: &[&str]) -> Result<PathBuf> {
    let mut cargo = process::cargo();
    cargo.arg("build").args(arguments).arg("--message-format=json-render-diagnostics");
    if cfg!(target_os = "macos") {
        cargo.args(UNSTRIPPED);
    }
    library_in(&process::read(&mut cargo)?).context("cargo built no library")
}

/// Copies a library into a project's addon, and registers the extension.
pub fn install_library(project: &Path, library: &Path) -> Result<()> {
    let installed = layout::addon(project).join("bin").join(LIBRARY);
    files::replace(&installed, &fs::read(library)?)?;
    register(project)
}

/// Has the editor import a project's models and textures, if they have changed. A game cannot load them until it has.
pub fn import_assets(godot: &Godot, project: &Path) -> Result<()> {
    let mut hasher = DefaultHasher::new();
    for file in files::walk(project)? {
        let is_import_settings = file.extension().is_some_and(|it| it == "import");
        if is_import_settings && file.with_extension("").is_file() {
            fs::read(file.with_extension(""))?.hash(&mut hasher);
            fs::read(file)?.hash(&mut hasher);
        }
    }
    let hash_file = project.join(".godot/imported/assets.hash");
    let hash = hasher.finish().to_string();
    if fs::read_to_string(&hash_file).is_ok_and(|last| last == hash) {
        return Ok(());
    }
    let mut command = godot.command(project, &Display::Headless);
    command.arg("--import");
    engine_log::run(command, LogRules::quiet(300))?;
    files::replace(&hash_file, hash.as_bytes())
}

/// Gives another project a fresh copy of the addon with this library, as a user would.
pub fn copy_into(project: &Path, library: &Path) -> Result<()> {
    files::copy_folder(&layout::addon(&layout::demo_project()), &layout::addon(project))?;
    install_library(project, library)
}

/// Registers the extension as the editor's first import would. Until then its classes do not exist.
pub fn register(project: &Path) -> Result<()> {
    let list = project.join(".godot").join("extension_list.cfg");
    let listed = fs::read_to_string(&list).unwrap_or_default();
    if listed.lines().any(|line| line == EXTENSION) {
        return Ok(());
    }
    files::replace(&list, format!("{EXTENSION}\n{listed}").as_bytes())
}

/// Returns the library's path from cargo's JSON messages, which holds for any target folder.
fn library_in(messages: &str) -> Option<PathBuf> {
    let mut messages = messages.lines().filter_map(|line| line.parse::<Value>().ok());
    let built = messages.rfind(|message| message["target"]["kind"][0] == "cdylib")?;
    let mut paths = built["filenames"].as_array()?.iter().filter_map(Value::as_str);
    paths.find(|path| path.ends_with(std::env::consts::DLL_SUFFIX)).map(PathBuf::from)
}
