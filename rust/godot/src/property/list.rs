//! A typed array of resources. It takes untyped arrays too, as the engine's own classes do.

use godot::meta::shape::GodotShape;
use godot::prelude::*;
use godot::register::property::{Export, Var};

use super::{note_change, note_shared_read};
use crate::api_error::{ApiError, ApiResult};

type Items<T> = Array<Option<Gd<T>>>;

pub struct ResourceList<T: GodotClass>(Items<T>);

impl<T: GodotClass> ResourceList<T> {
    /// Implements the setter of a property such as `VoxelRecipe.stages`.
    pub fn set(&mut self, property: &str, items: AnyArray) {
        let class = T::class_id();
        let item = |item: Variant| {
            let wrong = |_| ApiError::invalid(format_args!("{item} is not a {class}"));
            item.try_to::<Option<Gd<T>>>().map_err(wrong)
        };
        // A typed array is shared with the caller, as a script's would be.
        match items.to_variant().try_to().or_else(|_| items.iter_shared().map(item).collect()) {
            Ok(items) => Self::var_set(self, items),
            Err(error) => _ = error.report(property),
        }
    }

    /// Returns each item, or an error for a null one. `name` is the list's name in that error, such
    /// as `stages`.
    pub fn items(&self, name: &str) -> impl Iterator<Item = ApiResult<Gd<T>>> {
        self.0.iter_shared().enumerate().map(move |(index, item)| {
            item.ok_or_else(|| {
                ApiError::invalid(format_args!(
                    "{name}[{index}] is null. Fill or remove that entry"
                ))
            })
        })
    }

    /// Returns the items that are not null.
    pub fn present(&self) -> impl Iterator<Item = Gd<T>> {
        self.0.iter_shared().flatten()
    }

    /// Hashes the identity and order of the items.
    pub fn fingerprint(&self) -> u32 {
        self.0.hash_u32()
    }
}

impl<T: GodotClass> Default for ResourceList<T> {
    fn default() -> Self {
        Self(Items::new())
    }
}

impl<T: GodotClass> FromIterator<Gd<T>> for ResourceList<T> {
    fn from_iter<I: IntoIterator<Item = Gd<T>>>(items: I) -> Self {
        Self(items.into_iter().map(Some).collect())
    }
}

impl<T: GodotClass> GodotConvert for ResourceList<T> {
    type Via = Items<T>;

    fn godot_shape() -> GodotShape {
        Items::<T>::godot_shape()
    }
}

impl<T: GodotClass> Var for ResourceList<T> {
    type PubType = AnyArray;

    fn var_get(field: &Self) -> Items<T> {
        note_shared_read();
        field.0.clone()
    }

    fn var_set(field: &mut Self, items: Items<T>) {
        field.0 = items;
        note_change();
    }

    fn var_pub_get(field: &Self) -> AnyArray {
        Self::var_get(field).upcast_any_array()
    }

    fn var_pub_set(field: &mut Self, items: AnyArray) {
        field.set(&T::class_id().to_string(), items);
    }
}

impl<T: GodotClass> Export for ResourceList<T> {}
