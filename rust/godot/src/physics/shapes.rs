//! Box shapes for boxes of cells, one for each size.

use glam::{DAffine3, DMat3, IVec3};
use godot::classes::{BoxShape3D, CollisionObject3D};
use godot::prelude::*;
use quarry_voxel::CellBox;
use rustc_hash::FxHashMap;

use crate::convert::ToEngine;

#[derive(Default)]
pub struct Shapes {
    by_size: FxHashMap<IVec3, (Gd<BoxShape3D>, Rid)>,
    /// From cells to the body: the rigid part, which comes last, and the stretch.
    split: (DAffine3, DMat3),
    /// How many cells smaller than its own a box is.
    clearance: f64,
}

impl Shapes {
    pub fn new(split: (DAffine3, DMat3), clearance: f64) -> Self {
        Self { by_size: FxHashMap::default(), split, clearance }
    }

    /// The shape for a box, with its RID, and where it is in its body.
    pub fn get(&mut self, cells: CellBox) -> (&(Gd<BoxShape3D>, Rid), Transform3D) {
        let (rigid, stretch) = self.split;
        let shape = self.by_size.entry(cells.size()).or_insert_with(|| {
            let (mut shape, size) =
                (BoxShape3D::new_gd(), cells.size().as_dvec3() - self.clearance);
            shape.set_size((stretch.diagonal().abs() * size).to_engine());
            (shape.clone(), shape.get_rid())
        });
        let center = stretch * ((cells.min + cells.max).as_dvec3() / 2.0);
        (shape, (rigid * DAffine3::from_translation(center)).to_engine())
    }

    /// Gives a node a box, and returns its shape owner. Each has its own, since an owner has one transform.
    pub fn add_to(
        &mut self,
        body: &mut CollisionObject3D,
        holder: Option<Gd<Object>>,
        cells: CellBox,
    ) -> u32 {
        let (owner, ((shape, _), transform)) =
            (body.create_shape_owner(holder.as_ref()), self.get(cells));
        body.shape_owner_set_transform(owner, transform);
        body.shape_owner_add_shape(owner, shape);
        owner
    }
}
