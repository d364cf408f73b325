//! Building for other platforms. Zig compiles the C code and links, so no platform's SDK is needed.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::{layout, process, python};

const ZIG: [(&str, &str); 2] = [("ziglang", "0.15.2"), ("cargo-zigbuild", "0.24.1")];

/// The oldest glibc that the Linux libraries load with, which is also the oldest for Godot's own builds.
pub const OLDEST_GLIBC: [u32; 2] = [2, 28];
/// The oldest macOS that its library loads on.
pub const OLDEST_MACOS: [u32; 2] = [11, 0];
/// The oldest Windows that Rust's standard library supports.
pub const OLDEST_WINDOWS: [u32; 2] = [10, 0];

/// A platform that has a library of its own in the package.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Platform {
    LinuxX64,
    LinuxArm64,
    WindowsX64,
    /// Both processors, in one file.
    MacOs,
}

impl Platform {
    pub const ALL: [Self; 4] = [Self::LinuxX64, Self::LinuxArm64, Self::WindowsX64, Self::MacOs];

    /// Returns the name that `quarry.gdextension` has for its library.
    pub const fn library(self) -> &'static str {
        match self {
            Self::LinuxX64 => "libquarry.so",
            Self::LinuxArm64 => "libquarry.arm64.so",
            Self::WindowsX64 => "quarry.dll",
            Self::MacOs => "libquarry.dylib",
        }
    }

    /// Returns Rust's name for each target that its library holds.
    pub fn targets(self) -> &'static [&'static str] {
        match self {
            Self::LinuxX64 => &["x86_64-unknown-linux-gnu"],
            Self::LinuxArm64 => &["aarch64-unknown-linux-gnu"],
            Self::WindowsX64 => &["x86_64-pc-windows-gnullvm"],
            Self::MacOs => &["x86_64-apple-darwin", "aarch64-apple-darwin"],
        }
    }

    /// Returns where a cross build leaves its release library.
    pub fn release_library(self) -> PathBuf {
        let file = if self == Self::LinuxArm64 { Self::LinuxX64 } else { self }.library();
        build_folder().join(self.zig_target()).join("release").join(file)
    }

    /// Returns the target as `cargo-zigbuild` names it.
    fn zig_target(self) -> &'static str {
        if self == Self::MacOs { "universal2-apple-darwin" } else { self.targets()[0] }
    }
}

/// Returns cargo's folder for cross builds. With one of their own, they do not hold up other builds.
fn build_folder() -> PathBuf {
    layout::output("cross")
}

/// Returns a version as it is written.
pub fn dotted([major, minor]: [u32; 2]) -> String {
    format!("{major}.{minor}")
}

/// Zig, and the program that has cargo use it.
pub struct CrossCompiler {
    /// `PATH`, with the folder of those programs first.
    search_path: OsString,
}

impl CrossCompiler {
    /// Installs the programs, unless they are in the cache.
    pub fn install() -> Result<Self> {
        ensure!(cfg!(target_os = "linux"), "only Linux builds for the other platforms");
        let programs = python::install(&ZIG)?;
        let others = env::var_os("PATH").unwrap_or_default();
        let folders = [programs].into_iter().chain(env::split_paths(&others));
        Ok(Self { search_path: env::join_paths(folders)? })
    }

    /// Returns a command like `cargo VERB` for a platform, after fetching the platform's standard library.
    pub fn cargo(&self, verb: &str, platform: Platform) -> Result<Command> {
        process::run(
            Command::new("rustup").args(["--quiet", "target", "add"]).args(platform.targets()),
        )?;
        let mut command = process::like_cargo("cargo-zigbuild");
        command.env("PATH", &self.search_path);
        command.env("MACOSX_DEPLOYMENT_TARGET", dotted(OLDEST_MACOS));
        let mut target = platform.zig_target().to_owned();
        if matches!(platform, Platform::LinuxX64 | Platform::LinuxArm64) {
            target += &format!(".{}", dotted(OLDEST_GLIBC));
        }
        command.args([verb, "--target", &target, "--target-dir"]).arg(build_folder());
        Ok(command)
    }
}
