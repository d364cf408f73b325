//! The attribute stream of a lit surface.

use quarry_light::VertexLight;

use crate::SurfaceView;

/// A surface's attributes with a `CUSTOM0` after each vertex's. That is its light, in
/// one `f32`, which is the only kind of custom attribute that the Compatibility renderer reads whole.
#[derive(Default)]
pub struct LitAttributes {
    /// The light of each vertex. It is empty if the surface has none.
    pub lights: Vec<VertexLight>,
    /// It only ever grows.
    words: Vec<u32>,
}

impl LitAttributes {
    /// Joins the lights to attributes of `N` words a vertex.
    #[inline(always)]
    pub fn join<const N: usize>(&mut self, attributes: &[[u32; N]]) {
        let length = self.lights.len() * (N + 1);
        if self.words.len() < length {
            self.words.resize(length, 0);
        }
        for ((words, attributes), light) in
            self.words.chunks_exact_mut(N + 1).zip(attributes).zip(&self.lights)
        {
            words[..N].copy_from_slice(attributes);
            words[N] = light.to_attribute().to_bits();
        }
    }

    /// Returns a surface with these attributes in place of its own, if it has light.
    pub fn apply<'a>(&'a self, mut surface: SurfaceView<'a>) -> SurfaceView<'a> {
        if !self.lights.is_empty() {
            let length = surface.streams[1].len() / size_of::<u32>() + self.lights.len();
            surface.streams[1] = bytemuck::cast_slice(&self.words[..length]);
            surface.has_light = true;
        }
        surface
    }
}
