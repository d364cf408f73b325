//! Benchmarks that run in Godot. Each run has a process of its own, for its peak memory.

use std::fs;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::display::Display;
use crate::engine_log::{self, LogRules};
use crate::godot::{Godot, Version};
use crate::{addon, files, layout};

/// Runs one benchmark driver in Godot.
pub struct Engine {
    godot: Godot,
    /// A script of `godot-project/eval/`.
    driver: &'static str,
    /// The peak memory of a project that does nothing.
    pub empty_megabytes: f64,
}

impl Engine {
    pub fn new(driver: &'static str) -> Result<Self> {
        let godot = Godot::locate(Version::ADDON)?;
        addon::build()?;
        addon::import_assets(&godot, &layout::demo_project())?;
        Ok(Self { empty_megabytes: empty_project_megabytes(&godot)?, godot, driver })
    }

    /// Runs the driver headless, and returns its report.
    pub fn run(&self, flags: &[&str]) -> Result<Value> {
        self.run_on(&Display::Headless, flags)
    }

    /// Runs the driver on a display, and returns its report.
    pub fn run_on(&self, display: &Display, flags: &[&str]) -> Result<Value> {
        let out = layout::output("bench").join(self.driver);
        files::reset(&out)?;
        let mut command = self.godot.command(&layout::demo_project(), display);
        command.args(["--script", &format!("res://eval/{}.gd", self.driver), "--"]).args(flags);
        command.arg(format!("--out={}", out.display()));
        engine_log::run(command, LogRules::quiet(1200))?;
        Ok(fs::read_to_string(out.join("report.json"))?.parse()?)
    }
}

fn empty_project_megabytes(godot: &Godot) -> Result<f64> {
    let project = layout::output("bench").join("empty");
    files::replace(&project.join("project.godot"), b"config_version=5\n")?;
    files::replace(
        &project.join("idle.gd"),
        &fs::read(layout::demo_project().join("eval/idle.gd"))?,
    )?;
    let mut command = godot.command(&project, &Display::Headless);
    command.args(["--script", "res://idle.gd"]);
    let log = engine_log::run(command, LogRules::quiet(60))?;
    let peak = log.iter().find_map(|line| line.parse::<Value>().ok()?["peak_mb"].as_f64());
    peak.context("the empty project printed no memory figure")
}

/// Returns a report's number, or NaN if it lacks one.
pub fn figure(value: &Value) -> f64 {
    value.as_f64().unwrap_or(f64::NAN)
}

/// Returns the median of one number over several reports.
pub fn median(reports: &[Value], key: &str) -> f64 {
    let mut values: Vec<_> = reports.iter().map(|r| figure(&r[key])).collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// Formats a report's number with two decimals.
pub fn rounded(number: &Value) -> String {
    format!("{:.2}", figure(number))
}

/// Prints the two measures of a flight's frames: Quarry's own count, and the whole frame's time.
pub fn print_frame_times(own: &Value, whole: &Value) {
    let columns = |times: &Value| {
        ["median", "mean", "p99", "max"].map(|key| format!("{key} {:.3}", figure(&times[key])))
    };
    println!("    Quarry's own count, ms: {}", columns(own).join(", "));
    if whole.is_null() {
        println!("    The whole frame's CPU time is measured on Linux only");
    } else {
        println!("    Whole-frame CPU less an empty scene's, ms: {}", columns(whole).join(", "));
    }
}
