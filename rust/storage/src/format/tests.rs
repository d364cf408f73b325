//! Round trips of each format, and decoders against mutated bytes.

use std::path::Path;

use glam::IVec2;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{RngSeed, TestRunner};
use quarry_mesh::far::{LiquidSurface, ProxyBox, TEXELS, Texel, Tile, TileKey};
use quarry_terrain::{GENERATOR_VERSION, Generator, Recipe};
use quarry_voxel::simd::Level;
use quarry_voxel::{Catalog, Cell, CellBox, Chunk, ColumnSet, Damage, Liquid, ROWS, SIDE, TypeId};

use super::*;
use crate::database::load;
use crate::sqlite;
use crate::tables::Tables;

const IDS: [TypeId; 3] = [0, 1, 2];
const TILE: TileKey = TileKey { level: 2, at: IVec2::ZERO };

/// Checks a property on `cases` values. Every run sees the same values, and writes no file.
fn check<S: Strategy>(cases: u32, values: S, property: impl Fn(S::Value)) {
    let config = ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    let result = TestRunner::new(config).run(&values, |value| {
        property(value);
        Ok(())
    });
    result.unwrap_or_else(|failure| panic!("{failure}"));
}

/// A pattern of runs that repeats to fill any number of cells.
#[derive(Clone, Debug)]
struct Runs(Vec<(Cell, usize)>);

impl Runs {
    /// Generates runs of types below `types`, from single cells to longer than a chunk.
    fn any(types: TypeId) -> impl Strategy<Value = Self> {
        let cell = (any::<u8>(), 0..types).prop_map(|(density, id)| Cell::new(density, id));
        (0..18_u32)
            .prop_flat_map(move |scale| vec((cell.clone(), 1..=2_usize.pow(scale)), 1..400))
            .prop_map(Self)
    }

    fn cells(&self, count: usize) -> Vec<Cell> {
        let runs = self.0.iter().cycle();
        runs.flat_map(|&(cell, length)| std::iter::repeat_n(cell, length)).take(count).collect()
    }
}

#[derive(Clone, Debug)]
struct ChunkCase {
    runs: Runs,
    damage_stride: usize,
    strikes: Vec<f64>,
}

impl ChunkCase {
    fn any(types: TypeId) -> impl Strategy<Value = Self> {
        (Runs::any(types), 1..40_000_usize, vec(0.0..0.99, 1..16))
            .prop_map(|(runs, damage_stride, strikes)| Self { runs, damage_stride, strikes })
    }

    fn chunk(&self) -> Chunk {
        let cells = self.runs.cells(ROWS * SIDE);
        let rows = cells.as_chunks::<SIDE>().0;
        let mut chunk =
            Chunk::from_rows(|row| (rows[row].map(Cell::density), rows[row].map(Cell::type_id)));
        let damaged =
            (0..cells.len()).step_by(self.damage_stride).filter(|&at| cells[at].is_solid());
        for (at, &strike) in damaged.zip(self.strikes.iter().cycle()) {
            chunk.set_damage(at, Damage::of_strike(strike, 1));
        }
        for at in (0..cells.len()).step_by(self.damage_stride * 7).take(self.strikes.len() / 2) {
            chunk.set_data(at, Some(vec![at as u8; at % 9].into()));
        }
        if self.damage_stride.is_multiple_of(2) {
            chunk.set_liquids(|row| rows[ROWS - 1 - row].map(liquid_like));
        }
        chunk
    }
}

/// Returns a liquid that is as arbitrary as a cell.
fn liquid_like(cell: Cell) -> Liquid {
    Liquid::new(cell.type_id(), cell.density() % (Liquid::SOURCE + 1))
}

#[derive(Debug)]
struct RegionCase {
    from: IVec3,
    size: IVec3,
    runs: Runs,
}

impl RegionCase {
    fn any() -> impl Strategy<Value = Self> {
        (any::<[i32; 3]>(), [0..40, 0..40, 0..40], Runs::any(3))
            .prop_map(|(from, size, runs)| Self { from: from.into(), size: size.into(), runs })
    }

