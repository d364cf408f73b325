//! The scatter stage. Each chunk lists the sites on its own ground, and then draws the features of
//! those and of its neighbours'.

mod stamp;

use std::sync::Arc;

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use glam::{IVec2, IVec3, Vec3Swizzles};
use quarry_voxel::{AIR, CHUNK, CellBox, Chunk, TypeId, chunk_of};

use super::{Context, Role, Step};
use crate::cache::Cache;
use crate::noise::{PlanarField, Seed};
use crate::pipeline::Earlier;
use crate::{RecipeError, ScatterSettings};
use stamp::Stamp;

/// How many different features a stage has, unless they are the four turns of a model.
const VARIANTS: u64 = 16;
/// How many sites are remembered. A chunk with none counts as one.
const KEPT_SITES: usize = 1 << 13;

pub struct Scatter {
    settings: ScatterSettings,
    grounds: Vec<TypeId>,
    stamps: Vec<Stamp>,
    /// The box around all stamps.
    extent: CellBox,
    patches: PlanarField,
    seed: Seed,
    sites: Cache<IVec3, Option<Arc<[Site]>>>,
    level: Level,
}

#[derive(Clone, Copy)]
struct Site {
    /// The cell of ground that it stands on.
    ground: IVec3,
    stamp: usize,
}

impl Scatter {
    pub fn new(
        settings: &ScatterSettings,
        seed: Seed,
        context: &Context,
    ) -> Result<Self, RecipeError> {
        let stamps: Vec<_> = if let Some(model) = &settings.model {
            let mut types = [AIR; 256];
            for (&index, name) in &model.types {
                types[usize::from(index)] = context.find("a type of model", name)?;
            }
            (0..4).map(|turns| Stamp::of_model(model, &types, turns)).collect()
        } else {
            let body = context.find("type_name", &settings.type_name)?;
            let leaves = context.find_any("leaf_type", &settings.leaf_type)?;
            let stamp =
                |variant| Stamp::new(settings, body, leaves, seed.with(0).with(variant), context);
            (0..VARIANTS).map(stamp).collect()
        };
        Ok(Self {
            settings: settings.clone(),
            grounds: context.find_all("an entry of ground_types", &settings.ground_types)?,
            extent: stamps.iter().map(|stamp| stamp.extent).fold(CellBox::EMPTY, CellBox::union),
            stamps,
            patches: PlanarField::new(seed.with(1), settings.patch_size, 2, 0.4),
            seed: seed.with(2),
            sites: Cache::new(KEPT_SITES, |sites| sites.as_ref().map_or(1, |sites| sites.len())),
            level: context.level,
        })
    }

    /// The cells of a box that are at a height to stand on.
    fn in_heights(&self, cells: CellBox) -> CellBox {
        let (lowest, highest) = (self.settings.min_height as i32, self.settings.max_height as i32);
        CellBox::new(cells.min.with_y(lowest - 1), cells.max.with_y(highest)).intersection(cells)
    }

    /// The x and z in a region where a feature may stand: one in each square of a grid, if that is
    /// in a patch.
    fn candidates(&self, region: CellBox) -> Vec<(IVec2, Seed)> {
        let spacing = self.settings.spacing.round() as i32;
        let [low, high] =
            [region.min, region.max - 1].map(|c| c.with_y(0).div_euclid(IVec3::splat(spacing)));
        let jittered = CellBox::new(low, high + 1).iter().map(|square| {
            let seed = self.seed.at(square);
            ((square * spacing + (seed.shares() * 0.8 * spacing as f32).as_ivec3()).xz(), seed)
        });
        let all: Vec<_> =
            jittered.filter(|(at, _)| region.contains(region.min.with_xz(*at))).collect();
        // About the value that this share of the noise is above. It is past the noise at 0 and 1.
        let lack = 0.5 - self.settings.coverage;
        let edge = lack * (0.8 + 22.0 * (lack * lack) * (lack * lack));
        let mut chosen = Vec::new();
        for batch in all.chunks(16) {
            let offsets = |axis: usize| -> [f32; 16] {
                std::array::from_fn(|lane| {
                    (batch[lane % batch.len()].0 - region.min.xz())[axis] as f32
                })
            };
            let values = dispatch!(self.level, simd => {
                let (x, z) = (f32x16::load_array(simd, offsets(0)), f32x16::load_array(simd, offsets(1)));
                self.patches.sample(region.min.xz(), x, z).to_array()
            });
            // A patch thins out towards its edge.
            let in_patch = batch
                .iter()
                .zip(values)
                .filter(|((_, seed), value)| *value > edge + 0.1 * seed.share(3) - 0.05);
            chosen.extend(in_patch.map(|(candidate, _)| *candidate));
        }
        chosen
    }

    /// Every place in a chunk where the ground is right, and has room above it.
    fn find_sites(&self, region: IVec3, earlier: &Earlier) -> Option<Arc<[Site]>> {
        let (own, cells) = (self.in_heights(CellBox::of_chunk(region)), earlier.chunk(region));
        if cells.is_empty() {
            return None;
        }
        let (mut above, mut sites) = (None, Vec::new());
        let mut is_air = |cell: IVec3| {
            let is_own = chunk_of(cell) == region;
            let cells = if is_own {
                &cells
            } else {
                above.get_or_insert_with(|| earlier.chunk(region + IVec3::Y))
            };
            cells.get(cell).type_id() == AIR
        };
        for (at, seed) in self.candidates(own) {
            let stamp = (seed.with(0).share(0) * self.stamps.len() as f32) as usize;
            for ground in (own.min.y..own.max.y).map(|y| IVec3::new(at.x, y, at.y)) {
                let type_id = cells.get(ground).type_id();
                let holds =
                    type_id != AIR && (self.grounds.is_empty() || self.grounds.contains(&type_id));
                if holds
                    && (1..=self.stamps[stamp].headroom).all(|up| is_air(ground + IVec3::Y * up))
                {
                    sites.push(Site { ground, stamp });
                }
            }
        }
        (!sites.is_empty()).then(|| sites.into())
    }
}

impl Step for Scatter {
    fn apply(&self, chunk: IVec3, cells: &mut Chunk, earlier: &Earlier) {
        let own = CellBox::of_chunk(chunk);
        let grounds = CellBox::new(own.min - self.extent.max + 1, own.max - self.extent.min);
        // Every chunk takes regions in the same order, so overlapping features agree across borders.
        let mut near = Vec::new();
        self.sites.visit(
            self.in_heights(grounds).chunks().iter(),
            |region| self.find_sites(region, earlier),
            |sites| {
                let sites = sites.as_deref().unwrap_or_default();
                near.extend(sites.iter().filter(|site| grounds.contains(site.ground)));
            },
        );
        for Site { ground, stamp } in near {
            dispatch!(self.level, simd => self.stamps[stamp].draw(simd, ground - own.min, cells));
        }
    }

    /// A neighbour's sites, and the room above those.
    fn reach(&self) -> i32 {
        2 * CHUNK
    }

    fn role(&self) -> Role {
        Role::Decor
    }
}
