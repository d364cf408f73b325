//! The SIMD levels of this machine. Every kernel gives the same bits at each of them.

pub use fearless_simd::Level;
use fearless_simd::Simd;

/// Returns every level that this machine can run, the best first.
pub fn levels() -> Vec<Level> {
    let best = Level::new();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let levels = [
        best.as_avx512().map(Simd::level),
        best.as_avx2().map(Simd::level),
        best.as_sse4_2().map(Simd::level),
        best.as_sse2().map(Simd::level),
    ];
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    let levels = [Some(fearless_simd::dispatch!(best, simd => Simd::level(simd)))];
    levels.into_iter().flatten().collect()
}

/// Returns a level's name, such as `Avx2`.
pub fn name(level: Level) -> String {
    let described = format!("{level:?}");
    described.chars().take_while(|&c| c != '(').collect()
}
