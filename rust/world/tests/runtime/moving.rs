//! Boxes and walkers, against the triangles that are drawn.

use std::f64::consts::FRAC_PI_4;

use fastrand::Rng;
use glam::{DAffine3, DQuat, DVec3, IVec3};
use quarry_terrain::Recipe;
use quarry_voxel::{AIR, Brush, Cell, CellBox, Shape, Stroke, Style};
use quarry_world::{
    Hull, Interest, MapReader, Mover, ObstacleCache, Obstacles, Surroundings, Walker,
};

use crate::disk::bounded;
use crate::rig::{EditShorthand, Rig, sphere};

const STYLES: [Style; 2] = [Style::Blocky, Style::Smooth];
const SKIN: f64 = 1e-4;
const TICK: f64 = 1.0 / 60.0;

fn point(random: &mut Rng, reach: f64) -> DVec3 {
    (DVec3::new(random.f64(), random.f64(), random.f64()) * 2.0 - 1.0) * reach
}

/// Builds mounds, pits and blocks on level ground, and returns the world with all its drawn
/// triangles.
fn rough_ground(style: Style, random: &mut Rng) -> (Rig, Vec<[DVec3; 3]>) {
    let mut rig = Rig::new(
        &Recipe::flat(0),
        &[Interest::Area(CellBox::sized(IVec3::NEG_ONE, IVec3::splat(2)))],
    )
    .styled(style);
    for type_id in [AIR, 3, 6, AIR, 8, 2, 2].into_iter().cycle().take(35) {
        rig.world
            .brush(&sphere(
                point(random, 9.0) * DVec3::new(1.0, 0.4, 1.0),
                random.f64() * 3.0,
                type_id,
            ))
            .unwrap();
        rig.world.set_cell(point(random, 6.0).as_ivec3(), Cell::full(type_id));
    }
    let mut rig = rig.settled();
    let mut drawn = Vec::new();
    rig.world.rebuild_octants(|octant, meshes, _| {
        for surface in meshes.into_iter().flat_map(|mesh| mesh.surfaces()) {
            let place = |vertex| octant.corner().as_dvec3() + surface.position(vertex).as_dvec3();
            drawn.extend(surface.indices().map(|triangle| triangle.map(place)));
        }
    });
    (rig, drawn)
}

/// Returns whether any triangle overlaps a box with a margin, by clipping each to the box.
fn touches(drawn: &[[DVec3; 3]], hull: Hull, margin: f64) -> bool {
    let half = hull.half + margin;
    let is_near = |it: &&[DVec3; 3]| {
        (it[0].min(it[1]).min(it[2]).cmple(hull.center + half)
            & it[0].max(it[1]).max(it[2]).cmpge(hull.center - half))
        .all()
    };
    drawn.iter().filter(is_near).any(|triangle| {
        let mut polygon = triangle.map(|corner| corner - hull.center).to_vec();
        for (axis, side) in (0..6).map(|face| (face / 2, [1.0, -1.0][face % 2])) {
            let beyond = |corner: DVec3| corner[axis] * side - half[axis];
            let sides =
                (0..polygon.len()).map(|at| (polygon[at], polygon[(at + 1) % polygon.len()]));
            polygon = Vec::from_iter(sides.flat_map(|(a, b)| {
                let crossing = (beyond(a) * beyond(b) < 0.0)
                    .then(|| a.lerp(b, beyond(a) / (beyond(a) - beyond(b))));
                (beyond(a) <= 0.0).then_some(a).into_iter().chain(crossing)
            }));
        }
        !polygon.is_empty()
    })
}

fn is_clear(rig: &mut Rig, drawn: &[[DVec3; 3]], hull: Hull) -> bool {
    !touches(drawn, hull, -2.0 * SKIN)
        && rig.world.map_mut().cast_ray(hull.center, hull.center).is_none()
}

#[test]
fn a_box_stops_at_the_drawn_surface_and_nowhere_else() {
    for (seed, style) in (0..).zip([STYLES; 2].concat()) {
        let mut random = Rng::with_seed(seed);
        let ((mut rig, drawn), mut stops) = (rough_ground(style, &mut random), 0);
        for _ in 0..12 {
            let mut hull = Hull {
                center: DVec3::Y * 12.0,
                half: point(&mut random, 1.0).abs() + 0.05,
                skin: SKIN,
            };
            for _ in 0..60 {
                let motion = point(&mut random, 8.0) - hull.center;
                let (done, normal) = Mover::default().move_box(rig.world.map_mut(), hull, motion);
                assert_eq!(normal == DVec3::ZERO, done == motion);
                for axis in [1, 0, 2] {
                    let step = done * DVec3::AXES[axis];
                    let swept =
                        Hull { half: hull.half + step.abs() / 2.0, ..hull.moved(step / 2.0) };
                    assert!(is_clear(&mut rig, &drawn, swept), "{hull:?} went through on {step}");
                    hull = hull.moved(step);
                    if done[axis] != motion[axis] {
                        assert!(
                            touches(&drawn, hull, 20.0 * SKIN),
                            "{hull:?} was stopped by nothing"
                        );
                        stops += 1;
                    }
                }
            }
        }
        assert!(stops > 400, "{stops}");
    }
}

