//! A world with a clock that only uploads and frames advance, and a screen that keeps hashes.

use std::cell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::time::{Duration, Instant};

use glam::{DAffine3, DVec3, IVec3, Vec3};
use quarry_mesh::collider::Triangle;
use quarry_mesh::far::TileKey;
use quarry_mesh::{MeshView, SurfaceKind};
use quarry_terrain::{Generator, Recipe};
use quarry_voxel::simd::Level;
use quarry_voxel::{
    Brush, Catalog, Cell, CellBox, Change, Edit, Orientation, Shape, Stroke, Style, TypeId,
};
use quarry_world::{Debris, Event, Frame, Interest, Staged, TooLarge, World};

use crate::foliage::FoliageScreen;
use crate::octants::{self, OctantScreen};

pub const FRAME: Duration = Duration::from_millis(16);
pub const UPLOAD: Duration = Duration::from_micros(30);

/// For each chunk at full detail, hashes of its ground, its cubes, its liquids and its cracks.
pub type Screen = BTreeMap<[i32; 3], [u64; 4]>;

pub struct Rig {
    pub world: World<Digest>,
    pub screen: Screen,
    pub octants: OctantScreen,
    /// The chunks that are in view, at any level of detail.
    pub loaded: HashSet<IVec3>,
    /// Each collider's triangles, by chunk and section.
    pub colliders: BTreeMap<([i32; 3], usize), Vec<Triangle>>,
    /// The hash of each tile of far terrain that has anything to draw.
    pub tiles: HashMap<TileKey, u64>,
    /// For each far tile, one row of bits per z for the texels that have an upward face.
    pub floors: HashMap<TileKey, [u32; 32]>,
    pub foliage: FoliageScreen,
    pub budget: Duration,
    /// The failures that the world has reported. While this is `None`, one fails the test.
    pub failures: Option<Vec<String>>,
    now: cell::Cell<Duration>,
}

/// What one frame did.
#[derive(Default)]
pub struct Log {
    pub meshed: Vec<IVec3>,
    /// The number of chunks that got a new mesh, by layer.
    pub layers: [usize; 3],
    pub cracked: Vec<IVec3>,
    pub woken: Vec<CellBox>,
    pub detached: Vec<(Change, Option<Debris<Digest>>)>,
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
    Brush::new(Shape::sphere(DAffine3::IDENTITY, center.into(), radius), Stroke::Fill(type_id), 1.0)
}

/// Shorthand methods for the common kinds of edit.
pub trait EditShorthand {
    fn edit(&mut self, edit: Edit) -> Result<Change, TooLarge>;

    fn brush(&mut self, brush: &Brush) -> Result<Change, TooLarge> {
        self.edit(Edit::Brush(*brush))
    }

    fn set_cell(&mut self, at: IVec3, cell: Cell) -> Change {
        self.edit(Edit::SetCell { at, cell, orientation: Orientation::UPRIGHT }).unwrap()
    }

    fn set_types(&mut self, from: IVec3, size: IVec3, types: &[TypeId]) -> Change {
        self.edit(Edit::SetTypes { from, size, types: types.into(), orientations: Vec::new() })
            .unwrap()
    }

    fn strike(&mut self, at: IVec3, power: f64) -> Change {
        self.edit(Edit::Strike { at, power }).unwrap()
    }
}

impl EditShorthand for World<Digest> {
    fn edit(&mut self, edit: Edit) -> Result<Change, TooLarge> {
        self.apply(&edit)
    }
}

/// All that the screen keeps of a mesh.
pub struct Digest {
    pub hash: u64,
    surfaces: usize,
    floor: [u32; 32],
    pub triangles: Vec<[Vec3; 3]>,
}

impl Staged for Digest {
    fn stage(mesh: MeshView) -> Self {
        let mut floor = [0; 32];
        for surface in mesh.surfaces().filter(|surface| surface.kind == SurfaceKind::Far) {
            for [a, b, c] in
                surface.indices().step_by(2).map(|it| it.map(|at| surface.position(at)))
            {
                let texel = ((a + c) * 32.0 / surface.range.size().x as f32)
                    .as_usizevec3()
                    .min([31; 3].into());
                if (c - a).cross(b - a).y > 0.0 {
                    floor[texel.z] |= 1 << texel.x;
                }
            }
        }
        let triangles = octants::triangles_to_keep(mesh);
        Self { hash: hash(mesh.streams()), surfaces: mesh.surfaces().count(), floor, triangles }
    }
}

fn hash<'a>(streams: impl IntoIterator<Item = &'a [u8]>) -> u64 {
    let hasher = BuildHasherDefault::<DefaultHasher>::default();
    streams.into_iter().fold(0, |sum, bytes| hasher.hash_one((sum, bytes)))
}

impl Rig {
    pub fn new(recipe: &Recipe, interests: &[Interest]) -> Self {
        let mut world = World::new(generator(recipe, 11));
        world.set_interests(interests);
        Self {
            world,
            screen: Screen::new(),
            octants: OctantScreen::default(),
            loaded: HashSet::new(),
            colliders: BTreeMap::new(),
            tiles: HashMap::new(),
            floors: HashMap::new(),
            foliage: FoliageScreen::default(),
            budget: Duration::from_millis(2),
            failures: None,
            now: cell::Cell::default(),
        }
    }

    pub fn hills(radius: f64) -> Self {
        Self::new(&Recipe::default(), &[anchor(0.0, 0.0, radius)])
    }

    /// Returns a world of stone below y = 0.
    pub fn flat(radius: f64) -> Self {
        Self::new(&Recipe::flat(0), &[anchor(0.0, 0.0, radius)])
    }

