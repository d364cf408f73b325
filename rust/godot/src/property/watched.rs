//! A property that records a change whenever it is set.

use godot::meta::shape::GodotShape;
use godot::prelude::*;
use godot::register::property::{Export, Var};

use super::note_change;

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
        T::var_get(&field.0)
    }

    fn var_set(field: &mut Self, value: T::Via) {
        T::var_set(&mut field.0, value);
        note_change();
    }

    fn var_pub_get(field: &Self) -> T::PubType {
        T::var_pub_get(&field.0)
    }

    fn var_pub_set(field: &mut Self, value: T::PubType) {
        T::var_pub_set(&mut field.0, value);
        note_change();
    }
}

impl<T: Export> Export for Watched<T> {}
