//! The skirts that close an octant's ground where its neighbour has another level.
//!
//! A skirt is the cross-section of the ground in one side of the octant, as deep as the neighbour's surface can
//! be lower. With both skirts, the two grounds are closed solids, and there is no gap between them from any side.

use glam::{IVec2, IVec3, Vec2, Vec3};
use quarry_light::{FIELD_STRIDES, LightField, VertexLight};
use quarry_voxel::{AIR, BlockTable, CHUNK, CellBox, Form, SIDES, SOLID, Transparency, TypeId};

use super::buffer::{Face, SurfaceBuffer, Vertex};
use super::{MeshBuffer, Octant};
use crate::blocky::DIRECTIONS;
use crate::smooth::{HALF_TURN, crossing, frame_axis, pure};
use crate::{Field, POSITION_STEPS, PaddedTypes, Sample, SurfaceKind};

/// The light that occlusion leaves on a step's riser, out of 255.
pub(super) const RISER_LIGHT: u8 = 200;
/// The corners of a square, anticlockwise.
const SQUARE: [IVec2; 4] = [IVec2::ZERO, IVec2::X, IVec2::ONE, IVec2::Y];

/// The skirts of an octant, by its [`SIDES`].
#[derive(Default)]
pub struct Seams {
    level: u8,
    skirts: [Option<MeshBuffer>; 6],
}

impl Seams {
    /// Returns the skirts of a smooth chunk. `world` is in cells from its corner.
    pub fn of_smooth_chunk(
        chunk: IVec3,
        field: &Field,
        world: CellBox,
        light: Option<&LightField>,
    ) -> Self {
        let light_at = |point, normal| light.map(|field| brightest_near(field, point + normal));
        let mut builder = SeamBuilder::for_chunk(chunk, world, &light_at);
        builder.add_smooth(field);
        builder.finish()
    }

    /// Returns the skirts of a blocky chunk. `world` is in cells from its corner.
    pub fn of_blocky_chunk(
        chunk: IVec3,
        (cells, table): (&PaddedTypes, &BlockTable),
        world: CellBox,
        light: Option<&LightField>,
    ) -> Self {
        let light_at =
            |point, normal| light.map(|field| brightest_near(field, point + normal * 0.5));
        let mut builder = SeamBuilder::for_chunk(chunk, world, &light_at);
        let opaque_type =
            |cell| Some(cells.type_at(cell)).filter(|&it| table.hides_face(it, AIR)).unwrap_or(AIR);
        let is_ground =
            |cell| cells.type_at(cell) != AIR && table.form(cells.type_at(cell)) == Form::Ground;
        builder.add_blocky(CellBox::of_chunk(IVec3::ZERO), opaque_type, is_ground);
        builder.finish()
    }

    /// Returns a bit for each side that has a skirt.
    pub fn sides(&self) -> u8 {
        (0..6).map(|side| u8::from(self.skirts[side].is_some()) << side).sum()
    }

    /// Returns the skirts of some sides as one mesh, given a bit for each.
    pub fn joined(&self, sides: u8) -> MeshBuffer {
        let mut mesh = MeshBuffer::new(self.level);
        let skirts =
            (0..6).filter(|side| sides >> side & 1 == 1).flat_map(|side| &self.skirts[side]);
        skirts.for_each(|skirt| mesh.add(skirt));
        mesh
    }
}

/// Returns the greatest light within a cell of a point.
fn brightest_near(field: &LightField, point: Vec3) -> VertexLight {
    let mut brightest = VertexLight::DARK;
    if !field.is_dark() {
        let middle = point.floor().as_ivec3().clamp(IVec3::ZERO, IVec3::splat(CHUNK - 1));
        CellBox::sized(middle, IVec3::splat(3)).each(|padded| {
            let light = field.cell(padded.as_usizevec3().dot(FIELD_STRIDES.into()));
            brightest = brightest.max(light.mean());
        });
    }
    brightest
}

/// Returns the light in front of a point with some normal, if the ground has any.
type LightAt<'a> = &'a dyn Fn(Vec3, Vec3) -> Option<VertexLight>;

pub(super) struct SeamBuilder<'a> {
    level: u8,
    /// The cells in a texel.
    step: Vec3,
    /// In cells, from the octant's corner.
    world: CellBox,
    is_wanted: [bool; 6],
    light_at: LightAt<'a>,
    skirts: [MeshBuffer; 6],
}

/// One side of an octant, as a plane whose two axes turn anticlockwise about the third.
#[derive(Clone, Copy)]
struct Plane {
    axis: usize,
    is_positive: bool,
}

