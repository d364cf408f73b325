//! Copying a box of cells out of a world, and into one.

use glam::IVec3;
use quarry_voxel::{AIR, CHUNK, CellBox, ROWS, SIDE, TypeId, place_in_chunk};

use crate::queries::index_in;
use crate::{Change, Staged, World};
use quarry_storage::RegionData;

/// An excerpt has a type that the world lacks.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("has the type \"{0}\", which the catalog lacks")]
pub struct UnknownType(String);

impl<M: Staged> World<M> {
    /// The cells of a box of up to [`crate::MAX_BULK_CELLS`]. Outside the world they are empty.
    pub fn export(&mut self, from: IVec3, size: IVec3) -> RegionData {
        let (mut excerpt, mut used) = (RegionData::new(from, size), Vec::new());
        // An excerpt numbers only the types that it has, as they come.
        let mut own_ids = vec![AIR; self.generator().catalog().types().len() + 1];
        let cells = CellBox::sized(from, size).intersection(self.bounds());
        for at in cells.chunks().iter() {
            let (chunk, part) = (self.store.read(at), cells.intersection(CellBox::of_chunk(at)));
            for start in part.rows() {
                let (row, x) = place_in_chunk(start);
                let xs = x..x + part.size().x as usize;
                let mut types: [TypeId; SIDE] = chunk.types(row);
                for id in types[xs.clone()].iter_mut().filter(|id| **id != AIR) {
                    let own = &mut own_ids[usize::from(*id)];
                    if *own == AIR {
                        used.push(*id);
                        *own = used.len() as TypeId;
                    }
                    *id = *own;
                }
                excerpt.set(
                    index_in(from, size, start),
                    &chunk.densities(row)[xs.clone()],
                    &types[xs],
                );
            }
            for (place, damage) in chunk.damaged() {
                let [x, y, z] =
                    [place % SIDE, place / ROWS, place / SIDE % SIDE].map(|it| it as i32);
                let cell = at * CHUNK + IVec3::new(x, y, z);
                if part.contains(cell) {
                    excerpt.set_damage(index_in(from, size, cell), damage);
                }
            }
        }
        let types = used.into_iter().filter_map(|id| self.generator().catalog().get(id));
        excerpt.names = types.map(|info| info.name.clone()).collect();
        excerpt
    }

    /// Writes an excerpt with its first cell at `from`. Types are matched by name.
    pub fn import(&mut self, excerpt: &RegionData, from: IVec3) -> Result<Change, UnknownType> {
        let catalog = self.generator().catalog();
        let find = |name: &String| {
            catalog.find(name).filter(|&id| id != AIR).ok_or_else(|| UnknownType(name.clone()))
        };
        let ids = [Ok(AIR)].into_iter().chain(excerpt.names.iter().map(find));
        let (ids, size) = (ids.collect::<Result<Vec<_>, _>>()?, excerpt.size);
        Ok(self
            .replace(CellBox::sized(from, size), |at| excerpt.get(index_in(from, size, at), &ids)))
    }
}
