//! What a server knows of one client: what it has, what it wants, and what is still to be sent to it.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use glam::{DVec3, IVec3};
use quarry_voxel::{CHUNK, chunk_of};
use quarry_world::{MAX_VIEW_DISTANCE, Map, RemoteViewer, Staged, World};
use rustc_hash::FxHashSet;

use super::admission::Admission;
use super::fetch::{Batch, Fetches};
use super::horizon::Horizon;
use super::sent_objects::SentObjects;
use super::shared::{ChunkChange, SharedWorld};
use super::{PeerId, Request, Settings, gap};
use crate::bucket::Bucket;
use crate::debris::Piece;
use crate::definition::SharedDefinition;
use crate::link::{ACK_BYTES, Link, WINDOW_BYTES};
use crate::message::{MAX_LISTED, MAX_REQUEST_BYTES, ToClient, ToServer};
use crate::request::{Summary, WireEdit};
use crate::wire::{self, Fault, List, MAX_MESSAGES, Packet};

/// The most bytes of deltas in one packet. Any other change is sent as bulk data.
const MAX_DELTA_BYTES: usize = 12 << 10;
/// Up to this many stale chunks are named in the packet of deltas, which saves sending another.
const FEW_STALE: usize = 128;
/// With this many bytes in flight, a client gets nothing but answers.
const CONGESTED_BYTES: usize = WINDOW_BYTES * 3 / 2;
/// A client that acknowledges nothing for this long is forgotten.
const MAX_STALL: Duration = Duration::from_secs(30);
/// A client's view reaches this many cells further than it says.
const VIEW_MARGIN: f64 = 4.0 * CHUNK as f64;
/// A client that has this many chunks is told that those out of its view are stale, so that they can be forgotten.
const MAX_HELD: usize = 1 << 17;

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    /// It is getting the definition.
    Welcomed,
    /// It has made its world.
    Ready,
    /// It is hearing which chunks are edited.
    Listing,
    Playing,
}

pub struct Peer {
    pub nonce: u32,
    pub fetches: Fetches,
    stage: Stage,
    definition: Arc<SharedDefinition>,
    link: Link,
    bandwidth: Bucket,
    /// When it last had next to nothing to acknowledge, or acknowledged something.
    responsive_at: Duration,
    /// The chunks that the bulk transfer has, if it has any.
    sending: Option<Batch>,
    /// Where it says that it is.
    reported: Option<RemoteViewer>,
    /// The chunks that it has as they were last sent, besides those that it generates.
    held: FxHashSet<IVec3>,
    /// The chunks that it has yet to hear are stale.
    stale: FxHashSet<IVec3>,
    requests: Requests,
    sent_objects: SentObjects,
    horizon: Horizon,
}

#[derive(Default)]
struct Requests {
    /// Each with its number. One that is past the client's rate has no edit.
    waiting: VecDeque<(u32, Option<WireEdit>)>,
    /// The numbers of the last that was received, that was made or refused, and that the client knows of.
    received: u32,
    handled: u32,
    answered: u32,
    refused: Vec<u32>,
}

impl Peer {
    pub fn new(nonce: u32, definition: Arc<SharedDefinition>, now: Duration) -> Self {
        let mut link = Link::new(MAX_REQUEST_BYTES);
        link.signal(&Packet::Accept { nonce });
        link.start_bulk(definition.welcome.clone());
        Self {
            nonce,
            fetches: Fetches::default(),
            stage: Stage::Welcomed,
            definition,
            link,
            bandwidth: Bucket::default(),
            responsive_at: now,
            sending: None,
            reported: None,
            held: FxHashSet::default(),
            stale: FxHashSet::default(),
            requests: Requests::default(),
            sent_objects: SentObjects::default(),
            horizon: Horizon::default(),
        }
    }

    /// Returns where it is and how far it sees, given where the game says that it is.
    pub fn viewer(&self, anchor: Option<DVec3>) -> Option<RemoteViewer> {
        let radius = self.reported.map_or(0.0, |it| it.radius);
        anchor.map(|center| RemoteViewer { center, radius }).or(self.reported)
    }

