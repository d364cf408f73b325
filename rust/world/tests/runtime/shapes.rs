//! Shapes and orientations: every reader of the cells agrees on them.

use glam::{DVec3, IVec3};
use quarry_mesh::SurfaceKind;
use quarry_storage::{Files, RegionData};
use quarry_voxel::{AIR, Cell, CellBox, Edit, Orientation, Style, TypeId, line_crossing};
use quarry_world::{
    Hull, MapReader, Mover, ObstacleCache, Obstacles, RayTarget, Surroundings, Zone,
};

use crate::blocks::*;
use crate::disk::{Disk, open_with};
use crate::moving::{walk, walker_at};
use crate::rig::{EditShorthand, Rig, anchor, sphere};

const STYLES: [Style; 2] = [Style::Blocky, Style::Smooth];

/// Returns the triangles that are drawn of some kinds of surface, in cells.
fn drawn(rig: &mut Rig, is_wanted: impl Fn(SurfaceKind) -> bool) -> Vec<[DVec3; 3]> {
    let mut triangles = Vec::new();
    rig.world.rebuild_octants(|octant, meshes, _| {
        for surface in meshes.iter().flat_map(|it| it.surfaces()).filter(|it| is_wanted(it.kind)) {
            let place = |at| octant.corner().as_dvec3() + surface.position(at).as_dvec3();
            triangles.extend(surface.indices().map(|it| it.map(place)));
        }
    });
    triangles
}

fn colliding(rig: &Rig) -> Vec<[DVec3; 3]> {
    let triangles = rig.colliders.iter().flat_map(|(&(chunk, _), triangles)| {
        triangles
            .iter()
            .map(move |it| it.map(|at| (IVec3::from(chunk) * 32).as_dvec3() + at.as_dvec3()))
    });
    triangles.collect()
}

/// Returns the share of a line at which it first meets the front of a triangle.
fn first_hit(triangles: &[[DVec3; 3]], from: DVec3, along: DVec3) -> Option<f64> {
    let crossings = triangles.iter().filter_map(|&it| line_crossing(it, from, along));
    crossings
        .filter(|(at, normal)| *at <= 1.0 && normal.dot(along) < 0.0)
        .map(|it| it.0)
        .reduce(f64::min)
}

#[test]
fn the_mesh_rays_colliders_and_the_mover_agree_on_each_shape_across_a_chunk_border() {
    let mut random = fastrand::Rng::with_seed(20);
    let corner = IVec3::splat(32);
    for style in STYLES {
        let mut rig = Rig::with_blocks(0.0).styled(style);
        let around = CellBox::sized(corner, IVec3::ONE).grown(3);
        rig.world.set_interests(&[quarry_world::Interest::Area(around)]);
        rig.world.set_zones(&[Zone::area(around)]);
        for (type_id, turn) in (SLAB..=SPIKE).flat_map(|id| (0..24).map(move |turn| (id, turn))) {
            for cell in CellBox::sized(corner - 1, IVec3::splat(2)).iter() {
                rig.put(cell, [type_id, type_id, type_id, AIR, BRICK][random.usize(..5)], turn);
            }
            rig.settle();
            let meshes = [drawn(&mut rig, |_| true), colliding(&rig)];
            let mut faces = Vec::new();
            quarry_world::faces(rig.world.map_mut(), around, |it| faces.push(it)).unwrap();
            for _ in 0..30 {
                let mut offset =
                    || DVec3::new(random.f64(), random.f64(), random.f64()) * 2.0 - 1.0;
                let from = corner.as_dvec3() + offset().normalize() * 2.5;
                let along = (corner.as_dvec3() + offset() - from) * 1.5;
                let map = rig.world.map_mut();
                let share = |hit: quarry_voxel::Hit| hit.position.distance(from) / along.length();
                let expected = first_hit(&meshes[0], from, along);
                let results = [
                    ("ray", map.cast_ray(from, from + along).map(share)),
                    (
                        "solid ray",
                        map.cast_ray_at(RayTarget::Collidable, from, from + along).map(share),
                    ),
                    ("collider", first_hit(&meshes[1], from, along)),
                    ("faces", first_hit(&faces, from, along)),
                    (
                        "mover",
                        Mover::default()
                            .sweep(map, Hull::new(from, DVec3::ZERO, 1e-7), along)
                            .map(|it| it.fraction),
                    ),
                ];
                for (reader, found) in results {
                    let gap = (found.unwrap_or(2.0) - expected.unwrap_or(2.0)).abs();
                    assert!(
                        gap < 1e-3,
                        "{reader}, {style:?} {type_id} {turn}: {found:?}, not {expected:?}"
                    );
                }
            }
        }
    }
}

