//! What holds each cell up, found by searching outwards from it until something does.
//!
//! A search *joins* the cells that it passes, and support then spreads among those as far as the rules let it. So a
//! reach is never too high, and it is exact once all that is connected to the cell has joined, short of what is grounded.

mod grid;
mod rules;

use std::collections::VecDeque;
use std::sync::Arc;

use glam::IVec3;

use crate::CellBox;
pub use grid::Fetch;
use grid::{FALLING, FINAL, Grid, JOINED, VISITED};
use rules::{FACES, GROUNDED, LOOSE, Member, Reach};
pub use rules::{MAX_SPAN, Members};

/// Whatever has more cells than this is too large to search, and counts as held. It never falls.
pub const MAX_PIECE_CELLS: usize = 1 << 20;
/// So does what winds through more chunks than this.
pub const MAX_PIECE_CHUNKS: usize = 4096;

/// Answers for one state of a world. It keeps what it has found, so many questions cost little more than one.
pub struct Solver {
    grid: Grid,
    visited: Vec<IVec3>,
    waiting: VecDeque<IVec3>,
    improved: VecDeque<IVec3>,
}

impl Solver {
    /// For a world of these cells.
    pub fn new(members: Arc<Members>, bounds: CellBox) -> Self {
        let (visited, waiting, improved) = Default::default();
        Self { grid: Grid::new(members, bounds), visited, waiting, improved }
    }

    /// Each chunk that its answers depend on.
    pub fn chunks(&self) -> impl ExactSizeIterator<Item = IVec3> {
        self.grid.chunks.iter().map(|&(at, _)| at)
    }

    /// Whether it was given all of those. If not, its answers are worthless.
    pub fn is_informed(&self) -> bool {
        self.grid.chunks.iter().all(|(_, cells)| cells.is_some())
    }

    /// 1 for a grounded cell, towards 0 for one at the end of a span, and 0 for a loose one or for air.
    pub fn support(&mut self, cell: IVec3, fetch: Fetch) -> f64 {
        let member = self.grid.node(cell, fetch).member;
        if member.is_solid() { member.share(self.search(cell, GROUNDED, fetch)) } else { 0.0 }
    }

    /// The loose pieces that a change to some cells has disturbed. A piece is all that is loose and joined by faces.
    ///
    /// A cell is disturbed if its support may have come through one of those, or through one that is loose.
    pub fn pieces(
        &mut self,
        changed: impl Iterator<Item = IVec3>,
        fetch: Fetch,
    ) -> Vec<Vec<IVec3>> {
        let (mut disturbed, mut loose) = (VecDeque::new(), Vec::new());
        for cell in changed {
            for cell in FACES.map(|face| cell + face).into_iter().chain([cell]) {
                let node = self.grid.node(cell, fetch);
                if node.member.is_solid() && std::mem::replace(&mut node.hope, GROUNDED) == LOOSE {
                    disturbed.push_back(cell);
                }
            }
        }
        while let Some(cell) = disturbed.pop_front() {
            let is_loose = self.search(cell, LOOSE + 1, fetch) == LOOSE;
            let node = self.grid.node(cell, fetch);
            let hope = match (is_loose, node.marks & FALLING) {
                (true, 0) => GROUNDED,
                (false, _) if !node.member.is_terrain() && !node.member.is_anchored => node.hope,
                _ => continue,
            };
            if is_loose {
                node.marks |= FALLING;
                loose.push(cell);
            }
            for face in FACES {
                let next = self.grid.node(cell + face, fetch);
                let offer = Member::ANCHOR.offer(hope, face, next.member).max(is_loose.into());
                if next.member.is_solid() && offer > next.hope {
                    next.hope = offer;
                    disturbed.push_back(cell + face);
                }
            }
        }
        loose.into_iter().filter_map(|cell| self.gather(cell, fetch)).collect()
    }

