//! Which surfaces suit a kind of foliage, and the instances that it has on them.

use std::sync::Arc;

use glam::{IVec3, Vec2, Vec3, Vec3Swizzles};
use quarry_light::Light;
use quarry_voxel::{BlockTable, CHUNK, CellBox, Chunk, RAMP_REACH, SOLID, Style, place_in_chunk};

use crate::distribution::set_bits;
use crate::ground::GroundFinder;
use crate::hash::{mix, mix_place, unit};
use crate::{Candidates, Cells, Distribution, Instance};

/// An instance depends on no cell that is further than this from the one that it stands on.
pub const REACH: IVec3 = IVec3::new(1, 3, 1);

/// All that decides where one kind of foliage stands in a world, but for its biomes and its light.
pub struct Rules {
    /// Its candidates.
    pub distribution: Distribution,
    /// By type id, whether it stands on that type.
    pub grounds: Vec<bool>,
    /// The least y of the ground's normal.
    pub min_normal_y: f32,
    /// The lowest and the highest y of its foot, in cells.
    pub heights: [f32; 2],
    /// Whether ground is cubes or a smooth surface.
    pub style: Style,
    /// The world's types.
    pub blocks: Arc<BlockTable>,
}

/// Gives the light in which the instances on a cell stand, unless it rules them out.
pub type LightOn<'a> = &'a mut dyn FnMut(IVec3) -> Option<Light>;

/// What the cells of one call share.
struct Scratch<'a> {
    ground: GroundFinder<'a>,
    /// The x and z of one cell's candidates.
    offsets: Vec<Vec2>,
    /// How many x and z have candidates.
    area: usize,
}

/// Returns a bit for each solid cell of a row.
#[inline]
pub fn solid_bits(chunk: &Chunk, row: usize) -> u32 {
    const { assert!(SOLID == 0x80) };
    let words: [u64; 4] = bytemuck::cast(chunk.densities(row));
    // The product gathers the top bit of each byte in the highest byte.
    let gather = |word: u64| {
        ((word & 0x8080_8080_8080_8080).wrapping_mul(0x0002_0408_1020_4081) >> 56) as u8
    };
    u32::from_le_bytes(words.map(gather))
}

impl Rules {
    /// Returns the part of a box that instances may stand on.
    pub fn clip(&self, cells: CellBox) -> CellBox {
        let [low, high] = self.heights.map(|height| height.clamp(-1e6, 1e6) as i32);
        let layers =
            CellBox::new(cells.min.with_y(low - REACH.y), cells.max.with_y(high + REACH.y));
        cells.intersection(layers)
    }

    /// Adds the instances that stand on a box of cells within one chunk. `light_on` gives the light of those on a
    /// cell, or `None` if it is too dark for any.
    pub fn place(
        &self,
        candidates: &Candidates,
        cells: &Cells,
        within: CellBox,
        light_on: LightOn,
        placed: &mut Vec<Instance>,
    ) {
        let within = self.clip(within).intersection(cells.world());
        if within.is_empty() || candidates.is_empty() || cells.chunk(within.min).is_empty() {
            return;
        }
        let corner = within.min & -CHUNK;
        let x_bits = within.seen_from(corner).x_bits();
        let mut scratch = Scratch {
            ground: GroundFinder::new(cells, &self.blocks, within),
            offsets: Vec::new(),
            area: candidates.rows().iter().map(|row| row.count_ones() as usize).sum(),
        };
        for first in within.rows().map(|first| first.with_x(corner.x)) {
            let z = (first.z - corner.z) as usize;
            for x in set_bits(self.open_tops(cells, first, candidates.rows()[z] & x_bits)) {
                let cell = first + IVec3::X * x as i32;
                self.place_on(cell, candidates.count(x, z), cells, &mut scratch, light_on, placed);
            }
        }
    }

    /// Returns those of some cells of a row that are solid, and have air or a replaceable block above.
    #[inline]
    fn open_tops(&self, cells: &Cells, first: IVec3, wanted: u32) -> u32 {
        let solid = match wanted {
            0 => 0,
            _ => wanted & solid_bits(cells.chunk(first), place_in_chunk(first).0),
        };
        if solid == 0 {
            return 0;
        }
        let above = cells.chunk(first + IVec3::Y);
        let row = place_in_chunk(first + IVec3::Y).0;
        match self.blocks.has_replaceable_blocks() {
            true => solid & above.matching(row, |type_id| self.blocks.is_replaceable(type_id)),
            false => solid & !solid_bits(above, row),
        }
    }

    fn place_on(
        &self,
        cell: IVec3,
        count: u8,
        cells: &Cells,
        Scratch { ground, offsets, area }: &mut Scratch,
        light_on: LightOn,
        placed: &mut Vec<Instance>,
    ) {
        let type_id = cells.get(cell).type_id();
        let above = cell + IVec3::Y;
        if self.grounds.get(usize::from(type_id)) != Some(&true)
            || cells.chunk(above).liquid(above).is_source()
        {
            return;
        }
        let is_cube = self.style.is_cube(self.blocks.form(type_id));
        if is_cube && self.min_normal_y > 0.0 && hillside_normal_y(cells, cell) < self.min_normal_y
        {
            return;
        }
        let Some(light) = light_on(cell) else { return };
        let [low, high] = self.heights.map(|height| height - cell.y as f32);
        let seed = mix_place(self.distribution.seed, cell.xz());
        let bits_of = |number: u8| mix(seed, number.into());
        offsets.clear();
        offsets.extend((0..count).map(bits_of).map(|bits| Vec2::new(unit(bits), unit(bits >> 16))));
        if !is_cube {
            ground.search(cell, offsets);
        }
        if placed.is_empty() {
            // A chunk seldom has more than one surface at an x and z.
            placed.reserve(*area * usize::from(count));
        }
        for (number, offset) in (0..count).zip(offsets) {
            let found = if is_cube { Some((1.0, Vec3::Y)) } else { ground.found(number.into()) };
            let Some((height, normal)) = found else { continue };
            if normal.y >= self.min_normal_y && (low..=high).contains(&height) {
                placed.push(Instance {
                    cell,
                    number,
                    light,
                    offset: Vec3::new(offset.x, height, offset.y),
                    normal: (normal * 127.0).as_i8vec3(),
                    random: ((bits_of(number) >> 32) as u32).to_le_bytes(),
                });
            }
        }
    }
}

/// Returns the y of the normal of the hillside that a cube's level top is a stair of.
///
/// Density falls evenly with the distance from the ground, so upwards it falls more slowly on a slope. That needs no
/// cell beside this one, so digging there changes nothing here. A whole block counts as level.
fn hillside_normal_y(cells: &Cells, cell: IVec3) -> f32 {
    let [own, above] = [cell, cell + IVec3::Y].map(|at| cells.get(at));
    // The 1 allows for the rounding of both densities.
    let fall = f32::from(own.density()) - f32::from(above.density()) + 1.0;
    if above.is_solid() { 1.0 } else { fall * RAMP_REACH / f32::from(SOLID) }
}
