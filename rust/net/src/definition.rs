//! What a client is told of the world, so that it can generate as much of that as it may.

use std::ops::Range;
use std::sync::Arc;

use glam::{IVec3, Vec3Swizzles};
use quarry_storage::{Header, Malformed};
use quarry_terrain::Generator;
use quarry_voxel::simd::Level;
use quarry_voxel::{CellBox, Style, TypeId};
use quarry_world::Map;
use serde::{Deserialize, Serialize};

use crate::message::{Coordinate, ToClient};
use crate::patch::Patch;
use crate::server::Settings;
use crate::wire::{self, List};

/// The most named parts of a header.
const MAX_PARTS: usize = 4096;
/// The columns of chunks that a client must generate as the server does. They are clamped to the world.
const PROBED_COLUMNS: [[i32; 2]; 3] = [[0, 0], [-23, 11], [301, -517]];
/// How many chunks of each, from its highest down.
const PROBED_DEPTH: i32 = 4;
const MAX_PROBES: usize = PROBED_COLUMNS.len() * PROBED_DEPTH as usize;

#[derive(Serialize, Deserialize)]
pub struct Welcome {
    /// The header, as a world file holds it. Its script stages are only names, and no client runs one.
    parts: List<(String, Vec<u8>), MAX_PARTS>,
    pub is_smooth: bool,
    /// The heights of the chunks that the client must ask for, edited or not.
    pub asked_heights: Range<i32>,
    /// How many cells the client may see.
    pub max_view: u16,
    /// If it must ask for far tiles, how many cells those may reach.
    pub tile_reach: Option<u32>,
    /// Some chunks, each with the checksum of its generated cells.
    probes: List<(Coordinate, u32), MAX_PROBES>,
}

/// A world as a server's clients generate it.
pub struct SharedDefinition {
    pub generator: Arc<Generator>,
    pub asked_heights: Range<i32>,
    pub tile_reach: Option<u32>,
    /// The compressed welcome.
    pub welcome: Arc<[u8]>,
}

impl SharedDefinition {
    /// Returns the map's own recipe without its scripts, or unless it `shares_recipe` none.
    pub fn of(map: &Map, shares_recipe: bool, settings: &Settings) -> Result<Self, String> {
        let mut header = Header::of(map.generator());
        let chunks = map.bounds().chunks();
        let mut asked_heights = map.generator().scripted_heights();
        let is_horizon_scripted =
            header.blueprint.scripts().any(|it| it.traits.affects_distant_terrain);
        let tile_reach = (is_horizon_scripted || !shares_recipe).then_some(settings.far_distance);
        header.blueprint = header.blueprint.without_scripts();
        if !shares_recipe {
            header.blueprint = header.blueprint.without_land();
            asked_heights = chunks.min.y..chunks.max.y;
        }
        let generator = Generator::from_blueprint(
            header.blueprint.clone(),
            &header.types,
            header.bounds,
            Level::new(),
        );
        let generator = generator.map_err(|error| error.to_string())?.sweep();
        let probe = |at: IVec3| (at.to_array(), checksum(&generator, at, |id| id));
        let welcome = Welcome {
            parts: List(header.to_parts().map_err(|error| format!("its definition {error}"))?),
            is_smooth: map.style() == Style::Smooth,
            asked_heights: asked_heights.clone(),
            max_view: if settings.shares_seed { u16::MAX } else { settings.view_distance },
            tile_reach,
            probes: probed_chunks(&generator).filter(|_| shares_recipe).map(probe).collect(),
        };
        let welcome = wire::compress(&wire::encode(&ToClient::Welcome(welcome.into())));
        Ok(Self { generator: generator.into(), asked_heights, tile_reach, welcome: welcome.into() })
    }
}

fn probed_chunks(generator: &Generator) -> impl Iterator<Item = IVec3> {
    let chunks = generator.bounds().chunks();
    PROBED_COLUMNS.into_iter().flat_map(move |[x, z]| {
        let column = IVec3::new(x, 0, z).clamp(chunks.min, chunks.max - 1);
        let top = quarry_voxel::chunk_of(IVec3::Y * generator.ceiling(column.xz())).y;
        let top = top.clamp(chunks.min.y, chunks.max.y - 1);
        (top + 1 - PROBED_DEPTH..=top).map(move |y| column.with_y(y))
    })
}

fn checksum(generator: &Generator, at: IVec3, server_id: impl Fn(TypeId) -> TypeId) -> u32 {
    crc32fast::hash(&wire::encode(&Patch::whole(&generator.chunk(at).retyped(server_id))))
}

impl Welcome {
    /// Returns the world's header, whose script stages do nothing.
    pub fn header(&self) -> Result<Header, Malformed> {
        let header = Header::from_parts(&self.parts.0)?;
        Ok(Header { blueprint: header.blueprint.without_scripts(), ..header })
    }

    /// Returns whether a generator makes the cells that the server expects of it.
    pub fn is_met_by(&self, generator: &Generator, server_id: impl Fn(TypeId) -> TypeId) -> bool {
        let near_world = CellBox::grown(generator.bounds().chunks(), PROBED_DEPTH);
        let matches = |&(at, sum): &(Coordinate, u32)| {
            near_world.contains(at.into()) && checksum(generator, at.into(), &server_id) == sum
        };
        self.probes.0.iter().all(matches)
    }
}