#[test]
fn no_speed_tunnels_and_every_sweep_ends() {
    for style in STYLES {
        let mut rig = Rig::flat(0.0).styled(style);
        rig.world.set_types(IVec3::new(5000, 0, -2), IVec3::splat(1).with_z(4), &[8; 4]);
        let mut go = |from: [f64; 3], motion: [f64; 3]| {
            let hull = Hull { center: from.into(), half: DVec3::splat(0.25), skin: SKIN };
            let (done, normal) =
                Mover::default().move_box(rig.world.map_mut(), hull, motion.into());
            (
                ((hull.center + done) * 4.0)
                    .round()
                    .as_i64vec3()
                    .to_array()
                    .map(|it| it as f64 / 4.0),
                normal.as_ivec3(),
            )
        };
        assert_eq!(go([0.0, 1e7, 0.0], [0.0, -1e38, 0.0]), ([0.0, 0.25, 0.0], IVec3::Y));
        assert_eq!(go([0.0, 0.5, 0.0], [1e38, 0.0, 0.0]), ([4999.75, 0.5, 0.0], IVec3::NEG_X));
        assert_eq!(go([0.0, 0.5, 0.0], [-1e5, 1e5, 0.0]), ([-1e5, 1e5 + 0.5, 0.0], IVec3::ZERO));
        let (end, normal) = go([0.0, 9.0, 0.0], [-1e38, 0.0, 0.0]);
        assert!((-8200.0..=-8192.0).contains(&end[0]) && normal == IVec3::ZERO);
        assert_eq!(go([0.3, -9.3, 0.3], [0.0, -50.0, 0.0]).1, IVec3::Y, "it is buried");
        go([3e38, -3e38, 3e38], [-3e38, 3e38, 1.0]);
    }
}

pub fn walker_at(feet: DVec3) -> Walker {
    let half = DVec3::new(0.3, 0.9, 0.3);
    let hull = Hull { center: feet + DVec3::Y * half.y, half, skin: SKIN };
    let floor_cosine = (FRAC_PI_4 + 0.01).cos();
    Walker { step_height: 1.0, floor_cosine, ..Walker::new(hull) }
}

/// Walks under gravity, and returns where its feet are after each tick and whether that is on a floor.
pub fn walk(
    rig: &mut Rig,
    walker: &mut Walker,
    [x, z]: [f64; 2],
    ticks: usize,
) -> Vec<(DVec3, bool)> {
    let reader = MapReader::new(rig.world.map());
    let mut cache = ObstacleCache::default();
    let tick = |_| {
        walker.velocity = DVec3::new(x, walker.velocity.y - 20.0 * TICK, z);
        let fetch = &mut |chunk| Some(rig.world.map_mut().share(chunk));
        let bodies = &Obstacles::default();
        walker.walk(TICK, Surroundings { reader: &reader, fetch, bodies, cache: &mut cache });
        (walker.hull.center - DVec3::Y * 0.9, walker.floor.is_some())
    };
    (0..ticks).map(tick).collect()
}

fn standing(rig: &mut Rig, feet: [f64; 3]) -> Walker {
    let mut walker = walker_at(feet.into());
    assert!(walk(rig, &mut walker, [0.0; 2], 90)[89].1);
    walker
}

fn fill(rig: &mut Rig, turn: DQuat, low: [f64; 3], size: [f64; 3], type_id: u16) {
    let shape = Shape::cuboid(DAffine3::from_quat(turn.inverse()), low.into(), size.into());
    rig.world.brush(&Brush::new(shape, Stroke::Fill(type_id), 1.0)).unwrap();
}

