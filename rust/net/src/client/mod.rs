//! A client's connection: the handshake, and then a [`Replica`] of the server's world.

mod prediction;
mod replica;
mod wants;

use std::collections::VecDeque;
use std::time::Duration;

use glam::IVec3;
use quarry_storage::Header;
use quarry_voxel::{Change, Chunk, Edit, Style};
use quarry_world::{Staged, TooLarge, World};

use crate::debris::Pose;
use crate::definition::Welcome;
use crate::link::Link;
use crate::message::{MAX_DEFINITION_BYTES, MAX_TRANSFER_BYTES, ToClient, ToServer};
use crate::request::Summary;
use crate::wire::{self, Fault, Packet, VERSION};
use replica::Replica;

/// A hello that gets no answer is said again after this long, since the server's node may not have been there yet.
const HELLO_INTERVAL: Duration = Duration::from_secs(1);
/// A server that keeps to its window never has this many packets, or this many bytes, waiting here.
const MAX_INBOX_PACKETS: usize = 1 << 16;
const MAX_INBOX_BYTES: usize = 4 << 20;

/// What a client's owner must act on.
pub enum ClientEvent {
    /// Start the world that this describes, and then call [`Client::begin`], or else [`Client::decline`].
    Defined(Box<Header>, Style),
    /// The edits near the anchors have come, and the client may make its own.
    Joined,
    /// The client has given up, for this reason.
    Failed(String),
    /// The server has changed some cells.
    Changed(Change),
    /// The server has refused an edit, which is being undone.
    Refused(Summary),
    /// There is a new piece of debris: its id, its pose, and the chunks that it was cut from.
    Piece(u32, Pose, Vec<(IVec3, Chunk)>),
    /// A piece has moved, or with no pose gone.
    Moved(u32, Option<Pose>),
}

/// Why a client has not made an edit.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum EditError {
    /// It has no server's world.
    #[error("this client has not joined. Wait for the synchronizer's joined signal")]
    NotJoined,
    /// It is too far ahead of the server.
    #[error("too many edits are waiting for the server")]
    Busy,
    /// The edit places a type that the server lacks: its name.
    #[error("the server's catalog lacks the type \"{0}\"")]
    UnknownType(String),
    /// The edit does not fit in a request.
    #[error("the edit is too large to send. Make it on the server")]
    TooLargeToSend,
    /// The edit is past a limit of any world.
    #[error(transparent)]
    TooLarge(#[from] TooLarge),
}

enum State {
    /// It will say hello at this time, unless it is accepted first.
    Greeting(Duration),
    /// It waits for the definition.
    Accepted,
    /// It waits for its owner to make the world.
    Defined(Box<Welcome>, Box<Header>),
    Playing(Box<Replica>),
    Failed,
}

/// A client's side of the protocol, for one connection.
pub struct Client {
    state: State,
    nonce: u32,
    /// Whether it may get the recipe. If it has once made other cells than the server, it gets every chunk.
    can_generate: bool,
    link: Link,
    inbox: VecDeque<Vec<u8>>,
    inbox_bytes: usize,
    events: Vec<ClientEvent>,
}

impl Client {
    /// Returns a client that is about to say hello. No earlier client of the same connection may have had the same `nonce`, or one just below.
    pub fn new(nonce: u32) -> Self {
        Self {
            state: State::Greeting(Duration::ZERO),
            nonce,
            can_generate: true,
            link: Link::default(),
            inbox: VecDeque::new(),
            inbox_bytes: 0,
            events: Vec::new(),
        }
    }

    /// Takes a packet from the server.
    pub fn receive(&mut self, bytes: &[u8]) {
        if self.inbox.len() >= MAX_INBOX_PACKETS || self.inbox_bytes + bytes.len() > MAX_INBOX_BYTES
        {
            self.fail(format!("the server {}", Fault::Flood));
        } else if !matches!(self.state, State::Failed) {
            self.inbox_bytes += bytes.len();
            self.inbox.push_back(bytes.into());
        }
    }

    /// Deals with packets while it `has_time`, and with at least one. Then writes what they say to the world, and
    /// asks for what that lacks.
    pub fn update<M: Staged>(
        &mut self,
        world: &mut World<M>,
        now: Duration,
        has_time: &dyn Fn() -> bool,
    ) -> Vec<ClientEvent> {
        if matches!(&self.state, State::Playing(replica) if !replica.is_of(world.map())) {
            self.restart();
        }
        while !matches!(self.state, State::Defined(..))
            && let Some(bytes) = self.inbox.pop_front()
        {
            self.inbox_bytes -= bytes.len();
            if let Err(fault) = self.handle(&bytes, world, now) {
                self.fail(format!("the server {fault}"));
            }
            if !has_time() {
                break;
            }
        }
        match &mut self.state {
            State::Greeting(due) if now >= *due => {
                *due = now + HELLO_INTERVAL;
                self.link.signal(&Packet::Hello {
                    version: VERSION,
                    nonce: self.nonce,
                    can_generate: self.can_generate,
                });
            }
            State::Playing(replica) => replica.update(world, &mut self.link, &mut self.events, now),
            _ => {}
        }
        std::mem::take(&mut self.events)
    }

