//! `VoxelBrush`: its properties, and the sculpt that they describe.

mod volume;

use glam::DAffine3;
use godot::classes::{Mesh, Shape3D};
use godot::prelude::*;
use quarry_voxel::{AIR, Catalog, Sculpt, SculptMode, TypeId};

use crate::api_error::{self, ApiError, ApiResult, attempt};
use crate::convert::ToPlain;
use crate::space::Space;
use volume::Outline;

const CLASS: &str = "VoxelBrush";

/// A shape or a mesh, and what [method VoxelWorld.apply_brush] does to the cells whose centres are in it.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct VoxelBrush {
    /// One of the `MODE_` constants.
    #[export(enum = (Carve, Fill, Paint, Smooth, Flatten))]
    #[var(set)]
    mode: i64,
    /// A [SphereShape3D], [BoxShape3D], [CapsuleShape3D], [CylinderShape3D], [ConvexPolygonShape3D] or [ConcavePolygonShape3D].
    #[export]
    shape: Option<Gd<Shape3D>>,
    /// A mesh to use in place of [member shape]. It may have holes and overlapping parts. The limit for the box around it is 2^25 cells.
    #[export]
    mesh: Option<Gd<Mesh>>,
    /// The id of the type to fill or paint with, or of the ground that flattening adds. For that, 0 is the ground under the brush.
    #[export(range = (0.0, 65535.0))]
    #[var(rename = type)]
    type_: i64,
    /// From 0 to 1: the most that one call changes a density, as a share of 255. Fractions of a step add up over calls, so a strength
    /// of `rate * delta` digs as much at any frame rate. For painting, it is the share of cells that are painted.
    #[export(range = (0.0, 1.0, 0.001))]
    #[var(set)]
    #[init(val = 1.0)]
    strength: f64,
    /// From 0 to 1: the share of the way from the brush's surface to its middle over which its strength fades in.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    falloff: f64,
    /// Whether the strength is divided by each cell's [member VoxelType.toughness]. Bedrock then never changes.
    #[export]
    use_toughness: bool,
    /// Unless this is empty, solid cells change only if their type's id is in it. A fill changes air only if 0 is.
    #[export]
    only_types: PackedInt32Array,
    /// The ids of the types that never change, where 0 is air.
    #[export]
    keep_types: PackedInt32Array,
}

#[godot_api]
impl VoxelBrush {
    /// Empties cells.
    #[constant]
    const MODE_CARVE: i64 = 0;
    /// Fills cells with [member type], or pours it if it is a liquid.
    #[constant]
    const MODE_FILL: i64 = 1;
    /// Changes solid cells to [member type].
    #[constant]
    const MODE_PAINT: i64 = 2;
    /// Wears down bumps and fills in hollows, a little with each call.
    #[constant]
    const MODE_SMOOTH: i64 = 3;
    /// Carves above the brush's own xz plane, and fills below it.
    #[constant]
    const MODE_FLATTEN: i64 = 4;

    #[func]
    fn set_mode(&mut self, mode: i64) {
        attempt(CLASS, || {
            api_error::within("mode", mode, 0..=Self::MODE_FLATTEN).map(|it| self.mode = it)
        });
    }

    #[func]
    fn set_strength(&mut self, strength: f64) {
        // One long frame can take a rate times its length past 1.
        attempt(CLASS, || {
            api_error::length("strength", strength).map(|it| self.strength = it.min(1.0))
        });
    }

    #[func]
    fn set_falloff(&mut self, falloff: f64) {
        attempt(CLASS, || {
            api_error::within("falloff", falloff, 0.0..=1.0).map(|it| self.falloff = it)
        });
    }
}

impl VoxelBrush {
    /// Returns what the brush does under a global transform, in a world with some cells and types.
    pub fn to_sculpt(
        &self,
        transform: Transform3D,
        space: &Space,
        catalog: &Catalog,
        phase: f32,
    ) -> ApiResult<Sculpt> {
        let to_global = transform.to_plain();
        if !to_global.is_finite() || !to_global.inverse().is_finite() {
            return Err(ApiError::invalid("transform has a scale of zero, or is not finite"));
        }
        let mode = self.sculpt_mode(to_global.inverse() * space.to_global, catalog)?;
        let ids = |name: &str, types: &PackedInt32Array| {
            let known = |&id: &i32| api_error::known_type(name, id.into(), catalog);
            types.as_slice().iter().map(known).collect::<ApiResult<Vec<TypeId>>>()
        };
        let only_types = ids("an entry of brush.only_types", &self.only_types)?;
        let keep_types = ids("an entry of brush.keep_types", &self.keep_types)?;
        let outline = match (&self.mesh, &self.shape) {
            (Some(mesh), _) => Outline::Mesh(mesh),
            (None, Some(shape)) => Outline::Shape(shape),
            (None, None) => return Err(ApiError::invalid("brush has no shape and no mesh")),
        };
        let mut volume = outline.volume(to_global, space)?;
        Ok(Sculpt {
            falloff: if self.falloff > 0.0 {
                (self.falloff * volume.measure_depth()) as f32
            } else {
                0.0
            },
            volume,
            mode,
            strength: self.strength as f32,
            uses_toughness: self.use_toughness,
            only_types,
            keep_types,
            phase,
        })
    }

    fn sculpt_mode(&self, cells_to_brush: DAffine3, catalog: &Catalog) -> ApiResult<SculptMode> {
        let type_id = || api_error::known_type("brush.type", self.type_, catalog);
        let placed = || match type_id()? {
            AIR => {
                Err(ApiError::invalid("brush.type is 0, which is air. Set it, or use MODE_CARVE"))
            }
            id => Ok(id),
        };
        let dry = |id| match catalog.is_liquid(id) {
            true => {
                Err(ApiError::invalid("brush.type is a liquid, which only MODE_FILL can place"))
            }
            false => Ok(id),
        };
        Ok(match self.mode {
            Self::MODE_CARVE => SculptMode::Carve,
            Self::MODE_FILL => SculptMode::Fill(placed()?),
            Self::MODE_PAINT => SculptMode::Paint(dry(placed()?)?),
            Self::MODE_SMOOTH => SculptMode::Smooth,
            _ => {
                let up = cells_to_brush.matrix3.row(1);
                SculptMode::Flatten {
                    plane: up.extend(cells_to_brush.translation.y) / up.length(),
                    type_id: dry(type_id()?)?,
                }
            }
        })
    }
}
