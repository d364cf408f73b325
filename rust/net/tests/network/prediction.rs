//! A client's own edits.

use glam::{DVec3, IVec3};
use quarry_net::EditError;
use quarry_voxel::{AIR, CellBox, Edit};

use crate::rig::{Rig, block, carve, sphere};

#[test]
fn an_edit_shows_at_once_and_its_answer_changes_nothing() {
    let mut rig = Rig::flat();
    let id = rig.join([0.0; 3]);
    for step in 0..60 {
        let center = DVec3::new(f64::from(step) * 0.2 - 6.0, -3.0, 0.0);
        rig.player(id).edit(sphere(center, 2.0, AIR, 0.2)).unwrap();
        rig.frame();
    }
    rig.player(id).edit(block([9, -3, 0], AIR)).unwrap();
    assert!(!rig.player(id).cell([9, -3, 0]).is_solid());
    assert!(rig.world.map_mut().cell(IVec3::new(9, -3, 0)).is_solid());
    assert!(rig.player(id).client.pending_edits() > 5);
    rig.settle();
    rig.assert_agree();
    assert_eq!(rig.player(id).corrections, 0);
}

#[test]
fn a_refused_edit_is_undone_and_the_later_ones_stay() {
    let mut rig = Rig::flat();
    rig.filter = |_, request| request.method != "carve_sphere";
    let id = rig.join([0.0; 3]);
    let brick = rig.type_id("brick");
    rig.player(id).edit(carve([0.5, -3.5, 0.5], 3.0)).unwrap();
    rig.run(0.1);
    rig.player(id).edit(block([0, -4, 0], brick)).unwrap();
    rig.until(|rig| !rig.player(id).refused.is_empty());
    rig.frame();
    assert_eq!(rig.player(id).client.pending_edits(), 1);
    assert_eq!(
        [[0, -4, 0], [1, -4, 0]].map(|at| rig.player(id).cell(at).type_id()),
        [brick, rig.type_id("stone")]
    );
    rig.settle();
    rig.assert_agree();
    let refused = &rig.player(id).refused;
    assert_eq!(
        (refused.len(), refused[0].cells),
        (1, CellBox::new(IVec3::new(-3, -7, -3), IVec3::new(4, 0, 4)))
    );
}

#[test]
fn edits_are_limited_in_size_rate_and_reach() {
    let mut rig = Rig::flat();
    let id = rig.join([0.0; 3]);
    let refusals = |rig: &mut Rig, edits: Vec<Edit>| {
        edits.into_iter().for_each(|edit| _ = rig.player(id).edit(edit).unwrap());
        rig.settle();
        rig.assert_agree();
        std::mem::take(&mut rig.player(id).refused).len()
    };
    assert_eq!(refusals(&mut rig, vec![carve([0.3, -20.0, 0.0], 16.0)]), 0);
    assert_eq!(refusals(&mut rig, vec![carve([0.3, -20.0, 0.0], 17.0)]), 1);
    assert_eq!(
        refusals(&mut rig, (0..200).map(|at| block([at % 20, 5, at / 20], 2)).collect()),
        80
    );
    rig.server.set_anchor(id, Some(DVec3::X * 500.0));
    assert_eq!(refusals(&mut rig, vec![block([0, 9, 0], 2)]), 1);
    rig.server.set_anchor(id, None);
    rig.server.settings.allows_edits = false;
    assert_eq!(refusals(&mut rig, vec![block([0, 9, 0], 2)]), 1);
}

#[test]
fn a_large_edit_is_not_undone_while_its_chunks_are_on_their_way() {
    let mut rig = Rig::flat();
    rig.world.set_style(quarry_voxel::Style::Smooth);
    let id = rig.join([0.0; 3]);
    rig.player(id).edit(carve([0.3, -20.0, 0.0], 15.0)).unwrap();
    rig.settle();
    rig.assert_agree();
    assert_eq!(rig.player(id).corrections, 0);
}

#[test]
fn a_large_request_is_sent_in_parts_and_keeps_its_place() {
    let mut rig = Rig::flat();
    let id = rig.join([0.0; 3]);
    let mut random = fastrand::Rng::with_seed(1);
    let value = |bytes: Vec<u8>| Edit::SetData { at: IVec3::NEG_Y, data: Some(bytes.into()) };
    rig.player(id).edit(value((0..1 << 20).map(|_| random.u8(..)).collect())).unwrap();
    rig.player(id).edit(value(vec![1, 2, 3])).unwrap();
    rig.until(|rig| rig.player(id).client.pending_edits() == 0);
    rig.settle();
    rig.assert_agree();
    assert_eq!(rig.world.map_mut().data(IVec3::NEG_Y).as_deref(), Some(&[1, 2, 3][..]));
    assert!(rig.player(id).up.most_in_flight < 42_000);
}

#[test]
fn an_edit_that_cannot_be_asked_for_changes_nothing() {
    let mut rig = Rig::flat();
    let id = rig.connect([0.0; 3]);
    assert_eq!(rig.player(id).edit(block([0, 0, 0], 2)), Err(EditError::NotJoined));
    rig.settle();
    let size = IVec3::splat(100);
    let huge = Edit::SetTypes {
        from: IVec3::ZERO,
        size,
        types: vec![2; 1_000_000],
        orientations: Vec::new(),
    };
    assert_eq!(rig.player(id).edit(huge), Err(EditError::TooLargeToSend));
    assert_eq!(rig.player(id).cell([0, 0, 0]).type_id(), AIR);
    let outcomes =
        Vec::from_iter((0..5000).map(|_| rig.player(id).edit(block([0, 0, 0], 2)).err()));
    assert_eq!((&outcomes[4095], &outcomes[4096]), (&None, &Some(EditError::Busy)));
    rig.settle();
    rig.assert_agree();
}
