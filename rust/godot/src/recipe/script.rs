//! `VoxelStageScript`, and detecting when its script would generate different cells.

use std::sync::Arc;

use godot::init::is_editor_hint;
use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;
use parking_lot::{Mutex, MutexGuard};
use quarry_terrain::{Script, ScriptTraits};

use super::chunk::VoxelChunk;
use super::exports::ExportHasher;
use super::listener::Listener;
use super::script_call::{METHOD, ScriptCaller, traits_of};
use super::{Fingerprint, mix};
use crate::api_error::{ApiError, ApiResult};
use crate::property::Watched;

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
    /// Hears the stage, and the resources that it exports.
    listener: Option<Listener>,
    /// The exported variables that the script has been caught changing, and that are no longer watched.
    unwatched: Vec<StringName>,
    /// How many times the stage has changed after it had run.
    changes_after_running: u32,
    /// The plain stage, and the fingerprint that it was made at.
    stage: Option<(Fingerprint, Script)>,
    caller: Option<Arc<ScriptCaller>>,
}

#[godot_api]
impl VoxelStageScript {
    /// Changes one chunk, as the stages before this one left it.
    ///
    /// It runs on any thread, for several chunks at once, and may run again for the same chunk. So
    /// it must give the same cells each time, change nothing else, not await, and leave nodes
    /// and servers alone. After a script error the chunk stays as it was.
    #[func(virtual, gd_self)]
    fn generate(_this: Gd<Self>, _chunk: Gd<VoxelChunk>) {}

    /// Optional: the heights of the cells that the stage changes, from `x` up to but not including `y`.
    /// [method _generate] is not called for a chunk that has none of them, and light need not look for the
    /// stage's cells above them.
    #[func(virtual, gd_self)]
    fn get_height_range(_this: Gd<Self>) -> Vector2i {
        Vector2i::new(i32::MIN, i32::MAX)
    }

    /// Optional: return true to promise that this and every later version of the game makes the same cells
    /// from the same seed. The stage's chunks are then generated again when they are needed, and not saved.
    #[func(virtual, gd_self)]
    fn is_repeatable(_this: Gd<Self>) -> bool {
        false
    }

    /// Optional: return false if what the stage makes is too small or too deep to see from afar. It is then
    /// not run for the land within [member VoxelWorld.far_distance], most of which is never visited.
    #[func(virtual, gd_self)]
    fn affects_distant_terrain(_this: Gd<Self>) -> bool {
        true
    }
}

impl VoxelStageScript {
    fn cache(&self) -> MutexGuard<'_, ScriptCache> {
        self.cache.lock()
    }

    fn changes(&self) -> u64 {
        self.cache().listener.as_ref().map_or(0, Listener::changes)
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
            let ScriptCache { exports, unwatched, .. } = &mut *stage.cache();
            exports.take_if(|(id, _)| *id != script);
            exports.get_or_insert_with(|| (script, exported_names(this, unwatched))).1.clone()
        };
        let values: Vec<_> = names.iter().map(|name| this.get(name)).collect();
        let objects = values.iter().filter(|value| value.get_type() == VariantType::OBJECT);
        let sources = objects.filter_map(Variant::object_id).filter(|&id| id != this.instance_id());
        let new_listener = || Listener::owned_by(&mut this.clone().upcast::<Object>());
        this.bind().cache().listener.get_or_insert_with(new_listener).listen(sources);
        let changes = this.bind().changes();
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
        let unwatched = this.bind().cache().unwatched.clone();
        let values = exported_names(this, &unwatched)
            .into_iter()
            .map(|name| this.get(&name))
            .flat_map(|value| {
                let Ok(resource) = value.try_to::<Gd<Resource>>() else { return vec![value] };
                names_with(&resource, PropertyUsageFlags::STORAGE)
                    .iter()
                    .map(|name| resource.get(name))
                    .collect()
            });
        let hashes =
            Vec::from_iter(values.filter(is_plain).map(|value| u64::from(value.hash_u32())));
        hashes.into_iter().fold(mix(1, this.bind().changes()), mix)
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
        Self::catch_own_changes(this, &path);
        let fingerprint = Self::fingerprint(this);
        let settings = Self::settings_hash(this);
        let traits = if runs { traits_of(this.clone().upcast())? } else { ScriptTraits::default() };
        let stage = this.bind();
        let ScriptCache { stage: cached, caller: last_caller, changes_after_running, .. } =
            &mut *stage.cache();
        cached.take_if(|(made_at, _)| *made_at != fingerprint);
        let (_, script) = cached.get_or_insert_with(|| {
            // A game that changes a stage now and then pays for ever fewer checks.
            let is_checked =
                *changes_after_running > 0 && (*changes_after_running + 1).is_power_of_two();
            let caller = last_caller
                .insert(ScriptCaller::new(this.instance_id(), is_checked).into())
                .clone();
            let script = Script::new(path, move |input| runs.then(|| caller.call(input))?);
            (fingerprint, script.with_settings(settings))
        });
        let mut script = script.clone();
        script.traits = traits;
        script.resource_name = Some(this.get_name().to_string());
        Ok(Some(script))
    }

    /// Finds out whether the stage has changed because its own script changes an exported variable, which
    /// would start a new world on every frame. That variable is then reported, and no longer watched.
    ///
    /// A worker cannot tell its script's writes from the game's. So the latest chunks are run again here,
    /// while the game is not running.
    fn catch_own_changes(this: &Gd<Self>, path: &str) {
        let fingerprint = Self::fingerprint(this);
        let (caller, names) = {
            let stage = this.bind();
            let mut cache = stage.cache();
            let has_changed = cache.stage.as_ref().is_some_and(|it| it.0 != fingerprint);
            let Some(caller) = cache.caller.take_if(|it| has_changed && it.has_run()) else {
                return;
            };
            cache.changes_after_running = cache.changes_after_running.saturating_add(1);
            (caller, exported_names(this, &cache.unwatched))
        };
        let hashes = || Vec::from_iter(names.iter().map(|name| this.get(name).hash_u32()));
        let before = hashes();
        caller.repeat_latest_until(|| hashes() != before);
        let changed =
            names.iter().zip(before.iter().zip(hashes())).filter(|(_, (old, new))| *old != new);
        let changed = Vec::from_iter(changed.map(|(name, _)| name.clone()));
        if let Some(name) = changed.first() {
            godot_error!(
                "VoxelStageScript: {METHOD} in \"{path}\" changes the exported variable \"{name}\", and each \
                 change would start a new world. Changes to it are ignored from now on. Use a local variable."
            );
            let stage = this.bind();
            let mut cache = stage.cache();
            cache.unwatched.extend(changed);
            cache.exports = None;
        }
    }
}

fn exported_names(stage: &Gd<VoxelStageScript>, unwatched: &[StringName]) -> Vec<StringName> {
    let usage = PropertyUsageFlags::SCRIPT_VARIABLE | PropertyUsageFlags::STORAGE;
    let names = names_with(stage.upcast_ref(), usage).into_iter();
    names.filter(|name| !unwatched.contains(name)).collect()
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
