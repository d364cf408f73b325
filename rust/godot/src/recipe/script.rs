//! `VoxelStageScript`: the one way in which a worker calls into Godot.

use std::cell::Cell;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;
use quarry_terrain::{Script, ScriptInput, Stage};
use quarry_voxel::Chunk;

use super::chunk::VoxelChunk;
use super::mix;
use super::script_errors::ErrorWatch;
use crate::problem::{Checked, Problem};
use crate::property::{Watched, note_change};

const METHOD: &str = "_generate";
/// A script that fails this often before it has ever worked is broken, and is not called again.
const PATIENCE: u32 = 4;

thread_local! {
    static IN_SCRIPT: Cell<bool> = const { Cell::new(false) };
}

/// Whether this thread is within a script stage.
pub fn is_in_script() -> bool {
    IN_SCRIPT.get()
}

/// A stage of your own. Extend it, and write [method _generate].
///
/// Changing one of the script's exported variables starts a new world, and so does
/// [method Resource.emit_changed].
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct VoxelStageScript {
    /// Whether the stage runs.
    #[export]
    #[init(val = Watched(true))]
    enabled: Watched<bool>,
    /// Behind a lock of its own, since workers may be reading `enabled`.
    known: Mutex<Known>,
    base: Base<Resource>,
}

/// What has been worked out about the attached script.
#[derive(Default)]
struct Known {
    /// The script, and the names of its exported variables.
    exports: Option<(InstanceId, Vec<StringName>)>,
    /// How often `changed` has been emitted, once that is connected.
    changes: Option<Arc<AtomicU64>>,
    /// The plain stage, and the fingerprint that it was made at.
    stage: Option<(u64, Script)>,
}

#[godot_api]
impl VoxelStageScript {
    /// Changes one chunk, as the stages before this one left it.
    ///
    /// It runs on any thread, for several chunks at once, and may run again for the same chunk. So
    /// it must give the same cells each time, change nothing else, and leave nodes and servers
    /// alone. After a script error the chunk stays as it was.
    #[func(virtual, gd_self)]
    fn generate(_this: Gd<Self>, _chunk: Gd<VoxelChunk>) {}
}

impl VoxelStageScript {
    fn known(&self) -> MutexGuard<'_, Known> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A hash of which script it has, of that script's exported variables, and of its changes.
    pub fn fingerprint(this: &Gd<Self>) -> u64 {
        let Some(script) = this.get_script().map(|script| script.instance_id()) else { return 0 };
        let (names, changes) = {
            let stage = this.bind();
            let known = &mut *stage.known();
            known.exports.take_if(|(id, _)| *id != script);
            let (_, names) = known.exports.get_or_insert_with(|| (script, exported_names(this)));
            (names.clone(), known.changes.get_or_insert_with(|| count_changes(this)).load(Relaxed))
        };
        let values = names.iter().map(|name| this.get(name).hash_u32().into());
        values.fold(mix(script.to_i64() as u64, changes), mix)
    }

    /// The stage, if it is enabled. It equals the last one unless the fingerprint has changed.
    pub fn stage(this: &Gd<Self>) -> Checked<Option<Stage>> {
        if !this.bind().enabled.0 {
            return Ok(None);
        }
        let script = this.get_script().filter(|_| this.has_method(METHOD));
        let missing =
            || Problem::invalid(format_args!("a VoxelStageScript has no {METHOD}(chunk)"));
        let name = script.ok_or_else(missing)?.get_path().to_string();
        let (fingerprint, stage) = (Self::fingerprint(this), this.bind());
        let known = &mut stage.known().stage;
        known.take_if(|(made_at, _)| *made_at != fingerprint);
        let (_, script) = known.get_or_insert_with(|| {
            let caller =
                Caller { stage: this.instance_id(), watch: ErrorWatch::new(), strikes: 0.into() };
            (fingerprint, Script::new(name, move |input| caller.call(input)))
        });
        Ok(Some(Stage::Script(script.clone())))
    }
}

fn exported_names(stage: &Gd<VoxelStageScript>) -> Vec<StringName> {
    let exported = (PropertyUsageFlags::SCRIPT_VARIABLE | PropertyUsageFlags::STORAGE).ord() as i64;
    let properties = stage.get_property_list();
    let is_exported =
        |property: &VarDictionary| property.at("usage").to::<i64>() & exported == exported;
    properties
        .iter_shared()
        .filter(is_exported)
        .map(|property| StringName::from(&property.at("name").stringify()))
        .collect()
}

fn count_changes(stage: &Gd<VoxelStageScript>) -> Arc<AtomicU64> {
    let changes = Arc::new(AtomicU64::new(0));
    let counter = changes.clone();
    let count = Callable::from_sync_fn("VoxelStageScript.count_change", move |_| {
        counter.fetch_add(1, Relaxed);
        note_change();
    });
    stage.clone().connect("changed", &count);
    changes
}

/// Calls a stage's script. The world keeps the stage alive for as long as its workers run.
struct Caller {
    stage: InstanceId,
    watch: ErrorWatch,
    /// Its failures so far, or `u32::MAX` once it has worked.
    strikes: AtomicU32,
}

impl Caller {
    fn call(&self, input: ScriptInput) -> Option<Chunk> {
        if (PATIENCE..u32::MAX).contains(&self.strikes.load(Relaxed)) {
            return None;
        }
        let mut stage = Gd::<Resource>::try_from_instance_id(self.stage).ok()?;
        let chunk = VoxelChunk::new(input);
        IN_SCRIPT.set(true);
        let (outcome, has_failed) =
            self.watch.run(|| stage.try_call(METHOD, &[chunk.to_variant()]));
        IN_SCRIPT.set(false);
        if outcome.is_err() {
            if self.strikes.swap(PATIENCE, Relaxed) != PATIENCE {
                Problem::invalid(format_args!("{METHOD} must take one VoxelChunk"))
                    .report("VoxelStageScript");
            }
        } else if let Some(cells) = chunk.bind().cells().filter(|_| !has_failed) {
            self.strikes.store(u32::MAX, Relaxed);
            return Some(cells);
        } else if self.strikes.fetch_update(Relaxed, Relaxed, |n| n.checked_add(1))
            == Ok(PATIENCE - 1)
        {
            godot_warn!("VoxelStageScript: {METHOD} has failed on every chunk, and is left out.");
        }
        None
    }
}
