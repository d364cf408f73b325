//! The faces of chunks that the masks alone cannot mesh: those with see-through cells, and those on
//! the edge of the world.
//!
//! The masks first count every type as opaque. See-through cells and shapes are taken out of them here, and the
//! faces of each surface are then listed for the merge step.

use bytemuck::Zeroable;
use fearless_simd::Simd;
use fearless_simd::prelude::*;
use quarry_voxel::{CellBox, Form, ROWS, SIDE, Transparency};

use super::masks::{Masks, PaddedBits, PaddedRow, load};
use crate::PaddedTypes;
use crate::palette::{Palette, TypeClass};

/// The visible faces of one surface, and the cells of each transparency that they are found from.
#[derive(Zeroable)]
#[repr(C, align(64))]
pub struct FaceLists {
    /// For each direction, bit rows numbered `n * 32 + v`.
    pub faces: [[u32; ROWS]; 6],
    /// For each transparency, its cells in each padded row, as `[y][z]`.
    cells: [PaddedBits; 3],
    /// For each transparency, whether its entry in `cells` is filled. If not, no cell has it.
    has_cells: [bool; 3],
    /// The blocks that are not cubes, as `[y][z]`. It is stale unless `has_shapes`.
    shaped: PaddedBits,
    has_shapes: bool,
}

impl FaceLists {
    /// Sorts the blocks by transparency, and leaves only the opaque cubes in the y and z masks.
    #[inline(always)]
    pub fn classify<S: Simd>(
        &mut self,
        simd: S,
        types: &PaddedTypes,
        see_through: &Palette,
        masks: &mut Masks,
    ) {
        for kind in [Transparency::Cutout, Transparency::Blended] {
            let palette = see_through.narrowed(TypeClass::Transparency(kind));
            self.has_cells[kind as usize] =
                take_out(simd, types, &palette, masks, &mut self.cells[kind as usize]);
        }
        let palette = see_through.narrowed(TypeClass::Form(Form::Shape));
        self.has_shapes = take_out(simd, types, &palette, masks, &mut self.shaped);
        self.cells[Transparency::Opaque as usize] = masks.axes[1].solid;
        self.has_cells[Transparency::Opaque as usize] = true;
    }

    /// Returns the shapes that [`Self::classify`] found, if there were any.
    #[inline(always)]
    pub fn shaped(&self) -> Option<&PaddedBits> {
        self.has_shapes.then_some(&self.shaped)
    }

    /// Lists the faces of one transparency's cells within a box, and returns whether there are any.
    /// A face is hidden by an opaque cell, or by one of its own type.
    #[inline(always)]
    pub fn list<S: Simd>(
        &mut self,
        simd: S,
        types: &PaddedTypes,
        kind: Transparency,
        own: CellBox,
    ) -> bool {
        if !self.has_cells[kind as usize] {
            return false;
        }
        self.faces.as_flattened_mut().fill(0);
        let own_cells = &self.cells[kind as usize];
        let opaque = &self.cells[Transparency::Opaque as usize];
        let within = own.x_bits();
        let mut any = 0;
        for y in own.min.y as usize..own.max.y as usize {
            for z in own.min.z as usize..own.max.z as usize {
                let cells = (own_cells[y + 1][z + 1] >> 1) as u32 & within;
                if cells == 0 {
                    continue;
                }
                let row = load(simd, &types.ids[y + 1][z + 1], 1);
                let ahead = [(2, 1, 1), (0, 1, 1), (1, 2, 1), (1, 0, 1), (1, 1, 2), (1, 1, 0)];
                for (direction, (i, j, k)) in ahead.into_iter().enumerate() {
                    let same = row.simd_eq(load(simd, &types.ids[y + j][z + k], i)).to_bitmask();
                    let mut shown = cells & !(same | opaque[y + j][z + k] >> i) as u32;
                    any |= shown;
                    let faces = &mut self.faces[direction];
                    match direction / 2 {
                        1 => faces[y * SIDE + z] = shown,
                        2 => faces[z * SIDE + y] = shown,
                        _ => {
                            while shown != 0 {
                                faces[shown.trailing_zeros() as usize * SIDE + y] |= 1 << z;
                                shown &= shown - 1;
                            }
                        }
                    }
                }
            }
        }
        any != 0
    }
}

/// Moves a palette's cells from the y and z masks to `members`, and returns whether there are any. If
/// not, `members` may be stale.
#[inline(always)]
fn take_out<S: Simd>(
    simd: S,
    types: &PaddedTypes,
    palette: &Palette,
    masks: &mut Masks,
    members: &mut PaddedBits,
) -> bool {
    if palette.is_empty() {
        return false;
    }
    let [_, along_y, along_z] = &mut masks.axes;
    let mut any = 0;
    for (y, layer) in members.iter_mut().enumerate() {
        for (z, bits) in layer.iter_mut().enumerate() {
            let has_blocks = along_y.solid[y][z] != 0;
            let row = PaddedRow::load(simd, &types.ids[y][z]);
            *bits = if has_blocks { row.member_bits(palette) } else { 0 };
            if *bits != 0 {
                any |= *bits;
                along_y.solid[y][z] &= !*bits;
                along_z.solid[z][y] &= !*bits;
            }
        }
    }
    any != 0
}
