//! The block table: a catalog baked into the answer to each question about a type.
//!
//! Code asks the question that it means, such as [`BlockTable::collides`], and never takes "is not
//! air" for the answer. A new kind of block then changes this table and not its readers.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use glam::IVec3;

use crate::block_models::ShapeModels;
use crate::{AIR, BEDROCK, BlockModel, BlockShape, Catalog, Connections, Form, Kind, Orientation};
use crate::{
    Flow, FlowInfo, Liquid, OpenSides, SIDES, Transparency, TypeId, TypeInfo, nearest_side,
};

/// A block as it stands in a cell. The default is air.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Placed {
    /// The block's type.
    pub type_id: TypeId,
    /// How the block is turned.
    pub orientation: Orientation,
}

/// How a type is simplified when it is drawn from a distance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LodClass {
    /// Opaque terrain, which is averaged.
    #[default]
    Ground,
    /// A cutout type, of which only the bulk matters.
    Foliage,
    /// Any other type, which keeps its outline.
    Built,
    /// A fence, which coarse octants keep and far terrain leaves out.
    Thin,
    /// A plant or another small shape, which is drawn only at full detail.
    Detail,
}

/// The baked properties of one type.
#[derive(Clone, Copy)]
struct Block {
    form: Form,
    transparency: Transparency,
    lod_class: LodClass,
    kind: Kind,
    collides: bool,
    stops_rays: bool,
    supports: bool,
    is_anchored: bool,
    span: u8,
    toughness: Option<u8>,
    is_replaceable: bool,
    is_climbable: bool,
    falls: bool,
    has_random_ticks: bool,
    holds_liquid: bool,
    /// The type's place among the table's shapes, unless it is drawn and collides as a cube.
    shape: Option<u16>,
}

impl Block {
    /// Stands in for an id that the catalog lacks.
    const PLAIN_GROUND: Self = Self {
        form: Form::Ground,
        transparency: Transparency::Opaque,
        lod_class: LodClass::Ground,
        kind: Kind::Terrain,
        collides: true,
        stops_rays: true,
        supports: true,
        is_anchored: false,
        span: 0,
        toughness: None,
        is_replaceable: false,
        is_climbable: false,
        falls: false,
        has_random_ticks: false,
        holds_liquid: false,
        shape: None,
    };
    const AIR: Self = Self {
        collides: false,
        stops_rays: false,
        supports: false,
        is_replaceable: true,
        holds_liquid: true,
        ..Self::PLAIN_GROUND
    };

    fn of(info: &TypeInfo, shape: Option<u16>) -> Self {
        let lod_class = match (info.form(), info.transparency) {
            (Form::Ground, _) => LodClass::Ground,
            _ if info.shape.is_detail() => LodClass::Detail,
            _ if info.shape == BlockShape::Fence => LodClass::Thin,
            (Form::ClearBlock, Transparency::Cutout) => LodClass::Foliage,
            _ => LodClass::Built,
        };
        let has_collider = info.shape != BlockShape::Cross || !info.collision_boxes.is_empty();
        Self {
            form: info.form(),
            transparency: info.transparency,
            lod_class,
            kind: info.kind,
            collides: info.collidable && has_collider,
            stops_rays: true,
            supports: true,
            is_anchored: info.anchored,
            span: info.span,
            toughness: (info.name != BEDROCK).then_some(info.toughness),
            is_replaceable: info.replaceable,
            is_climbable: info.climbable,
            falls: info.falls,
            has_random_ticks: info.random_ticks,
            holds_liquid: info.holds_liquid(),
            shape,
        }
    }
}

/// Answers each question about a type in one lookup. In the default table every type is opaque ground.
pub struct BlockTable {
    id: u64,
    /// Indexed by type id.
    blocks: Vec<Block>,
    shapes: Vec<ShapeModels>,
    /// The liquid types, in order of their ids.
    flows: Vec<(TypeId, Flow)>,
    bedrock: Option<TypeId>,
    has_see_through: bool,
    has_non_ground: bool,
    has_special_colliders: bool,
    has_replaceable_blocks: bool,
    has_falling_types: bool,
    has_ticking_types: bool,
}

