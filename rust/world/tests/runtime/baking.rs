//! Storing generated ground: by a bake, and because a script made it.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use glam::IVec3;
use quarry_storage::{Files, StorageError, StorageErrorKind};
use quarry_terrain::{Generator, Recipe, Script, Stage};
use quarry_voxel::simd::Level;
use quarry_voxel::{Catalog, Cell, Chunk};

use crate::disk::{Disk, bounded, open};
use crate::rig::{EditShorthand, Rig, anchor, sphere};

fn start(disk: &Disk, generator: Generator) -> Rig {
    let mut rig = Rig::flat(0.0);
    rig.world.restart(generator);
    rig.saved_at(&disk.path("w"))
}

pub fn bake(rig: &mut Rig) -> Result<(), StorageError> {
    let (mut bake, mut progress) = (rig.world.bake()?, Ok(0.0));
    rig.until(|rig| {
        progress = rig.world.advance_bake(&mut bake);
        !progress.as_ref().is_ok_and(|&share| share < 1.0)
    });
    progress.map(drop)
}

/// Fills chunks with a type, but fails on one, and counts its calls.
fn scripted(type_id: u16, fails_at: IVec3) -> (Recipe, Arc<AtomicUsize>) {
    let (mut recipe, calls) = (Recipe::flat(0), Arc::new(AtomicUsize::new(0)));
    let counter = calls.clone();
    recipe.stages.push(Stage::Script(Script::new("fill".into(), move |input| {
        counter.fetch_add(1, Relaxed);
        (input.chunk != fails_at).then(|| Chunk::filled(Cell::full(type_id)))
    })));
    (recipe, calls)
}

#[test]
fn a_baked_world_has_every_cell_and_needs_no_generator() {
    let (disk, mut plain) = (Disk::new(), Rig::flat(0.0));
    let mut rig = start(&disk, bounded(&Recipe::default(), 200));
    plain.world.restart(bounded(&Recipe::default(), 200));
    rig.world.set_threads(3).unwrap();
    let under_way = rig.world.bake().unwrap();
    rig.frame(0);
    for rig in [&mut rig, &mut plain] {
        rig.world.brush(&sphere([70.0, 0.0, 70.0], 20.0, 6)).unwrap();
    }
    bake(&mut rig).unwrap();
    drop((under_way, rig));
    let (mut rig, all) = (open(&disk.path("w")), plain.world.map().bounds());
    rig.world.set_interests(&[anchor(0.0, 0.0, 300.0)]);
    rig.settle();
    let [ours, theirs] =
        [&mut rig, &mut plain].map(|it| it.world.map_mut().export(all.min, all.size()).encode());
    assert!(ours == theirs);
    assert_eq!(rig.world.map().generator().stage_runs(), [0; 8]);
}

#[test]
fn a_bake_stops_with_its_handle_and_the_next_makes_only_the_rest() {
    let (disk, (recipe, calls)) = (Disk::new(), scripted(6, IVec3::MAX));
    // More than one strip, and not a whole number of them.
    let mut rig = start(&disk, bounded(&recipe, 34 * 32));
    let mut first = rig.world.bake().unwrap();
    // These batches make one commit.
    assert_eq!(rig.work(4), 4);
    assert!((0.01..0.2).contains(&rig.world.advance_bake(&mut first).unwrap()));
    drop(first);
    let generated = calls.load(Relaxed);
    rig.work(usize::MAX);
    assert_eq!(calls.load(Relaxed), generated);
    bake(&mut rig).unwrap();
    assert_eq!(calls.load(Relaxed), 34 * 34 * 8);
}

#[test]
fn a_bake_needs_a_file_and_bounds_and_ends_with_its_world() {
    let (disk, mut rig) = (Disk::new(), Rig::flat(0.0));
    assert!(bake(&mut rig).unwrap_err().message.contains("unbounded"));
    rig.world.restart(bounded(&Recipe::flat(0), 64));
    assert!(bake(&mut rig).unwrap_err().message.contains("no save_path"));
    rig = rig.saved_at(&disk.path("w"));
    let mut under_way = rig.world.bake().unwrap();
    rig.world.close(false).unwrap();
    rig.work(9);
    assert_eq!(rig.world.advance_bake(&mut under_way).unwrap_err().kind, StorageErrorKind::Closed);
    assert_eq!(disk.names(), ["w"]);
}

#[test]
fn what_a_script_made_near_a_player_or_in_a_bake_outlasts_it_but_its_failures_do_not() {
    for is_baked in [false, true] {
        let disk = Disk::new();
        let mut rig = start(&disk, bounded(&scripted(6, IVec3::ZERO).0, 640));
        if is_baked {
            assert!(bake(&mut rig).unwrap_err().message.contains("failed on 1 chunks"));
        } else {
            rig.world.set_interests(&[anchor(0.0, 0.0, 60.0)]);
            rig.settle();
        }
        drop(rig);
        let files = Files::open(Some(&disk.path("w")), None);
        let mut header = files.header().unwrap();
        header.blueprint.recipe = scripted(7, IVec3::MAX).0;
        let mut rig = Rig::flat(0.0);
        let catalog = Catalog::default();
        rig.world.restart(
            Generator::from_blueprint(header.blueprint, &catalog, header.bounds, Level::new())
                .unwrap(),
        );
        rig.world.open(files);
        let types = [0, 40, 300].map(|x| rig.world.map_mut().cell(IVec3::new(x, 0, 0)).type_id());
        assert_eq!(types, [7, 6, if is_baked { 6 } else { 7 }]);
    }
}

#[test]
fn a_bake_ends_though_every_frame_has_an_edit() {
    let (disk, mut type_id) = (Disk::new(), 2);
    let mut rig = start(&disk, bounded(&Recipe::flat(0), 200));
    let mut bake = rig.world.bake().unwrap();
    rig.until(|rig| {
        type_id = 8 - type_id;
        rig.world.set_cell(IVec3::ONE, Cell::full(type_id));
        rig.world.advance_bake(&mut bake) == Ok(1.0)
    });
}
