//! `VoxelChunk`: what a script stage works on.

use std::array;
use std::sync::Arc;

use glam::IVec2;
use godot::global::Error;
use godot::prelude::*;
use quarry_terrain::{BiomeMap, ScriptInput, SurfaceHeights};
use quarry_voxel::{AIR, CHUNK, Catalog, Cell, Chunk, Liquid, ROWS, SIDE};

use super::report_call_error;
use crate::api_error::{self, ApiResult};
use crate::convert::ToEngine;

const CELLS: usize = ROWS * SIDE;

/// 32 x 32 x 32 cells, on their way through a [VoxelStageScript].
///
/// Its arrays run along x first, then z, then y, so a cell's index is `x + 32 * z + 1024 * y`.
#[derive(GodotClass)]
#[class(no_init, tool)]
pub struct VoxelChunk {
    /// The chunk's first cell.
    #[var(no_set)]
    from: Vector3i,
    /// The world's seed.
    #[var(no_set)]
    seed: i64,
    catalog: Arc<Catalog>,
    surface: Arc<SurfaceHeights>,
    biomes: Option<Arc<BiomeMap>>,
    cells: Chunk,
}

#[godot_api]
impl VoxelChunk {
    /// The id of the type with this name, or -1 if there is none.
    #[func]
    fn find_type(&self, name: StringName) -> i64 {
        self.catalog.find(&name.to_string()).map_or(-1, i64::from)
    }

    /// The y of the first cell above the ground, at index `x + 32 * z`, whether or not that is in this chunk.
    /// Where there is no ground it is the bottom of the world.
    ///
    /// The ground is what the stages before this one have shaped, without trees or the
    /// work of scripts. The heights are found once for each column of chunks, so they are a cheap way to return early.
    #[func]
    fn get_surface_heights(&self) -> PackedInt32Array {
        self.surface.of_column(IVec2::new(self.from.x, self.from.z) / CHUNK).as_flattened().into()
    }

    /// The name of the biome at an x and z that are counted from [member from], so from 0 to 31 within the chunk. It is empty
    /// if the recipe has no [VoxelStageBiomes].
    #[func]
    fn get_biome(&self, x: i64, z: i64) -> StringName {
        let limit = i64::from(quarry_voxel::HORIZONTAL_LIMIT);
        let [x, z] = [x, z].map(|it| it.clamp(-limit, limit) as i32);
        let cell = IVec2::new(self.from.x + x, self.from.z + z);
        self.biomes
            .as_ref()
            .map(|map| StringName::from(&map.biome_at(cell).biome_name))
            .unwrap_or_default()
    }

    /// The type of each cell. It is 0 for any that is not solid.
    #[func]
    fn get_types(&self) -> PackedInt32Array {
        let rows: Vec<_> = (0..ROWS).map(|row| self.cells.types(row).map(i32::from)).collect();
        rows.as_flattened().into()
    }

    /// Sets the type of each cell. One that was air and gets a type becomes full, one that becomes air
    /// becomes empty, and the rest keep their density. A liquid type leaves the block as it is, and puts a source there.
    #[func]
    fn set_types(&mut self, types: PackedInt32Array) -> Error {
        let types = api_error::known_types(&types, CELLS, &self.catalog);
        let catalog = self.catalog.clone();
        if let Ok(types) = types.as_ref()
            && types.iter().any(|&id| catalog.is_liquid(id))
        {
            let old = self.cells.clone();
            let poured = |old, id| if catalog.is_liquid(id) { Liquid::source(id) } else { old };
            self.cells.set_liquids(|row| {
                array::from_fn(|x| poured(old.liquids(row)[x], types[row * SIDE + x]))
            });
        }
        self.change("set_types", types, |old, type_id| {
            if catalog.is_liquid(type_id) {
                old
            } else if old.is_solid() == (type_id != AIR) {
                Cell::new(old.density(), type_id)
            } else {
                Cell::full(type_id)
            }
        })
    }

    /// The orientation of each cell, as [method VoxelWorld.get_orientation] numbers them.
    #[func]
    fn get_orientations(&self) -> PackedByteArray {
        let rows: Vec<_> = (0..ROWS).map(|row| *self.cells.orientations(row)).collect();
        rows.as_flattened().into()
    }

