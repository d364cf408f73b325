//! From a formula's assignments to its graph: names are looked up, and kinds of value are checked.

mod functions;

use std::f64::consts::{PI, TAU};

use quarry_voxel::TypeId;
use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::chunk::EARLIER_REACH;
use crate::error::Mistake;
use crate::graph::{Builder, Op, Value, Variable};
use crate::inputs::{Curve, Input};
use crate::ops::Binary;
use crate::syntax::{self, Assignment, Term};
use crate::{BiomeValue, FormulaSettings, NoiseSettings};
pub use functions::{FUNCTION_NAMES, has_fixed_arguments};

/// The length of the longest formula.
const MAX_FORMULA_BYTES: usize = 16_384;
const MAX_NODES: usize = 4096;
const MAX_OCTAVES: usize = 256;
const MAX_CURVE_POINTS: usize = 1024;
const OUT_OF_REACH: &str =
    "the distance that earlier stages left only runs from -2 to 2, however far their surface is";
const OUTPUTS: [&str; 2] = ["distance", "type"];

/// Returns the id of the type with a name, if there is one.
pub type FindType<'a> = &'a dyn Fn(&str) -> Option<TypeId>;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Number,
    Condition,
    /// A biome's number, which can only be compared with a name.
    Biome,
    /// A type's id. Only a comparison may name air.
    Type {
        may_name_air: bool,
    },
}

#[derive(Clone, Copy)]
struct Typed<'a> {
    value: Value<'a>,
    kind: Kind,
    /// Where the expression's last term is.
    offset: usize,
}

#[derive(Clone, Copy)]
enum Binding<'a> {
    Value(Value<'a>, Kind),
    Noise(&'a NoiseSettings),
    /// A curve or an image, with the number of arguments that it takes.
    Lookup(Op, usize),
}

/// The values that a formula ends with.
pub struct Outputs<'a> {
    pub distance: Value<'a>,
    pub type_id: Value<'a>,
}

struct Compiler<'a> {
    builder: &'a Builder,
    settings: &'a FormulaSettings,
    find_type: FindType<'a>,
    seed_shift: i32,
    /// The built-in names, the inputs that have been used, and what has been assigned.
    names: FxHashMap<&'a str, Binding<'a>>,
    stack: Vec<Typed<'a>>,
}

/// Adds a formula's nodes to a graph. `seed_shift` is added to the seed of each noise.
pub fn compile<'a>(
    builder: &'a Builder,
    settings: &'a FormulaSettings,
    seed_shift: i32,
    find_type: FindType<'a>,
) -> Result<Outputs<'a>, Mistake> {
    let text = &settings.formula;
    if text.len() > MAX_FORMULA_BYTES {
        let message = format!("the formula is longer than {MAX_FORMULA_BYTES} bytes");
        return Err(Mistake::new(text.floor_char_boundary(MAX_FORMULA_BYTES), message));
    }
    let assignments = syntax::parse(text)?;
    let names = built_in_names(builder);
    if let Some(name) = settings.inputs.keys().find(|name| names.contains_key(name.as_str())) {
        return Err(Mistake::new(
            0,
            format!("the input \"{name}\" has a name that is built in. Give it another"),
        ));
    }
    let mut compiler =
        Compiler { builder, settings, find_type, seed_shift, names, stack: Vec::new() };
    assignments.iter().try_for_each(|assignment| compiler.assign(assignment))?;
    // A save holds every input, used or not.
    for name in settings.inputs.keys() {
        compiler.look_up(name).map_err(|message| Mistake::new(0, message))?;
    }
    if let Some(mistake) = find_misspelling(&assignments) {
        return Err(mistake);
    } else if !assignments.iter().any(|it| OUTPUTS.contains(&it.target)) {
        let message = "the formula sets neither distance nor type. Try distance = y - 10";
        return Err(Mistake::new(assignments.last().map_or(0, |it| it.offset), message));
    }
    let [distance, type_id] = OUTPUTS.map(|name| match compiler.names[name] {
        Binding::Value(value, _) => value,
        _ => unreachable!("only values are assigned"),
    });
    Ok(Outputs { distance, type_id })
}

fn built_in_names(builder: &Builder) -> FxHashMap<&str, Binding<'_>> {
    let variable = |it| Binding::Value(builder.variable(it), Kind::Number);
    let number = |it| Binding::Value(builder.number(it), Kind::Number);
    let earlier_type = builder.variable(Variable::Type);
    FxHashMap::from_iter([
        ("x", variable(Variable::X)),
        ("y", variable(Variable::Y)),
        ("z", variable(Variable::Z)),
        ("distance", variable(Variable::Distance)),
        ("type", Binding::Value(earlier_type, Kind::Type { may_name_air: false })),
        ("PI", number(PI)),
        ("TAU", number(TAU)),
        ("INF", number(f64::INFINITY)),
        ("true", Binding::Value(builder.number(1.0), Kind::Condition)),
        ("false", Binding::Value(builder.number(0.0), Kind::Condition)),
    ])
}

