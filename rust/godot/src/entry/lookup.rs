//! Intercepts gdext's lookup of the engine's interface functions, to replace a few with our hooks.

use std::ffi::{CStr, c_char};
use std::mem::transmute_copy;
use std::sync::OnceLock;

use godot::builtin::StringName;
use godot::obj::{GodotClass, InstanceId};
use godot::private::{Storage, as_storage};
use godot::sys;

use super::{arguments, classes, help, world_guard};

pub type Name = sys::GDExtensionConstStringNamePtr;
pub type Library = sys::GDExtensionClassLibraryPtr;
type AnyFunction = unsafe extern "C" fn();
type Lookup = unsafe extern "C" fn(*const c_char) -> Option<AnyFunction>;

static ENGINE: OnceLock<Lookup> = OnceLock::new();

/// Returns the engine's lookup of interface functions, with our hooks swapped in.
pub fn wrap(engine: Option<Lookup>) -> Option<Lookup> {
    let engine = engine?;
    ENGINE.get_or_init(|| engine);
    Some(lookup)
}

unsafe extern "C" fn lookup(name: *const c_char) -> Option<AnyFunction> {
    // SAFETY: the name is a C string, and each slot has the signature that the engine's header gives
    // the function of that name.
    unsafe {
        let found = ENGINE.get()?(name)?;
        Some(match CStr::from_ptr(name).to_bytes() {
            b"classdb_register_extension_class4" => {
                swap(found, &classes::ENGINE_REGISTER, classes::register)
            }
            b"classdb_unregister_extension_class" => {
                swap(found, &classes::ENGINE_UNREGISTER, classes::unregister)
            }
            b"classdb_register_extension_class_method" => {
                swap(found, &world_guard::ENGINE_REGISTER, world_guard::register_method)
            }
            b"classdb_register_extension_class_signal" => {
                swap(found, &arguments::ENGINE_REGISTER_SIGNAL, arguments::register_signal)
            }
            b"editor_help_load_xml_from_utf8_chars_and_len" => {
                swap(found, &help::ENGINE_LOAD, help::load)
            }
            _ => found,
        })
    }
}

/// Keeps the engine's function in `slot`, and returns ours.
///
/// # Safety
/// `F` must be the function pointer type of `found`.
unsafe fn swap<F>(found: AnyFunction, slot: &OnceLock<F>, ours: F) -> AnyFunction {
    // SAFETY: all function pointers have one size.
    unsafe {
        slot.get_or_init(|| transmute_copy(&found));
        transmute_copy(&ours)
    }
}

/// # Safety
/// The instance must be a `T` that the engine is calling.
pub unsafe fn id_of<T: GodotClass>(instance: sys::GDExtensionClassInstancePtr) -> InstanceId {
    // SAFETY: such an instance is gdext's storage, which holds the engine's live object.
    let id = unsafe {
        let object = as_storage::<T>(instance).base().obj_sys();
        sys::interface_fn!(object_get_instance_id)(object)
    };
    InstanceId::from_i64(id as i64)
}

/// # Safety
/// The pointer must be to a live `StringName`.
pub unsafe fn read(name: Name) -> String {
    // SAFETY: the binding's `StringName` is a transparent wrapper of the engine's.
    unsafe { &*name.cast::<StringName>() }.to_string()
}
