//! `VoxelCatalog` and `VoxelType`: the types of cells, and how they look.

mod appearance;
mod block_mesh;
mod mesh_library;
mod type_mesh;
mod voxel_type;

use godot::classes::MeshLibrary;
use godot::global::Error;
use godot::prelude::*;
use parking_lot::Mutex;
use quarry_voxel::Catalog;
use quarry_world::TypeList;

use crate::api_error::{ApiError, ApiResult};
use crate::property::{ResourceList, note_change};
pub use appearance::{Appearance, Appearances, FaceTexture};
pub use mesh_library::{item_origin, type_names};
pub use type_mesh::type_mesh;
use voxel_type::VoxelType;

/// The types that the cells of a [VoxelWorld] can have.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct VoxelCatalog {
    /// The types, whose ids count from 1, in this order. Each needs a name of its own. The limit is 65,535.
    #[export]
    #[var(set)]
    types: ResourceList<VoxelType>,
    /// The fault in the types' reactions that was last warned of.
    reaction_warning: Mutex<Option<String>>,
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
        Gd::from_object(Self { types: types.collect(), reaction_warning: Mutex::default() })
    }

    /// Adds a [constant VoxelType.SHAPE_MESH] type for each item of a library that has a mesh, with the item's
    /// name. A mesh type that has that name already is replaced, and keeps its id. An item with no collision
    /// shapes is not collidable. After an error nothing is added.
    ///
    /// `cell_size` is the [member GridMap.cell_size] that the items were made for, which becomes one cell. With
    /// zero, it is the size that most of them have, in whole metres.
    #[func]
    fn add_mesh_library(
        &mut self,
        library: Option<Gd<MeshLibrary>>,
        #[opt(default = Vector3::ZERO)] cell_size: Vector3,
    ) -> Error {
        let outcome = library.ok_or_else(|| ApiError::invalid("library is null"));
        let outcome =
            outcome.and_then(|it| self.add(mesh_library::types_of_items(&it, cell_size)?));
        outcome.map_or_else(|error| error.report("VoxelCatalog.add_mesh_library"), |()| Error::OK)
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

impl VoxelCatalog {
    /// Returns the types' arrays and dictionaries that a script may hold, and so change in place.
    pub fn shared_containers(&self) -> Vec<Variant> {
        self.types.present().flat_map(|it| it.bind().shared_containers()).collect()
    }

    /// Adds mesh types, each in the place of any of its name.
    fn add(&mut self, added: Vec<Gd<VoxelType>>) -> ApiResult<()> {
        let mut types = self.types.items("types").collect::<ApiResult<Vec<_>>>()?;
        let names = Vec::from_iter(types.iter().map(|it| it.bind().name()));
        for new in added {
            let name = new.bind().to_plain()?.0.name;
            match names.iter().position(|old| *old == name) {
                Some(index) if types[index].bind().is_mesh() => types[index] = new,
                Some(_) => {
                    return Err(ApiError::invalid(format_args!(
                        "item \"{name}\" has the name of a type that is no mesh. Rename one of them"
                    )));
                }
                None => types.push(new),
            }
        }
        self.types = types.into_iter().collect();
        note_change();
        Ok(())
    }
}

/// A catalog's contents, as they were when it was read.
pub type Types = TypeList<Appearance>;

pub fn built_in_types() -> Types {
    let catalog = Catalog::default();
    let appearances = catalog
        .types()
        .iter()
        .map(|info| Appearance::built_in(&info.name, info.transparency))
        .collect();
    Types { catalog, appearances }
}

/// Reads the types of a catalog. With no catalog, returns the built-in types.
pub fn types_of(catalog: Option<&Gd<VoxelCatalog>>) -> ApiResult<Types> {
    let Some(resource) = catalog.map(Gd::bind) else { return Ok(built_in_types()) };
    let types = resource.types.items("the catalog's types").map(|it| it?.bind().to_plain());
    let (infos, appearances): (Vec<_>, Vec<_>) = types.collect::<ApiResult<_>>()?;
    let catalog = Catalog::new(infos).map_err(ApiError::invalid)?;
    // Taking a liquid out of a catalog must not cost a game all its other types.
    let warning = catalog.check_reactions().err().map(|error| error.to_string());
    let last = std::mem::replace(&mut *resource.reaction_warning.lock(), warning.clone());
    if let Some(error) = warning.filter(|it| Some(it) != last.as_ref()) {
        godot_warn!("VoxelCatalog: {error}. That reaction is ignored.");
    }
    Ok(Types { catalog, appearances: appearances.into() })
}
