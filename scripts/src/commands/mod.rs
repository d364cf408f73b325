//! One module for each command, or pair of them.

pub mod bench;
pub mod compare;
mod importing;
mod lint;
pub mod play;
pub mod scripted;
pub mod soak;
pub mod test;
