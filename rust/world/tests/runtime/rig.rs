//! A world with a clock that only uploads and frames advance, and a screen that keeps hashes.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::time::{Duration, Instant};

use glam::{DAffine3, DVec3, IVec3};
use quarry_mesh::ChunkMesh;
use quarry_terrain::{Generator, Recipe};
use quarry_voxel::simd::Level;
use quarry_voxel::{Brush, Catalog, CellBox, Shape, TypeId};
use quarry_world::{Event, Frame, Interest, Staged, World};

pub const FRAME: Duration = Duration::from_millis(16);
pub const UPLOAD: Duration = Duration::from_micros(30);

pub type Screen = BTreeMap<[i32; 3], u64>;

pub struct Rig {
    pub world: World<Digest>,
    pub screen: Screen,
    pub budget: Duration,
    now: Cell<Duration>,
}

/// What one frame did.
#[derive(Default)]
pub struct Log {
    pub meshed: Vec<IVec3>,
    pub uploads: usize,
    pub loaded: Vec<IVec3>,
    pub unloaded: Vec<IVec3>,
    pub settled: bool,
    pub view_limit: Option<i32>,
}

pub fn generator(recipe: &Recipe, seed: u64) -> Generator {
    Generator::new(recipe, &Catalog::default(), seed, CellBox::world(-96, 160), Level::new())
        .unwrap()
}

pub fn anchor(x: f64, z: f64, radius: f64) -> Interest {
    Interest::Anchor { center: DVec3::new(x, 0.0, z), radius }
}

pub fn sphere(center: impl Into<DVec3>, radius: f64, type_id: TypeId) -> Brush {
    Brush::new(Shape::sphere(DAffine3::IDENTITY, center.into(), radius), type_id, 1.0)
}

/// All that the screen keeps of a mesh.
pub struct Digest {
    hash: u64,
    surfaces: usize,
}

impl Staged for Digest {
    fn stage(mesh: &ChunkMesh) -> Self {
        Self { hash: hash(mesh), surfaces: mesh.surfaces().count() }
    }
}

fn hash(mesh: &ChunkMesh) -> u64 {
    let streams: Vec<_> = mesh.surfaces().map(|surface| surface.streams()).collect();
    BuildHasherDefault::<DefaultHasher>::default().hash_one(streams)
}

impl Rig {
    pub fn new(recipe: &Recipe, interests: &[Interest]) -> Self {
        let mut world = World::new(generator(recipe, 11));
        world.set_interests(interests);
        Self {
            world,
            screen: Screen::new(),
            budget: Duration::from_millis(2),
            now: Cell::default(),
        }
    }

    pub fn hills(radius: f64) -> Self {
        Self::new(&Recipe::default(), &[anchor(0.0, 0.0, radius)])
    }

    /// Stone below y = 0.
    pub fn flat(radius: f64) -> Self {
        Self::new(&Recipe::flat(0), &[anchor(0.0, 0.0, radius)])
    }

    pub fn settled(mut self) -> Self {
        self.settle();
        self
    }

    /// Runs a frame, and then up to this many jobs.
    pub fn frame(&mut self, jobs: usize) -> Log {
        let (mut log, now, screen) = (Log::default(), &self.now, &mut self.screen);
        now.set(now.get() + FRAME);
        let mut on_event = |event: Event<Digest>| match event {
            Event::Mesh(chunk, mesh) => {
                screen.insert(chunk.into(), mesh.hash);
                log.meshed.push(chunk);
                log.uploads += mesh.surfaces;
                now.set(now.get() + UPLOAD * mesh.surfaces as u32);
            }
            Event::Loaded(chunk) => log.loaded.push(chunk),
            Event::Unloaded(chunk) => {
                assert!(screen.remove(&chunk.to_array()).is_some(), "{chunk} was not loaded");
                log.unloaded.push(chunk);
            }
            Event::Settled => log.settled = true,
            Event::ViewLimited(reach) => log.view_limit = Some(reach),
            Event::Failed(message) => panic!("{message}"),
        };
        self.world.update(Frame {
            clock: &|| now.get(),
            budget: self.budget,
            on_event: &mut on_event,
        });
        self.work(jobs);
        log
    }

    /// Does up to this many jobs, and returns how many there were.
    pub fn work(&mut self, jobs: usize) -> usize {
        (0..jobs).take_while(|_| self.world.work()).count()
    }

    /// Runs frames until all is shown, doing the jobs here if there are no workers.
    pub fn settle(&mut self) -> Vec<Log> {
        let jobs = if self.world.stats().threads == 0 { usize::MAX } else { 0 };
        let (start, mut logs) = (Instant::now(), Vec::new());
        while !self.world.is_settled() {
            assert!(
                start.elapsed().as_secs() < 120,
                "it does not settle: {:?}",
                self.world.stats()
            );
            logs.push(self.frame(jobs));
            std::thread::sleep(Duration::from_micros(100));
        }
        logs
    }

    /// What the screen would hold if every chunk on it were meshed now.
    pub fn rebuilt(&mut self) -> Screen {
        let mut screen = Screen::new();
        self.world.rebuild(|chunk, mesh| _ = screen.insert(chunk.into(), hash(mesh)));
        screen
    }

    pub fn assert_current(&mut self) {
        assert!(self.rebuilt() == self.screen, "the screen differs from a rebuild");
    }

    pub fn shows(&self, chunk: [i32; 3]) -> bool {
        self.screen.contains_key(&chunk)
    }
}