impl<'a> Typed<'a> {
    /// Returns the value as a number, in which a condition is 0 or 1.
    fn number(self) -> Result<Value<'a>, Mistake> {
        match self.kind {
            Kind::Type { .. } => {
                Err(Mistake::new(self.offset, "expected a number, and this is a type"))
            }
            Kind::Biome => Err(self.misused_biome()),
            _ => Ok(self.value),
        }
    }

    /// Returns the value as a condition, in which any number but 0 is true.
    fn condition(self) -> Result<Value<'a>, Mistake> {
        Ok(if self.kind == Kind::Condition { self.value } else { !self.number()?.equals(0.0) })
    }

    /// Returns the kind that covers this value and another, which must both be types or both not.
    fn common_kind(self, other: Self) -> Result<Kind, Mistake> {
        match (self.kind, other.kind) {
            (Kind::Type { may_name_air: a }, Kind::Type { may_name_air: b }) => {
                Ok(Kind::Type { may_name_air: a || b })
            }
            (Kind::Condition, Kind::Condition) => Ok(Kind::Condition),
            (Kind::Biome, Kind::Biome) => Ok(Kind::Biome),
            (Kind::Biome, _) => Err(self.misused_biome()),
            (Kind::Type { .. }, _) => Err(other.not_a_type()),
            _ => other.number().map(|_| Kind::Number),
        }
    }

    fn misused_biome(self) -> Mistake {
        Mistake::new(
            self.offset,
            "a biome can only be compared with a name, as in biome == \"desert\"",
        )
    }

    fn not_a_type(self) -> Mistake {
        Mistake::new(self.offset, "expected a type's name in quotes, such as \"stone\"")
    }
}

impl<'a> Compiler<'a> {
    fn assign(&mut self, assignment: &Assignment<'a>) -> Result<(), Mistake> {
        let &Assignment { target, offset, .. } = assignment;
        for (index, &(offset, term)) in assignment.terms.iter().enumerate() {
            let (value, kind) = match term {
                Term::Text(name) if self.is_compared_with_biome(&assignment.terms[index + 1..]) => {
                    (
                        self.biome_named(name).map_err(|message| Mistake::new(offset, message))?,
                        Kind::Biome,
                    )
                }
                _ => self.evaluate(term, offset)?,
            };
            self.stack.push(Typed { value, kind, offset });
            self.check_size(term, offset)?;
        }
        let result = self.pop();
        let is_callable =
            self.settings.inputs.get(target).is_some_and(|it| !matches!(it, Input::Number(_)));
        let kind = match (target, result.kind) {
            ("distance", Kind::Condition) => {
                let message = "distance is a number, negative in the ground. Try -1 if ... else 1";
                return Err(Mistake::new(result.offset, message));
            }
            ("distance", _) if is_shifted_out_of_reach(result.value) => {
                return Err(Mistake::new(result.offset, OUT_OF_REACH));
            }
            ("distance", _) => result.number().map(|_| Kind::Number)?,
            ("type", Kind::Type { may_name_air: true }) => {
                let message =
                    "type cannot be set to \"air\". To remove ground, make distance positive";
                return Err(Mistake::new(offset, message));
            }
            ("type", Kind::Number | Kind::Condition | Kind::Biome) => {
                return Err(result.not_a_type());
            }
            _ if is_callable => {
                let message =
                    format!("\"{target}\" is one of the inputs. Give this value another name");
                return Err(Mistake::new(offset, message));
            }
            (_, kind) => kind,
        };
        self.names.insert(target, Binding::Value(result.value, kind));
        Ok(())
    }

    /// Returns whether a text names a biome, given the terms that follow it.
    fn is_compared_with_biome(&mut self, rest: &[(usize, Term<'a>)]) -> bool {
        match *rest {
            [(_, Term::Infix("==" | "!=")), ..] => {
                self.stack.last().is_some_and(|it| it.kind == Kind::Biome)
            }
            [(_, Term::Name(name)), (_, Term::Infix("==" | "!=")), ..] => {
                matches!(self.look_up(name), Ok(Some(Binding::Value(_, Kind::Biome))) | Err(_))
            }
            _ => false,
        }
    }

    fn biome_named(&self, name: &str) -> Result<Value<'a>, String> {
        let number = self.builder.graph().biomes.as_ref().and_then(|it| it.find(name));
        let unknown = || {
            format!(
                "the recipe has no biome \"{name}\". Add it to a VoxelStageBiomes, or name another"
            )
        };
        Ok(self.builder.number(number.ok_or_else(unknown)? as f64))
    }

    /// Returns the value of the biomes that a name stands for, if it stands for one.
    fn biome_value(&self, name: &str) -> Result<Option<Binding<'a>>, String> {
        let (value, kind) = match name {
            "biome" => (BiomeValue::Biome, Kind::Biome),
            "temperature" => (BiomeValue::Temperature, Kind::Number),
            "humidity" => (BiomeValue::Humidity, Kind::Number),
            _ => return Ok(None),
        };
        if self.builder.graph().biomes.is_none() {
            return Err(format!("\"{name}\" needs a VoxelStageBiomes in the recipe"));
        }
        let place = [Variable::X, Variable::Z].map(|it| self.builder.variable(it));
        Ok(Some(Binding::Value(self.builder.add(Op::Biome(value), &place), kind)))
    }

