// What a VoxelFoliage tells a shader of each instance, in INSTANCE_CUSTOM.
//
// x and y hold two levels of light each. z is the distance in metres at which the instance is thinned out, and w
// is a random number from 0 to 1. A mesh that is no foliage has zeros.

#include "light.gdshaderinc"

// Returns an instance's levels of red, green and blue block light, and then of sky light.
vec4 foliage_light(vec4 custom) {
	ivec2 bytes = ivec2(round(custom.xy));
	return custom.z > 0.0 ? vec4(ivec4(bytes.x >> 4, bytes.y & 15, bytes.y >> 4, bytes.x & 15)) / 15.0 : vec4(0.0, 0.0, 0.0, 1.0);
}

// Returns a scale that shrinks an instance to nothing just before it is thinned out, so that it does not pop.
float foliage_fade(vec4 custom, float camera_distance) {
	return custom.z > 0.0 ? 1.0 - smoothstep(0.85, 1.0, camera_distance / custom.z) : 1.0;
}
