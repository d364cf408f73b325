//! Connecting Rust closures to the engine's signals.

use godot::prelude::*;

/// Connects a closure, which gets one more argument, a null. `disconnect` takes the closure as it is.
///
/// In the editor the binding keeps every closure that is connected plainly, for a hot reload, and warns of them
/// at exit. This library is never reloaded.
pub fn connect(object: &mut Object, signal: &str, closure: &Callable) {
    object.connect(signal, &closure.bind(&[Variant::nil()]));
}
