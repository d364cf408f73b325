// The terrain's own look, with rain on open ground and a scanner's ring.
shader_type spatial;

#include "res://addons/quarry/shaders/quarry.gdshaderinc"

uniform float wetness : hint_range(0.0, 1.0) = 0.0;
uniform vec3 scan_center;
uniform float scan_radius = 0.0;

void fragment() {
	QuarrySurface surface = QUARRY_SURFACE;
#ifndef QUARRY_LIQUID
	float wet = wetness * smoothstep(0.8, 1.0, surface.sky_light) * smoothstep(-0.2, 0.4, surface.normal.y);
	surface.albedo *= 1.0 - 0.45 * wet;
	surface.roughness = mix(surface.roughness, 0.35, wet);
#endif
	float behind = 1.0 - distance(surface.position, scan_center) / max(scan_radius, 1e-3);
	surface.emission += vec3(0.1, 0.9, 1.0) * smoothstep(0.0, 0.004, behind) * exp(-40.0 * max(behind, 0.0));
	QUARRY_OUTPUT(surface);
}
