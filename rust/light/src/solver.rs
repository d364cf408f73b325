//! From the masks of 27 chunks to the light of the middle one.

use std::array;

use fearless_simd::{Level, Simd, dispatch};
use quarry_voxel::CellBox;

use crate::field::{LightField, Planes};
use crate::flood::Flood;
use crate::masks::{ChunkMasks, ColoredCells, SkyMask};
use crate::window::{MARGIN, Sides, WindowCells};
use crate::{CHANNELS, MAX_LEVEL};

/// All that one chunk's light depends on.
#[derive(Clone, Copy)]
pub struct LightInput<'a> {
    /// The chunk amid the 26 around it: x fastest, then z, then y.
    pub chunks: [&'a ChunkMasks; 27],
    /// Where direct sky light enters the top of each of the nine highest, in the same order.
    pub sky: &'a [SkyMask; 9],
    /// The cells of the world, relative to the chunk's corner. No light comes in through its sides.
    pub world: CellBox,
}

/// Some cells of the window for each level.
type ByLevel = [Vec<WindowCells>; MAX_LEVEL as usize + 1];

/// The lamps and filters that can affect one colour of a chunk's light.
#[derive(Default)]
struct Sources {
    lamps: ByLevel,
    /// By the most that they let in.
    filters: ByLevel,
}

/// The working memory of floods. Keep one for each thread.
pub struct LightSolver {
    level: Level,
    flood: Box<Flood>,
    field: Box<LightField>,
    sources: [Sources; 3],
}

impl LightSolver {
    /// Creates a solver that runs at this SIMD level. Every level gives the same light.
    pub fn new(level: Level) -> Self {
        use bytemuck::zeroed_box;
        Self { level, flood: zeroed_box(), field: zeroed_box(), sources: Default::default() }
    }

    /// Returns the light of a chunk and its halo, for blocks of `stride` cells a side: 1, 2 or 4.
    /// Nothing is allocated once the solver has seen as many lamps.
    pub fn solve(&mut self, input: LightInput, stride: usize) -> &LightField {
        let sides = Sides::of(input.world);
        let entering = entering_sky(input);
        let has_lamps = self.find_sources(input, sides);
        self.field.channels =
            if has_lamps { CHANNELS } else { usize::from(has_sky(input, &entering)) };
        if self.field.is_dark() {
            return &self.field;
        }
        let Self { level, flood, field, sources } = self;
        dispatch!(*level, _ => {
            flood.open.gather(#[inline(always)] |chunk, y| *input.chunks[chunk].open.layer(y));
            flood.lit.gather(#[inline(always)] |chunk, y| (SkyMask(*input.chunks[chunk].exposed.layer(y)) & entering[chunk]).0);
            flood.open.clip(sides);
            flood.lit.clip(sides);
            field.set_open(&flood.open);
        });
        let [sky, colors @ ..] = &mut field.planes;
        dispatch!(*level, simd => flood_sky(simd, flood, sky));
        for (planes, sources) in colors.iter_mut().zip(sources).filter(|_| has_lamps) {
            dispatch!(*level, simd => flood_color(simd, flood, sources, planes));
        }
        match stride {
            2 => dispatch!(*level, _ => field.coarsen::<2>()),
            4 => dispatch!(*level, _ => field.coarsen::<4>()),
            _ => {}
        }
        dispatch!(*level, simd => field.finish(simd));
        field
    }

    /// Returns what [`Self::solve`] last did.
    pub fn field(&self) -> &LightField {
        &self.field
    }

    /// Lists the lamps within reach of the chunk, and if there are any, the filters. Returns whether there are.
    fn find_sources(&mut self, input: LightInput, sides: Sides) -> bool {
        for Sources { lamps, filters } in &mut self.sources {
            lamps.iter_mut().chain(filters).for_each(Vec::clear);
        }
        let mut has_lamps = false;
        for (chunk, masks) in input.chunks.into_iter().enumerate() {
            for &ColoredCells { row, cells, levels } in &masks.lamps {
                for (sources, level) in
                    self.sources.iter_mut().zip(levels).filter(|(_, level)| *level > 0)
                {
                    let near = WindowCells::of(chunk, row.into(), cells, level - 1, sides);
                    has_lamps |= near.is_some();
                    sources.lamps[usize::from(level)].extend(near);
                }
            }
        }
        for (chunk, masks) in input.chunks.into_iter().enumerate().filter(|_| has_lamps) {
            for &ColoredCells { row, cells, levels } in &masks.filters {
                let near = WindowCells::of(chunk, row.into(), cells, MAX_LEVEL - 1, sides);
                // No light is brighter than this after one step.
                for (sources, level) in
                    self.sources.iter_mut().zip(levels).filter(|(_, level)| *level < MAX_LEVEL - 1)
                {
                    sources.filters[usize::from(level)].extend(near);
                }
            }
        }
        has_lamps
    }
}

/// Returns where direct sky light enters the top of each chunk.
fn entering_sky(input: LightInput) -> [SkyMask; 27] {
    let mut entering = array::from_fn(|chunk| input.sky[chunk % 9]);
    for chunk in (0..18).rev() {
        entering[chunk] = entering[chunk + 9] & input.chunks[chunk + 9].passes_sky();
    }
    entering
}

/// Returns whether direct sky light may reach the window's highest layer, through which all of it comes.
fn has_sky(input: LightInput, entering: &[SkyMask; 27]) -> bool {
    let reaching =
        |chunk: usize| entering[chunk] & SkyMask(*input.chunks[chunk].exposed.layer(MARGIN - 2));
    (18..27).any(|chunk| reaching(chunk) != SkyMask::CLOSED)
}

#[inline(always)]
fn flood_sky<S: Simd>(simd: S, flood: &mut Flood, planes: &mut Planes) {
    flood.start_from_lit(simd, planes);
    for level in (1..MAX_LEVEL).rev() {
        flood.spread(simd, level, planes);
    }
}

#[inline(always)]
fn flood_color<S: Simd>(simd: S, flood: &mut Flood, sources: &Sources, planes: &mut Planes) {
    flood.start_dark(planes);
    sources.filters.iter().flatten().for_each(|&cells| flood.close(cells));
    for level in (0..=MAX_LEVEL).rev() {
        sources.filters[usize::from(level)].iter().for_each(|&cells| flood.open(cells));
        if (1..MAX_LEVEL).contains(&level) {
            flood.spread(simd, level, planes);
        }
        sources.lamps[usize::from(level)]
            .iter()
            .for_each(|&cells| flood.light(cells, level, planes));
    }
}
