//! `eval` and `probe`: a demo in a window, driven by a script of `godot-project/eval/`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::Args;

use super::play::{Demo, Scene, value_name};
use crate::display::Display;
use crate::engine_log::{self, LogRules};
use crate::godot::{Godot, Version};
use crate::{addon, layout};

#[derive(Args)]
pub struct EvalOptions {
    #[command(flatten)]
    demo: Demo,
    /// Also report the viewport's CPU and GPU times, and its draw counts.
    #[arg(long)]
    viewport_times: bool,
    /// Where the report and the samples go [default: target/eval]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

#[derive(Args, Default)]
pub struct ProbeOptions {
    #[command(flatten)]
    pub demo: Demo,
    /// The world's seed [default: the demo's]
    #[arg(long, allow_negative_numbers = true)]
    pub seed: Option<i64>,
    /// The view distance in metres [default: the demo's]
    #[arg(long, value_parser = clap::value_parser!(u16).range(64..=1024))]
    pub view: Option<u16>,
    /// The far distance in metres; 0 is off [default: the demo's]
    #[arg(long, value_parser = clap::value_parser!(u16).range(0..=8192))]
    pub far: Option<u16>,
    /// The window's size, such as 640x360 [default: the demo's]
    #[arg(long, value_name = "WIDTHxHEIGHT")]
    pub resolution: Option<String>,
    /// Where the screenshots and the report go [default: target/probe]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
}

pub fn eval(options: &EvalOptions) -> Result<()> {
    let flag = options.viewport_times.then(|| "--viewport-times".into());
    run_driver("eval", &options.demo, options.out.as_deref(), None, flag)
}

pub fn probe(options: &ProbeOptions) -> Result<()> {
    let seed = options.seed.map(|seed| format!("--seed={seed}"));
    let view = options.view.map(|view| format!("--view={view}"));
    let far = options.far.map(|far| format!("--far={far}"));
    run_driver(
        "probe",
        &options.demo,
        options.out.as_deref(),
        options.resolution.as_deref(),
        [seed, view, far].into_iter().flatten(),
    )
}

fn run_driver(
    driver: &str,
    demo: &Demo,
    out: Option<&Path>,
    resolution: Option<&str>,
    flags: impl IntoIterator<Item = String>,
) -> Result<()> {
    let scene = demo.scene.unwrap_or_default();
    let subject = match (scene, driver) {
        (Scene::Overworld | Scene::Highlands, "probe") => "presets".into(),
        (Scene::Overworld | Scene::Highlands | Scene::Blocky | Scene::Smooth, _) => {
            "landscape".into()
        }
        (Scene::Park | Scene::Room, _) => "volume".into(),
        (Scene::Baseline, "eval") => {
            bail!("the baseline has no eval. `cargo xtask compare voxel` times it")
        }
        (Scene::Collapse, "eval") => {
            bail!("this scene has no eval. `cargo xtask bench collapse` times collapse")
        }
        (Scene::Homestead, "eval") => {
            bail!("this scene has no eval. `cargo xtask bench shapes` times its blocks")
        }
        (Scene::Mine, "eval") => {
            bail!("this scene has no eval. `cargo xtask bench light` times its light")
        }
        (Scene::Water, "eval") => {
            bail!("this scene has no eval. `cargo xtask bench liquid` times liquids")
        }
        (Scene::Formulas, "eval") => {
            bail!("this scene has no eval. `cargo xtask bench formula` times a formula")
        }
        (Scene::Coop | Scene::Survival, "eval") => {
            bail!("this scene has no eval. `cargo xtask bench net` times a server")
        }
        (Scene::Burrow, "eval") => {
            bail!("this scene has no eval. `cargo xtask bench navigation` times its paths")
        }
        _ => value_name(scene),
    };
    let out = std::path::absolute(out.unwrap_or(&layout::output(driver)))?;
    fs::create_dir_all(&out).with_context(|| format!("creating {}", out.display()))?;
    // A run that dies early must not leave an older report to be taken for its own.
    let _ = fs::remove_file(out.join("report.json"));
    let godot = Godot::locate(Version::ADDON)?;
    let display = Display::windowed()?;
    addon::build()?;
    addon::import_assets(&godot, &layout::demo_project())?;
    let mut command = godot.command(&layout::demo_project(), &display);
    command.arg("--script").arg(format!("res://eval/{subject}_{driver}.gd"));
    command.args(resolution.into_iter().flat_map(|size| ["--resolution", size]));
    demo.apply(&mut command);
    command.arg(format!("--scene={}", value_name(scene)));
    command.arg(format!("--out={}", out.display())).args(flags);
    engine_log::run(command, LogRules::echoing(1200))?;
    println!("Results are in {}", out.display());
    Ok(())
}
