//! The surfaces of liquids: a sloping top for each cell that has none above it, and sides where it falls or ends.
//!
//! In the smooth style a top goes on to the centres of the ground cells beside it, where the ground is sure to hide its edge.

mod buffer;
mod corners;

use std::array;

use fearless_simd::Level;
use glam::{IVec2, IVec3, Vec3};
use quarry_light::{FIELD_STRIDES, LightField, VertexLight};
use quarry_liquid::side::{DOWN, UP};
use quarry_liquid::{GridCell, LiquidGrid, RowSet};
use quarry_voxel::{BlockTable, CellBox, SIDE, SIDES, TypeId, row_index};

use crate::blocky::DIRECTIONS;
use crate::light::face_light;
use crate::{Neighborhood, Stride};
pub use buffer::LiquidMesh;
pub(crate) use buffer::Vertex;
use corners::{CORNERS, CornerCache, LiquidCells};

/// The range of a chunk's liquids, which reach a little beyond it.
const RANGE: CellBox = CellBox { min: IVec3::splat(-16), max: IVec3::splat(48) };
/// The side of a cell that starts at each of the [`CORNERS`].
const EDGES: [usize; 4] = [5, 0, 4, 1];
/// How far a face lies behind the glass or shape that it touches, in cells.
const INSET: f32 = 1.0 / 128.0;

const _: () = assert!(6 * SIDE.pow(3) <= crate::MAX_SHAPE_QUADS, "every quad has indices");

/// What a chunk's liquids are meshed with, other than its cells.
#[derive(Clone, Copy)]
pub struct LiquidOptions<'a> {
    /// The world's types.
    pub blocks: &'a BlockTable,
    /// The cells of the world, measured from the chunk's corner.
    pub world: CellBox,
    /// Whether the ground is smooth.
    pub is_smooth: bool,
    /// The level of detail of the chunk's light.
    pub stride: Stride,
}

/// Meshes liquids. Keep one for each thread.
pub struct LiquidMesher {
    level: Level,
    grid: LiquidGrid,
    /// The wet cells that have a face.
    exposed: Vec<IVec3>,
    corners: CornerCache,
}

impl LiquidMesher {
    /// Creates a mesher that runs at this SIMD level.
    pub fn new(level: Level) -> Self {
        Self {
            level,
            grid: LiquidGrid::default(),
            exposed: Vec::new(),
            corners: CornerCache::default(),
        }
    }

    /// Replaces a mesh with the liquids of a neighbourhood's middle chunk. `light` is called only if they may show.
    pub fn mesh<'a>(
        &mut self,
        chunks: &Neighborhood,
        options: LiquidOptions,
        light: impl FnOnce() -> Option<&'a LightField>,
        mesh: &mut LiquidMesh,
    ) {
        mesh.clear();
        self.find_exposed(chunks, options);
        if self.exposed.is_empty() {
            return;
        }
        let light = light();
        mesh.start(RANGE, light.is_some());
        let around = LiquidCells { grid: &self.grid, chunks, is_smooth: options.is_smooth };
        self.corners.clear();
        let mut faces =
            Faces { around, corners: &mut self.corners, options, light, mesh, flat: None };
        self.exposed.iter().for_each(|&cell| faces.add_cell(cell));
        faces.end_flat_run();
        mesh.finish();
    }

    fn find_exposed(
        &mut self,
        chunks: &Neighborhood,
        LiquidOptions { blocks, world, .. }: LiquidOptions,
    ) {
        self.exposed.clear();
        let own = chunks.0[Neighborhood::CENTER];
        let is_alike = |at: usize| chunks.0[at].uniform_liquid() == own.uniform_liquid();
        let is_sunk = [1, 3, 9].into_iter().all(|step| {
            is_alike(Neighborhood::CENTER - step) && is_alike(Neighborhood::CENTER + step)
        });
        if !own.has_liquid() || own.uniform_liquid().is_some() && is_sunk {
            return;
        }
        let rows = RowSet::whole(|y, z| !own.is_row_dry(row_index(y, z)));
        self.grid.gather(self.level, &chunks.0, &rows, blocks, world);
        for first in CellBox::of_chunk(IVec3::ZERO)
            .rows()
            .filter(|it| rows.layers[it.y as usize] >> it.z & 1 == 1)
        {
            let index = LiquidGrid::index(first);
            let cells = self.grid.row(index);
            let mut shows = [false; SIDE];
            for side in 0..SIDES.len() {
                let next = self.grid.row(LiquidGrid::beside(index, side));
                // A roof may be higher than the surface.
                (0..SIDE).for_each(|x| {
                    shows[x] |= !is_same(cells[x], next[x]) & (side == UP || !next[x].is_opaque())
                });
            }
            let exposed = (0..SIDE).filter(|&x| shows[x] && cells[x].liquid().is_wet());
            self.exposed.extend(exposed.map(|x| first.with_x(x as i32)));
        }
    }
}

#[inline(always)]
fn is_same(a: GridCell, b: GridCell) -> bool {
    a.liquid().type_id() == b.liquid().type_id()
}

/// The faces of one chunk, on their way into its mesh.
struct Faces<'a> {
    around: LiquidCells<'a>,
    corners: &'a mut CornerCache,
    options: LiquidOptions<'a>,
    light: Option<&'a LightField>,
    mesh: &'a mut LiquidMesh,
    /// A run of level tops along x that are all alike, as one quad so far.
    flat: Option<(TypeId, [Vertex; 4])>,
}

