//! Packs textures into three texture arrays by their size, so that pixel art costs nothing more beside large textures.
//!
//! A texture with a layer to itself tiles by wrapping, and no other texture bleeds into its mipmaps. With more
//! textures than graphics cards allow layers, each layer of the first array becomes an atlas, and the shader keeps
//! each lookup within its own square. `textures.gdshaderinc` describes the code by which shaders find a texture.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use godot::classes::image::Interpolation;
use godot::classes::{Image, Texture2DArray};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::layers::{self, LayerSource};
use crate::signal::Watch;

/// Textures up to this side count as pixel art.
pub const PIXEL_ART_SIDE: usize = 128;
const MAX_LAYERS: usize = 2048;
/// A code has room for this many squares in one array. Textures past that are white.
const MAX_SQUARES: usize = 1 << 17;

/// One array's uniform and limits.
struct SizeClass {
    uniform: &'static str,
    max_side: usize,
    /// Its textures are scaled down until all of them fit in this many pixels, of four bytes each.
    max_pixels: usize,
}

const CLASSES: [SizeClass; 3] = [
    SizeClass { uniform: "quarry_small_textures", max_side: PIXEL_ART_SIDE, max_pixels: 64 << 20 },
    SizeClass { uniform: "quarry_medium_textures", max_side: 1024, max_pixels: 128 << 20 },
    SizeClass { uniform: "quarry_large_textures", max_side: 4096, max_pixels: 256 << 20 },
];

/// Where a texture is.
struct Packed {
    code: usize,
    is_fringed: bool,
}

/// One texture array.
struct SizedArray {
    texture: Option<Gd<Texture2DArray>>,
    /// What it was built from, once it has been.
    sources: Option<Vec<LayerSource>>,
    packed: FxHashMap<LayerSource, Packed>,
    /// The number of textures along one side of a layer.
    across: usize,
    /// Set by `watch` when a texture's pixels change. A generated texture gets its pixels late.
    is_stale: Arc<AtomicBool>,
    watch: Watch,
}

pub struct TextureArrays([SizedArray; CLASSES.len()]);

impl TextureArrays {
    pub fn new() -> Self {
        Self(CLASSES.map(|_| {
            let (watch, is_stale) = Watch::with_flag("VoxelWorld.invalidate_textures");
            SizedArray {
                texture: None,
                sources: None,
                packed: FxHashMap::default(),
                across: 1,
                is_stale,
                watch,
            }
        }))
    }

    /// Returns whether the pixels of any texture have changed since the last update.
    pub fn is_stale(&self) -> bool {
        self.0.iter().any(|array| array.is_stale.load(Relaxed))
    }

    /// Packs some textures. Only the arrays whose own have changed are built again, since a large one takes long.
    pub fn update(&mut self, sources: impl Iterator<Item = LayerSource>) {
        let mut members = CLASSES.map(|_| Vec::new());
        // The first square of the first array is white.
        let mut counts = [1, 0, 0];
        for source in sources {
            let class =
                CLASSES.iter().position(|class| source.side() <= class.max_side).unwrap_or(2);
            let class = if counts[class] + source.frames() > MAX_LAYERS { 0 } else { class };
            if counts[class] + source.frames() <= MAX_SQUARES {
                counts[class] += source.frames();
                members[class].push(source);
            }
        }
        for (class, (array, sources)) in self.0.iter_mut().zip(members).enumerate() {
            if array.is_stale.swap(false, Relaxed) || array.sources.as_ref() != Some(&sources) {
                array.build(class, &sources, counts[class]);
                array.watch.set(sources.iter().flat_map(LayerSource::resources));
                array.sources = Some(sources);
            }
        }
    }

    pub fn uniforms(&self) -> impl Iterator<Item = (&'static str, Variant)> {
        let arrays = CLASSES
            .iter()
            .zip(&self.0)
            .map(|(class, array)| (class.uniform, array.texture.to_variant()));
        arrays.chain([("quarry_textures_across", (self.0[0].across as i64).to_variant())])
    }

    /// Returns whether any texture is outside the first array.
    pub fn has_large_textures(&self) -> bool {
        self.0[1..].iter().any(|array| array.texture.is_some())
    }

    fn find(&self, source: &LayerSource) -> Option<&Packed> {
        self.0.iter().find_map(|array| array.packed.get(source))
    }

    /// Returns the code of a texture, or 0 for none.
    pub fn code_of(&self, source: Option<&LayerSource>) -> f32 {
        source.and_then(|it| self.find(it)).map_or(0.0, |packed| packed.code as f32)
    }

    pub fn is_fringed(&self, source: &LayerSource) -> bool {
        self.find(source).is_some_and(|packed| packed.is_fringed)
    }
}

impl SizedArray {
    fn build(&mut self, class: usize, sources: &[LayerSource], count: usize) {
        self.packed.clear();
        self.texture = None;
        if count == 0 {
            return;
        }
        let SizeClass { max_side, max_pixels, .. } = CLASSES[class];
        let mut side = sources.iter().map(|it| it.side()).max().unwrap_or(1).min(max_side);
        while count * side * side > max_pixels {
            side /= 2;
        }
        let mut squares =
            Vec::from_iter(layers::filled(side as i32, Color::WHITE).filter(|_| class == 0));
        for source in sources {
            let own_side = source.side().min(side);
            let frames = source.squares(own_side as i32);
            let is_animated = usize::from(frames.len() > 1);
            let code =
                squares.len() | (own_side.ilog2() as usize) << 17 | class << 21 | is_animated << 23;
            let is_fringed = frames.first().is_some_and(layers::is_fringed);
            self.packed.insert(source.clone(), Packed { code, is_fringed });
            for mut frame in frames {
                // The mipmap of its own size is then the texture itself again, and shaders read no finer one.
                frame
                    .resize_ex(side as i32, side as i32)
                    .interpolation(Interpolation::NEAREST)
                    .done();
                squares.push(frame);
            }
        }
        let across = (count.div_ceil(MAX_LAYERS) as f64).sqrt().ceil() as usize;
        let across = across.next_power_of_two();
        let layer = |squares: &[Gd<Image>]| {
            let mut layer = if across == 1 { squares[0].clone() } else { atlas(squares, across)? };
            layer.generate_mipmaps();
            Some(layer)
        };
        let mut array = Texture2DArray::new_gd();
        array.create_from_images(&squares.chunks(across * across).filter_map(layer).collect());
        self.texture = Some(array);
        self.across = across;
    }
}

fn atlas(squares: &[Gd<Image>], across: usize) -> Option<Gd<Image>> {
    let size = squares[0].get_size();
    let mut atlas = layers::filled(size.x * across as i32, Color::WHITE)?;
    for (at, square) in squares.iter().enumerate() {
        let corner = Vector2i::new((at % across) as i32, (at / across) as i32) * size;
        atlas.blit_rect(square, Rect2i::new(Vector2i::ZERO, size), corner);
    }
    Some(atlas)
}
