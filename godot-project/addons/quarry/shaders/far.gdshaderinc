// The surface of distant terrain: what the near surfaces average out to from afar.
//
// A vertex's COLOR holds its type's low and high byte, its light, and its slot: 255 on a box, and on
// ground from 0 to 3 and different at each corner of a quad. Its UV holds a type of leaves over
// 65,535, and the share of the land that they cover.

#include "triplanar.gdshaderinc"

// Whether near ground is a smooth surface. Otherwise a slope is shaded as the stairs that it is.
uniform bool quarry_is_smooth = false;

// For each slot, the interpolation weight of that corner, and the weight times each byte of the corner's type.
// Interpolation is not precise enough for a whole id.
varying vec4 quarry_weights;
varying vec4 quarry_low_bytes;
varying vec4 quarry_high_bytes;
// The canopy's colour times its share of the land, and that share in alpha.
varying vec4 quarry_canopy;
// In cells, from the tile's corner.
varying vec3 quarry_position;
varying flat vec3 quarry_corner;
varying vec3 quarry_normal;
varying vec3 quarry_tint;

const vec3 TOP_FACE = vec3(1.0, 0.0, 0.0);
const vec3 SIDE_FACE = vec3(0.0, 1.0, 0.0);
const vec3 BOTTOM_FACE = vec3(0.0, 0.0, 1.0);
// The light that occlusion leaves on a stair's riser, and on a tread as narrow as its riser.
const float RISER_LIGHT = 0.7;
const float TREAD_LIGHT = 0.8;
// The height of a stair in cells, where stairs are wide enough to see.
const float STAIR_HEIGHT = 2.0;
// Stairs are raised by this share of their height, so that level ground never passes through their centres.
const float STAIR_BIAS = 0.25;

// Returns the average linear colour of the texture on one face of a type, under a biome's tint.
vec3 mean_color(int type, vec3 face, vec3 tint) {
	int code = int(dot(read_palette(type, TYPE_TEXTURES).rgb, face));
	vec4 texel = sample_texture(code, vec2(0.5), vec2(1.0, 0.0), vec2(0.0, 1.0), false);
	vec4 details = read_palette(type, TYPE_DETAILS);
	// Only an opaque type's alpha is a mask.
	return srgb_as_linear(texel.rgb) * masked_tint(tint, details.a * (details.g > 0.0 ? 1.0 : texel.a));
}

void vertex() {
	int canopy_type = max(int(round(UV.x * 65535.0)), 1);
	vec4 slot = vec4(equal(ivec4(int(round(COLOR.a * 255.0)) % 4), ivec4(0, 1, 2, 3)));
	vec3 corner = QUARRY_CORNER;
	vec3 tint = vec3(1.0);
	if (quarry_biome_octaves[0].w > 0.0) {
		tint = biome_tint_at(corner.xz + VERTEX.xz);
	}
	quarry_weights = slot;
	quarry_low_bytes = slot * round(COLOR.r * 255.0);
	quarry_high_bytes = slot * round(COLOR.g * 255.0);
	quarry_canopy = vec4(read_palette(canopy_type, TYPE_COLOR).rgb * mean_color(canopy_type, SIDE_FACE, tint) * UV.y, UV.y);
	quarry_position = VERTEX;
	quarry_corner = corner;
	quarry_normal = NORMAL;
	quarry_tint = tint;
	QUARRY_VERTEX
}

