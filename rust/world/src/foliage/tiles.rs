//! The tiles that one kind of foliage is drawn in, and the columns that those are made of.

use std::sync::{Arc, Weak};

use glam::{IVec2, Vec3Swizzles};
use quarry_jobs::CancelSource;
use quarry_mesh::far::TileKey;
use quarry_voxel::{CHUNK, CellBox};
use rustc_hash::FxHashMap;

use super::FoliageId;
use super::column::{Column, ColumnRequest, NearHeights};
use super::layout::{COARSEST, Layout};
use super::placer::{Filters, Placer, Sources};
use super::reader::ChunkReader;
use super::tile_job::TileJob;
use super::tile_meshes::TileMeshes;
use crate::frame::FoliageEvent;

/// Why a tile needs a job, from the least urgent.
#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
pub enum Need {
    Distant,
    Near,
    Edited,
}

#[derive(Default)]
struct Tile {
    is_wanted: bool,
    near: NearHeights,
    is_stale: bool,
    is_edited: bool,
    job: Option<CancelSource>,
    /// The boxes of columns that have changed since that job began.
    changed: Vec<CellBox>,
    /// The columns that it shows, in order. It has none until its first job has ended.
    columns: Vec<Arc<Column>>,
    meshes: Option<TileMeshes>,
}

impl Tile {
    fn next_upload(&self) -> Option<usize> {
        self.meshes.as_ref()?.next_upload()
    }

    fn has_work(&self) -> bool {
        self.is_stale || self.job.is_some() || self.next_upload().is_some()
    }
}

#[derive(Default)]
pub struct Tiles {
    tiles: FxHashMap<TileKey, Tile>,
    /// Nearest first.
    wanted: Vec<TileKey>,
    /// The columns that are up to date. Tiles own them, and take them over from each other as they split and join.
    columns: FxHashMap<IVec2, Weak<Column>>,
    columns_after_trim: usize,
    /// Whether any tile may be stale, or have a job, or be unwanted.
    is_busy: bool,
}

type Emit<'a> = &'a mut dyn FnMut(FoliageEvent);

impl Tiles {
    /// Decides which tiles are wanted, and how much of each is drawn.
    pub fn plan(&mut self, layout: &Layout, emit: Emit) {
        self.wanted = layout.tiles();
        self.tiles.values_mut().for_each(|tile| tile.is_wanted = false);
        for &key in &self.wanted {
            let tile = self.tiles.entry(key).or_default();
            let near = layout.near_heights(key);
            tile.is_stale |= tile.columns.is_empty() && tile.job.is_none();
            tile.is_stale |= near.is_some() && near != tile.near;
            tile.is_wanted = true;
            tile.near = near;
        }
        for (&key, tile) in &mut self.tiles {
            if !tile.is_wanted {
                tile.is_stale |= tile.job.take().is_some();
            }
            tile.meshes.iter_mut().for_each(|it| it.follow(key, layout, emit));
        }
        self.is_busy = true;
    }

    /// Has the columns of a box of cells placed again. The old instances stay visible until then.
    pub fn invalidate(&mut self, cells: CellBox) {
        if self.tiles.is_empty() || cells.is_empty() {
            return;
        }
        let columns = flattened(cells.chunks());
        for column in columns.iter().map(|it| it.xz()) {
            self.columns.remove(&column);
            for level in 0..=COARSEST {
                if let Some(tile) = self.tiles.get_mut(&TileKey::over(column * CHUNK, level)) {
                    tile.is_stale = true;
                    tile.is_edited = true;
                    if tile.job.is_some() && tile.changed.last() != Some(&columns) {
                        tile.changed.push(columns);
                    }
                    self.is_busy = true;
                }
            }
        }
    }

    /// Has every tile placed and packed again.
    pub fn invalidate_all(&mut self) {
        self.columns.clear();
        for tile in self.tiles.values_mut() {
            *tile = Tile { is_stale: true, job: None, columns: Vec::new(), ..std::mem::take(tile) };
        }
        self.is_busy = true;
    }

    /// Returns the wanted tiles that need a job and have none, nearest first.
    pub fn stale(&self) -> Vec<(TileKey, Need)> {
        let need = |&key: &TileKey| {
            let tile = Some(&self.tiles[&key]).filter(|it| it.is_stale && it.job.is_none())?;
            Some(match tile.near {
                None => (key, Need::Distant),
                Some(_) if tile.is_edited && !tile.columns.is_empty() => (key, Need::Edited),
                Some(_) => (key, Need::Near),
            })
        };
        self.wanted.iter().take_while(|_| self.is_busy).filter_map(need).collect()
    }

