//! The solver's state for each cell that a search has come near.

use std::sync::Arc;

use glam::IVec3;
use rustc_hash::FxHashMap;

use super::rules::{GROUNDED, Member, Reach};
use crate::{BlockTable, CellBox, Chunk, chunk_of};

/// A function that returns the chunk at a coordinate, or `None` if that may not be read.
pub type Fetch<'a> = &'a mut dyn FnMut(IVec3) -> Option<Chunk>;

/// The solver's state for one cell.
#[derive(Clone, Copy, Default)]
pub struct Node {
    pub member: Member,
    /// The highest reach that has been found for the cell so far.
    pub reach: Reach,
    /// The highest reach that the cell can have had through a cell that changed.
    pub suspect_reach: Reach,
    /// Every path that could give the cell this reach or more has been searched, or is being.
    pub searched: i16,
    pub flags: u8,
}

/// Flag: the node's member has been read from its chunk.
const READ: u8 = 1;
/// Flag: the cell has taken its neighbours' offers, and gets any better ones.
pub const JOINED: u8 = 2;
/// Flag: the cell is in a piece.
pub const IN_PIECE: u8 = 4;
/// Flag: the cell's piece is too large to fall.
pub const TOO_LARGE: u8 = 8;

/// A sparse grid of nodes, allocated in blocks of 8^3.
pub struct Grid {
    table: Arc<BlockTable>,
    bounds: CellBox,
    /// Each block's nodes, and the index of its chunk in `chunks`.
    blocks: Vec<([Node; 512], usize)>,
    block_indices: FxHashMap<IVec3, usize>,
    /// A cache of the last blocks that were looked up, keyed by the lowest bit of each coordinate.
    recent: [(IVec3, usize); 8],
    /// The chunks that the blocks lie in. Chunks outside the world are not fetched.
    pub chunks: Vec<(IVec3, Option<Chunk>)>,
    chunk_indices: FxHashMap<IVec3, usize>,
}

impl Grid {
    pub fn new(table: Arc<BlockTable>, bounds: CellBox) -> Self {
        Self {
            table,
            bounds,
            blocks: Vec::new(),
            block_indices: FxHashMap::default(),
            recent: [(IVec3::MAX, 0); 8],
            chunks: Vec::new(),
            chunk_indices: FxHashMap::default(),
        }
    }

    #[inline(always)]
    pub fn node(&mut self, cell: IVec3, fetch: Fetch) -> &mut Node {
        let block = cell >> 3_i32;
        let within = cell & 7_i32;
        let slot = (block.x & 1 | (block.y & 1) << 1 | (block.z & 1) << 2) as usize;
        if self.recent[slot].0 != block {
            self.recent[slot] = (block, self.find(block, fetch));
        }
        let (nodes, chunk) = &mut self.blocks[self.recent[slot].1];
        let node = &mut nodes[(within.x | within.z << 3 | within.y << 6) as usize];
        if node.flags == 0 {
            *node = read(cell, self.chunks[*chunk].1.as_ref(), &self.table, self.bounds);
        }
        node
    }

    /// Returns the index of a block, which is allocated if it is new.
    fn find(&mut self, block: IVec3, fetch: Fetch) -> usize {
        *self.block_indices.entry(block).or_insert_with(|| {
            let at = chunk_of(block * 8);
            let chunk = *self.chunk_indices.entry(at).or_insert_with(|| {
                let cells =
                    if self.bounds.chunks().contains(at) { fetch(at) } else { Some(OUTSIDE) };
                self.chunks.push((at, cells));
                self.chunks.len() - 1
            });
            self.blocks.push(([Node::default(); 512], chunk));
            self.blocks.len() - 1
        })
    }
}

const OUTSIDE: Chunk = Chunk::filled(crate::Cell::EMPTY);

/// Returns a cell's first state. The world's lowest layer is anchored whatever it is.
/// So is a chunk that may not be read, which ends the search.
#[inline(never)]
fn read(cell: IVec3, chunk: Option<&Chunk>, table: &BlockTable, bounds: CellBox) -> Node {
    let member = match chunk {
        _ if !bounds.contains(cell) => Member::default(),
        Some(chunk) if cell.y > bounds.min.y => Member::of(chunk.get(cell), table),
        _ => Member::ANCHOR,
    };
    Node {
        member,
        reach: if member.is_anchored { GROUNDED } else { 0 },
        suspect_reach: 0,
        searched: i16::MAX,
        flags: READ,
    }
}
