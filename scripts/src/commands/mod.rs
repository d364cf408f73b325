//! One module for each command, or pair of them.

pub mod bench;
pub mod compare;
mod lint;
pub mod package;
pub mod play;
pub mod reference;
pub mod scripted;
mod shipping;
mod smoke;
pub mod soak;
pub mod test;