    /// Returns the job of a stale tile.
    pub fn start(
        &mut self,
        kind: FoliageId,
        key: TileKey,
        placer: &Arc<Placer>,
        sources: &mut Sources,
    ) -> TileJob {
        let tile = self.tiles.get_mut(&key).expect("a stale tile is there");
        let chunks = key.cells(sources.map.bounds()).chunks();
        let mut missing = Vec::new();
        let mut columns = Vec::new();
        for at in flattened(chunks).iter() {
            let known = self.columns.get(&at.xz()).and_then(Weak::upgrade);
            if let Some(column) = known.clone().filter(|it| it.serves(&tile.near)) {
                columns.push((at.xz(), column));
                continue;
            }
            let filters = match &tile.near {
                Some(heights) => {
                    placer.filters(at.with_y(heights.start.midpoint(heights.end)), true, sources)
                }
                None => {
                    Filters { removed: sources.removed.sector(placer.key, at.xz()), light: None }
                }
            };
            missing.push(ColumnRequest { at: at.xz(), filters, known });
        }
        missing.reverse();
        let read = if missing.is_empty() { CellBox::EMPTY } else { chunks };
        tile.is_stale = false;
        tile.is_edited = false;
        tile.changed.clear();
        TileJob {
            kind,
            key,
            token: tile.job.insert(CancelSource::default()).token(),
            placer: placer.clone(),
            near: tile.near.clone(),
            reader: ChunkReader::new(sources.map, read, tile.near.is_none()),
            edited: None,
            missing,
            columns,
            shown: tile.columns.clone(),
            has_changed: false,
            batch: None,
        }
    }

    /// Shows what a job has made, unless it was cancelled.
    pub fn finish(&mut self, job: TileJob, layout: &Layout, emit: Emit) {
        let Some(tile) = self.tiles.get_mut(&job.key) else { return };
        if tile.job.take_if(|source| source.issued(&job.token)).is_none() {
            return;
        }
        for (at, column) in &job.columns {
            if !tile.changed.iter().any(|it| it.contains(glam::IVec3::ZERO.with_xz(*at))) {
                self.columns.insert(*at, Arc::downgrade(column));
            }
        }
        tile.columns = job.columns.into_iter().map(|(_, column)| column).collect();
        if !job.has_changed {
            // Equal columns need not be kept twice.
            return tile.meshes.iter_mut().for_each(|it| it.columns.clone_from(&tile.columns));
        }
        let new = job.batch.map(|batch| TileMeshes::new(batch, tile.columns.clone()));
        let old = std::mem::replace(&mut tile.meshes, new);
        let is_freed =
            old.is_some_and(|old| !tile.meshes.as_mut().is_some_and(|new| new.take_over(old)));
        if is_freed {
            emit(FoliageEvent::FreeTile(job.key));
        }
        let Some(meshes) = &mut tile.meshes else { return };
        meshes.follow(job.key, layout, emit);
        // What was on the screen must not blink.
        while let Some(part) = meshes.next_upload().filter(|_| is_freed) {
            meshes.upload(job.key, part, layout, emit);
        }
    }

    /// Uploads one MultiMesh of the nearest tile that lacks any, and returns how many instances that has.
    pub fn upload_next(&mut self, layout: &Layout, emit: Emit) -> Option<usize> {
        let mut wanted = self.wanted.iter().take_while(|_| self.is_busy);
        let (key, part) = wanted.find_map(|key| Some((*key, self.tiles[key].next_upload()?)))?;
        Some(self.tiles.get_mut(&key)?.meshes.as_mut()?.upload(key, part, layout, emit))
    }

    /// Frees each unwanted tile once the wanted ones in its place are shown. Their columns go to `unused`.
    pub fn free_unwanted(&mut self, unused: &mut Vec<Arc<Column>>, emit: Emit) {
        if !self.is_busy {
            return;
        }
        let is_awaited = |tile: &Tile| {
            tile.columns.is_empty() && tile.has_work() || tile.next_upload().is_some()
        };
        let awaited = self.tiles.iter().filter(|(_, tile)| tile.is_wanted && is_awaited(tile));
        let awaited = Vec::from_iter(awaited.map(|(&key, _)| key));
        let unwanted = self.tiles.iter().filter(|(_, tile)| !tile.is_wanted).map(|(&key, _)| key);
        for key in
            Vec::from_iter(unwanted.filter(|&key| !awaited.iter().any(|&it| overlap(it, key))))
        {
            let tile = self.tiles.remove(&key).unwrap_or_default();
            unused.extend(tile.columns);
            if let Some(meshes) = tile.meshes {
                unused.extend(meshes.columns);
                emit(FoliageEvent::FreeTile(key));
            }
        }
        if self.columns.len() > self.columns_after_trim * 5 / 4 || self.tiles.is_empty() {
            self.columns.retain(|_, column| column.strong_count() > 0 && !self.tiles.is_empty());
            self.columns_after_trim = self.columns.len();
        }
        self.is_busy = self.tiles.values().any(|it| !it.is_wanted || it.has_work());
    }

    pub fn is_settled(&self) -> bool {
        !self.is_busy
    }

    /// Returns the number of instances that each MultiMesh draws, for those that draw any.
    pub fn drawn(&self) -> impl Iterator<Item = usize> {
        self.tiles.values().flat_map(|tile| &tile.meshes).flat_map(TileMeshes::drawn)
    }
}

/// Returns the layer at y = 0 of a box of chunks, which has one for each of its columns.
fn flattened(chunks: CellBox) -> CellBox {
    CellBox::new(chunks.min.with_y(0), chunks.max.with_y(1))
}

fn overlap(first: TileKey, second: TileKey) -> bool {
    let level = first.level.max(second.level);
    first.at >> i32::from(level - first.level) == second.at >> i32::from(level - second.level)
}
