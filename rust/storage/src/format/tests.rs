//! Round trips, and decoders against mutated bytes.

use fastrand::Rng;
use quarry_mesh::far::{ProxyBox, Texel, Tile};
use quarry_terrain::{Generator, Recipe};
use quarry_voxel::simd::Level;
use quarry_voxel::{Catalog, Cell, CellBox, Chunk, Damage, ROWS, SIDE, TypeId};

use super::*;
use quarry_mesh::far::TileKey;

/// Runs of any length, of types below `types`.
fn any_cells(random: &mut Rng, count: usize, types: TypeId) -> Vec<Cell> {
    let (longest, mut cells) = (1 << random.u32(..18), Vec::new());
    while cells.len() < count {
        let cell = Cell::new(random.u8(..), random.u16(..types));
        cells.resize(cells.len() + random.usize(1..=longest), cell);
    }
    cells.truncate(count);
    cells
}

fn any_chunk(random: &mut Rng, types: TypeId) -> Chunk {
    let cells = any_cells(random, ROWS * SIDE, types);
    let rows = cells.as_chunks::<SIDE>().0;
    let mut chunk =
        Chunk::from_rows(|row| (rows[row].map(Cell::density), rows[row].map(Cell::type_id)));
    for at in (0..cells.len()).step_by(random.usize(1..40_000)).filter(|&at| cells[at].is_solid()) {
        chunk.set_damage(at, Damage::of_strike(random.f64() * 0.99, 1));
    }
    chunk
}

fn any_excerpt(random: &mut Rng) -> (RegionData, Vec<Cell>) {
    let size = IVec3::new(random.i32(0..40), random.i32(0..40), random.i32(0..40));
    let mut excerpt = RegionData::new(IVec3::new(random.i32(..), -1, random.i32(..)), size);
    let cells = any_cells(random, size.element_product() as usize, 3);
    for (at, cell) in cells.iter().enumerate() {
        excerpt.set(at, &[cell.density()], &[cell.type_id()]);
    }
    excerpt.names = vec!["石".into(), "a b".into()];
    (excerpt, cells)
}

#[test]
fn a_chunk_reads_back_under_any_numbering() {
    let mut random = Rng::with_seed(1);
    for _ in 0..120 {
        let types = [2, 200, TypeId::MAX][random.usize(..3)];
        let (chunk, key, mut ids) = (any_chunk(&mut random, types), random.i64(0..), vec![]);
        ids.extend(0..types);
        if random.bool() {
            random.shuffle(&mut ids[1..]);
        }
        let mut back = ids.clone();
        (0..types).zip(&ids).for_each(|(own, &stored)| back[usize::from(stored)] = own);
        let bytes = record::encode(key, &chunk, &ids);
        assert!(record::decode(key, &bytes, &back) == Ok(chunk));
        assert_eq!(record::decode(key ^ 1, &bytes, &back).err(), Some(Malformed::Checksum));
    }
}

#[test]
fn a_uniform_chunk_is_the_tiny_record_that_the_format_describes() {
    let body = |cell| record::encode(0, &Chunk::filled(cell), &[0, 1, 2]);
    assert_eq!(body(Cell::EMPTY), crc32fast::hash(&[0; 8]).to_le_bytes());
    let runs = |id, value| [id, 0, 5, 0, 0, 0, 0, 128, 0, 0, value];
    assert_eq!(
        body(Cell::full(2)).split_last_chunk::<4>().unwrap().0,
        [runs(0, 255), runs(1, 2)].concat()
    );
}

#[test]
fn damage_is_the_pairs_that_the_format_describes() {
    let decode = |cell, pairs: &[u32]| {
        let mut body = record::encode(0, &Chunk::filled(cell), &[0, 1]);
        body.truncate(body.len() - 4);
        body.extend([3, 2]);
        wire::put_counted(&mut body, &Vec::from_iter(pairs.iter().flat_map(|it| it.to_le_bytes())));
        let chunk = record::decode(0, &wire::seal(&[0; 8], body), &[0, 1]).ok()?;
        Some(Vec::from_iter(chunk.damaged().map(|(at, damage)| (at, damage.stage()))))
    };
    assert_eq!(decode(Cell::full(1), &[7, 1, 32_767, 100 << 24]), Some(vec![(7, 1), (32_767, 4)]));
    assert_eq!(decode(Cell::EMPTY, &[7, 1]), None);
    for pairs in [&[7][..], &[7, 0], &[7, 127 << 24], &[32_768, 1], &[7, 1, 7, 1], &[8, 1, 7, 1]] {
        assert_eq!(decode(Cell::full(1), pairs), None, "{pairs:?}");
    }
}

