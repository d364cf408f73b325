// Each type's colours and textures, for the materials of all terrain.

#include "biome_tint.gdshaderinc"
#include "color.gdshaderinc"
#include "noise.gdshaderinc"
#include "textures.gdshaderinc"

// An entry for each type from 1, and then for each material of their meshes, in rows of 256 entries.
uniform sampler2D quarry_palette : filter_nearest, repeat_disable;
// Maps global space to the world's cells. Noise is sampled there, so it is continuous across chunks
// and merged faces.
uniform mat4 quarry_global_to_cells;
uniform float quarry_color_variation = 1.0;

// The cell at the origin of the mesh.
#define QUARRY_CORNER round((quarry_global_to_cells * MODEL_MATRIX[3]).xyz)

// The pixels of an entry. Its colour and its emission are linear.
const int TYPE_COLOR = 0;
const int TYPE_EMISSION = 1;
// The codes of the textures on its top, its sides, its bottom and its front.
const int TYPE_TEXTURES = 2;
// The entry of its mesh's first material or 0, the least alpha that can be seen, the cells a second that a liquid's current
// moves, and 1 if biomes tint it.
const int TYPE_DETAILS = 3;
// The codes of its relief, of its ORM map and of the texture on steep smooth ground, and 1 if it has a normal map.
// A relief has a normal's x and y in red and green, and a height in blue.
const int TYPE_MAPS = 4;
// The cells in one repeat, the number of frames, the seconds for each, and `VoxelType.texture_filter`.
const int TYPE_LAYOUT = 5;

// Returns one of a type's palette pixels. `pixel` is a TYPE_ constant.
vec4 read_palette(int type, int pixel) {
	int row = min((type - 1) / 256, textureSize(quarry_palette, 0).y - 1);
	return texelFetch(quarry_palette, ivec2((type - 1) % 256 * 6 + pixel, row), 0);
}

// Returns the id in the first two bytes of a vertex's COLOR.
int type_in_color(vec4 color) {
	return int(round(color.r * 255.0)) + int(round(color.g * 255.0)) * 256;
}

// Returns the code of the frame of a texture that is due now, given its type's TYPE_LAYOUT.
int current_frame(float code, vec4 type_layout) {
	int first = int(code);
	return is_animated(first) ? first + int(TIME / type_layout.z) % int(type_layout.y) : first;
}

// Returns whether a type's texels are sharp squares, given its TYPE_LAYOUT and one of its textures.
bool has_sharp_texels(vec4 type_layout, int code, bool is_block) {
	return type_layout.w == 0.0 ? is_block && is_pixel_art(code) : type_layout.w == 1.0;
}

// Returns the tint that biomes give a type at a point, in cells.
vec3 type_tint(int type, vec3 cell) {
	if (read_palette(type, TYPE_DETAILS).a > 0.5) {
		return biome_tint_at(cell.xz);
	}
	return vec3(1.0);
}

// Returns a cell's colour multiplier, which gives broad patches of lighter and darker ground.
vec3 ground_tint(vec3 cell) {
	vec2 ground = cell.xz + cell.y * vec2(0.7, -0.4);
	vec3 variation = value_noise_2d(ground / 32.0) * vec3(0.16, 0.07, -0.04) + 0.07 * value_noise_2d(ground / 8.0);
	return 1.0 + quarry_color_variation * variation;
}

// Returns how far a relief's normal leans along a texture's u and v, for each unit away from the surface.
vec2 relief_slope(vec4 relief) {
	vec2 tilt = (relief.xy * 255.0 - 128.0) / vec2(127.0, -127.0);
	return tilt * inversesqrt(max(1.0 - dot(tilt, tilt), 0.1));
}
