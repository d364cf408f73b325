//! The arithmetic operations, each with the bounds on its result.
//!
//! Rounding never reverses an order, so an operation that IEEE 754 defines exactly is bounded by applying
//! it to the ends of its operands. Only the others need padding.

use std::f64::consts::{PI, TAU};

use crate::interval::{Interval, LIMIT, greater, lesser};

/// Adding this rounds a value below 2^51 to a whole number, which is then in the sum's low bits.
pub const ROUNDER: f64 = 6_755_399_441_055_744.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    Negate,
    /// Turns 0 into 1, and 1 into 0.
    Not,
    Abs,
    Square,
    Sqrt,
    Floor,
    Round,
    Trunc,
    /// Clamps to [`LIMIT`].
    Limit,
    /// The sine of an angle in whole turns.
    SinTurns,
    Asin,
    Exp,
    Log,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Min,
    Max,
    Power,
    Atan2,
    /// Gives 1 if the first is less than the second, and otherwise 0.
    Less,
    /// Gives 1 if they are equal, and otherwise 0.
    Equal,
}

/// Defines `apply` for one value and `apply_strip` for many, so that the choice of operation is outside
/// the loop that is vectorised.
macro_rules! operations {
    ($type:ident($($operand:ident),+) { $($name:ident => $value:expr,)+ }) => {
        operations!(@both $type, ($($operand),+), { $($name => $value,)+ });
    };
    (@both $type:ident, $operands:tt, { $($name:ident => $value:expr,)+ }) => {
        impl $type {
            #[inline(always)]
            pub fn apply_strip<const N: usize>(self, strips: [&[f64; N]; 2], results: &mut [f64; N]) {
                match self {
                    $(Self::$name => {
                        for lane in 0..N {
                            let $operands = (strips[0][lane], strips[1][lane]);
                            results[lane] = $value;
                        }
                    })+
                }
            }

            /// Returns the result for one set of operands. An operation ignores any that it does not take.
            pub fn apply(self, first: f64, second: f64) -> f64 {
                let mut result = [0.0];
                self.apply_strip([&[first], &[second]], &mut result);
                result[0]
            }
        }
    };
}

operations!(Unary(a, _unused) {
    Negate => -a,
    Not => 1.0 - a,
    Abs => a.abs(),
    Square => a * a,
    Sqrt => greater(a, 0.0).sqrt(),
    Floor => a.floor(),
    Round => a.round(),
    Trunc => a.trunc(),
    Limit => finite(a),
    SinTurns => sin_turns(a),
    Asin => libm::asin(a.clamp(-1.0, 1.0)),
    Exp => finite(libm::exp(a)),
    Log => finite(libm::log(a)),
});

operations!(Binary(a, b) {
    Add => a + b,
    Subtract => a - b,
    Multiply => a * b,
    // Adding zero turns a negative zero positive, so that only the dividend gives an infinity its sign.
    Divide => finite(a / (b + 0.0)),
    Min => lesser(a, b),
    Max => greater(a, b),
    Power => finite(libm::pow(a + 0.0, b)),
    Atan2 => libm::atan2(a + 0.0, b + 0.0),
    Less => if a < b { 1.0 } else { 0.0 },
    Equal => if a == b { 1.0 } else { 0.0 },
});

/// Turns NaN into zero, and an infinity into the largest value.
#[inline(always)]
pub fn finite(value: f64) -> f64 {
    if value.is_nan() { 0.0 } else { lesser(greater(value, -LIMIT), LIMIT) }
}

/// Returns the sine of an angle in whole turns, to 11 places. It vectorises, and is the same on every platform.
#[inline(always)]
pub fn sin_turns(turns: f64) -> f64 {
    let turns = (turns - ((turns + ROUNDER) - ROUNDER)).clamp(-0.5, 0.5);
    let angle = (0.25 - (0.25 - turns.abs()).abs()).copysign(turns) * TAU;
    // Taylor's series, in Horner's form.
    let mut sum = 1.0;
    for power in [15.0, 13.0, 11.0, 9.0, 7.0, 5.0, 3.0] {
        sum = 1.0 - sum * (angle * angle * (1.0 / (power * (power - 1.0))));
    }
    (angle * sum).clamp(-1.0, 1.0)
}

