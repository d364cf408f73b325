//! Godot from Debian's packages, with software drivers.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::debian::{Packages, Source};
use crate::{files, process};

const PACKAGES: [&str; 9] = [
    "godot",
    "godot-template-release",
    "libgl1",
    "libegl1",
    "libglx-mesa0",
    "libgl1-mesa-dri",
    "libvulkan1",
    "mesa-vulkan-drivers",
    "patchelf",
];
const EDITOR: &str = "usr/bin/godot";
const TEMPLATE: &str = "usr/bin/godot-template-release";

/// The private folder that Godot runs from.
pub struct PackagedGodot(Packages);

impl PackagedGodot {
    /// Fetches and unpacks Godot, unless it is in the cache.
    pub fn install(cache: &Path) -> Result<Self> {
        Packages::install(Source::TESTING, cache, "godot", &PACKAGES, relink).map(Self)
    }

    /// Returns the editor's binary, which also runs games.
    pub fn godot(&self) -> PathBuf {
        self.0.path(EDITOR)
    }

    /// Returns the release export template.
    pub fn template(&self) -> PathBuf {
        self.0.path(TEMPLATE)
    }

    /// Offers the folder's graphics drivers beside the system's, or with `software` only those that
    /// need no GPU.
    pub fn point_at_drivers(&self, command: &mut Command, software: bool) {
        let vulkan = self.0.path("usr/share/vulkan/icd.d");
        let mut egl = OsString::from(self.0.path("usr/share/glvnd/egl_vendor.d"));
        if software {
            let drivers = files::list(&vulkan).unwrap_or_default();
            let lavapipe = drivers.iter().find(|d| files::name(d).starts_with("lvp_"));
            command.env("VK_DRIVER_FILES", lavapipe.unwrap_or(&vulkan));
            command.env("LIBGL_ALWAYS_SOFTWARE", "1");
        } else {
            command.env("VK_ADD_DRIVER_FILES", vulkan);
            egl.push(":/usr/share/glvnd/egl_vendor.d");
        }
        command.env("__EGL_VENDOR_LIBRARY_DIRS", egl);
        command.env("LIBGL_DRIVERS_PATH", self.0.libraries().join("dri"));
    }
}

/// Makes Godot use the folder's loader and libraries by itself, since the editor starts more copies of it.
fn relink(packages: &Packages) -> Result<()> {
    packages.relink(&[EDITOR, TEMPLATE])?;
    // A library with a RUNPATH of its own would not see the RPATH that Godot was just given.
    for library in files::list(&packages.libraries())?.iter().filter(|path| !path.is_symlink()) {
        let name = files::name(library);
        if name.starts_with("libpulse") || name.starts_with("libLLVM") {
            process::run(packages.patchelf()?.arg("--remove-rpath").arg(library))?;
        }
    }
    Ok(())
}
