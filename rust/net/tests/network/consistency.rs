//! Whatever happens, every client ends with the server's cells.

use std::time::Duration;

use glam::{DAffine3, DQuat, DVec3, IVec3};
use quarry_net::{PeerId, Pose};
use quarry_terrain::Recipe;
use quarry_voxel::{
    AIR, Brush, Catalog, Cell, CellBox, Edit, Kind, Liquid, Orientation, Sculpt, SculptMode, Shape,
    Stroke, Style, TypeId, TypeInfo, Volume,
};

use crate::rig::{Rig, block, carve, generator, sphere};

/// Returns the built-in catalog with water, and with sand that falls.
fn lively_catalog() -> Catalog {
    let mut types = Catalog::default().types().to_vec();
    types.iter_mut().for_each(|it| it.falls = it.name == "sand");
    types.push(TypeInfo { name: "water".into(), kind: Kind::Liquid, ..TypeInfo::default() });
    Catalog::new(types).unwrap()
}

/// Returns an edit of any kind near a point. `types` are stone, sand, brick and water.
pub fn random_edit(
    random: &mut fastrand::Rng,
    near: DVec3,
    types: [TypeId; 4],
    rig: &mut Rig,
) -> Edit {
    let point = near + DVec3::from([(); 3].map(|()| random.f64() * 24.0 - 12.0));
    let at = point.as_ivec3();
    let solid = types[random.usize(..3)];
    let brush = |shape, stroke| Edit::Brush(Brush::new(shape, stroke, 1.0));
    let turned = DAffine3::from_rotation_y(random.f64());
    match random.u32(..18) {
        15 => Edit::SetDensities {
            cells: CellBox::sized(at, IVec3::splat(3)),
            densities: (0..27).map(|_| random.u8(..)).collect(),
        },
        16 | 17 => Edit::Sculpt(random_sculpt(random, point, solid).into()),
        0..3 => sphere(point, 1.0 + 4.0 * random.f64(), AIR, random.f64()),
        3 => sphere(point, 3.0 * random.f64(), solid, 1.0),
        4 => brush(Shape::capsule(DAffine3::IDENTITY, point, near, 1.5), Stroke::Fill(AIR)),
        5 => brush(
            Shape::cuboid(turned, turned.transform_point3(point), DVec3::new(7.0, 1.0, 2.0)),
            Stroke::Fill(solid),
        ),
        6 => brush(
            Shape::sphere(DAffine3::IDENTITY, point, 3.0),
            [Stroke::Smooth, Stroke::Paint(solid)][random.usize(..2)],
        ),
        7 => Edit::SetCell {
            at,
            cell: Cell::full(types[2]),
            orientation: Orientation::new(random.u8(..24)).unwrap(),
        },
        8 => Edit::SetLiquid { at, liquid: Liquid::source(types[3]) },
        9 => Edit::SetData { at, data: Some(vec![random.u8(..); random.usize(1..40)].into()) },
        10 => Edit::Strike { at, power: random.f64() * 3.0 },
        11 => Edit::ClearLiquids(CellBox::sized(at, IVec3::splat(9))),
        12 => Edit::SetTypes {
            from: at,
            size: IVec3::splat(3),
            types: (0..27).map(|_| [AIR, solid][random.usize(..2)]).collect(),
            orientations: Vec::new(),
        },
        13 => Edit::paste(CellBox::sized(at, IVec3::splat(4)), |cell| {
            solid * TypeId::from(cell.x % 2 == 0)
        }),
        _ => {
            let region = rig.world.map_mut().export(near.as_ivec3() - 4, IVec3::splat(8));
            Edit::SetCells(rig.world.map().import(region, at).unwrap())
        }
    }
}

fn random_sculpt(random: &mut fastrand::Rng, center: DVec3, type_id: TypeId) -> Sculpt {
    let count = [8, 400][random.usize(..2)];
    let on_ball =
        |_| center + (DVec3::from([(); 3].map(|()| random.f64())) - 0.5).normalize() * 4.0;
    let points = Vec::from_iter((0..count).map(on_ball));
    let cylinder = Shape::cylinder(DAffine3::from_translation(-center), 3.0, 5.0);
    let flatten = SculptMode::Flatten { plane: DVec3::Y.extend(-center.y), type_id: AIR };
    let modes = [
        SculptMode::Carve,
        SculptMode::Fill(type_id),
        SculptMode::Paint(type_id),
        SculptMode::Smooth,
        flatten,
    ];
    Sculpt {
        volume: if random.bool() {
            Volume::Shape(cylinder)
        } else {
            Volume::hull_of(&points).unwrap()
        },
        mode: modes[random.usize(..5)],
        strength: random.f32(),
        falloff: random.u8(..3).into(),
        uses_toughness: random.bool(),
        only_types: Vec::new(),
        keep_types: vec![type_id],
        phase: random.f32(),
    }
}

