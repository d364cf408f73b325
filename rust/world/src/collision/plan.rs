//! Which tiles are wanted, which there are, and which of those edits have outdated.

use glam::{DVec3, IVec3};
use quarry_voxel::{CHUNK, CellBox, VERTICAL_LIMIT, cell_at};
use rustc_hash::FxHashMap;

use super::tiles::{self, TILE, Tiles};
use crate::shared_chunk::SharedChunk;
use crate::store::Store;

/// The furthest that colliders reach from an anchor, in cells.
pub const MAX_COLLISION_DISTANCE: f64 = 256.0;
/// An anchor counts as a box of this side, so that the plan changes only when it leaves that.
const SNAP: i32 = 2;

/// A reason to have colliders. Lengths are in cells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Zone {
    core: CellBox,
    radius: i32,
    /// The world counts as settled without these.
    is_for_body: bool,
}

impl Zone {
    /// A ball around a finite point.
    pub fn anchor(center: DVec3, radius: f64) -> Self {
        let core = CellBox::sized(cell_at(center) & -SNAP, IVec3::splat(SNAP));
        let radius = radius.min(MAX_COLLISION_DISTANCE).ceil() as i32;
        Self { core: if radius > 0 { core } else { CellBox::EMPTY }, radius, is_for_body: false }
    }

    /// A box that something waits for.
    pub fn area(cells: CellBox) -> Self {
        // The ground in a cell may belong to the tile before.
        Self { core: quarry_mesh::cubes_near(cells), radius: 0, is_for_body: false }
    }

    /// A box that a body may soon be in.
    pub fn body(cells: CellBox) -> Self {
        let cells = Self::area(cells).core;
        Self {
            core: CellBox::new(cells.min & -TILE, (cells.max + TILE - 1) & -TILE),
            radius: 0,
            is_for_body: true,
        }
    }

    /// Each chunk that can have colliders, with its tiles within some more cells of this.
    pub(super) fn tiles(self, margin: i32, world: CellBox) -> impl Iterator<Item = (IVec3, Tiles)> {
        let (core, radius) = if self.radius == 0 {
            (self.core.grown(margin), 0)
        } else {
            (self.core, self.radius + margin)
        };
        // Above the world there are only its walls.
        let walled = CellBox::new(world.min, world.max.with_y(VERTICAL_LIMIT + CHUNK));
        let open = CellBox::new(world.min + 1, walled.max - 1);
        let can_have = move |at: &IVec3| {
            let cells = CellBox::of_chunk(*at);
            cells.min.y < world.max.y || cells.intersection(open) != cells
        };
        let chunks = core.grown(radius).intersection(walled).chunks().iter().filter(can_have);
        chunks.map(move |at| (at, tiles::within(at, core, radius))).filter(|&(_, tiles)| tiles != 0)
    }
}

/// The colliders of one chunk.
pub struct Entry {
    /// By anchors and areas.
    pub wanted: Tiles,
    /// By bodies.
    pub ahead: Tiles,
    /// Those that stay if they are there, so that hovering at a border frees nothing.
    pub kept: Tiles,
    /// Those that have been made, with or without triangles.
    pub built: Tiles,
    pub stale: Tiles,
    /// The revision of the last edit that made one stale.
    pub changed_at: u64,
    /// For each that is built: the revision of its cells, and the hash of its shape.
    pub versions: Box<[(u64, u64); 64]>,
    /// Cells that a worker has been asked to make for it.
    pub fetching: Vec<SharedChunk>,
    /// The lowest goes first.
    rank: i64,
}

impl Entry {
    fn new() -> Self {
        let (versions, fetching) = (Box::new([(0, 0); 64]), Vec::new());
        Self {
            wanted: 0,
            ahead: 0,
            kept: 0,
            built: 0,
            stale: 0,
            changed_at: 0,
            versions,
            fetching,
            rank: 0,
        }
    }

    /// Those of some tiles that are missing or out of date.
    pub fn lacking(&self, tiles: Tiles) -> Tiles {
        tiles & (!self.built | self.stale)
    }

    /// Counts a few missing tiles as stale, so that the chunk's next job makes them. Under constant edits
    /// there is no other moment at which they would match its mesh.
    ///
    /// They may have missed edits up to the chunk's `revision`, so an older job leaves them stale.
    pub fn leave_some_to_job(&mut self, revision: u64) {
        let some: Tiles =
            tiles::each(self.work() & !self.built).take(4).map(|tile| 1 << tile).sum();
        (self.built, self.stale) = (self.built | some, self.stale | some);
        self.changed_at = self.changed_at.max(if some == 0 { 0 } else { revision });
    }

