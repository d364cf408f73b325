// The texture arrays, and how one texture is read from them.
//
// A texture's code has, from the lowest bit: its square in its array (17 bits), the log2 of its side (4), its array
// (2), and whether more frames follow it (1). Code 0 is white. Texels come back as they are stored, so a colour is sRGB.

uniform sampler2DArray quarry_small_textures : filter_linear_mipmap_anisotropic, repeat_enable;
#ifdef QUARRY_LARGE_TEXTURES
uniform sampler2DArray quarry_medium_textures : filter_linear_mipmap_anisotropic, repeat_enable;
uniform sampler2DArray quarry_large_textures : filter_linear_mipmap_anisotropic, repeat_enable;
#endif
// With very many textures, each layer of the first array is an atlas with this many along its side.
uniform int quarry_textures_across = 1;

float texture_side(int code) {
	return float(1 << (code >> 17 & 15));
}

bool is_pixel_art(int code) {
	return (code >> 21 & 3) == 0;
}

bool is_animated(int code) {
	return code >> 23 != 0;
}

// An atlas is read unfiltered, from a mip level at which each texture still has a texel of its own.
vec4 sample_atlas(int square, vec2 uv, float footprint) {
	int across = quarry_textures_across;
	float side = float(textureSize(quarry_small_textures, 0).x / across);
	int mip_level = int(round(log2(clamp(footprint * side, 1.0, side))));
	int size = int(side) >> mip_level;
	ivec2 grid_cell = ivec2(square, square / across) % across;
	ivec2 texel = grid_cell * size + min(ivec2(fract(uv) * float(size)), size - 1);
	return texelFetch(quarry_small_textures, ivec3(texel, square / (across * across)), mip_level);
}

// Samples a texture, which repeats once per unit of `uv`. `uv_dx` and `uv_dy` are the screen-space derivatives of `uv`.
vec4 sample_texture(int code, vec2 uv, vec2 uv_dx, vec2 uv_dy, bool is_sharp) {
	float side = texture_side(code);
	float footprint = sqrt(max(dot(uv_dx, uv_dx), dot(uv_dy, uv_dy)));
	vec3 place = vec3(uv, float(code & 131071));
	if (is_sharp) {
		// Many drivers ignore a nearest filter that is anisotropic. This blends texels only in the pixel on their border.
		vec2 border = round(uv * side);
		vec2 pixel = clamp(max(abs(uv_dx), abs(uv_dy)) * side, 1e-4, 1.0);
		place.xy = (border + clamp((uv * side - border) / pixel, -0.5, 0.5)) / side;
	}
	// An array's finest mip levels are only enlargements of a texture that is smaller than the others.
	if (footprint * side < 1.0) {
		uv_dx = vec2(1.0 / side, 0.0);
		uv_dy = uv_dx.yx;
	}
#ifdef QUARRY_LARGE_TEXTURES
	if ((code >> 21 & 3) == 1) {
		return textureGrad(quarry_medium_textures, place, uv_dx, uv_dy);
	} else if ((code >> 21 & 3) == 2) {
		return textureGrad(quarry_large_textures, place, uv_dx, uv_dy);
	}
#endif
	if (quarry_textures_across > 1) {
		return sample_atlas(int(place.z), uv, footprint);
	}
	return textureGrad(quarry_small_textures, place, uv_dx, uv_dy);
}
