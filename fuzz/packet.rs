//! Gives any bytes to the decoders of packets and messages: `cargo fuzz run packet`.
#![cfg_attr(fuzzing, no_main)]

#[cfg(fuzzing)]
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    use quarry_terrain::{Generator, Recipe};
    use quarry_voxel::{Catalog, CellBox, simd::Level};

    static GENERATOR: std::sync::LazyLock<Generator> = std::sync::LazyLock::new(|| {
        let bounds = CellBox::world(-32, 32);
        Generator::new(&Recipe::flat(9), &Catalog::default(), 0, bounds, Level::new()).unwrap()
    });
    quarry_net::decode_anything(bytes, &GENERATOR);
});

#[cfg(not(fuzzing))]
fn main() {
    eprintln!("Run this with `cargo fuzz run packet`.");
}
