// The built-in material of smooth ground: up to four types, each projected along three axes.
//
// A vertex's COLOR holds the weights of four types, and its UV and UV2 their ids over 65,535.
shader_type spatial;

#define QUARRY_GROUND
#include "types.gdshaderinc"
#ifdef QUARRY_LIGHT
#include "terrain_light.gdshaderinc"
#endif

// Whether a pixel blends only its two heaviest types.
uniform bool two_types = false;

varying flat ivec4 types;
varying flat vec3 chunk_corner;
// The position in cells, from the chunk's corner.
varying vec3 local_position;
varying vec3 vertex_normal;
varying vec3 biome_tint;

// Ground shows its top or bottom texture while the size of its normal's y is above this.
const float MIN_TOP_NORMAL_Y = 0.4;

void vertex() {
	types = ivec4(round(vec4(UV, UV2) * 65535.0));
	chunk_corner = round((global_to_cells * MODEL_MATRIX[3]).xyz);
	local_position = VERTEX;
	vertex_normal = NORMAL;
	float tinted = 0.0;
	for (int slot = 0; slot < 4; slot++) {
		tinted += read_palette(max(types[slot], 1), TYPE_DETAILS).a;
	}
	biome_tint = vec3(1.0);
	if (tinted > 0.5) {
		biome_tint = biome_tint_at(chunk_corner.xz + VERTEX.xz);
	}
#ifdef QUARRY_LIGHT
	voxel_light = vertex_light(CUSTOM0.x);
#endif
}

float max_component(vec4 values) {
	return max(max(values.x, values.y), max(values.z, values.w));
}

// Returns normalised weights with a narrow blend. Noise moves the border of each type differently.
vec4 sharpen_weights(vec4 weights, ivec4 ids, float noise) {
	weights *= 1.0 + 0.6 * sin(vec4(ids % 64) * 2.4 + 3.0 * noise);
	if (two_types) {
		vec2 greater = max(weights.xz, weights.yw);
		vec2 lesser = min(weights.xz, weights.yw);
		weights *= step(max(min(greater.x, greater.y), max(lesser.x, lesser.y)), weights);
	}
	weights = max(weights - 0.4 * max_component(weights), 0.0);
	return weights / dot(weights, vec4(1.0));
}

// Returns 3D noise with `frequency` features per cell. It fades out before they get smaller than a
// pixel, to avoid aliasing.
vec4 noise_octave(vec3 corner, vec3 coords, float frequency, float pixel_size) {
	float fade = 1.0 - smoothstep(0.25, 0.8, pixel_size * frequency);
	return fade > 0.0 ? value_noise_3d(mod(corner * frequency, NOISE_PERIOD) + coords * frequency) * fade : vec4(0.0);
}

// Samples a texture on three planes, upright on walls. The columns of `coords` are a position and its
// two screen-space derivatives.
vec4 triplanar(int texture_index, mat3 coords, vec3 plane_weights) {
	const vec2 UPRIGHT = vec2(1.0, -1.0);
	vec4 color = vec4(0.0);
	if (plane_weights.x > 0.0) {
		color += plane_weights.x * sample_texture(texture_index, coords[0].zy * UPRIGHT, coords[1].zy, coords[2].zy);
	}
	if (plane_weights.y > 0.0) {
		color += plane_weights.y * sample_texture(texture_index, coords[0].xz, coords[1].xz, coords[2].xz);
	}
	if (plane_weights.z > 0.0) {
		color += plane_weights.z * sample_texture(texture_index, coords[0].xy * UPRIGHT, coords[1].xy, coords[2].xy);
	}
	return vec4(TO_LINEAR(color.rgb), color.a);
}

