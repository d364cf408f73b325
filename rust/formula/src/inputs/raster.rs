//! One channel of an image: a height map, a splat map's weights, or a formula's input.

use std::sync::Arc;

use glam::DVec2;
use serde::{Deserialize, Serialize};

/// A raster's values, row by row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Samples {
    /// Fractions of 255.
    Bytes(Vec<u8>),
    /// Fractions of 65,535.
    Words(Vec<u16>),
    /// Values in any range.
    Floats(Vec<f32>),
}

/// A grid of values, in rows that run along x. A clone shares them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Raster {
    width: usize,
    samples: Arc<Samples>,
}

impl Samples {
    fn len(&self) -> usize {
        match self {
            Self::Bytes(samples) => samples.len(),
            Self::Words(samples) => samples.len(),
            Self::Floats(samples) => samples.len(),
        }
    }

    /// Returns a sample as it is stored.
    #[inline]
    fn get(&self, index: usize) -> f32 {
        match self {
            Self::Bytes(samples) => samples[index].into(),
            Self::Words(samples) => samples[index].into(),
            Self::Floats(samples) => samples[index],
        }
    }

    /// Returns the stored sample that stands for 1.
    fn unit(&self) -> f32 {
        match self {
            Self::Bytes(_) => u8::MAX.into(),
            Self::Words(_) => u16::MAX.into(),
            Self::Floats(_) => 1.0,
        }
    }
}

impl Raster {
    /// The most pixels along a side. It is a power of two and one, as terrain tools export.
    pub const MAX_SIDE: usize = 8193;
    /// The largest magnitude of a value. More than this is a tool's mark for missing data.
    pub const MAX_VALUE: f32 = 30_000.0;

    /// Creates a raster from whole rows of `width` samples.
    pub fn new(width: usize, samples: Samples) -> Self {
        Self { width, samples: samples.into() }
    }

    /// Creates a raster that holds `values` exactly, in bytes if they are all fractions of 255.
    pub fn from_values(width: usize, values: &[f32]) -> Self {
        let byte = |&value: &f32| {
            Some((value * 255.0).round() as u8).filter(|&it| f32::from(it) / 255.0 == value)
        };
        let bytes = values.iter().map(byte).collect::<Option<_>>();
        Self::new(width, bytes.map_or_else(|| Samples::Floats(values.to_vec()), Samples::Bytes))
    }

    /// Returns the number of samples in a row.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Returns the width and the number of rows.
    pub fn size(&self) -> DVec2 {
        DVec2::new(self.width as f64, (self.samples.len() / self.width) as f64)
    }

    /// Returns the samples as they are stored.
    pub fn samples(&self) -> &Samples {
        &self.samples
    }

    /// Returns every value, row by row.
    pub fn values(&self) -> impl Iterator<Item = f32> {
        let unit = self.samples.unit();
        (0..self.samples.len()).map(move |index| self.samples.get(index) / unit)
    }

    /// Checks that the raster has whole rows, and that every value is within [`Self::MAX_VALUE`]. An error
    /// completes a sentence that starts with the raster's name.
    pub fn check(&self) -> Result<(), String> {
        let count = self.samples.len();
        if count == 0 || !count.is_multiple_of(self.width) {
            return Err("is empty or cut short".into());
        }
        let Samples::Floats(values) = &*self.samples else { return Ok(()) };
        match values.iter().position(|it| it.is_nan() || it.abs() > Self::MAX_VALUE) {
            None => Ok(()),
            Some(at) => Err(format!(
                "has the value {:?} at pixel ({}, {}), and the limit is {} either way. Fill in any missing data",
                values[at],
                at % self.width,
                at / self.width,
                Self::MAX_VALUE
            )),
        }
    }

    /// Returns the interpolated value at a point, in pixels from the middle of the first. The edges
    /// extend for ever.
    #[inline]
    pub fn at(&self, point: DVec2) -> f32 {
        let point = point.clamp(DVec2::ZERO, self.size() - 1.0);
        let low = point.floor().as_usizevec2();
        let high = point.ceil().as_usizevec2();
        let share = (point - point.floor()).as_vec2();
        let [near, far] = [low.y, high.y].map(|row| {
            let [left, right] = [low.x, high.x].map(|x| self.samples.get(row * self.width + x));
            left + (right - left) * share.x
        });
        (near + (far - near) * share.y) / self.samples.unit()
    }

    /// Returns the interpolated value at a point, in pixels from the centre.
    #[inline]
    pub fn at_centered(&self, point: DVec2) -> f32 {
        self.at(point + (self.size() - 1.0) / 2.0)
    }
}

impl Default for Raster {
    /// Returns a raster with no samples, which stands in for one that is stored elsewhere.
    fn default() -> Self {
        Self::new(0, Samples::Bytes(Vec::new()))
    }
}

impl PartialEq for Raster {
    fn eq(&self, other: &Self) -> bool {
        let is_shared = Arc::ptr_eq(&self.samples, &other.samples);
        self.width == other.width && (is_shared || self.samples == other.samples)
    }
}