#[test]
fn a_fence_at_a_chunk_border_connects_and_lets_go() {
    for style in STYLES {
        let mut rig = Rig::with_blocks(40.0).styled(style);
        rig.world.set_zones(&[Zone::anchor(DVec3::ZERO, 8.0)]);
        rig.put([0, 0, 0], FENCE, 0);
        let neighbors = [
            (FENCE, 0, true),
            (AIR, 0, false),
            (BRICK, 0, true),
            (PANE, 0, false),
            (SLAB, 0, false),
        ];
        for (neighbor, turn, connects) in
            neighbors.into_iter().chain([(SLAB, 1, true), (FENCE, 1, false)])
        {
            rig.put([-1, 0, 0], neighbor, turn);
            rig.settle();
            rig.assert_current();
            let from = DVec3::new(0.1, 2.0, 0.5);
            let rail = first_hit(&colliding(&rig), from, DVec3::NEG_Y * 1.5);
            assert_eq!(rail.is_some(), connects, "{neighbor}");
            assert_eq!(rig.world.map_mut().surface_height(from) == Some(0.875), connects);
        }
    }
}

#[test]
fn random_edits_with_shapes_match_a_full_rebuild_in_both_styles_and_at_a_distance() {
    for (seed, style) in (0..6).zip(STYLES.into_iter().cycle()) {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut rig = Rig::with_blocks(70.0).styled(style);
        rig.set_distances(if seed < 2 { 0.0 } else { 8.0 }, 256.0);
        rig.world.set_zones(&[Zone::anchor(DVec3::new(48.0, 0.0, 0.0), 32.0)]);
        rig.settle();
        for step in 0..400 {
            let center = IVec3::new([32, 40, 64][step % 3], 0, 0);
            let at = center + IVec3::from([0; 3].map(|_| random.i32(-3..3)));
            let type_id =
                [AIR, STONE, BRICK, FENCE, random.u16(SLAB..=MUD), random.u16(SLAB..=MUD)]
                    [random.usize(..6)];
            match random.u8(..12) {
                0 => _ = rig.world.brush(&sphere(at.as_dvec3(), random.f64() * 2.5, type_id)),
                1 => _ = rig.world.strike(at, 1.0),
                2 => {
                    let same = rig.type_at(at);
                    rig.put(at, same, random.u8(..24));
                }
                _ => rig.put(at, type_id, random.u8(..24) * u8::from(random.bool())),
            }
            rig.frame(random.usize(..4));
            if step % 20 == 19 {
                rig.settle();
                rig.assert_current();
            }
        }
    }
}

