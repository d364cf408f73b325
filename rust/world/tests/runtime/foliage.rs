//! Foliage in a running world: against rays, against its own queries, and through edits and saves.

use std::collections::{BTreeSet, HashMap};

use fastrand::Rng;
use glam::{DAffine3, DVec3, IVec3, Vec3Swizzles};
use quarry_foliage::{FLOATS_PER_INSTANCE, InstanceKey, Pose};
use quarry_mesh::far::TileKey;
use quarry_terrain::Recipe;
use quarry_voxel::{AIR, Cell, CellBox, Style, cell_at};
use quarry_world::{
    FoliageBoxError, FoliageEvent, FoliagePlacement, FoliageSettings, Interest, Zone,
};

use crate::disk::{Disk, open, peek};
use crate::rig::{EditShorthand, Rig, anchor, generator, sphere};

const STYLES: [Style; 2] = [Style::Blocky, Style::Smooth];
const ID: u64 = 7;
const STONE: u16 = 2;
const GRASS: u16 = 4;

/// A foot in 1/256 of a cell, which is coarser than a MultiMesh rounds it.
type Foot = [i64; 3];

fn foot(position: DVec3) -> Foot {
    (position * 256.0).round().as_i64vec3().to_array()
}

/// What the engine would have for foliage.
#[derive(Default)]
pub struct FoliageScreen {
    parts: HashMap<(TileKey, usize), Part>,
    colliders: HashMap<IVec3, Vec<DAffine3>>,
    scenes: HashMap<InstanceKey, DAffine3>,
    uploads: usize,
}

struct Part {
    instances: Vec<[f32; FLOATS_PER_INSTANCE]>,
    count: usize,
    is_distant: bool,
}

/// One instance on the screen.
struct Drawn {
    position: DVec3,
    sky: u8,
    is_distant: bool,
}

impl FoliageScreen {
    pub fn apply(&mut self, event: FoliageEvent) {
        match event {
            FoliageEvent::Part(key, index, part) => {
                let mut instances = vec![[f32::NAN; FLOATS_PER_INSTANCE]; part.instances];
                (part.write)(instances.as_flattened_mut());
                assert!(instances.as_flattened().iter().all(|it| it.is_finite()));
                self.parts.insert(
                    (key, index),
                    Part { instances, count: 0, is_distant: part.is_distant },
                );
                self.uploads += 1;
            }
            FoliageEvent::Count(key, index, count) => {
                self.parts.get_mut(&(key, index)).unwrap().count = count as usize;
            }
            FoliageEvent::FreeTile(key) => self.parts.retain(|(other, _), _| *other != key),
            FoliageEvent::Colliders(chunk, transforms) => {
                _ = self.colliders.insert(chunk, transforms)
            }
            FoliageEvent::Scene(key, Some(transform)) => _ = self.scenes.insert(key, transform),
            FoliageEvent::Scene(key, None) => assert!(self.scenes.remove(&key).is_some()),
            FoliageEvent::Clear => *self = Self::default(),
        }
    }

    fn drawn(&self) -> impl Iterator<Item = Drawn> {
        self.parts.iter().flat_map(|((key, _), part)| {
            part.instances[..part.count].iter().map(|it| Drawn {
                position: key.corner().as_dvec3()
                    + glam::Vec3::new(it[3], it[7], it[11]).as_dvec3(),
                sky: it[16] as u8 & 15,
                is_distant: part.is_distant,
            })
        })
    }

    fn collider_feet(&self) -> BTreeSet<Foot> {
        self.colliders.values().flatten().map(|it| foot(it.translation)).collect()
    }
}

fn settings(per_cell: f32) -> FoliageSettings {
    FoliageSettings {
        placement: FoliagePlacement {
            name: "Grass".into(),
            per_cell,
            coverage: 1.0,
            patch_size: 16.0,
            ground_types: Vec::new(),
            biomes: Vec::new(),
            max_slope: 45.0,
            heights: [-1e5, 1e5],
            min_sky_light: 0,
            pose: Pose { scales: [0.5, 2.0], alignment: 1.0 },
            biome_tint: false,
            cell_size: 1.0,
        },
        view_distance: 96.0,
        lod_distance: 32.0,
        is_drawn: true,
        has_distant_mesh: false,
        has_scene: false,
        collider_reach: None,
    }
}

