// The public include for terrain shaders. It brings vertex(), light(), the uniforms, and two macros for fragment():
//
//     QuarrySurface surface = QUARRY_SURFACE;  // Samples the textures and the voxel light.
//     QUARRY_OUTPUT(surface);                  // Writes ALBEDO, NORMAL, ALPHA and the rest.
//
// A VoxelWorld compiles the shader once for each kind of surface, and defines one of QUARRY_CUBES, QUARRY_SHAPES,
// QUARRY_GROUND, QUARRY_FAR and QUARRY_LIQUID. It adds QUARRY_CUTOUT or QUARRY_BLENDED for types that are, and
// QUARRY_LIGHT where there is voxel light. Code in a QUARRY_VERTEX that is defined before the include ends vertex().

// What is seen in one pixel. Colours are linear.
struct QuarrySurface {
	vec3 albedo;
	float alpha;
	// In global space, with the normal map.
	vec3 normal;
	float roughness;
	float metallic;
	float specular;
	// The share of ambient light that its own bumps and corners leave.
	float occlusion;
	vec3 emission;
	// In global metres.
	vec3 position;
	// The id of its type, or of the one that shows most.
	int type;
	// From 0 to 1, as `VoxelWorld.get_sky_light` gives it. It is 1 without voxel light.
	float sky_light;
	// The light that lamps shed on it.
	vec3 block_light;
};

#ifndef QUARRY_VERTEX
#define QUARRY_VERTEX
#endif

group_uniforms set_by_the_world;
#include "types.gdshaderinc"
#include "surface.gdshaderinc"
#if defined(QUARRY_GROUND)
#include "ground.gdshaderinc"
#elif defined(QUARRY_FAR)
#include "far.gdshaderinc"
#elif defined(QUARRY_LIQUID)
#include "liquid.gdshaderinc"
#else
#include "cubes.gdshaderinc"
#endif
group_uniforms;
