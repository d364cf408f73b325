//! The ground of a formula, as unions and intersections of simple fields.
//!
//! A formula's distance may have any scale, and each operand of a `min` or `max` its own. Dividing the
//! result by its gradient would leave terraces wherever a shallow operand cuts a steep one short. So those
//! operations and conditionals are taken apart, each field is normalised alone, and their densities are
//! joined. The solid cells stay exactly those where the distance is negative.

use crate::graph::{Op, Value, Variable};
use crate::ops::{Binary, Unary};

/// The most operations that are taken apart. Any more stay within fields.
const MAX_JOINS: usize = 96;

/// A set of cells. `F` stands for a field.
pub enum Region<F> {
    /// Every cell, or none.
    Uniform(bool),
    /// The ground that earlier stages left.
    Earlier,
    /// The cells where a field is negative.
    Field(F),
    Complement(Box<Self>),
    Union(Box<[Self; 2]>),
    Intersection(Box<[Self; 2]>),
    /// The second region inside the first, and the third outside it.
    Choice(Box<[Self; 3]>),
}

impl<F> Region<F> {
    fn parts(&self) -> &[Self] {
        match self {
            Self::Uniform(_) | Self::Earlier | Self::Field(_) => &[],
            Self::Complement(part) => std::slice::from_ref(part),
            Self::Union(parts) | Self::Intersection(parts) => &parts[..],
            Self::Choice(parts) => &parts[..],
        }
    }

    pub fn fields(&self) -> Vec<&F> {
        match self {
            Self::Field(field) => vec![field],
            _ => self.parts().iter().flat_map(Self::fields).collect(),
        }
    }

    /// Returns the same region with each field converted. Of two parts, the one with the lower cost comes
    /// first, since it spares the other the rows that it decides.
    pub fn map<G>(&self, convert: &impl Fn(&F) -> G, cost: &impl Fn(&G) -> usize) -> Region<G> {
        let ordered = |parts: &[Self; 2]| {
            let mut parts = parts.each_ref().map(|part| part.map(convert, cost));
            parts.sort_by_key(|part| part.fields().into_iter().map(cost).sum::<usize>());
            Box::new(parts)
        };
        match self {
            Self::Uniform(is_inside) => Region::Uniform(*is_inside),
            Self::Earlier => Region::Earlier,
            Self::Field(field) => Region::Field(convert(field)),
            Self::Complement(part) => Region::Complement(part.map(convert, cost).into()),
            Self::Union(parts) => Region::Union(ordered(parts)),
            Self::Intersection(parts) => Region::Intersection(ordered(parts)),
            Self::Choice(parts) => {
                Region::Choice(parts.each_ref().map(|it| it.map(convert, cost)).into())
            }
        }
    }

    /// Returns whether a box is all inside the region or all outside it, if that follows from the same
    /// about the earlier ground and about each field.
    pub fn covers(
        &self,
        earlier: Option<bool>,
        field: &mut impl FnMut(&F) -> Option<bool>,
    ) -> Option<bool> {
        match self {
            Self::Uniform(is_inside) => Some(*is_inside),
            Self::Earlier => earlier,
            Self::Field(own) => field(own),
            Self::Complement(part) => part.covers(earlier, field).map(|is_inside| !is_inside),
            Self::Union(parts) | Self::Intersection(parts) => {
                let decisive = Some(matches!(self, Self::Union(_)));
                let [a, b] = parts.each_ref().map(|part| part.covers(earlier, field));
                if a == decisive || b == decisive { decisive } else { a.and(b) }
            }
            Self::Choice(parts) => match parts.each_ref().map(|part| part.covers(earlier, field)) {
                [Some(true), inside, _] => inside,
                [Some(false), _, outside] => outside,
                [None, inside, outside] => inside.filter(|_| inside == outside),
            },
        }
    }
}

/// Returns the cells where a distance is negative.
pub fn ground(distance: Value) -> Region<Value> {
    Splitter { joins_left: MAX_JOINS }.negative(distance, false)
}

struct Splitter {
    joins_left: usize,
}

impl Splitter {
    /// Takes one of the joins that are left, and returns whether there was one.
    fn may_join(&mut self) -> bool {
        let had_one = self.joins_left > 0;
        self.joins_left -= usize::from(had_one);
        had_one
    }

    /// Returns the cells where a value is negative, or where it is positive if `is_flipped`.
    fn negative<'a>(&mut self, value: Value<'a>, is_flipped: bool) -> Region<Value<'a>> {
        let node = value.node();
        let [a, b, c] = node.operands.map(|id| value.builder.value(id));
        let signed = if is_flipped { -value } else { value };
        let range = signed.node().range;
        if range.high < 0.0 || range.low >= 0.0 {
            return Region::Uniform(range.high < 0.0);
        }
        match (node.op, a.constant(), b.constant()) {
            (Op::Variable(Variable::Distance), ..) if is_flipped => {
                Region::Complement(Region::Earlier.into())
            }
            (Op::Variable(Variable::Distance), ..) => Region::Earlier,
            (Op::Unary(Unary::Negate), ..) if self.may_join() => self.negative(a, !is_flipped),
            (Op::Binary(Binary::Multiply), Some(factor), _) if self.may_join() => {
                self.negative(b, is_flipped != (factor < 0.0))
            }
            (Op::Binary(Binary::Multiply | Binary::Divide), _, Some(factor)) if self.may_join() => {
                self.negative(a, is_flipped != (factor < 0.0))
            }
            (Op::Binary(op @ (Binary::Min | Binary::Max)), ..) if self.may_join() => {
                let parts = [a, b].map(|it| self.negative(it, is_flipped)).into();
                if (op == Binary::Min) != is_flipped {
                    Region::Union(parts)
                } else {
                    Region::Intersection(parts)
                }
            }
            (Op::Select, ..) if self.may_join() => Region::Choice(
                [self.holds(a), self.negative(b, is_flipped), self.negative(c, is_flipped)].into(),
            ),
            _ => Region::Field(signed),
        }
    }

    /// Returns the cells where a condition holds.
    fn holds<'a>(&mut self, condition: Value<'a>) -> Region<Value<'a>> {
        let node = condition.node();
        let [a, b, _] = node.operands.map(|id| condition.builder.value(id));
        match node.op {
            Op::Binary(Binary::Less) => self.negative(a - b, false),
            Op::Unary(Unary::Not) if self.may_join() => Region::Complement(self.holds(a).into()),
            Op::Binary(Binary::Max) if self.may_join() => {
                Region::Union([a, b].map(|it| self.holds(it)).into())
            }
            Op::Binary(Binary::Min) if self.may_join() => {
                Region::Intersection([a, b].map(|it| self.holds(it)).into())
            }
            _ => Region::Field(-condition + 0.5),
        }
    }
}