void fragment() {
	mat3 coords = mat3(local_position, dFdx(local_position), dFdy(local_position));
	float pixel_size = max(length(coords[1]), length(coords[2]));
	vec4 broad = noise_octave(chunk_corner, local_position, 0.25, pixel_size);
	vec4 coarse = noise_octave(chunk_corner, local_position + 0.3 * broad.xyz, 1.0, pixel_size);
	vec4 fine = noise_octave(chunk_corner, local_position + 0.15 * coarse.xyz, 5.0, pixel_size);
	vec4 grain = noise_octave(chunk_corner, local_position + 0.03 * fine.xyz, 28.0, pixel_size * 0.5);
	// Warping the texture coordinates a little hides the tiling.
	coords[0] += 0.22 * broad.xyz + 0.03 * coarse.xyz + 0.004 * grain.xyz;

	// At a sharp edge or the foot of a wall, vertex normals lean so far that textures would stretch,
	// so the triangle's own normal picks the planes there.
	vec3 normal = normalize(vertex_normal);
	vec3 face_normal = cross(coords[1], coords[2]);
	face_normal *= sign(dot(face_normal, normal)) / max(length(face_normal), 1e-20);
	float sharpness = 1.0 - smoothstep(0.75, 0.95, dot(face_normal, normal));
	vec3 projection_normal = normalize(mix(normal, face_normal, 0.9 * sharpness));
	vec3 plane_weights = max(abs(projection_normal) - 0.7 * max_component(vec4(abs(projection_normal), 0.0)), 0.0);
	plane_weights /= dot(plane_weights, vec3(1.0));
	float border_noise = coarse.w + 0.35 * fine.w + 0.15 * grain.w;
	float normal_y = max(normal.y, projection_normal.y) + 0.12 * border_noise;
	vec3 side_or_bottom = normal_y < -MIN_TOP_NORMAL_Y ? vec3(0.0, 0.0, 1.0) : vec3(0.0, 1.0, 0.0);
	vec3 face = normal_y > MIN_TOP_NORMAL_Y ? vec3(1.0, 0.0, 0.0) : side_or_bottom;

	vec3 albedo = vec3(0.0);
	vec3 emission = vec3(0.0);
	vec4 weights = sharpen_weights(COLOR, types, border_noise);
	ivec4 ids = types;
	for (int slot = 0; slot < 4; slot++) {
		if (weights.x > 0.0) {
			int texture_index = int(dot(read_palette(ids.x, TYPE_TEXTURES).rgb, face));
			vec4 texel = triplanar(texture_index, coords, plane_weights);
			vec3 color = weights.x * texel.rgb;
			vec3 tint = masked_tint(biome_tint, texel.a * read_palette(ids.x, TYPE_DETAILS).a);
			albedo += color * tint * read_palette(ids.x, TYPE_COLOR).rgb;
			emission += color * read_palette(ids.x, TYPE_EMISSION).rgb;
		}
		weights = weights.yzwx;
		ids = ids.yzwx;
	}

	// Steep ground gets stronger bumps.
	float bump_strength = 1.6 - max(normal.y, 0.0);
	vec3 bump = bump_strength * (0.1 * broad.xyz + 0.09 * coarse.xyz + 0.08 * fine.xyz) + 0.1 * grain.xyz;
	normal = normalize(normal - bump + normal * dot(bump, normal));
	NORMAL = normalize(mat3(VIEW_MATRIX) * (MODEL_NORMAL_MATRIX * normal));
	// Uniform ambient light would make shadowed ground look flat, so upward faces get more of it.
	AO = clamp(0.68 + dot(normal - 0.8 * bump, vec3(0.14, 0.3, 0.08)), 0.2, 1.0);
	float mottle = 1.0 + 0.08 * (bump_strength * broad.w + coarse.w + fine.w) + 0.16 * grain.w;
	ALBEDO = FROM_LINEAR(albedo * ground_tint(chunk_corner + local_position) * mottle);
	EMISSION = FROM_LINEAR(emission);
	ROUGHNESS = 1.0;
	SPECULAR = 0.1;
#ifdef QUARRY_LIGHT
	// The same shading by the bumps gives form to the light of lamps.
	EMISSION = max(EMISSION, ALBEDO * lamp_brightness(voxel_light.rgb) * (0.15 + 0.85 * AO));
	AO *= sky_brightness(voxel_light.a);
	light_response = vec2(sun_brightness(voxel_light.a), SPECULAR);
#endif
}
