//! `test`: the project's checks, and which of them each part runs.

mod crates;
mod engine;
mod platforms;

use std::panic::resume_unwind;
use std::path::PathBuf;
use std::thread;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};

use super::play::Renderer;
use super::{lint, package, shipping, smoke};
use crate::addon::{self, QUICK_BUILD};
use crate::display::Display;
use crate::godot::{Godot, Version};
use crate::layout;
use crate::steps::Steps;
use crates::CrateChecks;
use engine::{EngineChecks, Physics};

/// Selects this crate in the dev profile, in which `cargo xtask` has built its dependencies.
const XTASK: [&str; 1] = ["--package=xtask"];
/// Selects all code, with the benchmarks' peers. The profile shares the binding's generated code
/// and SQLite with the release library.
const ALL_CODE: [&str; 3] = ["--release", "--workspace", "--all-features"];

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// rustfmt, clippy, gdformat, gdlint and Godot's type check.
    Lint,
    /// The crates that need no Godot, with debug assertions and overflow checks.
    Rust,
    /// The addon, in headless Godot, with each physics engine.
    Engine,
    /// What the addon draws, in each renderer, and the demo.
    Windowed,
    /// The zip in a new project: the editor, Play, and an exported game.
    Package,
    /// The package check, on the zip that a fresh clone builds. It runs only when it is named.
    Clone,
    /// A zip in an empty project, headless. It runs only when it is named.
    Smoke,
    /// The crates under wine and on Arm, and their saves and packets across those. It runs only when it is named.
    Platforms,
    /// The parts from `lint` to `package`, and `probe` at its default settings.
    Full,
}

#[derive(Args)]
pub struct Options {
    /// Run one part, or `full` for all [default: a quick run, with one physics engine and one renderer]
    #[arg(value_enum)]
    part: Option<Part>,
    /// Run only the in-engine tests whose `suite.test` name has this text.
    #[arg(long, value_name = "TEXT", requires = "part")]
    filter: Option<String>,
    /// The package for `smoke` [default: one that is built here]
    #[arg(long, value_name = "FILE")]
    zip: Option<PathBuf>,
}

pub fn run(options: &Options) -> Result<()> {
    let filter = options.filter.as_deref();
    ensure!(filter.is_none() || options.part != Some(Part::Full), "`full` takes no --filter");
    ensure!(options.zip.is_none() || options.part == Some(Part::Smoke), "only `smoke` takes --zip");
    let steps = Steps::start();
    let outcome = match options.part {
        Some(part) => run_part(&steps, part, options),
        None => run_quick(&steps),
    };
    println!("\n== Summary. Steps that ran side by side overlap.\n{}", steps.summary());
    outcome
}

/// Runs the default checks, all on one build in the `quick` profile.
fn run_quick(steps: &Steps) -> Result<()> {
    let engine = check_formats_and_build(steps, addon::build_quick)?;
    let crates = CrateChecks::in_background(steps);
    // Godot leaves about a core idle, which cargo can use.
    let cargo_checks = || {
        crates.run("clippy", lint::clippy(&QUICK_BUILD))?;
        crates.run("clippy on xtask", lint::clippy(&XTASK))?;
        crates.test_libraries("crate tests", &QUICK_BUILD, None)?;
        crates.test("xtask's tests", &XTASK)
    };
    let godot_checks = || {
        engine.types_and_reference()?;
        engine.headless(&[Physics::Jolt], None)?;
        engine.windowed(&[Renderer::GlCompatibility], None)?;
        engine.package()
    };
    side_by_side(cargo_checks, godot_checks).map(drop)
}

fn run_part(steps: &Steps, part: Part, options: &Options) -> Result<()> {
    let filter = options.filter.as_deref();
    let crates = CrateChecks::in_foreground(steps);
    match part {
        Part::Lint => run_lints(steps).map(drop),
        Part::Rust => crates.test_libraries("crate tests, with debug assertions", &[], filter),
        Part::Engine => run_engine(&prepare(steps)?, filter),
        Part::Windowed => run_windowed(&prepare(steps)?, filter),
        Part::Package => prepare(steps)?.package(),
        Part::Clone => shipping::check_clone(&Godot::locate(Version::TESTS)?, steps),
        Part::Smoke => run_smoke(steps, options.zip.clone()),
        Part::Platforms => platforms::run(steps),
        Part::Full => run_full(steps),
    }
}

