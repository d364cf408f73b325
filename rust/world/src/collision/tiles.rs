//! A chunk's 64 tiles, each of which has a collider of its own.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use glam::{DVec3, IVec3};
use quarry_mesh::collider::{self, CollisionGrid, Triangle};
use quarry_voxel::{CHUNK, CellBox};

/// Cells along a tile's side. Jolt takes about a microsecond for each triangle, and on the main thread,
/// so a dig must replace few.
pub const TILE: i32 = 8;
const ACROSS: i32 = CHUNK / TILE;

/// A bit for each tile of a chunk: x fastest, then z, then y.
pub type Tiles = u64;

/// The numbers of some tiles.
pub fn each(mut tiles: Tiles) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let next = (tiles != 0).then(|| tiles.trailing_zeros() as usize);
        tiles &= tiles.wrapping_sub(1);
        next
    })
}

/// The cells of one.
pub fn cells_of(chunk: IVec3, tile: usize) -> CellBox {
    let tile = tile as i32;
    let place = IVec3::new(tile % ACROSS, tile / (ACROSS * ACROSS), tile / ACROSS % ACROSS);
    CellBox::sized(chunk * CHUNK + place * TILE, IVec3::splat(TILE))
}

/// Those of a chunk that have any of some cells.
pub fn overlapping(chunk: IVec3, cells: CellBox) -> Tiles {
    let part = cells.intersection(CellBox::of_chunk(chunk));
    if part.is_empty() {
        return 0;
    }
    let (first, last) = ((part.min & (CHUNK - 1)) / TILE, ((part.max - 1) & (CHUNK - 1)) / TILE);
    let run = |axis: usize, step: i32| {
        (first[axis]..=last[axis]).map(|at| 1 << (at * step)).sum::<Tiles>()
    };
    run(0, 1) * run(2, ACROSS) * run(1, ACROSS * ACROSS)
}

/// Those of a chunk that come within a radius of a box.
pub fn within(chunk: IVec3, core: CellBox, radius: i32) -> Tiles {
    let is_near = |cells: CellBox| {
        let gap = (core.min - cells.max).max(cells.min - core.max).max(IVec3::ZERO);
        DVec3::from(gap).length_squared() < f64::from(radius).powi(2)
    };
    match radius {
        0 => overlapping(chunk, core),
        _ if !is_near(CellBox::of_chunk(chunk)) => 0,
        _ => (0..64)
            .fold(0, |tiles, tile| tiles | Tiles::from(is_near(cells_of(chunk, tile))) << tile),
    }
}

/// The triangles of one tile, from its chunk's corner.
pub struct Shape {
    pub tile: usize,
    /// That of its skirts.
    pub sink: f32,
    pub triangles: Vec<Triangle>,
}

impl Shape {
    /// `gather` fills the grid with some cells. Skirts sink by `sink` cells.
    pub fn new(
        (chunk, tile): (IVec3, usize),
        sink: f32,
        grid: &mut CollisionGrid,
        gather: impl FnOnce(&mut CollisionGrid, CellBox),
    ) -> Self {
        let (cells, origin, mut triangles) = (cells_of(chunk, tile), chunk * CHUNK, Vec::new());
        gather(grid, collider::cells_read(cells));
        collider::surface(grid, cells, origin, &mut triangles);
        // The tiles of one chunk are shapes of one body, and the engine smooths their seams over itself.
        let leaves_chunk =
            |side: &IVec3| !CellBox::of_chunk(chunk).contains(cells.min + side * TILE);
        let sides =
            [IVec3::X, IVec3::NEG_X, IVec3::Z, IVec3::NEG_Z].into_iter().filter(leaves_chunk);
        if !triangles.is_empty() {
            collider::skirts(grid, (cells, sides), origin, sink, &mut triangles);
        }
        collider::walls(grid.world(), cells, origin, &mut triangles);
        Self { tile, sink, triangles }
    }

    /// Zero if it has no triangles.
    pub fn hash(&self) -> u64 {
        let points = Vec::from_iter(
            self.triangles.as_flattened().iter().map(|it| it.to_array().map(f32::to_bits)),
        );
        let hash =
            || BuildHasherDefault::<DefaultHasher>::default().hash_one(points.as_flattened());
        if self.triangles.is_empty() { 0 } else { hash() | 1 }
    }
}
