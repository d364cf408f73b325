//! A short way from a script to the calls that it makes on a `VoxelWalker` on every tick.
//!
//! For each call gdext asks the engine, by name, whether the node has its class. That is a fifth of a crowd's time.
//! Properties are reached with variants, and a typed script's methods with pointers. Other calls go through gdext.

use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};

use godot::builtin::{Variant, Vector3};
use godot::private::{Storage, as_storage};
use godot::sys::{
    self, GDExtensionCallError, GDExtensionClassInstancePtr as Instance,
    GDExtensionClassMethodInfo as MethodInfo, GDExtensionConstVariantPtr as Argument,
    GDExtensionInt, GDExtensionVariantPtr,
};

use super::lookup::{id_of, read};
use crate::walker::{self, VoxelWalker};

/// Returns the description of one of the walker's methods, with its short way if it has one.
///
/// # Safety
/// The description must have a live name.
pub unsafe fn shorten(info: MethodInfo) -> MethodInfo {
    // SAFETY: the caller's.
    match unsafe { read(info.name) }.as_str() {
        "get_velocity" => MethodInfo { call_func: Some(get), ..info },
        "set_velocity" => MethodInfo { call_func: Some(set), ..info },
        "move_and_slide" => MethodInfo { ptrcall_func: Some(move_and_slide), ..info },
        _ => info,
    }
}

/// Returns the outcome of a call with `count` arguments to a method that takes `expected`.
fn check_count(count: GDExtensionInt, expected: i32) -> GDExtensionCallError {
    let error = match count.cmp(&expected.into()) {
        std::cmp::Ordering::Less => sys::GDEXTENSION_CALL_ERROR_TOO_FEW_ARGUMENTS,
        std::cmp::Ordering::Equal => sys::GDEXTENSION_CALL_OK,
        std::cmp::Ordering::Greater => sys::GDEXTENSION_CALL_ERROR_TOO_MANY_ARGUMENTS,
    };
    GDExtensionCallError { error, argument: 0, expected }
}

unsafe extern "C" fn get(
    _: *mut c_void,
    instance: Instance,
    _: *const Argument,
    count: GDExtensionInt,
    result: GDExtensionVariantPtr,
    outcome: *mut GDExtensionCallError,
) {
    // SAFETY: the engine calls this on a walker. The result is a nil `Variant`, of which gdext's is a
    // transparent wrapper.
    unsafe {
        *outcome = check_count(count, 0);
        let velocity = walker::with_velocity(id_of::<VoxelWalker>(instance), |it| *it);
        result.cast::<Variant>().write(Variant::from(velocity));
    }
}

unsafe extern "C" fn set(
    _: *mut c_void,
    instance: Instance,
    arguments: *const Argument,
    count: GDExtensionInt,
    _: GDExtensionVariantPtr,
    outcome: *mut GDExtensionCallError,
) {
    // SAFETY: the engine calls this on a walker, with `count` live variants.
    unsafe {
        *outcome = check_count(count, 1);
        if count != 1 {
            return;
        }
        match (*arguments.read().cast::<Variant>()).try_to_relaxed::<Vector3>() {
            Ok(velocity) => {
                walker::with_velocity(id_of::<VoxelWalker>(instance), |it| *it = velocity)
            }
            Err(_) => {
                (*outcome).error = sys::GDEXTENSION_CALL_ERROR_INVALID_ARGUMENT;
                (*outcome).expected = sys::GDEXTENSION_VARIANT_TYPE_VECTOR3;
            }
        }
    }
}

unsafe extern "C" fn move_and_slide(
    _: *mut c_void,
    instance: Instance,
    _: *const sys::GDExtensionConstTypePtr,
    result: sys::GDExtensionTypePtr,
) {
    // SAFETY: the engine calls this on a walker, with room for a `bool`.
    unsafe {
        let base = as_storage::<VoxelWalker>(instance).base();
        // gdext's panic hook logs a panic.
        let has_collided =
            catch_unwind(AssertUnwindSafe(|| walker::move_node(base.__constructed_gd())));
        result.cast::<bool>().write(has_collided.unwrap_or(false));
    }
}
