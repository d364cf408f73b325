//! Structural support: what holds each cell up, found by searching outwards from it until something does.
//!
//! A search *joins* the cells that it passes, and support then spreads among those as far as the rules let it. So a
//! reach is never too high, and it is exact once every cell that is near enough to help has joined.

mod grid;
mod rules;

use std::collections::VecDeque;
use std::sync::Arc;

use glam::IVec3;

use crate::{BlockTable, CellBox};
pub use grid::Fetch;
use grid::{Grid, IN_PIECE, JOINED, Node, TOO_LARGE};
pub use rules::MAX_SPAN;
use rules::{FACES, GROUNDED, LOOSE, Member, Reach};

/// A piece with more cells than this is too large to search, and counts as supported. It never falls.
const MAX_PIECE_CELLS: usize = 1 << 20;
/// In a world with no floor, terrain of more cells than this is an island, and floats.
const MAX_LOOSE_ROCK_CELLS: usize = 4096;
/// A piece that winds through more chunks than this is too large to search, and counts as supported.
pub const MAX_PIECE_CHUNKS: usize = 4096;

/// In a large piece, a search goes up to this many cells further than it must, and so answers for its neighbours too.
const MAX_SLACK: usize = 64;

/// When a search may stop.
#[derive(Clone, Copy)]
struct Goal {
    /// The reach that ends the search as soon as the cell has it.
    enough: Reach,
    /// How many cells further than it must the search goes through construction.
    slack: i16,
}

impl Goal {
    /// Finds a cell's exact reach.
    const EXACT: Self = Self { enough: GROUNDED, slack: 0 };

    /// Returns the goal that finds only whether a cell is loose.
    fn any_support(slack: i16) -> Self {
        Self { enough: LOOSE + 1, slack }
    }
}

/// Computes support for one state of a world. It caches its results, so many queries cost little more than one.
pub struct Solver {
    grid: Grid,
    /// Connected terrain with more cells than this supports itself.
    max_loose_terrain: usize,
    /// The cells of the present search, each with how far it had been searched before.
    visited: Vec<(IVec3, i16)>,
    /// The cells that the search has yet to visit, each with the least reach that would be of use.
    frontier: VecDeque<(IVec3, i16)>,
    /// The cells whose higher reach has yet to be passed on to their neighbours.
    improved: VecDeque<IVec3>,
}

impl Solver {
    /// Creates a solver for a world with these bounds. `has_floor` says whether its lowest layer is solid.
    pub fn new(table: Arc<BlockTable>, bounds: CellBox, has_floor: bool) -> Self {
        Self {
            max_loose_terrain: if has_floor { MAX_PIECE_CELLS } else { MAX_LOOSE_ROCK_CELLS },
            grid: Grid::new(table, bounds),
            visited: Vec::new(),
            frontier: VecDeque::new(),
            improved: VecDeque::new(),
        }
    }

    /// Returns each chunk that the solver's results depend on.
    pub fn chunks(&self) -> impl ExactSizeIterator<Item = IVec3> {
        self.grid.chunks.iter().map(|&(at, _)| at)
    }

    /// Returns whether every chunk that the solver asked for could be fetched. If not, its results are invalid.
    pub fn is_informed(&self) -> bool {
        self.grid.chunks.iter().all(|(_, cells)| cells.is_some())
    }

    /// Returns a cell's support: 1 if it is grounded, towards 0 at the end of a span, and 0 if it is loose or air.
    pub fn support(&mut self, cell: IVec3, fetch: Fetch) -> f64 {
        let member = self.grid.node(cell, fetch).member;
        if member.bears_load() { member.share(self.search(cell, Goal::EXACT, fetch)) } else { 0.0 }
    }

    /// Returns the loose pieces that a change to some cells has disturbed. A piece is a set of loose cells
    /// that are connected by faces.
    ///
    /// A cell is disturbed if its support may have come through a changed cell, or through a loose one.
    pub fn pieces(
        &mut self,
        changed: impl Iterator<Item = IVec3>,
        fetch: Fetch,
    ) -> Vec<Vec<IVec3>> {
        let mut disturbed = VecDeque::new();
        let mut pieces = Vec::new();
        for cell in changed {
            FACES
                .into_iter()
                .chain([IVec3::ZERO])
                .for_each(|face| self.disturb(cell + face, GROUNDED, &mut disturbed, fetch));
        }
        while let Some(cell) = disturbed.pop_front() {
            let node = *self.grid.node(cell, fetch);
            if node.flags & IN_PIECE != 0 {
                continue;
            } else if self.search(cell, Goal::any_support(0), fetch) == LOOSE {
                pieces.extend(self.piece(cell, &mut disturbed, fetch));
            } else if !node.member.is_terrain() && !node.member.is_anchored {
                for face in FACES {
                    let suspect_reach = Member::ANCHOR.offer(
                        node.suspect_reach,
                        face,
                        self.grid.node(cell + face, fetch).member,
                    );
                    self.disturb(cell + face, suspect_reach, &mut disturbed, fetch);
                }
            }
        }
        pieces
    }

    /// Queues a cell to be checked, if more of its reach is in doubt than was known.
    fn disturb(
        &mut self,
        cell: IVec3,
        suspect_reach: Reach,
        disturbed: &mut VecDeque<IVec3>,
        fetch: Fetch,
    ) {
        let node = self.grid.node(cell, fetch);
        if node.member.bears_load() && suspect_reach > node.suspect_reach {
            node.suspect_reach = suspect_reach;
            disturbed.push_back(cell);
        }
    }