impl Unary {
    pub fn bounds(self, operand: Interval) -> Interval {
        let ends =
            |it: Interval| Interval::around([it.low, it.high].map(|end| self.apply(end, 0.0)));
        match self {
            Self::Abs | Self::Square => ends(operand.abs()),
            Self::Asin | Self::Exp => ends(operand).padded(),
            Self::Log if operand.low >= 0.0 => ends(operand).padded(),
            Self::Log => Interval::ALL,
            Self::SinTurns => {
                let is_long = operand.high - operand.low >= 1.0 || operand.abs().high > 1e9;
                let passes =
                    |phase: f64| is_long || (operand.low - phase).ceil() + phase <= operand.high;
                let Interval { low, high } = ends(operand);
                Interval::new(
                    if passes(0.75) { -1.0 } else { low - 1e-9 },
                    if passes(0.25) { 1.0 } else { high + 1e-9 },
                )
            }
            _ => ends(operand),
        }
    }
}

impl Binary {
    pub fn bounds(self, a: Interval, b: Interval) -> Interval {
        let corners = |a: Interval| {
            let pairs = [(a.low, b.low), (a.low, b.high), (a.high, b.low), (a.high, b.high)];
            Interval::around(pairs.map(|(a, b)| self.apply(a, b)))
        };
        match self {
            Self::Add => Interval::new(a.low + b.low, a.high + b.high),
            Self::Subtract => Interval::new(a.low - b.high, a.high - b.low),
            Self::Min => Interval::new(lesser(a.low, b.low), lesser(a.high, b.high)),
            Self::Max => Interval::new(greater(a.low, b.low), greater(a.high, b.high)),
            Self::Divide if b.contains(0.0) => Interval::ALL,
            Self::Multiply | Self::Divide | Self::Less => corners(a),
            Self::Power if a.low >= 0.0 => corners(a).padded(),
            Self::Power => {
                let largest = corners(a.abs()).padded().high;
                Interval::new(-largest, largest)
            }
            Self::Atan2 if b.low > 0.0 => corners(a).padded(),
            Self::Atan2 => Interval::new(-PI, PI).padded(),
            Self::Equal if a.high < b.low || b.high < a.low => Interval::point(0.0),
            Self::Equal if a.single().is_some() && a == b => Interval::point(1.0),
            Self::Equal => Interval::EITHER,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn any_value(random: &mut fastrand::Rng) -> f64 {
        let magnitude = match random.u8(..5) {
            0 => random.choice([0.0, 0.25, 0.5, 1.0, 2.0, 3.0, 1e-320, LIMIT]).unwrap(),
            1 => 10_f64.powf(random.f64() * 36.0 - 18.0),
            _ => random.f64() * 3.0,
        };
        if random.bool() { magnitude } else { -magnitude }
    }

    /// Returns an interval, and a value in it.
    fn any_operand(random: &mut fastrand::Rng) -> (Interval, f64) {
        let value = any_value(random);
        let others = [(); 2].map(|()| if random.u8(..4) == 0 { value } else { any_value(random) });
        (Interval::around([value, others[0], others[1]]), value)
    }

    #[test]
    fn every_result_is_a_number_within_its_bounds() {
        use {Binary::*, Unary::*};
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..60_000 {
            let [(a_bounds, a), (b_bounds, b)] = [(); 2].map(|()| any_operand(&mut random));
            for op in [
                Negate, Not, Abs, Square, Sqrt, Floor, Round, Trunc, Limit, SinTurns, Asin, Exp,
                Log,
            ] {
                assert!(op.bounds(a_bounds).contains(op.apply(a, 0.0)), "{op:?} {a} {a_bounds:?}");
            }
            for op in [Add, Subtract, Multiply, Divide, Min, Max, Power, Atan2, Less, Equal] {
                let bounds = op.bounds(a_bounds, b_bounds);
                assert!(
                    bounds.contains(op.apply(a, b)),
                    "{op:?} {a} {a_bounds:?} {b} {b_bounds:?}"
                );
            }
        }
    }

    #[test]
    fn the_sine_is_good_to_eleven_places() {
        for turns in (-4000..4000).map(|step| f64::from(step) / 997.0) {
            assert!((sin_turns(turns) - (turns * TAU).sin()).abs() < 1e-11, "{turns}");
        }
    }
}
