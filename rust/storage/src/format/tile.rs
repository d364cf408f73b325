//! One far tile in a world file: its key, its version and its record.

use glam::{IVec3, Vec3Swizzles};
use quarry_mesh::far::{
    Band, HEIGHT_STEPS, LiquidSurface, MAX_BANDS, MAX_PROXY_BOXES, ProxyBox, TEXELS, Texel, Tile,
    TileKey,
};
use quarry_terrain::{Generator, Script};
use quarry_voxel::{BlockTable, CHUNK, Catalog, CellBox, LodClass, TypeId, VERTICAL_LIMIT};

use super::wire::{self, Malformed};

/// The far tile format's version. Raise it for any change to downsampling, to merging tiles or to
/// the record that makes stored tiles wrong.
const VERSION: i64 = 1;
const TYPE_COUNT_SHIFT: u32 = 40;
const TEXEL_FIELDS: usize = 8;
const BOX_FIELDS: usize = 9;
const BAND_FIELDS: usize = 3;
const LIQUID_FIELDS: usize = 2;
const COUNT: usize = (TEXELS * TEXELS) as usize;
const MAX_BYTES: usize = 4
    * COUNT
    * (TEXEL_FIELDS
        + LIQUID_FIELDS
        + 2 * MAX_PROXY_BOXES * BOX_FIELDS
        + 1
        + MAX_BANDS * BAND_FIELDS);

/// Returns the database key of a tile.
pub(crate) fn key(tile: TileKey) -> i64 {
    let place = (tile.at + (1 << 23)).as_i64vec2();
    i64::from(tile.level) << 48 | place.y << 24 | place.x
}

/// Returns the database keys of the tiles that cover a chunk.
pub(crate) fn keys_over(chunk: IVec3) -> impl Iterator<Item = i64> {
    TileKey::all_over(chunk.xz() * CHUNK).map(key)
}

/// Returns the bits of a version that say how many types its file had. Format 1 left them zero.
pub(crate) fn type_count_bits(count: usize) -> i64 {
    (count as i64) << TYPE_COUNT_SHIFT
}

/// The versions that a file's tiles have if they are valid for one world.
///
/// A version covers all that a tile depends on besides its cells: [`VERSION`], the recipe, the
/// settings of scripts, and which types are not ground. Only the types that the file had when the
/// tile was stored count, so adding one keeps every tile.
pub(crate) struct TileVersions {
    type_count: usize,
    /// The name, class and stored id of each type that is not ground, in order of name.
    classes: Vec<(String, u8, usize)>,
    recipe: Vec<u8>,
}

impl TileVersions {
    /// `ids` maps the file's `stored` types to the generator's.
    pub(crate) fn new(generator: &Generator, stored: &Catalog, ids: &[TypeId]) -> Self {
        let blocks = BlockTable::of(generator.catalog());
        let types = (1..).zip(stored.types());
        let classes =
            types.map(|(id, info)| (info.name.clone(), blocks.lod_class(ids[id]) as u8, id));
        let mut classes = Vec::from_iter(classes.filter(|it| it.1 != LodClass::Ground as u8));
        classes.sort_unstable();
        let blueprint = generator.blueprint();
        let upgrades = (blueprint.upgrades > 0).then_some(blueprint.upgrades.into());
        let settings =
            |it: &Script| if it.traits.affects_distant_terrain { it.settings } else { 0 };
        let numbers = blueprint.scripts().map(settings).chain(upgrades);
        let recipe = numbers.flat_map(u64::to_le_bytes).collect();
        Self { type_count: stored.types().len(), classes, recipe }
    }

    /// Returns the version for a tile that is stored now.
    pub(crate) fn current(&self) -> i64 {
        self.with_type_count(self.type_count)
    }

    pub(crate) fn accepts(&self, version: i64) -> bool {
        version == self.with_type_count((version >> TYPE_COUNT_SHIFT & 0xffff) as usize)
    }

    fn with_type_count(&self, count: usize) -> i64 {
        let mut hasher = crc32fast::Hasher::new();
        for (name, class, _) in self.classes.iter().filter(|(.., id)| *id <= count) {
            hasher.update(name.as_bytes());
            hasher.update(&[0, *class]);
        }
        hasher.update(&self.recipe);
        type_count_bits(count) | VERSION << 32 | i64::from(hasher.finalize())
    }
}

/// Returns the checksum label of a tile. It includes the clipped box, so that moving the world's
/// edge invalidates the tiles on it.
fn label(tile: TileKey, world: CellBox) -> Vec<u8> {
    let cells = tile.cells(world);
    let numbers =
        [i32::from(tile.level)].into_iter().chain(cells.min.to_array()).chain(cells.max.to_array());
    numbers.flat_map(i32::to_le_bytes).collect()
}