    /// Returns the piece that a loose cell is in, unless it is too large. Disturbs the cells around the piece.
    fn piece(
        &mut self,
        first: IVec3,
        disturbed: &mut VecDeque<IVec3>,
        fetch: Fetch,
    ) -> Option<Vec<IVec3>> {
        let mut cells = vec![first];
        let mut next = 0;
        let mut is_too_large = false;
        let most_chunks = self.grid.chunks.len() + MAX_PIECE_CHUNKS;
        self.grid.node(first, fetch).flags |= IN_PIECE;
        while !is_too_large && let Some(&from) = cells.get(next) {
            for cell in FACES.map(|face| from + face) {
                let node = *self.grid.node(cell, fetch);
                let slack = (cells.len() / 32).min(MAX_SLACK) as i16;
                if !node.member.bears_load() || node.flags & IN_PIECE != 0 {
                    is_too_large |= node.flags & TOO_LARGE != 0;
                } else if self.search(cell, Goal::any_support(slack), fetch) == LOOSE {
                    self.grid.node(cell, fetch).flags |= IN_PIECE;
                    cells.push(cell);
                } else {
                    self.disturb(cell, GROUNDED, disturbed, fetch);
                }
            }
            is_too_large |= cells.len() > MAX_PIECE_CELLS || self.grid.chunks.len() > most_chunks;
            next += 1;
        }
        cells
            .iter()
            .take_while(|_| is_too_large)
            .for_each(|&cell| self.grid.node(cell, fetch).flags |= TOO_LARGE);
        (!is_too_large).then_some(cells)
    }

    /// Returns a load-bearing cell's reach, or at least as much of it as the goal needs.
    ///
    /// Through terrain the search goes depth first, and downwards first, which soon meets bedrock. Through construction it
    /// goes outwards evenly, and no further than a span and some slack.
    fn search(&mut self, target: IVec3, goal: Goal, fetch: Fetch) -> Reach {
        let Goal { enough, slack } = goal;
        let node = *self.grid.node(target, fetch);
        if node.reach >= enough || node.searched <= 1 {
            return node.reach;
        }
        let mut cells = 0;
        let mut most_chunks = self.grid.chunks.len() + MAX_PIECE_CHUNKS;
        let mut root = target;
        self.frontier.push_back((target, 1 - slack));
        while self.grid.node(target, fetch).reach < enough
            && let Some((cell, need)) = self.frontier.pop_front()
        {
            if self.visit(cell, need, 1 - slack, fetch).is_some_and(Member::is_terrain) {
                cells += 1;
                root = cell;
            }
            // Only the terrain counts as supported, so a beam that is too long still breaks off it.
            if cells > self.max_loose_terrain || self.grid.chunks.len() > most_chunks {
                self.raise(std::mem::replace(&mut root, target), GROUNDED, fetch);
                cells = 0;
                most_chunks = self.grid.chunks.len() + MAX_PIECE_CHUNKS;
            }
        }
        // A search that ends early has not covered all that it marked, so those marks are undone.
        let reach = self.grid.node(target, fetch).reach;
        for (cell, before) in self.visited.drain(..).rev().take_while(|_| reach >= enough) {
            self.grid.node(cell, fetch).searched = before;
        }
        self.frontier.clear();
        reach
    }

    /// Joins a cell that is of use if it has a reach of `need`, and queues the neighbours that could give it
    /// that. Terrain needs only `least`. Returns the cell's member, unless there was nothing to do.
    fn visit(&mut self, cell: IVec3, need: i16, least: i16, fetch: Fetch) -> Option<Member> {
        let node = self.grid.node(cell, fetch);
        let Node { member, reach: old, .. } = *node;
        let need = if member.is_terrain() { i16::MIN } else { need };
        if node.searched <= need || old == GROUNDED {
            return None;
        }
        node.flags |= JOINED;
        self.visited.push((cell, std::mem::replace(&mut node.searched, need)));
        let around = FACES.map(|face| *self.grid.node(cell + face, fetch));
        let offers =
            FACES.iter().zip(&around).map(|(&face, it)| it.member.offer(it.reach, -face, member));
        let reach = offers.fold(old, Reach::max);
        if reach > old {
            self.raise(cell, reach, fetch);
        }
        for (face, next) in FACES
            .into_iter()
            .zip(around)
            .filter(|(_, it)| reach < GROUNDED && it.member.bears_load())
        {
            let is_direct = member.is_terrain() || face.y < 0;
            let wanted = (need + i16::from(!is_direct)).max(least);
            if next.searched <= wanted {
                continue;
            } else if is_direct {
                self.frontier.push_front((cell + face, wanted));
            } else if need <= member.span.into() {
                self.frontier.push_back((cell + face, wanted));
            }
        }
        Some(member)
    }

    /// Gives a cell a higher reach, and passes that on to every joined cell.
    fn raise(&mut self, cell: IVec3, reach: Reach, fetch: Fetch) {
        self.grid.node(cell, fetch).reach = reach;
        self.improved.push_back(cell);
        while let Some(cell) = self.improved.pop_front() {
            let from = *self.grid.node(cell, fetch);
            for face in FACES {
                let next = self.grid.node(cell + face, fetch);
                let offer = from.member.offer(from.reach, face, next.member);
                if next.flags & JOINED != 0 && offer > next.reach {
                    next.reach = offer;
                    self.improved.push_back(cell + face);
                }
            }
        }
    }
}