impl Default for BlockTable {
    fn default() -> Self {
        Self::bake(&[], None)
    }
}

impl BlockTable {
    /// Bakes the table of a catalog.
    pub fn of(catalog: &Catalog) -> Self {
        let reaction = |(other, product): &(String, String)| {
            let other = catalog.find(other).filter(|&id| catalog.is_liquid(id))?;
            Some((other, catalog.find(product).filter(|&id| id != AIR && !catalog.is_liquid(id))?))
        };
        let flow =
            |own, FlowInfo { range, period, density, forms_sources, reactions }: &FlowInfo| Flow {
                min_level: Liquid::SOURCE - range,
                period: *period,
                forms_sources: *forms_sources,
                density: *density as f64 / 1000.0,
                reactions: reactions
                    .iter()
                    .filter_map(reaction)
                    .filter(|&(other, _)| other != own)
                    .collect(),
            };
        let liquids =
            (1..=TypeId::MAX).zip(catalog.types()).filter(|(_, info)| info.kind == Kind::Liquid);
        let flows = liquids.map(|(id, info)| (id, flow(id, &info.flow))).collect();
        Self { flows, ..Self::bake(catalog.types(), catalog.find(BEDROCK)) }
    }

    fn bake(types: &[TypeInfo], bedrock: Option<TypeId>) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        let (shapes, places) = ShapeModels::of(types);
        let blocks = types.iter().zip(places).map(|(info, shape)| Block::of(info, shape));
        let blocks = Vec::from_iter([Block::AIR].into_iter().chain(blocks));
        let any = |has: fn(&Block) -> bool| blocks.iter().any(has);
        Self {
            id: NEXT_ID.fetch_add(1, Relaxed),
            has_see_through: any(|it| {
                it.transparency != Transparency::Opaque || it.form == Form::Shape
            }),
            has_non_ground: any(|it| it.form != Form::Ground),
            has_special_colliders: any(|it| it.shape.is_some() || it.is_climbable),
            has_replaceable_blocks: blocks[1..].iter().any(|it| it.is_replaceable),
            has_falling_types: any(|it| it.falls),
            has_ticking_types: any(|it| it.has_random_ticks),
            blocks,
            shapes,
            flows: Vec::new(),
            bedrock,
        }
    }

    /// Returns a number that no other table has, and that is not zero. It tells a cache whose answers it holds.
    pub fn id(&self) -> u64 {
        self.id
    }

    /// Returns the id of every type, from air on.
    pub fn type_ids(&self) -> impl Iterator<Item = TypeId> {
        (0..=TypeId::MAX).take(self.blocks.len())
    }

    #[inline(always)]
    fn get(&self, type_id: TypeId) -> &Block {
        self.blocks.get(usize::from(type_id)).unwrap_or(&Block::PLAIN_GROUND)
    }

    /// Returns what a type is in the smooth style. Air is part of the ground's density field.
    #[inline(always)]
    pub fn form(&self, type_id: TypeId) -> Form {
        self.get(type_id).form
    }

    /// Returns a type's form to colliders. A cube that does not collide whole is air to the ground, as glass is.
    #[inline(always)]
    pub fn collision_form(&self, type_id: TypeId) -> Form {
        let block = self.get(type_id);
        match block.form {
            Form::Ground if block.collides || type_id == AIR => Form::Ground,
            Form::Block if block.collides && block.shape.is_none() => Form::Block,
            Form::Shape => Form::Shape,
            _ => Form::ClearBlock,
        }
    }

    /// Returns which surface of a mesh a type's faces go in.
    #[inline(always)]
    pub fn transparency(&self, type_id: TypeId) -> Transparency {
        self.get(type_id).transparency
    }

    /// Returns whether a type is drawn as anything but a cube.
    #[inline(always)]
    pub fn is_shaped(&self, type_id: TypeId) -> bool {
        self.form(type_id) == Form::Shape
    }

    /// Returns whether a type has a [model](Self::model): it is shaped, or has collision boxes.
    #[inline(always)]
    pub fn has_model(&self, type_id: TypeId) -> bool {
        self.get(type_id).shape.is_some()
    }

    /// Returns whether a type's model depends on the blocks beside it.
    pub fn is_connecting(&self, type_id: TypeId) -> bool {
        self.models(type_id).is_some_and(|models| models.shape.connects())
    }

    /// Returns a block's geometry, unless it is drawn and collides as a cube. `neighbor` gives the block
    /// that is one step away in a direction, or air for smooth ground.
    #[inline]
    pub fn model(
        &self,
        block: Placed,
        mut neighbor: impl FnMut(IVec3) -> Placed,
    ) -> Option<&Arc<BlockModel>> {
        let mut connections = Connections::default();
        if self.is_connecting(block.type_id) {
            for (bit, direction) in Connections::DIRECTIONS.into_iter().enumerate() {
                let direction = block.orientation.rotation().apply(direction);
                connections.0 |=
                    u8::from(self.connects(block, direction, neighbor(direction))) << bit;
            }
        }
        self.connected_model(block, connections)
    }

    /// Returns a block's geometry, given its connections. A type that does not connect must be given none.
    #[inline]
    pub fn connected_model(
        &self,
        block: Placed,
        connections: Connections,
    ) -> Option<&Arc<BlockModel>> {
        Some(self.models(block.type_id)?.get(block.orientation, connections))
    }

    #[inline(always)]
    fn models(&self, type_id: TypeId) -> Option<&ShapeModels> {
        Some(&self.shapes[usize::from(self.get(type_id).shape?)])
    }

    /// Returns whether a fence or a pane reaches out to the block in a direction. It does to its own shape
    /// standing the same way, and to any whole face that collides.
    pub fn connects(&self, own: Placed, direction: IVec3, other: Placed) -> bool {
        let up = |block: Placed| block.orientation.rotation().apply(IVec3::Y).abs();
        match self.models(other.type_id) {
            Some(models) if models.shape.connects() => {
                self.models(own.type_id).is_some_and(|it| it.shape == models.shape)
                    && up(own) == up(other)
            }
            Some(models) if self.collides(other.type_id) => {
                let model = models.get(other.orientation, Connections::default());
                model.drawn.outline(nearest_side(-direction.as_vec3())).is_full()
            }
            _ => self.collides(other.type_id),
        }
    }

    /// Returns whether a cell of this type hides the whole face that a cell of type `behind` turns to it.
    #[inline(always)]
    pub fn hides_face(&self, type_id: TypeId, behind: TypeId) -> bool {
        self.occludes(type_id, behind) && !self.is_shaped(type_id)
    }

    /// Returns whether a face of this type hides what it covers of a face of type `behind`.
    #[inline(always)]
    pub fn occludes(&self, type_id: TypeId, behind: TypeId) -> bool {
        type_id != AIR && (type_id == behind || self.transparency(type_id) == Transparency::Opaque)
    }

    /// Returns how a type is simplified from a distance.
    #[inline(always)]
    pub fn lod_class(&self, type_id: TypeId) -> LodClass {
        self.get(type_id).lod_class
    }

    /// Returns whether a type stops bodies and walkers.
    #[inline(always)]
    pub fn collides(&self, type_id: TypeId) -> bool {
        self.get(type_id).collides
    }

    /// Returns whether a type stops rays, and so counts as the surface.
    #[inline(always)]
    pub fn stops_rays(&self, type_id: TypeId) -> bool {
        self.get(type_id).stops_rays
    }

    /// Returns whether a type takes part in structural support: it holds others up, and can fall.
    #[inline(always)]
    pub fn supports(&self, type_id: TypeId) -> bool {
        self.get(type_id).supports
    }

    /// Returns whether a type is a shape with nothing to collide with, which holds up only others like it.
    #[inline(always)]
    pub fn is_flimsy(&self, type_id: TypeId) -> bool {
        self.is_shaped(type_id) && !self.collides(type_id)
    }

    /// Returns whether a block can be placed in a cell of this type, as it can in air.
    #[inline(always)]
    pub fn is_replaceable(&self, type_id: TypeId) -> bool {
        self.get(type_id).is_replaceable
    }

    /// Returns whether a walker can climb a type.
    #[inline(always)]
    pub fn is_climbable(&self, type_id: TypeId) -> bool {
        self.get(type_id).is_climbable
    }

    /// Returns whether a type drops into a free cell below it.
    #[inline(always)]
    pub fn falls(&self, type_id: TypeId) -> bool {
        self.get(type_id).falls
    }

    /// Returns whether a falling block enters a cell of this type. It never replaces another that falls.
    #[inline(always)]
    pub fn yields_to_falling(&self, type_id: TypeId) -> bool {
        self.is_replaceable(type_id) && !self.falls(type_id)
    }

    /// Returns whether a type's cells get random ticks.
    #[inline(always)]
    pub fn has_random_ticks(&self, type_id: TypeId) -> bool {
        self.get(type_id).has_random_ticks
    }

    /// Returns whether a type is built in whole cells, and not terrain.
    #[inline(always)]
    pub fn is_construction(&self, type_id: TypeId) -> bool {
        self.get(type_id).kind == Kind::Construction
    }

    /// Returns whether a type is a liquid.
    #[inline(always)]
    pub fn is_liquid(&self, type_id: TypeId) -> bool {
        self.get(type_id).kind == Kind::Liquid
    }

    /// Returns how a type flows, if it is a liquid.
    #[inline]
    pub fn flow(&self, type_id: TypeId) -> Option<&Flow> {
        Some(&self.flows[self.flows.binary_search_by_key(&type_id, |it| it.0).ok()?].1)
    }

    /// Returns how each liquid type flows.
    pub fn flows(&self) -> impl Iterator<Item = &Flow> {
        self.flows.iter().map(|(_, flow)| flow)
    }

    /// Returns whether any type is a liquid.
    pub fn has_liquids(&self) -> bool {
        !self.flows.is_empty()
    }

    /// Returns whether a cell of a type can hold liquid, as air can.
    #[inline(always)]
    pub fn holds_liquid(&self, type_id: TypeId) -> bool {
        self.get(type_id).holds_liquid
    }

    /// Returns the sides by which liquid can enter and leave a block's cell. A shape closes those that it covers whole.
    #[inline]
    pub fn open_sides(&self, block: Placed) -> OpenSides {
        if !self.holds_liquid(block.type_id) {
            return OpenSides::NONE;
        }
        let Some(model) = self.connected_model(block, Connections::default()) else {
            return OpenSides::ALL;
        };
        let is_open = |side: usize| u8::from(!model.drawn.outline(side).is_full());
        OpenSides((0..SIDES.len()).fold(0, |bits, side| bits | is_open(side) << side))
    }

    /// Returns whether a type needs no support.
    #[inline(always)]
    pub fn is_anchored(&self, type_id: TypeId) -> bool {
        self.get(type_id).is_anchored
    }

    /// Returns how many cells a construction type can reach sideways or hang from its support.
    #[inline(always)]
    pub fn span(&self, type_id: TypeId) -> u8 {
        self.get(type_id).span
    }

    /// Returns how many strikes of power 1 break a full cell. No number does for air and bedrock.
    pub fn toughness(&self, type_id: TypeId) -> Option<u8> {
        self.get(type_id).toughness
    }

    /// Returns the id of bedrock, if the catalog has it.
    pub fn bedrock(&self) -> Option<TypeId> {
        self.bedrock
    }

    /// Returns whether any type is cutout, blended or shaped.
    pub fn has_see_through(&self) -> bool {
        self.has_see_through
    }

    /// Returns whether any type stays a cube in the smooth style.
    pub fn has_non_ground(&self) -> bool {
        self.has_non_ground
    }

    /// Returns whether any type has a model or is climbable, so that collision needs each cell's type.
    pub fn has_special_colliders(&self) -> bool {
        self.has_special_colliders
    }

    /// Returns whether any type is shaped, or has collision boxes.
    pub fn has_shapes(&self) -> bool {
        !self.shapes.is_empty()
    }

    /// Returns whether any type but air is replaceable.
    pub fn has_replaceable_blocks(&self) -> bool {
        self.has_replaceable_blocks
    }

    /// Returns whether any type falls.
    pub fn has_falling_types(&self) -> bool {
        self.has_falling_types
    }

    /// Returns whether any type gets random ticks.
    pub fn has_ticking_types(&self) -> bool {
        self.has_ticking_types
    }
}
