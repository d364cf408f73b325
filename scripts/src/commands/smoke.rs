//! The smoke test: a package, unzipped into an empty project, streams, digs, collides and saves. It needs no display.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::engine_log::{self, LogRules};
use crate::{addon, layout};

/// Runs the smoke test on a zip. `godot` returns a headless command for a project.
pub fn run(zip: &Path, godot: impl FnOnce(&Path) -> Command) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let project = folder.path();
    zip::ZipArchive::new(File::open(zip)?)?.extract(project)?;
    fs::write(project.join("project.godot"), "config_version=5\n")?;
    fs::copy(layout::test_project().join("fixtures/smoke.gd"), project.join("smoke.gd"))?;
    addon::register(project)?;
    let mut command = godot(project);
    command.args(["--script", "res://smoke.gd"]);
    let log = engine_log::run(command, LogRules::echoing(600))?;
    ensure!(log.iter().any(|line| line == "the smoke test has passed"), "Godot quit early");
    Ok(())
}
