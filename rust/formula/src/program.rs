//! Evaluating some nodes of a graph: a strip of points at a time, or as bounds over a box.

use fearless_simd::{Level, dispatch, prelude::*};
use glam::DVec2;

use crate::graph::{Graph, NodeId, Op};
use crate::interval::{Interval, greater, lesser};
use crate::lanes::{LANES, Strip, VECTORS, load_wide};

/// A strip on its own cache lines.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Register(pub Strip);

impl Register {
    pub const ZERO: Self = Self([0.0; LANES]);
}

/// The node that a step computes, and where its value comes from.
#[derive(Clone, Copy)]
pub struct Step {
    pub node: NodeId,
    pub source: Source,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    /// The node's own operation.
    Op,
    /// The caller, by the node's variable.
    Variable(crate::graph::Variable),
    /// The caller, from this map of a column.
    Column(usize),
    /// The caller, from this lattice.
    Lattice(usize),
}

impl Step {
    /// Returns the step that computes a node from its operands, or loads it if it is a variable.
    pub fn plain(graph: &Graph, node: NodeId) -> Self {
        let source = match graph.nodes[node].op {
            Op::Variable(variable) => Source::Variable(variable),
            _ => Source::Op,
        };
        Self { node, source }
    }
}

/// Supplies the strips that steps do not compute.
pub trait Loader {
    fn load<S: Simd>(&mut self, simd: S, source: Source, strip: &mut Strip);

    /// Returns a node's strip if the loader holds it, so that no step has had to copy it to a register.
    #[inline(always)]
    fn held(&self, _node: NodeId) -> Option<&Strip> {
        None
    }
}

impl Graph {
    /// Runs steps in order. Each node's strip is the register at its own index.
    pub fn run(
        &self,
        level: Level,
        steps: &[Step],
        registers: &mut [Register],
        loader: &mut impl Loader,
    ) {
        dispatch!(level, simd => for step in steps {
            let (operands, rest) = registers.split_at_mut(step.node);
            match step.source {
                // Node 0 has no operands to read, and its register stays zero.
                Source::Op if step.node == 0 => {}
                Source::Op => {
                    let [a, b, c] = self.nodes[step.node].operands;
                    let strip = |id: NodeId| loader.held(id).unwrap_or(&operands[id].0);
                    self.compute(simd, step.node, [strip(a), strip(b), strip(c)], &mut rest[0].0);
                }
                source => loader.load(simd, source, &mut rest[0].0),
            }
        });
    }

    #[inline(always)]
    fn compute<S: Simd>(&self, simd: S, id: NodeId, [a, b, c]: [&Strip; 3], results: &mut Strip) {
        match self.nodes[id].op {
            Op::Constant(bits) => *results = [f64::from_bits(bits); LANES],
            Op::Variable(_) => unreachable!("variables are loaded"),
            Op::Unary(op) => op.apply_strip([a, b], results),
            Op::Binary(op) => op.apply_strip([a, b], results),
            Op::Select => {
                for (vector, results) in (0..VECTORS).zip(results.as_chunks_mut().0) {
                    let is_false = load_wide(simd, a, vector).simd_eq(0.0);
                    is_false
                        .select(load_wide(simd, c, vector), load_wide(simd, b, vector))
                        .store_array(results);
                }
            }
            Op::Octave(octave) => octave.sample(simd.level(), [a, b, c], results),
            Op::Curve(index) => *results = a.map(|x| self.curves[index].at(x)),
            Op::Biome(value) => self.biomes.iter().for_each(|it| it.sample(value, [a, b], results)),
            Op::Image(index) => {
                let (image, range) = &self.images[index];
                for lane in 0..LANES {
                    let value = image.at(DVec2::new(a[lane], b[lane]) - 0.5).into();
                    results[lane] = lesser(greater(value, range.low), range.high);
                }
            }
        }
    }

    /// Runs steps on bounds, and returns those of the last. `given` supplies what steps do not compute,
    /// where it knows more than holds everywhere.
    pub fn bound(
        &self,
        steps: &[Step],
        bounds: &mut [Interval],
        mut given: impl FnMut(Source) -> Option<Interval>,
    ) -> Interval {
        let mut last = Interval::ALL;
        for step in steps {
            let node = &self.nodes[step.node];
            last = match step.source {
                Source::Op => self.bounds(node.op, node.operands, |id| bounds[id]),
                source => given(source).unwrap_or(node.range),
            };
            bounds[step.node] = last;
        }
        last
    }
}