    fn cells(&self) -> Vec<Cell> {
        self.runs.cells(self.size.element_product() as usize)
    }

    fn liquid_in(&self, cell: Cell) -> Liquid {
        if self.from.x > 0 { liquid_like(cell) } else { Liquid::DRY }
    }

    fn region(&self) -> RegionData {
        let mut region = RegionData::new(self.from, self.size);
        for (at, cell) in self.cells().iter().enumerate() {
            region.set(at, &[cell.density()], &[cell.type_id()]);
            region.set_liquids(at, &[self.liquid_in(*cell)]);
        }
        for (at, cell) in self.cells().iter().enumerate().skip(3).step_by(5000) {
            region.set_data(at, [cell.density()].into());
        }
        region.names = vec!["石".into(), "a b".into()];
        region
    }
}

prop_compose! {
    fn any_texel()(
        top in any::<i16>(),
        type_id in 1..3_u16,
        y in -99..99,
        side in 1..4,
        is_foliage in any::<bool>(),
        volume in any::<u32>(),
        canopy_cover in any::<u8>(),
        canopy_height in any::<u8>(),
        liquid in proptest::option::weighted(0.03, any::<i16>()),
        bands in 0..3_i16,
    ) -> Texel {
        let band = |index| quarry_mesh::far::Band { heights: [y as i16 + 4 * index, y as i16 + 4 * index + 3], type_id };
        let cells = CellBox::sized(IVec3::new(1, y, 0), IVec3::splat(side));
        Texel {
            height: i32::from(top) * 16 + 20,
            tops: [top; 2],
            ground: type_id,
            leaves: 3 - type_id,
            canopy_cover,
            canopy_height,
            liquid: liquid.map(|y| LiquidSurface { type_id, y }),
            boxes: [ProxyBox { cells, type_id, is_foliage, volume }].into(),
            strata: (0..bands).map(band).collect(),
        }
    }
}

/// Generates tiles in which every fortieth texel is filled.
fn any_tile() -> impl Strategy<Value = Tile> {
    vec(any_texel(), (TEXELS as usize).pow(2).div_ceil(40)).prop_map(|texels| {
        let mut tile = Tile::new(TILE.level);
        tile.texels.iter_mut().step_by(40).zip(texels).for_each(|(slot, texel)| *slot = texel);
        tile
    })
}

#[derive(Clone, Debug)]
enum Change {
    Truncate,
    Insert(u8),
    HugeNumber,
    FlipBit(u8),
}

/// One change to encoded bytes.
#[derive(Debug)]
struct Mutation {
    change: Change,
    at: Index,
    /// Whether the change is within the first 64 bytes, where sizes and ids are.
    is_near_start: bool,
}

impl Mutation {
    fn any() -> impl Strategy<Value = Self> {
        let change = prop_oneof![
            1 => Just(Change::Truncate),
            1 => any::<u8>().prop_map(Change::Insert),
            1 => Just(Change::HugeNumber),
            2 => (0..8_u8).prop_map(Change::FlipBit),
        ];
        (change, any::<Index>(), any::<bool>()).prop_map(|(change, at, is_near_start)| Self {
            change,
            at,
            is_near_start,
        })
    }

    fn apply(&self, bytes: &[u8]) -> Vec<u8> {
        let mut bytes = bytes.to_vec();
        let at = self.at.index(if self.is_near_start { bytes.len().min(64) } else { bytes.len() });
        match self.change {
            Change::Truncate => bytes.truncate(at),
            Change::Insert(byte) => bytes.insert(at, byte),
            Change::HugeNumber => {
                _ = bytes.splice(at..(at + 4).min(bytes.len()), [!bytes[at], 255, 255, 127])
            }
            Change::FlipBit(bit) => bytes[at] ^= 1 << bit,
        }
        bytes
    }
}

