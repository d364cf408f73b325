//! The height of the ground, for script stages.

use std::ops::Range;
use std::sync::Arc;

use glam::{IVec2, IVec3};
use quarry_voxel::{CHUNK, CellBox, SIDE, SOLID, row_index};

use crate::cache::Cache;
use crate::pipeline::Pipeline;
use crate::stages::Map;

const CACHED_COLUMNS: usize = 256;

/// Finds the top of the ground that the terrain, caves and formula stages before some stage have made.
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
