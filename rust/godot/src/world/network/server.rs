//! A `VoxelWorld` as a server: its settings in cells, its clients' edits, and its debris.

use glam::DVec3;
use godot::prelude::*;
use quarry_net::{PeerId, Request, Server, Settings};
use quarry_voxel::Change;
use quarry_world::{MAX_FAR_DISTANCE, MAX_VIEW_DISTANCE};

use crate::edit::VoxelEdit;
use crate::stored_value;
use crate::world::VoxelWorld;

/// A client may edit and see at least this many cells away, whatever the server's view distance.
const MIN_VIEW: f64 = 64.0;
/// Where nothing falls, flows or ticks, cells are kept in memory only this far around a client, for its edits.
const EDITING_REACH: f64 = 8.0;

/// A synchronizer's properties. Lengths are in metres.
pub struct ServerRules {
    pub allows_edits: bool,
    pub max_edit_size: f64,
    pub max_edits_per_second: u32,
    pub max_bytes_per_second: f64,
    pub shares_seed: bool,
    /// Each connected peer, with the global position of its anchor.
    pub anchors: Vec<(PeerId, Option<DVec3>)>,
}

/// Values that are each for one peer.
type ByPeer<T> = Vec<(PeerId, T)>;

impl VoxelWorld {
    pub fn configure_server(&mut self, rules: &ServerRules) {
        self.refresh_session();
        let Ok(space) = self.space() else { return };
        let blocks = self.session.world().map().blocks();
        let behaves =
            blocks.has_falling_types() || blocks.has_ticking_types() || blocks.has_liquids();
        let settings = Settings {
            allows_edits: rules.allows_edits,
            max_edit_size: (rules.max_edit_size / space.cell_size() - 1e-6).ceil() as i32,
            max_edits_per_second: rules.max_edits_per_second,
            max_bytes_per_second: rules.max_bytes_per_second,
            shares_seed: rules.shares_seed,
            view_distance: (self.view_distance / space.cell_size())
                .clamp(MIN_VIEW, MAX_VIEW_DISTANCE) as u16,
            far_distance: (self.far_distance / space.cell_size()).min(MAX_FAR_DISTANCE).ceil()
                as u32,
            simulation_distance: if behaves {
                self.simulation_distance / space.cell_size()
            } else {
                EDITING_REACH
            },
        };
        let server = self.network.server.get_or_insert_with(|| Server::new(settings));
        server.settings = settings;
        for &(peer, position) in &rules.anchors {
            server.set_anchor(peer, position.map(|it| space.in_cells(it)));
        }
    }

    pub fn next_request(&mut self) -> Option<Request> {
        self.refresh_session_if_stale();
        self.network.server.as_mut()?.next_request(self.session.world().map())
    }

    /// Makes a client's edit if it `is_allowed` and within the world's limits, and returns what it did. Otherwise refuses it.
    pub fn answer_request(
        id: InstanceId,
        request: Request,
        is_allowed: bool,
    ) -> Option<Gd<VoxelEdit>> {
        let mut cell_volume = None;
        let change =
            Self::edit(Gd::try_from_instance_id(id).ok()?, request.summary.method, |this| {
                // The filter may have given the world other types.
                let world = this.world();
                let type_count = world.map().generator().catalog().types().len();
                let is_valid =
                    request.summary.types.last().is_none_or(|&it| usize::from(it) <= type_count);
                let has_values = || request.edit.cell_data().all(|it| stored_value::is_valid(it));
                let change = (is_allowed && is_valid && has_values())
                    .then(|| world.apply(&request.edit).ok())
                    .flatten();
                match change {
                    Some(_) => cell_volume = Some(this.space()?.cell_volume()),
                    None => {
                        this.network.server.iter_mut().for_each(|server| server.refuse(&request))
                    }
                }
                Ok(change.unwrap_or_else(Change::default))
            });
        Some(VoxelEdit::done(&change.ok()?, cell_volume?))
    }

    /// Returns the packets for some connected peers, and the reasons for which any have just been refused.
    pub fn update_server(&mut self, peers: &[PeerId]) -> (ByPeer<Vec<u8>>, ByPeer<String>) {
        let start = std::time::Instant::now();
        self.refresh_session_if_stale();
        let now = self.network.now();
        let has_peers = self.network.server.as_ref().is_some_and(|it| it.peer_count() > 0);
        let pieces = self
            .space()
            .ok()
            .filter(|_| has_peers)
            .map(|space| self.debris_pool.shared_pieces(&space));
        // While the recipe has an error, the world is only a stand-in for the saved one.
        let Some(server) =
            self.network.server.as_mut().filter(|_| self.session.state.is_attached())
        else {
            return Default::default();
        };
        server.retain_peers(|peer| peers.contains(&peer));
        server.update(self.session.world(), &pieces.unwrap_or_default(), now);
        self.timing.edits += start.elapsed();
        (server.take_packets(), server.take_refusals())
    }
}
