//! The finest level of the mip chain, from the cells of one column of chunks.
//!
//! Each line of cells is followed down from the sky until it meets the ground, and all that it passes on
//! the way becomes proxy boxes. So caves cost nothing, and the chunks below the ground are never asked for.

use fearless_simd::{Level, dispatch, prelude::*, u16x32};
use glam::{IVec2, IVec3, Vec3Swizzles};
use quarry_voxel::{
    AIR, BlockTable, CHUNK, Cell, CellBox, Chunk, LodClass, SIDE, TypeId, row_index,
};
use thin_vec::ThinVec;

use super::Band;
use super::tile::{FINEST, HEIGHT_STEPS, LiquidSurface, ProxyBox, Texel, Tile, heaviest};
use crate::palette::occupied;

/// Cells along a texel's side.
const TEXEL_SIDE: i32 = 1 << FINEST;
/// Texels along a chunk's side.
const ACROSS: i32 = CHUNK / TEXEL_SIDE;
/// Terrain this far above the height field was put there, and floats if it has as much air below it.
const RAISED: i32 = 4;
/// The air that terrain needs below it to float, where there is no height field to tell caves by.
const TALL_GAP: i32 = 24;
/// Raised terrain with a sheer side this high is a tower or a wall, and not a hill.
const SHEER: i32 = 8;

/// The height that a recipe's terrain stages give the land over a chunk, as `[z][x]`.
pub type HeightField = [[f32; SIDE]; SIDE];

/// Downsamples a column of chunks. `world` has x and z relative to the column's corner, and `chunk`
/// returns the column's chunk at a y that is counted in chunks. `has_floor` says whether the lowest layer is solid.
pub fn downsample(
    level: Level,
    (world, table): (CellBox, &BlockTable),
    has_floor: bool,
    height_field: Option<&HeightField>,
    chunk: &mut dyn FnMut(i32) -> Chunk,
) -> Tile {
    let column = CellBox::new(IVec3::Y * world.min.y, IVec3::splat(CHUNK).with_y(world.max.y));
    let cells = Column { own: world.intersection(column), chunks: Vec::new(), chunk };
    let mut downsampler = Downsampler {
        tops: [[world.min.y; SIDE]; SIDE],
        growing: [[None; 2]; (ACROSS * ACROSS) as usize],
        boxes: std::array::from_fn(|_| Vec::new()),
        cells,
        table,
        has_floor,
        height_field,
    };
    if !downsampler.cells.own.is_empty() {
        dispatch!(level, simd => downsampler.descend(simd));
    }
    let texels = (0..ACROSS * ACROSS).map(|at| downsampler.texel(at as usize)).collect();
    Tile { level: FINEST, across: ACROSS, texels }
}

/// The column's chunks from the top down, as far as they have been needed.
struct Column<'a> {
    own: CellBox,
    chunks: Vec<Chunk>,
    chunk: &'a mut dyn FnMut(i32) -> Chunk,
}

impl Column<'_> {
    #[inline]
    fn chunk_with(&mut self, y: i32) -> &Chunk {
        let top = (self.own.max.y - 1).div_euclid(CHUNK);
        let depth = (top - y.div_euclid(CHUNK)) as usize;
        while self.chunks.len() <= depth {
            self.chunks.push((self.chunk)(top - self.chunks.len() as i32));
        }
        &self.chunks[depth]
    }

    #[inline]
    fn get(&mut self, cell: IVec3) -> Cell {
        if cell.y < self.own.max.y { self.chunk_with(cell.y).get(cell) } else { Cell::EMPTY }
    }

    /// Counts the consecutive cells that pass a test, going down from one. The count stops at `limit`, and
    /// short of the lowest layer.
    fn run(&mut self, from: IVec3, limit: i32, is_of: impl Fn(Cell) -> bool) -> i32 {
        let depths = 0..limit.min(from.y - self.own.min.y);
        depths.take_while(|&depth| is_of(self.get(from - IVec3::Y * depth))).count() as i32
    }
}

/// Returns a mask of the cells that may be seen from afar, which is those of every type but air.
#[inline(always)]
fn visible<S: Simd>(types: u16x32<S>) -> u32 {
    occupied(types).to_bitmask() as u32
}

/// The state of one column's downsampling.
struct Downsampler<'a> {
    cells: Column<'a>,
    table: &'a BlockTable,
    has_floor: bool,
    height_field: Option<&'a HeightField>,
    /// The y of the ground's top cell, as `[z][x]`.
    tops: [[i32; SIDE]; SIDE],
    /// For each texel, the two proxy boxes that cells may still join: one not of foliage, and one of
    /// foliage. Each comes with how many votes its type leads by.
    growing: [[Option<(ProxyBox, u32)>; 2]; (ACROSS * ACROSS) as usize],
    boxes: [Vec<ProxyBox>; (ACROSS * ACROSS) as usize],
}

