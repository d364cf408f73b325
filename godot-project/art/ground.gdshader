// Paints one map of one of the highlands' kinds of ground. Colours are sRGB.
shader_type canvas_item;
render_mode blend_disabled;

#include "patterns.gdshaderinc"

// Turf, rock, soil, gravel, sand or snow.
uniform int ground = 0;
// Albedo, normal, ORM or height.
uniform int map = 0;
// The colour of the nuggets in rock, and whether it has any.
uniform vec4 ore = vec4(0.0);
// The range of heights, as a share of the texture's width.
uniform float depth = 0.02;

struct Texel {
	vec3 color;
	float height;
	float roughness;
};

// Lays blades of grass over a texel.
void add_blades(inout Texel texel, vec2 uv, float period, float level, float dryness) {
	for (int neighbor = 0; neighbor < 9; neighbor++) {
		vec2 cell = floor(uv * period) + vec2(float(neighbor % 3 - 1), float(neighbor / 3 - 1));
		vec4 place = random(cell, vec2(period), period);
		vec4 dice = random(cell, vec2(period), period + 100.0);
		vec2 point = turned(uv * period - cell - place.xy, TAU * place.z);
		float along = 0.5 + point.x / (1.1 + 0.8 * place.w);
		float across = abs(point.y + (dice.x - 0.5) * point.x * point.x) / (0.13 * sqrt(max(1.0 - along, 1e-4)));
		float height = level + 0.2 * dice.y + 0.25 * along - 0.06 * across * across;
		if (along > 0.0 && along < 1.0 && across < 1.0 && height > texel.height) {
			vec3 green = mix(vec3(0.29, 0.41, 0.14), vec3(0.43, 0.53, 0.2), dice.z);
			vec3 color = mix(green, vec3(0.6, 0.56, 0.33), smoothstep(0.85, 1.3, dice.w + dryness));
			texel = Texel(color * (0.62 + 0.55 * height), height, 0.85);
		}
	}
}

// Lays pebbles over a texel, in a share of the cells.
void add_pebbles(inout Texel texel, vec2 uv, float period, float share, float level) {
	for (int neighbor = 0; neighbor < 9; neighbor++) {
		vec2 cell = floor(uv * period) + vec2(float(neighbor % 3 - 1), float(neighbor / 3 - 1));
		vec4 place = random(cell, vec2(period), period);
		vec4 dice = random(cell, vec2(period), period + 100.0);
		vec2 point = turned(uv * period - cell - place.xy, TAU * place.z) / (0.25 + 0.33 * place.w) * vec2(1.0, 1.35);
		float angle = atan(point.y, point.x);
		float radius = length(point) * (1.0 + 0.09 * sin(3.0 * angle + 9.0 * dice.x) + 0.06 * sin(5.0 * angle + 9.0 * dice.y));
		float dome = sqrt(max(1.0 - radius * radius * radius, 0.0));
		float height = level + (0.2 + 0.2 * place.w) * dome + 0.05 * point.x * (dice.y - 0.5);
		if (dice.w < share && radius < 1.0 && height > texel.height) {
			vec3 color = mix(vec3(0.46, 0.46, 0.47), vec3(0.55, 0.49, 0.41), dice.x) * (0.78 + 0.42 * dice.z);
			texel = Texel(color * (0.78 + 0.27 * dome), height, 0.75);
		} else if (dice.w < share && height > texel.height - 0.1) {
			texel.color *= mix(0.72, 1.0, smoothstep(1.0, 1.3, radius));
		}
	}
}

Texel soil(vec2 uv) {
	float clods = fractal(uv, vec2(12.0), 6, 0.68, 1.0);
	float damp = fractal(uv, vec2(4.0), 3, 0.6, 11.0);
	Texel texel = Texel(vec3(0.39, 0.33, 0.25) * (1.0 + 0.2 * clods + 0.14 * damp), 0.36 + 0.2 * clods + 0.15 * damp, 0.95);
	add_pebbles(texel, uv, 90.0, 0.1, texel.height - 0.15);
	add_pebbles(texel, uv, 26.0, 0.06, 0.3);
	return texel;
}

Texel turf(vec2 uv) {
	float tussocks = fractal(uv, vec2(6.0), 3, 0.6, 21.0);
	float dryness = 0.7 * fractal(uv, vec2(3.0), 4, 0.7, 31.0);
	Texel texel = Texel(vec3(0.25, 0.28, 0.13) * (1.0 + 0.4 * noise(uv, vec2(200.0), 3.0)), 0.1, 1.0);
	for (int layer = 0; layer < 7; layer++) {
		add_blades(texel, uv, 78.0 - 6.0 * float(layer), 0.08 + 0.05 * float(layer), dryness);
	}
	return Texel(texel.color * (1.0 + 0.16 * tussocks), texel.height + 0.3 * tussocks + 0.08, texel.roughness);
}

