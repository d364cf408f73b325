//! A temporary folder for world files, and helpers that open them as the binding does.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use glam::IVec3;
use quarry_storage::{Base, Files, StorageError, StorageErrorKind};
use quarry_terrain::{Generator, Recipe};
use quarry_voxel::simd::Level;
use quarry_voxel::{Catalog, CellBox};
use tempfile::TempDir;

use crate::rig::Rig;

/// The cells that tests edit and compare: 27 chunks around the origin.
pub const SAMPLE_BOX: CellBox = CellBox { min: IVec3::splat(-32), max: IVec3::splat(64) };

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
    let (mut rig, error) = (Rig::flat(0.0), files.error().cloned());
    if let Some(header) = files.header() {
        let generator =
            Generator::from_blueprint(header.blueprint, catalog, header.bounds, Level::new());
        rig.world.restart(generator.unwrap());
    }
    rig.world.open(files);
    (rig, error)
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
