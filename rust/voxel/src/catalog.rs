//! The types that cells can have: every property but their appearance.

use std::collections::HashMap;
use std::sync::Arc;

use crate::{AIR, BlockShape, CellBox, FlowInfo, MAX_TOUGHNESS, Swatch, TypeId};

/// The properties of one type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TypeInfo {
    /// The name by which recipes and scripts refer to the type.
    pub name: String,
    /// Names that the type had in earlier versions of a game, which saves and regions may still use.
    pub former_names: Vec<String>,
    /// Whether the type is terrain or construction.
    pub kind: Kind,
    /// Whether faces behind the type can be seen.
    pub transparency: Transparency,
    /// How many strikes of power 1 break a full cell, from 1 to [`MAX_TOUGHNESS`].
    pub toughness: u8,
    /// Whether the type stops bodies.
    pub collidable: bool,
    /// How many cells a construction type can reach sideways or hang from its support, up to [`crate::MAX_SPAN`].
    pub span: u8,
    /// Whether the type needs no support.
    pub anchored: bool,
    /// What the type's blocks look like.
    pub shape: BlockShape,
    /// Boxes that collide in place of the shape, in steps. With none, the shape does.
    pub collision_boxes: Arc<[CellBox]>,
    /// Whether a block gives way to one that is placed or falls into its cell.
    pub replaceable: bool,
    /// Whether a walker can climb the type.
    pub climbable: bool,
    /// Whether a block drops when the cell below it is free.
    pub falls: bool,
    /// Whether the game is told of each block at random times.
    pub random_ticks: bool,
    /// How the type flows, if it is a liquid.
    pub flow: FlowInfo,
}

impl Default for TypeInfo {
    fn default() -> Self {
        let (name, former_names, kind, transparency) = Default::default();
        Self {
            name,
            former_names,
            kind,
            transparency,
            toughness: 4,
            collidable: true,
            span: 8,
            anchored: false,
            shape: BlockShape::Cube,
            collision_boxes: Arc::default(),
            replaceable: false,
            climbable: false,
            falls: false,
            random_ticks: false,
            flow: FlowInfo::default(),
        }
    }
}

impl TypeInfo {
    /// Returns the type's name, and then its former ones.
    pub fn names(&self) -> impl Iterator<Item = &String> {
        [&self.name].into_iter().chain(&self.former_names)
    }

    /// Returns whether the type is drawn as anything but a cube.
    pub fn is_shaped(&self) -> bool {
        self.shape != BlockShape::Cube
    }

    /// Returns whether liquid can share a cell with the type. It can with any shape but a pane.
    pub fn holds_liquid(&self) -> bool {
        self.is_shaped() && self.shape != BlockShape::Pane
    }

    /// Returns what the type is in the smooth style.
    pub fn form(&self) -> Form {
        match (self.transparency, self.kind) {
            _ if self.is_shaped() => Form::Shape,
            (Transparency::Opaque, Kind::Terrain) => Form::Ground,
            (Transparency::Opaque, Kind::Construction) => Form::Block,
            _ => Form::ClearBlock,
        }
    }
}

/// What a solid cell is in the smooth style.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Form {
    /// Part of the marched surface.
    #[default]
    Ground,
    /// A cube that the ground closes against.
    Block,
    /// A see-through cube, which is air to the ground.
    ClearBlock,
    /// A block that is not a cube. It is air to the ground, which comes up exactly to its cell.
    Shape,
}

/// Whether a type is terrain, construction or a liquid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    /// Generated with a ramp of density at its surface.
    #[default]
    Terrain,
    /// Generated as whole cubes.
    Construction,
    /// Held in the liquid channel. A cell that was saved before its type became a liquid stays a see-through cube.
    Liquid,
}

/// How light passes through a type. Each kind of transparency has its own surface in a mesh.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Transparency {
    /// No light passes.
    #[default]
    Opaque,
    /// Light passes through holes, as with leaves.
    Cutout,
    /// Some of the light passes, as with glass.
    Blended,
}

/// The types of a world. Their ids count from 1, in order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Catalog {
    types: Vec<TypeInfo>,
    ids: HashMap<String, TypeId>,
}

