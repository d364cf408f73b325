//! Arguments with defaults that gdext does not allow for their own types, since those can be changed in place.

use godot::meta::GodotImmutable;
use godot::meta::conv::ByValue;
use godot::meta::shape::GodotShape;
use godot::prelude::*;

/// Declares a type that scripts see as `$via`, and whose default is an empty one.
macro_rules! optional_argument {
    ($(#[$doc:meta])* $name:ident($via:ty)) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default)]
        pub struct $name(pub $via);

        // SAFETY: the only default that is registered is empty, and no method changes it or hands it to a script.
        #[allow(unsafe_code)]
        unsafe impl GodotImmutable for $name {}

        impl GodotConvert for $name {
            type Via = $via;

            fn godot_shape() -> GodotShape {
                <$via>::godot_shape()
            }
        }

        impl ToGodot for $name {
            type Pass = ByValue;

            fn to_godot(&self) -> $via {
                self.0.clone()
            }
        }

        impl FromGodot for $name {
            fn try_from_godot(value: $via) -> Result<Self, ConvertError> {
                Ok(Self(value))
            }
        }
    };
}

optional_argument! {
    /// A `Variant` argument that can default to null.
    OptionalValue(Variant)
}

optional_argument! {
    /// A dictionary of options, which can default to none.
    Options(VarDictionary)
}
