//! A world's part in the engine's own bake of a `NavigationRegion3D`.

use glam::DVec3;
use godot::prelude::*;

use super::server::{call, has_method};
use crate::api_error::{ApiError, ApiResult};
use crate::convert::{ToEngine, ToPlain};
use crate::world::{self, VoxelWorld};

/// Gives a world's faces to each bake that comes across its node, until it is dropped.
pub struct GeometryParser(Rid);

impl GeometryParser {
    pub fn new(world: InstanceId) -> Option<Self> {
        has_method("source_geometry_parser_create").then_some(())?;
        let parse = Callable::from_sync_fn("VoxelWorld.parse_geometry", move |arguments| {
            let [mesh, mut source, node] = [0, 1, 2].map(|at| arguments[at].to::<Gd<Object>>());
            if node.instance_id() == world {
                let faces = VoxelWorld::with(world, |it| faces_for(it, &mesh)).flatten();
                if let Ok(faces) = faces.map_err(|error| world::report("navigation", error))
                    && !faces.is_empty()
                {
                    source.call("add_faces", vslice![faces, Transform3D::IDENTITY]);
                }
            }
        });
        let parser = call("source_geometry_parser_create", &[]).try_to().ok()?;
        call("source_geometry_parser_set_callback", vslice![parser, parse]);
        Some(Self(parser))
    }
}

impl Drop for GeometryParser {
    fn drop(&mut self) {
        call("free_rid", vslice![self.0]);
    }
}

/// Returns the global faces in a navigation mesh's baking box. With no box, a bounded world gives all of its own, and any other none.
fn faces_for(world: &mut VoxelWorld, mesh: &Gd<Object>) -> ApiResult<PackedVector3Array> {
    let space = world.space()?;
    let filter: Aabb = mesh.get("filter_baking_aabb").to();
    let cells = if filter.has_volume() {
        let mut ancestors = std::iter::successors(world.base().get_parent(), |it| it.get_parent());
        let region = ancestors.find(|it| it.is_class("NavigationRegion3D"));
        let to_global =
            region.map_or(Transform3D::IDENTITY, |it| it.cast::<Node3D>().get_global_transform());
        let offset: Vector3 = mesh.get("filter_baking_aabb_offset").to();
        let global = to_global * Aabb::new(filter.position + offset, filter.size);
        space.cells_around(global.position.to_plain(), global.size.to_plain())
    } else {
        let bounds = world.map().bounds();
        if bounds.size().max_element() >= 2 * quarry_voxel::HORIZONTAL_LIMIT {
            return Ok(PackedVector3Array::new());
        }
        bounds
    };
    let mut points = Vec::new();
    let add =
        |triangle: [DVec3; 3]| points.extend(space.triangle(triangle).map(ToEngine::to_engine));
    quarry_world::faces(world.map(), cells, add).map_err(|error| {
        ApiError::invalid(format_args!("the box to bake is too large: {error}. Set the mesh's filter_baking_aabb, or use a VoxelNavigation"))
    })?;
    Ok(points.into())
}
