//! Listing, removing and restoring the instances in a box, loaded or not.

use glam::{DAffine3, IVec3};
use quarry_foliage::{Instance, REACH};
use quarry_storage::SectorChange;
use quarry_voxel::CellBox;

use super::placer::Filters;
use super::reader::ChunkReader;
use super::settings::MAX_INSTANCES;
use super::{FoliageAccess, FoliageId};

/// The most chunks that one query reads.
const MAX_CHUNKS: u64 = 1 << 16;

/// Why the box of a query was refused.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum FoliageBoxError {
    /// It covers too many chunks: how many.
    #[error("box covers {0} chunks of the world, and the limit is {MAX_CHUNKS}")]
    TooManyChunks(u64),
    /// Its area has room for too many instances: how many.
    #[error("box has room for {0} instances, and the limit is {MAX_INSTANCES}")]
    TooManyInstances(u64),
}

/// Decides, from its transform in cells, whether an instance is in the box of a query.
type IsInside<'a> = &'a dyn Fn(&DAffine3) -> bool;

impl FoliageAccess<'_> {
    /// Returns the transforms of the instances whose feet are in a box of cells, and pass a test.
    pub fn instances(
        &mut self,
        id: FoliageId,
        feet: CellBox,
        is_inside: IsInside,
    ) -> Result<Vec<DAffine3>, FoliageBoxError> {
        let mut found = Vec::new();
        self.visit(id, feet, is_inside, |_, transform| found.push(transform))?;
        Ok(found)
    }

    /// Removes the same instances for good, and returns how many there were.
    pub fn remove(
        &mut self,
        id: FoliageId,
        feet: CellBox,
        is_inside: IsInside,
    ) -> Result<usize, FoliageBoxError> {
        let mut found = Vec::new();
        self.visit(id, feet, is_inside, |instance, _| found.push(instance))?;
        if let Some(kind) = self.foliage.kinds.iter_mut().find(|kind| kind.id == id) {
            self.sources.removed.insert(kind.placer.key, found.iter().map(Instance::key).collect());
            kind.report_removed(&found);
            let cells = found.iter().map(|it| CellBox::sized(it.cell, IVec3::ONE));
            kind.invalidate(cells.fold(CellBox::EMPTY, CellBox::union));
        }
        Ok(found.len())
    }

    /// Forgets the removals on a box of cells, so that instances stand there again wherever the ground suits them.
    pub fn restore(&mut self, id: FoliageId, cells: CellBox) {
        self.uproot();
        if let Some(kind) = self.foliage.kinds.iter_mut().find(|kind| kind.id == id) {
            // A foot need not be in the cell that it stands on.
            let rise = IVec3::Y * REACH.y;
            let restored = self
                .sources
                .removed
                .restore(kind.placer.key, CellBox::new(cells.min - rise, cells.max + rise));
            restored.into_iter().for_each(|cells| kind.invalidate(cells));
        }
    }

    /// Takes on a change to a server's removals, and returns whether it made sense.
    pub fn follow(&mut self, change: &SectorChange) -> bool {
        let Some(cells) = self.sources.removed.follow(change) else { return false };
        let kinds = self.foliage.kinds.iter_mut().filter(|kind| kind.placer.key == change.kind);
        kinds.for_each(|kind| kind.invalidate(cells.intersection(self.sources.map.bounds())));
        true
    }

    fn visit(
        &mut self,
        id: FoliageId,
        feet: CellBox,
        is_inside: IsInside,
        mut visit: impl FnMut(Instance, DAffine3),
    ) -> Result<(), FoliageBoxError> {
        self.uproot();
        let Some(kind) = self.foliage.kinds.iter().find(|kind| kind.id == id) else {
            return Ok(());
        };
        let placer = &kind.placer;
        let cells = CellBox::new(feet.min - REACH, feet.max + REACH)
            .intersection(self.sources.map.bounds());
        let cells = placer.rules.clip(cells);
        let chunks = cells.chunks();
        let room = cells.size().x as f64
            * cells.size().z as f64
            * f64::from(kind.settings.placement.per_cell);
        if cells.is_empty() {
            return Ok(());
        } else if chunks.volume() > MAX_CHUNKS {
            return Err(FoliageBoxError::TooManyChunks(chunks.volume()));
        } else if room > MAX_INSTANCES {
            return Err(FoliageBoxError::TooManyInstances(room as u64));
        }
        let mut reader = ChunkReader::new(self.sources.map, chunks, false);
        for first in CellBox::new(chunks.min, chunks.max.with_y(chunks.min.y + 1)).iter() {
            reader.forget_before(first.z);
            let part = |y| cells.intersection(CellBox::of_chunk(first.with_y(y)));
            let candidates = placer.candidates(part(first.y), &reader);
            for y in chunks.min.y..chunks.max.y {
                let mut placed = placer.place(&candidates, part(y), &Filters::default(), &reader);
                placed.retain(|instance| is_inside(&placer.pose.transform(instance)));
                if !placed.is_empty() {
                    let filters = placer.filters(first.with_y(y), false, &mut self.sources);
                    placer.filter(&mut placed, &filters, &reader);
                    placed.into_iter().for_each(|it| visit(it, placer.pose.transform(&it)));
                }
            }
        }
        Ok(())
    }
}
