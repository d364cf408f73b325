//! `test platforms`: the tests on Windows and on Arm, in emulators.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::crates::CrateChecks;
use crate::commands::{package, smoke};
use crate::cross::CrossCompiler;
use crate::emulator::Emulator;
use crate::steps::Steps;
use crate::{files, layout, process};

/// Selects the crates that need no Godot. All runs share it, so that each platform is built once.
const CRATES: [&str; 3] = ["--workspace", "--exclude=quarry-godot", "--exclude=xtask"];
/// Is in the name of each test that holds results to a fixed hash.
const PINNED: &str = "the_pinned_";
/// How many such tests there are.
const PINNED_TESTS: usize = 7;
const WRITE_RECORDING: &str = "recordings::write_into_the_named_folder";
const READ_RECORDINGS: &str = "recordings::read_each_in_the_named_folder";

pub fn run(steps: &Steps) -> Result<()> {
    let compiler = CrossCompiler::install()?;
    let wine = steps.run("fetch wine", Emulator::wine)?;
    let qemu = steps.run("fetch qemu", Emulator::qemu)?;
    let cargo_test = |emulator: Option<&Emulator>| -> Result<Command> {
        let mut cargo = process::cargo();
        cargo.arg("test");
        if let Some(emulator) = emulator {
            cargo = compiler.cargo("test", emulator.platform)?;
            emulator.run_tests_of(&mut cargo)?;
        }
        cargo.args(CRATES);
        Ok(cargo)
    };
    let crates = CrateChecks::in_foreground(steps);
    let mut on_windows = cargo_test(Some(&wine))?;
    on_windows.args(["--tests", "--no-fail-fast"]);
    crates.run("crate tests, on Windows", on_windows)?;
    let mut on_arm = cargo_test(Some(&qemu))?;
    on_arm.args(["--tests", "--no-fail-fast", PINNED]);
    crates.run_at_least(PINNED_TESTS, "pinned hashes, on Arm", on_arm)?;

    let recordings = layout::output("recordings");
    let systems = [("x86-64 Linux", None), ("Windows", Some(&wine)), ("Arm", Some(&qemu))];
    let run_ignored = |name: &str, emulator, test: &str, folder: &Path| {
        let mut cargo = cargo_test(emulator)?;
        cargo.args(["--test=network", "--", "--ignored", test]).env("QUARRY_RECORDINGS", folder);
        crates.run_at_least(1, name, cargo)
    };
    files::reset(&recordings)?;
    for (system, emulator) in systems {
        let folder = recordings.join(system);
        files::reset(&folder)?;
        run_ignored(&format!("save and record on {system}"), emulator, WRITE_RECORDING, &folder)?;
    }
    for (system, emulator) in systems {
        let name = format!("read all recordings on {system}");
        run_ignored(&name, emulator, READ_RECORDINGS, &recordings)?;
    }
    steps.run("the smoke test, on Arm", || smoke_test(&compiler, &qemu))
}

/// Runs the smoke test in an emulator's Godot, with the library that is packaged for its platform.
fn smoke_test(compiler: &CrossCompiler, emulator: &Emulator) -> Result<()> {
    let zip = package::cross_build(compiler, &[emulator.platform], &layout::output("smoke"))?;
    smoke::run(&zip, |project| {
        let mut godot = emulator.command(emulator.godot.as_ref().expect("it has a Godot"));
        godot.args(["--headless", "--path"]).arg(project);
        godot
    })
}
