//! Cave culling: that it hides much, and nothing that a ray would meet in a world without it.

use glam::{DVec3, IVec3};
use quarry_mesh::lod::Octant;
use quarry_terrain::Recipe;
use quarry_voxel::{AIR, Cell, CellBox, Style, chunk_of};
use quarry_world::{Camera, Observers, Visibility};

use crate::disk::bounded;
use crate::octants::{KEEPS_TRIANGLES, random_direction};
use crate::rig::{EditShorthand, Rig, anchor, sphere};

const STYLES: [Style; 2] = [Style::Blocky, Style::Smooth];
const SUN: DVec3 = DVec3::new(0.48, -0.8, 0.36);
const OUTDOORS: DVec3 = DVec3::new(4.5, 20.0, 4.5);
const CAVE: DVec3 = DVec3::new(80.0, -50.0, 16.0);

/// The same world twice, of which only the first is culled.
struct Twins([Rig; 2]);

fn observers(cameras: &[DVec3]) -> Observers {
    let cameras = cameras.iter().map(|&position| Camera { position, near_reach: 0.1 }).collect();
    Observers { cameras, suns: vec![SUN], ..Observers::default() }
}

impl Twins {
    fn new(recipe: &Recipe, style: Style, lod_distance: f64) -> Self {
        KEEPS_TRIANGLES.set(true);
        Self([(); 2].map(|()| {
            let mut rig = Rig::flat(0.0).styled(style);
            rig.world.restart(bounded(recipe, 320));
            rig.set_distances(lod_distance, 0.0);
            rig.world.set_interests(&[anchor(0.0, 0.0, 400.0)]);
            rig
        }))
    }

    /// Returns flat ground with one sealed cave.
    fn with_cave(style: Style) -> Self {
        let mut twins = Self::new(&Recipe::flat(0), style, 0.0);
        twins.dig(CAVE, 9.0);
        twins.look_from(&[OUTDOORS]);
        twins.settle();
        twins
    }

    fn dig(&mut self, center: DVec3, radius: f64) {
        self.0
            .iter_mut()
            .for_each(|rig| _ = rig.world.brush(&sphere(center, radius, AIR)).unwrap());
    }

    fn look_from(&mut self, cameras: &[DVec3]) {
        self.0[0].world.set_observers(Some(observers(cameras)));
    }

    fn settle(&mut self) {
        self.0.iter_mut().for_each(|rig| _ = (rig.frame(0), rig.settle()));
    }

    /// Returns how the cave is drawn, and whether it has meshes.
    fn cave(&self) -> (Visibility, bool) {
        let drawn = &self.0[0].octants[&Octant::over(chunk_of(CAVE.as_ivec3()), 0)];
        (drawn.visibility, drawn.triangles.iter().any(|it| !it.is_empty()))
    }

    /// Asserts that a ray meets the same ground in both worlds, which has the same shadow.
    fn assert_same_along(&self, from: DVec3, direction: DVec3) {
        let depths = self
            .0
            .each_ref()
            .map(|rig| rig.first_hit(from, direction, Visibility::is_seen).map(|it| it.distance));
        assert_eq!(depths[0], depths[1], "from {from} along {direction}");
        let Some(point) = depths[0].map(|depth| from + direction * (depth - 0.01)) else { return };
        // A ray that leaves by the world's side does so through ground, which has no faces there.
        let shadows = self
            .0
            .each_ref()
            .map(|rig| rig.first_hit(point, -SUN, Visibility::casts_shadows).is_some());
        let top = point - SUN * (60.0 - point.y) / -SUN.y;
        assert!(
            shadows[0] == shadows[1] || top.abs().max_element() > 160.0,
            "the shadow at {point}"
        );
    }
}

