//! What the meshing benchmarks share: their chunks and catalogs, the timing loop, and the report.

pub mod catalogs;

use std::collections::HashMap;
use std::hint::black_box;

use cpu_time::ThreadTime;
use glam::IVec3;
use quarry_mesh::Neighborhood;
use quarry_terrain::{Generator, Recipe};
use quarry_voxel::simd::{self, Level};
use quarry_voxel::{Catalog, CellBox, Chunk, TypeId};
use serde_json::{Value, json};

const SEED: u64 = 20_260_911;
const ROUNDS: usize = 21;
/// Every cell of a chunk, relative to its corner.
pub const WHOLE: CellBox = CellBox { min: IVec3::ZERO, max: IVec3::splat(32) };

/// Columns of the default recipe from all over the map, with their neighbours.
pub struct Terrain {
    chunks: HashMap<IVec3, Chunk>,
    /// The chunks of the columns that hold both air and ground.
    centers: Vec<IVec3>,
}

impl Terrain {
    pub fn generate(level: Level) -> Self {
        let bounds = CellBox::world(-96, 160);
        let generator =
            Generator::new(&Recipe::default(), &Catalog::default(), SEED, bounds, level);
        let generator = generator.expect("the default recipe is valid");
        let column = |i: i32| (-3..5).map(move |y| IVec3::new(i % 8 * 9 - 30, y, i / 8 * 9 - 30));
        let mut chunks = HashMap::new();
        for at in (0..64).flat_map(column).flat_map(Neighborhood::coordinates) {
            chunks.entry(at).or_insert_with(|| generator.chunk(at));
        }
        let has_surface = |at: &IVec3| {
            let has = |is_solid| WHOLE.iter().any(|it| chunks[at].get(it).is_solid() == is_solid);
            has(true) && has(false)
        };
        let centers = (0..64).flat_map(column).filter(has_surface).collect();
        Self { chunks, centers }
    }

    /// Returns the same terrain with each type id replaced by its entry in `new_ids`.
    pub fn retyped(&self, new_ids: &[TypeId]) -> Self {
        let mut chunks = HashMap::new();
        for at in self.centers.iter().copied().flat_map(Neighborhood::coordinates) {
            let retype = || self.chunks[&at].retyped(|id| new_ids[usize::from(id)]);
            chunks.entry(at).or_insert_with(retype);
        }
        Self { chunks, centers: self.centers.clone() }
    }

    /// Returns the chunks to mesh, each with its neighbours.
    pub fn inputs(&self) -> Vec<Neighborhood<'_>> {
        let around = |&at| Neighborhood(Neighborhood::coordinates(at).map(|at| &self.chunks[&at]));
        self.centers.iter().map(around).collect()
    }
}

/// Meshes a chunk, which has been gathered into an `I`, and counts its quads or triangles.
type Mesher<'a, I> = dyn FnMut(&Neighborhood, &mut I) -> usize + 'a;

/// One row of a benchmark: a mesher, and its times.
pub struct Side<'a, I> {
    name: String,
    mesh: Box<Mesher<'a, I>>,
    /// Whether the mesher gathers its own input, from chunks that must not be in the cache.
    pub is_cold: bool,
    /// The chunks to mesh in place of the benchmark's.
    pub inputs: Option<&'a [Neighborhood<'a>]>,
    /// Microseconds a chunk, in each round, sorted.
    times: Vec<f64>,
    faces: f64,
}

impl<'a, I> Side<'a, I> {
    pub fn new(name: &str, mesh: impl FnMut(&Neighborhood, &mut I) -> usize + 'a) -> Self {
        Self {
            name: name.into(),
            mesh: Box::new(mesh),
            is_cold: false,
            inputs: None,
            times: Vec::new(),
            faces: 0.0,
        }
    }

    /// Meshes each input once, freshly gathered, as a worker would find it.
    fn run(
        &mut self,
        inputs: &[Neighborhood],
        input: &mut I,
        gather: impl Fn(&mut I, &Neighborhood),
    ) {
        let inputs = self.inputs.unwrap_or(inputs);
        let mut seconds = 0.0;
        let mut faces = 0;
        for (index, chunks) in inputs.iter().enumerate() {
            let unrelated = &inputs[(index + inputs.len() / 2) % inputs.len()];
            gather(input, if self.is_cold { unrelated } else { chunks });
            let start = ThreadTime::now();
            faces += (self.mesh)(chunks, black_box(input));
            seconds += start.elapsed().as_secs_f64();
        }
        self.times.push(seconds * 1e6 / inputs.len() as f64);
        self.times.sort_by(f64::total_cmp);
        self.faces = faces as f64 / inputs.len() as f64;
    }

    /// Returns the median of the rounds, in microseconds a chunk.
    pub fn median(&self) -> f64 {
        self.times[self.times.len() / 2]
    }
}

/// A comparison of meshers on the same chunks.
pub struct Benchmark<'a> {
    pub name: &'a str,
    /// What the sides count: quads or triangles.
    pub unit: &'a str,
    pub inputs: &'a [Neighborhood<'a>],
}

impl Benchmark<'_> {
    /// Runs the sides in turn, and prints a table. Returns the report, whose ratio is the second
    /// side's time over the first's. `gather` fills `input` before each chunk, and is not timed.
    pub fn run<I>(
        &self,
        sides: &mut [Side<I>],
        input: &mut I,
        gather: impl Fn(&mut I, &Neighborhood),
    ) -> Value {
        let Self { name, unit, inputs } = *self;
        for _ in 0..ROUNDS {
            sides.iter_mut().for_each(|side| side.run(inputs, input, &gather));
        }
        let level = simd::name(Level::new());
        println!("{} chunks, {level}, median of {ROUNDS} rounds", inputs.len());
        println!("{:52}{:>10}{unit:>10}", "", "us");
        for side in sides.iter() {
            println!("{:52}{:>10.1}{:>10.1}", side.name, side.median(), side.faces);
        }
        let ratio = sides[1].median() / sides[0].median();
        let peer = sides[1].name.split(',').next().unwrap_or("");
        println!("{peer} takes {ratio:.2} times as long");
        let row =
            |side: &Side<I>| json!({"name": side.name, "usec": side.median(), unit: side.faces});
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
}
