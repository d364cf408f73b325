//! The pieces of debris that a server simulates, and its clients only show.

use std::sync::{Arc, OnceLock};

use glam::{DQuat, DVec3, IVec3};
use quarry_voxel::Chunk;
use serde::{Deserialize, Serialize};

use crate::message::Coordinate;
use crate::patch::Patch;
use crate::wire::List;

/// A piece that has more chunks than this is not sent.
pub const MAX_PIECE_CHUNKS: usize = 256;
/// The steps of a position in one cell.
const POSITION_STEPS: f64 = 256.0;

/// Where the centre of a piece is among the world's cells, and how the piece has turned.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pose {
    position: [i64; 3],
    rotation: [i16; 4],
}

impl Pose {
    /// Rounds a position and a rotation to what is sent.
    pub fn new(position: DVec3, rotation: DQuat) -> Self {
        Self {
            position: (position * POSITION_STEPS).round().as_i64vec3().into(),
            rotation: rotation.to_array().map(|it| (it * f64::from(i16::MAX)).round() as i16),
        }
    }

    /// Returns the position, in cells.
    pub fn position(&self) -> DVec3 {
        DVec3::from(self.position.map(|it| it as f64 / POSITION_STEPS))
    }

    /// Returns the rotation.
    pub fn rotation(&self) -> DQuat {
        let parts = glam::DVec4::from(self.rotation.map(f64::from));
        DQuat::from_vec4(parts.normalize_or(glam::DVec4::W))
    }
}

/// The chunks that a piece was cut from, with no other solid cell.
pub struct PieceCells {
    chunks: Vec<(IVec3, Chunk)>,
    patches: OnceLock<List<(Coordinate, Patch), MAX_PIECE_CHUNKS>>,
}

impl PieceCells {
    /// Takes the chunks, unless they are too many to send.
    pub fn new(chunks: Vec<(IVec3, Chunk)>) -> Option<Arc<Self>> {
        (chunks.len() <= MAX_PIECE_CHUNKS)
            .then(|| Arc::new(Self { chunks, patches: OnceLock::new() }))
    }

    pub(crate) fn patches(&self) -> List<(Coordinate, Patch), MAX_PIECE_CHUNKS> {
        let whole = |(at, cells): &(IVec3, Chunk)| (at.to_array(), Patch::whole(cells));
        self.patches.get_or_init(|| self.chunks.iter().map(whole).collect()).clone()
    }
}

/// One of a server's pieces, as it is now.
pub struct Piece {
    /// A number that no other piece has had.
    pub id: u32,
    /// What it is made of.
    pub cells: Arc<PieceCells>,
    /// Where it is.
    pub pose: Pose,
}
