//! Which chunks and far tiles a client asks for, and when.

use std::hash::Hash;
use std::time::Duration;

use glam::{IVec3, Vec3Swizzles};
use quarry_mesh::far::TileKey;
use quarry_voxel::{CHUNK, CellBox, chunk_of};
use quarry_world::{Map, Staged, World};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::message::{MAX_WANTED, MAX_WANTED_TILES, TileId, ToServer};

/// The list is made this often.
const INTERVAL: Duration = Duration::from_millis(60);
/// A list that has nothing new is sent again after this long, since the server drops what it may not give.
const REPEAT_INTERVAL: Duration = Duration::from_secs(1);
/// A chunk that only distant terrain shows is asked for no sooner than this after it went stale.
const DISTANT_DELAY: Duration = Duration::from_secs(3);
/// Edited chunks are fetched this many cells ahead of a view.
const LEAD: i32 = 4 * CHUNK;
/// A client has joined once it lacks no chunk within this many cells of an anchor.
const NEAR: i64 = 2 * CHUNK as i64;

#[derive(Default)]
pub struct Wants {
    /// The resident chunks that are stale. They stay in use until they come, so that nobody falls or stops.
    outdated: FxHashSet<IVec3>,
    /// The chunks that have lately gone stale, and when each may be asked for from afar.
    delayed: FxHashMap<IVec3, Duration>,
    chunks: SentList<IVec3>,
    tiles: SentList<TileKey>,
    listed_at: Option<Duration>,
    /// Whether the last list had no chunk near an anchor.
    pub has_all_near: bool,
}

/// What was last asked for, and when.
struct SentList<T> {
    items: FxHashSet<T>,
    sent_at: Duration,
}

impl<T> Default for SentList<T> {
    fn default() -> Self {
        Self { items: FxHashSet::default(), sent_at: Duration::ZERO }
    }
}

impl<T: Copy + Eq + Hash> SentList<T> {
    /// Returns whether a list is worth sending. If so, it counts as sent.
    fn renew(&mut self, items: &[T], now: Duration) -> bool {
        let has_news = items.iter().any(|it| !self.items.contains(it));
        let is_due = has_news || !items.is_empty() && now >= self.sent_at + REPEAT_INTERVAL;
        if is_due {
            *self = Self { items: items.iter().copied().collect(), sent_at: now };
        }
        is_due
    }
}

impl Wants {
    /// Records that a chunk is stale. If it `is_news`, it has just been edited.
    pub fn note_stale(&mut self, at: IVec3, is_news: bool, map: &mut Map, now: Duration) {
        self.chunks.items.remove(&at);
        self.listed_at = None;
        self.delayed.extend(is_news.then_some((at, now + DISTANT_DELAY)));
        if map.is_pinned(at) && map.is_known(at) {
            self.outdated.insert(at);
        } else {
            map.set_known(at, false);
        }
    }

    pub fn note_arrival(&mut self, at: IVec3, map: &mut Map) {
        self.outdated.remove(&at);
        map.set_known(at, true);
    }

    /// Returns whether the cells that the map has of a chunk are not the server's.
    pub fn lacks(&self, at: IVec3, map: &Map) -> bool {
        self.outdated.contains(&at) || map.known_cells().is_some_and(|it| it.lacks(at))
    }

    /// Returns the messages with the chunks and tiles that a world needs most, if it is time for any.
    pub fn update<M: Staged>(&mut self, world: &mut World<M>, now: Duration) -> Vec<ToServer> {
        if self.listed_at.is_some_and(|it| now < it + INTERVAL) {
            return Vec::new();
        }
        self.listed_at = Some(now);
        self.delayed.retain(|_, due| now < *due);
        let mut chunks = self.list(world);
        chunks.sort_unstable_by_key(|&(distance, at)| (distance, at.to_array()));
        chunks.dedup();
        self.has_all_near = chunks.first().is_none_or(|&(distance, _)| distance > NEAR * NEAR);
        let chunks = Vec::from_iter(chunks.into_iter().take(MAX_WANTED).map(|(_, at)| at));
        let view = world.view().filter(|_| world.map().has_remote_tiles());
        let tiles = view.into_iter().flat_map(|it| it.far().missing_tiles());
        let tiles = Vec::from_iter(tiles.take(MAX_WANTED_TILES));
        let mut messages = Vec::new();
        if self.chunks.renew(&chunks, now) {
            messages.push(ToServer::Want(chunks.iter().map(IVec3::to_array).collect()));
        }
        if self.tiles.renew(&tiles, now) {
            messages.push(ToServer::WantTiles(tiles.into_iter().map(TileId::of).collect()));
        }
        messages
    }

    /// Returns the chunks that the world lacks and has a use for, each with its squared distance from the nearest view's core.
    fn list<M: Staged>(&self, world: &mut World<M>) -> Vec<(i64, IVec3)> {
        let mut chunks = world.map_mut().take_awaited();
        chunks.extend(&self.outdated);
        let views = world.views();
        let far = world
            .view()
            .filter(|_| !world.map().has_remote_tiles())
            .map_or(0, |it| it.far().distance());
        let distance = |core: CellBox, at: IVec3| {
            let cells = CellBox::of_chunk(at);
            (core.min - cells.max)
                .max(cells.min - core.max)
                .max(IVec3::ZERO)
                .xz()
                .as_i64vec2()
                .length_squared()
        };
        let is_within = |at, reach: &dyn Fn(i32) -> i32| {
            views.iter().any(|it| distance(it.core(), at) <= i64::from(reach(it.radius())).pow(2))
        };
        if let Some(known) = world.map().known_cells() {
            // Distant terrain is made of whole tiles, which reach further than its distance.
            let is_wanted = |at: &IVec3| {
                is_within(*at, &|radius| radius + LEAD)
                    || !self.delayed.contains_key(at)
                        && is_within(*at, &|radius| radius.signum() * far * 3 / 2)
            };
            chunks.extend(known.missing().filter(is_wanted));
            for view in views {
                let around = known
                    .asked_in(view.chunks().grown(1).intersection(world.map().bounds().chunks()));
                let reach = i64::from(view.radius() + 2 * CHUNK).pow(2);
                chunks.extend(
                    around
                        .iter()
                        .filter(|&at| known.lacks(at) && distance(view.core(), at) <= reach),
                );
            }
        }
        let nearness = |at: IVec3| {
            let each = views.iter().map(|it| {
                distance(it.core(), at) + i64::from((at.y - chunk_of(it.core().min).y).abs())
            });
            (each.min().unwrap_or(0), at)
        };
        chunks.into_iter().filter(|&at| self.lacks(at, world.map())).map(nearness).collect()
    }
}
