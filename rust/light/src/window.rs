//! The window: a chunk and 16 cells all round it, as rows of 64 bits.

use bytemuck::Zeroable;
use glam::IVec3;
use quarry_voxel::{CHUNK, CellBox, SIDE};

use crate::masks::LayerBits;

/// Cells along the window's side.
pub const WINDOW: usize = 64;
/// How far the window reaches beyond the chunk. Its outermost cells are too far away to matter.
pub const MARGIN: usize = (WINDOW - SIDE) / 2;

/// A set of the window's cells, as `[y][z]`.
#[derive(Zeroable)]
#[repr(C, align(64))]
pub struct WindowBits(pub [[u64; WINDOW]; WINDOW]);

impl WindowBits {
    /// Fills the window. `layer` gives one layer of a chunk, by the chunk's index among the 27 and the layer's y in it.
    #[inline(always)]
    pub fn gather(&mut self, layer: impl Fn(usize, usize) -> LayerBits) {
        for (y, rows) in self.0.iter_mut().enumerate() {
            let first_chunk = (y + MARGIN) / SIDE * 9;
            let y = (y + MARGIN) % SIDE;
            let (before, rest) = rows.split_at_mut(MARGIN);
            let (own, after) = rest.split_at_mut(SIDE);
            join(before, &layer, first_chunk, y, SIDE - MARGIN);
            join(own, &layer, first_chunk + 3, y, 0);
            join(after, &layer, first_chunk + 6, y, 0);
        }
    }

    /// Takes out the cells that are beyond a world's sides.
    #[inline(always)]
    pub fn clip(&mut self, sides: Sides) {
        if sides != Sides::NONE {
            for layer in &mut self.0 {
                layer.iter_mut().enumerate().for_each(|(z, row)| *row &= sides.row(z));
            }
        }
    }
}

/// Joins the rows from `first_z` on of three chunks along x.
#[inline(always)]
fn join(
    rows: &mut [u64],
    layer: &impl Fn(usize, usize) -> LayerBits,
    first_chunk: usize,
    y: usize,
    first_z: usize,
) {
    let west = layer(first_chunk, y);
    let middle = layer(first_chunk + 1, y);
    let east = layer(first_chunk + 2, y);
    for (row, z) in rows.iter_mut().zip(first_z..) {
        *row = u64::from(west[z] >> MARGIN | middle[z] << MARGIN)
            | u64::from(middle[z] >> MARGIN | east[z] << MARGIN) << SIDE;
    }
}

/// The window's cells that are between a world's sides: a bit for each x, and for each z.
#[derive(Clone, Copy, PartialEq)]
pub struct Sides {
    xs: u64,
    zs: u64,
}

impl Sides {
    const NONE: Self = Self { xs: u64::MAX, zs: u64::MAX };

    /// Returns the sides of a world whose cells are relative to the chunk's corner.
    pub fn of(world: CellBox) -> Self {
        let from = |cell: i32| u64::MAX.unbounded_shl((cell + MARGIN as i32).max(0) as u32);
        let between = |axis: usize| from(world.min[axis]) & !from(world.max[axis]);
        Self { xs: between(0), zs: between(2) }
    }

    #[inline(always)]
    fn row(self, z: usize) -> u64 {
        self.xs * (self.zs >> z & 1)
    }
}

/// Some cells of one row of the window.
#[derive(Clone, Copy)]
pub struct WindowCells {
    pub y: u8,
    pub z: u8,
    pub cells: u64,
}

impl WindowCells {
    /// Returns those of the cells in a row of one of the 27 chunks that are within `reach` of the middle chunk's halo.
    #[inline(always)]
    pub fn of(chunk: usize, row: usize, cells: u32, reach: u8, sides: Sides) -> Option<Self> {
        let corner = IVec3::from([chunk % 3, chunk / 9, chunk / 3 % 3].map(|it| it as i32)) * CHUNK;
        let start =
            corner + IVec3::new(0, (row / SIDE) as i32, (row % SIDE) as i32) - MARGIN as i32;
        let near = within_reach(reach);
        let is_near = |at: i32| near.unbounded_shr(at as u32) & 1 == 1;
        if !is_near(start.y) || !is_near(start.z) {
            return None;
        }
        let cells =
            (u128::from(cells) << corner.x >> MARGIN) as u64 & near & sides.row(start.z as usize);
        (cells != 0).then_some(Self { y: start.y as u8, z: start.z as u8, cells })
    }
}

/// Returns a bit for each coordinate of the window that is no more than `reach` from the chunk's halo.
#[inline(always)]
pub fn within_reach(reach: u8) -> u64 {
    let outside = MARGIN as u32 - 1 - u32::from(reach);
    u64::MAX << outside & u64::MAX >> outside
}
