//! A chunk amid its neighbours, which meshers gather their halos from.

use std::ops::Range;

use glam::IVec3;
use quarry_voxel::{BlockTable, CellBox, Channel, Chunk, ChunkTriple, RowBlock, SIDE};

/// A chunk amid the 26 around it: x fastest, then z, then y.
#[derive(Clone, Copy)]
pub struct Neighborhood<'a>(pub [&'a Chunk; 27]);

impl<'a> Neighborhood<'a> {
    /// The index of the chunk itself.
    pub const CENTER: usize = 13;

    /// Returns the coordinates of a chunk's neighbourhood, in order.
    pub fn coordinates(chunk: IVec3) -> [IVec3; 27] {
        std::array::from_fn(|i| {
            chunk + IVec3::new(i as i32 % 3, i as i32 / 9, i as i32 / 3 % 3) - 1
        })
    }

    /// Returns whether the chunk is of one type, and each of the six beside it hides all its faces.
    pub fn is_buried(&self, table: &BlockTable) -> bool {
        let Some(own) = self.0[Self::CENTER].uniform_type() else { return false };
        let hides =
            |at: usize| self.0[at].uniform_type().is_some_and(|it| table.hides_face(it, own));
        [0, 1, 3, 9]
            .into_iter()
            .all(|step| hides(Self::CENTER - step) && hides(Self::CENTER + step))
    }

    /// Returns the nine strips that make up the chunk and a halo of `HALO` cells.
    #[inline(always)]
    pub(crate) fn strips<const HALO: usize>(&self) -> [Strip<'a, HALO>; 9] {
        // Along y and along z: the cells that each of three chunks gives, and where they go.
        let sources = [SIDE - HALO..SIDE, 0..SIDE, 0..HALO];
        let targets = [0, HALO, HALO + SIDE];
        std::array::from_fn(|at| Strip {
            chunks: ChunkTriple(self.0.as_chunks().0[at]),
            rows: RowBlock { ys: sources[at / 3].clone(), zs: sources[at % 3].clone() },
            first_target: targets[at / 3] * (SIDE + 2 * HALO) + targets[at % 3],
        })
    }
}

/// Three chunks of a neighbourhood along x, and the rows that a mesher's padded input takes from them.
pub struct Strip<'a, const HALO: usize> {
    pub chunks: ChunkTriple<'a, HALO>,
    rows: RowBlock,
    /// The padded row that the first row is copied to.
    first_target: usize,
}

impl<const HALO: usize> Strip<'_, HALO> {
    /// Returns each layer's rows in the chunks, with the padded row that the first is copied to.
    #[inline(always)]
    pub fn layers(&self) -> impl Iterator<Item = (Range<usize>, usize)> {
        self.rows.layers().zip((self.first_target..).step_by(SIDE + 2 * HALO))
    }
}

/// Starts loading into the cache all that copying the strips will read of the given channels.
pub fn prefetch<const HALO: usize>(strips: &[Strip<HALO>; 9], channels: &[Channel]) {
    for strip in strips {
        channels.iter().for_each(|&channel| strip.chunks.prefetch_indices(channel, &strip.rows));
    }
    // The middle strip is read whole, and the others only along one side.
    let middle = strips.len() / 2;
    for strip in strips[..middle].iter().chain(&strips[middle + 1..]) {
        channels.iter().for_each(|&channel| strip.chunks.prefetch_rows(channel, &strip.rows));
    }
    channels.iter().for_each(|&channel| strips[middle].chunks.load_all_rows(channel));
}

/// Repeats the outermost cells of a world beyond its sides, in a chunk with a halo, `N` cells a side.
/// `world` is relative to the chunk's corner, and must overlap the chunk.
pub fn extend_sides<T: Copy, const N: usize>(cells: &mut [T], world: CellBox) {
    let halo = (N - SIDE) as i32 / 2;
    let end = IVec3::splat(N as i32 - 1);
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
