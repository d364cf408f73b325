//! A model: frames of one size, and their palette.

use glam::IVec3;
use quarry_voxel::CellBox;

use crate::error::Result;
use crate::{Cells, Limit, MAX_SIDE, Palette, VoxFile};

pub const FRAMES: Limit = Limit { max: 4096, what: "frames" };

/// A voxel model: frames of one size, and their palette. Clones are cheap, and copy on write.
#[derive(Clone)]
pub struct Model {
    /// The frames of animation. There is at least one.
    pub(crate) frames: Vec<Cells>,
    /// What the cells' indices stand for.
    pub palette: Palette,
}

impl Default for Model {
    fn default() -> Self {
        Self { frames: vec![Cells::default()], palette: Palette::default() }
    }
}

impl Model {
    /// Creates a model with one empty frame. The size must not be negative.
    pub fn new(size: IVec3) -> Result<Self> {
        size.to_array().into_iter().try_for_each(|side| MAX_SIDE.check(side))?;
        Ok(Self { frames: vec![Cells::new(size)], ..Self::default() })
    }

    /// Reads the whole scene of a `.vox` file as one model.
    pub fn from_vox(bytes: &[u8]) -> Result<Self> {
        VoxFile::parse(bytes)?.compose()
    }

    /// Returns the size in cells, which every frame shares.
    pub fn size(&self) -> IVec3 {
        self.frames[0].size()
    }

    /// Returns the frames of animation. There is at least one.
    pub fn frames(&self) -> &[Cells] {
        &self.frames
    }

    /// Sets a cell in one frame, and returns whether that changed it. See [`Cells::set`].
    pub fn set(&mut self, frame: usize, cell: IVec3, index: u8) -> bool {
        self.frames[frame].set(cell, index)
    }

    /// Carves a shape out of every frame, and returns whether any changed. Frames that shared their
    /// cells still do. See [`Cells::carve`].
    pub fn carve(&mut self, bounds: CellBox, contains: impl Fn(IVec3) -> bool) -> bool {
        let mut is_changed = false;
        for run in self.frames.chunk_by_mut(Cells::is) {
            is_changed |= run[0].carve(bounds, &contains);
            run.fill(run[0].clone());
        }
        is_changed
    }
}
