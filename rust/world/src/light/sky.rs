//! Where direct sky light gets down a column of chunks.
//!
//! The answer for a chunk is found by going up from it until every line is blocked. Under ground that takes
//! a chunk or two. Above the generator's ceiling only stored chunks can block, so a tall world's air is never read.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{IVec3, Vec3Swizzles};
use parking_lot::Mutex;
use quarry_jobs::Once;
use quarry_light::{LightTable, SkyMask};
use quarry_mesh::lod::MAX_LEVEL;
use quarry_storage::StoredChunk;
use quarry_voxel::{CHUNK, CellBox};
use rustc_hash::FxHashMap;

use crate::map::{ChunkSource, ChunkWindow, Map, SharedChunk, WeakChunk};

/// With no more than this many chunks left to the world's top, reading them is quicker than finding the ceiling.
const FEW_CHUNKS: i32 = 8;

/// One column at one moment. A clone is a snapshot that later edits do not reach.
#[derive(Clone)]
pub struct SkyColumn {
    unedited: Arc<Unedited>,
    /// What each chunk lets through that was modified when the column was made, or has been edited since.
    edited: BTreeMap<i32, SkyMask>,
}

/// What is known of a column's other chunks, which all of its snapshots share.
struct Unedited {
    /// The column's chunks that are in the world.
    chunks: CellBox,
    source: Arc<ChunkSource>,
    table: Arc<LightTable>,
    /// The map's own handles on the chunks that are likeliest to be read, by y, so that none is generated twice.
    handles: Vec<(i32, WeakChunk)>,
    skyline: Once<Skyline>,
    /// What each chunk that has been read lets through, by y.
    masks: Mutex<FxHashMap<i32, SkyMask>>,
}

/// Which chunks of a column may hold anything.
struct Skyline {
    /// The generator leaves all from this y up empty.
    ceiling: i32,
    /// The y of each of those that is stored, and may hold something all the same.
    stored: Vec<i32>,
}

impl SkyColumn {
    /// Returns the column of a chunk, and loads nothing.
    pub fn new(chunk: IVec3, table: Arc<LightTable>, map: &mut Map) -> Self {
        let chunks = column_of(chunk, map.source());
        let modified = Vec::from_iter(map.cache().modified_in(chunks).into_keys());
        let near = CellBox::sized(chunk, IVec3::ONE).grown(FEW_CHUNKS / 2).intersection(chunks);
        Self::with_handles(
            chunks,
            map.source().clone(),
            table,
            [modified, near.iter().collect()],
            |at| map.share(at),
        )
    }

    /// Returns the column of a chunk in a window, which must reach up to the world's top.
    pub fn in_window(chunk: IVec3, table: Arc<LightTable>, window: &mut ChunkWindow) -> Self {
        let chunks = column_of(chunk, window.source());
        let modified =
            Vec::from_iter(window.modified().iter().copied().filter(|&at| chunks.contains(at)));
        let near = CellBox::sized(chunk, IVec3::ONE).grown(1 << MAX_LEVEL).intersection(chunks);
        Self::with_handles(
            chunks,
            window.source().clone(),
            table,
            [modified, near.iter().collect()],
            |at| window.share(at).clone(),
        )
    }

    /// Takes the chunks that are modified, and those that are likeliest to be read.
    fn with_handles(
        chunks: CellBox,
        source: Arc<ChunkSource>,
        table: Arc<LightTable>,
        [modified, near]: [Vec<IVec3>; 2],
        mut share: impl FnMut(IVec3) -> SharedChunk,
    ) -> Self {
        let edited = modified
            .into_iter()
            .map(|at| (at.y, share(at).light_masks(&table).passes_sky()))
            .collect();
        let handles = near.into_iter().map(|at| (at.y, share(at).downgrade())).collect();
        let unedited = Unedited {
            chunks,
            source,
            table,
            handles,
            skyline: Once::default(),
            masks: Mutex::default(),
        };
        Self { unedited: unedited.into(), edited }
    }

    pub fn set_edited(&mut self, y: i32, passes_sky: SkyMask) {
        self.edited.insert(y, passes_sky);
    }

    /// Returns where direct sky light enters the top of the chunk at a y. It loads what it needs.
    pub fn sky_above(&self, y: i32) -> SkyMask {
        let unedited = &self.unedited;
        let skyline = || Some(unedited.skyline.get_or_init(|| unedited.find_skyline()));
        let load = |at: IVec3| {
            let handle =
                unedited.handles.iter().find(|(y, _)| *y == at.y).and_then(|(_, it)| it.upgrade());
            Some(handle.unwrap_or_else(|| SharedChunk::unloaded(&unedited.source, at)))
        };
        self.search(y, skyline, load).expect("neither step fails")
    }

    /// Returns the same, unless that needs a chunk that the map has not loaded. The column must be the map's latest.
    pub fn known_sky_above(&self, y: i32, map: &Map) -> Option<SkyMask> {
        self.search(y, || self.unedited.skyline.get(), |at| map.loaded_handle(at).cloned())
    }

    fn search<'a>(
        &'a self,
        y: i32,
        skyline: impl FnOnce() -> Option<&'a Skyline>,
        chunk_at: impl Fn(IVec3) -> Option<SharedChunk>,
    ) -> Option<SkyMask> {
        let Unedited { chunks, table, masks, .. } = &*self.unedited;
        let first = (y + 1).max(chunks.min.y);
        let mut sky = SkyMask::OPEN;
        if chunks.is_empty() {
            return Some(sky);
        }
        let (ceiling, stored) = match chunks.max.y - first {
            ..=FEW_CHUNKS => (chunks.max.y, &[][..]),
            _ => skyline().map(|it| (it.ceiling, it.stored.as_slice()))?,
        };
        sky = self.edited.range(first..).fold(sky, |sky, (_, &edited)| sky & edited);
        let others = (first..ceiling).chain(stored.iter().copied().filter(|&y| y >= first));
        for y in others.filter(|y| !self.edited.contains_key(y)) {
            if sky == SkyMask::CLOSED {
                break;
            }
            let known = masks.lock().get(&y).copied();
            sky = sky
                & known.or_else(|| {
                    let passes = chunk_at(chunks.min.with_y(y))?.light_masks(table).passes_sky();
                    masks.lock().insert(y, passes);
                    Some(passes)
                })?;
        }
        Some(sky)
    }
}

/// Returns the chunks of a chunk's column that are in the world.
fn column_of(chunk: IVec3, source: &ChunkSource) -> CellBox {
    let world = source.generator.bounds().chunks();
    CellBox::new(chunk.with_y(world.min.y), (chunk + 1).with_y(world.max.y)).intersection(world)
}

impl Unedited {
    fn find_skyline(&self) -> Skyline {
        let ChunkSource { generator, storage, .. } = &*self.source;
        let ceiling = (generator.ceiling(self.chunks.min.xz()) + CHUNK - 1).div_euclid(CHUNK);
        let above = CellBox::new(self.chunks.min.with_y(ceiling), self.chunks.max);
        match storage.stored_chunks(Some(above)) {
            Ok(stored) => {
                // A script may have been changed since it made a chunk, but the other stages never are.
                let may_block = |it: &StoredChunk| !it.is_generated || generator.is_scripted(it.at);
                Skyline {
                    ceiling,
                    stored: stored.into_iter().filter(may_block).map(|it| it.at.y).collect(),
                }
            }
            // Reading each chunk finds whatever can still be read, and reports the rest.
            Err(_) => Skyline { ceiling: self.chunks.max.y, stored: Vec::new() },
        }
    }
}
