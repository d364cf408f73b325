// The brush's cursor: a bubble, which is clear in the middle so that the ground shows.
shader_type spatial;
render_mode unshaded, cull_disabled, depth_draw_never, fog_disabled;

uniform vec3 tint : source_color;

void fragment() {
	ALBEDO = tint;
	ALPHA = mix(0.18, 0.8, pow(1.0 - abs(dot(NORMAL, VIEW)), 2.0));
}
