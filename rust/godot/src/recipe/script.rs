//! `VoxelStageScript`, and detecting when its script would generate different cells.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use godot::init::is_editor_hint;
use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;
use parking_lot::{Mutex, MutexGuard};
use quarry_terrain::Script;

use super::chunk::VoxelChunk;
use super::exports::ExportHasher;
use super::script_call::{METHOD, ScriptCaller, height_range, is_in_script};
use super::{Fingerprint, mix};
use crate::api_error::{ApiError, ApiResult};
use crate::property::{Watched, note_change};
use crate::signal::Watch;

/// A stage of your own. Extend it, and write [method _generate].
///
/// Changing one of the script's exported variables or resources starts a new world, and so does
/// [method Resource.emit_changed]. A world with a file goes on, and keeps what it has stored.
///
/// A saved world knows the stage by its [member Resource.resource_name], or else by its script's path.
///
/// The editor's preview runs it only if the script has [code]@tool[/code].
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct VoxelStageScript {
    /// Whether the stage runs.
    #[export]
    #[init(val = Watched(true))]
    enabled: Watched<bool>,
    /// The cache has its own lock, since workers may be reading `enabled`.
    cache: Mutex<ScriptCache>,
    base: Base<Resource>,
}

/// Cached facts about the attached script.
#[derive(Default)]
struct ScriptCache {
    /// The script's id with a hash of its code, and the names of its exported variables.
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

    /// Optional: the heights of the cells that the stage changes, from `x` up to but not including `y`.
    /// [method _generate] is not called for a chunk that has none of them, and light need not look for the
    /// stage's cells above them.
    #[func(virtual, gd_self)]
    fn get_height_range(_this: Gd<Self>) -> Vector2i {
        Vector2i::new(i32::MIN, i32::MAX)
    }
}

impl VoxelStageScript {
    fn cache(&self) -> MutexGuard<'_, ScriptCache> {
        self.cache.lock()
    }

    /// Hashes the stage's script, that script's exported variables, and the count of `changed`
    /// signals.
    pub fn fingerprint(this: &Gd<Self>) -> Fingerprint {
        let Some(script) = this.get_script() else { return Fingerprint::default() };
        // Only the editor changes a script's code in place.
        let code = if is_editor_hint() { script.get_source_code().hash_u32() } else { 0 };
        let script = (script.instance_id(), code);
        let names = {
            let stage = this.bind();
            let exports = &mut stage.cache().exports;
            exports.take_if(|(id, _)| *id != script);
            exports.get_or_insert_with(|| (script, exported_names(this))).1.clone()
        };
        let values: Vec<_> = names.iter().map(|name| this.get(name)).collect();
        let objects = values.iter().filter(|value| value.get_type() == VariantType::OBJECT);
        let sources: Vec<_> =
            objects.filter_map(Variant::object_id).chain([this.instance_id()]).collect();
        let changes =
            this.bind().cache().listener.get_or_insert_with(Listener::new).listen(sources);
        let values = this.bind().cache().hasher.fingerprint(&values);
        values.and(Fingerprint::of([script.0.to_i64() as u64, code.into(), changes]))
    }

    /// Rehashes large arrays and dictionaries, so that the next fingerprint shows changes within
    /// them.
    pub fn rehash_containers(&self) {
        self.cache().hasher.rehash_containers();
    }

    /// Returns whether the stage exports anything that needs [`Self::rehash_containers`].
    pub fn has_large_containers(&self) -> bool {
        self.cache().hasher.has_large_containers()
    }

    /// Hashes the exported variables and the count of changes as [`Self::fingerprint`] does, but
    /// without object ids. An exported resource is hashed by its own values.
    fn settings_hash(this: &Gd<Self>) -> u64 {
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
            this.bind().cache().listener.as_ref().map_or(0, |it| it.changes.load(Relaxed));
        hashes.into_iter().fold(mix(1, changes), mix)
    }

    /// Returns the plain stage, if it is enabled. The result equals the previous one unless the
    /// fingerprint has changed.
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
        let path = script.get_path().to_string();
        let runs = script.is_tool() || !is_editor_hint();
        let fingerprint = Self::fingerprint(this);
        let settings = Self::settings_hash(this);
        let heights = if runs { height_range(this.clone().upcast())? } else { None };
        let stage = this.bind();
        let cached = &mut stage.cache().stage;
        cached.take_if(|(made_at, _)| *made_at != fingerprint);
        let (_, script) = cached.get_or_insert_with(|| {
            let caller = ScriptCaller::new(this.instance_id());
            let script = Script::new(path, move |input| runs.then(|| caller.call(input))?);
            (fingerprint, script.with_settings(settings))
        });
        let mut script = script.clone();
        script.heights = heights;
        script.resource_name = Some(this.get_name().to_string());
        Ok(Some(script))
    }
}

fn exported_names(stage: &Gd<VoxelStageScript>) -> Vec<StringName> {
    names_with(
        stage.upcast_ref(),
        PropertyUsageFlags::SCRIPT_VARIABLE | PropertyUsageFlags::STORAGE,
    )
}

fn names_with(resource: &Resource, usage: PropertyUsageFlags) -> Vec<StringName> {
    let properties = resource.get_property_list();
    let usage = usage.ord() as i64;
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
            // A script may set its noise's seed for each chunk, which must not start a new world.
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
