//! The rays of one eye, followed from space to space.
//!
//! Each space keeps a bound on the rays that enter it, and passes on only those that also meet a portal. So a flood
//! goes round no corner. As octants come and change it only grows, which is quick and hides too little.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;
use std::time::Duration;

use glam::IVec3;
use quarry_mesh::lod::Octant;
use quarry_mesh::openings::{Portal, portal_bounds, portal_on_coarser};
use quarry_voxel::CellBox;

use super::beam::{Beam, Eye, EyeKind};
use super::graph::{Graph, Link, Node};

/// A fast camera's flood holds for as many more cells as it goes in this time, and starts afresh after twice that.
const LEAD_TIME: Duration = Duration::from_millis(100);
/// The least and the most of those cells that count.
const LEADS: [f64; 2] = [2.0, 8.0];
/// A camera that has gone further than this many cells has jumped, and is not fast.
const JUMP: f64 = 16.0;

pub struct Flood {
    pub eye: Eye,
    /// When it last started afresh.
    pub started: Duration,
    /// Whether it is due to start afresh, since that may hide more.
    pub is_loose: bool,
    /// Whether the eye has been given more slack for its speed.
    has_lead: bool,
    /// By node.
    visits: Vec<Visit>,
    /// The nodes whose beams have grown since they were passed on, nearest to the eye first.
    queue: BinaryHeap<Reverse<(i64, usize)>>,
    /// A cell that a sun's beams are measured from.
    anchor: Option<IVec3>,
}

#[derive(Clone, Default)]
struct Visit {
    is_seen: bool,
    is_queued: bool,
    /// The spaces that rays enter, by index.
    beams: Vec<(usize, Beam)>,
}

/// What a flood needs to know besides its eye.
pub struct FloodContext<'a> {
    pub graph: &'a Graph,
    /// Returns whether an octant is in view, and so will arrive if it has not.
    pub is_coming: &'a dyn Fn(Octant) -> bool,
    /// Whether meshes reach half a texel out of their octants, as smooth ones do.
    pub has_overhangs: bool,
}

impl Flood {
    pub fn new(eye: Eye) -> Self {
        Self {
            eye,
            started: Duration::ZERO,
            is_loose: false,
            has_lead: false,
            visits: Vec::new(),
            queue: BinaryHeap::new(),
            anchor: None,
        }
    }

    /// Returns whether it holds for an eye, with some share of its slack.
    pub fn holds_for(&self, eye: &Eye, share: f64, now: Duration) -> bool {
        self.eye.holds_for(eye, share) && !(self.has_lead && now > self.started + 2 * LEAD_TIME)
    }

    pub fn sees(&self, node: usize) -> bool {
        self.visits.get(node).is_some_and(|it| it.is_seen)
    }

    /// Forgets the rays in a node whose spaces have changed, and whether it is seen unless it `stays`.
    pub fn forget(&mut self, node: usize, stays: bool) {
        if let Some(visit) = self.visits.get_mut(node) {
            visit.beams.clear();
            visit.is_seen &= stays;
        }
    }

    /// Floods all nodes afresh from an eye.
    pub fn restart(&mut self, eye: Eye, now: Duration, context: &FloodContext) {
        let moved = self.eye.origin.distance(eye.origin);
        let lead = moved * LEAD_TIME.div_duration_f64(now.saturating_sub(self.started));
        self.has_lead = eye.kind == EyeKind::Camera && moved < JUMP && lead >= LEADS[0];
        self.eye =
            Eye { slack: eye.slack + if self.has_lead { lead.min(LEADS[1]) } else { 0.0 }, ..eye };
        self.started = now;
        self.is_loose = false;
        self.anchor = None;
        self.visits.resize(context.graph.capacity(), Visit::default());
        (0..self.visits.len()).for_each(|node| self.forget(node, false));
        (0..self.visits.len()).for_each(|node| self.start(node, context));
        self.run(context);
    }

    /// Lets the flood into some nodes that have come or changed, and on from there.
    pub fn grow(&mut self, fresh: &[usize], context: &FloodContext) {
        self.visits.resize(context.graph.capacity(), Visit::default());
        for &index in fresh {
            self.start(index, context);
            for link in context.graph.get(index).into_iter().flat_map(|it| &it.links) {
                if let Some(neighbor) = context
                    .graph
                    .get(link.node)
                    .filter(|_| !self.visits[link.node].beams.is_empty())
                {
                    self.enqueue(link.node, neighbor.octant);
                }
            }
        }
        self.run(context);
    }

