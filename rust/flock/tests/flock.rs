//! The flock against all pairs, and what must hold whatever it is told.

mod reference;

use std::time::Duration;

use fastrand::Rng;
use glam::Vec3;
use quarry_flock::{
    FLOATS_PER_AGENT, FixedTimestep, Flock, FlockError, MAX_AGENTS, Obstacles, STEP, Settings,
    StepEnvironment,
};
use quarry_voxel::simd::{self, Level};

fn spawned(count: usize, seed: u64, settings: &Settings) -> Flock {
    let mut flock = Flock::default();
    flock.resize(count, seed, settings).unwrap();
    flock
}

fn with_predator(predator: Option<Vec3>) -> StepEnvironment<'static> {
    StepEnvironment { predator, obstacles: None }
}

fn bits(flock: &Flock) -> Vec<[u32; 3]> {
    let all = [flock.positions(), flock.velocities()].concat();
    all.into_iter().map(|it| it.to_array().map(f32::to_bits)).collect()
}

fn any_point(random: &mut Rng) -> Vec3 {
    Vec3::from([(); 3].map(|()| random.f32() * 2.0 - 1.0))
}

#[test]
fn a_step_equals_one_over_all_pairs_across_cell_borders_walls_and_radii() {
    let mut random = Rng::with_seed(1);
    let mut flock = Flock::default();
    let mut pairs = 0;
    for round in 0..60 {
        let settings = Settings {
            size: Vec3::new(24.0, 9.0, 15.0) * [1.0, 1.0, 40.0][round % 3],
            perception_radius: [0.3, 1.0, 3.0, 7.5, 50.0][round % 5],
            ..Settings::default()
        };
        // Whole coordinates put agents on borders, on each other, and exactly a radius apart.
        let place = |_| {
            let point = any_point(&mut random) * Vec3::new(12.5, 5.0, 8.0);
            if round % 2 == 0 { point.round() } else { point }
        };
        let positions = Vec::from_iter((0..[1, 9, 700, 1100][round % 4]).map(place));
        let velocities = Vec::from_iter(positions.iter().map(|_| any_point(&mut random) * 7.0));
        let predator = (round % 7 < 4).then(|| positions[0]);
        flock.set_state(&positions, &velocities).unwrap();
        flock.step(&settings, with_predator(predator)).unwrap();

        let ours = [flock.positions(), flock.velocities()];
        let mut transforms = vec![0.0; positions.len() * 12];
        flock.write_transforms(0.0, settings.size, &mut transforms);
        for (id, &count) in flock.neighbors().iter().enumerate() {
            let (position, velocity, expected) = reference::step(
                id,
                0..positions.len(),
                &positions,
                &velocities,
                &settings,
                predator,
            );
            assert_eq!(count, expected, "agent {id} in round {round}");
            assert!(
                ours[0][id].distance(position) < 1e-5 && ours[1][id].distance(velocity) < 1e-4,
                "agent {id} in round {round}"
            );
            let rows = reference::transform(ours[0][id], ours[1][id]);
            assert!(
                rows.iter()
                    .zip(&transforms[id * FLOATS_PER_AGENT..])
                    .all(|(a, b)| (a - b).abs() < 1e-5)
            );
            pairs += count;
        }
    }
    assert!(pairs > 1_000_000);
}

#[test]
fn a_seed_gives_the_pinned_bits_at_any_simd_level_and_thread_count_and_another_does_not() {
    let settings = Settings { size: Vec3::new(90.0, 40.0, 90.0), ..Settings::default() };
    let run = |level: Level, threads: usize, seed: u64| {
        let mut flock = Flock::new(level);
        flock.resize(6200, seed, &settings).unwrap();
        flock.set_threads(threads);
        (0..240).for_each(|step| {
            flock.step(&settings, with_predator(Some(Vec3::X * step as f32 / 9.0))).unwrap()
        });
        bits(&flock)
    };
    let expected = run(Level::new(), 1, 7);
    assert_eq!(
        crc32fast::hash(&Vec::from_iter(expected.iter().flatten().flat_map(|it| it.to_le_bytes()))),
        1_699_972_116
    );
    for (index, level) in simd::levels().into_iter().enumerate() {
        assert!(run(level, 3 - index % 3, 7) == expected, "{}", simd::name(level));
    }
    assert!(run(Level::new(), 2, 8) != expected);
}