fn around(radius: i32) -> CellBox {
    CellBox::new(IVec3::new(-radius, -96, -radius), IVec3::new(radius, 160, radius))
}

impl Rig {
    fn planted(mut self, settings: &FoliageSettings) -> Self {
        self.world.foliage().set_kind(ID, settings);
        self
    }

    fn instances(&mut self, cells: CellBox) -> Vec<DAffine3> {
        let is_inside = |it: &DAffine3| cells.contains(cell_at(it.translation));
        self.world.foliage().instances(ID, cells, &is_inside).unwrap()
    }

    fn feet(&mut self, cells: CellBox) -> BTreeSet<Foot> {
        self.instances(cells).iter().map(|it| foot(it.translation)).collect()
    }

    fn removed_feet(&mut self) -> BTreeSet<Foot> {
        let removed = self.world.foliage().take_removed();
        removed.iter().flat_map(|(_, it)| it).map(|it| foot(it.translation)).collect()
    }

    /// Asserts that a box in which nothing is thinned out shows each of its instances once.
    fn assert_draws(&mut self, cells: CellBox) {
        let drawn =
            self.foliage.drawn().map(|it| it.position).filter(|&it| cells.contains(cell_at(it)));
        let mut drawn = Vec::from_iter(drawn);
        let mut expected = Vec::from_iter(self.instances(cells).iter().map(|it| it.translation));
        assert_eq!(drawn.len(), expected.len());
        expected.sort_by(|a, b| a.x.total_cmp(&b.x));
        drawn.retain(|drawn| {
            let from = expected.partition_point(|it| it.x < drawn.x - 1e-3);
            !expected[from..]
                .iter()
                .take_while(|it| it.x < drawn.x + 1e-3)
                .any(|it| it.distance(*drawn) < 1e-3)
        });
        assert_eq!(drawn, []);
    }
}

#[test]
fn each_instance_stands_where_a_ray_hits_and_leans_as_the_ground_does() {
    for style in STYLES {
        let mut rig = Rig::hills(0.0).styled(style).planted(&settings(1.5));
        let instances = rig.instances(around(40));
        assert!(instances.len() > 5000, "{}", instances.len());
        for instance in instances {
            let foot = instance.translation;
            let hit = rig.world.map_mut().cast_ray(foot + DVec3::Y * 0.004, foot - DVec3::Y);
            let hit = hit.unwrap_or_else(|| panic!("{foot} floats"));
            assert!(hit.position.distance(foot) < 1e-3, "{foot} is not at {hit:?}");
            assert!(hit.normal.y > 0.707, "{foot} is on {hit:?}");
            let scale = instance.y_axis.length();
            assert!((instance.y_axis / scale).distance(hit.normal) < 0.05, "{instance} on {hit:?}");
            assert!((0.499..2.001).contains(&scale));
            assert!((instance.matrix3.determinant() / scale.powi(3) - 1.0).abs() < 1e-4);
        }
    }
}

#[test]
fn the_density_is_met_and_a_higher_one_moves_nothing() {
    for style in STYLES {
        let mut fewer = BTreeSet::new();
        for per_cell in [0.002, 0.03, 0.7, 2.5] {
            let mut rig = Rig::flat(0.0).styled(style).planted(&settings(per_cell));
            let feet = rig.feet(around(96));
            let expected = per_cell * 192.0 * 192.0;
            assert!(
                (feet.len() as f32 / expected - 1.0).abs() < 0.1,
                "{} for {expected}",
                feet.len()
            );
            assert!(feet.is_superset(&fewer));
            fewer = feet;
        }
    }
}

