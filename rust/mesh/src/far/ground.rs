//! A tile's ground: a quad for each texel, and walls where that ends.

use std::ops::Range;

use glam::{IVec2, IVec3, Mat3, Vec2, Vec3, Vec3Swizzles};
use quarry_voxel::{AIR, CellBox};
use thin_vec::ThinVec;

use super::buffer::{FarMesh, GroundAttributes, GroundTypes};
use super::strata::{Band, slice};
use super::tile::{TEXELS, Texel, Tile};
use super::{Cover, Setting};

/// A texel's corners, clockwise from above.
pub const CORNERS: [IVec2; 4] = [IVec2::ZERO, IVec2::X, IVec2::ONE, IVec2::Y];
/// The outward direction of the side that starts at each of the [`CORNERS`].
pub const OUTWARDS: [IVec2; 4] = [IVec2::NEG_Y, IVec2::X, IVec2::Y, IVec2::NEG_X];

/// Walls end at the world's underside, or this far below the tile's lowest ground.
const WALL_DEPTH: i32 = 2048;
/// The near mesh of the ground lies in cells up to this far from its top ones.
const NEAR_REACH: i32 = 2;

/// A quad whose corners differ in height by this many of its sides is drawn with its strata.
const CLIFF_RISE: f32 = 1.5;
/// How much such a quad grows. Its slices meet its neighbours in T-junctions, which would leave pinholes.
const CLIFF_GROWTH: f32 = 1.02;

/// Corners along a tile's side.
const POINTS: usize = TEXELS as usize + 1;
/// Texels along the side of a tile with a ring of texels around it.
const PADDED_TEXELS: usize = TEXELS as usize + 2;

/// A tile that is being meshed, with all that its mesh depends on.
pub struct TileMesher<'a> {
    pub tile: &'a Tile,
    pub setting: Setting,
    /// The texels that are in the world, with the far end left out.
    texels: [IVec2; 2],
    /// The cover of each texel of the tile, and of a ring around it.
    covers: Vec<Cover<'a>>,
    /// The ground's height at the corners of texels, as `[z][x]`.
    heights: [[f32; POINTS]; POINTS],
    /// The height at which walls end.
    floor: i32,
}

/// What draws a texel's ground.
#[derive(Clone, Copy, PartialEq)]
enum DrawnBy {
    /// This tile draws all of the ground.
    ThisTile,
    /// This tile draws the ground, but only between two heights, where no near chunks are.
    Between(i32, i32),
    /// Near chunks draw all of the ground.
    Near,
    /// A finer tile draws all of the ground.
    Finer,
}

impl<'a> TileMesher<'a> {
    pub fn new(tile: &'a Tile, setting: Setting, cover: impl Fn(IVec2) -> Cover<'a>) -> Self {
        let within = |texel: IVec2| texel.clamp(IVec2::ZERO, IVec2::splat(TEXELS));
        let world = setting.world;
        let level = i32::from(tile.level);
        let texels = [within(world.min.xz() >> level), within(((world.max.xz() - 1) >> level) + 1)];
        let ring = |at: i32| IVec2::new(at % (TEXELS + 2), at / (TEXELS + 2)) - 1;
        let covers = (0..(TEXELS + 2).pow(2)).map(|at| cover(ring(at))).collect();
        let mut mesher =
            Self { tile, setting, texels, covers, heights: [[0.0; POINTS]; POINTS], floor: 0 };
        let lowest = mesher.world_texels().map(|at| tile.get(at).tops[0]).min().unwrap_or(0);
        mesher.floor = (i32::from(lowest) - WALL_DEPTH).max(world.min.y);
        if mesher.world_texels().next().is_some() {
            mesher.find_heights();
        }
        mesher
    }

    /// Returns the tile's texels that are in the world.
    pub fn world_texels(&self) -> impl Iterator<Item = IVec2> + use<> {
        let [from, to] = self.texels;
        (from.y..to.y).flat_map(move |z| (from.x..to.x).map(move |x| IVec2::new(x, z)))
    }

    /// Returns a box around every vertex, whose sides are powers of two.
    pub fn range(&self) -> CellBox {
        let side = TEXELS << self.tile.level;
        let texels = || self.world_texels().map(|at| self.tile.get(at));
        let boxes = texels().flat_map(|texel| &texel.boxes).map(|proxy| proxy.cells.max.y);
        let boxes = boxes.chain(texels().filter_map(|texel| Some(i32::from(texel.liquid?.y) + 1)));
        let top = texels()
            .map(|texel| i32::from(texel.tops[1]) + i32::from(texel.canopy_height))
            .chain(boxes)
            .max();
        let height = (top.unwrap_or(0) + 64 - self.floor).max(1) as u32;
        let size = IVec3::new(2 * side, height.next_power_of_two() as i32, 2 * side);
        CellBox::sized(IVec3::new(-side / 2, self.floor, -side / 2), size)
    }