/// The name of the type that lies at the bottom of a world, and that no strike harms.
pub const BEDROCK: &str = "bedrock";

/// Why a list of types is not a valid catalog. Types are numbered by id.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum CatalogError {
    /// There are no types, or more types than ids.
    #[error("the catalog has {0} types, and must have from 1 to {max}", max = TypeId::MAX)]
    Count(usize),
    /// A type has no name, so nothing can refer to it.
    #[error("type {0} of the catalog has no name. Set its type_name")]
    Nameless(TypeId),
    /// Two types have the same name.
    #[error(
        "types {first} and {second} of the catalog have the duplicate name \"{name}\". Rename one"
    )]
    Duplicate {
        /// The id of the earlier type, which is 0 for air.
        first: TypeId,
        /// The id of the later type.
        second: TypeId,
        /// The name that both have.
        name: String,
    },
    /// A liquid's reactions name something that does not fit.
    #[error(
        "the reactions of \"{name}\" name \"{found}\", which must be {expected} of the catalog"
    )]
    Reaction {
        /// The liquid's name.
        name: String,
        /// The name in its reactions.
        found: String,
        /// What that would have to be.
        expected: &'static str,
    },
    /// A former name could mean two types.
    #[error(
        "\"{former}\" is in the former_names of \"{name}\", and names another type too. Remove one"
    )]
    FormerName {
        /// The type that lists the former name.
        name: String,
        /// The name that another type has, or also had.
        former: String,
    },
}

impl Default for Catalog {
    /// Returns the built-in catalog. Games may store ids, so new types go at the end.
    fn default() -> Self {
        use Kind::{Construction, Terrain};
        use Transparency::{Blended, Cutout, Opaque};
        let types = [
            (BEDROCK, Terrain, Opaque, MAX_TOUGHNESS),
            ("stone", Terrain, Opaque, 5),
            ("dirt", Terrain, Opaque, 2),
            ("grass", Terrain, Opaque, 2),
            ("sand", Terrain, Opaque, 2),
            ("brick", Construction, Opaque, 6),
            ("planks", Construction, Opaque, 4),
            ("glass", Construction, Blended, 2),
            ("leaves", Construction, Cutout, 1),
            ("needles", Construction, Cutout, 1),
            ("log", Construction, Opaque, 5),
            ("snow", Terrain, Opaque, 1),
            ("gravel", Terrain, Opaque, 3),
            ("sandstone", Terrain, Opaque, 4),
            ("clay", Terrain, Opaque, 3),
            ("limestone", Terrain, Opaque, 4),
            ("slate", Terrain, Opaque, 6),
            ("basalt", Terrain, Opaque, 9),
            ("coal_ore", Terrain, Opaque, 6),
            ("iron_ore", Terrain, Opaque, 8),
            ("gold_ore", Terrain, Opaque, 10),
        ];
        let types = types.into_iter().map(|(name, kind, transparency, toughness)| TypeInfo {
            name: name.into(),
            kind,
            transparency,
            toughness,
            span: match name {
                "planks" | "log" => 12,
                "leaves" | "needles" => 16,
                _ => 8,
            },
            anchored: name == BEDROCK,
            ..TypeInfo::default()
        });
        let plain =
            |it: Swatch| TypeInfo { name: it.name(), kind: Construction, ..Default::default() };
        Self::new(types.chain(Swatch::all().map(plain)).collect())
            .expect("the built-in names differ")
    }
}

impl Catalog {
    /// Creates a catalog, after checking that each type has a name of its own.
    pub fn new(types: Vec<TypeInfo>) -> Result<Self, CatalogError> {
        if !(1..=TypeId::MAX.into()).contains(&types.len()) {
            return Err(CatalogError::Count(types.len()));
        }
        let mut ids = HashMap::from([("air".to_owned(), AIR)]);
        for (TypeInfo { name, .. }, id) in types.iter().zip(1..=TypeId::MAX) {
            if name.is_empty() {
                return Err(CatalogError::Nameless(id));
            } else if let Some(first) = ids.insert(name.clone(), id) {
                return Err(CatalogError::Duplicate { first, second: id, name: name.clone() });
            }
        }
        for (TypeInfo { name, former_names, .. }, id) in types.iter().zip(1..=TypeId::MAX) {
            for former in former_names.iter().filter(|former| !former.is_empty()) {
                if *ids.entry(former.clone()).or_insert(id) != id {
                    let former = former.clone();
                    return Err(CatalogError::FormerName { name: name.clone(), former });
                }
            }
        }
        Ok(Self { types, ids })
    }

