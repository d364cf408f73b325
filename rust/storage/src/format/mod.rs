//! Encoding and decoding of the saved formats, with no I/O. A decoder trusts no size that it reads.

mod cell_data;
mod columns;
pub(crate) mod foliage;
pub(crate) mod header;
pub(crate) mod manifest;
mod planes;
mod raster;
pub(crate) mod record;
mod region;
pub(crate) mod state;
pub(crate) mod tile;
pub(crate) mod wire;

use glam::IVec3;

pub use foliage::{RemovedFoliage, RemovedSector, SectorChange};
pub use header::Header;
pub use record::ChunkRecord;
pub use region::RegionData;
pub use state::{
    MAX_USER_KEY_BYTES, MAX_USER_KEYS, MAX_USER_VALUE_BYTES, PendingFlow, UserData, WorldState,
};
pub use wire::Malformed;

/// One of the named values in a world file's `header` table.
#[derive(Clone)]
pub(crate) struct Part {
    pub(crate) name: String,
    /// The bytes, without their checksum.
    pub(crate) body: Vec<u8>,
}

impl Part {
    pub(crate) fn new(name: impl Into<String>, body: Vec<u8>) -> Self {
        Self { name: name.into(), body }
    }
}

/// Decodes arbitrary bytes, for fuzzing. The first byte selects a decoder, which gets the rest with
/// a valid checksum. Returns whether it accepted them.
pub fn decode_anything(bytes: &[u8]) -> bool {
    let Some((choice, body)) = bytes.split_first() else { return false };
    let sealed = |label: &[u8]| wire::seal(label, body.into());
    match choice % 8 {
        0 => record::decode(0, &sealed(&0_i64.to_le_bytes()), &[0, 2, 1]).is_ok(),
        1 => RegionData::decode(&sealed(&[])).is_ok(),
        2 => {
            let mut parts = body.split(|&byte| byte == 0).map(Vec::from);
            let header = Header::decode(|_| parts.next().ok_or(Malformed::CutShort));
            header.is_ok_and(|header| header.bounds.size().cmpgt(IVec3::ZERO).all())
        }
        3 => tile::unpack(2, body, &[0, 2, 1]).is_some(),
        4 => manifest::Manifest::decode(&[], &sealed(&[]))
            .map(|it| it.parts.keys().filter_map(|name| manifest::sector_corner(name)).count())
            .is_ok(),
        5 => manifest::decode_sector(body)
            .map(|sector| Vec::from_iter(sector.into_keys().map(manifest::sector_name)))
            .is_ok(),
        6 => columns::decode(body).map(|columns| columns.grown(8)).is_ok(),
        _ => !state::decode_boxes(body).is_empty(),
    }
}

#[cfg(test)]
mod tests;
