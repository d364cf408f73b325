//! How many bytes things take, and that bulk data delays no edit.

use std::time::Duration;

use glam::{DVec3, IVec3};
use quarry_terrain::Recipe;
use quarry_voxel::{AIR, Catalog, Edit};

use crate::rig::{Rig, block, carve, generator, sphere};

/// Returns a server with a megabyte in each of some chunks around the origin.
fn heavy(chunks: i32) -> Rig {
    let mut rig = Rig::flat();
    let mut random = fastrand::Rng::with_seed(1);
    for x in 0..chunks {
        let data = Some((0..1_000_000).map(|_| random.u8(..)).collect());
        rig.world.apply(&Edit::SetData { at: IVec3::new(32 * x, -40, 0), data }).unwrap();
    }
    rig
}

#[test]
fn joining_a_block_a_drill_and_a_tunnel_take_few_bytes() {
    let mut rig = Rig::new(generator(&Recipe::default(), &Catalog::default()));
    let id = rig.join([0.0; 3]);
    let taken = |rig: &mut Rig| std::mem::take(&mut rig.player(id).down.bytes);
    assert!(taken(&mut rig) < 5000);
    rig.world.apply(&block([3, 60, 3], 6)).unwrap();
    rig.settle();
    assert!(taken(&mut rig) < 28);
    for frame in 0..300 {
        rig.world
            .apply(&sphere(DVec3::new(f64::from(frame) / 30.0, -15.0, 0.0), 2.0, AIR, 0.25))
            .unwrap();
        rig.frame();
    }
    assert!((2000..5 * 5000).contains(&taken(&mut rig)));

    (-500..500).for_each(|x| _ = rig.world.apply(&carve([f64::from(x), -15.3, 0.3], 2.0)));
    let late = rig.connect([0.0; 3]);
    rig.player(late).view = 512.0;
    rig.settle();
    assert_eq!(rig.differences(late, rig.world.map().edited_chunks().unwrap()), []);
    assert!(rig.player(late).down.bytes < 100_000);
}

#[test]
fn an_edit_passes_megabytes_of_bulk_data() {
    let mut rig = heavy(3);
    let id = rig.connect([0.0; 3]);
    rig.run(2.0);
    rig.world.apply(&block([3, 9, 3], 6)).unwrap();
    assert!(
        rig.until(|rig| rig.player(id).cell([3, 9, 3]).is_solid()) < Duration::from_millis(120)
    );
    assert!(rig.player(id).down.bytes < 1_000_000);
    rig.settle();
    rig.assert_agree();
    assert!(rig.player(id).down.most_in_flight < 34_000);
}

#[test]
fn bulk_data_keeps_to_its_rate() {
    let mut rig = heavy(1);
    rig.delay = Duration::ZERO;
    rig.server.settings.max_bytes_per_second = 50_000.0;
    let id = rig.connect([0.0; 3]);
    rig.run(10.0);
    assert!((500_000..570_000).contains(&rig.player(id).down.bytes));
}

#[test]
fn a_client_that_never_acknowledges_is_sent_little_and_then_forgotten() {
    let mut rig = Rig::flat();
    let [deaf, other] = [rig.join([0.0; 3]), rig.join([0.0; 3])];
    rig.player(deaf).up.is_cut = true;
    for frame in 0..2400 {
        let center = DVec3::new(f64::from(frame % 61) - 30.0, -9.3, f64::from(frame % 47) - 23.0);
        rig.world.apply(&sphere(center, 3.0, [AIR, 3][frame as usize % 2], 1.0)).unwrap();
        rig.frame();
    }
    let [to_deaf, to_other] = [deaf, other].map(|id| rig.player(id).down.bytes);
    assert!(to_deaf < 64_000 && to_other > 200_000, "{to_deaf} {to_other}");
    assert_eq!(rig.server.peer_count(), 1);
    rig.player(deaf).up.is_cut = false;
    rig.until(|rig| rig.player(deaf).joins == 2);
    rig.settle();
    rig.assert_agree();
}
