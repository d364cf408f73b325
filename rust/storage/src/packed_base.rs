//! The temporary copy of a base that SQLite cannot use in place, such as one in a game's pack.

use std::io::{self, BufReader, Read};
use std::time::Duration;
use std::{env, fs};

use tempfile::{NamedTempFile, TempPath};

const PREFIX: &str = "quarry-base-";
/// A copy that has not been written for this long is no longer being made.
const ABANDONED_AFTER: Duration = Duration::from_secs(60);

/// Copies a base to a temporary file, after deleting the copies that killed games have left.
pub(crate) fn copy(bytes: &mut dyn Read) -> io::Result<TempPath> {
    for entry in fs::read_dir(env::temp_dir()).into_iter().flatten().flatten() {
        let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        let is_copy = entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes());
        if is_copy && age().is_some_and(|age| age > ABANDONED_AFTER) {
            // Windows refuses this for a copy that is in use.
            let _ = fs::remove_file(entry.path());
        }
    }
    let mut copy = NamedTempFile::with_prefix(PREFIX)?;
    io::copy(&mut BufReader::with_capacity(1 << 20, bytes), &mut copy)?;
    Ok(copy.into_temp_path())
}

/// Removes the name of a copy that has been opened, so that it goes with the process however that
/// ends. Windows refuses, and the copy is then deleted when it is dropped.
pub(crate) fn unlink(copy: &TempPath) {
    let _ = fs::remove_file(copy);
}
