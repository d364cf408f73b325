//! Looking at and deleting saved worlds, without opening them.

use std::fs;
use std::path::Path;
use std::time::SystemTime;

use glam::IVec2;

use super::database::load;
use super::draft::{Draft, signature};
use super::fault::{ATTEMPTS, Fault};
use super::format::header;
use super::lock_file::{LockFile, is_vacant};
use super::stamp::Log;
use super::world_file::{Opened, WorldFile};
use super::{StorageError, StorageErrorKind, UserData, sqlite};

/// What a menu needs to know of a saved world.
#[derive(Debug)]
pub struct SaveInfo {
    /// The world's seed.
    pub seed: u64,
    /// Cells in x and z, where 0 is unbounded.
    pub size: IVec2,
    /// When the world was last saved, in seconds since 1970.
    pub saved_at: u64,
    /// The game's own values.
    pub user_data: UserData,
    /// The damage that was noticed, though the rest could be read.
    pub damage: Option<StorageError>,
}

/// Reads a world's summary, or returns `None` if the path is vacant. The world may be open elsewhere.
pub fn read_save_info(path: &Path) -> Result<Option<SaveInfo>, StorageError> {
    // A save that begins while the file is being opened can make it look damaged.
    let is_sound = |info: &Option<SaveInfo>| info.as_ref().is_none_or(|it| it.damage.is_none());
    let sound = (1..ATTEMPTS).find_map(|_| read_once(path).ok().filter(is_sound));
    sound.map_or_else(|| read_once(path), Ok)
}

fn read_once(path: &Path) -> Result<Option<SaveInfo>, StorageError> {
    if is_vacant(path) {
        return Ok(None);
    }
    let Opened { file, truncation } = WorldFile::open(path, path, false)?;
    let modified = || signature(path)?.1.duration_since(SystemTime::UNIX_EPOCH).ok();
    let info = file.read(|snapshot| {
        let (seed, size) = load::with_parts(snapshot, header::decode_seed_and_size)?;
        let saved_at = snapshot.manifest().map(|(_, manifest)| manifest.saved_at);
        let saved_at = saved_at.or_else(|| Some(modified()?.as_secs())).unwrap_or_default();
        Ok(SaveInfo { seed, size, saved_at, user_data: load::user_data(snapshot)?, damage: None })
    });
    let info = info.map_err(|fault| truncation.clone().unwrap_or(fault.reading(path)))?;
    Ok(Some(SaveInfo { damage: truncation.or(file.incidents().take_reports().pop()), ..info }))
}

/// Deletes a world's file and what a crash has left beside it, unless it is open or is no world.
pub fn delete_save(path: &Path) -> Result<(), StorageError> {
    if !path.exists() {
        return Err(StorageErrorKind::Missing.of(path, "does not exist"));
    }
    let lock_file = LockFile::take(path)?;
    let file = &lock_file.path;
    if !is_vacant(file) {
        sqlite::inspect(file, path)?;
    }
    Draft::remove(file);
    let removed = fs::remove_file(file).and_then(|()| Log::remove(file));
    removed.map_err(|cause| Fault::from(cause).writing(path))
}
