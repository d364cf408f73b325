//! A volume's box colliders: in static bodies of its own, or as shapes of its parent.

use std::sync::Arc;

use glam::{DAffine3, DMat3, IVec3};
use godot::classes::{CollisionObject3D, PhysicsServer3D};
use godot::prelude::*;
use quarry_model::Limit;
use quarry_voxel::CellBox;
use quarry_world::decompose;
use rustc_hash::{FxHashMap, FxHashSet};

use super::parent_shapes::ParentShapes;
use super::wake::wake_on_next_tick;
use super::{BodySettings, BoxShapeCache};
use crate::api_error::ApiResult;
use crate::convert::ToEngine;
use crate::model::limit_error;
use crate::rid::OwnedRid;

/// Jolt allows 10,240 bodies in total.
const BODIES: Limit = Limit { max: 4096, what: "static bodies" };
const PARENT_BOXES: Limit = Limit { max: 4096, what: "boxes for a parent body" };
/// GodotPhysics takes quadratic time in a body's shape count to free it.
const MAX_BOXES_PER_BODY: usize = 1024;

type Group = Arc<[CellBox]>;

/// What a volume's colliders are attached to: static bodies of their own, or the parent body.
#[derive(Clone, PartialEq)]
pub enum Attachment {
    Static(BodySettings),
    Parent { parent: Gd<CollisionObject3D>, owner: InstanceId, cells_to_parent: DAffine3 },
}

impl Attachment {
    /// Splits the transform from cells to the body into a rigid part and a stretch, since a shape
    /// cannot be scaled.
    fn decompose(&self) -> (DAffine3, DMat3) {
        match *self {
            Self::Static(settings) => (DAffine3::IDENTITY, decompose(settings.cells_to_global).1),
            Self::Parent { cells_to_parent, .. } => {
                let (rotation, stretch) = decompose(cells_to_parent);
                (
                    DAffine3::from_rotation_translation(rotation, cells_to_parent.translation),
                    stretch,
                )
            }
        }
    }

    /// Returns whether shapes that were built for `other` can be reused for this attachment.
    fn fits(&self, other: &Self) -> bool {
        let own = self.decompose().1;
        let old = other.decompose().1;
        matches!((self, other), (Self::Static(_), Self::Static(_)))
            && own.abs_diff_eq(old, 1e-5 * own.x_axis.length())
            || self == other
    }
}

/// A group of boxes that is in the physics server.
struct PlacedGroup {
    boxes: Group,
    bounds: CellBox,
    /// The group's static bodies. It has none if its boxes are shapes of the parent.
    bodies: Vec<OwnedRid>,
}

#[derive(Default)]
pub struct BoxColliders {
    attachment: Option<Attachment>,
    // Bodies are dropped before their shapes, or they would be rebuilt after each freed shape.
    /// The placed groups, by the address of their boxes.
    groups: FxHashMap<usize, PlacedGroup>,
    parent_shapes: Option<ParentShapes>,
    shapes: BoxShapeCache,
    /// The global AABB of the boxes that have been removed. Jolt leaves the bodies that slept on
    /// them floating.
    disturbed: Option<Aabb>,
}

impl BoxColliders {
    /// Moves the colliders to an attachment, unless that needs new shapes. Returns whether it did.
    pub fn follow(&mut self, attachment: Option<Attachment>) -> bool {
        let (Some(new), Some(old)) = (&attachment, &self.attachment) else {
            return attachment == self.attachment;
        };
        if !new.fits(old) {
            return false;
        }
        if let (Attachment::Static(settings), true) = (new, new != old) {
            self.bodies(|_| true).for_each(|body| settings.apply(IVec3::ZERO, body));
        }
        self.attachment = attachment;
        true
    }

    /// Replaces the colliders with these groups. Past a limit the old ones stay, so that nothing
    /// falls through.
    pub fn set(
        &mut self,
        attachment: Option<Attachment>,
        groups: ApiResult<Vec<Group>>,
    ) -> ApiResult<()> {
        if !self.follow(attachment.clone()) {
            self.replace(Vec::new());
            let cells_to_body = attachment.as_ref().map(Attachment::decompose).unwrap_or_default();
            (self.parent_shapes, self.shapes, self.attachment) =
                (None, BoxShapeCache::new(cells_to_body, 0.0), attachment);
        }
        let groups = groups?;
        let sizes = groups.iter().map(|group| group.len());
        let fits = match self.attachment {
            Some(Attachment::Parent { .. }) => PARENT_BOXES.check(sizes.sum::<usize>()),
            _ => BODIES.check(sizes.map(|size| size.div_ceil(MAX_BOXES_PER_BODY)).sum::<usize>()),
        };
        fits.map(|()| self.replace(groups)).map_err(|error| limit_error("new colliders", error))
    }

