//! Where one can see through a chunk or an octant: which parts of its sides are joined by its air.
//!
//! The answer is conservative. Air is found at half the resolution of the cells, and counts wherever any of them has some.

use fearless_simd::{Level, dispatch, prelude::*, u8x32};
use glam::IVec3;
use quarry_voxel::{AIR, BlockTable, CHUNK, CellBox, SIDE, SOLID};

use crate::lod::Octant;
use crate::palette::RowClassifier;
use crate::{Field, PaddedTypes};

/// The rows of air along y and along z.
const ROWS: usize = SIDE / 2;
/// The squares along one edge of a side.
const SQUARES: i32 = 8;
/// Any more spaces than this are taken to be one.
const MAX_SPACES: usize = 16;

/// A set of the 8 x 8 squares of a side. For a side across one axis, bits run along the next axis and rows along the last.
pub type Portal = u64;
/// One connected part of the air, as its portal in each of the [sides](quarry_voxel::SIDES).
pub type Space = [Portal; 6];

/// The spaces that reach any side.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Openings(pub Box<[Space]>);

/// A stretch of air along x.
struct Run {
    cells: u32,
    /// A run that it is joined to. Following these ends at the same one for all of a space.
    parent: usize,
}

impl Openings {
    /// Returns the openings of something that hides nothing.
    pub fn all() -> Self {
        Self([[Portal::MAX; 6]].into())
    }

