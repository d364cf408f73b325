//! The geometry of shapes: closed, of the right volume, and turned as their orientation says.

use glam::{DVec3, IVec3, Vec2, Vec3};
use quarry_voxel::{BlockModel, BlockShape, CellBox, Connections, Face, MeshShape, MeshTriangle};
use quarry_voxel::{Orientation, SHAPE_STEPS, ShapeError, Surface, shape_boxes};

const CELL: f64 = SHAPE_STEPS as f64;

fn triangles(surface: &Surface) -> impl Iterator<Item = [DVec3; 3]> {
    let corners = surface.faces().iter().flat_map(Face::triangles);
    corners.map(|triangle| triangle.map(|corner| corner.as_dvec3() / CELL))
}

/// Returns the volume that a closed surface encloses, by the divergence theorem about some point.
fn volume(surface: &Surface, about: DVec3) -> f64 {
    triangles(surface).map(|[a, b, c]| (a - about).dot((c - a).cross(b - a)) / 6.0).sum()
}

fn upright(shape: &BlockShape) -> BlockModel {
    BlockModel::new(shape, &[], Orientation::UPRIGHT, Connections::default())
}

fn triangle(positions: [DVec3; 3]) -> MeshTriangle {
    MeshTriangle { positions, normals: [Vec3::ZERO; 3], uvs: [Vec2::ZERO; 3], material: 0 }
}

/// Returns a ball around the origin, with `rings` bands of twice as many segments.
fn ball(radius: f64, rings: u32) -> Vec<MeshTriangle> {
    let point = |ring: u32, segment: u32| {
        let [down, round] =
            [ring, segment].map(|it| f64::from(it) * std::f64::consts::PI / f64::from(rings));
        DVec3::new(down.sin() * round.cos(), down.cos(), down.sin() * round.sin()) * radius
    };
    let quads = (0..rings).flat_map(|ring| (0..2 * rings).map(move |segment| (ring, segment)));
    let corners =
        quads.map(|(r, s)| [point(r, s), point(r + 1, s), point(r + 1, s + 1), point(r, s + 1)]);
    corners.flat_map(|[a, b, c, d]| [triangle([a, b, c]), triangle([a, c, d])]).collect()
}

#[test]
fn each_solid_shape_is_closed_and_has_its_volume_in_every_orientation() {
    let shapes = [
        (BlockShape::Cube, 0, 1.0),
        (BlockShape::Slab, 0, 0.5),
        (BlockShape::Stairs, 0, 0.75),
        (BlockShape::Ramp, 0, 0.5),
        (BlockShape::Panel, 0, 0.125),
        (BlockShape::Fence, 0, 1.0 / 16.0),
        (BlockShape::Pane, 0b0011, 0.125),
        (BlockShape::Pane, 0b1111, 15.0 / 64.0),
    ];
    for (shape, connections, expected) in shapes {
        for orientation in Orientation::all() {
            let model = BlockModel::new(&shape, &[], orientation, Connections(connections));
            // The volume of an open surface would depend on the point.
            for about in [DVec3::ZERO, DVec3::new(3.0, -7.0, 11.0)] {
                assert!((volume(&model.drawn, about) - expected).abs() < 1e-9, "{shape:?}");
                assert!((volume(&model.collider, about) - expected).abs() < 1e-9, "{shape:?}");
            }
        }
    }
}

#[test]
fn orientations_are_the_distinct_rotations_and_compose_as_those_do() {
    let probe = IVec3::new(1, 2, 3);
    let mut images =
        Vec::from_iter(Orientation::all().map(|it| it.rotation().apply(probe).to_array()));
    images.sort_unstable();
    images.dedup();
    assert_eq!((images.len(), Orientation::new(24)), (24, None));
    for first in Orientation::all() {
        let [x, y, z] = IVec3::AXES.map(|axis| first.rotation().apply(axis));
        assert_eq!(x.cross(y), z);
        for second in Orientation::all() {
            let in_turn = second.rotation().apply(first.rotation().apply(probe));
            assert_eq!(second.after(first).rotation().apply(probe), in_turn);
        }
    }
}

