// Between sRGB and linear colours.
#ifndef QUARRY_COLOR_INCLUDED
#define QUARRY_COLOR_INCLUDED

vec3 srgb_as_linear(vec3 color) {
	return mix(color / 12.92, pow((max(color, 0.0) + 0.055) / 1.055, vec3(2.4)), step(0.04045, color));
}

// Compatibility takes ALBEDO and EMISSION as sRGB.
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
#define FROM_LINEAR(linear) max(1.055 * pow(max(linear, 0.0), vec3(1.0 / 2.4)) - 0.055, 0.0)
#else
#define FROM_LINEAR(linear) (linear)
#endif

#endif
