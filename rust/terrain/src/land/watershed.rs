//! Where rivers and lakes are, and how high their water stands.
//!
//! The land is cut into square watersheds, which no river leaves. Each is sampled at the nodes of a jittered
//! hexagonal grid. A search spreads from the sea, always to the lowest node next, and so gives every node a way
//! down through the lowest passes. A node that drains enough others has a river. Water never rises on its way,
//! so a river cuts through whatever lies between it and the sea.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{IVec2, Vec2};

use crate::WaterSettings;
use crate::noise::Seed;

const NODES_ACROSS: i32 = 64;
const NODE_SPACING: i32 = 48;
/// The side of a watershed, in cells.
pub const WATERSHED_SIDE: i32 = NODES_ACROSS * NODE_SPACING;
/// Rivers keep this many nodes from a watershed's edge, and lakes one more, so that their valleys end within it.
const MARGIN: i32 = 2;
/// The fewest joined nodes under water that are a sea. A river would fill a smaller pond once it was woken.
const SEA_NODES: usize = 24;
/// The nodes that the smallest stream drains, at the greatest `river_amount`.
const LEAST_CATCHMENT: f32 = 8.0;
const LEAST_HALF_WIDTH: f32 = 2.0;
/// The reaches of the curve through one node.
const PIECES: usize = 4;
/// The most that the ground around a lake may typically be above its lowest point.
const MAX_RIM_RISE: f32 = 7.0;
/// Reaches are sorted into bands along x of this width, which is the furthest that one keeps a lake away.
const LAKE_BAND: f32 = 160.0;

/// A straight piece of a river or a lake, with round ends. Positions are from the watershed's corner.
#[derive(Clone, Copy)]
pub struct Reach {
    pub from: Vec2,
    pub to: Vec2,
    pub half_width: f32,
    /// The y of the first cell above the water at each end. If they differ, there is a fall in the middle.
    pub levels: [f32; 2],
}

/// Returns the heights of the land at points of a watershed. The flag asks for erosion too, which is slow.
pub type Heights<'a> = &'a dyn Fn(&[Vec2], bool) -> Vec<f32>;

/// Returns every reach of a watershed.
pub fn reaches(settings: &WaterSettings, seed: Seed, heights_at: Heights) -> Vec<Reach> {
    let positions =
        Vec::from_iter((0..NODES_ACROSS.pow(2) as usize).map(|node| position(node, seed)));
    let heights = node_heights(&positions, heights_at);
    let grid =
        Grid { settings, sea_level: settings.level() as f32, seed, positions, heights, heights_at };
    let mut reaches = if settings.river_amount > 0.0 { grid.rivers() } else { Vec::new() };
    grid.add_lakes(&mut reaches);
    reaches
}

/// Measures the nodes in blocks of 4 x 4. A batch of points that are near to each other has fewer biomes to blend.
fn node_heights(positions: &[Vec2], heights_at: Heights) -> Vec<f32> {
    let across = NODES_ACROSS as usize;
    let node = |index: usize| {
        let [block, within] = [index / 16, index % 16];
        (block / (across / 4) * 4 + within / 4) * across + block % (across / 4) * 4 + within % 4
    };
    let points = Vec::from_iter((0..positions.len()).map(|index| positions[node(index)]));
    let mut heights = vec![0.0; positions.len()];
    for (index, height) in heights_at(&points, false).into_iter().enumerate() {
        heights[node(index)] = height;
    }
    heights
}

/// A watershed's nodes.
struct Grid<'a> {
    settings: &'a WaterSettings,
    sea_level: f32,
    seed: Seed,
    positions: Vec<Vec2>,
    heights: Vec<f32>,
    heights_at: Heights<'a>,
}

/// A node that a river runs through.
struct RiverNode {
    node: usize,
    /// The indices of the river nodes that flow into it, the largest last.
    inflows: Vec<usize>,
    half_width: f32,
    is_mouth: bool,
    /// A curve from halfway to the largest inflow, to halfway to the next node.
    points: [Vec2; PIECES + 1],
    levels: [f32; PIECES + 1],
}

