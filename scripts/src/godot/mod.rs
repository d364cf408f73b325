//! Finding or fetching Godot, and starting it.

mod official;
mod packaged;
mod version;

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::display::Display;
use crate::{debian, layout};
use packaged::PackagedGodot;
pub use version::Version;

/// A Godot that can load the addon.
pub struct Godot {
    program: PathBuf,
    /// The private folder of Debian packages that this Godot runs from, if any.
    packages: Option<PackagedGodot>,
}

impl Godot {
    /// Finds Godot through `GODOT`, then `PATH`, then the cache, downloading it there if need be.
    pub fn locate(oldest: Version) -> Result<Self> {
        let installed = |program| Self { program, packages: None };
        if let Some(program) = env::var_os("GODOT").filter(|value| !value.is_empty()) {
            let program = PathBuf::from(program);
            version::check(&program, oldest)
                .with_context(|| format!("GODOT names {}", program.display()))?;
            return Ok(installed(program));
        }
        let names = ["godot", "godot4"];
        for program in names.into_iter().filter_map(layout::find_program) {
            match version::check(&program, oldest) {
                Ok(()) => return Ok(installed(program)),
                Err(why) => eprintln!("Ignoring {}: {why:#}", program.display()),
            }
        }
        let godot = if debian::is_this_system() {
            PackagedGodot::install(&layout::cache()?)
                .map(|packages| Self { program: packages.godot(), packages: Some(packages) })
        } else {
            official::install(&layout::cache()?).map(installed)
        };
        let godot = godot.context("could not set up Godot; install it, and set GODOT to it")?;
        version::check(&godot.program, oldest)?;
        Ok(godot)
    }

    /// Returns the matching release export template for Linux, if one is known.
    pub fn template(&self) -> Option<PathBuf> {
        let named = env::var_os("GODOT_TEMPLATE").filter(|value| !value.is_empty());
        named.map(PathBuf::from).or_else(|| self.packages.as_ref().map(PackagedGodot::template))
    }

    /// Returns a command that runs a project on a display.
    pub fn command(&self, project: &Path, display: &Display) -> Command {
        let mut command = Command::new(&self.program);
        command.arg("--path").arg(project);
        // Godot otherwise warns on every start in a container.
        command.env("GODOT_SILENCE_ROOT_WARNING", "1");
        display.apply(&mut command);
        if let Some(packages) = &self.packages {
            packages.point_at_drivers(&mut command, display.is_virtual());
        }
        command
    }
}
