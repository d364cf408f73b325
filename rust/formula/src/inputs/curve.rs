//! A copy of Godot's `Curve`: cubic Bezier segments whose x runs evenly.

use serde::{Deserialize, Serialize};

use crate::interval::Interval;
use crate::ops::finite;

/// Godot treats a narrower segment as a step.
const MIN_WIDTH: f64 = 1e-5;

/// One point of a curve.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CurvePoint {
    /// The point's offset.
    pub x: f32,
    /// The curve's value there.
    pub y: f32,
    /// The slope before the point.
    pub left_tangent: f32,
    /// The slope after the point.
    pub right_tangent: f32,
}

struct Segment {
    start: f64,
    width: f64,
    controls: [f64; 4],
}

/// A curve that is ready for sampling. It is level before its first point and after its last.
pub struct Curve {
    /// In order. The first and the last are the level ends.
    segments: Vec<Segment>,
}

impl Curve {
    /// Returns the curve through some points, unless they are out of order or not finite.
    pub fn new(points: &[CurvePoint]) -> Option<Self> {
        let mut numbers =
            points.iter().flat_map(|it| [it.x, it.y, it.left_tangent, it.right_tangent]);
        if !numbers.all(f32::is_finite) || !points.is_sorted_by_key(|it| it.x) {
            return None;
        }
        let level = |start, y: f32| Segment { start, width: 1.0, controls: [y.into(); 4] };
        let mut segments = vec![level(f64::MIN, points.first().map_or(0.0, |it| it.y))];
        for [from, to] in points.array_windows() {
            let start = f64::from(from.x);
            let width = f64::from(to.x) - start;
            let controls = [
                from.y.into(),
                f64::from(from.y) + width / 3.0 * f64::from(from.right_tangent),
                f64::from(to.y) - width / 3.0 * f64::from(to.left_tangent),
                to.y.into(),
            ];
            segments.push(if width < MIN_WIDTH {
                level(start, to.y)
            } else {
                Segment { start, width, controls }
            });
        }
        segments.extend(points.last().map(|last| level(last.x.into(), last.y)));
        Some(Self { segments })
    }

    fn segment_at(&self, x: f64) -> usize {
        self.segments.partition_point(|it| it.start <= x) - 1
    }

    pub fn at(&self, x: f64) -> f64 {
        let segment = &self.segments[self.segment_at(x)];
        finite(segment.blossom([segment.share(x); 3]))
    }

    /// Returns bounds on the curve over a range of x, from the control points of that part alone.
    pub fn bounds(&self, x: Interval) -> Interval {
        let segments = &self.segments[self.segment_at(x.low)..=self.segment_at(x.high)];
        let controls = segments.iter().flat_map(|segment| {
            let [a, b] = [x.low, x.high].map(|end| segment.share(end));
            let margin = Interval::around(segment.controls).abs().high * 1e-12;
            let part = [[a, a, a], [a, a, b], [a, b, b], [b, b, b]].map(|it| segment.blossom(it));
            let part = Interval::around(part);
            [finite(part.low - margin), finite(part.high + margin)]
        });
        Interval::around(controls)
    }
}

impl Segment {
    fn share(&self, x: f64) -> f64 {
        ((x - self.start) / self.width).clamp(0.0, 1.0)
    }

    /// Runs de Casteljau's algorithm with a share of its own for each round.
    fn blossom(&self, shares: [f64; 3]) -> f64 {
        let mut points = self.controls;
        for (round, share) in shares.into_iter().enumerate() {
            for at in 0..3 - round {
                points[at] += (points[at + 1] - points[at]) * share;
            }
        }
        points[0]
    }
}
