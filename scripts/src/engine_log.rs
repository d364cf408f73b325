//! Running Godot, and judging the run by its log. Its exit code alone would hide script errors,
//! panics and leaks.

use std::process::Command;
use std::time::Duration;

use anyhow::{Result, bail, ensure};

use crate::process;

/// Lines to read after a failure, for its backtrace, before the run is ended.
const GRACE_LINES: usize = 12;

/// The script error that a test of script stages raises on purpose.
const SCRIPT_STAGE_ERROR: &str = "SCRIPT ERROR: Assertion failed: expected by the test";

/// How a run of Godot is limited and printed, and which errors its log may have.
#[derive(Clone, Copy)]
pub struct LogRules {
    pub timeout: Duration,
    /// Whether lines are printed as they come. Otherwise they are printed only if the run fails.
    pub echo: bool,
    /// Whether the addon may log errors for bad input. The test runner counts those errors itself.
    pub allows_api_errors: bool,
}

impl LogRules {
    pub const fn quiet(seconds: u64) -> Self {
        Self { timeout: Duration::from_secs(seconds), echo: false, allows_api_errors: false }
    }

    pub const fn echoing(seconds: u64) -> Self {
        Self { echo: true, ..Self::quiet(seconds) }
    }

    fn is_allowed_error(self, line: &str) -> bool {
        let is_ours = ["Voxel", "BoidFlock", "FlockSettings"]
            .iter()
            .any(|class| line.starts_with(&format!("ERROR: {class}")))
            && !line.contains("panic");
        self.allows_api_errors && (is_ours || line == SCRIPT_STAGE_ERROR)
    }

    fn is_failure(self, line: &str) -> bool {
        let starts = ["ERROR:", "SCRIPT ERROR:", "SHADER ERROR:", "USER ERROR:"];
        let parts = ["panicked", "[panic", " leaked", "still in use at exit", "Program crashed"];
        let is_error = starts.iter().any(|start| line.starts_with(start));
        (is_error && !self.is_allowed_error(line)) || parts.iter().any(|part| line.contains(part))
    }
}

/// Runs Godot and returns its log. Fails on an error in the log, a bad exit code or a timeout.
pub fn run(command: Command, rules: LogRules) -> Result<Vec<String>> {
    let mut log = Vec::new();
    let mut first_failure = None;
    let mut in_allowed_error = false;
    let status = process::watch(command, rules.timeout, |line| {
        in_allowed_error = rules.is_allowed_error(line) || (in_allowed_error && is_backtrace(line));
        if rules.echo && !in_allowed_error {
            println!("{line}");
        }
        first_failure = first_failure.or(rules.is_failure(line).then_some(log.len()));
        log.push(line.to_owned());
        // A script error can skip the call to `quit`, and then repeat on every frame.
        ensure!(first_failure.is_none_or(|first| log.len() < first + GRACE_LINES));
        Ok(())
    });
    let is_clean = first_failure.is_none() && status.as_ref().is_ok_and(|status| status.success());
    if !is_clean && !rules.echo {
        eprintln!("{}", log.join("\n"));
    }
    if let Some(index) = first_failure {
        bail!("Godot logged an error: {}", log[index]);
    }
    ensure!(is_clean, "Godot failed: {}", status?);
    Ok(log)
}

fn is_backtrace(line: &str) -> bool {
    let text = line.trim_start();
    text != line && ["at: ", "GDScript backtrace", "["].iter().any(|start| text.starts_with(start))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn printing(text: &str, code: u8, rules: LogRules) -> Result<Vec<String>> {
        let mut command = Command::new("sh");
        command.args(["-c", r#"echo "$0"; exit "$1""#, text, &code.to_string()]);
        run(command, rules)
    }

    #[test]
    fn a_logged_error_fails_a_run_that_exits_with_zero() {
        let lenient = LogRules { allows_api_errors: true, ..LogRules::quiet(60) };
        for line in [
            "SCRIPT ERROR: Invalid call.",
            "SHADER ERROR: Unknown identifier.",
            "ERROR: 2 RID allocations of type 'Mesh' were leaked at exit.",
            "WARNING: ObjectDB instances leaked at exit",
            "thread 'quarry-0' panicked at pool.rs",
            "ERROR: VoxelWorld: a job panicked, which is a bug in Quarry",
        ] {
            let error = printing(line, 0, lenient).unwrap_err().to_string();
            assert!(error.ends_with(line), "{error}");
        }
    }

    #[test]
    fn an_api_error_passes_only_where_it_is_allowed() {
        let line = "ERROR: VoxelWorld.carve_box: box is too large.";
        let strict = LogRules::quiet(60);
        assert!(printing(line, 0, strict).is_err());
        assert_eq!(
            printing(line, 0, LogRules { allows_api_errors: true, ..strict }).unwrap(),
            [line]
        );
    }

    #[test]
    fn a_bad_exit_fails_a_clean_log() {
        assert!(printing("all is well", 0, LogRules::quiet(60)).is_ok());
        assert!(printing("all is well", 1, LogRules::quiet(60)).is_err());
    }
}
