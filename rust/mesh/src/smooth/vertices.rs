//! Step two: one vertex for each crossed edge.
//!
//! Samples are fetched for a batch of edges, and the arithmetic then runs over all of them at once.

use bytemuck::Zeroable;
use glam::{IVec3, Vec2, Vec3};
use quarry_voxel::AIR;

use super::field::{FIELD, FIRST_CORNER, Planes, ROOM, STRIDES, Site};
use super::march::{ROUNDER, crossing};
use super::mesh::{Vertices, pure};
use crate::POSITION_STEPS;

/// The number of edges whose vertices are computed at once.
pub const BATCH: usize = 32;
/// The angle of every frame, as the engine stores half a turn.
pub const HALF_TURN: u16 = 65_535;

/// The number of the vertex on each edge, by site and then axis. Only crossed edges are ever read, so
/// the table is never cleared.
#[derive(Zeroable)]
pub struct Welds(pub [u32; 3 * ROOM]);

/// Four densities along x from just before a corner, and those before and after it in y and in z.
type Around = [[u32; BATCH]; 5];
const AROUND: [usize; 5] = {
    let own = FIRST_CORNER - 1;
    let y = STRIDES[1];
    let z = STRIDES[2];
    [own, own - y, own + y, own - z, own + z]
};

/// Adds the vertices of crossed edges that run along one axis.
#[inline(always)]
pub fn add<const AXIS: usize>(
    field: &Planes,
    edges: &[Site],
    welds: &mut Welds,
    out: &mut Vertices,
) {
    let mut ends = [Around::default(); 2];
    let mut types = [0; BATCH];
    let mut sites = [0; BATCH];
    for batch in edges.chunks(BATCH) {
        for (lane, &site) in batch.iter().take(BATCH).enumerate() {
            let [lower, upper] = [0, STRIDES[AXIS]].map(|step| usize::from(site) + step);
            for (end, index) in ends.iter_mut().zip([lower, upper]) {
                for (row, offset) in end.iter_mut().zip(AROUND) {
                    let bytes = field.densities[index + offset..].first_chunk();
                    row[lane] = u32::from_le_bytes(*bytes.expect("the field has room"));
                }
            }
            // At most one end is ground, and the type of the other is 0.
            types[lane] = field.types[lower + FIRST_CORNER] | field.types[upper + FIRST_CORNER];
            sites[lane] = site;
            welds.0[3 * lower + AXIS] = (out.count + lane) as u32;
        }

        let (positions, axes, blends) = out.room::<BATCH>();
        for lane in 0..BATCH {
            let density =
                |end: usize, row: usize, x: u32| (ends[end][row][lane] >> (8 * x) & 255) as i32;
            let lower = density(0, 0, 1) as f32;
            let upper = density(1, 0, 1) as f32;
            // The solid end of an edge with no ground is a block.
            let is_block = types[lane] == AIR;
            let along = crossing(lower, upper, AXIS, is_block);
            let fall = |end| {
                let across = |a, b| (density(end, a, 1) - density(end, b, 1)) as f32;
                [(density(end, 0, 0) - density(end, 0, 2)) as f32, across(1, 2), across(3, 4)]
            };
            let from = fall(0);
            let to = fall(1);
            let mut normal = [0.0; 3];
            for axis in 0..3 {
                normal[axis] = from[axis] * (f32::from(POSITION_STEPS) - along) + to[axis] * along;
            }
            // All three are whole numbers. Where they are zero, the edge itself gives the direction.
            normal[AXIS] += if lower > upper { 0.5 } else { -0.5 };
            axes[lane] = frame_axis(normal);

            let mut steps = corner_steps(sites[lane]);
            steps[AXIS] = steps[AXIS].wrapping_add((along + ROUNDER).to_bits() as u16);
            positions[lane] = position(steps);
            blends[lane] = pure(types[lane]);
        }
        out.count += batch.len();
    }
    if field.has_shapes {
        pin_to_shapes(field, AXIS, edges, &mut out.positions[out.count - edges.len()..]);
    }
}

/// Moves the vertex of each edge between ground and a shape to the side of the shape's cell.
fn pin_to_shapes(field: &Planes, axis: usize, edges: &[Site], positions: &mut [[u32; 2]]) {
    for (&site, vertex) in edges.iter().zip(positions) {
        let ends =
            [0, STRIDES[axis]].map(|step| field.sample(usize::from(site) + FIRST_CORNER + step));
        if ends.iter().any(|end| end.is_shape) && ends.iter().any(|end| end.is_ground()) {
            let mut steps = corner_steps(site);
            steps[axis] = steps[axis].wrapping_add(POSITION_STEPS / 2);
            *vertex = position(steps);
        }
    }
}

/// Returns the position of a site's first corner. A corner before the chunk's own wraps round.
#[inline(always)]
pub fn corner_steps(site: Site) -> [u16; 3] {
    const SIDE: Site = FIELD as Site;
    let steps = |padded: u16| (padded * POSITION_STEPS).wrapping_sub(POSITION_STEPS / 2);
    [steps(site % SIDE), steps(site / (SIDE * SIDE)), steps(site / SIDE % SIDE)]
}

/// Packs a position with its frame's angle, as the first part of the vertex stream holds them.
#[inline(always)]
pub fn position([x, y, z]: [u16; 3]) -> [u32; 2] {
    [u32::from(x) | u32::from(y) << 16, u32::from(z) | u32::from(HALF_TURN) << 16]
}

/// Returns the axis about which half a turn takes +z to a normal of any length: the line halfway between
/// them. That is never below the equator, so its octahedral code needs no folding.
#[inline(always)]
pub fn frame_axis([x, y, z]: [f32; 3]) -> u32 {
    // Towards -z every level line is halfway, and this picks one.
    let x = x + 1.0 / 1024.0;
    let z = z + (x * x + y * y + z * z).sqrt();
    let scale = 32_767.5 / (x.abs() + y.abs() + z);
    let code = |part: f32| (part * scale + 32_767.5 + ROUNDER).to_bits() & 0xffff;
    code(x) | code(y) << 16
}

/// Undoes [`frame_axis`], and returns a normal of length one.
pub fn frame_normal(axis: u32) -> Vec3 {
    let level = Vec2::new((axis & 0xffff) as f32, (axis >> 16) as f32) / 32_767.5 - 1.0;
    let halfway = level.extend(1.0 - level.abs().element_sum());
    halfway * (2.0 * halfway.z / halfway.length_squared()) - Vec3::Z
}

/// Returns how density falls along each axis at an index of the field: the negated gradient.
pub fn fall_at(field: &Planes, index: usize) -> IVec3 {
    let density = |index: usize| i32::from(field.densities[index]);
    STRIDES.map(|stride| density(index - stride) - density(index + stride)).into()
}
