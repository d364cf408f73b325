// The material of the built-in bird, whose wings beat and glide.
shader_type spatial;
render_mode cull_disabled;

// The flock's simulated time in seconds. It stops when the flock does, and wraps at 600.
uniform float clock;

varying flat float shade;

void vertex() {
	float bird_hash = fract(float(INSTANCE_ID % 4096) * 0.618034);
	float wing_beat = sin(TAU * (fract(clock * (3.0 + floor(bird_hash * 8.0) / 5.0)) + bird_hash * 7.0));
	float flap_strength = smoothstep(-0.6, 0.1, sin(TAU * (clock / 5.0 + bird_hash * 13.0)));
	float wing_distance = max(abs(VERTEX.x) - 0.05, 0.0);
	float slope = mix(0.15, 0.65 * wing_beat, flap_strength);
	VERTEX.y += wing_distance * slope;
	NORMAL = normalize(NORMAL - vec3(sign(VERTEX.x) * slope * step(0.01, wing_distance), 0.0, 0.0));
	shade = bird_hash;
}

void fragment() {
	vec3 color = mix(vec3(0.025, 0.03, 0.05), vec3(0.09, 0.075, 0.08), shade);
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	color = pow(color, vec3(1.0 / 2.2));
#endif
	ALBEDO = color;
	ROUGHNESS = 0.7;
}
