//! `package`: the zip that users unpack into their project.

mod inspect;
mod notices;

use std::fs;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::cross::{CrossCompiler, Platform};
use crate::{addon, files, layout, process};

const NAME: &str = "quarry.zip";

#[derive(Args)]
pub struct Options {
    /// The folder for quarry.zip [default: target/package]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Cross-build and check the libraries for Windows, macOS and Linux. This runs on Linux.
    #[arg(long)]
    all_platforms: bool,
}

pub fn run(options: &Options) -> Result<()> {
    let folder = options.out.clone().unwrap_or_else(|| layout::output("package"));
    let zip = if options.all_platforms {
        cross_build(&CrossCompiler::install()?, &Platform::ALL, &folder)?
    } else {
        build(&folder)?
    };
    println!("{}", zip.display());
    Ok(())
}

/// Builds the package for this platform in `folder`, and returns its path.
pub fn build(folder: &Path) -> Result<PathBuf> {
    addon::build()?;
    write(&layout::addon(&layout::demo_project()), folder)
}

/// Builds a package in `folder` that has a checked library for each of some platforms, and no other.
pub fn cross_build(
    compiler: &CrossCompiler,
    platforms: &[Platform],
    folder: &Path,
) -> Result<PathBuf> {
    let addon = tempfile::tempdir()?;
    let libraries = addon.path().join("bin");
    files::copy_folder(&layout::addon(&layout::demo_project()), addon.path())?;
    files::reset(&libraries)?;
    for &platform in platforms {
        fs::write(libraries.join(platform.library()), build_library(compiler, platform)?)?;
    }
    write(addon.path(), folder)
}

/// Cross-builds a platform's library, checks it, and returns its bytes.
fn build_library(compiler: &CrossCompiler, platform: Platform) -> Result<Vec<u8>> {
    let mut cargo = compiler.cargo("zigbuild", platform)?;
    cargo.args(addon::RELEASE_BUILD);
    if platform == Platform::MacOs {
        cargo.args(addon::UNSTRIPPED);
    }
    process::run(&mut cargo)?;
    let library = fs::read(platform.release_library())?;
    let slices = inspect::check(&library, platform).context(platform.library())?;
    slices.iter().for_each(|slice| eprintln!("{}: {slice}", platform.library()));
    Ok(library)
}

/// Zips a built addon into `folder`, with any other platforms' libraries that are in its `bin`.
pub fn write(addon: &Path, folder: &Path) -> Result<PathBuf> {
    let mut entries = vec![
        ("LICENSE.txt".to_owned(), fs::read(layout::root().join("LICENSE"))?),
        ("THIRD_PARTY.txt".to_owned(), notices::text()?.into_bytes()),
    ];
    let extension = fs::read_to_string(addon.join("quarry.gdextension"))?;
    for file in files::walk(addon)? {
        // Godot on Windows leaves copies of the library there.
        let is_library = extension.contains(&format!("\"bin/{}\"", files::name(&file)));
        if is_library || !file.starts_with(addon.join("bin")) {
            let name = file.strip_prefix(addon)?.to_string_lossy().replace('\\', "/");
            entries.push((name, fs::read(&file)?));
        }
    }
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, contents) in entries {
        zip.start_file(format!("addons/quarry/{name}"), SimpleFileOptions::default())?;
        zip.write_all(&contents)?;
    }
    let path = folder.join(NAME);
    files::replace(&path, zip.finish()?.get_ref())?;
    Ok(path)
}
