//! A model's `types`. It takes a dictionary whether that is typed or not.

use std::collections::BTreeMap;

use godot::meta::shape::GodotShape;
use godot::prelude::*;
use godot::register::property::{Export, Var};

use crate::api_error::{ApiError, ApiResult};
use crate::property::note_shared_read;

#[derive(Default)]
pub struct TypeTable(pub VarDictionary);

impl TypeTable {
    pub fn read(&self) -> ApiResult<BTreeMap<u8, String>> {
        let row = |(key, value): (Variant, Variant)| {
            let is_name =
                matches!(value.get_type(), VariantType::STRING | VariantType::STRING_NAME);
            let index = key.try_to::<u8>().ok().filter(|&index| is_name && index != 0);
            index.map(|index| (index, value.to_string())).ok_or_else(|| {
                ApiError::invalid(format_args!(
                    "the model's types has {key}: {value}, and must go from an index of 1 to 255 to a name"
                ))
            })
        };
        self.0.iter_shared().map(row).collect()
    }
}

impl GodotConvert for TypeTable {
    type Via = VarDictionary;

    fn godot_shape() -> GodotShape {
        VarDictionary::godot_shape()
    }
}

impl Var for TypeTable {
    type PubType = AnyDictionary;

    fn var_get(field: &Self) -> VarDictionary {
        note_shared_read();
        field.0.clone()
    }

    fn var_set(field: &mut Self, types: VarDictionary) {
        field.0 = types;
    }

    fn var_pub_get(field: &Self) -> AnyDictionary {
        Self::var_get(field).upcast_any_dictionary()
    }

    /// Sets the table. An untyped dictionary is shared with the caller, as with a script's
    /// property.
    fn var_pub_set(field: &mut Self, types: AnyDictionary) {
        field.0 = types.to_variant().try_to().unwrap_or_else(|_| types.iter_shared().collect());
    }
}

impl Export for TypeTable {}
