//! Writing a world to its file: saves of its edits, and bakes of all its ground.

mod bake;
mod saver;

pub use bake::{Bake, BakeStage, Baker};
pub use saver::{SaveExtras, SaveOutcome, SaveTicket, Saver};
