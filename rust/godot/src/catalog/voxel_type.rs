//! `VoxelType`: the resource that describes one type of cell.

use godot::classes::Texture2D;
use godot::prelude::*;
use quarry_voxel::{Kind, MAX_SPAN, MAX_TOUGHNESS, Transparency, TypeInfo};

use super::{Appearance, FaceTexture};
use crate::api_error::{self, ApiError, ApiResult};
use crate::property::Watched;

/// One type of cell, in a [VoxelCatalog].
///
/// A texture covers one face of one cell, and may have any size and format. A face with no texture
/// takes the sides', or else the top's or the bottom's.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct VoxelType {
    /// How recipes and [method VoxelWorld.find_type] refer to it.
    #[export]
    type_name: Watched<StringName>,
    /// The names that it had in earlier versions of the game. Saved worlds, regions and recipes that use
    /// one of them get this type.
    #[export]
    former_names: Watched<PackedStringArray>,
    /// Whether it is ground or built: one of the `KIND_` constants.
    #[export(enum = (Terrain, Construction))]
    kind: Watched<i64>,
    /// Multiplies the textures, their alpha included. With none, it is the colour.
    #[export_group(name = "Look")]
    #[export]
    #[init(val = Watched(Color::WHITE))]
    color: Watched<Color>,
    /// The texture of the top face.
    #[export]
    top_texture: Watched<Option<Gd<Texture2D>>>,
    /// The texture of the four side faces, upright.
    #[export]
    side_texture: Watched<Option<Gd<Texture2D>>>,
    /// The texture of the bottom face.
    #[export]
    bottom_texture: Watched<Option<Gd<Texture2D>>>,
    /// What alpha does: one of the `TRANSPARENCY_` constants.
    #[export(enum = (Opaque, Cutout, Blended))]
    transparency: Watched<i64>,
    /// The light that it shows even in the dark, multiplied by its textures. It lights nothing else.
    #[export(color_no_alpha)]
    #[init(val = Watched(Color::BLACK))]
    emission: Watched<Color>,
    /// Whether it stops bodies, walkers and [method VoxelWorld.move_box]. [method VoxelWorld.intersect_ray]
    /// hits it in any case.
    #[export_group(name = "Behavior")]
    #[export]
    #[init(val = Watched(true))]
    collidable: Watched<bool>,
    /// How many strikes of power 1 break a full cell, from 1 to 127.
    #[export(range = (1.0, 127.0))]
    #[init(val = Watched(TypeInfo::default().toughness.into()))]
    toughness: Watched<i64>,
    /// With [member VoxelWorld.collapse_enabled], how many cells construction can reach sideways or hang from its
    /// support, up to 250. Terrain has no such limit.
    #[export(range = (0.0, 250.0, suffix = "cells"))]
    #[init(val = Watched(TypeInfo::default().span.into()))]
    span: Watched<i64>,
    /// Whether it needs no support, and gives it as bedrock does.
    #[export]
    anchored: Watched<bool>,
}

#[godot_api]
impl VoxelType {
    /// Ground, which has a ramp of density at its surface. If it is opaque, it can be drawn smooth.
    #[constant]
    const KIND_TERRAIN: i64 = Kind::Terrain as i64;
    /// Something built, which is always whole cubes.
    #[constant]
    const KIND_CONSTRUCTION: i64 = Kind::Construction as i64;
    /// Alpha is ignored, and faces behind it are left out.
    #[constant]
    const TRANSPARENCY_OPAQUE: i64 = Transparency::Opaque as i64;
    /// The type has holes where alpha is under a half, as leaves do.
    #[constant]
    const TRANSPARENCY_CUTOUT: i64 = Transparency::Cutout as i64;
    /// The type is mixed with what is behind it, as glass is. It casts no shadow.
    #[constant]
    const TRANSPARENCY_BLENDED: i64 = Transparency::Blended as i64;
}

impl VoxelType {
    pub fn resource(info: &TypeInfo, appearance: &Appearance) -> Gd<Self> {
        let [top, side, bottom] =
            appearance.faces.each_ref().map(|face| face.as_ref().and_then(FaceTexture::texture));
        Gd::from_object(Self {
            type_name: Watched((&info.name).into()),
            former_names: Watched(info.former_names.iter().map(GString::from).collect()),
            kind: Watched(info.kind as i64),
            color: Watched(appearance.color),
            top_texture: Watched(top),
            side_texture: Watched(side),
            bottom_texture: Watched(bottom),
            transparency: Watched(info.transparency as i64),
            emission: Watched(appearance.emission),
            collidable: Watched(info.collidable),
            toughness: Watched(info.toughness.into()),
            span: Watched(info.span.into()),
            anchored: Watched(info.anchored),
        })
    }

    pub fn to_plain(&self) -> ApiResult<(TypeInfo, Appearance)> {
        use Transparency::{Blended, Cutout, Opaque};
        let name = self.type_name.0.to_string();
        let named = |error: ApiError| {
            ApiError::invalid(format_args!("in type \"{name}\", {}", error.message))
        };
        let kind = api_error::choice("kind", self.kind.0, [Kind::Terrain, Kind::Construction])
            .map_err(named)?;
        let transparency =
            api_error::choice("transparency", self.transparency.0, [Opaque, Cutout, Blended])
                .map_err(named)?;
        let toughness = api_error::within("toughness", self.toughness.0, 1..=MAX_TOUGHNESS.into())
            .map_err(named)? as u8;
        let span =
            api_error::within("span", self.span.0, 0..=MAX_SPAN.into()).map_err(named)? as u8;
        let former_names = self.former_names.0.as_slice().iter().map(GString::to_string).collect();
        let collidable = self.collidable.0;
        let anchored = self.anchored.0;
        let color = self.color.0;
        let emission = self.emission.0;
        for (property, Color { r, g, b, a }) in [("color", color), ("emission", emission)] {
            [r, g, b, a]
                .into_iter()
                .try_for_each(|part| api_error::length(property, part.into()).map(drop))
                .map_err(named)?;
        }
        let faces = [&self.top_texture, &self.side_texture, &self.bottom_texture];
        let faces = faces.map(|texture| texture.0.clone().map(FaceTexture::Texture));
        Ok((
            TypeInfo {
                name,
                former_names,
                kind,
                transparency,
                toughness,
                collidable,
                span,
                anchored,
            },
            Appearance { color, emission, faces },
        ))
    }
}