/// A cliff at x = 10, and a box between two corners.
struct Rock(Vec3, Vec3);

impl Obstacles for Rock {
    fn is_solid(&mut self, point: Vec3) -> bool {
        point.x > 10.0 || point.cmpge(self.0).all() && point.cmple(self.1).all()
    }

    fn resolution(&self) -> f32 {
        1.0
    }
}

#[test]
fn warm_steps_allocate_nothing() {
    let settings = Settings::default();
    let mut rock = Rock(Vec3::ZERO, Vec3::ONE);
    let mut flock = spawned(5000, 1, &settings);
    let mut transforms = vec![0.0; 5000 * FLOATS_PER_AGENT];
    flock.set_threads(2);
    let mut steps = |count: u16| {
        for step in 0..count {
            let settings = Settings { perception_radius: 3.0 / f32::from(step + 1), ..settings };
            flock
                .step(
                    &settings,
                    StepEnvironment { predator: Some(Vec3::ONE), obstacles: Some(&mut rock) },
                )
                .unwrap();
            flock.write_transforms(0.5, settings.size, &mut transforms);
        }
    };
    assert!(allocation_counter::measure(|| steps(1)).count_total > 0);
    assert_eq!(allocation_counter::measure(|| steps(80)).count_total, 0);
}

#[test]
fn agents_on_one_point_part() {
    let settings = Settings::default();
    let mut flock = Flock::default();
    flock.set_state(&[Vec3::ONE; 50], &[Vec3::X * 5.0; 50]).unwrap();
    (0..120).for_each(|_| flock.step(&settings, with_predator(None)).unwrap());
    let all = flock.positions();
    assert!((1..50).all(|id| all[..id].iter().all(|other| other.distance(all[id]) > 0.3)));
}

#[test]
fn any_settings_within_the_limits_keep_it_finite_inside_and_within_its_speeds() {
    let mut random = Rng::with_seed(2);
    for _ in 0..400 {
        let mut any = |limit: f32| [0.0, 1e-30, 1e-3, 1.0, 9.0, limit][random.usize(..6)];
        let settings = Settings {
            size: Vec3::new(any(1e6), any(1e6), any(1e6)),
            perception_radius: any(1e6),
            separation_weight: any(1e4),
            alignment_weight: any(1e4),
            cohesion_weight: any(1e4),
            predator_weight: any(1e4),
            predator_radius: any(1e6),
            min_speed: any(1e4),
            max_speed: any(1e4),
            max_acceleration: any(1e4),
        };
        let mut flock = spawned(70, 3, &settings);
        let predator = Vec3::splat(any(1e7));
        let mut rock = Rock(Vec3::ZERO, Vec3::ONE);
        let mut transforms = [0.0; 70 * FLOATS_PER_AGENT];
        for step in 0..4 {
            let obstacles = (step > 1).then_some(&mut rock as _);
            flock.step(&settings, StepEnvironment { predator: Some(predator), obstacles }).unwrap();
        }
        flock.write_transforms(0.7, settings.size, &mut transforms);
        assert!(
            flock.positions().iter().all(|it| it.abs().cmple(settings.size / 2.0).all()),
            "{settings:?}"
        );
        assert!(
            flock.velocities().iter().all(|it| it.length() <= settings.max_speed * 1.001),
            "{settings:?}"
        );
        assert!(transforms.iter().all(|it| it.is_finite()), "{settings:?}");
    }
}

