//! The authority: it takes its clients' requests, and tells each what has changed.
//!
//! Changes are sent as results, a few times a second. A client that has a chunk as it was, and is near, gets a
//! delta. Any other only hears that the chunk is stale, and asks for it when it cares.

mod admission;
mod fetch;
mod horizon;
mod peer;
mod sent_objects;
mod shared;

use std::collections::BTreeMap;
use std::time::Duration;

use glam::{DVec3, IVec3};
use quarry_voxel::Edit;
use quarry_world::{Map, RemoteViewer, Staged, World};

use crate::debris::Piece;
use crate::message::MAX_REQUESTS_PER_SECOND;
use crate::request::Summary;
use crate::wire::{self, Fault, Packet, VERSION};
use admission::Admission;
use peer::Peer;
use shared::SharedWorld;

/// The highest [`Settings::max_edits_per_second`].
pub const MAX_EDITS_PER_SECOND: u32 = MAX_REQUESTS_PER_SECOND;
/// After changes have been sent, the next wait this long, so that those of a drill go together.
const SEND_INTERVAL: Duration = Duration::from_millis(45);

/// The number that the transport knows a client by.
pub type PeerId = i32;

/// What a server allows its clients. Lengths are in cells.
#[derive(Clone, Copy)]
pub struct Settings {
    /// Whether they may edit at all.
    pub allows_edits: bool,
    /// The longest side of the box around one edit.
    pub max_edit_size: i32,
    /// How many edits each may make in a second.
    pub max_edits_per_second: u32,
    /// How many bytes of bulk data each is sent in a second.
    pub max_bytes_per_second: f64,
    /// Whether they are given the seed and the recipe.
    pub shares_seed: bool,
    /// How far from its anchor a client may edit, visits land, and sees a world whose seed is not shared.
    pub view_distance: u16,
    /// How far the distant terrain of a client reaches, if the server has to build that.
    pub far_distance: u32,
    /// How far around each anchor cells are kept in memory, for what moves by itself.
    pub simulation_distance: f64,
}

/// An edit that a client asks for, and that is within the server's limits.
pub struct Request {
    /// Who asks.
    pub peer: PeerId,
    /// What for.
    pub edit: Edit,
    /// What a game may judge it by.
    pub summary: Summary,
    sequence: u32,
}

/// One connected client.
#[derive(Default)]
struct Connection {
    admission: Admission,
    /// The nonce of a hello that has not been answered, and whether that client can generate.
    hello: Option<(u32, bool)>,
    /// `None` until it has said hello.
    peer: Option<Peer>,
    is_refused: bool,
    /// Where the game says that it is, in cells.
    anchor: Option<DVec3>,
}

/// The server's side of the protocol.
pub struct Server {
    /// The server's settings, which may be changed at any time.
    pub settings: Settings,
    connections: BTreeMap<PeerId, Connection>,
    /// `None` while there is no client.
    shared: Option<SharedWorld>,
    next_send: Duration,
    outbox: Vec<(PeerId, Vec<u8>)>,
    refusals: Vec<(PeerId, String)>,
}

impl Server {
    /// Returns a server with no clients.
    pub fn new(settings: Settings) -> Self {
        Self {
            settings,
            connections: BTreeMap::new(),
            shared: None,
            next_send: Duration::ZERO,
            outbox: Vec::new(),
            refusals: Vec::new(),
        }
    }

    /// Takes a packet from a client. One that breaks the protocol has that client refused from then on.
    pub fn receive(&mut self, id: PeerId, bytes: &[u8], now: Duration) {
        let connection = self.connections.entry(id).or_default();
        if connection.is_refused {
            return;
        }
        match connection.receive(bytes, &self.settings, now) {
            Ok(true) => {}
            Ok(false) => self.outbox.push((id, wire::encode(&Packet::Restart))),
            Err(fault) => self.refuse_peer(id, format!("the client {fault}")),
        }
    }

    fn refuse_peer(&mut self, id: PeerId, reason: String) {
        self.connections.insert(id, Connection { is_refused: true, ..Connection::default() });
        self.outbox.push((id, wire::encode(&Packet::Refuse(&reason))));
        self.refusals.push((id, reason));
    }

    /// Forgets the clients that are no longer connected.
    pub fn retain_peers(&mut self, is_connected: impl Fn(PeerId) -> bool) {
        self.connections.retain(|&id, _| is_connected(id));
        self.outbox.retain(|&(id, _)| is_connected(id));
    }

    /// Sets where a client is, in cells. With `None`, it is where it says.
    pub fn set_anchor(&mut self, id: PeerId, position: Option<DVec3>) {
        self.connections.entry(id).or_default().anchor = position.filter(|it| it.is_finite());
    }

    /// Returns how many clients have been given the world.
    pub fn peer_count(&self) -> usize {
        self.connections.values().filter(|it| it.peer.is_some()).count()
    }

    /// Returns the next request that is within the limits. Before the next call, make its edit or [refuse](Self::refuse) it.
    pub fn next_request(&mut self, map: &Map) -> Option<Request> {
        self.shared.as_ref().filter(|it| it.is_of(map, &self.settings))?;
        self.connections.iter_mut().find_map(|(&id, connection)| {
            connection.peer.as_mut()?.next_request(id, connection.anchor, map, &self.settings)
        })
    }

