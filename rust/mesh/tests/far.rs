//! The mip chain of distant terrain against the cells that it stands for, and its meshes against rays.

use std::ops::Range;

use glam::{IVec2, IVec3, Vec3, Vec3Swizzles};
use quarry_mesh::far::{
    self, Cover, FINEST, FarMesh, HEIGHT_STEPS, MAX_PROXY_BOXES, Setting, TEXELS, Tile,
};
use quarry_voxel::simd::Level;
use quarry_voxel::{AIR, BlockTable, CHUNK, Catalog, Cell, CellBox, Chunk, SIDE, TypeId};

const WORLD: CellBox =
    CellBox { min: IVec3::new(-9999, -64, -9999), max: IVec3::new(9999, 96, 9999) };
const STONE: TypeId = 2;
const GRASS: TypeId = 4;
const BRICK: TypeId = 6;
const LEAVES: TypeId = 9;

/// Downsamples one column of a scene, with a height field that is flat at zero.
fn downsample(world: CellBox, column: IVec2, type_at: &impl Fn(IVec3) -> TypeId) -> Tile {
    let corner = IVec3::new(column.x, 0, column.y) * CHUNK;
    let mut chunk = |y: i32| {
        Chunk::from_rows(|row| {
            let first =
                corner + IVec3::new(0, y * CHUNK + (row / SIDE) as i32, (row % SIDE) as i32);
            let cells: [_; SIDE] =
                std::array::from_fn(|x| Cell::full(type_at(first + IVec3::X * x as i32)));
            (cells.map(Cell::density), cells.map(Cell::type_id))
        })
    };
    let world = CellBox::new(world.min - corner, world.max - corner);
    let table = BlockTable::of(&Catalog::default());
    far::downsample(Level::new(), (world, &table), true, Some(&[[0.0; SIDE]; SIDE]), &mut chunk)
}

fn whole_tile(world: CellBox, at: IVec2, type_at: impl Fn(IVec3) -> TypeId) -> Tile {
    let mut tile = Tile::new(FINEST);
    for part in (0..16).map(|index| IVec2::new(index % 4, index / 4)) {
        tile.paste(part * 8, downsample(world, at * 4 + part, &type_at));
    }
    tile
}

fn flat(cell: IVec3) -> TypeId {
    if cell.y < 0 { STONE } else { AIR }
}

/// Returns the y of the top cell of hills with cliffs, which all lie below the height field.
fn hill(at: IVec2) -> i32 {
    (-30.0 + 9.0 * (at.x as f32 * 0.07).sin() + 7.0 * (at.y as f32 * 0.11).cos()) as i32
        + (at.x + at.y) / 37 % 2 * 12
}

fn hills(cell: IVec3) -> TypeId {
    [STONE, GRASS, AIR][((cell.y - hill(cell.xz())).signum() + 1) as usize]
}

