//! What a save holds besides cells: the game's user data, removed foliage, visited land and pending simulation.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::IVec3;
use quarry_voxel::{CellBox, ColumnSet};

use super::foliage::FOLIAGE_PREFIX;
use super::wire::Malformed;
use super::{Part, RemovedFoliage, columns};

/// The most bytes in one value of user data.
pub const MAX_USER_VALUE_BYTES: usize = 16 << 20;
/// The most bytes in one key of user data.
pub const MAX_USER_KEY_BYTES: usize = 256;
/// The most keys of user data. With [`MAX_USER_KEY_BYTES`] it bounds the manifest, which every save writes.
pub const MAX_USER_KEYS: usize = 1 << 16;

pub(crate) const USER_PREFIX: &str = "user/";
pub(crate) const VISITED: &str = "visited";
pub(crate) const PENDING_CHECKS: &str = "unchecked";
pub(crate) const PENDING_FALLS: &str = "pending/falling";
pub(crate) const PENDING_LIQUID: &str = "pending/liquid";

/// A game's own values, by key. Only the binding knows what the bytes mean.
pub type UserData = BTreeMap<String, Arc<[u8]>>;

/// What a save stores in the same transaction as the cells.
///
/// A clone is a snapshot. Whatever has the same address in two of them has not changed in between.
#[derive(Clone, Default)]
pub struct WorldState {
    /// The game's own values.
    pub user_data: Arc<UserData>,
    /// The instances of foliage that are not to be placed again.
    pub removed_foliage: RemovedFoliage,
    /// The columns that have been loaded for an anchor or an area.
    pub visited: Arc<ColumnSet>,
    /// The cells that wait for a collapse check. Each box lies in one chunk.
    pub pending_checks: Vec<CellBox>,
    /// The cells that wait to fall. Each box lies in one chunk.
    pub pending_falls: Vec<CellBox>,
    /// Where liquids have yet to flow.
    pub pending_flow: PendingFlow,
}

/// The state of the simulation of liquids.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PendingFlow {
    /// The tick of its last step.
    pub tick: u64,
    /// The cells whose liquid may change. Each box lies in one chunk.
    pub cells: Vec<CellBox>,
}

impl WorldState {
    /// Returns whether any cell waits for a simulation.
    pub fn has_pending_cells(&self) -> bool {
        !self.pending_checks.is_empty()
            || !self.pending_falls.is_empty()
            || !self.pending_flow.cells.is_empty()
    }

    /// Returns whether the user data and the removed foliage are those of a `stored` state. With none, there must be none.
    pub(crate) fn has_game_data_of(&self, stored: Option<&Self>) -> bool {
        let own = [&self.user_data, &self.removed_foliage.sectors];
        match stored.map(|it| [&it.user_data, &it.removed_foliage.sectors]) {
            Some(stored) => own.iter().zip(stored).all(|(own, stored)| Arc::ptr_eq(own, stored)),
            None => own.iter().all(|values| values.is_empty()),
        }
    }

    /// Encodes the parts that differ from those of a `stored` state.
    pub(crate) fn encode_changes<'a>(&'a self, stored: &'a Self) -> impl Iterator<Item = Part> {
        let values = changed_parts(USER_PREFIX, &self.user_data, &stored.user_data);
        let foliage = changed_parts(
            FOLIAGE_PREFIX,
            &self.removed_foliage.sectors,
            &stored.removed_foliage.sectors,
        );
        let has_moved = !Arc::ptr_eq(&self.visited, &stored.visited);
        let visited = has_moved.then(|| Part::new(VISITED, columns::encode(&self.visited)));
        let checks = Part::new(PENDING_CHECKS, encode_boxes(&self.pending_checks));
        let falls = (self.pending_falls != stored.pending_falls)
            .then(|| Part::new(PENDING_FALLS, encode_boxes(&self.pending_falls)));
        let PendingFlow { tick, cells } = &self.pending_flow;
        let flow = (self.pending_flow != stored.pending_flow).then(|| {
            Part::new(PENDING_LIQUID, [&tick.to_le_bytes(), &*encode_boxes(cells)].concat())
        });
        values.chain(foliage).chain(visited).chain([checks]).chain(falls).chain(flow)
    }
}

/// Returns a part for each value that is not the `stored` one.
fn changed_parts<'a>(
    prefix: &'a str,
    values: &'a UserData,
    stored: &'a UserData,
) -> impl Iterator<Item = Part> {
    let is_stored = |key, value| stored.get(key).is_some_and(|it| Arc::ptr_eq(it, value));
    let changed = values.iter().filter(move |&(key, value)| !is_stored(key, value));
    changed.map(move |(key, value)| Part::new(format!("{prefix}{key}"), value.to_vec()))
}

pub(crate) fn decode_visited(body: &[u8]) -> Result<ColumnSet, Malformed> {
    columns::decode(body)
}

pub(crate) fn decode_flow(body: &[u8]) -> PendingFlow {
    let (tick, boxes) = body.split_first_chunk().unwrap_or((&[0; 8], &[]));
    // Half the range leaves the clock room to go on.
    PendingFlow { tick: u64::from_le_bytes(*tick).min(u64::MAX / 2), cells: decode_boxes(boxes) }
}

fn encode_boxes(boxes: &[CellBox]) -> Vec<u8> {
    let numbers = boxes.iter().flat_map(|cells| [cells.min, cells.max]).flat_map(<[i32; 3]>::from);
    numbers.flat_map(i32::to_le_bytes).collect()
}

/// Decodes boxes of pending cells, without any that spans several chunks.
pub(crate) fn decode_boxes(body: &[u8]) -> Vec<CellBox> {
    let boxes = body.as_chunks().0.as_chunks::<6>().0.iter().map(|six| {
        let six = six.map(i32::from_le_bytes);
        CellBox::new(IVec3::from_slice(&six), IVec3::from_slice(&six[3..]))
    });
    boxes.filter(|cells| cells.chunks().volume() == 1).collect()
}
