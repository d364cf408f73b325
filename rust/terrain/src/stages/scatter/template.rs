//! A feature's template: its cells, rasterised once into rows. The ground cell that it stands on is
//! at the origin.

use fearless_simd::{mask8x32, mask16x32, prelude::*, u8x32, u16x32};
use glam::{IVec3, Vec3};
use quarry_voxel::{
    AIR, CHUNK, Cell, CellBox, Chunk, RAMP_REACH, SIDE, TypeId, density_at, row_index,
};

use super::shapes::{Outline, foot_of, turned};
use crate::noise::Seed;
use crate::stages::Context;
use crate::{Feature, ScatterModel, ScatterSettings};

pub struct Template {
    /// The box around the template's cells.
    extent: CellBox,
    rows: Vec<Row>,
    /// The leaf type, which an overlapping feature's trunk may replace.
    leaves: Option<TypeId>,
}

/// The cells of one y and z, from x = -`MIDDLE` on, so that any 32 of them are one read.
struct Row {
    y: i32,
    z: i32,
    /// The density of the terrain types alone, which is also added to the ground.
    ramp: [u8; WIDTH],
    densities: [u8; WIDTH],
    types: [TypeId; WIDTH],
}

const MIDDLE: i32 = CHUNK + ScatterModel::MAX_SIDE / 2;
const WIDTH: usize = 2 * MIDDLE as usize;

/// A shape whose depth changes by at most one for each cell, so that its density is a ramp.
#[derive(Clone, Copy)]
enum Primitive {
    Ball { center: Vec3, radii: Vec3 },
    Trunk { height: f32 },
}

impl Primitive {
    fn depth(self, point: Vec3) -> f32 {
        match self {
            Self::Ball { center, radii } => {
                (1.0 - ((point - center) / radii).length()) * radii.min_element()
            }
            Self::Trunk { height } => {
                (0.5 - point.x.abs().max(point.z.abs())).min(point.y - 0.5).min(height - point.y)
            }
        }
    }

    /// Returns the box of the cells whose depth in the shape is above `-margin`.
    fn cells(self, margin: f32) -> CellBox {
        let (center, radii) = match self {
            Self::Ball { center, radii } => (center, radii * (1.0 + margin / radii.min_element())),
            Self::Trunk { height } => {
                (Vec3::Y * height / 2.0, Vec3::new(0.5, height / 2.0, 0.5) + margin)
            }
        };
        CellBox::covering((center - radii).as_dvec3(), (center + radii + 1.0).as_dvec3())
    }
}

/// Returns the parts of a feature's body, and those of its crown.
fn parts(feature: Feature, size: f32, seed: Seed) -> [Vec<Primitive>; 2] {
    let ball = |key: u64, center: Vec3, spread: Vec3, radii: Vec3| {
        let center = center + (seed.with(key).unit_vec3() * 2.0 - 1.0) * spread;
        Primitive::Ball { center, radii: radii * (0.8 + 0.2 * seed.with(key).unit(3)) }
    };
    match feature {
        Feature::Boulder => {
            let spread = Vec3::new(0.14, 0.06, 0.14) * size;
            let radii = Vec3::new(0.42, 0.36, 0.42) * size;
            [(0..3).map(|key| ball(key, Vec3::Y * 0.1 * size, spread, radii)).collect(), Vec::new()]
        }
        Feature::Tree => {
            let top = ball(0, Vec3::Y * 0.78 * size, Vec3::ZERO, Vec3::new(0.3, 0.26, 0.3) * size);
            let spread = Vec3::new(0.2, 0.04, 0.2) * size;
            let radii = Vec3::new(0.3, 0.2, 0.3) * size;
            let boughs = (1..4).map(|key| ball(key, Vec3::Y * 0.62 * size, spread, radii));
            [vec![Primitive::Trunk { height: 0.75 * size }], boughs.chain([top]).collect()]
        }
        Feature::Plant => [vec![Primitive::Trunk { height: 1.5 }], Vec::new()],
        Feature::Conifer => {
            let tier = |y: i32| {
                let left = size - y as f32;
                let is_wide = (size as i32 - y) % 2 == 1;
                let radius = 0.6 + left * if is_wide { 0.27 } else { 0.14 };
                Primitive::Ball {
                    center: Vec3::Y * y as f32,
                    radii: Vec3::new(radius, 0.9, radius),
                }
            };
            let tiers = ((0.3 * size) as i32..=size as i32).map(tier);
            [vec![Primitive::Trunk { height: (size - 3.5).max(1.0) }], tiers.collect()]
        }
    }
}