    fn replace(&mut self, groups: Vec<Group>) {
        let Some(attachment) = self.attachment.clone() else { return };
        let address = |group: &Group| Arc::as_ptr(group).addr();
        let wanted = FxHashSet::from_iter(groups.iter().map(address));
        let old =
            Vec::from_iter(self.groups.extract_if(|at, _| !wanted.contains(at)).map(|(_, it)| it));
        let mut removed = FxHashSet::from_iter(old.iter().flat_map(|it| it.boxes.iter().copied()));
        let mut added = Vec::new();
        for group in groups {
            self.groups.entry(address(&group)).or_insert_with(|| {
                added.extend(group.iter().filter(|cells| !removed.remove(cells)));
                let mut bodies = Vec::new();
                if let Attachment::Static(settings) = &attachment {
                    bodies.extend(
                        group
                            .chunks(MAX_BOXES_PER_BODY)
                            .map(|it| create_static_body(it, &mut self.shapes, settings)),
                    );
                }
                let bounds = group.iter().copied().fold(CellBox::EMPTY, CellBox::union);
                PlacedGroup { boxes: group, bounds, bodies }
            });
        }
        let cells_to_global = match attachment {
            Attachment::Static(settings) => settings.cells_to_global.to_engine(),
            Attachment::Parent { parent, owner, cells_to_parent } => {
                let is_in_tree = parent.is_inside_tree();
                let parent_to_global =
                    if is_in_tree { parent.get_global_transform() } else { Transform3D::IDENTITY };
                self.parent_shapes.get_or_insert_with(|| ParentShapes::new(parent, owner)).change(
                    &removed,
                    &added,
                    &mut self.shapes,
                );
                parent_to_global * cells_to_parent.to_engine()
            }
        };
        if let Some(cells) = removed.into_iter().reduce(CellBox::union) {
            let area = (cells_to_global * cells.grown(1).to_engine()).grow(0.05);
            self.disturbed = Some(self.disturbed.map_or(area, |others| others.merge(area)));
        }
    }

    /// Returns the static bodies of the groups whose bounds pass a test.
    fn bodies(&self, test: impl Fn(CellBox) -> bool) -> impl Iterator<Item = Rid> {
        let groups = self.groups.values().filter(move |it| test(it.bounds));
        groups.flat_map(|it| it.bodies.iter().map(OwnedRid::get))
    }

    /// Has the bodies around removed boxes woken on the next physics tick.
    pub fn wake_bodies(&mut self, node: &Gd<Node3D>) {
        let Some(area) = self.disturbed.take() else { return };
        let mut own = Array::new();
        if let Some(Attachment::Static(settings)) = &self.attachment {
            let near = settings.cells_to_global.inverse().to_engine() * area;
            own.extend(self.bodies(|bounds| near.intersects(bounds.to_engine())));
        }
        wake_on_next_tick(node, area, &own);
    }

    /// Frees all colliders, and has the bodies on them woken.
    pub fn remove(&mut self, node: &Gd<Node3D>) {
        if let Some(Attachment::Static(settings)) = &self.attachment
            && !self.groups.is_empty()
        {
            let cells =
                self.groups.values().map(|it| it.bounds).fold(CellBox::EMPTY, CellBox::union);
            wake_on_next_tick(
                node,
                settings.cells_to_global.to_engine() * cells.grown(1).to_engine(),
                &Array::new(),
            );
        }
        *self = Self::default();
    }
}

/// Creates a static body from boxes. Its space is set last, or Jolt would rebuild it after each
/// shape.
fn create_static_body(
    boxes: &[CellBox],
    shapes: &mut BoxShapeCache,
    settings: &BodySettings,
) -> OwnedRid {
    let mut server = PhysicsServer3D::singleton();
    let body = settings.new_body();
    for &cells in boxes {
        let (&(_, shape), transform) = shapes.get(cells);
        server.body_add_shape_ex(body.get(), shape).transform(transform).done();
    }
    settings.apply(IVec3::ZERO, body.get());
    body
}