    pub fn has_stalled(&self, now: Duration) -> bool {
        now > self.responsive_at + MAX_STALL
    }

    pub fn take_packets(&mut self) -> Vec<Vec<u8>> {
        std::mem::take(&mut self.link.outbox)
    }

    /// Takes a packet, with its length.
    pub fn receive(
        &mut self,
        (packet, length): (&Packet, usize),
        admission: &mut Admission,
        settings: &Settings,
        now: Duration,
    ) -> Result<(), Fault> {
        let in_flight = self.link.in_flight();
        let bytes = self.link.receive(packet, length)?;
        if self.link.in_flight() < in_flight {
            self.responsive_at = now;
        }
        let messages = wire::messages(&bytes)?;
        admission.count_messages(messages.len(), bytes.len(), now)?;
        for message in messages {
            match (message, self.stage) {
                (ToServer::Ready, Stage::Welcomed) if !self.link.is_sending_bulk() => {
                    self.stage = Stage::Ready
                }
                (ToServer::Ready, _) | (_, Stage::Welcomed) => return Err(Fault::OutOfOrder),
                (ToServer::Anchor(anchor), _) => {
                    let viewer = anchor.map(|(cell, radius)| RemoteViewer {
                        center: IVec3::from(cell).as_dvec3() + 0.5,
                        radius: f64::from(radius).min(MAX_VIEW_DISTANCE),
                    });
                    let distance = match (self.reported, viewer) {
                        (Some(old), Some(new)) => old.center.distance(new.center),
                        (Some(_), None) => f64::MAX,
                        (None, _) => 0.0,
                    };
                    if admission.allows_move(distance, now) {
                        self.reported = viewer;
                    }
                }
                (ToServer::Want(chunks), _) => {
                    self.fetches.wanted = chunks.0.into_iter().rev().map(IVec3::from).collect();
                }
                (ToServer::WantTiles(tiles), _) => {
                    let world = self.definition.generator.bounds();
                    self.horizon.want(tiles.0.into_iter().filter_map(|it| it.key_in(world)), now);
                }
                (ToServer::Edit { sequence, edit }, _) => {
                    if Some(sequence) != self.requests.received.checked_add(1) {
                        return Err(Fault::OutOfOrder);
                    }
                    self.requests.received = sequence;
                    self.requests.waiting.push_back((
                        sequence,
                        admission.allows_edit(settings, now).then_some(edit),
                    ));
                }
            }
        }
        Ok(())
    }

    /// Returns its next request that is within the limits, and refuses those before it.
    pub fn next_request(
        &mut self,
        peer: PeerId,
        anchor: Option<DVec3>,
        map: &Map,
        settings: &Settings,
    ) -> Option<Request> {
        let type_count = map.generator().catalog().types().len() + 1;
        while let Some((sequence, edit)) = self.requests.waiting.pop_front() {
            self.requests.handled = sequence;
            let edit =
                edit.and_then(|it| it.into_edit(map.blocks(), type_count, settings.max_edit_size));
            let request = edit.and_then(|edit| {
                Some(Request { peer, summary: Summary::of(&edit)?, edit, sequence })
            });
            match request.filter(|it| is_in_reach(chunk_of(it.summary.cells.min), anchor, settings))
            {
                None => self.refuse(sequence),
                request => return request,
            }
        }
        None
    }

    pub fn refuse(&mut self, sequence: u32) {
        self.requests.refused.push(sequence);
    }

    pub fn has_answers(&self) -> bool {
        self.requests.answered < self.requests.handled
    }

    fn must_ask_for(&self, chunk: IVec3) -> bool {
        self.definition.asked_heights.contains(&chunk.y)
    }

