//! The bit-parallel flood, against a plain one.

mod reference;

use fastrand::Rng;
use glam::IVec3;
use quarry_light::{CellLight, FIELD_STRIDES, Optics, SkyMask, VertexLight};
use quarry_light::{
    ChunkMasks, FIELD_SIDE, Light, LightField, LightInput, LightSolver, LightTable,
};
use quarry_voxel::simd::{self, Level};
use quarry_voxel::{
    AIR, BlockShape, BlockTable, Catalog, Cell, CellBox, Chunk, Kind, Transparency,
};
use quarry_voxel::{TypeId, TypeInfo, chunk_of, place_in_chunk};
use reference::PlainFlood;

const ROCK: TypeId = 1;
const LEAVES: TypeId = 2;
const RED_GLASS: TypeId = 4;
const WHITE_LAMP: TypeId = 7;
/// Types from here on are alike, and only push ids past a byte.
const FIRST_FILLER: TypeId = 12;
const LAST_TYPE: TypeId = 300;

const HALO: CellBox = CellBox { min: IVec3::NEG_ONE, max: IVec3::splat(33) };
const AROUND: CellBox = CellBox { min: IVec3::splat(-32), max: IVec3::splat(64) };

/// A chunk amid its neighbours.
struct Scene {
    table: LightTable,
    chunks: [Chunk; 27],
    sky: [SkyMask; 9],
    world: CellBox,
    plain: PlainFlood,
}

fn chunk_index(cell: IVec3) -> usize {
    (chunk_of(cell) + 1).dot(IVec3::new(1, 9, 3)) as usize
}

impl Scene {
    fn new(fill: TypeId) -> Self {
        use {BlockShape::*, Transparency::*};
        let special = [
            (Opaque, Cube, [0; 3], [15; 3]),
            (Cutout, Cube, [0; 3], [0; 3]),
            (Blended, Cube, [0; 3], [15; 3]),
            (Blended, Cube, [0; 3], [15, 3, 0]),
            (Blended, Pane, [0, 5, 0], [6, 13, 14]),
            (Opaque, Slab, [0; 3], [15; 3]),
            (Opaque, Cube, [15; 3], [15; 3]),
            (Cutout, Cross, [14, 11, 7], [15; 3]),
            (Opaque, Cube, [0, 2, 9], [15; 3]),
            (Cutout, Cube, [1, 0, 0], [15; 3]),
            (Cutout, Cross, [0; 3], [15; 3]),
        ];
        let all = special.iter().chain([&special[0]].into_iter().cycle()).take(LAST_TYPE.into());
        let (types, optics): (Vec<_>, Vec<_>) = all
            .enumerate()
            .map(|(number, (transparency, shape, emission, filter))| {
                let info = TypeInfo {
                    name: format!("type_{number}"),
                    kind: [Kind::Terrain, Kind::Construction][number % 2],
                    transparency: *transparency,
                    shape: shape.clone(),
                    ..Default::default()
                };
                (info, Optics { emission: *emission, filter: *filter })
            })
            .unzip();
        let catalog = Catalog::new(types).unwrap();
        Self {
            table: LightTable::new(&BlockTable::of(&catalog), &optics),
            chunks: std::array::from_fn(|_| Chunk::filled(Cell::full(fill))),
            sky: [SkyMask::OPEN; 9],
            world: AROUND,
            plain: PlainFlood::new(&catalog, &optics),
        }
    }

    fn fill(&mut self, cells: CellBox, type_id: TypeId) {
        cells.intersection(AROUND).each(|cell| {
            let chunk = &mut self.chunks[chunk_index(cell)];
            let (row, x) = place_in_chunk(cell);
            let mut cells = chunk.row(row);
            cells[x] = Cell::full(type_id);
            chunk.set_row(row, &cells);
        });
    }

    fn put(&mut self, cell: [i32; 3], type_id: TypeId) {
        self.fill(CellBox::sized(cell.into(), IVec3::ONE), type_id);
    }

    fn edit_at_random(&mut self, random: &mut Rng) {
        let corner = IVec3::from([0; 3].map(|_| random.i32(-20..52)));
        let (type_id, longest) = match random.u8(..32) {
            0..12 => (AIR, 16),
            12..22 => ([ROCK, random.u16(FIRST_FILLER..=LAST_TYPE)][random.usize(..2)], 16),
            22..31 => (random.u16(LEAVES..WHITE_LAMP), 8),
            _ => (random.u16(WHITE_LAMP..FIRST_FILLER), 1),
        };
        let size =
            IVec3::from([0; 3].map(|_| random.i32(1..=longest).min(random.i32(1..=longest))));
        self.fill(CellBox::sized(corner, size), type_id);
    }

