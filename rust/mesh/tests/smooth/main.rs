//! The smooth mesher, against the rules that any closed surface keeps and against a naive one.

mod blocks;
mod chunks;
mod cubes;
mod scene;
