//! The marching cubes tables, derived from one rule.
//!
//! The surface cuts each face of a cube in segments that depend on that face alone, so two cubes
//! always agree on it. The segments of six faces join into loops. Each loop is then filled with
//! triangles whose other sides run through the cube's inside, where no neighbour can have them too.

use std::sync::LazyLock;

use glam::IVec3;

/// A cube's corners, as cells are stored: x fastest, then z, then y.
pub const CORNERS: [IVec3; 8] = {
    let mut corners = [IVec3::ZERO; 8];
    let mut at = 0;
    while at < 8 {
        corners[at as usize] = IVec3::new(at & 1, at >> 2, at >> 1 & 1);
        at += 1;
    }
    corners
};

/// What a step along each axis adds to a corner's number.
const STEPS: [u8; 3] = [1, 4, 2];

/// The corners of each face, clockwise from outside.
const FACES: [[u8; 4]; 6] = {
    let mut faces = [[0; 4]; 6];
    let mut axis = 0;
    while axis < 3 {
        let n = STEPS[axis];
        let u = STEPS[(axis + 1) % 3];
        let v = STEPS[(axis + 2) % 3];
        faces[2 * axis] = [0, u, u + v, v];
        faces[2 * axis + 1] = [n, n + v, n + u + v, n + u];
        axis += 1;
    }
    faces
};

/// The most triangles in a patch: a loop through all twelve edges has one for each.
pub const MAX_TRIANGLES: usize = 12;

/// An edge of a cube that the surface crosses.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Edge {
    pub solid: u8,
    pub air: u8,
}

impl Edge {
    pub fn lower(self) -> usize {
        self.solid.min(self.air).into()
    }

    pub fn upper(self) -> usize {
        self.solid.max(self.air).into()
    }

    pub fn axis(self) -> usize {
        STEPS.iter().position(|&step| step == self.solid ^ self.air).unwrap_or(0)
    }

    /// Returns twice the edge's midpoint.
    fn middle(self) -> IVec3 {
        CORNERS[self.lower()] + CORNERS[self.upper()]
    }

    fn shares_face_with(self, other: Self) -> bool {
        let own = self.middle();
        let other = other.middle();
        (own.cmpeq(other) & own.cmpne(IVec3::ONE)).any()
    }
}

/// The surface within one cube. Its vertices are its edges, and then its centre if it has one.
#[derive(Default)]
pub struct Patch {
    pub edges: Vec<Edge>,
    /// A bit for each edge that the centre is the mean of. With none, there is no centre.
    pub ring: u16,
    /// The sides of the triangles that lie in the cube's faces.
    pub rim: Vec<[u8; 2]>,
    /// The triangles as vertex numbers, clockwise from the air.
    pub triangles: Vec<[u8; 3]>,
}

/// Every patch: for each set of solid corners, one for each way of deciding its ambiguous faces.
pub struct Patches {
    pub all: Vec<Patch>,
    /// For each set of solid corners, its first patch and a bit for each ambiguous face.
    cases: [(u16, u8); 256],
}

pub static PATCHES: LazyLock<Patches> = LazyLock::new(|| {
    let mut all = Vec::new();
    let cases = std::array::from_fn(|case| {
        let solid = |face: usize| FACES[face].map(|corner| case >> corner & 1);
        let faces = (0..6).filter(|&face| matches!(solid(face), [1, 0, 1, 0] | [0, 1, 0, 1]));
        let first = all.len() as u16;
        let ambiguous = faces.fold(0, |bits, face| bits | 1 << face);
        let outcomes = (0..64).filter(|joined| joined & !ambiguous == 0);
        all.extend(outcomes.map(|joined| Patch::derive(case as u8, joined)));
        (first, ambiguous)
    });
    Patches { all, cases }
});

impl Patches {
    /// Returns the number of the patch for the densities at a cube's corners.
    #[inline(always)]
    pub fn choose(&self, densities: [u8; 8]) -> usize {
        // A density's top bit says that it is solid, and the product lines up all eight.
        let tops = u64::from_le_bytes(densities) & 0x8080_8080_8080_8080;
        let (first, ambiguous) =
            self.cases[(tops.wrapping_mul(0x0002_0408_1020_4081) >> 56) as usize];
        usize::from(first) + if ambiguous == 0 { 0 } else { decide(densities, ambiguous) }
    }
}