    fn handle<M: Staged>(
        &mut self,
        bytes: &[u8],
        world: &mut World<M>,
        now: Duration,
    ) -> Result<(), Fault> {
        match (Packet::decode(bytes)?, &self.state) {
            (Packet::Refuse(reason), _) => self.fail(reason.into()),
            (Packet::Accept { nonce }, State::Greeting(_)) if nonce == self.nonce => {
                self.link = Link::new(MAX_DEFINITION_BYTES);
                self.state = State::Accepted;
            }
            // Anything else was meant for an earlier nonce.
            (_, State::Greeting(_)) => {}
            (Packet::Restart, _) => self.restart(),
            (packet, _) => {
                for message in wire::messages(&self.link.receive(&packet, bytes.len())?)? {
                    match (message, &mut self.state) {
                        (ToClient::Welcome(welcome), State::Accepted) => self.define(welcome),
                        (message, State::Playing(replica)) => {
                            replica.receive(message, world, &mut self.events, now)?
                        }
                        _ => return Err(Fault::OutOfOrder),
                    }
                }
            }
        }
        Ok(())
    }

    fn define(&mut self, welcome: Box<Welcome>) {
        match welcome.header() {
            Ok(header) => {
                let style = if welcome.is_smooth { Style::Smooth } else { Style::Blocky };
                self.events.push(ClientEvent::Defined(header.clone().into(), style));
                self.state = State::Defined(welcome, header.into());
            }
            Err(error) => self.decline(&format!("its definition {error}")),
        }
    }

    /// Goes on with the world that [`ClientEvent::Defined`] asked for. Its catalog must have the header's types.
    pub fn begin<M: Staged>(&mut self, world: &mut World<M>) {
        let State::Defined(welcome, header) = &self.state else { return };
        match Replica::new(welcome, header, world) {
            Some(replica) => {
                self.state = State::Playing(replica.into());
                self.link.max_bulk_bytes = MAX_TRANSFER_BYTES;
                self.link.send(&wire::encode(&ToServer::Ready));
            }
            None => self.decline("its cells come out differently here"),
        }
    }

    /// Asks for every chunk instead, since the world cannot be generated. If it has asked so already, it fails.
    pub fn decline(&mut self, reason: &str) {
        match std::mem::take(&mut self.can_generate) {
            true => self.restart(),
            false => self.fail(format!("the server's world cannot be used: {reason}")),
        }
    }

    fn restart(&mut self) {
        self.nonce = self.nonce.wrapping_add(1);
        self.state = State::Greeting(Duration::ZERO);
    }

    fn fail(&mut self, reason: String) {
        if !matches!(std::mem::replace(&mut self.state, State::Failed), State::Failed) {
            self.events.push(ClientEvent::Failed(reason));
        }
        self.inbox.clear();
        self.inbox_bytes = 0;
    }

    fn replica(&self) -> Option<&Replica> {
        if let State::Playing(replica) = &self.state { Some(replica) } else { None }
    }

    /// Returns whether it has the server's world, and may edit that.
    pub fn is_joined(&self) -> bool {
        self.replica().is_some_and(Replica::is_joined)
    }

    /// Returns how many of its edits the server has not answered.
    pub fn pending_edits(&self) -> usize {
        self.replica().map_or(0, Replica::pending_edits)
    }

    /// Returns how many cells from its anchors the server lets it see.
    pub fn max_view(&self) -> f64 {
        self.replica().map_or(u16::MAX, |it| it.max_view).into()
    }

    /// Returns how many cells the server lets its distant terrain reach.
    pub fn max_far(&self) -> f64 {
        self.replica().and_then(|it| it.tile_reach).unwrap_or(u32::MAX).into()
    }

    /// Makes an edit at once, and asks the server for it.
    pub fn edit<M: Staged>(
        &mut self,
        edit: Edit,
        world: &mut World<M>,
    ) -> Result<Change, EditError> {
        match &mut self.state {
            State::Playing(replica) if replica.is_joined() && replica.is_of(world.map()) => {
                replica.edit(edit, world)
            }
            _ => Err(EditError::NotJoined),
        }
    }

    /// Ends the client, and returns the packet that tells the server so.
    pub fn leave(self) -> Vec<u8> {
        wire::encode(&Packet::Leave)
    }

    /// Returns the packets to send to the server.
    pub fn take_packets(&mut self) -> Vec<Vec<u8>> {
        std::mem::take(&mut self.link.outbox)
    }
}
