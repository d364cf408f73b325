//! What the engine has of one tile, and the uploads that bring that up to date.

use std::sync::Arc;

use quarry_foliage::Batch;
use quarry_mesh::far::TileKey;

use super::column::Column;
use super::layout::Layout;
use crate::frame::{FoliageEvent, FoliagePart};

/// A tile that has instances.
pub struct Drawing {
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
}

impl Drawing {
    pub fn new(batch: Batch, columns: Vec<Arc<Column>>) -> Self {
        Self { parts: vec![None; batch.parts()], batch, columns, distance: 1.0, is_distant: false }
    }

    /// Follows the viewers, as far as that needs no upload.
    pub fn follow(&mut self, key: TileKey, layout: &Layout, emit: &mut dyn FnMut(FoliageEvent)) {
        let (distance, is_near) =
            layout.sight_of(key, self.batch.bounds.map(|corner| corner.y.into()));
        self.distance = (distance / layout.settings.view_distance).min(1.0) as f32;
        self.is_distant = !is_near && layout.settings.has_distant_mesh;
        for (index, part) in self.parts.iter_mut().enumerate() {
            let count = self.batch.count_at(index, self.distance);
            if part.as_mut().is_some_and(|it| std::mem::replace(&mut it.count, count) != count) {
                emit(FoliageEvent::Count(key, index, count));
            }
        }
    }

    /// Returns the first part that is wanted, and is missing or has the wrong mesh.
    pub fn next_upload(&self) -> Option<usize> {
        (0..self.parts.len()).find(|&index| {
            self.parts[index].is_none_or(|it| it.is_distant != self.is_distant)
                && self.batch.count_at(index, self.distance) > 0
        })
    }

    /// Uploads a part.
    pub fn upload(
        &mut self,
        key: TileKey,
        index: usize,
        layout: &Layout,
        emit: &mut dyn FnMut(FoliageEvent),
    ) {
        let placement = &layout.settings.placement;
        let metres = layout.settings.view_distance as f32 * placement.cell_size;
        let stands = || self.columns.iter().map(|column| &column.stand);
        let part = FoliagePart {
            instances: self.batch.count_at(index, 0.0) as usize,
            write: &|floats| self.batch.write(index, stands(), placement.pose, metres, floats),
            bounds: self.batch.bounds,
            is_distant: self.is_distant,
        };
        let count = self.batch.count_at(index, self.distance);
        emit(FoliageEvent::Part(key, index, part));
        emit(FoliageEvent::Count(key, index, count));
        self.parts[index] = Some(Uploaded { count, is_distant: self.is_distant });
    }

    /// Returns the number of instances that each MultiMesh draws, for those that draw any.
    pub fn drawn(&self) -> impl Iterator<Item = usize> {
        self.parts.iter().flatten().map(|part| part.count as usize).filter(|&count| count > 0)
    }
}
