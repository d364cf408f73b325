//! Keeping ground under physics bodies: which colliders each needs in a tick, and when it is put back.
//!
//! Bodies are sampled twice in each physics tick: before scripts move characters, and after scripts have
//! put rigid bodies where the step will start from.

use glam::DVec3;
use quarry_voxel::CellBox;

use super::{BodySample, Correction, Zone};
use crate::map::{Map, MapVersion};
use crate::transform::GridTransform;

/// Within this many metres of a body, and of where two ticks take it, there are always colliders.
const NEEDED_MARGIN: f64 = 1.0;
/// Within this many metres of where `LOOKAHEAD` seconds take a body, colliders are built as the budget allows.
const WANTED_MARGIN: f64 = 3.0;
const LOOKAHEAD: f64 = 0.4;
/// A character that goes more than this many metres in a tick has been teleported.
const TELEPORT_DISTANCE: f64 = 16.0;
/// How many new or teleported rigid bodies get their colliders in one pass. The rest are held where they are until a later one.
const MAX_ARRIVALS: usize = 16;

/// When in a physics tick bodies are sampled.
#[derive(Clone, Copy, PartialEq)]
pub enum TickPhase {
    /// The last step has moved the rigid bodies.
    BeforeScripts,
    /// Scripts have moved the characters.
    AfterScripts,
}

/// What moves a body, and what stops it.
#[derive(Clone, Copy, PartialEq)]
pub enum BodyKind {
    /// The physics step moves it.
    Rigid,
    /// Scripts move it, and colliders stop it.
    Character,
    /// Scripts move it, and it only detects the ground.
    Area,
}

/// Whether a body has had colliders since it was put where it is.
#[derive(Clone, Copy, PartialEq)]
enum Footing {
    New,
    /// It is put back after each step, until its turn to get colliders comes.
    Held,
    Grounded,
}

/// What is known of one body from tick to tick.
pub struct TrackedBody {
    kind: BodyKind,
    footing: Footing,
    sample: Option<BodySample>,
    /// The version of the cells when the body was last known not to be buried by an edit.
    clear_at: Option<MapVersion>,
    measured_velocity: DVec3,
}

impl TrackedBody {
    /// Returns a body that has not been sampled yet.
    pub fn new(kind: BodyKind) -> Self {
        Self {
            kind,
            footing: Footing::New,
            sample: None,
            clear_at: None,
            measured_velocity: DVec3::ZERO,
        }
    }

    /// Returns what moves the body.
    pub fn kind(&self) -> BodyKind {
        self.kind
    }

    /// Returns the latest sample, if the body could collide with the terrain at that time.
    pub fn sample(&self) -> Option<&BodySample> {
        self.sample.as_ref()
    }

    /// Returns the velocity that scripts have given it over the last tick, from its positions.
    pub fn measured_velocity(&self) -> DVec3 {
        self.measured_velocity
    }

    /// Returns whether the cells have changed since it was last known to be clear of them.
    pub fn may_be_buried(&self, version: MapVersion) -> bool {
        self.sample.is_some() && self.clear_at.is_some_and(|it| it != version)
    }

    /// Takes a new sample, in ticks of some seconds. Returns the one before.
    pub fn record(&mut self, sample: Option<BodySample>, seconds: f64) -> Option<BodySample> {
        let before = std::mem::replace(&mut self.sample, sample);
        if before.zip(sample).is_some_and(|(from, to)| !from.can_reach(&to, seconds)) {
            self.footing = Footing::New;
            self.clear_at = None;
        }
        before
    }

    /// Returns where it wants colliders, if anywhere.
    pub fn zone(&self, grid: &GridTransform) -> Option<Zone> {
        Some(Zone::body(self.sample?.cells_ahead(grid, WANTED_MARGIN, LOOKAHEAD)))
    }
}

/// A world's cells and colliders, as a [`BodyGuard`] uses them.
pub trait Ground {
    /// Returns the cells.
    fn cells(&mut self) -> &mut Map;
    /// Returns whether some cells have their colliders.
    fn has_colliders(&mut self, cells: CellBox) -> bool;
    /// Builds the colliders of some cells, and hands them to the physics engine before it returns.
    fn build_colliders(&mut self, cells: CellBox);
}

/// One pass over a world's bodies.
pub struct BodyGuard {
    grid: GridTransform,
    phase: TickPhase,
    /// The length of a tick.
    seconds: f64,
    /// Whether colliders have just been rebuilt or freed, so that no earlier check of a body holds.
    is_rebuilt: bool,
    /// How many new bodies have got colliders.
    arrivals: usize,
}

impl BodyGuard {
    /// Starts a pass in a tick of some seconds. `is_rebuilt` says whether colliders have just been rebuilt or freed.
    pub fn new(grid: GridTransform, phase: TickPhase, seconds: f64, is_rebuilt: bool) -> Self {
        Self { grid, phase, seconds, is_rebuilt, arrivals: 0 }
    }

