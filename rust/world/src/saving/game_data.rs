//! What a world remembers besides its cells: the game's own values, removed foliage, and where players have been.

use std::sync::Arc;

use glam::{IVec2, Vec3Swizzles};
use quarry_storage::{MAX_USER_KEY_BYTES, MAX_USER_KEYS, MAX_USER_VALUE_BYTES};
use quarry_storage::{RemovedFoliage, StorageError, UserData, WorldState};
use quarry_voxel::ColumnSet;

use crate::map::Map;

/// Why a value of user data was refused.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum UserDataError {
    /// The key has too many bytes: how many.
    #[error("key takes {0} bytes, and the limit is {MAX_USER_KEY_BYTES}")]
    LongKey(usize),
    /// The value has too many bytes: how many.
    #[error("value takes {0} bytes, and the limit is {MAX_USER_VALUE_BYTES}")]
    LargeValue(usize),
    /// The key is new, and there is no room for another.
    #[error("the world has reached the limit of {MAX_USER_KEYS} keys")]
    TooManyKeys,
}

/// A world's user data, removed foliage and visited land. Each save takes a snapshot of them.
#[derive(Default)]
pub struct GameData {
    state: WorldState,
    /// The base's user data, which shows wherever the world has no value of its own.
    defaults: Arc<UserData>,
}

impl GameData {
    /// Takes on what newly opened files hold. Unless they `have_saved_world`, the world's own data stays.
    pub(crate) fn on_files_opened(&mut self, map: &Map, have_saved_world: bool) {
        if let Some(saved) = map.storage().saved_state().filter(|_| have_saved_world) {
            self.state = saved;
        }
        let base = map.storage().base_state().unwrap_or_default();
        self.state.removed_foliage.set_base(&base.removed_foliage);
        self.defaults = base.user_data;
    }

    pub(crate) fn removed_foliage(&mut self) -> &mut RemovedFoliage {
        &mut self.state.removed_foliage
    }

    /// Returns the foliage that has been removed.
    pub fn removed(&self) -> &RemovedFoliage {
        &self.state.removed_foliage
    }

    pub(crate) fn state(&self) -> &WorldState {
        &self.state
    }

    /// Returns a value of user data.
    pub fn get(&self, key: &str) -> Option<&Arc<[u8]>> {
        self.state.user_data.get(key).or_else(|| self.defaults.get(key))
    }

    /// Replaces or erases a value of user data, and returns whether that changed it.
    pub fn set(&mut self, key: &str, value: Option<&[u8]>) -> Result<bool, UserDataError> {
        let values = &mut self.state.user_data;
        let old = values.get(key).map(|it| &it[..]);
        match value {
            _ if key.len() > MAX_USER_KEY_BYTES => return Err(UserDataError::LongKey(key.len())),
            _ if old == value => return Ok(false),
            None => _ = Arc::make_mut(values).remove(key),
            Some(value) if value.len() > MAX_USER_VALUE_BYTES => {
                return Err(UserDataError::LargeValue(value.len()));
            }
            Some(_) if old.is_none() && values.len() >= MAX_USER_KEYS => {
                return Err(UserDataError::TooManyKeys);
            }
            Some(value) => _ = Arc::make_mut(values).insert(key.into(), value.into()),
        }
        Ok(true)
    }

    /// Records that a column of chunks has been loaded for an anchor or an area.
    pub(crate) fn visit(&mut self, column: IVec2) {
        if !self.state.visited.contains(column) {
            Arc::make_mut(&mut self.state.visited).insert(column);
        }
    }

    /// Returns the columns that an upgrade must leave as they are: those that have been visited or
    /// have a stored or edited chunk, and their neighbours, on which their meshes depend.
    pub(crate) fn settled_land(&self, map: &Map) -> Result<ColumnSet, StorageError> {
        let stored = map.storage().stored_chunks(None)?.into_iter().map(|chunk| chunk.at);
        let chunks = stored.chain(map.cache().modified().map(|(at, _)| at));
        let mut land = ColumnSet::from_iter(chunks.map(|at| at.xz()));
        land.add(&self.state.visited);
        Ok(land.grown(1))
    }
}
