//! What a formula computes once for a column of chunks, and the height above which it makes nothing.

use fearless_simd::{dispatch, prelude::*};
use glam::{IVec2, IVec3};
use quarry_voxel::{CHUNK, VERTICAL_LIMIT};

use super::lattice::{self, Lattice, LatticeOctave};
use super::{BAND, BANDS, Field, HALO, PADDED, Schedule, center, distance_of, sign, with_scratch};
use crate::Formula;
use crate::graph::Variable;
use crate::interval::Interval;
use crate::lanes::{Strip, VECTORS, load_wide};
use crate::program::{Loader, Register, Source, Step};

/// The values of a formula that depend only on x and z, over one column of chunks and its halo.
pub struct Column {
    pub(super) maps: Vec<ColumnMap>,
}

/// One node's values over a column.
pub(super) struct ColumnMap {
    /// The strips, along z.
    pub strips: Vec<Register>,
    /// The bounds of each strip.
    pub bands: [Interval; BANDS],
    pub bounds: Interval,
}

impl Column {
    /// Returns the memory that the column takes.
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.maps.len() * (size_of::<ColumnMap>() + BANDS * size_of::<Strip>())
    }
}

/// Gives the x and z of one strip of a column, and its interpolated octaves.
struct ColumnLoader<'a> {
    origin: IVec3,
    band: usize,
    octaves: &'a [LatticeOctave],
    lattices: &'a mut [Lattice],
}

impl Loader for ColumnLoader<'_> {
    #[inline(always)]
    fn load<S: Simd>(&mut self, simd: S, source: Source, strip: &mut Strip) {
        if let Source::Lattice(index) = source {
            return self.lattices[index].column_strip(simd, &self.octaves[index], self.band, strip);
        }
        for (z, row) in (self.band * BAND..).zip(strip.as_chunks_mut::<PADDED>().0) {
            *row = match source {
                Source::Variable(Variable::X) => std::array::from_fn(|x| center(self.origin.x, x)),
                _ => [center(self.origin.z, z); PADDED],
            };
        }
    }
}

#[inline(always)]
fn bounds_of<S: Simd>(simd: S, strip: &Strip) -> Interval {
    let mut lows = load_wide(simd, strip, 0);
    let mut highs = lows;
    for vector in 1..VECTORS {
        lows = lows.min(load_wide(simd, strip, vector));
        highs = highs.max(load_wide(simd, strip, vector));
    }
    Interval::new(lows.reduce_min(), highs.reduce_max())
}

impl Formula {
    /// Computes all that the chunks of a column share.
    pub fn column(&self, column: IVec2) -> Column {
        let Schedule { column_steps, column_maps, column_lattices: octaves, .. } = &self.schedule;
        let mut strips = Vec::from_iter(column_maps.iter().map(|_| Vec::with_capacity(BANDS)));
        // What does not change with z is computed for the first strip only.
        let changes = |step: &Step| self.graph.nodes[step.node].variables.has(Variable::Z);
        let later_steps = Vec::from_iter(column_steps.iter().copied().filter(changes));
        with_scratch(|scratch| {
            let registers = scratch.evaluator.registers_for(&self.graph);
            let origin = IVec3::new(column.x, 0, column.y) * CHUNK;
            let lattices = &mut scratch.column_lattices;
            lattice::reset_all(lattices, octaves, origin);
            for band in 0..BANDS {
                let steps = if band == 0 { column_steps } else { &later_steps };
                self.graph.run(
                    self.level,
                    steps,
                    registers,
                    &mut ColumnLoader { origin, band, octaves, lattices },
                );
                strips
                    .iter_mut()
                    .zip(column_maps)
                    .for_each(|(strips, &node)| strips.push(registers[node]));
            }
        });
        let map = |strips: Vec<Register>| {
            let bands = std::array::from_fn(
                |band| dispatch!(self.level, simd => bounds_of(simd, &strips[band].0)),
            );
            ColumnMap { strips, bands, bounds: bands.into_iter().fold(bands[0], Interval::hull) }
        };
        Column { maps: strips.into_iter().map(map).collect() }
    }

    /// Returns a height from which the formula adds no ground to a column's empty cells, or `None` if
    /// its bounds allow ground at the top of the tallest world.
    pub fn ceiling(&self, column: &Column) -> Option<i32> {
        let mut bounds = vec![Interval::ALL; self.graph.nodes.len()];
        let mut is_empty_from = |y: i32| {
            let given = |source| match source {
                Source::Column(index) => Some(column.maps[index].bounds),
                Source::Variable(Variable::Y) => {
                    Some(Interval::new(y.into(), (VERTICAL_LIMIT + HALO as i32).into()))
                }
                Source::Variable(Variable::Distance) => Some(Interval::point(distance_of(0))),
                Source::Variable(Variable::Type) => Some(Interval::point(0.0)),
                _ => None,
            };
            let mut field =
                |field: &Field| sign(self.graph.bound(&field.steps, &mut bounds, given));
            self.ground.covers(Some(false), &mut field) == Some(false)
        };
        let mut low = -VERTICAL_LIMIT - 1;
        let mut high = Some(VERTICAL_LIMIT).filter(|&top| is_empty_from(top))?;
        while high - low > 1 {
            let middle = low.midpoint(high);
            *(if is_empty_from(middle) { &mut high } else { &mut low }) = middle;
        }
        // Cells this near to the ground are air, but not empty.
        Some(high + HALO as i32)
    }
}
