//! The meshes of liquids, near and far, and their light.

use glam::{DVec3, IVec3, Vec3, Vec3Swizzles};
use quarry_mesh::{MeshView, SurfaceKind};
use quarry_voxel::{AIR, Liquid, Style};

use super::*;
use crate::blocks::BRICK;
use crate::rig::{anchor, sphere};

/// Adds the triangles of a mesh's liquids to a list.
fn add_triangles(mesh: MeshView, origin: IVec3, triangles: &mut Vec<[Vec3; 3]>) {
    for surface in mesh.surfaces().filter(|it| matches!(it.kind, SurfaceKind::Liquid(_))) {
        triangles.extend(
            surface.indices().map(|it| it.map(|at| surface.position(at) + origin.as_vec3())),
        );
    }
}

fn near_triangles(rig: &mut Rig) -> Vec<[Vec3; 3]> {
    let mut triangles = Vec::new();
    rig.world.rebuild_octants(|octant, [.., liquids], _| {
        add_triangles(liquids, octant.corner(), &mut triangles)
    });
    triangles
}

/// Returns the height of each upward triangle over a point, in order.
fn heights_over(triangles: &[[Vec3; 3]], x: f32, z: f32) -> Vec<f32> {
    let point = glam::Vec2::new(x, z);
    let height = |&[a, b, c]: &[Vec3; 3]| {
        let weights =
            [(b, c), (c, a), (a, b)].map(|(p, q)| (p.xz() - point).perp_dot(q.xz() - point));
        let sum: f32 = weights.iter().sum();
        weights
            .iter()
            .all(|&it| it > 0.0)
            .then(|| (weights[0] * a.y + weights[1] * b.y + weights[2] * c.y) / sum)
    };
    let mut heights = Vec::from_iter(triangles.iter().filter_map(height));
    heights.sort_by(f32::total_cmp);
    heights
}

#[test]
fn a_spreading_source_has_one_unbroken_surface_that_slopes_away_from_it() {
    let mut rig = Rig::with_liquids(20.0);
    rig.pour([0, 0, 0], Liquid::source(WATER));
    rig.flow_to_rest();
    let triangles = near_triangles(&mut rig);
    for direction in [-1.0, 1.0] {
        let mut last = 0.875;
        for step in 0..74 {
            let heights =
                heights_over(&triangles, 0.5 + direction * (0.013 + step as f32 / 10.0), 0.37);
            assert!(
                heights.len() == 1 && (last - 0.04..last + 1e-3).contains(&heights[0]),
                "{heights:?} after {last}"
            );
            last = heights[0];
        }
        assert!(last < 0.1);
    }
}

#[test]
fn surfaces_do_not_join_through_a_diagonal_wall() {
    let mut rig = Rig::with_liquids(20.0);
    (-12..12).for_each(|along| rig.put([along, 0, along], BRICK, 0));
    rig.pour([0, 0, 1], Liquid::new(WATER, 2));
    let height = |rig: &mut Rig| heights_over(&near_triangles(rig), 0.99, 1.02);
    let alone = height(&mut rig);
    rig.pour([1, 0, 0], Liquid::source(WATER));
    assert!(alone.len() == 1 && height(&mut rig) == alone);
}

#[test]
fn a_lake_in_smooth_ground_reaches_its_shore_everywhere_with_one_layer() {
    let mut rig = Rig::with_liquids(20.0).styled(Style::Smooth);
    rig.world.brush(&sphere([0.3, 4.0, -0.2], 11.0, AIR)).unwrap();
    rig.set_box(cells([-14, -9, -14], [28, 7, 28]), WATER);
    assert_eq!(rig.flow_to_rest(), 0);
    let triangles = near_triangles(&mut rig);
    let mut covered = 0;
    for at in cells([-60, 0, -60], [120, 1, 120]).iter() {
        let point = at.as_dvec3() / 5.0 + DVec3::new(0.013, 0.0, 0.029);
        let ground = rig.world.map_mut().cast_ray(point.with_y(9.0), point.with_y(-20.0)).unwrap();
        let layers = heights_over(&triangles, point.x as f32, point.z as f32).len();
        let is_submerged = ground.position.y < -2.52;
        assert!(layers == 1 || layers == 0 && !is_submerged, "{layers} at {point}");
        covered += usize::from(is_submerged);
    }
    assert!(covered > 5000);
}

#[test]
fn flow_remeshes_only_liquid_and_checks_nothing_for_collapse() {
    for style in [Style::Blocky, Style::Smooth] {
        let mut rig = Rig::with_liquids(20.0).styled(style).settled();
        rig.world.set_collapse(true, 8);
        rig.build_colliders(cells([-9; 3], [18; 3]));
        rig.pour([0, 3, 0], Liquid::source(WATER));
        rig.frame(0);
        for _ in 0..9 {
            assert!(!rig.flow_once().flowed.is_empty());
            assert_eq!(rig.frame(0).layers, [0; 3], "workers mesh what has flowed");
            assert_eq!(rig.work(usize::MAX), 1, "a collapse check would be a second job");
            let log = rig.frame(0);
            assert!(log.layers[..2] == [0, 0] && log.layers[2] > 0 && log.woken.is_empty());
            rig.assert_current();
        }
    }
}

#[test]
fn a_lake_is_drawn_once_at_the_same_level_from_near_and_afar() {
    let mut rig = Rig::with_liquids(40.0);
    let lake = cells([-16, -4, -16], [224, 4, 32]);
    rig.set_distances(0.0, 400.0);
    rig.world.set_interests(&[anchor(0.0, 0.0, 40.0)]);
    rig.set_box(lake, AIR);
    rig.set_box(lake, WATER);
    rig.flow_to_rest();
    rig.assert_current();
    let mut triangles = near_triangles(&mut rig);
    let near_count = triangles.len();
    rig.world.rebuild_tiles(|key, mesh| add_triangles(mesh, key.corner(), &mut triangles));
    assert!(triangles.len() > near_count);
    for x in lake.min.x..lake.max.x {
        let heights = heights_over(&triangles, x as f32 + 0.513, 3.29);
        assert!(heights.len() == 1 && (heights[0] + 0.125).abs() < 0.01, "{heights:?} at {x}");
    }
}

#[test]
fn water_dims_the_sky_and_its_light_follows_the_flow() {
    let mut rig = Rig::with_liquids(20.0);
    rig.world.set_light(true, &vec![quarry_light::Optics::PLAIN; usize::from(OIL)].into());
    let well = cells([-20, -6, -20], [40, 6, 40]);
    rig.set_box(well, AIR);
    rig.settle();
    let sky = |rig: &mut Rig, y| rig.world.light_at(IVec3::new(0, y, 0)).sky;
    let open = sky(&mut rig, -6);
    rig.set_box(well, WATER);
    rig.pour([9, 5, 9], Liquid::source(WATER));
    rig.flow_to_rest();
    assert!(sky(&mut rig, -6) < sky(&mut rig, -2) && sky(&mut rig, -2) < open);
    rig.assert_current();
}
