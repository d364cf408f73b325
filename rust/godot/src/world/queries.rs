//! The methods of `VoxelWorld` that read cells and convert coordinates.

use godot::prelude::*;
use quarry_voxel::cell_at;
use quarry_world::RayTarget;

use super::VoxelWorld;
use crate::api_error::{self, ApiError};
use crate::convert::{ToEngine, ToPlain};

#[godot_api(secondary)]
impl VoxelWorld {
    /// The type of a cell, or 0 if it is not solid. Outside the world there is air.
    #[func(gd_self)]
    fn get_voxel(this: Gd<Self>, cell: Vector3i) -> i64 {
        Self::query(this, "get_voxel", |this| Ok(this.map().cell(cell.to_plain()).type_id().into()))
    }

    /// How full a cell is, from 0 to 255. It is solid from 128.
    #[func(gd_self)]
    fn get_density(this: Gd<Self>, cell: Vector3i) -> i64 {
        Self::query(this, "get_density", |this| {
            Ok(this.map().cell(cell.to_plain()).density().into())
        })
    }

    /// From 0 for a cell that has not been struck, towards 1 for one that is about to break.
    #[func(gd_self)]
    fn get_damage(this: Gd<Self>, cell: Vector3i) -> f64 {
        Self::query(this, "get_damage", |this| Ok(this.map().damage(cell.to_plain())))
    }

    /// How well a cell is held: 1 if it is grounded, and towards 0 at the end of a span. It is 0 for air, and for a cell
    /// that nothing holds. It works whether or not [member collapse_enabled] is on.
    #[func(gd_self)]
    fn get_support(this: Gd<Self>, cell: Vector3i) -> f64 {
        Self::query(this, "get_support", |this| Ok(this.world().support(cell.to_plain())))
    }

    /// The types of a box of cells: along x first, then z, then y. The limit is 2^24 cells.
    #[func(gd_self)]
    fn get_voxels(this: Gd<Self>, from: Vector3i, size: Vector3i) -> PackedInt32Array {
        Self::query(this, "get_voxels", |this| {
            let (size, count) = this.check_bulk(from, size)?;
            let mut types = PackedInt32Array::new();
            types.resize(count);
            types.fill(0);
            this.map().read_types(from.to_plain(), size, types.as_mut_slice());
            Ok(types)
        })
    }

    /// The densities of a box of cells, in the order of [method get_voxels]. The limit is 2^24 cells.
    #[func(gd_self)]
    fn get_densities(this: Gd<Self>, from: Vector3i, size: Vector3i) -> PackedByteArray {
        Self::query(this, "get_densities", |this| {
            let (size, count) = this.check_bulk(from, size)?;
            let mut densities = vec![0; count];
            this.map().read_densities(from.to_plain(), size, &mut densities);
            Ok(densities.into())
        })
    }

    /// The id of the type with this name, such as `&"stone"`, or -1 if there is none.
    #[func(gd_self)]
    fn find_type(mut this: Gd<Self>, name: StringName) -> i64 {
        let found = Self::run(&mut this, "find_type", |this| {
            Ok(this.types().catalog.find(&name.to_string()))
        });
        found.ok().flatten().map_or(-1, i64::from)
    }

    /// The name of the type with this id, which is the one to keep in your own saved data. Air's is empty.
    #[func(gd_self)]
    fn get_type_name(this: Gd<Self>, _type: i64) -> StringName {
        Self::query(this, "get_type_name", |this| {
            let type_id = this.known_type(_type)?;
            let info = this.map().generator().catalog().get(type_id);
            Ok(info.map(|it| StringName::from(it.name.as_str())).unwrap_or_default())
        })
    }

    /// The cell that holds a point.
    #[func(gd_self)]
    fn global_to_map(this: Gd<Self>, position: Vector3) -> Vector3i {
        Self::query(this, "global_to_map", |this| {
            let point = this.space()?.in_cells(api_error::point("position", position)?);
            if point.abs().max_element() > f64::from(i32::MAX) {
                return Err(ApiError::invalid("position is further out than any cell"));
            }
            Ok(cell_at(point).to_engine())
        })
    }

    /// The centre of a cell.
    #[func(gd_self)]
    fn map_to_global(this: Gd<Self>, cell: Vector3i) -> Vector3 {
        Self::query(this, "map_to_global", |this| {
            Ok(this.space()?.in_metres(cell.to_plain().as_dvec3() + 0.5).to_engine())
        })
    }

    /// The top of the highest ground, cube or shape straight above or below a point. Beside the world there is none,
    /// nor between floating islands, and the point comes back as it is.
    #[func(gd_self)]
    fn get_surface_point(this: Gd<Self>, position: Vector3) -> Vector3 {
        Self::query(this, "get_surface_point", |this| {
            let space = this.space()?;
            let point = space.in_cells(api_error::point("position", position)?);
            let height = this.map().surface_height(point);
            Ok(height.map_or(position, |y| space.in_metres(point.with_y(y)).to_engine()))
        })
    }

    /// The first cube, shape or smooth ground between two points, within 8,192 cells. A miss gives an empty
    /// dictionary. `flags` is any of [constant RAY_COLLIDABLE_ONLY] and [constant RAY_LIQUIDS].
    ///
    /// A hit has `position`, `normal`, `cell`, `type`, `inside`, and `adjacent_cell`: the cell to
    /// build in. That is the one in front, or `cell` itself if it is [member VoxelType.replaceable]. If a block that the
    /// ray went past is in front, it is the last free cell on the ray.
    ///
    /// If the ray starts in the ground, `inside` is true, `normal` is zero, and
    /// `adjacent_cell` is `cell`.
    #[func(gd_self)]
    fn intersect_ray(
        this: Gd<Self>,
        from: Vector3,
        to: Vector3,
        #[opt(default = 0)] flags: i64,
    ) -> VarDictionary {
        Self::query(this, "intersect_ray", |this| {
            let space = this.space()?;
            let from = api_error::point("from", from)?;
            let to = api_error::point("to", to)?;
            let flags = api_error::within(
                "flags",
                flags,
                0..=Self::RAY_COLLIDABLE_ONLY | Self::RAY_LIQUIDS,
            )?;
            let target = if flags & Self::RAY_COLLIDABLE_ONLY == 0 {
                RayTarget::Drawn
            } else {
                RayTarget::Collidable
            };
            let [from, to] = [from, to].map(|point| space.in_cells(point));
            let mut hit = this.map().cast_ray_at(target, from, to);
            if flags & Self::RAY_LIQUIDS != 0 {
                hit = this.map().liquids().cast_ray(from, hit.map_or(to, |it| it.position)).or(hit);
            }
            Ok(space.describe(hit))
        })
    }

    /// The collidable triangles of the cells that a box overlaps, loaded or not: three global points
    /// each, clockwise from the front. Smooth ground reaches up to half a cell beyond those cells. The
    /// limits are 2^24 cells and 2^22 triangles.
    #[func(gd_self)]
    fn get_faces(this: Gd<Self>, _box: Aabb) -> PackedVector3Array {
        Self::query(this, "get_faces", |this| {
            let space = this.space()?;
            let (low, size) = api_error::cuboid(_box)?;
            let mut points = Vec::new();
            let add = |triangle| points.extend(space.triangle(triangle).map(ToEngine::to_engine));
            let outcome = quarry_world::faces(this.map(), space.cells_around(low, size), add);
            outcome.map_err(|error| ApiError::too_large("box", error))?;
            Ok(points.into())
        })
    }
}
