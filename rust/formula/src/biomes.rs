//! What a formula can read of its world's biomes.

/// A value that depends on the climate at some x and z.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BiomeValue {
    /// The number of the biome, as [`Biomes::find`] gives it for that biome's name.
    Biome,
    /// From 0 to 1.
    Temperature,
    /// From 0 to 1.
    Humidity,
}

/// A world's biomes.
pub trait Biomes: Send + Sync {
    /// Returns a number below 256 for a biome's name, if there is such a biome.
    fn find(&self, name: &str) -> Option<usize>;

    /// Finds a value for the cell at each x and z.
    fn sample(&self, value: BiomeValue, points: [&[f64]; 2], results: &mut [f64]);
}

/// Stands in for the biomes of a world that is not known. Every name is that of its one biome.
pub struct AnyBiomes;

impl Biomes for AnyBiomes {
    fn find(&self, _: &str) -> Option<usize> {
        Some(0)
    }

    fn sample(&self, value: BiomeValue, _: [&[f64]; 2], results: &mut [f64]) {
        results.fill(if value == BiomeValue::Biome { 0.0 } else { 0.5 });
    }
}
