// The surface of liquids: ripples that move with the current, foam, and colour by depth.
//
// A vertex's COLOR holds its type's low and high byte. UV holds the current along x and z, from -1 at 0
// to 1 at 1. UV2.x holds how churned the liquid is.

#ifdef QUARRY_BLENDED
// It writes depth, so that a far surface in the same mesh is never drawn over a near one.
render_mode cull_disabled, depth_draw_always;

uniform sampler2D quarry_depth : hint_depth_texture, filter_nearest, repeat_disable;
#else
render_mode cull_disabled;
#endif

// Ripples drift for this many seconds, while a second set fades in to take over.
const float DRIFT_SECONDS = 1.2;
const vec3 FOAM_COLOR = vec3(0.85, 0.92, 0.95);
// From below, the surface is a mirror where the cosine of the view to its normal is less than this.
const float CRITICAL_COSINE = 0.66;

varying vec4 quarry_color;
// The emission, and how many cells a second a full current moves.
varying flat vec4 quarry_emission_and_speed;
// The type, the code of its texture, the cells in one repeat of that, and 1 if its texels are sharp.
varying flat vec4 quarry_texture;
// In cells.
varying vec3 quarry_position;
varying vec3 quarry_normal;

void vertex() {
	int type = type_in_color(COLOR);
	vec3 corner = QUARRY_CORNER;
	vec4 type_layout = read_palette(type, TYPE_LAYOUT);
	int code = current_frame(read_palette(type, TYPE_TEXTURES).r, type_layout);
	quarry_color = read_palette(type, TYPE_COLOR) * vec4(type_tint(type, corner + VERTEX), 1.0);
	quarry_emission_and_speed = vec4(read_palette(type, TYPE_EMISSION).rgb, read_palette(type, TYPE_DETAILS).b);
	quarry_texture = vec4(float(type), float(code), type_layout.x, float(has_sharp_texels(type_layout, code, true)));
	quarry_position = mod(corner, 16.0 * NOISE_PERIOD) + VERTEX;
	quarry_normal = NORMAL;
	QUARRY_READ_LIGHT
	QUARRY_VERTEX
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

// Returns the way from a point in view space to what is behind it, in cells.
vec3 way_behind(vec3 point, vec2 screen_uv, mat4 to_view, mat4 view_to_global) {
#ifdef QUARRY_BLENDED
	float depth = texture(quarry_depth, screen_uv).r;
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	depth = depth * 2.0 - 1.0;
#endif
	vec4 behind = to_view * vec4(screen_uv * 2.0 - 1.0, depth, 1.0);
	return mat3(quarry_global_to_cells) * (mat3(view_to_global) * (behind.xyz / behind.w - point));
#else
	return vec3(0.0);
#endif
}

// `to_eye` is a global direction, and `flow` the vertex's UV and UV2.x.
QuarrySurface liquid_surface(vec3 position, vec3 to_eye, mat3 to_global, vec3 flow, vec3 way, bool is_front) {
	QuarrySurface surface = plain_surface(int(quarry_texture.x), position);
	float speed = quarry_emission_and_speed.w;
	vec3 face = normalize(quarry_normal);
	bool is_top = face.y > 0.5;
	vec2 current = flow.xy * 2.0 - 1.0;
	float pixel_size = length(fwidth(quarry_position));
	float time = TIME * min(speed, 4.0) * 0.5;
	// A fall has streaks that run down it.
	vec2 point = is_top ? quarry_position.xz : vec2((quarry_position.x + quarry_position.z) * 2.5, quarry_position.y * 0.3);
	vec2 drift = is_top ? current * min(speed, 4.0) : vec2(0.0, -0.9 * min(speed, 4.0) * step(0.1, flow.z));
	vec2 phases = fract(TIME / DRIFT_SECONDS + vec2(0.0, 0.5));
	float fade = abs(phases.x * 2.0 - 1.0);
	vec2 early = point - drift * (phases.x - 0.5) * DRIFT_SECONDS;
	vec2 late = point - drift * (phases.y - 0.5) * DRIFT_SECONDS;
	vec3 ripple = mix(ripples(early, time, pixel_size), ripples(late, time, pixel_size), fade);
	int code = int(quarry_texture.y);
	vec2 uv_dx = dFdx(point) / quarry_texture.z;
	vec2 uv_dy = dFdy(point) / quarry_texture.z;
	vec3 early_texel = sample_texture(code, early / quarry_texture.z, uv_dx, uv_dy, quarry_texture.w > 0.5).rgb;
	vec3 late_texel = sample_texture(code, late / quarry_texture.z, uv_dx, uv_dy, quarry_texture.w > 0.5).rgb;
	vec3 texel = srgb_as_linear(mix(early_texel, late_texel, fade));

	float choppiness = 0.09 + 0.12 * length(current) + 0.15 * flow.z;
	vec3 normal = normalize(face - choppiness * (is_top ? vec3(ripple.x, 0.0, ripple.y) : ripple.xyx));
	surface.normal = normalize(to_global * normal) * (is_front ? 1.0 : -1.0);
	vec3 albedo = quarry_color.rgb * texel;
	vec3 emission = quarry_emission_and_speed.rgb * texel;
	surface.specular = 0.5;

#ifdef QUARRY_BLENDED
	float sounding = is_top ? max(-way.y, 0.0) : min(length(way), 1.0);
	float thickness = is_top ? length(way) : 2.0 * sounding;
	float facing = clamp(dot(surface.normal, to_eye), 0.0, 1.0);

	float murk = -log(1.0 - min(quarry_color.a, 0.999));
	float opacity = 1.0 - exp(-murk * (0.6 + 0.22 * thickness));
	// Thin liquid is paler and greener, as water is over sand.
	vec3 shallow = albedo;
	shallow.g = 1.15 * sqrt(albedo.g * max(albedo.r, max(albedo.g, albedo.b)));
	albedo = mix(shallow, albedo * 0.5, 1.0 - exp(-0.25 * sounding)) * (1.0 + 0.12 * ripple.z);
	opacity = mix(opacity, 1.0, pow(1.0 - facing, 4.0));

	float surf = is_top ? 0.75 * (1.0 - smoothstep(0.05, 0.25, sounding)) / (1.0 + 8.0 * pixel_size) : 0.0;
	float churn = max(flow.z * 0.7, max(surf, 0.3 * length(current)));
	float foam = smoothstep(0.0, 0.7, churn + 0.55 * ripple.z - 0.4) * smoothstep(0.0, 0.2, churn);
	albedo = mix(albedo, FOAM_COLOR, foam);
	opacity = mix(opacity, 0.9, foam) * smoothstep(0.0, 0.1, sounding);
	surface.roughness = mix(0.06 + min(0.1 * pixel_size, 0.15), 0.6, foam);

	if (!is_front) {
		float mirror = is_top ? 1.0 - smoothstep(-0.12, 0.12, facing - CRITICAL_COSINE + 0.25 * ripple.z) : 0.0;
		albedo = mix(shallow, FOAM_COLOR, 0.25 + 0.3 * ripple.z);
		opacity = is_top ? mix(0.25, 0.9, mirror) : 0.12;
		// What shows is the light that comes through, and not any that falls on the underside.
		surface.normal = -surface.normal;
		surface.specular = 0.0;
		surface.roughness = 1.0;
	}
	surface.alpha = opacity;
#else
	// A liquid that glows has a darker crust, with bright seams where it breaks.
	float glow = step(1e-4, dot(emission, vec3(1.0)));
	float seam = 1.0 - smoothstep(0.0, 0.4, abs(ripple.z));
	float crust = glow * smoothstep(0.15, 0.55, abs(ripple.z));
	albedo *= mix(1.0 + 0.12 * ripple.z, 0.15, glow);
	emission *= (1.0 - 0.8 * crust) * (1.0 + seam * seam * vec3(0.1, 1.6, 1.0));
	surface.roughness = mix(0.25, 0.9, glow);
#endif

	surface.albedo = albedo;
	add_voxel_light(surface, 1.0);
	// A surface mirrors lamps too, so blue water does not turn green by a fire.
	surface.emission = max(emission, mix(albedo, vec3(0.2), 0.5) * surface.block_light);
	surface.block_light *= 0.5;
	return surface;
}

#define QUARRY_SURFACE liquid_surface(QUARRY_POSITION, mat3(INV_VIEW_MATRIX) * VIEW, MODEL_NORMAL_MATRIX, \
	vec3(UV, UV2.x), way_behind(VERTEX, SCREEN_UV, INV_PROJECTION_MATRIX, INV_VIEW_MATRIX), FRONT_FACING)