#[test]
fn patches_cover_about_their_share() {
    for coverage in [0.0, 0.2, 0.5, 0.8] {
        let mut patchy = settings(0.25);
        patchy.placement.coverage = coverage;
        let count = Rig::flat(0.0).planted(&patchy).instances(around(256)).len();
        let share = count as f32 / (0.25 * 512.0 * 512.0);
        assert!((share - coverage).abs() < 0.08, "{share} for {coverage}");
    }
}

#[test]
fn types_heights_slopes_and_sky_light_rule_instances_out() {
    for style in STYLES {
        let mut rig = Rig::hills(0.0).styled(style);
        let mut choose = |change: fn(&mut FoliagePlacement)| {
            let mut chosen = settings(0.5);
            chosen.placement.max_slope = 90.0;
            change(&mut chosen.placement);
            rig.world.foliage().set_kind(ID, &chosen);
            rig.feet(around(64))
        };
        let all = choose(|_| {});
        let low = choose(|it| it.heights = [-40.0, -10.0]);
        let gentle = choose(|it| it.max_slope = 15.0);
        let grassy = choose(|it| it.ground_types = vec!["grass".into()]);
        let sunny = choose(|it| it.min_sky_light = 9);
        assert_eq!(choose(|it| it.biomes = vec!["moor".into()]).len(), 0);
        assert_eq!(
            low,
            all.iter().copied().filter(|it| (-40 * 256..=-10 * 256).contains(&it[1])).collect()
        );
        for some in [&low, &gentle, &grassy, &sunny] {
            assert!(some.is_subset(&all) && (100..all.len() * 19 / 20).contains(&some.len()));
        }
        if style == Style::Blocky {
            let mut inner = all.iter().filter(|[x, _, z]| x % 256 != 0 && z % 256 != 0);
            assert!(inner.all(|foot| {
                let cell = IVec3::from(foot.map(|it| it.div_euclid(256) as i32));
                let is_grass = rig.world.map_mut().cell(cell - IVec3::Y).type_id() == GRASS;
                grassy.contains(foot) == is_grass
                    && sunny.contains(foot) == (rig.world.light_at(cell).sky >= 9)
            }));
        }
    }
}

#[test]
fn digging_one_cell_removes_only_what_stood_on_it_for_good() {
    for style in STYLES {
        let mut rig = Rig::flat(48.0).styled(style).planted(&settings(6.0)).settled();
        let before = rig.feet(around(8));
        let cell = IVec3::new(-1, -1, 0);
        let ground = rig.world.map_mut().cell(cell);
        rig.world.set_cell(cell, Cell::EMPTY);
        let after = rig.feet(around(8));
        let gone = &before - &after;
        assert!(after.is_subset(&before) && rig.removed_feet() == gone);
        // Smooth ground sinks as far as the centres of the cells around.
        let reach = if style == Style::Smooth { 256 } else { 128 };
        let offset = |foot: &Foot| (foot[0] + 128).abs().max((foot[2] - 128).abs());
        assert!(
            gone.iter().all(|it| offset(it) <= reach) && after.iter().all(|it| offset(it) >= 128)
        );
        assert!(gone.len() >= 6);

        for refill in [(cell - IVec3::Y, Cell::EMPTY), (cell - IVec3::Y, ground), (cell, ground)] {
            rig.world.set_cell(refill.0, refill.1);
            rig.settle();
            assert_eq!((rig.feet(around(8)), rig.removed_feet().len()), (after.clone(), 0));
            rig.assert_draws(around(8));
        }
        rig.world.foliage().restore(ID, around(8));
        rig.settle();
        assert_eq!(rig.feet(around(8)), before);
        rig.assert_draws(around(8));
    }
}