#[test]
fn what_is_past_a_limit_is_refused_and_changes_nothing() {
    let usual = Settings::default();
    let one = [Vec3::ONE];
    let mut flock = spawned(9, 1, &usual);
    let before = bits(&flock);
    let errors = [
        ("size", flock.step(&Settings { size: Vec3::splat(1.1e6), ..usual }, with_predator(None))),
        (
            "max_speed is NaN",
            flock.step(&Settings { max_speed: f32::NAN, ..usual }, with_predator(None)),
        ),
        (
            "cohesion_weight",
            flock.step(&Settings { cohesion_weight: -1.0, ..usual }, with_predator(None)),
        ),
        ("predator", flock.step(&usual, with_predator(Some(Vec3::Y * 1.1e7)))),
        ("count", flock.resize(MAX_AGENTS + 1, 1, &usual)),
        ("1 positions and 0 velocities", flock.set_state(&one, &[])),
        ("positions is inf", flock.set_state(&[Vec3::INFINITY], &one)),
        ("velocities", flock.set_state(&one, &[Vec3::Z * -10_001.0])),
    ];
    for (name, outcome) in errors {
        assert!(outcome.clone().unwrap_err().to_string().contains(name), "{outcome:?}");
    }
    assert_eq!(bits(&flock), before);
    let crowded = Settings { perception_radius: 1e6, ..usual };
    assert_eq!(
        spawned(200_000, 1, &crowded).step(&crowded, with_predator(None)),
        Err(FlockError::Crowded)
    );
}

#[test]
fn a_new_count_leaves_the_others_as_they_were() {
    let settings = Settings::default();
    let mut flock = spawned(900, 4, &settings);
    flock.step(&settings, with_predator(None)).unwrap();
    let before = flock.positions();
    for count in [1300, 600] {
        flock.resize(count, 4, &settings).unwrap();
        assert_eq!(flock.positions()[..600], before[..600]);
    }
    flock.resize(0, 4, &settings).unwrap();
    flock.step(&settings, with_predator(None)).unwrap();
    flock.resize(40, 4, &settings).unwrap();
    assert_eq!(bits(&flock), bits(&spawned(40, 4, &settings)));
}

#[test]
fn birds_turn_before_a_cliff_and_get_out_of_rock_that_is_put_over_them() {
    let settings = Settings::default();
    let mut rock = Rock(Vec3::ONE, Vec3::ZERO);
    let mut flock = Flock::default();
    let starts = Vec::from_iter(
        (0..100).map(|id| Vec3::new(-9.0, (id % 10) as f32 - 5.0, (id / 10) as f32 - 5.0)),
    );
    flock.set_state(&starts, &[Vec3::X * 8.0; 100]).unwrap();
    let mut nearest = f32::MAX;
    for step in 0..400 {
        if step == 300 {
            rock = Rock(flock.positions()[0] - 9.0, flock.positions()[0] + 9.0);
        }
        flock
            .step(&settings, StepEnvironment { predator: None, obstacles: Some(&mut rock) })
            .unwrap();
        assert!(!flock.positions().into_iter().any(|it| rock.is_solid(it)), "on step {step}");
        let gaps = flock.positions().into_iter().map(|it| 10.0 - it.x).filter(|_| step < 300);
        nearest = gaps.fold(nearest, f32::min);
    }
    assert!((0.5..8.0).contains(&nearest), "{nearest}");
}

#[test]
fn what_is_drawn_follows_real_time_at_any_frame_rate_and_catching_up_is_capped() {
    let settings = Settings { size: Vec3::splat(999.0), ..Settings::default() };
    for rate in [13.0, 60.0, 144.0] {
        let mut flock = Flock::default();
        let mut timestep = FixedTimestep::default();
        let mut transform = [0.0; FLOATS_PER_AGENT];
        flock.set_state(&[Vec3::ZERO], &[Vec3::X * 6.0]).unwrap();
        for frame in 1..100 {
            timestep.advance(1.0 / rate, || {
                flock.step(&settings, with_predator(None)).ok().map(|()| Duration::ZERO)
            });
            flock.write_transforms(timestep.lag(), settings.size, &mut transform);
            assert!((transform[3] - 6.0 * (frame as f32 / rate as f32 - STEP)).abs() < 1e-3);
        }
    }
    let steps = |seconds: f64, millis: u64| {
        let mut count = 0;
        FixedTimestep::default().advance(seconds, || {
            count += 1;
            Some(Duration::from_millis(millis))
        });
        count
    };
    assert_eq!(
        [steps(9.0, 0), steps(9.0, 15), steps(f64::NAN, 0), steps(f64::INFINITY, 0)],
        [6, 2, 0, 6]
    );
}
