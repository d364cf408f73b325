// Each type's look, which cubes and smooth ground share.

#include "noise.gdshaderinc"

// Three pixels for each type from 1, in rows of 256 types: its colour and its emission, both linear,
// and the numbers of the pictures on its top, its sides and its bottom.
uniform sampler2D palette : filter_nearest, repeat_disable;
#ifdef QUARRY_GROUND
uniform sampler2DArray pictures : source_color, filter_linear_mipmap_anisotropic, repeat_enable;
#else
uniform sampler2DArray pictures : source_color, filter_nearest_mipmap_anisotropic, repeat_enable;
#endif
// With very many pictures, each layer is a grid of them with this many along its side.
uniform int pictures_across = 1;
// The noise is laid out in the world's cells, so it runs on across chunks and merged faces.
uniform mat4 global_to_cells;

// Compatibility reads textures, and takes ALBEDO and EMISSION, as sRGB.
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
#define TO_LINEAR(color) pow(color, vec3(2.2))
#define FROM_LINEAR(color) pow(color, vec3(1.0 / 2.2))
#else
#define TO_LINEAR(color) (color)
#define FROM_LINEAR(color) (color)
#endif

const int TYPE_COLOR = 0;
const int TYPE_EMISSION = 1;
const int TYPE_PICTURES = 2;

// One of a type's three pixels.
vec4 read_palette(int type, int pixel) {
	int row = min((type - 1) / 256, textureSize(palette, 0).y - 1);
	return texelFetch(palette, ivec2((type - 1) % 256 * 3 + pixel, row), 0);
}

// The picture repeats once for each unit of uv, which changes by `right` and `down` from pixel to pixel.
vec4 read_picture(int picture, vec2 uv, vec2 right, vec2 down) {
	if (pictures_across == 1) {
		return textureGrad(pictures, vec3(uv, float(picture)), right, down);
	}
	// Whole texels are fetched, from a level at which the picture still has one of its own.
	float side = float(textureSize(pictures, 0).x / pictures_across);
	float texels = max(length(right), length(down)) * side;
	int level = int(round(log2(clamp(texels, 1.0, side))));
	int size = int(side) >> level;
	ivec2 square = ivec2(picture, picture / pictures_across) % pictures_across;
	ivec2 texel = square * size + min(ivec2(fract(uv) * float(size)), size - 1);
	return texelFetch(pictures, ivec3(texel, picture / (pictures_across * pictures_across)), level);
}

// Broad patches of lighter and darker ground, by cell.
vec3 patchiness(vec3 cell) {
	vec2 ground = cell.xz + cell.y * vec2(0.7, -0.4);
	return 1.0 + patches(ground / 32.0) * vec3(0.16, 0.07, -0.04) + 0.07 * patches(ground / 8.0);
}
