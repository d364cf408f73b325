//! `compare`: the GDScript baselines against the addon, on work that is first shown to be equal.

use std::fmt::Write;
use std::fs;

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use serde_json::{Map, Value, json};

use super::play::value_name;
use crate::display::Display;
use crate::engine_log::{self, LogRules};
use crate::godot::{Godot, Version};
use crate::{addon, files, layout};

#[derive(Clone, Copy, ValueEnum)]
pub enum Subject {
    /// Meshing, generating and settling.
    Voxel,
    /// Stepping boids.
    Flock,
}

#[derive(Args, Default)]
pub struct Options {
    /// What to compare [default: both]
    #[arg(value_enum)]
    pub subject: Option<Subject>,
    /// How many agents or chunks [default: 2000 and then 400 agents, and 48 chunks]
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..=20_000))]
    pub count: Option<u32>,
    /// How many steps to time, or rounds of all chunks [default: 120, and 5]
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..=10_000))]
    pub frames: Option<u32>,
    /// End with one line of JSON.
    #[arg(long)]
    pub json: bool,
}

/// One line of the table.
struct Row {
    work: String,
    /// The median milliseconds in GDScript and in Rust.
    msec: [f64; 2],
    is_equal_work: bool,
}

impl Row {
    fn read(row: &Value) -> Option<Self> {
        let msec = [row["gdscript_msec"].as_f64()?, row["rust_msec"].as_f64()?];
        Some(Self {
            work: row["work"].as_str()?.into(),
            msec,
            is_equal_work: row["is_equal_work"].as_bool()?,
        })
    }

    fn ratio(&self) -> f64 {
        self.msec[0] / self.msec[1]
    }
}

pub fn run(options: &Options) -> Result<()> {
    let godot = Godot::locate(Version::ADDON)?;
    addon::build()?;
    let mut reports = Map::new();
    let mut all = Vec::new();
    for subject in options.subject.map_or(Subject::value_variants().into(), |subject| vec![subject])
    {
        let name = value_name(subject);
        let mut report = measure(&godot, subject, options)?;
        let rows = report["rows"].as_array().and_then(|rows| rows.iter().map(Row::read).collect());
        let rows: Vec<Row> = rows.context("the comparison reported no times")?;
        (report["name"], report["ratio"]) = (json!(name), json!(rows.first().map(Row::ratio)));
        reports.insert(name, report);
        all.extend(rows);
    }
    all.sort_by_key(|row| !row.is_equal_work);
    print_table(&all);
    let folder = layout::output("compare");
    files::replace(&folder.join("chart.svg"), chart(&all)?.as_bytes())?;
    println!("The chart and every sample are in {}", folder.display());
    if options.json {
        let only = options.subject.and_then(|subject| reports.remove(&value_name(subject)));
        println!("{}", only.unwrap_or_else(|| reports.into()));
    }
    Ok(())
}

fn measure(godot: &Godot, subject: Subject, options: &Options) -> Result<Value> {
    let out = layout::output("compare").join(value_name(subject));
    files::reset(&out)?;
    let mut command = godot.command(&layout::demo_project(), &Display::Headless);
    command.args(["--script", &format!("res://eval/compare_{}.gd", value_name(subject)), "--"]);
    command.args(options.count.map(|count| format!("--count={count}")));
    command.args(options.frames.map(|frames| format!("--frames={frames}")));
    command.arg(format!("--out={}", out.display()));
    engine_log::run(command, LogRules::echoing(3600))?;
    Ok(fs::read_to_string(out.join("report.json"))?.parse()?)
}

fn print_table(rows: &[Row]) {
    for rows in rows.chunk_by(|a, b| a.is_equal_work == b.is_equal_work) {
        let heading = if rows[0].is_equal_work {
            "Equal work, median ms"
        } else {
            "Like but not identical work"
        };
        println!("\n{heading:46}{:>10}{:>10}{:>8}", "GDScript", "Rust", "ratio");
        for row @ Row { work, msec: [script, rust], .. } in rows {
            println!("  {work:44}{script:>10.3}{rust:>10.3}{:>8.0}", row.ratio());
        }
    }
}

/// Returns an SVG chart with two bars for each row of equal work. The slower fills the width.
fn chart(rows: &[Row]) -> Result<String> {
    const WIDTH: f64 = 460.0;
    let rows = Vec::from_iter(rows.iter().filter(|row| row.is_equal_work));
    let height = 84 * rows.len() + 14;
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='660' height='{height}' font-family='sans-serif' \
         font-size='14'>\n<rect width='660' height='{height}' fill='white'/>\n"
    );
    for (top, row) in (28..).step_by(84).zip(rows) {
        let title = format!("{}: {:.0} times as fast", row.work, row.ratio());
        writeln!(svg, "<text x='16' y='{top}' font-weight='bold'>{title}</text>")?;
        let sides = [("GDScript", "#478cbf", top + 10), ("Rust", "#d9662b", top + 34)];
        for ((name, color, y), msec) in sides.into_iter().zip(row.msec) {
            let width = (WIDTH * msec / row.msec[0].max(row.msec[1])).max(1.0);
            let line = y + 14;
            writeln!(svg, "<text x='16' y='{line}'>{name}</text>")?;
            writeln!(svg, "<rect x='92' y='{y}' width='{width:.1}' height='18' fill='{color}'/>")?;
            let digits = if msec < 1.0 { 3 } else { 1 };
            writeln!(svg, "<text x='{:.0}' y='{line}'>{msec:.digits$} ms</text>", width + 100.0)?;
        }
    }
    Ok(svg + "</svg>\n")
}
