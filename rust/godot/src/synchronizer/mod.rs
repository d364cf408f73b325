//! `VoxelSynchronizer`: its properties, methods and signals.
//!
//! The node carries packets over Godot's `MultiplayerAPI`. The protocol's state is in its parent's
//! [`Network`](crate::world::Network), since a client's edits need that on any thread.

mod frame;
mod transport;

use std::collections::BTreeMap;

use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use quarry_net::MAX_EDITS_PER_SECOND;

use crate::api_error::{self, ApiError, attempt};
use crate::edit::VoxelEdit;
use crate::world::VoxelWorld;
pub use transport::Role;

const CLASS: &str = "VoxelSynchronizer";
const MIN_BYTES_PER_SECOND: i64 = 1000;

/// Shares its parent [VoxelWorld] between a server and its clients, over [member Node.multiplayer].
///
/// Put it at the same path on every peer. The node's multiplayer authority is the server: it alone saves, and runs
/// collapse, liquids, falling blocks and ticks. A client edits with the world's ordinary methods, sees the outcome at once,
/// and is put right if the server disagrees. With no multiplayer peer, it does nothing.
///
/// Its properties count on the server only.
#[derive(GodotClass)]
#[class(init, tool, base = Node)]
pub struct VoxelSynchronizer {
    /// Whether clients may edit the world at all.
    #[export]
    allow_client_edits: bool,
    /// Judges each edit that a client asks for: `func(peer: int, request: Dictionary) -> bool`. Only true allows it.
    ///
    /// A request has the `method` of [VoxelWorld] that makes such an edit, and the `from` and `size` of its box in cells. `types` has
    /// the ids that it may place, and `type` is the first of those, or 0. `strength` is a brush's strength, a strike's power, or 1.
    /// `orientation` is that of a `set_voxel`, or 0, and `data` is the value of a `set_cell_data`, or null.
    #[var]
    #[init(val = Callable::invalid())]
    edit_filter: Callable,
    /// The longest side of the box around one of a client's edits, in metres.
    #[export(range = (0.0, 128.0, 0.1, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 32.0)]
    max_edit_size: f64,
    /// How many edits each client may make in a second, up to 1,000. Any more are refused.
    #[export(range = (0.0, 1000.0))]
    #[var(set)]
    #[init(val = 120)]
    max_edits_per_second: i64,
    /// How many bytes of chunks each client is sent in a second. Changes near a client do not wait for this.
    #[export(range = (1000.0, 10_000_000.0, 1000.0, or_greater, suffix = "B/s"))]
    #[var(set)]
    #[init(val = 500_000)]
    max_bytes_per_second: i64,
    /// Whether clients get the seed and the recipe, and generate unedited land themselves. Otherwise every chunk that they
    /// see is sent, and they cannot work out where ore lies beyond that. They then see no further than the server's
    /// [member VoxelWorld.view_distance] and [member VoxelWorld.far_distance], and know no biomes.
    #[export]
    #[init(val = true)]
    share_seed: bool,
    /// The node that stands for each client, by peer id.
    anchors: BTreeMap<i32, InstanceId>,
    /// The parent, while the node is in the tree and that is a world.
    world: Option<InstanceId>,
    bytes_sent: i64,
    bytes_received: i64,
    base: Base<Node>,
}

