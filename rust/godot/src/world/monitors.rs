//! The statistics of all worlds together, as `Performance` monitors named `Quarry/<key>`.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use godot::classes::{Engine, Performance};
use godot::prelude::*;

use super::VoxelWorld;
use super::diagnostics::{Stat, stat_entries};

const GROUP: &str = "_quarry_worlds";

/// The number of worlds in the tree. The monitors exist while there is any.
static WORLDS: AtomicUsize = AtomicUsize::new(0);

pub fn join(world: &mut Node) {
    world.add_to_group(GROUP);
    if WORLDS.fetch_add(1, Relaxed) == 0 {
        for (index, name) in names().enumerate() {
            let monitor = Callable::from_fn("VoxelWorld.monitor", move |_| total(index));
            Performance::singleton().add_custom_monitor(&name, &monitor);
        }
    }
}

pub fn leave() {
    if WORLDS.fetch_sub(1, Relaxed) == 1 {
        names().for_each(|name| Performance::singleton().remove_custom_monitor(&name));
    }
}

fn names() -> impl Iterator<Item = String> {
    let none = stat_entries(&Default::default(), 0, Default::default());
    none.into_iter().map(|(key, _)| format!("Quarry/{key}"))
}

/// Returns the sum of a count over all worlds, or the longest of a wait.
fn total(index: usize) -> Variant {
    let tree = Engine::singleton().get_main_loop().and_then(|l| l.try_cast::<SceneTree>().ok());
    let members = tree.map(|tree| tree.get_nodes_in_group(GROUP)).unwrap_or_default();
    let worlds = members.iter_shared().filter_map(|node| node.try_cast::<VoxelWorld>().ok());
    let total = worlds
        .filter_map(|it| VoxelWorld::with(it.instance_id(), |it| it.stat_entries()[index].1).ok())
        .reduce(|a, b| match (a, b) {
            (Stat::Count(a), Stat::Count(b)) => Stat::Count(a + b),
            (Stat::Wait(a), Stat::Wait(b)) => Stat::Wait(a.max(b)),
            _ => a,
        });
    total.unwrap_or(Stat::Count(0)).to_variant()
}
