//! Makes `VoxelStage` the base class of every class whose name starts with it.
//!
//! Godot lets one extension class inherit another, but the binding does not. So the stages are
//! written as plain resources, and their parent is changed on the way to the engine. The parent has
//! no state and no callbacks, so the engine never hands a stage to code written for another type.

use std::ffi::{CStr, c_char};
use std::mem::{transmute, zeroed};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use godot::builtin::StringName;
use godot::sys::{self, GodotFfi};

const PARENT: &str = "VoxelStage";
const REGISTER: &CStr = c"classdb_register_extension_class4";
const UNREGISTER: &CStr = c"classdb_unregister_extension_class";

type Name = sys::GDExtensionConstStringNamePtr;
type Library = sys::GDExtensionClassLibraryPtr;
type Info = sys::GDExtensionClassCreationInfo4;
type AnyFunction = unsafe extern "C" fn();
type Lookup = unsafe extern "C" fn(*const c_char) -> Option<AnyFunction>;
type Register = unsafe extern "C" fn(Library, Name, Name, *const Info);
type Unregister = unsafe extern "C" fn(Library, Name);

static ENGINE_LOOKUP: OnceLock<Lookup> = OnceLock::new();
static ENGINE_REGISTER: OnceLock<Register> = OnceLock::new();
static ENGINE_UNREGISTER: OnceLock<Unregister> = OnceLock::new();
/// Classes come and go in no fixed order, so the parent comes with the first and goes with the last.
static MEMBERS: AtomicUsize = AtomicUsize::new(0);

/// The engine's lookup of interface functions, with two of them swapped for ours.
pub fn wrap(engine: Option<Lookup>) -> Option<Lookup> {
    let engine = engine?;
    ENGINE_LOOKUP.get_or_init(|| engine);
    Some(lookup)
}

unsafe extern "C" fn lookup(name: *const c_char) -> Option<AnyFunction> {
    // SAFETY: the name is a C string, and each function is cast from or to the signature that the
    // engine's header gives it under that name.
    unsafe {
        let found = ENGINE_LOOKUP.get()?(name)?;
        Some(if CStr::from_ptr(name) == REGISTER {
            ENGINE_REGISTER.get_or_init(|| transmute::<AnyFunction, Register>(found));
            transmute::<Register, AnyFunction>(register)
        } else if CStr::from_ptr(name) == UNREGISTER {
            ENGINE_UNREGISTER.get_or_init(|| transmute::<AnyFunction, Unregister>(found));
            transmute::<Unregister, AnyFunction>(unregister)
        } else {
            found
        })
    }
}

unsafe extern "C" fn register(library: Library, class: Name, base: Name, info: *const Info) {
    let Some(engine) = ENGINE_REGISTER.get() else { return };
    // SAFETY: the pointers are the binding's, or to locals that outlive the calls. Zeroes are a
    // valid `Info`, with no callbacks, and an abstract class needs none.
    unsafe {
        let name = read(class);
        if !name.starts_with(PARENT) {
            return engine(library, class, base, info);
        }
        let parent = StringName::from(PARENT);
        if MEMBERS.fetch_add(1, Relaxed) == 0 {
            let stateless = Info { is_abstract: 1, is_exposed: 1, ..zeroed() };
            engine(library, parent.sys().cast(), base, &stateless);
        }
        if name != PARENT {
            engine(library, class, parent.sys().cast(), info);
        }
    }
}

unsafe extern "C" fn unregister(library: Library, class: Name) {
    let Some(engine) = ENGINE_UNREGISTER.get() else { return };
    // SAFETY: the pointers are the binding's, or to a local that outlives the call.
    unsafe {
        let name = read(class);
        if name != PARENT {
            engine(library, class);
        }
        if name.starts_with(PARENT) && MEMBERS.fetch_sub(1, Relaxed) == 1 {
            engine(library, StringName::from(PARENT).sys().cast());
        }
    }
}

/// # Safety
/// The pointer must be to a live `StringName`.
unsafe fn read(name: Name) -> String {
    // SAFETY: the binding's `StringName` is a transparent wrapper of the engine's.
    unsafe { &*name.cast::<StringName>() }.to_string()
}
