//! Keeping a client's world in step with the server's.

use std::collections::VecDeque;
use std::time::Duration;

use glam::IVec3;
use quarry_storage::{Header, decode_tile, ids_by_name};
use quarry_voxel::{Cell, Change, Chunk, Edit, TypeId, cell_at};
use quarry_world::{KnownCells, Map, Staged, World};

use super::prediction::Prediction;
use super::wants::Wants;
use super::{ClientEvent, EditError};
use crate::bucket::Bucket;
use crate::debris::MAX_PIECE_CHUNKS;
use crate::definition::Welcome;
use crate::link::{Link, PART_BYTES, WINDOW_BYTES};
use crate::message::{Coordinate, MAX_REQUEST_BYTES, MAX_REQUESTS_PER_SECOND, ToClient, ToServer};
use crate::request::{self, Summary, WireEdit};
use crate::wire::{self, Fault, MAX_MESSAGES};

/// The most edits that wait for the server, and the most bytes of those that have not been sent.
const MAX_PENDING: usize = 4096;
const MAX_UNSENT_BYTES: usize = 4 * MAX_REQUEST_BYTES;
/// The anchor is reported when it has moved this many cells, and after this long in any case. That is how a
/// server that has forgotten the client finds out.
const ANCHOR_STEP: u32 = 8;
const ANCHOR_INTERVAL: Duration = Duration::from_secs(2);
/// A client that has waited this long for the chunks near it joins without them. The server may not give it those.
const MAX_JOINING_TIME: Duration = Duration::from_secs(5);
/// The server's id of a type that it lacks.
const NO_ID: TypeId = TypeId::MAX;

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    /// It is hearing which chunks are edited.
    Listing,
    /// It has waited for the nearest of those since this time.
    Fetching(Duration),
    Joined,
}

pub struct Replica {
    pub max_view: u16,
    pub tile_reach: Option<u32>,
    stage: Stage,
    /// The map's [`Map::source_changes`] when it began.
    source_changes: u64,
    /// By the server's id of a type, its id here, and the reverse.
    own_ids: Vec<TypeId>,
    server_ids: Vec<TypeId>,
    prediction: Prediction,
    wants: Wants,
    /// The encoded requests that have not been sent.
    unsent: VecDeque<Vec<u8>>,
    request_rate: Bucket,
    byte_rate: Bucket,
    /// The anchor that was last reported, and when.
    anchor: Option<(Option<(IVec3, u16)>, Duration)>,
}

impl Replica {
    /// Makes a new world wait for the server's cells, unless it generates others than the server expects.
    pub fn new<M: Staged>(
        welcome: &Welcome,
        header: &Header,
        world: &mut World<M>,
    ) -> Option<Self> {
        let generator = world.map().generator();
        let own_ids = ids_by_name(&header.types, generator.catalog());
        let mut server_ids = vec![NO_ID; generator.catalog().types().len() + 1];
        (0..=TypeId::MAX)
            .zip(&own_ids)
            .for_each(|(theirs, &own)| server_ids[usize::from(own)] = theirs);
        welcome.is_met_by(generator, |id| server_ids[usize::from(id)]).then_some(())?;
        let known = KnownCells::new(welcome.asked_heights.clone(), welcome.tile_reach.is_some());
        world.map_mut().await_cells(known);
        Some(Self {
            max_view: welcome.max_view,
            stage: Stage::Listing,
            tile_reach: welcome.tile_reach,
            source_changes: world.map().source_changes(),
            own_ids,
            server_ids,
            prediction: Prediction::default(),
            wants: Wants::default(),
            unsent: VecDeque::new(),
            request_rate: Bucket::default(),
            byte_rate: Bucket::default(),
            anchor: None,
        })
    }

    /// Returns whether a map is still the one that it began with, with the same types.
    pub fn is_of(&self, map: &Map) -> bool {
        self.source_changes == map.source_changes()
    }

    pub fn is_joined(&self) -> bool {
        self.stage == Stage::Joined
    }

