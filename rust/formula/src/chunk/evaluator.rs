//! The values and bounds of a formula's fields within one chunk and its halo.

use fearless_simd::Simd;
use glam::IVec3;
use quarry_voxel::{Chunk, SIDE, row_index};

use super::lattice::{self, Lattice};
use super::{BAND, Column, Field, HALO, PADDED, center, distance_of};
use crate::Formula;
use crate::graph::{Graph, NodeId, Variable};
use crate::interval::{Interval, greater, lesser};
use crate::lanes::{LANES, Strip};
use crate::program::{Loader, Register, Source};

/// The memory that an evaluator keeps from one chunk to the next.
#[derive(Default)]
pub struct EvaluatorScratch {
    registers: Vec<Register>,
    bounds: Vec<Interval>,
    lattices: Vec<Lattice>,
}

impl EvaluatorScratch {
    /// Returns a register for each node of a graph.
    pub fn registers_for(&mut self, graph: &Graph) -> &mut [Register] {
        self.registers.resize(graph.nodes.len().max(self.registers.len()), Register::ZERO);
        &mut self.registers
    }
}

/// Evaluates fields in one chunk. Its coordinates are padded: they count from the start of the halo.
pub struct Evaluator<'a> {
    pub formula: &'a Formula,
    /// The chunk as earlier stages left it.
    pub earlier: &'a Chunk,
    column: &'a Column,
    origin: IVec3,
    scratch: &'a mut EvaluatorScratch,
    /// The field, the y and the band of the strip that the registers hold.
    current: Option<(NodeId, usize, usize)>,
}

impl<'a> Evaluator<'a> {
    pub fn new(
        formula: &'a Formula,
        column: &'a Column,
        origin: IVec3,
        earlier: &'a Chunk,
        scratch: &'a mut EvaluatorScratch,
    ) -> Self {
        scratch.registers_for(&formula.graph);
        scratch.bounds.resize(formula.graph.nodes.len(), Interval::ALL);
        lattice::reset_all(&mut scratch.lattices, &formula.schedule.lattices, origin);
        Self { formula, earlier, column, origin, scratch, current: None }
    }

    /// Returns bounds on a field over the whole chunk, without sampling any lattice.
    pub fn chunk_bounds(&mut self, field: &Field) -> Interval {
        self.bounds(field, None, 0)
    }

    /// Bounds a field over a block of rows, with ever finer lattices, until `decide` gives an answer.
    pub fn decide_block<T>(
        &mut self,
        field: &Field,
        block: [usize; 2],
        decide: impl Fn(Interval) -> Option<T>,
    ) -> Option<T> {
        let mut sizes = field.lattice_sizes.iter();
        sizes.find_map(|&size| decide(self.bounds(field, Some(block), size)))
    }

    /// Returns bounds over a block, or else the chunk. Lattices of up to `finest` samples are consulted.
    fn bounds(&mut self, field: &Field, block: Option<[usize; 2]>, finest: usize) -> Interval {
        let Formula { graph, schedule, level, .. } = self.formula;
        let EvaluatorScratch { bounds, lattices, .. } = self.scratch;
        let [first, last] = block.map_or([0, PADDED - 1], |[j, _]| [j * BAND, j * BAND + BAND - 1]);
        graph.bound(&field.steps, bounds, |source| match source {
            Source::Column(index) => {
                let map = &self.column.maps[index];
                Some(block.map_or(map.bounds, |[_, k]| map.bands[k]))
            }
            Source::Lattice(index) => {
                let octave = &schedule.lattices[index];
                let block = block.filter(|_| octave.size() <= finest)?;
                Some(lattices[index].bounds(octave, block, *level))
            }
            Source::Variable(Variable::Y) => {
                Some(Interval::new(center(self.origin.y, first), center(self.origin.y, last)))
            }
            Source::Variable(Variable::Distance) => {
                Some(Interval::point(distance_of(self.earlier.uniform()?.density())))
            }
            Source::Variable(Variable::Type) => {
                Some(Interval::point(self.earlier.uniform_type()?.into()))
            }
            _ => None,
        })
    }

