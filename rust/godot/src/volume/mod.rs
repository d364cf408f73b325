//! `VoxelVolume`: its properties and methods.

mod atlas;
mod children;
mod deferred_update;
mod drawing;
mod glass;
mod lights;
mod tree;

use glam::{DAffine3, DVec3, IVec3};
use godot::classes::{Material, TextureLayered};
use godot::global::Error;
use godot::prelude::*;

use crate::api_error::{self, ApiResult, LogOnce, attempt};
use crate::convert::ToPlain;
use crate::model::{VoxelModel, pivot};
use crate::space::{Space, VOXEL_SIZES, global_transform};
pub use atlas::atlas_stats;
use deferred_update::DeferredUpdate;
use tree::Outputs;

const CLASS: &str = "VoxelVolume";

/// The default for `voxel_size`.
pub const VOXEL_SIZE: f64 = 0.1;

/// Draws a [VoxelModel] by marching rays through it, and makes it solid. Its origin is the middle
/// of the model's base.
///
/// Its drawing, colliders, lights and occluders follow a change at the end of that frame or physics
/// tick.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct VoxelVolume {
    /// The model to show. [method carve_sphere] puts a copy here, if anything else holds this one.
    #[export]
    #[var(set)]
    model: Option<Gd<VoxelModel>>,
    /// Metres per cell.
    #[export(range = (0.001, 16.0, 0.001, or_greater, or_less, exp, suffix = "m"))]
    #[var(set)]
    #[init(val = VOXEL_SIZE)]
    voxel_size: f64,
    /// Replaces the material of all but glass, if its shader includes
    /// [code]model.gdshaderinc[/code]. With any other material the model is drawn as a mesh, which
    /// each edit builds again.
    #[export]
    #[var(set)]
    material_override: Option<Gd<Material>>,

    /// Whether the volume has box colliders. They go to its parent if that is a
    /// [CollisionObject3D], such as a [RigidBody3D]. Otherwise they are static.
    #[export_group(name = "Collision")]
    #[export]
    #[var(set)]
    #[init(val = true)]
    generate_collision: bool,
    /// The physics layers that static colliders are in.
    #[export(flags_3d_physics)]
    #[var(set)]
    #[init(val = 1)]
    collision_layer: i64,
    /// The physics layers that static colliders scan.
    #[export(flags_3d_physics)]
    #[var(set)]
    #[init(val = 1)]
    collision_mask: i64,

    /// Whether each cluster of emissive cells has an [OmniLight3D] at its centre.
    #[export_group(name = "Lights")]
    #[export]
    #[var(set)]
    #[init(val = true)]
    generate_lights: bool,
    /// Only this many of the strongest emissive clusters get a light.
    #[export(range = (0.0, 512.0))]
    #[var(set)]
    #[init(val = 8)]
    max_lights: i64,
    /// Multiplies the energy of generated lights.
    #[export(range = (0.0, 16.0, 0.01, or_greater))]
    #[var(set)]
    #[init(val = 1.0)]
    light_energy: f64,
    /// Whether generated lights cast shadows.
    #[export]
    #[var(set)]
    light_shadows: bool,

    /// Whether the model's largest opaque boxes are occluders. The project must have occlusion
    /// culling on.
    #[export_group(name = "Occlusion")]
    #[export]
    #[var(set)]
    generate_occluders: bool,

    /// A texture array whose first layer multiplies the colour of entry 1, its second that of entry
    /// 2, and so on. Entries past its last layer stay plain.
    #[export_group(name = "Textures")]
    #[export]
    #[var(set)]
    albedo_textures: Option<Gd<TextureLayered>>,
    /// Like [member albedo_textures], for normal maps.
    #[export]
    #[var(set)]
    normal_textures: Option<Gd<TextureLayered>>,
    /// Like [member albedo_textures], for ambient occlusion, roughness and metal, in red, green and
    /// blue. They replace the palette's.
    #[export]
    #[var(set)]
    orm_textures: Option<Gd<TextureLayered>>,
    /// The number of cells that one layer of a texture array spans.
    #[export(range = (0.125, 256.0, 0.125, or_greater, exp, suffix = "cells"))]
    #[var(set)]
    #[init(val = 8.0)]
    texture_cells: f64,

    /// Schedules refreshes, while the node is in a tree.
    deferred_update: Option<DeferredUpdate>,
    outputs: Outputs,
    error_log: LogOnce,
    base: Base<Node3D>,
}

#[godot_api]
impl VoxelVolume {
    /// Returns the first cell between two global points, glass included, as [method
    /// VoxelWorld.intersect_ray] gives it. `cell` is the model's, and `type` is its palette index.
    #[func]
    fn intersect_ray(&self, from: Vector3, to: Vector3) -> VarDictionary {
        let hit = attempt("VoxelVolume.intersect_ray", || {
            let space = self.space()?;
            let from = api_error::point("from", from)?;
            let to = api_error::point("to", to)?;
            let from = space.in_cells(from);
            let to = space.in_cells(to);
            Ok(space.describe(self.model.as_ref().and_then(|it| it.bind().cells().cast(from, to))))
        });
        hit.unwrap_or_default()
    }

