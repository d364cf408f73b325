// The code of the built-in materials of liquids: ripples that move with the current, foam, and colour by depth.
//
// A vertex's COLOR holds its type's low and high byte. UV holds the current along x and z, from -1 at 0
// to 1 at 1. UV2.x holds how churned the liquid is.

#include "types.gdshaderinc"
#ifdef QUARRY_LIGHT
#include "terrain_light.gdshaderinc"
#endif

#ifdef QUARRY_BLENDED
uniform sampler2D depth_texture : hint_depth_texture, filter_nearest, repeat_disable;
#endif

// Ripples drift for this many seconds, while a second set fades in to take over.
const float DRIFT_SECONDS = 1.2;
const vec3 FOAM_COLOR = vec3(0.85, 0.92, 0.95);
// From below, the surface is a mirror where the cosine of the view to its normal is less than this.
const float CRITICAL_COSINE = 0.66;

varying vec4 type_color;
varying flat vec4 emission_and_texture;
// How many cells a second a full current moves.
varying flat float speed;
varying vec3 cell_position;
varying vec3 vertex_normal;

void vertex() {
	int type = int(round(COLOR.r * 255.0)) + int(round(COLOR.g * 255.0)) * 256;
	vec3 chunk_corner = round((global_to_cells * MODEL_MATRIX[3]).xyz);
	type_color = read_palette(type, TYPE_COLOR) * vec4(type_tint(type, chunk_corner + VERTEX), 1.0);
	emission_and_texture = vec4(read_palette(type, TYPE_EMISSION).rgb, read_palette(type, TYPE_TEXTURES).r);
	speed = read_palette(type, TYPE_DETAILS).b;
	cell_position = mod(chunk_corner, 16.0 * NOISE_PERIOD) + VERTEX;
	vertex_normal = NORMAL;
#ifdef QUARRY_LIGHT
	voxel_light = vertex_light(CUSTOM0.x);
#endif
}

// Returns the slope of the ripples at a point in xy, and their height from about -1 to 1 in z. The fine
// ones fade out as they get smaller than a pixel.
vec3 ripples(vec2 point, float time, float pixel_size) {
	vec4 broad = value_noise_3d(vec3(point.x + point.y, point.y * 3.0 - point.x, time) * vec3(0.25, 0.25, 0.5));
	vec4 fine = value_noise_3d(vec3(point.x * 2.0 - point.y, point.x + point.y * 2.0, time) + broad.w * 0.7);
	float detail = 1.0 - smoothstep(0.1, 0.5, pixel_size);
	vec3 sum = vec3(0.7, 0.7, 0.6) * broad.xyw + vec3(0.5, 0.5, 0.6) * fine.xyw * detail;
	float closeness = 1.0 - smoothstep(0.03, 0.15, pixel_size);
	if (closeness > 0.0) {
		sum += 0.3 * closeness * value_noise_3d(vec3(point * 6.0, 2.0 * time) + fine.w).xyw;
	}
	return sum / (1.0 + pixel_size);
}