#[test]
fn a_walker_is_never_in_the_ground_and_never_hangs_in_the_air() {
    for (seed, style) in (10..).zip([STYLES; 3].concat()) {
        let mut random = Rng::with_seed(seed);
        let ((mut rig, drawn), mut walker) =
            (rough_ground(style, &mut random), walker_at(DVec3::ZERO));
        let mut distance = 0.0;
        for _ in 0..150 {
            let heading =
                (point(&mut random, 12.0) - walker.hull.center).with_y(0.0).normalize() * 6.0;
            walker.velocity.y += f64::from(walker.floor.is_some() && random.bool()) * 8.0;
            let start = walker.hull.center;
            for _ in 0..20 {
                let before = walker.hull.center;
                walk(&mut rig, &mut walker, [heading.x, heading.z], 1);
                assert!(is_clear(&mut rig, &drawn, walker.hull), "{walker:?}");
                assert!(
                    walker.floor.is_none() || touches(&drawn, walker.hull, 20.0 * SKIN),
                    "{walker:?}"
                );
                assert!(walker.velocity.y > -5.0 || walker.hull.center.y < before.y, "{walker:?}");
            }
            distance += start.distance(walker.hull.center);
        }
        assert!(distance > 100.0, "it got stuck: {distance}");
    }
}

#[test]
fn a_walker_keeps_its_speed_and_its_footing_on_any_slope_that_is_a_floor() {
    for degrees in [5.0_f64, 20.0, 33.0, 42.0] {
        let mut rig = Rig::flat(0.0).styled(Style::Smooth);
        let turn = DQuat::from_rotation_y(0.4) * DQuat::from_rotation_z(degrees.to_radians());
        fill(&mut rig, turn, [-5.0, -30.0, -30.0], [70.0, 30.0, 60.0], 2);
        let mut walker = standing(&mut rig, [3.0, 8.0, 0.0]);
        let rest = walker.hull.center;
        assert!(
            walk(&mut rig, &mut walker, [0.0; 2], 60).iter().all(|it| it.1)
                && walker.hull.center.distance(rest) < 1e-3
        );
        for speed in [5.0, -5.0] {
            let path = walk(&mut rig, &mut walker, [speed, 0.0], 200);
            let rise = speed * TICK * degrees.to_radians().tan() * 0.4_f64.cos();
            for pair in path.windows(2) {
                let error = pair[1].0 - pair[0].0 - DVec3::new(speed * TICK, rise, 0.0);
                assert!(
                    pair[1].1 && error.with_y(0.0).length() < 1e-9 && error.y.abs() < 0.006,
                    "{error} at {degrees}"
                );
            }
        }
        assert!(walker.floor.unwrap().distance(turn * DVec3::Y) < 0.05);
    }
}

#[test]
fn a_walker_cannot_climb_a_steep_slope_and_slides_off_one() {
    let mut rig = Rig::flat(0.0).styled(Style::Smooth);
    fill(&mut rig, DQuat::from_rotation_z(1.0), [-5.0, -30.0, -30.0], [70.0, 30.0, 60.0], 2);
    let mut walker = standing(&mut rig, [3.0, 9.0, 0.0]);
    let path = walk(&mut rig, &mut walker, [5.0, 1.0], 300);
    assert!(path.iter().all(|&(feet, is_on_floor)| feet.y < 1.0 && is_on_floor));
    assert!(
        path[299].0.z > 4.9 && path[200..].iter().all(|it| (it.0.y - path[299].0.y).abs() < 0.01)
    );
}

#[test]
fn a_walker_does_not_shake_against_the_side_of_a_crater() {
    for radius in [3.0, 4.0, 6.5] {
        let mut rig = Rig::flat(0.0).styled(Style::Smooth);
        rig.world.brush(&sphere([0.0; 3], radius, AIR)).unwrap();
        for turn in (0..48).map(|step| f64::from(step) * 7.5_f64.to_radians()) {
            let mut walker = standing(&mut rig, [0.0, -1.0, 0.0]);
            let path = walk(&mut rig, &mut walker, [4.0 * turn.cos(), 4.0 * turn.sin()], 400);
            let slips = path.windows(2).filter(|pair| pair[1].0.y < pair[0].0.y - 0.02).count();
            assert!(path.iter().all(|it| it.1) && slips < 3, "{slips} at {radius}, {turn}");
        }
    }
}

#[test]
fn a_point_does_not_slip_through_on_a_line_of_the_grid() {
    for (style, x) in STYLES.into_iter().flat_map(|style| [(style, 20.0), (style, 20.5)]) {
        let point = Hull::new(DVec3::new(x, 3.0, x), DVec3::ZERO, SKIN);
        let mut rig = Rig::flat(0.0).styled(style);
        let (done, normal) = Mover::default().move_box(rig.world.map_mut(), point, DVec3::Y * -9.0);
        assert!((done.y + 3.0).abs() < 0.01 && normal == DVec3::Y);
    }
}