impl Plane {
    fn point(self, at: Vec2, depth: f32) -> Vec3 {
        let mut point = Vec3::splat(depth);
        point[(self.axis + 1) % 3] = at.x;
        point[(self.axis + 2) % 3] = at.y;
        point
    }

    fn texel(self, at: IVec2) -> IVec3 {
        let mut texel = IVec3::splat(if self.is_positive { CHUNK } else { 0 });
        texel[(self.axis + 1) % 3] = at.x.max(0);
        texel[(self.axis + 2) % 3] = at.y.max(0);
        texel
    }
}

impl<'a> SeamBuilder<'a> {
    pub fn new(
        level: u8,
        step: IVec3,
        world: CellBox,
        is_wanted: [bool; 6],
        light_at: LightAt<'a>,
    ) -> Self {
        let skirts = std::array::from_fn(|_| MeshBuffer::new(level));
        Self { level, step: step.as_vec3(), world, is_wanted, light_at, skirts }
    }

    /// A chunk has no finer neighbour, and a coarser one only outside its parent.
    fn for_chunk(chunk: IVec3, world: CellBox, light_at: LightAt<'a>) -> Self {
        let is_wanted = std::array::from_fn(|side| Octant::from(chunk).is_outer_side(side));
        Self::new(0, IVec3::ONE, world, is_wanted, light_at)
    }

    pub fn finish(self) -> Seams {
        // Skirts last as long as their octant, and a copy has no spare capacity.
        let skirts = self.skirts.each_ref().map(|skirt| (!skirt.is_empty()).then(|| skirt.clone()));
        Seams { level: self.level, skirts }
    }

    fn wanted_sides(&self) -> impl Iterator<Item = usize> + use<> {
        let is_wanted = self.is_wanted;
        (0..6).filter(move |&side| is_wanted[side])
    }

    /// Adds the skirts of blocky ground. A skirt has a face for each texel that the next one hides, unless that and
    /// those beside it are full, so that it is solid at any level.
    pub fn add_blocky(
        &mut self,
        own: CellBox,
        opaque_type: impl Fn(IVec3) -> TypeId,
        is_full: impl Fn(IVec3) -> bool,
    ) {
        for side in self.wanted_sides() {
            let direction = &DIRECTIONS[side];
            let layer = if direction.positive { own.max[direction.n] - 1 } else { 0 };
            let texel = |u: i32, v: i32| {
                let mut texel = IVec3::splat(layer);
                texel[direction.u] = u;
                texel[direction.v] = v;
                texel
            };
            let gaps = |v| {
                let first = texel(-1, v) + SIDES[side];
                let along = IVec3::AXES[direction.u];
                (0..CHUNK + 2)
                    .fold(0_u64, |bits, u| bits | u64::from(!is_full(first + along * u)) << u)
            };
            // Texels are one cell high, so on a wall only those in the same row count.
            let reach = i32::from(direction.n == 1);
            for v in 0..own.max[direction.v] {
                let gaps = (v - reach..=v + reach).map(gaps).fold(0, |all, row| all | row);
                let mut near_gaps = (gaps | gaps >> 1 | gaps >> 2) as u32;
                while near_gaps != 0 {
                    let texel = texel(near_gaps.trailing_zeros() as i32, v);
                    near_gaps &= near_gaps - 1;
                    if opaque_type(texel) != AIR && opaque_type(texel + SIDES[side]) != AIR {
                        self.add_face(side, texel, opaque_type(texel));
                    }
                }
            }
        }
    }

    fn add_face(&mut self, side: usize, texel: IVec3, type_id: TypeId) {
        let normal = SIDES[side].as_vec3();
        let middle = (texel.as_vec3() + 0.5 + normal / 2.0) * self.step;
        let light = (self.light_at)(middle, (normal + Vec3::Y).normalize_or(normal));
        let corners = [texel, texel + 1].map(|it| {
            (it.as_vec3() * self.step).clamp(self.world.min.as_vec3(), self.world.max.as_vec3())
        });
        let face = Face { corners, side, type_id, occlusion: [RISER_LIGHT; 2], light };
        self.skirts[side]
            .surface(SurfaceKind::Cubes(Transparency::Opaque), light.is_some())
            .face(face);
    }

