//! A handle on a node of a graph that is being built, with the operators of a number.

use std::ops::{Add, Div, Mul, Neg, Not, Sub};

use super::{Builder, Node, NodeId, Op};
use crate::ops::{Binary, Unary};

#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub id: NodeId,
    pub builder: &'a Builder,
}

/// A value, or a constant to make one of.
pub trait Operand<'a> {
    fn into_value(self, builder: &'a Builder) -> Value<'a>;
}

impl<'a> Operand<'a> for Value<'a> {
    fn into_value(self, _: &'a Builder) -> Self {
        self
    }
}

impl<'a> Operand<'a> for f64 {
    fn into_value(self, builder: &'a Builder) -> Value<'a> {
        builder.number(self)
    }
}

impl<'a> Value<'a> {
    pub fn node(self) -> Node {
        self.builder.graph().nodes[self.id]
    }

    /// Returns the value's number, if that is the same in every cell.
    pub fn constant(self) -> Option<f64> {
        self.node().range.single()
    }

    pub fn unary(self, op: Unary) -> Self {
        self.builder.add(Op::Unary(op), &[self])
    }

    pub fn binary(self, op: Binary, other: impl Operand<'a>) -> Self {
        self.builder.add(Op::Binary(op), &[self, other.into_value(self.builder)])
    }

    /// Chooses between two values by this one, which is a condition.
    pub fn select(self, if_true: impl Operand<'a>, if_false: impl Operand<'a>) -> Self {
        let builder = self.builder;
        builder.add(Op::Select, &[self, if_true.into_value(builder), if_false.into_value(builder)])
    }

    pub fn abs(self) -> Self {
        self.unary(Unary::Abs)
    }

    pub fn sqrt(self) -> Self {
        self.unary(Unary::Sqrt)
    }

    pub fn floor(self) -> Self {
        self.unary(Unary::Floor)
    }

    pub fn trunc(self) -> Self {
        self.unary(Unary::Trunc)
    }

    pub fn min(self, other: impl Operand<'a>) -> Self {
        self.binary(Binary::Min, other)
    }

    pub fn max(self, other: impl Operand<'a>) -> Self {
        self.binary(Binary::Max, other)
    }

    pub fn clamp(self, low: impl Operand<'a>, high: impl Operand<'a>) -> Self {
        self.max(low).min(high)
    }

    pub fn less(self, other: impl Operand<'a>) -> Self {
        self.binary(Binary::Less, other)
    }

    pub fn equals(self, other: impl Operand<'a>) -> Self {
        self.binary(Binary::Equal, other)
    }
}

macro_rules! operators {
    ($($trait:ident::$method:ident => $op:ident),+) => {$(
        impl<'a, T: Operand<'a>> $trait<T> for Value<'a> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.binary(Binary::$op, other)
            }
        }
    )+};
}

operators!(Add::add => Add, Sub::sub => Subtract, Mul::mul => Multiply, Div::div => Divide);

impl Neg for Value<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.unary(Unary::Negate)
    }
}

impl Not for Value<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.unary(Unary::Not)
    }
}
