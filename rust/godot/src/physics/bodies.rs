//! Tracks every movable physics body and area in a scene tree, whenever it was added.
//!
//! A body at rest is set aside, and costs one call into the engine on each tick.

use glam::DAffine3;
use godot::prelude::*;
use quarry_world::{BodyKind, BodySample, GridTransform, MapVersion, Zone};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Body;
use crate::node_watch::NodeWatch;

/// A body at rest is looked at once in this many ticks, in case it has left the tree or liquid has reached it.
const REVIEW_TICKS: u64 = 16;

#[derive(Default)]
pub struct Bodies {
    active: FxHashMap<InstanceId, Body>,
    resting: FxHashMap<InstanceId, Body>,
    /// The zones of the resting bodies, and where the cells were when those were worked out.
    resting_zones: Option<(DAffine3, Vec<Zone>)>,
    added: NodeWatch,
    ticks: u64,
}

impl Bodies {
    pub fn watch(&mut self, tree: Gd<SceneTree>) {
        self.added.start(tree, &["PhysicsBody3D", "Area3D"]);
    }

    pub fn unwatch(&mut self, tree: Gd<SceneTree>) {
        self.added.stop(tree);
        *self = Self::default();
    }

    /// Sets aside the bodies that have come to rest, and takes back those that have woken. Call it once a tick.
    pub fn sort(&mut self, version: MapVersion) {
        self.ticks += 1;
        let ticks = self.ticks;
        let needs_review = |id: &InstanceId, body: &Body| {
            (id.to_i64() as u64).wrapping_add(ticks).is_multiple_of(REVIEW_TICKS)
                && (body.tracked.may_be_buried(version) || !body.is_present())
        };
        let woken = Vec::from_iter(
            self.resting.extract_if(|id, body| !body.is_at_rest() || needs_review(id, body)),
        );
        let count = self.resting.len();
        self.resting.extend(
            self.active.extract_if(|_, body| body.tracked.sample().is_some() && body.is_at_rest()),
        );
        if !woken.is_empty() || self.resting.len() != count {
            self.resting_zones = None;
        }
        self.active.extend(woken);
    }

    /// Returns the bodies that are in the tree now, and not at rest.
    pub fn active(&mut self) -> impl Iterator<Item = &mut Body> {
        for (id, body) in
            self.added.take::<Node>().filter_map(|it| Some((it.instance_id(), Body::new(it)?)))
        {
            self.resting.remove(&id);
            self.active.insert(id, body);
        }
        self.active.retain(|_, body| body.is_present());
        self.active.values_mut()
    }

    /// Returns whether a body that can stand on the terrain is a descendant of a node.
    pub fn has_any_under(&self, node: &Gd<Node3D>) -> bool {
        let bodies = self.active.values().chain(self.resting.values());
        bodies
            .filter(|it| it.tracked.sample().is_some() && it.tracked.kind() != BodyKind::Area)
            .filter(|it| it.is_present())
            .any(|it| node.is_ancestor_of(&it.node()))
    }

    /// Wakes the bodies whose latest samples pass a test.
    pub fn wake(&mut self, is_disturbed: impl Fn(&BodySample) -> bool) {
        let is_due = |body: &Body| body.tracked.sample().is_some_and(&is_disturbed);
        self.active.extend(self.resting.extract_if(|_, body| is_due(body)));
        self.active().filter(|body| is_due(body)).for_each(Body::wake);
    }

    /// Returns where the bodies want colliders.
    pub fn zones(&mut self, grid: &GridTransform) -> Vec<Zone> {
        let zones_of = |bodies: &FxHashMap<InstanceId, Body>| {
            Vec::from_iter(bodies.values().filter_map(|it| it.tracked.zone(grid)))
        };
        self.resting_zones.take_if(|(transform, _)| *transform != grid.to_global);
        let (_, resting) = self.resting_zones.get_or_insert_with(|| {
            (grid.to_global, FxHashSet::from_iter(zones_of(&self.resting)).into_iter().collect())
        });
        [&zones_of(&self.active)[..], resting].concat()
    }
}
