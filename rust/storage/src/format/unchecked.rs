//! The header part that lists the boxes whose collapse check is pending.

use glam::IVec3;
use quarry_voxel::CellBox;

use super::header::Part;
use super::wire;

pub(crate) const NAME: &str = "unchecked";

pub(crate) fn encode(boxes: &[CellBox]) -> Part {
    let numbers = boxes.iter().flat_map(|cells| [cells.min, cells.max]).flat_map(<[i32; 3]>::from);
    Part::sealed(NAME.into(), numbers.flat_map(i32::to_le_bytes).collect())
}

/// Decodes the boxes, each of which lies in one chunk. A damaged part yields none, so unsupported
/// cells stand until they are disturbed.
pub(crate) fn decode(part: &[u8]) -> Vec<CellBox> {
    let numbers = wire::unseal(NAME.as_bytes(), part).unwrap_or_default().as_chunks().0;
    let boxes = numbers.as_chunks::<6>().0.iter().map(|six| {
        let six = six.map(i32::from_le_bytes);
        CellBox::new(IVec3::from_slice(&six), IVec3::from_slice(&six[3..]))
    });
    boxes.filter(|cells| cells.chunks().volume() == 1).collect()
}
