//! The methods of `VoxelWorld` that change the cells of a shape.

use godot::prelude::*;
use quarry_voxel::{AIR, Brush, Edit, Sculpt, Shape, Stroke};

use super::VoxelWorld;
use crate::api_error::{self, ApiError, ApiResult};
use crate::brush::VoxelBrush;
use crate::edit::VoxelEdit;
use crate::space::Space;

#[godot_api(secondary)]
impl VoxelWorld {
    /// Empties the cells whose centres are in a sphere. `strength`, from 0 to 1, is the most that one
    /// call changes a cell's density, as a share of 255. Bedrock at the bottom never changes.
    #[func(gd_self)]
    fn carve_sphere(
        this: Gd<Self>,
        center: Vector3,
        radius: f64,
        #[opt(default = 1.0)] strength: f64,
    ) -> Gd<VoxelEdit> {
        Self::brush(this, "carve_sphere", sphere(center, radius), fill(AIR.into()), strength)
    }

    /// Fills the cells whose centres are in a sphere, as [method carve_sphere] empties them.
    #[func(gd_self)]
    fn fill_sphere(
        this: Gd<Self>,
        center: Vector3,
        radius: f64,
        _type: i64,
        #[opt(default = 1.0)] strength: f64,
    ) -> Gd<VoxelEdit> {
        Self::brush(this, "fill_sphere", sphere(center, radius), fill(_type), strength)
    }

    /// Empties the cells whose centres are in a box.
    #[func(gd_self)]
    fn carve_box(this: Gd<Self>, _box: Aabb) -> Gd<VoxelEdit> {
        Self::brush(this, "carve_box", cuboid(_box), fill(AIR.into()), 1.0)
    }

    /// Fills the cells whose centres are in a box.
    #[func(gd_self)]
    fn fill_box(this: Gd<Self>, _box: Aabb, _type: i64) -> Gd<VoxelEdit> {
        Self::brush(this, "fill_box", cuboid(_box), fill(_type), 1.0)
    }

    /// Carves a tunnel with round ends: all that [method carve_sphere] would on its way between two points.
    #[func(gd_self)]
    fn carve_capsule(
        this: Gd<Self>,
        from: Vector3,
        to: Vector3,
        radius: f64,
        #[opt(default = 1.0)] strength: f64,
    ) -> Gd<VoxelEdit> {
        Self::brush(this, "carve_capsule", capsule(from, to, radius), fill(AIR.into()), strength)
    }

    /// Gives the solid cells whose centres are in a sphere another type, which cannot be air. No
    /// density changes.
    #[func(gd_self)]
    fn paint_sphere(this: Gd<Self>, center: Vector3, radius: f64, _type: i64) -> Gd<VoxelEdit> {
        let paint = |this: &mut Self| match this.known_type(_type)? {
            AIR => Err(ApiError::invalid("type is 0, and nothing can be painted with air")),
            type_id if this.map().blocks().is_liquid(type_id) => Err(ApiError::invalid(
                "type is a liquid, which cannot be painted. Fill with it instead",
            )),
            type_id => Ok(Stroke::Paint(type_id)),
        };
        Self::brush(this, "paint_sphere", sphere(center, radius), paint, 1.0)
    }

    /// Wears down bumps and fills in hollows within a sphere, a little with each call. Level ground and
    /// construction stay as they are. New ground takes the type of the ground beside it.
    #[func(gd_self)]
    fn smooth_sphere(
        this: Gd<Self>,
        center: Vector3,
        radius: f64,
        #[opt(default = 1.0)] strength: f64,
    ) -> Gd<VoxelEdit> {
        Self::brush(this, "smooth_sphere", sphere(center, radius), |_| Ok(Stroke::Smooth), strength)
    }

    /// Carves, fills, paints, smooths or flattens with a brush, which is placed by a global transform.
    #[func(gd_self)]
    fn apply_brush(
        this: Gd<Self>,
        brush: Option<Gd<VoxelBrush>>,
        transform: Transform3D,
    ) -> Gd<VoxelEdit> {
        Self::edit_with_yield(this, "apply_brush", |this, space| {
            let brush = brush.ok_or_else(|| ApiError::invalid("brush is null"))?;
            this.session.brush_count = this.session.brush_count.wrapping_add(1);
            let phase = Sculpt::phase_of(this.session.brush_count);
            let sculpt = brush.bind().to_sculpt(
                transform,
                space,
                this.map().generator().catalog(),
                phase,
            )?;
            api_error::within_limits("transform", sculpt.volume.cells())?;
            this.apply(Edit::Sculpt(sculpt.into()), "brush")
        })
    }
}

impl VoxelWorld {
    fn brush(
        this: Gd<Self>,
        method: &str,
        shape: impl FnOnce(&Space) -> ApiResult<NamedShape>,
        stroke: impl FnOnce(&mut Self) -> ApiResult<Stroke>,
        strength: f64,
    ) -> Gd<VoxelEdit> {
        Self::edit_with_yield(this, method, |this, space| {
            let NamedShape { shape, place, extent } = shape(space)?;
            let brush = Brush::new(
                shape,
                stroke(this)?,
                api_error::within("strength", strength, 0.0..=1.0)?,
            );
            api_error::within_limits(place, brush.cells())?;
            this.apply(Edit::Brush(brush), extent)
        })
    }
}

fn fill(type_id: i64) -> impl FnOnce(&mut VoxelWorld) -> ApiResult<Stroke> {
    move |this| this.known_type(type_id).map(Stroke::Fill)
}

/// A shape, and the names of the arguments to report if it is too far away or too large.
struct NamedShape {
    shape: Shape,
    place: &'static str,
    extent: &'static str,
}

fn sphere(center: Vector3, radius: f64) -> impl FnOnce(&Space) -> ApiResult<NamedShape> {
    move |space| {
        let center = api_error::point("center", center)?;
        let radius = api_error::length("radius", radius)?;
        let shape = Shape::sphere(space.to_global, center, radius);
        Ok(NamedShape { shape, place: "center", extent: "radius" })
    }
}

fn capsule(
    from: Vector3,
    to: Vector3,
    radius: f64,
) -> impl FnOnce(&Space) -> ApiResult<NamedShape> {
    move |space| {
        let from = api_error::point("from", from)?;
        let to = api_error::point("to", to)?;
        let shape = Shape::capsule(space.to_global, from, to, api_error::length("radius", radius)?);
        Ok(NamedShape { shape, place: "from", extent: "the capsule of from, to and radius" })
    }
}

fn cuboid(bounds: Aabb) -> impl FnOnce(&Space) -> ApiResult<NamedShape> {
    move |space| {
        let (low, size) = api_error::cuboid(bounds)?;
        Ok(NamedShape {
            shape: Shape::cuboid(space.to_global, low, size),
            place: "box",
            extent: "box",
        })
    }
}
