//! Meshing the blocks that are not cubes.
//!
//! The cube mesher leaves them out of its masks, and says where they are. Each is then given the
//! [`Template`] of its model, whose quads are ready for the engine. Drawing a block copies those that no
//! neighbour covers, and adds the cell's position, the type and ambient occlusion.

mod buffer;
mod template;

use std::ops::Range;

use glam::IVec3;
use quarry_voxel::{BlockTable, CellBox, Placed, SIDES, Transparency, TypeId};

use crate::blocky::{CoveredFaces, Masks, PaddedBits};
use crate::{PADDED, POSITION_STEPS, PaddedTypes};
pub use buffer::ShapeSurface;
use template::{Quad, Template, Templates};

/// The most quads that a chunk's shapes get. Past it, each detailed block is drawn as its bounding box.
pub const MAX_SHAPE_QUADS: usize = 1 << 20;
/// What a step towards each side adds to an index into the padded cells.
const STEPS: [isize; 6] = {
    let row = PADDED as isize;
    [1, -1, row * row, -row * row, row, -row]
};

/// A chunk with its halo, as the cube mesher has classified it.
#[derive(Clone, Copy)]
pub struct ShapeInput<'a> {
    pub cells: &'a PaddedTypes,
    pub table: &'a BlockTable,
    /// The cells to draw, relative to the chunk's corner.
    pub own: CellBox,
    /// The opaque cubes.
    pub masks: &'a Masks,
    pub shaped: &'a PaddedBits,
}

/// The working memory of the shape mesher.
pub struct ShapeMesher {
    templates: Templates,
    /// The number of each shaped cell's template, by padded index. Other entries are stale.
    numbers: Box<[u16]>,
    /// The shaped cells to draw, in padded coordinates.
    cells: Vec<[u8; 3]>,
}

impl Default for ShapeMesher {
    fn default() -> Self {
        Self {
            templates: Templates::default(),
            numbers: vec![0; PADDED.pow(3)].into(),
            cells: Vec::new(),
        }
    }
}

#[inline(always)]
fn padded_index([x, y, z]: [usize; 3]) -> usize {
    (y * PADDED + z) * PADDED + x
}

impl ShapeMesher {
    /// Adds the chunk's shapes to the surface of their transparency, and marks the faces of cubes that
    /// shapes cover.
    #[inline(always)]
    pub fn mesh(
        &mut self,
        input: ShapeInput,
        covered: &mut CoveredFaces,
        surfaces: &mut [ShapeSurface; 3],
    ) {
        let is_over_budget = self.find_templates(input, covered) > MAX_SHAPE_QUADS;
        let types = input.cells.as_flattened();
        for at in self.cells.iter().map(|cell| cell.map(usize::from)) {
            let index = padded_index(at);
            let type_id = types[index];
            let template = &self.templates[self.numbers[index]];
            let surface = &mut surfaces[input.table.transparency(type_id) as usize];
            let mut block = Block::new(at, type_id, input.masks, surface);
            match is_over_budget.then(|| template.proxy()).flatten() {
                Some(quads) => block.draw(quads),
                None => self.draw_uncovered(input, template, &mut block),
            }
        }
        surfaces.iter_mut().for_each(ShapeSurface::finish);
    }