#[test]
fn a_walker_takes_one_step_up_and_down_and_not_two() {
    for (style, type_id) in [(Style::Blocky, 2), (Style::Smooth, 6), (Style::Smooth, 2)] {
        let mut rig = Rig::flat(0.0).styled(style);
        rig.world.set_types(IVec3::new(3, 0, -4), IVec3::new(9, 1, 8), &[type_id; 72]);
        rig.world.set_types(IVec3::new(8, 1, -4), IVec3::new(4, 2, 8), &[type_id; 64]);
        let mut walker = standing(&mut rig, [0.0, 1.0, 0.0]);
        let path = [
            walk(&mut rig, &mut walker, [4.0, 0.0], 200),
            walk(&mut rig, &mut walker, [-4.0, 0.0], 120),
        ]
        .concat();
        let airborne = Vec::from_iter(path.iter().enumerate().filter(|(_, it)| !it.1));
        assert!(airborne.is_empty(), "{airborne:.2?}");
        let [top, end] = [path[199].0, path[319].0];
        assert!(
            (7.0..8.0).contains(&top.x) && (0.99..1.6).contains(&top.y) && end.y < 0.01,
            "{top} {end}"
        );
        if style == Style::Blocky {
            walker.step_height = 0.5;
            assert!(walk(&mut rig, &mut walker, [4.0, 0.0], 100)[99].0.x < 3.0);
        }
    }
}

#[test]
fn a_walker_rests_in_an_inside_corner_and_leaves_at_once() {
    for (style, type_id, angle) in
        [(Style::Blocky, 2, 0.0), (Style::Smooth, 6, 0.0), (Style::Smooth, 2, 0.5)]
    {
        let (mut rig, turn) = (Rig::flat(0.0).styled(style), DQuat::from_rotation_y(angle));
        fill(&mut rig, turn, [4.0, -2.0, -9.0], [4.0, 9.0, 17.0], type_id);
        fill(&mut rig, turn, [-9.0, -2.0, 4.0], [17.0, 9.0, 4.0], type_id);
        let (mut walker, inwards) =
            (standing(&mut rig, [0.0, 1.0, 0.0]), turn * DVec3::new(5.0, 0.0, 2.0));
        let path = walk(&mut rig, &mut walker, [inwards.x, inwards.z], 300);
        let corner = path[299].0;
        assert!(corner.distance(turn * DVec3::new(4.0, 0.0, 4.0)) < 1.6, "{corner}");
        assert!(
            path[250..].iter().all(|it| it.1 && it.0.distance(corner) < 1e-3),
            "{:?}",
            &path[290..]
        );
        assert!(
            walk(&mut rig, &mut walker, [-inwards.x, -inwards.z], 1)[0].0.distance(corner) > 0.08
        );
    }
}

#[test]
fn a_walker_gets_out_of_ground_that_is_filled_over_it() {
    for (style, type_id) in [(Style::Blocky, 2), (Style::Smooth, 2), (Style::Smooth, 6)] {
        for radius in [0.8, 1.5, 3.0, 25.0] {
            let mut rig = Rig::flat(0.0).styled(style);
            let mut walker = standing(&mut rig, [0.4, 1.0, 0.3]);
            rig.world.brush(&sphere([0.5, 0.0, 0.5], radius, type_id)).unwrap();
            walker.is_free = false;
            let path = walk(&mut rig, &mut walker, [0.0; 2], 60);
            let (first, middle) = (path[0].0, walker.hull.center);
            assert!(
                first.length() < radius + 2.0 && path[59].1 && path[59].0.y >= 0.0,
                "{first} for {radius}"
            );
            assert_eq!(rig.world.map_mut().cast_ray(middle, middle), None);
        }
    }
}

#[test]
fn the_edge_of_a_world_is_a_wall_at_any_height() {
    for style in STYLES {
        let mut rig = Rig::flat(0.0).styled(style);
        rig.world.restart(bounded(&Recipe::flat(0), 20));
        for (height, speed) in [(1.0, 9.0), (1.0, -9.0), (900.0, 9.0)] {
            let mut walker = walker_at(DVec3::Y * height);
            let (end, is_on_floor) = walk(&mut rig, &mut walker, [speed, speed * 0.7], 200)[199];
            assert!((end.x.abs() - 9.7).abs() + (end.z.abs() - 9.7).abs() < 1e-3, "{end}");
            assert_eq!(is_on_floor, height == 1.0);
        }
    }
}
