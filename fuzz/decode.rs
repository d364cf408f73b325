//! Gives any bytes to the decoders of chunks, regions and headers: `cargo fuzz run decode`.
#![cfg_attr(fuzzing, no_main)]

#[cfg(fuzzing)]
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    quarry_storage::decode_anything(bytes);
});

#[cfg(not(fuzzing))]
fn main() {
    eprintln!("Run this with `cargo fuzz run decode`.");
}
