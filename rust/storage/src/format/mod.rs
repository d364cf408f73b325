//! Encoding and decoding of the saved formats, with no I/O. A decoder trusts no size that it reads.

mod header;
mod planes;
pub(crate) mod record;
mod region;
pub(crate) mod tile;
pub(crate) mod unchecked;
mod wire;

use glam::IVec3;

pub use header::Header;
pub(crate) use header::Part;
pub use region::RegionData;
pub use wire::Malformed;

/// Decodes arbitrary bytes, for fuzzing. The first byte selects a decoder, which gets the rest with
/// a valid checksum. Returns whether it accepted them.
pub fn decode_anything(bytes: &[u8]) -> bool {
    let Some((choice, body)) = bytes.split_first() else { return false };
    let sealed = |label: &[u8]| wire::seal(label, body.into());
    match choice % 4 {
        0 => record::decode(0, &sealed(&0_i64.to_le_bytes()), &[0, 2, 1]).is_ok(),
        1 => RegionData::decode(&sealed(&[])).is_ok(),
        3 => tile::unpack(2, body, &[0, 2, 1]).is_some(),
        _ => {
            let mut parts = body.split(|&byte| byte == 0);
            let part =
                |name: &str| parts.next().map(|part| wire::seal(name.as_bytes(), part.into()));
            Header::decode(part).is_ok_and(|header| header.bounds.size().cmpgt(IVec3::ZERO).all())
        }
    }
}

#[cfg(test)]
mod tests;