fn run_smoke(steps: &Steps, zip: Option<PathBuf>) -> Result<()> {
    let godot = steps.run("find or fetch Godot", || Godot::locate(Version::ADDON))?;
    let zip = zip.map_or_else(|| package::build(&layout::output("smoke")), Ok)?;
    let start = |project: &_| godot.command(project, &Display::Headless);
    steps.run("the smoke test", || smoke::run(&zip, start))
}

fn run_full(steps: &Steps) -> Result<()> {
    let engine = run_lints(steps)?;
    let crates = CrateChecks::in_background(steps);
    let cargo_checks = || {
        crates.test_libraries("crate tests, with debug assertions", &[], None)?;
        crates.test(
            "model tests, with the peer",
            &["--package=quarry-model", "--features=peers", "--test=model", "reading::"],
        )
    };
    let godot_checks = || {
        run_engine(&engine, None)?;
        run_windowed(&engine, None)?;
        engine.package()
    };
    side_by_side(cargo_checks, godot_checks)?;
    // A software renderer needs every core for the whole view.
    engine.default_probe()
}

fn run_lints(steps: &Steps) -> Result<EngineChecks<'_>> {
    let engine = check_formats_and_build(steps, addon::build)?;
    CrateChecks::in_foreground(steps).run("clippy, with the peers", lint::clippy(&ALL_CODE))?;
    engine.types_and_reference()?;
    Ok(engine)
}

fn run_engine(engine: &EngineChecks, filter: Option<&str>) -> Result<()> {
    engine.headless(&[Physics::Jolt, Physics::Godot], filter)?;
    if filter.is_none() {
        engine.baselines_and_soak()?;
    }
    Ok(())
}

fn run_windowed(engine: &EngineChecks, filter: Option<&str>) -> Result<()> {
    engine.windowed(Renderer::value_variants(), filter)?;
    if filter.is_none() {
        engine.demos()?;
    }
    Ok(())
}

/// Checks the formats, fetches the tools, and builds the library with `build`.
fn check_formats_and_build(
    steps: &Steps,
    build: fn() -> Result<PathBuf>,
) -> Result<EngineChecks<'_>> {
    steps.run("rustfmt", lint::rustfmt)?;
    // On a new machine, these mostly wait for downloads.
    let tools = || {
        steps.run("gdformat and gdlint", lint::gdscript)?;
        steps.run("find or fetch Godot", || Godot::locate(Version::TESTS))
    };
    let (godot, library) = side_by_side(tools, || steps.run("build the library", build))?;
    EngineChecks::new(steps, godot, library)
}

/// Finds Godot and builds the release library.
fn prepare(steps: &Steps) -> Result<EngineChecks<'_>> {
    let godot = steps.run("find or fetch Godot", || Godot::locate(Version::TESTS))?;
    let library = steps.run("build the library", addon::build)?;
    EngineChecks::new(steps, godot, library)
}

/// Runs two functions at once, each to its end, and fails if either does.
fn side_by_side<A: Send, B>(
    background: impl FnOnce() -> Result<A> + Send,
    foreground: impl FnOnce() -> Result<B>,
) -> Result<(A, B)> {
    thread::scope(|scope| {
        let thread = scope.spawn(background);
        let second = foreground();
        let first = thread.join().unwrap_or_else(|panic| resume_unwind(panic));
        match (first, second) {
            (Err(first), Err(second)) => Err(anyhow::anyhow!("{first:#}\nerror: {second:#}")),
            (first, second) => Ok((first?, second?)),
        }
    })
}

#[cfg(test)]
mod tests {
    use anyhow::{Result, bail};

    use super::side_by_side;

    #[test]
    fn a_failure_on_either_side_is_reported() {
        let fail = |text: &'static str| move || -> Result<()> { bail!(text) };
        assert_eq!(side_by_side(|| Ok(1), || Ok(2)).unwrap(), (1, 2));
        assert_eq!(side_by_side(fail("left"), || Ok(())).unwrap_err().to_string(), "left");
        assert_eq!(side_by_side(|| Ok(()), fail("right")).unwrap_err().to_string(), "right");
        let both = side_by_side(fail("left"), fail("right")).unwrap_err().to_string();
        assert!(both.contains("left") && both.contains("right"), "{both}");
    }
}
