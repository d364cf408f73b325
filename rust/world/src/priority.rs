//! The order in which a world's jobs run.

use quarry_jobs::Priority;

/// Work that the player is waiting for: remeshing edits, collapse checks, and cells for colliders.
pub const URGENT: usize = 0;
/// Loading and meshing chunks from near to far.
pub const STREAMING: usize = 1;
/// Building coarse octants, and downsampling a few edited columns of a far tile.
pub const COARSE: usize = 2;
/// Meshing far tiles.
pub const FAR_MESH: usize = 3;
/// Loading and downsampling far tiles.
pub const FAR_DATA: usize = 4;
/// Generating and storing a whole world.
pub const BAKE: usize = 5;

/// The priorities at those indices. A step's cost is counted in chunks.
pub const PRIORITIES: [Priority; 6] = [
    Priority { step_cost: 1, patience: None },
    // Endless digging must not halt streaming.
    Priority { step_cost: 1, patience: Some(4) },
    Priority { step_cost: 8, patience: Some(128) },
    Priority { step_cost: 16, patience: None },
    Priority { step_cost: 16, patience: None },
    // Nor must streaming or distant terrain halt a bake.
    Priority { step_cost: 256, patience: Some(1024) },
];
