// How smooth ground looks, near and far: up to four types, each projected along three axes.
//
// A pixel is a weighted sum of taps. A tap is one type on one plane, and reads its texture and each map that it has.
// A large texture hides its tiling with up to three taps: two that noise has shifted apart, and from afar an enlarged
// one. Height maps multiply the weights, so wherever taps meet the higher one shows.

// Whether a pixel blends only its two heaviest types.
uniform bool quarry_two_types = false;

// Ground shows its top or bottom texture while the size of its normal's y is above this.
const float MIN_TOP_NORMAL_Y = 0.4;
// A tap that is higher by a height map's whole range weighs 2 to this power as much.
const float HEIGHT_CONTRAST = 9.0;
// How many times larger a texture is in the enlarged tap.
const float ENLARGEMENT = 8.0;
// The enlarged tap is blurred to this many texels across, so that it shows no giant blades or pebbles.
const float ENLARGED_TEXELS = 40.0;

// The weighted sums of a pixel's taps.
struct GroundSums {
	float weight;
	vec3 albedo;
	vec3 emission;
	// How far normal maps tilt the normal, in the world's axes.
	vec3 slope;
	// Occlusion, roughness, metalness, and the specular amount.
	vec4 finish;
	// The weight of the taps that have no normal map, for which noise stands in.
	float unmapped;
};

// Where a pixel is.
struct GroundPixel {
	// The cell at the origin of the mesh.
	vec3 corner;
	// The position in cells from there, and its two screen-space derivatives.
	mat3 coords;
	// Its size in cells.
	float size;
	// How much each axis's plane counts.
	vec3 plane_weights;
	// 1 for the top, for steep ground or for the bottom, in that order.
	vec3 face;
	// Noise of a few cells' width that hides tiling, from -1 to 1.
	float shift_noise;
	vec3 tint;
};

float max_component(vec4 values) {
	return max(max(values.x, values.y), max(values.z, values.w));
}

int heaviest_type(ivec4 ids, vec4 weights) {
	float most = max_component(weights);
	return weights.x == most ? ids.x : (weights.y == most ? ids.y : (weights.z == most ? ids.z : ids.w));
}

// Returns weights of which the greatest is 1. Noise moves the border of each type differently, and as far as the cells
// on either side allow, so that it does not follow the triangles.
vec4 sharpen_weights(vec4 weights, ivec4 ids, vec2 noise) {
	vec4 phases = vec4(ids % 64) * 2.4;
	weights *= exp2(1.5 * (sin(phases) * noise.x + cos(phases) * noise.y));
	if (quarry_two_types) {
		vec2 greater = max(weights.xz, weights.yw);
		vec2 lesser = min(weights.xz, weights.yw);
		weights *= step(max(min(greater.x, greater.y), max(lesser.x, lesser.y)), weights);
	}
	return weights / max(max_component(weights), 1e-6);
}

// Returns 3D noise with `frequency` features per cell. It fades out before they get smaller than a
// pixel, to avoid aliasing.
vec4 noise_octave(vec3 corner, vec3 coords, float frequency, float pixel_size) {
	float fade = 1.0 - smoothstep(0.25, 0.8, pixel_size * frequency);
	return fade > 0.0 ? value_noise_3d(mod(corner * frequency, NOISE_PERIOD) + coords * frequency) * fade : vec4(0.0);
}

// Returns the weights of a texture's taps: two that are shifted, and the enlarged one. `shift` picks the first's place.
vec3 tap_weights(GroundPixel pixel, float repeat_size, out float shift) {
	float level = 2.5 * pixel.shift_noise + 8.0;
	shift = floor(level);
	float pixels = repeat_size / pixel.size;
	float second = smoothstep(0.3, 0.7, level - shift) * step(3.0, pixels);
	float enlarged = 0.55 * (1.0 - smoothstep(20.0, 110.0, pixels));
	return vec3(vec2(1.0 - second, second) * (1.0 - enlarged), enlarged);
}

