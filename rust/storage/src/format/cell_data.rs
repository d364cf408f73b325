//! The format of the cell data in a chunk or a region.

use std::collections::BTreeMap;

use quarry_voxel::{CellData, MAX_CELL_DATA_BYTES};

use super::wire::{Cursor, Malformed, put_counted};

pub(super) fn encode(data: &BTreeMap<usize, CellData>) -> Vec<u8> {
    let mut bytes = Vec::new();
    for (&index, value) in data {
        bytes.extend((index as u32).to_le_bytes());
        put_counted(&mut bytes, value);
    }
    bytes
}

/// Decodes the values of a box of `cells` cells. Their indices must ascend.
pub(super) fn decode(bytes: &[u8], cells: usize) -> Result<BTreeMap<usize, CellData>, Malformed> {
    let mut bytes = Cursor(bytes);
    let mut data = BTreeMap::new();
    while !bytes.0.is_empty() {
        let index = bytes.u32()? as usize;
        let value = bytes.counted()?;
        let is_next = data.last_key_value().is_none_or(|(&last, _)| last < index);
        if !is_next || index >= cells || value.len() > MAX_CELL_DATA_BYTES {
            return Err(Malformed::Has("impossible cell data"));
        }
        data.insert(index, value.into());
    }
    Ok(data)
}