#[test]
fn each_level_has_the_mean_and_the_extremes_of_the_ground_and_a_box_around_all_that_is_built() {
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..6 {
        let world =
            CellBox::new(WORLD.min.with_x(random.i32(-3..9)), WORLD.max.with_z(random.i32(20..36)));
        let mut any = |range: Range<i32>| IVec3::from([(); 3].map(|()| random.i32(range.clone())));
        let built = Vec::from_iter(
            (0..14).map(|_| CellBox::sized(any(0..30) * IVec3::new(1, 3, 1), any(1..6))),
        );
        let is_built = |cell| world.contains(cell) && built.iter().any(|it| it.contains(cell));
        let mut tile = downsample(world, IVec2::ZERO, &|cell| {
            if is_built(cell) { BRICK } else { hills(cell) }
        });
        loop {
            let side = 1 << tile.level;
            for at in
                (0..tile.across.pow(2)).map(|at| IVec2::new(at % tile.across, at / tile.across))
            {
                let texel = tile.get(at);
                let first = IVec3::new(at.x, 0, at.y) * side;
                let square = CellBox::sized(first, IVec3::new(side, 1, side));
                let tops =
                    Vec::from_iter(square.intersection(world).iter().map(|cell| hill(cell.xz())));
                assert_eq!(texel.ground == AIR, tops.is_empty());
                let Some((&low, &high)) = tops.iter().min().zip(tops.iter().max()) else {
                    continue;
                };
                assert_eq!(texel.tops.map(i32::from), [low, high]);
                let mean = 1.0 + tops.iter().sum::<i32>() as f32 / tops.len() as f32;
                let error = (texel.height as f32 / HEIGHT_STEPS as f32 - mean).abs();
                assert!(error < 0.15 || tops.len() < square.volume() as usize, "{error} at {at}");

                let cells = CellBox::sized(first, IVec3::new(side, 96, side))
                    .iter()
                    .filter(|&it| is_built(it));
                let cells =
                    Vec::from_iter(cells.map(|cell| CellBox::sized(cell - first, IVec3::ONE)));
                assert!(
                    cells
                        .iter()
                        .all(|cell| texel.boxes.iter().any(|proxy| proxy.cells.contains(cell.min)))
                );
                let around = texel
                    .boxes
                    .iter()
                    .map(|proxy| proxy.cells)
                    .fold(CellBox::EMPTY, CellBox::union);
                assert_eq!(around, cells.iter().copied().fold(CellBox::EMPTY, CellBox::union));
                assert_eq!(
                    texel.boxes.iter().map(|proxy| proxy.volume as usize).sum::<usize>(),
                    cells.len()
                );
                assert!(
                    texel.boxes.len() <= MAX_PROXY_BOXES
                        && texel.boxes.iter().all(|it| it.type_id == BRICK)
                );
            }
            if tile.across == 1 {
                break;
            }
            tile = tile.halved();
        }
    }
}

#[test]
fn caves_change_nothing() {
    let is_cave = |cell: IVec3| cell.distance_squared(IVec3::new(16, -32, 16)) < 30 * 30;
    let hollow =
        downsample(WORLD, IVec2::ZERO, &|cell| if is_cave(cell) { AIR } else { flat(cell) });
    assert_eq!(hollow, downsample(WORLD, IVec2::ZERO, &flat));
}

#[test]
fn towers_and_islands_of_any_type_keep_their_outline_and_trees_become_a_canopy() {
    let tower = (IVec3::new(5, 0, 6), IVec3::new(1, 70, 1));
    let island = (IVec3::Y * 50, IVec3::new(32, 9, 32));
    let coarsest = |scene: &dyn Fn(IVec3) -> TypeId| {
        downsample(WORLD, IVec2::ZERO, &scene).halved().halved().halved()
    };
    for (type_id, (from, size)) in
        [STONE, BRICK, LEAVES].into_iter().flat_map(|id| [(id, tower), (id, island)])
    {
        let cells = CellBox::sized(from, size);
        let tile = coarsest(&|cell| if cells.contains(cell) { type_id } else { flat(cell) });
        let boxes =
            Vec::from_iter(tile.texels[0].boxes.iter().map(|proxy| (proxy.type_id, proxy.cells)));
        assert_eq!((tile.texels[0].height, boxes), (0, vec![(type_id, cells)]));
    }
    let tile = coarsest(&|cell| match (cell.x % 8, cell.y, cell.z % 8) {
        (2, 0..6, 2) => BRICK,
        (0..5, 4..9, 0..5) => LEAVES,
        _ => flat(cell),
    });
    let texel = &tile.texels[0];
    assert_eq!((texel.leaves, texel.canopy_height, texel.boxes.len()), (LEAVES, 9, 0));
    assert!((50..110).contains(&texel.canopy_cover), "{}", texel.canopy_cover);
}

fn triangles<'a>(tile: &'a Tile, at: IVec2, cover: &dyn Fn(IVec2) -> Cover<'a>) -> Vec<[Vec3; 3]> {
    let mut mesh = FarMesh::default();
    let corner = IVec3::new(at.x, 0, at.y) * (TEXELS << tile.level);
    let world = CellBox::new(WORLD.min - corner, WORLD.max - corner);
    mesh.mesh(
        tile,
        Setting { world, is_smooth: false, has_floor: true },
        &BlockTable::of(&Catalog::default()),
        cover,
    );
    let view = mesh.view();
    let mut triangles = Vec::new();
    for surface in view.surfaces() {
        let position = |vertex| surface.position(vertex);
        let is_within = |it: Vec3| {
            it.cmpge(view.bounds.min.as_vec3()).all() && it.cmple(view.bounds.max.as_vec3()).all()
        };
        assert!((0..surface.vertices).map(position).all(is_within));
        triangles.extend(
            surface.indices().map(|it| it.map(|vertex| position(vertex) + corner.as_vec3())),
        );
    }
    triangles
}

