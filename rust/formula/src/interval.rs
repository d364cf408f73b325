//! Bounds on a value.

/// The largest magnitude of any value. Squares of such values still fit an `f32`.
pub const LIMIT: f64 = 1e18;

/// The lowest and highest that a value can be, both included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Interval {
    /// Every value.
    pub const ALL: Self = Self::new(-LIMIT, LIMIT);
    /// A condition that may be false, which is 0, or true, which is 1.
    pub const EITHER: Self = Self::new(0.0, 1.0);

    pub const fn new(low: f64, high: f64) -> Self {
        Self { low, high }
    }

    pub const fn point(value: f64) -> Self {
        Self::new(value, value)
    }

    /// Returns the smallest interval that holds some values.
    #[inline(always)]
    pub fn around(values: impl IntoIterator<Item = f64>) -> Self {
        let empty = Self::new(f64::INFINITY, f64::NEG_INFINITY);
        values.into_iter().fold(empty, |all, value| all.hull(Self::point(value)))
    }

    /// Returns the smallest interval that holds both.
    #[inline(always)]
    pub fn hull(self, other: Self) -> Self {
        Self::new(lesser(self.low, other.low), greater(self.high, other.high))
    }

    /// Returns the only value in the interval, if it has just one.
    pub fn single(self) -> Option<f64> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn contains(self, value: f64) -> bool {
        self.low <= value && value <= self.high
    }

    /// Returns the interval of the value's magnitude.
    pub fn abs(self) -> Self {
        Self::new(self.low.max(-self.high).max(0.0), self.high.max(-self.low))
    }

    /// Returns the interval with room for the rounding of a function that may not be exactly monotonic.
    pub fn padded(self) -> Self {
        let margin = self.abs().high * 1e-12 + 1e-300;
        Self::new((self.low - margin).max(-LIMIT), (self.high + margin).min(LIMIT))
    }
}

/// Returns the lesser value, and the second if they are equal or either is NaN. Unlike `f64::min`, it
/// treats the two zeros alike on every platform.
#[inline(always)]
pub fn lesser<T: PartialOrd>(a: T, b: T) -> T {
    if a < b { a } else { b }
}

/// Returns the greater value, and the second if they are equal or either is NaN.
#[inline(always)]
pub fn greater<T: PartialOrd>(a: T, b: T) -> T {
    if a > b { a } else { b }
}
