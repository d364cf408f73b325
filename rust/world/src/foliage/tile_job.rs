//! The job that places the missing columns of one tile, and makes a batch of all of them.

use std::sync::Arc;

use glam::{IVec2, IVec3};
use quarry_foliage::Batch;
use quarry_jobs::{CancelToken, Job, Step};
use quarry_mesh::far::TileKey;

use super::FoliageId;
use super::column::{Column, ColumnRequest, NearHeights};
use super::placer::Placer;
use super::reader::ChunkReader;

pub struct TileJob {
    pub kind: FoliageId,
    pub key: TileKey,
    pub token: CancelToken,
    pub placer: Arc<Placer>,
    pub near: NearHeights,
    pub reader: ChunkReader,
    /// The chunks that may reach above the generator's ceiling, once the first step has listed them.
    pub edited: Option<Vec<IVec3>>,
    /// The columns to place, last first.
    pub missing: Vec<ColumnRequest>,
    /// The columns that are known, in any order.
    pub columns: Vec<(IVec2, Arc<Column>)>,
    /// The columns that the tile shows, in order.
    pub shown: Vec<Arc<Column>>,
    /// Whether the columns have turned out to differ from those. If so, `batch` is theirs.
    pub has_changed: bool,
    pub batch: Option<Batch>,
}

impl Job for TileJob {
    fn step(&mut self) -> Step {
        if let Some(request) = self.missing.pop() {
            let chunks = self.key.cells(self.reader.generator().bounds()).chunks();
            let edited = self.edited.get_or_insert_with(|| self.reader.edited_in(chunks));
            self.reader.forget_before(request.at.y);
            let column = Column::place(&self.placer, &request, &self.near, edited, &self.reader);
            self.columns.push((request.at, column.into()));
        }
        if !self.missing.is_empty() {
            return Step::More;
        }
        self.reader.forget_before(i32::MAX);
        self.columns.sort_unstable_by_key(|(at, _)| [at.y, at.x]);
        let columns = self.columns.iter().map(|(_, column)| column);
        self.has_changed = self.shown.len() != columns.len()
            || !self.shown.iter().zip(columns.clone()).all(|(old, new)| old.is_like(new));
        if self.has_changed {
            self.batch = Batch::new(columns.map(|it| &*it.placed), self.key.corner());
        }
        Step::Done
    }

    fn is_cancelled(&self) -> bool {
        self.token.is_cancelled()
    }

    /// Counts columns of chunks.
    fn weight(&self) -> usize {
        self.missing.len()
    }
}
