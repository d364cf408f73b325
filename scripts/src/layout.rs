//! Where things are: in the checkout, and in the user's cache.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// Returns the top of the checkout.
pub fn root() -> PathBuf {
    // Cargo sets this at run time too, which stays right if the checkout was moved after a build.
    let scripts = env::var_os("CARGO_MANIFEST_DIR").unwrap_or(env!("CARGO_MANIFEST_DIR").into());
    let scripts = PathBuf::from(scripts);
    scripts.parent().unwrap_or(&scripts).to_owned()
}

/// Returns the Godot project that holds the addon and the demo.
pub fn demo_project() -> PathBuf {
    root().join("godot-project")
}

/// Returns the Godot project that holds the in-engine tests.
pub fn test_project() -> PathBuf {
    root().join("tests")
}

/// Returns the addon's folder within a Godot project.
pub fn addon(project: &Path) -> PathBuf {
    project.join("addons").join("quarry")
}

/// Returns the folder for one command's reports and screenshots.
pub fn output(name: &str) -> PathBuf {
    root().join("target").join(name)
}

/// Returns the folder for downloads that outlive a checkout: `QUARRY_CACHE`, or the platform's own.
pub fn cache() -> Result<PathBuf> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    if let Some(folder) = variable("QUARRY_CACHE") {
        return Ok(std::path::absolute(folder)?);
    }
    let base = if cfg!(windows) {
        variable("LOCALAPPDATA")
    } else if cfg!(target_os = "macos") {
        variable("HOME").map(|home| home.join("Library/Caches"))
    } else {
        variable("XDG_CACHE_HOME").or_else(|| variable("HOME").map(|home| home.join(".cache")))
    };
    let base = base.context("no home folder is known; set QUARRY_CACHE to a writable folder")?;
    Ok(base.join("quarry"))
}

/// Returns the first program of this name on `PATH`.
pub fn find_program(name: &str) -> Option<PathBuf> {
    let file = format!("{name}{}", env::consts::EXE_SUFFIX);
    env::split_paths(&env::var_os("PATH")?)
        .map(|folder| folder.join(&file))
        .find(|path| path.is_file())
}