/// Returns how far along a ray the first triangle is that faces it.
fn first_hit(triangles: &[[Vec3; 3]], from: Vec3, way: Vec3) -> Option<f32> {
    let distances = triangles.iter().filter_map(|&[a, b, c]| {
        let front = (c - a).cross(b - a);
        let distance = front.dot(a - from) / front.dot(way);
        let point = from + way * distance;
        let is_inside = [(a, b), (b, c), (c, a)]
            .iter()
            .all(|&(p, q)| (point - p).cross(q - p).dot(front) > -0.01);
        (front.dot(way) < 0.0 && distance > 0.0 && is_inside).then_some(distance)
    });
    distances.min_by(f32::total_cmp)
}

#[test]
fn no_ray_gets_under_the_ground_between_two_levels_or_around_near_chunks() {
    let near = CellBox::new(IVec3::new(32, -64, 32), IVec3::new(96, 96, 96));
    let is_near = |texel: IVec2| near.contains(IVec3::new(texel.x, 0, texel.y) * 4);
    let fine = whole_tile(WORLD, IVec2::new(0, 0), hills);
    let mut all = triangles(&fine, IVec2::ZERO, &|it| {
        if is_near(it) { Cover::ALL } else { Cover::NONE }
    });
    let mut coarse = Tile::new(FINEST + 1);
    for quarter in [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE] {
        coarse.paste(quarter * 16, whole_tile(WORLD, quarter - IVec2::X * 2, hills).halved());
    }
    all.extend(triangles(&coarse, IVec2::NEG_X, &|_| Cover::NONE));

    let mut random = fastrand::Rng::with_seed(6);
    for _ in 0..1500 {
        let mut any =
            |y: f32| Vec3::new(random.f32() * 190.0 - 64.0, y, 1.0 + random.f32() * 126.0);
        let from = any(5.0);
        let to = any(-63.0);
        let hit = first_hit(&all, from, to - from).unwrap_or(f32::MAX);
        // Near chunks stop a ray that comes down on them from their own air.
        let steps = (0..4000).map(|step| step as f32 / 4000.0).take_while(|&share| share < hit);
        let cells = Vec::from_iter(steps.map(|share| from.lerp(to, share).floor().as_ivec3()));
        let lands = |it: &[IVec3]| {
            it.iter().all(|&it| near.contains(it)) && hills(it[0]) == AIR && hills(it[1]) != AIR
        };
        assert!(hit < 1.0 || cells.windows(2).any(lands), "from {from} to {to}");
    }
}

#[test]
fn nothing_is_drawn_among_near_chunks_wherever_those_end() {
    let is_shaft = |cell: IVec3| cell.xz().distance_squared(IVec2::splat(60)) < 150 && cell.y > -60;
    let scene = |cell: IVec3| match (cell.x, cell.z) {
        (40, 40) if cell.y < 90 => BRICK,
        _ if is_shaft(cell) => AIR,
        _ => hills(cell),
    };
    let tile = whole_tile(WORLD, IVec2::ZERO, scene);
    let stretches = [i32::MIN..-58, -32..-20, 0..64];
    for heights in [&stretches[..1], &stretches[1..2], &stretches[2..], &stretches] {
        let all = triangles(&tile, IVec2::ZERO, &|_| Cover::Near(heights));
        let is_out = |near: &Range<i32>, it: &[Vec3; 3]| {
            it.iter().all(|it| it.y <= near.start as f32)
                || it.iter().all(|it| it.y >= near.end as f32)
        };
        assert!(
            all.len() > 2000 && all.iter().all(|it| heights.iter().all(|near| is_out(near, it)))
        );
    }
    assert!(triangles(&tile, IVec2::ZERO, &|_| Cover::ALL).is_empty());
    assert!(triangles(&tile, IVec2::ZERO, &|_| Cover::Finer).is_empty());
}