#[test]
fn smooth_ground_comes_up_to_a_shape_however_full_it_is() {
    for density in [130, 160, 255] {
        let mut rig = Rig::with_blocks(20.0).styled(Style::Smooth);
        let at = IVec3::new(0, -1, 0);
        CellBox::sized(at - IVec3::new(2, 0, 2), IVec3::new(5, 1, 5)).each(|cell| {
            rig.world.set_cell(cell, Cell::new(density, STONE));
        });
        rig.put(at + IVec3::Y, FLOWER, 0);
        rig.world.set_zones(&[Zone::anchor(DVec3::ZERO, 8.0)]);
        rig.settle();
        let from = DVec3::new(0.5, 1.0, 0.5);
        let ground = drawn(&mut rig, |kind| kind == SurfaceKind::Ground);
        for triangles in [&ground, &colliding(&rig)] {
            assert!((first_hit(triangles, from, DVec3::NEG_Y * 2.0).unwrap() - 0.5).abs() < 1e-6);
        }
        assert!(rig.world.map_mut().surface_height(from).unwrap().abs() < 1e-6);
    }
}

#[test]
fn a_ray_tells_where_to_build_and_can_skip_what_does_not_collide() {
    for style in STYLES {
        let mut rig = Rig::with_blocks(0.0).styled(style);
        [(0, FLOWER), (2, FENCE), (4, MUD), (6, SLAB)]
            .into_iter()
            .for_each(|(x, id)| rig.put([x, 0, 0], id, 0));
        let mut cast = |target, from: [f64; 3], to: [f64; 3]| {
            let hit = rig.world.map_mut().cast_ray_at(target, from.into(), to.into())?;
            Some((hit.type_id, hit.adjacent.to_array(), (hit.position.y * 100.0).round() / 100.0))
        };
        use RayTarget::{Collidable, Drawn};
        assert_eq!(cast(Drawn, [0.4, 0.5, 3.0], [0.4, 0.5, -3.0]), Some((FLOWER, [0, 0, 0], 0.5)));
        assert_eq!(cast(Collidable, [0.4, 0.5, 3.0], [0.4, 0.5, -3.0]), None);
        assert_eq!(cast(Drawn, [0.5, 3.0, 0.2], [0.5, -3.0, 0.2]), Some((STONE, [0, 0, 0], 0.0)));
        assert_eq!(cast(Drawn, [2.2, 3.0, 0.3], [2.2, -3.0, 0.3]), Some((STONE, [2, 1, 0], 0.0)));
        assert_eq!(cast(Drawn, [4.5, 3.0, 0.5], [4.5, -3.0, 0.5]), Some((MUD, [4, 1, 0], 1.0)));
        assert_eq!(
            cast(Collidable, [4.5, 3.0, 0.5], [4.5, -3.0, 0.5]),
            Some((MUD, [4, 1, 0], 0.5))
        );
        assert_eq!(cast(Drawn, [6.5, 0.2, 0.5], [6.5, 3.0, 0.5]), Some((SLAB, [6, 0, 0], 0.2)));
        assert_eq!(cast(Drawn, [6.5, 0.7, 0.5], [6.5, 3.0, 0.5]), None);
    }
}

#[test]
fn far_terrain_shows_a_roof_of_slabs_and_no_plants_or_fences() {
    let tiles = |type_id: Option<TypeId>| {
        let mut rig = Rig::with_blocks(20.0);
        rig.set_distances(0.0, 300.0);
        rig.world.set_interests(&[anchor(0.0, 0.0, 20.0)]);
        if let Some(type_id) = type_id {
            rig.world.set_types(IVec3::new(150, 0, 0), IVec3::new(16, 4, 16), &[type_id; 1024]);
        }
        rig.settled().tiles
    };
    let bare = tiles(None);
    assert_eq!([FLOWER, FENCE, SLAB].map(|it| tiles(Some(it)) == bare), [true, true, false]);
}

