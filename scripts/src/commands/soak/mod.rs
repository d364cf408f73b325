//! `soak`: the long runs under stress, which are scripts of `godot-project/eval/soak/`.

mod kills;
pub mod network;

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, anyhow};
use clap::{Args, ValueEnum};

use super::play::value_name;
use crate::display::Display;
use crate::engine_log::{self, LogRules};
use crate::godot::{Godot, Version};
use crate::{addon, files, layout};

const RANDOM_CALLS: &str = "random_calls";
/// The seed and step count of the short soak. The steps make more than two rounds of every call.
const SHORT: (u32, u32) = (1, 700);
/// The timeout of a part with no set length, and the margin added to one that has a length.
const TIMEOUT_SECONDS: u64 = 600;
/// How many lines of the call journal a failure shows.
const LAST_CALLS: usize = 40;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// Ask for more than each limit, under a cap on memory.
    Limits,
    /// Time each kind of work at ten times its usual size.
    Scaling,
    /// Kill a game that is saving, and check what each kill leaves.
    Kills,
    /// Run a server and its clients, who edit, drop and rejoin, for a fifth of `--minutes` over each transport.
    Network,
    /// Call the whole API at random, with bad values too.
    Calls,
}

#[derive(Args)]
pub struct Options {
    /// Run one part only.
    #[arg(value_enum)]
    part: Option<Part>,
    /// How long the random calls go on.
    #[arg(long, value_name = "N", default_value_t = 30, value_parser = clap::value_parser!(u32).range(1..))]
    minutes: u32,
    /// The seed of the random calls [default: a random one]
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
    /// How many times the game is killed.
    #[arg(long, value_name = "N", default_value_t = 1000)]
    kills: u32,
}

pub fn run(options: &Options) -> Result<()> {
    let godot = Godot::locate(Version::TESTS)?;
    let library = addon::build()?;
    addon::import_assets(&godot, &layout::demo_project())?;
    for &part in Part::value_variants().iter().filter(|&&p| options.part.is_none_or(|o| o == p)) {
        println!("== {}", value_name(part));
        match part {
            Part::Limits => run_driver(&godot, "limits", &["--timed".into()], TIMEOUT_SECONDS)?,
            Part::Scaling => run_driver(&godot, "scaling", &[], TIMEOUT_SECONDS)?,
            Part::Kills => kills::run(&godot, options.kills)?,
            Part::Network => {
                addon::copy_into(&layout::test_project(), &library)?;
                addon::import_assets(&godot, &layout::test_project())?;
                network::run(&godot, u64::from(options.minutes) * 60 / 5)?;
            }
            Part::Calls => {
                let seed = options.seed.unwrap_or_else(|| fastrand::u32(..));
                let seconds = u64::from(options.minutes) * 60 + TIMEOUT_SECONDS;
                call_at_random(&godot, seed, format!("--minutes={}", options.minutes), seconds)?;
            }
        }
    }
    Ok(())
}

/// Runs a few seconds of each part whose result does not depend on timing.
pub fn short(godot: &Godot, kills: u32) -> Result<()> {
    let (seed, steps) = SHORT;
    run_driver(godot, "limits", &[], TIMEOUT_SECONDS)?;
    kills::run(godot, kills)?;
    call_at_random(godot, seed, format!("--steps={steps}"), TIMEOUT_SECONDS)
}

fn call_at_random(godot: &Godot, seed: u32, length: String, seconds: u64) -> Result<()> {
    run_driver(godot, RANDOM_CALLS, &[format!("--seed={seed}"), length], seconds)
        .map_err(|error| anyhow!("{error:#}\nTo repeat it: cargo xtask soak calls --seed {seed}"))
}

/// Runs a script. Its journal is read from here, since a script that has crashed can print nothing.
fn run_driver(godot: &Godot, name: &str, flags: &[String], seconds: u64) -> Result<()> {
    let folder = layout::output("soak").join(name);
    files::reset(&folder)?;
    let mut command = script(godot, name, &folder);
    command.args(flags);
    if name == RANDOM_CALLS {
        // With more arenas, each of glibc's heaps in turn grows to its own peak as threads come and go. That
        // adds to resident memory for many minutes, and would hide a leak.
        command.env("MALLOC_ARENA_MAX", "1");
    }
    let outcome = engine_log::run(
        command,
        LogRules { allows_api_errors: true, ..LogRules::echoing(seconds) },
    );
    if let (Err(_), Ok(journal)) = (&outcome, fs::read_to_string(folder.join("calls.log"))) {
        let lines = Vec::from_iter(journal.lines());
        eprintln!(
            "The last calls:\n{}",
            lines[lines.len().saturating_sub(LAST_CALLS)..].join("\n")
        );
    }
    outcome.map(drop)
}

/// Returns a command that runs one of the scripts, with a folder for its files.
fn script(godot: &Godot, name: &str, folder: &Path) -> Command {
    let mut command = godot.command(&layout::demo_project(), &Display::Headless);
    command.args(["--script", &format!("res://eval/soak/{name}.gd"), "--"]);
    command.arg(format!("--out={}", folder.display()));
    command
}
