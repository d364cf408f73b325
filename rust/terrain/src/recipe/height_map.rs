//! A height map image.

use std::sync::Arc;

use glam::DVec2;
use serde::{Deserialize, Serialize};

/// Heights from 0 to 65,535, in rows that run along x. A clone shares them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HeightMap {
    width: usize,
    samples: Arc<Vec<u16>>,
}

impl HeightMap {
    /// Creates a height map from whole rows of `width` samples.
    pub fn new(width: usize, samples: Vec<u16>) -> Self {
        Self { width, samples: samples.into() }
    }

    /// Returns the number of samples in a row.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Returns all samples, row by row.
    pub fn samples(&self) -> &[u16] {
        &self.samples
    }

    pub(crate) fn is_valid(&self) -> bool {
        !self.samples.is_empty() && self.samples.len().is_multiple_of(self.width)
    }

    /// Returns the interpolated height from 0 to 1 at a point, in pixels from the centre. The edges
    /// extend for ever.
    pub(crate) fn at(&self, point: DVec2) -> f32 {
        let last = DVec2::new(self.width as f64, (self.samples.len() / self.width) as f64) - 1.0;
        let point = (point + last / 2.0).clamp(DVec2::ZERO, last);
        let low = point.floor().as_usizevec2();
        let high = point.ceil().as_usizevec2();
        let share = (point - point.floor()).as_vec2();
        let [near, far] = [low.y, high.y].map(|row| {
            let [left, right] =
                [low.x, high.x].map(|x| f32::from(self.samples[row * self.width + x]));
            left + (right - left) * share.x
        });
        (near + (far - near) * share.y) / f32::from(u16::MAX)
    }
}
