//! What expressions mean, and what mistakes are reported as.

use std::f64::consts::PI;

use super::*;

/// Returns an expression's value at (1.5, -2.25, 4), both computed for that point and folded as a constant.
fn values(expression: &str) -> [f64; 2] {
    let point = DVec3::new(1.5, -2.25, 4.0);
    let fixed = "x = 1.5; y = -2.25; z = 4\n";
    ["", fixed]
        .map(|start| distance_at(&compile(&format!("{start}distance = {expression}"), &[]), point))
}

fn error_of(text: &str) -> String {
    let inputs = [("hills", Input::Noise(NoiseSettings::default())), ("scale", Input::Number(2.0))];
    compile_at(&settings(text, &inputs), 0, Level::new()).err().expect(text).to_string()
}

#[test]
fn operators_and_functions_follow_gdscript() {
    let cases = [
        ("1 + x * z - y / 3", 7.75),
        ("-z ** 2", -16.0),
        ("2 ** z ** 0.5", 4.0),
        ("z ** -x", 0.125),
        ("7 / 2 + 1_000 + .5 + 1e-1 + 2.", 1006.1),
        ("y % 2", -0.25),
        ("1 if x > 1 and not y >= 0 else 2", 1.0),
        ("1 if x == z || !x else 2 if y != 0 && true else 3", 2.0),
        ("float(x <= 1.5) + float(x < 1.5) * 2", 1.0),
        ("abs(y) + sign(y) + signf(x - 1.5)", 1.25),
        ("floor(y) * 100 + ceil(y) * 10 + round(x) + int(y)", -320.0),
        ("sqrt(z) + pow(y, 3) + pow(x, z + 1)", 2.0 - 11.390625 + 7.59375),
        ("exp(x) + log(z)", 1.5_f64.exp() + 4_f64.ln()),
        (
            "sin(x) + 2 * cos(y) + 4 * tan(z)",
            1.5_f64.sin() + 2.0 * 2.25_f64.cos() + 4.0 * 4_f64.tan(),
        ),
        ("asin(1 / z) + 2 * acos(1 / y)", 0.25_f64.asin() + 2.0 * (-1.0 / 2.25_f64).acos()),
        ("atan(x) + 2 * atan2(y, -z)", 1.5_f64.atan() + 2.0 * (-2.25_f64).atan2(-4.0)),
        ("sinh(x) + cosh(y) + tanh(x)", 1.5_f64.sinh() + 2.25_f64.cosh() + 1.5_f64.tanh()),
        ("deg_to_rad(120 * x) + rad_to_deg(TAU / z) - PI", 90.0),
        ("min(x, z, y) + 10 * maxf(x, y) + clampf(z, 0, 3)", 15.75),
        ("lerp(x, z, 0.2) + inverse_lerp(0, z, 1) + remap(x, 1, 2, 10, 20)", 17.25),
        ("smoothstep(1, 3, x) + smoothstep(3, 1, z) + smoothstep(0, 1, z)", 1.15625),
        ("move_toward(z, y, 1) + move_toward(x, z, 9)", 7.0),
        ("fposmod(y, 2) + fmod(z, -x) + wrapf(y, 10, 14)", 16.5),
        ("pingpong(z, x) + snapped(y, 2) + snapped(x, 0)", 0.5),
        ("smooth_min(x, 1.5, z) + smooth_max(x, z, 1) + smooth_min(x, z, 0)", 6.0),
        ("length(3, z) + length(2 * x, z, 12)", 18.0),
        ("atan2(0, -x)", PI),
    ];
    for (expression, expected) in cases {
        assert!(
            values(expression).iter().all(|it| (it - expected).abs() < 1e-9),
            "{expression}: {:?}",
            values(expression)
        );
    }
}

#[test]
fn what_is_not_a_number_is_zero_and_what_is_infinite_is_the_limit() {
    let cases = [
        ("(z - 4) / (z - 4)", 0.0),
        ("x / (z - 4)", 1e18),
        ("y / -(z - 4)", -1e18),
        ("sqrt(y) + log(y) + pow(y, x)", 0.0),
        ("log(z - 4)", -1e18),
        ("exp(z * 1000) - exp(z * 1001)", 0.0),
        ("(x * 1e300) * (z * 1e300) * 1e999", 1e18),
        ("x % (z - 4)", 0.0),
    ];
    for (expression, expected) in cases {
        assert_eq!(values(expression), [expected; 2], "{expression}");
    }
}

#[test]
fn a_formula_means_the_same_however_it_was_typed() {
    let spellings = [
        "a = x - 4\ndistance = min(a, 2.5)",
        "a = x - 4\r\ndistance = min(a, 2.5)\r\n",
        "\u{feff}\ta\t=\tx\u{a0}-\u{a0}4 # A note, with \"quotes (and more.\r\n\n\n  distance = min(\n\ta,\n\t2.5,\n)",
        "a = x \u{2212} 4; distance = min(a, 2.5)",
        "a = x \u{2013} \\\r\n 4\ndistance = min(a, 2.5)",
        "var a := x\nconst b: float = 4\na -= b\ndistance = a\ndistance *= 2\ndistance /= 2",
        "h\u{f6}he = x - 4\ndistance = h\u{f6}he",
    ];
    for text in spellings {
        assert_eq!(distance_at(&compile(text, &[]), DVec3::ONE), -3.0, "{text:?}");
    }
}

