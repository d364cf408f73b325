//! The points at which the land under a structure is measured.

use glam::{IVec2, IVec3, Vec3Swizzles};
use quarry_voxel::CellBox;

use super::shapes::Outline;

/// The greatest distance between two points.
const SAMPLE_SPACING: i32 = 4;
/// How far around a structure the land must suit it.
const MARGIN: i32 = 2;

pub struct SamplePoints {
    /// Offsets from a site: a grid over all of the structure, then the site itself, and a grid over its footing.
    pub points: Vec<IVec2>,
    /// How many points the first grid has, in all and in each row.
    pub around: usize,
    pub across: usize,
}

impl SamplePoints {
    pub fn of(outline: &Outline) -> Self {
        let cells = outline.footing.iter().map(|&it| CellBox::sized(it, IVec3::ONE));
        let (footing, _) = grid(cells.fold(CellBox::EMPTY, CellBox::union));
        let (whole, across) = grid(outline.extent.grown(MARGIN));
        Self { around: whole.len(), across, points: [whole, vec![IVec2::ZERO], footing].concat() }
    }
}

/// Returns evenly spaced points from corner to corner of a box's x and z, and how many are in a row.
fn grid(cells: CellBox) -> (Vec<IVec2>, usize) {
    let span = (cells.size().xz() - 1).max(IVec2::ZERO);
    let steps = (span + SAMPLE_SPACING - 1) / SAMPLE_SPACING;
    let point = |at: IVec3| cells.min.xz() + span * at.xz() / steps.max(IVec2::ONE);
    (
        CellBox::sized(IVec3::ZERO, IVec3::new(steps.x + 1, 1, steps.y + 1))
            .iter()
            .map(point)
            .collect(),
        steps.x as usize + 1,
    )
}