#[test]
fn random_edits_move_nothing_report_each_loss_and_reach_the_screen() {
    for style in STYLES {
        let mut rng = Rng::with_seed(5);
        let mut rig = Rig::hills(64.0).styled(style);
        rig.world.set_light(true, &Default::default());
        let solid = FoliageSettings { collider_reach: Some(2), ..settings(0.8) };
        let mut rig = rig.planted(&solid);
        rig.world
            .set_zones(&[Zone::area(CellBox::new(IVec3::new(-8, -8, -8), IVec3::new(8, 40, 8)))]);
        rig.settle();
        let mut before = rig.feet(around(24));
        let start = before.len();
        for _ in 0..40 {
            for _ in 0..rng.usize(1..3) {
                let spot = DVec3::new(rng.f64() - 0.5, 0.0, rng.f64() - 0.5) * 24.0;
                let center =
                    spot.with_y(rig.world.map_mut().surface_height(spot).unwrap() - rng.f64());
                let type_id = [AIR, AIR, STONE, 6][rng.usize(..4)];
                rig.world.brush(&sphere(center, 1.0 + 2.0 * rng.f64(), type_id)).unwrap();
            }
            rig.frame(rng.usize(..6));
            let after = rig.feet(around(24));
            assert!(after.is_subset(&before), "a solid instance has moved or sprouted");
            assert_eq!(rig.removed_feet(), &before - &after);
            before = after;
        }
        assert!(before.len() < start - 100);
        rig.settle();
        let middle = CellBox::new(IVec3::new(-16, -8, -16), IVec3::new(16, 40, 16));
        rig.assert_draws(middle);
        let colliders = rig.foliage.collider_feet();
        assert!(
            colliders.is_superset(&rig.feet(middle)) && colliders.is_subset(&rig.feet(around(33)))
        );
        for drawn in Vec::from_iter(rig.foliage.drawn()).iter().filter(|_| style == Style::Blocky) {
            let cell = cell_at(drawn.position);
            let is_clear =
                (drawn.position - drawn.position.round()).xz().abs().min_element() > 1e-3;
            assert!(
                !is_clear || !middle.contains(cell) || drawn.sky == rig.world.light_at(cell).sky
            );
        }
    }
}

#[test]
fn in_the_editor_instances_follow_the_ground_and_an_undo_brings_them_back() {
    let mut rig = Rig::flat(48.0).planted(&settings(2.0)).settled();
    rig.world.foliage().set_keeps_removals(false);
    let before = rig.feet(around(8));
    let cell = IVec3::NEG_Y;
    let ground = rig.world.map_mut().cell(cell);
    rig.world.set_cell(cell, Cell::EMPTY);
    rig.settle();
    assert_eq!(rig.feet(around(8)).iter().filter(|it| it[1] == -256).count(), 2);
    rig.world.set_cell(cell, ground);
    assert_eq!((rig.feet(around(8)), rig.removed_feet().len()), (before, 0));
}

#[test]
fn removals_last_through_a_save_a_copy_and_a_base() {
    let disk = Disk::new();
    let grass = settings(3.0);
    let mut rig = Rig::flat(0.0).saved_at(&disk.path("world")).planted(&grass);
    rig.save_now().unwrap();
    let all = rig.feet(around(8));
    let is_left = |it: &DAffine3| it.translation.x < -2.0;
    assert!(rig.world.foliage().remove(ID, around(4), &is_left).unwrap() > 20);
    assert!(rig.world.has_unsaved_data());
    let ground = rig.world.map_mut().cell(IVec3::new(5, -1, 5));
    rig.world.set_cell(IVec3::new(5, -1, 5), Cell::EMPTY);
    rig.copy_now(&disk.path("copy")).unwrap();
    rig.world.set_cell(IVec3::new(5, -1, 5), ground);
    let left = rig.feet(around(8));
    assert_eq!(rig.removed_feet(), &all - &left);
    drop(rig);

    assert_eq!(peek(&disk.path("world")).planted(&grass).feet(around(8)), left);
    assert_eq!(open(&disk.path("copy")).planted(&grass).feet(around(8)), left);
    let mut rig = open(&disk.path("world")).planted(&grass);
    assert_eq!(rig.feet(around(8)), left);
    let mut other = grass.clone();
    other.placement.name = "Flowers".into();
    rig.world.foliage().set_kind(ID, &other);
    assert!(rig.feet(around(8)).len() == 3 * 16 * 16 && rig.feet(around(8)).is_disjoint(&all));
    rig.world.foliage().set_kind(ID, &grass);
    rig.world.foliage().restore(ID, around(8));
    drop(rig);
    assert_eq!(open(&disk.path("world")).planted(&grass).feet(around(8)), all);
}

