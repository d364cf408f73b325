//! The format of a set of columns: visited land, or land that keeps an earlier blueprint.

use quarry_voxel::{CHUNK, ColumnBlock, ColumnSet, HORIZONTAL_LIMIT};

use super::wire::{Cursor, Malformed};

/// The largest coordinate of a block of 32 x 32 columns, with room for a margin around the world.
const MAX_BLOCK: u32 = (HORIZONTAL_LIMIT / CHUNK / 32) as u32 + 2;

pub(super) fn encode(columns: &ColumnSet) -> Vec<u8> {
    let words =
        columns.blocks().flat_map(|(at, bits)| at.map(|it| it as u32).into_iter().chain(bits));
    words.flat_map(u32::to_le_bytes).collect()
}

pub(super) fn decode(bytes: &[u8]) -> Result<ColumnSet, Malformed> {
    let mut bytes = Cursor(bytes);
    let mut blocks = Vec::new();
    while !bytes.0.is_empty() {
        let at = [bytes.u32()? as i32, bytes.u32()? as i32];
        if at.iter().any(|it| it.unsigned_abs() > MAX_BLOCK) {
            return Err(Malformed::Has("a column beyond the world's limits"));
        }
        let mut bits = ColumnBlock::default();
        for word in &mut bits {
            *word = bytes.u32()?;
        }
        blocks.push((at, bits));
    }
    Ok(ColumnSet::from_blocks(blocks))
}
