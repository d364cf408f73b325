//! How many threads a node gets, and keeping the engine responsive to them.

use std::num::NonZero;
use std::sync::LazyLock;

use godot::classes::{PhysicsServer3D, RenderingServer};
use godot::prelude::*;

/// The maximum `thread_count`.
pub const MAX_THREADS: i64 = 256;

/// Returns how many threads a `thread_count` stands for. 0 is every core but some `spare` ones, and at least 1.
pub fn count(thread_count: i64, spare: usize) -> usize {
    static CORES: LazyLock<usize> =
        LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZero::get));
    NonZero::new(thread_count as usize).map_or(CORES.saturating_sub(spare).max(1), NonZero::get)
}

/// Runs the calls that other threads have queued on the engine's servers, if this is the main thread.
///
/// A getter such as `Texture2D.get_image()` waits for that. So the main thread calls this whenever it
/// waits for a thread that may be running a script stage, or each would wait for the other.
pub fn serve_other_threads() {
    if !godot::init::is_main_thread() {
        return;
    }
    RenderingServer::singleton().force_sync();
    // The physics server has no call for this, but runs its queue before it frees anything.
    let mut physics = PhysicsServer3D::singleton();
    let shape = physics.sphere_shape_create();
    physics.free_rid(shape);
}