#[test]
fn a_forest_thins_out_to_its_view_distance_and_ends_with_the_terrain() {
    let forest = FoliageSettings {
        view_distance: 1100.0,
        lod_distance: 80.0,
        has_distant_mesh: true,
        ..settings(0.01)
    };
    let mut rig = Rig::flat(128.0).planted(&forest).settled();
    let distances = |rig: &Rig| Vec::from_iter(rig.foliage.drawn().map(|it| it.position.length()));
    let furthest = distances(&rig).into_iter().fold(0.0, f64::max);
    assert!((100.0..128.0 + 32.0).contains(&furthest), "{furthest}");

    rig.set_distances(0.0, 2000.0);
    rig.world.set_interests(&[anchor(0.0, 0.0, 128.0)]);
    rig.settle();
    let density = |from: f64| {
        let count =
            distances(&rig).into_iter().filter(|it| (from..from + 100.0).contains(it)).count();
        count as f64 / (std::f64::consts::TAU * (from + 50.0) * 100.0) / 0.01
    };
    let densities = [200.0, 600.0, 950.0, 1500.0].map(density);
    assert!(
        densities[0] > 0.95 && densities[1] < 0.8 && densities[2] > 0.1 && densities[3] == 0.0,
        "{densities:?}"
    );
    assert!(rig.foliage.parts.len() < 200);
    assert!(rig.foliage.drawn().all(|it| it.is_distant == (it.position.length() > 80.0)
        || it.position.length() < 180.0 && !it.is_distant));
    rig.assert_draws(around(200));
}

#[test]
fn a_flight_leaves_what_a_fresh_world_would_draw_and_hovering_uploads_nothing() {
    let grass = FoliageSettings { view_distance: 160.0, ..settings(0.3) };
    let mut rig = Rig::hills(160.0).planted(&grass);
    let at = |step: i32| Interest::Anchor {
        center: DVec3::new(-9.0, 2.0, 5.0) * f64::from(step),
        radius: 160.0,
    };
    for step in (0..30).rev() {
        rig.world.set_interests(&[at(step)]);
        rig.frame(step as usize % 7 * 20);
    }
    rig.settle();
    rig.assert_draws(CellBox::new(IVec3::splat(-30), IVec3::splat(30)));
    let uploads = rig.foliage.uploads;
    for step in 0..20 {
        rig.world.set_interests(&[anchor(f64::from(step % 2) * 3.0, 0.0, 160.0)]);
        rig.frame(usize::MAX);
    }
    assert_eq!(rig.foliage.uploads, uploads);
    rig.world.set_interests(&[]);
    rig.settle();
    assert!(rig.foliage.parts.is_empty());
}

#[test]
fn a_dense_tile_is_drawn_in_parts() {
    let mut rig = Rig::flat(32.0)
        .planted(&FoliageSettings { view_distance: 60.0, ..settings(30.0) })
        .settled();
    assert!(rig.foliage.parts.values().all(|part| part.instances.len() < 7000));
    rig.assert_draws(around(12));
}

