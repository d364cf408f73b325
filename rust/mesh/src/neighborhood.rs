//! A chunk amid its neighbours, which meshers gather their halos from.

use glam::IVec3;
use quarry_voxel::{AIR, BlockTable, CellBox, Chunk, SIDE, Transparency};

/// A chunk amid the 26 around it: x fastest, then z, then y.
#[derive(Clone, Copy)]
pub struct Neighborhood<'a>(pub [&'a Chunk; 27]);

impl Neighborhood<'_> {
    /// Where the chunk itself is in the list.
    pub const CENTER: usize = 13;

    /// The coordinates of a chunk's neighbourhood, in order.
    pub fn coordinates(chunk: IVec3) -> [IVec3; 27] {
        std::array::from_fn(|i| {
            chunk + IVec3::new(i as i32 % 3, i as i32 / 9, i as i32 / 3 % 3) - 1
        })
    }

    /// Whether the chunk is of one solid type, and each of the six that face it hides all its faces.
    pub fn is_buried(&self, table: &BlockTable) -> bool {
        let own = self.0[Self::CENTER].uniform_type();
        let hides =
            |t| t != AIR && (Some(t) == own || table.transparency(t) == Transparency::Opaque);
        let hides = |at: usize| self.0[at].uniform_type().is_some_and(hides);
        [0, 1, 3, 9]
            .into_iter()
            .all(|step| hides(Self::CENTER - step) && hides(Self::CENTER + step))
    }
}

/// In a chunk with a halo, `N` cells a side, repeats the outermost cells of a world beyond its sides.
/// The world is measured from the chunk's corner, and has some of its cells.
pub fn extend_sides<T: Copy, const N: usize>(cells: &mut [T], world: CellBox) {
    let (halo, end) = ((N - SIDE) as i32 / 2, IVec3::splat(N as i32 - 1));
    let [first, last] =
        [world.min, world.max - 1].map(|c| (c + halo).clamp(IVec3::ZERO, end).as_usizevec3());
    if [first.x, first.z, last.x, last.z] == [0, 0, N - 1, N - 1] {
        return;
    }
    for layer in cells.as_chunks_mut::<N>().0.chunks_exact_mut(N).take(N) {
        for z in 0..N {
            let row = layer[z.clamp(first.z, last.z)];
            layer[z] = std::array::from_fn(|x| row[x.clamp(first.x, last.x)]);
        }
    }
}
