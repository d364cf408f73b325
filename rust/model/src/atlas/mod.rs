//! Every model that is drawn, in one texture. Nodes that models share in memory are stored once.
//!
//! `model.gdshaderinc` reads the texture. Each block is one of these, in pixels of four bytes:
//!
//! - A *brick*: its 512 indices.
//! - A *branch*: two pixels for each child. The first is the child's block, in three bytes, and its
//!   flags. A brick that is all one index has that index in place of a block. The second has a byte
//!   for each axis of a brick, with the first of its opaque cells in the low half, and one past the
//!   last in the high half.
//! - A quarter of a *palette*: two pixels for each entry. They are its colour and kind, and then
//!   its strength in 512ths, in two bytes, and its roughness.
//! - A volume's *header*: its root's block and level, the three sides of its size, and the four
//!   blocks of its palette.

mod blocks;

use glam::IVec3;
use quarry_voxel::CellBox;
use rustc_hash::FxHashMap;

use crate::cells::node::{BRICK, Brick, Node, brick_bits, child_corner};
use crate::error::Result;
use crate::{Cells, Entry, Indices, Limit, Palette};
pub use blocks::{BLOCK_BYTES, Layout};
use blocks::{Block, Blocks, MAX_BLOCKS};

const HAS_OPAQUE: u8 = 1;
const HAS_GLASS: u8 = 2;
const IS_FULL: u8 = 4;

const MEGABYTES: Limit = Limit {
    max: ((MAX_BLOCKS * BLOCK_BYTES) >> 20) as u64,
    what: "MB for all models that are drawn",
};

/// The boxes around the cells that each pass draws.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Contents {
    /// The box around the opaque cells.
    pub opaque: CellBox,
    /// The box around the glass cells.
    pub glass: CellBox,
}

/// A branch's reference to a child.
#[derive(Clone, Copy, Default)]
struct Link {
    block: u32,
    is_full: bool,
    contents: Contents,
}

/// A reference-counted item in the atlas. Holding the item stops its address from being reused, and
/// makes any edit to it a copy.
struct Counted<T, P> {
    _held: T,
    location: P,
    references: usize,
}

/// One volume's slot in the atlas. Return it with [`Atlas::release`].
pub struct AtlasSlot {
    header: u32,
    shown: Option<(Cells, Palette)>,
}

impl AtlasSlot {
    /// Returns the block that the shader starts from.
    pub fn header(&self) -> u32 {
        self.header
    }
}

/// The texture's blocks, with a reference count for each node and palette in them.
#[derive(Default)]
pub struct Atlas {
    blocks: Blocks,
    /// The stored nodes, by address and by the palette indices that were opaque.
    nodes: FxHashMap<(usize, Indices), Counted<Node, Link>>,
    palettes: FxHashMap<usize, Counted<Palette, [u32; 4]>>,
}

impl Atlas {
    /// Allocates an empty slot.
    pub fn allocate(&mut self) -> AtlasSlot {
        AtlasSlot { header: self.blocks.add(&[0; BLOCK_BYTES]), shown: None }
    }

    /// Puts cells in a slot, adding only the blocks that the atlas lacks. If they do not fit, the
    /// slot is left empty.
    pub fn show(
        &mut self,
        slot: &mut AtlasSlot,
        cells: &Cells,
        palette: &Palette,
    ) -> Result<Contents> {
        let root = self.add(cells.root(), cells.level(), &palette.opaque());
        let quarters = self.add_palette(palette);
        let fits = MEGABYTES.check((self.blocks.used() * BLOCK_BYTES).div_ceil(1 << 20));
        self.clear(slot);
        slot.shown = Some((cells.clone(), palette.clone()));
        fits.inspect_err(|_| self.clear(slot))?;

        // An empty model has no root, and level 0 says so.
        let level = if cells.root().is_empty() { 0 } else { cells.level() };
        let pixels =
            [root.block | level << 24].into_iter().chain(cells.size().as_uvec3().to_array());
        self.blocks.set(slot.header, &block_of(pixels.chain(quarters).map(u32::to_le_bytes)));
        Ok(root.contents)
    }

    /// Frees a slot.
    pub fn release(&mut self, mut slot: AtlasSlot) {
        self.clear(&mut slot);
        self.blocks.remove(slot.header);
    }

    /// Returns how many blocks are in use.
    pub fn used(&self) -> usize {
        self.blocks.used()
    }

    /// Returns the texture's layout, and the layers that have changed since the last call. After a
    /// layout change, that is every layer.
    pub fn take_changes(&mut self) -> (Layout, Vec<usize>) {
        self.blocks.take_changes()
    }

    /// Returns the bytes in use at the start of a layer. Nothing refers to the rest.
    pub fn layer(&self, layer: usize) -> &[u8] {
        self.blocks.layer(layer)
    }

    fn clear(&mut self, slot: &mut AtlasSlot) {
        let Some((cells, palette)) = slot.shown.take() else { return };
        self.remove(cells.root(), &palette.opaque());
        let left = decrement(&mut self.palettes, palette.address());
        left.into_iter().flatten().for_each(|block| self.blocks.remove(block));
    }

