//! The static methods of `VoxelWorld` for a menu of saved worlds.

use godot::global::Error;
use godot::prelude::*;
use quarry_storage::SaveInfo;

use super::files::require;
use super::{VoxelWorld, report};
use crate::stored_value;

#[godot_api(secondary)]
impl VoxelWorld {
    /// Describes a saved world without opening it: its `seed`, its `world_size`, `saved_at` in Unix
    /// time, and its `user_data` by key. Another node or game may have the world open.
    ///
    /// The result is empty if there is no world at the path. It is also empty, after an error is logged,
    /// if the file cannot be read.
    #[func]
    fn read_save_info(path: GString) -> VarDictionary {
        let info = require("path", &path).and_then(|path| quarry_storage::read_save_info(&path));
        let info = info.map_err(|error| report("read_save_info", error.into()));
        let Ok(Some(SaveInfo { seed, size, saved_at, user_data, damage })) = info else {
            return VarDictionary::new();
        };
        if let Some(damage) = damage {
            report("read_save_info", damage.into());
        }
        let mut values = VarDictionary::new();
        user_data
            .iter()
            .for_each(|(key, bytes)| values.set(key.as_str(), &stored_value::decode(bytes)));
        let mut info = VarDictionary::new();
        info.set("seed", seed as i64);
        info.set("world_size", Vector2i::new(size.x, size.y));
        info.set("saved_at", saved_at as i64);
        info.set("user_data", &values);
        info
    }

    /// Deletes a saved world, with any files that a crash left beside it. A world that is open as a
    /// [member save_path], and a file that is not a world, are left alone. Those, and a path with no
    /// file, log an error and return its code.
    #[func]
    fn delete_save(path: GString) -> Error {
        let outcome = require("path", &path).and_then(|path| quarry_storage::delete_save(&path));
        outcome.map_or_else(|error| report("delete_save", error.into()), |()| Error::OK)
    }
}
