//! The format of a height map, or of another channel of an image.

use quarry_terrain::{Raster, Samples};

use super::wire::{Cursor, Malformed};

/// The first word has the width below this bit, and the kind of sample from it up.
const KIND_SHIFT: u32 = 24;

pub(crate) fn encode(raster: &Raster) -> Vec<u8> {
    let start = |kind: u32| (raster.width() as u32 | kind << KIND_SHIFT).to_le_bytes().into_iter();
    match raster.samples() {
        Samples::Words(samples) => {
            start(0).chain(samples.iter().flat_map(|it| it.to_le_bytes())).collect()
        }
        Samples::Bytes(samples) => start(1).chain(samples.iter().copied()).collect(),
        Samples::Floats(samples) => {
            start(2).chain(samples.iter().flat_map(|it| it.to_le_bytes())).collect()
        }
    }
}

pub(crate) fn decode(bytes: &[u8]) -> Result<Raster, Malformed> {
    let mut bytes = Cursor(bytes);
    let first = bytes.u32()?;
    let samples = match first >> KIND_SHIFT {
        0 => {
            Samples::Words(bytes.0.as_chunks().0.iter().map(|&it| u16::from_le_bytes(it)).collect())
        }
        1 => Samples::Bytes(bytes.0.to_vec()),
        2 => Samples::Floats(
            bytes.0.as_chunks().0.iter().map(|&it| f32::from_le_bytes(it)).collect(),
        ),
        _ => return Err(Malformed::Has("an image of an unknown kind")),
    };
    Ok(Raster::new((first % (1 << KIND_SHIFT)) as usize, samples))
}
