//! Sculpts and bulk densities, against plain arithmetic for each cell.

use std::f64::consts::{PI, TAU};

use fastrand::Rng;
use glam::{DAffine3, DVec3, IVec3};
use quarry_voxel::{AIR, BlockTable, Catalog, Cell, CellBox, Chunk, ChunkAccess, Edit};
use quarry_voxel::{EditContext, EditScratch, SIDE, Sculpt, SculptMode, Shape, Style, TypeId};
use quarry_voxel::{Volume, chunk_of, density_at, index_in, simd};
use rustc_hash::FxHashMap;

const GROUND_TYPES: [TypeId; 3] = [2, 3, 4];
const AROUND: CellBox = CellBox { min: IVec3::splat(-16), max: IVec3::splat(16) };

/// The chunks that meet at the origin.
#[derive(Clone)]
struct Cells(FxHashMap<IVec3, Chunk>);

impl Cells {
    fn new(mut cell: impl FnMut() -> Cell) -> Self {
        let mut row = |_| {
            let cells: [Cell; SIDE] = std::array::from_fn(|_| cell());
            (cells.map(Cell::density), cells.map(Cell::type_id))
        };
        Self(AROUND.chunks().iter().map(|at| (at, Chunk::from_rows(&mut row))).collect())
    }

    fn random(rng: &mut Rng) -> Self {
        Self::new(|| Cell::new(rng.u8(..), GROUND_TYPES[rng.usize(..3)]))
    }

    fn get(&self, cell: IVec3) -> Cell {
        self.0[&chunk_of(cell)].get(cell)
    }

    /// Returns the cells after an edit, which must be the same at every SIMD level.
    fn after(&self, edit: &Edit, blocks: &BlockTable) -> Self {
        let context = EditContext { blocks, style: Style::Smooth, world: CellBox::world(-96, 160) };
        let apply = |level| {
            let mut cells = self.clone();
            edit.apply(&mut cells, context, &mut EditScratch::new(level));
            cells
        };
        let results = simd::levels().into_iter().map(apply);
        results
            .reduce(|first, other| (first.0 == other.0).then_some(first).expect("levels agree"))
            .unwrap()
    }
}

impl ChunkAccess for Cells {
    fn read(&mut self, at: IVec3) -> &Chunk {
        self.0.entry(at).or_insert_with(|| Chunk::filled(Cell::EMPTY))
    }

    fn modify(&mut self, at: IVec3, change: impl FnOnce(&mut Chunk)) {
        change(self.0.get_mut(&at).expect("a chunk is read before it is modified"));
    }
}

fn carving(volume: Volume) -> Sculpt {
    Sculpt {
        volume,
        mode: SculptMode::Carve,
        strength: 1.0,
        falloff: 0.0,
        uses_toughness: false,
        only_types: Vec::new(),
        keep_types: Vec::new(),
        phase: 0.0,
    }
}

/// Returns the density that a carve or a fill gives a cell at some depth in its volume.
fn expected_density(sculpt: &Sculpt, old: Cell, depth: f64, blocks: &BlockTable) -> f64 {
    let is_fill = sculpt.mode != SculptMode::Carve;
    let type_id = old.type_id();
    let is_chosen = sculpt.only_types.is_empty()
        || sculpt.only_types.contains(&type_id)
        || type_id == AIR && !is_fill;
    let mut step = 255.0 * f64::from(sculpt.strength);
    if !is_chosen || sculpt.keep_types.contains(&type_id) {
        step = 0.0;
    }
    if sculpt.uses_toughness && type_id != AIR {
        step /= f64::from(blocks.toughness(type_id).unwrap());
    }
    if sculpt.falloff > 0.0 {
        let share = (depth / f64::from(sculpt.falloff)).clamp(0.0, 1.0);
        step *= 3.0 * share.powi(2) - 2.0 * share.powi(3);
    }
    let step = (step + f64::from(sculpt.phase)).floor();
    let covered = f64::from(density_at(depth as f32));
    let old = f64::from(old.density());
    if is_fill { covered.clamp(old, old + step) } else { (255.0 - covered).clamp(old - step, old) }
}

