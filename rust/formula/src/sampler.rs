//! Evaluating a formula plainly at any points, with no lattice, and finding its surface from few of them.

use std::ops::Range;

use fearless_simd::Simd;
use glam::DVec3;
use quarry_voxel::{AIR, TypeId};

use crate::Formula;
use crate::chunk::{distance_of, sign};
use crate::graph::Variable;
use crate::interval::Interval;
use crate::lanes::{LANES, Strip};
use crate::program::{Loader, Register, Source, Step};

/// The most heights at which a line is probed for ground. Anything thinner than their spacing may be missed.
const MAX_PROBES: i32 = 24;
/// The closest that those probes are, in cells.
const MIN_SPACING: f64 = 4.0;

/// A gap under the ground counts if this many probes in a row, this many cells apart, find air.
const GAP_PROBES: u32 = 3;
const GAP_SPACING: usize = 8;

/// The top of the ground at some x and z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ground {
    /// The height of the surface, which is negative infinity if there is none.
    pub height: f32,
    /// The type of the top cell.
    pub type_id: TypeId,
}

impl Ground {
    /// No ground at any height.
    pub const NONE: Self = Self { height: f32::NEG_INFINITY, type_id: AIR };
}

/// Evaluates one formula at any points.
pub struct Sampler<'a> {
    formula: &'a Formula,
    /// The steps that depend only on x and z.
    column_steps: Vec<Step>,
    /// The other steps that the distance needs, and those that the type does.
    steps: [Vec<Step>; 2],
    registers: Vec<Register>,
    points: Points,
}

/// A strip of points, and the ground that earlier stages left under each.
struct Points {
    coordinates: [Strip; 3],
    earlier: [Ground; LANES],
}

impl Loader for Points {
    #[inline(always)]
    fn load<S: Simd>(&mut self, _: S, source: Source, strip: &mut Strip) {
        let above = |lane: usize| self.coordinates[1][lane] - f64::from(self.earlier[lane].height);
        *strip = match source {
            Source::Variable(Variable::Distance) => {
                std::array::from_fn(|lane| above(lane).clamp(distance_of(u8::MAX), distance_of(0)))
            }
            Source::Variable(Variable::Type) => std::array::from_fn(|lane| {
                if above(lane) < 0.0 { self.earlier[lane].type_id.into() } else { 0.0 }
            }),
            Source::Variable(axis) => self.coordinates[axis as usize],
            _ => unreachable!("plain steps load only variables"),
        };
    }
}

impl<'a> Sampler<'a> {
    /// Creates a sampler of a formula.
    pub fn new(formula: &'a Formula) -> Self {
        let graph = &formula.graph;
        let steps_of = |roots: &[usize], is_of_column: bool| {
            let is_wanted = |&id: &usize| {
                graph.nodes[id].variables.is_within(&[Variable::X, Variable::Z]) == is_of_column
            };
            graph
                .needed_by(roots, |_| false)
                .into_iter()
                .filter(is_wanted)
                .map(|id| Step::plain(graph, id))
                .collect()
        };
        Self {
            formula,
            column_steps: steps_of(&formula.outputs, true),
            steps: formula.outputs.map(|root| steps_of(&[root], false)),
            registers: vec![Register::ZERO; graph.nodes.len()],
            points: Points { coordinates: [[0.0; LANES]; 3], earlier: [Ground::NONE; LANES] },
        }
    }

    /// Returns the formula's distance and type at each point, where earlier stages have left nothing.
    pub fn sample(&mut self, points: &[DVec3]) -> Vec<(f64, TypeId)> {
        let mut samples = Vec::with_capacity(points.len());
        for points in points.chunks(LANES) {
            self.place(points, &[Ground::NONE]);
            let heights = self.points.coordinates[1];
            let [distances, types] = [0, 1].map(|output| self.output(output, heights));
            samples
                .extend((0..points.len()).map(|lane| (distances[lane], self.type_of(types[lane]))));
        }
        samples
    }

    /// Estimates the highest ground within some heights, at the x and z of each point. `ground` starts as
    /// what earlier stages left there, which is taken to be solid all the way down.
    pub fn find_surface(&mut self, points: &[DVec3], ground: &mut [Ground], heights: Range<i32>) {
        for (points, ground) in points.chunks(LANES).zip(ground.chunks_mut(LANES)) {
            self.place(points, ground);
            ground.copy_from_slice(&self.surface(heights.clone())[..points.len()]);
        }
    }

