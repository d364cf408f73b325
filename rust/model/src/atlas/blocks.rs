//! The bytes of the atlas: blocks of one size, as the rows of a texture's layers.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

/// A block is a row of 128 pixels of four bytes.
pub const BLOCK_BYTES: usize = 512;
/// The most that a texture holds: 1 GB.
pub const MAX_BLOCKS: usize = 1 << 21;

const MAX_LAYERS: usize = 1024;
/// The fewest blocks in a layer. A layer is the unit of upload, so layers are kept small.
const MIN_ROWS: usize = 32;

pub type Block = [u8; BLOCK_BYTES];

/// The shape of the texture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    /// Blocks in a layer: a power of two.
    pub rows: usize,
    /// The number of layers.
    pub layers: usize,
}

#[derive(Default)]
pub struct Blocks {
    blocks: Vec<Block>,
    /// The free blocks. The lowest are reused first, so that an edit's blocks lie in few layers.
    free: BinaryHeap<Reverse<u32>>,
    layout: Layout,
    changed: BTreeSet<usize>,
}

impl Blocks {
    pub fn add(&mut self, block: &Block) -> u32 {
        let Some(Reverse(number)) = self.free.pop() else {
            self.blocks.push(*block);
            self.mark(self.blocks.len() - 1);
            return self.blocks.len() as u32 - 1;
        };
        self.set(number, block);
        number
    }

    pub fn set(&mut self, number: u32, block: &Block) {
        self.blocks[number as usize] = *block;
        self.mark(number as usize);
    }

    fn mark(&mut self, number: usize) {
        if number < self.layout.rows * self.layout.layers {
            self.changed.insert(number / self.layout.rows);
        }
    }

    pub fn remove(&mut self, number: u32) {
        self.free.push(Reverse(number));
    }

    pub fn used(&self) -> usize {
        self.blocks.len() - self.free.len()
    }

    /// Returns the layout, and the layers that have changed since the last call. After a layout
    /// change, that is every layer.
    pub fn take_changes(&mut self) -> (Layout, Vec<usize>) {
        let needed = self.blocks.len().min(MAX_BLOCKS);
        if needed > self.layout.rows * self.layout.layers {
            let room = (needed + needed / 2 + 1024).min(MAX_BLOCKS);
            let rows = room.div_ceil(MAX_LAYERS).next_power_of_two().max(MIN_ROWS);
            self.layout = Layout { rows, layers: room.div_ceil(rows) };
            self.changed = (0..self.layout.layers).collect();
        }
        (self.layout, std::mem::take(&mut self.changed).into_iter().collect())
    }

    /// Returns the bytes in use at the start of a layer. Nothing refers to the rest.
    pub fn layer(&self, layer: usize) -> &[u8] {
        self.blocks.chunks(self.layout.rows).nth(layer).unwrap_or_default().as_flattened()
    }
}
