//! What a search knows of each cell that it has come near.

use std::sync::Arc;

use glam::IVec3;
use rustc_hash::FxHashMap;

use super::rules::{GROUNDED, Member, Reach};
use crate::{BlockTable, CellBox, Chunk, chunk_of};

/// Gives a chunk, if it may be read.
pub type Fetch<'a> = &'a mut dyn FnMut(IVec3) -> Option<Chunk>;

#[derive(Clone, Copy, Default)]
pub struct Node {
    pub member: Member,
    /// The most that has been found for it so far.
    pub reach: Reach,
    /// The most that it can have had through a cell that changed.
    pub hope: Reach,
    /// Every way that could give it this reach or more has been searched, or is being.
    pub searched: i16,
    pub marks: u8,
}

/// Its member has been read.
const READ: u8 = 1;
/// It has taken its neighbours' offers, and gets any better ones.
pub const JOINED: u8 = 2;
/// It is in a piece.
pub const TAKEN: u8 = 4;
/// That is too large to fall.
pub const STANDS: u8 = 8;

/// In blocks of 8^3.
pub struct Grid {
    table: Arc<BlockTable>,
    bounds: CellBox,
    blocks: Vec<([Node; 512], usize)>,
    numbers: FxHashMap<IVec3, usize>,
    /// The last blocks that were looked up, by their lowest bits.
    recent: [(IVec3, usize); 8],
    /// A block has the number of its own. Those outside the world are not read.
    pub chunks: Vec<(IVec3, Option<Chunk>)>,
    chunk_numbers: FxHashMap<IVec3, usize>,
}

impl Grid {
    pub fn new(table: Arc<BlockTable>, bounds: CellBox) -> Self {
        let (blocks, numbers, chunks, chunk_numbers) = Default::default();
        Self { table, bounds, blocks, numbers, recent: [(IVec3::MAX, 0); 8], chunks, chunk_numbers }
    }

    #[inline(always)]
    pub fn node(&mut self, cell: IVec3, fetch: Fetch) -> &mut Node {
        let (block, within) = (cell >> 3_i32, cell & 7_i32);
        let slot = (block.x & 1 | (block.y & 1) << 1 | (block.z & 1) << 2) as usize;
        if self.recent[slot].0 != block {
            self.recent[slot] = (block, self.find(block, fetch));
        }
        let (nodes, chunk) = &mut self.blocks[self.recent[slot].1];
        let node = &mut nodes[(within.x | within.z << 3 | within.y << 6) as usize];
        if node.marks == 0 {
            *node = read(cell, self.chunks[*chunk].1.as_ref(), &self.table, self.bounds);
        }
        node
    }

    fn find(&mut self, block: IVec3, fetch: Fetch) -> usize {
        *self.numbers.entry(block).or_insert_with(|| {
            let at = chunk_of(block * 8);
            let chunk = *self.chunk_numbers.entry(at).or_insert_with(|| {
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

/// The world's lowest layer is anchored whatever it is. So is a chunk that may not be read, which ends the search.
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
        hope: 0,
        searched: i16::MAX,
        marks: READ,
    }
}
