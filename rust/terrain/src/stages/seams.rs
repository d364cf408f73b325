//! The seams stage. Each chunk's volume seeds its own seams, and a seam is a line with a radius.

use std::sync::Arc;

use fearless_simd::{Level, dispatch, f32x16, mask16x32, prelude::*, u16x32};
use glam::{IVec3, Vec2, Vec3, Vec3Swizzles};
use quarry_voxel::{AIR, CHUNK, CellBox, Chunk, TypeEditor, TypeId, row_index};

use super::{Context, Landscape, Role, Step};
use crate::land::{BiomeMap, BiomeSet};
use crate::noise::Seed;
use crate::pipeline::EarlierStages;
use crate::{RecipeError, SeamSettings};

pub struct Seams {
    settings: SeamSettings,
    ore: TypeId,
    hosts: Vec<TypeId>,
    /// The biomes that seams are limited to.
    biomes: Option<(Arc<BiomeMap>, BiomeSet)>,
    seed: Seed,
    /// No seam has cells further than this from its middle.
    extent: i32,
    level: Level,
}

struct Seam {
    middle: IVec3,
    /// The vector from the middle to either end.
    half: Vec3,
    radius: f32,
}

impl Seams {
    pub fn new(
        settings: &SeamSettings,
        seed: Seed,
        landscape: &Landscape,
        context: &Context,
    ) -> Result<Self, RecipeError> {
        Ok(Self {
            settings: settings.clone(),
            ore: context.find("type_name", &settings.type_name)?,
            hosts: context.find_all("an entry of host_types", &settings.host_types)?,
            biomes: landscape.select_biomes(&settings.biomes)?,
            seed,
            extent: (settings.length / 2.0 + settings.radius) as i32,
            level: context.level,
        })
    }

    /// Returns the seams whose middles are in both a region and a box.
    fn seams(&self, region: IVec3, within: CellBox) -> impl Iterator<Item = Seam> {
        let SeamSettings { frequency, length, radius, .. } = self.settings;
        let seed = self.seed.at(region);
        (0..(frequency + seed.unit(0)) as u64).filter_map(move |index| {
            let place = seed.with(index);
            let middle = region * CHUNK + (place.unit_vec3() * CHUNK as f32).as_ivec3();
            let is_in_biome = || {
                self.biomes
                    .as_ref()
                    .is_none_or(|(map, allowed)| allowed.has(map.index_at(middle.xz())))
            };
            (within.contains(middle) && is_in_biome()).then(|| {
                // Seams lie nearer to level than to upright, as strata do.
                let direction = (place.with(0).unit_vec3() - 0.5) * Vec3::new(1.0, 0.5, 1.0);
                let size = 0.6 + 0.4 * place.unit(3);
                let half = direction.normalize_or(Vec3::X) * (length / 2.0 * size);
                Seam { middle, half, radius: radius * size }
            })
        })
    }

    #[inline(always)]
    fn draw<S: Simd>(&self, simd: S, seam: &Seam, origin: IVec3, cells: &mut Chunk) {
        let Seam { middle, half, radius } = *seam;
        let middle = middle - origin;
        let extent = (half.abs() + radius).as_ivec3();
        let low = (middle - extent).max(IVec3::ZERO);
        let high = (middle + extent + 1).min(IVec3::splat(CHUNK));
        if low.cmpge(high).any() {
            return;
        }
        let mut cells = cells.edit_types();
        let along = half / (half.length_squared() + 1e-6);
        let across = 1.0 / (half.y * half.y + half.z * half.z + 1e-6);
        let first_half = f32x16::from_fn(simd, |x| x as f32) - middle.x as f32;
        for j in low.y..high.y {
            for k in low.z..high.z {
                let y = (j - middle.y) as f32;
                let z = (k - middle.z) as f32;
                // Seen along x, most rows of the box pass the seam by.
                let share = ((y * half.y + z * half.z) * across).clamp(-1.0, 1.0);
                if Vec2::new(y - half.y * share, z - half.z * share).length_squared()
                    > radius * radius
                {
                    continue;
                }
                let mut inside = 0;
                for (x, shift) in [(first_half, 0), (first_half + 16.0, 16)] {
                    let share = (x * along.x + (y * along.y + z * along.z)).max(-1.0).min(1.0);
                    let x = x - share * half.x;
                    let y = share * half.y - y;
                    let z = share * half.z - z;
                    inside |=
                        (x * x + y * y + z * z).simd_le(radius * radius).to_bitmask() << shift;
                }
                if inside != 0 {
                    self.replace(simd, row_index(j as usize, k as usize), inside, &mut cells);
                }
            }
        }
    }

    /// Turns the marked cells of a row to ore, if they are hosts.
    #[inline(always)]
    fn replace<S: Simd>(&self, simd: S, row: usize, marked: u64, cells: &mut TypeEditor) {
        let types = u16x32::load_array(simd, cells.get(row));
        let is_solid = types.simd_ne(AIR);
        let mut is_host = is_solid & mask16x32::splat(simd, self.hosts.is_empty());
        for &host in &self.hosts {
            is_host |= types.simd_eq(host);
        }
        let becomes_ore = is_host & mask16x32::from_bitmask(simd, marked);
        cells.set(row, &becomes_ore.select(u16x32::splat(simd, self.ore), types).to_array());
    }
}

impl Step for Seams {
    fn apply(&self, chunk: IVec3, cells: &mut Chunk, _: &EarlierStages) {
        if cells.is_empty() {
            return;
        }
        let own = CellBox::of_chunk(chunk);
        let lowest = self.settings.min_height as i32;
        let highest = self.settings.max_height as i32;
        let around = own.grown(self.extent);
        let middles = CellBox::new(around.min.with_y(lowest), around.max.with_y(highest + 1));
        let middles = middles.intersection(around);
        middles.chunks().iter().flat_map(|region| self.seams(region, middles)).for_each(|seam| {
            dispatch!(self.level, simd => self.draw(simd, &seam, own.min, cells));
        });
    }

    fn ceiling(&self, _: CellBox, _: &dyn Fn(CellBox) -> i32) -> i32 {
        i32::MIN
    }

    fn role(&self) -> Role {
        Role::Detail
    }
}