    pub fn pending_edits(&self) -> usize {
        self.prediction.pending_count()
    }

    pub fn receive<M: Staged>(
        &mut self,
        message: ToClient,
        world: &mut World<M>,
        events: &mut Vec<ClientEvent>,
        now: Duration,
    ) -> Result<(), Fault> {
        let map = world.map_mut();
        let blocks = map.shared_blocks();
        let chunks = map.bounds().chunks();
        let chunk = |at: Coordinate| {
            Some(IVec3::from(at)).filter(|&it| chunks.contains(it)).ok_or(Fault::OutOfRange)
        };
        match message {
            ToClient::Stale(list) => {
                for at in list.0 {
                    self.wants.note_stale(chunk(at)?, self.stage != Stage::Listing, map, now);
                }
            }
            ToClient::Listed if self.stage == Stage::Listing => {
                map.finish_listing();
                self.stage = Stage::Fetching(now);
            }
            ToClient::Chunk { at, patch } => {
                let at = chunk(at)?;
                if !(patch.is_empty() && self.prediction.is_as_generated(at)) {
                    let is_in_map = self.prediction.is_as_generated(at);
                    let mut cells =
                        if is_in_map { map.chunk(at).clone() } else { map.generator().chunk(at) };
                    patch.apply(&mut cells, &self.own_ids, &blocks)?;
                    *self.prediction.confirmed(at, map) = cells;
                }
                self.wants.note_arrival(at, map);
            }
            ToClient::Delta { at, patch } => {
                patch.apply(self.prediction.confirmed(chunk(at)?, map), &self.own_ids, &blocks)?
            }
            ToClient::Answered(sequence) => {
                self.prediction.answer(sequence).then_some(()).ok_or(Fault::OutOfOrder)?
            }
            ToClient::Refused(numbers) => {
                for sequence in numbers.0 {
                    let edit = self.prediction.pending(sequence).ok_or(Fault::OutOfOrder)?;
                    events.extend(Summary::of(edit).map(ClientEvent::Refused));
                }
            }
            ToClient::Piece { id, pose, chunks: patches } => {
                let mut cut = Vec::new();
                for (at, patch) in patches.0 {
                    let mut cells = Chunk::filled(Cell::EMPTY);
                    patch.apply(&mut cells, &self.own_ids, &blocks)?;
                    // Smooth ground takes its shape from the chunks around it, which may be outside the world.
                    chunks
                        .grown(1)
                        .contains(at.into())
                        .then(|| cut.push((at.into(), cells)))
                        .ok_or(Fault::OutOfRange)?;
                }
                let is_near_first = |(at, _): &(IVec3, _)| {
                    at.chebyshev_distance(cut[0].0) as usize <= MAX_PIECE_CHUNKS
                };
                cut.iter().all(is_near_first).then_some(()).ok_or(Fault::OutOfRange)?;
                events.push(ClientEvent::Piece(id, pose, cut));
            }
            ToClient::Poses(poses) => {
                events.extend(poses.0.into_iter().map(|(id, pose)| ClientEvent::Moved(id, pose)))
            }
            ToClient::Foliage(change) => {
                world.foliage().follow(&change).then_some(()).ok_or(Fault::Malformed)?
            }
            ToClient::Tile { id, record } if map.has_remote_tiles() => {
                let key = id.key_in(map.bounds()).ok_or(Fault::OutOfRange)?;
                let tile = decode_tile(key, map.bounds(), &record, &self.own_ids);
                let tile = tile.map_err(|_| Fault::Malformed)?;
                if let Some(view) = world.view_mut() {
                    view.far_mut().receive_tile(key, tile);
                }
            }
            ToClient::Welcome(_) | ToClient::Listed | ToClient::Tile { .. } => {
                return Err(Fault::OutOfOrder);
            }
        }
        Ok(())
    }

