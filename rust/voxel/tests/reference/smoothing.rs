//! The reference's smoothing, which visits every cell of the brush.

use glam::IVec3;
use quarry_voxel::{AIR, CHUNK, Cell, CellBox, Chunk, ChunkAccess, EditContext, Form, SOLID};
use quarry_voxel::{chunk_of, index_in, place_in_chunk};
use rustc_hash::FxHashMap;

use super::brush::Brush;

/// The chunks around a brush as they were before it, so that no result depends on the order of cells.
pub struct Smoothing<'a> {
    before: FxHashMap<IVec3, Chunk>,
    context: EditContext<'a>,
    /// The brush's cells in the world.
    cells: CellBox,
    /// The brush's cells in the current chunk, with a halo of one.
    window: CellBox,
    /// The cells of the window, with `None` for cubes.
    field: Vec<Option<Cell>>,
    gathered: Option<IVec3>,
}

impl<'a> Smoothing<'a> {
    pub fn new(chunks: &mut impl ChunkAccess, cells: CellBox, context: EditContext<'a>) -> Self {
        let cells = cells.intersection(context.world);
        let before =
            cells.grown(1).chunks().iter().map(|at| (at, chunks.read(at).clone())).collect();
        Self { before, context, cells, window: CellBox::EMPTY, field: Vec::new(), gathered: None }
    }

    /// Copies a chunk's window to the field. Beyond the world's sides the outermost cells repeat.
    fn gather(&mut self, chunk: IVec3) {
        let EditContext { world, blocks, .. } = self.context;
        self.window = self.cells.intersection(CellBox::of_chunk(chunk)).grown(1);
        self.field.clear();
        for start in self.window.rows() {
            let clamp = |x| start.with_x(x).clamp(world.min, world.max - 1).with_y(start.y);
            let middle = clamp(start.x + 1);
            let row = self.before[&chunk_of(middle)].row(place_in_chunk(middle).0);
            let end = |x| self.before[&chunk_of(clamp(x))].get(clamp(x));
            let last = self.window.max.x - 1;
            let inner = (middle.x..last).map(|x| row[(x & (CHUNK - 1)) as usize]);
            let cells = [end(start.x)].into_iter().chain(inner).chain([end(last)]);
            self.field
                .extend(cells.map(|it| (blocks.form(it.type_id()) == Form::Ground).then_some(it)));
        }
    }

    /// Returns what a cell in the brush becomes. Cubes stay as they are, and the ground ignores them.
    pub fn apply(&mut self, brush: &Brush, at: IVec3, old: Cell) -> Cell {
        if self.context.blocks.form(old.type_id()) != Form::Ground {
            return old;
        }
        if self.gathered.replace(chunk_of(at)) != Some(chunk_of(at)) {
            self.gather(chunk_of(at));
        }
        let ground = |at| self.field[index_in(self.window.min, self.window.size(), at)];
        let density = brush.smooth(|offset| ground(at + offset).unwrap_or(old).density());
        if density < SOLID || old.is_solid() {
            return Cell::new(density, old.type_id());
        }
        // New ground takes after its fullest neighbour, but bedrock does not spread.
        let bedrock = self.context.blocks.bedrock();
        let around = CellBox::sized(at, IVec3::ONE).grown(1).iter().filter_map(ground);
        let donors = around.filter(|it| it.is_solid() && Some(it.type_id()) != bedrock);
        Cell::new(density, donors.max_by_key(|it| it.density()).map_or(AIR, Cell::type_id))
    }
}
