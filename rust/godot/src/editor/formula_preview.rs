//! The picture of a formula in the Inspector: an upright slice of the cells that it makes.

use std::cell::RefCell;

use glam::IVec3;
use godot::classes::Image;
use godot::classes::image::{Format, Interpolation};
use godot::prelude::*;
use quarry_terrain::{Blueprint, Generator, Recipe, Stage};
use quarry_voxel::simd::Level;
use quarry_voxel::{AIR, Catalog, CellBox, HORIZONTAL_LIMIT, TextureSlot, TypeInfo};
use quarry_world::DEFAULT_HEIGHTS;
use rustc_hash::FxHashMap;

use crate::api_error::{ApiError, ApiResult};
use crate::catalog::{Appearance, types_of};
use crate::convert;
use crate::recipe::{VoxelRecipe, VoxelStageFormula};

const WIDTH: i32 = 384;
const MAX_HEIGHT: i32 = 256;
const SKY: Color = Color::from_rgb(0.56, 0.72, 0.9);
const UNKNOWN_TYPE: Color = Color::from_rgb(0.75, 0.4, 0.75);

/// Draws the cells at some z, around x = 0. With a world they have its seed, heights and types, and what
/// its earlier stages make, scripts aside.
pub fn slice(
    stage: &Gd<VoxelStageFormula>,
    world: Option<&Gd<Node>>,
    z: i32,
) -> ApiResult<Gd<Image>> {
    let property = |name: &str| world.map(|it| it.get(name)).unwrap_or_default();
    let types = types_of(property("catalog").try_to().ok().as_ref())?;
    // With no world to say which types there are, any name will do.
    let listed = RefCell::new(types.catalog.types().to_vec());
    let settings = stage.bind().checked(&|name| {
        let mut listed = listed.borrow_mut();
        if world.is_none() && listed.iter().all(|it| it.name != name) {
            listed.push(TypeInfo { name: name.into(), ..TypeInfo::default() });
        }
        types.catalog.find(name).or(world.is_none().then_some(1))
    })?;
    let catalog = Catalog::new(listed.into_inner()).map_err(ApiError::invalid)?;

    let recipe = property("recipe").try_to::<Gd<VoxelRecipe>>().ok();
    let mut stages =
        recipe.map_or(Ok(Vec::new()), |it| it.bind().native_stages_before(stage.instance_id()))?;
    stages.push(Stage::Formula(settings));
    let seed = property("seed").try_to::<i64>().unwrap_or(0) as u64;
    let has_bedrock = property("bedrock_enabled").try_to().unwrap_or(true);
    let blueprint = Blueprint { has_bedrock, ..Blueprint::new(&Recipe { stages }, &catalog, seed) };
    let bottom = property("min_height").try_to().unwrap_or(DEFAULT_HEIGHTS.start);
    let top = property("max_height").try_to().unwrap_or(DEFAULT_HEIGHTS.end).max(bottom + 1);
    let generator =
        Generator::from_blueprint(blueprint, &catalog, CellBox::world(bottom, top), Level::new());
    let generator = generator.map_err(ApiError::invalid)?.sweep();

    // Of a tall world, the part around y = 0 is shown.
    let height = (top - bottom).min(MAX_HEIGHT);
    let first = IVec3::new(
        -WIDTH / 2,
        DEFAULT_HEIGHTS.start.clamp(bottom, top - height),
        z.clamp(-HORIZONTAL_LIMIT, HORIZONTAL_LIMIT - 1),
    );
    let cells = CellBox::sized(first, IVec3::new(WIDTH, height, 1));
    let mut colors = FxHashMap::from_iter([(AIR, SKY)]);
    let mut pixels = vec![SKY; (WIDTH * height) as usize];
    for at in cells.chunks().iter() {
        let chunk = generator.chunk(at);
        for cell in cells.intersection(CellBox::of_chunk(at)).iter() {
            let id = chunk.get(cell).type_id();
            let color =
                || types.appearances.get(usize::from(id) - 1).map_or(UNKNOWN_TYPE, mean_color);
            pixels[((cells.max.y - 1 - cell.y) * WIDTH + cell.x - first.x) as usize] =
                *colors.entry(id).or_insert_with(color);
        }
    }
    let bytes = PackedColorArray::from(pixels).to_byte_array();
    let image = Image::create_from_data(WIDTH, height, false, Format::RGBAF, &bytes);
    image
        .and_then(|it| convert::plain_image(&it, Format::RGB8))
        .ok_or_else(|| ApiError::invalid("the preview cannot be drawn"))
}

/// Returns the colour of a type's top from afar.
fn mean_color(appearance: &Appearance) -> Color {
    let image = appearance
        .texture(TextureSlot::TOP)
        .and_then(|it| convert::plain_image(&it.image()?, Format::RGB8));
    let texel = image.map_or(Color::WHITE, |mut image| {
        image.resize_ex(1, 1).interpolation(Interpolation::LANCZOS).done();
        image.get_pixel(0, 0)
    });
    texel * appearance.color
}
