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
mod faulty_disk;
mod io_faults;
mod lod_rings;
mod memory;
mod moving;
mod panics;
mod player_files;
mod rig;
mod save_points;
mod saving;
mod session;
mod smooth;
mod streaming;
mod striking;
mod tunnelling;
mod upgrades;
mod working_copies;
