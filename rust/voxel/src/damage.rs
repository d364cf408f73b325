//! What strikes do to a cell.

use crate::{Cell, SOLID};

/// Damage is counted in steps of density, with this many bits of fraction.
const FRACTION_BITS: u32 = 24;
/// The damage that breaks a full cell: the density from full down to the isovalue.
const WHOLE: u32 = ((u8::MAX - SOLID) as u32) << FRACTION_BITS;

/// The most strikes of power 1 that a type can take.
pub const MAX_TOUGHNESS: u8 = u8::MAX - SOLID;

/// The sum of the strikes that a cell has taken without breaking.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Damage(u32);

/// How a cell responds to strikes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wear {
    /// A cube keeps its shape, and needs its full toughness whatever its density.
    Cracks,
    /// Smooth ground loses density, and breaks at the isovalue.
    Recedes,
}

impl Damage {
    /// The damage of an intact cell, and of air.
    pub const NONE: Self = Self(0);

    /// Returns the damage of one strike: `power * 127 / toughness`. It is rounded up, so that strikes
    /// whose powers add up to the toughness always break a full cell.
    pub fn of_strike(power: f64, toughness: u8) -> Self {
        Self(((power * f64::from(WHOLE) / f64::from(toughness)).ceil() as u32).min(WHOLE))
    }

    /// Decodes a stored value. Returns `None` unless an unbroken cell can have that damage.
    pub fn from_bits(bits: u32) -> Option<Self> {
        (bits < WHOLE).then_some(Self(bits))
    }

    /// Encodes the damage for storing.
    pub fn to_bits(self) -> u32 {
        self.0
    }

    /// Returns a solid cell that has this damage, and its new damage, after a strike.
    pub fn after(self, strike: Self, cell: Cell, wear: Wear) -> (Cell, Self) {
        if strike != Self::NONE && strike.0 >= self.remaining(cell, wear) {
            return (Cell::EMPTY, Self::NONE);
        }
        let total = self.0 + strike.0;
        let lost = match wear {
            Wear::Cracks => 0,
            Wear::Recedes => (total >> FRACTION_BITS) - (self.0 >> FRACTION_BITS),
        };
        (Cell::new(cell.density() - lost as u8, cell.type_id()), Self(total))
    }

    /// Returns the damage as a share: 0 for a cell that has not been struck, towards 1 for one that is about to break.
    pub fn share(self, cell: Cell, wear: Wear) -> f64 {
        f64::from(self.0) / f64::from(self.0 + self.remaining(cell, wear).max(1))
    }

    /// Returns a cube's crack stage: 0 for no damage, and then a stage for each sixteenth.
    pub fn stage(self) -> u8 {
        self.0.div_ceil(WHOLE / 16) as u8
    }

    /// Returns how much more damage breaks the cell.
    fn remaining(self, cell: Cell, wear: Wear) -> u32 {
        let above_isovalue = u32::from(cell.density().saturating_sub(SOLID)) << FRACTION_BITS;
        let fraction = self.0 % (1 << FRACTION_BITS);
        match wear {
            Wear::Cracks => WHOLE - self.0,
            Wear::Recedes => (WHOLE - self.0).min(above_isovalue.saturating_sub(fraction)),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::iter;

    use super::*;

    /// Returns the cell after each strike that leaves it standing.
    fn survivals(cell: Cell, strike: Damage, wear: Wear) -> Vec<(Cell, Damage)> {
        let next = |&(cell, damage): &(Cell, Damage)| Some(damage.after(strike, cell, wear));
        let states = iter::successors(Some((cell, Damage::NONE)), next);
        states.skip(1).take_while(|(cell, _)| cell.is_solid()).collect()
    }

    #[test]
    fn a_full_cell_takes_exactly_its_toughness() {
        for toughness in 1..=MAX_TOUGHNESS {
            for wear in [Wear::Cracks, Wear::Recedes] {
                for parts in [1, 2, 3, 10, 100] {
                    let strike = Damage::of_strike(1.0 / parts as f64, toughness);
                    let strikes = survivals(Cell::full(2), strike, wear).len() + 1;
                    assert_eq!(strikes, usize::from(toughness) * parts, "{wear:?}");
                }
            }
        }
    }

    #[test]
    fn ground_recedes_by_the_sum_of_its_strikes() {
        let states = survivals(Cell::full(2), Damage::of_strike(1.0, 5), Wear::Recedes);
        assert_eq!(Vec::from_iter(states.iter().map(|s| s.0.density())), [230, 205, 179, 154]);
        for ((cell, damage), fifths) in states.into_iter().zip(1..) {
            assert!((damage.share(cell, Wear::Recedes) - f64::from(fifths) / 5.0).abs() < 1e-6);
        }
    }

    #[test]
    fn thin_ground_breaks_sooner_and_a_thin_cube_does_not() {
        let strikes = |density, wear| {
            survivals(Cell::new(density, 2), Damage::of_strike(1.0, 10), wear).len() + 1
        };
        assert_eq!([128, 160].map(|density| strikes(density, Wear::Recedes)), [1, 3]);
        assert_eq!([128, 160].map(|density| strikes(density, Wear::Cracks)), [10, 10]);
    }

    #[test]
    fn no_power_does_nothing_and_any_other_something() {
        let thinnest = Cell::new(SOLID, 2);
        let after =
            |power| Damage::NONE.after(Damage::of_strike(power, 9), thinnest, Wear::Recedes);
        assert_eq!(after(0.0), (thinnest, Damage::NONE));
        assert_eq!([after(1e-300).0, after(1e300).0], [Cell::EMPTY; 2]);
        assert_eq!(Damage::NONE.share(thinnest, Wear::Recedes), 0.0);
    }

    #[test]
    fn cracks_have_sixteen_stages() {
        let stages = [0.0, 1e-6, 1.0, 1.1, 2.5, 3.99].map(|p| Damage::of_strike(p, 4).stage());
        assert_eq!(stages, [0, 1, 4, 5, 10, 16]);
    }
}
