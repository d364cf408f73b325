//! `reference`: the pages of `docs/classes/`, made from the editor's help, and so from the doc comments.

mod bbcode;
mod help;
mod pages;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::godot::{Godot, Version};
use crate::{addon, files, layout};
use help::Help;
use pages::Pages;

pub fn run() -> Result<()> {
    let godot = Godot::locate(Version::TESTS)?;
    let help = Help::read(&godot, &addon::build()?)?;
    let pages = pages::render(&help)?;
    files::reset(&folder())?;
    for (name, text) in &pages {
        files::replace(&folder().join(name), text.as_bytes())?;
    }
    println!("Wrote {} pages to {}", pages.len(), folder().display());
    require_descriptions(&help)
}

/// Fails if anything public has no description, or the pages are out of date.
pub fn check(godot: &Godot, library: &Path) -> Result<()> {
    let help = Help::read(godot, library)?;
    require_descriptions(&help)?;
    let stale = stale(&pages::render(&help)?, &folder())?.join(", ");
    ensure!(stale.is_empty(), "out of date in docs/classes/: {stale}; run `cargo xtask reference`");
    println!("{} classes are described, and their pages are current", help.classes.len());
    Ok(())
}

fn folder() -> PathBuf {
    layout::root().join("docs").join("classes")
}

fn require_descriptions(help: &Help) -> Result<()> {
    let undescribed = help.undescribed().join(", ");
    ensure!(undescribed.is_empty(), "the editor's help has no description of {undescribed}");
    Ok(())
}

/// Returns the pages that are missing from a folder, differ there, or should not be there.
fn stale(pages: &Pages, folder: &Path) -> Result<Vec<String>> {
    let present = files::walk(folder)?;
    let names = present.iter().map(|path| files::name(path).to_owned());
    let names: BTreeSet<_> = names.chain(pages.keys().cloned()).collect();
    // Git may have checked them out with Windows' line ends.
    let read = |name| fs::read_to_string(folder.join(name)).map(|text| text.replace("\r\n", "\n"));
    Ok(names.iter().filter(|&name| read(name).ok().as_ref() != pages.get(name)).cloned().collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_changed_missing_or_left_over_page_is_stale() {
        let folder = layout::output("reference-test");
        files::reset(&folder).unwrap();
        for (name, text) in [("changed", "old\n"), ("left", "old\n"), ("same", "new\r\n")] {
            fs::write(folder.join(name), text).unwrap();
        }
        let pages = ["changed", "missing", "same"].map(|name| (name.into(), "new\n".into()));
        assert_eq!(stale(&pages.into(), &folder).unwrap(), ["changed", "left", "missing"]);
    }
}
