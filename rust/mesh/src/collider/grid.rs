//! A small box of cells, as they are to something that collides with them.

use glam::IVec3;
use quarry_voxel::{AIR, BlockTable, CHUNK, Cell, CellBox, Chunk, Form, SOLID, row_index};

use crate::{CORNERS, Marched, Sample, march};

/// One cell.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Matter {
    /// As the ground sees it.
    density: u8,
    /// Whether it is part of the marched surface.
    pub is_ground: bool,
    /// Whether it is a cube.
    pub is_cube: bool,
}

/// A reusable copy of some cells. Beyond the world's sides and underside, its outermost ones repeat.
#[derive(Default)]
pub struct CollisionGrid {
    world: CellBox,
    cells: CellBox,
    /// x fastest, then z, then y.
    matter: Vec<Matter>,
    has_cubes: bool,
    has_ground: bool,
}

impl CollisionGrid {
    /// Starts again with air in some cells. Returns the chunks that must then be added.
    #[inline]
    pub fn reset(&mut self, cells: CellBox, world: CellBox) -> CellBox {
        let nearest = |cell: IVec3| cell.clamp(world.min, world.max - IVec3::new(1, 0, 1));
        self.cells = CellBox { min: nearest(cells.min), max: nearest(cells.max - 1) + 1 };
        (self.world, self.has_cubes, self.has_ground) = (world, false, false);
        self.matter.clear();
        self.matter.resize(self.cells.size().element_product() as usize, Matter::default());
        self.cells.intersection(world).chunks()
    }

    /// Copies what it needs of one chunk.
    pub fn add(&mut self, (at, chunk): (IVec3, &Chunk), table: &BlockTable, is_smooth: bool) {
        if chunk.is_empty() {
            return;
        }
        let part = self.cells.intersection(CellBox::of_chunk(at));
        let (low, size) = ((part.min - at * CHUNK).as_usizevec3(), part.size().as_usizevec3());
        let xs = low.x..low.x + size.x;
        let (mut has_cubes, mut has_ground) = (false, false);
        for y in 0..size.y {
            for z in 0..size.z {
                let place = self.place(part.min + IVec3::new(0, y as i32, z as i32));
                let row = row_index(low.y + y, low.z + z);
                let cells = self.matter[place..].iter_mut().zip(chunk.types_in(row, xs.clone()));
                if !is_smooth {
                    for (matter, type_id) in cells {
                        matter.is_cube = table.collides(type_id);
                        has_cubes |= matter.is_cube;
                    }
                    continue;
                }
                for ((matter, type_id), &density) in cells.zip(chunk.densities_in(row, xs.clone()))
                {
                    let form = table.collision_form(type_id);
                    let is_cube = form != Form::Ground && table.collides(type_id);
                    let sample = Sample::of(Cell::new(density, type_id), form);
                    *matter = Matter {
                        density: sample.density,
                        is_ground: sample.ground != AIR,
                        is_cube,
                    };
                    (has_cubes, has_ground) = (has_cubes | is_cube, has_ground | matter.is_ground);
                }
            }
        }
        self.has_cubes |= has_cubes;
        self.has_ground |= has_ground;
    }

    #[inline(always)]
    fn place(&self, cell: IVec3) -> usize {
        let (offset, size) = (cell - self.cells.min, self.cells.size());
        ((offset.y * size.z + offset.z) * size.x + offset.x) as usize
    }

    /// One of the cells that it was reset to.
    #[inline(always)]
    pub fn get(&self, cell: IVec3) -> Matter {
        self.matter[self.place(cell.max(self.cells.min).min(self.cells.max - 1))]
    }

    /// A bit for each of up to 64 cells along x, which is set for a cube.
    #[inline(always)]
    pub(super) fn cube_bits(&self, first: IVec3, count: i32) -> u64 {
        let (low, last) = (self.cells.min, self.cells.max - 1);
        let row = &self.matter[self.place(first.with_x(low.x).max(low).min(last))..];
        let is_cube = |x: i32| row[((first.x + x).max(low.x).min(last.x) - low.x) as usize].is_cube;
        (0..count).fold(0, |bits, x| bits | u64::from(is_cube(x)) << x)
    }

    /// How many cells it holds.
    pub fn volume(&self) -> usize {
        self.matter.len()
    }

    /// The cells of the world.
    pub fn world(&self) -> CellBox {
        self.world
    }

    /// Whether any of its cells is a cube.
    pub fn has_cubes(&self) -> bool {
        self.has_cubes
    }

    /// Whether it is sure to have no surface.
    pub fn is_plain(&self) -> bool {
        let all = |is: fn(&Matter) -> bool| self.matter.iter().all(is);
        !(self.has_cubes || self.has_ground) || all(|it| it.is_ground) || all(|it| it.is_cube)
    }

    /// Marches those of some cubes that have both ground and air.
    #[inline(always)]
    pub(super) fn march(&self, cubes: CellBox, mut visit: impl FnMut(IVec3, &Marched)) {
        let (first, last) = (self.cells.min, self.cells.max - 1);
        let rows = CellBox { max: cubes.max.with_x(cubes.max.x.min(cubes.min.x + 1)), ..cubes };
        if self.has_ground { rows } else { CellBox::EMPTY }.each(|start| {
            let row =
                |at: usize| self.place((start + CORNERS[at]).with_x(first.x).max(first).min(last));
            let rows = [row(0), row(2), row(4), row(6)];
            let face = |x: i32| {
                rows.map(|row| self.matter[row + (x.max(first.x).min(last.x) - first.x) as usize])
            };
            let kinds = |face: &[Matter; 4]| {
                face.iter().fold(0, |bits, it| {
                    bits | u8::from(it.density < SOLID) | u8::from(it.is_ground) << 1
                })
            };
            let mut near = face(start.x);
            for x in start.x..cubes.max.x {
                let far = face(x + 1);
                if kinds(&near) | kinds(&far) == 0b11 {
                    let sample =
                        |it: Matter| Sample { density: it.density, ground: it.is_ground.into() };
                    visit(
                        start.with_x(x),
                        &march(std::array::from_fn(|at| sample([near, far][at % 2][at / 2]))),
                    );
                }
                near = far;
            }
        });
    }
}