    /// Sets the orientation of each cell, from 0 to 23. Call it after [method set_types]: air stays at 0, and a
    /// cell that changes type goes back to it.
    #[func]
    fn set_orientations(&mut self, orientations: PackedByteArray) -> Error {
        match api_error::orientations(&orientations, CELLS) {
            Ok(indices) => self.cells.set_orientations(|row| indices.as_chunks().0[row]),
            Err(error) => return report_call_error("VoxelChunk.set_orientations".into(), error),
        }
        Error::OK
    }

    /// The type of each cell's liquid. It is 0 for any that is dry.
    #[func]
    fn get_liquids(&self) -> PackedInt32Array {
        (0..ROWS)
            .flat_map(|row| self.cells.liquids(row))
            .map(|it| i32::from(it.type_id()))
            .collect()
    }

    /// The level of each cell's liquid, as [method VoxelWorld.get_liquid_level] gives it.
    #[func]
    fn get_liquid_levels(&self) -> PackedByteArray {
        (0..ROWS).flat_map(|row| self.cells.liquids(row)).map(Liquid::level).collect()
    }

    /// Sets the type of each cell's liquid, and its level unless `levels` is empty and all are sources. A cell that
    /// cannot hold liquid stays dry. What a stage pours does not flow until an edit next to it wakes it.
    #[func]
    fn set_liquids(
        &mut self,
        types: PackedInt32Array,
        #[opt(default = &PackedByteArray::new())] levels: PackedByteArray,
    ) -> Error {
        let liquid = |index: usize| {
            let type_id =
                api_error::liquid_type("an entry of types", types[index].into(), &self.catalog)?;
            let level = api_error::within(
                "an entry of levels",
                levels.get(index).unwrap_or(Liquid::SOURCE),
                0..=Liquid::SOURCE,
            )?;
            Ok(Liquid::new(type_id, level))
        };
        let liquids = api_error::one_each("types", types.len(), CELLS)
            .and_then(|()| {
                api_error::one_each(
                    "levels",
                    levels.len(),
                    if levels.is_empty() { 0 } else { CELLS },
                )
            })
            .and_then(|()| (0..CELLS).map(liquid).collect::<ApiResult<Vec<_>>>());
        match liquids {
            Ok(liquids) => self.cells.set_liquids(|row| liquids.as_chunks().0[row]),
            Err(error) => return report_call_error("VoxelChunk.set_liquids".into(), error),
        }
        let wet = self.cells.clone();
        self.cells.keep_liquids_of(&wet, |id| self.catalog.holds_liquid(id));
        Error::OK
    }

    /// The density of each cell, from 0 to 255. It is solid from 128.
    #[func]
    fn get_densities(&self) -> PackedByteArray {
        let rows: Vec<_> = (0..ROWS).map(|row| self.cells.densities(row)).collect();
        rows.as_flattened().into()
    }

    /// Sets the density of each cell. One that stops being solid becomes air, and one that begins
    /// becomes `stone`, or the catalog's first type if it has none of that name.
    #[func]
    fn set_densities(&mut self, densities: PackedByteArray) -> Error {
        let rock = self.catalog.find("stone").unwrap_or(1);
        let densities =
            api_error::one_each("densities", densities.len(), CELLS).map(|()| densities.to_vec());
        self.change("set_densities", densities, |old, density| {
            Cell::new(density, if old.is_solid() { old.type_id() } else { rock })
        })
    }
}

impl VoxelChunk {
    pub fn new(
        ScriptInput { chunk, seed, catalog, surface, biomes, cells }: ScriptInput,
    ) -> Gd<Self> {
        let from = (chunk * CHUNK).to_engine();
        Gd::from_object(Self { from, seed: seed as i64, catalog, surface, biomes, cells })
    }

    pub fn cells(&self) -> Chunk {
        self.cells.clone()
    }

    fn change<T: Copy>(
        &mut self,
        method: &str,
        values: ApiResult<Vec<T>>,
        new: impl Fn(Cell, T) -> Cell,
    ) -> Error {
        let values = match values {
            Ok(values) => values,
            Err(error) => return report_call_error(format!("VoxelChunk.{method}"), error),
        };
        let mut changed = Chunk::from_rows(|row| {
            let old = self.cells.row(row);
            let cells: [Cell; SIDE] = array::from_fn(|x| new(old[x], values[row * SIDE + x]));
            (cells.map(Cell::density), cells.map(Cell::type_id))
        });
        changed.keep_orientations_of(&self.cells);
        changed.keep_liquids_of(&self.cells, |id| self.catalog.holds_liquid(id));
        self.cells = changed;
        Error::OK
    }
}
