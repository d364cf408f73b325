//! The runtime's rules, tested with a made-up clock and screen.

mod adapting;
mod baking;
mod cells;
mod damage;
mod disk;
mod editing;
mod memory;
mod rig;
mod saving;
mod streaming;