    /// Returns those of a smooth chunk.
    pub fn of_field(level: Level, field: &Field) -> Self {
        dispatch!(level, simd => Self::find(CHUNK, true, #[inline(always)] |y, z| open_bits(simd, field.densities(IVec3::new(0, y, z)))))
    }

    /// Returns those of a blocky chunk.
    pub fn of_cubes(level: Level, cells: &PaddedTypes, table: &BlockTable) -> Self {
        let mut rows = [[0; SIDE]; SIDE];
        dispatch!(level, simd => {
            let mut open = RowClassifier::new(simd, |it| !table.hides_face(it, AIR));
            for (layer, ids) in rows.iter_mut().zip(&cells.ids[1..]) {
                for (row, ids) in layer.iter_mut().zip(&ids[1..]) {
                    *row = open.members(*ids[1..].first_chunk().expect("a padded row is longer"));
                }
            }
        });
        Self::find(CHUNK, false, |y, z| rows[y as usize][z as usize].into())
    }

    /// Finds the spaces among 32 x `height` x 32 samples, given a bit for each open one in the row at a y and a z.
    /// Smooth ground lies between its samples, so it has one more along each axis.
    #[inline(always)]
    pub(crate) fn find(height: i32, is_smooth: bool, open_row: impl Fn(i32, i32) -> u64) -> Self {
        let extra = i32::from(is_smooth);
        let layers = height / ROWS as i32;
        let mut rows = [[0; ROWS]; ROWS];
        for (y, layer) in (0..).zip(&mut rows) {
            for (z, row) in (0..).zip(layer) {
                let mut open = 0;
                for y in y * layers..(y + 1) * layers + extra {
                    for z in 2 * z..2 * z + 2 + extra {
                        open |= open_row(y, z);
                    }
                }
                *row = (open | open >> extra) as u32;
            }
        }
        Self::of_rows(rows.as_flattened())
    }

    fn of_rows(rows: &[u32]) -> Self {
        let mut runs = Vec::<Run>::with_capacity(2 * rows.len());
        // The runs of each row start at its entry, and end at the next.
        let mut starts = Vec::with_capacity(rows.len() + 1);
        for (row, &cells) in rows.iter().enumerate() {
            starts.push(runs.len());
            let before = [(row % ROWS > 0).then(|| row - 1), row.checked_sub(ROWS)];
            let mut rest = cells;
            while rest != 0 {
                let cells = rest & !rest.wrapping_add(1 << rest.trailing_zeros());
                rest &= !cells;
                let own = runs.len();
                runs.push(Run { cells, parent: own });
                for other in before.into_iter().flatten().flat_map(|it| starts[it]..starts[it + 1])
                {
                    if runs[other].cells & cells != 0 {
                        let roots = [root(&mut runs, own), root(&mut runs, other)];
                        runs[roots[0].max(roots[1])].parent = roots[0].min(roots[1]);
                    }
                }
            }
        }
        starts.push(runs.len());

        let mut roots = Vec::new();
        let mut spaces = Vec::<Space>::new();
        for (row, range) in starts.windows(2).enumerate() {
            for run in range[0]..range[1] {
                let portals = portals(runs[run].cells, row / ROWS, row % ROWS);
                if portals == [0; 6] {
                    continue;
                }
                let root = root(&mut runs, run);
                let index = roots.iter().position(|&it| it == root).unwrap_or_else(|| {
                    roots.push(root);
                    roots.len() - 1
                });
                spaces.resize(roots.len().min(MAX_SPACES), [0; 6]);
                let space = &mut spaces[index.min(MAX_SPACES - 1)];
                (0..6).for_each(|side| space[side] |= portals[side]);
            }
        }
        Self(spaces.into())
    }
}

fn root(runs: &mut [Run], mut run: usize) -> usize {
    while runs[run].parent != run {
        runs[run].parent = runs[runs[run].parent].parent;
        run = runs[run].parent;
    }
    run
}

/// Returns the squares of each side that a run touches.
fn portals(cells: u32, y: usize, z: usize) -> Space {
    let squares = cells.trailing_zeros() / 4..=cells.ilog2() / 4;
    let across_x = 1 << (z / 2 * 8 + y / 2);
    let across_y = || squares.clone().map(|x| 1 << (x as usize * 8 + z / 2)).sum();
    let across_z = || squares.clone().map(|x| 1 << (y / 2 * 8 + x as usize)).sum();
    [
        across_x * Portal::from(cells >> 31),
        across_x * Portal::from(cells & 1),
        if y == ROWS - 1 { across_y() } else { 0 },
        if y == 0 { across_y() } else { 0 },
        if z == ROWS - 1 { across_z() } else { 0 },
        if z == 0 { across_z() } else { 0 },
    ]
}

/// Returns the squares of a coarser octant's side that a finer neighbour's portal is on, or next to.
pub fn portal_on_coarser(portal: Portal, fine: Octant, coarse: Octant, axis: usize) -> Portal {
    let levels = i32::from(coarse.level - fine.level);
    let first = (fine.at - (coarse.at << levels)) * SQUARES;
    let [first_u, first_v] = [1, 2].map(|step| first[(axis + step) % 3]);
    let square = |bit: i32| -> Portal {
        let u = (first_u + bit % SQUARES) >> levels;
        let v = (first_v + bit / SQUARES) >> levels;
        (portal >> bit & 1) << (v * SQUARES + u)
    };
    let squares = (0..SQUARES * SQUARES).map(square).fold(0, |all, it| all | it);
    let widened =
        squares | (squares & 0x7f7f_7f7f_7f7f_7f7f) << 1 | (squares & 0xfefe_fefe_fefe_fefe) >> 1;
    widened | widened << SQUARES | widened >> SQUARES
}

/// Returns the flat box around a portal that is not empty, in one side of an octant.
#[inline]
pub fn portal_bounds(portal: Portal, octant: Octant, side: usize) -> CellBox {
    let columns = portal.to_le_bytes().into_iter().fold(0, |all, row| all | row);
    let axis = side / 2;
    let depth = if side.is_multiple_of(2) { SQUARES } else { 0 };
    let corner = |u: u32, v: u32| {
        let mut squares = IVec3::splat(depth);
        squares[(axis + 1) % 3] = u as i32;
        squares[(axis + 2) % 3] = v as i32;
        octant.corner() + squares * (CHUNK / SQUARES * octant.scale())
    };
    CellBox {
        min: corner(columns.trailing_zeros(), portal.trailing_zeros() / 8),
        max: corner(columns.ilog2() + 1, portal.ilog2() / 8 + 1),
    }
}

/// Returns a bit for each of 33 densities that is not solid.
#[inline(always)]
pub(crate) fn open_bits<S: Simd>(simd: S, densities: &[u8; SIDE + 1]) -> u64 {
    let row = u8x32::from_slice(simd, &densities[..SIDE]).simd_lt(u8x32::splat(simd, SOLID));
    row.to_bitmask() | u64::from(densities[SIDE] < SOLID) << SIDE
}
