//! Whether flowing liquid beside a body of sources is in a basin, which that body then fills.
//!
//! A cell's *hollow* is all that liquid can reach from it by going sideways and down, short of any source. It is a
//! basin if it ends, and is smaller than the body. So a sea fills a canal, and a bucket fills no room.

use glam::IVec3;
use quarry_voxel::{Bits, BlockTable, CellBox, Chunk, SIDES, chunk_of};
use rustc_hash::FxHashMap;

use crate::side::{DOWN, LEVEL, UP};
use crate::{Cells, GridCell};

/// The fewest sources that fill a basin.
const MIN_BODY_CELLS: usize = 9;
/// A body counts as having at most this many cells, and so does any basin.
const MAX_BODY_CELLS: usize = 16_384;

/// Finds basins in one state of the cells, and remembers what each search has shown.
pub struct Basins<'a> {
    reader: Reader<'a>,
    /// The size of the body of each source that has been counted. Only one layer of a body is sure to share it.
    bodies: FxHashMap<IVec3, usize>,
    /// The size of each cell's hollow, as far as it has been counted.
    hollows: FxHashMap<IVec3, Size>,
}

/// Where searches for basins have been.
#[derive(Clone, Copy, Debug, Default)]
pub struct Searched {
    /// The box around the chunks that they asked for.
    pub chunks: CellBox,
    /// Whether any of those was not loaded.
    pub met_unloaded: bool,
}

#[derive(Clone, Copy)]
enum Size {
    Exactly(usize),
    AtLeast(usize),
}

impl<'a> Basins<'a> {
    pub fn new(cells: &'a dyn Cells) -> Self {
        let reader = Reader {
            cells,
            blocks: cells.blocks(),
            world: cells.bounds().editable(),
            last: None,
            searched: Searched::default(),
        };
        Self { reader, bodies: FxHashMap::default(), hollows: FxHashMap::default() }
    }

    /// Returns whether a cell of flowing liquid is in a basin of some body that it touches.
    pub fn fills(&mut self, cell: IVec3) -> bool {
        let Some(own) = self.reader.get(cell) else { return false };
        let mut body = 0;
        for side in LEVEL.into_iter().chain([UP]) {
            let next = cell + SIDES[side];
            let feeds = |it: GridCell| {
                own.opens_to(side, it)
                    && it.liquid().is_source()
                    && it.liquid().type_id() == own.liquid().type_id()
            };
            if self.reader.get(next).is_some_and(feeds) {
                body = body.max(self.body_size(next));
            }
        }
        body >= MIN_BODY_CELLS && self.is_hollow_smaller(cell, body)
    }

    /// Returns what all answers so far depend on.
    pub fn searched(&self) -> Searched {
        self.reader.searched
    }

    /// Counts the sources that are joined to one, at its height and below.
    fn body_size(&mut self, source: IVec3) -> usize {
        if let Some(&size) = self.bodies.get(&source) {
            return size;
        }
        let liquid = self.reader.get(source).map(GridCell::liquid);
        let search =
            self.reader.search(source, MAX_BODY_CELLS, false, |it| Some(it.liquid()) == liquid);
        let size = search.cells.len().min(MAX_BODY_CELLS);
        self.bodies.extend(search.first_layer().map(|cell| (cell, size)));
        size
    }

    fn is_hollow_smaller(&mut self, cell: IVec3, limit: usize) -> bool {
        match self.hollows.get(&cell) {
            Some(&Size::Exactly(size)) => return size < limit,
            Some(&Size::AtLeast(size)) if size >= limit => return false,
            _ => {}
        }
        let search = self.reader.search(cell, limit, true, |it| !it.liquid().is_source());
        let size = match search.cells.len() {
            _ if search.leaks => Size::AtLeast(usize::MAX),
            size if size >= limit => Size::AtLeast(size),
            size => Size::Exactly(size),
        };
        self.hollows.extend(search.first_layer().map(|cell| (cell, size)));
        matches!(size, Size::Exactly(_))
    }
}

/// The cells that a search has found, from its first.
struct Search {
    cells: Vec<IVec3>,
    /// Whether it came to the world's open bottom, or to a chunk that is not loaded.
    leaks: bool,
}

impl Search {
    /// Returns the cells from which the search would have found the same.
    fn first_layer(&self) -> impl Iterator<Item = IVec3> {
        self.cells.iter().copied().filter(|cell| cell.y == self.cells[0].y)
    }
}

/// Reads cells that mostly lie in the same chunk as the last.
struct Reader<'a> {
    cells: &'a dyn Cells,
    blocks: &'a BlockTable,
    world: CellBox,
    last: Option<(IVec3, &'a Chunk)>,
    searched: Searched,
}

impl Reader<'_> {
    /// Returns a cell, unless it is not loaded, or is open and under the world.
    #[inline]
    fn get(&mut self, cell: IVec3) -> Option<GridCell> {
        if !self.world.contains(cell.with_y(self.world.min.y)) || cell.y >= self.world.max.y {
            return Some(GridCell::WALL);
        }
        let at = chunk_of(cell);
        if self.last.is_none_or(|(last, _)| last != at) {
            let chunk = self.cells.chunk(at);
            self.searched.chunks = self.searched.chunks.union(CellBox::sized(at, IVec3::ONE));
            self.searched.met_unloaded |= chunk.is_none();
            self.last = Some((at, chunk?));
        }
        let found = GridCell::of(self.last?.1, cell, self.blocks);
        (cell.y >= self.world.min.y || !found.is_open()).then_some(found)
    }

    /// Goes sideways and down through the cells that pass a test, until it has found `limit` of them.
    fn search(
        &mut self,
        first: IVec3,
        limit: usize,
        stops_at_leak: bool,
        is_part: impl Fn(GridCell) -> bool,
    ) -> Search {
        let mut search = Search { cells: vec![first], leaks: false };
        let mut seen = FxHashMap::<IVec3, Bits>::default();
        seen.entry(chunk_of(first)).or_default().insert(first);
        let mut next = 0;
        while search.cells.len() < limit
            && !(search.leaks && stops_at_leak)
            && let Some(&cell) = search.cells.get(next)
        {
            next += 1;
            let own = self.get(cell).unwrap_or_default();
            for side in LEVEL.into_iter().chain([DOWN]) {
                let beyond = cell + SIDES[side];
                match self.get(beyond) {
                    Some(found) if own.opens_to(side, found) && is_part(found) => {
                        let seen = seen.entry(chunk_of(beyond)).or_default();
                        search.cells.extend((!seen.contains(beyond)).then_some(beyond));
                        seen.insert(beyond);
                    }
                    found => search.leaks |= found.is_none(),
                }
            }
        }
        search
    }
}
