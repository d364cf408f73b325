//! The point of smooth ground over an x and z, on the very triangles that the mesher makes.

use std::ops::Range;

use glam::{IVec3, Vec2, Vec3, Vec3Swizzles};
use quarry_mesh::{CORNERS, Sample, march};
use quarry_voxel::{BlockTable, CellBox};

use crate::Cells;

/// The marched cubes that are searched for a cell's surface, by their height over it.
const SEARCH_ORDER: [i32; 5] = [0, -1, 1, -2, 2];
/// How many marched cubes are kept at each x and z.
const KEPT_HEIGHTS: usize = 4;

/// A triangle that faces up, measured from the first corner of its marched cube.
struct Floor {
    corner: Vec3,
    /// The weights of the other two corners are the dot products of these with an offset from `corner`.
    to_weights: [Vec2; 2],
    /// How much higher the other two corners are.
    rises: Vec2,
    normal: Vec3,
}

/// Finds points on the ground of some cells. It marches each cube once for all the candidates over it.
pub struct GroundFinder<'a> {
    cells: &'a Cells<'a>,
    blocks: &'a BlockTable,
    /// The cubes that may be asked for.
    cubes: CellBox,
    /// For each x and z and the low bits of y: the y of the cube that was marched there, and its part of `floors`.
    marched: Vec<Option<(i16, Range<u32>)>>,
    floors: Vec<Floor>,
}

impl<'a> GroundFinder<'a> {
    pub fn new(cells: &'a Cells<'a>, blocks: &'a BlockTable, within: CellBox) -> Self {
        Self { cells, blocks, cubes: within.grown(1), marched: Vec::new(), floors: Vec::new() }
    }

    /// Returns the ground's height over a cell's corner and its normal, at an x and z from that corner.
    #[inline]
    pub fn find(&mut self, cell: IVec3, offset: Vec2) -> Option<(f32, Vec3)> {
        // Cubes start at the centres of cells.
        let step = IVec3::new(-i32::from(offset.x < 0.5), 0, -i32::from(offset.y < 0.5));
        let point = offset - 0.5 - step.xz().as_vec2();
        for rise in SEARCH_ORDER {
            let floors = self.floors_of(cell + step.with_y(rise));
            for floor in &self.floors[floors.start as usize..floors.end as usize] {
                let weights =
                    Vec2::from(floor.to_weights.map(|it| it.dot(point - floor.corner.xz())));
                if weights.min_element().min(1.0 - weights.element_sum()) > -1e-5 {
                    let height = floor.corner.y + weights.dot(floor.rises);
                    return Some((height + 0.5 + rise as f32, floor.normal));
                }
            }
        }
        None
    }

    #[inline]
    fn floors_of(&mut self, cube: IVec3) -> Range<u32> {
        let size = self.cubes.size().as_usizevec3();
        if self.marched.is_empty() {
            self.marched.resize(size.x * size.z * KEPT_HEIGHTS, None);
        }
        let local = cube - self.cubes.min;
        let place = local.z as usize * size.x + local.x as usize;
        let slot = place * KEPT_HEIGHTS + local.y as usize % KEPT_HEIGHTS;
        match &self.marched[slot] {
            Some((y, floors)) if *y == local.y as i16 => floors.clone(),
            _ => {
                let floors = self.march(cube);
                self.marched[slot] = Some((local.y as i16, floors.clone()));
                floors
            }
        }
    }

    fn march(&mut self, cube: IVec3) -> Range<u32> {
        let first = self.floors.len() as u32;
        let samples = CORNERS.map(|corner| {
            let cell = self.cells.get(cube + corner);
            Sample::of(cell, self.blocks.form(cell.type_id()))
        });
        march(samples).triangles().for_each(|triangle| {
            let [corner, second, third] = triangle.map(|point| point.position());
            let [along, across] = [second - corner, third - corner];
            let normal = across.cross(along);
            if normal.y > 1e-6 {
                self.floors.push(Floor {
                    corner,
                    to_weights: [-across.xz().perp() / normal.y, along.xz().perp() / normal.y],
                    rises: Vec2::new(along.y, across.y),
                    normal: normal.normalize(),
                });
            }
        });
        first..self.floors.len() as u32
    }
}
