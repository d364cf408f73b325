//! `cargo xtask`: every command of the project. It is Rust, so it works wherever the addon builds.

mod addon;
mod commands;
mod cross;
mod debian;
mod display;
mod emulator;
mod engine_log;
mod files;
mod godot;
mod layout;
mod process;
mod python;
mod steps;
#[cfg(test)]
mod tidy;

use std::process::ExitCode;

use clap::Parser;
use commands::{bench, compare, package, play, reference, scripted, soak, test};

/// Builds, runs, tests and measures Quarry. Each command sets up what it needs.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Open a demo, or run a dedicated server.
    Play(play::Options),
    /// Open the demo project in Godot's editor.
    Editor,
    /// Put an optimised library into godot-project/addons/quarry/bin/.
    Build,
    /// Make the zip that users unpack into their project.
    Package(package::Options),
    /// Check formats and lints, and run the Rust, in-engine and windowed tests. `test full` runs more.
    Test(test::Options),
    /// Time a scripted flight in a window, run hard checks, and write a report.
    Eval(scripted::EvalOptions),
    /// Take settled screenshots, and compare the engine's mesh bytes with Quarry's.
    Probe(scripted::ProbeOptions),
    /// Time kernels beside their peers, and streaming and saving in the engine.
    Bench(bench::Options),
    /// Time the GDScript baselines against Rust, on equal work.
    Compare(compare::Options),
    /// Put the addon under stress: its limits, larger work, kills, clients, and random calls.
    Soak(soak::Options),
    /// Write the class reference in docs/classes/, from the doc comments.
    Reference,
}

fn main() -> ExitCode {
    let outcome = match Task::parse() {
        Task::Play(options) => play::play(&options),
        Task::Editor => play::editor(),
        Task::Build => addon::build().map(drop),
        Task::Package(options) => package::run(&options),
        Task::Test(options) => test::run(&options),
        Task::Eval(options) => scripted::eval(&options),
        Task::Probe(options) => scripted::probe(&options),
        Task::Bench(options) => bench::run(&options),
        Task::Compare(options) => compare::run(&options),
        Task::Soak(options) => soak::run(&options),
        Task::Reference => reference::run(),
    };
    outcome.map_or_else(
        |error| {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
