//! The built-in stages, ready to run.

mod caves;
mod ground;
mod relief;

use std::mem::discriminant;

use fearless_simd::Level;
use glam::IVec3;
use quarry_voxel::{Catalog, TypeId};

use crate::draft::Draft;
use crate::noise::Seed;
use crate::{RecipeError, Stage};

/// A stage with its noise set up and its types looked up.
pub trait Step: Send + Sync {
    /// Works on one chunk, as the stages before it left it.
    fn apply(&self, chunk: IVec3, draft: &mut Draft);
}

/// Checks each stage and sets it up.
pub fn prepare(
    stages: &[Stage],
    catalog: &Catalog,
    seed: Seed,
    level: Level,
) -> Result<Vec<Box<dyn Step>>, RecipeError> {
    let prepare_one = |(index, stage): (usize, &Stage)| -> Result<Box<dyn Step>, _> {
        // Stages are numbered within their kind, so that adding one reseeds no other kind.
        let alike = stages[..index].iter().filter(|s| discriminant(*s) == discriminant(stage));
        let seed = seed.with(alike.count() as u64);
        Ok(match stage {
            Stage::Terrain(settings) => {
                Box::new(ground::Ground::new(settings, catalog, seed.with(0), level)?)
            }
            Stage::Caves(settings) => Box::new(caves::Caves::new(settings, seed.with(1), level)?),
        })
    };
    stages.iter().enumerate().map(prepare_one).collect()
}

pub fn find_type(catalog: &Catalog, name: &str) -> Result<TypeId, RecipeError> {
    catalog.find(name).ok_or_else(|| RecipeError::UnknownType(name.into()))
}
