//! A small box of cells, as they are to something that collides with them.

use std::sync::Arc;

use glam::IVec3;
use quarry_voxel::{
    BlockModel, BlockTable, CHUNK, Cell, CellBox, Chunk, Form, Placed, SOLID, row_index,
};

use crate::{CORNERS, Marched, Sample, march};

/// One cell of a [`CollisionGrid`].
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Matter {
    /// The density of the cell's [`Sample`].
    density: u8,
    /// Whether the cell is part of the marched surface.
    pub is_ground: bool,
    /// Whether the cell collides as a cube.
    pub is_cube: bool,
    /// Whether the cell's [`Sample`] is a shape's.
    is_shape: bool,
    /// Whether a walker can climb the cell.
    pub is_climbable: bool,
}

impl Matter {
    /// Returns what a cell is in the smooth style.
    #[inline]
    fn smooth(cell: Cell, table: &BlockTable) -> Self {
        let form = table.collision_form(cell.type_id());
        let sample = Sample::of(cell, form);
        Self {
            density: sample.density,
            is_ground: sample.is_ground(),
            is_cube: form != Form::Ground && table.collides(cell.type_id()),
            is_shape: sample.is_shape,
            is_climbable: false,
        }
    }
}

/// A reusable copy of a box of cells. Beyond the world's sides and underside, the outermost cells repeat.
#[derive(Default)]
pub struct CollisionGrid {
    world: CellBox,
    cells: CellBox,
    /// The cells: x fastest, then z, then y.
    matter: Vec<Matter>,
    has_cubes: bool,
    has_ground: bool,
    /// Each cell's block, with air for smooth ground. It is empty unless there is a `table`.
    blocks: Vec<Placed>,
    /// The world's types, if some have models or are climbable.
    table: Option<Arc<BlockTable>>,
    has_models: bool,
    has_climbable: bool,
}

impl CollisionGrid {
    /// Resets the grid to a box of air. Returns the chunks that must then be added.
    #[inline]
    pub fn reset(&mut self, cells: CellBox, world: CellBox) -> CellBox {
        let nearest = |cell: IVec3| cell.clamp(world.min, world.max - IVec3::new(1, 0, 1));
        self.cells = CellBox { min: nearest(cells.min), max: nearest(cells.max - 1) + 1 };
        self.world = world;
        self.has_cubes = false;
        self.has_ground = false;
        self.has_models = false;
        self.has_climbable = false;
        self.table = None;
        self.blocks.clear();
        self.matter.clear();
        self.matter.resize(self.cells.size().element_product() as usize, Matter::default());
        self.cells.intersection(world).chunks()
    }

    /// Copies the cells of one chunk that lie in the grid.
    pub fn add(&mut self, (at, chunk): (IVec3, &Chunk), table: &Arc<BlockTable>, is_smooth: bool) {
        if chunk.is_empty() {
            return;
        }
        let part = self.cells.intersection(CellBox::of_chunk(at));
        let low = (part.min - at * CHUNK).as_usizevec3();
        let size = part.size().as_usizevec3();
        let xs = low.x..low.x + size.x;
        let mut has_cubes = false;
        let mut has_ground = false;
        // Most cells equal the one before them.
        let mut last = (Cell::EMPTY, Matter::smooth(Cell::EMPTY, table));
        for y in 0..size.y {
            for z in 0..size.z {
                let index = self.index(part.min + IVec3::new(0, y as i32, z as i32));
                let row = row_index(low.y + y, low.z + z);
                let cells = self.matter[index..].iter_mut().zip(chunk.types_in(row, xs.clone()));
                if !is_smooth {
                    for (matter, type_id) in cells {
                        matter.is_cube = table.collides(type_id);
                        has_cubes |= matter.is_cube;
                    }
                    continue;
                }
                for ((matter, type_id), &density) in cells.zip(chunk.densities_in(row, xs.clone()))
                {
                    let cell = Cell::new(density, type_id);
                    if cell != last.0 {
                        last = (cell, Matter::smooth(cell, table));
                        has_cubes |= last.1.is_cube;
                        has_ground |= last.1.is_ground;
                    }
                    *matter = last.1;
                }
            }
        }
        self.has_cubes |= has_cubes;
        self.has_ground |= has_ground;
        if table.has_special_colliders() {
            self.add_blocks(part, chunk, table, is_smooth);
        }
    }

