//! One fact about each type, which for most types is the default.

use fearless_simd::{mask16x32, prelude::*, u16x32};
use quarry_voxel::{Catalog, Form, Transparency, TypeId, TypeInfo};

/// How light passes through each type of a catalog. By default, every type is opaque.
pub type Transparencies = TypeTable<Transparency>;
/// What each type of a catalog is in the smooth style. By default, every type is ground.
pub type Forms = TypeTable<Form>;
/// What each type of a catalog is from a distance. By default, every type is ground.
pub type Stuffs = TypeTable<Stuff>;

/// How a type is simplified for drawing from a distance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stuff {
    /// Opaque terrain, which is averaged.
    #[default]
    Ground,
    /// A cutout type, of which only the bulk matters.
    Foliage,
    /// Any other, which keeps its outline.
    Built,
}

/// A value for each type. Air has the default one.
#[derive(Default)]
pub struct TypeTable<T> {
    /// From the first type with another value to the last, so that one comparison rules out most cells.
    table: Vec<T>,
    first: TypeId,
}

impl Transparencies {
    /// Those of a catalog.
    pub fn of(catalog: &Catalog) -> Self {
        Self::new(catalog, |info| info.transparency)
    }
}

impl Forms {
    /// Those of a catalog.
    pub fn of(catalog: &Catalog) -> Self {
        Self::new(catalog, TypeInfo::form)
    }

    /// The same, but see-through cubes are blocks too, and so can be told from air.
    pub fn with_no_clear_blocks(catalog: &Catalog) -> Self {
        Self::new(
            catalog,
            |info| if info.form() == Form::Ground { Form::Ground } else { Form::Block },
        )
    }
}

impl Stuffs {
    /// Those of a catalog.
    pub fn of(catalog: &Catalog) -> Self {
        Self::new(catalog, |info| match (info.form(), info.transparency) {
            (Form::Ground, _) => Stuff::Ground,
            (_, Transparency::Cutout) => Stuff::Foliage,
            _ => Stuff::Built,
        })
    }

    /// A bit for each cell of a row that is of some stuff other than ground.
    #[inline(always)]
    pub(crate) fn bits<S: Simd>(&self, types: u16x32<S>, stuff: Stuff) -> u32 {
        let (mut doubtful, mut bits) = (self.in_doubt(types).to_bitmask(), 0);
        while doubtful != 0 {
            let type_id = types[doubtful.trailing_zeros() as usize];
            let alike = types.simd_eq(type_id).to_bitmask();
            bits |= if self.get(type_id) == stuff { alike } else { 0 };
            doubtful &= !alike;
        }
        bits as u32
    }
}

impl<T: Copy + Default + PartialEq> TypeTable<T> {
    pub(crate) fn new(catalog: &Catalog, value: impl Fn(&TypeInfo) -> T) -> Self {
        let all: Vec<_> = catalog.types().iter().map(value).collect();
        let is_other = |value: &T| *value != T::default();
        let ends = all.iter().position(is_other).zip(all.iter().rposition(is_other));
        let span =
            |(first, last)| Self { table: all[first..=last].into(), first: first as TypeId + 1 };
        ends.map(span).unwrap_or_default()
    }

    /// That of one type.
    #[inline(always)]
    pub fn get(&self, type_id: TypeId) -> T {
        self.table.get(usize::from(type_id.wrapping_sub(self.first))).copied().unwrap_or_default()
    }

    /// The cells that are worth looking up. The rest have the default.
    #[inline(always)]
    pub(crate) fn in_doubt<S: Simd>(&self, types: u16x32<S>) -> mask16x32<S> {
        (types - self.first).simd_lt(self.table.len() as u16)
    }
}
