//! Guards the engine's calls into a `VoxelWorld`, before gdext touches the node.
//!
//! Other threads' calls pass the world's gate. Property accessors, notifications and property validation
//! also get its access lock, since gdext borrows the node for them. Other methods take the lock themselves.
//!
//! The same hook removes the underscore that gdext adds to arguments whose names are Rust keywords,
//! and installs [`walker_calls`].

use std::ffi::c_void;
use std::sync::OnceLock;

use godot::builtin::Variant;
use godot::obj::EngineEnum;
use godot::sys::{
    self, GDExtensionBool, GDExtensionCallError, GDExtensionClassCreationInfo4 as ClassInfo,
    GDExtensionClassInstancePtr as Instance, GDExtensionClassMethodInfo as MethodInfo,
    GDExtensionPropertyInfo as PropertyInfo,
};

use super::arguments::with_keyword_names;
use super::lookup::{Library, Name, id_of, read};
use super::walker_calls;
use crate::walker;
use crate::world::{self, VoxelWorld, access};

/// The engine's `NOTIFICATION_PREDELETE`, after which the node is taken apart.
const PREDELETE: i32 = 1;
/// The engine's `NOTIFICATION_PREDELETE_CLEANUP`: an object's last notification, sent once nothing
/// can cancel its freeing.
const LAST_NOTIFICATION: i32 = 3;

pub static ENGINE_REGISTER: OnceLock<unsafe extern "C" fn(Library, Name, *const MethodInfo)> =
    OnceLock::new();
/// The callbacks that gdext gave the class.
static NOTIFY: OnceLock<unsafe extern "C" fn(Instance, i32, GDExtensionBool)> = OnceLock::new();
static VALIDATE: OnceLock<unsafe extern "C" fn(Instance, *mut PropertyInfo) -> GDExtensionBool> =
    OnceLock::new();

/// gdext's original callbacks for a method. They live as long as the library, which is never unloaded.
struct Method {
    name: String,
    is_accessor: bool,
    returns_error: bool,
    data: *mut c_void,
    call: sys::GDExtensionClassMethodCall,
    pointer_call: sys::GDExtensionClassMethodPtrCall,
}

/// Returns the description of `VoxelWorld` with its callbacks guarded.
pub fn guard_class(info: ClassInfo) -> ClassInfo {
    info.notification_func.inspect(|&own| _ = NOTIFY.set(own));
    info.validate_property_func.inspect(|&own| _ = VALIDATE.set(own));
    ClassInfo { notification_func: Some(notify), validate_property_func: Some(validate), ..info }
}

pub unsafe extern "C" fn register_method(library: Library, class: Name, info: *const MethodInfo) {
    let Some(engine) = ENGINE_REGISTER.get() else { return };
    // SAFETY: the pointers are gdext's, or to locals that outlive the call, and the engine copies the description.
    unsafe {
        let is_static = (*info).method_flags & sys::GDEXTENSION_METHOD_FLAG_STATIC as u32 != 0;
        let info = match read(class).as_str() {
            walker::CLASS => walker_calls::shorten(*info),
            world::CLASS if !is_static => guard_method(*info),
            _ => *info,
        };
        with_keyword_names(info.arguments_info, info.argument_count as usize, |arguments| {
            engine(library, class, &MethodInfo { arguments_info: arguments.as_mut_ptr(), ..info });
        });
    }
}

/// Returns the description of one of `VoxelWorld`'s methods, with its entries guarded.
///
/// # Safety
/// The description's pointers must be live.
unsafe fn guard_method(mut info: MethodInfo) -> MethodInfo {
    // SAFETY: the caller's.
    unsafe {
        let name = read(info.name);
        let method = Method {
            is_accessor: matches!(
                (name.get(..4), info.argument_count),
                (Some("get_"), 0) | (Some("set_"), 1)
            ),
            returns_error: info.has_return_value != 0
                && read((*info.return_value_info).class_name) == "Error",
            name,
            data: info.method_userdata,
            call: info.call_func,
            pointer_call: info.ptrcall_func,
        };
        info.method_userdata = Box::into_raw(Box::new(method)).cast();
        info.call_func = info.call_func.and(Some(call));
        info.ptrcall_func = info.ptrcall_func.and(Some(pointer_call));
        info
    }
}

