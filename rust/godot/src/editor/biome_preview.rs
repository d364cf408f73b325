//! The map of a biomes stage in the Inspector.

use glam::{IVec2, Vec3};
use godot::classes::Image;
use godot::classes::image::Format;
use godot::prelude::*;
use quarry_terrain::{Biome, Generator, OverviewPoint, OverviewRequest, Recipe, Stage};
use quarry_voxel::simd::Level;
use quarry_voxel::{CHUNK, CellBox, VERTICAL_LIMIT};

use crate::api_error::{ApiError, ApiResult};
use crate::catalog::types_of;
use crate::recipe::{VoxelRecipe, VoxelStageBiomes};

/// The map's side, in pixels and in the widths of a biome.
const SIDE: i32 = 8 * CHUNK;
const BIOMES_ACROSS: f32 = 12.0;
const SEA: Color = Color::from_rgb(0.08, 0.2, 0.42);

/// Returns the land around the origin from above, as an `image` that is `width` cells across. `legend` has a
/// `name`, a `color` and a `share` of the map for each biome. With a world, the map has its seed, terrain and sea.
pub fn map(stage: &Gd<VoxelStageBiomes>, world: Option<&Gd<Node>>) -> ApiResult<VarDictionary> {
    let property = |name: &str| world.map(|it| it.get(name)).unwrap_or_default();
    let mut settings = stage.bind().settings()?;
    let recipe = property("recipe").try_to::<Gd<VoxelRecipe>>().ok();
    let mut stages = recipe.map_or(Ok(Vec::new()), |it| it.bind().native_stages())?;
    stages.retain(|it| matches!(it, Stage::Terrain(_) | Stage::Water(_)));
    // With no world to say which types there are, any name will do.
    for biome in settings.biomes.iter_mut().filter(|_| world.is_none()) {
        [&mut biome.topsoil_type, &mut biome.subsoil_type, &mut biome.beach_type]
            .into_iter()
            .for_each(String::clear);
    }
    let step = (settings.biome_size * BIOMES_ACROSS / SIDE as f32).round().max(1.0) as i32;
    stages.push(Stage::Biomes(settings));
    let catalog = types_of(property("catalog").try_to().ok().as_ref())?.catalog;
    let seed = property("seed").try_to::<i64>().unwrap_or(0) as u64;
    let bounds = CellBox::world(-VERTICAL_LIMIT, VERTICAL_LIMIT);
    let generator = Generator::new(&Recipe { stages }, &catalog, seed, bounds, Level::new())
        .map_err(ApiError::invalid)?;
    let map = generator.biomes().expect("the recipe has the stage");

    let points = overview(&generator, step);
    let cells = Vec::from_iter(
        (0..SIDE * SIDE).map(|at| (IVec2::new(at % SIDE, at / SIDE) - SIDE / 2) * step + step / 2),
    );
    let indices = map.indices(&cells);
    let color = |index: usize| color_of(&map.biomes()[index], index);
    let pixel = |at: usize| {
        // Slopes are lit from the north-west.
        let height = |at: usize| points[at].ground.height;
        let rise = (height(at) - height(at.saturating_sub(SIDE as usize + 1))) / step as f32;
        let light = 0.85 + (0.8 * rise).clamp(-0.4, 0.15);
        let land = color(indices[at].into());
        let Color { r, g, b, .. } =
            if points[at].liquid.is_some() { land.lerp(SEA, 0.7) } else { land };
        (Vec3::new(r, g, b) * light * 255.0).as_u8vec3().to_array()
    };
    let bytes = (0..cells.len()).flat_map(pixel).collect();
    let entry = |(index, biome): (usize, &Biome)| {
        let share = indices.iter().filter(|&&it| usize::from(it) == index).count() as f64
            / cells.len() as f64;
        vdict! { "name" => biome.biome_name.as_str(), "color" => color(index), "share" => share }
            .to_variant()
    };
    Ok(vdict! {
        "error" => "",
        "image" => &Image::create_from_data(SIDE, SIDE, false, Format::RGB8, &bytes).to_variant(),
        "width" => step * SIDE,
        "legend" => &VarArray::from_iter(map.biomes().iter().enumerate().map(entry)),
    })
}

/// Returns a colour that suggests a biome's climate: red and yellow if it is dry, green if it is wet, and pale and
/// blue if it is cold. Its index tells it from biomes that are much like it.
fn color_of(biome: &Biome, index: usize) -> Color {
    let cold = f64::from(1.0 - biome.temperature);
    let hue = 0.4 * f64::from(biome.humidity) + 0.3 * cold * cold;
    Color::from_hsv(hue, 0.8 - 0.7 * cold * cold, [0.95, 0.6, 0.78][index % 3])
}

/// Returns the land at each pixel.
fn overview(generator: &Generator, step: i32) -> Vec<OverviewPoint> {
    let corners = || (0..SIDE).step_by(CHUNK as usize);
    let mut points = Vec::new();
    for z in corners() {
        let request = |x| OverviewRequest {
            first: (IVec2::new(x, z) - SIDE / 2) * step,
            spacing: step,
            detail: None,
        };
        let parts = Vec::from_iter(corners().map(|x| generator.overview(request(x)).points));
        for row in 0..CHUNK as usize {
            points
                .extend(parts.iter().flat_map(|it| &it[row * CHUNK as usize..][..CHUNK as usize]));
        }
    }
    points
}