    fn add(&mut self, node: &Node, level: u32, opaque: &Indices) -> Link {
        let key = (node.address().unwrap_or(0), *opaque);
        if let Some(shared) = node.address().and_then(|_| self.nodes.get_mut(&key)) {
            shared.references += 1;
            return shared.location;
        }
        let (block, contents) = match node {
            Node::Empty => return Link::default(),
            Node::Full(index) => return Link::full(*index, opaque),
            Node::Brick(brick) => (self.blocks.add(brick), Contents::of(brick, opaque)),
            Node::Branch(children) => {
                let links = children.each_ref().map(|child| self.add(child, level - 1, opaque));
                let each = links.iter().enumerate();
                let contents = each.fold(Contents::default(), |all, (at, link)| {
                    all.with(link.contents, child_corner(at, level))
                });
                (self.blocks.add(&block_of(links.iter().flat_map(Link::pixels))), contents)
            }
        };
        let location = Link { block, is_full: false, contents };
        self.nodes.insert(key, Counted { _held: node.clone(), location, references: 1 });
        location
    }

    fn remove(&mut self, node: &Node, opaque: &Indices) {
        if let Some(link) = node.address().and_then(|at| decrement(&mut self.nodes, (at, *opaque)))
        {
            self.blocks.remove(link.block);
            if let Node::Branch(children) = node {
                children.iter().for_each(|child| self.remove(child, opaque));
            }
        }
    }

    fn add_palette(&mut self, palette: &Palette) -> [u32; 4] {
        let shared = self.palettes.entry(palette.address()).or_insert_with(|| {
            let quarter = |at: usize| palette.entries()[64 * at..][..64].iter().flat_map(pixels_of);
            let location = std::array::from_fn(|at| self.blocks.add(&block_of(quarter(at))));
            Counted { _held: palette.clone(), location, references: 0 }
        });
        shared.references += 1;
        shared.location
    }
}

/// Decrements a reference count. If it reaches zero, returns the item's location, which is then
/// free.
fn decrement<K: Eq + std::hash::Hash, T, P>(
    all: &mut FxHashMap<K, Counted<T, P>>,
    key: K,
) -> Option<P> {
    let shared = all.get_mut(&key).expect("a slot holds what it shows");
    shared.references -= 1;
    (shared.references == 0).then(|| all.remove(&key)).flatten().map(|shared| shared.location)
}

fn block_of(pixels: impl Iterator<Item = [u8; 4]>) -> Block {
    let mut block = [0; BLOCK_BYTES];
    block.as_chunks_mut().0.iter_mut().zip(pixels).for_each(|(location, pixel)| *location = pixel);
    block
}

fn pixels_of(entry: &Entry) -> [[u8; 4]; 2] {
    let [r, g, b] = entry.color;
    let [low, high] = ((entry.strength * 512.0).round() as u16).to_le_bytes();
    [[r, g, b, entry.kind as u8], [low, high, (entry.roughness * 255.0).round() as u8, 0]]
}

impl Link {
    fn full(index: u8, opaque: &Indices) -> Self {
        let all = CellBox::sized(IVec3::ZERO, IVec3::splat(BRICK));
        let none = CellBox::EMPTY;
        let (opaque, glass) = if opaque.contains(index) { (all, none) } else { (none, all) };
        Self { block: index.into(), is_full: true, contents: Contents { opaque, glass } }
    }

    fn pixels(&self) -> [[u8; 4]; 2] {
        let Contents { opaque, glass } = self.contents;
        let flags = (u8::from(!opaque.is_empty()) * HAS_OPAQUE)
            | (u8::from(!glass.is_empty()) * HAS_GLASS)
            | (u8::from(self.is_full) * IS_FULL);
        let ends = (opaque.min + 16 * opaque.max).as_u8vec3().extend(0);
        [(self.block | u32::from(flags) << 24).to_le_bytes(), ends.into()]
    }
}

impl Contents {
    fn of(brick: &Brick, opaque: &Indices) -> Self {
        let solid = brick_bits(brick, &Indices::SOLID);
        let opaque = brick_bits(brick, opaque);
        let glass = std::array::from_fn(|y| solid[y] & !opaque[y]);
        Self { opaque: box_around(opaque), glass: box_around(glass) }
    }

    /// Returns the union of these boxes and `other`, whose boxes are relative to `corner`.
    fn with(self, other: Self, corner: IVec3) -> Self {
        let moved = |cells: CellBox| CellBox { min: cells.min + corner, max: cells.max + corner };
        Self {
            opaque: self.opaque.union(moved(other.opaque)),
            glass: self.glass.union(moved(other.glass)),
        }
    }
}

fn box_around(layers: [u64; 8]) -> CellBox {
    let rows = layers.iter().fold(0, |all, layer| all | layer).to_le_bytes();
    let marks =
        |is_set: [bool; 8]| is_set.iter().rev().fold(0, |bits, &it| bits << 1 | u8::from(it));
    let x = rows.iter().fold(0, |all, row| all | row);
    let axes = [x, marks(layers.map(|it| it != 0)), marks(rows.map(|it| it != 0))];
    let min = IVec3::from(axes.map(|bits| bits.trailing_zeros() as i32));
    let max = IVec3::from(axes.map(|bits| BRICK - bits.leading_zeros() as i32));
    if x == 0 { CellBox::EMPTY } else { CellBox { min, max } }
}
