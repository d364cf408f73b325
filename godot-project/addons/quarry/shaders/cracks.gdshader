// Drawn over the cubes of a chunk in which some have been struck.
shader_type spatial;
render_mode unshaded, depth_draw_never;

#include "noise.gdshaderinc"
#include "quad.gdshaderinc"

// A byte for each cell, from 0 for whole to 4. A row is one layer: x fastest, then z.
uniform sampler2D stages : filter_nearest, repeat_disable;

// From the chunk's corner, a little way into the cell, so that a face never rounds to its neighbour.
varying vec3 inside;

const float RAYS = 9.0;
// How far the overlay floats above a face, as a share of the view's height.
const float LIFT = 1.0 / 4096.0;

void vertex() {
	vec3 normal = round(NORMAL);
	inside = VERTEX - normal * 0.1;
	UV = normal.y != 0.0 ? VERTEX.xz : vec2(normal.x != 0.0 ? VERTEX.z : VERTEX.x, VERTEX.y);
	// The built-in material grows its quads and an override does not, so no depth would equal both.
	VERTEX += normal * screen_offset(LIFT, VERTEX, MODELVIEW_MATRIX, PROJECTION_MATRIX);
}

// Jagged rays grow from the middle of a face, and at the last stages rings join them.
void fragment() {
	float pixel = length(fwidth(UV)) * 0.5;
	ivec3 cell = clamp(ivec3(floor(inside)), 0, 31);
	float stage = round(texelFetch(stages, ivec2(cell.x + cell.z * 32, cell.y), 0).r * 255.0);
	if (stage == 0.0) {
		discard;
	}
	float salt = float(cell.x + 37 * cell.y + 11 * cell.z);
	vec2 spot = fract(UV) - 0.5;
	spot += 0.035 * vec2(patches(UV * 7.0), patches(UV * 7.0 + 50.0)) * min(length(spot) * 8.0, 1.0);
	float radius = length(spot);
	float turn = fract(atan(spot.y, spot.x) / TAU + 0.37 * salt) * RAYS;
	float ray = floor(turn);

	float from_ray = abs(turn - ray - 0.5 - 0.25 * random(vec3(ray, salt, 0.0))) * TAU / RAYS * radius;
	float reach = stage * (0.17 + 0.07 * random(vec3(ray, salt, 1.0)));
	float width = (0.012 + 0.005 * stage) * (1.0 - radius / reach);
	float ring = (radius < 0.28 ? 0.19 : 0.37) + 0.04 * random(vec3(floor(mod(turn + 0.5, RAYS)), salt, 2.0));
	float ring_width = ring < 0.16 * (stage - 1.3) ? 0.009 : -1.0;
	float depth = max(width - from_ray, ring_width - abs(radius - ring));

	ALBEDO = vec3(0.0);
	ALPHA = mix(0.05 * stage, 0.95, smoothstep(-pixel, pixel, depth) * min(0.03 / pixel, 1.0));
}
