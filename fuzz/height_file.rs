//! Gives any bytes to each decoder of height maps: `cargo fuzz run height_file`.
#![cfg_attr(fuzzing, no_main)]

#[cfg(fuzzing)]
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for extension in ["png", "exr", "raw", "r8", "r16", "r32"] {
        let _ = quarry_terrain::decode_height_file(extension, bytes);
    }
});

#[cfg(not(fuzzing))]
fn main() {
    eprintln!("Run this with `cargo fuzz run height_file`.");
}
