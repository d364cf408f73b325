//! The licences of everything linked into the library, read from the crates themselves.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::cross::Platform;
use crate::{files, process};

const OPENING: &str = "\
Quarry's library holds the Rust standard library (MIT OR Apache-2.0), SQLite (public domain), the Zstandard
library (BSD-3-Clause, under zstd-sys below) and these crates, unchanged. The source of each is at its address.
A cross-built library also holds Zig's compiler runtime (MIT), and on Windows the MinGW-w64 runtime (ZPL-2.1 and
public domain) and LLVM's libunwind (Apache-2.0 WITH LLVM-exception).
The Mozilla Public License is at https://mozilla.org/MPL/2.0/.

";

/// Returns the notices: a list of the crates, and then each licence text once, with its crates.
pub fn text() -> Result<String> {
    let linked = linked()?;
    let mut metadata = process::cargo();
    metadata.args(["metadata", "--format-version=1"]);
    metadata.args(flag_for_each_target("--filter-platform"));
    let metadata: Value = process::read(&mut metadata)?.parse()?;
    let mut notices = OPENING.to_owned();
    let mut texts = BTreeMap::<_, Vec<_>>::new();
    for package in metadata["packages"].as_array().context("cargo listed no packages")? {
        let field =
            |name: &str| package[name].as_str().with_context(|| format!("a crate has no {name}"));
        let name = format!("{} v{}", field("name")?, field("version")?);
        // The workspace's own crates have no source.
        if linked.contains(&name) && !package["source"].is_null() {
            writeln!(notices, "{name} ({}) {}", field("license")?, field("repository")?)?;
            let folder = Path::new(field("manifest_path")?).with_file_name("");
            for licence in licences_in(&folder)? {
                texts.entry(licence).or_default().push(name.clone());
            }
        }
    }
    for (licence, names) in texts {
        write!(notices, "\n{}\n{}\n\n{licence}\n", "=".repeat(80), names.join(", "))?;
    }
    Ok(notices)
}

fn flag_for_each_target(flag: &str) -> impl Iterator<Item = String> {
    Platform::ALL.into_iter().flat_map(Platform::targets).map(move |it| format!("{flag}={it}"))
}

/// Returns each crate that is linked into the library, as `name v1.2.3`.
fn linked() -> Result<BTreeSet<String>> {
    let mut tree = process::cargo();
    tree.args(["tree", "--package=quarry-godot", "--edges=normal,no-proc-macro", "--prefix=none"]);
    let lines = process::read(tree.args(flag_for_each_target("--target")))?;
    Ok(lines.lines().map(|line| line.trim_end_matches(" (*)").to_owned()).collect())
}

/// Returns the licence files of a crate, and of the C library that it may bundle in a folder of its own.
fn licences_in(folder: &Path) -> Result<BTreeSet<String>> {
    let is_licence = |file: &Path| {
        let name = files::name(file).to_uppercase();
        let is_near_top = file.ancestors().take(3).any(|above| above == folder);
        is_near_top && ["LICENSE", "LICENCE", "NOTICE"].iter().any(|start| name.starts_with(start))
    };
    let found = files::walk(folder)?.into_iter().filter(|file| is_licence(file));
    found.map(|file| Ok(String::from_utf8_lossy(&fs::read(file)?).trim().to_owned())).collect()
}
