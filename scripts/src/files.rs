//! File operations that the commands share.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// Returns every entry directly in a folder, sorted.
pub fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).with_context(|| format!("reading {}", folder.display()))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

/// Returns every file under a folder, except hidden ones, sorted.
pub fn walk(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in list(folder)? {
        if name(&path).starts_with('.') {
            continue;
        } else if path.is_dir() {
            files.extend(walk(&path)?);
        } else {
            files.push(path);
        }
    }
    Ok(files)
}

/// Returns the last component of a path.
pub fn name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// Creates an empty folder, deleting any that was there.
pub fn reset(folder: &Path) -> Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder).with_context(|| format!("removing {}", folder.display()))?;
    }
    fs::create_dir_all(folder).with_context(|| format!("creating {}", folder.display()))
}

/// Replaces the folder `to` with a copy of `from`, without its hidden files.
pub fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    reset(to)?;
    for file in walk(from)? {
        replace(&to.join(file.strip_prefix(from)?), &fs::read(&file)?)?;
    }
    Ok(())
}

/// Writes a file, unless it has these contents already. It is replaced by a rename,
/// never written in place, because a running Godot may have it mapped.
pub fn replace(path: &Path, contents: &[u8]) -> Result<()> {
    if fs::read(path).is_ok_and(|old| old == contents) {
        return Ok(());
    }
    let partial = path.with_added_extension("partial");
    path.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| fs::write(&partial, contents))
        .and_then(|()| fs::rename(&partial, path))
        .with_context(|| format!("writing {}", path.display()))
}

/// Runs `install` on an empty folder unless an earlier call finished there. Two commands that
/// start together take turns.
pub fn install_once(folder: &Path, install: impl FnOnce() -> Result<()>) -> Result<()> {
    let finished = folder.join("finished");
    if finished.exists() {
        return Ok(());
    }
    let lock = folder.with_added_extension("lock");
    let lock = folder
        .parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| fs::File::create(&lock))
        .with_context(|| format!("creating {}", lock.display()))?;
    lock.lock()?;
    if !finished.exists() {
        reset(folder)?;
        install()?;
        fs::write(finished, "")?;
    }
    Ok(())
}
