//! Copying the fields that a resource shares with its plain settings, both ways.

use godot::prelude::*;

use crate::api_error::ApiResult;
use crate::property::Watched;

/// Converts between a resource's property and the plain value that it stands for.
pub trait Mirror<Plain>: Sized {
    fn from_plain(plain: &Plain) -> Self;
    fn to_plain(&self) -> ApiResult<Plain>;
}

impl<T: Copy> Mirror<T> for Watched<T> {
    fn from_plain(plain: &T) -> Self {
        Self(*plain)
    }

    fn to_plain(&self) -> ApiResult<T> {
        Ok(self.0)
    }
}

impl Mirror<String> for Watched<StringName> {
    fn from_plain(plain: &String) -> Self {
        Self(plain.into())
    }

    fn to_plain(&self) -> ApiResult<String> {
        Ok(self.0.to_string())
    }
}

impl Mirror<String> for Watched<GString> {
    fn from_plain(plain: &String) -> Self {
        Self(plain.into())
    }

    fn to_plain(&self) -> ApiResult<String> {
        Ok(self.0.to_string())
    }
}

impl Mirror<Vec<String>> for Watched<PackedStringArray> {
    fn from_plain(plain: &Vec<String>) -> Self {
        Self(plain.iter().map(GString::from).collect())
    }

    fn to_plain(&self) -> ApiResult<Vec<String>> {
        Ok(self.0.as_slice().iter().map(GString::to_string).collect())
    }
}

/// Implements a resource's defaults, `resource` and `settings` from a list of fields. With `as
/// Variant` the resource is a stage, and also gets `stage`. A field after `with` belongs to the
/// resource alone, and its `apply` changes the settings. One after `without` belongs to the settings alone.
macro_rules! mirror {
    ($resource:ident, $settings:ident $(as $variant:ident)?: $($field:ident),+ $(; with $own:ident)? $(; without $plain:ident)?) => {
        impl $resource {
            fn with(settings: &$settings) -> Self {
                use $crate::recipe::mirror::Mirror;
                Self {
                    $(enabled: { let _ = quarry_terrain::Stage::$variant; Watched(true) },)?
                    $($field: Mirror::from_plain(&settings.$field),)+
                    $($own: Default::default(),)?
                }
            }

            pub fn resource(settings: &$settings) -> Gd<Self> {
                Gd::from_object(Self::with(settings))
            }

            pub fn settings(&self) -> $crate::api_error::ApiResult<$settings> {
                use $crate::recipe::mirror::Mirror;
                let settings = $settings { $($field: Mirror::to_plain(&self.$field)?,)+ $($plain: Default::default())? };
                $(let settings = self.$own.apply(settings)?;)?
                Ok(settings)
            }

            $(
                /// Returns the plain stage, if it is enabled.
                pub fn stage(&self) -> $crate::api_error::ApiResult<Option<quarry_terrain::Stage>> {
                    let stage = || self.settings().map(quarry_terrain::Stage::$variant);
                    self.enabled.0.then(stage).transpose()
                }
            )?
        }

        #[godot_api]
        impl IResource for $resource {
            fn init(_: Base<Resource>) -> Self {
                Self::with(&$settings::default())
            }
        }
    };
}

pub(super) use mirror;
