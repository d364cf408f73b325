//! Questions that the lists of stored and modified chunks answer, with no search of the cells.

use std::collections::BTreeSet;

use glam::{IVec3, Vec3Swizzles};
use quarry_storage::StorageError;
use quarry_voxel::{CHUNK, CellBox, CellData, cell_in_chunk, chunk_of, index_in_chunk};
use rustc_hash::FxHashSet;

use super::Map;

/// Returns cells or chunks in the order of a bulk array, each once: x runs fastest, then z, then y.
fn in_order(places: impl IntoIterator<Item = IVec3>) -> Vec<IVec3> {
    let sorted = BTreeSet::from_iter(places.into_iter().map(|at| at.yzx().to_array()));
    sorted.into_iter().map(|yzx| IVec3::from(yzx).zxy()).collect()
}

impl Map {
    /// Returns one cell's data. A cell outside the world has none.
    pub fn data(&mut self, cell: IVec3) -> Option<CellData> {
        let is_inside = self.bounds().contains(cell);
        is_inside.then(|| self.chunk(chunk_of(cell)).data_at(index_in_chunk(cell)).cloned())?
    }

    /// Returns the cells of a box that have data. Only chunks that have some are loaded: those
    /// that are stored or modified, and those in which it may be `generated`.
    pub fn find_data(
        &mut self,
        cells: CellBox,
        generated: Vec<IVec3>,
    ) -> Result<Vec<IVec3>, StorageError> {
        let cells = cells.intersection(self.bounds());
        let stored = self.storage().stored_chunks(Some(cells.chunks()))?;
        let stored = stored.into_iter().filter(|chunk| chunk.has_data).map(|chunk| chunk.at);
        let modified = self.cache.modified_in(cells.chunks()).into_keys();
        let mut found = Vec::new();
        for at in in_order(stored.chain(modified).chain(generated)) {
            let local = cells.intersection(CellBox::of_chunk(at)).seen_from(at * CHUNK);
            let data = self.chunk(at).data_in(local);
            found.extend(data.map(|(index, _)| at * CHUNK + cell_in_chunk(index)));
        }
        Ok(in_order(found))
    }

    /// Returns the chunks that may differ from what the generator makes without its scripts, other than by those scripts.
    pub fn ungenerated_chunks(&self) -> Result<FxHashSet<IVec3>, StorageError> {
        // A stored chunk may have been made by a script that has since changed or gone.
        let blueprint = self.generator().blueprint();
        let had_scripts = blueprint.scripts().next().is_some();
        let stored = self.storage().stored_chunks(None)?.into_iter();
        let stored =
            stored.filter(|chunk| had_scripts || !chunk.is_generated).map(|chunk| chunk.at);
        let world = self.bounds().chunks();
        Ok(stored
            .chain(self.cache.modified().map(|(at, _)| at))
            .filter(|&at| world.contains(at))
            .collect())
    }

    /// Returns the chunks that have been edited in this world, saved or not.
    pub fn edited_chunks(&self) -> Result<Vec<IVec3>, StorageError> {
        let stored = self.storage().stored_chunks(None)?;
        let stored = stored.into_iter().filter(|chunk| chunk.is_edited).map(|chunk| chunk.at);
        Ok(in_order(stored.chain(self.cache.modified().map(|(at, _)| at))))
    }
}
