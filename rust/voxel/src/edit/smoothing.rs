//! The smoothing brush, which alone reads the cells around the one that it changes.

use glam::IVec3;
use rustc_hash::FxHashMap;

use super::{ChunkAccess, EditContext};
use crate::{AIR, Brush, Cell, CellBox, Chunk, Form, SOLID, chunk_of};

/// The chunks around a brush as they were before it, so that no result depends on the order of cells.
pub struct Smoothing<'a> {
    before: FxHashMap<IVec3, Chunk>,
    context: EditContext<'a>,
}

impl<'a> Smoothing<'a> {
    pub fn new(chunks: &mut impl ChunkAccess, cells: CellBox, context: EditContext<'a>) -> Self {
        let read = cells.intersection(context.world).grown(1).chunks();
        Self { before: read.iter().map(|at| (at, chunks.read(at).clone())).collect(), context }
    }

    /// Returns a cell unless it is a cube. Beyond the world's sides the outermost cells repeat.
    fn ground(&self, at: IVec3) -> Option<Cell> {
        let world = self.context.world;
        let at = at.clamp(world.min, world.max - 1).with_y(at.y);
        let cell = self.before[&chunk_of(at)].get(at);
        (self.context.blocks.form(cell.type_id()) == Form::Ground).then_some(cell)
    }

    /// Returns what a cell in the brush becomes. Cubes stay as they are, and the ground ignores them.
    pub fn apply(&self, brush: &Brush, at: IVec3, old: Cell) -> Cell {
        if self.context.blocks.form(old.type_id()) != Form::Ground {
            return old;
        }
        let density = brush.smooth(|offset| self.ground(at + offset).unwrap_or(old).density());
        if density < SOLID || old.is_solid() {
            return Cell::new(density, old.type_id());
        }
        // New ground takes after its fullest neighbour, but bedrock does not spread.
        let bedrock = self.context.blocks.bedrock();
        let around =
            CellBox::sized(at, IVec3::ONE).grown(1).iter().filter_map(|it| self.ground(it));
        let donors = around.filter(|it| it.is_solid() && Some(it.type_id()) != bedrock);
        Cell::new(density, donors.max_by_key(|it| it.density()).map_or(AIR, Cell::type_id))
    }
}
