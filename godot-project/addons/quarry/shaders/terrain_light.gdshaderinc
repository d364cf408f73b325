// The voxel light of the built-in materials. A lit mesh gets a copy of its shader in which QUARRY_LIGHT is defined.

#include "light.gdshaderinc"

// The levels of all of a piece of debris, as `unpack_light` gives them. They are negative for terrain.
uniform vec4 debris_light = vec4(-1.0);

varying vec4 voxel_light;

vec4 vertex_light(float packed_levels) {
	return debris_light.a < 0.0 ? unpack_light(packed_levels) : debris_light;
}

// Returns how strongly lamps light a surface. They have no direction, so this stands in for one and shows edges.
float lamp_shading(vec3 normal) {
	return 0.85 + dot(normal * normal, vec3(-0.1, 0.1 * sign(normal.y), 0.0));
}