/// Runs a callback under the world's lock. If the call is refused, the engine's result stays empty.
///
/// # Safety
/// The instance must be a `VoxelWorld` that the engine is calling.
unsafe fn guarded<T>(instance: Instance, member: &str, callback: impl FnOnce() -> T) -> Option<T> {
    // SAFETY: the caller's.
    let id = unsafe { id_of::<VoxelWorld>(instance) };
    access::hold(id, callback).map_err(|error| world::report(member, error)).ok()
}

impl Method {
    /// Runs gdext's entry, unless the call is refused. Returns the error code, if that is to be the result.
    ///
    /// # Safety
    /// The instance must be a `VoxelWorld` that the engine is calling.
    unsafe fn run(&self, instance: Instance, entry: impl FnOnce()) -> Option<i64> {
        // SAFETY: the caller's.
        let id = unsafe { id_of::<VoxelWorld>(instance) };
        let call = || {
            if self.is_accessor {
                access::hold(id, entry)
            } else {
                entry();
                Ok(())
            }
        };
        let outcome =
            if godot::init::is_main_thread() { call() } else { access::admit(id, call).flatten() };
        let code = world::report(&self.name, outcome.err()?);
        self.returns_error.then(|| code.ord().into())
    }
}

unsafe extern "C" fn call(
    method: *mut c_void,
    instance: Instance,
    arguments: *const sys::GDExtensionConstVariantPtr,
    count: sys::GDExtensionInt,
    result: sys::GDExtensionVariantPtr,
    error: *mut GDExtensionCallError,
) {
    // SAFETY: `method` is what `register_method` leaked, and the rest is passed on as it came. The
    // result is a nil `Variant`, of which gdext's is a transparent wrapper.
    unsafe {
        let method = &*method.cast::<Method>();
        (*error).error = sys::GDEXTENSION_CALL_OK;
        let entry =
            || _ = method.call.map(|it| it(method.data, instance, arguments, count, result, error));
        if let Some(code) = method.run(instance, entry) {
            result.cast::<Variant>().write(Variant::from(code));
        }
    }
}

unsafe extern "C" fn pointer_call(
    method: *mut c_void,
    instance: Instance,
    arguments: *const sys::GDExtensionConstTypePtr,
    result: sys::GDExtensionTypePtr,
) {
    // SAFETY: as in `call`. The engine returns every enum in 64 bits.
    unsafe {
        let method = &*method.cast::<Method>();
        let entry =
            || _ = method.pointer_call.map(|it| it(method.data, instance, arguments, result));
        if let Some(code) = method.run(instance, entry) {
            result.cast::<i64>().write(code);
        }
    }
}

unsafe extern "C" fn notify(instance: Instance, what: i32, is_reversed: GDExtensionBool) {
    // SAFETY: the arguments are passed on as they came.
    unsafe {
        if what == LAST_NOTIFICATION {
            return access::close(id_of::<VoxelWorld>(instance));
        }
        guarded(instance, "notification", || {
            NOTIFY.get().map(|own| own(instance, what, is_reversed))
        });
        if what == PREDELETE {
            access::begin_closing(id_of::<VoxelWorld>(instance));
        }
    }
}

unsafe extern "C" fn validate(instance: Instance, property: *mut PropertyInfo) -> GDExtensionBool {
    // SAFETY: the arguments are passed on as they came.
    unsafe {
        let validate = || VALIDATE.get().map(|own| own(instance, property));
        guarded(instance, "get_property_list", validate).flatten().unwrap_or(0)
    }
}
