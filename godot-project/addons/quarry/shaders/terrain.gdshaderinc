// What the terrain's three built-in materials share: each type's look, soft corners, gentle noise.
//
// A vertex's COLOR holds its type's low and high byte, and then the light that occlusion leaves.

// Three pixels for each type from 1, in rows of 256 types: its colour and its emission, both linear,
// and the numbers of the pictures on its top, its sides and its bottom.
uniform sampler2D palette : filter_nearest, repeat_disable;
uniform sampler2DArray pictures : source_color, filter_nearest_mipmap_anisotropic, repeat_enable;
// With very many pictures, each layer is a grid of them with this many along its side.
uniform int pictures_across = 1;
// The noise is laid out in the world's cells, so it runs on across chunks and merged faces.
uniform mat4 global_to_cells;

varying flat vec4 type_color;
varying flat vec4 emission_and_picture;
// From the chunk's corner, a little way into the cell, so that a face never rounds to its neighbour.
varying vec3 inside;
varying flat vec3 chunk_corner;
varying float openness;

// The same noise comes round after this many cells, which keeps the hash precise far out.
const float PERIOD = 4096.0;

// Compatibility reads textures, and takes ALBEDO and EMISSION, as sRGB.
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
#define TO_LINEAR(color) pow(color, vec3(2.2))
#define FROM_LINEAR(color) pow(color, vec3(1.0 / 2.2))
#else
#define TO_LINEAR(color) (color)
#define FROM_LINEAR(color) (color)
#endif

// From -1 to 1, for each whole point.
float random(vec3 point) {
	uvec3 whole = uvec3(mod(point, PERIOD));
	uint bits = whole.x * 0x2c9277b5u + whole.y * 0x5f356495u + whole.z * 0x6d2b79f5u;
	bits = (bits ^ (bits >> 15u)) * 0x2c9277b5u;
	bits = (bits ^ (bits >> 13u)) * 0x5f356495u;
	return float(bits >> 16u) / 32767.5 - 1.0;
}

// Smooth, from -1 to 1, with about one bump in each unit.
float patches(vec2 point) {
	vec2 low = floor(point);
	vec2 share = smoothstep(0.0, 1.0, point - low);
	float near = mix(random(vec3(low, 0.0)), random(vec3(low + vec2(1.0, 0.0), 0.0)), share.x);
	float far = mix(random(vec3(low + vec2(0.0, 1.0), 0.0)), random(vec3(low + 1.0, 0.0)), share.x);
	return mix(near, far, share.y);
}

// The picture repeats once for each unit of uv.
vec4 read_picture(int picture, vec2 uv) {
	if (pictures_across == 1) {
		return texture(pictures, vec3(uv, float(picture)));
	}
	// Whole texels are fetched, from a level at which the picture still has one of its own.
	float side = float(textureSize(pictures, 0).x / pictures_across);
	float texels = max(length(dFdx(uv)), length(dFdy(uv))) * side;
	int level = int(round(log2(clamp(texels, 1.0, side))));
	int size = int(side) >> level;
	ivec2 square = ivec2(picture, picture / pictures_across) % pictures_across;
	ivec2 texel = square * size + min(ivec2(fract(uv) * float(size)), size - 1);
	return texelFetch(pictures, ivec3(texel, picture / (pictures_across * pictures_across)), level);
}

void vertex() {
	int index = int(round(COLOR.r * 255.0)) + int(round(COLOR.g * 255.0)) * 256 - 1;
	ivec2 entry = ivec2(index % 256 * 3, min(index / 256, textureSize(palette, 0).y - 1));
	vec3 normal = round(NORMAL);
	vec3 faces = texelFetch(palette, entry + ivec2(2, 0), 0).rgb;
	type_color = texelFetch(palette, entry, 0);
	emission_and_picture = vec4(texelFetch(palette, entry + ivec2(1, 0), 0).rgb, faces[1 - int(normal.y)]);

	// Pictures are upright on sides, and never mirrored.
	vec2 on_side = vec2(VERTEX.x * normal.z - VERTEX.z * normal.x, -VERTEX.y);
	UV = normal.y == 0.0 ? on_side : vec2(VERTEX.x, VERTEX.z * normal.y);
	inside = VERTEX - normal * 0.1;
	chunk_corner = round((global_to_cells * MODEL_MATRIX[3]).xyz);
	openness = COLOR.b;
}

void fragment() {
	vec4 picture = read_picture(int(emission_and_picture.a), UV);
	picture.rgb = TO_LINEAR(picture.rgb);

	vec3 cell = chunk_corner + floor(inside);
	vec2 ground = cell.xz + cell.y * vec2(0.7, -0.4);
	// Cells differ a little, until they get smaller than a pixel and would shimmer.
	float detail = 1.0 - smoothstep(0.5, 1.5, length(fwidth(inside)));
	vec3 tint = 1.0 + patches(ground / 32.0) * vec3(0.16, 0.07, -0.04) + 0.07 * patches(ground / 8.0);
	tint *= (1.0 + 0.05 * random(cell) * detail) * mix(0.3, 1.0, openness);

	ALBEDO = FROM_LINEAR(picture.rgb * type_color.rgb * tint);
	EMISSION = FROM_LINEAR(picture.rgb * emission_and_picture.rgb);
	ROUGHNESS = 1.0;
	SPECULAR = 0.1;
#ifdef QUARRY_CUTOUT
	ALPHA = picture.a * type_color.a;
	ALPHA_SCISSOR_THRESHOLD = 0.5;
#endif
#ifdef QUARRY_BLENDED
	ALPHA = picture.a * type_color.a;
	ROUGHNESS = 0.15;
	SPECULAR = 0.5;
#endif
}
