//! The cells of one frame of a model.

mod builder;
pub mod node;

use glam::{DVec3, IVec3};
use quarry_voxel::{Bits, CellBox, Hit, MAX_RAY_LENGTH, Ray, row_index};

use crate::palette::is_filled;
use crate::{Indices, Limit};
pub use builder::{Builder, MemoryBudget};
use node::{Node, brick_bits, cell_in_brick, child_corner, child_of, offset_in_brick, side};

/// The limit on each side of a model.
pub const MAX_SIDE: Limit = Limit { max: side(9) as u64, what: "cells along a side" };
/// Cells along the side of a *page*: a node at level 1.
pub const PAGE: i32 = side(1);

/// A box of palette indices from the origin, in which 0 is empty. It takes memory only where it has
/// cells, and a clone shares all of that until it is changed.
#[derive(Clone, Default)]
pub struct Cells {
    size: IVec3,
    root: Node,
}

impl Cells {
    /// Creates an empty box, whose size must be within [`MAX_SIDE`].
    pub(crate) fn new(size: IVec3) -> Self {
        Self { size, root: Node::Empty }
    }

    /// Returns the number of cells along each side.
    pub fn size(&self) -> IVec3 {
        self.size
    }

    /// Returns the whole box, from the origin.
    pub fn bounds(&self) -> CellBox {
        CellBox { min: IVec3::ZERO, max: self.size }
    }

    pub(crate) fn root(&self) -> &Node {
        &self.root
    }

    /// Returns the level of the root, which is at least that of a page.
    pub(crate) fn level(&self) -> u32 {
        (self.size.max_element().max(PAGE) - 1).ilog2().div_ceil(2) - 1
    }

    /// Returns whether one is a clone of the other, and neither has changed since.
    pub fn is(&self, other: &Self) -> bool {
        self.size == other.size && self.root.is(&other.root)
    }

    /// Returns the node at some level that holds a cell.
    pub(crate) fn node(&self, cell: IVec3, level: u32) -> &Node {
        let root = if self.bounds().contains(cell) { &self.root } else { &Node::Empty };
        (level + 1..self.level() + 1).rev().fold(root, |node, at| node.child(child_of(cell, at)))
    }

    /// Returns a cell's palette index, or 0 outside the box.
    pub fn get(&self, cell: IVec3) -> u8 {
        match self.node(cell, 0) {
            Node::Brick(brick) => brick[offset_in_brick(cell)],
            Node::Full(index) => *index,
            _ => 0,
        }
    }

    /// Sets a cell if it is in the box, and returns whether that changed it.
    pub fn set(&mut self, cell: IVec3, index: u8) -> bool {
        let changes = self.bounds().contains(cell) && self.get(cell) != index;
        if changes {
            self.root.change(self.level(), cell, |brick| brick.set(cell, index));
        }
        changes
    }

    /// Empties the cells of a convex shape that lies in some bounds, and returns whether there were
    /// any.
    pub fn carve(&mut self, bounds: CellBox, contains: impl Fn(IVec3) -> bool) -> bool {
        let left = self.root.without(self.level(), IVec3::ZERO, bounds, &contains);
        left.map(|left| self.root = left).is_some()
    }

    /// Visits each brick that has cells, with its first cell.
    pub(crate) fn each_brick<'a>(&'a self, mut visit: impl FnMut(IVec3, &'a Node)) {
        self.root.differences(&Node::Empty, self.level(), IVec3::ZERO, &mut visit);
    }

    /// Visits each cell that is not empty, with its index.
    pub fn each(&self, mut visit: impl FnMut(IVec3, u8)) {
        self.each_brick(|corner, node| {
            let cells =
                node.to_brick().into_iter().enumerate().filter(|&(_, index)| is_filled(index));
            cells.for_each(|(offset, index)| visit(corner + cell_in_brick(offset), index));
        });
    }

    /// Returns the number of cells that are not empty.
    pub fn count(&self) -> u64 {
        let mut count = 0;
        self.each_brick(|_, node| {
            count += node.to_brick().iter().filter(|&&it| is_filled(it)).count()
        });
        count as u64
    }

    /// Returns the palette indices that the cells use.
    pub fn used(&self) -> Indices {
        let mut is_used = [false; 256];
        self.each_brick(|_, node| {
            node.to_brick().iter().for_each(|&it| is_used[it as usize] = true)
        });
        (1..=u8::MAX).filter(|&index| is_used[usize::from(index)]).collect()
    }

    /// Returns the first cell of each page where the cells of `indices` may differ from those in
    /// `other`, which must have the same size or be empty.
    pub(crate) fn changed_pages(&self, other: &Self, indices: &Indices) -> Vec<IVec3> {
        let mut pages = Vec::new();
        let has_any = |node: &Node| brick_bits(&node.to_brick(), indices) != [0; 8];
        self.root.differences(&other.root, self.level(), IVec3::ZERO, &mut |corner, new| {
            let page = corner & -PAGE;
            if pages.last() != Some(&page) && (has_any(new) || has_any(other.node(corner, 0))) {
                pages.push(page);
            }
        });
        pages
    }

    /// Returns a bit for each cell of a page that has one of `indices`.
    pub(crate) fn page_bits(&self, corner: IVec3, indices: &Indices) -> Bits {
        let page = self.node(corner, 1);
        let mut rows = Bits::default();
        for child in 0..64 {
            let bits = match page.child(child) {
                Node::Brick(brick) => brick_bits(brick, indices),
                Node::Full(index) if indices.contains(*index) => [u64::MAX; 8],
                _ => continue,
            };
            let at = child_corner(child, 1).as_usizevec3();
            for (y, layer) in bits.into_iter().enumerate() {
                let rows = rows.0[row_index(at.y + y, at.z)..].iter_mut().zip(layer.to_le_bytes());
                rows.for_each(|(row, bits)| *row |= u32::from(bits) << at.x);
            }
        }
        rows
    }

    /// Returns the first cell between two finite points, within [`MAX_RAY_LENGTH`] of where the ray
    /// enters the box.
    pub fn cast(&self, from: DVec3, to: DVec3) -> Option<Hit> {
        let direction = (to - from).normalize_or_zero();
        let walls = [DVec3::ZERO, self.size.as_dvec3()].map(|wall| (wall - from) / direction);
        let entries =
            DVec3::select(direction.cmpeq(DVec3::ZERO), DVec3::ZERO, walls[0].min(walls[1]));
        // The ray starts just short of the box, so that a cell on the box's side is entered through
        // a face.
        let skipped = (entries.max_element() - 1.0).clamp(0.0, from.distance(to));
        let ray = Ray::towards(from + direction * skipped, to, self.bounds())?;
        let across = (self.size.as_dvec3().length() + 2.0).min(MAX_RAY_LENGTH);
        Ray { length: ray.length.min(across), ..ray }.cast(|cell| self.get(cell).into())
    }
}
