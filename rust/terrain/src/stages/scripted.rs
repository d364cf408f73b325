//! The stage that calls a game's script, and remembers where that failed.

use std::sync::Arc;

use glam::IVec3;
use parking_lot::Mutex;
use quarry_voxel::{CHUNK, CellBox, Chunk};
use rustc_hash::FxHashSet;

use super::{Context, Landscape, Role, Step};
use crate::overview::OverviewBuilder;
use crate::pipeline::EarlierStages;
use crate::{BiomeMap, Script, ScriptInput, SurfaceHeights};

/// After this many failures no more are listed, and every chunk counts as one.
const MAX_FAILURES: usize = 1 << 20;

pub struct Scripted {
    script: Script,
    context: Context,
    surface: Arc<SurfaceHeights>,
    biomes: Option<Arc<BiomeMap>>,
    failures: Mutex<FxHashSet<IVec3>>,
}

impl Scripted {
    pub fn new(
        script: &Script,
        surface: SurfaceHeights,
        landscape: &Landscape,
        context: &Context,
    ) -> Self {
        Self {
            script: script.clone(),
            context: context.clone(),
            surface: surface.into(),
            biomes: landscape.biomes.clone(),
            failures: Mutex::default(),
        }
    }
}

impl Step for Scripted {
    fn apply(&self, chunk: IVec3, cells: &mut Chunk, _: &EarlierStages) {
        if !self.script.traits.runs_in(CellBox::of_chunk(chunk)) {
            return;
        }
        let seed = self.context.blueprint.seed;
        let catalog = self.context.catalog.clone();
        let input = ScriptInput {
            chunk,
            seed,
            catalog,
            surface: self.surface.clone(),
            biomes: self.biomes.clone(),
            cells: cells.clone(),
        };
        let made = self.script.hook.as_ref().and_then(|hook| hook(input));
        let mut failures = self.failures.lock();
        if failures.len() < MAX_FAILURES {
            _ = if made.is_some() { failures.remove(&chunk) } else { failures.insert(chunk) };
        }
        if let Some(made) = made {
            *cells = made;
        }
    }

    fn ceiling(&self, _: CellBox, _: &dyn Fn(CellBox) -> i32) -> i32 {
        // Nothing keeps a script from changing all of a chunk that it is run on.
        match &self.script.traits.heights {
            None => i32::MAX,
            Some(heights) if heights.is_empty() => i32::MIN,
            Some(heights) => heights.end.saturating_add(CHUNK - 1) & -CHUNK,
        }
    }

    fn extend_overview(&self, builder: &mut OverviewBuilder) {
        builder.overview.needs_cells |= self.script.traits.affects_distant_terrain;
    }

    fn role(&self) -> Role {
        Role::Script
    }

    fn pours(&self) -> bool {
        true
    }

    fn has_failed(&self, chunk: IVec3) -> bool {
        let failures = self.failures.lock();
        failures.len() == MAX_FAILURES || failures.contains(&chunk)
    }
}
