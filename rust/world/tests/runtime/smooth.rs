//! The smooth style: what an edit remeshes, what rays hit, and the smoothing brush.

use glam::{DAffine3, DVec3, IVec3};
use quarry_terrain::Recipe;
use quarry_voxel::{AIR, Brush, Cell, CellBox, Shape, Stroke, Style};
use quarry_world::TooLarge;

use crate::disk::bounded;
use crate::rig::{EditShorthand, Rig, sphere};

const STONE: Cell = Cell::full(2);
const BRICK: Cell = Cell::full(6);
const GLASS: Cell = Cell::full(8);
const PLANKS: Cell = Cell::full(7);

fn flat(radius: f64) -> Rig {
    Rig::flat(radius).styled(Style::Smooth).settled()
}

fn faces(rig: &mut Rig, cells: CellBox) -> Vec<[DVec3; 3]> {
    let mut triangles = Vec::new();
    quarry_world::faces(rig.world.map_mut(), cells, |triangle| triangles.push(triangle)).unwrap();
    triangles
}

#[test]
fn each_layer_is_remeshed_where_it_reads_a_changed_cell() {
    let mut rig = flat(64.0);
    let edits = [
        ([2, 30, 5], STONE, [1, 0]),
        ([1, 5, 5], STONE, [2, 0]),
        ([1, 5, 5], Cell::new(200, 2), [2, 0]),
        ([31, 1, 1], STONE, [8, 0]),
        ([1, 9, 9], BRICK, [2, 1]),
        ([1, 9, 9], PLANKS, [0, 1]),
        ([1, 9, 9], Cell::new(130, 7), [0, 0]),
        ([0, 0, 9], BRICK, [4, 4]),
    ];
    for (at, cell, layers) in edits {
        rig.world.set_cell(at.into(), cell);
        assert_eq!(rig.frame(0).layers[..2], layers, "{cell:?} at {at:?}");
        rig.assert_current();
    }
}

#[test]
fn a_new_style_settles_to_what_a_fresh_world_shows() {
    let edited = |style| {
        let mut rig = Rig::hills(40.0).styled(style);
        rig.world.brush(&sphere([0.0, -20.0, 0.0], 9.0, 6)).unwrap();
        rig.world.strike(IVec3::new(0, -20, 0), 1.0);
        rig.settled()
    };
    let (mut rig, fresh) = (edited(Style::Blocky), edited(Style::Smooth));
    let blocky = rig.screen.clone();
    rig = rig.styled(Style::Smooth).settled();
    assert!(rig.screen == fresh.screen && rig.screen != blocky);
    assert_eq!(rig.world.stats().triangles, fresh.world.stats().triangles);
    // Switch back and forth while the previous change is still under way.
    for style in [Style::Blocky, Style::Smooth, Style::Blocky] {
        rig.world.set_style(style);
        rig.frame(5);
    }
    assert!(rig.settled().screen == blocky);
}

/// Returns how far along a segment it first hits the front of a triangle, and that triangle's
/// normal.
fn first_front(triangles: &[[DVec3; 3]], from: DVec3, to: DVec3) -> Option<(f64, DVec3)> {
    let meet = |&[a, b, c]: &[DVec3; 3]| {
        let solved = glam::DMat3::from_cols(b - a, c - a, from - to).inverse() * (from - a);
        let normal = (c - a).cross(b - a).normalize();
        let is_hit = solved.min_element() >= 0.0 && solved.x + solved.y <= 1.0 && solved.z <= 1.0;
        (is_hit && normal.dot(to - from) < 0.0).then_some((solved.z, normal))
    };
    triangles.iter().filter_map(meet).min_by(|a, b| a.0.total_cmp(&b.0))
}

#[test]
fn a_ray_hits_the_faces_that_bodies_do() {
    [Style::Blocky, Style::Smooth].into_iter().for_each(check_rays);
}

