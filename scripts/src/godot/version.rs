//! Asking a Godot for its version.

use std::fmt;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::process;

/// A major and a minor version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(u32, u32);

impl Version {
    /// The oldest Godot that loads the addon.
    pub const ADDON: Self = Self(4, 4);
    /// The oldest Godot that runs the tests, which count errors with a `Logger`.
    pub const TESTS: Self = Self(4, 5);

    fn parse(line: &str) -> Option<Self> {
        let mut parts = line.trim().split('.').map(str::parse);
        Some(Self(parts.next()?.ok()?, parts.next()?.ok()?))
    }

    fn satisfies(self, oldest: Self) -> bool {
        self.0 == oldest.0 && self >= oldest
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{}", self.0, self.1)
    }
}

/// Fails unless the program is a Godot of the same major version as `oldest`, and no older.
pub fn check(program: &Path, oldest: Version) -> Result<()> {
    let mut command = Command::new(program);
    command.args(["--headless", "--version"]);
    let mut found = None;
    process::watch(command, Duration::from_secs(60), |line| {
        found = found.or(Version::parse(line));
        Ok(())
    })?;
    let found = found.context("it printed no Godot version")?;
    ensure!(
        found.satisfies(oldest),
        "it is Godot {found}, and this needs {oldest} or a later {}.x",
        oldest.0
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_new_enough_godot_4_is_taken() {
        let taken = |line| Version::parse(line).is_some_and(|v| v.satisfies(Version::ADDON));
        assert!(taken("4.6.3.stable.official.7d41c59c4"));
        assert!(taken("4.4.stable"));
        assert!(taken("4.10.dev1"));
        assert!(!taken("4.3.stable"));
        assert!(!taken("3.6.stable"));
        assert!(!taken("5.0.stable"));
        assert!(!taken("WARNING: no such thing. Sorry."));
    }
}