impl Grid<'_> {
    /// Returns whether each node is in a sea.
    fn seas(&self) -> Vec<bool> {
        let mut is_unseen =
            Vec::from_iter(self.heights.iter().map(|&height| height < self.sea_level - 2.0));
        let mut is_sea = vec![false; is_unseen.len()];
        for first in 0..is_sea.len() {
            let mut body = Vec::from_iter(std::mem::take(&mut is_unseen[first]).then_some(first));
            let mut next = 0;
            while let Some(&node) = body.get(next) {
                body.extend(neighbors(node).filter(|&it| std::mem::take(&mut is_unseen[it])));
                next += 1;
            }
            body.iter().for_each(|&node| is_sea[node] = body.len() >= SEA_NODES);
        }
        is_sea
    }

    /// Returns each node that drains to a sea with the one that it drains to, from the mouths up.
    fn drainage(&self, is_sea: &[bool]) -> Vec<(usize, usize)> {
        // One word orders by height and then by node, and is quick to compare.
        let key = |node: usize| Reverse(((self.heights[node] * 64.0) as i64) << 16 | node as i64);
        let is_coast = |&node: &usize| {
            is_sea[node] && is_within(node, MARGIN) && neighbors(node).any(|it| !is_sea[it])
        };
        let mut frontier = BinaryHeap::from_iter((0..is_sea.len()).filter(is_coast).map(key));
        let mut is_reached = is_sea.to_vec();
        let mut drainage = Vec::new();
        while let Some(Reverse(lowest)) = frontier.pop() {
            let node = usize::from(lowest as u16);
            for next in neighbors(node).filter(|&it| is_within(it, MARGIN)) {
                if !std::mem::replace(&mut is_reached[next], true) {
                    drainage.push((next, node));
                    frontier.push(key(next));
                }
            }
        }
        drainage
    }

    /// Returns the nodes of all rivers, each after those that flow into it.
    fn river_nodes(&self) -> Vec<RiverNode> {
        let is_sea = self.seas();
        let least = LEAST_CATCHMENT / (self.settings.river_amount * self.settings.river_amount);
        let mut catchments = vec![1.0; is_sea.len()];
        let mut inflows = vec![Vec::new(); is_sea.len()];
        let mut rivers = Vec::new();
        for (node, next) in self.drainage(&is_sea).into_iter().rev() {
            catchments[next] += catchments[node];
            if catchments[node] < least {
                continue;
            }
            let share = ((catchments[node] / least).sqrt() / 3.5).min(1.0);
            let half_width = (self.settings.river_width / 2.0 * share).max(LEAST_HALF_WIDTH);
            rivers.push(self.river_node(
                node,
                Some(next),
                std::mem::take(&mut inflows[node]),
                half_width,
                &rivers,
            ));
            if is_sea[next] {
                rivers.push(self.river_node(
                    next,
                    None,
                    vec![rivers.len() - 1],
                    half_width,
                    &rivers,
                ));
            } else {
                inflows[next].push(rivers.len() - 1);
            }
        }
        rivers
    }

    fn river_node(
        &self,
        node: usize,
        next: Option<usize>,
        mut inflows: Vec<usize>,
        half_width: f32,
        rivers: &[RiverNode],
    ) -> RiverNode {
        inflows.sort_by(|&a, &b| rivers[a].half_width.total_cmp(&rivers[b].half_width));
        let own = self.positions[node];
        let halfway =
            |other: Option<usize>| other.map_or(own, |it| own.midpoint(self.positions[it]));
        let from = halfway(inflows.last().map(|&it| rivers[it].node));
        let to = halfway(next);
        let points = std::array::from_fn(|piece| {
            let share = piece as f32 / PIECES as f32;
            from.lerp(own, share).lerp(own.lerp(to, share), share)
        });
        RiverNode {
            node,
            inflows,
            half_width,
            is_mouth: next.is_none(),
            points,
            levels: [self.sea_level; PIECES + 1],
        }
    }

    fn rivers(&self) -> Vec<Reach> {
        let mut rivers = self.river_nodes();
        let heights =
            (self.heights_at)(&Vec::from_iter(rivers.iter().flat_map(|it| it.points)), true);
        for (index, heights) in heights.chunks(PIECES + 1).enumerate() {
            let (upstream, [river, ..]) = rivers.split_at_mut(index) else { break };
            let mut level = river
                .inflows
                .iter()
                .map(|&it| upstream[it].levels[PIECES])
                .fold(f32::MAX, f32::min);
            for (own, height) in river.levels.iter_mut().zip(heights).filter(|_| !river.is_mouth) {
                level = level.min((height - 1.0).floor()).max(self.sea_level);
                *own = level;
            }
            // A fall needs a straight lip across one channel. So rivers meet, and rise, on level water.
            if river.inflows.len() != 1 {
                river.levels = [river.levels[PIECES]; PIECES + 1];
            }
            river.inflows.iter().for_each(|&it| upstream[it].levels[PIECES] = river.levels[0]);
        }
        let mut reaches = Vec::new();
        for river in &rivers {
            reaches.extend((0..PIECES).map(|piece| Reach {
                from: river.points[piece],
                to: river.points[piece + 1],
                half_width: river.half_width,
                levels: [river.levels[piece], river.levels[piece + 1]],
            }));
            reaches.extend(river.inflows.iter().rev().skip(1).map(|&it| Reach {
                from: rivers[it].points[PIECES],
                to: river.points[PIECES / 2],
                half_width: rivers[it].half_width,
                levels: [river.levels[0]; 2],
            }));
        }
        reaches
    }

    /// Adds lakes in hollows that are clear of other water. Each is two reaches at an angle.
    fn add_lakes(&self, reaches: &mut Vec<Reach>) {
        let band_of = |point: Vec2| (point.y / LAKE_BAND) as usize + 1;
        let mut bands = vec![Vec::new(); (WATERSHED_SIDE as f32 / LAKE_BAND) as usize + 3];
        reaches.iter().for_each(|reach| bands[band_of(reach.from)].push(*reach));
        for node in (0..self.heights.len()).filter(|&it| is_within(it, MARGIN + 1)) {
            let seed = self.seed.with(1).with(node as u64);
            let higher = neighbors(node).filter(|&it| self.heights[it] >= self.heights[node]);
            if seed.unit(0) >= self.settings.lake_amount
                || higher.count() < 5
                || self.heights[node] < self.sea_level + 2.0
            {
                continue;
            }
            let center = self.positions[node];
            let radius = self.settings.lake_size / 2.0 * (0.5 + 0.5 * seed.unit(1));
            let is_near = |it: &Reach| {
                it.from.distance_squared(center) < (radius + 2.0 * it.half_width + 40.0).powi(2)
            };
            let band = band_of(center);
            if bands[band - 1..=band + 1].iter().flatten().any(is_near) {
                continue;
            }
            let Some(level) = self.lake_level(center, radius) else { continue };
            let arms = [0, 1].map(|arm| {
                let random = seed.with(arm);
                let direction =
                    (Vec2::new(random.unit(0), random.unit(1)) - 0.5).normalize_or(Vec2::X);
                let half_width = (radius * (0.35 + 0.2 * random.unit(2))).max(LEAST_HALF_WIDTH);
                Reach {
                    from: center,
                    to: center + direction * (radius - half_width),
                    half_width,
                    levels: [level; 2],
                }
            });
            reaches.extend(arms);
            bands[band].extend(arms);
        }
    }

    /// Returns the level that the ground around a lake can hold, unless it is too low or slopes too much.
    fn lake_level(&self, center: Vec2, radius: f32) -> Option<f32> {
        let square = (-2..=2).flat_map(|z| (-2..=2).map(move |x| IVec2::new(x, z)));
        let ring = square.filter(|it| it.abs().max_element() == 2);
        let mut rim = (self.heights_at)(
            &Vec::from_iter(ring.map(|it| center + it.as_vec2().normalize() * radius)),
            true,
        );
        rim.sort_by(f32::total_cmp);
        Some(rim[0].floor()).filter(|&level| {
            level > self.sea_level + 1.0 && rim[rim.len() / 2] - level < MAX_RIM_RISE
        })
    }
}