    /// Returns whether there is ground with much air under it, at the x and z of each point. `earlier` is as for
    /// [`Self::find_surface`].
    pub fn find_gaps(
        &mut self,
        points: &[DVec3],
        earlier: &[Ground],
        heights: Range<i32>,
    ) -> Vec<bool> {
        let mut found = Vec::with_capacity(points.len());
        for (points, earlier) in points.chunks(LANES).zip(earlier.chunks(LANES)) {
            self.place(points, earlier);
            let [bottom, top] = self.uncertain_heights(heights.clone());
            let spacing = GAP_SPACING.max((top - bottom) as usize / MAX_PROBES as usize);
            // How many probes in a row have found air since the last that found ground.
            let mut in_air = [None; LANES];
            let mut has_gap = [false; LANES];
            for y in (bottom..top).rev().step_by(spacing) {
                for (lane, distance) in self.output(0, [y.into(); LANES]).into_iter().enumerate() {
                    in_air[lane] =
                        if distance < 0.0 { Some(0) } else { in_air[lane].map(|it| it + 1) };
                    has_gap[lane] |= in_air[lane] >= Some(GAP_PROBES);
                }
            }
            found.extend(&has_gap[..points.len()]);
        }
        found
    }

    fn surface(&mut self, heights: Range<i32>) -> [Ground; LANES] {
        let [bottom, top] = self.uncertain_heights(heights).map(f64::from);
        let spacing = ((top - bottom) / f64::from(MAX_PROBES)).max(MIN_SPACING);
        // Each surface is between a height in the ground and one in the air.
        let mut inside = [f64::NEG_INFINITY; LANES];
        let mut outside = [top; LANES];
        let mut y = top;
        while y > bottom && inside.iter().any(|it| it.is_infinite()) {
            y = (y - spacing).max(bottom);
            let distances = self.output(0, [y; LANES]);
            for lane in 0..LANES {
                if inside[lane].is_infinite() {
                    *(if distances[lane] < 0.0 { &mut inside[lane] } else { &mut outside[lane] }) =
                        y;
                }
            }
        }
        let middles = |inside: &Strip, outside: &Strip| {
            std::array::from_fn(|lane| inside[lane].max(bottom).midpoint(outside[lane]))
        };
        for _ in 0..=(spacing as u32).ilog2() + 1 {
            let middle: Strip = middles(&inside, &outside);
            let distances = self.output(0, middle);
            for lane in 0..LANES {
                let is_inside = distances[lane] < 0.0 && inside[lane].is_finite();
                *(if is_inside { &mut inside[lane] } else { &mut outside[lane] }) = middle[lane];
            }
        }
        let surface = middles(&inside, &outside);
        let types = self.output(1, surface.map(|height| height - 0.5));
        std::array::from_fn(|lane| match inside[lane].is_finite() {
            true => Ground { height: surface[lane] as f32, type_id: self.type_of(types[lane]) },
            false => Ground::NONE,
        })
    }

    /// Moves to other points, and evaluates all that depends only on their x and z.
    fn place(&mut self, points: &[DVec3], earlier: &[Ground]) {
        self.points.coordinates = [0, 1, 2]
            .map(|axis| std::array::from_fn(|lane| points[lane.min(points.len() - 1)][axis]));
        self.points.earlier = std::array::from_fn(|lane| earlier[lane.min(earlier.len() - 1)]);
        self.formula.graph.run(
            self.formula.level,
            &self.column_steps,
            &mut self.registers,
            &mut self.points,
        );
    }

    /// Returns the distance, which is output 0, or the type, which is 1, at some heights.
    fn output(&mut self, output: usize, heights: Strip) -> Strip {
        self.points.coordinates[1] = heights;
        self.formula.graph.run(
            self.formula.level,
            &self.steps[output],
            &mut self.registers,
            &mut self.points,
        );
        self.registers[self.formula.outputs[output]].0
    }

    fn type_of(&self, value: f64) -> TypeId {
        if value == 0.0 { self.formula.rock } else { value as TypeId }
    }

    /// Narrows some heights to those that the highest surface over the points can be at, by bounds.
    fn uncertain_heights(&self, heights: Range<i32>) -> [i32; 2] {
        let graph = &self.formula.graph;
        let root = self.formula.outputs[0];
        let mut bounds = vec![Interval::ALL; graph.nodes.len()];
        for step in &self.column_steps {
            bounds[step.node] = Interval::around(self.registers[step.node].0);
        }
        let earlier_top =
            self.points.earlier.iter().map(|it| f64::from(it.height)).fold(f64::MIN, f64::max);
        let mut is_solid = |from: i32, to: i32| {
            graph.bound(&self.steps[0], &mut bounds, |source| match source {
                Source::Variable(Variable::Y) => Some(Interval::new(from.into(), to.into())),
                Source::Variable(Variable::Distance) if f64::from(from) >= earlier_top => {
                    Some(Interval::new(0.0, distance_of(0)))
                }
                _ => None,
            });
            sign(bounds[root])
        };
        let [mut bottom, mut top] = [heights.start, heights.end];
        for stride in (1..=heights.len().max(1).ilog2()).rev().map(|power| 1 << power) {
            if top - stride > bottom && is_solid(top - stride, top) == Some(false) {
                top -= stride;
            }
            if bottom + stride < top && is_solid(bottom, bottom + stride).is_some() {
                bottom += stride;
            }
        }
        [bottom, top]
    }
}
