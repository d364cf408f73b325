//! `VoxelType`: the resource that describes one type of cell.

use std::sync::Arc;

use godot::classes::{Mesh, Texture2D};
use godot::prelude::*;
use quarry_light::{MAX_LEVEL, Optics};
use quarry_voxel::{BlockShape, CellBox, ShapeError, shape_boxes};
use quarry_voxel::{
    FLOW_TICKS_PER_SECOND, FlowInfo, Kind, MAX_FLOW_RANGE, MAX_SPAN, MAX_TOUGHNESS, Transparency,
    TypeInfo,
};

use quarry_world::CURRENT_SPEED;

use super::appearance::{Maps, TextureFilter, TextureLayout};
use super::block_mesh::BlockMeshCache;
use super::{Appearance, FaceTexture};
use crate::api_error::{self, ApiError, ApiResult};
use crate::convert::ToPlain;
use crate::property::{List, NameMap, Watched};

/// One type of cell, in a [VoxelCatalog].
///
/// A texture covers [member texture_size] cells, and may have any size and format. A face with no texture
/// takes the sides', or else any other's. A shape shows the part of each texture that it covers, and
/// a block's textures turn with it.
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
    /// Whether it is ground, built or a liquid: one of the `KIND_` constants. A liquid has no [member shape], and any other type that is no cube is always built.
    #[export(enum = (Terrain, Construction, Liquid))]
    kind: Watched<i64>,
    /// What a block looks like before it is turned: one of the `SHAPE_` constants.
    #[export_group(name = "Shape")]
    #[export(enum = (Cube, Slab, Stairs, Ramp, Cross, Panel, Fence, Pane, Boxes, Mesh))]
    shape: Watched<i64>,
    /// With [constant SHAPE_BOXES], up to 32 [AABB]s within the cell, which runs from 0 to 1.
    #[export]
    #[var(set)]
    boxes: List<Aabb>,
    /// With [constant SHAPE_MESH], a mesh of up to 4,096 triangles within the cell, which runs from 0 to 1. Along
    /// an axis on which it reaches below 0, the cell runs from -0.5 to 0.5.
    ///
    /// Each surface keeps its UVs, and its [BaseMaterial3D]'s albedo, emission, vertex colours and two-sidedness.
    /// One with no albedo texture takes [member side_texture].
    #[export]
    mesh: Watched<Option<Gd<Mesh>>>,
    /// Up to 32 [AABB]s within the cell, which collide in place of the shape. With none, the shape collides as it
    /// is drawn, or as a few fitted boxes if it has more than 64 triangles.
    #[export]
    #[var(set)]
    collision_boxes: List<Aabb>,
    /// Multiplies the textures, their alpha included. With none, it is the colour. A blended type tints block light by it.
    #[export_group(name = "Look")]
    #[export]
    #[init(val = Watched(Color::WHITE))]
    color: Watched<Color>,
    /// Whether its colour is multiplied by the [member VoxelBiome.tint] where it is. An opaque type takes none of that
    /// where its texture's alpha is a half or less, such as on the earth under a block's turf.
    #[export]
    biome_tint: Watched<bool>,
    /// The texture of the top face.
    #[export]
    top_texture: Watched<Option<Gd<Texture2D>>>,
    /// The texture of the four side faces, upright.
    #[export]
    side_texture: Watched<Option<Gd<Texture2D>>>,
    /// The texture of the bottom face.
    #[export]
    bottom_texture: Watched<Option<Gd<Texture2D>>>,
    /// The texture of the face that looks towards -z, such as a furnace's mouth.
    #[export]
    front_texture: Watched<Option<Gd<Texture2D>>>,
    /// A normal map for all its faces, with y up as Godot expects.
    #[export]
    normal_texture: Watched<Option<Gd<Texture2D>>>,
    /// Ambient occlusion in red, roughness in green and metalness in blue. With none, it is matte.
    #[export]
    orm_texture: Watched<Option<Gd<Texture2D>>>,
    /// A height map, white where it is high. Where types of smooth ground meet, the higher shows, as stones do in sand.
    #[export]
    height_texture: Watched<Option<Gd<Texture2D>>>,
    /// How many cells one repeat of its textures covers. A mesh keeps its own UVs.
    #[export(range = (0.01, 1024.0, 0.01, exp, suffix = "cells"))]
    #[init(val = Watched(1.0))]
    texture_size: Watched<f64>,
    /// Whether its texels are sharp squares or blend: one of the `FILTER_` constants.
    #[export(enum = (Auto, Nearest, Linear))]
    texture_filter: Watched<i64>,
    /// The number of frames, up to 256, in each of its textures that is taller than it is wide. They play from top to
    /// bottom. Its other textures stay still.
    #[export(range = (1.0, 256.0))]
    #[init(val = Watched(1))]
    texture_frames: Watched<i64>,
    /// How long each frame is shown.
    #[export(range = (0.001, 60.0, 0.001, exp, suffix = "s"))]
    #[init(val = Watched(0.2))]
    frame_time: Watched<f64>,
    /// What alpha does: one of the `TRANSPARENCY_` constants.
    #[export(enum = (Opaque, Cutout, Blended))]
    transparency: Watched<i64>,
    /// The light that it shows even in the dark, multiplied by its textures. Only [member light_range] lights anything else.
    #[export(color_no_alpha)]
    #[init(val = Watched(Color::BLACK))]
    emission: Watched<Color>,
    /// The block light in its cells, from 0 to 15, which is one less in each cell outwards. It shows with
    /// [member VoxelWorld.light_enabled].
    #[export(range = (0.0, 15.0, suffix = "cells"))]
    light_range: Watched<i64>,
    /// The colour of that light. Its strongest part reaches as far as [member light_range], and the others in proportion.
    #[export(color_no_alpha)]
    #[init(val = Watched(Color::WHITE))]
    light_color: Watched<Color>,
    /// Whether it stops bodies, walkers and [method VoxelWorld.move_box]. [method VoxelWorld.intersect_ray]
    /// hits it in any case, unless it is told not to.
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
    /// Whether it gives way, as tall grass does. A falling block takes its place, and a ray that hits it has its
    /// own cell as the `adjacent_cell` to build in.
    #[export]
    replaceable: Watched<bool>,
    /// Whether it carries a [VoxelWalker] that is in its cell or against it, as a ladder does.
    #[export]
    climbable: Watched<bool>,
    /// Whether it drops, as sand does, once an edit leaves it over air or over a [member replaceable] block. See
    /// [member VoxelWorld.simulation_distance].
    #[export]
    falls: Watched<bool>,
    /// Whether its cells are passed to [signal VoxelWorld.cells_ticked] at random times, as a crop's are.
    #[export]
    random_ticks: Watched<bool>,
    /// How many cells a liquid spreads from a source on level ground, from 0 to 7.
    #[export_group(name = "Liquid")]
    #[export(range = (0.0, 7.0, suffix = "cells"))]
    #[init(val = Watched(MAX_FLOW_RANGE.into()))]
    flow_range: Watched<i64>,
    /// The time in which a liquid flows one cell, up to a minute. It is rounded to sixtieths of a second.
    #[export(range = (0.01, 60.0, 0.01, exp, suffix = "s"))]
    #[init(val = Watched(0.25))]
    flow_interval: Watched<f64>,
    /// The mass of a cubic metre of a liquid. A rigid body floats in it if it is lighter for its volume.
    #[export(range = (0.0, 100_000.0, suffix = "kg/m³"))]
    #[init(val = Watched(1000.0))]
    liquid_density: Watched<f64>,
    /// Whether a liquid's sources fill the gaps between them, and basins beside them, with new sources. Turn it off for
    /// one that players should not be able to multiply.
    #[export]
    #[init(val = Watched(true))]
    forms_sources: Watched<bool>,
    /// By the name of another liquid, the name of the solid type that this one becomes where it touches that one.
    /// Lava might have `{"water": "stone"}`. A reaction that names no such types gets a warning, and is ignored.
    #[export]
    reactions: NameMap,

    mesh_cache: BlockMeshCache,
}