    /// Adds the skirts of smooth ground, wherever it is not full.
    ///
    /// Smooth ground runs from the centre of its first texel on, so a coarse octant's starts later than a finer
    /// neighbour's ends. Its skirts on those sides are drawn out to the centre of its first cell.
    pub fn add_smooth(&mut self, field: &Field) {
        let first = if self.level == 0 { 0 } else { -1 };
        for side in self.wanted_sides() {
            let plane = Plane { axis: side / 2, is_positive: side % 2 == 0 };
            // A bit for each texel of a row that is solid, and one for each that is not full.
            let row = |v| {
                let densities =
                    field.densities_along(plane.texel(IVec2::new(0, v)), (plane.axis + 1) % 3);
                let bits = (0..=CHUNK).zip(densities).fold(
                    [0_u64; 2],
                    |[solid, lacking], (u, density)| {
                        [
                            solid | u64::from(density >= SOLID) << u,
                            lacking | u64::from(density < u8::MAX) << u,
                        ]
                    },
                );
                // A texel before the first repeats it.
                bits.map(|it| it << -first | it & 1)
            };
            let mut lower = row(first);
            for v in first..CHUNK {
                let upper = row(v + 1);
                let [solid, lacking] =
                    [0, 1].map(|it| lower[it] | upper[it]).map(|it| it | it >> 1);
                let mut squares = solid & lacking & ((1 << (CHUNK - first)) - 1);
                while squares != 0 {
                    self.add_square(
                        field,
                        side,
                        plane,
                        IVec2::new(squares.trailing_zeros() as i32 + first, v),
                    );
                    squares &= squares - 1;
                }
                lower = upper;
            }
        }
    }

    /// Adds the solid part of one square between four texels.
    fn add_square(&mut self, field: &Field, side: usize, plane: Plane, square: IVec2) {
        let texels = SQUARE.map(|corner| plane.texel(square + corner));
        let samples = texels.map(|texel| field.get(texel));
        let ground = (0..4).filter(|&at| samples[at].is_ground());
        let Some(outermost) = ground.min_by_key(|&at| samples[at].density) else { return };
        let scale = self.step.x;
        let places = SQUARE
            .map(|corner| (((square + corner).as_vec2() + 0.5) * scale).max(Vec2::splat(0.5)));
        // Each point of the outline, and whether it is on the surface.
        let mut outline = [(Vec2::ZERO, false); 6];
        let mut count = 0;
        for (at, next) in [(0, 1), (1, 2), (2, 3), (3, 0)] {
            if samples[at].is_solid() {
                outline[count] = (places[at], false);
                count += 1;
            }
            if samples[at].is_solid() != samples[next].is_solid() {
                let [lower, upper] = if at < 2 { [at, next] } else { [next, at] };
                let share =
                    share_to_surface(samples[lower], samples[upper], (plane.axis + 1 + at % 2) % 3);
                outline[count] = (places[lower].lerp(places[upper], share), true);
                count += 1;
            }
        }
        let outline = &mut outline[..count];
        if plane.is_positive {
            outline.reverse();
        }

        let fall = field.fall_at(texels[outermost]).as_vec3();
        let normal = fall.normalize_or(SIDES[side].as_vec3());
        let inner = (texels[0][plane.axis] as f32 + 0.5) * scale;
        let outer = if plane.is_positive { inner } else { 0.5 };
        let light = (self.light_at)(plane.point(places[outermost], inner), normal);
        let frame = Vertex {
            point: Vec3::ZERO,
            angle: HALF_TURN,
            axis: frame_axis((normal * 1024.0).into()),
            light,
        };
        let limits = [self.world.min.as_vec3(), self.world.max.as_vec3().with_y(f32::MAX)];
        let add = |buffer: &mut SurfaceBuffer, at: Vec2, depth: f32| {
            let point = plane.point(at, depth).clamp(limits[0], limits[1]);
            buffer.vertex(Vertex { point, ..frame }, &pure(samples[outermost].ground));
        };
        let buffer = self.skirts[side].surface(SurfaceKind::Ground, light.is_some());
        outline.iter().for_each(|&(at, _)| add(buffer, at, outer));
        buffer.join_last(count);
        for at in (0..count).filter(|_| outer != inner) {
            if let [(from, true), (to, true)] = [outline[at], outline[(at + 1) % count]] {
                [(to, outer), (from, outer), (from, inner), (to, inner)]
                    .into_iter()
                    .for_each(|(at, depth)| add(buffer, at, depth));
                buffer.join_last(4);
            }
        }
    }
}

/// Returns how far along an edge the mesher puts its vertex, from 0 to 1.
fn share_to_surface(lower: Sample, upper: Sample, axis: usize) -> f32 {
    let is_block = lower.is_block() || upper.is_block();
    crossing(lower.density.into(), upper.density.into(), axis, is_block) / f32::from(POSITION_STEPS)
}