// Adds the taps of one type. `warp` bends a small texture a little, which hides its tiling.
void add_type(inout GroundSums sums, int type, float type_weight, GroundPixel pixel, vec3 warp) {
	vec4 type_layout = read_palette(type, TYPE_LAYOUT);
	vec4 maps = read_palette(type, TYPE_MAPS);
	vec4 faces = read_palette(type, TYPE_TEXTURES);
	int code = current_frame(dot(vec3(faces.x, maps.z, faces.z), pixel.face), type_layout);
	bool is_sharp = has_sharp_texels(type_layout, code, false);
	vec3 color = read_palette(type, TYPE_COLOR).rgb;
	vec3 emission = read_palette(type, TYPE_EMISSION).rgb;
	float is_tinted = read_palette(type, TYPE_DETAILS).a;
	bool is_warped = is_pixel_art(code) && !is_sharp && maps.w == 0.0;
	vec3 position = mod(pixel.corner, ENLARGEMENT * type_layout.x) + pixel.coords[0] + (is_warped ? warp : vec3(0.0));
	vec3 all_taps = vec3(1.0, 0.0, 0.0);
	float first_shift = 0.0;
#ifdef QUARRY_LARGE_TEXTURES
	if (!is_pixel_art(code)) {
		all_taps = tap_weights(pixel, type_layout.x, first_shift);
	}
#endif
	// These loops end with their last weight, and so are not unrolled into dozens of copies of the lookups.
	vec3 axis = vec3(1.0, 0.0, 0.0);
	for (vec3 planes = pixel.plane_weights; planes != vec3(0.0); planes = vec3(planes.yz, 0.0)) {
		// Textures are upright on walls.
		vec3 along_u = vec3(1.0 - axis.x, 0.0, axis.x);
		vec3 along_v = vec3(0.0, axis.y - 1.0, axis.y);
		axis = axis.zxy;
		float shift = first_shift;
		for (vec3 taps = all_taps * planes.x; taps != vec3(0.0); taps = vec3(taps.yz, 0.0)) {
			bool is_enlarged = shift > first_shift + 1.5;
			vec2 offset = is_enlarged ? vec2(0.0) : fract(shift * vec2(0.755, 0.57));
			shift += 1.0;
			float weight = type_weight * taps.x;
			if (weight == 0.0) {
				continue;
			}
			float scale = 1.0 / (type_layout.x * (is_enlarged ? ENLARGEMENT : 1.0));
			vec2 uv = vec2(dot(position, along_u), dot(position, along_v)) * scale + offset;
			vec2 uv_dx = vec2(dot(pixel.coords[1], along_u), dot(pixel.coords[1], along_v)) * scale;
			vec2 uv_dy = vec2(dot(pixel.coords[2], along_u), dot(pixel.coords[2], along_v)) * scale;
			if (is_enlarged) {
				uv_dx = vec2(max(1.0 / ENLARGED_TEXELS, pixel.size * scale), 0.0);
				uv_dy = uv_dx.yx;
			}
			vec4 finish = vec4(1.0, 1.0, 0.0, 0.1);
#ifdef QUARRY_MAPS
			if (maps.x != 0.0) {
				vec4 relief = sample_texture(current_frame(maps.x, type_layout), uv, uv_dx, uv_dy, is_sharp);
				vec2 slope = relief_slope(relief);
				weight *= exp2(HEIGHT_CONTRAST * (relief.z - 0.5));
				sums.slope += weight * (slope.x * along_u + slope.y * along_v);
			}
			if (maps.y != 0.0) {
				finish = vec4(sample_texture(current_frame(maps.y, type_layout), uv, uv_dx, uv_dy, is_sharp).rgb, 0.5);
			}
#endif
			vec4 texel = sample_texture(code, uv, uv_dx, uv_dy, is_sharp);
			vec3 linear = weight * srgb_as_linear(texel.rgb);
			sums.albedo += linear * color * masked_tint(pixel.tint, texel.a * is_tinted);
			sums.emission += linear * emission;
			sums.finish += weight * finish;
			sums.unmapped += weight * (1.0 - maps.w);
			sums.weight += weight;
		}
	}
}

