//! Every model that is drawn, in one texture. Whatever two models share in memory, they share in it.
//!
//! `model.gdshaderinc` reads it. Each block is one of these, in pixels of four bytes:
//!
//! - A *brick*: its 512 indices.
//! - A *branch*: two pixels for each child. The first is its block, in three bytes, and its flags. A brick
//!   that is all one index has that in place of a block. The second has a byte for each axis of a brick, with the
//!   first of its opaque cells in the low half, and one past the last in the high half.
//! - A quarter of a *palette*: two pixels for each entry. They are its colour and kind, and then its strength in
//!   512ths, in two bytes, and its roughness.
//! - A volume's *header*: its root's block and level, the three sides of its size, and the four blocks of its
//!   palette.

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
    most: ((MAX_BLOCKS * BLOCK_BYTES) >> 20) as u64,
    of: "MB for all models that are drawn",
};

/// The boxes around the cells that each pass draws.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Contents {
    /// Those that hide what is behind them.
    pub opaque: CellBox,
    /// The others.
    pub glass: CellBox,
}

/// What a branch knows of a child.
#[derive(Clone, Copy, Default)]
struct Link {
    block: u32,
    is_full: bool,
    contents: Contents,
}

/// Something in the atlas. Holding it keeps its address its own, and makes any change to it a copy.
struct Shared<T, P> {
    _held: T,
    place: P,
    users: usize,
}

/// One volume's place in the atlas. It goes back through [`Atlas::release`].
pub struct Lease {
    header: u32,
    shown: Option<(Cells, Palette)>,
}

impl Lease {
    /// The block that the shader starts from.
    pub fn header(&self) -> u32 {
        self.header
    }
}

/// The blocks, and who uses them.
#[derive(Default)]
pub struct Atlas {
    blocks: Blocks,
    /// By address, and by the indices that were opaque.
    nodes: FxHashMap<(usize, Indices), Shared<Node, Link>>,
    palettes: FxHashMap<usize, Shared<Palette, [u32; 4]>>,
}

impl Atlas {
    /// A place that shows nothing yet.
    pub fn lease(&mut self) -> Lease {
        Lease { header: self.blocks.add(&[0; BLOCK_BYTES]), shown: None }
    }

    /// Shows other cells there, and adds only the blocks that it lacks. If they do not fit, it shows nothing.
    pub fn show(
        &mut self,
        lease: &mut Lease,
        cells: &Cells,
        palette: &Palette,
    ) -> Result<Contents> {
        let root = self.add(cells.root(), cells.level(), &palette.opaque());
        let quarters = self.add_palette(palette);
        let fits = MEGABYTES.check((self.blocks.used() * BLOCK_BYTES).div_ceil(1 << 20));
        self.clear(lease);
        lease.shown = Some((cells.clone(), palette.clone()));
        fits.inspect_err(|_| self.clear(lease))?;

        // An empty model has no root, and level 0 says so.
        let level = if cells.root().is_empty() { 0 } else { cells.level() };
        let pixels =
            [root.block | level << 24].into_iter().chain(cells.size().as_uvec3().to_array());
        self.blocks.set(lease.header, &block_of(pixels.chain(quarters).map(u32::to_le_bytes)));
        Ok(root.contents)
    }

    /// Gives a place back.
    pub fn release(&mut self, mut lease: Lease) {
        self.clear(&mut lease);
        self.blocks.remove(lease.header);
    }

    /// How many blocks are in use.
    pub fn used(&self) -> usize {
        self.blocks.used()
    }

    /// The texture's layout, and its layers that have changed since the last call. In a new layout, that is all.
    pub fn take_changes(&mut self) -> (Layout, Vec<usize>) {
        self.blocks.take_changes()
    }

    /// The start of one layer of that layout. Nothing refers to the rest.
    pub fn layer(&self, layer: usize) -> &[u8] {
        self.blocks.layer(layer)
    }

    fn clear(&mut self, lease: &mut Lease) {
        let Some((cells, palette)) = lease.shown.take() else { return };
        self.remove(cells.root(), &palette.opaque());
        let left = leave(&mut self.palettes, palette.address());
        left.into_iter().flatten().for_each(|block| self.blocks.remove(block));
    }

    fn add(&mut self, node: &Node, level: u32, opaque: &Indices) -> Link {
        let key = (node.address().unwrap_or(0), *opaque);
        if let Some(shared) = node.address().and_then(|_| self.nodes.get_mut(&key)) {
            shared.users += 1;
            return shared.place;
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
        let place = Link { block, is_full: false, contents };
        self.nodes.insert(key, Shared { _held: node.clone(), place, users: 1 });
        place
    }

    fn remove(&mut self, node: &Node, opaque: &Indices) {
        if let Some(link) = node.address().and_then(|at| leave(&mut self.nodes, (at, *opaque))) {
            self.blocks.remove(link.block);
            if let Node::Branch(children) = node {
                children.iter().for_each(|child| self.remove(child, opaque));
            }
        }
    }

    fn add_palette(&mut self, palette: &Palette) -> [u32; 4] {
        let shared = self.palettes.entry(palette.address()).or_insert_with(|| {
            let quarter = |at: usize| palette.entries()[64 * at..][..64].iter().flat_map(pixels_of);
            let place = std::array::from_fn(|at| self.blocks.add(&block_of(quarter(at))));
            Shared { _held: palette.clone(), place, users: 0 }
        });
        shared.users += 1;
        shared.place
    }
}

/// Counts one user fewer. If that was the last, it returns the place that is now free.
fn leave<K: Eq + std::hash::Hash, T, P>(all: &mut FxHashMap<K, Shared<T, P>>, key: K) -> Option<P> {
    let shared = all.get_mut(&key).expect("a lease holds what it shows");
    shared.users -= 1;
    (shared.users == 0).then(|| all.remove(&key)).flatten().map(|shared| shared.place)
}

fn block_of(pixels: impl Iterator<Item = [u8; 4]>) -> Block {
    let mut block = [0; BLOCK_BYTES];
    block.as_chunks_mut().0.iter_mut().zip(pixels).for_each(|(place, pixel)| *place = pixel);
    block
}

fn pixels_of(entry: &Entry) -> [[u8; 4]; 2] {
    let ([r, g, b], [low, high]) =
        (entry.color, ((entry.strength * 512.0).round() as u16).to_le_bytes());
    [[r, g, b, entry.kind as u8], [low, high, (entry.roughness * 255.0).round() as u8, 0]]
}

impl Link {
    fn full(index: u8, opaque: &Indices) -> Self {
        let (all, none) = (CellBox::sized(IVec3::ZERO, IVec3::splat(BRICK)), CellBox::EMPTY);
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
        let (solid, opaque) = (brick_bits(brick, &Indices::SOLID), brick_bits(brick, opaque));
        let glass = std::array::from_fn(|y| solid[y] & !opaque[y]);
        Self { opaque: box_around(opaque), glass: box_around(glass) }
    }

    /// These and some others, which are measured from a corner.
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