    /// Starts the flood in a node, if the eye is in it or looks into it from outside all that is drawn.
    fn start(&mut self, index: usize, context: &FloodContext) {
        let Some(node) = context.graph.get(index) else { return };
        let anchor = *self.anchor.get_or_insert(node.octant.corner());
        if self.eye.is_in(node.octant) {
            self.visits[index].is_seen = true;
            return (0..node.openings.0.len())
                .for_each(|space| self.enter(index, node.octant, space, Beam::ALL));
        }
        for side in node.exposed_sides() {
            let beside = node.octant.beside(side);
            if !self.eye.passes(beside, side ^ 1)
                || self.eye.kind != EyeKind::Camera && (context.is_coming)(beside)
            {
                continue;
            }
            // Ground that the world's top or bottom cuts off has faces there, and no air.
            self.visits[index].is_seen |= side / 2 == 1;
            for (space, portals) in
                node.openings.0.iter().enumerate().filter(|(_, it)| it[side] != 0)
            {
                let beam =
                    self.eye.beam_through(context.bounds(portals[side], node.octant, side), anchor);
                self.enter(index, node.octant, space, beam);
            }
        }
    }

    fn enter(&mut self, index: usize, octant: Octant, space: usize, beam: Beam) {
        let visit = &mut self.visits[index];
        visit.is_seen = true;
        match visit.beams.iter_mut().find(|(other, _)| *other == space) {
            Some((_, known)) if known.union(beam) == *known => return,
            Some((_, known)) => *known = known.union(beam),
            None => visit.beams.push((space, beam)),
        }
        self.enqueue(index, octant);
    }

    fn enqueue(&mut self, index: usize, octant: Octant) {
        if !std::mem::replace(&mut self.visits[index].is_queued, true) {
            self.queue.push(Reverse((self.eye.depth(octant), index)));
        }
    }

    fn run(&mut self, context: &FloodContext) {
        let is_glancing = context.has_overhangs && self.eye.kind != EyeKind::Sun;
        while let Some(Reverse((_, index))) = self.queue.pop() {
            self.visits[index].is_queued = false;
            let Some(node) = context.graph.get(index) else { continue };
            let passes: [bool; 6] = std::array::from_fn(|side| self.eye.passes(node.octant, side));
            for at in 0..self.visits[index].beams.len() {
                let (space, beam) = self.visits[index].beams[at];
                let beam = self.eye.after_crossing(beam, node.octant);
                for &link in &node.links {
                    let exit = node.openings.0[space][link.side];
                    if exit != 0
                        && (passes[link.side] || is_glancing && !self.visits[link.node].is_seen)
                    {
                        self.cross(node, link, (exit, beam), passes[link.side], context);
                    }
                }
            }
        }
    }

    /// Lets the rays that meet a portal see the neighbour beyond it, and go on through its spaces if they `pass`.
    fn cross(
        &mut self,
        from: &Node,
        link: Link,
        (exit, beam): (Portal, Beam),
        pass: bool,
        context: &FloodContext,
    ) {
        let Some(to) = context.graph.get(link.node) else { return };
        let eye = self.eye;
        let anchor = self.anchor.unwrap_or_default();
        let through = |entry: Portal| {
            let side = link.side;
            let bounds = match from.octant.level.cmp(&to.octant.level) {
                _ if entry == 0 => None,
                Ordering::Equal => {
                    (exit & entry != 0).then(|| context.bounds(exit & entry, from.octant, side))
                }
                Ordering::Less => {
                    (portal_on_coarser(exit, from.octant, to.octant, side / 2) & entry != 0)
                        .then(|| context.bounds(exit, from.octant, side))
                }
                Ordering::Greater => {
                    (portal_on_coarser(entry, to.octant, from.octant, side / 2) & exit != 0)
                        .then(|| context.bounds(entry, to.octant, side ^ 1))
                }
            };
            beam.intersection(eye.beam_through(bounds?, anchor))
        };
        for (space, portals) in to.openings.0.iter().enumerate().filter(|_| pass) {
            if let Some(beam) = through(portals[link.side ^ 1]) {
                self.enter(link.node, to.octant, space, beam);
            }
        }
        // Rays that end on the neighbour's side see it too.
        let visit = &mut self.visits[link.node];
        visit.is_seen = visit.is_seen || through(Portal::MAX).is_some();
    }
}

impl FloodContext<'_> {
    /// Returns a box around a portal in one side of an octant.
    fn bounds(&self, portal: Portal, octant: Octant, side: usize) -> CellBox {
        let cells = portal_bounds(portal, octant, side);
        let overhang = if self.has_overhangs { octant.scale() } else { 0 };
        CellBox { min: cells.min, max: cells.max + overhang }
    }
}
