//! `VoxelStageScript`, and telling when its script would give other cells.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use godot::init::is_editor_hint;
use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;
use parking_lot::{Mutex, MutexGuard};
use quarry_terrain::Script;

use super::chunk::VoxelChunk;
use super::exports::ExportHasher;
use super::script_call::{Caller, METHOD, is_in_script};
use super::{Fingerprint, mix};
use crate::api_error::{ApiError, ApiResult};
use crate::property::{Watched, note_change};
use crate::signal::Watch;

/// A stage of your own. Extend it, and write [method _generate].
///
/// Changing one of the script's exported variables or resources starts a new world, and so does
/// [method Resource.emit_changed]. A world with a file goes on, and keeps what it has stored.
///
/// The editor's preview runs it only if the script has [code]@tool[/code].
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
    /// The script with a hash of its code, and the names of its exported variables.
    exports: Option<((InstanceId, u32), Vec<StringName>)>,
    hasher: ExportHasher,
    listener: Option<Listener>,
    /// The plain stage, and the fingerprint that it was made at.
    stage: Option<(Fingerprint, Script)>,
}

/// Counts the `changed` signals of a stage, and of the resources that it exports.
struct Listener {
    changes: Arc<AtomicU64>,
    watch: Watch,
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
        self.known.lock()
    }

    /// A hash of which script it has, of that script's exported variables, and of its changes.
    pub fn fingerprint(this: &Gd<Self>) -> Fingerprint {
        let Some(script) = this.get_script() else { return Fingerprint::default() };
        // Only there is a script's code changed in place.
        let code = if is_editor_hint() { script.get_source_code().hash_u32() } else { 0 };
        let script = (script.instance_id(), code);
        let names = {
            let stage = this.bind();
            let exports = &mut stage.known().exports;
            exports.take_if(|(id, _)| *id != script);
            exports.get_or_insert_with(|| (script, exported_names(this))).1.clone()
        };
        let values: Vec<_> = names.iter().map(|name| this.get(name)).collect();
        let objects = values.iter().filter(|value| value.get_type() == VariantType::OBJECT);
        let sources: Vec<_> =
            objects.filter_map(Variant::object_id).chain([this.instance_id()]).collect();
        let changes =
            this.bind().known().listener.get_or_insert_with(Listener::new).listen(sources);
        let values = this.bind().known().hasher.fingerprint(&values);
        values.and(Fingerprint::of([script.0.to_i64() as u64, code.into(), changes]))
    }

    /// Looks for changes within large arrays and dictionaries, which only the next fingerprint shows.
    pub fn rehash_containers(&self) {
        self.known().hasher.rehash_containers();
    }

    /// Returns whether the stage exports anything that needs [`Self::rehash_containers`].
    pub fn has_large_containers(&self) -> bool {
        self.known().hasher.has_large_containers()
    }

    /// Like its fingerprint, but with no object's id in it. An exported resource counts by its own values.
    fn settings(this: &Gd<Self>) -> u64 {
        let is_plain = |value: &Variant| value.get_type() != VariantType::OBJECT;
        let values =
            exported_names(this).into_iter().map(|name| this.get(&name)).flat_map(|value| {
                let Ok(resource) = value.try_to::<Gd<Resource>>() else { return vec![value] };
                names_with(&resource, PropertyUsageFlags::STORAGE)
                    .iter()
                    .map(|name| resource.get(name))
                    .collect()
            });
        let hashes =
            Vec::from_iter(values.filter(is_plain).map(|value| u64::from(value.hash_u32())));
        let changes =
            this.bind().known().listener.as_ref().map_or(0, |it| it.changes.load(Relaxed));
        hashes.into_iter().fold(mix(1, changes), mix)
    }

    /// What it runs, if it is enabled. It equals the last one unless the fingerprint has changed.
    pub fn script(this: &Gd<Self>) -> ApiResult<Option<Script>> {
        if !this.bind().enabled.0 {
            return Ok(None);
        }
        let script = this.get_script().filter(|_| this.has_method(METHOD));
        let missing = || {
            ApiError::invalid(format_args!(
                "a VoxelStageScript has no {METHOD}(chunk). Attach a script that has one"
            ))
        };
        let script = script.ok_or_else(missing)?;
        let (name, runs) = (script.get_path().to_string(), script.is_tool() || !is_editor_hint());
        let (fingerprint, settings) = (Self::fingerprint(this), Self::settings(this));
        let stage = this.bind();
        let known = &mut stage.known().stage;
        known.take_if(|(made_at, _)| *made_at != fingerprint);
        let (_, script) = known.get_or_insert_with(|| {
            let caller = Caller::new(this.instance_id());
            let script = Script::new(name, move |input| runs.then(|| caller.call(input))?);
            (fingerprint, script.with_settings(settings))
        });
        Ok(Some(script.clone()))
    }
}

fn exported_names(stage: &Gd<VoxelStageScript>) -> Vec<StringName> {
    names_with(
        stage.upcast_ref(),
        PropertyUsageFlags::SCRIPT_VARIABLE | PropertyUsageFlags::STORAGE,
    )
}

fn names_with(resource: &Resource, usage: PropertyUsageFlags) -> Vec<StringName> {
    let (properties, usage) = (resource.get_property_list(), usage.ord() as i64);
    let has_usage = |property: &VarDictionary| property.at("usage").to::<i64>() & usage == usage;
    properties
        .iter_shared()
        .filter(has_usage)
        .map(|property| StringName::from(&property.at("name").stringify()))
        .collect()
}

impl Listener {
    fn new() -> Self {
        let changes = Arc::new(AtomicU64::new(0));
        let counter = changes.clone();
        let count = Callable::from_sync_fn("VoxelStageScript.count_change", move |_| {
            // A script may well give its noise the chunk's seed, and that is no new world.
            if !is_in_script() {
                counter.fetch_add(1, Relaxed);
                note_change();
            }
        });
        Self { changes, watch: Watch::new(count) }
    }

    /// Listens to these resources and no others, and returns how many changes there have been.
    fn listen(&mut self, sources: Vec<InstanceId>) -> u64 {
        self.watch.set(sources);
        self.changes.load(Relaxed)
    }
}
