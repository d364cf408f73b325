//! A world file's header: a few named parts that describe its world.

use glam::{IVec2, IVec3, Vec3Swizzles};
use quarry_terrain::{Blueprint, GENERATOR_VERSION, Generator, OldLand, Raster, Stage};
use quarry_voxel::simd::Level;
use quarry_voxel::{Catalog, CellBox, HORIZONTAL_LIMIT, Kind, TypeInfo, VERTICAL_LIMIT};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::wire::Malformed;
use super::{Part, columns, raster};

/// The limit on a JSON part, since parsing takes many times the memory of the text.
const MAX_JSON_BYTES: usize = 16 << 20;

/// The prefix of the parts of land that keeps an earlier blueprint.
pub(crate) const OLD_LAND_PREFIX: &str = "old_land/";
pub(crate) const HEIGHT_MAP_PREFIX: &str = "height_map/";
pub(crate) const IMAGE_PREFIX: &str = "image/";

/// Returns the body of the part with a name.
type ReadPart<'a> = &'a mut dyn FnMut(&str) -> Result<Vec<u8>, Malformed>;

/// A stored world's definition: how to generate the chunks that its file lacks, and how to read
/// those that it has.
#[derive(Clone, Debug)]
pub struct Header {
    /// The generator's input. Script stages have names, but no scripts.
    pub blueprint: Blueprint,
    /// The cells of the world.
    pub bounds: CellBox,
    /// The types that records can contain. The list only ever grows, so their ids are stable.
    pub types: Catalog,
}

/// The header part that holds a blueprint.
#[derive(Serialize, Deserialize)]
struct Origin<B> {
    generator: u32,
    blueprint: B,
    /// The stages whose height maps have parts of their own.
    height_maps: Vec<usize>,
    #[serde(default, skip_serializing_if = "is_zero")]
    upgrades: u32,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    own_upgrade: bool,
    /// How many earlier blueprints have parts of their own.
    #[serde(default, skip_serializing_if = "is_zero")]
    old_land: u32,
}

fn is_zero(number: &u32) -> bool {
    *number == 0
}

/// The header part with the bounds and the types.
#[derive(Serialize, Deserialize)]
struct State {
    from: [i32; 3],
    to: [i32; 3],
    types: Vec<Type>,
}

#[derive(Serialize, Deserialize)]
struct Type {
    name: String,
    construction: bool,
}

impl Header {
    /// Returns the header of the world that a generator makes.
    pub fn of(generator: &Generator) -> Self {
        let blueprint = generator.blueprint().clone();
        let types = generator.catalog().clone();
        Self { blueprint, bounds: generator.bounds(), types }
    }

    /// Encodes the header as the named parts that a file would hold.
    pub fn to_parts(&self) -> Result<Vec<(String, Vec<u8>)>, Malformed> {
        let parts = self.encode_origin()?.into_iter().chain([self.encode_state()?]);
        Ok(parts.map(|part| (part.name, part.body)).collect())
    }

    /// Decodes and checks what [`Self::to_parts`] gave.
    pub fn from_parts(parts: &[(String, Vec<u8>)]) -> Result<Self, Malformed> {
        Self::decode(|name| {
            parts.iter().find(|it| it.0 == name).map(|it| it.1.clone()).ok_or(Malformed::Missing)
        })
    }

    /// Returns whether the world has been upgraded since it had an `earlier` header.
    pub(crate) fn is_upgrade_of(&self, earlier: &Self) -> bool {
        let rank = |it: &Self| it.blueprint.has_own_upgrade.then_some(it.blueprint.upgrades);
        rank(self) > rank(earlier)
    }

    /// Encodes the parts that only an upgrade changes: the blueprints, their maps and their land.
    pub(crate) fn encode_origin(&self) -> Result<Vec<Part>, Malformed> {
        let mut parts = encode_blueprint(&self.blueprint, "")?;
        for (index, land) in self.blueprint.old_land.iter().enumerate() {
            let prefix = format!("{OLD_LAND_PREFIX}{index}/");
            parts.extend(encode_blueprint(&land.blueprint, &prefix)?);
            parts.push(Part::new(prefix + "columns", columns::encode(&land.columns)));
        }
        Ok(parts)
    }

    /// Encodes the part with the bounds and the types.
    pub(crate) fn encode_state(&self) -> Result<Part, Malformed> {
        let stored = |info: &TypeInfo| Type {
            name: info.name.clone(),
            construction: info.kind == Kind::Construction,
        };
        let from = self.bounds.min.into();
        let to = self.bounds.max.into();
        json_part(
            "state",
            &State { from, to, types: self.types.types().iter().map(stored).collect() },
        )
    }

    /// Reads the parts that `part` gives by name, and checks that a world can be made from them.
    pub(crate) fn decode(
        mut part: impl FnMut(&str) -> Result<Vec<u8>, Malformed>,
    ) -> Result<Self, Malformed> {
        let (mut blueprint, old_land) = decode_blueprint(&mut part, "")?;
        let state: State = parse(&part("state")?)?;
        for index in 0..old_land {
            let prefix = format!("{OLD_LAND_PREFIX}{index}/");
            let (old, _) = decode_blueprint(&mut part, &prefix)?;
            let columns = columns::decode(&part(&(prefix + "columns"))?)?.into();
            blueprint.old_land.push(OldLand { blueprint: old, columns });
        }
        let bounds = state.bounds()?;
        let info = |Type { name, construction }| {
            let kind = if construction { Kind::Construction } else { Kind::Terrain };
            TypeInfo { name, kind, ..TypeInfo::default() }
        };
        let types = Catalog::new(state.types.into_iter().map(info).collect()).map_err(invalid)?;
        let trial = blueprint.clone().with_scripts(&[]);
        Generator::from_blueprint(trial, &types, bounds, Level::new()).map_err(invalid)?;
        Ok(Self { blueprint, bounds, types })
    }
}

