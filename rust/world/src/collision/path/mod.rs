//! Finding a path for a walker through the cells, with no baking.
//!
//! This is A* over the columns of cells. A move counts only once [`Moves`] has had a real walker make it, which is
//! done when the move is next in line. So the search knows nothing of styles or shapes, and few moves are tried.
//! Those trials take long ticks. So the delicate moves of a found path are rehearsed in short ones, and the search
//! starts again without any that fail.

mod moves;
mod rehearsal;

use std::collections::BinaryHeap;

use glam::{DVec3, IVec2, IVec3, Vec3Swizzles};
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::map::Map;
use moves::{Moves, Stance};
use rehearsal::FailedMoves;

/// The distance to the goal counts this many times. A path is at most that much longer than the shortest, and far quicker to find.
const GREED: f64 = 1.2;
/// A metre through liquid costs this many on dry ground.
const LIQUID_COST: f64 = 3.0;
/// Each cell of rising or falling costs this many of walking.
const HEIGHT_COST: f64 = 0.25;
/// A goal from which the walker would slide more than this many cells is no place to stand.
const MAX_SLIDE: f64 = 0.75;
/// Costs are ordered in this many steps to a cell.
const COST_STEPS: f64 = 1024.0;
const SIDEWAYS: [[i32; 2]; 8] =
    [[1, 0], [-1, 0], [0, 1], [0, -1], [1, 1], [1, -1], [-1, 1], [-1, -1]];
/// A search starts with room for this many nodes, which most need.
const USUAL_NODES: usize = 256;

/// Who a path is for. Lengths are in cells.
#[derive(Clone, Copy, Debug)]
pub struct PathOptions {
    /// The length of a metre, by which the walker's speeds are known.
    pub metre: f64,
    /// The walker's box.
    pub size: DVec3,
    /// How high a step it walks up.
    pub step_height: f64,
    /// How far it may fall.
    pub max_drop: f64,
    /// Whether it may go where liquid is over its waist.
    pub can_swim: bool,
    /// Whether it may go up and down climbable cells.
    pub can_climb: bool,
    /// The search gives up after reaching this many places.
    pub max_cells: usize,
    /// Whether a search that fails gives the path to the place that is nearest to the goal.
    pub allows_partial: bool,
}

/// A place that the walker has reached.
struct Node {
    stance: Stance,
    column: IVec2,
    cost: f64,
    parent: Option<usize>,
}

/// A move to try, in one number that is quick to compare. The cheapest is the greatest, and of equals the one from the latest node.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct OpenMove(u128);

impl OpenMove {
    /// `estimate` is the cost of a path by way of the move.
    fn new(estimate: f64, node: usize, direction: IVec3) -> Self {
        let cheapness = !((estimate * COST_STEPS) as u64);
        let [x, y, z] = direction.to_array().map(|step| (step + 1) as u8);
        let rest = (node as u64) << 32 | u64::from(u32::from_be_bytes([0, x, y, z]));
        Self(u128::from(cheapness) << 64 | u128::from(rest))
    }

    /// Returns the node that it starts from.
    fn node(&self) -> usize {
        (self.0 >> 32) as u32 as usize
    }

    fn direction(&self) -> IVec3 {
        let [_, x, y, z] = (self.0 as u32).to_be_bytes().map(i32::from);
        IVec3::new(x, y, z) - 1
    }
}

struct Search<'a> {
    moves: Moves<'a>,
    options: PathOptions,
    goal: DVec3,
    failed: FailedMoves,
    nodes: Vec<Node>,
    /// The column and the rounded height of each node.
    reached: FxHashSet<IVec3>,
    open: BinaryHeap<OpenMove>,
}

/// Returns the places for a walker's feet from one point to another, about a cell apart. It is empty if there is no path.
///
/// Each end drops to the ground under it. `skin` is as for a [`crate::Hull`].
pub fn find_path(
    map: &mut Map,
    [from, to]: [DVec3; 2],
    skin: f64,
    options: PathOptions,
) -> Vec<DVec3> {
    let mut moves = Moves::new(map, skin, options);
    let stays_near = |it: &Stance| {
        it.feet.xz().distance(to.xz()) <= MAX_SLIDE + options.size.xz().max_element() / 2.0
    };
    let goal = moves.settle(to).filter(stays_near).map(|it| it.feet);
    let goal = goal.or(options.allows_partial.then_some(to));
    let Some((start, goal)) = moves.settle(from).zip(goal) else { return Vec::new() };
    let mut search = Search {
        moves,
        options,
        goal,
        failed: FailedMoves::default(),
        nodes: Vec::with_capacity(USUAL_NODES),
        reached: FxHashSet::with_capacity_and_hasher(USUAL_NODES, FxBuildHasher),
        open: BinaryHeap::with_capacity(SIDEWAYS.len() * USUAL_NODES),
    };
    // Of the ways that the walker is sure to manage, the one that ends nearest to the goal.
    let mut partial = Vec::new();
    let distance = |path: &[DVec3]| path.last().map_or(f64::INFINITY, |it| it.distance(goal));
    loop {
        let found = search.run(start);
        let is_whole = found.is_some();
        let path = found.or_else(|| options.allows_partial.then(|| search.nearest_path()));
        let Some(path) = path else { return Vec::new() };
        let has_passed = search.failed.rehearse(&mut search.moves, &path);
        if is_whole && has_passed {
            return path.iter().map(|it| it.feet).collect();
        }
        let feet = search.walkable_part(&path);
        partial = std::cmp::min_by(partial, feet, |a, b| distance(a).total_cmp(&distance(b)));
        if !is_whole {
            return partial;
        }
        search.options.max_cells = search.options.max_cells.saturating_sub(search.nodes.len());
    }
}

