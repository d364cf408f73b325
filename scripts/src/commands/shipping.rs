//! The package check. Outside the checkout, it does what a new user would: unzip the addon, use
//! the editor, press Play, and export.
//!
//! `tests/shipping/` is that user's project. Its plugin drives the editor, and its game checks itself.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use tempfile::TempDir;

use super::package;
use crate::display::Display;
use crate::engine_log::{self, LogRules};
use crate::godot::Godot;
use crate::steps::Steps;
use crate::{files, layout, process};

/// What the game prints on its first run and on its second.
const RUN_MESSAGES: [&str; 2] = ["the hole is new", "the hole is saved"];

/// Packages a built addon, and checks the zip as a new user would use it.
pub fn check(godot: &Godot, addon: &Path, steps: &Steps) -> Result<()> {
    let home = Home::new(godot)?;
    home.check_package(&package::write(addon, &home.path("download"))?, steps)
}

/// Checks the package that a fresh clone of the last commit builds.
pub fn check_clone(godot: &Godot, steps: &Steps) -> Result<()> {
    let home = Home::new(godot)?;
    let address = format!("file://{}", layout::root().display());
    let clone = home.path("clone");
    process::run(Command::new("git").args(["clone", "--quiet", &address]).arg(&clone))?;
    let mut cargo = process::cargo();
    cargo.current_dir(clone).env_remove("CARGO_TARGET_DIR");
    process::run(cargo.args(["xtask", "package", "--out"]).arg(home.path("download")))?;
    home.check_package(&home.path("download/quarry.zip"), steps)
}

/// A temporary home folder for the user's project, settings and saves.
struct Home<'a> {
    folder: TempDir,
    godot: &'a Godot,
}

impl<'a> Home<'a> {
    fn new(godot: &'a Godot) -> Result<Self> {
        Ok(Self { folder: TempDir::with_prefix("quarry-user-")?, godot })
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn check_package(&self, zip: &Path, steps: &Steps) -> Result<()> {
        files::reset(&layout::output("editor"))?;
        self.unzip(zip)?;
        steps.run("the package in the editor", || self.check_editor())?;
        match self.godot.template() {
            Some(template) => steps.run("the exported game", || self.check_export(&template)),
            None => {
                steps.skip("the exported game: set GODOT_TEMPLATE to a release template for Linux");
                Ok(())
            }
        }
    }

    fn unzip(&self, zip: &Path) -> Result<()> {
        let project = self.path("project");
        let mut zip = zip::ZipArchive::new(File::open(zip)?)?;
        zip.extract(&project)?;
        let addon = layout::addon(&project);
        let unpacked = files::walk(&project)?;
        ensure!(unpacked.iter().all(|file| file.starts_with(&addon)), "the zip has a stray file");
        let notices = fs::read_to_string(addon.join("THIRD_PARTY.txt"))?;
        let has_notices =
            ["godot-core v", "Zstandard software"].iter().all(|it| notices.contains(it));
        ensure!(has_notices && addon.join("LICENSE.txt").exists(), "the zip lacks a licence");
        let fixtures = layout::test_project().join("shipping");
        for file in files::walk(&fixtures)? {
            files::replace(&project.join(file.strip_prefix(&fixtures)?), &fs::read(&file)?)?;
        }
        fs::copy(layout::test_project().join("fixtures/vox.gd"), project.join("vox.gd"))?;
        self.run_headless(&["--script", "res://write_assets.gd"])
    }

    fn check_editor(&self) -> Result<()> {
        let display = Display::windowed()?;
        let mut editor = self.godot.command(&self.path("project"), &display);
        // With more windows it would embed the game's, which takes a window manager.
        editor.args(["--editor", "--single-window"]);
        let log = self.run(editor, "author", LogRules::echoing(400))?;
        ensure!(log.iter().any(|line| line == "the session has ended"), "the editor quit early");
        ensure!(run_messages(&log) == RUN_MESSAGES, "Play went wrong: {:?}", run_messages(&log));
        let is_from_addon =
            |line: &&String| ["godot-rust", "Voxel", "quarry"].iter().any(|it| line.contains(it));
        let warning = log.iter().filter(|line| line.starts_with("WARNING")).find(is_from_addon);
        ensure!(warning.is_none(), "the editor logged a {}", warning.unwrap_or(&String::new()));
        Ok(())
    }

    fn check_export(&self, template: &Path) -> Result<()> {
        let presets = self.path("project/export_presets.cfg");
        let game = self.path("game/game.x86_64");
        let custom = format!("custom_template/release={:?}\n", template.display().to_string());
        fs::write(&presets, fs::read_to_string(&presets)? + &custom)?;
        fs::create_dir(self.path("game"))?;
        self.run_headless(&["--export-release", "Game", &game.display().to_string()])?;
        fs::remove_dir_all(self.path("project"))?;
        for message in RUN_MESSAGES {
            let mut command = Command::new(&game);
            command.current_dir(self.folder.path()).arg("--headless");
            let log = self.run(command, "player", LogRules::quiet(60))?;
            ensure!(
                run_messages(&log) == [message],
                "the exported game went wrong:\n{}",
                log.join("\n")
            );
        }
        println!(
            "ok      an exported game has the editor's cells, collision, models and height maps, and saves"
        );
        Ok(())
    }

    fn run_headless(&self, arguments: &[&str]) -> Result<()> {
        let mut command = self.godot.command(&self.path("project"), &Display::Headless);
        command.args(arguments);
        self.run(command, "author", LogRules::quiet(120)).map(drop)
    }

    fn run(&self, mut command: Command, user: &str, rules: LogRules) -> Result<Vec<String>> {
        let variables = ["XDG_CONFIG_HOME", "XDG_DATA_HOME", "APPDATA"].into_iter();
        let variables = variables.chain(cfg!(target_os = "macos").then_some("HOME"));
        command.envs(variables.map(|name| (name, self.path(user))));
        command.env("QUARRY_PICTURES", layout::output("editor"));
        engine_log::run(command, rules)
    }
}

fn run_messages(log: &[String]) -> Vec<&str> {
    log.iter().map(String::as_str).filter(|line| RUN_MESSAGES.contains(line)).collect()
}
