//! Formats, lints and type checks, for Rust and for GDScript.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::display::Display;
use crate::engine_log::{self, LogRules};
use crate::godot::Godot;
use crate::{addon, files, layout, process, python};

const GDTOOLKIT: (&str, &str) = ("gdtoolkit", "4.5.0");
const STRICT_SETTINGS: &str = r#"[debug]
gdscript/warnings/untyped_declaration=2
gdscript/warnings/exclude_addons=false
gdscript/warnings/directory_rules={"res://addons": 1}
"#;

pub fn rustfmt() -> Result<()> {
    process::run(process::cargo().args(["fmt", "--all", "--check"]))
}

/// Returns the command that lints every target of the selected packages, with warnings denied.
pub fn clippy(selection: &[&str]) -> Command {
    let mut cargo = process::cargo();
    cargo.arg("clippy").args(selection).args(["--all-targets", "--", "-Dwarnings"]);
    cargo
}

/// Runs gdformat's check and gdlint on the scripts of the demo and test projects.
pub fn gdscript() -> Result<()> {
    let tools = python::install(&[GDTOOLKIT])?;
    let mut all = scripts(&layout::demo_project())?;
    let copy = layout::addon(&layout::test_project());
    all.extend(scripts(&layout::test_project())?.into_iter().filter(|s| !s.starts_with(&copy)));
    process::run(Command::new(tools.join("gdformat")).arg("--check").args(&all))?;
    process::run(Command::new(tools.join("gdlint")).args(&all))
}

/// Has Godot check each script of the demo project, in a copy whose settings make an untyped
/// declaration an error.
pub fn gdscript_types(godot: &Godot, library: &Path) -> Result<()> {
    let project = layout::output("type-check");
    files::copy_folder(&layout::demo_project(), &project)?;
    addon::install_library(&project, library)?;
    files::replace(&project.join("override.cfg"), STRICT_SETTINGS.as_bytes())?;
    let scripts = scripts(&project)?;
    let mut command = godot.command(&project, &Display::Headless);
    command.arg("--script").arg(layout::test_project().join("fixtures/load_all.gd")).arg("--");
    for script in &scripts {
        command.arg(script.strip_prefix(&project)?);
    }
    engine_log::run(command, LogRules::quiet(120))?;
    println!("{} scripts are fully typed", scripts.len());
    Ok(())
}

fn scripts(project: &Path) -> Result<Vec<PathBuf>> {
    Ok(files::walk(project)?
        .into_iter()
        .filter(|file| files::name(file).ends_with(".gd"))
        .collect())
}
