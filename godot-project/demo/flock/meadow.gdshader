// Open grass for the birds' shadows to fall on.
shader_type spatial;

#include "res://addons/quarry/shaders/noise.gdshaderinc"

varying vec2 place;

void vertex() {
	place = VERTEX.xz;
}

void fragment() {
	float mottle = 0.5 * value_noise_2d(place / 37.0);
	mottle += 0.3 * value_noise_2d(place / 9.0) + 0.15 * value_noise_2d(place / 2.3);
	vec3 color = mix(vec3(0.13, 0.25, 0.05), vec3(0.27, 0.33, 0.08), 0.5 + 0.5 * mottle);
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	color = pow(color, vec3(1.0 / 2.2));
#endif
	ALBEDO = color;
	SPECULAR = 0.1;
}
