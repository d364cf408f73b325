//! The stages, ready to run. A new kind is one more [`Step`].

mod caves;
mod formula;
mod hollow;
mod landscape;
mod road;
mod scatter;
mod scripted;
mod seams;
mod terrain;
mod water;

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use fearless_simd::Level;
use glam::{IVec2, IVec3};
use quarry_voxel::{Catalog, Cell, CellBox, Chunk, SIDE, TypeId, TypeInfo};

use crate::noise::Seed;
use crate::overview::OverviewBuilder;
use crate::pipeline::{EarlierStages, Shapes};
use crate::{Blueprint, Fractal, RecipeError, ScatterSettings, Stage};
pub use hollow::Hollow;
pub use landscape::{Landscape, is_shared, running_order};
pub use scatter::{FoundFeature, Planners, Scatter};

/// A value for each cell of a column, as `[z][x]`.
pub type Map<T = f32> = [[T; SIDE]; SIDE];

/// A stage with its noise set up and its types looked up.
pub trait Step: Send + Sync {
    /// Works on one chunk, as the stages before it left it.
    ///
    /// It writes no other chunk. A feature that crosses chunks is seeded by where it is, and drawn
    /// by each chunk that it touches.
    fn apply(&self, chunk: IVec3, cells: &mut Chunk, earlier: &EarlierStages);

    /// Returns how many cells beyond the chunk the step reads, through `earlier`.
    fn reach(&self) -> i32 {
        0
    }

    /// Returns a height from which the step adds nothing to a box of columns of chunks. `earlier` gives the
    /// height from which the stages that it reads have left such a box empty.
    fn ceiling(&self, columns: CellBox, earlier: &dyn Fn(CellBox) -> i32) -> i32;

    /// Returns the kind of work that the step does, which decides how its output is cached.
    fn role(&self) -> Role;

    /// Returns whether the step's last run on a chunk failed.
    fn has_failed(&self, _chunk: IVec3) -> bool {
        false
    }

    /// Returns the surface heights over a column of chunks, if the step makes terrain from a height field.
    fn height_field(&self, _column: IVec2) -> Option<Map> {
        None
    }

    /// Returns whether the step can make ground where there was none, other than to seal water.
    fn adds_ground(&self) -> bool {
        false
    }

    /// Returns whether the step sets the liquids of cells itself.
    fn pours(&self) -> bool {
        false
    }

    fn as_scatter(&self) -> Option<&Scatter> {
        None
    }

    /// Returns whether the step adds ground that has no height field, and may overhang or float.
    fn adds_free_ground(&self) -> bool {
        false
    }

    /// Adds what the step does to the land as it is seen from afar. By default that is nothing.
    fn extend_overview<'a>(&'a self, _builder: &mut OverviewBuilder<'a>) {}

    /// Returns the step's noise fields, by name.
    fn fields(&self) -> Vec<(&'static str, &Fractal)> {
        Vec::new()
    }
}

/// The kind of work that a step does, by which the pipeline decides what to cache.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// Samples noise all over the chunk. The last output of several in a row is kept.
    Shape,
    /// Changes a few cells, which is quicker to do again than to keep.
    Detail,
    /// A detail that stands on the ground. Several in a row all read the same ground.
    Decor,
    /// May take any time, so its output is always kept.
    Script,
}

/// What all stages of a world share.
#[derive(Clone)]
pub struct Context {
    pub blueprint: Arc<Blueprint>,
    pub catalog: Arc<Catalog>,
    /// The heights of the cells that stages can fill.
    pub heights: Range<i32>,
    pub level: Level,
    /// Whether the stage has looked up a liquid type, and so may give it to cells.
    pub names_liquid: Arc<AtomicBool>,
    /// Whether an earlier stage may have placed blocks that are not ground.
    pub may_have_blocks: bool,
}

impl Context {
    /// Returns the solid type that a setting names.
    pub fn find(&self, setting: &'static str, name: &str) -> Result<TypeId, RecipeError> {
        let found = self.catalog.find(name).filter(|&id| Cell::full(id).is_solid());
        self.names_liquid.fetch_or(found.is_some_and(|id| self.catalog.is_liquid(id)), Relaxed);
        found.ok_or_else(|| RecipeError::UnknownType(setting, name.into()))
    }

    /// Returns the type of ground that a stage makes and gives none.
    fn rock(&self, landscape: &Landscape) -> Result<TypeId, RecipeError> {
        landscape.terrain.as_ref().map_or_else(
            || self.find("the type of new ground", &self.blueprint.rock),
            |it| Ok(it.rock),
        )
    }

    /// Returns whether a type is scattered as whole cubes.
    fn is_construction(&self, id: TypeId) -> bool {
        let mut names = self.catalog.get(id).into_iter().flat_map(TypeInfo::names);
        names.any(|name| self.blueprint.construction.contains(name))
    }

