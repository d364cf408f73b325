//! The world's rules, tested with a simulated clock and screen.

mod adapting;
mod bad_files;
mod baking;
mod cells;
mod collapsing;
mod colliding;
mod disk;
mod editing;
mod far_terrain;
mod lod_rings;
mod memory;
mod moving;
mod panics;
mod rig;
mod saving;
mod session;
mod smooth;
mod streaming;
mod striking;
mod tunnelling;
mod working_copies;