void fragment() {
	vec3 face = normalize(vertex_normal);
	bool is_top = face.y > 0.5;
	vec2 current = UV * 2.0 - 1.0;
	float pixel_size = length(fwidth(cell_position));
	float time = TIME * min(speed, 4.0) * 0.5;
	// A fall has streaks that run down it.
	vec2 point = is_top ? cell_position.xz : vec2((cell_position.x + cell_position.z) * 2.5, cell_position.y * 0.3);
	vec2 drift = is_top ? current * min(speed, 4.0) : vec2(0.0, -0.9 * min(speed, 4.0) * step(0.1, UV2.x));
	vec2 phases = fract(TIME / DRIFT_SECONDS + vec2(0.0, 0.5));
	float fade = abs(phases.x * 2.0 - 1.0);
	vec2 early = point - drift * (phases.x - 0.5) * DRIFT_SECONDS;
	vec2 late = point - drift * (phases.y - 0.5) * DRIFT_SECONDS;
	vec3 ripple = mix(ripples(early, time, pixel_size), ripples(late, time, pixel_size), fade);
	int texture_index = int(emission_and_texture.a);
	vec3 early_texel = sample_texture(texture_index, early, dFdx(point), dFdy(point)).rgb;
	vec3 late_texel = sample_texture(texture_index, late, dFdx(point), dFdy(point)).rgb;
	vec3 texel = TO_LINEAR(mix(early_texel, late_texel, fade));

	float choppiness = 0.09 + 0.12 * length(current) + 0.15 * UV2.x;
	vec3 normal = normalize(face - choppiness * (is_top ? vec3(ripple.x, 0.0, ripple.y) : ripple.xyx));
	NORMAL = normalize(mat3(VIEW_MATRIX) * (MODEL_NORMAL_MATRIX * normal)) * (FRONT_FACING ? 1.0 : -1.0);
	vec3 albedo = type_color.rgb * texel;
	vec3 emission = emission_and_texture.rgb * texel;
	SPECULAR = 0.5;

#ifdef QUARRY_BLENDED
	float depth = texture(depth_texture, SCREEN_UV).r;
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	depth = depth * 2.0 - 1.0;
#endif
	vec4 behind = INV_PROJECTION_MATRIX * vec4(SCREEN_UV * 2.0 - 1.0, depth, 1.0);
	// The way from the surface to what is behind it, in cells.
	vec3 way = mat3(global_to_cells) * (mat3(INV_VIEW_MATRIX) * (behind.xyz / behind.w - VERTEX));
	float sounding = is_top ? max(-way.y, 0.0) : min(length(way), 1.0);
	float thickness = is_top ? length(way) : 2.0 * sounding;
	float facing = clamp(dot(NORMAL, VIEW), 0.0, 1.0);

	float murk = -log(1.0 - min(type_color.a, 0.999));
	float opacity = 1.0 - exp(-murk * (0.6 + 0.22 * thickness));
	// Thin liquid is paler and greener, as water is over sand.
	vec3 shallow = albedo;
	shallow.g = 1.15 * sqrt(albedo.g * max(albedo.r, max(albedo.g, albedo.b)));
	albedo = mix(shallow, albedo * 0.5, 1.0 - exp(-0.25 * sounding)) * (1.0 + 0.12 * ripple.z);
	opacity = mix(opacity, 1.0, pow(1.0 - facing, 4.0));

	float surf = is_top ? 0.75 * (1.0 - smoothstep(0.05, 0.25, sounding)) / (1.0 + 8.0 * pixel_size) : 0.0;
	float churn = max(UV2.x * 0.7, max(surf, 0.3 * length(current)));
	float foam = smoothstep(0.0, 0.7, churn + 0.55 * ripple.z - 0.4) * smoothstep(0.0, 0.2, churn);
	albedo = mix(albedo, FOAM_COLOR, foam);
	opacity = mix(opacity, 0.9, foam) * smoothstep(0.0, 0.1, sounding);
	ROUGHNESS = mix(0.06 + min(0.1 * pixel_size, 0.15), 0.6, foam);

	if (!FRONT_FACING) {
		float mirror = is_top ? 1.0 - smoothstep(-0.12, 0.12, facing - CRITICAL_COSINE + 0.25 * ripple.z) : 0.0;
		albedo = mix(shallow, FOAM_COLOR, 0.25 + 0.3 * ripple.z);
		opacity = is_top ? mix(0.25, 0.9, mirror) : 0.12;
		// What shows is the light that comes through, and not any that falls on the underside.
		NORMAL = -NORMAL;
		SPECULAR = 0.0;
		ROUGHNESS = 1.0;
	}
	ALPHA = opacity;
#else
	// A liquid that glows has a darker crust, with bright seams where it breaks.
	float glow = step(1e-4, dot(emission, vec3(1.0)));
	float seam = 1.0 - smoothstep(0.0, 0.4, abs(ripple.z));
	float crust = glow * smoothstep(0.15, 0.55, abs(ripple.z));
	albedo *= mix(1.0 + 0.12 * ripple.z, 0.15, glow);
	emission *= (1.0 - 0.8 * crust) * (1.0 + seam * seam * vec3(0.1, 1.6, 1.0));
	ROUGHNESS = mix(0.25, 0.9, glow);
#endif

	ALBEDO = FROM_LINEAR(albedo);
	EMISSION = FROM_LINEAR(emission);
#ifdef QUARRY_LIGHT
	AO = sky_brightness(voxel_light.a);
	// A surface mirrors lamps too, so blue water does not turn green by a fire.
	EMISSION = max(EMISSION, mix(ALBEDO, vec3(0.2), 0.5) * lamp_brightness(voxel_light.rgb));
	light_response = vec2(sun_brightness(voxel_light.a), SPECULAR);
#endif
}
