//! The state of one chunk's colliders.

use crate::geometry::Sections;
use crate::map::SharedChunk;

/// How many missing sections one mesh job is given, so that it stays short.
const SECTIONS_PER_JOB: usize = 4;

/// What one section's collider was built from.
#[derive(Clone, Copy, Default)]
pub struct Build {
    pub revision: u64,
    /// Zero if the collider has no triangles.
    pub hash: u64,
}

pub struct ChunkColliders {
    /// The sections that anchors and areas want.
    pub wanted: Sections,
    /// The sections that bodies may soon need.
    pub ahead: Sections,
    /// The sections that stay once they are built, so that hovering at a border frees nothing.
    pub kept: Sections,
    /// The sections that have been built, with or without triangles.
    pub built: Sections,
    /// The built sections that lack an edit.
    pub stale: Sections,
    /// The revision of the last edit that made a section stale.
    pub changed_at: u64,
    /// By section.
    pub builds: Box<[Build; 64]>,
    /// The chunks that a worker has been asked to load for these colliders.
    pub loading: Vec<SharedChunk>,
    /// The chunk with the lowest rank is built first.
    pub rank: i64,
}

impl Default for ChunkColliders {
    fn default() -> Self {
        Self {
            wanted: Sections::NONE,
            ahead: Sections::NONE,
            kept: Sections::NONE,
            built: Sections::NONE,
            stale: Sections::NONE,
            changed_at: 0,
            builds: Box::new([Build::default(); 64]),
            loading: Vec::new(),
            rank: 0,
        }
    }
}

impl ChunkColliders {
    /// Returns which of some sections are missing or stale.
    pub fn unready(&self, sections: Sections) -> Sections {
        sections & (!self.built | self.stale)
    }

    /// Returns every section that is still to be built.
    pub fn work(&self) -> Sections {
        self.unready(self.wanted | self.ahead | self.built)
    }

    /// Marks a few missing sections as stale, so that the chunk's next mesh job builds them. Under
    /// constant edits there is no other moment at which they would match its mesh.
    ///
    /// The sections may have missed edits up to the chunk's `revision`, so an older job leaves them
    /// stale.
    pub fn defer_to_mesh_job(&mut self, revision: u64) {
        let missing: Sections = (self.work() & !self.built).iter().take(SECTIONS_PER_JOB).collect();
        if missing.any() {
            self.built |= missing;
            self.stale |= missing;
            self.changed_at = self.changed_at.max(revision);
        }
    }
}
