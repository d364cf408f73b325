// Hash and value noise for the built-in materials.
#ifndef QUARRY_NOISE_INCLUDED
#define QUARRY_NOISE_INCLUDED

// The noise repeats after this many cells, which keeps the hash precise far from the origin.
const float NOISE_PERIOD = 4096.0;

// Returns a hash of an integer point, from -1 to 1.
float hash_noise(vec3 point) {
	uvec3 lattice = uvec3(mod(point, NOISE_PERIOD));
	uint bits = lattice.x * 0x2c9277b5u + lattice.y * 0x5f356495u + lattice.z * 0x6d2b79f5u;
	bits = (bits ^ (bits >> 15u)) * 0x2c9277b5u;
	bits = (bits ^ (bits >> 13u)) * 0x5f356495u;
	return float(bits >> 16u) / 32767.5 - 1.0;
}

// Returns smooth 2D value noise from -1 to 1, with about one feature per unit.
float value_noise_2d(vec2 point) {
	vec2 low = floor(point);
	vec2 fade = smoothstep(0.0, 1.0, point - low);
	float near = mix(hash_noise(vec3(low, 0.0)), hash_noise(vec3(low + vec2(1.0, 0.0), 0.0)), fade.x);
	float far = mix(hash_noise(vec3(low + vec2(0.0, 1.0), 0.0)), hash_noise(vec3(low + 1.0, 0.0)), fade.x);
	return mix(near, far, fade.y);
}

// Returns smooth 3D value noise: the gradient in xyz, and the value, from -1 to 1, in w.
vec4 value_noise_3d(vec3 point) {
	vec3 low = floor(point);
	vec3 fraction = point - low;
	vec3 fade = fraction * fraction * (3.0 - 2.0 * fraction);
	vec2 e = vec2(0.0, 1.0);
	vec4 west = vec4(hash_noise(low), hash_noise(low + e.xyx), hash_noise(low + e.xxy), hash_noise(low + e.xyy));
	vec4 east = vec4(hash_noise(low + e.yxx), hash_noise(low + e.yyx), hash_noise(low + e.yxy), hash_noise(low + 1.0));
	vec4 along_x = mix(west, east, fade.x);
	vec2 along_y = mix(along_x.xz, along_x.yw, fade.y);
	vec2 delta_x = mix(east.xz - west.xz, east.yw - west.yw, fade.y);
	vec2 delta_y = along_x.yw - along_x.xz;
	vec3 gradient = vec3(mix(delta_x.x, delta_x.y, fade.z), mix(delta_y.x, delta_y.y, fade.z), along_y.y - along_y.x);
	return vec4(gradient * 6.0 * fraction * (1.0 - fraction), mix(along_y.x, along_y.y, fade.z));
}

#endif
