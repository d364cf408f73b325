//! A volume's box colliders: in static bodies of its own, or as shapes of its parent.

use std::sync::Arc;

use glam::{DAffine3, DMat3, IVec3};
use godot::classes::physics_server_3d::BodyState;
use godot::classes::{
    BoxShape3D, CollisionObject3D, PhysicsServer3D, PhysicsShapeQueryParameters3D, SoftBody3D,
};
use godot::prelude::*;
use quarry_model::Limit;
use quarry_voxel::CellBox;
use rustc_hash::{FxHashMap, FxHashSet};

use super::colliders::split;
use super::lent::Lent;
use super::{Setting, Shapes};
use crate::api_error::ApiResult;
use crate::convert::ToEngine;
use crate::model::too_much;
use crate::rid::OwnedRid;

/// Jolt has room for 10,240 in all.
const BODIES: Limit = Limit { most: 4096, of: "static bodies" };
const LENT_BOXES: Limit = Limit { most: 4096, of: "boxes for a parent body" };
/// GodotPhysics frees a body in a time that goes with the square of its shapes.
const BOXES_IN_BODY: usize = 1024;
/// The most shapes that are looked at for bodies to wake.
const WAKE_LIMIT: i32 = 4096;

type Group = Arc<[CellBox]>;

/// Where colliders belong.
#[derive(Clone, PartialEq)]
pub enum Home {
    Static(Setting),
    Parent { parent: Gd<CollisionObject3D>, owner: InstanceId, cells_to_parent: DAffine3 },
}

impl Home {
    /// A shape cannot be scaled. So this is the rigid part of the way from cells to their body, and then the rest.
    fn split(&self) -> (DAffine3, DMat3) {
        match *self {
            Self::Static(setting) => (DAffine3::IDENTITY, split(setting.cells_to_global).1),
            Self::Parent { cells_to_parent, .. } => {
                let (rotation, stretch) = split(cells_to_parent);
                (
                    DAffine3::from_rotation_translation(rotation, cells_to_parent.translation),
                    stretch,
                )
            }
        }
    }

    /// Whether shapes that were made for another fit this.
    fn fits(&self, other: &Self) -> bool {
        let (own, old) = (self.split().1, other.split().1);
        matches!((self, other), (Self::Static(_), Self::Static(_)))
            && own.abs_diff_eq(old, 1e-5 * own.x_axis.length())
            || self == other
    }
}

struct Placed {
    boxes: Group,
    bounds: CellBox,
    /// If it is static.
    bodies: Vec<OwnedRid>,
}

#[derive(Default)]
pub struct BoxColliders {
    home: Option<Home>,
    // Bodies go before their shapes, or they would be rebuilt after each.
    /// By the address of their boxes.
    groups: FxHashMap<usize, Placed>,
    lent: Option<Lent>,
    shapes: Shapes,
    /// The global box around those that have gone. Jolt leaves what slept on them hanging.
    disturbed: Option<Aabb>,
}

impl BoxColliders {
    /// Moves them, unless they would have to be made again. Returns whether it has.
    pub fn follow(&mut self, home: Option<Home>) -> bool {
        let (Some(new), Some(old)) = (&home, &self.home) else { return home == self.home };
        if !new.fits(old) {
            return false;
        }
        if let (Home::Static(setting), true) = (new, new != old) {
            self.bodies(|_| true).for_each(|body| setting.apply(IVec3::ZERO, body));
        }
        self.home = home;
        true
    }

    /// Makes them these groups. Past a limit they stay as they were, so that nothing falls through.
    pub fn set(&mut self, home: Option<Home>, groups: ApiResult<Vec<Group>>) -> ApiResult<()> {
        if !self.follow(home.clone()) {
            self.replace(Vec::new());
            let split = home.as_ref().map(Home::split).unwrap_or_default();
            (self.lent, self.shapes, self.home) = (None, Shapes::new(split, 0.0), home);
        }
        let groups = groups?;
        let sizes = groups.iter().map(|group| group.len());
        let fits = match self.home {
            Some(Home::Parent { .. }) => LENT_BOXES.check(sizes.sum::<usize>()),
            _ => BODIES.check(sizes.map(|size| size.div_ceil(BOXES_IN_BODY)).sum::<usize>()),
        };
        fits.map(|()| self.replace(groups)).map_err(|error| too_much("new colliders", error))
    }