    #[inline]
    pub fn cover(&self, texel: IVec2) -> Cover<'a> {
        self.covers[padded_index(texel)]
    }

    /// Clamps a point, in cells from the tile's corner, to the world's sides and the walls' floor.
    #[inline]
    pub fn clamped(&self, point: Vec2, y: f32) -> Vec3 {
        let world = self.setting.world;
        let point = point.max(world.min.xz().as_vec2()).min(world.max.xz().as_vec2());
        Vec3::new(point.x, y.max(self.floor as f32), point.y)
    }

    #[inline]
    pub fn height(&self, corner: IVec2) -> f32 {
        self.heights[corner.y as usize][corner.x as usize]
    }

    /// Returns the four texels that meet at a corner. On an edge, some come twice.
    #[inline]
    fn texels_at(&self, corner: IVec2) -> [&'a Texel; 4] {
        CORNERS
            .map(|back| self.tile.get((corner - back).max(self.texels[0]).min(self.texels[1] - 1)))
    }

    fn find_heights(&mut self) {
        let [from, to] = self.texels.map(IVec2::as_usizevec2);
        let mut rows = [[0.0; POINTS]; POINTS];
        for (z, row) in rows.iter_mut().enumerate().take(to.y).skip(from.y) {
            let texel = |x: usize| self.tile.get(IVec2::new(x as i32, z as i32));
            *row = interpolate(from.x..to.x, |x| texel(x).surface());
        }
        for (x, line) in (from.x..=to.x).map(|x| (x, interpolate(from.y..to.y, |z| rows[z][x]))) {
            for (z, height) in line.into_iter().enumerate().take(to.y + 1).skip(from.y) {
                let texels = self.texels_at(IVec2::new(x as i32, z as i32));
                let low = texels.iter().fold(f32::MAX, |low, it| low.min(it.tops[0].into()));
                let high = texels
                    .iter()
                    .fold(f32::MIN, |high, it| high.max(f32::from(it.tops[1]) + it.canopy_lift()));
                self.heights[z][x] = height.max(low).min(high + 1.5);
            }
        }
    }

    /// Returns the ground's normal at a corner, of any length.
    fn normal(&self, corner: IVec2) -> Vec3 {
        let side = (1 << self.tile.level) as f32;
        let fall = |step: IVec2| {
            let before = (corner - step).max(self.texels[0]);
            let after = (corner + step).min(self.texels[1]);
            (self.height(before) - self.height(after))
                / ((after - before).element_sum() as f32 * side)
        };
        Vec3::new(fall(IVec2::X), 1.0, fall(IVec2::Y))
    }

    fn corner(&self, corner: IVec2) -> (Vec3, GroundAttributes) {
        let side = (1 << self.tile.level) as f32;
        let texels = self.texels_at(corner);
        // The commonest of four is one of a pair, or any.
        let [a, b, c, d] = texels.map(|texel| texel.ground);
        let ground = if a == b || a == c || a == d {
            a
        } else if c == d {
            c
        } else {
            b
        };
        let leaves =
            texels.iter().max_by_key(|texel| texel.canopy_cover).map_or(AIR, |texel| texel.leaves);
        let canopy_cover =
            texels.iter().map(|texel| u32::from(texel.canopy_cover)).sum::<u32>() / 4;
        let slot = (corner.x % 2 + corner.y % 2 * 2) as u8;
        let attributes = GroundAttributes::new(
            self.normal(corner),
            GroundTypes { type_id: ground, slot, leaves, canopy_cover: canopy_cover as u8 },
        );
        let shift = if self.setting.is_smooth { 0.5 } else { 0.0 };
        (self.clamped(corner.as_vec2() * side + shift, self.height(corner)), attributes)
    }

    /// Returns whether a texel is in the tile, and in the world.
    #[inline]
    pub fn has(&self, texel: IVec2) -> bool {
        (texel.cmpge(self.texels[0]) & texel.cmplt(self.texels[1])).all()
    }

    fn drawn(&self, texel: IVec2) -> DrawnBy {
        let [low, high] = self.tile.get(texel).tops.map(i32::from);
        let Cover::Near(near) = self.cover(texel) else { return DrawnBy::Finer };
        let (below, rest) = near.split_at(near.partition_point(|it| it.end < high + NEAR_REACH));
        match (below.last(), rest.first()) {
            (None, None) => DrawnBy::ThisTile,
            (_, Some(around)) if around.start <= low - NEAR_REACH => DrawnBy::Near,
            (below, above) => DrawnBy::Between(
                below.map_or(i32::MIN, |it| it.end),
                above.map_or(i32::MAX, |it| it.start),
            ),
        }
    }

    /// Adds the uncovered ground, and its walls.
    pub fn add_ground(&self, mesh: &mut FarMesh) {
        let mut shared = [[None; POINTS]; POINTS];
        let mut all = [None; PADDED_TEXELS * PADDED_TEXELS];
        let Setting { world, has_floor, .. } = self.setting;
        let has_ground =
            |&texel: &IVec2| has_floor || i32::from(self.tile.get(texel).tops[1]) > world.min.y;
        self.world_texels()
            .filter(has_ground)
            .for_each(|texel| all[padded_index(texel)] = Some(self.drawn(texel)));
        for texel in self.world_texels() {
            let Some(drawn) = all[padded_index(texel)].filter(|&it| it != DrawnBy::Finer) else {
                continue;
            };
            let corner = |at: usize| {
                let (point, attributes) = self.corner(texel + CORNERS[at % 4]);
                let y = match drawn {
                    DrawnBy::Between(floor, lid) => point.y.clamp(floor as f32, lid as f32),
                    DrawnBy::Near => f32::from(self.tile.get(texel).tops[1]) + 1.5,
                    _ => point.y,
                };
                (point.with_y(y), attributes)
            };
            // The diagonal runs along a cliff, and not across it.
            let [a, b, c, d] = CORNERS.map(|step| self.height(texel + step));
            let order = if (a - c).abs() <= (b - d).abs() { [0, 1, 2, 3] } else { [1, 2, 3, 0] };
            let bands = if drawn == DrawnBy::ThisTile {
                self.bands(texel, [a, b, c, d])
            } else {
                ThinVec::new()
            };
            if !bands.is_empty() {
                self.add_cliff(mesh, order.map(|at| texel + CORNERS[at]), &bands);
            } else if drawn == DrawnBy::ThisTile {
                let numbers = order.map(|at| {
                    let point = (texel + CORNERS[at]).as_usizevec2();
                    *shared[point.y][point.x].get_or_insert_with(|| {
                        let (point, attributes) = corner(at);
                        mesh.vertex(point, attributes)
                    })
                });
                mesh.join(numbers);
            } else if drawn != DrawnBy::Near {
                mesh.quad(order.map(corner));
            }
            for (at, beyond) in OUTWARDS.map(|step| texel + step).into_iter().enumerate() {
                let covers = [texel, beyond].map(|it| self.cover(it));
                let is_edge = all[padded_index(beyond)] != Some(drawn) && covers != [Cover::ALL; 2];
                if is_edge && self.is_in_world(beyond) {
                    self.add_wall(mesh, [corner(at), corner(at + 1)], covers);
                } else if is_edge && drawn != DrawnBy::Near {
                    // Without this, the other walls would show through the world's open side.
                    let out = Vec3::new(OUTWARDS[at].x as f32, 0.0, OUTWARDS[at].y as f32);
                    let edge = [at, at + 1]
                        .map(corner)
                        .map(|(point, attributes)| (point, attributes.facing(out)));
                    self.add_wall(mesh, edge, [covers[0]; 2]);
                }
            }
        }
    }

    /// Returns the bands of a texel's quad, given the heights of its corners, if that is a cliff. The quads
    /// beside a sheer face share its height, and so its strata.
    fn bands(&self, texel: IVec2, heights: [f32; 4]) -> ThinVec<Band> {
        let side = 1 << self.tile.level;
        let [low, high] =
            [f32::min, f32::max].map(|pick| heights.into_iter().fold(heights[0], pick));
        if high - low < CLIFF_RISE * side as f32 {
            return ThinVec::new();
        }
        let around = [IVec2::ZERO]
            .into_iter()
            .chain(OUTWARDS)
            .map(|step| texel + step)
            .filter(|&it| self.has(it));
        let faces = around.map(|it| &*self.tile.get(it).strata);
        Band::find(low as i32..high as i32 + 1, side, |y| Band::type_at(faces.clone(), y))
    }

    /// Adds a quad in one slice for each band. The lowest and the highest take all that is left.
    fn add_cliff(&self, mesh: &mut FarMesh, corners: [IVec2; 4], bands: &[Band]) {
        let points = corners.map(|corner| self.corner(corner).0);
        let middle = points.iter().sum::<Vec3>() / 4.0;
        let points = points
            .map(|point| middle.lerp(point, CLIFF_GROWTH))
            .map(|it| self.clamped(it.xz(), it.y));
        let normals = corners.map(|corner| self.normal(corner).normalize());
        let bottom = |index: usize| bands.get(index).map_or(f32::MAX, |it| it.heights[0].into());
        for [a, b, c] in [[0, 1, 2], [0, 2, 3]] {
            let triangle = Mat3::from_cols(points[a], points[b], points[c]);
            let normals = Mat3::from_cols(normals[a], normals[b], normals[c]);
            for (index, band) in bands.iter().enumerate() {
                let heights =
                    [if index == 0 { f32::MIN } else { bottom(index) }, bottom(index + 1)];
                let types =
                    || GroundTypes { type_id: band.type_id, slot: 0, leaves: AIR, canopy_cover: 0 };
                let vertex = |weights| {
                    (triangle * weights, GroundAttributes::new(normals * weights, types()))
                };
                mesh.polygon(slice(triangle.row(1), heights).map(vertex));
            }
        }
    }

    fn is_in_world(&self, texel: IVec2) -> bool {
        let world = self.setting.world;
        let level = i32::from(self.tile.level);
        (((texel + 1) << level).cmpgt(world.min.xz()) & (texel << level).cmplt(world.max.xz()))
            .all()
    }

    /// Adds a wall from an edge down to the floor, except where near chunks are on both sides of it.
    fn add_wall(
        &self,
        mesh: &mut FarMesh,
        [from, to]: [(Vec3, GroundAttributes); 2],
        [own, other]: [Cover; 2],
    ) {
        let near = own.heights().iter().flat_map(|own| {
            other.heights().iter().map(|other| own.start.max(other.start)..own.end.min(other.end))
        });
        for part in outside(self.floor..i32::MAX, near) {
            let bottom = part.start as f32;
            let top = part.end as f32;
            let at = |(point, attributes): (Vec3, GroundAttributes), y: f32| {
                (point.with_y(y.clamp(bottom, top)), attributes)
            };
            if from.0.y.max(to.0.y) > bottom {
                mesh.quad([at(to, to.0.y), at(from, from.0.y), at(from, bottom), at(to, bottom)]);
            }
        }
    }
}