    /// Empties the cells whose centres are in a global sphere, in every frame of the model. If
    /// anything else has that model, this volume first takes a copy, which shares all that is not
    /// carved.
    #[func(gd_self)]
    fn carve_sphere(mut this: Gd<Self>, center: Vector3, radius: f64) -> Error {
        let outcome = this.bind_mut().carve(center, radius);
        match outcome {
            Ok(carved) => {
                carved.into_iter().for_each(|mut model| model.bind_mut().notify_changed())
            }
            Err(error) => return error.report("VoxelVolume.carve_sphere"),
        }
        Error::OK
    }

    #[func]
    fn set_model(&mut self, model: Option<Gd<VoxelModel>>) {
        self.set(|it| &mut it.model, Ok(model));
    }

    #[func]
    fn set_voxel_size(&mut self, metres: f64) {
        self.set(|it| &mut it.voxel_size, api_error::within("voxel_size", metres, VOXEL_SIZES));
    }

    #[func]
    fn set_material_override(&mut self, material: Option<Gd<Material>>) {
        self.set(|it| &mut it.material_override, Ok(material));
    }

    #[func]
    fn set_generate_collision(&mut self, is_on: bool) {
        self.set(|it| &mut it.generate_collision, Ok(is_on));
    }

    #[func]
    fn set_collision_layer(&mut self, bits: i64) {
        self.set(|it| &mut it.collision_layer, Ok((bits as u32).into()));
    }

    #[func]
    fn set_collision_mask(&mut self, bits: i64) {
        self.set(|it| &mut it.collision_mask, Ok((bits as u32).into()));
    }

    #[func]
    fn set_generate_lights(&mut self, is_on: bool) {
        self.set(|it| &mut it.generate_lights, Ok(is_on));
    }

    #[func]
    fn set_max_lights(&mut self, count: i64) {
        self.set(|it| &mut it.max_lights, api_error::within("max_lights", count, 0..=512));
    }

    #[func]
    fn set_light_energy(&mut self, energy: f64) {
        self.set(|it| &mut it.light_energy, api_error::within("light_energy", energy, 0.0..=1e6));
    }

    #[func]
    fn set_light_shadows(&mut self, is_on: bool) {
        self.set(|it| &mut it.light_shadows, Ok(is_on));
    }

    #[func]
    fn set_generate_occluders(&mut self, is_on: bool) {
        self.set(|it| &mut it.generate_occluders, Ok(is_on));
    }

    #[func]
    fn set_albedo_textures(&mut self, textures: Option<Gd<TextureLayered>>) {
        self.set(|it| &mut it.albedo_textures, Ok(textures));
    }

    #[func]
    fn set_normal_textures(&mut self, textures: Option<Gd<TextureLayered>>) {
        self.set(|it| &mut it.normal_textures, Ok(textures));
    }

    #[func]
    fn set_orm_textures(&mut self, textures: Option<Gd<TextureLayered>>) {
        self.set(|it| &mut it.orm_textures, Ok(textures));
    }

    #[func]
    fn set_texture_cells(&mut self, cells: f64) {
        self.set(
            |it| &mut it.texture_cells,
            api_error::within("texture_cells", cells, 0.001..=1e6),
        );
    }
}

impl VoxelVolume {
    fn set<T>(&mut self, property: impl FnOnce(&mut Self) -> &mut T, value: ApiResult<T>) {
        attempt(CLASS, || value.map(|value| *property(self) = value));
        self.deferred_update.iter().for_each(DeferredUpdate::request);
    }

    /// Returns how the model's cells map to some space, given the node's transform in it.
    fn space_in(&self, transform: Transform3D) -> ApiResult<Space> {
        let size = self.model.as_ref().map_or(IVec3::ZERO, |model| model.bind().cells().size());
        let corner = DAffine3::from_translation(-pivot(size) * self.voxel_size);
        Space::new(transform.to_plain() * corner, self.voxel_size)
    }

    fn space(&self) -> ApiResult<Space> {
        self.space_in(global_transform(&self.base()))
    }

    /// Carves a sphere, and returns the model if that changed it.
    fn carve(&mut self, center: Vector3, radius: f64) -> ApiResult<Option<Gd<VoxelModel>>> {
        let center = api_error::point("center", center)?;
        let radius = api_error::length("radius", radius)?;
        let space = self.space()?;
        let Some(model) = &self.model else { return Ok(None) };
        let is_own = model.get_reference_count() == 1 && model.get_path().is_empty();
        let mut model = if is_own { model.clone() } else { model.bind().fork() };
        // A larger radius would only overflow, and every cell is within this of every point.
        let radius = radius.min(1e40);
        let bounds = space.cells_around(center - radius, DVec3::splat(2.0 * radius));
        let contains = |cell: IVec3| {
            space.in_metres(cell.as_dvec3() + 0.5).distance_squared(center) <= radius * radius
        };
        let is_changed = model.bind_mut().carve(bounds, contains);
        Ok(is_changed.then(|| {
            self.set_model(Some(model.clone()));
            model
        }))
    }
}
