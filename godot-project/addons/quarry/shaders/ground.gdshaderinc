// The surface of smooth ground.
//
// A vertex's COLOR holds the weights of four types, and its UV and UV2 their ids over 65,535.

#include "triplanar.gdshaderinc"

varying flat ivec4 quarry_types;
varying flat vec3 quarry_corner;
// In cells, from the chunk's corner.
varying vec3 quarry_position;
varying vec3 quarry_normal;
varying vec3 quarry_tint;

void vertex() {
	ivec4 ids = ivec4(round(vec4(UV, UV2) * 65535.0));
	vec3 corner = QUARRY_CORNER;
	quarry_types = ids;
	quarry_corner = corner;
	quarry_position = VERTEX;
	quarry_normal = NORMAL;
	float tinted = 0.0;
	for (int slot = 0; slot < 4; slot++) {
		tinted += read_palette(max(ids[slot], 1), TYPE_DETAILS).a;
	}
	quarry_tint = vec3(1.0);
	if (tinted > 0.5) {
		quarry_tint = biome_tint_at(corner.xz + VERTEX.xz);
	}
	QUARRY_READ_LIGHT
	QUARRY_VERTEX
}

QuarrySurface ground_surface(vec3 position, vec4 weights, mat3 to_global) {
	QuarrySurface surface = plain_surface(0, position);
	mat3 coords = mat3(quarry_position, dFdx(quarry_position), dFdy(quarry_position));
	sample_ground(surface, quarry_types, weights, quarry_corner, coords, normalize(quarry_normal), to_global, max(quarry_tint, 0.0));
	// The shading of its bumps gives form to the light of lamps.
	add_voxel_light(surface, 0.15 + 0.85 * surface.occlusion);
	return surface;
}

#define QUARRY_SURFACE ground_surface(QUARRY_POSITION, COLOR, MODEL_NORMAL_MATRIX)
