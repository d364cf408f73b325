//! A world file's header: a few named parts that describe its world.

use glam::IVec3;
use quarry_terrain::{Blueprint, GENERATOR_VERSION, Generator, HeightMap, Script, Stage};
use quarry_voxel::simd::Level;
use quarry_voxel::{Catalog, CellBox, Kind, TypeInfo, VERTICAL_LIMIT};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::wire::{self, Cursor, Malformed};

/// The limit on a JSON part, since parsing takes many times the memory of the text.
const MAX_JSON_BYTES: usize = 16 << 20;

/// A part's name, and its bytes.
#[derive(Clone)]
pub(crate) struct Part {
    pub(crate) name: String,
    pub(crate) bytes: Vec<u8>,
}

impl Part {
    /// Creates a part from its body, appending a checksum that also covers the name.
    pub(super) fn sealed(name: String, body: Vec<u8>) -> Self {
        Self { bytes: wire::seal(name.as_bytes(), body), name }
    }
}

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

/// The header part that is written once.
#[derive(Serialize, Deserialize)]
struct Origin<B> {
    generator: u32,
    blueprint: B,
    /// The stages whose height maps have parts of their own.
    height_maps: Vec<usize>,
}

/// The header part that can change: the bounds and the types.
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

    /// Encodes the parts that never change: the origin, and then the height maps.
    pub(crate) fn encode_origin(&self) -> Result<Vec<Part>, Malformed> {
        let mut blueprint = self.blueprint.clone();
        let mut height_maps = vec![];
        let mut parts = vec![];
        for (index, stage) in blueprint.recipe.stages.iter_mut().enumerate() {
            if let Some(map) = height_map(stage).and_then(Option::take) {
                let samples = map.samples().iter().flat_map(|sample| sample.to_le_bytes());
                let bytes = (map.width() as u32).to_le_bytes().into_iter().chain(samples);
                parts.push(Part::sealed(format!("height_map/{index}"), bytes.collect()));
                height_maps.push(index);
            }
        }
        let origin = Origin { generator: blueprint.generator_version, blueprint, height_maps };
        parts.insert(0, json_part("origin", &origin)?);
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
    pub(crate) fn decode(mut part: impl FnMut(&str) -> Option<Vec<u8>>) -> Result<Self, Malformed> {
        let mut body = |name: &str| {
            let mut bytes = part(name).ok_or(Malformed::Has("a part missing"))?;
            bytes.truncate(wire::unseal(name.as_bytes(), &bytes)?.len());
            Ok(bytes)
        };
        // A newer generator may have stages that this one cannot even parse.
        let text = body("origin")?;
        let generator = parse::<Origin<serde::de::IgnoredAny>>(&text)?.generator;
        if generator > GENERATOR_VERSION {
            return Err(Malformed::Newer("generator", generator, GENERATOR_VERSION));
        }
        let Origin::<Blueprint> { mut blueprint, height_maps, .. } = parse(&text)?;
        // Versions count from 1, and a file that says 0 is read as version 1.
        blueprint.generator_version = generator.max(1);
        let State { from, to, types } = parse(&body("state")?)?;
        for (index, stage) in blueprint.recipe.stages.iter_mut().enumerate() {
            if let Some(map) = height_map(stage).filter(|_| height_maps.contains(&index)) {
                *map = Some(decode_height_map(&body(&format!("height_map/{index}"))?)?);
            }
        }
        let info = |Type { name, construction }| {
            let kind = if construction { Kind::Construction } else { Kind::Terrain };
            TypeInfo { name, kind, ..TypeInfo::default() }
        };
        let types = Catalog::new(types.into_iter().map(info).collect()).map_err(invalid)?;
        let bounds = CellBox { min: IVec3::from(from), max: IVec3::from(to) };
        Self { blueprint, bounds, types }.checked()
    }

    fn checked(self) -> Result<Self, Malformed> {
        let limits = CellBox::world(-VERTICAL_LIMIT, VERTICAL_LIMIT);
        if self.bounds.is_empty() || self.bounds.intersection(limits) != self.bounds {
            return Err(Malformed::Has("impossible bounds"));
        }
        let recipe = self.blueprint.recipe.with_scripts(|_| Script::new(String::new(), |_| None));
        let trial = Blueprint { recipe, ..self.blueprint.clone() };
        Generator::from_blueprint(trial, &self.types, self.bounds, Level::new())
            .map_err(invalid)?;
        Ok(self)
    }
}

fn height_map(stage: &mut Stage) -> Option<&mut Option<HeightMap>> {
    if let Stage::Terrain(settings) = stage { Some(&mut settings.height_map) } else { None }
}

fn decode_height_map(bytes: &[u8]) -> Result<HeightMap, Malformed> {
    let mut bytes = Cursor(bytes);
    let width = bytes.u32()? as usize;
    let samples = bytes.0.as_chunks().0.iter().map(|&sample| u16::from_le_bytes(sample));
    Ok(HeightMap::new(width, samples.collect()))
}

fn json_part(name: &str, value: &impl Serialize) -> Result<Part, Malformed> {
    let text = serde_json::to_vec(value).map_err(invalid)?;
    check_length(&text).map(|()| Part::sealed(name.into(), text))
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
