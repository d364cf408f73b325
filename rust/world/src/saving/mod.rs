//! Writing a world to its file: saves of its edits and game data, and bakes of all its ground.

mod bake;
mod game_data;
mod policy;
mod saver;

pub use bake::{Bake, BakeStage, Baker};
pub use game_data::{GameData, UserDataError};
pub use policy::{Due, SaveMode, SavePolicy, SaveSettings};
pub use saver::{SaveExtras, SaveOutcome, SaveTarget, SaveTicket, Saver};
