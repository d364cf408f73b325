//! Compiles any text as a formula, and makes a chunk with it: `cargo fuzz run formula`.
#![cfg_attr(fuzzing, no_main)]

#[cfg(fuzzing)]
libfuzzer_sys::fuzz_target!(|text: &str| {
    use quarry_formula::{CurvePoint, Formula, FormulaSettings, Input, NoiseSettings, Raster};
    use quarry_voxel::simd::Level;
    use quarry_voxel::{Cell, Chunk};

    let point = |x, y| CurvePoint { x, y, left_tangent: 1.0, right_tangent: -2.0 };
    let inputs = [
        ("ridges", Input::Noise(NoiseSettings::default())),
        ("cells", Input::Noise(NoiseSettings::default())),
        ("curve", Input::Curve(vec![point(0.0, 0.0), point(1.0, 3.0)])),
        ("image", Input::Image(Raster::from_values(2, &[0.0, 9.0, -4.0, 1.0]))),
    ];
    let inputs = inputs.map(|(name, input)| (name.to_owned(), input)).into();
    let settings = FormulaSettings { formula: text.into(), inputs };
    if let Ok(formula) = Formula::new(
        &settings,
        0,
        &|_| Some(2),
        Some(std::sync::Arc::new(quarry_formula::AnyBiomes)),
        1,
        Level::new(),
    ) {
        let column = formula.column([0, 0].into());
        formula.apply(&column, [0, 0, 0].into(), &Chunk::filled(Cell::EMPTY));
    }
});

#[cfg(not(fuzzing))]
fn main() {
    eprintln!("Run this with `cargo fuzz run formula`.");
}
