//! Whole networks of real worlds, with no engine, socket, thread or clock.

mod consistency;
mod hostile;
mod joining;
mod pacing;
mod prediction;
mod recordings;
mod rig;
