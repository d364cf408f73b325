//! Fields to mesh, and reading back what they became.

use std::collections::HashMap;

use glam::{IVec3, Quat, Vec3};
use quarry_mesh::{Field, GroundMesh, Sample, SmoothMesher};
use quarry_voxel::simd::Level;
use quarry_voxel::{Cell, CellBox, Form, TypeId, density_at};

pub const ENDLESS: CellBox = CellBox { min: IVec3::splat(-999), max: IVec3::splat(999) };
pub const EMPTY: Sample = Sample { density: 0, ground: 0, is_shape: false };
pub const BLOCK: Sample = Sample { density: 255, ground: 0, is_shape: false };

pub type Scene<'a> = &'a dyn Fn(IVec3) -> Sample;
pub type Triangle = [Vertex; 3];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Vertex {
    /// The position, in 1/1024 of a cell. No two edges share one, so this is also an edge's id.
    pub steps: [i32; 3],
    pub frame: [u16; 3],
    pub weights: [u8; 4],
    pub types: [TypeId; 4],
}

impl Vertex {
    pub fn position(&self) -> Vec3 {
        IVec3::from(self.steps).as_vec3() / 1024.0
    }

    pub fn normal(&self) -> Vec3 {
        let [x, y, angle] = self.frame.map(|value| f32::from(value) / 32767.5 - 1.0);
        let axis = Vec3::new(x, y, 1.0 - x.abs() - y.abs()).normalize();
        Quat::from_axis_angle(axis, -angle * std::f32::consts::PI) * Vec3::Z
    }
}

pub fn ground(density: u8, type_id: TypeId) -> Sample {
    Sample::of(Cell::new(density, type_id), Form::Ground)
}

/// Returns ground of type 1, at a depth that is given for the centre of each cell.
pub fn shape(depth: impl Fn(Vec3) -> f32) -> impl Fn(IVec3) -> Sample {
    move |cell| ground(density_at(depth(cell.as_vec3() + 0.5)), 1)
}

/// Returns random cells in a box, and air around it. Many have a density at or next to the isovalue.
pub fn noise(seed: u64, cells: CellBox) -> impl Fn(IVec3) -> Sample {
    let mut random = fastrand::Rng::with_seed(seed);
    let types = &[2, 300, 7, 65_535, 1, 9][..1 + seed as usize % 6];
    let mut any = || {
        let densities = [0, 127, 128, 255, random.u8(..), random.u8(..)];
        ground(densities[random.usize(..6)], types[random.usize(..types.len())])
    };
    let samples: HashMap<_, _> = cells.iter().map(|cell| (cell, any())).collect();
    move |cell| samples.get(&cell).copied().unwrap_or(EMPTY)
}

pub fn field(scene: Scene, origin: IVec3) -> Field {
    let mut field = Field::default();
    let cells = CellBox::of_chunk(IVec3::ZERO).grown(2);
    cells.iter().for_each(|cell| field.set(cell, scene(origin + cell)));
    field
}

/// Returns the triangles of the chunks around a box, on a grid of chunks that starts at `offset`.
pub fn meshed(scene: Scene, cells: CellBox, offset: IVec3, world: CellBox) -> Vec<Triangle> {
    let mut mesher = SmoothMesher::new(Level::new());
    let mut mesh = GroundMesh::default();
    let from = |origin: IVec3, cells: CellBox| CellBox::new(cells.min - origin, cells.max - origin);
    let mut triangles = Vec::new();
    for chunk in from(offset, cells.grown(1).intersection(world)).chunks().iter() {
        let origin = chunk * 32 + offset;
        let mut field = field(scene, origin);
        field.extend_sides(from(origin, world));
        mesher.mesh(&field, from(origin, cells.grown(1)), from(origin, world), &mut mesh);
        triangles.extend(read(&mesh, origin));
    }
    triangles
}

pub fn read(mesh: &GroundMesh, origin: IVec3) -> Vec<Triangle> {
    let Some(surface) = mesh.view().surfaces().next() else { return Vec::new() };
    let [vertices, attributes, _] = surface.streams;
    assert_eq!([vertices.len(), attributes.len()], [12 * surface.vertices; 2]);
    let (positions, axes) =
        bytemuck::cast_slice::<u8, u16>(vertices).split_at(4 * surface.vertices);
    let bounds = mesh.view().bounds;
    let vertex = |at: usize| {
        let steps = IVec3::from([0, 1, 2].map(|axis| positions[4 * at + axis].into()));
        assert!(
            steps.clamp(bounds.min * 1024, bounds.max * 1024) == steps,
            "a vertex is out of bounds"
        );
        Vertex {
            steps: (steps + origin * 1024).into(),
            frame: [axes[2 * at], axes[2 * at + 1], positions[4 * at + 3]],
            weights: bytemuck::pod_read_unaligned(&attributes[12 * at..][..4]),
            types: bytemuck::pod_read_unaligned(&attributes[12 * at + 4..][..8]),
        }
    };
    surface.indices().map(|triangle| triangle.map(vertex)).collect()
}

/// Counts the triangles that have each side, from one vertex to the next.
pub fn sides(triangles: &[Triangle]) -> HashMap<[[i32; 3]; 2], usize> {
    let mut counts = HashMap::new();
    for [a, b, c] in triangles.iter().map(|triangle| triangle.map(|vertex| vertex.steps)) {
        [[a, b], [b, c], [c, a]].into_iter().for_each(|side| *counts.entry(side).or_default() += 1);
    }
    counts
}

/// Returns a vector towards a triangle's front, as long as twice its area.
pub fn facing(triangle: &Triangle) -> Vec3 {
    let [a, b, c] = triangle.map(|vertex| IVec3::from(vertex.steps));
    (c - a).cross(b - a).as_vec3() / 1024.0 / 1024.0
}
