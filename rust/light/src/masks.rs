//! A chunk as light sees it: rows of bits. Each chunk is in 27 windows, so its owner keeps these.

use std::ops::BitAnd;

use fearless_simd::{Level, dispatch, prelude::*, u16x32};
use quarry_voxel::{AIR, Chunk, Liquid, ROWS, SIDE};

use crate::table::{LightTable, Medium, Optics, Passage};

/// A set of the cells in one layer of a chunk: a row of bits along x for each z.
pub(crate) type LayerBits = [u32; SIDE];

/// The vertical lines of a column of chunks along which direct sky light gets through: a row of bits along x for each z.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SkyMask(pub LayerBits);

impl SkyMask {
    /// All lines.
    pub const OPEN: Self = Self([u32::MAX; SIDE]);
    /// No line.
    pub const CLOSED: Self = Self([0; SIDE]);
}

impl BitAnd for SkyMask {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|z| self.0[z] & other.0[z]))
    }
}

/// A set of a chunk's cells, which takes no memory if it has all or none.
pub(crate) enum CellBits {
    Uniform(&'static LayerBits),
    Mixed(Box<[LayerBits; SIDE]>),
}

impl CellBits {
    fn new(layers: &[LayerBits; SIDE]) -> Self {
        let uniform = [&SkyMask::OPEN.0, &SkyMask::CLOSED.0].into_iter();
        let mut uniform = uniform.filter(|&bits| layers.iter().all(|layer| layer == bits));
        uniform.next().map_or_else(|| Self::Mixed(Box::new(*layers)), Self::Uniform)
    }

    #[inline(always)]
    pub fn layer(&self, y: usize) -> &LayerBits {
        match self {
            Self::Uniform(layer) => layer,
            Self::Mixed(layers) => &layers[y],
        }
    }

    fn heap_bytes(&self) -> usize {
        if matches!(self, Self::Mixed(_)) { size_of::<[LayerBits; SIDE]>() } else { 0 }
    }
}

/// The cells of one row that have the same levels of red, green and blue.
#[derive(Clone, Copy)]
pub(crate) struct ColoredCells {
    pub row: u16,
    pub cells: u32,
    pub levels: [u8; 3],
}

/// All that light needs to know of one chunk.
pub struct ChunkMasks {
    /// The cells that light can enter.
    pub(crate) open: CellBits,
    /// The cells that direct sky light reaches, where it enters the chunk's top.
    pub(crate) exposed: CellBits,
    /// The cells that shine, with their emission.
    pub(crate) lamps: Vec<ColoredCells>,
    /// The cells that tint, with the most that they let in.
    pub(crate) filters: Vec<ColoredCells>,
}

impl ChunkMasks {
    /// Classifies a chunk's cells. Every SIMD level gives the same masks.
    pub fn new(level: Level, cells: &Chunk, table: &LightTable) -> Self {
        let uniform = cells.uniform_type().map(|type_id| table.medium(type_id));
        let Some(medium) = uniform.filter(|it| it.optics == Optics::PLAIN && !cells.has_liquid())
        else {
            return dispatch!(level, simd => Self::classify(simd, cells, table));
        };
        let all_if =
            |is_set| CellBits::Uniform(if is_set { &SkyMask::OPEN.0 } else { &SkyMask::CLOSED.0 });
        Self {
            open: all_if(medium.passage != Passage::Opaque),
            exposed: all_if(medium.passage == Passage::Clear),
            lamps: Vec::new(),
            filters: Vec::new(),
        }
    }

    #[inline(always)]
    fn classify<S: Simd>(simd: S, chunk: &Chunk, table: &LightTable) -> Self {
        let mut open = [[0; SIDE]; SIDE];
        let mut clear = [[0; SIDE]; SIDE];
        let mut lamps = Vec::new();
        let mut filters = Vec::new();
        // Most cells are rock of the type before them or below them, and need no lookup.
        let no_row = (u16x32::splat(simd, AIR), 0);
        let mut layer_below = [no_row; SIDE];
        let mut row_before = no_row;
        for row in 0..ROWS {
            let ids = chunk.types(row);
            let types = u16x32::load_array(simd, ids);
            let mut rock = 0;
            for (other_types, other_rock) in [row_before, layer_below[row % SIDE]] {
                rock |= types.simd_eq(other_types).to_bitmask() as u32 & other_rock;
            }
            let air = types.simd_eq(AIR).to_bitmask() as u32;
            let mut open_cells = air;
            let mut clear_cells = air;
            let mut pending = !(air | rock);
            while pending != 0 {
                let type_id = ids[pending.trailing_zeros() as usize];
                let cells = types.simd_eq(type_id).to_bitmask() as u32;
                pending &= !cells;
                let medium @ Medium { passage, optics } = table.medium(type_id);
                rock |= cells * u32::from(medium == Medium::ROCK);
                open_cells |= cells * u32::from(passage != Passage::Opaque);
                clear_cells |= cells * u32::from(passage == Passage::Clear);
                if optics.emission != Optics::PLAIN.emission {
                    lamps.push(ColoredCells { row: row as u16, cells, levels: optics.emission });
                }
                if optics.filter != Optics::PLAIN.filter {
                    filters.push(ColoredCells { row: row as u16, cells, levels: optics.filter });
                }
            }
            if !chunk.is_row_dry(row) {
                clear_cells &= !add_liquids(simd, chunk, row, table, &mut lamps);
            }
            open.as_flattened_mut()[row] = open_cells;
            clear.as_flattened_mut()[row] = clear_cells;
            row_before = (types, rock);
            layer_below[row % SIDE] = row_before;
        }
        let mut sky = SkyMask::OPEN;
        for layer in clear.iter_mut().rev() {
            sky = sky & SkyMask(*layer);
            *layer = sky.0;
        }
        Self { open: CellBits::new(&open), exposed: CellBits::new(&clear), lamps, filters }
    }

    /// Returns the lines along which direct sky light goes through the whole chunk.
    #[inline]
    pub fn passes_sky(&self) -> SkyMask {
        SkyMask(*self.exposed.layer(0))
    }

    /// Returns the memory that the masks take.
    pub fn bytes(&self) -> usize {
        let lists = (self.lamps.capacity() + self.filters.capacity()) * size_of::<ColoredCells>();
        size_of::<Self>() + self.open.heap_bytes() + self.exposed.heap_bytes() + lists
    }
}

/// Adds the liquids of a row that shine to the lamps, and returns the cells that are wet.
#[inline(always)]
fn add_liquids<S: Simd>(
    simd: S,
    chunk: &Chunk,
    row: usize,
    table: &LightTable,
    lamps: &mut Vec<ColoredCells>,
) -> u32 {
    let ids = chunk.liquids(row).map(Liquid::type_id);
    let types = u16x32::load_array(simd, ids);
    let wet = !(types.simd_eq(AIR).to_bitmask() as u32);
    let mut pending = wet;
    while pending != 0 {
        let type_id = ids[pending.trailing_zeros() as usize];
        let cells = types.simd_eq(type_id).to_bitmask() as u32;
        pending &= !cells;
        let levels = table.liquid_emission(type_id);
        lamps.extend((levels != Optics::PLAIN.emission).then_some(ColoredCells {
            row: row as u16,
            cells,
            levels,
        }));
    }
    wet
}