#[godot_api]
impl VoxelType {
    /// Ground, which has a ramp of density at its surface. If it is opaque, it can be drawn smooth.
    #[constant]
    const KIND_TERRAIN: i64 = Kind::Terrain as i64;
    /// Something built, which is always whole cubes or shapes.
    #[constant]
    const KIND_CONSTRUCTION: i64 = Kind::Construction as i64;
    /// Something that flows, and shares a cell with air or a shape. It is see-through if its [member color]'s alpha is under 1.
    #[constant]
    const KIND_LIQUID: i64 = Kind::Liquid as i64;
    /// Alpha is ignored, and faces behind it are left out.
    #[constant]
    const TRANSPARENCY_OPAQUE: i64 = Transparency::Opaque as i64;
    /// The type has holes where alpha is under a half, as leaves do.
    #[constant]
    const TRANSPARENCY_CUTOUT: i64 = Transparency::Cutout as i64;
    /// The type is mixed with what is behind it, as glass is. It casts no shadow.
    #[constant]
    const TRANSPARENCY_BLENDED: i64 = Transparency::Blended as i64;
    /// Textures of up to 128 pixels are sharp, except on smooth ground. Larger ones blend.
    #[constant]
    const FILTER_AUTO: i64 = TextureFilter::Auto as i64;
    /// Texels are sharp squares, as pixel art needs.
    #[constant]
    const FILTER_NEAREST: i64 = TextureFilter::Nearest as i64;
    /// Texels blend into each other.
    #[constant]
    const FILTER_LINEAR: i64 = TextureFilter::Linear as i64;
    /// The whole cell.
    #[constant]
    const SHAPE_CUBE: i64 = 0;
    /// The lower half of the cell.
    #[constant]
    const SHAPE_SLAB: i64 = 1;
    /// Two steps that rise towards -z.
    #[constant]
    const SHAPE_STAIRS: i64 = 2;
    /// A slope that rises towards -z.
    #[constant]
    const SHAPE_RAMP: i64 = 3;
    /// Two crossed planes, for a plant. It is cutout unless it is blended, and collides only as its [member collision_boxes].
    #[constant]
    const SHAPE_CROSS: i64 = 4;
    /// A board an eighth of a cell thick against the -z side, for a door or a ladder.
    #[constant]
    const SHAPE_PANEL: i64 = 5;
    /// A post, with rails to each fence and each whole face beside it.
    #[constant]
    const SHAPE_FENCE: i64 = 6;
    /// A thin wall from the middle of the cell to each pane and each whole face beside it.
    #[constant]
    const SHAPE_PANE: i64 = 7;
    /// The union of [member boxes].
    #[constant]
    const SHAPE_BOXES: i64 = 8;
    /// The triangles of [member mesh].
    #[constant]
    const SHAPE_MESH: i64 = 9;

