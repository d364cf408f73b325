//! A synchronizer's part of its world's frame. Neither node is borrowed while the game's code runs.

use godot::prelude::*;
use quarry_net::{Request, Summary};
use quarry_voxel::AIR;

use super::transport::{self, Role};
use super::{CLASS, VoxelSynchronizer};
use crate::convert::{ToEngine, ToPlain};
use crate::world::{ClientSignal, ServerRules, VoxelWorld};

impl VoxelSynchronizer {
    /// Deals with the packets that have come, and sends those that are due.
    pub fn run_frame(node: Gd<Self>, world: InstanceId) {
        match VoxelWorld::with(world, VoxelWorld::refresh_role) {
            Ok(Role::Server) => Self::serve(node, world),
            Ok(Role::Client(Some(_))) => Self::follow_server(node, world),
            _ => {}
        }
    }

    /// Returns whether a node is still its world's synchronizer, after the game's code has run.
    fn is_running(node: &Gd<Self>) -> bool {
        node.is_instance_valid() && node.bind().world.is_some()
    }

    fn serve(mut node: Gd<Self>, world: InstanceId) {
        let rules = node.bind_mut().rules();
        let _ = VoxelWorld::with(world, |it| it.configure_server(&rules));
        while let Ok(Some(request)) = VoxelWorld::with(world, VoxelWorld::next_request) {
            let is_allowed = Self::allows(&node, &request);
            let peer = request.peer;
            let edit = VoxelWorld::answer_request(world, request, is_allowed);
            if let Some(edit) = edit.filter(|_| Self::is_running(&node)) {
                node.signals().peer_edited().emit(i64::from(peer), &edit);
            }
            if !Self::is_running(&node) {
                return;
            }
        }
        // A handler may have disconnected a peer.
        let peers = node.bind().peers();
        let (packets, refusals) =
            VoxelWorld::with(world, |it| it.update_server(&peers)).unwrap_or_default();
        refusals.iter().for_each(|(peer, reason)| {
            godot_warn!("{CLASS}: peer {peer} gets no more of the world: {reason}.")
        });
        Self::send(node, packets);
    }

    fn peers(&self) -> Vec<i32> {
        self.base().get_multiplayer().map(|it| it.get_peers().to_vec()).unwrap_or_default()
    }

    fn rules(&mut self) -> ServerRules {
        self.anchors.retain(|_, node| node.lookup_validity());
        let position = |peer: i32| {
            let node = Gd::<Node3D>::try_from_instance_id(*self.anchors.get(&peer)?).ok()?;
            node.is_inside_tree().then(|| node.get_global_position().to_plain())
        };
        ServerRules {
            allows_edits: self.allow_client_edits,
            max_edit_size: self.max_edit_size,
            max_edits_per_second: self.max_edits_per_second as u32,
            max_bytes_per_second: self.max_bytes_per_second as f64,
            shares_seed: self.share_seed,
            anchors: self.peers().into_iter().map(|peer| (peer, position(peer))).collect(),
        }
    }

    /// Asks the game's filter. One whose object has been freed, or that fails, allows nothing.
    fn allows(node: &Gd<Self>, request: &Request) -> bool {
        let filter = node.bind().edit_filter.clone();
        let ask =
            || filter.call(&[request.peer.to_variant(), describe(&request.summary).to_variant()]);
        filter == Callable::invalid() || filter.is_valid() && ask() == true.to_variant()
    }

    fn follow_server(node: Gd<Self>, world: InstanceId) {
        let (packets, signals) =
            VoxelWorld::with(world, VoxelWorld::update_client).unwrap_or_default();
        let server = node.upcast_ref::<Node>().get_multiplayer_authority();
        Self::send(node.clone(), packets.into_iter().map(|packet| (server, packet)).collect());
        for signal in signals.into_iter().take_while(|_| Self::is_running(&node)) {
            match signal {
                ClientSignal::Joined => node.signals().joined().emit(),
                ClientSignal::Refused(summary) => {
                    node.signals().edit_refused().emit(&describe(&summary))
                }
                ClientSignal::Failed(reason) => {
                    godot_error!("{CLASS}: {reason}.");
                    node.signals().join_failed().emit(&crate::api_error::sentence(&reason));
                }
            }
        }
    }

    fn send(mut node: Gd<Self>, packets: Vec<(i32, Vec<u8>)>) {
        node.bind_mut().bytes_sent += packets.iter().map(|(_, it)| it.len() as i64).sum::<i64>();
        packets.iter().for_each(|(peer, packet)| transport::send(node.upcast_mut(), *peer, packet));
    }
}

/// Returns the dictionary that a game gets for a request.
fn describe(summary: &Summary) -> VarDictionary {
    vdict! {
        "method" => &StringName::from(summary.method),
        "from" => summary.cells.min.to_engine(),
        "size" => summary.cells.size().to_engine(),
        "type" => summary.types.first().copied().unwrap_or(AIR),
        "types" => &PackedInt32Array::from_iter(summary.types.iter().map(|&id| i32::from(id))),
        "strength" => summary.strength,
        "orientation" => summary.orientation.index(),
        "data" => &summary.data.as_deref().map(crate::stored_value::decode).unwrap_or_default(),
    }
}
