//! The block table: a catalog baked into the answer to each question about a type.
//!
//! Code asks the question that it means, such as [`BlockTable::collides`], and never takes "is not
//! air" for the answer. A new kind of block then changes this table and not its readers.

use crate::{AIR, BEDROCK, Catalog, Form, Kind, Transparency, TypeId, TypeInfo};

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
    };
    const AIR: Self =
        Self { collides: false, stops_rays: false, supports: false, ..Self::PLAIN_GROUND };

    fn of(info: &TypeInfo) -> Self {
        let lod_class = match (info.form(), info.transparency) {
            (Form::Ground, _) => LodClass::Ground,
            (_, Transparency::Cutout) => LodClass::Foliage,
            _ => LodClass::Built,
        };
        Self {
            form: info.form(),
            transparency: info.transparency,
            lod_class,
            kind: info.kind,
            collides: info.collidable,
            stops_rays: true,
            supports: true,
            is_anchored: info.anchored,
            span: info.span,
            toughness: (info.name != BEDROCK).then_some(info.toughness),
        }
    }
}

/// Answers each question about a type in one lookup. In the default table every type is opaque ground.
pub struct BlockTable {
    /// Indexed by type id.
    blocks: Vec<Block>,
    bedrock: Option<TypeId>,
    has_see_through: bool,
    has_non_ground: bool,
}

impl Default for BlockTable {
    fn default() -> Self {
        Self::bake(vec![Block::AIR], None)
    }
}

impl BlockTable {
    /// Bakes the table of a catalog.
    pub fn of(catalog: &Catalog) -> Self {
        let blocks = [Block::AIR].into_iter().chain(catalog.types().iter().map(Block::of));
        Self::bake(blocks.collect(), catalog.find(BEDROCK))
    }

    fn bake(blocks: Vec<Block>, bedrock: Option<TypeId>) -> Self {
        let has_see_through = blocks.iter().any(|it| it.transparency != Transparency::Opaque);
        let has_non_ground = blocks.iter().any(|it| it.form != Form::Ground);
        Self { blocks, bedrock, has_see_through, has_non_ground }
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

    /// Returns a type's form to colliders. A type that does not collide is air to the ground, as glass is.
    #[inline(always)]
    pub fn collision_form(&self, type_id: TypeId) -> Form {
        let block = self.get(type_id);
        if block.collides || type_id == AIR { block.form } else { Form::ClearBlock }
    }

    /// Returns which surface of a mesh a type's faces go in.
    #[inline(always)]
    pub fn transparency(&self, type_id: TypeId) -> Transparency {
        self.get(type_id).transparency
    }

    /// Returns whether a cube of this type hides the face that a cube of type `behind` turns to it.
    #[inline(always)]
    pub fn hides_face(&self, type_id: TypeId, behind: TypeId) -> bool {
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

    /// Returns whether a type is built in whole cells, and not terrain.
    #[inline(always)]
    pub fn is_construction(&self, type_id: TypeId) -> bool {
        self.get(type_id).kind == Kind::Construction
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

    /// Returns whether any type is cutout or blended.
    pub fn has_see_through(&self) -> bool {
        self.has_see_through
    }

    /// Returns whether any type stays a cube in the smooth style.
    pub fn has_non_ground(&self) -> bool {
        self.has_non_ground
    }
}
