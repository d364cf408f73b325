//! Where grass, trees and rocks stand, as pure functions of a seed and the cells.
//!
//! 1. A [`Distribution`] gives each x and z some [`Candidates`]. They depend on no cell, so an edit moves none.
//! 2. [`Rules::place`] makes an [`Instance`] of each candidate on every surface there that suits it.
//! 3. A [`Batch`] writes instances as MultiMeshes take them, in the order in which distance thins them out.

mod batch;
mod cells;
mod distribution;
mod ground;
mod hash;
mod instance;
mod rules;

pub use batch::{Batch, ColumnInstances, FLOATS_PER_INSTANCE, Tint};
pub use cells::Cells;
pub use distribution::{Candidates, Distribution, MAX_PER_CELL};
pub use hash::hash_name;
pub use instance::{Instance, InstanceKey, Pose};
pub use rules::{LightOn, REACH, Rules, solid_bits};