#[godot_api]
impl INode for VoxelSynchronizer {
    fn on_notification(&mut self, what: NodeNotification) {
        match what {
            NodeNotification::ENTER_TREE if !godot::init::is_editor_hint() => {
                let own = self.base().instance_id();
                transport::configure(&mut self.base_mut());
                self.world = self.parent_world();
                if self.with_world(|world| world.network.attach(own)) != Some(true) {
                    self.world = None;
                    godot_error!(
                        "{CLASS}: it must be the only one among the children of a VoxelWorld."
                    );
                }
            }
            NodeNotification::EXIT_TREE => {
                let is_connected =
                    matches!(Role::of(&self.base(), Role::Offline), Role::Client(Some(_)));
                let farewell = self.with_world(VoxelWorld::detach_synchronizer).flatten();
                if let Some(packet) = farewell.filter(|_| is_connected) {
                    let server = self.base().get_multiplayer_authority();
                    transport::send(&mut self.base_mut(), server, &packet);
                }
                self.world = None;
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let advice = "it does nothing here. Make it a child of a VoxelWorld";
        api_error::node_warnings(self.parent_world().is_none().then(|| advice.into()))
    }
}

#[godot_api]
impl VoxelSynchronizer {
    /// On a client: it has the server's world and the edits near its anchors, and may make its own. This comes again
    /// after each reconnection, and when the server starts another world.
    #[signal]
    fn joined();

    /// On a client: it cannot use the server's world, or one of the two has broken the protocol. It does no more on this connection.
    #[signal]
    fn join_failed(message: GString);

    /// On a client: the server has refused one of its edits, which is undone. `request` is as for [member edit_filter].
    #[signal]
    fn edit_refused(request: VarDictionary);

    /// On the server: a client's edit has been made. `edit` is what it really did, so count a player's yield from this.
    #[signal]
    fn peer_edited(peer: i64, edit: Gd<VoxelEdit>);

    /// On the server: says which node stands for a client, such as its player. Blocks fall and liquids flow around that,
    /// and the client cannot edit far beyond the server's [member VoxelWorld.view_distance] from it. With null, or until this is called,
    /// the client is wherever it says that its camera is.
    #[func]
    fn set_peer_anchor(&mut self, peer: i32, node: Option<Gd<Node3D>>) {
        _ = match node {
            Some(node) => self.anchors.insert(peer, node.instance_id()),
            None => self.anchors.remove(&peer),
        };
    }

    /// Whether the world may be edited here. On a client that is from [signal joined] until the connection ends, and anywhere else always.
    #[func]
    fn is_joined(&self) -> bool {
        self.with_world(|world| {
            world.refresh_role();
            world.network.is_joined()
        }) == Some(true)
    }

    /// `bytes_sent` and `bytes_received` count Quarry's packets since the node was made, without the transport's headers.
    /// `pending_edits` is how many of a client's edits the server has yet to answer.
    #[func]
    fn get_stats(&self) -> VarDictionary {
        vdict! {
            "bytes_sent" => self.bytes_sent,
            "bytes_received" => self.bytes_received,
            "pending_edits" => self.with_world(|world| world.network.pending_edits()).unwrap_or(0) as i64,
        }
    }

    #[func]
    fn set_max_edit_size(&mut self, metres: f64) {
        attempt(CLASS, || {
            api_error::length("max_edit_size", metres).map(|it| self.max_edit_size = it)
        });
    }

    #[func]
    fn set_max_edits_per_second(&mut self, count: i64) {
        let checked =
            || api_error::within("max_edits_per_second", count, 0..=MAX_EDITS_PER_SECOND.into());
        attempt(CLASS, || checked().map(|it| self.max_edits_per_second = it));
    }

    #[func]
    fn set_max_bytes_per_second(&mut self, bytes: i64) {
        let too_few = || {
            ApiError::invalid(format_args!(
                "max_bytes_per_second is {bytes}, and must be at least {MIN_BYTES_PER_SECOND}"
            ))
        };
        attempt(CLASS, || {
            (bytes >= MIN_BYTES_PER_SECOND)
                .then(|| self.max_bytes_per_second = bytes)
                .ok_or_else(too_few)
        });
    }

    #[func]
    fn _receive_packet(&mut self, bytes: PackedByteArray) {
        let Some(sender) = self.base().get_multiplayer().map(|it| it.get_remote_sender_id()) else {
            return;
        };
        let is_from_server = sender == self.base().get_multiplayer_authority();
        self.bytes_received += bytes.len() as i64;
        self.with_world(|world| world.network.receive(sender, is_from_server, bytes.as_slice()));
    }
}

impl VoxelSynchronizer {
    fn parent_world(&self) -> Option<InstanceId> {
        Some(self.base().get_parent()?.try_cast::<VoxelWorld>().ok()?.instance_id())
    }

    fn with_world<T>(&self, work: impl FnOnce(&mut VoxelWorld) -> T) -> Option<T> {
        VoxelWorld::with(self.world?, work).ok()
    }
}
