//! The terrain stage: ground up to the relief's height, with overhangs, soil and bands of rock.

use fearless_simd::{Level, Simd, dispatch};
use glam::{IVec2, IVec3, Vec3Swizzles};
use quarry_voxel::{
    AIR, CHUNK, Catalog, Cell, DenseChunk, RAMP_REACH, SIDE, SOLID, TypeId, density_at, row_index,
};

use super::relief::{Column, Relief};
use super::{Step, find_type};
use crate::cache::Cache;
use crate::draft::Draft;
use crate::noise::{STEP, Seed, SpatialField};
use crate::{RecipeError, TerrainSettings};

/// The deepest that soil lies. The lattice reaches just as far above a chunk.
const SOIL: usize = STEP as usize;
/// Bands of rock: slate is below the first height, and sandstone between the others.
const SLATE_TOP: f32 = -20.0;
const SANDSTONE: [(f32, f32); 2] = [(27.0, 33.0), (44.0, 47.0)];
/// How far drift moves those heights.
const BAND_DRIFT: f32 = 9.0;

pub struct Ground {
    settings: TerrainSettings,
    relief: Relief,
    overhangs: SpatialField,
    types: Types,
    surfaces: Cache<IVec2, Surface>,
    level: Level,
}

struct Types {
    stone: TypeId,
    slate: TypeId,
    sandstone: TypeId,
    dirt: TypeId,
    grass: TypeId,
    sand: TypeId,
    snow: TypeId,
}

/// What the chunks of one column share.
struct Surface {
    maps: Column,
    /// For each z, the heights below which every cell is full, and from which each is empty.
    spans: [(f32, f32); SIDE],
    /// The types of the top cell and of those under it, and how many cells they are together.
    topsoil: [[TypeId; SIDE]; SIDE],
    subsoil: [[TypeId; SIDE]; SIDE],
    soil_depth: [[u16; SIDE]; SIDE],
}

impl Ground {
    pub fn new(
        settings: &TerrainSettings,
        catalog: &Catalog,
        seed: Seed,
        level: Level,
    ) -> Result<Self, RecipeError> {
        settings.check()?;
        let find = |name| find_type(catalog, if settings.layers_enabled { name } else { "stone" });
        Ok(Self {
            settings: settings.clone(),
            relief: Relief::new(settings, seed.with(0)),
            overhangs: SpatialField::new(seed.with(1), 30.0, 2, 0.35),
            types: Types {
                stone: find("stone")?,
                slate: find("slate")?,
                sandstone: find("sandstone")?,
                dirt: find("dirt")?,
                grass: find("grass")?,
                sand: find("sand")?,
                snow: find("snow")?,
            },
            surfaces: Cache::new(128),
            level,
        })
    }

    #[inline(always)]
    fn surface<S: Simd>(&self, simd: S, column: IVec2) -> Surface {
        let (settings, types) = (&self.settings, &self.types);
        let maps = self.relief.column(simd, column);
        let blank = [[0; SIDE]; SIDE];
        let spans = [(f32::MAX, f32::MIN); SIDE];
        let mut surface =
            Surface { maps, spans, topsoil: blank, subsoil: blank, soil_depth: blank };
        let sand_line = settings.base_height - 0.22 * settings.hill_height;
        let snow_line =
            settings.base_height + settings.hill_height + 0.36 * settings.mountain_height;
        let maps = &surface.maps;
        for z in 0..SIDE {
            let mut reach = [0.0; SIDE];
            for (x, reach) in reach.iter_mut().enumerate() {
                let (height, flatness, drift) =
                    (maps.height[z][x], maps.flatness[z][x], maps.drift[z][x]);
                let (sandy, snowy) =
                    (height + drift * 3.0 < sand_line, height + drift * 22.0 > snow_line);
                let cover =
                    if snowy { (types.snow, types.stone) } else { (types.grass, types.dirt) };
                (surface.topsoil[z][x], surface.subsoil[z][x]) =
                    if sandy { (types.sand, types.sand) } else { cover };
                // Soil thins as the slope steepens, and cliffs have none.
                let holds = flatness + if snowy { 0.1 } else { 0.0 };
                surface.soil_depth[z][x] =
                    [0.56, 0.64, 0.74, 0.86].iter().map(|&s| u16::from(holds > s)).sum();
                *reach = maps.overhang[z][x] + RAMP_REACH / maps.ramp[z][x];
            }
            for (height, reach) in maps.height[z].iter().zip(reach) {
                let (low, high) = &mut surface.spans[z];
                (*low, *high) = (low.min(height - reach - SOIL as f32), high.max(height + reach));
            }
        }
        surface
    }

