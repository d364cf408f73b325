//! Step three: the triangles of each cube.
//!
//! A cube of one type uses the welded vertices. A mixed cube gets copies that all name the same
//! types, so that each weight means one type all over a triangle.

use std::array;
use std::sync::LazyLock;

use bytemuck::Zeroable;
use fearless_simd::{prelude::*, u16x8};
use glam::IVec3;
use quarry_voxel::{AIR, TypeId};

use super::field::{FIRST_CORNER, Planes, STRIDES, Site, is_ground};
use super::march::{BELOW, march};
use super::mesh::{GroundMesh, next};
use super::patch::{CORNERS, MAX_TRIANGLES, PATCHES, Patch};
use super::vertices::{Welds, corner_steps, fall_at, frame_axis, position};

const MAX_INDICES: usize = 3 * MAX_TRIANGLES;
/// Each side of a cube may have a cap, which takes a triangle and a vertex.
const MAX_CAPS: usize = 4;
/// The most indices and vertices in nearly all patches. This many are written whatever a patch's count.
const USUAL_INDICES: usize = 12;
const USUAL_VERTICES: usize = 6;

/// The offset from a site to each corner of its cube.
const CORNER_OFFSETS: [usize; 8] = {
    let mut offsets = [FIRST_CORNER; 8];
    let mut at = 0;
    while at < 8 {
        let IVec3 { x, y, z } = CORNERS[at];
        offsets[at] += x as usize + y as usize * STRIDES[1] + z as usize * STRIDES[2];
        at += 1;
    }
    offsets
};

/// A patch, laid out for the field. Entries past its counts repeat earlier ones.
#[repr(C, align(64))]
struct PatchLayout {
    index_count: u8,
    edge_count: u8,
    /// A bit for each corner that is the solid end of an edge.
    exposed: u8,
    has_center: bool,
    /// For each index, the offset from the site's first weld to that of the index's edge.
    welds: [u16; MAX_INDICES],
    /// For each edge, the offset from the site's first weld to the edge's.
    edge_welds: [u16; 12],
    solid_ends: [u8; 12],
    indices: [u8; MAX_INDICES],
}

static LAYOUTS: LazyLock<Vec<PatchLayout>> =
    LazyLock::new(|| PATCHES.all.iter().map(PatchLayout::of).collect());

impl PatchLayout {
    fn of(patch: &Patch) -> Self {
        let edge =
            |at: usize| patch.edges.get(at).or(patch.edges.first()).copied().unwrap_or_default();
        let weld =
            |at| (3 * (CORNER_OFFSETS[edge(at).lower()] - FIRST_CORNER) + edge(at).axis()) as u16;
        let indices = array::from_fn(|at| *patch.triangles.as_flattened().get(at).unwrap_or(&0));
        Self {
            index_count: 3 * patch.triangles.len() as u8,
            edge_count: patch.edges.len() as u8,
            exposed: patch.edges.iter().fold(0, |bits, edge| bits | 1 << edge.solid),
            has_center: patch.ring != 0,
            welds: indices.map(|at| weld(at.into())),
            edge_welds: array::from_fn(weld),
            solid_ends: array::from_fn(|at| edge(at).solid),
            indices,
        }
    }
}

/// The cubes that need vertices of their own, each with its patch.
#[derive(Zeroable)]
pub struct MixedCubes([[u16; 2]; 1 << Site::BITS]);

/// Adds the triangles of cubes whose edges all have their vertices.
#[inline(always)]
pub fn add<S: Simd>(
    simd: S,
    field: &Planes,
    cubes: &[Site],
    welds: &Welds,
    mixed: &mut MixedCubes,
    mesh: &mut GroundMesh,
) {
    let patches = &*PATCHES;
    let layouts = LAYOUTS.as_slice();
    let most = cubes.len() * (MAX_INDICES + 3 * MAX_CAPS);
    if mesh.indices.len() < most {
        mesh.indices.resize(most, 0);
    }
    let indices = mesh.indices.as_mut_slice();
    let mut index_count = 0;
    let mut mixed_count = 0_u16;
    for &site in cubes {
        let patch = patches.choose(corners(&field.densities, site));
        let layout = &layouts[patch];
        let types = corner_types(simd, field, site);
        let first =
            field.types[usize::from(site) + CORNER_OFFSETS[usize::from(layout.solid_ends[0] % 8)]];
        let others = layout.exposed & !(types.simd_eq(first).to_bitmask() as u8);
        let is_ground = first != AIR;
        let is_pure = (others == 0) & is_ground & !layout.has_center;

        // Which kind a cube is cannot be predicted, so it is written as both and kept as one.
        let out = next::<_, MAX_INDICES>(indices, index_count);
        let weld =
            |at: usize| welds.0[3 * usize::from(site) + usize::from(layout.welds[at] % 4096)];
        for (at, index) in out[..USUAL_INDICES].iter_mut().enumerate() {
            *index = weld(at);
        }
        for (at, index) in
            out.iter_mut().enumerate().take(layout.index_count.into()).skip(USUAL_INDICES)
        {
            *index = weld(at);
        }
        index_count += usize::from(layout.index_count) * usize::from(is_pure);
        mixed.0[usize::from(mixed_count)] = [site, patch as u16];
        mixed_count += u16::from(!is_pure);
    }
    mesh.index_count = index_count;

    mesh.vertices
        .reserve(mesh.vertices.count + (usize::from(BELOW) + MAX_CAPS) * usize::from(mixed_count));
    for &[site, patch] in &mixed.0[..mixed_count.into()] {
        add_mixed(simd, field, site, &layouts[usize::from(patch)], welds, mesh);
    }
}

