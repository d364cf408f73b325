//! `cargo xtask bench brush`: edits against the per-cell reference, on terrain of the default recipe.
//! The last line is the report, as JSON.

#[path = "../tests/reference/mod.rs"]
#[expect(dead_code, reason = "only the tests use every shape")]
mod reference;

use std::cell::RefCell;
use std::collections::HashMap;
use std::hint::black_box;

use cpu_time::ThreadTime;
use glam::{DAffine3, IVec3};
use quarry_terrain::{Generator, Recipe};
use quarry_voxel::simd::{self, Level};
use quarry_voxel::{AIR, BlockTable, Catalog, CellArray, CellBox, CellSet, Change, Chunk};
use quarry_voxel::{ChunkAccess, Edit, EditContext, EditScratch, Stroke, Style, chunk_of};
use serde_json::json;

use reference::{Case, ChunkDiff, Chunks, Figure};

const SEED: u64 = 20_260_911;
const ROUNDS: usize = 5;

/// Generated chunks, which no edit touches.
struct Terrain {
    generator: Generator,
    chunks: RefCell<HashMap<IVec3, Chunk>>,
}

impl Terrain {
    fn chunk(&self, at: IVec3) -> Chunk {
        self.chunks.borrow_mut().entry(at).or_insert_with(|| self.generator.chunk(at)).clone()
    }

    /// Returns the highest terrain cell of each of some columns from all over the map.
    fn sites(&self, count: i32, blocks: &BlockTable) -> Vec<IVec3> {
        let bounds = self.generator.bounds();
        let surface = |index: i32| {
            let cell =
                |y| IVec3::new(index % 8 * 293 - 1000, y, index / 8 * 307 + index * 11 - 1000);
            let is_terrain = |&at: &IVec3| {
                let cell = self.chunk(chunk_of(at)).get(at);
                cell.is_solid() && !blocks.is_construction(cell.type_id())
            };
            (bounds.min.y..bounds.max.y).rev().map(cell).find(is_terrain).expect("there is bedrock")
        };
        (0..count).map(surface).collect()
    }

    /// Copies a box of terrain, to be written with its first cell at `to`.
    fn copy(&self, cells: CellBox, to: IVec3) -> CellArray {
        let mut chunks = Chunks::new(|at| self.chunk(at));
        let all = cells.iter().map(|at| chunks.read(chunk_of(at)).get(at));
        let (densities, types) = all.map(|it| (it.density(), it.type_id())).unzip();
        CellArray { from: to, size: cells.size(), densities, types, ..CellArray::default() }
    }
}

/// Edits that are timed together. No two touch the same cell, so each meets fresh ground.
struct Workload {
    name: String,
    cases: Vec<Case>,
    /// The boxes whose chunks are loaded before the clock starts.
    regions: Vec<CellBox>,
    /// Whether the chunks share their planes, as with a job's snapshot, so that an edit must copy them.
    is_shared: bool,
}

impl Workload {
    fn spheres(name: &str, sites: &[IVec3], radius: i32, stroke: Stroke) -> Self {
        let case = |site: &IVec3| {
            let sphere = Figure::Sphere { center: site.as_dvec3() + 0.3, radius: radius.into() };
            Case::brush(sphere, DAffine3::IDENTITY, stroke, 1.0)
        };
        let region = |&site| CellBox::sized(site, IVec3::ONE).grown(radius + 4);
        Self {
            name: format!("{name}, radius {radius}"),
            cases: sites.iter().map(case).collect(),
            regions: sites.iter().map(region).collect(),
            is_shared: true,
        }
    }

    fn single_cells(name: &str, sites: &[IVec3], edit: impl Fn(IVec3) -> Edit) -> Self {
        let regions: Vec<_> =
            sites.iter().map(|&it| CellBox::sized(it - 4, IVec3::splat(4))).collect();
        let cases = regions.iter().flat_map(|it| it.iter()).map(|at| Case::new(edit(at))).collect();
        Self { name: name.into(), cases, regions, is_shared: true }
    }

    fn bulk(name: &str, cells: CellBox, edit: Edit) -> Self {
        Self {
            name: name.into(),
            cases: vec![Case::new(edit)],
            regions: vec![cells],
            is_shared: true,
        }
    }

    /// Returns the workload on chunks that own their planes.
    fn unshared(self) -> Self {
        Self { name: format!("{}, unshared", self.name), is_shared: false, ..self }
    }

    /// Checks that both sides agree, and then lets them take turns.
    fn measure(&self, terrain: &Terrain, context: EditContext) -> Timing {
        let fresh_ground = || {
            let mut chunks = Chunks::new(|at| terrain.chunk(at));
            for at in self.regions.iter().flat_map(|it| it.chunks().iter()) {
                chunks.read(at);
            }
            if !self.is_shared {
                chunks.loaded.values_mut().for_each(Chunk::compact);
            }
            chunks
        };
        let mut scratch = EditScratch::default();
        let mut diff = ChunkDiff::default();

        let [mut own, mut expected] = [fresh_ground(), fresh_ground()];
        let mut changed_chunks = 0;
        for case in &self.cases {
            let change = case.edit.apply(&mut own, context, &mut scratch);
            let is_same = change == case.apply_per_cell(&mut expected, context, &mut diff);
            assert!(is_same, "{}: the changes differ", self.name);
            own.assert_matches(&expected, &change);
            changed_chunks += change.chunks.len();
        }
        assert!(changed_chunks * 2 > self.cases.len(), "{}: too little changed", self.name);
        drop((own, expected));

        let mut times = [Vec::new(), Vec::new()];
        for _ in 0..ROUNDS {
            times[0].push(
                self.time(fresh_ground(), |it, chunks| {
                    it.edit.apply(chunks, context, &mut scratch)
                }),
            );
            times[1].push(
                self.time(fresh_ground(), |it, chunks| {
                    it.apply_per_cell(chunks, context, &mut diff)
                }),
            );
        }
        let [usec, reference_usec] = times.map(|mut times| {
            times.sort_by(f64::total_cmp);
            times[ROUNDS / 2]
        });
        Timing { name: self.name.clone(), style: context.style, usec, reference_usec }
    }

