//! The built-in range of plain coloured blocks, which models are pasted in.

/// The colour of one built-in plain block, in sRGB.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Swatch(pub [u8; 3]);

impl Swatch {
    /// Returns every swatch: each mix of six levels of red, green and blue, and then ten more greys.
    pub fn all() -> impl Iterator<Item = Self> {
        let cube = (0..216).map(|at: u8| [at / 36, at / 6 % 6, at % 6].map(|step| 51 * step));
        let greys = (1..15).filter(|step| step % 3 != 0).map(|step| [17 * step; 3]);
        cube.chain(greys).map(Self)
    }

    /// Returns the swatch that looks most like a colour. Green weighs most, as the eye is most sensitive to it.
    pub fn nearest(color: [u8; 3]) -> Self {
        let distance = |swatch: &Self| -> u32 {
            let parts = swatch.0.into_iter().zip(color).zip([3, 4, 2]);
            parts.map(|((own, other), weight)| weight * u32::from(own.abs_diff(other)).pow(2)).sum()
        };
        Self::all().min_by_key(distance).expect("there are swatches")
    }

    /// Returns the name of the swatch's type, such as `color_ff9900`.
    pub fn name(self) -> String {
        let [r, g, b] = self.0;
        format!("color_{r:02x}{g:02x}{b:02x}")
    }

    /// Parses a type name such as `color_ff9900`.
    pub fn named(name: &str) -> Option<Self> {
        let [_, rgb @ ..] =
            u32::from_str_radix(name.strip_prefix("color_")?, 16).ok()?.to_be_bytes();
        Some(Self(rgb))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_colour_gets_the_nearest_swatch() {
        assert!(
            Swatch::all()
                .all(|it| Swatch::nearest(it.0) == it && Swatch::named(&it.name()) == Some(it))
        );
        assert_eq!(Swatch::nearest([250, 140, 20]).name(), "color_ff9900");
        assert_eq!(Swatch::nearest([130, 132, 135]).name(), "color_888888");
    }
}
