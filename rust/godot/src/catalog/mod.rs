//! `VoxelCatalog` and `VoxelType`: the types of cells, and how they look.

mod art;
mod pattern;
mod voxel_type;

use std::rc::Rc;

use godot::classes::image::Format;
use godot::classes::{AtlasTexture, Image, ImageTexture, Texture2D};
use godot::prelude::*;
use quarry_voxel::{Catalog, Swatch, TypeInfo};
use rustc_hash::FxHashSet;

use crate::convert::{self, ToEngine};
use crate::problem::{Checked, Problem};
use crate::property::ResourceList;
use art::Art;
use voxel_type::VoxelType;

/// The types that the cells of a [VoxelWorld] can have.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct VoxelCatalog {
    /// Their ids count from 1, in this order. Each needs a name of its own. The limit is 65,535.
    #[export]
    #[var(set)]
    types: ResourceList<VoxelType>,
}

#[godot_api]
impl VoxelCatalog {
    /// A copy of the built-in catalog, to change or add to.
    #[func]
    fn create_default() -> Gd<Self> {
        let Types { catalog, looks } = Types::default();
        let types = catalog
            .types()
            .iter()
            .zip(looks.iter())
            .map(|(info, look)| VoxelType::resource(info, look));
        Gd::from_object(Self { types: types.collect() })
    }

    #[func]
    fn set_types(&mut self, types: AnyArray) {
        self.types.set("VoxelCatalog.types", types);
    }

    /// A hash of which types it has, which can change with no property being set.
    pub fn fingerprint(&self) -> u32 {
        self.types.fingerprint()
    }
}

/// A catalog's contents, as they were when it was read.
pub struct Types {
    pub catalog: Catalog,
    pub looks: Looks,
}

/// The look of each type but air, in the order of their ids.
pub type Looks = Rc<[Look]>;

#[derive(Clone, PartialEq)]
pub struct Look {
    pub color: Color,
    pub emission: Color,
    /// The top, the sides and the bottom.
    pub faces: [Option<Picture>; 3],
}

impl Look {
    fn built_in(name: &str) -> Self {
        let faces = Art::of(name).map(|art| art.map(Picture::BuiltIn));
        let color = Swatch::named(name).map_or(Color::WHITE, |swatch| swatch.0.to_engine());
        Self { color, emission: Color::BLACK, faces }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Picture {
    Texture(Gd<Texture2D>),
    BuiltIn(Art),
}

impl Picture {
    pub fn image(&self) -> Option<Gd<Image>> {
        match self {
            Self::Texture(texture) => image_of(texture),
            Self::BuiltIn(art) => art.paint(),
        }
    }

    /// Its longer side, in pixels.
    pub fn side(&self) -> usize {
        self.own_texture().map_or(pattern::SIDE, |it| it.get_width().max(it.get_height())) as usize
    }

    /// Its texture, unless it is built in.
    pub fn own_texture(&self) -> Option<Gd<Texture2D>> {
        if let Self::Texture(texture) = self { Some(texture.clone()) } else { None }
    }

    fn texture(&self) -> Option<Gd<Texture2D>> {
        match self {
            Self::Texture(texture) => Some(texture.clone()),
            Self::BuiltIn(art) => ImageTexture::create_from_image(&art.paint()?).map(Gd::upcast),
        }
    }
}

fn image_of(texture: &Gd<Texture2D>) -> Option<Gd<Image>> {
    // The engine cannot cut a region from a compressed picture.
    if let Ok(part) = texture.clone().try_cast::<AtlasTexture>()
        && let Some(atlas) = part.get_atlas().filter(|_| part.get_region().has_area())
    {
        let whole = convert::plain_image(&image_of(&atlas)?, Format::RGBA8)?;
        return whole.get_region(part.get_region().to_rect2i());
    }
    texture.get_image()
}

impl Default for Types {
    fn default() -> Self {
        let catalog = Catalog::default();
        Self {
            looks: catalog.types().iter().map(|info| Look::built_in(&info.name)).collect(),
            catalog,
        }
    }
}

impl Types {
    /// Those of a catalog, or the built-in ones.
    pub fn of(catalog: Option<&Gd<VoxelCatalog>>) -> Checked<Self> {
        let Some(catalog) = catalog.map(Gd::bind) else { return Ok(Self::default()) };
        let types = catalog.types.items("the catalog's types").map(|it| it?.bind().to_plain());
        let (infos, looks): (Vec<_>, Vec<_>) = types.collect::<Checked<_>>()?;
        Ok(Self { catalog: Catalog::new(infos).map_err(Problem::invalid)?, looks: looks.into() })
    }

    /// These types, and after them the given ones that they lack. One with no look gets a placeholder.
    pub fn with_others(
        &self,
        others: impl IntoIterator<Item = (TypeInfo, Option<Look>)>,
    ) -> Checked<Self> {
        let (mut infos, mut looks) = (self.catalog.types().to_vec(), self.looks.to_vec());
        let mut added = FxHashSet::default();
        for (info, look) in others {
            if self.catalog.find(&info.name).is_none() && added.insert(info.name.clone()) {
                let transparency = look.as_ref().map(|_| info.transparency).unwrap_or_default();
                infos.push(TypeInfo { transparency, ..info });
                looks.push(look.unwrap_or_else(|| Look::built_in(art::PLACEHOLDER)));
            }
        }
        Ok(Self { catalog: Catalog::new(infos).map_err(Problem::invalid)?, looks: looks.into() })
    }
}
