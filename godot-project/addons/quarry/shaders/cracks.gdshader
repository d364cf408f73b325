// The damage overlay, which is drawn over the cubes of a chunk that has struck cells.
shader_type spatial;
render_mode unshaded, depth_draw_never;

#include "noise.gdshaderinc"
#include "quad.gdshaderinc"

// Each cell's crack stage, a byte from 0 (undamaged) to 4. A row is one layer: x fastest, then z.
uniform sampler2D stages : filter_nearest, repeat_disable;

// In cells from the chunk's corner, and slightly behind the face, so that it never rounds to the next cell.
varying vec3 cell_position;

const float RAYS = 9.0;
// How far the overlay floats above a face, as a share of the view's height.
const float LIFT = 1.0 / 4096.0;

void vertex() {
	vec3 normal = round(NORMAL);
	cell_position = VERTEX - normal * 0.1;
	UV = normal.y != 0.0 ? VERTEX.xz : vec2(normal.x != 0.0 ? VERTEX.z : VERTEX.x, VERTEX.y);
	// The built-in material grows its quads and an override does not, so no depth would equal both.
	VERTEX += normal * screen_offset(LIFT, VERTEX, MODELVIEW_MATRIX, PROJECTION_MATRIX);
}

// Draws jagged rays that grow from the middle of a face. At the last stages, rings join them.
void fragment() {
	float pixel_size = length(fwidth(UV)) * 0.5;
	ivec3 cell = clamp(ivec3(floor(cell_position)), 0, 31);
	float stage = round(texelFetch(stages, ivec2(cell.x + cell.z * 32, cell.y), 0).r * 255.0);
	if (stage == 0.0) {
		discard;
	}
	float salt = float(cell.x + 37 * cell.y + 11 * cell.z);
	vec2 face_position = fract(UV) - 0.5;
	vec2 jitter = vec2(value_noise_2d(UV * 7.0), value_noise_2d(UV * 7.0 + 50.0));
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

	ALBEDO = vec3(0.0);
	ALPHA = mix(0.05 * stage, 0.95, smoothstep(-pixel_size, pixel_size, crack_depth) * min(0.03 / pixel_size, 1.0));
}
