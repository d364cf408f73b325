//! Packets, and the bounds on all that is decoded from them.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{DeserializeOwned, Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

/// The protocol's version. Peers with different ones refuse each other.
pub const VERSION: u32 = 1;
/// No packet is longer than this.
pub const MAX_PACKET_BYTES: usize = 16 << 10;
/// The most messages in one packet, or in one bulk transfer.
pub const MAX_MESSAGES: usize = 512;
const ZSTD_LEVEL: i32 = 3;

/// What a peer has done that the protocol does not allow. The message follows the peer's name.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Fault {
    /// Its bytes do not decode.
    #[error("sent a message that is cut off or malformed")]
    Malformed,
    /// Its message is past a limit.
    #[error("sent a message that is too large")]
    TooLarge,
    /// Its message has a coordinate, a type or a count that cannot be.
    #[error("sent a value that is out of range")]
    OutOfRange,
    /// Its message is a repeat, or comes at the wrong time.
    #[error("sent a message out of order")]
    OutOfOrder,
    /// It has sent too much.
    #[error("sent too much at once")]
    Flood,
    /// It has another version of the protocol: which.
    #[error("has version {0} of Quarry's protocol, and the server has {VERSION}")]
    Version(u32),
}

/// What one send carries. The first two variants stay as they are in every version.
#[derive(Serialize, Deserialize)]
pub enum Packet<'a> {
    /// A client starts afresh. Any other packet that it sends follows the [`Self::Accept`] of this nonce.
    Hello {
        version: u32,
        nonce: u32,
        can_generate: bool,
    },
    /// The server will have no more to do with a client.
    Refuse(&'a str),
    Accept {
        nonce: u32,
    },
    /// The server has forgotten a client, which must say hello again.
    Restart,
    /// How many bytes of the next three kinds have been dealt with in all.
    Ack(u64),
    Messages(&'a [u8]),
    CompressedMessages(&'a [u8]),
    /// A part of the compressed messages of a bulk transfer.
    Part {
        is_last: bool,
        bytes: &'a [u8],
    },
    /// A client wants no more of the world, though it may stay connected.
    Leave,
}

impl<'a> Packet<'a> {
    pub fn decode(bytes: &'a [u8]) -> Result<Self, Fault> {
        if bytes.len() > MAX_PACKET_BYTES {
            return Err(Fault::TooLarge);
        }
        postcard::from_bytes(bytes).map_err(|_| Fault::Malformed)
    }
}

pub fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("every list has a known length")
}

/// Decodes messages that follow each other.
pub fn messages<T: DeserializeOwned>(mut bytes: &[u8]) -> Result<Vec<T>, Fault> {
    let mut messages = Vec::new();
    while !bytes.is_empty() {
        if messages.len() == MAX_MESSAGES {
            return Err(Fault::TooLarge);
        }
        let (message, rest) = postcard::take_from_bytes(bytes).map_err(|_| Fault::Malformed)?;
        messages.push(message);
        bytes = rest;
    }
    Ok(messages)
}

pub fn compress(bytes: &[u8]) -> Vec<u8> {
    zstd::bulk::compress(bytes, ZSTD_LEVEL).expect("the output has room")
}

/// Decompresses a frame, if it says that it holds no more than a limit.
pub fn decompress(bytes: &[u8], limit: usize) -> Result<Vec<u8>, Fault> {
    let size = zstd::zstd_safe::get_frame_content_size(bytes).ok().flatten();
    let size = size.ok_or(Fault::Malformed)?;
    if size > limit as u64 {
        return Err(Fault::TooLarge);
    }
    zstd::bulk::decompress(bytes, size as usize).map_err(|_| Fault::Malformed)
}

/// A list that decodes only if it has up to `MAX` items. One byte can otherwise become an item of many.
#[derive(Clone, Serialize)]
pub struct List<T, const MAX: usize>(pub Vec<T>);

impl<T, const MAX: usize> Default for List<T, MAX> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T, const MAX: usize> FromIterator<T> for List<T, MAX> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self(items.into_iter().collect())
    }
}

impl<'de, T: Deserialize<'de>, const MAX: usize> Deserialize<'de> for List<T, MAX> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(ListVisitor(PhantomData))
    }
}

struct ListVisitor<T, const MAX: usize>(PhantomData<T>);

impl<'de, T: Deserialize<'de>, const MAX: usize> Visitor<'de> for ListVisitor<T, MAX> {
    type Value = List<T, MAX>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "up to {MAX} items")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        let mut list = Vec::new();
        while let Some(item) = items.next_element()? {
            if list.len() == MAX {
                return Err(A::Error::invalid_length(MAX + 1, &self));
            }
            list.push(item);
        }
        Ok(List(list))
    }
}