    pub fn styled(mut self, style: Style) -> Self {
        self.world.set_style(style);
        self
    }

    pub fn set_distances(&mut self, detail: f64, far: f64) {
        self.world.view_mut().expect("it has a view").set_distances(detail, far);
    }

    pub fn settled(mut self) -> Self {
        self.settle();
        self
    }

    /// Runs a frame, and then up to this many jobs.
    pub fn frame(&mut self, jobs: usize) -> Log {
        self.now.set(self.now.get() + FRAME);
        let log = self.run(World::update);
        self.work(jobs);
        log
    }

    /// Does what the engine does between a frame's update and its drawing.
    pub fn before_drawing(&mut self) -> Log {
        self.run(World::follow_observers)
    }

    pub fn build_colliders(&mut self, cells: CellBox) -> Log {
        self.run(|world, frame| world.build_colliders(cells, frame))
    }

    fn run(&mut self, step: impl FnOnce(&mut World<Digest>, Frame<Digest>)) -> Log {
        let (mut log, now) = (Log::default(), &self.now);
        let Self { screen, octants, loaded, colliders, tiles, floors, foliage, failures, .. } =
            self;
        let mut on_event = |event: Event<Digest>| match event {
            Event::Meshes(octant, meshes) => {
                let chunk = (octant.level == 0).then_some(octant.at);
                log.meshed.extend(chunk);
                let mut hashes = chunk.map(|it| screen.entry(it.into()).or_default());
                let drawn = octants.entry(octant).or_default();
                for (layer, mesh) in meshes.into_iter().enumerate() {
                    let Some(mesh) = mesh else { continue };
                    hashes.iter_mut().for_each(|it| it[layer] = mesh.hash);
                    log.layers[layer] += 1;
                    log.uploads += mesh.surfaces;
                    now.set(now.get() + UPLOAD * mesh.surfaces as u32);
                    drawn.hashes[layer] = mesh.hash;
                    drawn.triangles[layer] = mesh.triangles;
                }
            }
            Event::Skirts(octant, mesh) => {
                octants.get_mut(&octant).expect("it has meshes").triangles[3] = mesh.triangles
            }
            Event::Visibility(octant, visibility) => {
                octants.get_mut(&octant).expect("it has meshes").visibility = visibility
            }
            Event::Freed(octant) => {
                assert!(octants.remove(&octant).is_some(), "{octant:?} had no meshes");
                if octant.level == 0 {
                    screen.remove(&octant.at.to_array());
                }
            }
            Event::Tile(key, mesh) => {
                floors.insert(key, mesh.floor);
                _ = if mesh.surfaces == 0 {
                    tiles.remove(&key)
                } else {
                    tiles.insert(key, mesh.hash)
                };
                now.set(now.get() + UPLOAD * mesh.surfaces as u32);
            }
            Event::Cracks(chunk, stages) => {
                screen.get_mut(&chunk.to_array()).expect("it is loaded")[3] =
                    hash(stages.as_deref());
                log.cracked.push(chunk);
            }
            Event::Collider(chunk, section, []) => {
                assert!(colliders.remove(&(chunk.into(), section)).is_some())
            }
            Event::Collider(chunk, section, triangles) => {
                colliders.insert((chunk.into(), section), triangles.into());
                now.set(now.get() + UPLOAD);
            }
            Event::WakeBodies(cells) => log.woken.push(cells),
            Event::Detached(change, debris) => log.detached.push((*change, debris)),
            Event::ClearColliders => colliders.clear(),
            Event::Foliage(_, event) => foliage.apply(event),
            Event::Loaded(chunk) => {
                loaded.insert(chunk);
                log.loaded.push(chunk);
            }
            Event::Unloaded(chunk) => {
                assert!(loaded.remove(&chunk), "{chunk} was not loaded");
                log.unloaded.push(chunk);
            }
            Event::Settled => log.settled = true,
            Event::ViewLimited(reach) => log.view_limit = Some(reach),
            Event::Failed(message) => failures.as_mut().expect(message).push(message.into()),
        };
        step(
            &mut self.world,
            Frame { clock: &|| now.get(), budget: self.budget, on_event: &mut on_event },
        );
        log
    }

    /// Does up to this many jobs, and returns how many there were.
    pub fn work(&mut self, jobs: usize) -> usize {
        (0..jobs).take_while(|_| self.world.run_next_job()).count()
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

    /// Returns what the screen would hold if every chunk on it were meshed now, and checks the coarse octants.
    pub fn rebuilt(&mut self) -> Screen {
        let mut screen = Screen::new();
        self.world.rebuild_octants(|octant, meshes, cracks| {
            let [ground, cubes, liquids] = meshes.map(|mesh| hash(mesh.streams()));
            if octant.level == 0 {
                screen.insert(octant.at.into(), [ground, cubes, liquids, hash(cracks.as_deref())]);
            } else {
                let drawn = self.octants[&octant].hashes;
                assert!(drawn == [ground, cubes, liquids], "{octant:?} differs from a rebuild");
            }
        });
        screen
    }

    pub fn assert_current(&mut self) {
        assert!(self.rebuilt() == self.screen, "the screen differs from a rebuild");
        let mut tiles = HashMap::new();
        self.world.rebuild_tiles(|key, mesh| {
            tiles.extend((!mesh.is_empty()).then(|| (key, hash(mesh.streams()))))
        });
        assert!(tiles == self.tiles, "far terrain differs from a rebuild");
        assert_eq!(self.world.stale_colliders(), []);
    }

    pub fn shows(&self, chunk: [i32; 3]) -> bool {
        self.screen.contains_key(&chunk)
    }
}
