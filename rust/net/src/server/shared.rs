//! What a server keeps of its world for all of its clients.

use std::cell::OnceCell;
use std::sync::Arc;

use glam::IVec3;
use quarry_jobs::{Limits, Outcome, Queue};
use quarry_voxel::{CellBox, Chunk, Style};
use quarry_world::{Map, STREAMING, Staged, TileService, World};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Settings;
use super::fetch::Batch;
use crate::definition::SharedDefinition;
use crate::message::ToClient;
use crate::patch::Patch;
use crate::wire;

/// The most far tiles that are encoded in one frame, for all clients together.
const TILES_PER_FRAME: usize = 2;

pub struct SharedWorld {
    /// The map's [`Map::source_changes`] and style, and the settings, that all of this holds for.
    source_changes: u64,
    style: Style,
    settings: Settings,
    /// Without the recipe, and with it.
    definitions: [Option<Arc<SharedDefinition>>; 2],
    /// The chunks that may differ from generated ones, as far as changes have been sent.
    edited: FxHashSet<IVec3>,
    /// The chunks that have changed since then, as they were.
    unsent: FxHashMap<IVec3, Chunk>,
    jobs: Queue<Batch>,
    pub tiles: TileService,
    /// How many more tiles may be encoded in this frame.
    pub tile_quota: usize,
}

/// How one chunk has changed since changes were last sent.
pub struct ChunkChange {
    pub at: IVec3,
    /// Whether it was as generated.
    pub was_unedited: bool,
    before: Chunk,
    after: Chunk,
    message: OnceCell<Vec<u8>>,
}

impl ChunkChange {
    pub fn new(at: IVec3, before: Chunk, after: Chunk) -> Self {
        Self { at, was_unedited: false, before, after, message: OnceCell::new() }
    }

    /// Returns the encoded delta.
    pub fn message(&self) -> &[u8] {
        self.message.get_or_init(|| {
            wire::encode(&ToClient::Delta {
                at: self.at.into(),
                patch: Patch::between(&self.before, &self.after),
            })
        })
    }
}

impl SharedWorld {
    /// Lists a world's edited chunks, and has it keep a journal of those that change from now on.
    pub fn new<M: Staged>(world: &mut World<M>, settings: &Settings) -> Result<Self, String> {
        let edited = world.map().ungenerated_chunks().map_err(|error| error.message)?;
        world.map_mut().keep_journal(true);
        Ok(Self {
            source_changes: world.map().source_changes(),
            style: world.map().style(),
            settings: *settings,
            definitions: [None, None],
            edited,
            unsent: FxHashMap::default(),
            // Each client has only a few batches at a time.
            jobs: world.scheduler().queue(STREAMING, Limits::weight(usize::MAX)),
            tiles: TileService::new(world.scheduler()),
            tile_quota: 0,
        })
    }

    /// Returns whether its clients still have the right definition.
    pub fn is_of(&self, map: &Map, settings: &Settings) -> bool {
        self.source_changes == map.source_changes()
            && self.style == map.style()
            && self.settings.shares_seed == settings.shares_seed
    }

    /// Returns the definition for a client that can generate the land, or for one that cannot.
    pub fn definition(
        &mut self,
        map: &Map,
        can_generate: bool,
        settings: &Settings,
    ) -> Result<Arc<SharedDefinition>, String> {
        let distances = |it: &Settings| (it.view_distance, it.far_distance);
        if distances(&std::mem::replace(&mut self.settings, *settings)) != distances(settings) {
            self.definitions = [None, None];
        }
        let shares_recipe = self.settings.shares_seed && can_generate;
        let known = &mut self.definitions[usize::from(shares_recipe)];
        let new = || SharedDefinition::of(map, shares_recipe, &self.settings).map(Arc::new);
        Ok(known.insert(known.clone().map_or_else(new, Ok)?).clone())
    }

    pub fn edited(&self) -> &FxHashSet<IVec3> {
        &self.edited
    }

    /// Takes on the map's latest changes, at the start of a frame.
    pub fn follow(&mut self, map: &mut Map) {
        self.tiles.update();
        self.tile_quota = TILES_PER_FRAME;
        for (at, before) in map.take_journal() {
            self.tiles.invalidate(CellBox::of_chunk(at), map);
            self.unsent.entry(at).or_insert(before);
        }
    }

    pub fn has_unsent(&self) -> bool {
        !self.unsent.is_empty()
    }

    /// Returns a chunk as clients have last heard of it, if it has changed since.
    pub fn as_sent(&self, at: IVec3) -> Option<&Chunk> {
        self.unsent.get(&at)
    }

    /// Returns the changes that have not been sent, in a fixed order. They count as sent from now on.
    pub fn take_changes(&mut self, map: &mut Map) -> Vec<ChunkChange> {
        let change = |(at, before)| ChunkChange {
            was_unedited: self.edited.insert(at),
            ..ChunkChange::new(at, before, map.chunk(at).clone())
        };
        let mut changes = Vec::from_iter(std::mem::take(&mut self.unsent).into_iter().map(change));
        changes.sort_unstable_by_key(|it| it.at.to_array());
        changes
    }

    pub fn submit(&mut self, batch: Batch) {
        self.jobs.submit(batch);
    }

    /// Returns a batch that a worker has ended. One that panicked has no chunks.
    pub fn collect(&mut self) -> Option<Batch> {
        let finished = self.jobs.collect()?;
        Some(if finished.outcome == Outcome::Completed {
            finished.job
        } else {
            finished.job.emptied()
        })
    }
}
