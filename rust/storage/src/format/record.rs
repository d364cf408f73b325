//! One chunk in a world file: its key, and its record.

use std::ops::RangeInclusive;

use glam::IVec3;
use quarry_voxel::{CHUNK, Cell, Chunk, HORIZONTAL_LIMIT, ROWS, SIDE, TypeId, VERTICAL_LIMIT};

use super::manifest::Entry;
use super::planes::{EncodedPlanes, Planes, translated_liquid};
use super::wire::{self, Cursor, Malformed};

const CELLS: usize = ROWS * SIDE;
const MIDDLE: IVec3 =
    IVec3::new(HORIZONTAL_LIMIT / CHUNK, VERTICAL_LIMIT / CHUNK, HORIZONTAL_LIMIT / CHUNK);

/// Every key that [`key`] can return is in this range.
pub(crate) const KEYS: RangeInclusive<i64> = 0..=(1 << 60) - 1;

/// An encoded chunk, ready to be stored.
#[derive(Clone)]
pub struct ChunkRecord {
    pub(crate) key: i64,
    pub(crate) bytes: Vec<u8>,
    pub(crate) entry: Entry,
}

/// Returns the database key of a chunk within the world limits. A column's keys are consecutive.
pub(crate) fn key(chunk: IVec3) -> i64 {
    let place = (chunk + MIDDLE).as_i64vec3();
    place.z << 36 | place.x << 12 | place.y
}

/// Returns the chunk coordinate for a database key.
pub(crate) fn chunk_at(key: i64) -> IVec3 {
    IVec3::new((key >> 12 & 0xff_ffff) as i32, (key & 0xfff) as i32, (key >> 36 & 0xff_ffff) as i32)
        - MIDDLE
}

/// Encodes a chunk's record, storing each type as `ids[type]`.
pub(crate) fn encode(key: i64, chunk: &Chunk, ids: &[TypeId]) -> Vec<u8> {
    let mut record = Vec::new();
    let is_plain = chunk.damaged().next().is_none()
        && !chunk.has_data()
        && !chunk.has_orientations()
        && !chunk.has_liquid();
    if let Some(cell) = chunk.uniform().filter(|_| is_plain) {
        Planes::encode_uniform(
            CELLS,
            cell.density(),
            ids[usize::from(cell.type_id())],
            &mut record,
        );
    } else {
        let mut planes = Planes::new(CELLS);
        if is_identity(ids) {
            (0..ROWS).for_each(|row| planes.set_bytes(row * SIDE, chunk.row_bytes(row)));
        } else {
            for row in 0..ROWS {
                planes.set(row * SIDE, &chunk.densities(row), &translated(chunk.types(row), ids));
            }
        }
        if chunk.has_orientations() {
            (0..ROWS).for_each(|row| planes.set_orientations(row * SIDE, chunk.orientations(row)));
        }
        for row in (0..ROWS).filter(|&row| !chunk.is_row_dry(row)) {
            planes
                .set_liquids(row * SIDE, &chunk.liquids(row).map(|it| translated_liquid(it, ids)));
        }
        planes.damage.extend(chunk.damaged());
        planes.data.extend(chunk.data().map(|(at, data)| (at, data.clone())));
        planes.encode(&mut record);
    }
    wire::seal(&key.to_le_bytes(), record)
}

/// Decodes a chunk's record, reading each stored type as `ids[type]`.
pub(crate) fn decode(key: i64, record: &[u8], ids: &[TypeId]) -> Result<Chunk, Malformed> {
    let body = wire::unseal(&key.to_le_bytes(), record)?;
    let stored = EncodedPlanes::find(Cursor(body), CELLS, ids.len() - 1)?;
    if let Some((density, type_id)) = stored.uniform() {
        return Ok(Chunk::filled(Cell::new(density, ids[usize::from(type_id)])));
    }
    let planes = stored.unpack()?;
    let keeps_ids = is_identity(ids);
    let mut chunk = Chunk::from_rows(|row| {
        let (densities, types) = planes.get(row * SIDE);
        (densities, if keeps_ids { types } else { translated(types, ids) })
    });
    if !planes.orientations.is_empty() {
        chunk.set_orientations(|row| planes.orientations.as_chunks().0[row]);
    }
    if !planes.liquids.is_empty() {
        chunk.set_liquids(|row| {
            planes.liquids.as_chunks().0[row].map(|it| translated_liquid(it, ids))
        });
    }
    planes.damage.into_iter().for_each(|(at, damage)| chunk.set_damage(at, damage));
    planes.data.into_iter().for_each(|(at, data)| chunk.set_data(at, Some(data)));
    Ok(chunk)
}

/// Returns whether a record's checksum is valid.
pub(crate) fn is_intact(key: i64, record: &[u8]) -> bool {
    wire::unseal(&key.to_le_bytes(), record).is_ok()
}

fn is_identity(ids: &[TypeId]) -> bool {
    ids.iter().enumerate().all(|(old, &new)| old == usize::from(new))
}

fn translated(types: [TypeId; SIDE], ids: &[TypeId]) -> [TypeId; SIDE] {
    types.map(|id| ids[usize::from(id)])
}
