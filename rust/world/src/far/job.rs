//! What workers do for distant terrain, in steps so short that near work never has to wait.

use std::sync::{Arc, Weak};

use glam::{IVec2, IVec3, Vec3Swizzles};
use quarry_mesh::far::{self, HEIGHT_STEPS, Texel, Tile};
use quarry_voxel::simd::Level;
use quarry_voxel::{CHUNK, CellBox, Chunk};
use rustc_hash::FxHashMap;

use super::key::TileKey;
use super::marks::Marks;
use crate::job::attempt;
use crate::shared_chunk::Source;

/// It comes back as its own result.
pub struct Job {
    pub key: TileKey,
    pub source: Arc<Source>,
    /// Dead once nobody waits for it.
    pub life: Weak<()>,
    pub task: Task,
    /// What a panic said.
    pub failure: Option<String>,
}

pub enum Task {
    /// Looks for the tile in the world's files. One that is found may have parts that are out of date.
    Load(Option<(Tile, Marks)>),
    Survey(Survey),
}

/// Sums up some columns of chunks.
pub struct Survey {
    pub parts: Marks,
    /// Their chunks that have edits that are not stored.
    pub modified: FxHashMap<IVec3, Chunk>,
    /// Those that are done, in order and at the tile's level.
    pub made: Vec<(IVec2, Tile)>,
    /// Whether a script failed on a chunk.
    pub is_flawed: bool,
}

impl Job {
    /// About how many columns' worth of work it is.
    pub fn weight(&self) -> usize {
        match &self.task {
            Task::Load(_) => 1,
            Task::Survey(survey) => survey.parts.each().count(),
        }
    }

    /// Loads the tile or surveys one column. Returns whether that was the last step.
    pub fn step(&mut self) -> bool {
        let Self { key, source, life, task, failure } = self;
        let mut is_done = true;
        let work = || match task {
            _ if life.strong_count() == 0 => {}
            Task::Load(found) => {
                *found = source.shelves.tile(*key).map(|(tile, edited)| {
                    let marks = edited.into_iter().map(|at| Marks::of(*key, CellBox::of_chunk(at)));
                    (tile, marks.fold(Marks::default(), |all, one| all | one))
                });
            }
            Task::Survey(survey) => is_done = survey.step(*key, source),
        };
        *failure = attempt(key.corner() / CHUNK, work);
        is_done
    }
}

impl Survey {
    pub fn new(parts: Marks, modified: FxHashMap<IVec3, Chunk>) -> Self {
        Self { parts, modified, made: Vec::new(), is_flawed: false }
    }

    /// Does the next column, and returns whether none is left.
    pub fn step(&mut self, key: TileKey, source: &Source) -> bool {
        let mut left = self.parts.each().skip(self.made.len());
        let Some(part) = left.next() else { return true };
        let (column, generator) = (key.corner().xz() / CHUNK + part, source.sweep());
        let mut chunk = |y: i32| {
            let at = IVec3::new(column.x, y, column.y);
            self.modified.get(&at).cloned().or_else(|| source.shelves.load(at)).unwrap_or_else(
                || {
                    let cells = generator.chunk(at);
                    self.is_flawed |= generator.has_failed(at);
                    cells
                },
            )
        };
        let world = generator.bounds().seen_from(IVec3::new(column.x, 0, column.y) * CHUNK);
        let relief = generator.height_field(column);
        let mut tile =
            far::downsample(Level::new(), (world, &source.stuffs), relief.as_ref(), &mut chunk);
        while tile.level < key.level {
            tile = tile.halved();
        }
        self.made.push((part, tile));
        left.next().is_none()
    }
}

/// What is drawn until a tile's cells have been surveyed, if the recipe has terrain to guess from.
pub fn stand_in(key: TileKey, source: &Source) -> Option<Tile> {
    let (world, land) =
        (source.generator.bounds(), source.generator.estimate(key.corner().xz(), 1 << key.level)?);
    let mut tile = Tile::new(key.level);
    for (texel, &(height, ground)) in tile.texels.iter_mut().zip(land.as_flattened()) {
        let height = height.clamp(world.min.y as f32 + 1.0, world.max.y as f32);
        let tops = [(height - 0.5).floor() as i16; 2];
        *texel = Texel {
            height: (height * HEIGHT_STEPS as f32) as i32,
            tops,
            ground,
            ..Texel::default()
        };
    }
    Some(tile)
}
