// The terrain's built-in material: a colour for each type, soft corners, and gentle noise.
//
// A vertex's COLOR holds its type's low and high byte, and then the light that occlusion leaves.
shader_type spatial;

// A column for each type from 1. Row 0 has the colour of tops, and row 1 of all other faces.
uniform sampler2D palette : filter_nearest, repeat_disable;
// The pattern is laid out in the world's cells, so it runs on across chunks and merged faces.
uniform mat4 global_to_cells;

varying flat vec3 top_color;
varying flat vec3 side_color;
varying flat vec3 cell_normal;
varying vec3 cell_position;
varying float openness;

// The same pattern comes round after this many cells, which keeps the hash precise far out.
const float PERIOD = 4096.0;
const float GRAINS_PER_CELL = 4.0;

vec3 to_linear(vec3 srgb) {
	return pow(srgb, vec3(2.2));
}

vec3 to_albedo(vec3 linear) {
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	// This renderer takes ALBEDO as sRGB.
	return pow(linear, vec3(1.0 / 2.2));
#else
	return linear;
#endif
}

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

void vertex() {
	int type = int(round(COLOR.r * 255.0)) + int(round(COLOR.g * 255.0)) * 256;
	top_color = to_linear(texelFetch(palette, ivec2(type - 1, 0), 0).rgb);
	side_color = to_linear(texelFetch(palette, ivec2(type - 1, 1), 0).rgb);
	cell_normal = round(NORMAL);
	cell_position = round((global_to_cells * MODEL_MATRIX[3]).xyz) + VERTEX;
	openness = COLOR.b;
}

void fragment() {
	// A little way into the cell, so that a face never rounds to its neighbour.
	vec3 inside = cell_position - cell_normal * 0.1;
	vec3 cell = floor(inside);
	vec3 grain = floor(inside * GRAINS_PER_CELL);
	// Detail fades out before it gets smaller than a pixel, and would shimmer.
	float pixel = length(fwidth(cell_position));
	float grain_detail = 1.0 - smoothstep(0.1, 0.3, pixel);
	float cell_detail = 1.0 - smoothstep(0.5, 1.5, pixel);

	// The top's colour hangs over the edge of a side, as grass does.
	float fringe = 0.7 + 0.12 * random(vec3(grain.x, cell.y, grain.z)) * grain_detail;
	float on_fringe = smoothstep(-pixel, pixel, 2.0 * (inside.y - cell.y - fringe));
	float topness = abs(cell_normal.y) > 0.5 ? max(cell_normal.y, 0.0) : mix(0.6, on_fringe, cell_detail);
	vec3 color = mix(side_color, top_color, topness);

	vec2 ground = cell.xz + cell.y * vec2(0.7, -0.4);
	float broad = patches(ground / 32.0);
	color *= 1.0 + broad * vec3(0.16, 0.07, -0.04) + 0.08 * patches(ground / 8.0);
	color *= 1.0 + 0.07 * random(cell) * cell_detail + 0.07 * random(grain) * grain_detail;

	ALBEDO = to_albedo(color * mix(0.3, 1.0, openness));
	ROUGHNESS = 1.0;
	SPECULAR = 0.1;
}
