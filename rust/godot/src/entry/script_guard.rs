//! Refuses every method and property of `VoxelWorld` to script stages.
//!
//! The node stays borrowed while it waits for a chunk, so the script that is making that chunk would
//! wait for the node for ever. The binding's accessors borrow before any of our code runs, so the
//! check has to come between the engine and the binding. Arguments get their proper names on the same way.

use std::ffi::c_void;
use std::sync::OnceLock;

use godot::builtin::StringName;
use godot::sys::{
    self, GDExtensionCallError, GDExtensionClassInstancePtr as Instance,
    GDExtensionClassMethodInfo as Info, GodotFfi,
};

use super::help::KEYWORDS;
use super::lookup::{Library, Name, read};
use crate::api_error::ApiError;
use crate::{recipe, world};

pub static ENGINE_REGISTER: OnceLock<unsafe extern "C" fn(Library, Name, *const Info)> =
    OnceLock::new();

/// The binding's own way into a method. It lives as long as the library, which is never unloaded.
struct Method {
    name: String,
    data: *mut c_void,
    call: sys::GDExtensionClassMethodCall,
    pointer_call: sys::GDExtensionClassMethodPtrCall,
}

impl Method {
    /// A refused call leaves the empty result that the engine has prepared.
    fn is_allowed(&self) -> bool {
        if recipe::is_in_script() {
            let advice = "a script stage cannot use a world. Use the chunk that it is given";
            recipe::refuse(format!("{}.{}", world::CLASS, self.name), ApiError::invalid(advice));
        }
        !recipe::is_in_script()
    }
}

pub unsafe extern "C" fn register(library: Library, class: Name, info: *const Info) {
    let Some(engine) = ENGINE_REGISTER.get() else { return };
    // SAFETY: the pointers are the binding's, and the engine copies the description.
    unsafe {
        let mut info = *info;
        let (keywords, mut arguments) = (KEYWORDS.map(StringName::from), Vec::new());
        if read(class) == world::CLASS {
            arguments
                .extend((0..info.argument_count as usize).map(|at| *info.arguments_info.add(at)));
            for argument in &mut arguments {
                let keyword = keywords.iter().find(|it| read(argument.name) == format!("{it}_"));
                argument.name = keyword.map_or(argument.name, |it| it.sys().cast_mut().cast());
            }
            info.arguments_info = arguments.as_mut_ptr();
            let method = Method {
                name: read(info.name),
                data: info.method_userdata,
                call: info.call_func,
                pointer_call: info.ptrcall_func,
            };
            info.method_userdata = Box::into_raw(Box::new(method)).cast();
            info.call_func = info.call_func.and(Some(call));
            info.ptrcall_func = info.ptrcall_func.and(Some(pointer_call));
        }
        engine(library, class, &info);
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
    // SAFETY: `method` is what `register` leaked, and the rest is passed on as it came.
    unsafe {
        let method = &*method.cast::<Method>();
        match method.call.filter(|_| method.is_allowed()) {
            Some(call) => call(method.data, instance, arguments, count, result, error),
            None => (*error).error = sys::GDEXTENSION_CALL_OK,
        }
    }
}

unsafe extern "C" fn pointer_call(
    method: *mut c_void,
    instance: Instance,
    arguments: *const sys::GDExtensionConstTypePtr,
    result: sys::GDExtensionTypePtr,
) {
    // SAFETY: as in `call`.
    unsafe {
        let method = &*method.cast::<Method>();
        if let Some(call) = method.pointer_call.filter(|_| method.is_allowed()) {
            call(method.data, instance, arguments, result);
        }
    }
}
