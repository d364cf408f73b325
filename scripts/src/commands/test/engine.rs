//! The steps of `test` that run Godot.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use crate::commands::play::{Demo, Renderer, Scene, value_name};
use crate::commands::scripted::{self, ProbeOptions};
use crate::commands::{compare, lint, reference, shipping, soak};
use crate::display::Display;
use crate::engine_log::{self, LogRules};
use crate::godot::Godot;
use crate::steps::Steps;
use crate::{addon, layout};

/// How many times the short soak kills a saving game.
const KILLS: u32 = 6;
/// How long a server and its clients play over each transport.
const NETWORK_SECONDS: u64 = 6;
/// The limit allows for a software renderer that shares two cores with a build.
const SUITE: LogRules = LogRules { allows_api_errors: true, ..LogRules::echoing(1500) };

/// One of Godot's 3D physics engines.
#[derive(Clone, Copy)]
pub enum Physics {
    Jolt,
    Godot,
}

/// Runs Godot's steps against one built library.
pub struct EngineChecks<'a> {
    steps: &'a Steps,
    godot: Godot,
    library: PathBuf,
}

impl<'a> EngineChecks<'a> {
    /// Gives the test project a fresh copy of the addon, with this library.
    pub fn new(steps: &'a Steps, godot: Godot, library: PathBuf) -> Result<Self> {
        addon::copy_into(&layout::test_project(), &library)?;
        addon::import_assets(&godot, &layout::test_project())?;
        Ok(Self { steps, godot, library })
    }

    /// Checks that the demo's scripts are fully typed, and that the class reference is current.
    pub fn types_and_reference(&self) -> Result<()> {
        self.steps
            .run("Godot's type check", || lint::gdscript_types(&self.godot, &self.library))?;
        self.steps.run("the class reference", || reference::check(&self.godot, &self.library))
    }

    /// Runs the headless suites, the physics suites in each engine, real processes on loopback, and early exits.
    pub fn headless(&self, engines: &[Physics], filter: Option<&str>) -> Result<()> {
        let start = || self.godot.command(&layout::test_project(), &Display::Headless);
        // A filter may match in one folder only.
        let mut passed = self.run_suites("headless suites", start(), "headless", filter)?;
        for engine in engines {
            let (name, features) = match engine {
                Physics::Jolt => ("physics suites, Jolt", "jolt"),
                Physics::Godot => ("physics suites, GodotPhysics", ""),
            };
            let mut command = start();
            command.env("GODOT_EDITOR_CUSTOM_FEATURES", features);
            // Ticks then follow each other with no wait.
            command.args(["--fixed-fps", "60"]);
            passed += self.run_suites(name, command, "physics", filter)?;
        }
        ensure!(passed > 0, "no in-engine test ran");
        if filter.is_some() {
            return Ok(());
        }
        self.steps
            .run("a server and its clients", || soak::network::run(&self.godot, NETWORK_SECONDS))?;
        self.steps.run("early exits", || {
            for frames in ["1", "2", "10", "100"] {
                let mut command = start();
                command.args(["res://fixtures/busy.tscn", "--quit-after", frames]);
                engine_log::run(command, LogRules::quiet(30))?;
                println!("ok      a clean exit on frame {frames}");
            }
            Ok(())
        })
    }

    /// Runs the windowed suites in each renderer.
    pub fn windowed(&self, renderers: &[Renderer], filter: Option<&str>) -> Result<()> {
        let display = Display::windowed()?;
        for &renderer in renderers {
            let mut command = self.godot.command(&layout::test_project(), &display);
            renderer.apply(&mut command);
            let name = format!("windowed suites, {}", value_name(renderer));
            let passed = self.run_suites(&name, command, "windowed", filter)?;
            ensure!(passed > 0, "no in-engine test ran");
        }
        Ok(())
    }

