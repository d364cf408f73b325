//! A road's path, and the cuttings and embankments that bring the land to it.

use fearless_simd::{Level, dispatch};
use glam::{DVec3, IVec2, Vec3, Vec3Swizzles};

use super::segments::{Area, SegmentIndex, eased, project};
use super::{Batch, Lanes, Samples, greater, lesser};
use crate::{RecipeError, RoadCurve, RoadSettings};

/// About the length of the straight pieces that a curve is cut into, in cells.
const PIECE_LENGTH: f64 = 6.0;
const MAX_PIECES: usize = 1 << 17;
/// The most pieces that may be near one place.
const MAX_CROWDING: usize = 4096;
/// The level ground beside a road, and the width over which that gives way to its banks.
const SHOULDER: f32 = 1.0;
const EASING: f32 = 3.0;
/// The slope of a bank at its foot. It steepens without bound towards `REACH` cells away.
const BANK_SLOPE: f32 = 0.6;
const REACH: f32 = 56.0;

pub struct RoadPath {
    half_width: f32,
    pieces: SegmentIndex<[DVec3; 2]>,
    level: Level,
}

/// What one road asks of a batch of points.
pub struct Grade {
    /// The distance beyond the road's edge, and the height of its surface at the nearest point.
    pub distance: Lanes,
    pub surface: Lanes,
    /// The heights that the land must be between.
    lowest: Lanes,
    highest: Lanes,
}

impl RoadPath {
    pub fn new(settings: &RoadSettings, level: Level) -> Result<Self, RecipeError> {
        let half_width = settings.width / 2.0;
        let margin = (half_width + SHOULDER + REACH) as i32 + 2;
        let points = flatten(&settings.curve)
            .ok_or(RecipeError::BadCurve("is longer than 700,000 cells"))?;
        let piece = |ends: &[DVec3]| {
            (
                Area::around(ends[0].xz().as_ivec2(), ends[1].xz().as_ivec2(), margin),
                [ends[0], ends[1]],
            )
        };
        let pieces = SegmentIndex::new(points.windows(2).map(piece).collect());
        if pieces.most_crowded() > MAX_CROWDING {
            return Err(RecipeError::BadCurve("passes one place hundreds of times"));
        }
        Ok(Self { half_width, pieces, level })
    }

    /// Returns what the road asks of each batch of some samples, or nothing if it is not near them.
    pub fn grades(&self, samples: &Samples) -> Vec<Grade> {
        let pieces = Vec::from_iter(
            self.pieces.near(samples.area).map(|ends| relative_to(samples.origin, ends)),
        );
        let mut grades = Vec::new();
        if !pieces.is_empty() {
            dispatch!(self.level, _ => for batch in &samples.batches {
                grades.push(self.grade(&pieces, batch));
            });
        }
        grades
    }

    /// Cuts and fills the land at some samples. A river or a lake is not filled, and so gets a bridge.
    pub fn shape(&self, samples: &mut Samples) {
        for (grade, batch) in self.grades(samples).iter().zip(&mut samples.batches) {
            for lane in 0..16 {
                let abutment = batch.height[lane] + 2.0 * greater(batch.shore[lane], 0.0);
                batch.height[lane] = lesser(grade.applied(lane, batch.height[lane]), abutment);
                batch.road[lane] = lesser(batch.road[lane], grade.distance[lane]);
            }
        }
    }

    #[inline(always)]
    fn grade(&self, pieces: &[[Vec3; 2]], batch: &Batch) -> Grade {
        let mut grade = Grade {
            distance: [f32::MAX; 16],
            surface: [0.0; 16],
            lowest: [f32::MIN; 16],
            highest: [f32::MAX; 16],
        };
        for &[from, to] in pieces {
            for lane in 0..16 {
                let (share, distance) =
                    project((to - from).xz(), batch.x[lane] - from.x, batch.z[lane] - from.z);
                let surface = from.y + (to.y - from.y) * share;
                let distance = distance - self.half_width;
                let beyond = greater(distance - SHOULDER, 0.0);
                let rise = BANK_SLOPE * REACH * beyond / greater(REACH - beyond, 1e-3);
                grade.lowest[lane] = greater(grade.lowest[lane], surface - rise);
                grade.highest[lane] = lesser(grade.highest[lane], surface + rise);
                grade.surface[lane] =
                    if distance < grade.distance[lane] { surface } else { grade.surface[lane] };
                grade.distance[lane] = lesser(grade.distance[lane], distance);
            }
        }
        grade
    }
}

impl Grade {
    /// Returns what becomes of the land's height at one point.
    #[inline(always)]
    pub fn applied(&self, lane: usize, height: f32) -> f32 {
        let banked = lesser(greater(height, self.lowest[lane]), self.highest[lane]);
        let share = eased(greater(self.distance[lane] - SHOULDER, 0.0) / EASING);
        banked * share + self.surface[lane] * (1.0 - share)
    }
}

/// Returns a piece's ends, measured from the centre of a cell.
fn relative_to(origin: IVec2, ends: &[DVec3; 2]) -> [Vec3; 2] {
    let center = DVec3::new(f64::from(origin.x) + 0.5, 0.0, f64::from(origin.y) + 0.5);
    ends.map(|end| (end - center).as_vec3())
}

/// Returns points along a curve, unless there would be too many.
fn flatten(curve: &RoadCurve) -> Option<Vec<DVec3>> {
    let knots = Vec::from_iter(
        curve.points.iter().map(|it| it.map(|vector| Vec3::from(vector).as_dvec3())),
    );
    let nexts = knots.iter().skip(1).chain(knots.first().filter(|_| curve.closed));
    let mut points = Vec::from_iter(knots.first().map(|[position, ..]| *position));
    for (&[from, _, outgoing], &[to, incoming, _]) in knots.iter().zip(nexts) {
        let controls = [from, from + outgoing, to + incoming, to];
        let length: f64 = controls.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
        let count = (length / PIECE_LENGTH).ceil() as usize;
        if points.len() + count > MAX_PIECES {
            return None;
        }
        points.extend((1..=count).map(|step| {
            let share = step as f64 / count as f64;
            let [a, b, c] = [0, 1, 2].map(|it| controls[it].lerp(controls[it + 1], share));
            a.lerp(b, share).lerp(b.lerp(c, share), share)
        }));
    }
    Some(points)
}
