//! `VoxelPrefab`: a box of cells as a resource.

use glam::{BVec3, IVec3};
use godot::classes::GridMap;
use godot::global::Error;
use godot::prelude::*;
use quarry_storage::RegionData;
use quarry_terrain::{Prefab, ScatterModel};
use quarry_voxel::{CellBox, MAX_BULK_CELLS, Orientation, TypeId, index_in};
use quarry_world::TooLarge;

use crate::api_error::{self, ApiError, ApiResult, attempt};
use crate::catalog::{item_origin, type_names};
use crate::convert::{ToEngine, ToPlain};
use crate::property::{Watched, note_change};

/// A box of cells to paste into any [VoxelWorld], such as a house or a tree.
///
/// It keeps each cell's type, density, orientation, damage and data, and knows its types by name. Make
/// one with [method VoxelWorld.copy_prefab] or [method from_grid_map], save it as any other resource, and
/// build it with [method VoxelWorld.paste_prefab] or a [VoxelStageScatter].
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct VoxelPrefab {
    /// The cells, as [method VoxelWorld.export_region] gives them.
    #[var(get = _get_data, set = _set_data, usage_flags = [STORAGE, INTERNAL])]
    _data: PhantomVar<PackedByteArray>,
    /// Whether its air is pasted too, and clears what was there. If not, only its blocks are.
    #[export]
    #[init(val = Watched(true))]
    pub paste_air: Watched<bool>,

    /// An encoded region, or nothing for a prefab with no cells.
    bytes: Vec<u8>,
    size: IVec3,
}

#[godot_api]
impl VoxelPrefab {
    /// Its cells along each side.
    #[func]
    fn get_size(&self) -> Vector3i {
        self.size.to_engine()
    }

    /// The cells of a [GridMap] with their orientations, in the smallest box around them. Its types are
    /// those that [method VoxelCatalog.add_mesh_library] makes of the map's library. The limit for that box
    /// is 2^24 cells. After an error it returns null.
    #[func]
    fn from_grid_map(map: Option<Gd<GridMap>>) -> Option<Gd<Self>> {
        attempt("VoxelPrefab.from_grid_map", || {
            let map = map.ok_or_else(|| ApiError::invalid("map is null"))?;
            region_of(&map).map(Self::of_region)
        })
    }

    #[func]
    fn _get_data(&self) -> PackedByteArray {
        self.bytes.as_slice().into()
    }

    #[func]
    fn _set_data(&mut self, bytes: PackedByteArray) {
        // Bytes that cannot be read are kept, so that saving the resource again loses nothing.
        self.bytes = bytes.to_vec();
        let size = attempt("VoxelPrefab", || self.region().map(|region| region.size));
        self.size = size.unwrap_or_default();
        note_change();
    }
}

impl VoxelPrefab {
    pub fn of_region(mut region: RegionData) -> Gd<Self> {
        region.from = IVec3::ZERO;
        let bytes = region.encode();
        Gd::from_object(Self {
            _data: PhantomVar::default(),
            paste_air: Watched(true),
            bytes,
            size: region.size,
        })
    }

    /// Rebuilds a prefab from a world file's copy.
    pub fn from_plain(plain: &Prefab) -> Gd<Self> {
        let cells = plain.cells(&Vec::from_iter(0..=plain.types.len() as TypeId));
        let mut region = RegionData::new(IVec3::ZERO, cells.size);
        region.names.clone_from(&plain.types);
        region.set(0, &cells.densities, &cells.types);
        region.set_orientations(0, &cells.orientations);
        region.set_liquids(0, &cells.liquids);
        cells.data.into_iter().for_each(|(index, data)| region.set_data(index, data));
        let mut prefab = Self::of_region(region);
        prefab.bind_mut().paste_air.0 = plain.paste_air;
        prefab
    }

    /// Returns the prefab as a scatter stage keeps it.
    pub fn to_plain(&self) -> ApiResult<Prefab> {
        api_error::within(
            "the longest side of a scattered prefab",
            self.size.max_element(),
            0..=ScatterModel::MAX_SIDE,
        )?;
        let region = self.region()?;
        let names = region.names.clone();
        let mut cells = region.into_cells(IVec3::ZERO, &Vec::from_iter(0..=names.len() as TypeId));
        cells.skips_air = !self.paste_air.0;
        Ok(Prefab::new(&cells, names))
    }

    /// Decodes the cells.
    pub fn region(&self) -> ApiResult<RegionData> {
        if self.bytes.is_empty() {
            return Ok(RegionData::new(IVec3::ZERO, IVec3::ZERO));
        }
        RegionData::decode(&self.bytes).map_err(bad_prefab)
    }
}

/// Returns the error for a prefab whose cells cannot be used.
pub fn bad_prefab(cause: impl std::fmt::Display) -> ApiError {
    ApiError { code: Error::ERR_INVALID_DATA, message: format!("prefab {cause}") }
}

fn region_of(map: &Gd<GridMap>) -> ApiResult<RegionData> {
    let library =
        map.get_mesh_library().ok_or_else(|| ApiError::invalid("map has no mesh_library"))?;
    let mut names = type_names(&library);
    // An item with no mesh, or that the library has lost, shows as nothing in the map too.
    names.retain(|&id, _| library.get_item_mesh(id).is_some());
    let cells = map.get_used_cells();
    let cells = cells.iter_shared().filter(|&cell| names.contains_key(&map.get_cell_item(cell)));
    // A map turns an item about its origin, so one that has that at a corner turns into another cell.
    let is_centered = BVec3::new(map.get_center_x(), map.get_center_y(), map.get_center_z());
    let to_center = 1.0 - 2.0 * item_origin(&library, map.get_cell_size()).to_plain();
    let to_center = IVec3::select(is_centered, IVec3::ZERO, to_center.as_ivec3());
    let cells = Vec::from_iter(cells.map(|cell| {
        let orientation =
            Orientation::new(map.get_cell_item_orientation(cell) as u8).unwrap_or_default();
        let shift = (orientation.rotation().apply(to_center) - to_center) / 2;
        (cell.to_plain() + shift, map.get_cell_item(cell), orientation)
    }));
    let boxes = cells.iter().map(|&(cell, ..)| CellBox::sized(cell, IVec3::ONE));
    let bounds = boxes.fold(CellBox::EMPTY, CellBox::union);
    TooLarge::check(bounds.volume(), MAX_BULK_CELLS)
        .map_err(|error| ApiError::too_large("map", error))?;

    let mut region = RegionData::new(bounds.min, bounds.size());
    let mut items = Vec::new();
    for (cell, item, orientation) in cells {
        let number = items.iter().position(|&it| it == item).unwrap_or_else(|| {
            items.push(item);
            items.len() - 1
        });
        let index = index_in(bounds.min, bounds.size(), cell);
        region.set(index, &[u8::MAX], &[(number + 1) as TypeId]);
        region.set_orientations(index, &[orientation.index()]);
    }
    region.names = items.iter().map(|item| names[item].clone()).collect();
    Ok(region)
}