    /// The piece that a cell is in, unless that has been taken.
    fn gather(&mut self, first: IVec3, fetch: Fetch) -> Option<Vec<IVec3>> {
        let mut take = |cell: IVec3| {
            let marks = &mut self.grid.node(cell, fetch).marks;
            std::mem::replace(marks, *marks & !FALLING) & FALLING != 0
        };
        let (mut cells, mut next) = (take(first).then(|| vec![first])?, 0);
        while let Some(&cell) = cells.get(next) {
            cells.extend(FACES.map(|face| cell + face).into_iter().filter(|&it| take(it)));
            next += 1;
        }
        Some(cells)
    }

    /// A solid cell's reach, or at least as much of it as is enough.
    ///
    /// Through terrain it goes depth first, and downwards first, which soon meets bedrock. Through construction it
    /// goes outwards evenly, since only what is near can help.
    fn search(&mut self, target: IVec3, enough: Reach, fetch: Fetch) -> Reach {
        let node = *self.grid.node(target, fetch);
        if node.reach >= enough || node.marks & FINAL != 0 {
            return node.reach;
        }
        let (mut limits, mut has_overflowed) = (self.limits(), false);
        self.waiting.push_back(target);
        while self.grid.node(target, fetch).reach < enough
            && let Some(cell) = self.waiting.pop_front()
        {
            let is_terrain = self.visit(cell, fetch);
            if self.visited.len() > limits.0 || self.grid.chunks.len() > limits.1 {
                // A beam that is too long still breaks off a mountain that floats.
                let root = if is_terrain && !has_overflowed { cell } else { target };
                self.raise(root, GROUNDED, fetch);
                (limits, has_overflowed) = (self.limits(), true);
            }
        }
        let reach = self.grid.node(target, fetch).reach;
        let mark = if reach < enough { FINAL } else { 0 };
        self.waiting.clear();
        for cell in self.visited.drain(..) {
            let node = self.grid.node(cell, fetch);
            node.marks = node.marks & !VISITED | mark;
        }
        reach
    }

    fn limits(&self) -> (usize, usize) {
        (self.visited.len() + MAX_PIECE_CELLS, self.grid.chunks.len() + MAX_PIECE_CHUNKS)
    }

    /// Joins a cell, and queues the neighbours that may yet help it. Returns whether it is terrain.
    fn visit(&mut self, cell: IVec3, fetch: Fetch) -> bool {
        let node = self.grid.node(cell, fetch);
        let (member, old) = (node.member, node.reach);
        if node.marks & VISITED != 0 || old == GROUNDED {
            return member.is_terrain();
        }
        node.marks |= VISITED | JOINED;
        self.visited.push(cell);
        let around = FACES.map(|face| *self.grid.node(cell + face, fetch));
        let offers =
            FACES.iter().zip(&around).map(|(&face, it)| it.member.offer(it.reach, -face, member));
        let reach = offers.fold(old, Reach::max);
        if reach > old {
            self.raise(cell, reach, fetch);
        }
        for (face, next) in FACES.into_iter().zip(around).filter(|_| reach < GROUNDED) {
            if !next.member.is_solid() || next.marks & (VISITED | FINAL) != 0 {
                continue;
            } else if member.is_terrain() || face.y < 0 {
                self.waiting.push_front(cell + face);
            } else {
                self.waiting.push_back(cell + face);
            }
        }
        member.is_terrain()
    }

    /// Gives a cell a higher reach, and passes that on to all that have joined.
    fn raise(&mut self, cell: IVec3, reach: Reach, fetch: Fetch) {
        self.grid.node(cell, fetch).reach = reach;
        self.improved.push_back(cell);
        while let Some(cell) = self.improved.pop_front() {
            let from = *self.grid.node(cell, fetch);
            for face in FACES {
                let next = self.grid.node(cell + face, fetch);
                let offer = from.member.offer(from.reach, face, next.member);
                if next.marks & JOINED != 0 && offer > next.reach {
                    next.reach = offer;
                    self.improved.push_back(cell + face);
                }
            }
        }
    }
}
