//! Godot's `FastNoiseLite`, evaluated many points at a time.
//!
//! The `fastnoise-lite` crate defines it, and tests compare with that crate and with Godot. Each octave of
//! a noise or of its domain warp is a node of the formula's graph, and the fractal that joins them is
//! ordinary arithmetic there. So each octave gets its own lattice and its own bounds.

mod cellular;
mod fractal;
mod grid;
mod hashing;
mod octave;
mod simplex;

use serde::{Deserialize, Serialize};

pub use octave::Octave;

/// The settings of a `FastNoiseLite`, under its names.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct NoiseSettings {
    /// The algorithm of each octave.
    pub noise_type: NoiseKind,
    /// The seed of the first octave, and of the domain warp.
    pub seed: i32,
    /// What is added to a point before anything else.
    pub offset: [f32; 3],
    /// How octaves are joined.
    pub fractal_type: FractalKind,
    /// The noise's octaves.
    pub octaves: Octaves,
    /// How far a low octave damps the next.
    pub weighted_strength: f32,
    /// How often a ping-pong fractal folds back.
    pub ping_pong_strength: f32,
    /// The metric of cellular noise.
    pub cellular_distance_function: CellDistance,
    /// What cellular noise returns.
    pub cellular_return_type: CellValue,
    /// How far the points of cellular noise stray from their grid.
    pub cellular_jitter: f32,
    /// The domain warp, if it is enabled.
    pub domain_warp: Option<WarpSettings>,
}

/// A series of octaves.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Octaves {
    /// The number of octaves.
    pub count: i32,
    /// The frequency of the first.
    pub frequency: f32,
    /// The ratio of each one's frequency to the last.
    pub lacunarity: f32,
    /// The ratio of each one's amplitude to the last.
    pub gain: f32,
}

/// The domain warp of a noise.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct WarpSettings {
    /// The algorithm of each octave.
    pub warp_type: WarpKind,
    /// How far it moves a point.
    pub amplitude: f32,
    /// How octaves are joined.
    pub fractal_type: WarpFractal,
    /// The warp's octaves.
    pub octaves: Octaves,
}

/// Defines an enum whose variants are in the order of Godot's constants.
macro_rules! godot_enum {
    ($(#[$doc:meta])* $name:ident: $($variant:ident),+) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub enum $name {
            $(#[doc = concat!("Godot's constant for ", stringify!($variant), ".")] $variant),+
        }

        impl $name {
            /// Every variant, at the index of its constant in Godot.
            pub const ALL: &[Self] = &[$(Self::$variant),+];
        }
    };
}

godot_enum!(
    /// The algorithm of a noise.
    NoiseKind: Simplex, SimplexSmooth, Cellular, Perlin, ValueCubic, Value
);
godot_enum!(
    /// How a noise's octaves are joined.
    FractalKind: None, Fbm, Ridged, PingPong
);
godot_enum!(
    /// The metric of cellular noise.
    CellDistance: Euclidean, EuclideanSquared, Manhattan, Hybrid
);
godot_enum!(
    /// What cellular noise returns.
    CellValue: Value, Distance, Distance2, Distance2Add, Distance2Sub, Distance2Mul, Distance2Div
);
godot_enum!(
    /// The algorithm of a domain warp.
    WarpKind: Simplex, SimplexReduced, BasicGrid
);
godot_enum!(
    /// How a domain warp's octaves are joined.
    WarpFractal: None, Progressive, Independent
);

impl Default for NoiseSettings {
    /// Returns the settings of a new `FastNoiseLite`.
    fn default() -> Self {
        Self {
            noise_type: NoiseKind::SimplexSmooth,
            seed: 0,
            offset: [0.0; 3],
            fractal_type: FractalKind::Fbm,
            octaves: Octaves { count: 5, frequency: 0.01, lacunarity: 2.0, gain: 0.5 },
            weighted_strength: 0.0,
            ping_pong_strength: 2.0,
            cellular_distance_function: CellDistance::Euclidean,
            cellular_return_type: CellValue::Distance,
            cellular_jitter: 1.0,
            domain_warp: None,
        }
    }
}
