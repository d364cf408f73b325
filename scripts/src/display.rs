//! Where Godot draws: nowhere, on the user's desktop, or on a private Xvfb server.

use std::env;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::process::KillOnDrop;

/// The display that Godot draws on.
pub enum Display {
    /// No window and no renderer.
    Headless,
    /// The user's desktop.
    Desktop,
    /// An X server without a screen, which lasts as long as this value.
    Virtual { name: String, _server: KillOnDrop },
}

impl Display {
    /// Returns the user's desktop, if there is one.
    pub fn desktop() -> Option<Self> {
        let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
        let always = cfg!(any(windows, target_os = "macos"));
        (always || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")).then_some(Self::Desktop)
    }

    /// Returns the desktop, or else starts an Xvfb server.
    pub fn windowed() -> Result<Self> {
        if let Some(desktop) = Self::desktop() {
            return Ok(desktop);
        }
        let mut server = Command::new("Xvfb")
            .args(["-displayfd", "1", "-screen", "0", "1920x1080x24"])
            .args(["-nolisten", "tcp", "-noreset"])
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .map(KillOnDrop)
            .context("there is no display and no Xvfb; install the `xvfb` package")?;
        let mut number = String::new();
        if let Some(output) = server.0.stdout.take() {
            BufReader::new(output).read_line(&mut number)?;
        }
        ensure!(!number.trim().is_empty(), "Xvfb did not start");
        Ok(Self::Virtual { name: format!(":{}", number.trim()), _server: server })
    }

    /// Returns whether only software drivers can draw here.
    pub fn is_virtual(&self) -> bool {
        matches!(self, Self::Virtual { .. })
    }

    /// Points a Godot command at this display.
    pub fn apply(&self, godot: &mut Command) {
        match self {
            Self::Headless => _ = godot.arg("--headless"),
            Self::Desktop => {}
            Self::Virtual { name, .. } => {
                godot.env("DISPLAY", name).args(["--audio-driver", "Dummy"]);
            }
        }
    }
}
