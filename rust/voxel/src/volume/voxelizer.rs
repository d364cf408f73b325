//! From a mesh to the depth of each cell in it.
//!
//! A cell's distance is that to the nearest triangle, within the ramp. Its side is put to a vote: from the cell, a ray
//! goes each way along each axis, and says "inside" if it leaves through more faces than it enters, or fewer. A hole or a
//! flipped face misleads only the rays that meet it.

use fearless_simd::{dispatch, f32x8, prelude::*};
use glam::{DVec3, I64Vec2, IVec3, Vec3};
use rustc_hash::FxHashSet;

use super::VolumeError;
use super::grid::{DepthGrid, RAMP, STEPS};
use crate::simd::Level;
use crate::{CellBox, RAMP_REACH, index_in};

/// The most cells in the box around a mesh, with its ramp.
const MAX_CELLS: u64 = 1 << 25;
/// The most cells that the triangles' boxes may cover in all, each seen from its widest side.
const MAX_AREA: u64 = 1 << 26;
/// Of a cell's six rays, this many must say that it is inside.
const MAJORITY: u8 = 4;
/// Corners are rounded to this many steps in a cell, so that a ray through a shared edge meets exactly one triangle.
const SNAP: i64 = 256;

type Triangle = [Vec3; 3];

/// Returns the depths of the cells of a box, which has the mesh and its ramp in it.
pub fn voxelize(triangles: &[[DVec3; 3]], cells: CellBox) -> Result<DepthGrid, VolumeError> {
    VolumeError::check(cells.volume(), "cells in its box", MAX_CELLS)?;
    // From here on, a cell's centre has whole coordinates.
    let first = cells.min.as_dvec3() + 0.5;
    let mut triangles =
        Vec::from_iter(triangles.iter().map(|it| it.map(|corner| (corner - first).as_vec3())));
    // The back of a two-sided face would cancel its front.
    let mut seen = FxHashSet::default();
    triangles.retain(|triangle| {
        let mut corners = triangle.map(|it| it.to_array().map(f32::to_bits));
        corners.sort_unstable();
        seen.insert(corners)
    });
    let size = cells.size();
    let area = |triangle| {
        let sides = cells_near(triangle, 0.0, size).size().as_u64vec3() + 1;
        sides.element_product() / sides.min_element()
    };
    VolumeError::check(triangles.iter().map(area).sum(), "cells under its triangles", MAX_AREA)?;

    let mut depths = vec![RAMP; cells.volume() as usize];
    dispatch!(Level::new(), simd => for triangle in &triangles {
        add_distances(simd, triangle, size, &mut depths);
    });
    let mut votes = vec![0; depths.len()];
    (0..3).for_each(|axis| add_votes(&triangles, axis, size, &mut votes));
    for (depth, votes) in depths.iter_mut().zip(votes) {
        *depth = if votes >= MAJORITY { *depth } else { (-*depth).min(-1) };
    }
    DepthGrid::new(cells, depths).ok_or(VolumeError::Flat)
}

/// Returns the cells whose centres are within some distance of a triangle's box.
fn cells_near(&[a, b, c]: &Triangle, distance: f32, size: IVec3) -> CellBox {
    let low = (a.min(b).min(c) - distance).ceil().as_ivec3().max(IVec3::ZERO);
    CellBox {
        min: low,
        max: ((a.max(b).max(c) + distance).floor().as_ivec3() + 1).min(size).max(low),
    }
}

/// Lowers the distance of each cell that is nearer to a triangle.
#[inline(always)]
fn add_distances<S: Simd>(simd: S, triangle: &Triangle, size: IVec3, distances: &mut [i16]) {
    let &[a, b, c] = triangle;
    let Some(normal) = (b - a).cross(c - a).try_normalize() else { return };
    let edges = [(a, b - a), (b, c - b), (c, a - c)];
    let edges =
        edges.map(|(from, edge)| (from, edge, edge / edge.length_squared(), normal.cross(edge)));
    let lanes = f32x8::load_array(simd, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]);
    let near = cells_near(triangle, RAMP_REACH, size);
    for start in near.rows() {
        // Only a part of a long row is near the triangle's plane.
        let height = normal.dot(start.as_vec3() - a);
        let ends = [-RAMP_REACH, RAMP_REACH].map(|it| (it - height) / normal.x);
        let from = ends[0].min(ends[1]).clamp(0.0, near.size().x as f32) as i32;
        let to = (ends[0].max(ends[1]) + 1.0).clamp(0.0, near.size().x as f32) as i32;
        for x in (from..to).step_by(8) {
            let point = (start + IVec3::X * x).as_vec3();
            let mut to_edges = f32x8::splat(simd, f32::MAX);
            let mut inwardness = f32x8::splat(simd, f32::MAX);
            for (corner, edge, to_share, inwards) in edges {
                let offset = point - corner;
                let share = (lanes * to_share.x + offset.dot(to_share)).max(0.0).min(1.0);
                let dx = lanes + offset.x - share * edge.x;
                let dy = share * edge.y - offset.y;
                let dz = share * edge.z - offset.z;
                to_edges = to_edges.min(dx * dx + dy * dy + dz * dz);
                inwardness = inwardness.min(lanes * inwards.x + offset.dot(inwards));
            }
            let to_plane = (lanes * normal.x + normal.dot(point - a)).abs();
            let steps =
                inwardness.simd_gt(0.0).select(to_plane, to_edges.sqrt()) * f32::from(STEPS) + 0.5;
            let run = &mut distances[index_in(IVec3::ZERO, size, start + IVec3::X * x)..];
            for (distance, new) in run[..(to - x).min(8) as usize].iter_mut().zip(steps.to_array())
            {
                *distance = (*distance).min(new as i16);
            }
        }
    }
}

