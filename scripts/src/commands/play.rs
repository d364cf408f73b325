//! `play` and `editor`, and the flags that choose how a demo looks.

use std::process::Command;

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};

use crate::display::Display;
use crate::godot::{Godot, Version};
use crate::{addon, layout, process};

const SERVER_SCENE: &str = "res://demo/coop/server.tscn";

/// A scene of `godot-project/`.
#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Scene {
    /// The blocky preset: biomes, rivers, villages and ruins.
    Overworld,
    /// The smooth preset: eroded mountains, rivers, a coast and a road.
    Highlands,
    /// A whole co-op game: gather, build a lit house, keep a chest, and last the night.
    Survival,
    /// Host the overworld or join another's, and dig together.
    Coop,
    /// Fly over a blocky world, dig it and build on it.
    #[default]
    Blocky,
    /// Fly over a smooth world, dig it and build on it.
    Smooth,
    /// A cottage and a garden, built of shaped blocks.
    Homestead,
    /// A tunnel and a cavern, lit by torches and coloured lamps.
    Mine,
    /// Moles that follow you into the tunnels you dig.
    Burrow,
    /// A lake with a waterfall, lava, floating crates and a dam to break.
    Water,
    /// Worlds from formulas that can be edited as they run, and an eroded height map.
    Formulas,
    /// A bridge and a tower to bring down.
    Collapse,
    /// A MagicaVoxel model in the sun, to carve.
    Park,
    /// A MagicaVoxel room with its own lamps, coloured glass and bouncing balls.
    Room,
    /// A flock to tune and to hunt, in Rust or in GDScript.
    Flock,
    /// A blocky world that is all GDScript.
    Baseline,
}

impl Scene {
    fn path(self) -> String {
        match self {
            Self::Baseline => "res://baseline/voxel/voxel.tscn".into(),
            _ => format!("res://demo/{0}/{0}.tscn", value_name(self)),
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
#[value(rename_all = "snake_case")]
pub enum Renderer {
    #[value(alias = "forward+", alias = "forward-plus")]
    ForwardPlus,
    Mobile,
    #[value(alias = "compatibility")]
    GlCompatibility,
}

impl Renderer {
    pub fn apply(self, godot: &mut Command) {
        godot.args(["--rendering-method", &value_name(self)]);
    }
}

/// Returns an enum value's name on the command line.
pub fn value_name(choice: impl ValueEnum) -> String {
    choice.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
}

#[derive(Args, Default)]
pub struct Demo {
    /// Which demo [default: the start menu for `play`, and otherwise blocky]
    #[arg(value_enum)]
    pub scene: Option<Scene>,
    /// Godot's renderer [default: forward_plus]
    #[arg(long, value_enum, value_name = "NAME")]
    pub renderer: Option<Renderer>,
    /// Turn the fog off.
    #[arg(long)]
    pub no_fog: bool,
    /// Turn shadows off.
    #[arg(long)]
    pub no_shadows: bool,
    /// Draw the terrain with a plain StandardMaterial3D.
    #[arg(long)]
    pub plain: bool,
}

impl Demo {
    /// Adds the demo's flags to a Godot command. Arguments added afterwards go to the scripts.
    pub fn apply(&self, godot: &mut Command) {
        if let Some(renderer) = self.renderer {
            renderer.apply(godot);
        }
        let flags =
            [(self.no_fog, "--no-fog"), (self.no_shadows, "--no-shadows"), (self.plain, "--plain")];
        godot.arg("--").args(flags.iter().filter(|(is_set, _)| *is_set).map(|(_, flag)| flag));
    }
}

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    demo: Demo,
    /// Run the `coop` demo's dedicated server, with no window. It listens on HOST, HOST:PORT or '*' [default: 127.0.0.1:7777]
    #[arg(long, value_name = "ADDRESS", num_args = 0..=1, default_missing_value = "", conflicts_with = "Demo")]
    server: Option<String>,
}

pub fn play(Options { demo, server }: &Options) -> Result<()> {
    if let Some(address) = server {
        let mut godot = demo_on(&Display::Headless)?;
        return process::run(godot.args([SERVER_SCENE, "--", &format!("--address={address}")]));
    }
    let mut godot = on_desktop()?;
    demo.apply(godot.args(demo.scene.map(Scene::path)));
    process::run(&mut godot)
}

pub fn editor() -> Result<()> {
    process::run(on_desktop()?.arg("--editor"))
}

fn on_desktop() -> Result<Command> {
    let display = Display::desktop().context(
        "there is no display to open a window on. `cargo xtask probe` takes screenshots without one",
    )?;
    demo_on(&display)
}

fn demo_on(display: &Display) -> Result<Command> {
    let godot = Godot::locate(Version::ADDON)?;
    addon::build()?;
    addon::import_assets(&godot, &layout::demo_project())?;
    Ok(godot.command(&layout::demo_project(), display))
}
