//! Gives arguments of methods and signals the names that are Rust keywords.

use std::sync::OnceLock;

use godot::builtin::StringName;
use godot::sys::{GDExtensionInt, GDExtensionPropertyInfo as Argument, GodotFfi};

use super::lookup::{Library, Name, read};

/// Argument names that are Rust keywords, so gdext spells them with an underscore.
pub const KEYWORDS: [&str; 2] = ["type", "box"];

pub static ENGINE_REGISTER_SIGNAL: OnceLock<
    unsafe extern "C" fn(Library, Name, Name, *const Argument, GDExtensionInt),
> = OnceLock::new();

/// Lends `register` a copy of some arguments, in which keywords have no underscore.
///
/// # Safety
/// `arguments` must point to `count` descriptions with live names.
pub unsafe fn with_keyword_names(
    arguments: *const Argument,
    count: usize,
    register: impl FnOnce(&mut [Argument]),
) {
    let keywords = KEYWORDS.map(StringName::from);
    let rename = |at| {
        // SAFETY: the caller vouches for the description and its name.
        let (argument, name) = unsafe { (*arguments.add(at), read((*arguments.add(at)).name)) };
        let keyword = keywords.iter().find(|keyword| **keyword == name.trim_matches('_'));
        Argument {
            name: keyword.map_or(argument.name, |it| it.sys().cast_mut().cast()),
            ..argument
        }
    };
    register(&mut Vec::from_iter((0..count).map(rename)));
}

pub unsafe extern "C" fn register_signal(
    library: Library,
    class: Name,
    signal: Name,
    arguments: *const Argument,
    count: GDExtensionInt,
) {
    let Some(engine) = ENGINE_REGISTER_SIGNAL.get() else { return };
    // SAFETY: the pointers are gdext's, or to locals that outlive the call, and the engine copies the description.
    unsafe {
        with_keyword_names(arguments, count as usize, |renamed| {
            engine(library, class, signal, renamed.as_ptr(), count);
        });
    }
}