/// Adds the votes of each cell's two rays along an axis.
fn add_votes(triangles: &[Triangle], axis: usize, size: IVec3, votes: &mut [u8]) {
    // How the winding number changes on the way into each cell.
    let mut changes = vec![0_i8; votes.len()];
    triangles.iter().for_each(|it| add_crossings(it, axis, size, &mut changes));
    let stride = index_in(IVec3::ZERO, size, IVec3::AXES[axis]);
    let span = stride * size[axis] as usize;
    for (changes, votes) in changes.chunks(span).zip(votes.chunks_mut(span)) {
        if changes.iter().fold(0, |any, it| any | it) == 0 {
            continue;
        }
        match stride {
            1 => vote_along_line(changes, votes),
            _ => vote_across_layers(changes, stride, votes),
        }
    }
}

/// Returns how many of a cell's two rays say that it is inside, given the winding number there and at the end of its line.
#[inline(always)]
fn vote(winding: i8, total: i8) -> u8 {
    u8::from(winding != 0) + u8::from(winding != total)
}

fn vote_along_line(changes: &[i8], votes: &mut [u8]) {
    let total = changes.iter().copied().fold(0, i8::wrapping_add);
    let mut winding = 0_i8;
    for (votes, &change) in votes.iter_mut().zip(changes) {
        winding = winding.wrapping_add(change);
        *votes += vote(winding, total);
    }
}

/// Does the same for some lines that lie side by side, a layer at a time.
fn vote_across_layers(changes: &[i8], lines: usize, votes: &mut [u8]) {
    let add = |sums: &mut [i8], layer: &[i8]| {
        sums.iter_mut().zip(layer).for_each(|(sum, it)| *sum = sum.wrapping_add(*it))
    };
    let mut totals = vec![0; lines];
    changes.chunks(lines).for_each(|layer| add(&mut totals, layer));
    let mut windings = vec![0; lines];
    for (layer, votes) in changes.chunks(lines).zip(votes.chunks_mut(lines)) {
        add(&mut windings, layer);
        for ((votes, &winding), &total) in votes.iter_mut().zip(&windings).zip(&totals) {
            *votes += vote(winding, total);
        }
    }
}

/// Records where a triangle crosses each line of cells along an axis, and which way it faces.
fn add_crossings(triangle: &Triangle, axis: usize, size: IVec3, changes: &mut [i8]) {
    let [u, v] = [(axis + 1) % 3, (axis + 2) % 3];
    // Corners are even and lines odd, so a line is rarely on an edge, and one on a box's far face misses it.
    let snap = |it: f32| 2 * (f64::from(it) * SNAP as f64).round() as i64;
    let corners = triangle.map(|it| I64Vec2::new(snap(it[u]), snap(it[v])));
    let area = (corners[1] - corners[0]).perp_dot(corners[2] - corners[0]);
    if area == 0 {
        return;
    }
    let mut lines = cells_near(triangle, 2.0 / SNAP as f32, size);
    lines.min[axis] = 0;
    lines.max[axis] = 1;
    lines.each(|mut cell| {
        let point = I64Vec2::new(cell[u].into(), cell[v].into()) * 2 * SNAP + 1;
        let mut crossing = 0.0;
        for corner in 0..3 {
            let from = corners[(corner + 1) % 3];
            let edge = (corners[(corner + 2) % 3] - from) * area.signum();
            let weight = edge.perp_dot(point - from);
            if weight < 0 || weight == 0 && edge.to_array() < [0, 0] {
                return;
            }
            crossing += weight as f64 * f64::from(triangle[corner][axis]);
        }
        let place = crossing / area.abs() as f64 - 0.5 / SNAP as f64;
        cell[axis] = (place.ceil() as i32).clamp(0, size[axis] - 1);
        let change = &mut changes[index_in(IVec3::ZERO, size, cell)];
        *change = change.wrapping_add(area.signum() as i8);
    });
}
