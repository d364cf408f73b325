//! Gives any bytes to the readers of `.vox` files and of stored models: `cargo fuzz run vox`.
#![cfg_attr(fuzzing, no_main)]

#[cfg(fuzzing)]
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    quarry_model::read_anything(bytes);
});

#[cfg(not(fuzzing))]
fn main() {
    eprintln!("Run this with `cargo fuzz run vox`.");
}
