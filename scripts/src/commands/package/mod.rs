//! `package`: the zip that users unpack into their project.

mod notices;

use std::fs;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::{addon, files, layout};

const NAME: &str = "quarry.zip";

#[derive(Args)]
pub struct Options {
    /// The folder for quarry.zip [default: target/package]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn run(options: &Options) -> Result<()> {
    addon::build()?;
    let folder = options.out.clone().unwrap_or_else(|| layout::output("package"));
    let zip = write(&layout::addon(&layout::demo_project()), &folder)?;
    println!("{}", zip.display());
    Ok(())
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