    /// The one type of rock in a layer of chunks, if it has only one.
    fn only_rock(&self, bottom: f32) -> Option<TypeId> {
        let (low, high) = (bottom - BAND_DRIFT, bottom + CHUNK as f32 + BAND_DRIFT);
        let edges = SANDSTONE.into_iter().flat_map(<[f32; 2]>::from).chain([SLATE_TOP]);
        let banded = self.settings.layers_enabled
            && edges.into_iter().any(|edge| (low..=high).contains(&edge));
        (!banded).then(|| self.rock(bottom, 0.0))
    }

    #[inline(always)]
    fn rock(&self, y: f32, drift: f32) -> TypeId {
        let y = y + drift * BAND_DRIFT;
        let [first, second] = SANDSTONE;
        let in_band = (y >= first.0) & (y < first.1) | (y >= second.0) & (y < second.1);
        let rock = if in_band { self.types.sandstone } else { self.types.stone };
        if y < SLATE_TOP { self.types.slate } else { rock }
    }

    #[inline(always)]
    fn fill<S: Simd>(&self, simd: S, origin: IVec3, surface: &Surface, cells: &mut DenseChunk) {
        let overhangs = self.overhangs.sample(simd, origin).upsample();
        let maps = &surface.maps;
        for z in 0..SIDE {
            let (full_below, empty_from) = surface.spans[z];
            // Going down: how many solid cells there have been since the last air, up to a limit.
            let mut cover = [0_u16; SIDE];
            for y in (0..SIDE + SOIL).rev() {
                let center = (origin.y + y as i32) as f32 + 0.5;
                if center >= empty_from {
                    continue;
                }
                let mut densities = [u8::MAX; SIDE];
                if center >= full_below {
                    let push = overhangs.row(y, z);
                    for x in 0..SIDE {
                        let height = maps.height[z][x] + maps.overhang[z][x] * push[x];
                        densities[x] = density_at((height - center) * maps.ramp[z][x]);
                    }
                }
                for x in 0..SIDE {
                    cover[x] = if densities[x] >= SOLID { cover[x] + 1 } else { 0 };
                }
                if y >= SIDE {
                    continue;
                }
                let mut types = [AIR; SIDE];
                for x in 0..SIDE {
                    let (topsoil, subsoil) = (surface.topsoil[z][x], surface.subsoil[z][x]);
                    let soil = if cover[x] == 1 { topsoil } else { subsoil };
                    let rock = self.rock(center, maps.drift[z][x]);
                    let solid = if cover[x] <= surface.soil_depth[z][x] { soil } else { rock };
                    types[x] = if cover[x] == 0 { AIR } else { solid };
                }
                cells.densities[row_index(y, z)] = densities;
                cells.types[row_index(y, z)] = types;
            }
        }
    }
}

impl Step for Ground {
    fn apply(&self, chunk: IVec3, draft: &mut Draft) {
        let column = chunk.xz();
        let surface =
            self.surfaces.get(column, || dispatch!(self.level, simd => self.surface(simd, column)));
        let bottom = (chunk.y * CHUNK) as f32;
        if surface.spans.iter().all(|&(_, empty_from)| bottom >= empty_from) {
            return;
        }
        let buried =
            surface.spans.iter().all(|&(full_below, _)| bottom + CHUNK as f32 <= full_below);
        let mut ground = Draft::Uniform(Cell::EMPTY);
        match self.only_rock(bottom) {
            Some(rock) if buried => ground = Draft::Uniform(Cell::full(rock)),
            _ => {
                dispatch!(self.level, simd => self.fill(simd, chunk * CHUNK, &surface, ground.cells()))
            }
        }
        draft.add(ground);
    }
}