    /// Sends the changes to the chunks that it has, together with the answers to its requests.
    pub fn send_changes(&mut self, changes: &[ChunkChange], anchor: Option<DVec3>) {
        let mut packet = DeltaPacket::default();
        let is_listed = matches!(self.stage, Stage::Listing | Stage::Playing);
        for change in changes.iter().filter(|_| is_listed) {
            self.horizon.note_change(change.at);
            let has_it = self.held.contains(&change.at)
                || change.was_unedited && !self.must_ask_for(change.at);
            if !self.fetches.note_change(change.at) && has_it {
                self.add_delta(change, anchor, &mut packet);
            }
        }
        if (1..=FEW_STALE).contains(&self.stale.len()) && self.link.in_flight() < CONGESTED_BYTES {
            packet.bytes.extend(self.take_stale());
        }
        // A client that heard its answer first would undo its own edit until the stale chunks came.
        while self.stage == Stage::Playing && self.has_answers() && self.send_stale() {}
        let refused = std::mem::take(&mut self.requests.refused);
        for numbers in refused.chunks(MAX_LISTED) {
            self.link.send(&wire::encode(&ToClient::Refused(List(numbers.into()))));
        }
        if self.has_answers() {
            self.requests.answered = self.requests.handled;
            packet.bytes.extend(wire::encode(&ToClient::Answered(self.requests.answered)));
        }
        self.link.send(&packet.bytes);
    }

    /// Adds the change of a chunk that it has to a packet, or else has it hear that the chunk is stale.
    fn add_delta(&mut self, change: &ChunkChange, anchor: Option<DVec3>, packet: &mut DeltaPacket) {
        let is_sent = sees(self.viewer(anchor), change.at)
            && self.link.in_flight() < CONGESTED_BYTES
            && packet.add(change);
        if is_sent {
            self.held.insert(change.at);
        } else {
            self.held.remove(&change.at);
            self.stale.insert(change.at);
        }
    }

    /// Names some stale chunks, and returns whether there were any and room for them.
    fn send_stale(&mut self) -> bool {
        let can_send = !self.stale.is_empty() && self.link.in_flight() < CONGESTED_BYTES;
        if can_send {
            let message = self.take_stale();
            self.link.send(&message);
        }
        can_send
    }

    /// Returns the message that names some of the stale chunks.
    fn take_stale(&mut self) -> Vec<u8> {
        let taken = self.stale.extract_if(|_| true).take(MAX_LISTED);
        let mut chunks = Vec::from_iter(taken.map(|at| at.to_array()));
        chunks.sort_unstable();
        wire::encode(&ToClient::Stale(List(chunks)))
    }

    /// Sends all that is not a change or an answer.
    pub fn update<M: Staged>(
        &mut self,
        shared: &mut SharedWorld,
        world: &mut World<M>,
        (anchor, settings): (Option<DVec3>, &Settings),
        pieces: &[Piece],
        now: Duration,
    ) {
        if self.link.in_flight() < 2 * ACK_BYTES {
            self.responsive_at = now;
        }
        if self.stage == Stage::Ready {
            self.stale =
                shared.edited().iter().copied().filter(|&at| !self.must_ask_for(at)).collect();
            self.stage = Stage::Listing;
        }
        if self.held.len() > MAX_HELD {
            self.forget_unseen(anchor);
        }
        while self.link.in_flight() < WINDOW_BYTES && self.send_stale() {}
        if self.stage == Stage::Listing && self.stale.is_empty() {
            self.link.send(&wire::encode(&ToClient::Listed));
            self.stage = Stage::Playing;
        }
        self.dispatch(shared, world.map_mut(), anchor, settings);
        while self.link.pump(|bytes| self.bandwidth.take(bytes, settings.max_bytes_per_second, now))
        {
            self.finish_transfer(shared, world.map_mut(), anchor);
            let Some(bytes) = self.next_transfer(shared, world, anchor, pieces, now) else { break };
            self.link.start_bulk(bytes);
        }
        if self.link.in_flight() < CONGESTED_BYTES {
            self.link.send(&self.sent_objects.next_poses(pieces, now));
        }
    }

    /// Has it hear that the chunks it had to ask for are stale, if it no longer sees them.
    fn forget_unseen(&mut self, anchor: Option<DVec3>) {
        let unseen = |at: &&IVec3| self.must_ask_for(**at) && !sees(self.viewer(anchor), **at);
        for at in Vec::from_iter(self.held.iter().filter(unseen).copied()) {
            self.held.remove(&at);
            self.stale.insert(at);
        }
    }

