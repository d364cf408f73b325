// Noise for the built-in materials.

// The same noise comes round after this many cells, which keeps the hash precise far out.
const float PERIOD = 4096.0;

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

// The same in three dimensions: its slope along each axis, and then its value.
vec4 lumps(vec3 point) {
	vec3 low = floor(point);
	vec3 within = point - low;
	vec3 share = within * within * (3.0 - 2.0 * within);
	vec2 e = vec2(0.0, 1.0);
	vec4 west = vec4(random(low), random(low + e.xyx), random(low + e.xxy), random(low + e.xyy));
	vec4 east = vec4(random(low + e.yxx), random(low + e.yyx), random(low + e.yxy), random(low + 1.0));
	vec4 along_x = mix(west, east, share.x);
	vec2 along_y = mix(along_x.xz, along_x.yw, share.y);
	vec2 rise_x = mix(east.xz - west.xz, east.yw - west.yw, share.y);
	vec2 rise_y = along_x.yw - along_x.xz;
	vec3 slope = vec3(mix(rise_x.x, rise_x.y, share.z), mix(rise_y.x, rise_y.y, share.z), along_y.y - along_y.x);
	return vec4(slope * 6.0 * within * (1.0 - within), mix(along_y.x, along_y.y, share.z));
}
