// The damage overlay, which is drawn over the cubes and shapes of a chunk that has struck cells.
shader_type spatial;
render_mode unshaded, depth_draw_never;

#define QUARRY_LARGE_TEXTURES
#include "types.gdshaderinc"
#include "face.gdshaderinc"
#include "quad.gdshaderinc"

// Each cell's crack stage, a byte from 0 (undamaged) to 16. A row is one layer: x fastest, then z.
uniform sampler2D stages : filter_nearest, repeat_disable;
// The codes of the world's crack textures.
uniform float quarry_cracks[16];
uniform int quarry_crack_count = 0;

// In cells from the chunk's corner, and slightly behind the face, so that it never rounds to the next cell.
varying vec3 cell_position;
// The code of the face's texture, whether that repeats, the type's alpha, and the least that can be seen.
varying flat vec4 coverage;

const float RAYS = 9.0;
// How far the overlay floats above a face, as a share of the view's height.
const float LIFT = 1.0 / 4096.0;

void vertex() {
	// The built-in material grows its quads and an override does not, so no depth would equal both.
	float lift = screen_offset(LIFT, VERTEX, MODELVIEW_MATRIX, PROJECTION_MATRIX);
	Face face;
	if (is_cube(COLOR)) {
		vec3 normal = round(NORMAL);
		face = cube_face(COLOR, VERTEX, normal, QUARRY_CORNER);
		cell_position = VERTEX - normal * 0.1;
		VERTEX += normal * lift;
	} else {
		face = shape_face(COLOR, UV, VERTEX, NORMAL, QUARRY_CORNER);
		cell_position = VERTEX - NORMAL * SHAPE_INSET;
		// A shape's normals need not stand on its faces, so it is lifted towards the camera.
		vec3 eye = (inverse(MODELVIEW_MATRIX) * vec4(0.0, 0.0, 0.0, 1.0)).xyz;
		VERTEX += normalize(eye - VERTEX) * 4.0 * lift;
	}
	UV = face.uv;
	float type_alpha = read_palette(face.entry, TYPE_COLOR).a;
	float least_alpha = read_palette(face.entry, TYPE_DETAILS).g;
	coverage = vec4(float(face.code), float(face.repeats), type_alpha, least_alpha);
}

// Returns the darkness of jagged rays that grow from the middle of a face, in stages from 1 to 4. At the last ones, rings join them.
float drawn_cracks(ivec3 cell, vec2 on_face, float stage, float pixel_size) {
	float salt = float(cell.x + 37 * cell.y + 11 * cell.z);
	vec2 face_position = fract(on_face) - 0.5;
	vec2 jitter = vec2(value_noise_2d(on_face * 7.0), value_noise_2d(on_face * 7.0 + 50.0));
	face_position += 0.035 * jitter * min(length(face_position) * 8.0, 1.0);
	float radius = length(face_position);
	float angle_in_rays = fract(atan(face_position.y, face_position.x) / TAU + 0.37 * salt) * RAYS;
	float ray = floor(angle_in_rays);

	float ray_distance = abs(angle_in_rays - ray - 0.5 - 0.25 * hash_noise(vec3(ray, salt, 0.0))) * TAU / RAYS * radius;
	float ray_length = stage * (0.17 + 0.07 * hash_noise(vec3(ray, salt, 1.0)));
	float width = (0.012 + 0.005 * stage) * (1.0 - radius / ray_length);
	float ring = (radius < 0.28 ? 0.19 : 0.37) + 0.04 * hash_noise(vec3(floor(mod(angle_in_rays + 0.5, RAYS)), salt, 2.0));
	float ring_width = ring < 0.16 * (stage - 1.3) ? 0.009 : -1.0;
	float crack_depth = max(width - ray_distance, ring_width - abs(radius - ring));
	return mix(0.05 * stage, 0.95, smoothstep(-pixel_size, pixel_size, crack_depth) * min(0.03 / pixel_size, 1.0));
}

void fragment() {
	// The weights break the tie on a face that is diagonal.
	vec3 facing = abs(cross(dFdx(cell_position), dFdy(cell_position))) * vec3(1.0, 1.2, 1.1);
	bool is_level = facing.y > max(facing.x, facing.z);
	vec2 on_face = is_level ? cell_position.xz : (facing.x > facing.z ? cell_position.zy : cell_position.xy);
	float pixel_size = length(fwidth(cell_position)) * 0.5;
	float alpha = sample_face(int(coverage.x), UV, true, coverage.y > 0.5).a * coverage.z;
	ivec3 cell = clamp(ivec3(floor(cell_position)), 0, 31);
	float stage = round(texelFetch(stages, ivec2(cell.x + cell.z * 32, cell.y), 0).r * 255.0);
	vec2 uv = on_face * vec2(1.0, is_level ? 1.0 : -1.0);
	vec2 uv_dx = dFdx(uv);
	vec2 uv_dy = dFdy(uv);
	if (stage == 0.0 || alpha < coverage.w) {
		discard;
	}
	ALBEDO = vec3(0.0);
	if (quarry_crack_count == 0) {
		ALPHA = drawn_cracks(cell, on_face, ceil(stage / 4.0), pixel_size);
	} else {
		int code = int(quarry_cracks[(int(stage) * quarry_crack_count - 1) / 16]);
		vec4 texel = sample_texture(code, uv, uv_dx, uv_dy, is_pixel_art(code));
		// A picture only darkens, since the overlay has no light and would glow in a cave.
		ALPHA = texel.a * (1.0 - dot(srgb_as_linear(texel.rgb), vec3(0.3, 0.5, 0.2)));
	}
}