    fn dispatch(
        &mut self,
        shared: &mut SharedWorld,
        map: &mut Map,
        anchor: Option<DVec3>,
        settings: &Settings,
    ) {
        let world = map.bounds().chunks();
        let is_due = |at: IVec3, shared: &SharedWorld| {
            world.contains(at)
                && !self.held.contains(&at)
                && (self.definition.asked_heights.contains(&at.y) || shared.edited().contains(&at))
                && (settings.shares_seed || is_in_reach(at, anchor, settings))
        };
        self.fetches.dispatch(is_due, &self.definition.generator, shared, map);
    }

    /// Counts the chunks of the transfer that has just ended as the client's, and sends what they have missed meanwhile.
    fn finish_transfer(&mut self, shared: &SharedWorld, map: &mut Map, anchor: Option<DVec3>) {
        self.sent_objects.finish_transfer();
        let Some(batch) = self.sending.take() else { return };
        let mut packet = DeltaPacket::default();
        for (at, outdated) in self.fetches.finish(batch) {
            self.held.insert(at);
            self.stale.remove(&at);
            if let Some(before) = outdated {
                let after = shared.as_sent(at).unwrap_or_else(|| map.chunk(at)).clone();
                self.add_delta(&ChunkChange::new(at, before, after), anchor, &mut packet);
            }
        }
        self.link.send(&packet.bytes);
    }

    /// Returns the compressed messages of the next bulk transfer, if anything is due.
    fn next_transfer<M: Staged>(
        &mut self,
        shared: &mut SharedWorld,
        world: &World<M>,
        anchor: Option<DVec3>,
        pieces: &[Piece],
        now: Duration,
    ) -> Option<Vec<u8>> {
        if self.stage != Stage::Playing {
            return None;
        }
        let viewer = self.viewer(anchor);
        let piece = self.sent_objects.next_piece(pieces, |chunk| sees(viewer, chunk));
        if let Some(messages) =
            piece.or_else(|| self.sent_objects.next_foliage(world.game_data().removed(), now))
        {
            return Some(wire::compress(&messages));
        }
        if let Some(batch) = self.fetches.next_to_send() {
            return Some(self.sending.insert(batch).take_bytes());
        }
        let reach = self.definition.tile_reach.filter(|_| shared.tile_quota > 0)?;
        self.horizon.limit(anchor, viewer.map(|it| it.center), reach);
        let message = self.horizon.next_tile(&mut shared.tiles, world.map(), now)?;
        shared.tile_quota -= 1;
        Some(wire::compress(&message))
    }
}

fn sees(viewer: Option<RemoteViewer>, chunk: IVec3) -> bool {
    viewer.is_some_and(|it| gap(it.center, chunk) <= it.radius + VIEW_MARGIN)
}

/// Returns whether a chunk is near enough to where the game says that a client is, if it does say.
fn is_in_reach(chunk: IVec3, anchor: Option<DVec3>, settings: &Settings) -> bool {
    // A coarse octant reaches up to half as far again as its view.
    anchor.is_none_or(|it| gap(it, chunk) <= 1.5 * f64::from(settings.view_distance) + VIEW_MARGIN)
}

/// The deltas that go in one packet.
#[derive(Default)]
struct DeltaPacket {
    bytes: Vec<u8>,
    count: usize,
}

impl DeltaPacket {
    /// Adds a delta, and returns whether there was room for it.
    fn add(&mut self, change: &ChunkChange) -> bool {
        let fits = self.count < MAX_MESSAGES / 2
            && self.bytes.len() + change.message().len() <= MAX_DELTA_BYTES;
        if fits {
            self.bytes.extend(change.message());
        }
        // A change that did not fit counts too, so that a huge edit is not encoded in vain.
        self.count += if fits { 1 } else { MAX_MESSAGES / 16 };
        fits
    }
}