fn coordinates(node: usize) -> IVec2 {
    IVec2::new(node as i32 % NODES_ACROSS, node as i32 / NODES_ACROSS)
}

fn position(node: usize, seed: Seed) -> Vec2 {
    let at = coordinates(node);
    let random = seed.with(0).with(node as u64);
    let jitter = (Vec2::new(random.unit(0), random.unit(1)) - 0.5) * 0.5;
    (at.as_vec2() + Vec2::new(0.25 + 0.5 * (at.y % 2) as f32, 0.5) + jitter) * NODE_SPACING as f32
}

/// Returns whether a node has at least `margin` others between it and the edge.
fn is_within(node: usize, margin: i32) -> bool {
    let at = coordinates(node);
    at.min_element() >= margin && at.max_element() < NODES_ACROSS - margin
}

fn neighbors(node: usize) -> impl Iterator<Item = usize> {
    let at = coordinates(node);
    let shift = at.y % 2;
    let mut around = [0; 6];
    let mut count = 0;
    for step in [(-1, 0), (1, 0), (shift - 1, -1), (shift, -1), (shift - 1, 1), (shift, 1)] {
        let next = at + IVec2::from(step);
        around[count] = (next.y * NODES_ACROSS + next.x) as usize;
        count += usize::from(next.min_element() >= 0 && next.max_element() < NODES_ACROSS);
    }
    around.into_iter().take(count)
}
