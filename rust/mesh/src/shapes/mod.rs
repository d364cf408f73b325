//! Meshing the blocks that are not cubes.
//!
//! The cube mesher leaves them out of its masks, and says where they are. There are then three steps.
//! Which faces show is too irregular to predict, so the last two have no branch for each quad.
//!
//! 1. [`lookup`] gives each block the [`template`] of its model, whose quads are ready for the engine.
//! 2. The quads that no neighbour covers are listed.
//! 3. [`buffer`] copies each, and adds the cell's position, the type and ambient occlusion.

mod buffer;
mod lookup;
mod quad;
mod template;

use fearless_simd::Simd;
use glam::IVec3;
use quarry_voxel::{BlockTable, CellBox, SIDES, Transparency};

use crate::blocky::{CoveredFaces, Masks, PaddedBits};
use crate::{PADDED, PaddedTypes};
pub use buffer::ShapeSurface;
use buffer::{Block, DrawList};
use lookup::TemplateLookup;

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
    lookup: TemplateLookup,
    /// The number of each shaped cell's template, by padded index. Other entries are stale.
    numbers: Box<[u16]>,
    /// The shaped cells to draw.
    blocks: Vec<Block>,
    /// For each transparency, the quads to draw.
    lists: [DrawList; 3],
}

impl Default for ShapeMesher {
    fn default() -> Self {
        Self {
            lookup: TemplateLookup::default(),
            numbers: vec![0; PADDED.pow(3)].into(),
            blocks: Vec::new(),
            lists: Default::default(),
        }
    }
}

#[inline(always)]
fn padded_index([x, y, z]: [usize; 3]) -> usize {
    (y * PADDED + z) * PADDED + x
}

impl ShapeMesher {
    /// Fills the surface of each transparency with the chunk's shapes, and marks the faces of cubes that
    /// shapes cover.
    #[inline(always)]
    pub fn mesh<S: Simd>(
        &mut self,
        simd: S,
        input: ShapeInput,
        covered: &mut CoveredFaces,
        surfaces: &mut [ShapeSurface; 3],
    ) {
        let is_over_budget = self.find_templates(input, covered) > MAX_SHAPE_QUADS;
        self.lists.iter_mut().for_each(DrawList::clear);
        for number in 0..self.blocks.len() {
            self.list_uncovered(input, self.blocks[number], is_over_budget);
        }
        for (surface, list) in surfaces.iter_mut().zip(&self.lists) {
            surface.fill(simd, list, &self.lookup.templates.quads, input.masks);
        }
    }

    /// Gives each shaped cell its template, and lists those to draw. Returns the most quads that they can take.
    #[inline(always)]
    fn find_templates(&mut self, input: ShapeInput, covered: &mut CoveredFaces) -> usize {
        let ShapeInput { cells, table, own, shaped, .. } = input;
        self.lookup.prepare(table);
        self.blocks.clear();
        covered.clear();
        let mut quads = 0;
        for (row, mut bits) in shaped.as_flattened().iter().copied().enumerate() {
            while bits != 0 {
                let at = [bits.trailing_zeros() as usize, row / PADDED, row % PADDED];
                bits &= bits - 1;
                let index = padded_index(at);
                let cell = IVec3::from(at.map(|it| it as i32 - 1));
                let block = cells.placed_at(index);
                self.numbers[index] = self.lookup.number(cells, table, cell, block);
                let template = &self.lookup.templates[self.numbers[index]];
                if own.contains(cell) {
                    self.blocks
                        .push(Block { cell: cell.as_u8vec3().into(), type_id: block.type_id });
                    quads += template.quads.len();
                }
                if table.transparency(block.type_id) == Transparency::Opaque {
                    each_bit(template.full_sides, |side| covered.add(cell + SIDES[side], side ^ 1));
                }
            }
        }
        quads
    }

    /// Lists the quads of a block that neither an opaque cube nor another shape covers.
    #[inline(always)]
    fn list_uncovered(&mut self, input: ShapeInput, block: Block, is_over_budget: bool) {
        let Block { cell, type_id } = block;
        let templates = &self.lookup.templates;
        let at = cell.map(|it| usize::from(it) + 1);
        let index = padded_index(at);
        let template = &templates[self.numbers[index]];
        let list = &mut self.lists[input.table.transparency(type_id) as usize];
        if is_over_budget && let Some(proxy) = &template.proxy {
            return list.add(block, proxy.clone(), |_| true);
        }
        // For each side, the tiles of the block's outline that are hidden. Nothing inside it is.
        let beside_cube = sides_in(&input.masks.axes[1].solid, at);
        let mut hidden: [u64; 8] =
            std::array::from_fn(|side| u64::from(beside_cube >> side & 1).wrapping_neg());
        let surface = &template.model.drawn;
        let other_at = |side: usize| index.wrapping_add_signed(STEPS[side]);
        let cover = |side| templates[self.numbers[other_at(side)]].model.drawn.outline(side ^ 1);
        let mut to_clip = 0;
        each_bit(template.used_sides & sides_in(input.shaped, at), |side| {
            let occludes =
                input.table.occludes(input.cells.as_flattened()[other_at(side)], type_id);
            let (cover, own) = (cover(side), surface.outline(side));
            hidden[side] = cover.covered_tiles(own) * u64::from(occludes);
            to_clip |= u8::from(occludes & cover.needs_clipping(own)) << side;
        });
        let footprints = &templates.footprints;
        let is_bare = |quad: usize| {
            footprints[quad].tiles & !hidden[usize::from(footprints[quad].side) % 8] != 0
        };
        if to_clip == 0 {
            return list.add(block, template.quads.clone(), is_bare);
        }
        list.add(block, template.quads.clone(), |quad| {
            let side = usize::from(footprints[quad].side);
            let face = || quad - template.quads.start - surface.on_side(side).start;
            is_bare(quad)
                && (to_clip >> side & 1 == 0 || !cover(side).covers(surface.outline(side), face()))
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
