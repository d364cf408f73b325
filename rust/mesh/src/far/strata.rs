//! The strata of distant cliffs: bands of types by height, and the slices that steep ground is drawn in.

use std::ops::Range;

use glam::Vec3;
use quarry_voxel::TypeId;
use thin_vec::ThinVec;

/// The most bands that a texel has.
pub const MAX_BANDS: usize = 12;

/// A stretch of a cliff's face that has one type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Band {
    /// The y of its lowest cell, and of its highest.
    pub heights: [i16; 2],
    /// The type.
    pub type_id: TypeId,
}

impl Band {
    /// Returns the bands of a face from the bottom up, as finely as a texel of some side shows them. `type_at`
    /// gives the type at a y, where the face has one.
    pub fn find(
        heights: Range<i32>,
        side: i32,
        mut type_at: impl FnMut(i32) -> Option<TypeId>,
    ) -> ThinVec<Self> {
        let step = (side / 4).max((heights.len() as i32 - 1) / (MAX_BANDS as i32 - 1) + 1);
        let mut bands = Vec::<Self>::new();
        // Steps start at multiples of their size, so that the bands of one texel go on in the next.
        for first in (heights.start.div_euclid(step) * step..heights.end).step_by(step as usize) {
            let [bottom, middle, top] = [0, step / 2, step - 1]
                .map(|up| (first + up).clamp(heights.start, heights.end - 1));
            match (type_at(middle), bands.last_mut()) {
                (None, _) => {}
                (Some(type_id), Some(last)) if last.type_id == type_id => {
                    last.heights[1] = top as i16
                }
                (Some(type_id), _) => {
                    bands.push(Self { heights: [bottom as i16, top as i16], type_id })
                }
            }
        }
        bands.truncate(MAX_BANDS);
        bands.into()
    }

    /// Returns the type at a y in the first of some faces that has that height.
    pub(super) fn type_at<'a>(faces: impl Iterator<Item = &'a [Self]>, y: i32) -> Option<TypeId> {
        let has = |band: &&Self| (band.heights[0].into()..=band.heights[1].into()).contains(&y);
        faces.flatten().find(has).map(|band| band.type_id)
    }
}

/// Returns the part of a triangle between two heights, as the weights of its corners at each vertex.
pub(super) fn slice(heights: Vec3, [bottom, top]: [f32; 2]) -> impl Iterator<Item = Vec3> {
    (0..3).flat_map(move |from| {
        let to = (from + 1) % 3;
        let crossing = |y: f32| {
            let share = (y - heights[from]) / (heights[to] - heights[from]);
            (share > 0.0 && share < 1.0).then(|| Vec3::AXES[from].lerp(Vec3::AXES[to], share))
        };
        let [first, second] =
            if heights[from] < heights[to] { [bottom, top] } else { [top, bottom] };
        let corner = (bottom..=top).contains(&heights[from]).then_some(Vec3::AXES[from]);
        [corner, crossing(first), crossing(second)].into_iter().flatten()
    })
}