    /// Packages the test project's copy of the addon, and uses the zip in a new project.
    pub fn package(&self) -> Result<()> {
        shipping::check(&self.godot, &layout::addon(&layout::test_project()), self.steps)
    }

    /// Runs a short `compare`, which proves that the baselines do the same work, and a short
    /// `soak`. Both use the demo project's release library.
    pub fn baselines_and_soak(&self) -> Result<()> {
        let options = compare::Options { count: Some(6), frames: Some(1), ..Default::default() };
        self.steps.run("a short compare", || compare::run(&options))?;
        addon::import_assets(&self.godot, &layout::demo_project())?;
        self.steps.run("a short soak", || soak::short(&self.godot, KILLS))
    }

    /// Plays the survival demo and the others' controls and menu, and probes each scene with a short view. These use the
    /// demo project's release library.
    pub fn demos(&self) -> Result<()> {
        let display = Display::windowed()?;
        addon::import_assets(&self.godot, &layout::demo_project())?;
        let mut survival = self.godot.command(&layout::demo_project(), &Display::Headless);
        survival.args(["--fixed-fps", "60", "--script", "res://eval/survival_check.gd", "--"]);
        survival.arg(format!("--out={}", layout::output("").display()));
        self.steps
            .run("the survival demo", || engine_log::run(survival, LogRules::echoing(600)))?;
        for subject in ["controls", "menu"] {
            let mut player = self.godot.command(&layout::demo_project(), &display);
            Renderer::GlCompatibility.apply(&mut player);
            player.arg("--script").arg(format!("res://eval/landscape_{subject}.gd"));
            let rules = LogRules { allows_api_errors: true, ..LogRules::echoing(300) };
            self.steps.run(&format!("the demo's {subject}"), || engine_log::run(player, rules))?;
        }
        for &scene in Scene::value_variants() {
            let demo = Demo {
                scene: Some(scene),
                renderer: Some(Renderer::GlCompatibility),
                ..Demo::default()
            };
            // A software renderer takes many seconds over a frame of the demo's whole view.
            let options = ProbeOptions {
                demo,
                view: Some(96),
                far: Some(400),
                resolution: matches!(
                    scene,
                    Scene::Overworld | Scene::Highlands | Scene::Blocky | Scene::Smooth
                )
                .then(|| "640x360".into()),
                ..ProbeOptions::default()
            };
            self.steps
                .run(&format!("probe {}", value_name(scene)), || scripted::probe(&options))?;
        }
        Ok(())
    }

    /// Runs what `cargo xtask probe` does with no arguments.
    pub fn default_probe(&self) -> Result<()> {
        self.steps.run("probe, at its defaults", || scripted::probe(&ProbeOptions::default()))
    }

    /// Runs the suites of one folder of `tests/` as a step, and returns how many tests passed.
    fn run_suites(
        &self,
        name: &str,
        mut godot: Command,
        folder: &str,
        filter: Option<&str>,
    ) -> Result<u32> {
        godot.args(["--script", "res://runner.gd", "--", folder]).args(filter);
        self.steps.run(name, || {
            let log = engine_log::run(godot, SUITE)?;
            for test in log.iter().filter_map(|line| line.strip_prefix("skipped ")) {
                self.steps.skip(test);
            }
            let passed = log.iter().find_map(|line| passed_count(line));
            let passed = passed.filter(|&count| count > 0 || filter.is_some());
            passed.with_context(|| format!("no test of {folder}/ ran"))
        })
    }
}

/// Returns how many tests passed, if this is the runner's closing line and none failed.
fn passed_count(line: &str) -> Option<u32> {
    let (passed, _skipped) = line.strip_suffix(" skipped")?.split_once(" passed, 0 failed, ")?;
    passed.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::passed_count;

    #[test]
    fn only_a_run_with_no_failure_counts() {
        assert_eq!(passed_count("12 passed, 0 failed, 3 skipped"), Some(12));
        assert_eq!(passed_count("12 passed, 10 failed, 0 skipped"), None);
    }
}
