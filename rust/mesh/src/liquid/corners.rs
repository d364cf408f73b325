//! The surface of a liquid at the corners of a cell. The cells that liquid joins around a corner agree on it.

use std::array;

use glam::{IVec2, IVec3, Vec2, Vec3, Vec3Swizzles};
use quarry_liquid::side::{DOWN, UP};
use quarry_liquid::{GridCell, LiquidGrid, fullness, source_height};
use quarry_voxel::{Liquid, SIDE, chunk_of};

use super::buffer::Vertex;
use crate::Neighborhood;

/// A cell's corners, clockwise from above.
pub const CORNERS: [IVec2; 4] = [IVec2::ZERO, IVec2::X, IVec2::ONE, IVec2::Y];
/// How deep a full stream is at least, where smooth ground rises into its cell.
const MIN_STREAM_DEPTH: f32 = 0.4;
/// The foam at a fall's lip and on the stream under it. It is the same on both, since on a slope they meet.
const RAPIDS_FOAM: f32 = 0.5;
/// The depth that dry smooth ground counts as having, as a share of a full stream's. It tucks a puddle's jagged edge under the ground.
const MARGIN_DEPTH: f32 = -0.5;

/// The cells that a mesh is made from.
#[derive(Clone, Copy)]
pub struct LiquidCells<'a> {
    pub grid: &'a LiquidGrid,
    pub chunks: &'a Neighborhood<'a>,
    pub is_smooth: bool,
}

impl LiquidCells<'_> {
    #[inline(always)]
    pub fn get(self, cell: IVec3) -> GridCell {
        self.grid.get(LiquidGrid::index(cell))
    }

    /// Returns the height of what liquid lies on in an open cell. Smooth ground is up to half a cell off its bottom.
    fn floor_height(self, cell: IVec3) -> f32 {
        let below = cell - IVec3::Y;
        if !self.is_smooth || !self.get(below).is_ground() {
            return 0.0;
        }
        let chunk = |cell| self.chunks.0[(13 + chunk_of(cell).dot(IVec3::new(1, 9, 3))) as usize];
        let [inside, outside] = [below, cell].map(|it| chunk(it).get(it));
        let [full, empty] = [inside, outside].map(|it| f32::from(it.density()));
        if outside.is_solid() { 0.0 } else { (full - 127.5) / (full - empty) - 0.5 }
    }

    /// Returns the surface at one of the [`CORNERS`] of a wet cell, without its light, and a bit for each wet cell around it that shares it.
    fn corner(self, cell: IVec3, corner: usize) -> (Vertex, u8) {
        let own = (corner + 2) % 4;
        let corner = CORNERS[corner];
        let type_id = self.get(cell).liquid().type_id();
        // The four cells around the corner, clockwise, with the side from each to the next.
        let first = cell + IVec3::new(corner.x - 1, 0, corner.y - 1);
        let places = CORNERS.map(|step| first + IVec3::new(step.x, 0, step.y));
        let ring = places.map(|place| self.get(place));
        const SIDES: [usize; 4] = [0, 4, 1, 5];
        let is_wet = |at: usize| ring[at].liquid().type_id() == type_id;
        let passes = |from: usize, side, to: usize| {
            is_wet(from)
                && ring[from].opens_to(side, ring[to])
                && (is_wet(to) || !ring[to].liquid().is_wet())
        };
        let mut is_joined = [false; 4];
        is_joined[own] = true;
        for at in (own..own + 3).take_while(|at| passes(at % 4, SIDES[at % 4], (at + 1) % 4)) {
            is_joined[(at + 1) % 4] = true;
        }
        for at in (own + 1..own + 4)
            .rev()
            .take_while(|at| passes((at + 1) % 4, SIDES[at % 4] ^ 1, at % 4))
        {
            is_joined[at % 4] = true;
        }

        let mut vertex = Vertex::still(Vec3::ZERO);
        let mut sum = 0.0;
        let mut count = 0.0;
        let mut still_height = None::<f32>;
        let mut is_under_fall = false;
        // The lip of a fall slopes down to the liquid under it, so a stream on a hillside has no steps.
        let mut is_lip = true;
        for at in (0..4).filter(|&at| is_joined[at]) {
            let index = LiquidGrid::index(places[at]);
            let liquid = ring[at].liquid();
            let above = self.grid.get(LiquidGrid::beside(index, UP));
            let below = self.grid.get(LiquidGrid::beside(index, DOWN));
            is_under_fall |= is_wet(at) && above.liquid().type_id() == type_id;
            let pours_down = ring[at].opens_to(DOWN, below)
                && below.liquid().type_id() == type_id
                && !below.liquid().is_source();
            is_lip &= !is_wet(at) || pours_down && !liquid.is_source();
            if liquid.is_source() {
                still_height =
                    Some(fullness(liquid, above, self.is_smooth).min(still_height.unwrap_or(1.0)));
            } else {
                let floor = self.floor_height(places[at]);
                let is_margin = self.is_smooth && !is_wet(at) && below.is_ground();
                let share = if is_margin {
                    MARGIN_DEPTH
                } else {
                    f32::from(liquid.level()) / f32::from(Liquid::SOURCE)
                };
                sum +=
                    floor + (source_height(self.is_smooth) - floor).max(MIN_STREAM_DEPTH) * share;
                count += 1.0;
                let is_brink =
                    is_wet(at) && ring[at].opens_to(DOWN, below) && !below.liquid().is_source();
                vertex.foam = vertex.foam.max(if is_brink { 0.3 } else { 0.0 });
            }
            let next = (at + 1) % 4;
            if is_joined[next] && is_wet(at) && is_wet(next) {
                let fall = f32::from(liquid.level()) - f32::from(ring[next].liquid().level());
                vertex.current += (CORNERS[next] - CORNERS[at]).as_vec2() * fall * 0.7;
            }
            if is_wet(at) && above.liquid().is_wet() && !above.liquid().is_source() {
                vertex.foam = vertex.foam.max(if liquid.is_source() { 1.0 } else { RAPIDS_FOAM });
            }
        }
        let height = match (is_under_fall, is_lip) {
            (true, _) => 1.0,
            (false, true) => 0.0,
            (false, false) => still_height.unwrap_or(sum / count),
        };
        if is_lip {
            vertex.foam = RAPIDS_FOAM;
        }
        vertex.position = (first + IVec3::new(1, 0, 1)).as_vec3() + Vec3::Y * height;
        vertex.current = vertex.current.clamp(Vec2::NEG_ONE, Vec2::ONE);
        (vertex, (0..4).fold(0, |bits, at| bits | u8::from(is_joined[at] && is_wet(at)) << at))
    }
}

