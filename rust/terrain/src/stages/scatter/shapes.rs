//! What a scatter stage places: its variants, and how each is drawn.

use std::array;

use fearless_simd::{Level, dispatch};
use glam::{IVec2, IVec3, Vec3, Vec3Swizzles};
use quarry_voxel::{AIR, CellBox, Chunk, TypeId};

use super::building::Building;
use super::template::Template;
use crate::noise::Seed;
use crate::stages::Context;
use crate::{Feature, RecipeError, ScatterSettings};

/// How many different trees or boulders a stage has.
const VARIANTS: u64 = 16;

/// One feature.
#[derive(Clone, Copy)]
pub struct Site {
    /// The cell under the middle of the feature's base.
    pub ground: IVec3,
    pub variant: usize,
}

/// The room that one variant takes, measured from a site's ground cell.
pub struct Outline {
    pub extent: CellBox,
    /// How many cells above the ground must be air.
    pub headroom: i32,
    /// The cells of the lowest layer, which a foundation goes under.
    pub footing: Vec<IVec3>,
    /// The quarter turns about y.
    pub turns: usize,
    /// The middle of the base, from the middle of the ground cell's top.
    pub middle: Vec3,
}

/// Turns a cell anticlockwise about the y axis through the origin's cell.
pub fn turned(cell: IVec3, turns: usize) -> IVec3 {
    (0..turns).fold(cell, |at, _| IVec3::new(at.z, at.y, -at.x))
}

/// Returns the cell of a box that stands in the place of a site's ground cell.
pub fn foot_of(size: IVec3) -> IVec3 {
    (size / 2).with_y(-1)
}

impl Outline {
    /// Returns the outline of a box of cells of some size, of which `solid` are filled, after some turns.
    pub fn of_box(size: IVec3, extent: CellBox, solid: &[IVec3], turns: usize) -> Self {
        let place = |cell: IVec3| turned(cell - foot_of(size), turns);
        let corners = [extent.min, extent.max - 1].map(place);
        let lowest = solid.iter().map(|cell| cell.y).min();
        Self {
            extent: if extent.is_empty() {
                extent
            } else {
                CellBox::new(corners[0].min(corners[1]), corners[0].max(corners[1]) + 1)
            },
            headroom: size.y.clamp(1, quarry_voxel::CHUNK),
            footing: solid
                .iter()
                .filter(|cell| Some(cell.y) == lowest)
                .map(|&cell| place(cell))
                .collect(),
            turns,
            middle: turned((size % 2 - 1).with_y(0), turns).as_vec3() / 2.0,
        }
    }
}

enum Drawing {
    Templates(Vec<Template>),
    Building(Box<Building>),
}

/// The variants of a stage's feature: the four turns of a model or a prefab, or else different sizes.
pub struct Shapes {
    pub outlines: Vec<Outline>,
    /// The box around all outlines.
    pub extent: CellBox,
    drawing: Drawing,
    /// Whether features take the place of liquid.
    displaces_liquid: bool,
    level: Level,
}

impl Shapes {
    pub fn new(
        settings: &ScatterSettings,
        seed: Seed,
        context: &Context,
    ) -> Result<Self, RecipeError> {
        let (outlines, drawing) = if let Some(prefab) = &settings.prefab {
            let building = Building::new(prefab, settings.on_seabed, context)?;
            (
                Vec::from(array::from_fn::<_, 4, _>(|turns| building.outline(turns))),
                Drawing::Building(building.into()),
            )
        } else if let Some(model) = &settings.model {
            let mut types = [AIR; 256];
            for (&index, name) in &model.types {
                types[usize::from(index)] = context.find("a type of model", name)?;
            }
            let (outlines, templates) =
                (0..4).map(|turns| Template::of_model(model, &types, turns)).unzip();
            (outlines, Drawing::Templates(templates))
        } else {
            let body = context.find("type_name", &settings.type_name)?;
            let leaves = context.find_optional("leaf_type", settings.leaf_type_in_use())?;
            let template =
                |variant| Template::new(settings, body, leaves, seed.with(variant), context);
            let variants = if settings.feature == Feature::Plant { 1 } else { VARIANTS };
            let (outlines, templates) = (0..variants).map(template).unzip();
            (outlines, Drawing::Templates(templates))
        };
        let extent =
            outlines.iter().map(|it: &Outline| it.extent).fold(CellBox::EMPTY, CellBox::union);
        Ok(Self {
            outlines,
            extent,
            drawing,
            displaces_liquid: settings.on_seabed,
            level: context.level,
        })
    }

    /// Returns the variant that a candidate's seed picks.
    pub fn pick(&self, seed: Seed) -> usize {
        (seed.with(0).unit(0) * self.outlines.len() as f32) as usize
    }

    /// Returns the variant whose -z side faces most nearly in a direction, if the variants are turns.
    pub fn facing(&self, direction: IVec2) -> Option<usize> {
        let front = |variant: &usize| {
            turned(IVec3::NEG_Z, self.outlines[*variant].turns).xz().dot(direction)
        };
        (0..self.outlines.len()).max_by_key(front).filter(|_| self.outlines.len() == 4)
    }

    /// Returns how far any variant reaches sideways from its ground cell.
    pub fn radius(&self) -> i32 {
        (self.extent.max - 1).max(-self.extent.min).xz().max_element().max(0)
    }

    /// Returns the box around a feature.
    pub fn cells_of(&self, site: Site) -> CellBox {
        self.outlines[site.variant].extent.seen_from(-site.ground)
    }

    /// Returns the ground cells of the features that could reach into a box.
    pub fn grounds_near(&self, cells: CellBox) -> CellBox {
        CellBox::new(cells.min - self.extent.max + 1, cells.max - self.extent.min)
    }

    /// Returns each solid cell of a variant, from its ground cell, with its type.
    pub fn cells(&self, variant: usize) -> Vec<(IVec3, TypeId)> {
        match &self.drawing {
            Drawing::Templates(templates) => templates[variant].cells().collect(),
            Drawing::Building(building) => building.cells(variant).collect(),
        }
    }

    /// Returns the prefab, if the feature is one.
    pub fn building(&self) -> Option<&Building> {
        if let Drawing::Building(building) = &self.drawing { Some(building) } else { None }
    }

    /// Draws features into the chunk that starts at a cell.
    pub fn draw(&self, sites: &[Site], corner: IVec3, cells: &mut Chunk) {
        match &self.drawing {
            Drawing::Templates(templates) => {
                let wet = (cells.has_liquid() && !self.displaces_liquid && !sites.is_empty())
                    .then(|| cells.liquids_alone());
                dispatch!(self.level, simd => for site in sites {
                    templates[site.variant].draw(simd, site.ground - corner, wet.as_ref(), cells);
                });
            }
            Drawing::Building(building) => {
                sites
                    .iter()
                    .for_each(|site| building.draw(site.ground - corner, site.variant, cells));
            }
        }
    }
}
