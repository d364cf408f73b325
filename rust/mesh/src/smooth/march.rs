//! The surface within one cube, whose corners are the centres of eight cells.

use glam::{IVec3, Vec3};
use quarry_voxel::{AIR, Cell, Form, SOLID, TypeId};

use super::patch::{CORNERS, Edge, PATCHES, Patch};
use crate::POSITION_STEPS;

const STEPS: i32 = POSITION_STEPS as i32;
/// The steps from a block's centre to just under its top.
const UNDER_TOP: f32 = 480.0;
/// The number of a point at the centre of a block, less the number of the point under its top.
pub const BELOW: u8 = 13;

/// A cell, as the ground sees it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    /// The density, from 0 to 255.
    pub density: u8,
    /// The cell's type if it is ground, and otherwise air. So a solid sample with no type is a block.
    pub ground: TypeId,
    /// Whether the cell holds a shape. The ground ends exactly at its side, so that the shape rests on it.
    pub is_shape: bool,
}

impl Sample {
    /// Returns the sample of a cell of this form. A block is full. A see-through block or a shape is air, with the
    /// density of a cell half a cell above the ground, so that level ground stays level under a window.
    #[inline(always)]
    pub fn of(cell: Cell, form: Form) -> Self {
        let (density, ground) = match form {
            Form::Ground => (cell.density(), cell.type_id()),
            Form::Block => (u8::MAX, AIR),
            Form::ClearBlock | Form::Shape => (96, AIR),
        };
        Self { density, ground, is_shape: form == Form::Shape }
    }

    /// Returns whether the sample is part of the marched surface.
    #[inline(always)]
    pub fn is_ground(self) -> bool {
        self.ground != AIR
    }

    /// Returns whether the sample is ground or a block.
    pub fn is_solid(self) -> bool {
        self.density >= SOLID
    }

    /// Returns whether the sample is solid, but not ground.
    pub fn is_block(self) -> bool {
        self.is_solid() && !self.is_ground()
    }
}

/// A vertex within a cube.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    /// The offset from the cube's first corner, in 1/1024 of a cell.
    pub steps: IVec3,
    /// The first corner and the axis of the edge that the point is on, unless it is inside the cube.
    pub edge: Option<(u8, u8)>,
}

impl Point {
    /// Returns the offset from the cube's first corner, in cells.
    pub fn position(self) -> Vec3 {
        self.steps.as_vec3() / STEPS as f32
    }
}

/// The surface within one cube, as [`march`] returns it.
pub struct Marched {
    pub(super) patch: &'static Patch,
    /// A bit for each corner that is a block.
    blocks: u8,
    points: [Point; BELOW as usize],
}

/// Marches one cube, whose samples are in the order of [`CORNERS`].
///
/// Where the ground meets a block it ends out of sight: at the block's centre, or just under its top, so
/// that a floor can lie flush. It lies in none of the block's faces, leaves no gap beside them, and has
/// no skin over a wall that stands free.
pub fn march(samples: [Sample; 8]) -> Marched {
    let patch = &PATCHES.all[PATCHES.choose(samples.map(|sample| sample.density))];
    let blocks = (0..8).fold(0, |bits, at| bits | u8::from(samples[at].is_block()) << at);
    let mut points = [Point::default(); BELOW as usize];
    for (point, edge) in points.iter_mut().zip(&patch.edges) {
        let [lower, upper] = [edge.lower(), edge.upper()].map(|at| samples[at].density.into());
        let along = crossing(lower, upper, edge.axis(), blocks >> edge.solid & 1 == 1) as i32;
        let meets_shape = samples[usize::from(edge.air)].is_shape && blocks >> edge.solid & 1 == 0;
        let along = if meets_shape { STEPS / 2 } else { along };
        let steps = CORNERS[edge.lower()] * STEPS + IVec3::AXES[edge.axis()] * along;
        *point = Point { steps, edge: Some((edge.lower() as u8, edge.axis() as u8)) };
    }
    if patch.ring != 0 {
        let ring = (0..patch.edges.len()).filter(|at| patch.ring >> at & 1 == 1);
        let mean = ring.map(|at| points[at].steps).sum::<IVec3>() / patch.ring.count_ones() as i32;
        points[patch.edges.len()].steps = mean.clamp(IVec3::ONE, IVec3::splat(STEPS - 1));
    }
    Marched { patch, blocks, points }
}

impl Marched {
    /// Returns the cube's triangles, clockwise from the air. None is degenerate.
    #[inline]
    pub fn triangles(&self) -> impl Iterator<Item = [Point; 3]> {
        self.numbered().map(|[a, b, c]| [self.point(a), self.point(b), self.point(c)])
    }

    #[inline]
    pub(super) fn point(&self, number: u8) -> Point {
        let point = self.points[usize::from(number % BELOW)];
        if number < BELOW { point } else { Point { steps: point.steps.with_y(0), ..point } }
    }

    /// Returns the cube's triangles, as vertex numbers of its patch.
    #[inline]
    pub(super) fn numbered(&self) -> impl Iterator<Item = [u8; 3]> {
        let is_block = |edge: &Edge| self.blocks >> edge.solid & 1 == 1;
        let has_ground = !self.patch.edges.iter().all(is_block);
        // From under one block's top to the centre of another diagonally above, the rim would pass
        // through the air. A triangle in that face takes it down to the line between their centres.
        let caps =
            self.patch.rim.iter().take(if self.blocks == 0 { 0 } else { usize::MAX }).filter_map(
                move |&[from, to]| {
                    let ends = [from, to].map(|at| self.patch.edges[usize::from(at)]);
                    let lower =
                        ends.iter().position(|edge| edge.axis() == 1 && edge.solid < edge.air)?;
                    let is_diagonal = (ends[0].solid ^ ends[1].solid).count_ones() == 2;
                    (is_diagonal && ends.iter().all(is_block))
                        .then(|| [to, from, BELOW + [from, to][lower]])
                },
            );
        self.patch.triangles.iter().copied().chain(caps).filter(move |triangle| {
            let corner = |at: usize| self.point(triangle[at]).steps;
            self.blocks == 0
                || has_ground && (corner(1) - corner(0)).cross(corner(2) - corner(0)) != IVec3::ZERO
        })
    }
}

/// Returns how many steps from its lower end an edge is crossed. The isovalue lies between two
/// densities, so the crossing is never at an end, unless that end is a block.
#[inline(always)]
pub fn crossing(lower: f32, upper: f32, axis: usize, is_block: bool) -> f32 {
    let steps = rounded((127.5 - lower) * STEPS as f32 / (upper - lower));
    let in_lower = if axis == 1 { UNDER_TOP } else { 0.0 };
    let in_block = if lower < upper { STEPS as f32 } else { in_lower };
    if is_block { in_block } else { steps }
}

/// Adding this leaves a small number's rounded value in the low bits. Unlike `round`, that vectorises.
pub const ROUNDER: f32 = 8_388_608.0;

#[inline(always)]
fn rounded(value: f32) -> f32 {
    value + ROUNDER - ROUNDER
}
