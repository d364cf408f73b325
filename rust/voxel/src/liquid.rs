//! The liquid in a cell, and what makes a type a liquid.

use crate::{AIR, TypeId};

/// The most cells that a liquid spreads on level ground.
pub const MAX_FLOW_RANGE: u8 = Liquid::SOURCE - 1;
/// Liquids flow on a clock with this many ticks in a second of game time.
pub const FLOW_TICKS_PER_SECOND: u32 = 60;

/// A cell's liquid: a type and a level, or neither.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Liquid(u32);

impl Liquid {
    /// No liquid.
    pub const DRY: Self = Self(0);
    /// The level of a source, which never drains. Flowing liquid has one from 1 up to this.
    pub const SOURCE: u8 = 8;

    /// Returns a liquid of a level up to [`Self::SOURCE`]. It is dry if the type is air or the level is 0.
    #[inline(always)]
    pub const fn new(type_id: TypeId, level: u8) -> Self {
        Self(if type_id == AIR || level == 0 { 0 } else { (type_id as u32) << 8 | level as u32 })
    }

    /// Returns a source of a type.
    #[inline(always)]
    pub const fn source(type_id: TypeId) -> Self {
        Self::new(type_id, Self::SOURCE)
    }

    /// Returns the liquid's type, or air if it is dry.
    #[inline(always)]
    pub const fn type_id(self) -> TypeId {
        (self.0 >> 8) as TypeId
    }

    /// Returns the level, which is 0 if it is dry.
    #[inline(always)]
    pub const fn level(self) -> u8 {
        self.0 as u8
    }

    /// Returns whether there is any liquid.
    #[inline(always)]
    pub const fn is_wet(self) -> bool {
        self.0 != 0
    }

    /// Returns whether the liquid is a source.
    #[inline(always)]
    pub const fn is_source(self) -> bool {
        self.level() == Self::SOURCE
    }

    /// Returns the level in the low byte, and the type in the next two.
    #[inline(always)]
    pub const fn to_bits(self) -> u32 {
        self.0
    }

    /// Undoes [`Self::to_bits`]. The highest byte is ignored.
    #[inline(always)]
    pub const fn from_bits(bits: u32) -> Self {
        Self(bits & 0xff_ffff)
    }
}

/// How a liquid type flows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FlowInfo {
    /// How many cells it spreads from a source on level ground, up to [`MAX_FLOW_RANGE`].
    pub range: u8,
    /// The ticks between two of its steps, which is at least 1.
    pub period: u32,
    /// The mass of a cubic metre, in grams.
    pub density: u64,
    /// Whether sources make more of them.
    pub forms_sources: bool,
    /// The name of each liquid that it reacts with, and of the type that it then becomes.
    pub reactions: Vec<(String, String)>,
}

impl Default for FlowInfo {
    /// Returns water's.
    fn default() -> Self {
        let period = FLOW_TICKS_PER_SECOND / 4;
        Self {
            range: MAX_FLOW_RANGE,
            period,
            density: 1_000_000,
            forms_sources: true,
            reactions: Vec::new(),
        }
    }
}

/// A liquid type's [`FlowInfo`], with its names looked up.
#[derive(Clone, Debug, PartialEq)]
pub struct Flow {
    /// The lowest level that it spreads to.
    pub min_level: u8,
    /// The ticks between two of its steps.
    pub period: u32,
    /// The mass of a cubic metre, in kilograms.
    pub density: f64,
    /// Whether sources make more of them.
    pub forms_sources: bool,
    /// Each liquid that it reacts with, and the type that it then becomes.
    pub reactions: Vec<(TypeId, TypeId)>,
}

/// The sides of a cell that liquid can pass: a bit for each of [`crate::SIDES`]. A cell with none holds no liquid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct OpenSides(pub u8);

impl OpenSides {
    /// The sides of a cube.
    pub const NONE: Self = Self(0);
    /// The sides of air.
    pub const ALL: Self = Self(0b11_1111);

    /// Returns whether a side is open.
    #[inline(always)]
    pub const fn has(self, side: usize) -> bool {
        self.0 >> side & 1 == 1
    }
}
