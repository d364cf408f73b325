//! The types that cells can have.

use crate::TypeId;

/// What is known about one type.
#[derive(Clone, Debug, PartialEq)]
pub struct TypeInfo {
    /// How recipes and scripts refer to it.
    pub name: String,
    /// The sRGB colour of its top.
    pub top_color: [u8; 3],
    /// The sRGB colour of its other faces.
    pub side_color: [u8; 3],
}

/// The types of a world. Their ids count from 1, in order.
#[derive(Clone, Debug, PartialEq)]
pub struct Catalog {
    types: Vec<TypeInfo>,
}

/// Names, with top and side colours. Games may store ids, so new types go at the end.
const BUILT_IN: [(&str, u32, u32); 11] = [
    ("bedrock", 0x3a383d, 0x3a383d),
    ("stone", 0x8b8a88, 0x858483),
    ("dirt", 0x7d5a3c, 0x7d5a3c),
    ("grass", 0x668f45, 0x7d5a3c),
    ("sand", 0xd6c28c, 0xd0ba84),
    ("brick", 0xa4523f, 0xa4523f),
    ("planks", 0xb98d56, 0xb98d56),
    ("glass", 0xc4e2ea, 0xc4e2ea),
    ("snow", 0xeef2f6, 0xe2e8f0),
    ("sandstone", 0xbb9468, 0xb58c60),
    ("slate", 0x596070, 0x545b6a),
];

impl Default for Catalog {
    fn default() -> Self {
        let rgb = |hex: u32| [16, 8, 0].map(|shift| (hex >> shift) as u8);
        let types = BUILT_IN.map(|(name, top, side)| TypeInfo {
            name: name.into(),
            top_color: rgb(top),
            side_color: rgb(side),
        });
        Self { types: types.into() }
    }
}

impl Catalog {
    /// Every type but air, in the order of their ids.
    pub fn types(&self) -> &[TypeInfo] {
        &self.types
    }

    /// The id of the type with this name. `air` is 0.
    pub fn find(&self, name: &str) -> Option<TypeId> {
        let names = self.types.iter().map(|info| info.name.as_str());
        let id = std::iter::once("air").chain(names).position(|n| n == name)?;
        Some(id as TypeId)
    }

    /// The id, if it is air or one of these types.
    pub fn check(&self, id: i64) -> Option<TypeId> {
        (0..=self.types.len() as i64).contains(&id).then_some(id as TypeId)
    }
}
