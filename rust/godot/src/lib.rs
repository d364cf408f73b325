//! The GDExtension, and the only crate that knows Godot.
//!
//! It checks and converts values, and applies the events of `quarry-world`. It decides nothing
//! about cells, meshes, scheduling or flight.

mod anchor;
mod catalog;
mod convert;
mod edit;
mod editor;
mod entry;
mod flock;
mod inspector;
mod model;
mod physics;
mod problem;
mod property;
mod recipe;
mod render;
mod rid;
mod signal;
mod space;
mod task;
mod volume;
mod walker;
mod world;
