// Each type's colours and textures, for the materials of cubes, smooth ground and far terrain.

#include "biome_tint.gdshaderinc"
#include "noise.gdshaderinc"

// An entry for each type from 1, and then for each material of their meshes, in rows of 256 entries.
uniform sampler2D palette : filter_nearest, repeat_disable;
#ifdef QUARRY_GROUND
uniform sampler2DArray pictures : source_color, filter_linear_mipmap_anisotropic, repeat_enable;
#else
uniform sampler2DArray pictures : source_color, filter_nearest_mipmap_anisotropic, repeat_enable;
#endif
// With very many textures, each layer of `pictures` is an atlas with this many along its side.
uniform int pictures_across = 1;
// Maps global space to the world's cells. Noise is sampled there, so it is continuous across chunks
// and merged faces.
uniform mat4 global_to_cells;

// Compatibility reads textures, and takes ALBEDO and EMISSION, as sRGB.
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
#define TO_LINEAR(color) pow(color, vec3(2.2))
#define FROM_LINEAR(color) pow(color, vec3(1.0 / 2.2))
#else
#define TO_LINEAR(color) (color)
#define FROM_LINEAR(color) (color)
#endif

// The pixels of an entry. Its colour and its emission are linear.
const int TYPE_COLOR = 0;
const int TYPE_EMISSION = 1;
// The indices of the textures on its top, its sides, its bottom and its front.
const int TYPE_TEXTURES = 2;
// The entry of its mesh's first material or 0, the least alpha that can be seen, the cells a second that a liquid's current
// moves, and 1 if biomes tint it.
const int TYPE_DETAILS = 3;

// Returns one of a type's four palette pixels. `pixel` is a TYPE_ constant.
vec4 read_palette(int type, int pixel) {
	int row = min((type - 1) / 256, textureSize(palette, 0).y - 1);
	return texelFetch(palette, ivec2((type - 1) % 256 * 4 + pixel, row), 0);
}

// Returns the tint that biomes give a type at a point, in cells.
vec3 type_tint(int type, vec3 cell) {
	if (read_palette(type, TYPE_DETAILS).a > 0.5) {
		return biome_tint_at(cell.xz);
	}
	return vec3(1.0);
}

// Samples a face texture, which repeats once per unit of `uv`. `uv_dx` and `uv_dy` are the
// screen-space derivatives of `uv`.
vec4 sample_texture(int texture_index, vec2 uv, vec2 uv_dx, vec2 uv_dy) {
	if (pictures_across == 1) {
		return textureGrad(pictures, vec3(uv, float(texture_index)), uv_dx, uv_dy);
	}
	// An atlas is read unfiltered, from a mip level at which each texture still has a texel of its own.
	float side = float(textureSize(pictures, 0).x / pictures_across);
	float texels = max(length(uv_dx), length(uv_dy)) * side;
	int mip_level = int(round(log2(clamp(texels, 1.0, side))));
	int size = int(side) >> mip_level;
	ivec2 grid_cell = ivec2(texture_index, texture_index / pictures_across) % pictures_across;
	ivec2 texel = grid_cell * size + min(ivec2(fract(uv) * float(size)), size - 1);
	return texelFetch(pictures, ivec3(texel, texture_index / (pictures_across * pictures_across)), mip_level);
}

// Returns a cell's colour multiplier, which gives broad patches of lighter and darker ground.
vec3 ground_tint(vec3 cell) {
	vec2 ground = cell.xz + cell.y * vec2(0.7, -0.4);
	return 1.0 + value_noise_2d(ground / 32.0) * vec3(0.16, 0.07, -0.04) + 0.07 * value_noise_2d(ground / 8.0);
}
