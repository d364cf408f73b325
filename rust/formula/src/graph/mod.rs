//! A formula as a graph of operations, in which each node comes after its operands and none comes twice.

mod builder;
mod value;

use std::sync::Arc;

use glam::DVec4;

use crate::inputs::{Curve, Raster};
use crate::interval::Interval;
use crate::noise::Octave;
use crate::ops::{Binary, Unary};
use crate::{BiomeValue, Biomes};
pub use builder::Builder;
pub use value::Value;

/// A node's index in its graph. Node 0 is the constant zero, which also stands for an unused operand.
pub type NodeId = usize;

/// What a formula is given for each cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Variable {
    X,
    Y,
    Z,
    /// The distance that earlier stages left.
    Distance,
    /// The id of the type that earlier stages left.
    Type,
}

/// A set of variables.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Variables(u8);

impl Variables {
    pub fn of(variables: &[Variable]) -> Self {
        Self(variables.iter().fold(0, |bits, &it| bits | 1 << it as u8))
    }

    pub fn has(self, variable: Variable) -> bool {
        self.0 >> variable as u8 & 1 == 1
    }

    /// Returns whether the set has no variable but these.
    pub fn is_within(self, variables: &[Variable]) -> bool {
        self.0 & !Self::of(variables).0 == 0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// The bits of an `f64`.
    Constant(u64),
    Variable(Variable),
    Unary(Unary),
    Binary(Binary),
    /// The second operand where the first is true, and the third where it is false.
    Select,
    Octave(Octave),
    /// The curve at this index of the graph's.
    Curve(usize),
    /// The image at this index of the graph's.
    Image(usize),
    /// A value of the graph's biomes, at an x and z.
    Biome(BiomeValue),
}

#[derive(Clone, Copy)]
pub struct Node {
    pub op: Op,
    pub operands: [NodeId; 3],
    /// The variables that the node's value changes with.
    pub variables: Variables,
    /// Bounds that hold in every cell of every world.
    pub range: Interval,
    /// The node's factors of x, y and z, and its constant term, if it is linear in those.
    pub affine: Option<DVec4>,
}

#[derive(Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub curves: Vec<Curve>,
    /// Each image, with the bounds that its values are clamped to.
    pub images: Vec<(Raster, Interval)>,
    pub biomes: Option<Arc<dyn Biomes>>,
}

impl Graph {
    /// Returns bounds on an operation's result, given those on its operands.
    #[inline]
    pub fn bounds(
        &self,
        op: Op,
        operands: [NodeId; 3],
        of: impl Fn(NodeId) -> Interval,
    ) -> Interval {
        let [first, second, third] = operands;
        match op {
            Op::Constant(bits) => Interval::point(f64::from_bits(bits)),
            Op::Variable(variable) => variable.range(),
            Op::Unary(op) => op.bounds(of(first)),
            Op::Binary(op) => op.bounds(of(first), of(second)),
            Op::Select => match of(first).single() {
                Some(condition) => of(if condition == 0.0 { third } else { second }),
                None => of(second).hull(of(third)),
            },
            Op::Octave(octave) => octave.range(),
            Op::Curve(index) => self.curves[index].bounds(of(first)),
            Op::Image(index) => self.images[index].1,
            Op::Biome(BiomeValue::Biome) => Interval::new(0.0, 255.0),
            Op::Biome(_) => Interval::new(0.0, 1.0),
        }
    }

    /// Returns the nodes that some roots need, in order. It does not look beyond a node that `is_given`.
    pub fn needed_by(&self, roots: &[NodeId], is_given: impl Fn(NodeId) -> bool) -> Vec<NodeId> {
        let mut is_needed = vec![false; self.nodes.len()];
        roots.iter().for_each(|&root| is_needed[root] = true);
        for (id, node) in self.nodes.iter().enumerate().rev() {
            if is_needed[id] && !is_given(id) {
                node.operands.iter().for_each(|&operand| is_needed[operand] = true);
            }
        }
        (0..self.nodes.len()).filter(|&id| is_needed[id]).collect()
    }
}

impl Variable {
    fn range(self) -> Interval {
        let either_way = |limit: i32| Interval::new(f64::from(-2 * limit), f64::from(2 * limit));
        match self {
            Self::X | Self::Z => either_way(quarry_voxel::HORIZONTAL_LIMIT),
            Self::Y => either_way(quarry_voxel::VERTICAL_LIMIT),
            Self::Distance => either_way(1),
            Self::Type => Interval::new(0.0, quarry_voxel::TypeId::MAX.into()),
        }
    }
}
