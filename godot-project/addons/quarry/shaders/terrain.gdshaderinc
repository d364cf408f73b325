// What the three built-in materials of cubes share: each type's look, soft corners, gentle noise.
//
// A vertex's COLOR holds its type's low and high byte, and then the light that occlusion leaves.

#include "quad.gdshaderinc"
#include "types.gdshaderinc"

// How far quads grow, as a share of the view's height: an eighth of a pixel at 1080p.
const float QUAD_GROWTH = 1.0 / 8192.0;

varying flat vec4 type_color;
varying flat vec4 emission_and_picture;
// From the chunk's corner, a little way into the cell, so that a face never rounds to its neighbour.
varying vec3 inside;
varying flat vec3 chunk_corner;
varying float openness;

void vertex() {
	int type = int(round(COLOR.r * 255.0)) + int(round(COLOR.g * 255.0)) * 256;
	vec3 normal = round(NORMAL);
	vec3 faces = read_palette(type, TYPE_PICTURES).rgb;
	type_color = read_palette(type, TYPE_COLOR);
	emission_and_picture = vec4(read_palette(type, TYPE_EMISSION).rgb, faces[1 - int(normal.y)]);

	// Pictures are upright on sides, and never mirrored.
	vec2 on_side = vec2(VERTEX.x * normal.z - VERTEX.z * normal.x, -VERTEX.y);
	UV = normal.y == 0.0 ? on_side : vec2(VERTEX.x, VERTEX.z * normal.y);
	inside = VERTEX - normal * 0.1;
	chunk_corner = round((global_to_cells * MODEL_MATRIX[3]).xyz);
	openness = COLOR.b;

	// Merged quads meet in T-junctions, where the rasteriser's rounding leaves pinholes unless they
	// overlap. Blended quads do not grow, since an overlap would be blended twice.
#ifndef QUARRY_BLENDED
	VERTEX += quad_outward(VERTEX_ID, normal) * screen_offset(QUAD_GROWTH, VERTEX, MODELVIEW_MATRIX, PROJECTION_MATRIX);
#endif
}

void fragment() {
	vec4 picture = read_picture(int(emission_and_picture.a), UV, dFdx(UV), dFdy(UV));
	picture.rgb = TO_LINEAR(picture.rgb);

	vec3 cell = chunk_corner + floor(inside);
	// Cells differ a little, until they get smaller than a pixel and would shimmer.
	float detail = 1.0 - smoothstep(0.5, 1.5, length(fwidth(inside)));
	vec3 tint = patchiness(cell) * (1.0 + 0.05 * random(cell) * detail) * mix(0.3, 1.0, openness);

	ALBEDO = FROM_LINEAR(picture.rgb * type_color.rgb * tint);
	EMISSION = FROM_LINEAR(picture.rgb * emission_and_picture.rgb);
	ROUGHNESS = 1.0;
	SPECULAR = 0.1;
#ifdef QUARRY_CUTOUT
	ALPHA = picture.a * type_color.a;
	ALPHA_SCISSOR_THRESHOLD = 0.5;
#endif
#ifdef QUARRY_BLENDED
	ALPHA = picture.a * type_color.a;
	ROUGHNESS = 0.15;
	SPECULAR = 0.5;
#endif
}
