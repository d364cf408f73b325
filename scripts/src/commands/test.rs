//! `test`: every check of the project, in one command.

use std::panic::resume_unwind;
use std::process::Command;
use std::thread;

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};

use super::play::{Demo, Renderer, Scene, name_of};
use super::scripted::{self, ProbeOptions};
use super::{compare, lint, shipping, soak};
use crate::display::Display;
use crate::engine_log::{self, Rules};
use crate::godot::{Godot, Version};
use crate::process::{self, Background};
use crate::{addon, layout};

/// A few of `soak`'s.
const KILLS: u32 = 6;
const SUITE: Rules = Rules { allows_refusals: true, ..Rules::echoing(600) };

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    /// rustfmt, clippy, gdformat, gdlint and Godot's type check.
    Lint,
    /// The crates that need no Godot.
    Rust,
    /// The addon, in headless Godot.
    Engine,
    /// What the addon draws, in each renderer, and the demo.
    Windowed,
    /// The zip in a new project: the editor, Play, and an exported game.
    Package,
    /// The same from a fresh clone. It builds everything again, so it runs only when it is named.
    Clone,
}

#[derive(Args)]
pub struct Options {
    /// Run one part only.
    #[arg(value_enum)]
    part: Option<Part>,
    /// Run only the in-engine tests whose `suite.test` name has this text.
    #[arg(long, value_name = "TEXT", requires = "part")]
    filter: Option<String>,
}

pub fn run(options: &Options) -> Result<()> {
    if let Some(part) = options.part {
        return run_part(part, options.filter.as_deref());
    }
    run_part(Part::Lint, None)?;
    // Godot leaves about a core idle, which is enough for the crates' tests.
    let crates = Background::start(&mut crate_tests(None), layout::output("rust-tests.log"))?;
    for part in [Part::Engine, Part::Windowed, Part::Package] {
        run_part(part, None)?;
    }
    println!("== {}", name_of(Part::Rust));
    crates.finish()
}

fn run_part(part: Part, filter: Option<&str>) -> Result<()> {
    println!("== {}", name_of(part));
    match part {
        Part::Lint => {
            // On a new machine, these mostly wait for downloads.
            let tools = thread::spawn(|| {
                lint::gdscript().and_then(|()| Godot::locate(Version::TESTS).map(drop))
            });
            let crates = lint::rust();
            crates.and(tools.join().unwrap_or_else(|panic| resume_unwind(panic)))?;
            let godot = prepare()?;
            lint::gdscript_types(&godot)?;
            super::reference::check(&godot)
        }
        Part::Rust => process::run(&mut crate_tests(filter)),
        Part::Engine => headless(&prepare()?, filter),
        Part::Windowed => windowed(&prepare()?, filter),
        Part::Package => shipping::check(&prepare()?),
        Part::Clone => shipping::check_clone(&Godot::locate(Version::TESTS)?),
    }
}

fn crate_tests(filter: Option<&str>) -> Command {
    let mut cargo = process::cargo();
    cargo.arg("test").args(filter);
    cargo
}

fn prepare() -> Result<Godot> {
    let godot = Godot::locate(Version::TESTS)?;
    addon::build()?;
    addon::copy_into(&layout::test_project())?;
    Ok(godot)
}

fn headless(godot: &Godot, filter: Option<&str>) -> Result<()> {
    let start = || godot.command(&layout::test_project(), &Display::Headless);
    // A filter may match in one folder only.
    let mut passed = run_suites(start(), "headless", filter)?;
    for features in ["jolt", ""] {
        let mut command = start();
        // Ticks then follow each other with no wait.
        command.env("GODOT_EDITOR_CUSTOM_FEATURES", features).args(["--fixed-fps", "60"]);
        passed += run_suites(command, "physics", filter)?;
    }
    ensure!(passed > 0, "no in-engine test ran");
    for frames in ["1", "2", "10", "100"].into_iter().filter(|_| filter.is_none()) {
        let mut command = start();
        command.args(["res://fixtures/busy.tscn", "--quit-after", frames]);
        engine_log::run(command, Rules::quiet(30))?;
        println!("ok      a clean exit on frame {frames}");
    }
    if filter.is_some() {
        return Ok(());
    }
    // For its proof that the baselines do the same work.
    compare::run(&compare::Options { count: Some(6), frames: Some(1), ..Default::default() })?;
    soak::short(godot, KILLS)
}

fn windowed(godot: &Godot, filter: Option<&str>) -> Result<()> {
    let display = Display::windowed()?;
    for &renderer in Renderer::value_variants() {
        let mut command = godot.command(&layout::test_project(), &display);
        renderer.apply(&mut command);
        ensure!(run_suites(command, "windowed", filter)? > 0, "no in-engine test ran");
    }
    if filter.is_some() {
        return Ok(());
    }
    for script in ["res://eval/landscape_controls.gd", "res://eval/landscape_menu.gd"] {
        let mut player = godot.command(&layout::demo_project(), &display);
        Renderer::GlCompatibility.apply(&mut player);
        player.args(["--script", script]);
        engine_log::run(player, Rules { allows_refusals: true, ..Rules::echoing(300) })?;
    }
    Scene::value_variants().iter().try_for_each(|&scene| {
        let demo = Demo {
            scene: Some(scene),
            renderer: Some(Renderer::GlCompatibility),
            ..Demo::default()
        };
        // A software renderer takes many seconds over a frame of the demo's whole view.
        scripted::probe(&ProbeOptions {
            demo,
            view: Some(96),
            far: Some(400),
            resolution: matches!(scene, Scene::Blocky | Scene::Smooth).then(|| "640x360".into()),
            ..ProbeOptions::default()
        })
    })
}

/// Runs the suites of one folder of `tests/`, and returns how many tests passed.
fn run_suites(mut godot: Command, folder: &str, filter: Option<&str>) -> Result<u32> {
    godot.args(["--script", "res://runner.gd", "--", folder]).args(filter);
    let log = engine_log::run(godot, SUITE)?;
    let passed = log.iter().find_map(|line| passes(line)).filter(|&it| it > 0 || filter.is_some());
    passed.with_context(|| format!("no test of {folder}/ ran"))
}

fn passes(line: &str) -> Option<u32> {
    line.strip_suffix(" passed, 0 failed")?.parse().ok()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_run_with_no_failure_counts() {
        assert_eq!(super::passes("12 passed, 0 failed"), Some(12));
        assert_eq!(super::passes("12 passed, 10 failed"), None);
    }
}
