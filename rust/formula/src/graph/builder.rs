//! Building a graph, with constants folded and repeated work shared.

use std::cell::RefCell;
use std::sync::Arc;

use glam::DVec4;
use rustc_hash::FxHashMap;

use super::{Graph, Node, NodeId, Op, Value, Variable, Variables};
use crate::Biomes;
use crate::inputs::{Curve, Raster};
use crate::interval::{Interval, LIMIT};
use crate::noise::Octave;
use crate::ops::{Binary, Unary, finite};

/// A graph that is being built. Its [`Value`]s add to it through ordinary operators.
pub struct Builder {
    graph: RefCell<Graph>,
    known: RefCell<FxHashMap<(Op, [NodeId; 3]), NodeId>>,
}

impl Builder {
    pub fn new(biomes: Option<Arc<dyn Biomes>>) -> Self {
        let builder =
            Self { graph: Graph { biomes, ..Graph::default() }.into(), known: RefCell::default() };
        let zero = Node {
            op: Op::Constant(0),
            operands: [0; 3],
            variables: Variables::default(),
            range: Interval::point(0.0),
            affine: Some(DVec4::ZERO),
        };
        builder.graph.borrow_mut().nodes.push(zero);
        builder.known.borrow_mut().insert((zero.op, zero.operands), 0);
        builder
    }

    pub fn finish(self) -> Graph {
        self.graph.into_inner()
    }

    /// Returns the graph as it stands.
    pub fn graph(&self) -> std::cell::Ref<'_, Graph> {
        self.graph.borrow()
    }

    pub fn value(&self, id: NodeId) -> Value<'_> {
        Value { id, builder: self }
    }

    pub fn number(&self, number: f64) -> Value<'_> {
        self.add(Op::Constant((finite(number) + 0.0).to_bits()), &[])
    }

    pub fn variable(&self, variable: Variable) -> Value<'_> {
        self.add(Op::Variable(variable), &[])
    }

    pub fn octave(&self, octave: Octave, point: &[Value]) -> Value<'_> {
        self.add(Op::Octave(octave), point)
    }

    /// Adds a curve to the graph, and returns the operation that samples it.
    pub fn add_curve(&self, curve: Curve) -> Op {
        let curves = &mut self.graph.borrow_mut().curves;
        curves.push(curve);
        Op::Curve(curves.len() - 1)
    }

    /// Adds an image to the graph, and returns the operation that samples it.
    pub fn add_image(&self, image: &Raster) -> Op {
        let images = &mut self.graph.borrow_mut().images;
        images.push((image.clone(), Interval::around(image.values().map(f64::from))));
        Op::Image(images.len() - 1)
    }

    /// Returns the result of an operation, which is a new node only if it has to be.
    pub fn add(&self, op: Op, values: &[Value]) -> Value<'_> {
        let operands = std::array::from_fn(|index| values.get(index).map_or(0, |it| it.id));
        if let Some(simpler) = self.simplified(op, operands.map(|id| self.value(id))) {
            return simpler;
        }
        let range = {
            let graph = self.graph();
            graph.bounds(op, operands, |id| graph.nodes[id].range)
        };
        if let Some(number) = range.single().filter(|_| !matches!(op, Op::Constant(_))) {
            return self.number(number);
        }
        let id = *self.known.borrow_mut().entry((op, operands)).or_insert_with(|| {
            let nodes = &mut self.graph.borrow_mut().nodes;
            let inputs = operands.map(|id| nodes[id]);
            let own = if let Op::Variable(variable) = op {
                Variables::of(&[variable])
            } else {
                Variables::default()
            };
            let variables = Variables(inputs.iter().fold(own.0, |bits, it| bits | it.variables.0));
            nodes.push(Node { op, operands, variables, range, affine: affine(op, &inputs) });
            nodes.len() - 1
        });
        // With operands within the limit, no operation reaches infinity or NaN.
        match range.abs().high > LIMIT {
            true => self.add(Op::Unary(Unary::Limit), &[self.value(id)]),
            false => self.value(id),
        }
    }

    fn simplified<'a>(&'a self, op: Op, [a, b, c]: [Value<'a>; 3]) -> Option<Value<'a>> {
        use Binary::*;
        Some(match (op, a.constant(), b.constant()) {
            (Op::Unary(op), Some(a), _) => self.number(op.apply(a, 0.0)),
            (Op::Binary(op), Some(a), Some(b)) => self.number(op.apply(a, b)),
            (Op::Binary(Add | Subtract), _, Some(0.0))
            | (Op::Binary(Multiply | Divide | Power), _, Some(1.0)) => a,
            (Op::Binary(Add), Some(0.0), _) | (Op::Binary(Multiply), Some(1.0), _) => b,
            (Op::Binary(Multiply), ..) if a.id == b.id => a.unary(Unary::Square),
            (Op::Binary(Power), _, Some(0.5)) => a.sqrt(),
            (Op::Binary(Power), _, Some(2.0)) => a * a,
            (Op::Binary(Power), _, Some(3.0)) => a * a * a,
            (Op::Binary(Power), _, Some(4.0)) => (a * a) * (a * a),
            (Op::Select, Some(0.0), _) => c,
            (Op::Select, Some(_), _) => b,
            _ => return None,
        })
    }
}

/// Returns an operation's result as a linear function of x, y and z, if it is one.
fn affine(op: Op, [a, b, _]: &[Node; 3]) -> Option<DVec4> {
    let constant = |node: &Node| node.range.single();
    match op {
        Op::Constant(bits) => Some(DVec4::W * f64::from_bits(bits)),
        Op::Variable(axis @ (Variable::X | Variable::Y | Variable::Z)) => {
            Some(DVec4::AXES[axis as usize])
        }
        Op::Unary(Unary::Negate) => Some(-a.affine?),
        Op::Binary(Binary::Add) => Some(a.affine? + b.affine?),
        Op::Binary(Binary::Subtract) => Some(a.affine? - b.affine?),
        Op::Binary(Binary::Multiply) if constant(a).is_some() => Some(b.affine? * constant(a)?),
        Op::Binary(Binary::Multiply) => Some(a.affine? * constant(b)?),
        Op::Binary(Binary::Divide) => Some(a.affine? / constant(b)?)
            .filter(|_| a.range.abs().high / b.range.abs().high < LIMIT),
        _ => None,
    }
}