    #[func]
    fn set_boxes(&mut self, boxes: AnyArray) {
        self.boxes.set("VoxelType.boxes", boxes);
    }

    #[func]
    fn set_collision_boxes(&mut self, boxes: AnyArray) {
        self.collision_boxes.set("VoxelType.collision_boxes", boxes);
    }
}

impl VoxelType {
    pub fn resource(info: &TypeInfo, appearance: &Appearance) -> Gd<Self> {
        let [top, side, bottom, _] =
            appearance.faces.each_ref().map(|face| face.as_ref().and_then(FaceTexture::texture));
        let mut resource = Self::new_gd();
        let mut this = resource.bind_mut();
        this.type_name.0 = (&info.name).into();
        this.kind.0 = info.kind as i64;
        this.color.0 = appearance.color;
        this.top_texture.0 = top;
        this.side_texture.0 = side;
        this.bottom_texture.0 = bottom;
        this.transparency.0 = info.transparency as i64;
        this.toughness.0 = info.toughness.into();
        this.span.0 = info.span.into();
        this.anchored.0 = info.anchored;
        drop(this);
        resource
    }

    /// Returns a type with the shape of a mesh that lies in the unit cell.
    pub(super) fn of_mesh(
        name: &str,
        mesh: Gd<Mesh>,
        transparency: Transparency,
        collidable: bool,
        collision_boxes: Array<Aabb>,
    ) -> Gd<Self> {
        let mut resource = Self::new_gd();
        let mut this = resource.bind_mut();
        this.type_name.0 = name.into();
        this.kind.0 = Self::KIND_CONSTRUCTION;
        this.shape.0 = Self::SHAPE_MESH;
        this.mesh.0 = Some(mesh);
        this.transparency.0 = transparency as i64;
        this.collidable.0 = collidable;
        this.collision_boxes = collision_boxes.into();
        drop(this);
        resource
    }

