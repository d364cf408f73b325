//! Formulas against independent references: Rust's own maths, `fastnoise-lite`, and plain evaluation.

mod cells;
mod language;
mod noise;
mod random;

use glam::{DVec3, IVec3, Vec3Swizzles};
use quarry_formula::*;
use quarry_voxel::simd::Level;
use quarry_voxel::{Cell, Chunk, TypeId};

const STONE: TypeId = 1;
const GRASS: TypeId = 2;
const SAND: TypeId = 700;

fn settings(text: &str, inputs: &[(&str, Input)]) -> FormulaSettings {
    let inputs = inputs.iter().map(|(name, input)| (name.to_string(), input.clone()));
    FormulaSettings { formula: text.into(), inputs: inputs.collect() }
}

fn compile_at(
    settings: &FormulaSettings,
    seed: u64,
    level: Level,
) -> Result<Formula, FormulaError> {
    let types = [("stone", STONE), ("grass", GRASS), ("sand", SAND)];
    let find = |name: &str| types.iter().find(|it| it.0 == name).map(|it| it.1);
    Formula::new(settings, seed, &find, None, STONE, level)
}

fn compile(text: &str, inputs: &[(&str, Input)]) -> Formula {
    compile_at(&settings(text, inputs), 0, Level::new())
        .unwrap_or_else(|error| panic!("{text}\n{error}"))
}

/// Returns a noise with no fractal.
fn octave(noise_type: NoiseKind, frequency: f32) -> NoiseSettings {
    let usual = NoiseSettings::default();
    let octaves = Octaves { frequency, ..usual.octaves };
    NoiseSettings { noise_type, fractal_type: FractalKind::None, octaves, ..usual }
}

fn distance_at(formula: &Formula, point: DVec3) -> f64 {
    Sampler::new(formula).sample(&[point])[0].0
}

/// Returns a chunk with nothing before the formula.
fn generate(formula: &Formula, chunk: IVec3) -> Chunk {
    formula.apply(&formula.column(chunk.xz()), chunk, &Chunk::filled(Cell::EMPTY))
}