/// Encodes a tile's record, storing each type as `ids[type]`.
pub fn encode(key: TileKey, world: CellBox, tile: &Tile, ids: &[TypeId]) -> Vec<u8> {
    let id = |type_id: TypeId| i32::from(ids[usize::from(type_id)]);
    let texels = tile.texels.iter().map(|texel| {
        let Texel {
            height,
            tops: [low, high],
            ground,
            leaves,
            canopy_cover,
            canopy_height,
            ref boxes,
            ..
        } = *texel;
        [
            height,
            low.into(),
            high.into(),
            id(ground),
            id(leaves),
            canopy_cover.into(),
            canopy_height.into(),
            boxes.len() as i32,
        ]
    });
    let boxes = tile.texels.iter().flat_map(|texel| &texel.boxes).map(|proxy| {
        let from = proxy.cells.min;
        let size = proxy.cells.size();
        [
            from.x,
            from.y,
            from.z,
            size.x,
            size.y,
            size.z,
            id(proxy.type_id),
            proxy.is_foliage.into(),
            proxy.volume as i32,
        ]
    });
    let mut bytes = Vec::new();
    put_fields(&Vec::from_iter(texels), &mut bytes);
    put_fields(&Vec::from_iter(boxes), &mut bytes);
    let bands = tile.texels.iter().flat_map(|texel| &texel.strata);
    let bands = Vec::from_iter(
        bands.map(|it| [it.heights[0].into(), it.heights[1].into(), id(it.type_id)]),
    );
    if !bands.is_empty() || tile.texels.iter().any(|texel| texel.liquid.is_some()) {
        let liquid = |it: LiquidSurface| [id(it.type_id), it.y.into()];
        let liquids =
            tile.texels.iter().map(|texel| texel.liquid.map_or([0; LIQUID_FIELDS], liquid));
        put_fields(&Vec::from_iter(liquids), &mut bytes);
    }
    if !bands.is_empty() {
        put_fields(
            &Vec::from_iter(tile.texels.iter().map(|it| [it.strata.len() as i32])),
            &mut bytes,
        );
        put_fields(&bands, &mut bytes);
    }
    let mut record = wire::seal(&label(key, world), super::planes::compress(&bytes));
    // A save holds hundreds of these, each with room for its uncompressed bytes.
    record.shrink_to_fit();
    record
}

/// Appends items field by field (every first field, then every second), which compresses far
/// better.
fn put_fields<const N: usize>(items: &[[i32; N]], out: &mut Vec<u8>) {
    (0..N).for_each(|field| items.iter().for_each(|item| out.extend(item[field].to_le_bytes())));
}

fn fields<const N: usize>(words: &[[u8; 4]]) -> impl Iterator<Item = [i32; N]> {
    let count = words.len() / N;
    (0..count)
        .map(move |at| std::array::from_fn(|field| i32::from_le_bytes(words[field * count + at])))
}

/// Decodes a tile's record, reading each stored type as `ids[type]`.
pub fn decode(
    key: TileKey,
    world: CellBox,
    record: &[u8],
    ids: &[TypeId],
) -> Result<Tile, Malformed> {
    let body = wire::unseal(&label(key, world), record)?;
    unpack(key.level, body, ids).ok_or(Malformed::Has("texels that cannot be"))
}

pub(super) fn unpack(level: u8, body: &[u8], ids: &[TypeId]) -> Option<Tile> {
    let bytes = zstd::bulk::decompress(body, MAX_BYTES).ok()?;
    let (texels, rest) = bytes.as_chunks().0.split_at_checked(COUNT * TEXEL_FIELDS)?;
    let box_count: usize =
        fields::<TEXEL_FIELDS>(texels).map(|[.., count]| count as u8 as usize).sum();
    let (boxes, rest) = rest.split_at_checked(box_count * BOX_FIELDS)?;
    // A record may end before its liquids, or before its strata.
    let (liquids, rest) = rest.split_at_checked(COUNT * LIQUID_FIELDS).unwrap_or_default();
    let (band_counts, bands) = rest.split_at_checked(COUNT).unwrap_or_default();
    let mut band_counts = fields::<1>(band_counts);
    let mut liquids = fields::<LIQUID_FIELDS>(liquids);
    let id = |number: i32| ids.get(usize::try_from(number).ok()?).copied();
    let limits =
        CellBox::new(IVec3::Y * -VERTICAL_LIMIT, IVec3::splat(1 << level).with_y(VERTICAL_LIMIT));
    let mut boxes = fields::<BOX_FIELDS>(boxes).map(
        |[x, y, z, across, up, along, type_id, foliage, volume]| {
            let cells = CellBox::sized(IVec3::new(x, y, z), IVec3::new(across, up, along));
            let proxy = ProxyBox {
                cells,
                type_id: id(type_id)?,
                is_foliage: foliage != 0,
                volume: volume as u32,
            };
            (!cells.is_empty() && cells.intersection(limits) == cells).then_some(proxy)
        },
    );
    let mut bands = fields::<BAND_FIELDS>(bands).map(|[bottom, top, type_id]| {
        Some(Band {
            heights: [bottom.try_into().ok()?, top.try_into().ok()?],
            type_id: id(type_id)?,
        })
    });
    let texel = |numbers: [i32; TEXEL_FIELDS]| {
        let [height, low, high, ground, leaves, canopy_cover, canopy_height, count] = numbers;
        let [band_count] = band_counts.next().unwrap_or_default();
        let band_count = usize::try_from(band_count).ok().filter(|&count| count <= MAX_BANDS)?;
        let count = usize::try_from(count).ok().filter(|&count| count <= 2 * MAX_PROXY_BOXES)?;
        let texel = Texel {
            height,
            tops: [low.try_into().ok()?, high.try_into().ok()?],
            ground: id(ground)?,
            leaves: id(leaves)?,
            canopy_cover: canopy_cover.try_into().ok()?,
            canopy_height: canopy_height.try_into().ok()?,
            liquid: match liquids.next().filter(|&[type_id, _]| type_id != 0) {
                Some([type_id, y]) => {
                    Some(LiquidSurface { type_id: id(type_id)?, y: y.try_into().ok()? })
                }
                None => None,
            },
            boxes: (0..count).map(|_| boxes.next()?).collect::<Option<_>>()?,
            strata: (0..band_count).map(|_| bands.next()?).collect::<Option<_>>()?,
        };
        (low <= high && (low..=high + 2).contains(&height.div_euclid(HEIGHT_STEPS)))
            .then_some(texel)
    };
    Some(Tile { level, across: TEXELS, texels: fields(texels).map(texel).collect::<Option<_>>()? })
}
