//! `.vox` files, through the engine's file system.

use std::fmt::Display;

use godot::classes::file_access::ModeFlags;
use godot::classes::resource_loader::CacheMode;
use godot::classes::{FileAccess, ResourceLoader};
use godot::global::Error;
use godot::prelude::*;
use quarry_model::{FILE_BYTES, Model};

use super::VoxelModel;
use crate::api_error::{ApiError, ApiResult};

pub fn read_vox(path: &GString) -> ApiResult<Model> {
    let bad = |code, cause: &dyn Display| ApiError {
        code,
        message: format!("\"{path}\" cannot be read, since {cause}"),
    };
    if !FileAccess::file_exists(path) {
        return Err(bad(Error::ERR_FILE_NOT_FOUND, &"there is no such file"));
    }
    let file = FileAccess::open(path, ModeFlags::READ);
    let mut file = file.ok_or_else(|| bad(Error::ERR_FILE_CANT_OPEN, &"it cannot be opened"))?;
    let length = file.get_length();
    let model = FILE_BYTES
        .check(length)
        .and_then(|()| Model::from_vox(file.get_buffer(length as i64).as_slice()));
    model.map_err(|error| bad(Error::ERR_FILE_CORRUPT, &error))
}

/// Loads a `.vox` file. An exported game lacks the project's source files, so this falls back to
/// the imported resource.
pub fn load(path: &GString) -> ApiResult<Gd<VoxelModel>> {
    read_vox(path).map(VoxelModel::from_model).or_else(|error| {
        let mut loader = ResourceLoader::singleton();
        let is_imported = error.code == Error::ERR_FILE_NOT_FOUND
            && (path.begins_with("res://") || path.begins_with("uid://"))
            && loader.exists(path);
        // The cache is bypassed, since the cached resource may have been edited.
        let imported =
            is_imported.then(|| loader.load_ex(path).cache_mode(CacheMode::IGNORE).done());
        let imported = imported.flatten().and_then(|it| it.try_cast::<VoxelModel>().ok());
        imported.map(|it| VoxelModel::from_model(it.bind().model.clone())).ok_or(error)
    })
}
