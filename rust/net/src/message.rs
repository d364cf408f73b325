//! The messages of each direction. Coordinates are of chunks unless they say otherwise, and type ids are the server's.

use glam::{IVec2, Vec3Swizzles};
use quarry_mesh::far::{COARSEST, FINEST, TileKey};
use quarry_storage::SectorChange;
use quarry_voxel::CellBox;
use serde::{Deserialize, Serialize};

use crate::debris::{MAX_PIECE_CHUNKS, Pose};
use crate::definition::Welcome;
use crate::patch::Patch;
use crate::request::WireEdit;
use crate::wire::List;

/// The most bytes of one request, which fit the largest value of cell data.
pub const MAX_REQUEST_BYTES: usize = 2 << 20;
/// The most bytes of a bulk transfer to a client that has the definition, which fit a chunk that is full of cell data.
pub const MAX_TRANSFER_BYTES: usize = 16 << 20;
/// The most bytes of a definition, with its height maps.
pub const MAX_DEFINITION_BYTES: usize = 256 << 20;
/// The most chunks that a client wants at once.
pub const MAX_WANTED: usize = 256;
/// The most far tiles that a client wants at once.
pub const MAX_WANTED_TILES: usize = 32;
/// The most items in any other list of a message.
pub const MAX_LISTED: usize = 512;
/// A client sends no more requests than this in a second.
pub const MAX_REQUESTS_PER_SECOND: u32 = 1000;

pub type Coordinate = [i32; 3];

/// A far tile's level, and its x and z among the tiles of that level.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct TileId(u8, [i32; 2]);

impl TileId {
    pub fn of(key: TileKey) -> Self {
        Self(key.level, key.at.into())
    }

    /// Returns the tile's key, if it is over a world.
    pub fn key_in(self, world: CellBox) -> Option<TileKey> {
        let level = Some(self.0).filter(|it| (FINEST..=COARSEST).contains(it))?;
        let [first, last] = [world.min, world.max - 1].map(|it| TileKey::over(it.xz(), level).at);
        let at = IVec2::from(self.1);
        (at.clamp(first, last) == at).then_some(TileKey { level, at })
    }
}

#[derive(Serialize, Deserialize)]
pub enum ToServer {
    /// The client has made the world that the welcome defined.
    Ready,
    /// The cell that it looks from, and how many cells it sees.
    Anchor(Option<(Coordinate, u16)>),
    /// The chunks that it lacks, most urgent first. These replace all that it wanted before.
    Want(List<Coordinate, MAX_WANTED>),
    /// Requests are numbered from 1.
    Edit { sequence: u32, edit: WireEdit },
    /// The far tiles that the client asks for.
    WantTiles(List<TileId, MAX_WANTED_TILES>),
}

#[derive(Serialize, Deserialize)]
pub enum ToClient {
    Welcome(Box<Welcome>),
    /// Chunks that are no longer as the client has them, or would generate them.
    Stale(List<Coordinate, MAX_LISTED>),
    /// Every chunk that was edited before the client came has been named as stale.
    Listed,
    /// How a chunk differs from what the client generates.
    Chunk {
        at: Coordinate,
        patch: Patch,
    },
    /// How a chunk has changed since the client last heard.
    Delta {
        at: Coordinate,
        patch: Patch,
    },
    /// The client's requests up to this number have been made or refused, and all their changes sent.
    Answered(u32),
    Refused(List<u32, MAX_LISTED>),
    /// A piece of debris, as the chunks that it was cut from with no other solid cell.
    Piece {
        id: u32,
        pose: Pose,
        chunks: List<(Coordinate, Patch), MAX_PIECE_CHUNKS>,
    },
    /// Pieces that have moved, or with no pose gone.
    Poses(List<(u32, Option<Pose>), MAX_LISTED>),
    /// How the foliage that has been removed from one sector has changed.
    Foliage(SectorChange),
    /// A far tile, as a world file holds it.
    Tile {
        id: TileId,
        record: Vec<u8>,
    },
}
