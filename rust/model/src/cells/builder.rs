//! Making a frame from cells that come in any order.

use glam::IVec3;
use rustc_hash::FxHashMap;

use super::Cells;
use super::node::{BRICK, Brick, Node, offset_in_brick};
use crate::Limit;
use crate::error::Result;

const MEGABYTES: Limit = Limit { max: 256, what: "MB of cells" };

/// The memory that the frames of one model have used, which is limited.
#[derive(Default)]
pub struct MemoryBudget(usize);

impl MemoryBudget {
    /// Inserts a brick into a frame that has none there. If the frame `before` has an equal brick
    /// there, they share it.
    pub fn add(
        &mut self,
        cells: &mut Cells,
        at: IVec3,
        brick: &Brick,
        before: &Cells,
    ) -> Result<()> {
        let node = match before.node(at, 0) {
            same @ Node::Brick(old) if **old == *brick => same.clone(),
            _ => {
                let node = Node::of_brick(brick);
                self.0 += node.address().map_or(0, |_| size_of::<Brick>());
                node
            }
        };
        self.0 += cells.root.change(cells.level(), at, |old| *old = node) * size_of::<[Node; 64]>();
        MEGABYTES.check(self.0 >> 20)
    }
}

#[derive(Default)]
pub struct Builder {
    numbers: FxHashMap<IVec3, usize>,
    bricks: Vec<Brick>,
    budget: MemoryBudget,
}

impl Builder {
    /// Sets cells of the frame being built, overwriting any already there.
    #[inline]
    pub fn extend(&mut self, cells: impl Iterator<Item = (IVec3, u8)>) -> Result<()> {
        let mut corner = IVec3::NEG_ONE;
        let mut brick = &mut [0; 512];
        for (cell, index) in cells {
            if cell & -BRICK != corner {
                corner = cell & -BRICK;
                let number = *self.numbers.entry(corner).or_insert(self.bricks.len());
                if number == self.bricks.len() {
                    MEGABYTES.check((number * size_of::<Brick>()) >> 20)?;
                    self.bricks.push([0; 512]);
                }
                brick = &mut self.bricks[number];
            }
            brick[offset_in_brick(cell)] = index;
        }
        Ok(())
    }

    /// Returns the frame being built, and starts an empty one.
    pub fn finish(&mut self, size: IVec3, before: &Cells) -> Result<Cells> {
        let mut cells = Cells::new(size);
        for (corner, number) in self.numbers.drain() {
            self.budget.add(&mut cells, corner, &self.bricks[number], before)?;
        }
        self.bricks.clear();
        Ok(cells)
    }
}
