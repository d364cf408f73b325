//! The tree that holds a model's cells. Level 0 is a brick, and each level above is 4 x 4 x 4 of
//! the one below.

use std::sync::Arc;

use glam::IVec3;
use quarry_voxel::CellBox;

use crate::Indices;
use crate::palette::is_filled;

/// Cells along a brick's side.
pub const BRICK: i32 = 8;

/// The indices of a brick's cells: x fastest, then z, then y.
pub type Brick = [u8; 512];

#[derive(Clone, Default)]
pub enum Node {
    /// No cells, at any level.
    #[default]
    Empty,
    /// A brick that is all of one index.
    Full(u8),
    /// A brick of mixed indices.
    Brick(Arc<Brick>),
    /// The children, in the order of a brick's cells. At least one is not empty.
    Branch(Arc<[Node; 64]>),
}

/// Returns the number of cells along the side of a node at a level.
pub const fn side(level: u32) -> i32 {
    BRICK << (2 * level)
}

/// Returns a cell's offset in its brick.
#[inline(always)]
pub fn offset_in_brick(cell: IVec3) -> usize {
    (cell.x & 7 | (cell.z & 7) << 3 | (cell.y & 7) << 6) as usize
}

/// Returns the cell at an offset in a brick, relative to the brick's corner.
pub fn cell_in_brick(offset: usize) -> IVec3 {
    IVec3::new(offset as i32 & 7, offset as i32 >> 6, offset as i32 >> 3 & 7)
}

/// Returns which child of a branch at a level holds a cell.
#[inline(always)]
pub fn child_of(cell: IVec3, level: u32) -> usize {
    let at = (cell >> (1 + 2 * level)) & 3;
    (at.x | at.z << 2 | at.y << 4) as usize
}

/// Returns a child's first cell, relative to that of its branch.
pub fn child_corner(child: usize, level: u32) -> IVec3 {
    IVec3::new(child as i32 & 3, child as i32 >> 4, child as i32 >> 2 & 3) * side(level - 1)
}

/// Returns a bit for each cell of a brick that has one of some indices: a word for each y, and in
/// it a byte for each z.
pub fn brick_bits(brick: &Brick, indices: &Indices) -> [u64; 8] {
    const HIGH: u64 = 0x8080_8080_8080_8080;
    let row = |row: &[u8; 8]| {
        let word = u64::from_le_bytes(*row);
        if word == 0 || *indices == Indices::SOLID {
            let is_solid = (((word & !HIGH) + !HIGH) | word) & HIGH;
            // This gathers each byte's top bit into the top byte.
            return (is_solid.wrapping_mul(0x0002_0408_1020_4081) >> 56) as u8;
        }
        row.iter().rev().fold(0, |bits, &index| bits << 1 | u8::from(indices.contains(index)))
    };
    let rows = brick.as_chunks().0;
    std::array::from_fn(|y| u64::from_le_bytes(std::array::from_fn(|z| row(&rows[8 * y + z]))))
}

impl Node {
    pub fn of_brick(brick: &Brick) -> Self {
        Self::uniform(brick).unwrap_or_else(|| Self::Brick(Arc::new(*brick)))
    }

