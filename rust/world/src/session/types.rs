//! A catalog with the appearance of each type, and merging in the types that saved cells still need.

use std::rc::Rc;

use quarry_voxel::{Catalog, CatalogError, TypeInfo};
use rustc_hash::FxHashSet;

/// How the engine draws a type.
pub trait HasPlaceholder: Clone + PartialEq {
    /// Returns the appearance of a type that a world's cells have, and its catalog lacks.
    fn placeholder() -> Self;
}

/// A catalog, and each type's appearance `A`.
#[derive(Clone)]
pub struct TypeList<A> {
    /// The types.
    pub catalog: Catalog,
    /// One for each type but air, in the order of their ids.
    pub appearances: Rc<[A]>,
}

impl<A: HasPlaceholder> TypeList<A> {
    /// Returns these types, followed by those of `others` whose names they lack. A type with no
    /// appearance gets the placeholder, which is opaque.
    pub(super) fn merged(
        &self,
        others: impl IntoIterator<Item = (TypeInfo, Option<A>)>,
    ) -> Result<Self, CatalogError> {
        let mut types = self.catalog.types().to_vec();
        let mut appearances = self.appearances.to_vec();
        let mut added = FxHashSet::default();
        for (info, appearance) in others {
            if self.catalog.find(&info.name).is_none() && added.insert(info.name.clone()) {
                let transparency =
                    appearance.as_ref().map(|_| info.transparency).unwrap_or_default();
                types.push(TypeInfo { transparency, ..info });
                appearances.push(appearance.unwrap_or_else(A::placeholder));
            }
        }
        Ok(Self { catalog: Catalog::new(types)?, appearances: appearances.into() })
    }
}
