//! Peers that break the protocol. Their packets are written out by hand, which also pins the format.

use std::time::Duration;

use glam::{DVec3, IVec3};
use quarry_net::{Client, ClientEvent, PeerId, decode_anything};
use quarry_terrain::Recipe;
use quarry_voxel::Catalog;
use quarry_world::World;

use crate::consistency::random_edit;
use crate::rig::{FRAME, Rig, Triangles, block, generator};

const STRANGER: PeerId = 1000;
const HELLO: [u8; 4] = [0, 1, 9, 1];
const READY: [u8; 3] = [5, 1, 0];
/// Request 1 sets the cell (1, 2, 3) to type 6.
const SET_CELL: [u8; 9] = [3, 1, 0, 2, 4, 6, 255, 6, 0];

fn packet(kind: &[u8], bytes: &[u8]) -> Vec<u8> {
    let length = if bytes.len() < 128 {
        vec![bytes.len() as u8]
    } else {
        vec![bytes.len() as u8 | 128, (bytes.len() >> 7) as u8]
    };
    [kind, &length, bytes].concat()
}

pub fn messages(bytes: &[u8]) -> Vec<u8> {
    packet(&[5], bytes)
}

/// Joins as a stranger beside an honest client, and sends some packets. Returns why the stranger was refused, if it was.
fn send(rig: &mut Rig, packets: &[Vec<u8>]) -> Option<String> {
    let honest = rig.connect([0.0; 3]);
    for packets in [&[HELLO.to_vec()], &[READY.to_vec()], packets] {
        packets.iter().for_each(|it| rig.server.receive(STRANGER, it, rig.now));
        rig.run(0.5);
    }
    rig.player(honest).edit(block([9, 9, 9], 2)).unwrap();
    rig.settle();
    rig.assert_agree();
    assert!(rig.world.map_mut().cell(IVec3::splat(9)).is_solid());
    rig.server.take_refusals().pop().map(|(_, reason)| reason)
}

#[test]
fn a_well_formed_request_is_made() {
    let mut rig = Rig::flat();
    assert_eq!(send(&mut rig, &[messages(&SET_CELL)]), None);
    assert_eq!(rig.world.map_mut().cell(IVec3::new(1, 2, 3)).type_id(), 6);
}

#[test]
fn a_client_that_breaks_the_protocol_is_refused_and_the_others_play_on() {
    let bomb = zstd::bulk::compress(&vec![0; 100 << 20], 1).unwrap();
    let endless = vec![packet(&[7, 0], &[7; 16_000]); 140];
    let cases = [
        (vec![messages(&SET_CELL[..7])], "cut off"),
        (vec![vec![]], "cut off"),
        (vec![vec![5; 20_000]], "too large"),
        (vec![packet(&[6], &bomb)], "too large"),
        (vec![packet(&[7, 1], &bomb)], "too large"),
        (endless, "too large"),
        (vec![messages(&[1, 0].repeat(600))], "too large"),
        (vec![messages(&[&[2, 0xff, 0xff, 0xff, 0x7f][..], &[0; 3000]].concat())], "malformed"),
        (vec![messages(&SET_CELL), messages(&SET_CELL)], "out of order"),
        (vec![READY.into()], "out of order"),
        (vec![vec![4, 0xff, 0xff, 0x7f]], "out of order"),
        (vec![vec![2, 9]], "out of order"),
        (vec![messages(&[1, 0]); 9000], "too much"),
        (vec![vec![0, 2, 9, 1]], "version 2"),
    ];
    for (packets, reason) in cases {
        let refusal = send(&mut Rig::flat(), &packets);
        assert!(
            refusal.as_ref().is_some_and(|it| it.contains(reason)),
            "{refusal:?}, not {reason}"
        );
    }
}

#[test]
fn hellos_are_answered_slowly_and_a_client_that_leaves_is_sent_nothing() {
    let mut rig = Rig::flat();
    let mut accepted = 0;
    for nonce in 0..120 {
        rig.now += FRAME;
        rig.server.receive(STRANGER, &[0, 1, nonce, 1], rig.now);
        rig.server.update(&mut rig.world, &[], rig.now);
        accepted += rig.server.take_packets().iter().filter(|it| it.1[0] == 2).count();
    }
    assert!((4..=6).contains(&accepted), "{accepted}");
    rig.server.receive(STRANGER, &[8], rig.now);
    rig.world.apply(&block([0, 0, 0], 2)).unwrap();
    rig.server.update(&mut rig.world, &[], rig.now + Duration::from_secs(9));
    assert!(rig.server.take_packets().is_empty() && rig.server.peer_count() == 0);
}

