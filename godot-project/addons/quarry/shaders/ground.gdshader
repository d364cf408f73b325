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
// Each picture is laid on again this many times across a chunk, to hide that it repeats.
const float BROAD = 5.0 / 32.0;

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
	float heaviest = largest(weights);
	float least = 0.4 * heaviest;
	if (two_types) {
		vec2 pairs = min(weights.xz, weights.yw);
		float second = max(min(max(weights.x, weights.y), max(weights.z, weights.w)), max(pairs.x, pairs.y));
		weights *= step(second, weights);
	}
	weights = max(weights - least, 0.0);
	return weights / dot(weights, vec4(1.0));
}

// One picture, seen along an axis. It is upright on walls.
vec3 projected(int picture, int axis, vec3 place, vec3 right, vec3 down) {
	vec3 u = axis == 0 ? vec3(0.0, 0.0, 1.0) : vec3(1.0, 0.0, 0.0);
	vec3 v = axis == 1 ? vec3(0.0, 0.0, 1.0) : vec3(0.0, -1.0, 0.0);
	vec2 uv = vec2(dot(u, place), dot(v, place));
	vec4 color = read_picture(picture, uv, vec2(dot(u, right), dot(v, right)), vec2(dot(u, down), dot(v, down)));
	return TO_LINEAR(color.rgb);
}

void fragment() {
	vec3 right = dFdx(point);
	vec3 down = dFdy(point);
	float pixel = max(length(right), length(down));
	// Finer lumps fade before they get smaller than a pixel and would shimmer.
	vec3 wrapped = mod(chunk_corner, PERIOD) + point;
	vec4 coarse = lumps(wrapped + 0.37) * (1.0 - smoothstep(0.3, 1.0, pixel));
	vec4 fine = vec4(0.0);
	if (pixel < 0.16) {
		fine = lumps(wrapped * 5.0 + coarse.xyz) * (1.0 - smoothstep(0.04, 0.16, pixel));
	}

	vec3 normal = normalize(direction);
	vec3 planes = max(abs(normal) - 0.6 * largest(vec4(abs(normal), 0.0)), 0.0);
	planes /= dot(planes, vec3(1.0));
	float upwards = normal.y + 0.12 * coarse.w + 0.06 * fine.w;
	int face = upwards > STEEP ? 0 : (upwards < -STEEP ? 2 : 1);
	vec4 weights = sharpened(COLOR, types, coarse.w + 0.35 * fine.w);
	vec3 place = point + 0.04 * coarse.xyz;

	vec3 albedo = vec3(0.0);
	vec3 emission = vec3(0.0);
	for (int slot = 0; slot < 4; slot++) {
		if (weights[slot] > 0.0) {
			int picture = int(read_palette(types[slot], TYPE_PICTURES)[face]);
			vec3 color = vec3(0.0);
			for (int axis = 0; axis < 3; axis++) {
				if (planes[axis] > 0.0) {
					color += projected(picture, axis, place, right, down) * planes[axis];
				}
			}
			color *= weights[slot];
			albedo += color * read_palette(types[slot], TYPE_COLOR).rgb;
			emission += color * read_palette(types[slot], TYPE_EMISSION).rgb;
		}
	}

	vec3 slope = 0.1 * coarse.xyz + 0.09 * fine.xyz;
	normal = normalize(normal - slope + normal * dot(slope, normal));
	NORMAL = normalize(mat3(VIEW_MATRIX) * (MODEL_NORMAL_MATRIX * normal));
	ALBEDO = FROM_LINEAR(albedo * patchiness(chunk_corner + point) * (1.0 + 0.08 * coarse.w + 0.07 * fine.w));
	EMISSION = FROM_LINEAR(emission);
	ROUGHNESS = 1.0;
	SPECULAR = 0.1;
}
