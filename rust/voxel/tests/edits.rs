//! Sequences of edits give exactly the results of the per-cell reference, at every SIMD level.

mod reference;

use std::collections::BTreeMap;

use fastrand::Rng;
use glam::{DAffine3, DMat3, DQuat, DVec3, IVec3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use quarry_voxel::{AIR, BlockTable, CHUNK, Catalog, Cell, CellArray, CellBox, CellSet, Change};
use quarry_voxel::{BlockShape, CellList, CellState, Orientation, chunk_of, density_at, simd};
use quarry_voxel::{Chunk, ChunkAccess, Damage, Edit, EditContext, EditScratch, HORIZONTAL_LIMIT};
use quarry_voxel::{Kind, ROWS, SIDE, Stroke, Style, Transparency, TypeId, TypeInfo};

use reference::{Case, ChunkDiff, Chunks, Figure};

/// Air, bedrock, ground, opaque and see-through cubes, and then ids above 255 that share a low byte with those.
const TYPES: [TypeId; 13] = [AIR, 1, 2, 3, 6, 7, 8, 9, 256, 257, 258, 262, 264];

/// Returns the table of the default catalog, extended with types of every form.
fn blocks() -> BlockTable {
    let mut types = Catalog::default().types().to_vec();
    types.extend((types.len() + 1..=264).map(|id| TypeInfo {
        name: format!("extra_{id}"),
        kind: if id % 3 == 0 { Kind::Construction } else { Kind::Terrain },
        transparency: if id == 257 { Transparency::Blended } else { Transparency::Opaque },
        shape: if id == 262 { BlockShape::Slab } else { BlockShape::Cube },
        ..TypeInfo::default()
    }));
    BlockTable::of(&Catalog::new(types).unwrap())
}

fn any_type(rng: &mut Rng) -> TypeId {
    TYPES[rng.usize(..TYPES.len())]
}

fn any_damage(rng: &mut Rng) -> Damage {
    Damage::of_strike(rng.f64() * 0.99, 1)
}

/// Generates a chunk that is uniform, or has a sloping surface with cubes, damage, data and orientations in it.
fn generate(seed: u64, at: IVec3) -> Chunk {
    let key = at.as_i64vec3().dot([73_856_093, 19_349_663, 83_492_791].into());
    let mut rng = Rng::with_seed(seed ^ key as u64);
    let mut chunk = match rng.u8(..5) {
        0 => Chunk::filled(Cell::EMPTY),
        1 => Chunk::filled(Cell::new(rng.choice([96, 200, 255, 255]).unwrap(), any_type(&mut rng))),
        _ => {
            let height = rng.f32() * 40.0 - 4.0;
            let slope = rng.f32() - 0.5;
            Chunk::from_rows(|row| {
                let layer = TYPES[1 + row / 100];
                let is_speckled = rng.u8(..8) == 0;
                let cells: [Cell; SIDE] = std::array::from_fn(|x| {
                    let depth = height + slope * (x + row % SIDE) as f32 - (row / SIDE) as f32;
                    match is_speckled {
                        true => Cell::new(rng.u8(..16) * 16, any_type(&mut rng)),
                        false => Cell::new(density_at(depth), layer),
                    }
                });
                (cells.map(Cell::density), cells.map(Cell::type_id))
            })
        }
    };
    for _ in 0..rng.choice([0, 0, 300]).unwrap() {
        let index = rng.usize(..ROWS * SIDE);
        if chunk.row(index / SIDE)[index % SIDE].is_solid() {
            chunk.set_damage(index, any_damage(&mut rng));
        }
    }
    for _ in 0..rng.choice([0, 0, 0, 300]).unwrap() {
        chunk.set_data(rng.usize(..ROWS * SIDE), Some([rng.u8(..2)].into()));
    }
    if rng.u8(..4) == 0 {
        chunk.set_orientations(|_| [rng.u8(..24) * u8::from(rng.bool()); SIDE]);
    }
    chunk
}

/// A world, and the cell around which it is edited.
#[derive(Clone, Copy, Debug)]
struct Site {
    world: CellBox,
    center: IVec3,
}

fn site() -> impl Strategy<Value = Site> {
    let endless = CellBox::world(-96, 160);
    let far = HORIZONTAL_LIMIT - 8;
    prop::sample::select(vec![
        Site { world: endless, center: IVec3::ZERO },
        Site { world: endless, center: IVec3::new(48, 16, -80) },
        Site { world: endless, center: IVec3::new(far, -90, -far) },
        Site { world: endless, center: IVec3::new(-far + 100, 155, far - 1000) },
        Site {
            world: CellBox::new(IVec3::new(-13, -9, -32), IVec3::new(9, 11, 5)),
            center: IVec3::ZERO,
        },
    ])
}

/// An edit in a form that shrinks. Positions are relative to the site's centre, and seeds give bulk data.
#[derive(Clone, Debug)]
enum Step {
    Brush { figure: Figure, offset: DVec3, basis: DMat3, stroke: Stroke, strength: f64 },
    SetCell { at: IVec3, cell: Cell, turn: u8 },
    SetData { at: IVec3, byte: Option<u8> },
    Strike { at: IVec3, power: f64 },
    SetTypes(Bulk),
    SetCells(Bulk),
    SetList(Bulk),
    Paste(Bulk),
    Erase(Bulk),
}

/// A box of random cells.
#[derive(Clone, Copy, Debug)]
struct Bulk {
    from: IVec3,
    size: IVec3,
    seed: u64,
    /// The mean length of a run of one type.
    run: u32,
}

impl Bulk {
    fn types(self) -> Vec<TypeId> {
        let mut rng = Rng::with_seed(self.seed);
        let mut type_id = any_type(&mut rng);
        let next = |_| {
            if rng.u32(..self.run) == 0 {
                type_id = any_type(&mut rng);
            }
            type_id
        };
        (0..self.size.element_product()).map(next).collect()
    }

    /// Returns an orientation for each cell, or none.
    fn orientations(self) -> Vec<u8> {
        let mut rng = Rng::with_seed(self.seed);
        let count = self.size.element_product() * i32::from(rng.bool());
        (0..count).map(|_| rng.u8(..24)).collect()
    }

    fn cell_list(self, from: IVec3) -> CellList {
        let mut rng = Rng::with_seed(self.seed);
        let all = Vec::from_iter(CellBox::sized(from, self.size).iter());
        let state = |at| {
            let cell = Cell::new(rng.u8(..), any_type(&mut rng));
            let state = CellState {
                cell,
                orientation: Orientation::new(rng.u8(..48)).unwrap_or_default(),
                damage: if rng.bool() { any_damage(&mut rng) } else { Damage::NONE },
                data: rng.bool().then(|| [rng.u8(..2)].into()),
            };
            (at, state)
        };
        CellList::new(
            Rng::with_seed(self.seed).choose_multiple(all, 30).into_iter().map(state).collect(),
        )
    }

    fn cell_array(self, from: IVec3) -> CellArray {
        let mut rng = Rng::with_seed(self.seed);
        let cells = self.types().into_iter().map(|id| Cell::new(rng.u8(..16) * 16, id));
        let (densities, types): (Vec<_>, Vec<_>) =
            cells.map(|it| (it.density(), it.type_id())).unzip();
        let mut damage = BTreeMap::new();
        for _ in 0..types.len().min(rng.choice([0, 200]).unwrap()) {
            damage.insert(rng.usize(..types.len()), any_damage(&mut rng));
        }
        let mut data = BTreeMap::new();
        for _ in 0..types.len().min(rng.choice([0, 200]).unwrap()) {
            data.insert(rng.usize(..types.len()), [rng.u8(..2)].into());
        }
        let orientations = self.orientations();
        let skips_air = rng.bool();
        CellArray {
            from,
            size: self.size,
            densities,
            types,
            orientations,
            liquids: Vec::new(),
            damage,
            data,
            skips_air,
        }
    }

    fn cell_set(self, from: IVec3) -> CellSet {
        let mut set = CellSet::new();
        for (at, type_id) in CellBox::sized(from, self.size).iter().zip(self.types()) {
            let bits = set.entry(chunk_of(at).to_array()).or_default();
            if type_id % 2 == 0 {
                bits.insert(at);
            }
        }
        set
    }
}

impl Step {
    fn case(&self, center: IVec3) -> Case {
        Case::new(match *self {
            Self::Brush { figure, offset, basis, stroke, strength } => {
                let origin = basis * (center.as_dvec3() + offset);
                let to_space = DAffine3::from_mat3_translation(basis, -origin);
                return Case::brush(figure, to_space, stroke, strength);
            }
            Self::SetCell { at, cell, turn } => Edit::SetCell {
                at: center + at,
                cell,
                orientation: Orientation::new(turn).unwrap(),
            },
            Self::SetData { at, byte } => {
                Edit::SetData { at: center + at, data: byte.map(|it| [it].into()) }
            }
            Self::Strike { at, power } => Edit::Strike { at: center + at, power },
            Self::SetTypes(bulk) => Edit::SetTypes {
                from: center + bulk.from,
                size: bulk.size,
                types: bulk.types(),
                orientations: bulk.orientations(),
            },
            Self::SetCells(bulk) => Edit::SetCells(bulk.cell_array(center + bulk.from)),
            Self::SetList(bulk) => Edit::SetList(bulk.cell_list(center + bulk.from)),
            Self::Paste(bulk) => {
                let from = center + bulk.from;
                let types = bulk.types();
                let type_at = |at| types[quarry_voxel::index_in(from, bulk.size, at)];
                Edit::paste(CellBox::sized(from, bulk.size), type_at)
            }
            Self::Erase(bulk) => Edit::Erase(bulk.cell_set(center + bulk.from)),
        })
    }
}

/// Multiples of a half often put cell centres exactly on a surface.
fn length(low: f64, high: f64) -> impl Strategy<Value = f64> + Clone {
    prop_oneof![low..high, (low..high).prop_map(|it| (it * 2.0).round() / 2.0)]
}

fn vector(part: impl Strategy<Value = f64>) -> impl Strategy<Value = DVec3> {
    prop::array::uniform3(part).prop_map(DVec3::from)
}

fn cell_within(low: i32, high: i32) -> impl Strategy<Value = IVec3> {
    prop::array::uniform3(low..high).prop_map(IVec3::from)
}

/// Upright, or else scaled unevenly, mirrored, sheared and rotated.
fn basis() -> impl Strategy<Value = DMat3> {
    let scale = vector(prop_oneof![4 => 0.6..2.0, 2 => -2.0..-0.6, 1 => 5.0..40.0]);
    let rotation = |turn| DMat3::from_quat(DQuat::from_scaled_axis(turn));
    let general = (vector(-3.0..3.0), scale, vector(-3.0..3.0));
    prop_oneof![
        2 => prop::sample::select(vec![1.0, 1.0, 0.5, 0.7, -1.0]).prop_map(|it| DMat3::IDENTITY * it),
        3 => general.prop_map(move |(a, scale, b)| rotation(a) * DMat3::from_diagonal(scale) * rotation(b)),
    ]
}

fn brush() -> impl Strategy<Value = Step> {
    let radius = prop_oneof![length(0.0, 5.0), length(5.0, 20.0)];
    let point = || vector(length(-8.0, 8.0));
    let figure = prop_oneof![
        (point(), radius.clone()).prop_map(|(center, radius)| Figure::Sphere { center, radius }),
        (point(), point(), radius).prop_map(|(from, to, radius)| Figure::Capsule {
            from,
            to,
            radius
        }),
        (vector(length(-20.0, 0.0)), vector(length(0.0, 40.0)))
            .prop_map(|(low, size)| Figure::Box { low, size }),
    ];
    let stroke = prop_oneof![
        Just(Stroke::Fill(AIR)),
        prop::sample::select(&TYPES).prop_map(Stroke::Fill),
        prop::sample::select(&TYPES).prop_map(Stroke::Paint),
        Just(Stroke::Smooth),
    ];
    let strength =
        prop_oneof![5 => Just(1.0), 4 => 0.0..1.0, 1 => prop::sample::select(vec![0.0, 1e-9])];
    (figure, vector(length(-8.0, 8.0)), basis(), stroke, strength).prop_map(
        |(figure, offset, basis, stroke, strength)| Step::Brush {
            figure,
            offset,
            basis,
            stroke,
            strength,
        },
    )
}

fn bulk() -> impl Strategy<Value = Bulk> {
    let run = prop::sample::select(vec![1, 12, 400, u32::MAX]);
    let size = prop_oneof![cell_within(0, 40), cell_within(1, 12).prop_map(|it| it.with_x(75))];
    (cell_within(-34, 4), size, any::<u64>(), run).prop_map(|(from, size, seed, run)| Bulk {
        from,
        size,
        seed,
        run,
    })
}

/// A step on one of a few cells, so that strikes and writes meet.
fn single_cell() -> impl Strategy<Value = Step> {
    let density = prop_oneof![any::<u8>(), Just(96), Just(255)];
    let cell =
        (density, prop::sample::select(&TYPES)).prop_map(|(density, id)| Cell::new(density, id));
    prop_oneof![
        1 => (cell_within(-1, 1), cell, 0..3_u8).prop_map(|(at, cell, turn)| Step::SetCell { at, cell, turn }),
        1 => (cell_within(-1, 1), prop::option::of(0..2_u8)).prop_map(|(at, byte)| Step::SetData { at, byte }),
        2 => (cell_within(-1, 1), length(0.0, 3.0)).prop_map(|(at, power)| Step::Strike { at, power }),
    ]
}

fn any_step() -> impl Strategy<Value = Step> {
    prop_oneof![
        8 => brush(),
        2 => single_cell(),
        1 => bulk().prop_map(Step::SetTypes),
        1 => bulk().prop_map(Step::SetCells),
        1 => bulk().prop_map(Step::SetList),
        1 => bulk().prop_map(Step::Paste),
        1 => bulk().prop_map(Step::Erase),
    ]
}

/// Applies the steps to the reference and at each SIMD level, and compares after each one.
fn check(site: Site, style: Style, seed: u64, steps: &[Step]) {
    let blocks = blocks();
    let context = EditContext { blocks: &blocks, style, world: site.world };
    let new_chunks = || Chunks::new(move |at| generate(seed, at));
    let mut expected_chunks = new_chunks();
    let mut diff = ChunkDiff::default();
    let levels = simd::levels().into_iter();
    let mut sides: Vec<_> = levels.map(|it| (it, new_chunks(), EditScratch::new(it))).collect();
    for step in steps {
        let case = step.case(site.center);
        let expected = case.apply_per_cell(&mut expected_chunks, context, &mut diff);
        for (level, chunks, scratch) in &mut sides {
            let change = case.edit.apply(chunks, context, scratch);
            assert!(change == expected, "{level:?}: {}\nnot {}", brief(&change), brief(&expected));
            chunks.assert_matches(&expected_chunks, &change);
        }
    }
}

/// Describes a change without its long lists of rows.
fn brief(change: &Change) -> String {
    let mut change = change.clone();
    change.chunks.iter_mut().for_each(|it| it.solid_rows.truncate(2));
    format!("{change:?}")
}

fn style() -> impl Strategy<Value = Style> {
    prop_oneof![Just(Style::Blocky), Just(Style::Smooth)]
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(18),
        failure_persistence: None,
        max_shrink_iters: 400,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_edits_match_the_reference(
        site in site(),
        style in style(),
        seed: u64,
        steps in prop::collection::vec(any_step(), 1..8),
    ) {
        check(site, style, seed, &steps);
    }

    #[test]
    fn repeated_strikes_and_writes_match_the_reference(
        site in site(),
        style in style(),
        seed: u64,
        steps in prop::collection::vec(single_cell(), 1..40),
    ) {
        check(site, style, seed, &steps);
    }

    #[test]
    fn a_paste_holds_the_types_of_its_box_and_only_chunks_with_some(bulk in bulk()) {
        let Edit::Paste(chunks) = Step::Paste(bulk).case(IVec3::ZERO).edit else { unreachable!() };
        let mut solid = 0;
        for (at, type_id) in CellBox::sized(bulk.from, bulk.size).iter().zip(bulk.types()) {
            let cell = chunks.get(&chunk_of(at).to_array()).map_or(Cell::EMPTY, |it| it.get(at));
            prop_assert_eq!(cell, Cell::full(type_id));
            solid += usize::from(cell.is_solid());
        }
        let count = |chunk: &Chunk| (0..ROWS).flat_map(|row| chunk.row(row)).filter(|it| it.is_solid()).count();
        let counts: Vec<_> = chunks.values().map(count).collect();
        prop_assert!(!counts.contains(&0));
        prop_assert_eq!(counts.iter().sum::<usize>(), solid);
    }
}

#[test]
fn a_large_carve_frees_the_chunks_inside_it_and_loads_none_that_it_misses() {
    let blocks = blocks();
    let context =
        EditContext { blocks: &blocks, style: Style::Smooth, world: CellBox::world(-96, 160) };
    let center = DVec3::splat(f64::from(CHUNK) / 2.0);
    let sphere = Figure::Sphere { center, radius: 50.0 };
    let carve = Case::brush(sphere, DAffine3::IDENTITY, Stroke::Fill(AIR), 1.0);
    let mut chunks = Chunks::new(|_| Chunk::filled(Cell::full(2)));
    carve.edit.apply(&mut chunks, context, &mut EditScratch::default());
    assert!(!chunks.loaded.contains_key(&IVec3::splat(2)));
    assert_eq!(chunks.read(IVec3::ZERO).uniform(), Some(Cell::EMPTY));
}
