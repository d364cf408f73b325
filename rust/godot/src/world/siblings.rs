//! Relations between the worlds in the editor: which takes over another's unsaved sculpting, and
//! which needs a file of its own.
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
pub struct EditedScene {
    root: InstanceId,
    path: GString,
}

impl VoxelWorld {
    pub(super) fn record_scene(&mut self) {
        let root = self.base().is_part_of_edited_scene().then(|| self.base().get_tree());
        let Some(root) = root.and_then(|tree| tree.get_edited_scene_root()) else { return };
        let scene = EditedScene { root: root.instance_id(), path: root.get_scene_file_path() };
        if self.authoring.scene.replace(scene).is_none() {
            WORLDS.with_borrow_mut(|all| all.push(self.base().instance_id()));
        }
    }

    /// Returns the root of the edited scene, if the world is still in it.
    fn root(&self) -> Option<Gd<Node>> {
        let root = Gd::<Node>::try_from_instance_id(self.authoring.scene.as_ref()?.root).ok()?;
        let node = self.to_gd().upcast::<Node>();
        (root == node || root.is_ancestor_of(&node)).then_some(root)
    }

    /// Returns whether the edited scene stores the world's properties, as it does not for a node within an instance.
    pub(super) fn is_stored(&self) -> bool {
        self.root().is_some_and(|root| {
            let is_open = |owner| owner == root || root.is_editable_instance(&owner);
            root.instance_id() == self.base().instance_id()
                || self.base().get_owner().is_some_and(is_open)
        })
    }

    fn others(&self) -> impl Iterator<Item = InstanceId> + use<> {
        let own = self.base().instance_id();
        let all = WORLDS.with_borrow_mut(|all| {
            all.retain(|id| id.lookup_validity());
            all.clone()
        });
        all.into_iter().filter(move |&id| id != own)
    }

    /// Returns whether another world of the same scene has the same base file.
    pub(super) fn shares_base(&self) -> bool {
        let is_sharer =
            |other: &mut Self| other.base_path == self.base_path && other.root() == self.root();
        self.others().any(|other| Self::with(other, is_sharer) == Ok(true))
    }

    /// Returns the world that this one may be a copy of, if that has sculpting that is not in their file.
    pub(super) fn original(&self) -> Option<InstanceId> {
        let own = self.authoring.scene.as_ref()?;
        let is_own = |scene: &EditedScene| {
            scene.root == own.root || !own.path.is_empty() && scene.path == own.path
        };
        // The latest, since an earlier one may have been copied in its turn.
        let mut others = Vec::from_iter(self.others()).into_iter().rev();
        let is_original = |other: &mut Self| {
            let is_near =
                other.authoring.scene.as_ref().is_some_and(is_own) || other.root().is_none();
            is_near && other.base_path == self.base_path && other.authoring.copies.is_ahead()
        };
        others.find(|&other| Self::with(other, is_original) == Ok(true))
    }

    /// Returns a base path beside the world's scene, and named after it, which no file or world has.
    pub fn free_path(&self) -> GString {
        let scene = self.authoring.scene.as_ref().map(|scene| scene.path.get_basename());
        let name = GString::from(&self.base().get_name()).to_snake_case().validate_filename();
        let stem = scene.filter(|it| !it.is_empty()).map_or(format!("res://{name}"), String::from);
        let has = |world: &Self, path: &GString| {
            let has_changes =
                |path: std::path::PathBuf| world.authoring.copies.has_changes_for(&path);
            world.base_path == *path || on_disk(path).is_some_and(has_changes)
        };
        let mut paths = (1..).map(|number| match number {
            1 => GString::from(&format!("{stem}.quarry")),
            _ => GString::from(&format!("{stem}_{number}.quarry")),
        });
        let is_taken = |path: &GString| {
            FileAccess::file_exists(path)
                || has(self, path)
                || self.others().any(|id| Self::with(id, |other| has(other, path)) == Ok(true))
        };
        paths.find(|path| !is_taken(path)).expect("there is no last number")
    }
}