impl Template {
    pub fn new(
        settings: &ScatterSettings,
        body: TypeId,
        leaves: Option<TypeId>,
        seed: Seed,
        context: &Context,
    ) -> (Outline, Self) {
        let size = settings.size * (0.65 + 0.35 * seed.unit(0));
        let [body_parts, crown] = parts(settings.feature, size, seed);
        let crown =
            leaves.into_iter().flat_map(|leaves| crown.iter().map(move |&part| (part, leaves)));
        let is_cubes = |id| context.is_construction(id);
        let limits = CellBox::new(IVec3::new(-16, -16, -16), IVec3::new(17, CHUNK, 17));
        let mut rows = Vec::<Row>::new();
        let mut extent = CellBox::EMPTY;
        for (part, type_id) in crown.chain(body_parts.into_iter().map(|part| (part, body))) {
            let is_cube = is_cubes(type_id);
            for at in part.cells(if is_cube { 0.0 } else { RAMP_REACH }).intersection(limits).iter()
            {
                let ramp = Cell::new(density_at(part.depth(at.as_vec3())), type_id);
                let cell = if is_cube { Cell::full(ramp.type_id()) } else { ramp };
                if cell != Cell::EMPTY {
                    extent = extent.union(CellBox::sized(at, IVec3::ONE));
                    Row::of(&mut rows, at).add(at.x, cell, is_cube);
                }
            }
        }
        let headroom = match settings.feature {
            Feature::Boulder => (0.5 * size) as i32,
            Feature::Plant => 1,
            Feature::Tree | Feature::Conifer => size as i32,
        };
        let outline = Outline {
            extent,
            headroom: headroom.max(1),
            footing: vec![IVec3::Y],
            turns: 0,
            middle: Vec3::ZERO,
        };
        let leaves = leaves.filter(|&leaves| is_cubes(leaves) == is_cubes(body));
        (outline, Self { extent, rows, leaves })
    }

    /// Creates a model's template in full cells, with the centre of its base on the ground, after
    /// `turns` quarter turns about that.
    pub fn of_model(model: &ScatterModel, types: &[TypeId; 256], turns: usize) -> (Outline, Self) {
        let mut rows = Vec::new();
        let mut filled = Vec::new();
        for (cell, index) in model.cells() {
            let at = turned(cell - foot_of(model.size()), turns);
            Row::of(&mut rows, at).add(at.x, Cell::full(types[usize::from(index)]), true);
            filled.push(cell);
        }
        let extent = filled
            .iter()
            .map(|&cell| CellBox::sized(cell, IVec3::ONE))
            .fold(CellBox::EMPTY, CellBox::union);
        let outline = Outline::of_box(model.size(), extent, &filled, turns);
        let template = Self { extent: outline.extent, rows, leaves: None };
        (outline, template)
    }

    /// Returns each solid cell with its type.
    pub fn cells(&self) -> impl Iterator<Item = (IVec3, TypeId)> {
        let rows = self.rows.iter().flat_map(|row| {
            (-MIDDLE..).zip(row.types).map(|(x, it)| (IVec3::new(x, row.y, row.z), it))
        });
        rows.filter(|&(_, type_id)| type_id != AIR)
    }

    /// Draws the feature on the cell `ground`, relative to the chunk's corner. It replaces air and
    /// leaves, and never ground, nor the cells that are wet in `wet`.
    #[inline(always)]
    pub fn draw<S: Simd>(&self, simd: S, ground: IVec3, wet: Option<&Chunk>, cells: &mut Chunk) {
        let placed = CellBox::sized(self.extent.min + ground, self.extent.size());
        if placed.intersection(CellBox::of_chunk(IVec3::ZERO)).is_empty() {
            return;
        }
        let first = (MIDDLE - ground.x) as usize;
        let leaves = self.leaves.unwrap_or(AIR);
        let mut cells = cells.edit();
        for own in &self.rows {
            let y = (own.y + ground.y) as usize;
            let z = (own.z + ground.z) as usize;
            if y >= SIDE || z >= SIDE {
                continue;
            }
            let row = row_index(y, z);
            let (densities, types) = cells.get(row);
            let types = u16x32::load_array(simd, types);
            let new = u16x32::from_slice(simd, &own.types[first..][..SIDE]);
            let is_replaceable = types.simd_eq(AIR) | types.simd_eq(leaves);
            let is_in_feature = new.simd_ne(AIR);
            let wet_cells = wet.map_or(0, |wet| wet.wet_cells(row).into());
            let takes = is_replaceable & is_in_feature & mask16x32::from_bitmask(simd, !wet_cells);
            let load = |densities: &[u8]| u8x32::from_slice(simd, &densities[first..][..SIDE]);
            let added = mask8x32::from_bitmask(simd, takes.to_bitmask())
                .select(load(&own.densities), load(&own.ramp));
            let added =
                mask8x32::from_bitmask(simd, wet_cells).select(u8x32::splat(simd, 0), added);
            cells.set(
                row,
                added.max(u8x32::load_array(simd, densities)).to_array(),
                &takes.select(new, types).to_array(),
            );
        }
    }
}

impl Row {
    /// Returns the row that holds a cell, which is added if need be.
    fn of(rows: &mut Vec<Self>, IVec3 { y, z, .. }: IVec3) -> &mut Self {
        let index =
            rows.binary_search_by_key(&(y, z), |row| (row.y, row.z)).unwrap_or_else(|index| {
                rows.insert(
                    index,
                    Self { y, z, ramp: [0; WIDTH], densities: [0; WIDTH], types: [AIR; WIDTH] },
                );
                index
            });
        &mut rows[index]
    }

    fn add(&mut self, x: i32, cell: Cell, is_cube: bool) {
        let x = (x + MIDDLE) as usize;
        if !is_cube {
            self.ramp[x] = self.ramp[x].max(cell.density());
        }
        if cell.is_solid() {
            self.types[x] = cell.type_id();
            self.densities[x] = if is_cube { u8::MAX } else { self.ramp[x] };
        }
    }
}