// Fills in a surface of smooth ground. `coords` and `normal` are in cells, and `to_global` turns a normal from there.
void sample_ground(inout QuarrySurface surface, ivec4 ids, vec4 weights, vec3 corner, mat3 coords, vec3 normal, mat3 to_global, vec3 tint) {
	float size = max(length(coords[1]), length(coords[2]));
	// A pixel that is seen at a grazing angle is long, but still narrow enough for much detail.
	float mean_size = sqrt(length(coords[1]) * length(coords[2]));
	vec4 broad = noise_octave(corner, coords[0], 0.25, size);
	vec4 coarse = noise_octave(corner, coords[0] + 0.3 * broad.xyz, 1.0, size);
	vec4 fine = noise_octave(corner, coords[0] + 0.15 * coarse.xyz, 5.0, size);
	vec4 grain = vec4(0.0);

	// At a sharp edge or the foot of a wall, vertex normals lean so far that textures would stretch,
	// so the triangle's own normal picks the planes there.
	vec3 face_normal = cross(coords[1], coords[2]);
	face_normal *= sign(dot(face_normal, normal)) / max(length(face_normal), 1e-20);
	float sharpness = 1.0 - smoothstep(0.75, 0.95, dot(face_normal, normal));
	vec3 projection_normal = normalize(mix(normal, face_normal, 0.9 * sharpness));
	vec3 plane_weights = max(abs(projection_normal) - 0.7 * max_component(vec4(abs(projection_normal), 0.0)), 0.0);

	weights = sharpen_weights(clamp(weights, 0.0, 1.0), ids, vec2(coarse.w + 0.35 * fine.w, broad.w - 0.4 * coarse.x + 0.2 * fine.x));
	surface.type = heaviest_type(ids, weights);
	float cutoff = 0.4;
#ifdef QUARRY_MAPS
	// Heights can make up for much less weight.
	vec4 main_maps = read_palette(max(surface.type, 1), TYPE_MAPS);
	cutoff = main_maps.x == 0.0 ? cutoff : 0.05;
	if (main_maps.w == 0.0)
#endif
	{
		grain = noise_octave(corner, coords[0] + 0.03 * fine.xyz, 28.0, size * 0.5);
	}
	weights = max(weights - cutoff, 0.0);

	float normal_y = max(normal.y, projection_normal.y) + 0.12 * (coarse.w + 0.35 * fine.w + 0.15 * grain.w);
	vec3 side_or_bottom = normal_y < -MIN_TOP_NORMAL_Y ? vec3(0.0, 0.0, 1.0) : vec3(0.0, 1.0, 0.0);
	vec3 face = normal_y > MIN_TOP_NORMAL_Y ? vec3(1.0, 0.0, 0.0) : side_or_bottom;
	float shift_noise = 0.0;
#ifdef QUARRY_LARGE_TEXTURES
	vec3 cell = corner + coords[0];
	shift_noise = value_noise_2d((cell.xz + cell.y * vec2(0.8, -0.6)) / 11.0) + 0.08 * coarse.w;
#endif
	GroundPixel pixel = GroundPixel(corner, coords, mean_size, plane_weights, face, shift_noise, tint);
	GroundSums sums = GroundSums(1e-20, vec3(0.0), vec3(0.0), vec3(0.0), vec4(0.0), 0.0);
	vec3 warp = 0.22 * broad.xyz + 0.03 * coarse.xyz + 0.004 * grain.xyz;
	for (vec4 left = weights; left != vec4(0.0); left = vec4(left.yzw, 0.0)) {
		if (left.x > 0.0) {
			add_type(sums, ids.x, left.x * sqrt(left.x), pixel, warp);
		}
		ids = ids.yzwx;
	}

	// Steep ground gets stronger bumps.
	float unmapped = sums.unmapped / sums.weight;
	float bump_strength = 1.6 - max(normal.y, 0.0);
	vec3 bump = bump_strength * (0.1 * broad.xyz + 0.09 * coarse.xyz) * (0.5 + 0.5 * unmapped);
	bump += (0.08 * bump_strength * fine.xyz + 0.1 * grain.xyz) * unmapped - sums.slope / sums.weight;
	normal = normalize(normal - bump + normal * dot(bump, normal));
	float mottle = 0.08 * (bump_strength * broad.w + coarse.w + fine.w * unmapped) + 0.16 * grain.w * unmapped;
	vec4 finish = sums.finish / sums.weight;
	surface.albedo = sums.albedo / sums.weight * (1.0 + quarry_color_variation * mottle);
	surface.albedo *= mix(ground_tint(corner + coords[0]), vec3(1.0), smoothstep(16.0, 64.0, size));
	surface.emission = sums.emission / sums.weight;
	surface.normal = normalize(to_global * normal);
	// Uniform ambient light would make shadowed ground look flat, so upward faces get more of it.
	surface.occlusion = finish.r * clamp(0.68 + dot(normal - 0.8 * bump * unmapped, vec3(0.14, 0.3, 0.08)), 0.2, 1.0);
	surface.roughness = finish.g;
	surface.metallic = finish.b;
	surface.specular = finish.a;
}
