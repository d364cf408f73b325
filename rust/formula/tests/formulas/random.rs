//! Random formulas, which use every operator and function.

use fastrand::Rng;

use super::*;

/// Returns inputs of every kind. No noise is smooth enough for a lattice, unless `has_lattices`.
pub fn inputs(has_lattices: bool) -> Vec<(&'static str, Input)> {
    let point = |x, y, left_tangent| CurvePoint { x, y, left_tangent, right_tangent: -2.0 };
    let frequency = if has_lattices { 0.015 } else { 0.2 };
    let octaves = Octaves { count: 2, frequency, lacunarity: 2.0, gain: 0.5 };
    let ridged = NoiseSettings {
        fractal_type: FractalKind::Ridged,
        octaves,
        weighted_strength: 0.5,
        ..Default::default()
    };
    vec![
        ("ridges", Input::Noise(ridged)),
        ("cells", Input::Noise(octave(NoiseKind::Cellular, 0.03))),
        (
            "curve",
            Input::Curve(vec![point(-9.0, 3.0, 1.0), point(0.0, -7.0, 5.0), point(20.0, 9.0, 0.0)]),
        ),
        ("image", Input::Image(Raster::from_values(2, &[0.0, 8.0, -4.0, 30.0]))),
    ]
}

pub fn expression(random: &mut Rng, depth: u32) -> String {
    if depth == 0 {
        return random
            .choice(["x", "y", "y", "z", "0", "1", "2.5", "-7", "12.5", "40", "1e-9"])
            .unwrap()
            .into();
    }
    let mut form = random
        .choice([
            "(@ + @)",
            "(@ - @)",
            "(y - @)",
            "(@ * @)",
            "(@ / @)",
            "(@ % @)",
            "(@ ** @)",
            "-@",
            "(@ if @ < @ else @)",
            "(@ if @ >= @ or @ == @ else @)",
            "(@ if not @ and @ <= @ else @)",
            "min(@, @)",
            "max(@, @)",
            "clamp(@, @, @)",
            "abs(@)",
            "sign(@)",
            "floor(@)",
            "ceil(@)",
            "round(@)",
            "sqrt(@)",
            "exp(@)",
            "log(@)",
            "sin(@ / 9)",
            "cos(@)",
            "tan(@)",
            "asin(@)",
            "atan2(@, @)",
            "tanh(@)",
            "smoothstep(@, @, @)",
            "fposmod(@, @)",
            "pingpong(@, @)",
            "snapped(@, @)",
            "smooth_min(@, @, 9)",
            "(length(x, y, z) - @)",
            "(20 * ridges(x, z) + @)",
            "(ridges(x, y, z) * @)",
            "(cells(x, y, @) + 0.6)",
            "curve(@)",
            "image(@, @)",
        ])
        .unwrap()
        .to_owned();
    while form.contains('@') {
        let depth = random.u32(depth.saturating_sub(2)..depth);
        form = form.replacen('@', &expression(random, depth), 1);
    }
    form
}

pub fn formula(random: &mut Rng) -> String {
    let [distance, a, b, c] = [4, 2, 2, 2].map(|depth| expression(random, depth));
    format!("distance = {distance}\ntype = \"grass\" if {a} < {b} else 'sand' if {c} > 3 else type")
}
