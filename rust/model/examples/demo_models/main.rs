//! Writes the demo's models: `cargo run -p quarry-model --example demo_models`.

mod canvas;
mod park;
mod room;
#[path = "../../tests/writer/mod.rs"]
mod writer;

use std::path::{Path, PathBuf};
use std::{fs, io};

fn files() -> [(PathBuf, Vec<u8>); 2] {
    let demo = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../godot-project/demo");
    [("park/park.vox", park::build()), ("room/room.vox", room::build())]
        .map(|(name, canvas)| (demo.join(name), canvas.to_vox()))
}

fn main() -> io::Result<()> {
    files().into_iter().try_for_each(|(path, bytes)| fs::write(path, bytes))
}

#[test]
fn the_demos_files_are_what_this_writes() {
    for (path, bytes) in files() {
        assert!(fs::read(&path).unwrap() == bytes, "{} differs", path.display());
    }
}
