//! What the engine has of one tile, and the uploads that bring that up to date.

use std::sync::Arc;

use quarry_foliage::Batch;
use quarry_mesh::far::TileKey;

use super::column::Column;
use super::layout::Layout;
use crate::frame::{FoliageEvent, FoliagePart};

/// A tile that has instances.
pub struct TileMeshes {
    batch: Batch,
    /// The columns that the batch was made from.
    pub columns: Vec<Arc<Column>>,
    /// The distance from the nearest viewer, as a share of the view distance.
    distance: f32,
    is_distant: bool,
    /// For each part of the batch, what has been uploaded.
    parts: Vec<Option<Uploaded>>,
}

#[derive(Clone, Copy)]
struct Uploaded {
    count: u32,
    is_distant: bool,
    /// Whether it is from an earlier batch.
    is_stale: bool,
}

impl TileMeshes {
    pub fn new(batch: Batch, columns: Vec<Arc<Column>>) -> Self {
        Self { parts: vec![None; batch.parts()], batch, columns, distance: 1.0, is_distant: false }
    }

    /// Keeps the parts of the tile's earlier meshes until each is replaced, and returns whether they match its own.
    pub fn take_over(&mut self, earlier: Self) -> bool {
        let matches = earlier.parts.len() == self.parts.len();
        for (part, old) in self.parts.iter_mut().zip(earlier.parts).filter(|_| matches) {
            *part = old.map(|old| Uploaded { is_stale: true, ..old });
        }
        matches
    }

    /// Follows the viewers, as far as that needs no upload.
    pub fn follow(&mut self, key: TileKey, layout: &Layout, emit: &mut dyn FnMut(FoliageEvent)) {
        let (distance, is_near) =
            layout.sight_of(key, self.batch.bounds.map(|corner| corner.y.into()));
        self.distance = (distance / layout.settings.view_distance).min(1.0) as f32;
        self.is_distant = !is_near && layout.settings.has_distant_mesh;
        for (index, part) in self.parts.iter_mut().enumerate() {
            let count = self.batch.count_at(index, self.distance);
            let part = part.as_mut().filter(|it| !it.is_stale || count == 0);
            if part.is_some_and(|it| std::mem::replace(&mut it.count, count) != count) {
                emit(FoliageEvent::Count(key, index, count));
            }
        }
    }

    /// Returns the first part that is wanted, and is missing or stale or has the wrong mesh.
    pub fn next_upload(&self) -> Option<usize> {
        (0..self.parts.len()).find(|&index| {
            self.parts[index].is_none_or(|it| it.is_stale || it.is_distant != self.is_distant)
                && self.batch.count_at(index, self.distance) > 0
        })
    }

    /// Uploads a part, and returns how many instances it has.
    pub fn upload(
        &mut self,
        key: TileKey,
        index: usize,
        layout: &Layout,
        emit: &mut dyn FnMut(FoliageEvent),
    ) -> usize {
        let placement = &layout.settings.placement;
        let metres = layout.settings.view_distance as f32 * placement.cell_size;
        let columns = || self.columns.iter().map(|column| &*column.placed);
        let instances = self.batch.count_at(index, 0.0) as usize;
        let part = FoliagePart {
            instances,
            write: &|floats| self.batch.write(index, columns(), placement.pose, metres, floats),
            bounds: self.batch.bounds,
            is_distant: self.is_distant,
        };
        let count = self.batch.count_at(index, self.distance);
        emit(FoliageEvent::Part(key, index, part));
        emit(FoliageEvent::Count(key, index, count));
        self.parts[index] = Some(Uploaded { count, is_distant: self.is_distant, is_stale: false });
        instances
    }

    /// Returns the number of instances that each MultiMesh draws, for those that draw any.
    pub fn drawn(&self) -> impl Iterator<Item = usize> {
        self.parts.iter().flatten().map(|part| part.count as usize).filter(|&count| count > 0)
    }
}
