//! From a model's palette to the types of a world.

use std::collections::BTreeMap;

use godot::prelude::*;
use quarry_model::{Kind, Model};
use quarry_terrain::ScatterModel;
use quarry_voxel::{AIR, Catalog, Cell, Swatch, TypeId};

use super::VoxelModel;
use crate::api_error::{self, ApiError, ApiResult};

const GLASS: &str = "glass";

impl VoxelModel {
    /// Returns the type name for each palette index that the current frame uses.
    fn type_names(&self) -> ApiResult<BTreeMap<u8, String>> {
        let mut listed = self.types.read()?;
        let name = |index: u8| {
            let entry = self.palette().entries()[usize::from(index)];
            let fitting = || match entry.kind {
                Kind::Glass => GLASS.into(),
                _ => Swatch::nearest(entry.color).name(),
            };
            (index, listed.remove(&index).unwrap_or_else(fitting))
        };
        Ok(self.cells().used().iter().map(name).collect())
    }

    /// Returns the type in a catalog for each palette index.
    pub fn type_ids(&self, catalog: &Catalog) -> ApiResult<[TypeId; 256]> {
        let mut ids = [AIR; 256];
        for (index, name) in self.type_names()? {
            ids[usize::from(index)] = catalog.find(&name).filter(|&id| Cell::full(id).is_solid()).ok_or_else(|| {
                ApiError::invalid(format_args!(
                    "the model's entry {index} becomes \"{name}\", and the catalog has no such solid type. \
                     Give it one that the catalog has, in the model's types"
                ))
            })?;
        }
        Ok(ids)
    }

    pub fn to_scatter_model(&self) -> ApiResult<ScatterModel> {
        let size = self.cells().size();
        api_error::within(
            "the longest side of a scattered model",
            size.max_element(),
            0..=ScatterModel::MAX_SIDE,
        )?;
        Ok(ScatterModel::new(size, self.type_names()?, |cell| self.cells().get(cell)))
    }

    /// Rebuilds a model from a world file's copy, which stores types and no palette.
    pub fn from_scatter_model(plain: &ScatterModel) -> Gd<Self> {
        let mut model = Model::new(plain.size()).unwrap_or_default();
        let mut types = VarDictionary::new();
        plain.cells().for_each(|(cell, index)| _ = model.set(0, cell, index));
        for (&index, name) in &plain.types {
            let color = Swatch::named(name).map_or([0x88; 3], |swatch| swatch.0);
            model.palette.entries_mut()[usize::from(index)].color = color;
            types.set(index, &StringName::from(name));
        }
        let mut resource = Self::from_model(model);
        resource.bind_mut().types.0 = types;
        resource
    }

    /// Returns a number that changes whenever the model's cells, palette or `types` do.
    pub fn fingerprint(&self) -> u64 {
        self.revision << 32 | u64::from(self.types.0.hash_u32())
    }
}