    /// Writes what has been received to the world, and sends what the server should hear.
    pub fn update<M: Staged>(
        &mut self,
        world: &mut World<M>,
        link: &mut Link,
        events: &mut Vec<ClientEvent>,
        now: Duration,
    ) {
        let changes = self.prediction.reconcile(world, |at, map| self.wants.lacks(at, map));
        events.extend(changes.into_iter().map(ClientEvent::Changed));
        let anchor = self.next_anchor(world, now);
        let wanted =
            if self.stage == Stage::Listing { Vec::new() } else { self.wants.update(world, now) };
        link.send(&Vec::from_iter(anchor.iter().chain(&wanted).flat_map(wire::encode)));
        self.send_requests(link, now);
        if matches!(self.stage, Stage::Fetching(since) if self.wants.has_all_near || now > since + MAX_JOINING_TIME)
        {
            self.stage = Stage::Joined;
            events.push(ClientEvent::Joined);
        }
    }

    fn next_anchor<M: Staged>(&mut self, world: &World<M>, now: Duration) -> Option<ToServer> {
        let anchor = world.first_anchor().map(|(center, radius)| (cell_at(center), radius as u16));
        let is_close = |(old, new): ((IVec3, u16), (IVec3, u16))| {
            old.1 == new.1 && old.0.chebyshev_distance(new.0) < ANCHOR_STEP
        };
        let is_known = self.anchor.is_some_and(|(old, at)| {
            now < at + ANCHOR_INTERVAL && old.zip(anchor).map_or(old == anchor, is_close)
        });
        (!is_known).then(|| {
            self.anchor = Some((anchor, now));
            ToServer::Anchor(anchor.map(|(cell, radius)| (cell.into(), radius)))
        })
    }

    /// Sends requests in order: the small ones together, and each large one as a bulk transfer.
    fn send_requests(&mut self, link: &mut Link, now: Duration) {
        while link.pump(|_| true) && link.in_flight() < WINDOW_BYTES {
            let mut bytes = Vec::new();
            for _ in 0..MAX_MESSAGES {
                let may_send = |it: &mut Vec<u8>| {
                    (bytes.is_empty() || bytes.len() + it.len() <= PART_BYTES)
                        && self.request_rate.take(1, MAX_REQUESTS_PER_SECOND.into(), now)
                        && self.byte_rate.take(it.len(), MAX_REQUEST_BYTES as f64, now)
                };
                let Some(request) = self.unsent.pop_front_if(may_send) else { break };
                bytes.extend(request);
            }
            match bytes.len() {
                0 => return,
                1..=PART_BYTES => link.send(&bytes),
                _ => link.start_bulk(wire::compress(&bytes)),
            }
        }
    }

    pub fn edit<M: Staged>(
        &mut self,
        edit: Edit,
        world: &mut World<M>,
    ) -> Result<Change, EditError> {
        if self.pending_edits() >= MAX_PENDING
            || self.unsent.iter().map(Vec::len).sum::<usize>() > MAX_UNSENT_BYTES
        {
            return Err(EditError::Busy);
        }
        let edit = match edit {
            Edit::Paste(chunks) => request::flattened(&chunks).ok_or(EditError::TooLargeToSend)?,
            other => other,
        };
        let server_id = |id: TypeId| self.server_ids[usize::from(id)];
        let message = WireEdit::of(&edit, server_id).map(|edit| {
            wire::encode(&ToServer::Edit { sequence: self.prediction.next_sequence(), edit })
        });
        // Bytes that do not compress come out a little longer.
        let message = message
            .filter(|it| it.len() <= MAX_REQUEST_BYTES - PART_BYTES * 2)
            .ok_or(EditError::TooLargeToSend)?;
        let mut types = Summary::of(&edit).into_iter().flat_map(|it| it.types);
        if let Some(info) = types
            .find(|&id| server_id(id) == NO_ID)
            .and_then(|id| world.map().generator().catalog().get(id))
        {
            return Err(EditError::UnknownType(info.name.clone()));
        }
        let change = self.prediction.make(edit, world)?;
        self.unsent.push_back(message);
        Ok(change)
    }
}