/// Returns a texel's index in a list of a tile's texels and the ring around them.
#[inline]
fn padded_index(texel: IVec2) -> usize {
    (texel.y + 1) as usize * PADDED_TEXELS + (texel.x + 1) as usize
}

/// Returns the parts of `heights` that are outside all of the `taken` ranges, which must be sorted.
pub fn outside(
    mut heights: Range<i32>,
    taken: impl Iterator<Item = Range<i32>>,
) -> impl Iterator<Item = Range<i32>> {
    let taken = taken.filter(|it| !it.is_empty()).chain(std::iter::once(i32::MAX..i32::MAX));
    let parts = taken.map(move |taken| {
        let part = heights.start..heights.end.min(taken.start);
        heights.start = heights.start.max(taken.end);
        part
    });
    parts.filter(|part| !part.is_empty())
}

/// Interpolates from the mean heights of a line of texels to the heights at their ends. The curve runs
/// through four means, so that summits are not worn down twice, but never overshoots the nearest two.
fn interpolate(texels: Range<usize>, mean: impl Fn(usize) -> f32) -> [f32; POINTS] {
    let mut means = [0.0; POINTS + 3];
    let mut ends = [0.0; POINTS];
    texels.clone().for_each(|at| means[at + 2] = mean(at));
    // The line goes straight on beyond its ends.
    let first = texels.start + 2;
    let last = texels.end + 1;
    let rise = means[(first + 1).min(last)] - means[first];
    let fall = means[(last - 1).max(first)] - means[last];
    for step in [1, 2] {
        means[first - step] = means[first] - rise * step as f32;
        means[last + step] = means[last] - fall * step as f32;
    }
    for (end, four) in ends.iter_mut().zip(means.windows(4)).take(texels.end + 1).skip(texels.start)
    {
        let curve = (7.0 * (four[1] + four[2]) - four[0] - four[3]) / 12.0;
        *end = curve.max(four[1].min(four[2])).min(four[1].max(four[2]));
    }
    ends
}