#[test]
fn a_walker_goes_up_stairs_ramps_and_ladders() {
    for (style, type_id) in
        STYLES.into_iter().flat_map(|style| [(style, STAIRS), (style, RAMP), (style, LADDER)])
    {
        let mut rig = Rig::with_blocks(0.0).styled(style);
        for step in 0..3 {
            rig.put([0, step, if type_id == LADDER { -3 } else { -1 - step }], type_id, 0);
        }
        rig.world.set_types(IVec3::new(0, 0, -24), IVec3::new(1, 3, 21), &[BRICK; 63]);
        let mut walker = walker_at(DVec3::new(0.5, 0.01, 1.5));
        walker.step_height = if type_id == STAIRS { 0.5 } else { 0.0 };
        walker.grip = 0.8;
        let (feet, is_on_floor) = *walk(&mut rig, &mut walker, [0.0, -3.0], 300).last().unwrap();
        assert!(is_on_floor && (feet.y - 3.0).abs() < 0.01 && feet.z < -5.0, "{type_id}: {feet}");
    }
}

#[test]
fn a_ladder_holds_a_walker_against_gravity() {
    let mut rig = Rig::with_blocks(0.0);
    (0..8).for_each(|y| rig.put([0, y, 0], LADDER, 0));
    let mut walker = walker_at(DVec3::new(0.5, 4.0, 0.5));
    walker.grip = 0.8;
    assert_eq!(walk(&mut rig, &mut walker, [0.0; 2], 60)[59], (DVec3::new(0.5, 4.0, 0.5), false));
    assert!(walker.is_on_climbable);
    assert!(walk(&mut rig, &mut walker, [0.0, 2.0], 120)[119].1 && !walker.is_on_climbable);
}

#[test]
fn a_walker_that_stands_up_in_a_crawlway_can_ask_first_and_can_be_kept_there() {
    for style in STYLES {
        let mut rig = Rig::with_blocks(0.0).styled(style);
        rig.world.set_types(IVec3::new(-9, -20, -2), IVec3::new(18, 1, 4), &[AIR; 72]);
        let standing = walker_at(DVec3::new(0.5, -19.99, 0.5));
        let crouching =
            Hull::new(DVec3::new(0.5, -19.6, 0.5), DVec3::splat(0.3), standing.hull.skin);
        let reader = MapReader::new(rig.world.map());
        let fits = [standing.hull, crouching].map(|hull| {
            let fetch = &mut |chunk| Some(rig.world.map_mut().share(chunk));
            let (bodies, cache) = (&Obstacles::default(), &mut ObstacleCache::default());
            Surroundings { reader: &reader, fetch, bodies, cache }.has_room_for(hull)
        });
        assert_eq!(fits, [false, true], "{style:?}");
        rig.world.set_types(IVec3::new(30, -20, 0), IVec3::ONE, &[STONE]);
        for feet in [[0.5, -19.99, 0.5], [30.5, -19.99, 0.5]].map(DVec3::from) {
            for (max_escape, height) in [(f64::INFINITY, 0.0), (1.0, -20.0)] {
                let mut walker = quarry_world::Walker { max_escape, ..walker_at(feet) };
                let (end, _) = walk(&mut rig, &mut walker, [0.0; 2], 60)[59];
                assert!((end.y - height).abs() < 0.1, "{style:?}, {max_escape}: {end}");
            }
        }
    }
}

#[test]
fn a_turned_copy_turns_its_blocks_and_a_save_keeps_them() {
    let disk = Disk::new();
    let open = || open_with(Files::open(Some(&disk.path("w")), None), &catalog()).0;
    let mut rig = Rig::with_blocks(0.0);
    rig.world.open(Files::open(Some(&disk.path("w")), None));
    let from = IVec3::new(-1, 0, 31);
    let size = IVec3::new(2, 3, 4);
    let mut random = fastrand::Rng::with_seed(2);
    CellBox::sized(from, size)
        .each(|at| rig.put(at, [AIR, STAIRS, RAMP, STONE][random.usize(..4)], random.u8(..24)));
    rig.put(from + 1, STAIRS, 5);
    rig.world.strike(from + 1, 1.0);
    rig.world.apply(&Edit::SetData { at: from + 1, data: Some([7].into()) }).unwrap();
    let bytes = rig.world.map_mut().export(from, size).encode();
    let place = |turn: Orientation| IVec3::new(6 * i32::from(turn.index()), 10, 0);
    for turn in Orientation::all() {
        let cells =
            rig.world.map().import(RegionData::decode(&bytes).unwrap(), place(turn)).unwrap();
        rig.world.apply(&Edit::SetCells(cells.turned(turn))).unwrap();
    }
    drop(rig);
    let mut rig = open();
    for (turn, offset) in Orientation::all()
        .flat_map(|it| CellBox::sized(IVec3::ZERO, size).iter().map(move |at| (it, at)))
    {
        let mut state = |at: IVec3| rig.world.map_mut().chunk(at >> 5).state(at);
        let mut expected = state(from + offset);
        if expected.cell.is_solid() {
            expected.orientation = turn.after(expected.orientation);
        }
        // Twice a cell's offset from the box's centre turns as a vector does.
        let rotation = turn.rotation();
        let turned = (rotation.apply(2 * offset + 1 - size) + rotation.apply(size).abs() - 1) / 2;
        assert_eq!(state(place(turn) + turned), expected);
    }
}