    /// Copies the types and orientations of some cells, and takes those with models out of the cubes.
    fn add_blocks(
        &mut self,
        part: CellBox,
        chunk: &Chunk,
        table: &Arc<BlockTable>,
        is_smooth: bool,
    ) {
        self.table.get_or_insert_with(|| table.clone());
        self.blocks.resize(self.matter.len(), Placed::default());
        part.each(|cell| {
            let block = chunk.placed(cell);
            let index = self.index(cell);
            self.matter[index].is_climbable = table.is_climbable(block.type_id);
            self.has_climbable |= self.matter[index].is_climbable;
            if is_smooth && table.form(block.type_id) == Form::Ground {
                return;
            }
            self.blocks[index] = block;
            if table.has_model(block.type_id) {
                self.has_models |= std::mem::take(&mut self.matter[index].is_cube);
            }
        });
    }

    /// Returns the block in one of the cells that the grid was reset to, if there is a `table`.
    #[inline(always)]
    fn block(&self, cell: IVec3) -> Placed {
        self.blocks[self.index(cell.max(self.cells.min).min(self.cells.max - 1))]
    }

    /// Returns the model that a cell collides as, if it has one. That depends on the cells beside it.
    pub fn model(&self, cell: IVec3) -> Option<&BlockModel> {
        let table = self.table.as_ref()?;
        let block = Some(self.block(cell)).filter(|block| table.collides(block.type_id))?;
        table.model(block, |step| self.block(cell + step)).map(|model| &**model)
    }

    /// Returns the model that a cell collides as, if it has one that no neighbour changes.
    pub(super) fn fixed_model(&self, cell: IVec3) -> Option<&BlockModel> {
        self.model(cell).filter(|_| {
            self.table.as_ref().is_some_and(|table| !table.is_connecting(self.block(cell).type_id))
        })
    }

    /// Returns whether a cell is a fence or a pane that collides.
    pub fn is_barrier(&self, cell: IVec3) -> bool {
        self.model(cell).is_some() && self.fixed_model(cell).is_none()
    }

    /// Returns whether any cell of the grid collides as a model.
    pub fn has_models(&self) -> bool {
        self.has_models
    }

    /// Returns whether any cell of the grid is climbable.
    pub fn has_climbable(&self) -> bool {
        self.has_climbable
    }

    #[inline(always)]
    fn index(&self, cell: IVec3) -> usize {
        let offset = cell - self.cells.min;
        let size = self.cells.size();
        ((offset.y * size.z + offset.z) * size.x + offset.x) as usize
    }

    /// Returns one of the cells that the grid was reset to.
    #[inline(always)]
    pub fn get(&self, cell: IVec3) -> Matter {
        self.matter[self.index(cell.max(self.cells.min).min(self.cells.max - 1))]
    }

    /// Returns a bit for each of up to 64 cells along x, which is set for a cube.
    #[inline(always)]
    pub(super) fn cube_bits(&self, first: IVec3, count: i32) -> u64 {
        let low = self.cells.min;
        let last = self.cells.max - 1;
        let row = &self.matter[self.index(first.with_x(low.x).max(low).min(last))..];
        let is_cube = |x: i32| row[((first.x + x).max(low.x).min(last.x) - low.x) as usize].is_cube;
        (0..count).fold(0, |bits, x| bits | u64::from(is_cube(x)) << x)
    }

    /// Returns the number of cells in the grid.
    pub fn volume(&self) -> usize {
        self.matter.len()
    }

    /// Returns the bounds of the world.
    pub fn world(&self) -> CellBox {
        self.world
    }

    /// Returns false only if no cell of the grid is a cube.
    pub fn has_cubes(&self) -> bool {
        self.has_cubes
    }

    /// Returns whether the grid is sure to have no surface.
    pub fn is_plain(&self) -> bool {
        let all = |is: fn(&Matter) -> bool| self.matter.iter().all(is);
        !(self.has_cubes || self.has_ground) || all(|it| it.is_ground) || all(|it| it.is_cube)
    }

    /// Marches each of `cubes` that has both ground and air.
    #[inline(always)]
    pub(super) fn march(&self, cubes: CellBox, mut visit: impl FnMut(IVec3, &Marched)) {
        let first = self.cells.min;
        let last = self.cells.max - 1;
        let rows = CellBox { max: cubes.max.with_x(cubes.max.x.min(cubes.min.x + 1)), ..cubes };
        if self.has_ground { rows } else { CellBox::EMPTY }.each(|start| {
            let row =
                |at: usize| self.index((start + CORNERS[at]).with_x(first.x).max(first).min(last));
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
                    let sample = |Matter { density, is_ground, is_shape, .. }| Sample {
                        density,
                        ground: is_ground.into(),
                        is_shape,
                    };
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