    /// Builds the colliders that a body needs, and returns any correction for it. `before` is what
    /// [`TrackedBody::record`] has just returned, and `gravity` gives the body's.
    pub fn guard_body(
        &mut self,
        ground: &mut impl Ground,
        body: &mut TrackedBody,
        before: Option<BodySample>,
        gravity: impl FnOnce() -> DVec3,
    ) -> Option<Correction> {
        let after = body.sample?;
        let is_rigid = body.kind == BodyKind::Rigid;
        let has_moved = is_rigid == (self.phase == TickPhase::BeforeScripts);
        // Most rigid bodies are left alone by scripts, and were guarded before those ran.
        let is_untouched = is_rigid && !has_moved && before == body.sample;
        if is_untouched && !self.is_rebuilt && body.clear_at == Some(ground.cells().version()) {
            return None;
        }
        let before = before.filter(|_| has_moved && self.seconds > 0.0);
        let stepped_from = before.filter(|it| it.can_reach(&after, self.seconds));
        if let Some(before) = stepped_from.filter(|_| body.footing == Footing::Held) {
            return Some(self.hold(ground, body, [before, after], gravity()));
        }
        let needed = self.needed_cells(&after);
        if body.footing != Footing::Grounded && !self.admit(ground, body, needed) {
            return None;
        }
        let had_ground = ensure_colliders(ground, needed);
        if let Some(correction) = self.unbury(ground, body, after) {
            return Some(correction);
        }
        if let Some(before) = before.filter(|_| !is_rigid) {
            let motion = after.core - before.core;
            let is_teleport = motion.length() >= TELEPORT_DISTANCE;
            body.measured_velocity = if is_teleport { DVec3::ZERO } else { motion / self.seconds };
        }
        // A character tests its whole path, so it passes only through what was not there.
        let before = stepped_from.filter(|_| is_rigid || !had_ground)?;
        self.undo_tunnelling(ground, body, [before, after])
    }

    /// Builds the colliders right around an anchor, which stands in for a body that is not tracked. They reach no
    /// further than `max_distance` metres.
    pub fn guard_anchor(&self, ground: &mut impl Ground, position: DVec3, max_distance: f64) {
        if max_distance > 0.0 {
            let point = BodySample { low: position, core: position, ..BodySample::default() };
            let margin = WANTED_MARGIN.min(max_distance);
            ensure_colliders(ground, point.cells_ahead(&self.grid, margin, 0.0));
        }
    }

    fn needed_cells(&self, sample: &BodySample) -> CellBox {
        sample.cells_ahead(&self.grid, NEEDED_MARGIN, 2.0 * self.seconds)
    }

    /// Builds a new body's colliders, unless too many others have just had theirs. Returns whether it has them.
    fn admit(&mut self, ground: &mut impl Ground, body: &mut TrackedBody, cells: CellBox) -> bool {
        let is_rigid = body.kind == BodyKind::Rigid;
        let has_turn = !is_rigid || self.arrivals < MAX_ARRIVALS || ground.has_colliders(cells);
        if has_turn && is_rigid {
            self.arrivals += usize::from(!ensure_colliders(ground, cells));
        }
        body.footing = if has_turn { Footing::Grounded } else { Footing::Held };
        has_turn
    }

    /// Takes back the step of a body that had no colliders, and gives it those if its turn has come.
    fn hold(
        &mut self,
        ground: &mut impl Ground,
        body: &mut TrackedBody,
        [before, after]: [BodySample; 2],
        gravity: DVec3,
    ) -> Correction {
        // An impulse shows in a body's velocity only after the step, so only the fall is taken back.
        let velocity = after.velocity - gravity * self.seconds;
        let top_speed = before.top_speed.max(after.top_speed);
        let held = BodySample { velocity, top_speed, ..before };
        body.sample = Some(held);
        self.admit(ground, body, self.needed_cells(&held));
        Correction { fraction: 0.0, shift: before.core - after.core, velocity: Some(velocity) }
    }

    /// Frees a body that an edit has buried since it was last looked at.
    fn unbury(
        &self,
        ground: &mut impl Ground,
        body: &mut TrackedBody,
        sample: BodySample,
    ) -> Option<Correction> {
        let version = ground.cells().version();
        let is_edited = body.clear_at.replace(version).is_some_and(|last| last != version);
        if !is_edited || body.kind == BodyKind::Area {
            return None;
        }
        let is_upright = body.kind == BodyKind::Character;
        let correction =
            Correction::of_buried_body(ground.cells(), &self.grid, &sample, is_upright)?;
        let shift = correction.shift;
        let freed = BodySample { low: sample.low + shift, core: sample.core + shift, ..sample };
        ensure_colliders(ground, self.needed_cells(&freed));
        body.sample = Some(freed);
        Some(correction)
    }

    /// Puts back a body whose step has taken it into the ground, and builds the colliders along its path.
    fn undo_tunnelling(
        &self,
        ground: &mut impl Ground,
        body: &mut TrackedBody,
        [before, after]: [BodySample; 2],
    ) -> Option<Correction> {
        let map = ground.cells();
        let correction = match body.kind {
            BodyKind::Area => None,
            BodyKind::Character => Correction::of_character(map, &self.grid, &before, &after),
            BodyKind::Rigid => Correction::of_intruder(map, &self.grid, &before, &after)
                .or_else(|| Correction::of_rigid_body(map, &self.grid, &before, &after)),
        }?;
        body.sample = Some(BodySample { core: after.core + correction.shift, ..after });
        let path = BodySample { velocity: after.core - before.core, ..before };
        ensure_colliders(ground, path.cells_ahead(&self.grid, NEEDED_MARGIN, correction.fraction));
        Some(correction)
    }
}

/// Builds the colliders of some cells, and returns whether they were there already.
fn ensure_colliders(ground: &mut impl Ground, cells: CellBox) -> bool {
    let had_them = ground.has_colliders(cells);
    if !had_them {
        ground.build_colliders(cells);
    }
    had_them
}