    /// Tells a client that a request was not made.
    pub fn refuse(&mut self, request: &Request) {
        let peer = self.connections.get_mut(&request.peer).and_then(|it| it.peer.as_mut());
        peer.into_iter().for_each(|peer| peer.refuse(request.sequence));
    }

    /// Sends each client what it is due of the world and its debris.
    pub fn update<M: Staged>(&mut self, world: &mut World<M>, pieces: &[Piece], now: Duration) {
        let is_outdated =
            self.shared.as_ref().is_some_and(|it| !it.is_of(world.map(), &self.settings));
        for (&id, connection) in &mut self.connections {
            if connection.peer.take_if(|peer| is_outdated || peer.has_stalled(now)).is_some() {
                self.outbox.push((id, wire::encode(&Packet::Restart)));
            }
        }
        let is_unused = self.connections.values().all(|it| it.peer.is_none() && it.hello.is_none());
        if (is_outdated || is_unused) && self.shared.take().is_some() {
            world.map_mut().keep_journal(false);
        }
        self.welcome(world, now);
        let max_radius = f64::from(self.settings.view_distance);
        let anchors =
            self.connections.values().filter_map(|it| it.peer.as_ref()?.viewer(it.anchor));
        let anchors = anchors.map(|it| RemoteViewer { radius: it.radius.min(max_radius), ..it });
        world.set_remote_viewers(&Vec::from_iter(anchors), self.settings.simulation_distance);
        let Some(shared) = &mut self.shared else { return };
        shared.follow(world.map_mut());

        let peers = self.connections.iter_mut();
        let mut peers =
            Vec::from_iter(peers.filter_map(|(&id, it)| Some((id, it.peer.as_mut()?, it.anchor))));
        let has_news = shared.has_unsent() || peers.iter().any(|(_, peer, _)| peer.has_answers());
        if has_news && now >= self.next_send {
            self.next_send = now + SEND_INTERVAL;
            let changes = shared.take_changes(world.map_mut());
            peers.iter_mut().for_each(|(_, peer, anchor)| peer.send_changes(&changes, *anchor));
        }
        while let Some(batch) = shared.collect() {
            let owner = peers.iter_mut().find(|(_, peer, _)| peer.fetches.has_issued(&batch));
            owner
                .into_iter()
                .zip([batch])
                .for_each(|((_, peer, _), batch)| peer.fetches.accept(batch));
        }
        for (id, peer, anchor) in peers {
            peer.update(shared, world, (anchor, &self.settings), pieces, now);
            self.outbox.extend(peer.take_packets().into_iter().map(|packet| (id, packet)));
        }
        world.scheduler().wake();
    }

    /// Answers each hello.
    fn welcome<M: Staged>(&mut self, world: &mut World<M>, now: Duration) {
        let hellos = self.connections.iter_mut().filter_map(|(&id, it)| {
            Some((id, it.hello.take_if(|_| it.admission.allows_welcome(now))?))
        });
        for (id, (nonce, can_generate)) in Vec::from_iter(hellos) {
            let shared =
                self.shared.take().map_or_else(|| SharedWorld::new(world, &self.settings), Ok);
            let definition = shared.and_then(|it| {
                self.shared.insert(it).definition(world.map(), can_generate, &self.settings)
            });
            match definition {
                Ok(definition) => {
                    self.connections.entry(id).or_default().peer =
                        Some(Peer::new(nonce, definition, now));
                }
                Err(reason) => {
                    self.refuse_peer(id, format!("the server cannot share its world: {reason}"))
                }
            }
        }
    }

    /// Returns the packets to send, each with the client that it is for.
    pub fn take_packets(&mut self) -> Vec<(PeerId, Vec<u8>)> {
        std::mem::take(&mut self.outbox)
    }

    /// Returns the clients that have been refused since the last call, each with the reason.
    pub fn take_refusals(&mut self) -> Vec<(PeerId, String)> {
        std::mem::take(&mut self.refusals)
    }
}

impl Connection {
    /// Takes a packet, and returns whether the server knows the client that has sent it.
    fn receive(&mut self, bytes: &[u8], settings: &Settings, now: Duration) -> Result<bool, Fault> {
        self.admission.count_packet(bytes.len(), now)?;
        match (Packet::decode(bytes)?, &mut self.peer) {
            (Packet::Hello { version, .. }, _) if version != VERSION => {
                return Err(Fault::Version(version));
            }
            (Packet::Hello { nonce, .. }, Some(peer)) if peer.nonce == nonce => {}
            (Packet::Hello { nonce, can_generate, .. }, _) => {
                self.peer = None;
                self.hello = Some((nonce, can_generate));
            }
            (Packet::Leave, _) => {
                self.peer = None;
                self.hello = None;
            }
            (packet, Some(peer)) => {
                peer.receive((&packet, bytes.len()), &mut self.admission, settings, now)?
            }
            (_, None) => return Ok(false),
        }
        Ok(true)
    }
}

/// Returns how many cells lie between a point and a chunk, along x or z.
fn gap(point: DVec3, chunk: IVec3) -> f64 {
    let cells = quarry_voxel::CellBox::of_chunk(chunk);
    (point.clamp(cells.min.as_dvec3(), cells.max.as_dvec3()) - point)
        .with_y(0.0)
        .abs()
        .max_element()
}
