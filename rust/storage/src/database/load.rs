//! Reading what a file holds besides its chunks, as it is opened.

use std::sync::Arc;

use glam::Vec3Swizzles;
use quarry_voxel::ColumnSet;

use crate::fault::Fault;
use crate::format::foliage::FOLIAGE_PREFIX;
use crate::format::record;
use crate::format::state::{
    self, PENDING_CHECKS, PENDING_FALLS, PENDING_LIQUID, USER_PREFIX, VISITED,
};
use crate::tables::{ALL_COLUMNS, Snapshot};
use crate::{Header, Malformed, RemovedFoliage, UserData, WorldState};

/// Where a file does not say what was visited, this many columns around each stored chunk count:
/// the default view distance.
const ASSUMED_VIEW: u32 = 8;

/// Runs a decoder that asks for the bodies of required parts by name.
pub(crate) fn with_parts<T>(
    snapshot: &mut Snapshot,
    decode: impl FnOnce(&mut dyn FnMut(&str) -> Result<Vec<u8>, Malformed>) -> Result<T, Malformed>,
) -> Result<T, Fault> {
    let mut failure = None;
    let outcome = decode(&mut |name| {
        let body = snapshot.part(name).unwrap_or_else(|fault| failure.replace(fault).and(None));
        body.ok_or(Malformed::Has("a part missing"))
    });
    failure.map_or(Ok(outcome), Err)?.map_err(Fault::from)
}

pub(crate) fn header(snapshot: &mut Snapshot) -> Result<Header, Fault> {
    with_parts(snapshot, |part| Header::decode(part))
}

/// Reads every value of user data that is intact.
pub(crate) fn user_data(snapshot: &mut Snapshot) -> Result<UserData, Fault> {
    parts_under(USER_PREFIX, snapshot)
}

/// Reads every intact part whose name has a prefix, by the rest of its name.
fn parts_under(prefix: &str, snapshot: &mut Snapshot) -> Result<UserData, Fault> {
    let mut values = UserData::new();
    for name in snapshot.part_names(prefix)? {
        let value = snapshot.optional_part(&name, |body| Ok(Arc::from(body)))?;
        values.extend(name.strip_prefix(prefix).map(String::from).zip(value));
    }
    Ok(values)
}

/// Reads what an authored world passes on to the saves over it.
pub(crate) fn base_state(snapshot: &mut Snapshot) -> Result<WorldState, Fault> {
    let falls = snapshot.optional_part(PENDING_FALLS, |body| Ok(state::decode_boxes(&body)))?;
    let flow = snapshot.optional_part(PENDING_LIQUID, |body| Ok(state::decode_flow(&body)))?;
    Ok(WorldState {
        user_data: user_data(snapshot)?.into(),
        removed_foliage: RemovedFoliage::new(parts_under(FOLIAGE_PREFIX, snapshot)?),
        pending_falls: falls.unwrap_or_default(),
        pending_flow: flow.unwrap_or_default(),
        ..WorldState::default()
    })
}

/// Reads the state of a player's world.
pub(crate) fn save_state(snapshot: &mut Snapshot) -> Result<WorldState, Fault> {
    let visited = match snapshot.optional_part(VISITED, |body| state::decode_visited(&body))? {
        Some(visited) => visited,
        None => {
            let keys = snapshot.entries(ALL_COLUMNS)?.into_keys();
            ColumnSet::from_iter(keys.map(|key| record::chunk_at(key).xz())).grown(ASSUMED_VIEW)
        }
    };
    let checks = snapshot.optional_part(PENDING_CHECKS, |body| Ok(state::decode_boxes(&body)))?;
    Ok(WorldState {
        visited: visited.into(),
        pending_checks: checks.unwrap_or_default(),
        ..base_state(snapshot)?
    })
}