    pub(super) fn name(&self) -> String {
        self.type_name.0.to_string()
    }

    pub(super) fn is_mesh(&self) -> bool {
        self.shape.0 == Self::SHAPE_MESH
    }

    /// Returns the lists of boxes and the reactions that a script may hold.
    pub(super) fn shared_containers(&self) -> Vec<Variant> {
        let boxes = [&self.boxes, &self.collision_boxes].into_iter().filter_map(List::shared);
        let reactions =
            (self.kind.0 == Self::KIND_LIQUID).then(|| self.reactions.shared().to_variant());
        boxes.map(|it| it.to_variant()).chain(reactions).collect()
    }

    pub fn to_plain(&self) -> ApiResult<(TypeInfo, Appearance)> {
        self.read().map_err(|error| {
            ApiError::invalid(format_args!("in type \"{}\", {}", self.name(), error.message))
        })
    }

    fn read(&self) -> ApiResult<(TypeInfo, Appearance)> {
        use Transparency::{Blended, Cutout, Opaque};
        let kind = api_error::choice(
            "kind",
            self.kind.0,
            [Kind::Terrain, Kind::Construction, Kind::Liquid],
        )?;
        let is_liquid = kind == Kind::Liquid;
        let transparency =
            api_error::choice("transparency", self.transparency.0, [Opaque, Cutout, Blended])?;
        let is_opaque_cross =
            self.shape.0 == Self::SHAPE_CROSS && transparency == Opaque && !is_liquid;
        let transparency = match is_liquid && self.color.0.a < 1.0 {
            true => Blended,
            false if is_opaque_cross => Cutout,
            false => transparency,
        };
        let mut appearance = self.appearance(transparency)?;
        let shape = if is_liquid { BlockShape::Cube } else { self.block_shape(&mut appearance)? };
        let toughness = api_error::within("toughness", self.toughness.0, 1..=MAX_TOUGHNESS.into())?;
        let info = TypeInfo {
            name: self.name(),
            former_names: self.former_names.0.as_slice().iter().map(GString::to_string).collect(),
            kind: if shape == BlockShape::Cube { kind } else { Kind::Construction },
            transparency,
            toughness: toughness as u8,
            collidable: self.collidable.0 && !is_liquid,
            span: api_error::within("span", self.span.0, 0..=MAX_SPAN.into())? as u8,
            anchored: self.anchored.0,
            shape,
            collision_boxes: boxes_in_steps("collision_boxes", &self.collision_boxes)?,
            replaceable: self.replaceable.0,
            climbable: self.climbable.0,
            falls: self.falls.0,
            random_ticks: self.random_ticks.0,
            flow: Some(self.flow()?).filter(|_| is_liquid).unwrap_or_default(),
        };
        Ok((info, appearance))
    }

    fn flow(&self) -> ApiResult<FlowInfo> {
        let interval = api_error::within("flow_interval", self.flow_interval.0, 0.0..=60.0)?;
        Ok(FlowInfo {
            range: api_error::within("flow_range", self.flow_range.0, 0..=MAX_FLOW_RANGE.into())?
                as u8,
            period: (interval * f64::from(FLOW_TICKS_PER_SECOND)).round().max(1.0) as u32,
            density: (api_error::within("liquid_density", self.liquid_density.0, 0.0..=100_000.0)?
                * 1000.0) as u64,
            forms_sources: self.forms_sources.0,
            reactions: self.reactions.pairs("reactions")?,
        })
    }

