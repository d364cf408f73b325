//! The values that a formula is given by name: copies of a game's numbers and resources.

mod curve;
mod raster;

use serde::{Deserialize, Serialize};

use crate::NoiseSettings;
pub use curve::{Curve, CurvePoint};
pub use raster::{Raster, Samples};

/// One input of a formula.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Input {
    /// A constant.
    Number(f64),
    /// A noise, which is called with two or three numbers.
    Noise(NoiseSettings),
    /// A curve, which is called with one number. Its points are in order of x.
    Curve(Vec<CurvePoint>),
    /// An image's red channel, which is called with a position in pixels.
    Image(Raster),
}
