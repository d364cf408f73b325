//! The stage that calls a game's script, and remembers where that failed.

use glam::IVec3;
use parking_lot::Mutex;
use quarry_voxel::{CHUNK, CellBox, Chunk};
use rustc_hash::FxHashSet;

use super::{Context, Role, Step};
use crate::pipeline::EarlierStages;
use crate::{Script, ScriptInput};

/// After this many failures no more are listed, and every chunk counts as one.
const MAX_FAILURES: usize = 1 << 20;

pub struct Scripted {
    script: Script,
    context: Context,
    failures: Mutex<FxHashSet<IVec3>>,
}

impl Scripted {
    pub fn new(script: &Script, context: &Context) -> Self {
        Self { script: script.clone(), context: context.clone(), failures: Mutex::default() }
    }
}

impl Step for Scripted {
    fn apply(&self, chunk: IVec3, cells: &mut Chunk, _: &EarlierStages) {
        let own = CellBox::of_chunk(chunk);
        if self
            .script
            .heights
            .as_ref()
            .is_some_and(|it| it.start.max(own.min.y) >= it.end.min(own.max.y))
        {
            return;
        }
        let seed = self.context.blueprint.seed;
        let catalog = self.context.catalog.clone();
        let input = ScriptInput { chunk, seed, catalog, cells: cells.clone() };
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
        self.script
            .heights
            .as_ref()
            .map_or(i32::MAX, |it| it.end.saturating_add(CHUNK - 1) & -CHUNK)
    }

    fn role(&self) -> Role {
        Role::Script
    }

    fn has_failed(&self, chunk: IVec3) -> bool {
        let failures = self.failures.lock();
        failures.len() == MAX_FAILURES || failures.contains(&chunk)
    }
}
