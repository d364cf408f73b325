// A sky with a sun, a moon, stars and one layer of clouds. `daylight.gd` sets it by the time of day.
shader_type sky;

#include "../../shaders/noise.gdshaderinc"

uniform vec3 to_sun = vec3(0.7, 0.6, 0.38);
uniform vec3 zenith : source_color = vec3(0.2, 0.44, 0.82);
uniform vec3 horizon : source_color = vec3(0.7, 0.81, 0.92);
uniform vec3 clouds : source_color = vec3(1.0);
uniform float cloud_cover : hint_range(0.0, 1.0) = 0.42;
uniform float drift = 0.0;

float cloud_depth(vec2 point) {
	float sum = 0.0;
	float weight = 0.5;
	for (int octave = 0; octave < 5; octave++) {
		sum += weight * value_noise_2d(point);
		point = mat2(vec2(1.6, 1.2), vec2(-1.2, 1.6)) * point + drift;
		weight *= 0.5;
	}
	return sum + cloud_cover - 0.55;
}

void sky() {
	float height = max(EYEDIR.y, 0.0);
	vec3 color = mix(horizon, zenith, 1.0 - pow(1.0 - height, 3.5));
	float above = smoothstep(0.0, 0.04, height);
	float night = 1.0 - smoothstep(-0.25, 0.0, to_sun.y);
	float sunward = dot(EYEDIR, to_sun);
	float star = step(0.997, hash_noise(floor(EYEDIR * 260.0))) * (1.0 - smoothstep(0.2, 0.5, length(fract(EYEDIR * 260.0) - 0.5)));
	color += above * night * (star + smoothstep(0.9990, 0.9992, -sunward) * vec3(0.75, 0.8, 0.9));
	float sun = 3.0 * smoothstep(0.9993, 0.9996, sunward) + 0.3 * pow(max(sunward, 0.0), 90.0);
	color += above * (1.0 - night) * sun * vec3(1.0, 0.85, 0.6);

	vec2 point = EYEDIR.xz / (height + 0.12) * 1.6 + vec2(drift, 0.0);
	float depth = cloud_depth(point);
	// A cloud is darker where it is thick.
	vec3 cloud = mix(clouds, mix(clouds, zenith, 0.4) * 0.8, smoothstep(0.1, 0.5, depth));
	COLOR = mix(color, cloud, smoothstep(0.0, 0.2, depth) * smoothstep(0.02, 0.25, height) * 0.95);
}
