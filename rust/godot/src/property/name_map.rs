//! A `Dictionary` property from names to names.

use godot::prelude::*;

use super::{derived_property, note_shared_read};
use crate::api_error::{ApiError, ApiResult};

#[derive(Default)]
pub struct NameMap(VarDictionary);

derived_property!(NameMap as VarDictionary);

impl NameMap {
    fn new(dictionary: VarDictionary) -> Self {
        // A script may add to the dictionary that it gets back, even if it gave a constant.
        Self(if dictionary.is_read_only() { dictionary.duplicate_shallow() } else { dictionary })
    }

    fn get(&self) -> VarDictionary {
        note_shared_read();
        self.0.clone()
    }

    /// Returns the dictionary itself, which a script may hold and change.
    pub fn shared(&self) -> VarDictionary {
        self.0.clone()
    }

    /// Returns each key with its value. `property` names the dictionary in an error.
    pub fn pairs(&self, property: &str) -> ApiResult<Vec<(String, String)>> {
        let name = |it: Variant| match it.get_type() {
            VariantType::STRING | VariantType::STRING_NAME => Ok(it.to_string()),
            _ => Err(ApiError::invalid(format_args!(
                "{property} has {it}, and must have only the names of types"
            ))),
        };
        self.0.iter_shared().map(|(key, value)| Ok((name(key)?, name(value)?))).collect()
    }
}
