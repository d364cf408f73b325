// Draws the opaque cells of a VoxelVolume, with light, depth and shadows. Include `model.gdshaderinc` first.

// Back faces are drawn, so that the camera can be inside the box. The lighting is that of a StandardMaterial3D.
render_mode cull_front, diffuse_burley, specular_schlick_ggx;
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
// Compatibility computes shadow coordinates per vertex, so it would look them up on the box.
render_mode shadows_disabled;
#endif

#include "march.gdshaderinc"

#ifdef VOXEL_TEXTURES
uniform sampler2DArray albedo_textures : source_color, filter_linear_mipmap_anisotropic, repeat_enable;
uniform sampler2DArray normal_textures : filter_linear_mipmap_anisotropic, repeat_enable;
uniform sampler2DArray orm_textures : filter_linear_mipmap_anisotropic, repeat_enable;
// The layer counts of the albedo, normal and ORM arrays.
uniform ivec3 texture_layers;
uniform float texture_cells = 8.0;
#endif

void fragment() {
	VoxelRay ray = voxel_ray(VERTEX, EYE_OFFSET, PROJECTION_MATRIX);
#ifdef VOXEL_TEXTURES
	// Neighbouring pixels may hit other faces, so a texture's footprint comes from the ray's derivatives.
	mat4 ray_derivatives = mat4(
		vec4(dFdx(ray.origin), 0.0), vec4(dFdx(ray.direction), 0.0),
		vec4(dFdy(ray.origin), 0.0), vec4(dFdy(ray.direction), 0.0)
	);
#endif
	VoxelHit hit = voxel_march(ray, VOXEL_OPAQUE);
	if (hit.index == 0) {
		discard;
	}
	LIGHT_VERTEX = ray.view_origin + ray.view_direction * hit.t;
	DEPTH = voxel_depth(LIGHT_VERTEX, PROJECTION_MATRIX);

	if (!IN_SHADOW_PASS) {
		VoxelEntry entry = voxel_entry(hit.index);
		vec3 normal = hit.normal;
		vec3 emitted = entry.color * (entry.kind == VOXEL_KIND_EMISSIVE ? entry.strength : 0.0);
		// Compatibility takes colours as sRGB.
		ALBEDO = OUTPUT_IS_SRGB ? entry.srgb : entry.color;
		EMISSION = OUTPUT_IS_SRGB ? max(1.055 * pow(emitted, vec3(1.0 / 2.4)) - 0.055, vec3(0.0)) : emitted;
		ROUGHNESS = entry.roughness;
		METALLIC = entry.kind == VOXEL_KIND_METAL ? entry.strength : 0.0;

#ifdef VOXEL_TEXTURES
		// A texture is upright on the sides, and has its top towards -z on the others.
		vec3 up = normal.y == 0.0 ? vec3(0.0, 1.0, 0.0) : vec3(0.0, 0.0, -normal.y);
		vec3 right = cross(up, normal);
		mat3 to_uv = transpose(mat3(right, -up, normal)) / texture_cells;
		vec3 to_plane = ray.direction / dot(ray.direction, normal);
		vec3 position_dx = (ray_derivatives[0] + hit.t * ray_derivatives[1]).xyz;
		vec3 position_dy = (ray_derivatives[2] + hit.t * ray_derivatives[3]).xyz;
		vec2 dx = (to_uv * (position_dx - to_plane * dot(position_dx, normal))).xy;
		vec2 dy = (to_uv * (position_dy - to_plane * dot(position_dy, normal))).xy;
		vec3 at = vec3((to_uv * (ray.origin + ray.direction * hit.t)).xy, float(hit.index - 1));
		if (hit.index <= texture_layers.x) {
			vec3 texel = textureGrad(albedo_textures, at, dx, dy).rgb;
			ALBEDO *= texel;
			EMISSION *= texel;
		}
		if (hit.index <= texture_layers.y) {
			vec2 tilt = textureGrad(normal_textures, at, dx, dy).xy * 2.0 - 1.0;
			normal = right * tilt.x + up * tilt.y + normal * sqrt(max(1.0 - dot(tilt, tilt), 0.0));
		}
		AO = 1.0;
		if (hit.index <= texture_layers.z) {
			vec3 orm = textureGrad(orm_textures, at, dx, dy).rgb;
			AO = orm.r;
			ROUGHNESS = orm.g;
			METALLIC = orm.b;
		}
#endif
		NORMAL = normalize(normal * mat3(voxel_from_view));
	}
}
