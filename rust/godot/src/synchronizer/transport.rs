//! What a node's `MultiplayerAPI` says that this peer is, and sending packets over it.

use godot::classes::OfflineMultiplayerPeer;
use godot::classes::multiplayer_api::RpcMode;
use godot::classes::multiplayer_peer::{ConnectionStatus, TransferMode};
use godot::prelude::*;
use godot::register::RpcConfig;

/// The one RPC. `send_bytes` would share a signal with the game's own packets.
const METHOD: &str = "_receive_packet";
/// `ENetPacketPeer.STATE_CONNECTED`.
const ENET_CONNECTED: i64 = 5;
/// `WebSocketPeer.STATE_OPEN`.
const WEBSOCKET_OPEN: i64 = 1;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Role {
    #[default]
    Offline,
    Server,
    /// While it is connected to the server, it has its multiplayer peer and its id in that.
    Client(Option<(InstanceId, i32)>),
}

impl Role {
    /// Returns the role of a node that is in the tree. A client stays one until the game takes its multiplayer peer away.
    pub fn of(node: &Node, last: Self) -> Self {
        Self::with_authority(node, node.get_multiplayer_authority(), last)
    }

    /// Returns the same as if some peer were the node's authority.
    pub fn with_authority(node: &Node, server: i32, last: Self) -> Self {
        let Some(api) = node.get_multiplayer() else { return Self::Offline };
        let peer = api
            .get_multiplayer_peer()
            .filter(|it| it.clone().try_cast::<OfflineMultiplayerPeer>().is_err());
        let Some(peer) = peer else { return Self::Offline };
        match (peer.get_connection_status(), last) {
            (ConnectionStatus::DISCONNECTED, Self::Offline | Self::Server) => Self::Offline,
            (ConnectionStatus::CONNECTING, _) if peer.get_unique_id() == server => Self::Offline,
            (ConnectionStatus::CONNECTED, _) if peer.get_unique_id() == server => Self::Server,
            (ConnectionStatus::CONNECTED, _) if api.get_peers().contains(server) => {
                Self::Client(Some((peer.instance_id(), peer.get_unique_id())))
            }
            _ => Self::Client(None),
        }
    }
}

pub fn configure(node: &mut Node) {
    let config = RpcConfig {
        rpc_mode: RpcMode::ANY_PEER,
        transfer_mode: TransferMode::RELIABLE,
        call_local: false,
        channel: 0,
    };
    config.configure_node(node, METHOD);
}

pub fn send(node: &mut Node, peer: i32, packet: &[u8]) {
    if !is_closing(node, peer) {
        node.rpc_id(peer.into(), METHOD, &[PackedByteArray::from(packet).to_variant()]);
    }
}

/// Returns whether the connection to a peer is being closed, as after a kick. It is listed until that ends, but
/// sending logs an error. The calls are by name, since an export template may lack either module.
fn is_closing(node: &Node, peer: i32) -> bool {
    let Some(mut own) = node.get_multiplayer().and_then(|it| it.get_multiplayer_peer()) else {
        return true;
    };
    let (getter, open) = match own.get_class().to_string().as_str() {
        "ENetMultiplayerPeer" => ("get_state", ENET_CONNECTED),
        "WebSocketMultiplayerPeer" => ("get_ready_state", WEBSOCKET_OPEN),
        _ => return false,
    };
    // Whatever a client sends goes by way of peer 1.
    let next = if own.get_unique_id() == 1 { peer } else { 1 };
    let connection = own.call("get_peer", &[next.to_variant()]).try_to::<Gd<Object>>();
    connection.is_ok_and(|mut it| it.call(getter, &[]) != open.to_variant())
}
