// The built-in material of distant terrain: what the near materials average out to from afar.
//
// A vertex's COLOR holds its type's low and high byte, its light, and its slot: 255 on a box, and on
// ground from 0 to 3 and different at each corner of a quad. Its UV holds a type of leaves over
// 65,535, and the share of the land that they cover.
shader_type spatial;

#include "types.gdshaderinc"

// Whether near ground is a smooth surface. Otherwise a slope is shaded as the stairs that it is.
uniform bool is_smooth = false;

// For each slot, the interpolation weight of that corner, and the weight times the corner's type.
varying vec4 weights;
varying vec4 weighted_types;
// The canopy's colour times its share of the land, and that share in alpha.
varying vec4 canopy;
// The position in cells, from the tile's corner.
varying vec3 local_position;
varying flat vec3 tile_corner;
varying vec3 vertex_normal;
varying vec3 to_eye;
varying vec3 biome_tint;

const vec3 TOP = vec3(1.0, 0.0, 0.0);
const vec3 SIDE = vec3(0.0, 1.0, 0.0);
const vec3 BOTTOM = vec3(0.0, 0.0, 1.0);
// Smooth ground shows its top texture while its normal's y is above this, as in `ground.gdshader`.
const float MIN_TOP_NORMAL_Y = 0.4;
// The light that occlusion leaves on a stair's riser, and on a tread as narrow as its riser.
const float RISER_LIGHT = 0.7;
const float TREAD_LIGHT = 0.8;
// The height of a stair in cells, where stairs are wide enough to see.
const float STAIR_HEIGHT = 2.0;
// Stairs are raised by this share of their height, so that level ground never passes through their centres.
const float STAIR_BIAS = 0.25;

// Returns the average linear colour of the texture on one face of a type, under a biome's tint.
vec3 mean_color(int type, vec3 face, vec3 tint) {
	int texture_index = int(dot(read_palette(type, TYPE_TEXTURES).rgb, face));
	vec4 texel = sample_texture(texture_index, vec2(0.5), vec2(1.0, 0.0), vec2(0.0, 1.0));
	vec4 details = read_palette(type, TYPE_DETAILS);
	// Only an opaque type's alpha is a mask.
	return TO_LINEAR(texel.rgb) * masked_tint(tint, details.a * (details.g > 0.0 ? 1.0 : texel.a));
}

void vertex() {
	int type = int(round(COLOR.r * 255.0)) + int(round(COLOR.g * 255.0)) * 256;
	int canopy_type = max(int(round(UV.x * 65535.0)), 1);
	weights = vec4(equal(ivec4(int(round(COLOR.a * 255.0)) % 4), ivec4(0, 1, 2, 3)));
	weighted_types = weights * float(type);
	local_position = VERTEX;
	tile_corner = round((global_to_cells * MODEL_MATRIX[3]).xyz);
	biome_tint = vec3(1.0);
	if (biome_octaves[0].w > 0.0) {
		biome_tint = biome_tint_at(tile_corner.xz + VERTEX.xz);
	}
	canopy = vec4(read_palette(canopy_type, TYPE_COLOR).rgb * mean_color(canopy_type, SIDE, biome_tint) * UV.y, UV.y);
	vertex_normal = NORMAL;
	bool is_orthographic = PROJECTION_MATRIX[3][3] > 0.5;
	vec3 in_view = is_orthographic ? vec3(0.0, 0.0, 1.0) : -(MODELVIEW_MATRIX * vec4(VERTEX, 1.0)).xyz;
	to_eye = in_view * mat3(MODELVIEW_MATRIX);
}

// Returns the type of the nearest corners. Noise makes the border between types irregular.
int pick_type(vec4 corner_weights, vec4 weighted, float noise) {
	vec4 ids = round(weighted / max(corner_weights, 1e-4));
	vec4 scores = corner_weights + corner_weights.yzwx * vec4(equal(ids, ids.yzwx));
	scores += corner_weights.zwxy * vec4(equal(ids, ids.zwxy)) + corner_weights.wxyz * vec4(equal(ids, ids.wxyz));
	scores *= 1.0 + 0.4 * sin(mod(ids, 64.0) * 2.4 + 3.0 * noise);
	vec2 best = max(scores.xy, scores.zw);
	vec2 best_ids = mix(ids.zw, ids.xy, step(scores.zw, scores.xy));
	return max(int(best.x > best.y ? best_ids.x : best_ids.y), 1);
}

