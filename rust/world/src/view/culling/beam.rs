//! Eyes, and bounds on the rays that they send through openings.

use glam::{DVec3, IVec3, Vec3A};
use quarry_mesh::lod::Octant;
use quarry_voxel::{CHUNK, CellBox};

/// The angle in radians by which a sun may turn before its flood starts afresh.
const SUN_SLACK: f64 = 0.01;

/// Where the rays of one flood come from.
#[derive(Clone, Copy, PartialEq)]
pub struct Eye {
    pub kind: EyeKind,
    /// For a sun, the direction of its rays. Otherwise they start within `slack` cells of this point.
    pub origin: DVec3,
    pub slack: f64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum EyeKind {
    /// What it reaches is drawn. It also sees through the places of octants that have not arrived.
    Camera,
    /// What it reaches is meshed.
    LookAhead,
    /// What it reaches is meshed, and casts shadows.
    Sun,
}

/// A box around some rays: around their directions if they spread from a point, and around where they cross a
/// plane if they are a sun's.
#[derive(Clone, Copy, PartialEq)]
pub struct Beam {
    min: Vec3A,
    max: Vec3A,
}

impl Beam {
    pub const ALL: Self = Self { min: Vec3A::MIN, max: Vec3A::MAX };

    pub fn intersection(self, other: Self) -> Option<Self> {
        let shared = Self { min: self.min.max(other.min), max: self.max.min(other.max) };
        shared.min.cmple(shared.max).all().then_some(shared)
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }
}

impl Eye {
    pub fn of_sun(direction: DVec3) -> Self {
        Self { kind: EyeKind::Sun, origin: direction.normalize_or(DVec3::NEG_Y), slack: SUN_SLACK }
    }

    /// Returns whether another eye has used no more than some share of this one's slack.
    pub fn holds_for(&self, other: &Self, share: f64) -> bool {
        self.kind == other.kind
            && (self.origin - other.origin).abs().max_element() <= share * self.slack
    }

    /// Returns whether any of its rays start in an octant.
    #[inline]
    pub fn is_in(&self, octant: Octant) -> bool {
        let cells = octant.cells();
        let nearest = self.origin.clamp(cells.min.as_dvec3(), cells.max.as_dvec3());
        self.kind != EyeKind::Sun && (nearest - self.origin).abs().max_element() <= self.slack + 1.0
    }

    /// Returns whether any of its rays can leave an octant through one side.
    #[inline]
    pub fn passes(&self, octant: Octant, side: usize) -> bool {
        let origin = self.origin[side / 2];
        let width = f64::from(CHUNK * octant.scale());
        let first = f64::from(octant.at[side / 2]) * width;
        let ahead = match (self.kind, side.is_multiple_of(2)) {
            (EyeKind::Sun, true) => origin,
            (EyeKind::Sun, false) => -origin,
            (_, true) => first + width + 1.0 - origin,
            (_, false) => origin + 1.0 - first,
        };
        ahead > -self.slack
    }

    /// Returns a number that grows along each of its rays.
    #[inline]
    pub fn depth(&self, octant: Octant) -> i64 {
        let middle = (octant.cells().min + octant.cells().max).as_dvec3() / 2.0;
        match self.kind {
            EyeKind::Sun => middle.dot(self.origin.signum()) as i64,
            _ => (middle - self.origin).abs().element_sum() as i64,
        }
    }

    /// Returns the beam of its rays that pass through a box, which may be flat. `anchor` is any one cell near the flood.
    #[inline]
    pub fn beam_through(&self, cells: CellBox, anchor: IVec3) -> Beam {
        if self.kind == EyeKind::Sun {
            let middle = ((cells.min - anchor).as_dvec3() + (cells.max - anchor).as_dvec3()) / 2.0;
            let half = (cells.max - cells.min).as_dvec3() / 2.0;
            let across = self.origin.any_orthonormal_pair();
            let middle = DVec3::new(middle.dot(across.0), middle.dot(across.1), 0.0);
            let half = DVec3::new(half.dot(across.0.abs()), half.dot(across.1.abs()), 0.0);
            return Beam { min: (middle - half).as_vec3a(), max: (middle + half).as_vec3a() };
        }
        let low = (cells.min.as_dvec3() - self.origin - self.slack).as_vec3a();
        let high = (cells.max.as_dvec3() - self.origin + self.slack).as_vec3a();
        // A component of a direction is furthest from zero where the other two are nearest to it.
        let others = |part: Vec3A| Vec3A::splat(part.length_squared()) - part * part;
        let least = others(low.max(-high).max(Vec3A::ZERO));
        let most = others(high.max(-low));
        let component = |part: Vec3A, others: Vec3A| {
            part / (part * part + others.max(Vec3A::splat(1e-6))).sqrt()
        };
        Beam {
            min: component(low, Vec3A::select(low.cmplt(Vec3A::ZERO), least, most)) - 1e-4,
            max: component(high, Vec3A::select(high.cmpgt(Vec3A::ZERO), least, most)) + 1e-4,
        }
    }

    /// Returns a beam as it may be after crossing an octant. A sun's widens, since its direction is not exact.
    #[inline]
    pub fn after_crossing(&self, beam: Beam, octant: Octant) -> Beam {
        let drift = if self.kind == EyeKind::Sun {
            3.0 * self.slack as f32 * octant.cells().size().x as f32
        } else {
            0.0
        };
        Beam { min: beam.min - drift, max: beam.max + drift }
    }
}

/// Boxes that a sun's shadows may fall on.
pub struct Receivers {
    sun: Eye,
    anchor: IVec3,
    /// The beam through each, and how far along the rays it ends.
    boxes: Vec<(Beam, f64)>,
}

impl Receivers {
    pub fn new(sun: Eye, boxes: &[CellBox]) -> Self {
        let mut receivers =
            Self { sun, anchor: boxes.first().map_or(IVec3::ZERO, |it| it.min), boxes: Vec::new() };
        let entry = |&cells: &CellBox| {
            (sun.beam_through(cells, receivers.anchor), receivers.depths(cells)[1])
        };
        receivers.boxes = boxes.iter().map(entry).collect();
        receivers
    }

    /// Returns how far along the rays a box starts and ends.
    fn depths(&self, cells: CellBox) -> [f64; 2] {
        let [low, high] =
            [cells.min, cells.max].map(|it| (it - self.anchor).as_dvec3() * self.sun.origin);
        [low.min(high).element_sum(), low.max(high).element_sum()]
    }

    /// Returns whether a ray may go from a box to any of them.
    pub fn are_behind(&self, caster: CellBox) -> bool {
        let beam = self.sun.beam_through(caster, self.anchor);
        let start = self.depths(caster)[0];
        self.boxes.iter().any(|&(other, end)| {
            let drift = (2.0 * self.sun.slack * (end - start) + 2.0) as f32;
            end > start
                && Beam { min: beam.min - drift, max: beam.max + drift }
                    .intersection(other)
                    .is_some()
        })
    }
}
