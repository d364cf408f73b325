//! A cache of `BoxShape3D` resources, one for each size in cells.

use glam::{DAffine3, DMat3, IVec3};
use godot::classes::{BoxShape3D, CollisionObject3D};
use godot::prelude::*;
use quarry_voxel::CellBox;
use rustc_hash::FxHashMap;

use crate::convert::ToEngine;

#[derive(Default)]
pub struct BoxShapeCache {
    by_size: FxHashMap<IVec3, (Gd<BoxShape3D>, Rid)>,
    /// The transform from cells to the body, as a rigid part and a stretch. The stretch applies
    /// first.
    cells_to_body: (DAffine3, DMat3),
    /// How much each shape is shrunk along each axis, in cells. None loses more than half its size.
    clearance: f64,
}

impl BoxShapeCache {
    pub fn new(cells_to_body: (DAffine3, DMat3), clearance: f64) -> Self {
        Self { by_size: FxHashMap::default(), cells_to_body, clearance }
    }

    /// Returns the shape for a box of cells with its RID, and the shape's transform in the body.
    pub fn get(&mut self, cells: CellBox) -> (&(Gd<BoxShape3D>, Rid), Transform3D) {
        let (rigid, stretch) = self.cells_to_body;
        let shape = self.by_size.entry(cells.size()).or_insert_with(|| {
            let mut shape = BoxShape3D::new_gd();
            let size =
                (cells.size().as_dvec3() - self.clearance).max(cells.size().as_dvec3() / 2.0);
            shape.set_size((stretch.diagonal().abs() * size).to_engine());
            (shape.clone(), shape.get_rid())
        });
        let center = stretch * ((cells.min + cells.max).as_dvec3() / 2.0);
        (shape, (rigid * DAffine3::from_translation(center)).to_engine())
    }

    /// Adds a box to a body, and returns its shape owner. Each box needs its own, since an owner
    /// has only one transform.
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