    /// Returns every type but air, in the order of their ids.
    pub fn types(&self) -> &[TypeInfo] {
        &self.types
    }

    /// Returns the type with this id, or `None` for air and unknown ids.
    pub fn get(&self, id: TypeId) -> Option<&TypeInfo> {
        self.types.get(usize::from(id).checked_sub(1)?)
    }

    /// Returns what a type is in the smooth style. Air counts as ground.
    pub fn form(&self, id: TypeId) -> Form {
        self.get(id).map_or(Form::Ground, TypeInfo::form)
    }

    /// Returns whether a type is a liquid.
    pub fn is_liquid(&self, id: TypeId) -> bool {
        self.get(id).is_some_and(|info| info.kind == Kind::Liquid)
    }

    /// Returns whether a cell of a type can hold liquid, as air can.
    pub fn holds_liquid(&self, id: TypeId) -> bool {
        self.get(id).is_none_or(TypeInfo::holds_liquid)
    }

    /// Fails if a liquid's reactions name anything but another liquid and a solid type.
    pub fn check_reactions(&self) -> Result<(), CatalogError> {
        for info in self.types.iter().filter(|info| info.kind == Kind::Liquid) {
            for (other, product) in &info.flow.reactions {
                let wrong = |found: &String, expected| CatalogError::Reaction {
                    name: info.name.clone(),
                    found: found.clone(),
                    expected,
                };
                if !self.find(other).is_some_and(|id| self.is_liquid(id)) || *other == info.name {
                    return Err(wrong(other, "another liquid"));
                } else if self.find(product).is_none_or(|id| id == AIR || self.is_liquid(id)) {
                    return Err(wrong(product, "a solid type"));
                }
            }
        }
        Ok(())
    }

    /// Returns the id of the type that has or had this name. `air` is 0.
    pub fn find(&self, name: &str) -> Option<TypeId> {
        self.ids.get(name).copied()
    }

    /// Returns a number as a type id, if it is air or a type of this catalog.
    pub fn check(&self, id: i64) -> Option<TypeId> {
        (0..=self.types.len() as i64).contains(&id).then_some(id as TypeId)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn named(names: impl IntoIterator<Item = impl ToString>) -> Result<Catalog, String> {
        let info = |name: &dyn ToString| TypeInfo { name: name.to_string(), ..Default::default() };
        Catalog::new(names.into_iter().map(|name| info(&name)).collect()).map_err(|e| e.to_string())
    }

    #[test]
    fn every_id_can_be_used_and_no_more() {
        assert_eq!(named(1..=65_535).unwrap().find("65535"), Some(65_535));
        assert!(named(0..=65_535).unwrap_err().contains("has 65536 types"));
        assert!(named([""; 0]).unwrap_err().contains("has 0 types"));
    }

    #[test]
    fn a_former_name_finds_its_type_unless_it_could_mean_another() {
        let info = |name: &str, former: &[&str]| TypeInfo {
            name: name.into(),
            former_names: former.iter().map(|&it| it.into()).collect(),
            ..Default::default()
        };
        let catalog = Catalog::new(vec![info("a", &[]), info("b", &["old", "", "b"])]).unwrap();
        assert_eq!((catalog.find("old"), catalog.find("")), (Some(2), None));
        for taken in ["a", "old", "air"] {
            let error = Catalog::new(vec![info("a", &["old"]), info("b", &[taken])]).unwrap_err();
            assert_eq!(error, CatalogError::FormerName { name: "b".into(), former: taken.into() });
        }
    }

    #[test]
    fn each_type_needs_a_name_of_its_own() {
        assert_eq!(
            named(["a", ""]).unwrap_err(),
            "type 2 of the catalog has no name. Set its type_name"
        );
        assert!(named(["a", "b", "a"]).unwrap_err().starts_with("types 1 and 3 "));
        assert!(named(["air"]).unwrap_err().starts_with("types 0 and 1 "));
    }
}