#[test]
fn keys_differ_and_are_not_negative_up_to_the_limits() {
    let all = CellBox::world(-32_768, 32_768).chunks();
    let ends = |axis: usize| [all.min[axis], -1, 0, all.max[axis] - 1];
    let places = CellBox::sized(IVec3::ZERO, IVec3::splat(4)).iter().map(|at| at.as_usizevec3());
    let keys =
        places.map(|at| record::key(IVec3::new(ends(0)[at.x], ends(1)[at.y], ends(2)[at.z])));
    assert_eq!(keys.filter(|&key| key >= 0).collect::<std::collections::BTreeSet<_>>().len(), 64);
}

#[test]
fn an_excerpt_reads_back() {
    let mut random = Rng::with_seed(2);
    for _ in 0..100 {
        let (excerpt, cells) = any_excerpt(&mut random);
        let copy = RegionData::decode(&excerpt.encode()).unwrap();
        assert_eq!(
            (copy.from, copy.size, &copy.names),
            (excerpt.from, excerpt.size, &excerpt.names)
        );
        assert!(cells.iter().enumerate().all(|(at, &cell)| copy.get(at, &[0, 1, 2]).0 == cell));
    }
}

fn mutate(random: &mut Rng, bytes: &[u8]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    // Sizes and ids are near the start.
    let reach = if random.bool() { bytes.len() } else { bytes.len().min(64) };
    let at = random.usize(..reach);
    match random.u8(..5) {
        0 => bytes.truncate(at),
        1 => bytes.insert(at, random.u8(..)),
        2 => _ = bytes.splice(at..(at + 4).min(bytes.len()), [!bytes[at], 255, 255, 127]),
        _ => bytes[at] ^= 1 << random.u8(..8),
    }
    bytes
}

const TILE: (TileKey, CellBox) = (TileKey { level: 2, at: glam::IVec2::ZERO }, CellBox::EMPTY);

fn any_tile(random: &mut Rng) -> Tile {
    let mut tile = Tile::new(2);
    for texel in tile.texels.iter_mut().step_by(40) {
        let (top, type_id) = (random.i16(..), random.u16(1..3));
        let cells =
            CellBox::sized(IVec3::new(1, random.i32(-99..99), 0), IVec3::splat(random.i32(1..4)));
        let boxes =
            [ProxyBox { cells, type_id, is_foliage: random.bool(), volume: random.u32(..) }].into();
        let (height, canopy_cover, canopy_height) =
            (i32::from(top) * 16 + 20, random.u8(..), random.u8(..));
        *texel = Texel {
            height,
            tops: [top; 2],
            ground: type_id,
            leaves: 3 - type_id,
            canopy_cover,
            canopy_height,
            boxes,
        };
    }
    tile
}

#[test]
fn a_tile_comes_back_as_it_was_and_only_in_its_own_place() {
    let (texels, ids) = (any_tile(&mut Rng::with_seed(2)), [0, 2, 1]);
    let record = tile::encode(TILE, &texels, &ids);
    assert_eq!(tile::decode(TILE, &record, &ids), Ok(texels));
    assert!(tile::decode((TILE.0, CellBox::world(0, 9)), &record, &ids).is_err());
}

#[test]
fn any_change_fails_the_checksum() {
    let mut random = Rng::with_seed(3);
    for _ in 0..40 {
        let chunk = record::encode(7, &any_chunk(&mut random, 3), &[0, 1, 2]);
        let excerpt = any_excerpt(&mut random).0.encode();
        for _ in 0..50 {
            assert!(record::decode(7, &mutate(&mut random, &chunk), &[0, 1, 2]).is_err());
            assert!(RegionData::decode(&mutate(&mut random, &excerpt)).is_err());
        }
    }
}

#[test]
fn changes_behind_a_good_checksum_are_refused_or_read_and_never_panic() {
    let mut random = Rng::with_seed(4);
    let (catalog, bounds) = (Catalog::default(), CellBox::world(-96, 160));
    let header =
        Header::of(&Generator::new(&Recipe::default(), &catalog, 1, bounds, Level::new()).unwrap());
    let body = |sealed: &[u8]| sealed[..sealed.len() - 4].to_vec();
    let parts = [header.encode_origin().unwrap().remove(0), header.encode_state().unwrap()];
    let mut refused = [0; 4];
    for round in 0..120 {
        let sample = match round % 4 {
            0 => body(&record::encode(0, &any_chunk(&mut random, 3), &[0, 1, 2])),
            1 => body(&any_excerpt(&mut random).0.encode()),
            3 => body(&tile::encode(TILE, &any_tile(&mut random), &[0, 1, 2])),
            _ => parts.each_ref().map(|(_, part)| body(part)).join(&0),
        };
        let decode = |bytes: &[u8]| decode_anything(&[&[round], bytes].concat());
        assert!(decode(&sample));
        for _ in (0..60).filter(|_| !sample.is_empty()) {
            refused[usize::from(round % 4)] += u32::from(!decode(&mutate(&mut random, &sample)));
        }
    }
    assert!(refused.iter().all(|&count| count > 900), "{refused:?}");
}
