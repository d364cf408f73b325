//! The GDExtension, and the only crate that knows Godot.
//!
//! It checks and converts values, and applies the events of `quarry-world`. Cells, meshes, scheduling and
//! flight are decided elsewhere. What needs the engine's bodies is here: guarding them, and debris.

mod anchor;
mod api_error;
mod catalog;
mod convert;
mod edit;
mod editor;
mod entry;
mod flock;
mod inspector;
mod model;
mod physics;
mod property;
mod recipe;
mod render;
mod rid;
mod signal;
mod space;
mod task;
mod threads;
mod volume;
mod walker;
mod world;