#[test]
fn a_mistake_has_its_line_its_column_and_its_cause() {
    let cases = [
        ("", "line 1, column 1: the formula sets neither distance nor type"),
        (
            "a = 1\r\ndistance = y - 2,5",
            "line 2, column 17: expected an operator or the end of the line, and found \",\". Decimals have a point",
        ),
        (
            "distance = max(y, x - 2,5)",
            "line 1, column 24: this comma is ambiguous. Write a decimal as 2.5, or two numbers as 2, 5",
        ),
        (
            "type = 'sand' if distance > -3 else type",
            "line 1, column 18: the distance that earlier",
        ),
        ("distance -= 3", "only runs from -2 to 2"),
        (
            "distance = y\ntpye = 'sand'",
            "line 2, column 1: nothing reads \"tpye\". Did you mean type?",
        ),
        ("# Old line ends\rif y > 3:", "A choice is written"),
        ("distance = abs(2,5)", "line 1, column 12: abs() takes 1 argument, and is given 2"),
        ("distance = y - gruond", "line 1, column 16: \"gruond\" is not assigned"),
        (
            "\u{e9} = 1\ndistance = \u{e9} \u{d7} 2",
            "line 2, column 14: a formula cannot contain '\u{d7}' here",
        ),
        (
            "distance = y ^ 2",
            "line 1, column 14: a formula cannot contain '^' here. A power is written a ** b",
        ),
        ("distance = (y - 1\ntype = \"sand\"", "line 1, column 12: this \"(\" is never closed"),
        ("distance = y -", "line 1, column 15: expected a value, and found the end of the line"),
        ("distance = 1 if y > 0", "line 1, column 22: expected \"else\""),
        ("y - 10", "line 1, column 3: expected \"=\" after \"y\""),
        (
            "distance = hills(x)",
            "line 1, column 12: hills() takes 2 or 3 arguments, and is given 1",
        ),
        ("distance = hills", "line 1, column 12: \"hills\" must be called"),
        ("hills = hills(x, z)", "line 1, column 1: \"hills\" is one of the inputs"),
        ("distance = scale(x)", "line 1, column 12: \"scale\" is a value"),
        (
            "distance = caves(x, y, z)",
            "line 1, column 12: \"caves\" is not a function, nor one of the inputs",
        ),
        ("distance = y < 3", "line 1, column 14: distance is a number"),
        ("distance = 1 if 0 < y < 3 else 2", "line 1, column 19: comparisons cannot be chained"),
        ("distance = y + \"sand\"", "line 1, column 16: expected a number, and this is a type"),
        ("type = 3", "line 1, column 8: expected a type's name in quotes"),
        ("type = sand", "If it is a type, put it in quotes"),
        ("type = \u{201c}sand\u{201d}", "Use straight quotes"),
        ("type = \"sand", "line 1, column 8: this string has no closing quote"),
        ("type = \"cheese\"", "line 1, column 8: the catalog has no type \"cheese\""),
        ("type = \"air\" if y > 0 else type", "line 1, column 1: type cannot be set to \"air\""),
    ];
    for (text, expected) in cases {
        assert!(error_of(text).contains(expected), "{text:?} gives {}", error_of(text));
    }
}

#[test]
fn length_nesting_and_work_are_limited() {
    let nested = |open: &str, close: &str| {
        format!("distance = {}y{}", open.repeat(1000), close.repeat(1000))
    };
    for text in [nested("(", ")"), nested("-", ""), nested("abs(", ")"), nested("1 if x else ", "")]
    {
        assert!(error_of(&text).contains("nested over 64 deep"));
    }
    assert!(
        error_of(&format!("distance = y #{}", "\u{e9}".repeat(9000)))
            .contains("longer than 16384 bytes")
    );
    assert!(
        error_of(&format!("distance = y{}", "+x".repeat(8000))).contains("over 4096 operations")
    );
    let calls = String::from_iter((0..60).map(|shift| format!("+ hills(x + {shift}, z)")));
    assert!(error_of(&format!("distance = y {calls}")).contains("over 256 octaves"));

    // As a tree, this has 2^200 leaves.
    let doubling =
        format!("distance = y - x\n{}", "distance = max(distance, min(distance, z))\n".repeat(200));
    let cells = generate(&compile(&doubling, &[]), IVec3::NEG_Z);
    assert_eq!([[9, 3, 0], [3, 9, 0]].map(|at| cells.get(at.into()).is_solid()), [true, false]);
}

#[test]
fn a_curve_is_cubic_between_its_points_and_an_image_is_blended_between_its_pixels() {
    let point = |x, y, tangent| CurvePoint { x, y, left_tangent: tangent, right_tangent: tangent };
    // These are the values and slopes of x^3.
    let curve =
        Input::Curve(vec![point(-1.0, -1.0, 3.0), point(0.5, 0.125, 0.75), point(2.0, 8.0, 12.0)]);
    let formula = compile("distance = c(x)", &[("c", curve)]);
    for x in [-9.0, -1.0, -0.3, 0.5, 1.7, 2.0, 1e9] {
        assert!(
            (distance_at(&formula, DVec3::X * x) - x.clamp(-1.0, 2.0).powi(3)).abs() < 1e-9,
            "{x}"
        );
    }
    let image = Input::Image(Raster::from_values(2, &[0.0, 8.0, -4.0, 100.0]));
    let formula = compile("distance = i(x, z)", &[("i", image)]);
    let at = |[x, z]: [f64; 2]| distance_at(&formula, DVec3::new(x, 0.0, z));
    assert_eq!(
        [[0.5, 0.5], [1.5, 0.5], [1.0, 0.5], [1.0, 1.0], [-50.0, 50.0]].map(at),
        [0.0, 8.0, 4.0, 26.0, -4.0]
    );
}