impl State {
    fn bounds(&self) -> Result<CellBox, Malformed> {
        let bounds = CellBox { min: IVec3::from(self.from), max: IVec3::from(self.to) };
        let limits = CellBox::world(-VERTICAL_LIMIT, VERTICAL_LIMIT);
        let is_valid = !bounds.is_empty() && bounds.intersection(limits) == bounds;
        if is_valid { Ok(bounds) } else { Err(Malformed::Has("impossible bounds")) }
    }
}

/// Reads only a world's seed, and its size in x and z where 0 is unbounded.
pub(crate) fn decode_seed_and_size(part: ReadPart) -> Result<(u64, IVec2), Malformed> {
    #[derive(Deserialize)]
    struct Seed {
        seed: u64,
    }
    let seed = parse::<Origin<Seed>>(&part("origin")?)?.blueprint.seed;
    let bounds = parse::<State>(&part("state")?)?.bounds()?;
    Ok((seed, bounds.size().xz() % (2 * HORIZONTAL_LIMIT)))
}

/// Encodes a blueprint's origin, and then its height maps and images, with a prefix on their names.
fn encode_blueprint(blueprint: &Blueprint, prefix: &str) -> Result<Vec<Part>, Malformed> {
    let mut blueprint = blueprint.clone();
    let mut height_maps = vec![];
    let mut parts = vec![];
    for (index, stage) in blueprint.recipe.stages.iter_mut().enumerate() {
        if let Some(map) = height_map(stage).and_then(Option::take) {
            parts.push(Part::new(
                format!("{prefix}{HEIGHT_MAP_PREFIX}{index}"),
                raster::encode(&map),
            ));
            height_maps.push(index);
        }
        for (number, image) in stage.images_mut().into_iter().enumerate() {
            let name = format!("{prefix}{IMAGE_PREFIX}{index}/{number}");
            parts.push(Part::new(name, raster::encode(&std::mem::take(image))));
        }
    }
    let origin = Origin {
        generator: blueprint.generator_version,
        upgrades: blueprint.upgrades,
        own_upgrade: blueprint.has_own_upgrade,
        old_land: blueprint.old_land.len() as u32,
        blueprint,
        height_maps,
    };
    parts.insert(0, json_part(&format!("{prefix}origin"), &origin)?);
    Ok(parts)
}

/// Decodes a blueprint without its old land, and returns how many earlier blueprints it has.
fn decode_blueprint(part: ReadPart, prefix: &str) -> Result<(Blueprint, u32), Malformed> {
    // A newer generator may have stages that this one cannot even parse.
    let text = part(&format!("{prefix}origin"))?;
    let generator = parse::<Origin<serde::de::IgnoredAny>>(&text)?.generator;
    if generator > GENERATOR_VERSION {
        return Err(Malformed::Newer("generator", generator, GENERATOR_VERSION));
    }
    let Origin::<Blueprint> { mut blueprint, height_maps, upgrades, own_upgrade, old_land, .. } =
        parse(&text)?;
    // Versions count from 1, and a file that says 0 is read as version 1.
    blueprint.generator_version = generator.max(1);
    blueprint.upgrades = upgrades;
    blueprint.has_own_upgrade = own_upgrade;
    for (index, stage) in blueprint.recipe.stages.iter_mut().enumerate() {
        if let Some(map) = height_map(stage).filter(|_| height_maps.contains(&index)) {
            let body = part(&format!("{prefix}{HEIGHT_MAP_PREFIX}{index}"))?;
            *map = Some(raster::decode(&body)?);
        }
        for (number, image) in stage.images_mut().into_iter().enumerate() {
            *image = raster::decode(&part(&format!("{prefix}{IMAGE_PREFIX}{index}/{number}"))?)?;
        }
    }
    Ok((blueprint, old_land))
}

fn height_map(stage: &mut Stage) -> Option<&mut Option<Raster>> {
    if let Stage::Terrain(settings) = stage { Some(&mut settings.height_map) } else { None }
}

fn json_part(name: &str, value: &impl Serialize) -> Result<Part, Malformed> {
    let text = serde_json::to_vec(value).map_err(invalid)?;
    check_length(&text).map(|()| Part::new(name, text))
}

fn parse<T: DeserializeOwned>(text: &[u8]) -> Result<T, Malformed> {
    check_length(text).and_then(|()| serde_json::from_slice(text).map_err(invalid))
}

fn check_length(text: &[u8]) -> Result<(), Malformed> {
    if text.len() <= MAX_JSON_BYTES { Ok(()) } else { Err(Malformed::Has("over 16 MB of text")) }
}

fn invalid(error: impl ToString) -> Malformed {
    Malformed::Invalid(error.to_string())
}
