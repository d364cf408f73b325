//! A stage that the game supplies.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use glam::IVec3;
use quarry_voxel::{CHUNK, Catalog, CellBox, Chunk};
use serde::{Deserialize, Serialize};

use crate::{BiomeMap, SurfaceHeights};

/// What a script is given: one chunk as the stages before it left it, and none of its neighbours.
#[derive(Clone)]
pub struct ScriptInput {
    /// The chunk's coordinate.
    pub chunk: IVec3,
    /// The world's seed.
    pub seed: u64,
    /// The world's types.
    pub catalog: Arc<Catalog>,
    /// The ground that the stages before the script have shaped.
    pub surface: Arc<SurfaceHeights>,
    /// The world's biomes, if it has any.
    pub biomes: Option<Arc<BiomeMap>>,
    /// The cells.
    pub cells: Chunk,
}

/// What a script promises, so that less is asked of it. The default promises nothing.
#[derive(Clone, Debug, PartialEq)]
pub struct ScriptTraits {
    /// The heights of the cells that the script changes. It is not run on a chunk with none of them.
    pub heights: Option<Range<i32>>,
    /// Whether every version of the game will make the same cells, so that they need not be stored.
    pub is_repeatable: bool,
    /// Whether distant terrain is made with the script.
    pub affects_distant_terrain: bool,
}

impl Default for ScriptTraits {
    fn default() -> Self {
        Self { heights: None, is_repeatable: false, affects_distant_terrain: true }
    }
}

impl ScriptTraits {
    /// Returns whether the script is run on any chunk that has some of a box's cells.
    pub(crate) fn runs_in(&self, cells: CellBox) -> bool {
        let chunks = cells.chunks();
        let overlaps =
            |it: &Range<i32>| it.start.max(chunks.min.y * CHUNK) < it.end.min(chunks.max.y * CHUNK);
        self.heights.as_ref().is_none_or(overlaps)
    }
}

type Hook = dyn Fn(ScriptInput) -> Option<Chunk> + Send + Sync;

/// A function from a chunk to its new cells, or to none if it failed, which leaves them as they
/// were. It runs on whichever thread needs the chunk. Only its names are serialised.
#[derive(Clone, Serialize, Deserialize)]
pub struct Script {
    /// The script's path, which is empty if it has no file.
    #[serde(rename = "name")]
    pub path: String,
    /// The name that the game gave the stage, which may be empty. Format 1 did not store it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub resource_name: Option<String>,
    /// A hash of the script's settings that is the same in every run, so that output made with
    /// other settings can be detected.
    #[serde(skip)]
    pub settings: u64,
    /// What the script has said of itself.
    #[serde(skip)]
    pub traits: ScriptTraits,
    #[serde(skip)]
    pub(crate) hook: Option<Arc<Hook>>,
}

impl Script {
    /// Creates a script that is equal only to its own clones.
    pub fn new(
        path: String,
        hook: impl Fn(ScriptInput) -> Option<Chunk> + Send + Sync + 'static,
    ) -> Self {
        Self {
            path,
            resource_name: Some(String::new()),
            settings: 0,
            traits: ScriptTraits::default(),
            hook: Some(Arc::new(hook)),
        }
    }

    /// Returns the script with the hash of its settings set.
    pub fn with_settings(self, settings: u64) -> Self {
        Self { settings, ..self }
    }

    /// Returns what identifies the stage across versions of a game: its name, or else its path.
    pub fn identity(&self) -> &str {
        self.resource_name.as_deref().filter(|name| !name.is_empty()).unwrap_or(&self.path)
    }

    /// Returns a stand-in for this stage that fails on every chunk.
    pub(crate) fn failing(&self) -> Self {
        static HOOK: LazyLock<Arc<Hook>> = LazyLock::new(|| Arc::new(|_| None));
        Self { hook: Some(HOOK.clone()), ..self.clone() }
    }

    /// Returns a stand-in for this stage that changes nothing.
    pub(crate) fn idle(&self) -> Self {
        static HOOK: LazyLock<Arc<Hook>> = LazyLock::new(|| Arc::new(|input| Some(input.cells)));
        let traits = ScriptTraits { heights: Some(0..0), ..ScriptTraits::default() };
        Self { hook: Some(HOOK.clone()), traits, ..self.clone() }
    }
}

impl PartialEq for Script {
    fn eq(&self, other: &Self) -> bool {
        let address = |script: &Self| script.hook.as_ref().map(|hook| Arc::as_ptr(hook).addr());
        self.path == other.path && self.traits == other.traits && address(self) == address(other)
    }
}

impl fmt::Debug for Script {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Script").field(&self.identity()).finish()
    }
}
