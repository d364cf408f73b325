//! What holds each cell up, found by searching outwards from it until something does.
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
use grid::{Grid, JOINED, STANDS, TAKEN};
pub use rules::MAX_SPAN;
use rules::{FACES, GROUNDED, LOOSE, Member, Reach};

/// Whatever has more cells than this is too large to search, and counts as held. It never falls.
const MAX_PIECE_CELLS: usize = 1 << 20;
/// So does what winds through more chunks than this.
pub const MAX_PIECE_CHUNKS: usize = 4096;

/// In a large piece, a search goes up to this many cells further than it must, and so answers for its neighbours too.
const MAX_SLACK: usize = 64;

/// Answers for one state of a world. It keeps what it has found, so many questions cost little more than one.
pub struct Solver {
    grid: Grid,
    /// The cells of the present search, each with how far it had been searched before.
    visited: Vec<(IVec3, i16)>,
    /// Each with the least reach that would be of use.
    waiting: VecDeque<(IVec3, i16)>,
    improved: VecDeque<IVec3>,
}

impl Solver {
    /// For a world of these cells.
    pub fn new(table: Arc<BlockTable>, bounds: CellBox) -> Self {
        let (visited, waiting, improved) = Default::default();
        Self { grid: Grid::new(table, bounds), visited, waiting, improved }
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
        if member.is_solid() { member.share(self.search(cell, (GROUNDED, 0), fetch)) } else { 0.0 }
    }

    /// The loose pieces that a change to some cells has disturbed. A piece is all that is loose and joined by faces.
    ///
    /// A cell is disturbed if its support may have come through one of those, or through one that is loose.
    pub fn pieces(
        &mut self,
        changed: impl Iterator<Item = IVec3>,
        fetch: Fetch,
    ) -> Vec<Vec<IVec3>> {
        let (mut disturbed, mut pieces) = (VecDeque::new(), Vec::new());
        for cell in changed {
            FACES
                .into_iter()
                .chain([IVec3::ZERO])
                .for_each(|face| self.disturb(cell + face, GROUNDED, &mut disturbed, fetch));
        }
        while let Some(cell) = disturbed.pop_front() {
            let node = *self.grid.node(cell, fetch);
            if node.marks & TAKEN != 0 {
                continue;
            } else if self.search(cell, (LOOSE + 1, 0), fetch) == LOOSE {
                pieces.extend(self.piece(cell, &mut disturbed, fetch));
            } else if !node.member.is_terrain() && !node.member.is_anchored {
                for face in FACES {
                    let hope = Member::ANCHOR.offer(
                        node.hope,
                        face,
                        self.grid.node(cell + face, fetch).member,
                    );
                    self.disturb(cell + face, hope, &mut disturbed, fetch);
                }
            }
        }
        pieces
    }

    fn disturb(&mut self, cell: IVec3, hope: Reach, disturbed: &mut VecDeque<IVec3>, fetch: Fetch) {
        let node = self.grid.node(cell, fetch);
        if node.member.is_solid() && hope > node.hope {
            node.hope = hope;
            disturbed.push_back(cell);
        }
    }

    /// The piece that a loose cell is in, unless that is too large. It disturbs the cells around that.
    fn piece(
        &mut self,
        first: IVec3,
        disturbed: &mut VecDeque<IVec3>,
        fetch: Fetch,
    ) -> Option<Vec<IVec3>> {
        let (mut cells, mut next, mut stands) = (vec![first], 0, false);
        let most_chunks = self.grid.chunks.len() + MAX_PIECE_CHUNKS;
        self.grid.node(first, fetch).marks |= TAKEN;
        while !stands && let Some(&from) = cells.get(next) {
            for cell in FACES.map(|face| from + face) {
                let (node, slack) =
                    (*self.grid.node(cell, fetch), (cells.len() / 32).min(MAX_SLACK) as i16);
                if !node.member.is_solid() || node.marks & TAKEN != 0 {
                    stands |= node.marks & STANDS != 0;
                } else if self.search(cell, (LOOSE + 1, slack), fetch) == LOOSE {
                    self.grid.node(cell, fetch).marks |= TAKEN;
                    cells.push(cell);
                } else {
                    self.disturb(cell, GROUNDED, disturbed, fetch);
                }
            }
            stands |= cells.len() > MAX_PIECE_CELLS || self.grid.chunks.len() > most_chunks;
            next += 1;
        }
        cells
            .iter()
            .take_while(|_| stands)
            .for_each(|&cell| self.grid.node(cell, fetch).marks |= STANDS);
        (!stands).then_some(cells)
    }

    /// A solid cell's reach, or at least as much of it as is enough.
    ///
    /// Through terrain it goes depth first, and downwards first, which soon meets bedrock. Through construction it
    /// goes outwards evenly, and no further than a span and some slack.
    fn search(&mut self, target: IVec3, (enough, slack): (Reach, i16), fetch: Fetch) -> Reach {
        let node = *self.grid.node(target, fetch);
        if node.reach >= enough || node.searched <= 1 {
            return node.reach;
        }
        let (mut cells, mut most_chunks, mut root) =
            (0, self.grid.chunks.len() + MAX_PIECE_CHUNKS, target);
        self.waiting.push_back((target, 1 - slack));
        while self.grid.node(target, fetch).reach < enough
            && let Some((cell, need)) = self.waiting.pop_front()
        {
            if self.visit(cell, (need, 1 - slack), fetch).is_some_and(Member::is_terrain) {
                (cells, root) = (cells + 1, cell);
            }
            // It is the ground that counts as held, so a beam that is too long still breaks off it.
            if cells > MAX_PIECE_CELLS || self.grid.chunks.len() > most_chunks {
                self.raise(std::mem::replace(&mut root, target), GROUNDED, fetch);
                (cells, most_chunks) = (0, self.grid.chunks.len() + MAX_PIECE_CHUNKS);
            }
        }
        // One that ends early has not searched all that it set out to.
        let reach = self.grid.node(target, fetch).reach;
        for (cell, before) in self.visited.drain(..).rev().take_while(|_| reach >= enough) {
            self.grid.node(cell, fetch).searched = before;
        }
        self.waiting.clear();
        reach
    }

    /// Joins a cell that is of use with some reach, and queues the neighbours that could give it that. Terrain is
    /// content with the least. Returns the cell, unless there was nothing to do.
    fn visit(&mut self, cell: IVec3, (need, least): (i16, i16), fetch: Fetch) -> Option<Member> {
        let node = self.grid.node(cell, fetch);
        let (member, old) = (node.member, node.reach);
        let need = if member.is_terrain() { i16::MIN } else { need };
        if node.searched <= need || old == GROUNDED {
            return None;
        }
        node.marks |= JOINED;
        self.visited.push((cell, std::mem::replace(&mut node.searched, need)));
        let around = FACES.map(|face| *self.grid.node(cell + face, fetch));
        let offers =
            FACES.iter().zip(&around).map(|(&face, it)| it.member.offer(it.reach, -face, member));
        let reach = offers.fold(old, Reach::max);
        if reach > old {
            self.raise(cell, reach, fetch);
        }
        for (face, next) in
            FACES.into_iter().zip(around).filter(|(_, it)| reach < GROUNDED && it.member.is_solid())
        {
            let is_direct = member.is_terrain() || face.y < 0;
            let wanted = (need + i16::from(!is_direct)).max(least);
            if next.searched <= wanted {
                continue;
            } else if is_direct {
                self.waiting.push_front((cell + face, wanted));
            } else if need <= member.span.into() {
                self.waiting.push_back((cell + face, wanted));
            }
        }
        Some(member)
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