    fn flood_plainly(&mut self) {
        let Self { chunks, sky, plain, .. } = self;
        let is_under_sky = |cell: IVec3| {
            sky[chunk_index(cell) % 9].0[cell.z as usize % 32] >> (cell.x & 31) & 1 == 1
        };
        plain.load(
            self.world.intersection(AROUND),
            |cell| chunks[chunk_index(cell)].get(cell).type_id(),
            is_under_sky,
        );
        plain.flood();
    }

    fn solve<'a>(
        &self,
        level: Level,
        solver: &'a mut LightSolver,
        stride: usize,
    ) -> &'a LightField {
        let masks = self.chunks.each_ref().map(|cells| ChunkMasks::new(level, cells, &self.table));
        solver.solve(
            LightInput { chunks: masks.each_ref(), sky: &self.sky, world: self.world },
            stride,
        )
    }

    fn light(&self, cell: [i32; 3]) -> Light {
        self.solve(Level::new(), &mut LightSolver::new(Level::new()), 1).light(cell.into())
    }
}

fn cell_light(field: &LightField, cell: IVec3) -> CellLight {
    field.cell((cell + 1).as_usizevec3().dot(FIELD_STRIDES.into()))
}

fn quarters(Light { sky, block: [red, green, blue] }: Light) -> [u8; 4] {
    [sky, red, green, blue].map(|level| 4 * level)
}

#[test]
fn each_simd_level_equals_a_plain_flood_through_10_000_random_edits() {
    let mut random = Rng::with_seed(21);
    let mut solvers =
        Vec::from_iter(simd::levels().into_iter().map(|it| (it, LightSolver::new(it))));
    let mut partly_lit = [0; 4];
    for round in 0..10 {
        let mut scene = Scene::new([AIR, ROCK][round % 2]);
        scene.fill(CellBox::new(AROUND.min.with_y(random.i32(20..50)), AROUND.max), AIR);
        if round % 3 == 2 {
            scene
                .sky
                .iter_mut()
                .for_each(|sky| sky.0.fill_with(|| random.u32(..) & random.u32(..) & 0xff00));
            scene.world = CellBox::new(
                IVec3::new(random.i32(-20..0), -32, 0),
                IVec3::new(32, 64, random.i32(32..50)),
            );
        }
        for edit in 1..=1000 {
            scene.edit_at_random(&mut random);
            if edit % 200 != 0 && edit != 30 {
                continue;
            }
            scene.flood_plainly();
            let mut hashes = Vec::new();
            for (level, solver) in &mut solvers {
                let field = scene.solve(*level, solver, 1);
                hashes.push(field.hash());
                for (index, cell) in HALO.iter().enumerate() {
                    let expected = scene.plain.light(cell);
                    assert_eq!(field.light(cell), expected, "{cell}, round {round}, {level:?}");
                    if field.is_dark() {
                        continue;
                    }
                    let is_open = scene.plain.is_open(cell);
                    let bit = |bits: &[[u64; FIELD_SIDE]]| {
                        bits.as_flattened()[index / FIELD_SIDE] >> (cell.x + 1) & 1 == 1
                    };
                    assert_eq!(cell_light(field, cell).is_open(), is_open);
                    assert_eq!(
                        cell_light(field, cell).mean().quarters(),
                        quarters(expected).map(|it| it * u8::from(is_open))
                    );
                    assert_eq!(bit(field.lit()), is_open && expected != Light::default());
                    assert_eq!(bit(field.not_day()), is_open && expected != Light::DAY);
                    partly_lit
                        .iter_mut()
                        .zip(quarters(expected))
                        .for_each(|(count, it)| *count += u32::from(it % 60 != 0));
                }
            }
            assert!(hashes.iter().all(|&hash| hash == hashes[0]));
        }
    }
    assert!(partly_lit.iter().all(|&count| count > 10_000), "{partly_lit:?}");
}

#[test]
fn every_simd_level_gives_the_pinned_light() {
    let mut random = Rng::with_seed(8);
    let mut scene = Scene::new(ROCK);
    scene.fill(CellBox::new(AROUND.min.with_y(16), AROUND.max), AIR);
    (0..600).for_each(|_| scene.edit_at_random(&mut random));
    for level in simd::levels() {
        let mut solver = LightSolver::new(level);
        let field = scene.solve(level, &mut solver, 1);
        let bytes = Vec::from_iter(HALO.iter().flat_map(|cell| quarters(field.light(cell))));
        assert_eq!(crc32fast::hash(&bytes), 62_761_474, "at {}", simd::name(level));
    }
}

