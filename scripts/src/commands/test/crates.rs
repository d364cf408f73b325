//! The steps of `test` that cargo runs: clippy and the crates' tests.

use std::env;
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};

use crate::process;
use crate::steps::Steps;

/// Ends a test that hangs. A cold build on a small machine takes a fraction of this.
const TIMEOUT: Duration = Duration::from_secs(2 * 60 * 60);
/// The prefix of the ignored tests that read the folder that `QUARRY_VOX_FILES` names.
const REAL_FILES: &str = "real_files::";

/// Runs cargo commands as steps.
pub struct CrateChecks<'a> {
    steps: &'a Steps,
    /// Whether output is held until a command ends, to keep it apart from other steps' output.
    is_buffered: bool,
}

impl<'a> CrateChecks<'a> {
    pub fn in_foreground(steps: &'a Steps) -> Self {
        Self { steps, is_buffered: false }
    }

    pub fn in_background(steps: &'a Steps) -> Self {
        Self { steps, is_buffered: true }
    }

    /// Runs a cargo command as one step, and records each test that it ignores as skipped.
    pub fn run(&self, name: &str, cargo: Command) -> Result<()> {
        self.run_at_least(0, name, cargo)
    }

    /// Like [`Self::run`], but fails if fewer tests pass. Cargo succeeds when a filter matches none.
    pub fn run_at_least(&self, tests: usize, name: &str, cargo: Command) -> Result<()> {
        self.steps.run(name, || {
            let mut buffer = String::new();
            let mut passed = 0;
            let status = process::watch(cargo, TIMEOUT, |line| {
                if let Some(test) = ignored_test(line) {
                    self.steps.skip(&test);
                }
                passed += usize::from(line.starts_with("test ") && line.ends_with(" ... ok"));
                if self.is_buffered {
                    buffer.extend([line, "\n"]);
                } else {
                    println!("{line}");
                }
                Ok(())
            });
            print!("{buffer}");
            let status = status?;
            ensure!(status.success(), "cargo failed: {status}");
            ensure!(passed >= tests, "only {passed} tests ran, and {tests} were expected");
            Ok(())
        })
    }

    /// Runs the tests that cargo's `selection` of profile and packages gives.
    pub fn test(&self, name: &str, selection: &[&str]) -> Result<()> {
        self.run(name, cargo_test(selection))
    }

    /// Runs the tests of a selection that includes `quarry-model`, and with no filter also those
    /// on real `.vox` files, if there are any.
    pub fn test_libraries(
        &self,
        name: &str,
        selection: &[&str],
        filter: Option<&str>,
    ) -> Result<()> {
        let has_real_files = env::var_os("QUARRY_VOX_FILES").is_some_and(|path| !path.is_empty());
        let mut cargo = cargo_test(selection);
        if filter.is_some() || !has_real_files {
            cargo.args(filter);
            return self.run(name, cargo);
        }
        cargo.args(["--", "--skip", REAL_FILES]);
        self.run(name, cargo)?;
        let mut cargo = cargo_test(selection);
        cargo.args(["--test=model", "--", "--ignored", REAL_FILES]);
        self.run("real .vox files", cargo)
    }
}

fn cargo_test(selection: &[&str]) -> Command {
    let mut cargo = process::cargo();
    cargo.arg("test").args(selection);
    cargo
}

/// Returns the name and reason of the test that a line of cargo's output reports as ignored.
fn ignored_test(line: &str) -> Option<String> {
    let (name, reason) = line.strip_prefix("test ")?.split_once(" ... ignored")?;
    Some(format!("{name}{reason}"))
}

#[cfg(test)]
mod tests {
    use super::ignored_test;

    #[test]
    fn only_an_ignored_test_is_skipped() {
        assert_eq!(ignored_test("test a::b ... ignored, no files").unwrap(), "a::b, no files");
        assert_eq!(ignored_test("test a::b ... ok"), None);
        assert_eq!(ignored_test("test result: ok. 3 passed; 0 failed; 1 ignored"), None);
    }
}
