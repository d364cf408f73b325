//! The tiles that one kind of foliage is drawn in, and the columns that those are made of.

use std::sync::{Arc, Weak};

use glam::{IVec2, Vec3Swizzles};
use quarry_jobs::CancelSource;
use quarry_mesh::far::{QUARTERS, TileKey};
use quarry_voxel::{CHUNK, CellBox};
use rustc_hash::FxHashMap;

use super::FoliageId;
use super::column::{Column, ColumnRequest, NearHeights};
use super::drawing::Drawing;
use super::layout::{COARSEST, Layout};
use super::reader::ChunkReader;
use super::species::{Filters, Sources, Species};
use super::tile_job::TileJob;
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
    drawing: Option<Drawing>,
}

impl Tile {
    fn next_upload(&self) -> Option<usize> {
        self.drawing.as_ref()?.next_upload()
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
            tile.drawing.iter_mut().for_each(|it| it.follow(key, layout, emit));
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
        species: &Arc<Species>,
        sources: &mut Sources,
    ) -> TileJob {
        let tile = self.tiles.get_mut(&key).expect("a stale tile is there");
        let chunks = key.cells(sources.map.bounds()).chunks();
        let mut missing = Vec::new();
        let mut columns = Vec::new();
        for at in flattened(chunks).iter() {
            let known = self.columns.get(&at.xz()).and_then(Weak::upgrade);
            if let Some(column) = known.filter(|it| it.serves(&tile.near)) {
                columns.push((at.xz(), column));
                continue;
            }
            let filters = match &tile.near {
                Some(heights) => {
                    species.filters(at.with_y(heights.start.midpoint(heights.end)), true, sources)
                }
                None => {
                    Filters { removed: sources.removed.sector(species.key, at.xz()), light: None }
                }
            };
            missing.push(ColumnRequest { at: at.xz(), filters });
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
            species: species.clone(),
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
            return tile.drawing.iter_mut().for_each(|it| it.columns.clone_from(&tile.columns));
        }
        let new = job.batch.map(|batch| Drawing::new(batch, tile.columns.clone()));
        let was_drawn = std::mem::replace(&mut tile.drawing, new).is_some();
        if was_drawn {
            emit(FoliageEvent::FreeTile(job.key));
        }
        let Some(drawing) = &mut tile.drawing else { return };
        drawing.follow(job.key, layout, emit);
        // What was on the screen must not blink.
        while let Some(part) = drawing.next_upload().filter(|_| was_drawn) {
            drawing.upload(job.key, part, layout, emit);
        }
    }

    /// Uploads one MultiMesh of the nearest tile that lacks any, and returns whether there was one.
    pub fn upload_next(&mut self, layout: &Layout, emit: Emit) -> bool {
        let mut wanted = self.wanted.iter().take_while(|_| self.is_busy);
        let next = wanted.find_map(|key| Some((*key, self.tiles[key].next_upload()?)));
        next.inspect(|&(key, part)| {
            let drawing = self.tiles.get_mut(&key).and_then(|tile| tile.drawing.as_mut());
            drawing.into_iter().for_each(|it| it.upload(key, part, layout, emit));
        })
        .is_some()
    }

    /// Frees each unwanted tile once the wanted ones in its place are shown.
    pub fn free_unwanted(&mut self, world: CellBox, emit: Emit) {
        if !self.is_busy {
            return;
        }
        let unwanted = self.tiles.iter().filter(|(_, tile)| !tile.is_wanted).map(|(&key, _)| key);
        for key in Vec::from_iter(unwanted.filter(|&key| self.is_replaced(key))) {
            if self.tiles.remove(&key).is_some_and(|tile| tile.drawing.is_some()) {
                emit(FoliageEvent::FreeTile(key));
            }
            for column in flattened(key.cells(world).chunks()).iter().map(|it| it.xz()) {
                if self.columns.get(&column).is_some_and(|it| it.strong_count() == 0) {
                    self.columns.remove(&column);
                }
            }
        }
        self.is_busy = self.tiles.values().any(|it| !it.is_wanted || it.has_work());
    }

    /// Returns whether every wanted tile that overlaps a tile is shown.
    fn is_replaced(&self, key: TileKey) -> bool {
        let is_awaited = |key: &TileKey| {
            self.tiles.get(key).is_some_and(|it| {
                it.is_wanted
                    && (it.columns.is_empty() && it.has_work() || it.next_upload().is_some())
            })
        };
        let mut overlapping = Vec::from_iter(
            (key.level + 1..=COARSEST).map(|level| TileKey::over(key.corner().xz(), level)),
        );
        let mut open = vec![key];
        while let Some(part) = open.pop() {
            overlapping.push(part);
            if part.level > 0 && self.tiles.get(&part).is_none_or(|it| !it.is_wanted) {
                open.extend(QUARTERS.map(|quarter| part.child(quarter)));
            }
        }
        !overlapping.iter().any(is_awaited)
    }

    pub fn is_settled(&self) -> bool {
        !self.is_busy
    }

    /// Returns the number of instances that each MultiMesh draws, for those that draw any.
    pub fn drawn(&self) -> impl Iterator<Item = usize> {
        self.tiles.values().flat_map(|tile| &tile.drawing).flat_map(Drawing::drawn)
    }
}

/// Returns the layer at y = 0 of a box of chunks, which has one for each of its columns.
fn flattened(chunks: CellBox) -> CellBox {
    CellBox::new(chunks.min.with_y(0), chunks.max.with_y(1))
}