// Returns the share of a pixel that each axis's faces cover, on the stairs of a slope. Where stairs
// are wide enough to see, a DDA finds the one face that the view ray hits, and `cube` is its stair.
vec3 stair_faces(vec3 position, vec3 normal, vec3 view, float detail, out vec3 cube) {
	// Even from below, level ground shows its top.
	vec3 faces = max(normal * vec3(view.x, max(view.y, 0.04), view.z), 1e-6);
	faces /= dot(faces, vec3(1.0));
	vec3 start = position + view * (0.5 * dot(abs(normal), vec3(1.0)) + STAIR_BIAS) / max(dot(normal, view), 0.1);
	vec3 step_sign = 1.0 - 2.0 * step(0.0, view);
	vec3 t_delta = 1.0 / max(abs(view), 1e-5);
	cube = floor(start);
	vec3 t_max = abs(cube + max(step_sign, 0.0) - start) * t_delta;
	for (int count = 0; count < 12 && detail > 0.0; count++) {
		vec3 axis = step(t_max, min(t_max.yzx, t_max.zxy));
		cube += axis * step_sign;
		t_max += axis * t_delta;
		if (dot(cube + 0.5 - position, normal) < STAIR_BIAS) {
			return mix(faces, axis, detail);
		}
	}
	return faces;
}

void fragment() {
	vec3 normal = normalize(vertex_normal);
	vec3 view = normalize(to_eye);
	vec3 cell = tile_corner + local_position;
	vec2 footprint = vec2(length(dFdx(local_position)), length(dFdy(local_position)));
	float pixel_size = max(footprint.x, footprint.y);
	float detail = 1.0 - smoothstep(0.25, 0.9, min(footprint.x, footprint.y) / STAIR_HEIGHT);
	int type = pick_type(weights, weighted_types, value_noise_2d((cell.xz + cell.y) / 4.0) * detail);
	vec3 top_color = mean_color(type, normal.y < -0.5 ? BOTTOM : TOP, biome_tint);
	vec3 side_color = mean_color(type, SIDE, biome_tint);
	vec3 emission = read_palette(type, TYPE_EMISSION).rgb * side_color;
	vec3 albedo = abs(normal.y) > 0.5 ? top_color : side_color;
	AO = 1.0;
	if (COLOR.a < 0.5 && is_smooth) {
		vec4 bumps = detail > 0.0 ? value_noise_3d(mod(cell * 0.25, NOISE_PERIOD)) * detail : vec4(0.0);
		float bump_strength = 1.6 - normal.y;
		normal = normalize(normal - 0.12 * bump_strength * bumps.xyz);
		albedo = mix(side_color, top_color, smoothstep(MIN_TOP_NORMAL_Y - 0.05, MIN_TOP_NORMAL_Y + 0.05, normal.y));
		albedo *= 1.0 + 0.08 * bump_strength * bumps.w;
		AO = 0.68 + dot(normal, vec3(0.14, 0.3, 0.08));
	} else if (COLOR.a < 0.5) {
		vec3 cube;
		vec3 faces = stair_faces(local_position / STAIR_HEIGHT, normal, view, detail, cube);
		float tread = mix(1.0, TREAD_LIGHT, min(length(normal.xz) / normal.y, 1.0));
		albedo = mix(side_color * RISER_LIGHT, top_color * tread, faces.y);
		albedo *= 1.0 + 0.1 * hash_noise(cube) * detail * (1.0 - faces.y);
		normal = normalize(faces * vec3(sign(view.x), 1.0, sign(view.z)) + 1e-5);
	}

	albedo *= read_palette(type, TYPE_COLOR).rgb * mix(0.3, 1.0, COLOR.b);

	// Trees have height, so from the side the canopy hides more than its share of the land.
	vec2 canopy_uv = cell.xz / 12.0;
	float canopy_noise = value_noise_2d(canopy_uv) * (1.0 - smoothstep(24.0, 96.0, pixel_size));
	float canopy_cover = smoothstep(0.04, 0.3, canopy.a * (1.0 + canopy_noise) * (1.6 - abs(view.y)));
	vec3 canopy_color = canopy.rgb / max(canopy.a, 1e-4) * (0.85 + 0.3 * value_noise_2d(canopy_uv * 1.7 + 40.0));
	albedo = mix(albedo, canopy_color, canopy_cover);
	normal = normalize(normal + canopy_cover * vec3(view.x, 0.0, view.z));

	NORMAL = normalize(mat3(VIEW_MATRIX) * (MODEL_NORMAL_MATRIX * normal));
	ALBEDO = FROM_LINEAR(albedo * mix(ground_tint(cell), vec3(1.0), smoothstep(16.0, 64.0, pixel_size)));
	EMISSION = FROM_LINEAR(emission * (1.0 - canopy_cover));
	ROUGHNESS = 1.0;
	SPECULAR = 0.1;
}