#[test]
fn a_chunk_reads_back_under_any_numbering() {
    let cases = select(&[2, 200, TypeId::MAX][..]).prop_flat_map(|types| {
        let solid_ids = Just(Vec::from_iter(1..types));
        (
            ChunkCase::any(types),
            prop_oneof![solid_ids.clone(), solid_ids.prop_shuffle()],
            0..i64::MAX,
        )
    });
    check(120, cases, |(case, solid_ids, key)| {
        let chunk = case.chunk();
        let ids = [vec![0], solid_ids].concat();
        let mut inverse = ids.clone();
        (0..TypeId::MAX).zip(&ids).for_each(|(own, &stored)| inverse[usize::from(stored)] = own);
        let bytes = record::encode(key, &chunk, &ids);
        assert!(record::decode(key, &bytes, &inverse) == Ok(chunk));
        assert_eq!(record::decode(key ^ 1, &bytes, &inverse).err(), Some(Malformed::Checksum));
    });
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
    assert_eq!(decode(Cell::full(1), &[7, 1, 32_767, 100 << 24]), Some(vec![(7, 1), (32_767, 13)]));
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
fn a_region_reads_back() {
    check(100, RegionCase::any(), |case| {
        let region = case.region();
        let copy = RegionData::decode(&region.encode()).unwrap();
        assert_eq!((copy.from, copy.size, &copy.names), (region.from, region.size, &region.names));
        let read = copy.into_cells(case.from, &IDS);
        let data = read.data.iter().map(|(&at, data)| (at, data[0]));
        assert!(data.eq(read.densities.iter().copied().enumerate().skip(3).step_by(5000)));
        assert_eq!(read.densities, Vec::from_iter(case.cells().into_iter().map(Cell::density)));
        let liquids =
            (0..read.types.len()).map(|at| read.liquids.get(at).copied().unwrap_or_default());
        assert!(liquids.eq(case.cells().into_iter().map(|cell| case.liquid_in(cell))));
        assert_eq!(read.types, Vec::from_iter(case.cells().into_iter().map(Cell::type_id)));
    });
}

#[test]
fn a_tile_reads_back_and_only_within_the_same_bounds() {
    check(20, any_tile(), |texels| {
        let ids = [0, 2, 1];
        let record = tile::encode(TILE, CellBox::EMPTY, &texels, &ids);
        assert_eq!(tile::decode(TILE, CellBox::EMPTY, &record, &ids), Ok(texels));
        assert!(tile::decode(TILE, CellBox::world(0, 9), &record, &ids).is_err());
    });
}

#[test]
fn any_change_fails_the_checksum() {
    let cases = (ChunkCase::any(3), RegionCase::any(), vec(Mutation::any(), 50));
    check(40, cases, |(chunk, region, mutations)| {
        let chunk = record::encode(7, &chunk.chunk(), &IDS);
        let region = region.region().encode();
        for mutation in mutations {
            assert!(record::decode(7, &mutation.apply(&chunk), &IDS).is_err(), "{mutation:?}");
            assert!(RegionData::decode(&mutation.apply(&region)).is_err(), "{mutation:?}");
        }
    });
}

fn without_checksum(sealed: &[u8]) -> Vec<u8> {
    sealed[..sealed.len() - 4].to_vec()
}

/// Checks that a decoder of [`decode_anything`] accepts each body, never panics on a mutation
/// of it, and refuses over half of those mutations.
fn check_mutations(decoder: u8, bodies: impl Strategy<Value = Vec<u8>>) {
    let refused = std::cell::Cell::new(0);
    let accepts = |body: &[u8]| decode_anything(&[&[decoder], body].concat());
    check(30, (bodies, vec(Mutation::any(), 60)), |(body, mutations)| {
        assert!(accepts(&body));
        for mutation in mutations.iter().filter(|_| !body.is_empty()) {
            refused.update(|count| count + u32::from(!accepts(&mutation.apply(&body))));
        }
    });
    assert!(refused.get() > 900, "decoder {decoder} refused only {}", refused.get());
}

fn default_header() -> Header {
    let bounds = CellBox::world(-96, 160);
    Header::of(
        &Generator::new(&Recipe::default(), &Catalog::default(), 1, bounds, Level::new()).unwrap(),
    )
}

fn header_parts(header: &Header) -> Vec<Part> {
    [header.encode_origin().unwrap(), vec![header.encode_state().unwrap()]].concat()
}

#[test]
fn changes_behind_a_good_checksum_are_refused_or_read_and_never_panic() {
    let chunks = ChunkCase::any(3).prop_map(|case| record::encode(0, &case.chunk(), &IDS));
    let regions = RegionCase::any().prop_map(|case| case.region().encode());
    let tiles = any_tile().prop_map(|texels| tile::encode(TILE, CellBox::EMPTY, &texels, &IDS));
    let parts = header_parts(&default_header());
    let header = Vec::from_iter(parts.iter().map(|part| part.body.clone())).join(&0);
    check_mutations(0, chunks.prop_map(|bytes| without_checksum(&bytes)));
    check_mutations(1, regions.prop_map(|bytes| without_checksum(&bytes)));
    check_mutations(2, Just(header));
    check_mutations(3, tiles.prop_map(|bytes| without_checksum(&bytes)));
}

#[test]
fn manifests_sectors_and_columns_read_back_and_never_panic_when_changed() {
    let places = vec(([-8_000_000..8_000_000, -99..99], any::<u32>()), 1..50);
    check(60, (places, vec(Mutation::any(), 60)), |(places, mutations)| {
        let entry = |&([x, z], sum): &([i32; 2], u32)| {
            let entry = manifest::Entry { checksum: Some(sum), is_edited: x > 0, has_data: z > 0 };
            (record::key(IVec3::new(x, z, z)), entry)
        };
        let sector = manifest::Sector::from_iter(places.iter().map(entry));
        let parts = sector.keys().map(|&key| (manifest::sector_name(key), key as u32)).collect();
        let listing = manifest::Manifest { saved_at: places[0].1.into(), parts };
        let land = ColumnSet::from_iter(places.iter().map(|it| IVec2::from(it.0)));
        let bodies = [
            without_checksum(&listing.encode(&[])),
            manifest::encode_sector(&sector),
            columns::encode(&land),
        ];
        assert_eq!(manifest::Manifest::decode(&[1], &listing.encode(&[1])).as_ref(), Ok(&listing));
        assert_eq!(
            manifest::Manifest::decode(&[2], &listing.encode(&[1])),
            Err(Malformed::Checksum)
        );
        assert_eq!(manifest::decode_sector(&bodies[1]), Ok(sector));
        assert_eq!(columns::decode(&bodies[2]), Ok(land));
        for (decoder, body) in (4..).zip(bodies) {
            assert!(!decode_anything(&[&[decoder], &body[1..]].concat()) || decoder == 4);
            for mutation in &mutations {
                decode_anything(&[vec![decoder], mutation.apply(&body)].concat());
            }
        }
    });
}

#[test]
fn a_released_header_is_written_back_byte_for_byte() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/format_1.quarry");
    let mut tables = Tables::new(sqlite::open_alone(&path).unwrap(), 1);
    let header = tables.read(load::header).unwrap();
    assert_eq!(header.blueprint.generator_version, 1);
    for part in header_parts(&header) {
        assert_eq!(
            tables.read(|it| it.part(&part.name)).unwrap(),
            Some(part.body),
            "{}",
            part.name
        );
    }
}

#[test]
fn a_header_stores_its_blueprints_generator_version() {
    let read_back = |version| {
        let mut header = default_header();
        header.blueprint.generator_version = version;
        let parts = header_parts(&header);
        assert!(parts[0].body.starts_with(format!("{{\"generator\":{version},").as_bytes()));
        let find =
            |name: &str| Ok(parts.iter().find(|part| part.name == name).unwrap().body.clone());
        Header::decode(find).map(|header| header.blueprint.generator_version)
    };
    let newer = GENERATOR_VERSION + 1;
    assert_eq!(read_back(0), Ok(1));
    assert_eq!(read_back(1), Ok(1));
    assert_eq!(read_back(newer), Err(Malformed::Newer("generator", newer, GENERATOR_VERSION)));
}
