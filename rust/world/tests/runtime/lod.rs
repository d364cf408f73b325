//! Volumetric LOD: which level the ground has, that it is closed in every frame, and what it keeps.

use std::collections::HashSet;

use glam::{DVec3, IVec3, Vec3Swizzles};
use quarry_mesh::lod::Octant;
use quarry_terrain::Recipe;
use quarry_voxel::{AIR, Cell, CellBox, Style};
use quarry_world::{Interest, Visibility};

use crate::disk::bounded;
use crate::octants::{KEEPS_TRIANGLES, random_direction};
use crate::rig::{EditShorthand, Rig, anchor, sphere};

const STYLES: [Style; 2] = [Style::Blocky, Style::Smooth];
const STONE: u16 = 2;
const BRICK: u16 = 6;
/// The cells along the side of the worlds here, which are wholly in view.
const SIDE: i32 = 768;

/// Returns a world with full detail for 24 cells, and three coarser levels.
fn leveled(recipe: &Recipe, style: Style, x: f64) -> Rig {
    KEEPS_TRIANGLES.set(true);
    let mut rig = Rig::flat(0.0).styled(style);
    rig.world.restart(bounded(recipe, SIDE));
    rig.set_distances(24.0, 0.0);
    move_to(&mut rig, x);
    rig.settled()
}

fn move_to(rig: &mut Rig, x: f64) {
    rig.world.set_interests(&[anchor(x, 4.0, 1000.0)]);
}

/// Returns hills with their caves, and with nothing on them.
fn bare_hills() -> Recipe {
    let mut recipe = Recipe::default();
    recipe.stages.retain(|it| !matches!(it, quarry_terrain::Stage::Scatter(_)));
    recipe
}

impl Rig {
    /// Returns the level of each drawn octant that has a chunk.
    fn levels_at(&self, chunk: IVec3) -> Vec<u8> {
        let is_drawn = |level: &u8| {
            self.octants.get(&Octant::over(chunk, *level)).is_some_and(|it| it.visibility.is_seen())
        };
        (0..5).filter(is_drawn).collect()
    }

    /// Returns how far a ray goes to the drawn ground.
    fn depth(&self, from: impl Into<DVec3>, direction: DVec3) -> Option<f64> {
        let direction = direction + DVec3::new(1e-4, 2e-4, 3e-4);
        self.first_hit(from.into(), direction, Visibility::is_seen).map(|hit| hit.distance)
    }
}

#[test]
fn each_doubling_of_distance_has_a_level_and_about_as_many_octants() {
    for style in STYLES {
        let mut rig = Rig::flat(0.0).styled(style);
        rig.set_distances(64.0, 0.0);
        rig.world.set_interests(&[anchor(4.0, 4.0, 1500.0)]);
        rig.settle();
        let levels = [0, 4, 8, 16, 40].map(|x| rig.levels_at(IVec3::new(x, -1, 0)));
        assert_eq!(levels, [[0], [1], [2], [3], [4]]);
        for level in 1..4 {
            let count = rig.octants.keys().filter(|it| it.level == level && it.at.y == -1).count();
            assert!((24..=64).contains(&count), "{count} at level {level}");
        }
        assert!(rig.world.stats().cell_bytes < 4_000_000, "cells are kept only nearby");
    }
}

#[test]
fn no_ray_passes_between_two_levels() {
    for style in STYLES {
        let mut rig = leveled(&bare_hills(), style, 4.0);
        let mut random = fastrand::Rng::with_seed(3);
        let mut between_levels = 0;
        while between_levels < 1500 {
            // A point on the ground, within a cell of the side of an octant.
            let mut target = DVec3::from([(); 3].map(|()| random.f64() * 600.0 - 300.0));
            let axis = [0, 2][random.usize(..2)];
            target[axis] = (target[axis] / 64.0).round() * 64.0 + random.f64() * 2.0 - 1.0;
            target.y = rig.world.map_mut().surface_height(target).unwrap() - random.f64();
            let chunk = |step: f64| (target + DVec3::AXES[axis] * step).floor().as_ivec3() >> 5;
            if rig.levels_at(chunk(-2.0)) == rig.levels_at(chunk(2.0)) {
                continue;
            }
            between_levels += 1;
            let direction = random_direction(&mut random).with_y(-0.1 - random.f64()).normalize();
            let from = target - direction * (150.0 - target.y) / -direction.y;
            if from.xz().abs().max_element() < f64::from(SIDE / 2) {
                let hit = rig.first_hit(from, direction, Visibility::is_seen);
                assert!(
                    hit.is_some_and(|it| it.is_front),
                    "{style:?}: to {target} along {direction}"
                );
            }
        }
    }
}