    fn uniform(brick: &Brick) -> Option<Self> {
        let node = if is_filled(brick[0]) { Self::Full(brick[0]) } else { Self::Empty };
        (brick[1..] == brick[..511]).then_some(node)
    }

    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Empty)
    }

    /// Returns the address of the node's allocation, if it has one. Nodes that share memory have
    /// the same address.
    pub fn address(&self) -> Option<usize> {
        match self {
            Self::Brick(brick) => Some(Arc::as_ptr(brick).addr()),
            Self::Branch(children) => Some(Arc::as_ptr(children).addr()),
            _ => None,
        }
    }

    /// Returns whether two nodes are known to be equal without comparing any cell.
    pub fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Empty, Self::Empty) => true,
            (Self::Full(own), Self::Full(other)) => own == other,
            _ => self.address().is_some() && self.address() == other.address(),
        }
    }

    pub fn child(&self, child: usize) -> &Self {
        if let Self::Branch(children) = self { &children[child] } else { &Self::Empty }
    }

    /// Returns the cells of a node at level 0.
    pub fn to_brick(&self) -> Brick {
        match self {
            Self::Brick(brick) => **brick,
            Self::Full(index) => [*index; 512],
            _ => [0; 512],
        }
    }

    /// Changes the brick that holds a cell, and prunes empty branches. Returns how many branches
    /// were added.
    pub fn change(&mut self, level: u32, cell: IVec3, change: impl FnOnce(&mut Self)) -> usize {
        if level == 0 {
            change(self);
            return 0;
        }
        let is_new = self.is_empty();
        if is_new {
            *self = Self::Branch(Arc::new([const { Self::Empty }; 64]));
        }
        let Self::Branch(children) = self else { unreachable!("bricks are at level 0") };
        let children = Arc::make_mut(children);
        let child = &mut children[child_of(cell, level)];
        let added = child.change(level - 1, cell, change);
        if child.is_empty() && children.iter().all(Self::is_empty) {
            *self = Self::Empty;
        }
        added + usize::from(is_new)
    }

    /// Sets a cell of a node at level 0.
    pub fn set(&mut self, cell: IVec3, index: u8) {
        if !matches!(self, Self::Brick(_)) {
            *self = Self::Brick(self.to_brick().into());
        }
        if let Self::Brick(brick) = self {
            Arc::make_mut(brick)[offset_in_brick(cell)] = index;
            if let Some(uniform) = Self::uniform(brick) {
                *self = uniform;
            }
        }
    }

    /// Returns the node with the cells of a convex shape removed, or `None` if it has none of them.
    /// The shape lies within `bounds`.
    pub fn without(
        &self,
        level: u32,
        corner: IVec3,
        bounds: CellBox,
        contains: &impl Fn(IVec3) -> bool,
    ) -> Option<Self> {
        let own = CellBox::sized(corner, IVec3::splat(side(level)));
        if self.is_empty() || own.intersection(bounds).is_empty() {
            return None;
        }
        let mut ends = CellBox::sized(IVec3::ZERO, IVec3::splat(2)).iter();
        if ends.all(|end| contains(corner + end * (side(level) - 1))) {
            return Some(Self::Empty);
        }
        let Self::Branch(children) = self else {
            let mut brick = self.to_brick();
            let mut is_changed = false;
            own.intersection(bounds).each(|cell| {
                let index = &mut brick[offset_in_brick(cell)];
                is_changed |=
                    is_filled(*index) && contains(cell) && is_filled(std::mem::take(index));
            });
            return is_changed.then(|| Self::of_brick(&brick));
        };
        let mut left = children.clone();
        for (at, child) in children.iter().enumerate().filter(|(_, child)| !child.is_empty()) {
            let corner = corner + child_corner(at, level);
            if let Some(rest) = child.without(level - 1, corner, bounds, contains) {
                Arc::make_mut(&mut left)[at] = rest;
            }
        }
        let is_gone = left.iter().all(Self::is_empty);
        (!Arc::ptr_eq(&left, children)).then_some(if is_gone {
            Self::Empty
        } else {
            Self::Branch(left)
        })
    }

    /// Visits the first cell of each brick that is not shared with another tree, and that brick.
    pub fn differences<'a>(
        &'a self,
        other: &Self,
        level: u32,
        corner: IVec3,
        visit: &mut impl FnMut(IVec3, &'a Self),
    ) {
        if self.is(other) {
            return;
        }
        if level == 0 {
            visit(corner, self);
        } else {
            for at in 0..64 {
                let corner = corner + child_corner(at, level);
                self.child(at).differences(other.child(at), level - 1, corner, visit);
            }
        }
    }
}
