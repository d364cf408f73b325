//! The built-in functions, each in terms of the graph's operations. They follow GDScript's.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use crate::graph::Value;
use crate::ops::{Binary, Unary};

/// The name of every built-in function. GDScript's typed variants, such as `absf`, are accepted too.
pub const FUNCTION_NAMES: [&str; 40] = [
    "abs",
    "sign",
    "floor",
    "ceil",
    "round",
    "int",
    "float",
    "sqrt",
    "pow",
    "exp",
    "log",
    "sin",
    "cos",
    "tan",
    "asin",
    "acos",
    "atan",
    "atan2",
    "sinh",
    "cosh",
    "tanh",
    "deg_to_rad",
    "rad_to_deg",
    "min",
    "max",
    "clamp",
    "lerp",
    "inverse_lerp",
    "remap",
    "smoothstep",
    "move_toward",
    "fmod",
    "fposmod",
    "posmod",
    "wrap",
    "pingpong",
    "snapped",
    "smooth_min",
    "smooth_max",
    "length",
];

/// Returns the built-in function that a name stands for.
pub fn find(name: &str) -> Option<&'static str> {
    FUNCTION_NAMES.into_iter().find(|&it| it == name || name.strip_suffix('f') == Some(it))
}

/// Returns whether a name is that of a built-in function that takes only one number of arguments.
pub fn has_fixed_arguments(name: &str) -> bool {
    find(name).is_some_and(|it| !["min", "max", "length"].contains(&it))
}

/// Returns a built-in function's result, or `None` if it does not take this many arguments.
pub fn call<'a>(name: &str, arguments: &[Value<'a>]) -> Option<Value<'a>> {
    Some(match (name, arguments) {
        ("abs", &[a]) => a.abs(),
        ("sign", &[a]) => (-a).less(0.0) - a.less(0.0),
        ("floor", &[a]) => a.floor(),
        ("ceil", &[a]) => -(-a).floor(),
        ("round", &[a]) => a.unary(Unary::Round),
        ("int", &[a]) => a.trunc(),
        ("float", &[a]) => a,
        ("sqrt", &[a]) => a.sqrt(),
        ("pow", &[base, exponent]) => base.binary(Binary::Power, exponent),
        ("exp", &[a]) => exp(a),
        ("log", &[a]) => a.unary(Unary::Log),
        ("sin", &[angle]) => sin(angle),
        ("cos", &[angle]) => cos(angle),
        ("tan", &[angle]) => sin(angle) / cos(angle),
        ("asin", &[a]) => a.unary(Unary::Asin),
        ("acos", &[a]) => -a.unary(Unary::Asin) + FRAC_PI_2,
        ("atan", &[a]) => a.binary(Binary::Atan2, 1.0),
        ("atan2", &[y, x]) => y.binary(Binary::Atan2, x),
        ("sinh", &[a]) => (exp(a) - exp(-a)) * 0.5,
        ("cosh", &[a]) => (exp(a) + exp(-a)) * 0.5,
        ("tanh", &[a]) => a.builder.number(-2.0) / (exp(a * 2.0) + 1.0) + 1.0,
        ("deg_to_rad", &[a]) => a * (PI / 180.0),
        ("rad_to_deg", &[a]) => a * (180.0 / PI),
        ("min", &[first, _, ..]) => arguments[1..].iter().fold(first, |all, &it| all.min(it)),
        ("max", &[first, _, ..]) => arguments[1..].iter().fold(first, |all, &it| all.max(it)),
        ("clamp", &[a, low, high]) => a.clamp(low, high),
        ("lerp", &[from, to, share]) => from + (to - from) * share,
        ("inverse_lerp", &[from, to, a]) => (a - from) / (to - from),
        ("remap", &[a, start, stop, from, to]) => {
            from + (to - from) * ((a - start) / (stop - start))
        }
        ("smoothstep", &[from, to, a]) => {
            let share = ((a - from) / (to - from)).clamp(0.0, 1.0);
            (share * share * (share * -2.0 + 3.0)).min(1.0)
        }
        ("move_toward", &[from, to, step]) => {
            let way = to - from;
            step.less(way.abs()).select(from + way.less(0.0).select(-step, step), to)
        }
        ("fmod", &[a, period]) => {
            (a - period * (a / period).trunc()).clamp(-period.abs(), period.abs())
        }
        ("fposmod" | "posmod", &[a, period]) => positive_remainder(a, period),
        ("wrap", &[a, low, high]) => low + positive_remainder(a - low, high - low),
        ("pingpong", &[a, length]) => (positive_remainder(a - length, length * 2.0) - length).abs(),
        ("snapped", &[a, step]) => step.equals(0.0).select(a, (a / step + 0.5).floor() * step),
        ("smooth_min", &[a, b, width]) => a.min(b) - fillet(a, b, width),
        ("smooth_max", &[a, b, width]) => a.max(b) + fillet(a, b, width),
        ("length", &[x, y]) => (x * x + y * y).sqrt(),
        ("length", &[x, y, z]) => (x * x + y * y + z * z).sqrt(),
        _ => return None,
    })
}

/// Says how many arguments a built-in function takes.
pub fn describe_arguments(name: &str, any: Value) -> String {
    let counts = Vec::from_iter((1..=5).filter(|&count| call(name, &vec![any; count]).is_some()));
    match counts[..] {
        [1] => "1 argument".into(),
        [count] => format!("{count} arguments"),
        [fewest, most] => format!("{fewest} or {most} arguments"),
        _ => "2 or more arguments".into(),
    }
}

fn exp(a: Value) -> Value {
    a.unary(Unary::Exp)
}

fn sin(angle: Value) -> Value {
    (angle * (1.0 / TAU)).unary(Unary::SinTurns)
}

fn cos(angle: Value) -> Value {
    (angle * (1.0 / TAU) + 0.25).unary(Unary::SinTurns)
}

/// Returns the remainder that has the period's sign. The clamp gives it tight bounds.
fn positive_remainder<'a>(a: Value<'a>, period: Value<'a>) -> Value<'a> {
    (a - period * (a / period).floor()).clamp(period.min(0.0), period.max(0.0))
}

/// Returns the parabola that rounds off the crease where two values are within `width` of each other.
fn fillet<'a>(a: Value<'a>, b: Value<'a>, width: Value<'a>) -> Value<'a> {
    let overlap = (width - (a - b).abs()).max(0.0);
    overlap * overlap / (width * 4.0)
}
