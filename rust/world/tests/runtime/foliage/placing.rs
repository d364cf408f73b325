//! Where instances stand: against rays, and against each rule.

use super::*;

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