impl Faces<'_> {
    fn add_cell(&mut self, cell: IVec3) {
        let own = self.around.get(cell);
        let type_id = own.liquid().type_id();
        let beside = |side: usize| self.around.get(cell + SIDES[side]);
        let above = beside(UP);
        let mut top = self.corners.corners(self.around, cell);
        // The surface has the light that falls on it, which has not been dimmed by the liquid yet.
        let lights = self.lights(if above.is_opaque() { cell } else { cell + IVec3::Y });
        top.iter_mut().zip(lights).for_each(|(vertex, light)| vertex.light = light);
        let shows = |next: GridCell| !is_same(own, next) && !next.is_opaque();
        let open_edges = EDGES.map(|side| shows(beside(side)));
        let below = beside(DOWN);
        let is_roofed =
            above.is_opaque() && top.iter().all(|it| it.position.y == (cell.y + 1) as f32);
        if !is_same(own, above) && !is_roofed {
            self.add_top(type_id, top);
            if self.options.is_smooth {
                (0..4).for_each(|corner| self.add_shore(cell, type_id, top, corner));
            }
        }

        let sunk = if self.options.is_smooth && below.is_ground() { 0.5 } else { 0.0 };
        let foot = |vertex: Vertex, light| Vertex {
            position: vertex.position.with_y(cell.y as f32 - sunk),
            light,
            ..vertex
        };
        if open_edges == [false; 4] && !shows(below) {
            return;
        }
        let lights = self.lights(cell);
        let bottom: [Vertex; 4] = array::from_fn(|at| foot(top[at], lights[at]));
        for at in (0..4).filter(|&at| open_edges[at]) {
            let next = (at + 1) % 4;
            self.add_wall(cell, EDGES[at], [top[next], top[at], bottom[at], bottom[next]]);
        }
        if shows(below) {
            self.add_wall(cell, DOWN, [bottom[3], bottom[2], bottom[1], bottom[0]]);
        }
    }

    /// Returns the light at the [`CORNERS`] of a cell's layer.
    fn lights(&self, cell: IVec3) -> [VertexLight; 4] {
        let Some(field) = self.light.filter(|it| !it.is_dark()) else {
            return [VertexLight::DARK; 4];
        };
        let index = (cell + 1).as_usizevec3().dot(FIELD_STRIDES.into());
        let [a, b, c, d] = face_light(field, index, &DIRECTIONS[UP], self.options.stride);
        [a, b, d, c]
    }

    fn add_top(&mut self, type_id: TypeId, top: [Vertex; 4]) {
        let is_flat = top
            .iter()
            .all(|it| Vertex { position: top[0].position.with_y(it.position.y), ..*it } == top[0]);
        if let Some((run_type, run)) = &mut self.flat
            && is_flat
            && *run_type == type_id
            && run[1] == top[0]
        {
            [run[1], run[2]] = [top[1], top[2]];
            return;
        }
        self.end_flat_run();
        if is_flat {
            self.flat = Some((type_id, top));
            return;
        }
        // The diagonal joins the two corners that are nearest in height.
        let [a, b, c, d] = top;
        let rise = |from: Vertex, to: Vertex| (from.position.y - to.position.y).abs();
        self.mesh.quad(
            type_id,
            self.options.blocks,
            None,
            if rise(a, c) <= rise(b, d) { top } else { [b, c, d, a] },
        );
    }

    fn end_flat_run(&mut self) {
        if let Some((type_id, run)) = self.flat.take() {
            self.mesh.quad(type_id, self.options.blocks, None, run);
        }
    }

    /// Adds a face on one side of a cell, other than its top.
    fn add_wall(&mut self, cell: IVec3, side: usize, corners: [Vertex; 4]) {
        let own = self.around.get(cell);
        let next = self.around.get(cell + SIDES[side]);
        let normal = SIDES[side].as_vec3();
        let is_free = own.opens_to(side, next) && !next.liquid().is_wet();
        let inset = normal * if is_free { 0.0 } else { -INSET };
        // Only liquid that nothing holds back churns.
        let foam = if is_free { 0.7 } else { 0.0 };
        let corners = corners.map(|it| Vertex { foam, ..it.moved(inset) });
        self.mesh.quad(own.liquid().type_id(), self.options.blocks, Some(normal), corners);
    }

    /// Extends a top over the nearest quarter of each ground cell around one of its corners, unless another top does.
    fn add_shore(&mut self, cell: IVec3, type_id: TypeId, top: [Vertex; 4], corner: usize) {
        let IVec2 { x, y: z } = CORNERS[corner] * 2 - 1;
        let [along_x, along_z] = [IVec3::X * x, IVec3::Z * z];
        let [beside_x, beside_z, diagonal] =
            [along_x, along_z, along_x + along_z].map(|step| self.around.get(cell + step));
        let [out_x, out_z] = [along_x, along_z].map(|step| step.as_vec3() / 2.0);
        let own = top[corner];
        let mut add = |far: Vertex, out: Vec3| {
            let mut quad = [own, far, far.moved(out), own.moved(out)];
            if (far.position - own.position).cross(out).y > 0.0 {
                quad.reverse();
            }
            self.mesh.quad(type_id, self.options.blocks, None, quad);
        };
        if beside_x.is_ground() {
            add(own.halfway_to(top[3 - corner]), out_x);
        }
        if beside_z.is_ground() && diagonal.liquid().type_id() != type_id {
            add(own.halfway_to(top[corner ^ 1]), out_z);
        }
        if beside_x.is_ground() && beside_z.is_ground() && diagonal.is_ground() {
            add(own.moved(out_x), out_z);
        }
    }
}
