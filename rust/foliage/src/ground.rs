//! The points of smooth ground over some x and z, on the very triangles that the mesher makes.

use std::ops::Range;

use fearless_simd::{Level, dispatch, f32x8, prelude::*, u32x8};
use glam::{IVec3, Vec2, Vec3, Vec3Swizzles};
use quarry_mesh::{Sample, march};
use quarry_voxel::{BlockTable, CellBox};

use crate::Cells;
use crate::distribution::set_bits;

/// The marched cubes that are searched for a cell's surface, by their height over it.
const SEARCH_ORDER: [i32; 5] = [0, -1, 1, -2, 2];
/// How many marched cubes are kept at each x and z.
const KEPT_HEIGHTS: usize = 4;

/// Candidates are tested against a triangle this many at a time.
const LANES: usize = 8;
/// Triangles overlap by this share, so that rounding leaves no candidate between two.
const MARGIN: f32 = 2e-6;
/// Stands for the index of a triangle until one is found.
const UNFOUND: u32 = u32::MAX;

/// A triangle that faces up, measured from the first corner of its marched cube.
struct Floor {
    corner: Vec3,
    /// The weights of the other two corners are the dot products of these with an offset from `corner`.
    to_weights: [Vec2; 2],
    /// How much higher the other two corners are.
    rises: Vec2,
    normal: Vec3,
}

/// The search for some candidates of one cell. Positions are from the cell's corner.
#[derive(Clone, Copy)]
struct Lanes {
    x: [f32; LANES],
    z: [f32; LANES],
    heights: [f32; LANES],
    floors: [u32; LANES],
}

impl Lanes {
    /// Gives a triangle to those that are over it and have none. `origin` is the corner of its cube.
    #[inline(always)]
    fn test<S: Simd>(&mut self, simd: S, index: u32, floor: &Floor, origin: Vec3) {
        let corner = origin + floor.corner;
        let x = f32x8::load_array(simd, self.x) - corner.x;
        let z = f32x8::load_array(simd, self.z) - corner.z;
        let along = x * floor.to_weights[0].x + z * floor.to_weights[0].y;
        let across = x * floor.to_weights[1].x + z * floor.to_weights[1].y;
        let floors = u32x8::load_array(simd, self.floors);
        let is_over = along.simd_gt(-MARGIN)
            & across.simd_gt(-MARGIN)
            & (along + across).simd_lt(1.0 + MARGIN);
        let is_found = is_over & floors.simd_eq(UNFOUND);
        let heights = along * floor.rises.x + across * floor.rises.y + corner.y;
        self.heights = is_found.select(heights, f32x8::load_array(simd, self.heights)).to_array();
        self.floors = is_found.select(u32x8::splat(simd, index), floors).to_array();
    }

    /// Returns a bit for each quarter of the cell that has a candidate with no triangle yet.
    #[inline(always)]
    fn open_quarters<S: Simd>(&self, simd: S) -> u32 {
        let open = u32x8::load_array(simd, self.floors).simd_eq(UNFOUND).to_bitmask();
        let east = f32x8::load_array(simd, self.x).simd_gt(0.5).to_bitmask();
        let south = f32x8::load_array(simd, self.z).simd_gt(0.5).to_bitmask();
        let has = |lanes: u64| u32::from(open & lanes != 0);
        has(!east & !south)
            | has(east & !south) << 1
            | has(!east & south) << 2
            | has(east & south) << 3
    }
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
    search: Vec<Lanes>,
    level: Level,
}

impl<'a> GroundFinder<'a> {
    pub fn new(cells: &'a Cells<'a>, blocks: &'a BlockTable, within: CellBox) -> Self {
        Self {
            cells,
            blocks,
            cubes: within.grown(1),
            marched: Vec::new(),
            floors: Vec::new(),
            search: Vec::new(),
            level: Level::new(),
        }
    }

    /// Searches for the ground at some x and z, from a cell's corner. [`Self::found`] then has the results.
    pub fn search(&mut self, cell: IVec3, offsets: &[Vec2]) {
        dispatch!(self.level, simd => self.search_with(simd, cell, offsets));
    }

    #[inline(always)]
    fn search_with<S: Simd>(&mut self, simd: S, cell: IVec3, offsets: &[Vec2]) {
        self.search.clear();
        // Spare lanes count as found.
        let spare =
            Lanes { x: [0.0; LANES], z: [0.0; LANES], heights: [0.0; LANES], floors: [0; LANES] };
        self.search.resize(offsets.len().div_ceil(LANES), spare);
        for (lanes, some) in self.search.iter_mut().zip(offsets.chunks(LANES)) {
            for (lane, offset) in some.iter().enumerate() {
                lanes.x[lane] = offset.x;
                lanes.z[lane] = offset.y;
                lanes.floors[lane] = UNFOUND;
            }
        }
        for rise in SEARCH_ORDER {
            // Cubes start at the centres of cells, so each quarter of a cell is in another.
            let mut quarters = 0;
            for lanes in &self.search {
                quarters |= lanes.open_quarters(simd);
            }
            if quarters == 0 {
                return;
            }
            for quarter in set_bits(quarters) {
                let step = IVec3::new(quarter as i32 % 2 - 1, rise, quarter as i32 / 2 - 1);
                for index in self.floors_of(cell + step) {
                    let floor = &self.floors[index as usize];
                    for lanes in &mut self.search {
                        lanes.test(simd, index, floor, step.as_vec3() + 0.5);
                    }
                }
            }
        }
    }

    /// Returns the ground's height over the cell's corner and its normal, at one of the places of the last search.
    #[inline(always)]
    pub fn found(&self, number: usize) -> Option<(f32, Vec3)> {
        let lanes = &self.search[number / LANES];
        let floor = self.floors.get(lanes.floors[number % LANES] as usize)?;
        Some((lanes.heights[number % LANES], floor.normal))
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
        let samples =
            self.cells.corners(cube).map(|cell| Sample::of(cell, self.blocks.form(cell.type_id())));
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