    fn replace(&mut self, groups: Vec<Group>) {
        let Some(home) = self.home.clone() else { return };
        let address = |group: &Group| Arc::as_ptr(group).addr();
        let wanted = FxHashSet::from_iter(groups.iter().map(address));
        let old =
            Vec::from_iter(self.groups.extract_if(|at, _| !wanted.contains(at)).map(|(_, it)| it));
        let mut gone = FxHashSet::from_iter(old.iter().flat_map(|it| it.boxes.iter().copied()));
        let mut added = Vec::new();
        for group in groups {
            self.groups.entry(address(&group)).or_insert_with(|| {
                added.extend(group.iter().filter(|cells| !gone.remove(cells)));
                let mut bodies = Vec::new();
                if let Home::Static(setting) = &home {
                    bodies.extend(
                        group
                            .chunks(BOXES_IN_BODY)
                            .map(|it| body_of(it, &mut self.shapes, setting)),
                    );
                }
                let bounds = group.iter().copied().fold(CellBox::EMPTY, CellBox::union);
                Placed { boxes: group, bounds, bodies }
            });
        }
        let cells_to_global = match home {
            Home::Static(setting) => setting.cells_to_global.to_engine(),
            Home::Parent { parent, owner, cells_to_parent } => {
                let is_here = parent.is_inside_tree();
                let above =
                    if is_here { parent.get_global_transform() } else { Transform3D::IDENTITY };
                self.lent.get_or_insert_with(|| Lent::new(parent, owner)).change(
                    &gone,
                    &added,
                    &mut self.shapes,
                );
                above * cells_to_parent.to_engine()
            }
        };
        if let Some(cells) = gone.into_iter().reduce(CellBox::union) {
            let area = (cells_to_global * cells.grown(1).to_engine()).grow(0.05);
            self.disturbed = Some(self.disturbed.map_or(area, |others| others.merge(area)));
        }
    }

    /// Those of the groups whose bounds pass a test.
    fn bodies(&self, test: impl Fn(CellBox) -> bool) -> impl Iterator<Item = Rid> {
        let groups = self.groups.values().filter(move |it| test(it.bounds));
        groups.flat_map(|it| it.bodies.iter().map(OwnedRid::get))
    }

    pub fn has_disturbed(&self) -> bool {
        self.disturbed.is_some()
    }

    /// Wakes the bodies that are where boxes have gone. It must be called in a physics tick.
    pub fn wake_bodies(&mut self, node: &Gd<Node3D>) {
        let space = node.get_world_3d().and_then(|home| home.get_direct_space_state());
        let (Some(area), Some(mut space)) = (self.disturbed.take(), space) else { return };
        let (mut shape, mut query) =
            (BoxShape3D::new_gd(), PhysicsShapeQueryParameters3D::new_gd());
        shape.set_size(area.size);
        query.set_shape(&shape);
        query.set_transform(Transform3D::IDENTITY.translated(area.center()));
        if let Some(Home::Static(setting)) = &self.home {
            let near = setting.cells_to_global.inverse().to_engine() * area;
            query.set_exclude(&self.bodies(|bounds| near.intersects(bounds.to_engine())).collect());
        }
        let hits = space.intersect_shape_ex(&query).max_results(WAKE_LIMIT).done();
        // A soft body has no such state.
        let hits = hits
            .iter_shared()
            .filter(|it| it.get_or_nil("collider").try_to::<Gd<SoftBody3D>>().is_err());
        for body in
            FxHashSet::from_iter(hits.filter_map(|hit| hit.get("rid")?.try_to::<Rid>().ok()))
        {
            PhysicsServer3D::singleton().body_set_state(
                body,
                BodyState::SLEEPING,
                &false.to_variant(),
            );
        }
    }
}

/// The space comes last, or Jolt would rebuild the body after each shape.
fn body_of(boxes: &[CellBox], shapes: &mut Shapes, setting: &Setting) -> OwnedRid {
    let (mut server, body) = (PhysicsServer3D::singleton(), setting.new_body());
    for &cells in boxes {
        let (&(_, shape), transform) = shapes.get(cells);
        server.body_add_shape_ex(body.get(), shape).transform(transform).done();
    }
    setting.apply(IVec3::ZERO, body.get());
    body
}