    fn appearance(&self, transparency: Transparency) -> ApiResult<Appearance> {
        let color = self.color.0;
        let emission = self.emission.0;
        let light_color = self.light_color.0;
        for (property, Color { r, g, b, a }) in
            [("color", color), ("emission", emission), ("light_color", light_color)]
        {
            for part in [r, g, b, a] {
                api_error::length(property, part.into())?;
            }
        }
        let faces =
            [&self.top_texture, &self.side_texture, &self.bottom_texture, &self.front_texture];
        let faces = faces.map(|texture| texture.0.clone().map(FaceTexture::Texture));
        let range = api_error::within("light_range", self.light_range.0, 0..=MAX_LEVEL.into())?;
        let levels = |Color { r, g, b, .. }, strongest| Optics::levels([r, g, b], strongest);
        let optics =
            Optics { emission: levels(light_color, range as u8), filter: levels(color, MAX_LEVEL) };
        let current_speed = (CURRENT_SPEED / self.flow_interval.0.max(0.01)) as f32;
        Ok(Appearance {
            color,
            emission,
            transparency,
            biome_tint: self.biome_tint.0,
            optics,
            current_speed,
            faces,
            maps: Maps {
                normal: self.normal_texture.0.clone(),
                orm: self.orm_texture.0.clone(),
                height: self.height_texture.0.clone(),
            },
            layout: self.texture_layout()?,
            materials: Vec::new(),
        })
    }

    fn texture_layout(&self) -> ApiResult<TextureLayout> {
        use TextureFilter::{Auto, Linear, Nearest};
        Ok(TextureLayout {
            size: api_error::within("texture_size", self.texture_size.0, 0.01..=1024.0)? as f32,
            frames: api_error::within("texture_frames", self.texture_frames.0, 1..=256)? as u16,
            frame_time: api_error::within("frame_time", self.frame_time.0, 0.001..=60.0)? as f32,
            filter: api_error::choice(
                "texture_filter",
                self.texture_filter.0,
                [Auto, Nearest, Linear],
            )?,
        })
    }

    /// Returns the type's shape, and adds the materials of a mesh to its appearance.
    fn block_shape(&self, appearance: &mut Appearance) -> ApiResult<BlockShape> {
        Ok(match api_error::within("shape", self.shape.0, Self::SHAPE_CUBE..=Self::SHAPE_MESH)? {
            Self::SHAPE_CUBE => BlockShape::Cube,
            Self::SHAPE_SLAB => BlockShape::Slab,
            Self::SHAPE_STAIRS => BlockShape::Stairs,
            Self::SHAPE_RAMP => BlockShape::Ramp,
            Self::SHAPE_CROSS => BlockShape::Cross,
            Self::SHAPE_PANEL => BlockShape::Panel,
            Self::SHAPE_FENCE => BlockShape::Fence,
            Self::SHAPE_PANE => BlockShape::Pane,
            Self::SHAPE_BOXES => match boxes_in_steps("boxes", &self.boxes)? {
                boxes if boxes.is_empty() => {
                    return Err(ApiError::invalid("shape is SHAPE_BOXES, and boxes is empty"));
                }
                boxes => BlockShape::Boxes(boxes),
            },
            _ => {
                let missing = || ApiError::invalid("shape is SHAPE_MESH, and mesh is null");
                let resource = self.mesh.0.as_ref().ok_or_else(missing)?;
                let mesh =
                    self.mesh_cache.get(resource).map_err(|error| bad_shape("mesh", error))?;
                let materials = mesh.materials(resource, appearance);
                // Far terrain shows the whole block as its first material.
                *appearance = Appearance { materials: materials.clone(), ..materials[0].clone() };
                BlockShape::Mesh(mesh.shape)
            }
        })
    }
}

fn boxes_in_steps(property: &str, boxes: &List<Aabb>) -> ApiResult<Arc<[CellBox]>> {
    let boxes = Vec::from_iter(boxes.iter().map(|it| [it.position.to_plain(), it.size.to_plain()]));
    shape_boxes(&boxes).map_err(|error| bad_shape(property, error))
}

fn bad_shape(property: &str, error: ShapeError) -> ApiError {
    ApiError::invalid(format_args!("{property} {error}"))
}
