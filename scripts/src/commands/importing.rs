//! A check of the importer: a new project's first import, and then its exported pack, away from the project.

use std::fs;

use anyhow::{Result, ensure};

use crate::display::Display;
use crate::engine_log::{self, Rules};
use crate::godot::Godot;
use crate::{addon, files, layout};

const PRESET: &str = r#"[preset.0]
name="Game"
platform="Linux"
export_filter="all_resources"
include_filter=""
exclude_filter=""
[preset.0.options]
"#;

/// What the script of `tests/fixtures/` prints once all is as it should be.
const PASSED: &str = "every model is whole";

pub fn check(godot: &Godot) -> Result<()> {
    let (project, game) = (layout::output("import/project"), layout::output("import/game"));
    files::reset(&project)?;
    files::reset(&game)?;
    addon::copy_into(&project)?;
    files::replace(&project.join("project.godot"), b"config_version=5\n")?;
    files::replace(&project.join("export_presets.cfg"), PRESET.as_bytes())?;
    fs::copy(layout::test_project().join("fixtures/imported.gd"), project.join("imported.gd"))?;
    fs::copy(layout::test_project().join("fixtures/vox.gd"), project.join("vox.gd"))?;
    let run = |folder, arguments: &[&str]| {
        let mut command = godot.command(folder, &Display::Headless);
        command.args(arguments);
        engine_log::run(command, Rules::quiet(120))
    };
    run(&project, &["--script", "res://imported.gd", "--", "write"])?;
    let pack = game.join("game.pck").display().to_string();
    // This imports first.
    run(&project, &["--export-pack", "Game", &pack])?;
    files::copy_folder(&layout::addon(&project).join("bin"), &layout::addon(&game).join("bin"))?;
    let log = run(&game, &["--main-pack", &pack, "--script", "res://imported.gd"])?;
    ensure!(
        log.iter().any(|line| line == PASSED),
        "the exported models are wrong:\n{}",
        log.join("\n")
    );
    println!("ok      50 files import at once, and work in an exported pack");
    Ok(())
}
