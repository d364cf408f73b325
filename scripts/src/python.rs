//! Programs from PyPI, each set in a Python environment of its own in the cache.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use crate::{files, layout, process};

/// Installs packages, given by name and version, unless they are in the cache. Returns the folder of their programs.
pub fn install(packages: &[(&str, &str)]) -> Result<PathBuf> {
    let joined = |separator| packages.iter().map(move |it| [it.0, separator, it.1].concat());
    let name = Vec::from_iter(joined("-")).join("-");
    let home = layout::cache()?.join(&name);
    let programs = home.join(if cfg!(windows) { "Scripts" } else { "bin" });
    let install = || {
        eprintln!("Installing {name} into {}", home.display());
        let python = ["python3", "python"].into_iter().find_map(layout::find_program);
        let python = python.context("there is no Python 3 on PATH")?;
        process::run(Command::new(python).args(["-m", "venv"]).arg(&home))?;
        let mut pip = Command::new(programs.join("python"));
        pip.args(["-m", "pip", "install", "--quiet", "--disable-pip-version-check"]);
        process::run(pip.args(joined("==")))
    };
    files::install_once(&home, install).with_context(|| {
        format!("could not set up {name}, which needs Python 3 with its venv module")
    })?;
    Ok(programs)
}
