//! The list of all that a world file holds, with checksums.
//!
//! SQLite does not notice when damage hides a row, and a hidden chunk looks like one that was never
//! stored. So the [`Manifest`] lists every part, and the parts called [`Sector`]s list every chunk.

use std::collections::BTreeMap;

use glam::{IVec2, Vec3Swizzles};

use super::record;
use super::wire::{self, Cursor, Malformed, put_counted};

/// The name of the manifest's own part.
pub(crate) const NAME: &str = "manifest";
pub(crate) const SECTOR_PREFIX: &str = "sector/";
/// Columns of chunks along a sector's side.
pub(crate) const SECTOR_SIDE: i32 = 16;

const EDITED: u8 = 1;
const HAS_DATA: u8 = 2;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Manifest {
    /// When the commit was made, in seconds since 1970.
    pub(crate) saved_at: u64,
    /// The checksum of every other part, by name.
    pub(crate) parts: BTreeMap<String, u32>,
}

impl Manifest {
    /// Encodes the manifest of the commit with this id.
    pub(crate) fn encode(&self, commit: &[u8]) -> Vec<u8> {
        let mut bytes = self.saved_at.to_le_bytes().to_vec();
        for (name, checksum) in &self.parts {
            put_counted(&mut bytes, name.as_bytes());
            bytes.extend(checksum.to_le_bytes());
        }
        wire::seal(commit, bytes)
    }

    /// Decodes a manifest, unless it is another commit's.
    pub(crate) fn decode(commit: &[u8], sealed: &[u8]) -> Result<Self, Malformed> {
        let mut bytes = Cursor(wire::unseal(commit, sealed)?);
        let saved_at = u64::from_le_bytes(bytes.array()?);
        let mut parts = BTreeMap::new();
        while !bytes.0.is_empty() {
            parts.insert(bytes.text()?, bytes.u32()?);
        }
        Ok(Self { saved_at, parts })
    }
}

/// What is known of a stored chunk without reading its record.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Entry {
    /// The record's checksum. A file with no usable manifest does not say.
    pub(crate) checksum: Option<u32>,
    /// Whether the chunk was edited, as opposed to baked or kept from a script stage.
    pub(crate) is_edited: bool,
    /// Whether the chunk may have cell data.
    pub(crate) has_data: bool,
}

impl Entry {
    /// Returns whether some bytes are this chunk's record, intact.
    pub(crate) fn describes(&self, key: i64, bytes: &[u8]) -> bool {
        self.checksum.is_none_or(|it| it == wire::checksum_in(bytes))
            && record::is_intact(key, bytes)
    }

    /// Returns whether the entry, with these bytes, stands for a chunk that an earlier repair found lost.
    pub(crate) fn is_placeholder(&self, bytes: &[u8]) -> bool {
        bytes.is_empty() && self.checksum == Some(0)
    }
}

/// The stored chunks of one square of columns, by key.
pub(crate) type Sector = BTreeMap<i64, Entry>;

/// Returns the name of the part that lists a chunk.
pub(crate) fn sector_name(key: i64) -> String {
    let IVec2 { x, y: z } = record::chunk_at(key).xz().div_euclid(IVec2::splat(SECTOR_SIDE));
    format!("{SECTOR_PREFIX}{x},{z}")
}

/// Returns the first column of the sector with this name.
pub(crate) fn sector_corner(name: &str) -> Option<IVec2> {
    let (x, z) = name.strip_prefix(SECTOR_PREFIX)?.split_once(',')?;
    Some(IVec2::new(x.parse().ok()?, z.parse().ok()?).saturating_mul(IVec2::splat(SECTOR_SIDE)))
}

pub(crate) fn encode_sector(sector: &Sector) -> Vec<u8> {
    let mut bytes = Vec::new();
    for (key, entry) in sector {
        bytes.extend(key.to_le_bytes());
        bytes.extend(entry.checksum.unwrap_or_default().to_le_bytes());
        bytes.push((u8::from(entry.is_edited) * EDITED) | (u8::from(entry.has_data) * HAS_DATA));
    }
    bytes
}

pub(crate) fn decode_sector(bytes: &[u8]) -> Result<Sector, Malformed> {
    let mut bytes = Cursor(bytes);
    let mut entries = Vec::new();
    while !bytes.0.is_empty() {
        let key = i64::from_le_bytes(bytes.array()?);
        let checksum = Some(bytes.u32()?);
        let [flags] = bytes.array()?;
        if !record::KEYS.contains(&key) {
            return Err(Malformed::Has("an impossible key"));
        }
        let is_edited = flags & EDITED != 0;
        entries.push((key, Entry { checksum, is_edited, has_data: flags & HAS_DATA != 0 }));
    }
    Ok(entries.into_iter().collect())
}
