//! What the meshing benchmarks share: their chunks, taking turns, and the report.

use std::collections::HashMap;
use std::hint::black_box;

use cpu_time::ThreadTime;
use glam::IVec3;
use quarry_mesh::Neighborhood;
use quarry_terrain::{Generator, Recipe};
use quarry_voxel::simd::{self, Level};
use quarry_voxel::{AIR, Catalog, CellBox, Chunk};
use serde_json::{Value, json};

const SEED: u64 = 20_260_911;
const ROUNDS: usize = 21;
pub const WHOLE: CellBox = CellBox { min: IVec3::ZERO, max: IVec3::splat(32) };

/// Columns of the default recipe from all over the map, with their neighbours.
pub struct Terrain {
    chunks: HashMap<IVec3, Chunk>,
    /// Those of their chunks that hold both air and ground.
    centers: Vec<IVec3>,
}

impl Terrain {
    pub fn generate(level: Level) -> Self {
        let bounds = CellBox::world(-96, 160);
        let generator =
            Generator::new(&Recipe::default(), &Catalog::default(), SEED, bounds, level);
        let generator = generator.expect("the default recipe is valid");
        let column = |i: i32| (-3..5).map(move |y| IVec3::new(i % 8 * 9 - 30, y, i / 8 * 9 - 30));
        let all = (0..64).flat_map(column).flat_map(Neighborhood::coordinates);
        let mut world = HashMap::new();
        all.for_each(|at| _ = world.entry(at).or_insert_with(|| generator.chunk(at)));
        let mixed = |at: &IVec3| {
            let has = |air| {
                CellBox::of_chunk(*at).iter().any(|c| (world[at].get(c).type_id() == AIR) == air)
            };
            has(true) && has(false)
        };
        let centers = (0..64).flat_map(column).filter(mixed).collect();
        Self { chunks: world, centers }
    }

    pub fn inputs(&self) -> Vec<Neighborhood<'_>> {
        let around = |&at| Neighborhood(Neighborhood::coordinates(at).map(|at| &self.chunks[&at]));
        self.centers.iter().map(around).collect()
    }
}

/// Meshes a chunk, which has been gathered into an `I`, and counts its quads or triangles.
type Mesher<'a, I> = dyn FnMut(&Neighborhood, &mut I) -> usize + 'a;

/// One contestant.
pub struct Side<'a, I> {
    name: String,
    mesh: Box<Mesher<'a, I>>,
    /// Microseconds a chunk, in each round.
    times: Vec<f64>,
    faces: f64,
}

impl<'a, I> Side<'a, I> {
    pub fn new(name: &str, mesh: impl FnMut(&Neighborhood, &mut I) -> usize + 'a) -> Self {
        Self { name: name.into(), mesh: Box::new(mesh), times: Vec::new(), faces: 0.0 }
    }

    /// Meshes each input once, freshly gathered, as a worker would find it.
    fn run(
        &mut self,
        inputs: &[Neighborhood],
        input: &mut I,
        gather: impl Fn(&mut I, &Neighborhood),
    ) {
        let (mut seconds, mut faces) = (0.0, 0);
        for (index, chunks) in inputs.iter().enumerate() {
            // A side that gathers for itself must not find its chunks in the cache.
            let other = &inputs[(index + inputs.len() / 2) % inputs.len()];
            gather(input, if self.name.contains("gather") { other } else { chunks });
            let start = ThreadTime::now();
            faces += (self.mesh)(chunks, black_box(input));
            seconds += start.elapsed().as_secs_f64();
        }
        self.times.push(seconds * 1e6 / inputs.len() as f64);
        self.times.sort_by(f64::total_cmp);
        self.faces = faces as f64 / inputs.len() as f64;
    }

    pub fn median(&self) -> f64 {
        self.times[self.times.len() / 2]
    }
}

/// Lets the sides take turns, and prints a table. Returns the report, whose ratio is the second
/// side's time over the first's. `unit` is what they count.
pub fn hold<I>(
    (name, unit): (&str, &str),
    sides: &mut [Side<I>],
    inputs: &[Neighborhood],
    input: &mut I,
    gather: impl Fn(&mut I, &Neighborhood),
) -> Value {
    for _ in 0..ROUNDS {
        sides.iter_mut().for_each(|side| side.run(inputs, input, &gather));
    }
    let level = simd::name(Level::new());
    println!("{} chunks, {level}, median of {ROUNDS} rounds", inputs.len());
    println!("{:44}{:>10}{unit:>10}", "", "us");
    for side in sides.iter() {
        println!("{:44}{:>10.1}{:>10.1}", side.name, side.median(), side.faces);
    }
    let ratio = sides[1].median() / sides[0].median();
    println!("{} takes {ratio:.2} times as long", sides[1].name.split(',').next().unwrap_or(""));
    let row = |side: &Side<I>| json!({"name": side.name, "usec": side.median(), unit: side.faces});
    json!({
        "name": name,
        "ratio": ratio,
        "simd": level,
        "chunks": inputs.len(),
        unit: sides[0].faces,
        format!("peer_{unit}"): sides[1].faces,
        "sides": sides.iter().map(row).collect::<Vec<_>>(),
    })
}
