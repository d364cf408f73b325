//! From the engine's shapes and meshes to volumes in a world's cells.

use glam::{DAffine3, DVec3};
use godot::classes::{
    BoxShape3D, CapsuleShape3D, ConcavePolygonShape3D, ConvexPolygonShape3D, CylinderShape3D, Mesh,
    Shape3D, SphereShape3D,
};
use godot::prelude::*;
use quarry_voxel::{Shape, Volume};

use crate::api_error::{self, ApiError, ApiResult};
use crate::convert::ToPlain;
use crate::space::Space;

/// What a brush's volume is the inside of.
pub enum Outline<'a> {
    Shape(&'a Gd<Shape3D>),
    Mesh(&'a Gd<Mesh>),
}

impl Outline<'_> {
    pub fn volume(&self, to_global: DAffine3, space: &Space) -> ApiResult<Volume> {
        let to_cells = space.to_cells * to_global;
        let in_cells = |points: PackedVector3Array| {
            Vec::from_iter(
                points.as_slice().iter().map(|it| to_cells.transform_point3(it.to_plain())),
            )
        };
        let of_faces = |faces| Volume::of_mesh(in_cells(faces).as_chunks().0);
        let (name, volume) = match self {
            Self::Mesh(mesh) => ("brush.mesh", of_faces(mesh.get_faces())),
            Self::Shape(shape) => {
                let volume = match_class! { (*shape).clone(),
                    convex @ ConvexPolygonShape3D => Volume::hull_of(&in_cells(convex.get_points())),
                    concave @ ConcavePolygonShape3D => of_faces(concave.get_faces()),
                    other => Ok(Volume::Shape(primitive(other, to_global, space)?)),
                };
                ("brush.shape", volume)
            }
        };
        volume.map_err(|error| ApiError::invalid(format_args!("{name} {error}")))
    }
}

fn primitive(shape: Gd<Shape3D>, to_global: DAffine3, space: &Space) -> ApiResult<Shape> {
    // As much of a scale as possible goes into the shape's size. An uneven one would blur its surface.
    let unscaled =
        |scale: DVec3| DAffine3::from_scale(scale) * to_global.inverse() * space.to_global;
    let scale = DVec3::from(DVec3::AXES.map(|axis| to_global.transform_vector3(axis).length()));
    let length = |value: f32| api_error::length("the size of brush.shape", value.into());
    match_class! { shape,
        sphere @ SphereShape3D => Ok(Shape::sphere(unscaled(DVec3::ONE), DVec3::ZERO, length(sphere.get_radius())?)),
        cuboid @ BoxShape3D => {
            let size = api_error::point("the size of brush.shape", cuboid.get_size())? * scale;
            Ok(Shape::cuboid(unscaled(scale), size / -2.0, size))
        },
        capsule @ CapsuleShape3D => {
            let radius = length(capsule.get_radius())?;
            let tip = DVec3::Y * (length(capsule.get_height())? / 2.0 - radius).max(0.0);
            Ok(Shape::capsule(unscaled(DVec3::ONE), -tip, tip, radius))
        },
        cylinder @ CylinderShape3D => {
            let to_own = unscaled(scale.with_z(scale.x));
            Ok(Shape::cylinder(to_own, length(cylinder.get_radius())? * scale.x, length(cylinder.get_height())? * scale.y))
        },
        other => Err(ApiError::invalid(format_args!("brush.shape is a {}, which has no inside", other.get_class()))),
    }
}
