// The glass of a VoxelVolume. It multiplies what is behind it by the light that gets through.
shader_type spatial;
render_mode cull_front, blend_mul, unshaded, depth_draw_never, fog_disabled;

#include "model.gdshaderinc"
#include "march.gdshaderinc"

// The scene's depth. The ray ends at the first opaque surface, so only the glass in front of it counts.
uniform sampler2D depths : hint_depth_texture, filter_nearest, repeat_disable;
// Compensates for a renderer that scales every colour down.
uniform float gain = 1.0;

void fragment() {
	VoxelRay ray = voxel_ray(VERTEX, EYE_OFFSET, PROJECTION_MATRIX);
	float depth = textureLod(depths, SCREEN_UV, 0.0).r;
	if (depth > 0.0) {
		ray.far = voxel_distance(PROJECTION_MATRIX, mix(CLIP_SPACE_FAR, 1.0, depth));
	}
	VoxelHit hit = voxel_march(ray, VOXEL_GLASS);
	vec3 transmittance = hit.transmittance;
	if (voxel_least(transmittance) > 0.999) {
		discard;
	}
	// With MSAA some drivers give a wrong depth texture, and none is right on an edge. The depth test
	// is always right, so the glass writes its own depth.
	DEPTH = voxel_depth(ray.view_origin + ray.view_direction * hit.t, PROJECTION_MATRIX);
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	// Compatibility multiplies in sRGB. On the way it takes ALBEDO through a cubic, which Newton's method undoes.
	vec3 target = pow((gain * pow(transmittance, vec3(1.0 / 2.2)) + 0.055) / 1.055, vec3(2.4));
	vec3 x = pow(target, vec3(1.0 / 2.4));
	for (int iteration = 0; iteration < 2; iteration++) {
		x -= (x * (x * (x * 0.305306 + 0.682171) + 0.012523) - target) / (x * (x * 0.915918 + 1.364342) + 0.012523);
	}
	ALBEDO = x;
#else
	ALBEDO = gain * transmittance;
#endif
}
