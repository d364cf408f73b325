//! Running other programs.

use std::ffi::OsStr;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{env, io, thread};

use anyhow::{Context, Result, bail, ensure};

use crate::layout;

/// Returns a `cargo` command that runs at the top of the checkout.
pub fn cargo() -> Command {
    like_cargo(env::var_os("CARGO").unwrap_or("cargo".into()))
}

/// Returns a command for a program that runs cargo, set up as [`cargo`] is.
pub fn like_cargo(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.current_dir(layout::root());
    // `cargo run` describes this crate in the environment. Build scripts that watch those
    // variables would rebuild whenever the user switched between `cargo xtask` and `cargo`.
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            command.env_remove(name);
        }
    }
    command
}

/// Runs a program on this terminal, and fails unless it succeeds.
pub fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| start_error(command))?;
    ensure!(status.success(), "{} failed: {status}", name(command));
    Ok(())
}

/// Runs a program and returns its standard output. Fails unless it succeeds.
pub fn read(command: &mut Command) -> Result<String> {
    command.stderr(Stdio::inherit());
    let output = command.output().with_context(|| start_error(command))?;
    let status = output.status;
    ensure!(status.success(), "{} failed: {status}", name(command));
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// A child process that is killed when this value is dropped.
pub struct KillOnDrop(pub Child);

impl Drop for KillOnDrop {
    fn drop(&mut self) {
        // These calls can only fail if the process is already gone.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// Runs a program, passing each line of its stdout and stderr to `on_line`. The program is killed
/// after `timeout`, or when `on_line` fails.
pub fn watch(
    mut command: Command,
    timeout: Duration,
    mut on_line: impl FnMut(&str) -> Result<()>,
) -> Result<ExitStatus> {
    let (reader, writer) = io::pipe()?;
    command.stdin(Stdio::null());
    command.stdout(writer.try_clone()?).stderr(writer);
    let mut child = KillOnDrop(command.spawn().with_context(|| start_error(&command))?);
    let program = name(&command);
    // The command holds our end of the pipe open.
    drop(command);

    let (sender, lines) = mpsc::channel();
    thread::spawn(move || {
        let mut lines = BufReader::new(reader).split(b'\n').map_while(Result::ok);
        lines.try_for_each(|line| sender.send(line))
    });
    let deadline = Instant::now() + timeout;
    while let Some(left) = deadline.checked_duration_since(Instant::now()) {
        if let Ok(line) = lines.recv_timeout(left) {
            on_line(String::from_utf8_lossy(&line).trim_end())?;
        } else if let Some(status) = child.0.try_wait()? {
            return Ok(status);
        } else {
            thread::sleep(Duration::from_millis(5));
        }
    }
    bail!("{program} timed out after {timeout:?}")
}

fn name(command: &Command) -> String {
    format!("`{}`", command.get_program().to_string_lossy())
}

fn start_error(command: &Command) -> String {
    format!("could not start {}", name(command))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn shell(script: &str) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", script]);
        command
    }

    #[test]
    fn watch_gives_both_outputs_and_the_status() {
        let mut lines = Vec::new();
        let script = shell("echo out; echo err >&2; exit 3");
        let status = watch(script, Duration::from_secs(60), |line| {
            lines.push(line.to_owned());
            Ok(())
        });
        assert_eq!(status.unwrap().code(), Some(3));
        assert_eq!(lines, ["out", "err"]);
    }

    #[test]
    fn watch_ends_a_program_that_hangs() {
        let outcome = watch(shell("exec sleep 600"), Duration::from_millis(50), |_| Ok(()));
        assert!(outcome.unwrap_err().to_string().contains("timed out"));
    }
}