#[test]
fn stairs_and_ramps_rise_and_a_panel_stands_towards_minus_z() {
    let top_at = |shape: &BlockShape, z: f64| {
        let model = upright(shape);
        let hits = model.drawn.crossings(DVec3::new(0.5, 2.0, z), DVec3::NEG_Y);
        hits.map(|(distance, _)| 2.0 - distance).fold(0.0, f64::max)
    };
    let tops = |shape| [0.0625, 0.75].map(|z| top_at(&shape, z));
    assert_eq!(tops(BlockShape::Slab), [0.5, 0.5]);
    assert_eq!(tops(BlockShape::Stairs), [1.0, 0.5]);
    assert_eq!(tops(BlockShape::Ramp), [0.9375, 0.25]);
    assert_eq!(tops(BlockShape::Panel), [1.0, 0.0]);
}

#[test]
fn overlapping_boxes_draw_no_two_faces_in_one_place() {
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..100 {
        let mut point =
            |from: u8| DVec3::from([0; 3].map(|_| f64::from(random.u8(from..=2)) / 4.0));
        let boxes = shape_boxes(&[0; 4].map(|_| [point(0), point(1)])).unwrap();
        let model = upright(&BlockShape::Boxes(boxes.clone()));
        for (axis, column) in (0..3).flat_map(|axis| (0..16).map(move |column| (axis, column))) {
            let mut from = DVec3::splat(-1.0);
            from[(axis + 1) % 3] = f64::from(column % 4) / 4.0 + 0.07;
            from[(axis + 2) % 3] = f64::from(column / 4) / 4.0 + 0.11;
            let along = DVec3::AXES[axis];
            let is_solid = |layer: i32| {
                let at =
                    ((from + along * (1.125 + f64::from(layer) / 4.0)) * CELL).floor().as_ivec3();
                boxes.iter().any(|it| it.contains(at))
            };
            for layer in 0..4 {
                let is_entry = |&(distance, normal): &(f64, DVec3)| {
                    (distance - 1.0 - f64::from(layer) / 4.0).abs() < 1e-9
                        && normal.dot(along) < 0.0
                };
                let faces = model.drawn.crossings(from, along).filter(is_entry).count();
                let is_exposed = is_solid(layer) && !is_solid(layer - 1);
                // A face within the solid may be left, since it cannot be seen.
                assert!(
                    faces == usize::from(is_exposed) || faces == 1 && is_solid(layer),
                    "{boxes:?}"
                );
            }
        }
    }
}

#[test]
fn a_detailed_mesh_collides_as_a_few_boxes_that_hold_it() {
    let shape = BlockShape::Mesh(MeshShape::new(&ball(0.4, 12)).unwrap().into());
    let model = upright(&shape);
    assert!(model.is_boxes && model.boxes.len() <= 16);
    assert_eq!(model.bounds, CellBox::new(IVec3::splat(102), IVec3::splat(922)));
    let points =
        triangles(&model.drawn).map(|[a, b, c]| (a + b + c) / 3.0).chain([DVec3::splat(0.5)]);
    for point in points.map(|it| (it * CELL).as_ivec3()) {
        assert!(model.boxes.iter().any(|it| it.grown(8).contains(point)), "{point}");
    }
    assert!(!upright(&BlockShape::Mesh(MeshShape::new(&ball(0.4, 4)).unwrap().into())).is_boxes);
}

#[test]
fn shapes_that_are_too_large_too_detailed_or_empty_are_refused() {
    let mesh = |triangles: &[MeshTriangle]| MeshShape::new(triangles).unwrap_err();
    assert!(matches!(mesh(&ball(0.6, 4)), ShapeError::TooLarge(_)));
    assert!(matches!(mesh(&ball(f64::NAN, 4)), ShapeError::TooLarge(_)));
    assert_eq!(mesh(&ball(0.4, 33)), ShapeError::TooDetailed(4356, "triangles", 4096));
    assert_eq!(mesh(&[triangle([DVec3::ONE; 3])]), ShapeError::NoTriangles);
    for far in [100.0, f32::NAN] {
        let uvs = [Vec2::ZERO, Vec2::X * far, Vec2::Y];
        assert_eq!(mesh(&[MeshTriangle { uvs, ..triangle(DVec3::AXES) }]), ShapeError::Uv);
    }
    let boxes = |list: &[[DVec3; 2]]| shape_boxes(list).unwrap_err();
    assert!(matches!(boxes(&[[DVec3::splat(0.5), DVec3::ONE]]), ShapeError::TooLarge(_)));
    assert!(matches!(boxes(&[[DVec3::ONE, DVec3::NEG_ONE]]), ShapeError::FlatBox(_)));
    assert_eq!(boxes(&[[DVec3::ZERO, DVec3::ONE]; 33]), ShapeError::TooDetailed(33, "boxes", 32));
}
