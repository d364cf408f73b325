//! Cave culling: which octants a camera may see, and which a light may reach.
//!
//! Each [eye](beam::Eye) sends a [flood] through the [graph] of the octants' openings. What no flood reaches is
//! hidden, and need not even be meshed.

mod beam;
mod flood;
mod graph;
mod observers;
mod steps;

use std::time::Duration;

use glam::IVec3;
use quarry_mesh::lod::Octant;
use quarry_mesh::openings::Openings;
use quarry_voxel::CellBox;
use rustc_hash::FxHashSet;

use super::lod::Cut;
use crate::frame::Visibility;
use beam::{Eye, EyeKind, Receivers};
use flood::{Flood, FloodContext};
use graph::Graph;
use observers::Outlook;
pub use observers::{Camera, Observers};

/// With more shown octants than this, shadows are taken to fall anywhere in the box around them.
const FEW_SHOWN: usize = 160;

#[derive(Default)]
pub struct Culling {
    is_enabled: bool,
    observers: Observers,
    outlook: Outlook,
    graph: Graph,
    /// One for each eye of the outlook.
    floods: Vec<Flood>,
    /// By node, what was last said of it.
    sights: Vec<Option<Sight>>,
    /// The nodes that have come or changed since the floods last grew.
    fresh: Vec<usize>,
    /// Whether any node has gone or changed since then, which may have closed a way.
    has_lost_openings: bool,
    /// Whether any has changed, which may have opened one.
    has_breakthrough: bool,
    /// Since when fresh floods might hide more.
    loose_since: Option<Duration>,
    /// The deferred chunks that must now be meshed.
    revealed: FxHashSet<IVec3>,
}

/// What an update does that could wait. It starts at most one flood afresh for this, so that no frame pays for all.
#[derive(Clone, Copy, PartialEq)]
pub enum Upkeep {
    None,
    /// Restart a flood that is loose, or will soon not hold for its eye.
    Renew,
    /// First mark every flood as loose, if octants have changed since they started.
    Tighten,
}

/// What the floods say of one octant.
#[derive(Clone, Copy, PartialEq)]
struct Sight {
    visibility: Visibility,
    needs_meshes: bool,
}

impl Culling {
    /// Adds an octant of a cut, or gives it new openings.
    pub fn insert(&mut self, octant: Octant, openings: Openings, cut: &Cut) {
        let Some(index) = self.graph.index_of(octant) else {
            self.fresh.push(self.graph.insert(octant, openings, cut));
            // A camera may have looked through its place.
            self.has_lost_openings = true;
            return;
        };
        if let Some(node) = self.graph.get_mut(index).filter(|it| it.openings != openings) {
            node.openings = openings;
            self.floods.iter_mut().for_each(|flood| flood.forget(index, true));
            self.fresh.push(index);
            self.has_lost_openings = true;
            self.has_breakthrough = true;
        }
    }

    pub fn remove(&mut self, octant: Octant) {
        let Some(index) = self.graph.remove(octant) else { return };
        self.floods.iter_mut().for_each(|flood| flood.forget(index, false));
        self.sights.get_mut(index).and_then(Option::take);
        self.has_lost_openings = true;
    }

    /// Forgets every octant.
    pub fn clear(&mut self) {
        *self = Self {
            is_enabled: self.is_enabled,
            observers: std::mem::take(&mut self.observers),
            ..Self::default()
        };
    }

    pub fn is_settled(&self) -> bool {
        self.fresh.is_empty()
            && self.loose_since.is_none()
            && !self.has_loose_floods()
            && self.revealed.is_empty()
    }

    fn has_loose_floods(&self) -> bool {
        self.floods.iter().any(|it| it.is_loose)
    }

    /// Returns whether the floods hold for an outlook, with some share of their slack.
    fn holds_for(&self, outlook: &Outlook, share: f64, now: Duration) -> bool {
        let (
            Outlook::Eyes { lamps: known, sun_passes_ground: passed, .. },
            Outlook::Eyes { eyes, lamps, sun_passes_ground },
        ) = (&self.outlook, outlook)
        else {
            return self.outlook == *outlook;
        };
        let holds = |(flood, eye): (&Flood, _)| flood.holds_for(eye, share, now);
        known == lamps
            && passed == sun_passes_ground
            && self.floods.len() == eyes.len()
            && self.floods.iter().zip(eyes).all(holds)
    }