/// Resolves ambiguous faces with the asymptotic decider. A face's two solid corners are joined if the
/// saddle between them is solid, which it is when their product outweighs that of the other two.
#[cold]
fn decide(densities: [u8; 8], ambiguous: u8) -> usize {
    (0..6).rev().filter(|face| ambiguous >> face & 1 == 1).fold(0, |outcome, face| {
        let [a, b, c, d] = FACES[face].map(|at| 2 * i32::from(densities[usize::from(at)]) - 255);
        outcome * 2 + usize::from(if a > 0 { a * c >= b * d } else { b * d >= a * c })
    })
}

impl Patch {
    /// Derives a patch. `case` has a bit for each solid corner, and `joined` one for each face that joins
    /// two of them.
    fn derive(case: u8, joined: u8) -> Self {
        let mut patch = Self::default();
        let mut segments = segments(case, joined);
        let mut loops = vec![];
        while let Some(&(start, _)) = segments.first() {
            let first = patch.edges.len();
            let mut edge = start;
            while let Some(at) = segments.iter().position(|&(from, _)| from == edge) {
                patch.edges.push(edge);
                edge = segments.remove(at).1;
            }
            loops.push((first, patch.edges.len() - 1));
        }
        for (first, last) in loops {
            let next = |at| if at == last { first } else { at + 1 };
            patch.rim.extend((first..=last).map(|at| [at as u8, next(at) as u8]));
            if let Some((_, triangles)) = fill(&patch.edges, first, last) {
                patch.triangles.extend(triangles);
                continue;
            }
            assert_eq!(patch.ring, 0, "only a loop through most edges needs a centre");
            for at in first..=last {
                patch.triangles.push([at, next(at), patch.edges.len()].map(|vertex| vertex as u8));
                patch.ring |= 1 << at;
            }
        }
        patch
    }
}

/// Returns the segments in which the surface cuts the faces. A segment goes from where a clockwise walk
/// enters the solid to where it next leaves it. On a joined face it goes to where the walk last left.
fn segments(case: u8, joined: u8) -> Vec<(Edge, Edge)> {
    let is_solid = |corner: u8| case >> corner & 1 == 1;
    let mut segments = Vec::new();
    for (face, corners) in FACES.iter().enumerate() {
        let sides = (0..4).map(|at| (corners[at], corners[(at + 1) % 4]));
        let crossed: Vec<_> = sides.filter(|&(from, to)| is_solid(from) != is_solid(to)).collect();
        let step = if joined >> face & 1 == 1 { 3 } else { 1 };
        for (at, &(air, solid)) in crossed.iter().enumerate().filter(|(_, side)| is_solid(side.1)) {
            let (from, to) = crossed[(at + step) % crossed.len()];
            segments.push((Edge { solid, air }, Edge { solid: from, air: to }));
        }
    }
    segments
}

/// Triangulates between a run of edges and the line from its last to its first, with the least squared
/// length of inner sides, none of which lies in a face. Returns that length and the triangles.
fn fill(edges: &[Edge], first: usize, last: usize) -> Option<(i32, Vec<[u8; 3]>)> {
    let beyond = |from: usize, to: usize| {
        if to == from + 1 {
            return Some((0, Vec::new()));
        }
        let is_inside = !edges[from].shares_face_with(edges[to]);
        let (length, triangles) = is_inside.then(|| fill(edges, from, to))??;
        Some((length + edges[from].middle().distance_squared(edges[to].middle()), triangles))
    };
    let with_apex = |apex: usize| {
        let before = beyond(first, apex)?;
        let after = beyond(apex, last)?;
        let own = vec![[first, apex, last].map(|vertex| vertex as u8)];
        Some((before.0 + after.0, [before.1, own, after.1].concat()))
    };
    (first + 1..last).filter_map(with_apex).min_by_key(|&(length, _)| length)
}
