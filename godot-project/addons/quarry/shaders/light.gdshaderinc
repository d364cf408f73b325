// Voxel light: how levels become brightness, and a light() that keeps the sun out of caves.
//
// Levels run from 0 to 1. A shader that includes this must write in fragment():
//
//     AO = sky_brightness(sky);
//     EMISSION += ALBEDO * lamp_brightness(block);
//     light_response = vec2(sun_brightness(sky), SPECULAR);

#include "color.gdshaderinc"

// The share of directional light that arrives, and the surface's SPECULAR.
varying vec2 light_response;

// The sun is at full strength from this sky light on, so that it does not dim under eaves and trees.
const float FULL_SUN_LEVEL = 4.0 / 15.0;
// The brightness of block light at its greatest level.
const float LAMP_ENERGY = 1.6;

// Returns the levels in a terrain vertex's CUSTOM0.x: red, green and blue block light, and then sky light.
// Call it in vertex(), since interpolation would ruin the bits. A mesh with no CUSTOM0 is in daylight.
vec4 unpack_light(float packed_levels) {
	return vec4((ivec4(int(packed_levels) ^ 60) >> ivec4(6, 12, 18, 0)) & ivec4(63)) / 60.0;
}

// With MSAA, a varying is extrapolated beyond a thin triangle. So each of these clamps its level.

// Returns the share of ambient light and reflections that arrives.
float sky_brightness(float sky) {
	float level = clamp(sky, 0.0, 1.0);
	return level * level;
}

// Returns the share of directional light that arrives.
float sun_brightness(float sky) {
	return smoothstep(0.0, FULL_SUN_LEVEL, sky);
}

// Returns the linear light that lamps shed.
vec3 linear_lamp_light(vec3 block) {
	vec3 levels = clamp(block, 0.0, 1.0);
	float strongest = max(max(levels.r, levels.g), levels.b);
	// A weak colour ends cells before the strongest does. Weighing it by that one keeps the hue for longer.
	vec3 linear = LAMP_ENERGY * levels * mix(levels, vec3(strongest), 0.6) * (0.3 + 0.7 * strongest);
	// At the rim only the strongest colour is left, which would ring a warm light with red.
	return mix(linear, vec3(dot(linear, vec3(0.3))), 0.5 - 0.5 * smoothstep(0.0, 0.6, strongest));
}

// Returns what lamps add to EMISSION for an ALBEDO of white.
vec3 lamp_brightness(vec3 block) {
	return FROM_LINEAR(linear_lamp_light(block));
}

// Lambert diffuse and GGX specular, as the engine's own.
void light() {
	float facing = max(dot(NORMAL, LIGHT), 0.0);
	vec3 incoming = LIGHT_COLOR * ATTENUATION * (LIGHT_IS_DIRECTIONAL ? light_response.x : 1.0);
	vec3 arriving = incoming * facing;
	DIFFUSE_LIGHT += arriving / PI;
#ifdef QUARRY_BACKLIGHT
	DIFFUSE_LIGHT += (incoming - arriving) * BACKLIGHT / PI;
#endif

	vec3 halfway = normalize(LIGHT + VIEW);
	float alpha = max(ROUGHNESS * ROUGHNESS, 0.002);
	float alignment = max(dot(NORMAL, halfway), 0.0);
	float spread = alpha / (1.0 + alignment * alignment * (alpha * alpha - 1.0));
	float seen = max(dot(NORMAL, VIEW), 0.0001);
	float visibility = 0.5 / mix(2.0 * facing * seen, facing + seen, alpha);
	vec3 head_on = mix(vec3(0.16 * light_response.y * light_response.y), ALBEDO, METALLIC);
	vec3 fresnel = mix(head_on, min(50.0 * head_on, 1.0), pow(1.0 - clamp(dot(LIGHT, halfway), 0.0, 1.0), 5.0));
	SPECULAR_LIGHT += arriving * SPECULAR_AMOUNT * spread * spread / PI * visibility * fresnel;
}
