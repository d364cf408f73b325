//! A chunk's cells against the formula evaluated plainly at each one.

use std::hash::{Hash, Hasher};

use quarry_voxel::{AIR, CHUNK, CellBox, density_at, simd};

use super::*;

fn center(cell: IVec3) -> DVec3 {
    cell.as_dvec3() + 0.5
}

/// Returns each cell of a chunk, with the formula's distance and type there.
fn plain_cells(formula: &Formula, chunk: IVec3) -> impl Iterator<Item = (IVec3, (f64, TypeId))> {
    let cells = CellBox::of_chunk(chunk);
    cells.iter().zip(Sampler::new(formula).sample(&Vec::from_iter(cells.iter().map(center))))
}

fn solid_count(cells: &Chunk) -> usize {
    CellBox::of_chunk(IVec3::ZERO).iter().filter(|&at| cells.get(at).is_solid()).count()
}

/// Returns the height at which densities cross from solid to air, above a cell.
fn surface(cells: &Chunk, column: IVec3) -> f64 {
    let density = |y| f64::from(cells.get(column.with_y(y)).density());
    let top = (0..CHUNK - 1).rfind(|&y| density(y) > 127.5).unwrap();
    f64::from(top) + 0.5 + (density(top) - 127.5) / (density(top) - density(top + 1))
}

#[test]
fn bounds_never_change_a_cell_and_nothing_is_above_the_ceiling() {
    let mut random = fastrand::Rng::with_seed(22);
    let mut mixed = 0;
    for _ in 0..600 {
        let text = random::formula(&mut random);
        let formula = compile(&text, &random::inputs(false));
        let chunk = IVec3::from([(); 3].map(|()| random.i32(-1..=1)));
        let cells = generate(&formula, chunk);
        let ceiling = formula.ceiling(&formula.column(chunk.xz())).unwrap_or(i32::MAX);
        for (at, (distance, type_id)) in plain_cells(&formula, chunk) {
            assert_eq!(
                cells.get(at).type_id(),
                if distance < 0.0 { type_id } else { AIR },
                "{at}: {text}"
            );
            assert!(at.y < ceiling || cells.get(at) == Cell::EMPTY, "{at}: {text}");
        }
        mixed += usize::from(cells.uniform().is_none());
    }
    assert!(mixed > 150, "{mixed}");
}

#[test]
fn densities_are_those_of_a_naive_normalisation() {
    let text = "distance = y - 12 - 9 * ridges(x, z) + 4 * sin(y / 3) * cells(x, y, z)";
    let formula = compile(text, &random::inputs(false));
    let cells = generate(&formula, IVec3::ZERO);
    let padded = CellBox::of_chunk(IVec3::ZERO).grown(2);
    let values = Sampler::new(&formula).sample(&Vec::from_iter(padded.iter().map(center)));
    let value = |at: IVec3| values[(at + 2).dot(IVec3::new(1, 36 * 36, 36)) as usize].0;
    for at in CellBox::of_chunk(IVec3::ZERO).iter() {
        let own = value(at);
        let slope =
            |axis: IVec3| (value(at + axis) - own).abs().max((value(at - axis) - own).abs());
        let is_near = CellBox::sized(at, IVec3::ONE)
            .grown(2)
            .iter()
            .any(|it| (value(it) < 0.0) != (own < 0.0));
        let distance =
            if is_near { own / DVec3::from(IVec3::AXES.map(slope)).length() } else { own * 1e9 };
        assert!(cells.get(at).density().abs_diff(density_at(-distance as f32)) <= 1, "{at}");
    }
}

#[test]
fn a_slope_is_smooth_at_any_scale_and_under_any_min_max_or_condition() {
    let forms = [
        "d",
        "d * 1e6",
        "d * 1e-6 + 0 * x",
        "max(d, -0.01 - y / 1000)",
        "min(distance, d * 50)",
        "clamp(d, -0.1, 0.1)",
        "-1 if d < 0 else 1",
        "1 if d >= 0 or y > 99 else -x - 5",
        "exp(d / 8) - 1",
    ];
    for form in forms {
        let cells = generate(
            &compile(&format!("d = y - 6.3 - 0.37 * x - 0.21 * z\ndistance = {form}"), &[]),
            IVec3::ZERO,
        );
        for at in CellBox::sized(IVec3::ZERO, IVec3::new(32, 1, 32)).iter() {
            let expected = 6.3 + center(at).dot(DVec3::new(0.37, 0.0, 0.21));
            assert!((surface(&cells, at) - expected).abs() < 0.03, "{form} at {at}");
        }
    }
}

#[test]
fn a_lattice_keeps_the_surface_within_half_a_cell_everywhere() {
    let chunks = [[0, 0, 0], [-3, 2, 5], [8_388_607, 1023, -8_388_608]].map(IVec3::from);
    for &kind in NoiseKind::ALL {
        for frequency in [0.0025, 0.005, 0.01, 0.0125, 0.02, 0.04] {
            for chunk in chunks {
                let noise = [("n", Input::Noise(octave(kind, frequency)))];
                let level = distance_at(
                    &compile("distance = n(x, y, z)", &noise),
                    center(chunk * CHUNK + 16),
                );
                let formula = compile(&format!("distance = n(x, y, z) - {level}"), &noise);
                let cells = generate(&formula, chunk);
                let mut sampler = Sampler::new(&formula);
                for (at, (distance, _)) in plain_cells(&formula, chunk) {
                    let is_solid = cells.get(at).is_solid();
                    if is_solid != (distance < 0.0) {
                        let ways = CellBox::new(IVec3::NEG_ONE, IVec3::splat(2));
                        let ways = ways.iter().map(|it| it.as_dvec3().normalize_or_zero());
                        let near =
                            sampler.sample(&Vec::from_iter(ways.map(|way| center(at) + way * 0.5)));
                        assert!(
                            near.iter().any(|it| (it.0 < 0.0) == is_solid),
                            "{kind:?} {frequency} {at}"
                        );
                    }
                }
            }
        }
    }
}