#[test]
fn a_body_gets_colliders_at_once_and_scenes_stay_near_anchors() {
    let trees = FoliageSettings {
        is_drawn: false,
        has_scene: true,
        collider_reach: Some(6),
        ..settings(0.02)
    };
    let mut rig = Rig::flat(0.0).planted(&trees).settled();
    let scenes = BTreeSet::from_iter(rig.foliage.scenes.values().map(|it| foot(it.translation)));
    assert!(scenes.is_superset(&rig.feet(around(22))) && scenes.is_subset(&rig.feet(around(65))));
    assert!(rig.foliage.parts.is_empty() && rig.foliage.colliders.is_empty());

    let body = CellBox::sized(IVec3::new(5000, 0, 0), IVec3::splat(2));
    assert!(!rig.world.has_colliders(body));
    rig.build_colliders(body);
    let near = rig.feet(body.grown(6));
    assert!(
        rig.world.has_colliders(body)
            && !near.is_empty()
            && rig.foliage.collider_feet().is_superset(&near)
    );

    rig.world.set_zones(&[Zone::anchor(DVec3::ZERO, 8.0)]);
    rig.world.set_interests(&[]);
    rig.settle();
    assert!(rig.foliage.scenes.is_empty() && rig.foliage.collider_feet().is_disjoint(&near));
}

#[test]
fn a_query_past_its_limits_is_refused() {
    let mut rig = Rig::flat(0.0).planted(&settings(200.0));
    let mut ask = |radius| rig.world.foliage().instances(ID, around(radius), &|_| true).err();
    assert!(matches!(ask(200), Some(FoliageBoxError::TooManyInstances(_))));
    assert!(matches!(ask(1 << 29), Some(FoliageBoxError::TooManyChunks(_))));
}

#[test]
fn on_a_blocky_hillside_the_slope_is_the_smooth_grounds_and_a_dig_takes_no_neighbours() {
    let mut gentle = settings(2.0);
    gentle.placement.max_slope = 25.0;
    let cells = CellBox::new(IVec3::new(-48, 0, -48), IVec3::new(48, 160, 48));
    let places =
        |rig: &mut Rig| BTreeSet::from_iter(rig.feet(cells).into_iter().map(|[x, _, z]| [x, z]));
    let smooth = places(&mut Rig::hills(0.0).styled(Style::Smooth).planted(&gentle));
    let mut rig = Rig::hills(0.0).planted(&gentle);
    let blocky = places(&mut rig);
    assert!((&smooth ^ &blocky).len() < smooth.len() / 3, "{} and {}", smooth.len(), blocky.len());
    for instance in rig.instances(cells).into_iter().step_by(23) {
        let cell = cell_at(instance.translation) - IVec3::Y;
        let on_cell = rig.feet(CellBox::sized(cell + IVec3::Y, IVec3::ONE));
        rig.world.set_cell(cell, Cell::EMPTY);
        rig.frame(0);
        assert_eq!(rig.removed_feet(), on_cell);
    }
}

#[test]
fn a_raised_meadow_grows_again_and_a_removed_instance_is_restored_by_its_foot() {
    let mut rig = Rig::flat(0.0).planted(&settings(2.0)).settled();
    rig.world.set_types(IVec3::ZERO, IVec3::new(4, 1, 4), &[STONE; 16]);
    assert_eq!(rig.feet(CellBox::sized(IVec3::Y, IVec3::splat(4))).len(), 32);

    let mut rig = Rig::hills(0.0).styled(Style::Smooth).planted(&settings(0.2));
    let before = rig.instances(around(12));
    rig.world.foliage().remove(ID, around(12), &|it| before.contains(it)).unwrap();
    for instance in &before {
        rig.world.foliage().restore(ID, CellBox::sized(cell_at(instance.translation), IVec3::ONE));
    }
    assert_eq!(rig.instances(around(12)), before);
}

#[test]
fn colliders_that_a_body_needs_before_a_new_worlds_first_frame_stay() {
    let mut rig =
        Rig::flat(0.0).planted(&FoliageSettings { collider_reach: Some(1), ..settings(0.1) });
    let body = CellBox::sized(IVec3::ZERO, IVec3::ONE).grown(6);
    for seed in [1, 2] {
        rig.world.restart(generator(&Recipe::flat(0), seed));
        rig.world.set_zones(&[Zone::body(body)]);
        rig.build_colliders(body);
        rig.settle();
        let colliders = rig.foliage.collider_feet();
        assert!(
            colliders.is_superset(&rig.feet(body)) && colliders.is_subset(&rig.feet(around(64)))
        );
    }
}
