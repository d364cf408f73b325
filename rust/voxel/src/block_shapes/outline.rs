//! What a block's faces cover of one side of its cell, and so which of a neighbour's faces they hide.
//!
//! The answer is exact, by clipping polygons. Masks of 8 x 8 tiles give it first in nearly every case.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use glam::DVec2;

use super::{Face, SHAPE_STEPS};

/// Tiles along a side.
const TILES: i32 = 8;
/// An area of less than this many square steps counts as none.
const NO_AREA: f64 = 1e-3;
/// The most corners that a clipped polygon keeps.
const MAX_CORNERS: usize = 12;
/// One test gives up after clipping this many polygons, and the face is then drawn.
const MAX_CLIPS: u32 = 256;

/// A convex polygon whose corners run anticlockwise.
#[derive(Clone, Copy, Default)]
struct Polygon {
    corners: [DVec2; MAX_CORNERS],
    count: usize,
}

impl Polygon {
    fn new(corners: impl IntoIterator<Item = DVec2>) -> Self {
        let mut polygon = Self::default();
        corners.into_iter().for_each(|corner| polygon.push(corner));
        if polygon.area() < 0.0 {
            polygon.corners[..polygon.count].reverse();
        }
        polygon
    }

    fn tile(index: i32) -> Self {
        let first = DVec2::new((index % TILES).into(), (index / TILES).into());
        let side = f64::from(SHAPE_STEPS / TILES);
        Self::new([DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y].map(|it| (first + it) * side))
    }

    fn push(&mut self, corner: DVec2) {
        if self.count < MAX_CORNERS && self.corners[..self.count].last() != Some(&corner) {
            self.corners[self.count] = corner;
            self.count += 1;
        }
    }

    fn edges(&self) -> impl Iterator<Item = [DVec2; 2]> {
        (0..self.count).map(|at| [self.corners[at], self.corners[(at + 1) % self.count]])
    }

    fn area(&self) -> f64 {
        self.edges().map(|[from, to]| from.perp_dot(to)).sum::<f64>() / 2.0
    }

    /// Returns the part that is to the left of a line.
    fn left_of(&self, [start, end]: [DVec2; 2]) -> Self {
        let mut part = Self::default();
        for [from, to] in self.edges() {
            let [before, after] = [from, to].map(|it| (end - start).perp_dot(it - start));
            if before >= 0.0 {
                part.push(from);
            }
            if before * after < 0.0 {
                part.push(from.lerp(to, before / (before - after)));
            }
        }
        part
    }

    fn overlaps(&self, other: &Self) -> bool {
        let is_outside = |[start, end]: [DVec2; 2]| {
            self.corners[..self.count].iter().all(|it| (end - start).perp_dot(it - start) <= 0.0)
        };
        !other.edges().any(is_outside)
            && other.edges().fold(*self, |part, edge| part.left_of(edge)).area() > NO_AREA
    }

    /// Returns whether some polygons together cover this one.
    fn is_under(mut self, covers: &[Self], clips_left: &mut u32) -> bool {
        if self.area() <= NO_AREA {
            return true;
        }
        let first = covers.iter().position(|cover| self.overlaps(cover));
        let Some(first) = first.filter(|_| *clips_left > 0) else { return false };
        *clips_left -= 1;
        covers[first].edges().all(|[from, to]| {
            let outside = self.left_of([to, from]);
            self = self.left_of([from, to]);
            outside.is_under(&covers[first + 1..], clips_left)
        })
    }
}

/// The faces on one side of a cell, as seen along its axis.
pub struct Outline {
    /// A bit for each tile that some face overlaps.
    touched: u64,
    /// A bit for each tile that the faces cover whole.
    filled: u64,
    /// Two outlines with the same polygons have the same hash.
    hash: u64,
    /// For each face, the tiles that it overlaps.
    tiles: Vec<u64>,
    polygons: Vec<Polygon>,
}

impl Outline {
    /// Returns the outline of convex faces that lie across an axis.
    pub(super) fn new(faces: &[Face], axis: usize) -> Self {
        let flatten = |face: &Face| {
            let corners = face.vertices.map(|vertex| vertex.position.as_dvec3());
            Polygon::new(corners.map(|it| DVec2::new(it[(axis + 1) % 3], it[(axis + 2) % 3])))
        };
        let mask = |has: &dyn Fn(i32, Polygon) -> bool| {
            (0..TILES * TILES)
                .fold(0, |bits, at| bits | u64::from(has(at, Polygon::tile(at))) << at)
        };
        let polygons = Vec::from_iter(faces.iter().map(flatten));
        let tiles = Vec::from_iter(polygons.iter().map(|it| mask(&|_, tile| it.overlaps(&tile))));
        let touched = tiles.iter().fold(0, |all, tiles| all | tiles);
        let filled = mask(&|at, tile| {
            let near = polygons.iter().zip(&tiles).filter(|(_, tiles)| *tiles >> at & 1 == 1);
            tile.is_under(&Vec::from_iter(near.map(|(it, _)| *it)), &mut { MAX_CLIPS })
        });
        // Sums do not depend on the order of polygons, or on which corner comes first.
        let hasher = BuildHasherDefault::<DefaultHasher>::default();
        let edges = polygons.iter().flat_map(Polygon::edges);
        let hashes = edges.map(|edge| hasher.hash_one(edge.map(|end| end.as_ivec2())));
        Self { touched, filled, hash: hashes.fold(0, u64::wrapping_add), tiles, polygons }
    }

    /// Returns whether the whole side is covered.
    #[inline]
    pub fn is_full(&self) -> bool {
        self.filled == u64::MAX
    }

    /// Returns a bit for each tile that a face overlaps.
    pub fn tiles(&self, face: usize) -> u64 {
        self.tiles[face]
    }

    /// Returns the tiles in which this outline is sure to cover the one that faces it.
    #[inline]
    pub fn covered_tiles(&self, other: &Self) -> u64 {
        if self.hash == other.hash { u64::MAX } else { self.filled }
    }

    /// Returns whether this outline may cover a face of the other that is not within [`Self::covered_tiles`].
    #[inline]
    pub fn needs_clipping(&self, other: &Self) -> bool {
        other.touched & self.touched & !self.covered_tiles(other) != 0
    }

    /// Returns whether this outline covers one face of the one that faces it.
    #[inline]
    pub fn covers(&self, other: &Self, face: usize) -> bool {
        let tiles = other.tiles[face];
        tiles & !self.filled == 0
            || tiles & !self.touched == 0
                && (self.hash == other.hash
                    || other.polygons[face].is_under(&self.polygons, &mut { MAX_CLIPS }))
    }
}
