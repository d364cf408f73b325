//! The editor's worlds among each other: which takes over another's unsaved sculpting, and which needs a file of its own.
//!
//! The editor copies a node by its properties alone: to duplicate it, to paste it, or to rebuild its scene.

use std::cell::RefCell;

use godot::classes::FileAccess;
use godot::prelude::*;

use super::VoxelWorld;
use super::files::on_disk;

thread_local! {
    /// Each world that has been in an edited scene. Some are in other tabs now, or only in the undo history.
    static WORLDS: RefCell<Vec<InstanceId>> = const { RefCell::new(Vec::new()) };
}

/// The scene that a world was last in.
#[derive(Clone)]
pub struct Tab {
    root: InstanceId,
    path: GString,
}

impl VoxelWorld {
    pub(super) fn note_tab(&mut self) {
        let root = self.base().is_part_of_edited_scene().then(|| self.base().get_tree());
        let Some(root) = root.and_then(|tree| tree.get_edited_scene_root()) else { return };
        let tab = Tab { root: root.instance_id(), path: root.get_scene_file_path() };
        if self.authoring.tab.replace(tab).is_none() {
            WORLDS.with_borrow_mut(|all| all.push(self.base().instance_id()));
        }
    }

    /// The root of that scene, if the world is still in it.
    fn root(&self) -> Option<Gd<Node>> {
        let root = Gd::<Node>::try_from_instance_id(self.authoring.tab.as_ref()?.root).ok()?;
        let node = self.to_gd().upcast::<Node>();
        (root == node || root.is_ancestor_of(&node)).then_some(root)
    }

    /// Whether that scene stores its properties, as it does not for a node within an instance.
    pub(super) fn is_stored(&self) -> bool {
        self.root().is_some_and(|root| {
            let is_open = |owner| owner == root || root.is_editable_instance(&owner);
            root.instance_id() == self.base().instance_id()
                || self.base().get_owner().is_some_and(is_open)
        })
    }

    fn others(&self) -> impl Iterator<Item = Gd<Self>> + use<> {
        let own = self.base().instance_id();
        let all = WORLDS.with_borrow_mut(|all| {
            all.retain(|id| id.lookup_validity());
            all.clone()
        });
        all.into_iter().filter(move |&id| id != own).map(Gd::from_instance_id)
    }

    /// Whether another world of its scene has its file.
    pub(super) fn shares_base(&self) -> bool {
        let is_sharer =
            |other: &Self| other.base_path == self.base_path && other.root() == self.root();
        self.others().any(|other| is_sharer(&other.bind()))
    }

    /// The world that this one may be a copy of, if that has sculpting that is not in their file.
    pub(super) fn original(&self) -> Option<Gd<Self>> {
        let own = self.authoring.tab.as_ref()?;
        let is_own =
            |tab: &Tab| tab.root == own.root || !own.path.is_empty() && tab.path == own.path;
        // The latest, since an earlier one may have been copied in its turn.
        let mut others = Vec::from_iter(self.others()).into_iter().rev();
        others.find(|other| {
            let other = other.bind();
            let is_near =
                other.authoring.tab.as_ref().is_some_and(is_own) || other.root().is_none();
            is_near && other.base_path == self.base_path && other.authoring.drafts.is_ahead()
        })
    }

    /// One beside its scene, and named after that, which no file or world has.
    pub fn free_path(&self) -> GString {
        let scene = self.authoring.tab.as_ref().map(|tab| tab.path.get_basename());
        let name = GString::from(&self.base().get_name()).to_snake_case().validate_filename();
        let stem = scene.filter(|it| !it.is_empty()).map_or(format!("res://{name}"), String::from);
        let has = |world: &Self, path: &GString| {
            let has_changes =
                |path: std::path::PathBuf| world.authoring.drafts.has_changes_for(&path);
            world.base_path == *path || on_disk(path).is_some_and(has_changes)
        };
        let mut paths = (1..).map(|number| match number {
            1 => GString::from(&format!("{stem}.quarry")),
            _ => GString::from(&format!("{stem}_{number}.quarry")),
        });
        let is_taken = |path: &GString| {
            FileAccess::file_exists(path)
                || has(self, path)
                || self.others().any(|it| has(&it.bind(), path))
        };
        paths.find(|path| !is_taken(path)).expect("there is no last number")
    }
}
