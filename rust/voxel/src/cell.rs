//! One cell: a density and a type.

/// A position in the catalog, counted from 1.
pub type TypeId = u16;

/// The type of every cell that is not solid.
pub const AIR: TypeId = 0;
/// The lowest solid density.
pub const SOLID: u8 = 128;
/// How many cells from a surface the density reaches 0 or 255.
pub const RAMP_REACH: f32 = 2.0;

/// A density and a type, which is air exactly when the density is not solid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cell {
    density: u8,
    type_id: TypeId,
}

impl Cell {
    /// Air, far from any surface.
    pub const EMPTY: Self = Self::new(0, AIR);

    /// Returns a cell of this density, with this type if the density is solid. Air's density is capped below solid.
    #[inline]
    pub const fn new(density: u8, type_id: TypeId) -> Self {
        if density >= SOLID && type_id != AIR {
            return Self { density, type_id };
        }
        Self { density: if density < SOLID { density } else { SOLID - 1 }, type_id: AIR }
    }

    /// Returns a cell full of this type, or an empty cell for air.
    #[inline]
    pub const fn full(type_id: TypeId) -> Self {
        Self::new(if type_id == AIR { 0 } else { u8::MAX }, type_id)
    }

    /// Returns the density, from 0 for empty to 255 for full.
    #[inline]
    pub const fn density(self) -> u8 {
        self.density
    }

    /// Returns the type that the cell is made of.
    #[inline]
    pub const fn type_id(self) -> TypeId {
        self.type_id
    }

    /// Returns whether the cell holds matter: its density is solid, and so its type is not air.
    ///
    /// Whether that matter collides, stops rays, supports or hides a face is for [`crate::BlockTable`] to say.
    #[inline]
    pub const fn is_solid(self) -> bool {
        self.type_id != AIR
    }
}

/// Returns the density of a cell whose centre is `depth` cells inside a surface: 127.5 + 64 x `depth`,
/// rounded and clamped. A centre on the surface is solid.
#[inline(always)]
pub fn density_at(depth: f32) -> u8 {
    // Adding 2^23 leaves the rounded value in the low bits. Unlike a cast, that vectorises.
    ((127.5 + 64.0 * depth).clamp(0.0, 255.0) + 8_388_608.0).to_bits() as u8
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ramp_is_solid_from_the_surface_inwards() {
        let depths = [-1e9, -2.0, -0.5, -0.001, 0.0, 0.5, 2.0, f32::INFINITY];
        assert_eq!(depths.map(density_at), [0, 0, 96, 127, 128, 160, 255, 255]);
    }

    #[test]
    fn type_and_density_always_agree() {
        assert_eq!(Cell::new(127, 5).type_id(), AIR);
        assert_eq!(Cell::new(128, 5).type_id(), 5);
        assert_eq!(Cell::new(200, AIR).density(), 127);
    }
}