impl Search<'_> {
    /// Returns where in a column the walker stands. One that needs an even number of cells stands between them.
    fn offset(&self) -> glam::DVec2 {
        self.options.size.xz().ceil().max(glam::DVec2::ONE) % 2.0 / 2.0
    }

    fn run(&mut self, start: Stance) -> Option<Vec<Stance>> {
        self.nodes.clear();
        self.reached.clear();
        self.open.clear();
        let column = (start.feet.xz() - self.offset()).round().as_ivec2();
        self.add(Node { stance: start, column, cost: 0.0, parent: None });
        self.open.push(OpenMove::new(0.0, 0, IVec3::ZERO));
        loop {
            if let Some(path) = self.finish() {
                return Some(path);
            }
            let node = self.next_node()?;
            self.add(node);
            (self.nodes.len() <= self.options.max_cells).then_some(())?;
        }
    }

    /// Tries moves until one reaches a new place.
    fn next_node(&mut self) -> Option<Node> {
        loop {
            let open = self.open.pop()?;
            let parent = open.node();
            let direction = open.direction();
            let Node { stance, column, cost, .. } = self.nodes[parent];
            let column = column + direction.xz();
            let place = |feet: DVec3| IVec3::new(column.x, feet.y.round() as i32, column.y);
            let level = place(stance.feet);
            // Whatever is reached within a cell of the same height is where this move would lead.
            let heights = if direction.y == 0 && !stance.moves_vertically {
                -1..=1
            } else {
                direction.y..=direction.y
            };
            if heights.into_iter().any(|y| self.reached.contains(&(level + IVec3::Y * y))) {
                continue;
            }
            let next = match direction.y {
                0 => self.moves.walk(stance, column.as_dvec2() + self.offset()),
                way => self.moves.climb(stance, way.into()),
            };
            let next = next.filter(|it| !self.failed.contains(stance, *it));
            if let Some(next) = next.filter(|it| self.reached.insert(place(it.feet))) {
                let motion = next.feet - stance.feet;
                let length = motion.xz().length().max(direction.y.abs().into())
                    + HEIGHT_COST * motion.y.abs();
                let cost = cost + length * if next.is_wet { LIQUID_COST } else { 1.0 };
                return Some(Node { stance: next, column, cost, parent: Some(parent) });
            }
        }
    }

    /// Records a node, and the moves from it.
    fn add(&mut self, node: Node) {
        let open = |direction: IVec3| {
            let left = (self.goal - node.stance.feet - direction.as_dvec3()).abs();
            let level = left.x.max(left.z) + (std::f64::consts::SQRT_2 - 1.0) * left.x.min(left.z);
            let estimate =
                node.cost + direction.as_dvec3().length() + GREED * (level + HEIGHT_COST * left.y);
            OpenMove::new(estimate, self.nodes.len(), direction)
        };
        self.open.extend(SIDEWAYS.map(|[x, z]| open(IVec3::new(x, 0, z))));
        if node.stance.moves_vertically {
            self.open.extend([IVec3::Y, IVec3::NEG_Y].map(open));
        }
        self.nodes.push(node);
    }

    /// Returns the path, if the walker can get from the last node to the goal.
    fn finish(&mut self) -> Option<Vec<Stance>> {
        let last = self.nodes.last()?;
        let left = (self.goal - last.stance.feet).abs();
        (left.x.max(left.z) <= 1.0 && left.y <= 2.0).then_some(())?;
        let end = self.moves.arrive(last.stance, self.goal)?;
        (!self.failed.contains(last.stance, end)).then_some(())?;
        Some(self.path_to(last, end))
    }

    /// Returns the path to the place that the last run has reached nearest to the goal.
    fn nearest_path(&self) -> Vec<Stance> {
        let distance = |it: &Node| it.stance.feet.distance_squared(self.goal);
        let nearest = self.nodes.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)));
        nearest.map_or_else(Vec::new, |it| self.path_to(it, it.stance))
    }

    /// Returns the path through a node to an end beside it.
    fn path_to(&self, last: &Node, end: Stance) -> Vec<Stance> {
        let nodes = std::iter::successors(Some(last), |it| it.parent.map(|at| &self.nodes[at]));
        let mut path = Vec::from_iter([end].into_iter().chain(nodes.map(|it| it.stance)));
        path.dedup_by(|a, b| a.feet.distance(b.feet) < 0.01);
        path.reverse();
        path
    }

    /// Returns the feet along a path, up to its first move that has failed.
    fn walkable_part(&self, path: &[Stance]) -> Vec<DVec3> {
        let moves = path.windows(2).take_while(|it| !self.failed.contains(it[0], it[1])).count();
        path[..=moves].iter().map(|it| it.feet).collect()
    }
}
