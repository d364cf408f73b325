//! The GDExtension, and the only crate that knows Godot.
//!
//! It checks and converts values, and applies the events of `quarry-world`. Cells, meshes,
//! scheduling, collision and flocking are decided elsewhere.

mod anchor;
mod api_error;
mod brush;
mod catalog;
mod convert;
mod debris;
mod device;
mod edit;
mod editor;
mod entry;
mod flock;
mod foliage;
mod inspector;
mod model;
mod navigation;
mod node_watch;
mod optional;
mod physics;
mod prefab;
mod property;
mod recipe;
mod render;
mod rid;
mod signal;
mod space;
mod stored_value;
mod synchronizer;
mod task;
mod threads;
mod volume;
mod walker;
mod world;
