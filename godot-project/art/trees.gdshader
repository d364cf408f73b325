// Paints the trees' atlas. Its quarters are oak leaves, birch leaves, a spray of pine, and two barks side by side.
shader_type canvas_item;
render_mode blend_disabled;

#include "patterns.gdshaderinc"

const vec3 TWIG_COLOR = vec3(0.3, 0.24, 0.16);

float distance_to_line(vec2 point, vec2 from, vec2 to) {
	vec2 way = to - from;
	return distance(point, from + way * clamp(dot(point - from, way) / dot(way, way), 0.0, 1.0));
}

// Paints twigs that fan out from the bottom, with leaves along them.
vec4 leaves(vec2 uv, vec3 dark, vec3 light, float size, float lobes, int count) {
	vec4 color = vec4(mix(dark, light, 0.4), 0.0);
	for (int twig = 0; twig < 13; twig++) {
		vec4 dice = random(vec2(float(twig), lobes), vec2(99.0), 1.0);
		vec2 from = vec2(0.5, 0.95 - 0.042 * float(twig));
		vec2 to = 0.5 + (0.33 + 0.06 * dice.x) * turned(vec2(0.0, -1.0), (twig % 2 == 0 ? 1.0 : -1.0) * (2.3 - 0.19 * float(twig)));
		if (min(distance_to_line(uv, from, to), distance_to_line(uv, from, vec2(0.5, 0.95))) < 0.003 && color.a == 0.0) {
			color = vec4(TWIG_COLOR, 1.0);
		}
		for (int leaf = 0; leaf < count; leaf++) {
			vec4 own = random(vec2(float(twig), float(leaf)), vec2(99.0), 2.0 + lobes);
			float heading = atan(to.y - from.y, to.x - from.x) + (leaf % 2 == 0 ? 1.0 : -1.0) * (0.3 + 1.1 * own.x);
			vec2 point = turned(uv - mix(from, to, sqrt((float(leaf) + own.y) / float(count))), heading) / (size * (0.7 + 0.4 * own.z));
			float width = 0.3 * sin(PI * pow(clamp(point.x, 0.0, 1.0), 0.8)) * (1.0 + 0.04 * lobes * sin(26.0 * point.x));
			if (point.x > 0.0 && point.x < 1.0 && abs(point.y) < width) {
				color = vec4(mix(dark, light, own.w) * (0.88 + 0.16 * point.x + 0.05 * sign(point.y)), 1.0);
			}
		}
	}
	return color;
}

// Paints a bough that points up, with side shoots that are thick with needles.
vec4 spray(vec2 uv) {
	vec4 color = vec4(0.19, 0.31, 0.18, 0.0);
	for (int shoot = 0; shoot < 44; shoot++) {
		vec4 dice = random(vec2(float(shoot), 0.0), vec2(99.0), 7.0);
		float along = float(shoot) / 44.0;
		float reach = (0.1 + 0.46 * sin(PI * pow(1.0 - 0.97 * along, 1.5) * 0.8)) * (0.7 + 0.3 * dice.x);
		float heading = -0.5 * PI + (shoot % 2 == 0 ? 1.0 : -1.0) * (0.95 - 0.65 * along * along + 0.25 * (dice.y - 0.5));
		vec2 point = turned(uv - vec2(0.5, 0.93 - 0.8 * along), heading);
		float row = (point.x - 0.9 * abs(point.y)) * 130.0;
		vec4 needle = random(vec2(floor(row) + 50.0, float(shoot) * 2.0 + step(0.0, point.y)), vec2(999.0), 8.0);
		float spread = 0.03 * (0.55 + 0.45 * needle.x);
		if (row > 0.0 && row < (reach - 0.03) * 130.0 && abs(point.y) < spread && (fract(row) < 0.7 || abs(point.y) < 0.008)) {
			float youth = point.x / reach * (0.5 + 0.5 * dice.z) + 0.25 * needle.y;
			color = vec4(mix(vec3(0.14, 0.25, 0.15), vec3(0.29, 0.43, 0.21), youth), 1.0);
		}
	}
	return abs(uv.x - 0.5) < 0.008 * uv.y && uv.y < 0.98 ? vec4(TWIG_COLOR, 1.0) : color;
}

vec4 rough_bark(vec2 uv) {
	Cell plate = voronoi(uv + 0.02 * fractal(uv, vec2(8.0), 3, 0.6, 11.0), vec2(16.0, 5.0), 13.0);
	float shade = (0.55 + 0.45 * smoothstep(0.0, 0.3, plate.margin)) * (0.9 + 0.2 * plate.dice.x);
	return vec4(vec3(0.44, 0.36, 0.28) * shade * (1.0 + 0.3 * fractal(uv, vec2(40.0, 16.0), 3, 0.7, 21.0)), 1.0);
}

vec4 birch_bark(vec2 uv) {
	float scars = smoothstep(0.3, 0.42, fractal(uv, vec2(3.0, 9.0), 5, 0.6, 31.0));
	float dashes = smoothstep(0.3, 0.45, noise(uv, vec2(6.0, 70.0), 41.0));
	vec3 color = vec3(0.8, 0.78, 0.72) * (1.0 + 0.12 * fractal(uv, vec2(2.0, 12.0), 3, 0.7, 51.0));
	return vec4(mix(color, vec3(0.2, 0.18, 0.16), max(scars, 0.6 * dashes)), 1.0);
}

void fragment() {
	vec2 uv = fract(UV * 2.0);
	if (UV.y < 0.5 && UV.x < 0.5) {
		COLOR = leaves(uv, vec3(0.2, 0.33, 0.11), vec3(0.38, 0.5, 0.18), 0.085, 4.0, 20);
	} else if (UV.y < 0.5) {
		COLOR = leaves(uv, vec3(0.33, 0.46, 0.15), vec3(0.53, 0.62, 0.24), 0.062, 0.0, 24);
	} else if (UV.x < 0.5) {
		COLOR = spray(uv);
	} else {
		COLOR = uv.x < 0.5 ? rough_bark(uv * vec2(2.0, 1.0)) : birch_bark(uv * vec2(2.0, 1.0));
	}
}