    /// Gives each shaped cell its template, and lists those to draw. Returns the most quads that they can take.
    #[inline(always)]
    fn find_templates(&mut self, input: ShapeInput, covered: &mut CoveredFaces) -> usize {
        let ShapeInput { cells, table, own, shaped, .. } = input;
        self.templates.trim();
        self.cells.clear();
        covered.clear();
        let mut quads = 0;
        for (row, mut bits) in shaped.as_flattened().iter().copied().enumerate() {
            while bits != 0 {
                let at = [bits.trailing_zeros() as usize, row / PADDED, row % PADDED];
                bits &= bits - 1;
                let index = padded_index(at);
                let cell = IVec3::from(at.map(|it| it as i32 - 1));
                let block = cells.placed_at(index);
                // The side that a halo cell turns to the chunk does not depend on what lies beyond.
                let neighbor = |step| cells.placed(cell + step).unwrap_or(Placed::default());
                let model = table.model(block, neighbor).expect("a shaped type has a model");
                self.numbers[index] = self.templates.number_of(model);
                let template = &self.templates[self.numbers[index]];
                if own.contains(cell) {
                    self.cells.push(at.map(|it| it as u8));
                    quads += template.quads.len();
                }
                if table.transparency(block.type_id) == Transparency::Opaque {
                    each_bit(template.full_sides, |side| covered.add(cell + SIDES[side], side ^ 1));
                }
            }
        }
        quads
    }

    /// Draws the faces of a block that neither an opaque cube nor another shape covers.
    #[inline(always)]
    fn draw_uncovered(&self, input: ShapeInput, template: &Template, block: &mut Block) {
        let surface = &template.model.drawn;
        let beside_cube = sides_in(&input.masks.axes[1].solid, block.at);
        let beside_shape = sides_in(input.shaped, block.at);
        let quads = |faces: Range<usize>| &template.quads[faces];
        block.draw(quads(surface.inner()));
        each_bit(template.used_sides & !beside_cube, |side| {
            let other = padded_index(block.at).wrapping_add_signed(STEPS[side]);
            let may_cover = beside_shape >> side & 1 == 1
                && input.table.occludes(input.cells.as_flattened()[other], block.type_id);
            if !may_cover {
                return block.draw(quads(surface.on_side(side)));
            }
            let cover = self.templates[self.numbers[other]].model.drawn.outline(side ^ 1);
            let outline = surface.outline(side);
            if !cover.covers_all(outline) {
                for (number, face) in surface.on_side(side).enumerate() {
                    if !cover.covers(outline, number) {
                        block.draw(quads(face..face + 1));
                    }
                }
            }
        });
    }
}

#[inline(always)]
fn each_bit(mut bits: u8, mut visit: impl FnMut(usize)) {
    while bits != 0 {
        visit(bits.trailing_zeros() as usize);
        bits &= bits - 1;
    }
}

/// Returns a bit for each side of a cell of the chunk whose neighbour is in a set.
#[inline(always)]
fn sides_in(set: &PaddedBits, [x, y, z]: [usize; 3]) -> u8 {
    let row = set[y][z];
    let rows = [row >> 1, row << 1, set[y + 1][z], set[y - 1][z], set[y][z + 1], set[y][z - 1]];
    (0..6).fold(0, |sides, side| sides | (rows[side] >> x & 1) << side) as u8
}

/// One block that is being drawn.
struct Block<'a> {
    /// The cell, in padded coordinates.
    at: [usize; 3],
    type_id: TypeId,
    /// The position of the cell's corner, packed as a vertex's is.
    corner: u64,
    masks: &'a Masks,
    surface: &'a mut ShapeSurface,
}

impl<'a> Block<'a> {
    #[inline(always)]
    fn new(
        at: [usize; 3],
        type_id: TypeId,
        masks: &'a Masks,
        surface: &'a mut ShapeSurface,
    ) -> Self {
        let [x, y, z] = at.map(|padded| padded as u64 - 1);
        let corner = (x | y << 16 | z << 32) * u64::from(POSITION_STEPS);
        Self { at, type_id, corner, masks, surface }
    }

    #[inline(always)]
    fn draw(&mut self, quads: &[Quad]) {
        for quad in quads {
            let shade = quad.occlusion.shade(self.masks, self.at);
            let attributes = std::array::from_fn(|vertex| {
                (quad.attributes[vertex] | u64::from(self.type_id)) - (shade[vertex] << 16)
            });
            let positions = quad.positions.map(|position| position + self.corner);
            self.surface.push(positions, quad.frame_axes, attributes);
        }
    }
}
