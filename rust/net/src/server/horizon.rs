//! The far tiles that a client has asked for, if it cannot build its own, and keeping those current.

use std::sync::{Arc, Weak};
use std::time::Duration;

use glam::{DVec3, IVec3, Vec3Swizzles};
use quarry_mesh::far::{COARSEST, Tile, TileKey};
use quarry_voxel::{CHUNK, TypeId};
use quarry_world::{Map, TileService};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::message::{TileId, ToClient};
use crate::wire;

/// Edited tiles are looked at this often.
const REFRESH_INTERVAL: Duration = Duration::from_millis(1500);
/// A tile that is asked for within this time of being sent was still on its way.
const TRANSIT_TIME: Duration = Duration::from_secs(2);
/// With this many tiles, a client gets no more changes to those that it has left behind.
const MAX_HELD: usize = 4096;
/// A client draws no tile that is further from it than this many of the tile's sides, the coarsest aside.
const MAX_SIDES_AWAY: f64 = 8.0;
/// Tiles reach this many cells further than a client's far distance.
const MARGIN: f64 = 8.0 * CHUNK as f64;

#[derive(Default)]
pub struct Horizon {
    /// The tiles that it lacks, most urgent first.
    wanted: Vec<TileKey>,
    /// The tiles that it has, and when each was sent. A tile gets a new address only if its texels change.
    held: FxHashMap<TileKey, (Weak<Tile>, Duration)>,
    /// The held tiles that are over edits since they were sent, or have turned out to differ.
    edited: FxHashSet<TileKey>,
    outdated: Vec<TileKey>,
    refresh_due: Duration,
}

impl Horizon {
    /// Takes the tiles that the client lacks, in place of those that it asked for before.
    pub fn want(&mut self, keys: impl Iterator<Item = TileKey>, now: Duration) {
        let is_on_its_way =
            |key: &_| self.held.get(key).is_some_and(|it| now < it.1 + TRANSIT_TIME);
        self.wanted = keys.filter(|key| !is_on_its_way(key)).collect();
    }

    pub fn note_change(&mut self, chunk: IVec3) {
        if !self.held.is_empty() {
            let over = TileKey::all_over(chunk.xz() * CHUNK);
            self.edited.extend(over.filter(|key| self.held.contains_key(key)));
        }
    }

    /// Drops the wishes that are out of `reach` cells from where the game says that the client is, and bounds what is remembered.
    pub fn limit(&mut self, anchor: Option<DVec3>, center: Option<DVec3>, reach: u32) {
        let may_have = |key| anchor.is_none_or(|it| is_drawn_from(it, key, reach));
        self.wanted.retain(|&key| reach > 0 && may_have(key));
        if self.held.len() > MAX_HELD {
            self.held.retain(|&key, _| center.is_some_and(|it| is_drawn_from(it, key, reach)));
            self.edited.retain(|key| self.held.contains_key(key));
        }
    }

    /// Has the tiles built that the client is due, and returns the message of the first that is ready.
    pub fn next_tile(
        &mut self,
        tiles: &mut TileService,
        map: &Map,
        now: Duration,
    ) -> Option<Vec<u8>> {
        if now >= self.refresh_due && self.outdated.is_empty() {
            self.refresh_due = now + REFRESH_INTERVAL;
            self.refresh(tiles, map);
        }
        let mut due = self.wanted.iter().chain(&self.outdated);
        let (key, tile) = due.find_map(|&key| Some((key, tiles.poll(key, map)?)))?;
        self.wanted.retain(|&it| it != key);
        self.outdated.retain(|&it| it != key);
        self.held.insert(key, (Arc::downgrade(&tile), now));
        self.edited.extend((!tiles.is_current(key)).then_some(key));
        let ids = Vec::from_iter(0..=map.generator().catalog().types().len() as TypeId);
        let record = quarry_storage::encode_tile(key, map.bounds(), &tile, &ids);
        Some(wire::encode(&ToClient::Tile { id: TileId::of(key), record }))
    }

    /// Finds the edited tiles that no longer look as the client has them. Most digging changes none.
    fn refresh(&mut self, tiles: &mut TileService, map: &Map) {
        self.edited.retain(|&key| {
            let Some(tile) = tiles.poll(key, map) else { return true };
            let differs = self.held.get(&key).is_some_and(|it| it.0.as_ptr() != Arc::as_ptr(&tile));
            self.outdated.extend(differs.then_some(key));
            !tiles.is_current(key)
        });
    }
}

/// Returns whether a client at some cell, with tiles that reach some cells, may draw a tile.
fn is_drawn_from(center: DVec3, key: TileKey, reach: u32) -> bool {
    let side = f64::from(key.side());
    let from = key.corner().xz().as_dvec2();
    let distance = center.xz().distance(center.xz().clamp(from, from + side));
    distance <= f64::from(reach) + MARGIN
        && (key.level == COARSEST || distance < MAX_SIDES_AWAY * side)
}