#[test]
fn loose_shapes_become_debris_that_looks_and_collides_as_they_did() {
    let mut rig = Rig::with_blocks(40.0);
    (0..4).for_each(|y| rig.put([0, y, 0], BRICK, 0));
    rig.put([1, 0, 0], FLOWER, 0);
    let floor = |rig: &mut Rig| (0..4).for_each(|x| rig.put([x, 4, 0], SLAB, 2));
    floor(&mut rig);
    rig.put([3, 5, 0], STAIRS, 16);
    rig.world.apply(&Edit::SetData { at: IVec3::new(3, 5, 0), data: Some([7].into()) }).unwrap();
    // A plant holds nothing up.
    rig.put([0, 3, 0], FLOWER, 0);
    rig.world.set_collapse(true, 8);
    rig.put([0, 4, 0], SLAB, 0);
    floor(&mut rig);
    rig.put([1, 4, 0], AIR, 0);
    floor(&mut rig);
    let mut detached = Vec::from_iter(rig.settle().into_iter().flat_map(|log| log.detached));
    let (change, debris) = detached.pop().unwrap();
    let debris = debris.unwrap();
    assert!(detached.is_empty());
    assert_eq!(change.removed, [(SLAB, 4), (STAIRS, 1)].into());
    assert_eq!(change.removed_data, [(IVec3::new(3, 5, 0), [7].into())]);
    assert_eq!(rig.world.map_mut().orientation(IVec3::new(3, 5, 0)), Orientation::UPRIGHT);
    let volume: u64 = debris.shape_boxes.iter().map(|it| it.volume()).sum();
    assert_eq!((debris.boxes.len(), volume as f64 / 1024_f64.powi(3)), (0, 2.75));
    assert_eq!(debris.shape_boxes.iter().map(|it| it.min.y).min(), Some(512));

    let mut alone = Rig::with_blocks(40.0);
    floor(&mut alone);
    alone.put([3, 5, 0], STAIRS, 16);
    assert_eq!(debris.meshes[0].1.hash, alone.settled().screen[&[0, 0, 0]][1]);
}

#[test]
fn a_walker_steps_onto_a_wall_beside_a_fence_and_not_onto_the_fence() {
    for (style, (type_id, passes)) in STYLES
        .into_iter()
        .flat_map(|style| [(FENCE, false), (PANE, false), (BRICK, true)].map(|it| (style, it)))
    {
        let mut rig = Rig::with_blocks(0.0).styled(style);
        (-3..3).for_each(|x| rig.put([x, 0, 0], if x < 0 { FENCE } else { type_id }, 0));
        let mut walker = walker_at(DVec3::new(0.2, 0.01, 3.0));
        let (feet, _) = walk(&mut rig, &mut walker, [0.0, -3.0], 120)[119];
        assert_eq!(feet.z < 0.0, passes, "{style:?}, {type_id}: {feet}");
    }
}
