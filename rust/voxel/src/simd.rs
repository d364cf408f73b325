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

/// Starts loading the cache line that holds `value`, on the processors where stable Rust can.
#[inline(always)]
pub(crate) fn prefetch<T>(value: &T) {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        fearless_simd::kernel!(
            #[inline(always)]
            fn prefetch_line(_sse2: Sse2, address: *const i8) {
                _mm_prefetch::<_MM_HINT_T0>(address);
            }
        );
        if let Some(sse2) = fearless_simd::Level::baseline().as_sse2() {
            prefetch_line(sse2, std::ptr::from_ref(value).cast());
        }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = value;
}
