// The surface of cubes and shapes: textures, ambient occlusion and colour noise.

#include "face.gdshaderinc"
#include "quad.gdshaderinc"

// How far quads grow, as a share of the view's height: an eighth of a pixel at 1080p.
const float QUAD_GROWTH = 1.0 / 8192.0;

varying flat vec4 quarry_color;
varying flat vec3 quarry_emission;
// The type, and the codes of its texture, its relief and its ORM map.
varying flat ivec4 quarry_textures;
// The chunk's corner, and 1 if texels are sharp plus 2 if the texture repeats.
varying flat vec4 quarry_corner_and_flags;
// In cells from the chunk's corner, and slightly behind the face, so that it never rounds to the next cell.
varying vec3 quarry_position;
// The biome's tint, and the light that occlusion leaves.
varying vec4 quarry_shade;

void vertex() {
	vec3 corner = QUARRY_CORNER;
#ifdef QUARRY_SHAPES
	Face face = shape_face(COLOR, UV, VERTEX, NORMAL, corner);
	quarry_position = VERTEX - NORMAL * SHAPE_INSET;
#else
	vec3 axis = round(NORMAL);
	Face face = cube_face(COLOR, VERTEX, axis, corner);
	quarry_position = VERTEX - axis * 0.1;
	// Merged quads meet in T-junctions, where the rasteriser's rounding leaves pinholes unless they
	// overlap. Blended quads do not grow, since an overlap would be blended twice.
#ifndef QUARRY_BLENDED
	VERTEX += quad_outward(VERTEX_ID, axis) * screen_offset(QUAD_GROWTH, VERTEX, MODELVIEW_MATRIX, PROJECTION_MATRIX);
#endif
#endif
	UV = face.uv;
	quarry_color = read_palette(face.entry, TYPE_COLOR);
	quarry_emission = read_palette(face.entry, TYPE_EMISSION).rgb;
	quarry_textures = ivec4(type_in_color(COLOR), face.code, 0, 0);
#ifdef QUARRY_MAPS
	vec4 maps = read_palette(face.entry, TYPE_MAPS);
	vec4 type_layout = read_palette(face.entry, TYPE_LAYOUT);
	quarry_textures.zw = ivec2(current_frame(maps.x * maps.w, type_layout), current_frame(maps.y, type_layout));
#endif
	quarry_corner_and_flags = vec4(corner, float(face.is_sharp) + 2.0 * float(face.repeats));
	quarry_shade = vec4(type_tint(face.entry, corner + quarry_position), COLOR.b);
	QUARRY_READ_LIGHT
	QUARRY_VERTEX
}

// Returns the least alpha that a cutout shows. From afar thin parts average to less than a half, and would vanish. So
// there each spot of about a pixel shows with a chance of its alpha.
float alpha_threshold(vec2 uv, float side) {
	float footprint = max(length(dFdx(uv)), length(dFdy(uv)));
	vec2 spot = floor(uv * exp2(-floor(log2(max(footprint, 1e-6)))));
	float chance = 0.51 + 0.49 * hash_noise(vec3(spot, 0.0));
	return mix(0.5, min(chance, 0.5), smoothstep(1.0, 2.0, footprint * side));
}

// Tilts a normal along the directions in which a texture's u and v run.
vec3 tilt_normal(vec3 normal, vec2 slope, mat3 to_global, vec2 uv) {
	vec3 across_y = cross(to_global * dFdy(quarry_position), normal);
	vec3 across_x = cross(normal, to_global * dFdx(quarry_position));
	float handedness = sign(dot(cross(across_y, across_x), normal));
	vec2 uv_dx = dFdx(uv);
	vec2 uv_dy = dFdy(uv);
	vec3 along_u = across_y * uv_dx.x + across_x * uv_dy.x;
	vec3 along_v = across_y * uv_dx.y + across_x * uv_dy.y;
	vec3 tilt = along_u * slope.x / max(length(along_u), 1e-20) + along_v * slope.y / max(length(along_v), 1e-20);
	return normalize(normal + handedness * tilt);
}

QuarrySurface block_surface(vec3 position, vec3 normal, mat3 to_global, vec2 uv) {
	QuarrySurface surface = plain_surface(quarry_textures.x, position);
	bool is_sharp = (int(quarry_corner_and_flags.w) & 1) != 0;
	bool repeats = quarry_corner_and_flags.w > 1.5;
	vec4 texel = sample_face(quarry_textures.y, uv, is_sharp, repeats);
	texel.rgb = srgb_as_linear(texel.rgb);

	vec3 cell = quarry_corner_and_flags.xyz + floor(quarry_position);
	// Each cell's brightness varies a little. That fades out as cells get smaller than a pixel, to avoid aliasing.
	float detail = quarry_color_variation * (1.0 - smoothstep(0.5, 1.5, length(fwidth(quarry_position))));
	// With MSAA, a varying is extrapolated beyond a thin triangle.
	vec4 shade = clamp(quarry_shade, vec4(0.0), vec4(8.0, 8.0, 8.0, 1.0));
	vec3 tint = ground_tint(cell) * (1.0 + 0.05 * hash_noise(cell) * detail) * mix(0.3, 1.0, shade.a);
#if defined(QUARRY_CUTOUT)
	tint *= shade.rgb;
	surface.alpha = quarry_color.a * step(alpha_threshold(uv, texture_side(quarry_textures.y)), texel.a * quarry_color.a);
#elif defined(QUARRY_BLENDED)
	tint *= shade.rgb;
	surface.alpha = texel.a * quarry_color.a;
	surface.roughness = 0.15;
	surface.specular = 0.5;
#else
	tint *= masked_tint(shade.rgb, texel.a);
#endif
	surface.albedo = texel.rgb * quarry_color.rgb * tint;
	surface.emission = texel.rgb * quarry_emission;
	surface.normal = normal;
#ifdef QUARRY_MAPS
	if (quarry_textures.z != 0) {
		surface.normal = tilt_normal(normal, relief_slope(sample_face(quarry_textures.z, uv, is_sharp, repeats)), to_global, uv);
	}
	if (quarry_textures.w != 0) {
		vec4 orm = sample_face(quarry_textures.w, uv, is_sharp, repeats);
		surface.occlusion = orm.r;
		surface.roughness = orm.g;
		surface.metallic = orm.b;
		surface.specular = 0.5;
	}
#endif
	// Lamps have no direction, so this stands in for one and shows edges.
	vec3 facing = surface.normal * to_global;
	facing *= abs(facing) / dot(facing, facing);
	add_voxel_light(surface, surface.occlusion * (0.85 - 0.1 * abs(facing.x) + 0.1 * facing.y));
	return surface;
}

#define QUARRY_SURFACE block_surface(QUARRY_POSITION, normalize(mat3(INV_VIEW_MATRIX) * NORMAL), mat3(MODEL_MATRIX), UV)
