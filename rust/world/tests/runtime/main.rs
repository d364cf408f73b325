//! The runtime's rules, tested with a made-up clock and screen.

mod adapting;
mod bad_files;
mod baking;
mod cells;
mod collapsing;
mod colliding;
mod disk;
mod distant;
mod drafting;
mod editing;
mod memory;
mod moving;
mod rig;
mod rings;
mod saving;
mod smooth;
mod streaming;
mod striking;
