// The built-in material of smooth ground: up to four types, each projected along three axes.
//
// A vertex's COLOR holds the weights of four types, and its UV and UV2 their ids over 65,535.
shader_type spatial;

#define QUARRY_GROUND
#include "types.gdshaderinc"

// Whether a pixel blends only its two heaviest types.
uniform bool two_types = false;

varying flat ivec4 types;
varying flat vec3 chunk_corner;
// In cells, from the chunk's corner.
varying vec3 point;
varying vec3 direction;

// Ground shows its top picture, or its bottom one, until its normal is this near to level.
const float STEEP = 0.4;

void vertex() {
	types = ivec4(round(vec4(UV, UV2) * 65535.0));
	chunk_corner = round((global_to_cells * MODEL_MATRIX[3]).xyz);
	point = VERTEX;
	direction = NORMAL;
}

float largest(vec4 values) {
	return max(max(values.x, values.y), max(values.z, values.w));
}

// Each type pushes its border back and forth in its own way, and the blend there is narrow.
vec4 sharpened(vec4 weights, ivec4 ids, float noise) {
	weights *= 1.0 + 0.6 * sin(vec4(ids % 64) * 2.4 + 3.0 * noise);
	if (two_types) {
		vec2 greater = max(weights.xz, weights.yw);
		vec2 lesser = min(weights.xz, weights.yw);
		weights *= step(max(min(greater.x, greater.y), max(lesser.x, lesser.y)), weights);
	}
	weights = max(weights - 0.4 * largest(weights), 0.0);
	return weights / dot(weights, vec4(1.0));
}

// Noise with this many lumps to a cell. It fades before they get smaller than a pixel and would shimmer.
vec4 octave(vec3 corner, vec3 place, float frequency, float pixel) {
	float fade = 1.0 - smoothstep(0.25, 0.8, pixel * frequency);
	return fade > 0.0 ? lumps(mod(corner * frequency, PERIOD) + place * frequency) * fade : vec4(0.0);
}

// A picture on each of three planes, upright on walls. `place` is a point, and its change from pixel
// to pixel.
vec3 triplanar(int picture, mat3 place, vec3 planes) {
	const vec2 UPRIGHT = vec2(1.0, -1.0);
	vec4 color = vec4(0.0);
	if (planes.x > 0.0) {
		color += planes.x * read_picture(picture, place[0].zy * UPRIGHT, place[1].zy, place[2].zy);
	}
	if (planes.y > 0.0) {
		color += planes.y * read_picture(picture, place[0].xz, place[1].xz, place[2].xz);
	}
	if (planes.z > 0.0) {
		color += planes.z * read_picture(picture, place[0].xy * UPRIGHT, place[1].xy, place[2].xy);
	}
	return TO_LINEAR(color.rgb);
}

void fragment() {
	mat3 place = mat3(point, dFdx(point), dFdy(point));
	float pixel = max(length(place[1]), length(place[2]));
	vec4 swells = octave(chunk_corner, point, 0.25, pixel);
	vec4 coarse = octave(chunk_corner, point + 0.3 * swells.xyz, 1.0, pixel);
	vec4 fine = octave(chunk_corner, point + 0.15 * coarse.xyz, 5.0, pixel);
	vec4 grain = octave(chunk_corner, point + 0.03 * fine.xyz, 28.0, pixel * 0.5);
	// Pictures wander a little, which hides that they repeat.
	place[0] += 0.22 * swells.xyz + 0.03 * coarse.xyz + 0.004 * grain.xyz;

	// At a sharp edge or the foot of a wall, normals lean so far that pictures would stretch.
	vec3 normal = normalize(direction);
	vec3 level = cross(place[1], place[2]);
	level *= sign(dot(level, normal)) / max(length(level), 1e-20);
	vec3 facing = normalize(mix(normal, level, 0.9 * (1.0 - smoothstep(0.75, 0.95, dot(level, normal)))));
	vec3 planes = max(abs(facing) - 0.7 * largest(vec4(abs(facing), 0.0)), 0.0);
	planes /= dot(planes, vec3(1.0));
	float ragged = coarse.w + 0.35 * fine.w + 0.15 * grain.w;
	float upwards = max(normal.y, facing.y) + 0.12 * ragged;
	vec3 face = upwards > STEEP ? vec3(1.0, 0.0, 0.0) : (upwards < -STEEP ? vec3(0.0, 0.0, 1.0) : vec3(0.0, 1.0, 0.0));

	vec3 albedo = vec3(0.0);
	vec3 emission = vec3(0.0);
	vec4 weights = sharpened(COLOR, types, ragged);
	ivec4 ids = types;
	for (int slot = 0; slot < 4; slot++) {
		if (weights.x > 0.0) {
			int picture = int(dot(read_palette(ids.x, TYPE_PICTURES).rgb, face));
			vec3 color = weights.x * triplanar(picture, place, planes);
			albedo += color * read_palette(ids.x, TYPE_COLOR).rgb;
			emission += color * read_palette(ids.x, TYPE_EMISSION).rgb;
		}
		weights = weights.yzwx;
		ids = ids.yzwx;
	}

	// Steep ground is more rugged.
	float rugged = 1.6 - max(normal.y, 0.0);
	vec3 slope = rugged * (0.1 * swells.xyz + 0.09 * coarse.xyz + 0.08 * fine.xyz) + 0.1 * grain.xyz;
	normal = normalize(normal - slope + normal * dot(slope, normal));
	NORMAL = normalize(mat3(VIEW_MATRIX) * (MODEL_NORMAL_MATRIX * normal));
	// Under even ambient light, shade would have no shape at all. So more of it comes from above.
	AO = clamp(0.68 + dot(normal - 0.8 * slope, vec3(0.14, 0.3, 0.08)), 0.2, 1.0);
	float mottle = 1.0 + 0.08 * (rugged * swells.w + coarse.w + fine.w) + 0.16 * grain.w;
	ALBEDO = FROM_LINEAR(albedo * patchiness(chunk_corner + point) * mottle);
	EMISSION = FROM_LINEAR(emission);
	ROUGHNESS = 1.0;
	SPECULAR = 0.1;
}
