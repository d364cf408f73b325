//! `VoxelCatalog` and `VoxelType`: the types of cells, and how they look.

mod appearance;
mod art;
mod pattern;
mod voxel_type;

use godot::prelude::*;
use quarry_voxel::{Catalog, TypeInfo};
use rustc_hash::FxHashSet;

use crate::api_error::{ApiError, ApiResult};
use crate::property::ResourceList;
pub use appearance::{Appearance, Appearances, FaceTexture};
use voxel_type::VoxelType;

/// The types that the cells of a [VoxelWorld] can have.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct VoxelCatalog {
    /// The types, whose ids count from 1, in this order. Each needs a name of its own. The limit is 65,535.
    #[export]
    #[var(set)]
    types: ResourceList<VoxelType>,
}

#[godot_api]
impl VoxelCatalog {
    /// A copy of the built-in catalog, to change or add to.
    #[func]
    fn create_default() -> Gd<Self> {
        let Types { catalog, looks } = Types::default();
        let types = catalog
            .types()
            .iter()
            .zip(looks.iter())
            .map(|(info, look)| VoxelType::resource(info, look));
        Gd::from_object(Self { types: types.collect() })
    }

    #[func]
    fn set_types(&mut self, types: AnyArray) {
        self.types.set("VoxelCatalog.types", types);
    }

    /// A hash of which types it has, which can change with no property being set.
    pub fn fingerprint(&self) -> u32 {
        self.types.fingerprint()
    }
}

/// A catalog's contents, as they were when it was read.
pub struct Types {
    pub catalog: Catalog,
    pub looks: Appearances,
}

impl Default for Types {
    fn default() -> Self {
        let catalog = Catalog::default();
        Self {
            looks: catalog.types().iter().map(|info| Appearance::built_in(&info.name)).collect(),
            catalog,
        }
    }
}

impl Types {
    /// Those of a catalog, or the built-in ones.
    pub fn of(catalog: Option<&Gd<VoxelCatalog>>) -> ApiResult<Self> {
        let Some(catalog) = catalog.map(Gd::bind) else { return Ok(Self::default()) };
        let types = catalog.types.items("the catalog's types").map(|it| it?.bind().to_plain());
        let (infos, looks): (Vec<_>, Vec<_>) = types.collect::<ApiResult<_>>()?;
        Ok(Self { catalog: Catalog::new(infos).map_err(ApiError::invalid)?, looks: looks.into() })
    }

    /// These types, and after them the given ones that they lack. One with no look gets a placeholder.
    pub fn with_others(
        &self,
        others: impl IntoIterator<Item = (TypeInfo, Option<Appearance>)>,
    ) -> ApiResult<Self> {
        let (mut infos, mut looks) = (self.catalog.types().to_vec(), self.looks.to_vec());
        let mut added = FxHashSet::default();
        for (info, look) in others {
            if self.catalog.find(&info.name).is_none() && added.insert(info.name.clone()) {
                let transparency = look.as_ref().map(|_| info.transparency).unwrap_or_default();
                infos.push(TypeInfo { transparency, ..info });
                looks.push(look.unwrap_or_else(|| Appearance::built_in(art::PLACEHOLDER)));
            }
        }
        Ok(Self { catalog: Catalog::new(infos).map_err(ApiError::invalid)?, looks: looks.into() })
    }
}
