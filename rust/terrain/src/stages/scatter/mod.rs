//! The scatter stage. Each chunk lists the sites on its own ground, and then draws the features of
//! those and of its neighbours'.

mod template;

use std::sync::Arc;

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use glam::{IVec2, IVec3, Vec3Swizzles};
use quarry_voxel::{AIR, CHUNK, CellBox, Chunk, TypeId, chunk_of};

use super::{Context, Role, Step};
use crate::cache::Cache;
use crate::noise::{PlanarField, Seed};
use crate::pipeline::EarlierStages;
use crate::{RecipeError, ScatterSettings};
use template::Template;

/// How many different features a stage has, unless they are the four turns of a model.
const VARIANTS: u64 = 16;
/// How many sites are cached. A chunk with none counts as one.
const CACHED_SITES: usize = 1 << 13;

pub struct Scatter {
    settings: ScatterSettings,
    ground_types: Vec<TypeId>,
    templates: Vec<Template>,
    /// The box around all templates.
    extent: CellBox,
    patches: PlanarField,
    seed: Seed,
    sites: Cache<IVec3, Option<Arc<[Site]>>>,
    level: Level,
}

#[derive(Clone, Copy)]
struct Site {
    /// The ground cell that the feature stands on.
    ground: IVec3,
    template: usize,
}

impl Scatter {
    pub fn new(
        settings: &ScatterSettings,
        seed: Seed,
        context: &Context,
    ) -> Result<Self, RecipeError> {
        let templates: Vec<_> = if let Some(model) = &settings.model {
            let mut types = [AIR; 256];
            for (&index, name) in &model.types {
                types[usize::from(index)] = context.find("a type of model", name)?;
            }
            (0..4).map(|turns| Template::of_model(model, &types, turns)).collect()
        } else {
            let body = context.find("type_name", &settings.type_name)?;
            let leaves = context.find_optional("leaf_type", &settings.leaf_type)?;
            let template = |variant| {
                Template::new(settings, body, leaves, seed.with(0).with(variant), context)
            };
            (0..VARIANTS).map(template).collect()
        };
        Ok(Self {
            settings: settings.clone(),
            ground_types: context.find_all("an entry of ground_types", &settings.ground_types)?,
            extent: templates
                .iter()
                .map(|template| template.extent)
                .fold(CellBox::EMPTY, CellBox::union),
            templates,
            patches: PlanarField::new(seed.with(1), settings.patch_size, 2, 0.4),
            seed: seed.with(2),
            sites: Cache::new(CACHED_SITES, |sites| sites.as_ref().map_or(1, |sites| sites.len())),
            level: context.level,
        })
    }

    /// Clips a box to the heights that features may stand on.
    fn in_heights(&self, cells: CellBox) -> CellBox {
        let lowest = self.settings.min_height as i32;
        let highest = self.settings.max_height as i32;
        CellBox::new(cells.min.with_y(lowest - 1), cells.max.with_y(highest)).intersection(cells)
    }

    /// Returns the x and z in a region where a feature may stand: one in each square of a jittered
    /// grid, if it is in a patch.
    fn candidates(&self, region: CellBox) -> Vec<(IVec2, Seed)> {
        let spacing = self.settings.spacing.round() as i32;
        let [low, high] =
            [region.min, region.max - 1].map(|c| c.with_y(0).div_euclid(IVec3::splat(spacing)));
        let jittered = CellBox::new(low, high + 1).iter().map(|square| {
            let seed = self.seed.at(square);
            ((square * spacing + (seed.unit_vec3() * 0.8 * spacing as f32).as_ivec3()).xz(), seed)
        });
        let all: Vec<_> =
            jittered.filter(|(at, _)| region.contains(region.min.with_xz(*at))).collect();
        // Approximates the threshold that `coverage` of the noise exceeds. At 0 and 1 it is outside
        // the noise's range.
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
                let x = f32x16::load_array(simd, offsets(0));
                let z = f32x16::load_array(simd, offsets(1));
                self.patches.sample(region.min.xz(), x, z).to_array()
            });
            // A patch thins out towards its edge.
            let in_patch = batch
                .iter()
                .zip(values)
                .filter(|((_, seed), value)| *value > edge + 0.1 * seed.unit(3) - 0.05);
            chosen.extend(in_patch.map(|(candidate, _)| *candidate));
        }
        chosen
    }

    /// Returns every site in a chunk that has suitable ground and enough headroom.
    fn find_sites(&self, region: IVec3, earlier: &EarlierStages) -> Option<Arc<[Site]>> {
        let own = self.in_heights(CellBox::of_chunk(region));
        let cells = earlier.chunk(region);
        if cells.is_empty() {
            return None;
        }
        let mut above = None;
        let mut sites = Vec::new();
        let mut is_clear = |cell: IVec3| {
            let is_own = chunk_of(cell) == region;
            let cells = if is_own {
                &cells
            } else {
                above.get_or_insert_with(|| earlier.chunk(region + IVec3::Y))
            };
            !cells.get(cell).is_solid()
        };
        for (at, seed) in self.candidates(own) {
            let template = (seed.with(0).unit(0) * self.templates.len() as f32) as usize;
            for ground in (own.min.y..own.max.y).map(|y| IVec3::new(at.x, y, at.y)) {
                let cell = cells.get(ground);
                let is_suitable = cell.is_solid()
                    && (self.ground_types.is_empty()
                        || self.ground_types.contains(&cell.type_id()));
                if is_suitable
                    && (1..=self.templates[template].headroom)
                        .all(|up| is_clear(ground + IVec3::Y * up))
                {
                    sites.push(Site { ground, template });
                }
            }
        }
        (!sites.is_empty()).then(|| sites.into())
    }
}

impl Step for Scatter {
    fn apply(&self, chunk: IVec3, cells: &mut Chunk, earlier: &EarlierStages) {
        let own = CellBox::of_chunk(chunk);
        let grounds = CellBox::new(own.min - self.extent.max + 1, own.max - self.extent.min);
        // Every chunk takes regions in the same order, so overlapping features agree across
        // borders.
        let mut near = Vec::new();
        self.sites.visit(
            self.in_heights(grounds).chunks().iter(),
            |region| self.find_sites(region, earlier),
            |sites| {
                let sites = sites.as_deref().unwrap_or_default();
                near.extend(sites.iter().filter(|site| grounds.contains(site.ground)));
            },
        );
        for Site { ground, template } in near {
            dispatch!(self.level, simd => self.templates[template].draw(simd, ground - own.min, cells));
        }
    }

    /// Reaches a neighbour's sites, and the headroom above those.
    fn reach(&self) -> i32 {
        2 * CHUNK
    }

    fn ceiling(&self, columns: CellBox, earlier: &dyn Fn(CellBox) -> i32) -> i32 {
        let reach = self.extent.max.max(-self.extent.min).xz().max_element();
        let around = IVec3::new(1, 0, 1) * ((reach + CHUNK - 1) / CHUNK);
        earlier(CellBox::new(columns.min - around, columns.max + around))
            .saturating_add(self.extent.max.y)
    }

    fn role(&self) -> Role {
        Role::Decor
    }
}
