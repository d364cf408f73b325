//! The types that cells can have: all that matters about them but their looks.

use std::collections::HashMap;

use crate::{AIR, TypeId};

/// What is known about one type.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TypeInfo {
    /// How recipes and scripts refer to it.
    pub name: String,
    /// Whether it is ground, or built.
    pub kind: Kind,
    /// Whether faces behind it can be seen.
    pub transparency: Transparency,
}

/// Whether a type is ground, or built.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    /// Generated with a ramp of density at its surface.
    #[default]
    Terrain,
    /// Generated as whole cubes.
    Construction,
}

/// How light passes through a type. Each has a surface of its own in a mesh.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Transparency {
    /// It does not.
    #[default]
    Opaque,
    /// Through holes, as with leaves.
    Cutout,
    /// In part, as with glass.
    Blended,
}

/// The types of a world. Their ids count from 1, in order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Catalog {
    types: Vec<TypeInfo>,
    ids: HashMap<String, TypeId>,
}

/// Why some types are not a catalog. Types are numbered by id.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum CatalogError {
    /// There are none, or more than ids.
    #[error("the catalog has {0} types, and must have from 1 to {max}", max = TypeId::MAX)]
    Count(usize),
    /// One cannot be referred to.
    #[error("type {0} of the catalog has no name")]
    Nameless(TypeId),
    /// Two cannot be told apart.
    #[error("types {first} and {second} of the catalog have the duplicate name \"{name}\"")]
    Duplicate {
        /// The earlier one, which is 0 for air.
        first: TypeId,
        /// The later one.
        second: TypeId,
        /// What they share.
        name: String,
    },
}

impl Default for Catalog {
    /// Games may store ids, so new types go at the end.
    fn default() -> Self {
        use Kind::{Construction, Terrain};
        use Transparency::{Blended, Cutout, Opaque};
        let groups = [
            ("bedrock stone dirt grass sand", Terrain, Opaque),
            ("brick planks", Construction, Opaque),
            ("glass", Construction, Blended),
            ("leaves needles", Construction, Cutout),
            ("log", Construction, Opaque),
            ("snow gravel sandstone clay limestone slate basalt", Terrain, Opaque),
            ("coal_ore iron_ore gold_ore", Terrain, Opaque),
        ];
        let types = groups.into_iter().flat_map(|(names, kind, transparency)| {
            names.split(' ').map(move |name| TypeInfo { name: name.into(), kind, transparency })
        });
        Self::new(types.collect()).expect("the built-in names differ")
    }
}

impl Catalog {
    /// Checks that each type has a name of its own.
    pub fn new(types: Vec<TypeInfo>) -> Result<Self, CatalogError> {
        if !(1..=TypeId::MAX.into()).contains(&types.len()) {
            return Err(CatalogError::Count(types.len()));
        }
        let mut ids = HashMap::from([("air".to_owned(), AIR)]);
        for (TypeInfo { name, .. }, id) in types.iter().zip(1..=TypeId::MAX) {
            if name.is_empty() {
                return Err(CatalogError::Nameless(id));
            } else if let Some(first) = ids.insert(name.clone(), id) {
                return Err(CatalogError::Duplicate { first, second: id, name: name.clone() });
            }
        }
        Ok(Self { types, ids })
    }

    /// Every type but air, in the order of their ids.
    pub fn types(&self) -> &[TypeInfo] {
        &self.types
    }

    /// One of those.
    pub fn get(&self, id: TypeId) -> Option<&TypeInfo> {
        self.types.get(usize::from(id).checked_sub(1)?)
    }

    /// The id of the type with this name. `air` is 0.
    pub fn find(&self, name: &str) -> Option<TypeId> {
        self.ids.get(name).copied()
    }

    /// The id, if it is air or one of these types.
    pub fn check(&self, id: i64) -> Option<TypeId> {
        (0..=self.types.len() as i64).contains(&id).then_some(id as TypeId)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn named(names: impl IntoIterator<Item = impl ToString>) -> Result<Catalog, String> {
        let info = |name: &dyn ToString| TypeInfo { name: name.to_string(), ..Default::default() };
        Catalog::new(names.into_iter().map(|name| info(&name)).collect()).map_err(|e| e.to_string())
    }

    #[test]
    fn every_id_can_be_used_and_no_more() {
        assert_eq!(named(1..=65_535).unwrap().find("65535"), Some(65_535));
        assert!(named(0..=65_535).unwrap_err().contains("has 65536 types"));
        assert!(named([""; 0]).unwrap_err().contains("has 0 types"));
    }

    #[test]
    fn each_type_needs_a_name_of_its_own() {
        assert_eq!(named(["a", ""]).unwrap_err(), "type 2 of the catalog has no name");
        assert!(named(["a", "b", "a"]).unwrap_err().starts_with("types 1 and 3 "));
        assert!(named(["air"]).unwrap_err().starts_with("types 0 and 1 "));
    }
}