    /// Returns the mean thread CPU time of an edit, in microseconds.
    fn time<C>(&self, mut chunks: C, mut apply: impl FnMut(&Case, &mut C) -> Change) -> f64 {
        let start = ThreadTime::now();
        for case in &self.cases {
            black_box(apply(case, &mut chunks));
        }
        start.elapsed().as_secs_f64() * 1e6 / self.cases.len() as f64
    }
}

/// The median times of one workload in one style.
struct Timing {
    name: String,
    style: Style,
    usec: f64,
    reference_usec: f64,
}

impl Timing {
    fn ratio(&self) -> f64 {
        self.reference_usec / self.usec
    }
}

const SMALL_CARVE: &str = "carve, radius 4";
const LARGE_CARVE: &str = "carve, radius 60";
const BULK_WRITE: &str = "set types, 2^24 cells";

fn workloads(terrain: &Terrain, blocks: &BlockTable) -> Vec<Workload> {
    let id = |name| terrain.generator.catalog().find(name).expect("the default catalog has it");
    let sites = terrain.sites(64, blocks);
    let few = &sites[..4];

    // The bulk writes replace terrain with other terrain, and are not aligned with the chunks along x or z.
    let copy = |cells: CellBox| terrain.copy(cells.seen_from(IVec3::new(5000, 0, 3000)), cells.min);
    let large = CellBox::sized(IVec3::new(5, -96, 9), IVec3::splat(256));
    let CellArray { from, size, types, .. } = copy(large);
    let medium = CellBox::sized(sites[0] - 64, IVec3::splat(128));
    let array = copy(medium);
    let paste =
        Edit::paste(medium, |at| array.types[quarry_voxel::index_in(array.from, array.size, at)]);
    let mut erased = CellSet::new();
    medium.each(|at| erased.entry(chunk_of(at).to_array()).or_default().insert(at));
    let brick = quarry_voxel::Cell::full(id("brick"));

    vec![
        Workload::spheres("carve", &sites, 4, Stroke::Fill(AIR)),
        Workload::spheres("carve", few, 60, Stroke::Fill(AIR)),
        Workload::spheres("carve", &sites, 4, Stroke::Fill(AIR)).unshared(),
        Workload::spheres("carve", few, 60, Stroke::Fill(AIR)).unshared(),
        Workload::spheres("fill", &sites, 4, Stroke::Fill(id("stone"))),
        Workload::spheres("fill", &few[..1], 60, Stroke::Fill(id("stone"))),
        Workload::spheres("paint", few, 20, Stroke::Paint(id("sand"))),
        Workload::spheres("smooth", &sites, 4, Stroke::Smooth),
        Workload::spheres("smooth", few, 20, Stroke::Smooth),
        Workload::single_cells("set cell", &sites, |at| Edit::SetCell {
            at,
            cell: brick,
            orientation: Default::default(),
        }),
        Workload::single_cells("strike", &sites, |at| Edit::Strike { at, power: 1.0 }),
        Workload::bulk(
            BULK_WRITE,
            large,
            Edit::SetTypes { from, size, types, orientations: Vec::new() },
        ),
        Workload::bulk("set cells, 2^21 cells", medium, Edit::SetCells(array)),
        Workload::bulk("paste, 2^21 cells", medium, paste),
        Workload::bulk("erase, 2^21 cells", medium, Edit::Erase(erased)),
    ]
}

fn main() {
    let level = Level::new();
    let catalog = Catalog::default();
    let blocks = BlockTable::of(&catalog);
    let world = CellBox::world(-96, 160);
    let generator = Generator::new(&Recipe::default(), &catalog, SEED, world, level);
    let generator = generator.expect("the default recipe is valid");
    let terrain = Terrain { generator, chunks: RefCell::default() };

    println!("{}, thread CPU time of one edit, median of {ROUNDS} rounds", simd::name(level));
    println!("{:28}{:8}{:>12}{:>14}{:>8}", "", "", "us", "per cell, us", "ratio");
    let mut timings = Vec::new();
    for workload in workloads(&terrain, &blocks) {
        for style in [Style::Blocky, Style::Smooth] {
            let timing = workload.measure(&terrain, EditContext { blocks: &blocks, style, world });
            let Timing { name, usec, reference_usec, .. } = &timing;
            let style = format!("{style:?}");
            println!("{name:28}{style:8}{usec:>12.2}{reference_usec:>14.2}{:>8.1}", timing.ratio());
            timings.push(timing);
        }
    }

    let both_styles = |name: &'static str| timings.iter().filter(move |it| it.name == name);
    let lower_ratio = |name| both_styles(name).map(Timing::ratio).fold(f64::INFINITY, f64::min);
    let row = |it: &Timing| {
        json!({
            "name": it.name,
            "style": format!("{:?}", it.style).to_lowercase(),
            "usec": it.usec,
            "reference_usec": it.reference_usec,
            "ratio": it.ratio(),
        })
    };
    let report = json!({
        "name": "brush",
        "ratio": lower_ratio(LARGE_CARVE),
        "radius_4_ratio": lower_ratio(SMALL_CARVE),
        "bulk_write_msec": both_styles(BULK_WRITE).map(|it| it.usec / 1e3).fold(0.0, f64::max),
        "simd": simd::name(level),
        "edits": timings.iter().map(row).collect::<Vec<_>>(),
    });
    println!("{report}");
}
