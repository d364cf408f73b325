//! The uniforms that hold the types' appearances, which are made again only as far as those have changed.

use std::rc::Rc;

use godot::classes::Texture2D;
use godot::prelude::*;
use rustc_hash::FxHashSet;

use super::layers::LayerSource;
use super::palette;
use super::texture_arrays::TextureArrays;
use crate::catalog::{Appearance, Appearances, FaceTexture};

/// What shaders must be able to do for a catalog. They leave out the code for the rest.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Features {
    has_maps: bool,
    has_large_textures: bool,
}

pub struct AppearanceUniforms {
    appearances: Appearances,
    cracks: Vec<Option<Gd<Texture2D>>>,
    arrays: TextureArrays,
    features: Features,
}

impl AppearanceUniforms {
    pub fn new() -> Self {
        Self {
            appearances: Appearances::default(),
            cracks: Vec::new(),
            arrays: TextureArrays::new(),
            features: Features::default(),
        }
    }

    pub fn features(&self) -> Features {
        self.features
    }

    /// Returns the `#define`s of the features.
    pub fn defines(&self) -> String {
        let Features { has_maps, has_large_textures } = self.features;
        let define = |is_used, name| {
            if is_used { format!("#define QUARRY_{name}\n") } else { String::new() }
        };
        define(has_maps, "MAPS") + &define(has_large_textures, "LARGE_TEXTURES")
    }

    /// Returns the uniforms that have changed, by name.
    pub fn update(
        &mut self,
        appearances: &Appearances,
        cracks: Vec<Option<Gd<Texture2D>>>,
    ) -> Vec<(&'static str, Variant)> {
        let is_stale = self.arrays.is_stale();
        if Rc::ptr_eq(appearances, &self.appearances) && cracks == self.cracks && !is_stale {
            return Vec::new();
        }
        self.appearances = appearances.clone();
        self.cracks = cracks;
        let crack_source = |texture: &Option<_>| {
            Some(LayerSource::color(FaceTexture::Texture(texture.clone()?), 1))
        };
        let cracks = Vec::from_iter(self.cracks.iter().map(crack_source));
        let mut seen = FxHashSet::default();
        let sources = palette::entries(appearances)
            .flat_map(LayerSource::all_of)
            .chain(cracks.iter().cloned());
        self.arrays.update(sources.flatten().filter(|source| seen.insert(source.clone())));
        let mut uniforms = Vec::from_iter(self.arrays.uniforms());
        self.features = Features {
            has_maps: palette::entries(appearances).any(Appearance::has_maps),
            has_large_textures: self.arrays.has_large_textures(),
        };
        let cracks =
            PackedFloat32Array::from_iter(cracks.iter().map(|it| self.arrays.code_of(it.as_ref())));
        uniforms.extend([
            ("quarry_palette", palette::texture(appearances, &self.arrays).to_variant()),
            ("quarry_crack_count", (cracks.len() as i64).to_variant()),
            ("quarry_cracks", cracks.to_variant()),
        ]);
        uniforms
    }
}
