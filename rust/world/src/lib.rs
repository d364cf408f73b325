//! A streamed, editable world: which chunks are resident, the jobs that mesh them, their
//! colliders, distant terrain, collapse, the edits in flight, and the files that keep them. It is the only owner of terrain threads.
//!
//! This crate depends on `quarry-voxel`, `quarry-terrain` and `quarry-mesh`. It never sees Godot or
//! a real clock, and it can run with no threads, so that `cargo test` covers each scheduling rule.

mod audit;
mod bake;
mod bench;
mod collapse;
mod collision;
mod dirty;
mod edits;
mod excerpts;
mod faces;
mod far;
mod frame;
mod job;
mod mover;
mod opening;
mod pool;
mod queries;
mod rays;
mod region;
mod residency;
mod rings;
mod saving;
mod shared_chunk;
mod slots;
mod smoothing;
mod stats;
mod store;
mod style;
mod update;
mod world;

pub use bake::Bake;
pub use collapse::Debris;
pub use collision::{MAX_COLLISION_DISTANCE, Zone};
pub use edits::{MAX_BRUSH_CELLS, MAX_BULK_CELLS, TooLarge};
pub use excerpts::UnknownType;
pub use far::{MAX_FAR_DISTANCE, TileKey};
pub use frame::{Event, Frame};
pub use job::Staged;
pub use mover::{Contact, Hull, Loan, MAX_HULL_SIDE, Nearby, Replica, Walker};
pub use pool::live_workers;
pub use quarry_storage::{
    Base, Fault, Files, Header, Malformed, RegionData, StorageError, WorkingCopies, decode_anything,
};
pub use region::{Interest, MAX_AREA_CELLS, MAX_VIEW_DISTANCE};
pub use saving::Ticket;
pub use stats::Stats;
pub use store::Change;
pub use style::{Layer, Style};
pub use world::World;

fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