/// The corners that have been worked out in one layer of cells, for the other cells that share them.
pub struct CornerCache {
    y: Option<i32>,
    /// By z and x: the cells around the corner that share its vertex, clockwise from the lowest x and z.
    sharers: [[u8; SIDE + 1]; SIDE + 1],
    vertices: Box<[[Vertex; SIDE + 1]]>,
}

impl Default for CornerCache {
    fn default() -> Self {
        let vertices = vec![[Vertex::still(Vec3::ZERO); SIDE + 1]; SIDE + 1].into();
        Self { y: None, sharers: [[0; SIDE + 1]; SIDE + 1], vertices }
    }
}

impl CornerCache {
    pub fn clear(&mut self) {
        self.y = None;
    }

    /// Returns the surface at the [`CORNERS`] of a wet cell of the chunk, without its light.
    #[inline]
    pub fn corners(&mut self, around: LiquidCells, cell: IVec3) -> [Vertex; 4] {
        if self.y.replace(cell.y) != Some(cell.y) {
            self.sharers = [[0; SIDE + 1]; SIDE + 1];
        }
        array::from_fn(|corner| {
            let [x, z] = (cell.xz() + CORNERS[corner]).as_usizevec2().to_array();
            if self.sharers[z][x] >> ((corner + 2) % 4) & 1 == 0 {
                (self.vertices[z][x], self.sharers[z][x]) = around.corner(cell, corner);
            }
            self.vertices[z][x]
        })
    }
}