#[test]
fn a_coarse_block_has_the_greatest_light_of_its_cells() {
    let mut random = Rng::with_seed(4);
    let mut scene = Scene::new(ROCK);
    scene.fill(CellBox::new(AROUND.min.with_y(28), AROUND.max), AIR);
    (0..1500).for_each(|_| scene.edit_at_random(&mut random));
    scene.flood_plainly();
    for (level, stride) in simd::levels().into_iter().flat_map(|level| [(level, 2), (level, 4)]) {
        let mut solver = LightSolver::new(level);
        let field = scene.solve(level, &mut solver, stride as usize);
        for cell in HALO.iter() {
            let block = CellBox::sized(cell & -stride, IVec3::splat(stride)).intersection(HALO);
            let greatest = |channel: usize| {
                block.iter().map(|it| quarters(scene.plain.light(it))[channel] / 4).max()
            };
            let expected = [0, 1, 2, 3]
                .map(|channel| greatest(channel).filter(|&it| it > 1).map_or(0, |it| 4 * (it | 1)));
            assert_eq!(quarters(field.light(cell)), expected, "{cell}");
            assert_eq!(
                cell_light(field, cell).is_open(),
                block.iter().any(|it| scene.plain.is_open(it))
            );
        }
    }
}

#[test]
fn light_falls_by_one_in_each_cell_from_as_far_as_it_reaches() {
    let mut scene = Scene::new(AIR);
    scene.put([0, 20, 0], LEAVES);
    assert_eq!([21, 20, 0].map(|y| scene.light([0, y, 0]).sky), [15, 14, 14]);
    scene.sky = [SkyMask::CLOSED; 9];
    for (lamp, halo) in [
        ([-15, 5, 5], [-1, 5, 5]),
        ([5, 46, 5], [5, 32, 5]),
        ([5, 5, 46], [5, 5, 32]),
        ([9, -15, 9], [9, -1, 9]),
    ] {
        assert_eq!(scene.light(halo), Light::default());
        scene.put(lamp, WHITE_LAMP);
        assert_eq!(scene.light(halo), Light { sky: 0, block: [1; 3] });
    }
}

#[test]
fn glass_tints_block_light_and_a_wall_stops_it() {
    for (wall, block) in [(AIR, [12; 3]), (RED_GLASS, [12, 2, 0]), (ROCK, [0; 3])] {
        let mut scene = Scene::new(ROCK);
        scene.put([0, 0, 0], WHITE_LAMP);
        [(1, AIR), (2, wall), (3, AIR)]
            .into_iter()
            .for_each(|(x, type_id)| scene.put([x, 0, 0], type_id));
        assert_eq!(scene.light([3, 0, 0]), Light { sky: 0, block });
    }
}

#[test]
fn the_hash_follows_the_light_and_nothing_else() {
    let mut random = Rng::with_seed(5);
    let mut scene = Scene::new(ROCK);
    scene.fill(CellBox::new(AROUND.min.with_y(16), AROUND.max), AIR);
    let mut solver = LightSolver::new(Level::new());
    let mut last = None;
    let mut counts = [0; 2];
    for _ in 0..150 {
        scene.edit_at_random(&mut random);
        let field = scene.solve(Level::new(), &mut solver, 1);
        let cells = Vec::from_iter(HALO.iter().map(|cell| cell_light(field, cell)));
        if let Some((hash, before)) = last.replace((field.hash(), cells.clone())) {
            assert_eq!(hash == field.hash(), before == cells);
            counts[usize::from(before == cells)] += 1;
        }
    }
    assert!(counts.iter().all(|&count| count > 10), "{counts:?}");
}

#[test]
fn colours_become_levels_whose_strongest_is_the_range() {
    assert_eq!(Optics::levels([0.5, 0.25, 0.0], 14), [14, 7, 0]);
    for odd in [[0.0; 3], [f32::NAN; 3], [-1.0; 3], [f32::INFINITY, 1.0, 0.0]] {
        assert_eq!(Optics::levels(odd, 200), [0; 3]);
    }
}

#[test]
fn blending_two_lights_keeps_their_channels_apart() {
    let light =
        |quarters: [u32; 4]| VertexLight(quarters.into_iter().rfold(0, |bits, it| bits << 6 | it));
    let [from, to] = [[60, 0, 60, 8], [0, 60, 60, 0]].map(light);
    assert_eq!([0, 8, 32].map(|weight| from.lerp(to, weight)), [from, light([45, 15, 60, 6]), to]);
    assert_eq!(from.max(to), light([60, 60, 60, 8]));
}

#[test]
fn a_warm_solver_allocates_nothing() {
    let mut scene = Scene::new(AIR);
    scene.put([3, 3, 3], WHITE_LAMP);
    let masks =
        scene.chunks.each_ref().map(|cells| ChunkMasks::new(Level::new(), cells, &scene.table));
    let input = LightInput { chunks: masks.each_ref(), sky: &scene.sky, world: scene.world };
    let mut solver = LightSolver::new(Level::new());
    solver.solve(input, 1);
    assert_eq!(allocation_counter::measure(|| _ = solver.solve(input, 1)).count_total, 0);
}