fn check_rays(style: Style) {
    let (mut random, mut rig) = (fastrand::Rng::with_seed(8), Rig::flat(0.0).styled(style));
    let mut point = || DVec3::new(random.f64(), random.f64(), random.f64()) * 14.0 - 7.0;
    for type_id in [AIR, 3, 6, AIR, 8, 2, 6, AIR].into_iter().cycle().take(24) {
        rig.world.brush(&sphere(point(), point().length() / 4.0, type_id)).unwrap();
        rig.world.set_cell(point().as_ivec3(), Cell::full(type_id));
    }
    let triangles = faces(&mut rig, CellBox::sized(IVec3::splat(-8), IVec3::splat(16)));
    let mut counts = [0; 3];
    for _ in 0..1500 {
        let (from, to) = (point(), point());
        let (hit, expected) =
            (rig.world.map_mut().cast_ray(from, to), first_front(&triangles, from, to));
        let Some(hit) = hit else {
            assert_eq!(expected, None);
            counts[0] += 1;
            continue;
        };
        assert_eq!(rig.world.map_mut().cell(hit.cell).type_id(), hit.type_id);
        assert!(hit.type_id != AIR && hit.position.distance(hit.cell.as_dvec3() + 0.5) < 1.75);
        if hit.normal == DVec3::ZERO {
            assert_eq!((hit.position, hit.adjacent), (from, hit.cell));
            counts[1] += 1;
            continue;
        }
        let (share, normal) = expected.expect("nothing is drawn there");
        assert!(
            hit.position.distance(from.lerp(to, share)) < 1e-6
                && hit.normal.distance(normal) < 1e-6
        );
        assert_eq!(hit.cell.distance_squared(hit.adjacent), 1);
        // Just before the hit is outside, and just past it is inside.
        for (offset, is_inside) in [(1e-5, false), (-1e-5, true)] {
            let start = hit.position + (from - to).normalize() * offset;
            assert_eq!(
                rig.world.map_mut().cast_ray(start, start).is_some(),
                is_inside,
                "at {start}"
            );
        }
        counts[2] += 1;
    }
    assert!(counts.iter().all(|&count| count > 150), "{counts:?}");
}

#[test]
fn no_ray_slips_between_triangles() {
    let mut rig = Rig::hills(0.0).styled(Style::Smooth);
    for step in CellBox::sized(IVec3::new(-8, 0, -8), IVec3::new(16, 1, 16)).iter() {
        let column = step.as_dvec3() / 4.0;
        let height = rig.world.map_mut().surface_height(column).unwrap();
        let (from, on) = (column.with_y(200.0), column.with_y(height));
        let hit = rig.world.map_mut().cast_ray(from, from.with_y(-200.0)).unwrap();
        assert!(hit.position.distance(on) < 1e-9 && hit.normal.y > 0.0);
        assert_eq!(
            rig.world.map_mut().cast_ray(hit.position, from),
            None,
            "it starts on the surface"
        );
    }
}