#[test]
fn distance_and_type_start_as_earlier_stages_left_them() {
    let hill = compile(
        "distance = y - 16 - 5 * sin(x / 5)\ntype = \"sand\" if y > 14 else \"grass\"",
        &[],
    );
    let earlier = generate(&hill, IVec3::ZERO);
    let after = |text: &str| {
        let formula = compile(text, &[]);
        formula.apply(&formula.column(glam::IVec2::ZERO), IVec3::ZERO, &earlier)
    };
    assert!(after("distance = distance\ntype = type") == earlier);
    assert!(
        after("type = \"stone\" if type == \"sand\" else type")
            == earlier.retyped(|id| if id == SAND { STONE } else { id })
    );

    let ball = "length(x - 16, y - 16, z - 16) - 6";
    let carved = after(&format!("distance = max(distance, -({ball}) / 100)"));
    let added = after(&format!("distance = min(distance, ({ball}) * 100)"));
    for at in CellBox::of_chunk(IVec3::ZERO).iter() {
        let distance = (center(at) - 16.0).length() - 6.0;
        let old = earlier.get(at);
        if distance > 2.5 {
            assert_eq!([carved.get(at), added.get(at)], [old; 2]);
        } else if distance < 0.0 {
            assert_eq!(carved.get(at).type_id(), AIR);
            assert_eq!(added.get(at).type_id(), if old.is_solid() { old.type_id() } else { STONE });
        }
    }

    let raised = after("distance -= 1");
    assert!(solid_count(&raised) > solid_count(&earlier) + 900);
    let lift = |x| surface(&raised, IVec3::X * x) - surface(&earlier, IVec3::X * x);
    assert!(
        (0..CHUNK).all(|x| (0.95..1.5).contains(&lift(x))),
        "{:?}",
        Vec::from_iter((0..CHUNK).map(lift))
    );
}

#[test]
fn a_coarse_sample_finds_the_top_of_the_ground() {
    let text = "distance = min(y - 20 * sin(x / 50), length(x, y - 3000, z) - 400)\ntype = \"grass\" if y > 0 else type";
    let formula = compile(text, &[]);
    let mut sampler = Sampler::new(&formula);
    for first in [-150.0, 5000.0] {
        let points: [_; 32] = std::array::from_fn(|x| DVec3::X * (first + 9.0 * x as f64));
        let mut tops = [Ground::NONE; 32];
        sampler.find_surface(&points, &mut tops, -32_768..32_768);
        for (DVec3 { x, .. }, top) in points.into_iter().zip(tops) {
            let expected = if x < 400.0 {
                3000.0 + (160_000.0 - x * x).sqrt()
            } else {
                20.0 * (x / 50.0).sin()
            };
            assert!((f64::from(top.height) - expected).abs() < 0.5, "{x}: {top:?}");
            assert!(
                expected.abs() < 1.0 || top.type_id == if expected > 0.0 { GRASS } else { STONE }
            );
        }
    }
    let ball = compile("distance = length(x, y, z) - 9", &[]);
    let mut beside = [Ground::NONE];
    Sampler::new(&ball).find_surface(&[DVec3::splat(20.0)], &mut beside, -96..160);
    assert_eq!(beside, [Ground::NONE]);
}

/// A hash that is the same on every platform, unlike the standard one.
struct Fnv(u64);

impl Hasher for Fnv {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes
            .iter()
            .fold(self.0, |hash, &it| (hash ^ u64::from(it)).wrapping_mul(0x100_0000_01b3));
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

/// Saved worlds regenerate their ground, so a change to this hash needs a new generator version.
#[test]
fn every_simd_level_gives_the_pinned_cells() {
    let octaves = Octaves { count: 2, frequency: 0.02, lacunarity: 2.0, gain: 0.5 };
    let noises = NoiseKind::ALL.iter().map(|&noise_type| NoiseSettings {
        noise_type,
        octaves,
        ..Default::default()
    });
    let warps = WarpKind::ALL.iter().map(|&warp_type| {
        let warp = WarpSettings {
            warp_type,
            amplitude: 20.0,
            fractal_type: WarpFractal::Progressive,
            octaves,
        };
        NoiseSettings { domain_warp: Some(warp), octaves, ..Default::default() }
    });
    let text = "distance = y - 16 + 9 * n(x, z) + 9 * n(x, y, z)";
    let mut all =
        Vec::from_iter(noises.chain(warps).map(|it| settings(text, &[("n", Input::Noise(it))])));
    all.push(settings(include_str!("everything.txt"), &random::inputs(true)));
    for level in simd::levels() {
        let mut hasher = Fnv(0);
        for settings in &all {
            let formula = compile_at(settings, 20_261_230, level).unwrap();
            for chunk in [IVec3::ZERO, IVec3::new(-8_000_000, 0, 77)] {
                let cells = generate(&formula, chunk);
                assert!((1000..32_000).contains(&solid_count(&cells)));
                cells.hash(&mut hasher);
            }
        }
        assert_eq!(hasher.finish(), 10_790_611_571_680_958_559, "{}", simd::name(level));
    }
}