    /// Returns the solid type that an optional setting names, or `None` if it is empty.
    fn find_optional(
        &self,
        setting: &'static str,
        name: &str,
    ) -> Result<Option<TypeId>, RecipeError> {
        (!name.is_empty()).then(|| self.find(setting, name)).transpose()
    }

    fn find_all(
        &self,
        setting: &'static str,
        names: &[String],
    ) -> Result<Vec<TypeId>, RecipeError> {
        names.iter().map(|name| self.find(setting, name)).collect()
    }
}

/// Builds the step for a stage that follows the stages `before`, of which `shapes` made the ground.
pub fn prepare(
    stage: &Stage,
    before: &[Stage],
    landscape: &Arc<Landscape>,
    shapes: &Shapes,
    context: &Context,
) -> Result<Arc<dyn Step>, RecipeError> {
    let seed = seed_of(stage, before, context);
    let heights = context.heights.clone();
    let alike = before.iter().filter(|other| identity(other) == identity(stage)).count();
    Ok(match stage {
        Stage::Terrain(settings) => match landscape.terrain.clone().filter(|_| alike == 0) {
            Some(first) => {
                context.names_liquid.store(landscape.terrain_names_liquid, Relaxed);
                first
            }
            None => Arc::new(terrain::Terrain::new(settings, seed, context)?),
        },
        Stage::Caves(settings) => Arc::new(caves::Caves::new(settings, seed, context.level)),
        Stage::Seams(settings) => Arc::new(seams::Seams::new(settings, seed, landscape, context)?),
        Stage::Scatter(settings) => {
            let ground = || shapes.building_ground(heights);
            Arc::new(Scatter::new(settings, seed, before, landscape, ground, context)?)
        }
        Stage::Script(script) if script.hook.is_none() => {
            return Err(RecipeError::NoScript(script.identity().into()));
        }
        Stage::Script(script) => {
            Arc::new(scripted::Scripted::new(script, shapes.surface(heights), landscape, context))
        }
        Stage::Formula(settings) => {
            Arc::new(formula::FormulaStep::new(settings, landscape, context)?)
        }
        Stage::Water(settings) if settings.floods_caves => {
            Arc::new(water::Flood::new(settings, context)?)
        }
        Stage::Water(settings) => {
            let ground = shapes
                .free_ground(heights.start..heights.end.min(settings.level() + water::HEADROOM));
            Arc::new(water::Sea::new(settings, landscape, ground, context)?)
        }
        Stage::Road(settings) => {
            let path = landscape.roads[alike].clone();
            Arc::new(road::Road::new(
                settings,
                path,
                landscape,
                shapes.free_ground(heights),
                context,
            )?)
        }
        Stage::Biomes(_) => unreachable!("biomes run as a part of the terrain"),
    })
}

/// Returns a stage's seed. Stages are numbered among those of the same identity, so that adding or removing
/// one does not reseed different stages.
fn seed_of(stage: &Stage, before: &[Stage], context: &Context) -> Seed {
    let alike = before.iter().filter(|other| identity(other) == identity(stage)).count();
    let (kind, type_name) = identity(stage);
    let keys = type_name.bytes().map(u64::from).chain([alike as u64, kind]);
    keys.fold(Seed::new(context.blueprint.seed), Seed::with)
}

fn identity(stage: &Stage) -> (u64, &str) {
    match stage {
        Stage::Terrain(_) => (0, ""),
        Stage::Caves(_) => (1, ""),
        Stage::Seams(seams) => (2, &seams.type_name),
        // Neither is given a seed of its own.
        Stage::Script(_) | Stage::Formula(_) => (3, ""),
        Stage::Biomes(_) => (u64::MAX - 4, ""),
        Stage::Water(_) => (u64::MAX - 3, ""),
        Stage::Road(_) => (u64::MAX - 2, ""),
        Stage::Scatter(ScatterSettings { prefab: Some(prefab), .. }) => {
            let size = prefab.size().as_u64vec3();
            (1 << 32 | size.x << 16 | size.y << 8 | size.z, "")
        }
        Stage::Scatter(scatter) if scatter.model.is_some() => (u64::MAX, ""),
        Stage::Scatter(scatter) => (4 + scatter.feature as u64, &scatter.type_name),
    }
}

/// Returns the higher of two maps' values at each position.
pub fn higher<T: Copy>(mut first: Map<T>, second: &Map<T>, height: fn(T) -> f32) -> Map<T> {
    for (own, &other) in first.as_flattened_mut().iter_mut().zip(second.as_flattened()) {
        *own = if height(other) > height(*own) { other } else { *own };
    }
    first
}