/// Runs eight clients over a bad network for 15 seconds. They edit, roam, drop and join, among floods and collapses.
fn play(seed: u64, style: Style, shares_seed: bool) {
    let mut rig = Rig::new(generator(&Recipe::default(), &lively_catalog()));
    let mut random = fastrand::Rng::with_seed(seed);
    rig.random = random.fork();
    rig.delay = Duration::from_millis(150);
    rig.loss = 0.05;
    rig.server.settings.shares_seed = shares_seed;
    rig.filter = |_, request| request.cells.min.element_sum() % 7 != 0;
    rig.world.set_style(style);
    rig.world.set_collapse(true, 8);
    let types = ["stone", "sand", "brick", "water"].map(|name| rig.type_id(name));
    let spot =
        |random: &mut fastrand::Rng| DVec3::new(random.f64() * 50.0, 12.0, random.f64() * 50.0);
    (0..8).for_each(|_| _ = rig.connect(spot(&mut random)));
    for _ in 0..900 {
        let ids = Vec::<PeerId>::from_iter(rig.players.keys().copied());
        let id = ids[random.usize(..ids.len())];
        let near = rig.player(id).position;
        match random.u32(..300) {
            0 => _ = rig.reconnect(id),
            1 => {
                rig.players.remove(&id);
                rig.connect(spot(&mut random));
            }
            2 if shares_seed => {
                rig.player(id).position =
                    spot(&mut random) + DVec3::X * 400.0 * f64::from(random.bool())
            }
            3 => _ = rig.world.apply(&sphere(near + DVec3::Y * 9.0, 3.0, types[3], 1.0)),
            4 => _ = rig.world.apply(&carve(near, 16.0)),
            _ => {
                let edit = random_edit(&mut random, near, types, &mut rig);
                let has_joined = rig.player(id).client.is_joined();
                assert_eq!(rig.player(id).edit(edit).is_ok(), has_joined);
            }
        }
        rig.frame();
    }
    for player in rig.players.values_mut() {
        player.position = DVec3::new(25.0, 12.0, 25.0);
        player.view = 512.0;
    }
    rig.settle();
    rig.assert_agree();
    let stats = rig.world.stats();
    assert!(
        stats.flowed_cells > 1000 && rig.pieces.len() > 1,
        "{} {}",
        stats.flowed_cells,
        rig.pieces.len()
    );
    assert!(rig.players.values().any(|it| !it.refused.is_empty()));
    assert!(rig.players.values().all(|it| !it.pieces.is_empty()));
}

#[test]
fn eight_clients_on_a_bad_network_end_with_the_same_blocky_cells() {
    play(1, Style::Blocky, true);
}

#[test]
fn and_with_the_same_smooth_cells() {
    play(2, Style::Smooth, true);
}

#[test]
fn and_with_the_same_cells_when_the_seed_is_secret() {
    play(3, Style::Blocky, false);
}

#[test]
#[ignore = "takes minutes"]
fn and_so_for_many_seeds() {
    (4..40).for_each(|seed| {
        play(seed, [Style::Blocky, Style::Smooth][seed as usize % 2], seed % 5 != 0)
    });
}

#[test]
fn two_clients_that_drill_one_spot_get_its_ore_once() {
    for first_is_slower in [false, true] {
        let mut rig = Rig::flat();
        let gold = rig.type_id("gold_ore");
        let ore = rig.world.apply(&sphere([0.0, -6.0, 0.0], 3.0, gold, 1.0)).unwrap().added[&gold];
        let mut ids = [rig.join([0.0; 3]), rig.join([0.0; 3])];
        ids.rotate_left(usize::from(first_is_slower));
        let mut predicted = 0;
        for (id, x) in ids.into_iter().zip([-1.0, 1.0]) {
            predicted += rig.player(id).edit(carve([x, -6.0, 0.0], 5.0)).unwrap().removed[&gold];
            rig.frame();
        }
        rig.settle();
        rig.assert_agree();
        assert_eq!(predicted, 2 * ore);
        assert_eq!(ids.map(|id| rig.yields.get(&(id, gold)).copied()), [Some(ore), None]);
    }
}

#[test]
fn debris_is_seen_by_all_and_by_those_who_come_later() {
    let mut rig = Rig::flat();
    let brick = rig.type_id("brick");
    rig.world.set_collapse(true, 8);
    let early = rig.join([0.0; 3]);
    (0..9).for_each(|y| _ = rig.world.apply(&block([3, y, 3], brick)));
    rig.player(early).edit(block([3, 0, 3], AIR)).unwrap();
    rig.settle();
    let pose = Pose::new(DVec3::new(3.25, 0.5, -7.0), DQuat::from_rotation_x(1.0));
    rig.pieces[0].pose = pose;
    let late = rig.join([0.0; 3]);
    for id in [early, late] {
        assert_eq!(Vec::from_iter(rig.player(id).pieces.values()), [&(pose, 8)]);
    }
    assert!(pose.rotation().angle_between(DQuat::from_rotation_x(1.0)) < 1e-3);
    rig.pieces.clear();
    rig.settle();
    rig.assert_agree();
    assert!(rig.players.values().all(|it| it.pieces.is_empty()));
}

#[test]
fn a_chunk_that_changes_while_it_is_being_sent_still_arrives_as_it_is() {
    let mut rig = Rig::flat();
    let mut random = fastrand::Rng::with_seed(5);
    let noise = Vec::from_iter((0..200_000).map(|_| random.u8(..)));
    rig.world.apply(&Edit::SetData { at: IVec3::splat(-1), data: Some(noise.into()) }).unwrap();
    let id = rig.connect([0.0; 3]);
    for frame in 0..200 {
        rig.world.apply(&block([-2 - frame % 20, -2 - frame / 20, -2], AIR)).unwrap();
        rig.frame();
    }
    assert_eq!(rig.player(id).joins, 1);
    rig.settle();
    rig.assert_agree();
    assert!(rig.player(id).down.bytes < 230_000);
}
