//! Fitting the library to the device that it runs on.

use std::sync::LazyLock;

use godot::classes::Os;
use godot::prelude::*;

/// Gives an Android process a temporary folder. Before Android 13 it has none that it may write, and both
/// SQLite and the standard library look for one in `TMPDIR`.
pub fn set_up_temporary_folder() {
    let os = Os::singleton();
    if os.has_feature("android") && !os.has_environment("TMPDIR") {
        os.set_environment("TMPDIR", &os.get_temp_dir());
    }
}

/// How many bytes a world's cells and meshes may take, if the device says how much memory it has.
pub static MEMORY_CEILING: LazyLock<Option<u64>> = LazyLock::new(|| {
    let os = Os::singleton();
    let physical = os.get_memory_info().get("physical")?.try_to::<i64>().ok()?;
    // A phone ends a game long before that has all its memory.
    let quarters = if os.has_feature("mobile") { 1 } else { 3 };
    (physical > 0).then_some(physical as u64 / 4 * quarters)
});
