// The tint of the biomes at a place. This evaluates the generator's own climate, so it needs no map, and is
// the same for every camera and at any distance.

// For the temperature in red and the humidity in green, a byte for each square of a Perlin lattice: the signs
// of the gradients at its four corners. A texel's x is the square's z.
uniform sampler2D quarry_biome_gradients : hint_default_black, filter_nearest, repeat_disable;
// Four octaves of each field: an offset in xy, a frequency in z, and a weight in w.
uniform vec4 quarry_biome_octaves[8];
// The linear tint for each value of the two fields, from -0.75 to 0.75.
uniform sampler2D quarry_biome_tints : hint_default_white, filter_linear, repeat_disable;

// `channel` is 1 in the channel of the field, and 0 in the other.
float climate_octave(vec2 channel, vec4 octave, vec2 cell) {
	vec2 point = cell * octave.z + octave.xy;
	int bits = int(round(dot(texelFetch(quarry_biome_gradients, ivec2(floor(point.yx)) & ivec2(255), 0).rg, channel) * 255.0));
	vec2 within = fract(point);
	vec4 signs_x = 1.0 - 2.0 * vec4((ivec4(bits) >> ivec4(0, 2, 4, 6)) & ivec4(1));
	vec4 signs_z = 1.0 - 2.0 * vec4((ivec4(bits) >> ivec4(1, 3, 5, 7)) & ivec4(1));
	vec4 corners = signs_x * (within.x - vec4(0.0, 0.0, 1.0, 1.0)) + signs_z * (within.y - vec4(0.0, 1.0, 0.0, 1.0));
	vec2 fade = within * within * within * (within * (within * 6.0 - 15.0) + 10.0);
	vec2 sides = mix(corners.xz, corners.yw, fade.y);
	return clamp(mix(sides.x, sides.y, fade.x) * sqrt(2.0), -1.0, 1.0) * octave.w;
}

// Returns the tint at an x and z, in cells.
vec3 biome_tint_at(vec2 cell) {
	vec2 climate = vec2(0.0);
	for (int octave = 0; octave < 4; octave++) {
		climate.x += climate_octave(vec2(1.0, 0.0), quarry_biome_octaves[octave], cell);
		climate.y += climate_octave(vec2(0.0, 1.0), quarry_biome_octaves[octave + 4], cell);
	}
	return textureLod(quarry_biome_tints, climate / 1.5 + 0.5, 0.0).rgb;
}

// Returns the part of a tint that a texel of an opaque type takes: none at an alpha of a half, and all at 1.
vec3 masked_tint(vec3 tint, float alpha) {
	return mix(vec3(1.0), tint, clamp(2.0 * alpha - 1.0, 0.0, 1.0));
}
