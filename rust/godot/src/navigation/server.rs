//! Calls into the engine's navigation. They are by name, since its classes are experimental, and an export template may lack them.

use godot::classes::{ClassDb, Engine};
use godot::prelude::*;

const SERVER: &str = "NavigationServer3D";

fn server() -> Option<Gd<Object>> {
    let engine = Engine::singleton();
    engine.has_singleton(SERVER).then(|| engine.get_singleton(SERVER)).flatten()
}

/// Returns whether there is a navigation server that has a method.
pub fn has_method(method: &str) -> bool {
    server().is_some_and(|it| it.has_method(method))
}

/// Calls the navigation server, or returns null if there is none.
pub fn call(method: &str, arguments: &[Variant]) -> Variant {
    server().map(|mut it| it.call(method, arguments)).unwrap_or_default()
}

/// Creates a resource of one of the navigation classes.
pub fn new_resource(class: &str) -> Gd<Resource> {
    ClassDb::singleton().instantiate(class).to()
}
