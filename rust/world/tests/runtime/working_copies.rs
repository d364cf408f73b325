//! An editor's working copies of an authored file.

use std::fs;
use std::path::Path;

use glam::IVec3;
use quarry_storage::{Base, Files, StorageErrorKind, WorkingCopies};
use quarry_voxel::{Catalog, Cell};

use crate::disk::{Disk, open, open_with, peek};
use crate::rig::{EditShorthand, Rig};

/// One world in an editor.
#[derive(Default)]
struct Editor {
    rig: Option<Rig>,
    copies: WorkingCopies,
}

impl Editor {
    fn at(path: &Path) -> Self {
        let mut editor = Self::default();
        assert_eq!(editor.go_to(path), None);
        editor
    }

    fn go_to(&mut self, path: &Path) -> Option<StorageErrorKind> {
        self.rig = None;
        let (rig, error) = open_with(self.copies.open(Some(path)), &Catalog::default());
        self.rig = Some(rig);
        error.map(|error| error.kind)
    }

    fn place_brick(&mut self, path: &Path, x: i32) {
        let world = &mut self.rig.as_mut().unwrap().world;
        world.set_cell(IVec3::new(x, 9, 0), Cell::full(6));
        if self.copies.note_change().unwrap() {
            world.open(self.copies.open(Some(path)));
        }
        world.flush().unwrap();
    }

    fn shown(&mut self) -> Vec<i32> {
        bricks(self.rig.as_mut().unwrap())
    }
}

fn bricks(rig: &mut Rig) -> Vec<i32> {
    (0..8).filter(|&x| rig.world.map_mut().cell(IVec3::new(x, 9, 0)).is_solid()).collect()
}

#[test]
fn the_file_changes_only_when_it_is_published() {
    let disk = Disk::new();
    let path = disk.path("level.quarry");
    let mut editor = Editor::at(&path);
    assert_eq!(editor.copies.publish(), Ok(vec![]));
    editor.place_brick(&path, 1);
    assert!(disk.names().is_empty());
    assert_eq!(editor.copies.publish(), Ok(vec![]));
    editor.place_brick(&path, 2);
    assert_eq!(bricks(&mut peek(&path)), [1]);
    assert_eq!(editor.copies.publish(), Ok(vec![]));
    assert_eq!(disk.names(), ["level.quarry"]);
    assert_eq!(Editor::at(&path).shown(), [1, 2]);
    assert!(!editor.copies.is_stale() && !editor.copies.is_changed());
}

#[test]
fn a_running_game_does_not_stop_publishing_and_keeps_its_own_level() {
    let disk = Disk::new();
    let path = disk.path("level.quarry");
    let play = || open_with(Files::open(None, Some(Base::Editable(&path))), &Catalog::default()).0;
    let mut editor = Editor::at(&path);
    editor.place_brick(&path, 1);
    assert_eq!(editor.copies.publish(), Ok(vec![]));
    let mut game = play();
    editor.place_brick(&path, 2);
    assert_eq!(editor.copies.publish(), Ok(vec![]));
    assert_eq!(bricks(&mut game), [1]);
    assert_eq!(bricks(&mut play()), [1, 2]);
}

#[test]
fn a_new_path_takes_a_copy_and_an_old_one_has_its_changes_back() {
    let disk = Disk::new();
    let [first, second] = ["first", "second"].map(|name| disk.path(name));
    let mut editor = Editor::at(&first);
    editor.place_brick(&first, 1);
    editor.go_to(&second);
    editor.place_brick(&second, 2);
    editor.copies.publish().unwrap();
    assert_eq!((bricks(&mut peek(&second)), first.exists()), (vec![1, 2], false));
    assert!(editor.copies.has_changes_for(&first));
    editor.go_to(&first);
    assert_eq!(editor.shown(), [1]);
}

#[test]
fn another_editors_version_is_followed_or_else_kept() {
    let disk = Disk::new();
    let path = disk.path("level");
    let [mut ours, mut theirs, idle] = [(); 3].map(|()| Editor::at(&path));
    ours.place_brick(&path, 1);
    theirs.place_brick(&path, 2);
    theirs.copies.publish().unwrap();
    assert!(idle.copies.is_stale() && !ours.copies.is_stale());
    let backup = ours.copies.publish().unwrap().remove(0);
    assert_eq!([&path, &backup].map(|it| bricks(&mut peek(it))), [[1], [2]]);
}

#[test]
fn a_file_that_is_foreign_or_in_use_is_left_alone() {
    let disk = Disk::new();
    let (text, save) = (disk.path("notes"), disk.path("save"));
    fs::write(&text, "not a world").unwrap();
    let mut editor = Editor::default();
    assert_eq!(editor.go_to(&text), Some(StorageErrorKind::Unrecognized));
    editor.place_brick(&text, 1);
    assert_eq!(editor.copies.publish(), Ok(vec![]));
    assert_eq!(fs::read(&text).unwrap(), b"not a world");

    let mut game = open(&save);
    game.world.set_cell(IVec3::new(3, 9, 0), Cell::full(6));
    game.world.flush().unwrap();
    editor.go_to(&save);
    editor.place_brick(&save, 4);
    assert_eq!(editor.copies.publish().unwrap_err().kind, StorageErrorKind::InUse);
    drop(game);
    editor.copies.publish().unwrap();
    assert_eq!(bricks(&mut peek(&save)), [3, 4]);
}

#[test]
fn a_file_that_is_left_for_another_gets_its_changes_unless_they_went_along() {
    let disk = Disk::new();
    let [first, second, third] = ["first", "second", "third"].map(|name| disk.path(name));
    let mut editor = Editor::at(&first);
    editor.place_brick(&first, 1);
    editor.copies.publish().unwrap();
    editor.place_brick(&first, 2);
    editor.go_to(&second);
    editor.copies.publish().unwrap();
    editor.place_brick(&second, 3);
    fs::copy(&first, &third).unwrap();
    editor.go_to(&third);
    editor.copies.publish().unwrap();
    let found = [first, second, third].map(|it| bricks(&mut peek(&it)));
    assert_eq!(found, [vec![1], vec![1, 2, 3], vec![1]]);
}