impl Downsampler<'_> {
    /// Follows every line of cells down to the ground, and adds the cells above that to proxy boxes.
    #[inline(always)]
    fn descend<S: Simd>(&mut self, simd: S) {
        let own = self.cells.own;
        let mut open = [0; SIDE];
        open[own.min.z as usize..own.max.z as usize].fill(own.x_bits());
        // Terrain is known to be raised off the ground down to these heights.
        let mut raised_to = [[i32::MAX; SIDE]; SIDE];
        // The type on top of that terrain.
        let mut topsoil = [[AIR; SIDE]; SIDE];
        let mut y = own.max.y;
        while y > own.min.y + 1 && open != [0; SIDE] {
            y -= 1;
            let chunk = self.cells.chunk_with(y).clone();
            let has_nothing_visible = chunk.uniform_type() == Some(AIR);
            if has_nothing_visible {
                y &= -CHUNK;
                continue;
            }
            for z in 0..SIDE {
                let row = row_index((y & (CHUNK - 1)) as usize, z);
                if open[z] == 0 {
                    continue;
                }
                let types = u16x32::load_array(simd, chunk.types(row));
                let mut met = visible(types) & open[z];
                while met != 0 {
                    let x = met.trailing_zeros() as usize;
                    met &= met - 1;
                    let cell = IVec3::new(x as i32, y, z as i32);
                    let class = self.table.lod_class(types[x]);
                    if matches!(class, LodClass::Thin | LodClass::Detail) {
                        continue;
                    } else if class == LodClass::Ground && y < raised_to[z][x] {
                        raised_to[z][x] = y + 1 - self.raised_depth(cell);
                        topsoil[z][x] = types[x];
                    }
                    if class == LodClass::Ground && y >= raised_to[z][x] && !self.has_floor {
                        // A floating island is known from afar by its top, and not by the rock within.
                        self.add(cell, topsoil[z][x], false);
                    } else if class != LodClass::Ground || y >= raised_to[z][x] {
                        self.add(cell, types[x], class == LodClass::Foliage);
                    } else {
                        self.tops[z][x] = y;
                        open[z] &= !(1 << x);
                    }
                }
            }
        }
    }

    /// Counts the cells of terrain, from this one down, that are not ground since they float or stand sheer.
    #[inline]
    fn raised_depth(&mut self, cell: IVec3) -> i32 {
        let land = self
            .height_field
            .map(|height_field| height_field[cell.z as usize][cell.x as usize] as i32);
        let raised =
            land.map_or(i32::MAX, |land| cell.y.saturating_sub(land).saturating_sub(RAISED - 1));
        if raised <= 0 {
            return 0;
        }
        let cells = &mut self.cells;
        let table = self.table;
        let is_ground =
            |it: Cell| it.is_solid() && table.lod_class(it.type_id()) == LodClass::Ground;
        let thickness = cells.run(cell, raised, is_ground);
        // With no bedrock, nothing holds up a line of cells that does not reach the bottom.
        if land.is_none()
            && !self.has_floor
            && !cells.get(cell.with_y(cells.own.min.y + 1)).is_solid()
        {
            return thickness;
        }
        let gap = land.map_or(TALL_GAP, |_| RAISED);
        if cells.run(cell - IVec3::Y * thickness, gap, |it| !is_ground(it)) == gap {
            return thickness;
        }
        let own = cells.own;
        let sides = [IVec3::X, IVec3::NEG_X, IVec3::Z, IVec3::NEG_Z];
        let drops = sides.into_iter().map(|side| match own.contains(cell + side) {
            true => cells.run(cell + side, thickness + RAISED, |it| !is_ground(it)),
            // The next column is not at hand, but a brush leaves no cell on a sheer face full.
            false => {
                cells.run(cell, thickness + RAISED, |it| it.is_solid() && it.density() < u8::MAX)
            }
        });
        land.and_then(|_| drops.max()).filter(|&drop| drop >= SHEER).unwrap_or(0)
    }

    /// Adds a cell to its texel's growing proxy box, or starts a box if there is a gap above the cell.
    #[inline]
    fn add(&mut self, cell: IVec3, type_id: TypeId, is_foliage: bool) {
        let texel = (cell.z / TEXEL_SIDE * ACROSS + cell.x / TEXEL_SIDE) as usize;
        let min = IVec3::new(cell.x % TEXEL_SIDE, cell.y, cell.z % TEXEL_SIDE);
        match &mut self.growing[texel][usize::from(is_foliage)] {
            Some((proxy, lead)) if proxy.cells.min.y <= cell.y + 2 => {
                proxy.cells =
                    CellBox { min: proxy.cells.min.min(min), max: proxy.cells.max.max(min + 1) };
                proxy.volume += 1;
                // A type that has more than half of the cells is sure to lead at the end.
                proxy.type_id = if *lead == 0 { type_id } else { proxy.type_id };
                *lead = if proxy.type_id == type_id { *lead + 1 } else { *lead - 1 };
            }
            other => {
                let proxy = ProxyBox {
                    cells: CellBox { min, max: min + 1 },
                    type_id,
                    is_foliage,
                    volume: 1,
                };
                self.boxes[texel].extend(other.replace((proxy, 1)).map(|(done, _)| done));
            }
        }
    }

    /// Returns the highest source over the ground's top cell at some x and z.
    fn liquid_over(&self, top: IVec3) -> Option<LiquidSurface> {
        let highest = (self.cells.own.max.y - 1).div_euclid(CHUNK);
        let mut wet = (0..).zip(&self.cells.chunks).filter(|(_, chunk)| chunk.has_liquid());
        wet.find_map(|(depth, chunk)| {
            let bottom = (highest - depth) * CHUNK;
            let source =
                |y| Some((chunk.liquid(top.with_y(y)), y)).filter(|(it, _)| it.is_source());
            let (liquid, y) = (bottom.max(top.y + 1)..bottom + CHUNK).rev().find_map(source)?;
            Some(LiquidSurface { type_id: liquid.type_id(), y: y as i16 })
        })
    }

    /// Returns the bands of a face. At each height, it is the lowest line of cells that is still there.
    fn strata(&mut self, top_cells: &[IVec3], heights: std::ops::Range<i32>) -> ThinVec<Band> {
        Band::find(heights, TEXEL_SIDE, |y| {
            let outermost = top_cells.iter().filter(|top| top.y >= y).min_by_key(|top| top.y)?;
            let type_id = self.cells.get(outermost.with_y(y)).type_id();
            (type_id != AIR && self.table.lod_class(type_id) == LodClass::Ground).then_some(type_id)
        })
    }

    /// Finishes one texel of the column.
    fn texel(&mut self, at: usize) -> Texel {
        let own = self.cells.own;
        let first = IVec2::new(at as i32 % ACROSS, at as i32 / ACROSS) * TEXEL_SIDE;
        let from = first.max(own.min.xz());
        let to = (first + TEXEL_SIDE).min(own.max.xz());
        if own.is_empty() || from.cmpge(to).any() {
            return Texel::default();
        }
        let mut height = 0.0;
        let mut tops = [i32::MAX, i32::MIN];
        let mut votes = [(AIR, 0); (TEXEL_SIDE * TEXEL_SIDE) as usize];
        let mut liquids = [(None, 0); (TEXEL_SIDE * TEXEL_SIDE) as usize];
        let mut count = 0;
        let mut top_cells = [IVec3::ZERO; (TEXEL_SIDE * TEXEL_SIDE) as usize];
        let mut foot = i32::MAX;
        for (z, x) in (from.y..to.y).flat_map(|z| (from.x..to.x).map(move |x| (z, x))) {
            let top_at = |x: i32, z: i32| {
                self.tops[z.clamp(own.min.z, own.max.z - 1) as usize]
                    [x.clamp(own.min.x, own.max.x - 1) as usize]
            };
            let top = IVec3::new(x, top_at(x, z), z);
            let drop = top.y
                - top_at(x - 1, z)
                    .min(top_at(x + 1, z))
                    .min(top_at(x, z - 1))
                    .min(top_at(x, z + 1))
                    .min(top.y);
            let cell = self.cells.get(top);
            let above = self.cells.get(top + IVec3::Y);
            let [inside, outside] = [cell, above].map(|it| f32::from(it.density()));
            let is_crossed = cell.is_solid() && !above.is_solid();
            let rise = if is_crossed { 0.5 + (inside - 127.5) / (inside - outside) } else { 1.0 };
            height += f64::from(top.y) + f64::from(rise);
            tops = [tops[0].min(top.y), tops[1].max(top.y)];
            // A cliff shows what is halfway down it.
            let face = (drop > 2).then(|| self.cells.get(top - IVec3::Y * (drop / 2)));
            let shown = face.filter(|it| it.is_solid()).unwrap_or(cell);
            votes[count] = (shown.type_id().max(1), 1 + drop as u32);
            liquids[count] = (self.liquid_over(top), top.y);
            top_cells[count] = top;
            foot = foot.min(top.y - drop);
            count += 1;
        }
        let mut boxes = std::mem::take(&mut self.boxes[at]);
        boxes.extend(self.growing[at].iter().flatten().map(|(proxy, _)| proxy));
        let is_steep = tops[1] - foot > TEXEL_SIDE;
        Texel {
            strata: if is_steep {
                self.strata(&top_cells[..count], foot + 1..tops[1] + 1)
            } else {
                ThinVec::new()
            },
            height: (height * f64::from(HEIGHT_STEPS) / count as f64).round() as i32,
            tops: tops.map(|y| y as i16),
            ground: heaviest(votes[..count].iter().copied()),
            boxes: ProxyBox::merged(boxes, 2),
            liquid: LiquidSurface::of_parts(liquids[..count].iter().copied()),
            ..Texel::default()
        }
    }
}