    /// Returns a field's values in one band of a layer. Strips of one layer are quickest one after another.
    pub fn strip(&mut self, field: &Field, y: usize, band: usize) -> &Strip {
        let Self { formula, column, earlier, .. } = *self;
        let EvaluatorScratch { registers, lattices, .. } = self.scratch;
        let mut loader =
            StripLoader { formula, column, earlier, lattices, first_y: self.origin.y, y, band };
        let last = self.current.replace((field.root, y, band));
        if last.is_none_or(|(root, last_y, _)| (root, last_y) != (field.root, y)) {
            formula.graph.run(formula.level, &field.layer_steps, registers, &mut loader);
        }
        if last != self.current {
            formula.graph.run(formula.level, &field.strip_steps, registers, &mut loader);
        }
        &registers[field.root].0
    }
}

struct StripLoader<'a> {
    formula: &'a Formula,
    column: &'a Column,
    earlier: &'a Chunk,
    lattices: &'a mut [Lattice],
    first_y: i32,
    y: usize,
    band: usize,
}

impl Loader for StripLoader<'_> {
    #[inline(always)]
    fn held(&self, node: NodeId) -> Option<&Strip> {
        Some(&self.column.maps[self.formula.schedule.column_map_of[node]?].strips[self.band].0)
    }

    #[inline(always)]
    fn load<S: Simd>(&mut self, simd: S, source: Source, strip: &mut Strip) {
        let Self { formula, y, band, .. } = *self;
        match source {
            Source::Column(index) => *strip = self.column.maps[index].strips[band].0,
            Source::Lattice(index) => {
                self.lattices[index].prepare(&formula.schedule.lattices[index], y, formula.level);
                self.lattices[index].strip(simd, y, band, strip);
            }
            Source::Variable(Variable::Y) => *strip = [center(self.first_y, y); LANES],
            Source::Variable(Variable::Distance) => {
                for (z, row) in (band * BAND..).zip(strip.as_chunks_mut().0) {
                    earlier_distances(self.earlier, y, z, row);
                }
            }
            Source::Variable(Variable::Type) => {
                for (z, row) in (band * BAND..).zip(strip.as_chunks_mut::<PADDED>().0) {
                    let types = self.earlier.types(row_index(nearest_inside(y), nearest_inside(z)));
                    *row = std::array::from_fn(|x| types[nearest_inside(x)].into());
                }
            }
            Source::Variable(Variable::X | Variable::Z) | Source::Op => {
                unreachable!("the column has those")
            }
        }
    }
}

/// Returns the coordinate of the chunk's own cell that is nearest to a padded one.
#[inline(always)]
fn nearest_inside(padded: usize) -> usize {
    padded.saturating_sub(HALO).min(SIDE - 1)
}

/// Fills a row with the distances that earlier stages left.
///
/// The halo is extrapolated, where it would take six more chunks to know it. It only sets the slopes in the
/// outermost cells, and never whether they are solid.
#[inline(always)]
fn earlier_distances(earlier: &Chunk, y: usize, z: usize, row: &mut [f64; PADDED]) {
    let mirrored = |padded: usize| 2 * nearest_inside(padded) + HALO - padded;
    let edge = earlier.densities(row_index(nearest_inside(y), nearest_inside(z)));
    let inner = earlier.densities(row_index(mirrored(y), mirrored(z)));
    for x in 0..SIDE {
        row[x + HALO] = 2.0 * distance_of(edge[x]) - distance_of(inner[x]);
    }
    for lane in (0..HALO).chain(HALO + SIDE..PADDED) {
        row[lane] = 2.0 * row[nearest_inside(lane) + HALO] - row[mirrored(lane) + HALO];
    }
    for value in row {
        *value = lesser(greater(*value, distance_of(u8::MAX)), distance_of(0));
    }
}
