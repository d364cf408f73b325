//! A property that keeps what has been derived from its value.

/// Makes a type a property, which Godot sees as a `$via`. The type gives that with `get`, and is replaced
/// by one from `new` when it is set.
macro_rules! derived_property {
    ($type:ty as $via:ty) => {
        impl GodotConvert for $type {
            type Via = $via;

            fn godot_shape() -> godot::meta::shape::GodotShape {
                <$via>::godot_shape()
            }
        }

        impl godot::register::property::Var for $type {
            type PubType = $via;

            fn var_get(field: &Self) -> $via {
                field.get()
            }

            fn var_set(field: &mut Self, value: $via) {
                *field = Self::new(value);
                $crate::property::note_change();
            }

            fn var_pub_get(field: &Self) -> $via {
                Self::var_get(field)
            }

            fn var_pub_set(field: &mut Self, value: $via) {
                Self::var_set(field, value);
            }
        }

        impl godot::register::property::Export for $type {}
    };
}

pub(crate) use derived_property;
