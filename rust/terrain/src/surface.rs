//! The height of the ground, as found in its cells.

use std::ops::Range;
use std::sync::Arc;

use glam::{IVec2, IVec3};
use quarry_voxel::{CHUNK, CellBox, SIDE, SOLID, TypeId, chunk_of, row_index};

use crate::cache::Cache;
use crate::pipeline::Pipeline;
use crate::stages::Map;

const CACHED_COLUMNS: usize = 256;

/// Finds the top of the ground that some of a recipe's stages have shaped.
pub struct SurfaceHeights {
    shapes: Pipeline,
    heights: Range<i32>,
    columns: Cache<IVec2, Arc<Map<i32>>>,
}

impl SurfaceHeights {
    pub(crate) fn new(shapes: Pipeline, heights: Range<i32>) -> Self {
        Self { shapes, heights, columns: Cache::new(CACHED_COLUMNS, |_| 1) }
    }

    /// Returns the y of the cell above the highest solid one, as `[z][x]` over a column of chunks.
    pub fn of_column(&self, column: IVec2) -> Arc<Map<i32>> {
        self.columns.get(column, || self.descend(column).into())
    }

    /// Returns the y of the cell above the highest solid one at some x and z, if there is any.
    pub(crate) fn at(&self, cell: IVec2) -> Option<i32> {
        let local = (cell & (CHUNK - 1)).as_usizevec2();
        let top = self.of_column(cell.div_euclid(IVec2::splat(CHUNK)))[local.y][local.x];
        (top > self.heights.start).then_some(top)
    }

    /// Returns a function for the heights of a column and its eight neighbours, by offset from its corner.
    pub(crate) fn around(&self, column: IVec2) -> impl Fn(IVec2) -> i32 {
        let columns =
            [-1, 0, 1].map(|z| [-1, 0, 1].map(|x| self.of_column(column + IVec2::new(x, z))));
        move |offset| {
            let at = (offset + CHUNK).as_usizevec2();
            columns[at.y / SIDE][at.x / SIDE][at.y % SIDE][at.x % SIDE]
        }
    }

    /// Returns the type of one cell of the ground. This generates its chunk.
    pub(crate) fn type_at(&self, cell: IVec3) -> TypeId {
        self.shapes.chunk(chunk_of(cell)).get(cell).type_id()
    }

    fn descend(&self, column: IVec2) -> Map<i32> {
        let Range { start: bottom, end: top } = self.heights;
        let first = IVec3::new(column.x, 0, column.y);
        let mut y = self.shapes.ceiling(CellBox::sized(first, IVec3::ONE)).min(top);
        let mut surface = [[bottom; SIDE]; SIDE];
        while y > bottom && surface.as_flattened().contains(&bottom) {
            let chunk = first.with_y((y - 1).div_euclid(CHUNK));
            let cells = self.shapes.chunk(chunk);
            let layers = (chunk.y * CHUNK).max(bottom)..y;
            y = layers.start;
            for layer in layers.rev().filter(|_| !cells.is_empty()) {
                for (z, heights) in surface.iter_mut().enumerate() {
                    let densities = cells.densities(row_index(layer.rem_euclid(CHUNK) as usize, z));
                    for (height, density) in heights.iter_mut().zip(densities) {
                        *height = if density >= SOLID { (layer + 1).max(*height) } else { *height };
                    }
                }
            }
        }
        surface
    }
}
