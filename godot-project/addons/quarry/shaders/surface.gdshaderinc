// What all kinds of terrain do with a QuarrySurface: start one, light it, and hand it to the engine.

// Returns a matte, white surface in daylight.
QuarrySurface plain_surface(int type, vec3 position) {
	return QuarrySurface(vec3(1.0), 1.0, vec3(0.0, 1.0, 0.0), 1.0, 0.0, 0.1, 1.0, vec3(0.0), position, type, 1.0, vec3(0.0));
}

#define QUARRY_POSITION (INV_VIEW_MATRIX * vec4(VERTEX, 1.0)).xyz

#ifdef QUARRY_LIGHT
#include "light.gdshaderinc"

// The levels of all of a piece of debris, as `unpack_light` gives them. They are negative for terrain.
uniform vec4 quarry_debris_light = vec4(-1.0);

varying vec4 quarry_light;

// `lamp_share` shades the light of lamps, which has no direction.
void add_voxel_light(inout QuarrySurface surface, float lamp_share) {
	surface.sky_light = clamp(quarry_light.a, 0.0, 1.0);
	surface.block_light = linear_lamp_light(quarry_light.rgb) * lamp_share;
}

#define QUARRY_READ_LIGHT quarry_light = quarry_debris_light.a < 0.0 ? unpack_light(CUSTOM0.x) : quarry_debris_light;
// A type that glows is no brighter for the light that it gives.
#define QUARRY_WRITE_LIGHT(quarry_it) \
	AO = quarry_it.occlusion * sky_brightness(quarry_it.sky_light); \
	EMISSION = FROM_LINEAR(max(quarry_it.emission, quarry_it.albedo * quarry_it.block_light)); \
	light_response = vec2(sun_brightness(quarry_it.sky_light), quarry_it.specular)
#else
void add_voxel_light(inout QuarrySurface surface, float lamp_share) {}

#define QUARRY_READ_LIGHT
#define QUARRY_WRITE_LIGHT(quarry_it) \
	AO = quarry_it.occlusion; \
	EMISSION = FROM_LINEAR(quarry_it.emission)
#endif

#if defined(QUARRY_BLENDED)
#define QUARRY_WRITE_ALPHA(quarry_it) ALPHA = quarry_it.alpha;
#elif defined(QUARRY_CUTOUT)
#define QUARRY_WRITE_ALPHA(quarry_it) ALPHA = quarry_it.alpha; ALPHA_SCISSOR_THRESHOLD = 0.5;
#else
#define QUARRY_WRITE_ALPHA(quarry_it)
#endif

#define QUARRY_OUTPUT(quarry_shown) \
	ALBEDO = FROM_LINEAR(quarry_shown.albedo); \
	NORMAL = normalize(mat3(VIEW_MATRIX) * quarry_shown.normal); \
	ROUGHNESS = quarry_shown.roughness; \
	METALLIC = quarry_shown.metallic; \
	SPECULAR = quarry_shown.specular; \
	QUARRY_WRITE_ALPHA(quarry_shown) \
	QUARRY_WRITE_LIGHT(quarry_shown)
