//! A temporary folder for world files, and helpers that open them as the binding does.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use glam::IVec3;
use quarry_storage::{Base, Files, StorageError, StorageErrorKind};
use quarry_terrain::{Generator, Recipe};
use quarry_voxel::simd::Level;
use quarry_voxel::{Catalog, CellBox, Chunk};
use tempfile::TempDir;

use crate::rig::Rig;

/// The cells that tests edit and compare: 27 chunks around the origin.
pub const SAMPLE_BOX: CellBox = CellBox { min: IVec3::splat(-32), max: IVec3::splat(64) };

/// The keys of user data that tests use.
const USER_KEYS: [&str; 3] = ["gold", "placed", "step"];

/// All that a player has changed in a world.
#[derive(Default, PartialEq)]
pub struct Contents {
    pub chunks: Vec<(IVec3, Chunk)>,
    pub user_data: Vec<(&'static str, Vec<u8>)>,
}

/// Returns the contents of a world that must open and load with no error.
pub fn contents_at(path: &Path) -> Contents {
    let mut rig = open(path);
    let contents = rig.contents();
    assert_eq!(rig.world.poll_saves(), []);
    contents
}

/// Returns the path of a world that was saved in format 1.
pub fn fixture(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/release_47f64a9");
    folder.join(name).with_extension("quarry")
}

pub struct Disk(TempDir);

impl Disk {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names =
            Vec::from_iter(entries.map(|it| it.unwrap().file_name().into_string().unwrap()));
        names.sort();
        names
    }
}

/// Returns a generator for a world of this many cells in x and z.
pub fn bounded(recipe: &Recipe, side: i32) -> Generator {
    let bounds = CellBox::sized(IVec3::new(-side / 2, -96, -side / 2), IVec3::new(side, 256, side));
    Generator::new(recipe, &Catalog::default(), 11, bounds, Level::new()).unwrap()
}

/// Opens the world that the files hold with this catalog, or a flat world if they hold none.
pub fn open_with(files: Files, catalog: &Catalog) -> (Rig, Option<StorageError>) {
    let error = files.error().cloned();
    (Rig::flat(0.0).with_files(files, catalog), error)
}

pub fn try_open(path: &Path) -> (Rig, Option<StorageError>) {
    open_with(Files::open(Some(path), None), &Catalog::default())
}

pub fn open(path: &Path) -> Rig {
    let (rig, error) = try_open(path);
    assert_eq!(error, None);
    rig
}

/// Opens a file read-only, as it is on disk now, while another world may be writing it.
pub fn peek(path: &Path) -> Rig {
    let (rig, error) = open_with(Files::open(None, Some(Base::File(path))), &Catalog::default());
    assert_eq!(error, None);
    rig
}

impl Rig {
    fn with_files(mut self, files: Files, catalog: &Catalog) -> Self {
        if let Some(header) = files.header() {
            let generator =
                Generator::from_blueprint(header.blueprint, catalog, header.bounds, Level::new());
            self.world.restart(generator.unwrap());
        }
        self.world.open(files);
        self
    }

    /// Goes on as the world in a file, if there is one, with the same settings.
    pub fn reopened(self, path: &Path) -> Self {
        self.with_files(Files::open(Some(path), None), &Catalog::default())
    }

    /// Saves, even if nothing has changed, and waits for the outcome.
    pub fn save_now(&mut self) -> Result<(), StorageError> {
        let ticket = self.world.save_soon()?;
        let _ = self.world.flush();
        ticket.outcome().cloned().unwrap()
    }

    /// Makes a copy, and waits for the outcome.
    pub fn copy_now(&mut self, path: &Path) -> Result<(), StorageErrorKind> {
        let ticket = self.world.save_copy(path.into());
        let _ = self.world.flush();
        ticket.outcome().cloned().unwrap().map_err(|error| error.kind)
    }

    pub fn contents(&mut self) -> Contents {
        self.try_contents().unwrap()
    }

    pub fn try_contents(&mut self) -> Option<Contents> {
        let map = self.world.map_mut();
        let edited = map.edited_chunks().ok()?;
        let chunks = edited.into_iter().map(|at| (at, map.chunk(at).clone())).collect();
        let value = |key| Some((key, self.world.game_data().get(key)?.to_vec()));
        Some(Contents { chunks, user_data: USER_KEYS.into_iter().filter_map(value).collect() })
    }

    pub fn saved_at(mut self, path: &Path) -> Self {
        self.world.open(Files::open(Some(path), None));
        self
    }

    /// Returns the densities and type names of [`SAMPLE_BOX`].
    pub fn sample(&mut self) -> Vec<u8> {
        self.world.map_mut().export(SAMPLE_BOX.min, SAMPLE_BOX.size()).encode()
    }

    pub fn save_errors(&mut self) -> Vec<StorageErrorKind> {
        self.world.poll_saves().iter().map(|error| error.kind).collect()
    }

    /// Runs frames, in real time, until another thread has done something.
    pub fn until(&mut self, mut is_done: impl FnMut(&mut Self) -> bool) {
        let start = Instant::now();
        while !is_done(self) {
            assert!(start.elapsed().as_secs() < 60, "it never happened");
            self.frame(usize::MAX);
            assert_eq!(self.save_errors(), []);
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}
