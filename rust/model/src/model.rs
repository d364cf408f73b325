//! A model: frames of one size, and their palette.

use glam::IVec3;
use quarry_voxel::CellBox;

use crate::error::Result;
use crate::{Cells, Limit, MAX_SIDE, Palette, VoxFile};

pub const FRAMES: Limit = Limit { most: 4096, of: "frames" };

/// A clone is cheap, and shares all that neither changes.
#[derive(Clone)]
pub struct Model {
    /// There is at least one.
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
    /// One empty frame, of a size that is not negative.
    pub fn new(size: IVec3) -> Result<Self> {
        size.to_array().into_iter().try_for_each(|side| MAX_SIDE.check(side))?;
        Ok(Self { frames: vec![Cells::new(size)], ..Self::default() })
    }

    /// The scene of a `.vox` file.
    pub fn from_vox(bytes: &[u8]) -> Result<Self> {
        VoxFile::parse(bytes)?.compose()
    }

    /// That of every frame.
    pub fn size(&self) -> IVec3 {
        self.frames[0].size()
    }

    /// There is at least one.
    pub fn frames(&self) -> &[Cells] {
        &self.frames
    }

    /// [`Cells::set`], in one frame.
    pub fn set(&mut self, frame: usize, cell: IVec3, index: u8) -> bool {
        self.frames[frame].set(cell, index)
    }

    /// [`Cells::carve`], in every frame. Those that were the same stay shared.
    pub fn carve(&mut self, bounds: CellBox, holds: impl Fn(IVec3) -> bool) -> bool {
        let mut is_changed = false;
        for run in self.frames.chunk_by_mut(Cells::is) {
            is_changed |= run[0].carve(bounds, &holds);
            run.fill(run[0].clone());
        }
        is_changed
    }
}
