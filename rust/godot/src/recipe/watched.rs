//! Properties that count their changes, so that a world can tell cheaply when to look at its recipe.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use godot::meta::shape::GodotShape;
use godot::prelude::*;
use godot::register::property::{Export, Var};

static CHANGES: AtomicU64 = AtomicU64::new(0);

/// A number that moves on whenever any recipe or stage may have changed.
pub fn change_count() -> u64 {
    CHANGES.load(Relaxed)
}

/// An exported value. Reading it from Godot counts too, since an array can then be changed in place.
#[derive(Default)]
pub struct Watched<T>(pub T);

impl<T: GodotConvert> GodotConvert for Watched<T> {
    type Via = T::Via;

    fn godot_shape() -> GodotShape {
        T::godot_shape()
    }
}

impl<T: Var> Var for Watched<T> {
    type PubType = T::PubType;

    fn var_get(field: &Self) -> T::Via {
        CHANGES.fetch_add(1, Relaxed);
        T::var_get(&field.0)
    }

    fn var_set(field: &mut Self, value: T::Via) {
        T::var_set(&mut field.0, value);
        CHANGES.fetch_add(1, Relaxed);
    }

    fn var_pub_get(field: &Self) -> T::PubType {
        T::var_pub_get(&field.0)
    }

    fn var_pub_set(field: &mut Self, value: T::PubType) {
        T::var_pub_set(&mut field.0, value);
        CHANGES.fetch_add(1, Relaxed);
    }
}

impl<T: Export> Export for Watched<T> {}