#[test]
fn falloff_filters_and_toughness_give_each_cell_its_own_step() {
    let blocks = BlockTable::of(&Catalog::default());
    let mut rng = Rng::with_seed(28);
    for case in 0..40 {
        let center = DVec3::new(rng.f64(), rng.f64(), rng.f64()) * 4.0 - 2.0;
        let radius = 3.0 + rng.f64() * 8.0;
        let mut some_types =
            || Vec::from_iter([AIR, 2, 3].into_iter().filter(|_| rng.u8(..5) == 0));
        let sculpt = Sculpt {
            only_types: some_types(),
            keep_types: some_types(),
            mode: if rng.bool() { SculptMode::Carve } else { SculptMode::Fill(3) },
            strength: rng.f32(),
            falloff: if rng.bool() { rng.f32() * radius as f32 } else { 0.0 },
            uses_toughness: rng.bool(),
            phase: rng.f32(),
            volume: Volume::Shape(Shape::sphere(DAffine3::IDENTITY, center, radius)),
        };
        let before = Cells::random(&mut rng);
        let depth = |cell: IVec3| radius - center.distance(cell.as_dvec3() + 0.5);
        let expected = |cell| expected_density(&sculpt, before.get(cell), depth(cell), &blocks);
        let expected = Vec::from_iter(AROUND.iter().map(expected));
        let after = before.after(&Edit::Sculpt(sculpt.into()), &blocks);
        let errors =
            AROUND.iter().zip(expected).map(|(cell, it)| f64::from(after.get(cell).density()) - it);
        // Rounding may tip a few steps the other way.
        let errors = Vec::from_iter(errors.filter(|&it| it != 0.0));
        assert!(errors.len() < 4 && errors.iter().all(|it| it.abs() == 1.0), "{case}: {errors:?}");
    }
}

#[test]
fn a_mesh_of_a_sphere_fades_as_the_sphere_does() {
    let blocks = BlockTable::of(&Catalog::default());
    let stone = Cells::new(|| Cell::full(2));
    for radius in [5.0, 13.0] {
        let point = |ring: i32, segment: i32| {
            let (sine, cosine) = (f64::from(ring) / 32.0 * PI).sin_cos();
            let (z, x) = (f64::from(segment) / 64.0 * TAU).sin_cos();
            DVec3::new(x * sine, cosine, z * sine) * radius + 0.2
        };
        let quad = |at: i32| {
            let [a, b, c, d] =
                [[0, 0], [0, 1], [1, 1], [1, 0]].map(|it| point(at / 64 + it[0], at % 64 + it[1]));
            [[a, b, c], [a, c, d]]
        };
        let mesh = Volume::of_mesh(&Vec::from_iter((0..32 * 64).flat_map(quad))).unwrap();
        let sphere = Volume::Shape(Shape::sphere(DAffine3::IDENTITY, DVec3::splat(0.2), radius));
        let [by_mesh, by_sphere] = [mesh, sphere].map(|mut volume| {
            let falloff = volume.measure_depth() as f32;
            let after =
                stone.after(&Edit::Sculpt(Sculpt { falloff, ..carving(volume) }.into()), &blocks);
            AROUND.iter().map(|cell| 255.0 - f64::from(after.get(cell).density())).sum::<f64>()
        });
        assert!((by_mesh / by_sphere - 1.0).abs() < 0.1, "{by_mesh} and {by_sphere} at {radius}");
    }
}

#[test]
fn bulk_densities_replace_those_of_their_box_and_keep_solid_types() {
    let blocks = BlockTable::of(&Catalog::default());
    let mut rng = Rng::with_seed(5);
    let cells = CellBox::new(IVec3::new(-9, -3, -14), IVec3::new(12, 5, 1));
    let densities = Vec::from_iter(cells.iter().map(|_| rng.u8(..)));
    let before = Cells::random(&mut rng);
    let after = before.after(&Edit::SetDensities { cells, densities: densities.clone() }, &blocks);
    for cell in AROUND.iter() {
        let [old, new] = [&before, &after].map(|it| it.get(cell));
        if cells.contains(cell) {
            assert_eq!(new.density(), densities[index_in(cells.min, cells.size(), cell)]);
            assert_eq!(new.is_solid(), GROUND_TYPES.contains(&new.type_id()));
            assert!(!(old.is_solid() && new.is_solid()) || new.type_id() == old.type_id());
        } else {
            assert_eq!(new, old);
        }
    }
}
