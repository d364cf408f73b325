// The code of the built-in materials of cubes and shapes: textures, ambient occlusion and colour noise.

#include "face.gdshaderinc"
#include "quad.gdshaderinc"
#ifdef QUARRY_LIGHT
#include "terrain_light.gdshaderinc"
#endif

// How far quads grow, as a share of the view's height: an eighth of a pixel at 1080p.
const float QUAD_GROWTH = 1.0 / 8192.0;

varying flat vec4 type_color;
varying flat vec4 emission_and_texture;
// In cells from the chunk's corner, and slightly behind the face, so that it never rounds to the next cell.
varying vec3 cell_position;
varying flat vec3 chunk_corner;
varying float ambient_light;
varying vec3 biome_tint;

#ifdef QUARRY_SHAPES
varying flat int repeats;
#endif
#ifdef QUARRY_LIGHT
varying float lamp_share;
#endif

void vertex() {
#ifdef QUARRY_SHAPES
	Face face = shape_face(COLOR, UV);
	repeats = int(face.repeats);
	cell_position = VERTEX - NORMAL * SHAPE_INSET;
#else
	vec3 normal = round(NORMAL);
	Face face = cube_face(COLOR, VERTEX, normal);
	cell_position = VERTEX - normal * 0.1;
	// Merged quads meet in T-junctions, where the rasteriser's rounding leaves pinholes unless they
	// overlap. Blended quads do not grow, since an overlap would be blended twice.
#ifndef QUARRY_BLENDED
	VERTEX += quad_outward(VERTEX_ID, normal) * screen_offset(QUAD_GROWTH, VERTEX, MODELVIEW_MATRIX, PROJECTION_MATRIX);
#endif
#endif
	UV = face.uv;
	type_color = read_palette(face.entry, TYPE_COLOR);
	emission_and_texture = vec4(read_palette(face.entry, TYPE_EMISSION).rgb, float(face.texture_index));
	chunk_corner = round((global_to_cells * MODEL_MATRIX[3]).xyz);
	ambient_light = COLOR.b;
	biome_tint = type_tint(face.entry, chunk_corner + cell_position);
#ifdef QUARRY_LIGHT
	voxel_light = vertex_light(CUSTOM0.x);
	lamp_share = lamp_shading(NORMAL);
#endif
}

void fragment() {
#ifdef QUARRY_SHAPES
	vec4 texel = sample_face(int(emission_and_texture.a), UV, dFdx(UV), dFdy(UV), repeats != 0);
#else
	vec4 texel = sample_texture(int(emission_and_texture.a), UV, dFdx(UV), dFdy(UV));
#endif
	texel.rgb = TO_LINEAR(texel.rgb);

	vec3 cell = chunk_corner + floor(cell_position);
	// Each cell's brightness varies a little. That fades out as cells get smaller than a pixel, to avoid aliasing.
	float detail = 1.0 - smoothstep(0.5, 1.5, length(fwidth(cell_position)));
	vec3 tint = ground_tint(cell) * (1.0 + 0.05 * hash_noise(cell) * detail) * mix(0.3, 1.0, ambient_light);
#if defined(QUARRY_CUTOUT) || defined(QUARRY_BLENDED)
	tint *= biome_tint;
#else
	tint *= masked_tint(biome_tint, texel.a);
#endif

	ALBEDO = FROM_LINEAR(texel.rgb * type_color.rgb * tint);
	EMISSION = FROM_LINEAR(texel.rgb * emission_and_texture.rgb);
	ROUGHNESS = 1.0;
	SPECULAR = 0.1;
#ifdef QUARRY_CUTOUT
	ALPHA = texel.a * type_color.a;
	ALPHA_SCISSOR_THRESHOLD = 0.5;
#endif
#ifdef QUARRY_BLENDED
	ALPHA = texel.a * type_color.a;
	ROUGHNESS = 0.15;
	SPECULAR = 0.5;
#endif
#ifdef QUARRY_LIGHT
	AO = sky_brightness(voxel_light.a);
	// A type that glows is no brighter for the light that it gives.
	EMISSION = max(EMISSION, ALBEDO * lamp_brightness(voxel_light.rgb) * clamp(lamp_share, 0.0, 1.0));
	light_response = vec2(sun_brightness(voxel_light.a), SPECULAR);
#endif
}
