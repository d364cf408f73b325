//! Copying a box of cells out of a world, and back into one.

use glam::IVec3;
use quarry_storage::RegionData;
use quarry_voxel::{
    AIR, CHUNK, CellArray, CellBox, Liquid, SIDE, TypeId, cell_in_chunk, index_in, place_in_chunk,
};

use super::Map;

/// A region has a type that the world's catalog lacks.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("has the type \"{0}\", which the catalog lacks")]
pub struct UnknownType(String);

impl Map {
    /// Copies a box of up to [`quarry_voxel::MAX_BULK_CELLS`] cells. Outside the world they are empty.
    pub fn export(&mut self, from: IVec3, size: IVec3) -> RegionData {
        let mut region = RegionData::new(from, size);
        let mut used = Vec::new();
        // A region numbers only the types that it has, in order of appearance.
        let mut own_ids = vec![AIR; self.generator().catalog().types().len() + 1];
        let mut own_id = |id: TypeId| {
            let own = &mut own_ids[usize::from(id)];
            if *own == AIR && id != AIR {
                used.push(id);
                *own = used.len() as TypeId;
            }
            *own
        };
        let cells = CellBox::sized(from, size).intersection(self.bounds());
        for at in cells.chunks().iter() {
            let chunk = self.chunk(at);
            let part = cells.intersection(CellBox::of_chunk(at));
            for start in part.rows() {
                let (row, x) = place_in_chunk(start);
                let xs = x..x + part.size().x as usize;
                let mut types: [TypeId; SIDE] = chunk.types(row);
                types[xs.clone()].iter_mut().for_each(|id| *id = own_id(*id));
                let first = index_in(from, size, start);
                region.set(first, &chunk.densities(row)[xs.clone()], &types[xs.clone()]);
                if !chunk.is_row_dry(row) {
                    let liquids = &mut chunk.liquids(row)[xs.clone()];
                    liquids
                        .iter_mut()
                        .for_each(|it| *it = Liquid::new(own_id(it.type_id()), it.level()));
                    region.set_liquids(first, liquids);
                }
                if chunk.has_orientations() {
                    region.set_orientations(first, &chunk.orientations(row)[xs]);
                }
            }
            let local = part.seen_from(at * CHUNK);
            let index = |place| index_in(from, size, at * CHUNK + cell_in_chunk(place));
            chunk.damaged_in(local).for_each(|(at, damage)| region.set_damage(index(at), damage));
            chunk.data_in(local).for_each(|(at, data)| region.set_data(index(at), data.clone()));
        }
        let types = used.into_iter().filter_map(|id| self.generator().catalog().get(id));
        region.names = types.map(|info| info.name.clone()).collect();
        region
    }

    /// Returns a region as cells of this world, with its first at `from`. Types are matched by name.
    pub fn import(&self, region: RegionData, from: IVec3) -> Result<CellArray, UnknownType> {
        let catalog = self.generator().catalog();
        let find = |name: &String| {
            catalog.find(name).filter(|&id| id != AIR).ok_or_else(|| UnknownType(name.clone()))
        };
        let ids = [Ok(AIR)].into_iter().chain(region.names.iter().map(find));
        let ids = ids.collect::<Result<Vec<_>, _>>()?;
        Ok(region.into_cells(from, &ids))
    }
}
