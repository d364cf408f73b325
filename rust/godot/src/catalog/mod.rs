//! `VoxelCatalog` and `VoxelType`: the types of cells, and how they look.

mod appearance;
mod built_in;
mod noise;
mod voxel_type;

use godot::prelude::*;
use quarry_voxel::Catalog;
use quarry_world::TypeList;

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
        let Types { catalog, appearances } = built_in_types();
        let types = catalog
            .types()
            .iter()
            .zip(appearances.iter())
            .map(|(info, appearance)| VoxelType::resource(info, appearance));
        Gd::from_object(Self { types: types.collect() })
    }

    #[func]
    fn set_types(&mut self, types: AnyArray) {
        self.types.set("VoxelCatalog.types", types);
    }

    /// Hashes the list of types, which a script can change in place without setting a property.
    pub fn fingerprint(&self) -> u32 {
        self.types.fingerprint()
    }
}

/// A catalog's contents, as they were when it was read.
pub type Types = TypeList<Appearance>;

pub fn built_in_types() -> Types {
    let catalog = Catalog::default();
    let appearances = catalog.types().iter().map(|info| Appearance::built_in(&info.name)).collect();
    Types { catalog, appearances }
}

/// Reads the types of a catalog. With no catalog, returns the built-in types.
pub fn types_of(catalog: Option<&Gd<VoxelCatalog>>) -> ApiResult<Types> {
    let Some(catalog) = catalog.map(Gd::bind) else { return Ok(built_in_types()) };
    let types = catalog.types.items("the catalog's types").map(|it| it?.bind().to_plain());
    let (infos, appearances): (Vec<_>, Vec<_>) = types.collect::<ApiResult<_>>()?;
    Ok(Types {
        catalog: Catalog::new(infos).map_err(ApiError::invalid)?,
        appearances: appearances.into(),
    })
}
