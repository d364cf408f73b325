//! A typed array that scripts share. It takes untyped arrays too, as the engine's own classes do.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use godot::meta::Element;
use godot::meta::shape::GodotShape;
use godot::prelude::*;
use godot::register::property::{Export, Var};

use super::{note_change, note_shared_read};
use crate::api_error::{ApiError, ApiResult};

/// What a [`List`] can hold.
pub trait Item: Element {
    /// Returns the name of the item's type with its article, for an error.
    fn description() -> String;
}

impl<T: GodotClass> Item for Option<Gd<T>> {
    fn description() -> String {
        format!("a {}", T::class_id())
    }
}

impl Item for Aabb {
    fn description() -> String {
        "an AABB".into()
    }
}

pub struct List<T: Item> {
    items: Array<T>,
    /// Whether a script may hold the array.
    is_shared: AtomicBool,
}

pub type ResourceList<T> = List<Option<Gd<T>>>;

impl<T: Item> List<T> {
    /// Implements the setter of a property such as `VoxelRecipe.stages`.
    pub fn set(&mut self, property: &str, items: AnyArray) {
        let item = |item: Variant| {
            let wrong = |_| ApiError::invalid(format_args!("{item} is not {}", T::description()));
            item.try_to::<T>().map_err(wrong)
        };
        // A typed array is shared with the caller, as a script's would be.
        match items.to_variant().try_to().or_else(|_| items.iter_shared().map(item).collect()) {
            Ok(items) => Self::var_set(self, items),
            Err(error) => _ = error.report(property),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = T> {
        self.items.iter_shared()
    }

    /// Returns the array, if a script may hold it too.
    pub fn shared(&self) -> Option<Array<T>> {
        self.is_shared.load(Relaxed).then(|| self.items.clone())
    }

    /// Hashes the identity and order of the items.
    pub fn fingerprint(&self) -> u32 {
        self.items.hash_u32()
    }
}

impl<T: GodotClass> ResourceList<T> {
    /// Returns each item, or an error for a null one. `name` is the list's name in that error, such
    /// as `stages`.
    pub fn items(&self, name: &str) -> impl Iterator<Item = ApiResult<Gd<T>>> {
        self.iter().enumerate().map(move |(index, item)| {
            item.ok_or_else(|| {
                ApiError::invalid(format_args!(
                    "{name}[{index}] is null. Fill or remove that entry"
                ))
            })
        })
    }

    /// Returns the items that are not null.
    pub fn present(&self) -> impl Iterator<Item = Gd<T>> {
        self.iter().flatten()
    }
}

impl<T: Item> Default for List<T> {
    fn default() -> Self {
        Array::new().into()
    }
}

impl<T: Item> From<Array<T>> for List<T> {
    fn from(items: Array<T>) -> Self {
        Self { items, is_shared: false.into() }
    }
}

impl<T: GodotClass> FromIterator<Gd<T>> for ResourceList<T> {
    fn from_iter<I: IntoIterator<Item = Gd<T>>>(items: I) -> Self {
        Array::from_iter(items.into_iter().map(Some)).into()
    }
}

impl<T: Item> GodotConvert for List<T> {
    type Via = Array<T>;

    fn godot_shape() -> GodotShape {
        Array::<T>::godot_shape()
    }
}

impl<T: Item> Var for List<T> {
    type PubType = AnyArray;

    fn var_get(field: &Self) -> Array<T> {
        note_shared_read();
        // Whoever watches the shared arrays must learn of one more.
        if !field.is_shared.swap(true, Relaxed) {
            note_change();
        }
        field.items.clone()
    }

    fn var_set(field: &mut Self, items: Array<T>) {
        *field = Self { items, is_shared: true.into() };
        note_change();
    }

    fn var_pub_get(field: &Self) -> AnyArray {
        Self::var_get(field).upcast_any_array()
    }

    fn var_pub_set(field: &mut Self, items: AnyArray) {
        field.set("an array property", items);
    }
}

impl<T: Item> Export for List<T> {}