    /// All that is still to be made.
    pub fn work(&self) -> Tiles {
        self.lacking(self.wanted | self.ahead | self.built)
    }
}

#[derive(Default)]
pub struct Plan {
    zones: Option<Vec<Zone>>,
    /// Each pins its cells.
    pub entries: FxHashMap<IVec3, Entry>,
    /// Chunks that may have work. The last is next.
    pub queue: Vec<IVec3>,
    /// Chunks that may have tiles to lose.
    pub surplus: Vec<IVec3>,
    /// How many cells skirts sink by.
    pub sink: f32,
    /// How many tiles have triangles.
    pub colliders: usize,
    /// Whether the owner has still to hear that all colliders have gone.
    pub is_cleared: bool,
}

impl Plan {
    pub fn entry(&mut self, chunk: IVec3, store: &mut Store) -> &mut Entry {
        self.entries.entry(chunk).or_insert_with(|| {
            store.pin(chunk);
            self.zones = None;
            Entry::new()
        })
    }

    /// Plans anew if the zones have changed.
    pub fn set_zones(&mut self, zones: &[Zone], store: &mut Store) {
        if self.zones.as_deref() == Some(zones) {
            return;
        }
        for entry in self.entries.values_mut() {
            (entry.wanted, entry.ahead, entry.kept, entry.rank) = (0, 0, 0, i64::MAX);
        }
        for &zone in zones {
            let middle = (zone.core.min + zone.core.max).as_i64vec3() / 2;
            for (chunk, tiles) in zone.tiles(0, store.bounds()) {
                let entry = self.entry(chunk, store);
                *if zone.is_for_body { &mut entry.ahead } else { &mut entry.wanted } |= tiles;
                let distance = middle.distance_squared((chunk * CHUNK + CHUNK / 2).as_i64vec3());
                entry.rank =
                    entry.rank.min(if zone.is_for_body { distance - i64::MAX } else { distance });
            }
        }
        for (chunk, tiles) in zones.iter().flat_map(|zone| zone.tiles(TILE, store.bounds())) {
            self.entries.entry(chunk).and_modify(|entry| entry.kept |= tiles);
        }
        let chunks_where = |is: fn(&Entry) -> bool| {
            Vec::from_iter(
                self.entries.iter().filter(|(_, entry)| is(entry)).map(|(&chunk, _)| chunk),
            )
        };
        self.surplus = chunks_where(|entry| entry.kept == 0 || entry.built & !entry.kept != 0);
        self.queue = chunks_where(|entry| entry.work() != 0);
        self.queue.sort_unstable_by_key(|chunk| {
            std::cmp::Reverse((self.entries[chunk].rank, chunk.to_array()))
        });
        self.zones = Some(zones.into());
    }

    /// The shapes of the tiles that have some cells are out of date.
    pub fn outdate(&mut self, cells: CellBox, revision: u64) {
        cells.chunks().iter().for_each(|chunk| {
            self.outdate_tiles(chunk, tiles::overlapping(chunk, cells), revision)
        });
    }

    /// All are, and the world may have other bounds.
    pub fn outdate_all(&mut self, revision: u64) {
        let chunks = Vec::from_iter(self.entries.keys().copied());
        chunks.into_iter().for_each(|chunk| self.outdate_tiles(chunk, Tiles::MAX, revision));
        self.zones = None;
    }

    fn outdate_tiles(&mut self, chunk: IVec3, tiles: Tiles, revision: u64) {
        if let Some(entry) = self.entries.get_mut(&chunk).filter(|entry| entry.built & tiles != 0) {
            self.queue.extend((entry.stale == 0).then_some(chunk));
            (entry.stale, entry.changed_at) = (entry.stale | entry.built & tiles, revision);
        }
    }

    /// Whether anchors and areas have all that they want, with every edit.
    pub fn is_settled(&self) -> bool {
        let lacks = |entry: &Entry| entry.lacking(entry.wanted | entry.built) != 0;
        !self.is_cleared
            && !self.queue.iter().filter_map(|chunk| self.entries.get(chunk)).any(lacks)
    }

    /// Forgets every collider.
    pub fn clear(&mut self, store: &mut Store) {
        self.entries.keys().for_each(|&chunk| store.unpin(chunk));
        let is_cleared = self.is_cleared || self.colliders > 0;
        *self = Self { sink: self.sink, is_cleared, ..Self::default() };
    }
}
