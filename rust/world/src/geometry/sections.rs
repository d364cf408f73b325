//! A chunk's 64 sections, each of which has a collider of its own.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Not};

use glam::{DVec3, IVec3};
use quarry_mesh::collider::{self, CollisionGrid, Triangle};
use quarry_voxel::{CHUNK, CellBox};

/// Cells along a section's side. Jolt takes about a microsecond for each triangle, and on the main
/// thread, so a dig must replace few.
pub const SECTION: i32 = 8;
/// Sections along a chunk's side.
const ACROSS: i32 = CHUNK / SECTION;

/// A set of one chunk's sections, which are numbered along x, then z, then y.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Sections(u64);

impl Sections {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u64::MAX);

    pub fn one(section: usize) -> Self {
        Self(1 << section)
    }

    /// Returns the sections of a chunk that have any of some cells.
    pub fn overlapping(chunk: IVec3, cells: CellBox) -> Self {
        let part = cells.intersection(CellBox::of_chunk(chunk));
        if part.is_empty() {
            return Self::NONE;
        }
        let first = (part.min & (CHUNK - 1)) / SECTION;
        let last = ((part.max - 1) & (CHUNK - 1)) / SECTION;
        let run = |axis: usize, step: i32| {
            (first[axis]..=last[axis]).map(|at| 1 << (at * step)).sum::<u64>()
        };
        Self(run(0, 1) * run(2, ACROSS) * run(1, ACROSS * ACROSS))
    }

    /// Returns the sections of a chunk that come within a radius of a box.
    pub fn within(chunk: IVec3, core: CellBox, radius: i32) -> Self {
        let is_near = |cells: CellBox| {
            let gap = (core.min - cells.max).max(cells.min - core.max).max(IVec3::ZERO);
            DVec3::from(gap).length_squared() < f64::from(radius).powi(2)
        };
        match radius {
            0 => Self::overlapping(chunk, core),
            _ if !is_near(CellBox::of_chunk(chunk)) => Self::NONE,
            _ => (0..64).filter(|&section| is_near(Self::cells(chunk, section))).collect(),
        }
    }

    /// Returns the cells of one section of a chunk.
    pub fn cells(chunk: IVec3, section: usize) -> CellBox {
        let at = section as i32;
        let place = IVec3::new(at % ACROSS, at / (ACROSS * ACROSS), at / ACROSS % ACROSS);
        CellBox::sized(chunk * CHUNK + place * SECTION, IVec3::splat(SECTION))
    }

    pub fn any(self) -> bool {
        self != Self::NONE
    }

    pub fn has(self, section: usize) -> bool {
        (self & Self::one(section)).any()
    }

    /// Returns the number of each section, in order.
    pub fn iter(self) -> impl Iterator<Item = usize> {
        let mut bits = self.0;
        std::iter::from_fn(move || {
            let next = (bits != 0).then(|| bits.trailing_zeros() as usize);
            bits &= bits.wrapping_sub(1);
            next
        })
    }
}

impl FromIterator<usize> for Sections {
    fn from_iter<I: IntoIterator<Item = usize>>(sections: I) -> Self {
        sections.into_iter().map(Self::one).fold(Self::NONE, BitOr::bitor)
    }
}

impl BitOr for Sections {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Sections {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Not for Sections {
    type Output = Self;

    fn not(self) -> Self {
        Self(!self.0)
    }
}

impl BitOrAssign for Sections {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAndAssign for Sections {
    fn bitand_assign(&mut self, other: Self) {
        self.0 &= other.0;
    }
}

/// The colliders that a job is to build for one chunk.
#[derive(Clone, Copy, Default)]
pub struct SectionRequest {
    pub sections: Sections,
    pub options: SectionOptions,
}

/// What a collider depends on, other than cells.
#[derive(Clone, Copy, Default)]
pub struct SectionOptions {
    /// How many cells the skirts of floors slope down by.
    pub skirt_depth: f32,
    /// Whether invisible walls stand at the world's sides.
    pub has_walls: bool,
}

/// The triangles of one section, measured from its chunk's corner.
pub struct SectionCollider {
    pub chunk: IVec3,
    pub section: usize,
    /// The depth that its skirts were built with.
    pub skirt_depth: f32,
    pub triangles: Vec<Triangle>,
}

impl SectionCollider {
    /// Builds one section's collider. `gather` fills the grid with a box of cells.
    pub fn build(
        chunk: IVec3,
        section: usize,
        SectionOptions { skirt_depth, has_walls }: SectionOptions,
        grid: &mut CollisionGrid,
        gather: impl FnOnce(&mut CollisionGrid, CellBox),
    ) -> Self {
        let cells = Sections::cells(chunk, section);
        let origin = chunk * CHUNK;
        let mut triangles = Vec::new();
        gather(grid, collider::cells_read(cells));
        collider::surface(grid, cells, origin, &mut triangles);
        // A chunk's sections are shapes of one body, whose seams the engine smooths over itself.
        let leaves_chunk =
            |side: &IVec3| !CellBox::of_chunk(chunk).contains(cells.min + side * SECTION);
        let sides =
            [IVec3::X, IVec3::NEG_X, IVec3::Z, IVec3::NEG_Z].into_iter().filter(leaves_chunk);
        if !triangles.is_empty() {
            collider::skirts(grid, (cells, sides), origin, skirt_depth, &mut triangles);
        }
        if has_walls {
            collider::walls(grid.world(), cells, origin, &mut triangles);
        }
        Self { chunk, section, skirt_depth, triangles }
    }

    /// Returns a hash of the triangles, which is zero exactly if there are none.
    pub fn hash(&self) -> u64 {
        if self.triangles.is_empty() {
            return 0;
        }
        let points = self.triangles.as_flattened().iter();
        let points = Vec::from_iter(points.map(|it| it.to_array().map(f32::to_bits)));
        BuildHasherDefault::<DefaultHasher>::default().hash_one(points.as_flattened()) | 1
    }
}
