//! How walkers read a `VoxelWorld` without borrowing it, which costs more than a move does. Any number
//! of threads may do so at once.

use std::sync::{Arc, Weak};

use godot::prelude::*;
use parking_lot::RwLock;
use quarry_world::{MapReader, MapVersion, ObstacleCache, Obstacles, Surroundings};

use super::VoxelWorld;
use crate::api_error::ApiResult;
use crate::property;
use crate::space::Space;

/// The latest [`WorldSnapshot`] of one node.
pub struct WorldReader {
    node: InstanceId,
    /// `None` once the world may have changed.
    current: RwLock<Option<WorldSnapshot>>,
}

/// A world's cells and place at one moment.
#[derive(Clone)]
pub struct WorldSnapshot {
    node: InstanceId,
    map: Arc<MapReader>,
    pub space: Space,
    /// [`property::activity`] at that moment.
    activity: u64,
}

impl WorldReader {
    /// Drops the snapshot, since the node's cells, style or place may have changed. That also releases
    /// its chunks, which an edit would otherwise have to copy.
    pub fn invalidate(&self) {
        *self.current.write() = None;
    }

    /// Returns a snapshot of the world as it is now.
    pub fn snapshot(&self) -> ApiResult<WorldSnapshot> {
        self.cached().map_or_else(|| self.renew(), Ok)
    }

    fn cached(&self) -> Option<WorldSnapshot> {
        self.current.read().clone().filter(|it| it.activity == property::activity())
    }

    /// Returns a snapshot with the node's very latest transform. The node hears late that it has moved.
    pub fn renew(&self) -> ApiResult<WorldSnapshot> {
        VoxelWorld::with(self.node, |node| {
            let map = self.cached().map_or_else(|| MapReader::new(node.map()).into(), |it| it.map);
            let snapshot = WorldSnapshot {
                node: self.node,
                map,
                space: node.space()?,
                activity: property::activity(),
            };
            *self.current.write() = Some(snapshot.clone());
            Ok(snapshot)
        })?
    }
}

impl WorldSnapshot {
    pub fn version(&self) -> MapVersion {
        self.map.version()
    }

    /// Returns whether some cells are sure to be the server's, if the node is a client.
    pub fn knows(&self, cells: impl FnOnce() -> quarry_voxel::CellBox) -> bool {
        self.map.knows(cells)
    }

    /// Returns the node that it is a snapshot of.
    pub fn node(&self) -> InstanceId {
        self.node
    }

    /// Lends the cells to a walker, together with the bodies that stop it.
    pub fn with_surroundings<T>(
        &self,
        bodies: &Obstacles,
        cache: &mut ObstacleCache,
        work: impl FnOnce(Surroundings) -> T,
    ) -> T {
        // The chunk is loaded while the node is held, since that keeps the recipe's scripts alive.
        let fetch = |at| {
            VoxelWorld::with(self.node, |node| {
                let chunk = node.session.world().map_mut().share(at);
                chunk.cells();
                chunk
            })
        };
        work(Surroundings { reader: &self.map, fetch: &mut |at| fetch(at).ok(), bodies, cache })
    }
}

impl VoxelWorld {
    /// Returns the node's reader, which lasts as long as the node.
    pub fn reader(&mut self) -> Weak<WorldReader> {
        let node = self.base().instance_id();
        let new = || Arc::new(WorldReader { node, current: RwLock::default() });
        Arc::downgrade(self.session.reader.get_or_insert_with(new))
    }
}