#[test]
fn cameras_in_the_air_and_in_caves_see_all_that_they_would_without_it() {
    for (style, lod_distance) in STYLES.into_iter().flat_map(|it| [(it, 0.0), (it, 40.0)]) {
        let mut twins = Twins::new(&Recipe::default(), style, lod_distance);
        let mut random = fastrand::Rng::with_seed(2);
        let mut hidden = 0;
        for pose in 0..12 {
            let heights = if pose % 3 == 0 { 20..70 } else { -60..-10 };
            let mut spot = || {
                IVec3::new(random.i32(-40..40), random.i32(heights.clone()), random.i32(-40..40))
            };
            let map = twins.0[1].world.map_mut();
            let is_clear = |at: &IVec3| {
                CellBox::sized(*at, IVec3::ONE).grown(1).iter().all(|it| !map.cell(it).is_solid())
            };
            let camera = std::iter::repeat_with(&mut spot).find(is_clear).unwrap().as_dvec3() + 0.5;
            twins.look_from(&[camera]);
            twins.settle();
            (0..150).for_each(|_| twins.assert_same_along(camera, random_direction(&mut random)));
            hidden += twins.0[0].octants.values().filter(|it| !it.visibility.is_seen()).count();
        }
        assert!(hidden > 12 * twins.0[0].octants.len() / 4, "{style:?} hides {hidden}");
    }
}

#[test]
fn a_sealed_cave_is_not_meshed_until_a_camera_or_a_lamp_is_there() {
    for style in STYLES {
        let mut twins = Twins::with_cave(style);
        assert_eq!(twins.cave(), (Visibility::Hidden, false));

        let lamp = CellBox::sized(CAVE.as_ivec3(), IVec3::ONE);
        twins.0[0]
            .world
            .set_observers(Some(Observers { lamps: vec![lamp], ..observers(&[OUTDOORS]) }));
        twins.settle();
        assert_eq!(twins.cave(), (Visibility::ShadowsOnly, true));

        twins.look_from(&[OUTDOORS, CAVE]);
        twins.settle();
        assert_eq!(twins.cave(), (Visibility::Shadowless, true));
        twins.assert_same_along(OUTDOORS, DVec3::new(0.6, -0.1, 0.7));

        twins.0[0].world.set_observers(None);
        twins.settle();
        assert!(twins.0[0].screen == twins.0[1].screen);
        assert!(twins.0[0].octants.values().all(|it| it.visibility == Visibility::Shown));
    }
}

#[test]
fn a_camera_that_jumps_after_the_update_sees_its_cave_in_that_frame() {
    for style in STYLES {
        let mut twins = Twins::with_cave(style);
        twins.0[0].frame(0);
        twins.look_from(&[CAVE]);
        twins.0[0].before_drawing();
        let mut random = fastrand::Rng::with_seed(1);
        (0..50).for_each(|_| twins.assert_same_along(CAVE, random_direction(&mut random)));
    }
}

#[test]
fn what_a_dig_breaks_through_to_is_seen_on_the_frame_of_the_dig() {
    for style in STYLES {
        let mut twins = Twins::new(&Recipe::flat(0), style, 0.0);
        // A long tunnel that ends short of the camera's room.
        let camera = DVec3::new(-120.0, -48.0, 16.0);
        twins.dig(camera, 5.0);
        (-88..100).step_by(3).for_each(|x| twins.dig(camera.with_x(x.into()), 4.0));
        twins.look_from(&[camera]);
        twins.settle();
        assert_eq!(twins.cave(), (Visibility::Hidden, false));

        twins.dig(camera.with_x(-104.0), 13.0);
        twins.0.iter_mut().for_each(|rig| _ = rig.frame(0));
        let along = DVec3::new(1.0, 0.001, 0.002);
        let end = twins.0[0].first_hit(camera, along, Visibility::is_seen);
        assert!(end.is_some_and(|it| it.distance > 190.0 && it.octant.level == 0));
        let mut random = fastrand::Rng::with_seed(1);
        (0..100).for_each(|_| {
            twins.assert_same_along(camera, along + random_direction(&mut random) * 0.05)
        });
    }
}

#[test]
fn glass_hides_nothing_and_a_camera_in_rock_sees_all() {
    for style in STYLES {
        let mut twins = Twins::with_cave(style);
        twins.look_from(&[DVec3::new(0.0, -40.0, 0.0)]);
        twins.settle();
        assert_eq!(twins.cave(), (Visibility::Shown, true));

        let mut twins = Twins::with_cave(style);
        let glass = twins.0[0].world.map().generator().catalog().find("glass").unwrap();
        for y in -44..0 {
            twins.0[0].world.set_cell(CAVE.as_ivec3().with_y(y), Cell::full(glass));
        }
        twins.look_from(&[CAVE.with_y(5.0) + 0.5]);
        twins.settle();
        assert!(twins.cave().0.is_seen() && twins.cave().1);
    }
}
