//! The chunks that describe the palette.

use super::dictionary;
use crate::bytes::Bytes;
use crate::error::Result;
use crate::{Kind, ModelError, Palette};

/// Even the clearest glass keeps this strength, since nothing else shows where it is.
const FAINTEST_GLASS: f32 = 0.1;

/// Reads an `RGBA` chunk, whose first colour is that of index 1.
pub fn read_colors(chunk: &mut Bytes, palette: &mut Palette) -> Result<()> {
    let entries = palette.entries_mut()[1..].iter_mut().zip(chunk.arrays(255)?);
    entries.for_each(|(entry, &[r, g, b, _])| entry.color = [r, g, b]);
    Ok(())
}

/// A material from a `MATL` or `MATT` chunk.
struct Material {
    kind: Kind,
    /// How metallic, how clear or how bright it is, from 0 to 1.
    weight: f32,
    roughness: f32,
    /// The emission's exponent: each step doubles the light.
    power: f32,
}

impl Material {
    /// Writes the material to a palette entry. Files also have materials 0 and 256, which no cell
    /// can use.
    fn store(self, id: i32, palette: &mut Palette) {
        if !(1..=255).contains(&id) {
            return;
        }
        let entry = &mut palette.entries_mut()[id as usize];
        let weight = self.weight.clamp(0.0, 1.0);
        entry.kind = self.kind;
        entry.roughness = self.roughness.clamp(0.0, 1.0);
        match self.kind {
            Kind::Diffuse => (entry.strength, entry.roughness) = (1.0, 1.0),
            Kind::Metal => entry.strength = weight,
            Kind::Glass => entry.strength = (1.0 - weight).max(FAINTEST_GLASS),
            Kind::Emissive => {
                entry.strength = weight * self.power.clamp(0.0, 6.0).exp2();
                entry.roughness = 1.0;
            }
        }
    }
}

/// Reads a `MATL` chunk. MagicaVoxel omits a value that is 0, and its earlier versions call each
/// kind's main value `_weight`.
pub fn read_matl(chunk: &mut Bytes, palette: &mut Palette) -> Result<()> {
    let keys = ["_type", "_weight", "_metal", "_trans", "_alpha", "_emit", "_rough", "_flux"];
    let id = chunk.int()?;
    let [kind, weight, metal, trans, alpha, emit, rough, flux] = dictionary::read(chunk, keys)?;
    let (kind, own) = match kind.text.unwrap_or_default() {
        b"_metal" => (Kind::Metal, metal.number()?),
        b"_glass" => (Kind::Glass, trans.number()?.or(alpha.number()?)),
        b"_emit" => (Kind::Emissive, emit.number()?),
        _ => (Kind::Diffuse, None),
    };
    let [weight, roughness, power] =
        [own.or(weight.number()?), rough.number()?, flux.number()?].map(Option::unwrap_or_default);
    Material { kind, weight, roughness, power }.store(id, palette);
    Ok(())
}

/// Reads the older `MATT` chunk, which has a number for each of the low seven bits that is set.
pub fn read_matt(chunk: &mut Bytes, palette: &mut Palette) -> Result<()> {
    let id = chunk.int()?;
    let kind = chunk.count()?;
    let weight = chunk.float()?;
    let bits = chunk.int()?;
    let mut values = [0.0; 7];
    for bit in (0..7).filter(|bit| bits >> bit & 1 == 1) {
        values[bit] = chunk.float()?;
    }
    let kind = Kind::ALL.get(kind).copied();
    let roughness = values[1];
    let power = values[5];
    if ![weight, roughness, power].iter().all(|value| value.is_finite()) {
        return Err(ModelError::corrupt(format_args!(
            "material {id} has a number that is not finite"
        )));
    }
    Material { kind: kind.unwrap_or_default(), weight, roughness, power }.store(id, palette);
    Ok(())
}