// Rock is four sizes of tilted facets, which lie in beds.
Texel rock(vec2 uv) {
	vec2 bent = uv + 0.018 * vec2(fractal(uv, vec2(6.0), 6, 0.62, 41.0), fractal(uv, vec2(6.0), 6, 0.62, 51.0));
	float height = 0.55;
	float shade = 1.0;
	float warmth = fractal(uv, vec2(2.0, 5.0), 4, 0.6, 61.0);
	for (int size = 0; size < 4; size++) {
		float scale = pow(0.42, float(size));
		Cell facet = voronoi(bent, round(vec2(3.0, 5.0) / scale), 70.0 + 2.0 * float(size));
		float is_split = smoothstep(0.1, 0.5, noise(uv, vec2(6.0), 80.0 + float(size)));
		float crack = (1.0 - smoothstep(0.0, 0.07, facet.margin)) * is_split;
		// Each facet juts out most at its top, as a ledge does.
		float tilt = dot(facet.offset, 0.6 * facet.dice.xy - vec2(0.3, 0.42)) + 0.15 * (facet.dice.z - 0.5);
		height += scale * (tilt * smoothstep(0.0, 0.22, facet.margin) - 0.08 * crack);
		shade *= (1.0 + 0.22 * sqrt(scale) * (facet.dice.w - 0.5)) * (1.0 - 0.4 * sqrt(scale) * crack);
	}
	float grain = fractal(uv, vec2(24.0, 32.0), 5, 0.72, 91.0);
	height += 0.03 * grain + 0.05 * fractal(bent, vec2(2.0, 14.0), 3, 0.5, 101.0);
	vec3 color = mix(vec3(0.48, 0.48, 0.48), vec3(0.53, 0.49, 0.43), clamp(0.4 + 1.4 * warmth, 0.0, 1.0));
	color *= shade * (0.68 + 0.5 * height + 0.17 * grain + 0.1 * fractal(uv, vec2(18.0, 2.0), 3, 0.6, 111.0));
	float lichen = smoothstep(0.3, 0.5, fractal(uv, vec2(9.0), 6, 0.72, 121.0));
	color = mix(color, vec3(0.58, 0.6, 0.48), 0.5 * lichen * (1.0 - ore.a));
	float vein = ore.a * smoothstep(0.0, 0.12, fractal(bent, vec2(22.0), 3, 0.6, 131.0));
	return Texel(mix(color, ore.rgb * shade * (1.0 + 0.4 * grain), vein), height, 0.82 + 0.15 * lichen);
}

Texel gravel(vec2 uv) {
	float drifts = fractal(uv, vec2(4.0), 3, 0.6, 141.0);
	float grit = fractal(uv, vec2(120.0), 3, 0.8, 151.0);
	Texel texel = Texel(vec3(0.43, 0.39, 0.33), 0.15 + 0.06 * grit, 0.95);
	add_pebbles(texel, uv, 110.0, 0.9, 0.05);
	add_pebbles(texel, uv, 56.0, 0.8, 0.15);
	add_pebbles(texel, uv, 30.0, 0.4, 0.28);
	add_pebbles(texel, uv, 13.0, 0.1, 0.45);
	return Texel(texel.color * (1.04 + 0.14 * grit + 0.12 * drifts), texel.height + 0.2 * drifts + 0.05, texel.roughness);
}

Texel sand(vec2 uv) {
	float drifts = fractal(uv, vec2(3.0), 3, 0.5, 161.0);
	float ripple = sin(TAU * (17.0 * uv.y + 5.0 * uv.x) + 9.0 * fractal(uv, vec2(5.0), 2, 0.4, 171.0));
	float grain = fractal(uv, vec2(160.0), 3, 0.9, 181.0);
	float height = 0.42 + 0.2 * drifts + 0.07 * ripple * smoothstep(-0.3, 0.3, drifts) + 0.02 * grain;
	Texel texel = Texel(vec3(0.62, 0.57, 0.46) * (0.92 + 0.2 * height + 0.09 * grain), height, 0.9);
	add_pebbles(texel, uv, 70.0, 0.02, height - 0.2);
	return texel;
}

Texel snow(vec2 uv) {
	float drifts = fractal(uv + 0.05 * noise(uv, vec2(4.0), 190.0), vec2(3.0, 6.0), 5, 0.42, 191.0);
	float grain = fractal(uv, vec2(140.0), 2, 0.8, 201.0);
	return Texel(vec3(0.86, 0.88, 0.92) * (1.0 + 0.03 * drifts + 0.02 * grain), 0.5 + 0.4 * drifts + 0.008 * grain, 0.6);
}

Texel paint(vec2 uv) {
	switch (ground) {
		case 0: return turf(uv);
		case 1: return rock(uv);
		case 2: return soil(uv);
		case 3: return gravel(uv);
		case 4: return sand(uv);
	}
	return snow(uv);
}

void fragment() {
	Texel texel = paint(UV);
	vec2 slope = vec2(-dFdx(texel.height), dFdy(texel.height)) * depth / vec2(dFdx(UV.x), dFdy(UV.y));
	// A step in height would give a normal that lies flat.
	vec3 normal = normalize(vec3(slope / max(1.0, length(slope) / 1.5), 1.0));
	vec3 orm = vec3(0.6 + 0.4 * smoothstep(0.0, 0.55, texel.height), texel.roughness, 0.0);
	COLOR = vec4(map == 0 ? texel.color : (map == 1 ? 0.5 + 0.5 * normal : (map == 2 ? orm : vec3(texel.height))), 1.0);
}