/// Returns a plane's values at a cube's corners.
#[inline(always)]
fn corners<T: Copy + Default, const N: usize>(plane: &[T; N], site: Site) -> [T; 8] {
    let mut values = [T::default(); 8];
    for at in [0, 2, 4, 6] {
        values[at..at + 2].copy_from_slice(&plane[usize::from(site) + CORNER_OFFSETS[at]..][..2]);
    }
    values
}

#[inline(always)]
fn corner_types<S: Simd>(simd: S, field: &Planes, site: Site) -> u16x8<S> {
    u16x8::load_array(simd, corners(&field.types, site))
}

/// The types that a cube's vertices name, and which of them each corner has.
struct BlendTypes {
    types: [u32; 2],
    /// Bit `corner` and bit `corner + 8` are the low and high bit of a corner's slot in `types`.
    slots: u32,
}

impl BlendTypes {
    /// Picks the top four types of the given corners: by how many have each, and then by the lower id. A
    /// corner of any other type counts as the first.
    #[inline(always)]
    fn of<S: Simd>(types: u16x8<S>, mut corners: u8) -> Self {
        let mut top = [u32::from(!AIR) << 8; 4];
        while corners != 0 {
            let type_id: TypeId = types[corners.trailing_zeros() as usize];
            let alike = types.simd_eq(type_id).to_bitmask() as u8 & corners;
            corners &= !alike;
            let mut key = alike.count_ones() << 24 | u32::from(!type_id) << 8 | u32::from(alike);
            for slot in &mut top {
                (*slot, key) = (key.max(*slot), key.min(*slot));
            }
        }
        let id = |slot: usize| !top[slot] >> 8 & 0xffff;
        Self {
            types: [id(0) | id(1) << 16, id(2) | id(3) << 16],
            slots: (top[1] | top[3]) & 255 | ((top[2] | top[3]) & 255) << 8,
        }
    }

    /// Returns the weights of a vertex that is all of one corner's type.
    #[inline(always)]
    fn weights(&self, corner: u8) -> u32 {
        let bits = self.slots >> (corner % 8);
        255 << ((bits & 1) << 3 | (bits & 256) >> 4)
    }
}

/// Adds a cube that has several types, a centre or a block, with vertices of its own.
#[inline(always)]
fn add_mixed<S: Simd>(
    simd: S,
    field: &Planes,
    site: Site,
    layout: &PatchLayout,
    welds: &Welds,
    mesh: &mut GroundMesh,
) {
    let types = corner_types(simd, field, site);
    let ground = layout.exposed & is_ground(types).to_bitmask() as u8;
    if ground == 0 {
        return;
    }
    let blend_types = BlendTypes::of(types, ground);
    let vertices = &mut mesh.vertices;
    let first = vertices.count;
    let (old_positions, positions) = vertices.positions.split_at_mut(first);
    let (old_axes, axes) = vertices.axes.split_at_mut(first);
    let positions = next::<_, 12>(positions, 0);
    let axes = next::<_, 12>(axes, 0);
    let blends = next::<_, 12>(&mut vertices.blends, first);
    let mut copy = |at: usize| {
        let weld =
            welds.0[3 * usize::from(site) + usize::from(layout.edge_welds[at] % 4096)] as usize;
        positions[at] = old_positions[weld];
        axes[at] = old_axes[weld];
        blends[at] = [
            blend_types.weights(layout.solid_ends[at]),
            blend_types.types[0],
            blend_types.types[1],
        ];
    };
    for at in 0..USUAL_VERTICES {
        copy(at);
    }
    for at in USUAL_VERTICES..layout.edge_count.into() {
        copy(at);
    }
    vertices.count += usize::from(layout.edge_count);

    if layout.has_center || ground != layout.exposed {
        return add_marched(field, site, first, mesh);
    }
    let out = next::<_, MAX_INDICES>(&mut mesh.indices, mesh.index_count);
    for (index, &vertex) in out.iter_mut().zip(&layout.indices) {
        *index = first as u32 + u32::from(vertex);
    }
    mesh.index_count += usize::from(layout.index_count);
}

/// Finishes a cube that has a centre, or meets a block. The vertices of its edges start at `first`.
#[cold]
fn add_marched(field: &Planes, site: Site, first: usize, mesh: &mut GroundMesh) {
    let cells = CORNER_OFFSETS.map(|offset| usize::from(site) + offset);
    let marched = march(cells.map(|cell| field.sample(cell)));
    let patch = marched.patch;
    let vertices = &mut mesh.vertices;
    let position_of = |number| {
        let steps = marched.point(number).steps.as_u16vec3();
        position(steps.wrapping_add(corner_steps(site).into()).into())
    };
    if patch.ring != 0 {
        let ring = (0..patch.edges.len()).filter(|at| patch.ring >> at & 1 == 1);
        let share =
            |at: usize| vertices.blends[first + at][0] / 255 * (255 / patch.ring.count_ones());
        let center = vertices.count;
        let weights = ring.map(share).sum();
        vertices.blends[center] = vertices.blends[first];
        vertices.blends[center][0] = weights;
        vertices.positions[center] = position_of(patch.edges.len() as u8);
        let fall: IVec3 = cells.iter().map(|&cell| fall_at(field, cell)).sum();
        vertices.axes[center] = frame_axis((fall.as_vec3() + glam::Vec3::Y / 2.0).into());
        vertices.count += 1;
    }
    for number in marched.numbered().flatten() {
        let mut vertex = first + usize::from(number % BELOW);
        if number >= BELOW {
            let below = vertices.count;
            vertices.positions[below] = position_of(number);
            vertices.axes[below] = vertices.axes[vertex];
            vertices.blends[below] = vertices.blends[vertex];
            vertex = below;
            vertices.count = below + 1;
        }
        mesh.indices[mesh.index_count] = vertex as u32;
        mesh.index_count += 1;
    }
}
