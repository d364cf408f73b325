//! What the map tells every subsystem about a change.

use std::collections::BTreeSet;

use glam::IVec3;
use quarry_voxel::Change;

/// No mesh or collider depends on a cell that is further than this from its chunk.
const GEOMETRY_REACH: i32 = 2;

/// One change to the map.
pub struct ChangeSet {
    /// The map's revision after the change.
    pub revision: u64,
    pub cause: Cause,
    /// For an edit, what changed in each chunk. It is empty for a change to the whole map.
    pub change: Change,
}

/// Why the map changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The game edited some cells.
    Edit,
    /// A loose piece was taken out.
    Collapse,
    /// Liquids have flowed, and no block has changed.
    Flow,
    /// Liquids have met, and made blocks.
    Reaction,
    /// All cells are drawn and hit in another style.
    Style,
    /// All cells come from another generator or other files, and the edits stay.
    Source {
        /// Whether every cell is known to be as it was, as when a world gets its first file.
        keeps_cells: bool,
    },
    /// Another world has begun. Every pin on the old one's chunks is gone.
    NewWorld,
}

impl ChangeSet {
    pub(super) fn everywhere(revision: u64, cause: Cause) -> Self {
        Self { revision, cause, change: Change::default() }
    }

    /// Returns, in order, the chunks whose meshes or colliders an edit may have changed.
    pub fn affected_chunks(&self) -> Vec<IVec3> {
        let boxes =
            self.change.chunks.iter().map(|it| it.ground.union(it.cubes).grown(GEOMETRY_REACH));
        let chunks =
            BTreeSet::from_iter(boxes.flat_map(|it| it.chunks().iter()).map(<[i32; 3]>::from));
        chunks.into_iter().map(IVec3::from).collect()
    }

    /// Returns whether the change concerns the whole map, and not the chunks that it lists.
    pub fn is_global(&self) -> bool {
        !matches!(self.cause, Cause::Edit | Cause::Collapse | Cause::Flow | Cause::Reaction)
    }
}