#[test]
fn a_client_that_jumps_about_makes_the_server_load_little() {
    let mut rig = Rig::flat();
    let id = rig.join([0.0; 3]);
    let mut places = 0;
    for jump in 1..=300 {
        rig.player(id).position.x = f64::from(jump) * 5000.0;
        rig.frame();
        let sent = IVec3::X * (jump - 6) * 5000;
        places += u32::from(rig.world.map().is_pinned(quarry_voxel::chunk_of(sent)));
    }
    assert!((1..=4).contains(&places), "{places}");
}

#[test]
fn a_request_that_no_method_could_make_changes_nothing() {
    let far = [0xfe, 0xff, 0xff, 0xff, 0x0f];
    let brush = |number: u8| [&[6, 0][..], &[0xff, number].repeat(16), &[0, 0, 255]].concat();
    let edits = [
        vec![0, 2, 4, 6, 255, 0xff, 0x7f, 0],
        vec![0, 2, 4, 6, 255, 6, 24],
        [&[0][..], &far, &[4, 6, 255, 6, 0]].concat(),
        vec![1, 2, 4, 6, 2, 8],
        [&[2, 0, 0, 0][..], &far, &far, &far].concat(),
        vec![4, 0, 0, 0, 4, 4, 4, 1, 6, 0],
        vec![4, 0, 0, 0, 1, 1, 2, 1, 6, 0],
        vec![5, 0, 0, 0, 2, 2, 2, 1, 9, 1, 6, 0, 0, 0, 0, 0],
        brush(0x01),
        [&[7, 0, 1, 0][..], &f64::NAN.to_le_bytes()].concat(),
    ];
    let packets = Vec::from_iter(
        (1..).zip(edits).map(|(sequence, edit)| messages(&[&[3, sequence], &edit[..]].concat())),
    );
    let mut rig = Rig::flat();
    rig.filter = |peer, request| {
        assert!(peer != STRANGER, "{request:?}");
        true
    };
    assert_eq!(send(&mut rig, &packets), None);
}

#[test]
fn a_client_gives_up_on_a_server_that_breaks_the_protocol() {
    let outside = [4, 0, 0xff, 0x7f, 0, 0];
    let too_many_cells = [4, 0, 0, 0, 1, 0, 1, 0xff, 0xff, 3, 1, 1, 200, 0, 0];
    let unknown_type = [4, 0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0xff, 0x7f];
    for message in [&outside[..], &too_many_cells, &unknown_type, &[5, 1], &[6, 1, 1], &[2], &[99]]
    {
        let mut rig = Rig::flat();
        let id = rig.join([0.0; 3]);
        rig.player(id).client.receive(&messages(message));
        rig.frame();
        assert!(
            rig.player(id).failure.is_some() && !rig.player(id).client.is_joined(),
            "{message:?}"
        );
    }
    let mut client = Client::new(0);
    client.receive(&packet(&[1], b"no"));
    let mut world =
        World::<Triangles>::without_view(generator(&Recipe::flat(0), &Catalog::default()));
    assert!(
        matches!(&client.update(&mut world, Duration::ZERO, &|| true)[..], [ClientEvent::Failed(it)] if it == "no")
    );
}

/// Damages real traffic at random, and gives that to a real server and a real client.
#[test]
fn no_damaged_packet_makes_either_side_panic() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut rig = Rig::flat();
    rig.delay = Duration::ZERO;
    rig.server.settings.max_edits_per_second = 1000;
    rig.damage = 0.2;
    let types = ["stone", "sand", "brick", "glass"].map(|name| rig.type_id(name));
    let mut id = rig.connect([0.0; 3]);
    rig.player(id).view = 1.0;
    let mut failures = 0;
    for frame in 0..4000 {
        let edit = random_edit(&mut random, DVec3::ZERO, types, &mut rig);
        if !matches!(edit, quarry_voxel::Edit::SetLiquid { .. }) {
            _ = rig.player(id).edit(edit);
        }
        rig.frame();
        if rig.player(id).failure.take().is_some() || frame % 100 == 0 {
            failures += 1;
            id = rig.reconnect(id);
        }
    }
    assert!(
        failures > 100 && rig.world.map().revision() > 300,
        "{failures} {}",
        rig.world.map().revision()
    );
}

#[test]
fn the_decoders_take_any_bytes() {
    let generator = generator(&Recipe::flat(9), &Catalog::default());
    let mut random = fastrand::Rng::with_seed(2);
    let mut byte = || if random.u8(..8) == 0 { random.u8(..) } else { random.u8(..6) };
    let accepted: usize = (0..100_000)
        .map(|case| decode_anything(&Vec::from_iter((0..case % 24).map(|_| byte())), &generator))
        .sum();
    assert!(accepted > 5000);
}
