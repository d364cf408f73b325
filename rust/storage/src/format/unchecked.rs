//! The part of a header that says where collapse has yet to be checked.

use glam::IVec3;
use quarry_voxel::CellBox;

use super::header::Part;
use super::wire;

pub const NAME: &str = "unchecked";

pub fn encode(boxes: &[CellBox]) -> Part {
    let numbers = boxes.iter().flat_map(|cells| [cells.min, cells.max]).flat_map(<[i32; 3]>::from);
    (NAME.into(), wire::seal(NAME.as_bytes(), numbers.flat_map(i32::to_le_bytes).collect()))
}

/// Each box lies in one chunk. If the part is damaged there are none, and what is loose stands until it is disturbed.
pub fn decode(part: &[u8]) -> Vec<CellBox> {
    let numbers = wire::unseal(NAME.as_bytes(), part).unwrap_or_default().as_chunks().0;
    let boxes = numbers.as_chunks::<6>().0.iter().map(|six| {
        let six = six.map(i32::from_le_bytes);
        CellBox::new(IVec3::from_slice(&six), IVec3::from_slice(&six[3..]))
    });
    boxes.filter(|cells| cells.chunks().volume() == 1).collect()
}