#[test]
fn every_chunk_is_drawn_exactly_once_in_every_frame_at_any_speed() {
    let mut rig = leveled(&Recipe::flat(0), Style::Smooth, 0.0);
    let chunks = rig.world.map().bounds().chunks();
    let mut random = fastrand::Rng::with_seed(5);
    let mut x = 0.0;
    let mut levels = HashSet::new();
    for frame in 0..400 {
        x = if frame % 50 == 49 { random.f64() * 600.0 - 300.0 } else { x + 3.0 };
        move_to(&mut rig, x);
        if frame % 30 == 0 {
            rig.world.brush(&sphere([random.f64() * 600.0 - 300.0, 0.0, 0.0], 9.0, AIR)).unwrap();
        }
        let log = rig.frame([0, 20, 400][random.usize(..3)]);
        assert!(
            log.loaded.is_empty() && log.unloaded.is_empty(),
            "a change of level is no arrival"
        );
        assert_eq!(
            chunks.iter().find(|&it| rig.levels_at(it).len() != 1),
            None,
            "on frame {frame}"
        );
        levels.extend(rig.levels_at(IVec3::NEG_Y));
    }
    assert!(levels.len() >= 3, "{levels:?}");
    rig.settled().assert_current();
}

#[test]
fn pacing_about_remeshes_nothing() {
    let mut rig = leveled(&Recipe::flat(0), Style::Blocky, 30.0);
    for x in [44.0, 30.0] {
        move_to(&mut rig, x);
        rig.settle();
    }
    for x in [44.0, 30.0, 38.0] {
        move_to(&mut rig, x);
        assert!(rig.settle().iter().all(|log| log.layers == [0; 3]));
    }
}

#[test]
fn an_island_a_tunnel_and_one_built_cell_stay_at_a_coarse_level() {
    for style in STYLES {
        let mut rig = leveled(&Recipe::flat(0), style, 0.0);
        rig.world.brush(&sphere([200.0, 60.0, 0.0], 14.0, STONE)).unwrap();
        rig.world.brush(&sphere([0.0, 0.0, 200.0], 30.0, STONE)).unwrap();
        for x in -8..=8 {
            rig.world.brush(&sphere([f64::from(4 * x), 10.0, 200.0], 7.0, AIR)).unwrap();
        }
        rig.world.set_cell(IVec3::new(-200, 40, 0), Cell::full(BRICK));
        rig.settle();
        assert!(rig.levels_at(IVec3::new(6, 1, 0))[0] >= 2);
        let underside = rig.depth([200.0, 10.0, 0.0], DVec3::Y).unwrap();
        assert!((underside - 36.0).abs() < 3.0, "{underside}");
        assert_eq!(rig.depth([200.0, 25.0, -50.0], DVec3::Z), None, "the island has no pillar");
        assert_eq!(rig.depth([-50.0, 10.0, 200.0], DVec3::X), None, "the tunnel is open");
        assert!(rig.depth([0.0, 10.0, 200.0], DVec3::Y).is_some_and(|roof| roof < 10.0));
        assert!(
            rig.depth([-199.5, 50.0, 0.5], DVec3::NEG_Y).is_some_and(|it| (it - 9.0).abs() < 0.1)
        );
        // An octant that keeps its parts reads only the chunks that have changed.
        rig.world.brush(&sphere([200.0, 60.0, 0.0], 20.0, AIR)).unwrap();
        rig.settle();
        assert_eq!(rig.depth([200.0, 10.0, 0.0], DVec3::Y), None);
        rig.assert_current();
    }
}

#[test]
fn another_style_or_distance_shows_what_a_fresh_world_would() {
    let hashes =
        |rig: &Rig| HashSet::<_>::from_iter(rig.octants.iter().map(|(&at, it)| (at, it.hashes)));
    let smooth = hashes(&leveled(&Recipe::flat(3), Style::Smooth, 0.0));
    let mut rig = leveled(&Recipe::flat(3), Style::Blocky, 0.0).styled(Style::Smooth).settled();
    assert!(hashes(&rig) == smooth);
    rig.set_distances(0.0, 0.0);
    move_to(&mut rig, 0.0);
    rig.settle();
    assert!(rig.octants.keys().all(|it| it.level == 0));
    assert_eq!(rig.screen.len() as u64, rig.world.map().bounds().chunks().volume());
    rig.set_distances(24.0, 0.0);
    move_to(&mut rig, 0.0);
    assert!(hashes(&rig.settled()) == smooth);
}

#[test]
fn an_area_is_ready_only_in_full_detail() {
    let mut rig = leveled(&Recipe::flat(0), Style::Blocky, -100.0);
    let held = CellBox::of_chunk(IVec3::new(8, -1, 0));
    rig.world.set_interests(&[anchor(-100.0, 4.0, 1000.0), Interest::Area(held)]);
    assert_eq!(rig.world.unready(held, u64::MAX, false).count(), 1);
    rig.settle();
    assert_eq!(rig.world.unready(held, u64::MAX, false).count(), 0);
    assert_eq!(rig.levels_at(IVec3::new(8, -1, 0)), [0]);
}