#[test]
fn a_bounded_world_is_closed_to_rays_and_drawn_to_its_edges() {
    let mut rig = flat(0.0);
    rig.world.restart(bounded(&Recipe::flat(0), 64));
    let mut cast = |from: [f64; 3], to: [f64; 3]| {
        let hit = rig.world.map_mut().cast_ray(from.into(), to.into())?;
        Some((
            hit.position.round().as_ivec3().to_array(),
            hit.normal.as_ivec3(),
            hit.cell.to_array(),
        ))
    };
    assert_eq!(
        cast([-40.0, -3.2, 0.2], [0.0, -3.2, 0.2]),
        Some(([-32, -3, 0], IVec3::NEG_X, [-32, -4, 0]))
    );
    assert_eq!(
        cast([0.2, -99.0, 0.2], [0.2, 0.0, 0.2]),
        Some(([0, -96, 0], IVec3::NEG_Y, [0, -96, 0]))
    );
    assert_eq!(
        cast([-31.9, 5.0, 31.9], [-31.9, -5.0, 31.9]),
        Some(([-32, 0, 32], IVec3::Y, [-32, -1, 31]))
    );
    assert_eq!(cast([-32.1, 5.0, 0.0], [-32.1, -5.0, 0.0]), None);
    assert_eq!(cast([-40.0, 0.2, 0.0], [40.0, 0.2, 0.0]), None);

    rig.world.brush(&sphere([32.0, -10.0, 0.0], 4.0, AIR)).unwrap();
    let hit = rig
        .world
        .map_mut()
        .cast_ray([40.0, -8.09, -3.68].into(), [0.0, -8.09, -3.68].into())
        .unwrap();
    assert_eq!(hit.adjacent, hit.cell + IVec3::X);

    // Above the world there is air, so ground that reaches its top has a lid.
    rig.world.brush(&sphere([0.0, 160.0, 0.0], 6.0, 2)).unwrap();
    assert_eq!(rig.world.map_mut().surface_height(DVec3::ZERO), Some(160.0));
    let bounds = rig.world.map().bounds();
    let upwards = faces(&mut rig, bounds).into_iter().map(|[a, b, c]| (c - a).cross(b - a).y / 2.0);
    assert!((upwards.sum::<f64>() - 64.0 * 64.0).abs() < 1e-6);
}

#[test]
fn too_many_faces_are_refused() {
    let (mut rig, size) = (flat(0.0), IVec3::new(128, 64, 128));
    let cells = CellBox::sized(IVec3::ZERO, size);
    let types: Vec<_> = cells.iter().map(|cell| (cell.element_sum() & 1) as u16 * 6).collect();
    rig.world.set_types(cells.min, size, &types);
    assert_eq!(
        quarry_world::faces(rig.world.map_mut(), cells, drop),
        Err(TooLarge::Triangles(1 << 22))
    );
    assert!(matches!(
        quarry_world::faces(rig.world.map_mut(), cells.grown(200), drop),
        Err(TooLarge::Cells(..))
    ));
}

#[test]
fn smoothing_levels_bumps_and_pits_alike_anywhere_and_leaves_the_rest() {
    let smoothed = |offset: IVec3| {
        let (mut rig, center) = (flat(0.0), offset.as_dvec3());
        let brush = Brush::new(Shape::sphere(DAffine3::IDENTITY, center, 9.0), Stroke::Smooth, 1.0);
        assert!(rig.world.brush(&brush).unwrap().cells.is_empty(), "level ground is smooth");
        for cube in [BRICK, GLASS, Cell::new(160, 2)] {
            rig.world.set_cell(offset - IVec3::Y, cube);
            assert!(rig.world.brush(&brush).unwrap().cells.is_empty(), "and is so beside {cube:?}");
        }
        let (bump, pit) = (center + DVec3::X * 4.0, center - DVec3::X * 4.0);
        rig.world.brush(&sphere(bump, 2.0, 3)).unwrap();
        rig.world.brush(&sphere(pit, 2.0, AIR)).unwrap();
        rig.world.set_cell(offset + IVec3::new(0, 3, 5), BRICK);
        for _ in 0..40 {
            let change = rig.world.brush(&brush).unwrap();
            assert_eq!(change.cells.intersection(brush.cells()), change.cells);
        }
        for spot in [bump, pit] {
            let height = rig.world.map_mut().surface_height(spot).unwrap();
            assert!(height.abs() < 0.7, "{height} is left of 2");
        }
        assert_eq!(rig.world.map_mut().cell(offset + IVec3::new(0, 3, 5)), BRICK);
        Vec::from_iter(brush.cells().iter().map(|at| rig.world.map_mut().cell(at)))
    };
    assert!(smoothed(IVec3::ZERO) == smoothed(IVec3::new(16, 0, -48)));
}
