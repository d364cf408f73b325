// The code of the three built-in cube materials: textures, ambient occlusion and colour noise.
//
// A vertex's COLOR holds its type's low and high byte, and then the light that occlusion leaves.

#include "quad.gdshaderinc"
#include "types.gdshaderinc"

// How far quads grow, as a share of the view's height: an eighth of a pixel at 1080p.
const float QUAD_GROWTH = 1.0 / 8192.0;

varying flat vec4 type_color;
varying flat vec4 emission_and_texture;
// In cells from the chunk's corner, and slightly behind the face, so that it never rounds to the next cell.
varying vec3 cell_position;
varying flat vec3 chunk_corner;
varying float ambient_light;

void vertex() {
	int type = int(round(COLOR.r * 255.0)) + int(round(COLOR.g * 255.0)) * 256;
	vec3 normal = round(NORMAL);
	vec3 face_textures = read_palette(type, TYPE_TEXTURES).rgb;
	type_color = read_palette(type, TYPE_COLOR);
	emission_and_texture = vec4(read_palette(type, TYPE_EMISSION).rgb, face_textures[1 - int(normal.y)]);

	// Textures are upright on sides, and never mirrored.
	vec2 side_uv = vec2(VERTEX.x * normal.z - VERTEX.z * normal.x, -VERTEX.y);
	UV = normal.y == 0.0 ? side_uv : vec2(VERTEX.x, VERTEX.z * normal.y);
	cell_position = VERTEX - normal * 0.1;
	chunk_corner = round((global_to_cells * MODEL_MATRIX[3]).xyz);
	ambient_light = COLOR.b;

	// Merged quads meet in T-junctions, where the rasteriser's rounding leaves pinholes unless they
	// overlap. Blended quads do not grow, since an overlap would be blended twice.
#ifndef QUARRY_BLENDED
	VERTEX += quad_outward(VERTEX_ID, normal) * screen_offset(QUAD_GROWTH, VERTEX, MODELVIEW_MATRIX, PROJECTION_MATRIX);
#endif
}

void fragment() {
	vec4 texel = sample_texture(int(emission_and_texture.a), UV, dFdx(UV), dFdy(UV));
	texel.rgb = TO_LINEAR(texel.rgb);

	vec3 cell = chunk_corner + floor(cell_position);
	// Each cell's brightness varies a little. That fades out as cells get smaller than a pixel, to avoid aliasing.
	float detail = 1.0 - smoothstep(0.5, 1.5, length(fwidth(cell_position)));
	vec3 tint = ground_tint(cell) * (1.0 + 0.05 * hash_noise(cell) * detail) * mix(0.3, 1.0, ambient_light);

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
}