    /// Returns the flood to start afresh before it has to: the oldest that is loose, or has used half of its slack.
    fn next_to_restart(&self, eyes: &[Eye], now: Duration) -> Option<usize> {
        let floods = self.floods.iter().zip(eyes).enumerate();
        let waiting = floods.filter(|(_, (it, eye))| it.is_loose || !it.holds_for(eye, 0.5, now));
        waiting.min_by_key(|(_, (flood, _))| flood.started).map(|(index, _)| index)
    }

    /// Brings the floods up to date. Those that hold for an outlook only grow, but for one that `upkeep` may start
    /// afresh. Returns the octants whose sight has changed.
    fn update(
        &mut self,
        outlook: Outlook,
        (is_coming, has_overhangs): (&dyn Fn(Octant) -> bool, bool),
        now: Duration,
        upkeep: Upkeep,
    ) -> Vec<(Octant, Sight)> {
        if std::mem::take(&mut self.has_lost_openings) {
            self.loose_since.get_or_insert(now);
        }
        let is_due = self.floods.is_empty() || upkeep == Upkeep::Tighten;
        if self.loose_since.take_if(|_| is_due).is_some() {
            self.floods.iter_mut().for_each(|flood| flood.is_loose = true);
        }
        let eyes = if let Outlook::Eyes { eyes, .. } = &outlook { &eyes[..] } else { &[] };
        let early = self.next_to_restart(eyes, now).filter(|_| upkeep != Upkeep::None);
        if early.is_none() && self.fresh.is_empty() && self.holds_for(&outlook, 1.0, now) {
            return Vec::new();
        }
        let context = FloodContext { graph: &self.graph, is_coming, has_overhangs };
        self.floods.truncate(eyes.len());
        for (index, &eye) in eyes.iter().enumerate() {
            let holds = self.floods.get(index).is_some_and(|it| it.holds_for(&eye, 1.0, now));
            self.floods.extend((index == self.floods.len()).then(|| Flood::new(eye)));
            if holds && early != Some(index) {
                self.floods[index].grow(&self.fresh, &context);
            } else {
                self.floods[index].restart(eye, now, &context);
            }
        }
        self.fresh.clear();
        self.outlook = outlook;
        self.take_changes()
    }

    fn take_changes(&mut self) -> Vec<(Octant, Sight)> {
        let Self { graph, floods, outlook, sights, .. } = self;
        let nodes =
            || (0..graph.capacity()).filter_map(|index| Some((index, graph.get(index)?.octant)));
        let seeing =
            |kind, index| floods.iter().filter(move |it| it.eye.kind == kind && it.sees(index));
        let is_shown = |index| seeing(EyeKind::Camera, index).next().is_some();
        let mut shown =
            Vec::from_iter(nodes().filter(|&(index, _)| is_shown(index)).map(|(_, it)| it.cells()));
        if shown.len() > FEW_SHOWN {
            shown = vec![shown.into_iter().fold(CellBox::EMPTY, CellBox::union)];
        }
        let suns = floods.iter().filter(|it| it.eye.kind == EyeKind::Sun);
        let suns = Vec::from_iter(suns.map(|flood| (flood, Receivers::new(flood.eye, &shown))));
        let has_sun = !suns.is_empty();
        sights.resize(graph.capacity(), None);
        let mut changes = Vec::new();
        for (index, octant) in nodes() {
            let sight = match &*outlook {
                Outlook::Eyes { lamps, sun_passes_ground, .. } => {
                    let is_near_lamp =
                        lamps.iter().any(|it| !it.intersection(octant.chunks()).is_empty());
                    let is_shown = is_shown(index);
                    let casts = is_near_lamp
                        || suns.iter().any(|(flood, receivers)| {
                            (*sun_passes_ground || flood.sees(index))
                                && (is_shown || receivers.are_behind(octant.cells()))
                        });
                    let needs_meshes = casts
                        || suns.iter().any(|(flood, _)| flood.sees(index))
                        || seeing(EyeKind::LookAhead, index).next().is_some();
                    let visibility = match (is_shown, casts) {
                        // With no sun, shadows cost nothing, and may be those of a light that is no node.
                        (true, _) if casts || !has_sun => Visibility::Shown,
                        (true, _) => Visibility::Shadowless,
                        (false, true) => Visibility::ShadowsOnly,
                        (false, false) => Visibility::Hidden,
                    };
                    Sight { visibility, needs_meshes }
                }
                other => Sight {
                    visibility: Visibility::Shown,
                    needs_meshes: *other == Outlook::SeesAll,
                },
            };
            changes
                .extend((sights[index].replace(sight) != Some(sight)).then_some((octant, sight)));
        }
        changes
    }
}
