//! Running other platforms' programs on x86-64 Debian: Windows under wine, and Arm under qemu.

use std::env::consts::ARCH;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::cross::Platform;
use crate::debian::{self, Packages, Source};
use crate::layout;

/// The testing suite does not always have wine, and that of Debian 12 is too old for Rust's programs.
const STABLE: Source = Source { suite: "trixie", ..Source::TESTING };
const ARM: Source = Source { processor: "aarch64", ..Source::TESTING };
const WINE: &str = "usr/lib/wine/wine64";
const WINE_SERVER: &str = "usr/lib/wine/wineserver";

/// The start of a command that runs a program of another platform.
pub struct Emulator {
    pub platform: Platform,
    /// A program and its first arguments.
    launcher: Vec<PathBuf>,
    variables: Vec<(&'static str, PathBuf)>,
    /// A Godot for that platform, if there is one.
    pub godot: Option<PathBuf>,
}

impl Emulator {
    /// Fetches wine, unless it is in the cache.
    pub fn wine() -> Result<Self> {
        let finish = |packages: &Packages| {
            // Debian's wine looks for this library in a folder of the system's.
            let own = packages.libraries().join("wine/x86_64-windows/zlib1.dll");
            fs::copy(packages.path("usr/x86_64-w64-mingw32/lib/zlib1.dll"), own)?;
            // This takes the place of a script that looks for the server there too.
            fs::rename(packages.path(&format!("{WINE_SERVER}64")), packages.path(WINE_SERVER))?;
            // Out of its usual place, the server looks for its tables one folder too deep.
            #[cfg(unix)]
            std::os::unix::fs::symlink(".", packages.path("usr/share/wine/wine"))?;
            packages.relink(&[WINE, WINE_SERVER])
        };
        let wine = Packages::install(STABLE, &cache()?, "wine", &["wine64", "patchelf"], finish)?;
        let variables = vec![
            ("WINELOADER", wine.path(WINE)),
            ("WINESERVER", wine.path(WINE_SERVER)),
            ("WINEPREFIX", wine.path("prefix")),
            ("WINEDEBUG", "-all".into()),
            // A new prefix would otherwise offer to download .NET and a browser.
            ("WINEDLLOVERRIDES", "mscoree,mshtml=".into()),
        ];
        let launcher = vec![wine.path(WINE)];
        Ok(Self { platform: Platform::WindowsX64, launcher, variables, godot: None })
    }

    /// Fetches qemu, and Godot for Arm with its system libraries, unless they are in the cache.
    pub fn qemu() -> Result<Self> {
        let qemu = Packages::install(STABLE, &cache()?, "qemu", &["qemu-user"], |_| Ok(()))?;
        let arm = Packages::install(ARM, &cache()?, "godot-arm", &["godot"], |_| Ok(()))?;
        let search = std::env::join_paths([arm.libraries(), arm.libraries().join("pulseaudio")])?;
        let launcher = vec![
            qemu.path("usr/bin/qemu-aarch64"),
            arm.loader()?,
            "--library-path".into(),
            search.into(),
        ];
        let godot = Some(arm.path("usr/bin/godot"));
        Ok(Self { platform: Platform::LinuxArm64, launcher, variables: Vec::new(), godot })
    }

    /// Returns a command that runs a program.
    pub fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(&self.launcher[0]);
        command.args(&self.launcher[1..]).arg(program).envs(self.variables.clone());
        command
    }

    /// Has a cargo command run its tests in the emulator.
    pub fn run_tests_of(&self, cargo: &mut Command) -> Result<()> {
        let runner = serde_json::to_string(&self.launcher)?;
        cargo.arg(format!("--config=target.{}.runner={runner}", self.platform.targets()[0]));
        cargo.envs(self.variables.clone());
        Ok(())
    }
}

fn cache() -> Result<PathBuf> {
    ensure!(debian::is_this_system() && ARCH == "x86_64", "the emulators need x86-64 Debian");
    layout::cache()
}
