//! Variants of the default catalog, which must all mesh the same terrain in the same time.

use quarry_voxel::{AIR, BlockTable, Catalog, Kind, Transparency, TypeId, TypeInfo};

/// Returns the table of the default catalog with one blended type appended.
pub fn with_blended_type() -> BlockTable {
    let mut types = Catalog::default().types().to_vec();
    types.push(TypeInfo {
        name: "stained_glass".into(),
        kind: Kind::Construction,
        transparency: Transparency::Blended,
        ..Default::default()
    });
    BlockTable::of(&Catalog::new(types).expect("the names differ"))
}

/// The default catalog's types at random ids.
pub struct Shuffled {
    pub table: BlockTable,
    /// Indexed by a type's id in the default catalog.
    pub new_ids: Vec<TypeId>,
}

impl Shuffled {
    /// Shuffles a catalog of `count` types: the default ones, then copies of them.
    pub fn among(count: usize) -> Self {
        let defaults = Catalog::default();
        let mut types = defaults.types().to_vec();
        let copies = defaults.types().iter().cycle().zip(types.len()..count);
        types.extend(copies.map(|(info, at)| TypeInfo { name: at.to_string(), ..info.clone() }));
        fastrand::Rng::with_seed(1).shuffle(&mut types);
        let catalog = Catalog::new(types).expect("the names differ");
        let ids = defaults.types().iter().filter_map(|info| catalog.find(&info.name));
        Self { table: BlockTable::of(&catalog), new_ids: [AIR].into_iter().chain(ids).collect() }
    }
}
