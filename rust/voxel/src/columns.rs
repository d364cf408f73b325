//! A set of columns of chunks, as a sparse bitmap.

use std::collections::BTreeMap;

use glam::IVec2;

/// Columns along the side of one block of the bitmap.
const BLOCK: i32 = 32;

/// The bits of 32 x 32 columns: a word for each z, with x = 0 in its lowest bit.
pub type ColumnBlock = [u32; BLOCK as usize];

/// Any set of columns of chunks, by their x and z.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ColumnSet {
    /// The blocks that have a column, by their coordinates in units of their own width.
    blocks: BTreeMap<[i32; 2], ColumnBlock>,
}

impl ColumnSet {
    /// Creates a set from blocks like those of [`Self::blocks`].
    pub fn from_blocks(blocks: impl IntoIterator<Item = ([i32; 2], ColumnBlock)>) -> Self {
        let used = blocks.into_iter().filter(|(_, bits)| *bits != ColumnBlock::default());
        Self { blocks: used.collect() }
    }

    /// Returns the blocks that have a column, in order, by coordinates in units of 32 columns.
    pub fn blocks(&self) -> impl Iterator<Item = ([i32; 2], ColumnBlock)> {
        self.blocks.iter().map(|(&at, &bits)| (at, bits))
    }

    /// Returns whether the set has no column.
    pub fn is_empty(&self) -> bool {
        self.blocks.is_empty()
    }

    /// Returns whether the set has a column.
    pub fn contains(&self, column: IVec2) -> bool {
        let (block, z, bit) = locate(column);
        self.blocks.get(&block).is_some_and(|bits| bits[z] & bit != 0)
    }

    /// Adds a column.
    pub fn insert(&mut self, column: IVec2) {
        let (block, z, bit) = locate(column);
        self.blocks.entry(block).or_default()[z] |= bit;
    }

    /// Adds every column of another set.
    pub fn add(&mut self, other: &Self) {
        for (at, added) in other.blocks() {
            let bits = self.blocks.entry(at).or_default();
            bits.iter_mut().zip(added).for_each(|(word, added)| *word |= added);
        }
    }

    /// Returns the columns that another set lacks.
    pub fn without(&self, other: &Self) -> Self {
        Self::from_blocks(self.blocks().map(|(at, bits)| {
            let removed = other.blocks.get(&at).copied().unwrap_or_default();
            (at, std::array::from_fn(|z| bits[z] & !removed[z]))
        }))
    }

    /// Returns the set with every column that is within `reach` of it in x and z, which is under 32.
    pub fn grown(&self, reach: u32) -> Self {
        let mut blocks = BTreeMap::<_, ColumnBlock>::new();
        for ([block_x, block_z], bits) in self.blocks() {
            for (z, word) in (0..).zip(bits).filter(|&(_, word)| word != 0) {
                // Three words side by side: those of the blocks at lower x, here, and at higher x.
                let centered = u128::from(word) << BLOCK;
                let wide = (0..=reach).fold(0, |all, by| all | centered << by | centered >> by);
                for z in z - reach as i32..=z + reach as i32 {
                    for side in 0..3 {
                        let at = [block_x + side - 1, block_z + z.div_euclid(BLOCK)];
                        let row = z.rem_euclid(BLOCK) as usize;
                        blocks.entry(at).or_default()[row] |= (wide >> (side * BLOCK)) as u32;
                    }
                }
            }
        }
        Self::from_blocks(blocks)
    }
}

impl FromIterator<IVec2> for ColumnSet {
    fn from_iter<I: IntoIterator<Item = IVec2>>(columns: I) -> Self {
        let mut set = Self::default();
        columns.into_iter().for_each(|column| set.insert(column));
        set
    }
}

/// Returns a column's block, its word in that block and its bit in that word.
fn locate(column: IVec2) -> ([i32; 2], usize, u32) {
    let local = column.rem_euclid(IVec2::splat(BLOCK));
    (column.div_euclid(IVec2::splat(BLOCK)).into(), local.y as usize, 1 << local.x)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn growing_and_subtracting_agree_with_a_list_of_columns() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut columns = |count| {
            Vec::from_iter((0..count).map(|_| IVec2::new(random.i32(-70..70), random.i32(-70..70))))
        };
        for reach in [0, 1, 8, 31] {
            let kept = columns(6);
            let removed = columns(2000);
            let grown = ColumnSet::from_iter(kept.clone()).grown(reach);
            let square = (-110..110).flat_map(|x| (-110..110).map(move |z| IVec2::new(x, z)));
            let is_near = |at: &IVec2| kept.iter().any(|it| it.chebyshev_distance(*at) <= reach);
            let expected = square.filter(is_near).filter(|at| !removed.contains(at)).collect();
            assert_eq!(grown.without(&removed.iter().copied().collect()), expected);
        }
    }
}
