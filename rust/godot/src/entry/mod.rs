//! Where Godot enters the library, and the hooks for what gdext cannot express.
//!
//! The hooks rely on which interface functions gdext calls, so its version is pinned. If one stops
//! matching, `tests/headless/hooks_test.gd` fails.
#![allow(unsafe_code)]

mod arguments;
mod classes;
mod help;
mod lookup;
mod walker_calls;
mod world_guard;

use godot::prelude::*;
use godot::sys;

struct Quarry;

#[gdextension]
unsafe impl ExtensionLibrary for Quarry {
    fn on_stage_init(stage: InitStage) {
        if stage == InitStage::Scene {
            crate::device::set_up_temporary_folder();
            crate::walker::VoxelWalker::register_velocity();
            quarry_jobs::set_wait_hook(crate::threads::serve_other_threads);
        }
    }
}

/// The `entry_symbol` of `quarry.gdextension`.
///
/// # Safety
/// Only Godot may call it, as it loads the library.
#[unsafe(no_mangle)]
unsafe extern "C" fn quarry_init(
    lookup: sys::GDExtensionInterfaceGetProcAddress,
    library: sys::GDExtensionClassLibraryPtr,
    initialization: *mut sys::GDExtensionInitialization,
) -> sys::GDExtensionBool {
    // SAFETY: these are the engine's own arguments, and the wrapped lookup answers like its own.
    unsafe { gdext_rust_init(lookup::wrap(lookup), library, initialization) }
}
