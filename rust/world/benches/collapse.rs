//! The engine-free part of `cargo xtask bench collapse`: what checking adds to an ordinary dig. The last line is the
//! report, as JSON.

use std::time::Duration;

use cpu_time::ThreadTime;
use glam::{DAffine3, DVec3};
use quarry_mesh::MeshView;
use quarry_terrain::{Generator, Recipe};
use quarry_voxel::simd::Level;
use quarry_voxel::{AIR, Brush, Catalog, CellBox, Edit, Shape, Stroke};
use quarry_world::{Frame, Interest, Staged, World};
use serde_json::{Value, json};

const DIGS: usize = 1000;

struct Unseen;

impl Staged for Unseen {
    fn stage(_: MeshView) -> Self {
        Self
    }
}

/// Runs frames, and the jobs between them, until it is settled. Returns the microseconds of each.
fn settle(world: &mut World<Unseen>) -> [f64; 2] {
    let mut times = [0.0; 2];
    for frame in 0.. {
        // Both sides are given two frames, which is what a check takes.
        if frame >= 2 && world.is_settled() {
            break;
        }
        let start = ThreadTime::now();
        world.update(Frame {
            clock: &|| Duration::ZERO,
            budget: Duration::from_millis(2),
            on_event: &mut |_| {},
        });
        let between = ThreadTime::now();
        while world.run_next_job() {}
        times[0] += between.duration_since(start).as_secs_f64() * 1e6;
        times[1] += between.elapsed().as_secs_f64() * 1e6;
    }
    times
}

/// Two worlds take turns at the same digs into the default landscape, and only one of them has collapse.
fn measure(radius: f64) -> Value {
    let mut worlds = [false, true].map(|is_on| {
        let (recipe, bounds) = (Recipe::default(), CellBox::world(-96, 160));
        let generator =
            Generator::new(&recipe, &Catalog::default(), 20_260_911, bounds, Level::new());
        let mut world = World::<Unseen>::new(generator.expect("the defaults are valid"));
        world.set_interests(&[Interest::Anchor { center: DVec3::ZERO, radius: 256.0 }]);
        world.set_collapse(is_on, 128);
        settle(&mut world);
        world
    });
    let (mut random, mut added) = (fastrand::Rng::with_seed(1), [Vec::new(), Vec::new()]);
    for dig in 0..DIGS {
        let mut center = DVec3::new(random.f64(), 0.5, random.f64()) * 300.0 - 150.0;
        center.y = worlds[0].map_mut().surface_height(center).expect("it is in the world");
        // Under a tree, it starts from the ground.
        let is_ground = |world: &mut World<Unseen>, at: DVec3| {
            (2..=5).contains(&world.map_mut().cell(at.floor().as_ivec3()).type_id())
        };
        while center.y > -90.0 && !is_ground(&mut worlds[0], center) {
            center.y -= 1.0;
        }
        let brush =
            Brush::new(Shape::sphere(DAffine3::IDENTITY, center, radius), Stroke::Fill(AIR), 1.0);
        let mut times = [[0.0; 2]; 2];
        for side in [dig % 2, 1 - dig % 2] {
            let start = ThreadTime::now();
            worlds[side].apply(&Edit::Brush(brush)).expect("it is small");
            let editing = start.elapsed().as_secs_f64() * 1e6;
            times[side] = settle(&mut worlds[side]);
            times[side][0] += editing;
        }
        (0..2).for_each(|thread| added[thread].push(times[1][thread] - times[0][thread]));
    }
    let [main, worker] = added.map(|mut all| {
        all.sort_by(f64::total_cmp);
        [all[DIGS / 2], all[DIGS * 9 / 10]]
    });
    println!("{radius:6}{:10.0}{:6.0}{:10.0}{:6.0}", main[0], main[1], worker[0], worker[1]);
    json!({"radius": radius, "main_usec": main[0], "main_p90_usec": main[1], "worker_usec": worker[0], "worker_p90_usec": worker[1]})
}

fn main() {
    println!(
        "What collapse adds to each of {DIGS} digs at the surface, in us of CPU time. Some of them fell trees."
    );
    println!("{:>6}{:>10}{:>6}{:>10}{:>6}", "radius", "main", "p90", "worker", "p90");
    let digs = [0.9, 2.0, 3.0].map(measure);
    println!("{}", json!({"name": "collapse", "ratio": null, "digs": digs}));
}
