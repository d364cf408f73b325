//! Which types do not hide what is behind them.

use fearless_simd::{mask16x32, prelude::*, u16x32};
use quarry_voxel::{Catalog, Transparency, TypeId};

/// How light passes through each type of a catalog.
#[derive(Default)]
pub struct Transparencies {
    /// From the first see-through type to the last, so that one comparison rules out most cells.
    table: Vec<Transparency>,
    first: TypeId,
}

impl Transparencies {
    /// Those of a catalog. By default, every type is opaque.
    pub fn of(catalog: &Catalog) -> Self {
        let all: Vec<_> = catalog.types().iter().map(|info| info.transparency).collect();
        let is_clear = |kind: &Transparency| *kind != Transparency::Opaque;
        let ends = all.iter().position(is_clear).zip(all.iter().rposition(is_clear));
        let span =
            |(first, last)| Self { table: all[first..=last].into(), first: first as TypeId + 1 };
        ends.map(span).unwrap_or_default()
    }

    /// That of one solid type.
    #[inline(always)]
    pub fn get(&self, type_id: TypeId) -> Transparency {
        self.table.get(usize::from(type_id.wrapping_sub(self.first))).copied().unwrap_or_default()
    }

    /// The cells that are worth looking up. The rest are air or opaque.
    #[inline(always)]
    pub(crate) fn in_doubt<S: Simd>(&self, types: u16x32<S>) -> mask16x32<S> {
        (types - self.first).simd_lt(self.table.len() as u16)
    }
}