// Returns the types at the corners around a pixel. Of several that are alike, the first gets all their weight.
ivec4 corner_types(out vec4 weights) {
	vec4 divisors = mix(vec4(1.0), quarry_weights, step(1e-6, abs(quarry_weights)));
	vec4 ids = clamp(round(quarry_low_bytes / divisors) + 256.0 * round(quarry_high_bytes / divisors), 1.0, 65535.0);
	vec4 own = max(quarry_weights, 0.0);
	weights = own + own.yzwx * vec4(equal(ids, ids.yzwx)) + own.zwxy * vec4(equal(ids, ids.zwxy)) + own.wxyz * vec4(equal(ids, ids.wxyz));
	weights *= vec4(1.0, float(ids.y != ids.x), float(all(notEqual(ids.zz, ids.xy))), float(all(notEqual(ids.www, ids.xyz))));
	return ivec4(ids);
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

// Fills in a surface of blocks: a proxy box, or else the stairs of a slope. `view` leads to the eye, in cells.
void sample_blocks(inout QuarrySurface surface, ivec4 ids, vec4 weights, bool is_box, vec3 view, vec2 footprint, mat3 to_global) {
	vec3 normal = normalize(quarry_normal);
	vec3 cell = quarry_corner + quarry_position;
	float detail = 1.0 - smoothstep(0.25, 0.9, min(footprint.x, footprint.y) / STAIR_HEIGHT);
	// Noise makes the border between types irregular.
	weights *= 1.0 + 0.4 * sin(vec4(ids % 64) * 2.4 + 3.0 * value_noise_2d((cell.xz + cell.y) / 4.0) * detail);
	int type = heaviest_type(ids, weights);
	vec3 top_color = mean_color(type, normal.y < -0.5 ? BOTTOM_FACE : TOP_FACE, quarry_tint);
	vec3 side_color = mean_color(type, SIDE_FACE, quarry_tint);
	vec3 albedo = abs(normal.y) > 0.5 ? top_color : side_color;
	if (!is_box) {
		vec3 cube;
		vec3 faces = stair_faces(quarry_position / STAIR_HEIGHT, normal, view, detail, cube);
		float tread = mix(1.0, TREAD_LIGHT, min(length(normal.xz) / normal.y, 1.0));
		albedo = mix(side_color * RISER_LIGHT, top_color * tread, faces.y);
		albedo *= 1.0 + 0.1 * quarry_color_variation * hash_noise(cube) * detail * (1.0 - faces.y);
		normal = normalize(faces * vec3(sign(view.x), 1.0, sign(view.z)) + 1e-5);
	}
	albedo *= mix(ground_tint(cell), vec3(1.0), smoothstep(16.0, 64.0, max(footprint.x, footprint.y)));
	surface.type = type;
	surface.albedo = albedo * read_palette(type, TYPE_COLOR).rgb;
	surface.emission = read_palette(type, TYPE_EMISSION).rgb * side_color;
	surface.normal = normalize(to_global * normal);
}

// `to_eye` is a global direction.
QuarrySurface far_surface(vec3 position, vec3 to_eye, mat3 to_global, vec4 color) {
	QuarrySurface surface = plain_surface(0, position);
	mat3 coords = mat3(quarry_position, dFdx(quarry_position), dFdy(quarry_position));
	vec2 footprint = vec2(length(coords[1]), length(coords[2]));
	vec3 view = normalize(to_eye * to_global);
	vec4 weights;
	ivec4 ids = corner_types(weights);
	if (quarry_is_smooth && color.a < 0.5) {
		sample_ground(surface, ids, weights, quarry_corner, coords, normalize(quarry_normal), to_global, max(quarry_tint, 0.0));
	} else {
		sample_blocks(surface, ids, weights, color.a > 0.5, view, footprint, to_global);
	}
	// With MSAA, a varying is extrapolated beyond a thin triangle.
	surface.albedo *= mix(0.3, 1.0, clamp(color.b, 0.0, 1.0));

	// Trees have height, so from the side the canopy hides more than its share of the land.
	vec2 canopy_uv = (quarry_corner + quarry_position).xz / 12.0;
	float canopy_noise = value_noise_2d(canopy_uv) * (1.0 - smoothstep(24.0, 96.0, max(footprint.x, footprint.y)));
	float cover = smoothstep(0.04, 0.3, quarry_canopy.a * (1.0 + canopy_noise) * (1.6 - abs(view.y)));
	vec3 canopy_color = clamp(quarry_canopy.rgb / max(quarry_canopy.a, 1e-4), 0.0, 1.0);
	surface.albedo = mix(surface.albedo, canopy_color * (0.85 + 0.3 * value_noise_2d(canopy_uv * 1.7 + 40.0)), cover);
	surface.normal = normalize(surface.normal + cover * to_global * vec3(view.x, 0.0, view.z) / length(to_global[1]));
	surface.emission *= 1.0 - cover;
	return surface;
}

#define QUARRY_SURFACE far_surface(QUARRY_POSITION, mat3(INV_VIEW_MATRIX) * VIEW, mat3(MODEL_MATRIX), COLOR)
