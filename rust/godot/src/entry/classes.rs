//! Changes classes as they are registered: it hides `QuarryInspector`, guards `VoxelWorld`, and makes
//! `VoxelStage` the base class of every class whose name starts with it.
//!
//! Godot lets one extension class inherit another, but gdext does not. So the stages are
//! written as plain resources, and their parent is changed on the way to the engine. The parent has
//! no state and no callbacks, so the engine never hands a stage to code written for another type.

use std::mem::zeroed;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use godot::builtin::StringName;
use godot::sys::{GDExtensionClassCreationInfo4 as Info, GodotFfi};

use super::lookup::{Library, Name, read};
use super::world_guard;
use crate::{inspector, world};

const PARENT: &str = "VoxelStage";

pub static ENGINE_REGISTER: OnceLock<unsafe extern "C" fn(Library, Name, Name, *const Info)> =
    OnceLock::new();
pub static ENGINE_UNREGISTER: OnceLock<unsafe extern "C" fn(Library, Name)> = OnceLock::new();
/// The number of registered stage classes. Classes are registered in no fixed order, so the parent
/// is registered with the first and unregistered with the last.
static STAGE_CLASSES: AtomicUsize = AtomicUsize::new(0);

pub unsafe extern "C" fn register(library: Library, class: Name, base: Name, info: *const Info) {
    let Some(engine) = ENGINE_REGISTER.get() else { return };
    // SAFETY: the pointers are the binding's, or to locals that outlive the calls. Zeroes are a
    // valid `Info`, with no callbacks, and an abstract class needs none.
    unsafe {
        let name = read(class);
        if name == inspector::CLASS {
            let is_exposed = inspector::is_wanted().into();
            return engine(library, class, base, &Info { is_exposed, ..*info });
        } else if name == world::CLASS {
            return engine(library, class, base, &world_guard::guard_class(*info));
        } else if !name.starts_with(PARENT) {
            return engine(library, class, base, info);
        }
        let parent = StringName::from(PARENT);
        if STAGE_CLASSES.fetch_add(1, Relaxed) == 0 {
            let stateless = Info { is_abstract: 1, is_exposed: 1, ..zeroed() };
            engine(library, parent.sys().cast(), base, &stateless);
        }
        if name != PARENT {
            engine(library, class, parent.sys().cast(), info);
        }
    }
}

pub unsafe extern "C" fn unregister(library: Library, class: Name) {
    let Some(engine) = ENGINE_UNREGISTER.get() else { return };
    // SAFETY: the pointers are the binding's, or to a local that outlives the call.
    unsafe {
        let name = read(class);
        if name != PARENT {
            engine(library, class);
        }
        if name.starts_with(PARENT) && STAGE_CLASSES.fetch_sub(1, Relaxed) == 1 {
            engine(library, StringName::from(PARENT).sys().cast());
        }
    }
}
