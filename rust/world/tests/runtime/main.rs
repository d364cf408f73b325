//! The runtime's rules, tested with a made-up clock and screen.

mod adapting;
mod cells;
mod editing;
mod rig;
mod streaming;
