//! One end of a connection: urgent messages go at once, and bulk ones in parts as the other end keeps up.
//!
//! A reliable transport has one queue for all that it carries. So the bytes in flight are kept few enough that an
//! urgent message, or one of the game's own, never waits behind them.

use std::sync::Arc;

use crate::wire::{self, Fault, MAX_PACKET_BYTES, Packet};

/// No part of a bulk transfer is sent that would put more than this in flight.
pub const WINDOW_BYTES: usize = 32 << 10;
pub const PART_BYTES: usize = 8 << 10;
/// The most bytes of urgent messages in one packet.
pub const MAX_URGENT_BYTES: usize = MAX_PACKET_BYTES - 16;
/// Bytes are acknowledged once this many have not been.
pub const ACK_BYTES: usize = 4 << 10;
/// Fewer bytes than this are not worth compressing.
const MIN_COMPRESSED_BYTES: usize = 96;

#[derive(Default)]
pub struct Link {
    /// The most bytes in a bulk transfer from the other end, compressed or not.
    pub max_bulk_bytes: usize,
    /// The packets to send.
    pub outbox: Vec<Vec<u8>>,
    sent: u64,
    acknowledged: u64,
    received: u64,
    reported: u64,
    /// The bulk transfer that is being sent, and how much of it has been.
    bulk: Arc<[u8]>,
    bulk_sent: usize,
    /// The parts so far of the one that is arriving.
    parts: Vec<u8>,
}

impl Link {
    pub fn new(max_bulk_bytes: usize) -> Self {
        Self { max_bulk_bytes, ..Self::default() }
    }

    /// Returns how many bytes have been sent and not acknowledged.
    pub fn in_flight(&self) -> usize {
        (self.sent - self.acknowledged) as usize
    }

    /// Sends a packet that is not acknowledged.
    pub fn signal(&mut self, packet: &Packet) {
        self.outbox.push(wire::encode(packet));
    }

    fn send_counted(&mut self, packet: &Packet) {
        let bytes = wire::encode(packet);
        self.sent += bytes.len() as u64;
        self.outbox.push(bytes);
    }

    /// Sends up to [`MAX_URGENT_BYTES`] of messages, if there are any, ahead of the rest of a bulk transfer.
    pub fn send(&mut self, messages: &[u8]) {
        let compressed = (messages.len() >= MIN_COMPRESSED_BYTES).then(|| wire::compress(messages));
        match compressed.filter(|it| it.len() < messages.len()) {
            Some(compressed) => self.send_counted(&Packet::CompressedMessages(&compressed)),
            None if messages.is_empty() => {}
            None => self.send_counted(&Packet::Messages(messages)),
        }
    }

    pub fn is_sending_bulk(&self) -> bool {
        !self.bulk.is_empty()
    }

    /// Starts a transfer of compressed messages. The last one must have ended.
    pub fn start_bulk(&mut self, compressed: impl Into<Arc<[u8]>>) {
        self.bulk = compressed.into();
        self.bulk_sent = 0;
    }

    /// Sends parts of the bulk transfer while the window has room and `may_send` allows their size. Returns whether none is left.
    pub fn pump(&mut self, mut may_send: impl FnMut(usize) -> bool) -> bool {
        let bulk = std::mem::take(&mut self.bulk);
        for bytes in bulk[self.bulk_sent.min(bulk.len())..].chunks(PART_BYTES) {
            if self.in_flight() + bytes.len() > WINDOW_BYTES || !may_send(bytes.len()) {
                self.bulk = bulk;
                return false;
            }
            self.bulk_sent += bytes.len();
            self.send_counted(&Packet::Part { is_last: self.bulk_sent == bulk.len(), bytes });
        }
        true
    }

    /// Takes a packet of some length, and returns the bytes of the messages that it completes.
    pub fn receive(&mut self, packet: &Packet, length: usize) -> Result<Vec<u8>, Fault> {
        let messages = match *packet {
            Packet::Ack(total) if (self.acknowledged..=self.sent).contains(&total) => {
                self.acknowledged = total;
                return Ok(Vec::new());
            }
            Packet::Messages(bytes) => bytes.into(),
            Packet::CompressedMessages(bytes) => wire::decompress(bytes, MAX_URGENT_BYTES)?,
            Packet::Part { bytes, .. } if self.parts.len() + bytes.len() > self.max_bulk_bytes => {
                return Err(Fault::TooLarge);
            }
            Packet::Part { is_last, bytes } => {
                self.parts.extend(bytes);
                let whole = is_last.then(|| std::mem::take(&mut self.parts));
                whole.map_or(Ok(Vec::new()), |it| wire::decompress(&it, self.max_bulk_bytes))?
            }
            _ => return Err(Fault::OutOfOrder),
        };
        self.received += length as u64;
        if self.received - self.reported >= ACK_BYTES as u64 {
            self.reported = self.received;
            self.signal(&Packet::Ack(self.received));
        }
        Ok(messages)
    }
}