    fn check_size(&self, term: Term, offset: usize) -> Result<(), Mistake> {
        let nodes = &self.builder.graph().nodes;
        let octaves = || nodes.iter().filter(|it| matches!(it.op, Op::Octave(_))).count();
        let excess = match term {
            _ if nodes.len() > MAX_NODES => format!("{MAX_NODES} operations"),
            Term::Call(..) if octaves() > MAX_OCTAVES => format!("{MAX_OCTAVES} octaves of noise"),
            _ => return Ok(()),
        };
        Err(Mistake::new(
            offset,
            format!("the formula has over {excess}. Split it into two stages"),
        ))
    }

    fn pop(&mut self) -> Typed<'a> {
        self.stack.pop().expect("the parser puts each operand before its operator")
    }

    fn evaluate(&mut self, term: Term<'a>, offset: usize) -> Result<(Value<'a>, Kind), Mistake> {
        let mistake = |message: String| Mistake::new(offset, message);
        Ok(match term {
            Term::Number(number) => (self.builder.number(number), Kind::Number),
            Term::Text("air") => (self.builder.number(0.0), Kind::Type { may_name_air: true }),
            Term::Text(name) => {
                let unknown = || {
                    mistake(format!("the catalog has no type \"{name}\". Add it, or name another"))
                };
                let id = (self.find_type)(name).ok_or_else(unknown)?;
                (self.builder.number(id.into()), Kind::Type { may_name_air: false })
            }
            Term::Name(name) => match self.look_up(name).map_err(mistake)? {
                Some(Binding::Value(value, kind)) => (value, kind),
                None if functions::find(name).is_none() => {
                    // A caller that knows no catalog takes any name for a type, even none.
                    let is_type =
                        (self.find_type)(name).is_some() && (self.find_type)("").is_none();
                    let advice = if is_type { ". If it is a type, put it in quotes" } else { "" };
                    return Err(mistake(unknown_name(name) + advice));
                }
                _ => return Err(mistake(format!("\"{name}\" must be called, as in {name}(...)"))),
            },
            Term::Negate => (-self.pop().number()?, Kind::Number),
            Term::Not => (!self.pop().condition()?, Kind::Condition),
            Term::Infix(operator) => {
                let right = self.pop();
                infix(self.pop(), operator, right)?
            }
            Term::Conditional => {
                let [if_false, condition, if_true] = [(); 3].map(|()| self.pop());
                let kind = if_true.common_kind(if_false)?;
                (condition.condition()?.select(if_true.value, if_false.value), kind)
            }
            Term::Call(name, count) => {
                let arguments = self.stack.split_off(self.stack.len() - count);
                let arguments =
                    arguments.into_iter().map(Typed::number).collect::<Result<Vec<_>, _>>()?;
                (self.call(name, &arguments).map_err(mistake)?, Kind::Number)
            }
        })
    }

    /// Returns what a name stands for. An input is checked and added to the graph when it is first used.
    fn look_up(&mut self, name: &'a str) -> Result<Option<Binding<'a>>, String> {
        let input = self.settings.inputs.get(name).filter(|_| !self.names.contains_key(name));
        if let Some(input) = input {
            let binding =
                self.bind(input).map_err(|error| format!("the input \"{name}\" {error}"))?;
            self.names.insert(name, binding);
        }
        self.names.get(name).map_or_else(|| self.biome_value(name), |&binding| Ok(Some(binding)))
    }

    fn bind(&self, input: &'a Input) -> Result<Binding<'a>, String> {
        Ok(match input {
            Input::Number(number) => Binding::Value(self.builder.number(*number), Kind::Number),
            Input::Noise(noise) => noise.check().map(|()| Binding::Noise(noise))?,
            Input::Curve(points) if points.len() > MAX_CURVE_POINTS => {
                return Err(format!("has over {MAX_CURVE_POINTS} points"));
            }
            Input::Curve(points) => {
                let curve =
                    Curve::new(points).ok_or("has points that are out of order, or not finite")?;
                Binding::Lookup(self.builder.add_curve(curve), 1)
            }
            Input::Image(image) => {
                image.check().map(|()| Binding::Lookup(self.builder.add_image(image), 2))?
            }
        })
    }

    fn call(&mut self, name: &'a str, arguments: &[Value<'a>]) -> Result<Value<'a>, String> {
        let count = arguments.len();
        let wanted = match (self.look_up(name)?, functions::find(name)) {
            (Some(Binding::Noise(noise)), _) if count == 2 || count == 3 => {
                return Ok(noise.call(self.builder, arguments, self.seed_shift));
            }
            (Some(Binding::Noise(_)), _) => "2 or 3 arguments".into(),
            (Some(Binding::Lookup(op, wanted)), _) if count == wanted => {
                return Ok(self.builder.add(op, arguments));
            }
            (Some(Binding::Lookup(_, 1)), _) => "1 argument".into(),
            (Some(Binding::Lookup(_, wanted)), _) => format!("{wanted} arguments"),
            (_, Some(function)) => match functions::call(function, arguments) {
                Some(result) => return Ok(result),
                None => functions::describe_arguments(function, self.builder.number(1.0)),
            },
            (Some(Binding::Value(..)), None) => {
                return Err(format!("\"{name}\" is a value, and cannot be called"));
            }
            (None, None) => {
                return Err(format!("\"{name}\" is not a function, nor one of the inputs"));
            }
        };
        Err(format!("{name}() takes {wanted}, and is given {count}"))
    }
}

