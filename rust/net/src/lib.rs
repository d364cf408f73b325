//! The multiplayer protocol, which `docs/protocol.md` specifies.
//!
//! A [`Server`] shares one world with any number of [`Client`]s. Each takes the packets that have arrived, is updated
//! once a frame with its world and the time, and gives the packets to send. Those must arrive whole and in order.
//! This crate opens no socket and reads no clock, so a test can be a whole network.

mod bucket;
mod client;
mod debris;
mod definition;
mod link;
mod message;
mod patch;
mod request;
mod server;
mod wire;

pub use client::{Client, ClientEvent, EditError};
pub use debris::{Piece, PieceCells, Pose};
pub use request::Summary;
pub use server::{MAX_EDITS_PER_SECOND, PeerId, Request, Server, Settings};
pub use wire::Fault;

/// Decodes arbitrary bytes as each thing that crosses the wire, for fuzzing. Returns how many accepted them.
pub fn decode_anything(bytes: &[u8], generator: &quarry_terrain::Generator) -> usize {
    use message::{ToClient, ToServer};

    let blocks = quarry_voxel::BlockTable::of(generator.catalog());
    let ids = Vec::from_iter(0..=generator.catalog().types().len() as u16);
    let mut link = link::Link::new(message::MAX_REQUEST_BYTES);
    let packet = wire::Packet::decode(bytes).and_then(|it| link.receive(&it, bytes.len()));
    let is_request = |message| match message {
        ToServer::Edit { edit, .. } => edit.into_edit(&blocks, ids.len(), 64).is_some(),
        _ => true,
    };
    let is_update = |message| match message {
        ToClient::Delta { patch, .. } | ToClient::Chunk { patch, .. } => {
            patch.apply(&mut generator.chunk(glam::IVec3::ZERO), &ids, &blocks).is_ok()
        }
        ToClient::Welcome(welcome) => welcome.header().is_ok(),
        _ => true,
    };
    let requests = wire::messages(bytes).is_ok_and(|it| it.into_iter().all(is_request));
    let updates = wire::messages(bytes).is_ok_and(|it| it.into_iter().all(is_update));
    usize::from(packet.is_ok()) + usize::from(requests) + usize::from(updates)
}
