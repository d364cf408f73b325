//! What a `VoxelWorld` is to the network, and what changes when that does.

mod client;
mod server;

use std::time::{Duration, Instant};

use godot::classes::DisplayServer;
use godot::prelude::*;
use quarry_net::{Client, Server};
use quarry_storage::Header;

use super::files::NextWorld;
use super::{CLASS, VoxelWorld};
use crate::api_error::{ApiResult, LogOnce};
use crate::render::TerrainRenderer;
use crate::synchronizer::{Role, VoxelSynchronizer};
pub use client::ClientSignal;
pub use server::ServerRules;

pub struct Network {
    synchronizer: Option<InstanceId>,
    role: Role,
    server: Option<Server>,
    /// `None` unless it is a client, and connected.
    client: Option<Client>,
    /// The definition that a server has given a client.
    header: Option<Box<Header>>,
    /// The game's own properties, while a client shows the server's.
    pub(super) own_properties: Option<OwnProperties>,
    /// Whether the world has been a server with no display, which draws nothing from then on.
    is_dedicated: bool,
    epoch: Instant,
    error: LogOnce,
}

/// The properties that a server decides, and a file does not.
pub(super) struct OwnProperties {
    pub world_size: Vector2i,
    pub style: i64,
}

impl Default for Network {
    fn default() -> Self {
        Self {
            synchronizer: None,
            role: Role::Offline,
            server: None,
            client: None,
            header: None,
            own_properties: None,
            is_dedicated: false,
            epoch: Instant::now(),
            error: LogOnce::default(),
        }
    }
}

impl Network {
    /// Takes a synchronizer, and returns whether it is the only one.
    pub fn attach(&mut self, node: InstanceId) -> bool {
        *self.synchronizer.get_or_insert(node) == node
    }

    pub fn has_synchronizer(&self) -> bool {
        self.synchronizer.is_some()
    }

    pub fn is_client(&self) -> bool {
        matches!(self.role, Role::Client(_))
    }

    pub fn is_dedicated(&self) -> bool {
        self.is_dedicated
    }

    pub fn is_joined(&self) -> bool {
        !self.is_client() || self.client.as_ref().is_some_and(Client::is_joined)
    }

    pub fn pending_edits(&self) -> usize {
        self.client.as_ref().map_or(0, Client::pending_edits)
    }

    /// Returns how many cells from an anchor the world may be seen.
    pub fn max_view(&self) -> f64 {
        self.client.as_ref().map_or(f64::MAX, Client::max_view)
    }

    /// Returns how many cells distant terrain may reach.
    pub fn max_far(&self) -> f64 {
        self.client.as_ref().map_or(f64::MAX, Client::max_far)
    }

    fn now(&self) -> Duration {
        self.epoch.elapsed()
    }

    /// Takes a packet. Clients can reach each other through the server, so a client heeds only the server's own.
    pub fn receive(&mut self, sender: i32, is_from_server: bool, bytes: &[u8]) {
        let now = self.now();
        self.server.iter_mut().for_each(|server| server.receive(sender, bytes, now));
        self.client.iter_mut().filter(|_| is_from_server).for_each(|client| client.receive(bytes));
    }
}

impl VoxelWorld {
    /// Runs the network's part of a frame, which comes before the world's.
    pub(super) fn run_network(id: InstanceId) {
        let synchronizer = |world: &mut Self| {
            let node = world.network.synchronizer.filter(|_| world.ticker.is_some());
            if node.is_none() && world.ticker.is_some() {
                world.follow_role(Role::Offline);
            }
            Gd::try_from_instance_id(node?).ok()
        };
        if let Ok(Some(node)) = Self::with(id, synchronizer) {
            VoxelSynchronizer::run_frame(node, id);
        }
    }

    /// Takes the role of a synchronizer that is about to enter the tree, so that a client opens no file.
    pub(super) fn anticipate_role(&mut self) {
        let children = self.base().get_children();
        let synchronizer =
            children.iter_shared().find_map(|it| it.try_cast::<VoxelSynchronizer>().ok());
        // The child has no multiplayer API yet, but will have this node's.
        if let Some(authority) =
            synchronizer.map(|it| it.upcast_ref::<Node>().get_multiplayer_authority())
        {
            let role = Role::with_authority(&self.base(), authority, self.network.role);
            self.follow_role(role);
        }
    }

    /// Ends the connection of a synchronizer that is leaving. The role stays until the next frame, since the world
    /// may be leaving too, and a client must not then open its own save.
    /// Returns a client's last packet.
    pub fn detach_synchronizer(&mut self) -> Option<Vec<u8>> {
        let farewell = self.network.client.take().map(Client::leave);
        self.network.synchronizer = None;
        self.follow_role(if self.network.is_client() { Role::Client(None) } else { Role::Offline });
        farewell
    }

    /// Follows the synchronizer's multiplayer peer, which the game may have just changed. Returns the role.
    pub fn refresh_role(&mut self) -> Role {
        let node = self.network.synchronizer.filter(|_| godot::init::is_main_thread());
        match node.and_then(|id| Gd::<Node>::try_from_instance_id(id).ok()) {
            Some(node) => self.follow_role(Role::of(&node, self.network.role)),
            None => self.network.role,
        }
    }

    /// Does the same before an edit or a save. A server's edits are its own whatever comes next, so it need not look.
    pub(super) fn confirm_role(&mut self) {
        if self.network.role != Role::Server {
            self.refresh_role();
        }
    }

    /// Takes a role, unless the world's own edits could not be saved first. Returns the role that it then has.
    fn follow_role(&mut self, role: Role) -> Role {
        if role != self.network.role {
            let outcome = self.change_role(role);
            self.network.error.update(CLASS, outcome.err());
        }
        self.network.role
    }

    fn change_role(&mut self, role: Role) -> ApiResult<()> {
        match (self.network.is_client(), matches!(role, Role::Client(_))) {
            (false, true) => {
                self.close_files(&GString::new())?;
                self.network.own_properties =
                    Some(OwnProperties { world_size: self.world_size, style: self.style });
                self.session.next_world = NextWorld {
                    seed: Some(self.seed),
                    min_height: Some(self.min_height),
                    max_height: Some(self.max_height),
                    bedrock_enabled: Some(self.bedrock_enabled),
                };
            }
            (true, false) => {
                self.close_files(&GString::new())?;
                if let Some(own) = self.network.own_properties.take() {
                    self.world_size = own.world_size;
                    self.style = own.style;
                }
                self.network.header = None;
            }
            _ => {}
        }
        if let Some(world) =
            self.session.state.world_mut().filter(|_| self.network.server.is_some())
        {
            world.map_mut().keep_journal(false);
            world.set_remote_viewers(&[], 0.0);
        }
        self.network.server = None;
        self.network.role = role;
        // A later client of the same connection starts well above any nonce that this one reaches.
        let nonce = self.network.now().as_micros() as u32;
        self.network.client = matches!(role, Role::Client(Some(_))).then(|| Client::new(nonce));
        if role == Role::Server && DisplayServer::singleton().get_name() == "headless" {
            self.network.is_dedicated = true;
            self.session.invalidate();
        }
        Ok(())
    }

    /// Has a dedicated server's world mesh nothing, and frees what it has drawn.
    pub(super) fn drop_view_if_dedicated(&mut self) {
        if self.network.is_dedicated && self.session.world().view().is_some() {
            self.session.world().drop_view();
            let placement = self.renderer.placement().clone();
            self.renderer = TerrainRenderer::default();
            self.renderer.place(placement);
        }
    }
}