/// Returns whether a value is the distance that earlier stages left, plus so much that it has one sign everywhere.
fn is_shifted_out_of_reach(value: Value) -> bool {
    let node = value.node();
    let [a, b, _] = node.operands.map(|id| value.builder.value(id));
    matches!(node.op, Op::Binary(Binary::Add | Binary::Subtract)) && is_out_of_reach(a, b)
}

/// Finds an assignment that was meant for an output: nothing reads it, and it has the output's letters.
fn find_misspelling<'a>(assignments: &[Assignment<'a>]) -> Option<Mistake> {
    let letters = |name: &str| BTreeSet::from_iter(name.to_lowercase().chars());
    let name_in = |&(_, term): &(usize, Term<'a>)| {
        if let Term::Name(name) = term { Some(name) } else { None }
    };
    let read = BTreeSet::from_iter(assignments.iter().flat_map(|it| &it.terms).filter_map(name_in));
    assignments.iter().filter(|it| !read.contains(it.target)).find_map(|it| {
        let meant = OUTPUTS
            .into_iter()
            .find(|&name| name != it.target && letters(name) == letters(it.target))?;
        Some(Mistake::new(
            it.offset,
            format!("nothing reads \"{}\". Did you mean {meant}?", it.target),
        ))
    })
}

fn unknown_name(name: &str) -> String {
    format!("\"{name}\" is not assigned on an earlier line, nor is it one of the inputs")
}

fn infix<'a>(
    left: Typed<'a>,
    operator: &str,
    right: Typed<'a>,
) -> Result<(Value<'a>, Kind), Mistake> {
    let condition = match operator {
        "and" => left.condition()?.min(right.condition()?),
        "or" => left.condition()?.max(right.condition()?),
        "==" => left.common_kind(right).map(|_| left.value.equals(right.value))?,
        "!=" => left.common_kind(right).map(|_| !left.value.equals(right.value))?,
        "<" | ">" | "<=" | ">=" if left.kind == Kind::Condition => {
            let message = "comparisons cannot be chained. Write a < b and b < c";
            return Err(Mistake::new(left.offset, message));
        }
        "<" | ">" | "<=" | ">=" if is_out_of_reach(left.value, right.value) => {
            return Err(Mistake::new(left.offset, OUT_OF_REACH));
        }
        "<" => left.number()?.less(right.number()?),
        ">" => right.number()?.less(left.number()?),
        "<=" => !right.number()?.less(left.number()?),
        ">=" => !left.number()?.less(right.number()?),
        _ => return Ok((arithmetic(left.number()?, operator, right.number()?), Kind::Number)),
    };
    Ok((condition, Kind::Condition))
}

/// Returns whether one value is the distance that earlier stages left, and the other a number that it never reaches.
fn is_out_of_reach(a: Value, b: Value) -> bool {
    [(a, b), (b, a)].into_iter().any(|(distance, number)| {
        distance.node().op == Op::Variable(Variable::Distance)
            && number.constant().is_some_and(|it| it.abs() > EARLIER_REACH)
    })
}

fn arithmetic<'a>(left: Value<'a>, operator: &str, right: Value<'a>) -> Value<'a> {
    match operator {
        "+" => left + right,
        "-" => left - right,
        "*" => left * right,
        "/" => left / right,
        "%" => functions::call("fmod", &[left, right]).expect("it takes two"),
        _ => left.binary(Binary::Power, right),
    }
}
