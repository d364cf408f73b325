//! `cargo xtask bench generate`: terrain, caves and strata beside `noise` and `quick-noise`, on
//! chunks that hold both air and ground, and then whole columns. The last line is the report, as
//! JSON.

mod quick;
#[path = "../../tests/reference/mod.rs"]
mod reference;

use std::hint::black_box;

use cpu_time::ThreadTime;
use glam::IVec3;
use quarry_terrain::{Generator, Recipe};
use quarry_voxel::simd::{self, Level};
use quarry_voxel::{Catalog, CellBox};
use reference::Reference;
use serde_json::json;

const SEED: u64 = 20_260_911;
const ROUNDS: usize = 9;
/// Whole columns are timed over a square of this side, so that it has every sort of land.
const SIDE: i32 = 48;

/// Returns a generator with nothing cached.
fn generator(recipe: &Recipe) -> Generator {
    let bounds = CellBox::world(-96, 160);
    Generator::new(recipe, &Catalog::default(), SEED, bounds, Level::new()).expect("it is valid")
}

fn microseconds(count: usize, work: impl FnOnce()) -> f64 {
    let start = ThreadTime::now();
    work();
    start.elapsed().as_secs_f64() * 1e6 / count as f64
}

/// Returns the chunks that hold both air and ground, for columns all over the map.
fn mixed_chunks(generator: &Generator) -> Vec<Vec<IVec3>> {
    let is_mixed = |at: &IVec3| {
        let cells = generator.chunk(*at);
        let has = |solid| CellBox::of_chunk(*at).iter().any(|c| cells.get(c).is_solid() == solid);
        has(true) && has(false)
    };
    let column = |i: i32| (-3..5).map(move |y| IVec3::new(i % 8 * 9 - 30, y, i / 8 * 9 - 30));
    (0..64).map(|i| column(i).filter(is_mixed).collect()).collect()
}

fn main() {
    let whole = Recipe::default();
    let bare = Recipe { stages: whole.stages[..2].into() };
    let definitions = generator(&bare);
    let columns = mixed_chunks(&definitions);
    let chunks = columns.concat();
    let mut plain = Reference::new(&definitions);
    let mut quick = quick::Quick::new(&definitions);
    let shares =
        chunks.iter().map(|&at| reference::agreement(&plain.chunk(at), &definitions.chunk(at)));
    let agreement = shares.sum::<f64>() / chunks.len() as f64;
    assert!(agreement > 0.98, "only {agreement} of the cells agree");

    let round = |_| {
        let bare = generator(&bare);
        let whole = generator(&whole).sweep();
        let count = chunks.len();
        let columns_of_eight = CellBox::sized(IVec3::splat(-SIDE / 2), IVec3::new(SIDE, 1, SIDE));
        [
            microseconds(count, || chunks.iter().for_each(|&at| _ = black_box(bare.chunk(at)))),
            microseconds(count, || chunks.iter().for_each(|&at| _ = black_box(plain.chunk(at)))),
            microseconds(count, || columns.iter().for_each(|chunks| quick.column(chunks))),
            microseconds(columns_of_eight.volume() as usize, || {
                for at in columns_of_eight.iter().flat_map(|at| (-3..5).map(move |y| at.with_y(y)))
                {
                    black_box(whole.chunk(at));
                }
            }),
        ]
    };
    let mut rounds: Vec<_> = (0..ROUNDS).map(round).collect();
    let [ours, noise, quick, column] = [0, 1, 2, 3].map(|side| {
        rounds.sort_by(|a, b| a[side].total_cmp(&b[side]));
        rounds[ROUNDS / 2][side]
    });

    let level = simd::name(Level::new());
    println!("{} chunks, {level}, median of {ROUNDS} rounds, in us", chunks.len());
    println!("{ours:10.1}  quarry: terrain, caves and strata, to packed cells");
    println!(
        "{noise:10.1}  the same through noise, a call a sample ({:.1}% of cells agree)",
        agreement * 100.0
    );
    println!("{quick:10.1}  quick-noise: the fields only");
    println!("{column:10.1}  quarry: a whole column of the default recipe");
    println!(
        "noise takes {:.1} times as long, and quick-noise {:.2} times",
        noise / ours,
        quick / ours
    );
    let report = json!({
        "name": "generate",
        "ratio": noise / ours,
        "simd": level,
        "chunks": chunks.len(),
        "agreement": agreement,
        "usec": ours,
        "noise_usec": noise,
        "quick_noise_usec": quick,
        "column_usec": column,
    });
    println!("{report}");
}
