//! A property that names a height map's file, with the heights that were read from it.

use godot::classes::file_access::ModeFlags;
use godot::classes::{FileAccess, Os, ResourceUid};
use godot::init::is_editor_hint;
use godot::prelude::*;
use parking_lot::Mutex;
use quarry_terrain::{Raster, TerrainSettings, decode_height_file};

use crate::api_error::{ApiError, ApiResult};
use crate::property::derived_property;

/// The largest height map, with four channels of floats and no compression, is a little less.
const MAX_FILE_BYTES: u64 = 1100 << 20;
/// Where the exporter leaves the path of each height map under its UID. An export of selected scenes knows
/// only the UIDs of their dependencies.
const EXPORTED_LINKS: &str = "res://.godot/quarry/";

#[derive(Default)]
pub struct HeightFile {
    path: GString,
    /// The file's time when it was read, and the result.
    heights: Mutex<Option<(u64, ApiResult<Raster>)>>,
}

derived_property!(HeightFile as GString);

impl HeightFile {
    fn new(path: GString) -> Self {
        Self { path, heights: Mutex::default() }
    }

    fn get(&self) -> GString {
        self.path.clone()
    }

    /// Returns some settings with the file's heights, if there is a file. It is read when it is first needed.
    pub fn apply(&self, settings: TerrainSettings) -> ApiResult<TerrainSettings> {
        if self.path.is_empty() {
            return Ok(settings);
        } else if settings.height_map.is_some() {
            return Err(ApiError::invalid(
                "height_map and height_map_file are both set. Clear one",
            ));
        }
        let path = resolved(&self.path);
        // Only the editor follows changes to the file. In a game they would start a new world unasked.
        let follows = is_editor_hint() && FileAccess::file_exists(&path);
        let time = if follows { FileAccess::get_modified_time(&path) } else { 0 };
        let mut heights = self.heights.lock();
        heights.take_if(|(read_at, _)| *read_at != time);
        let named = |cause| ApiError::invalid(format_args!("height_map_file \"{path}\" {cause}"));
        let (_, heights) = heights.get_or_insert_with(|| (time, read(&path).map_err(named)));
        Ok(TerrainSettings { height_map: Some(heights.clone()?), ..settings })
    }
}

/// Returns the path that a `uid://` stands for, as the Inspector stores a file, or else the text itself.
fn resolved(path: &GString) -> GString {
    let ids = ResourceUid::singleton();
    if !path.begins_with("uid://") {
        return path.clone();
    }
    let (id, link) = (ids.text_to_id(path), path.replace("uid://", EXPORTED_LINKS));
    match ids.has_id(id) {
        true => ids.get_id_path(id),
        false if FileAccess::file_exists(&link) => FileAccess::get_file_as_string(&link),
        false => path.clone(),
    }
}

/// Reads a height map. An error completes a sentence that starts with the file's name.
fn read(path: &GString) -> Result<Raster, String> {
    let file =
        (!path.begins_with("uid://")).then(|| FileAccess::open(path, ModeFlags::READ)).flatten();
    let mut file = file.ok_or(match Os::singleton().has_feature("editor") {
        true => "does not exist",
        false => {
            "does not exist, or was not exported. Add it to the export's filter for non-resource \
             files, and if it is an image set its import type to Keep File"
        }
    })?;
    let length = file.get_length();
    if length > MAX_FILE_BYTES {
        return Err(format!("has {length} bytes, which is more than any height map"));
    }
    let extension = path.get_extension().to_string();
    decode_height_file(&extension, file.get_buffer(length as i64).as_slice())
        .map_err(|error| error.to_string())
}
