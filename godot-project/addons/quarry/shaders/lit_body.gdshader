// A plain material for characters and props, which darkens in caves and takes on the light of lamps. Set its
// two levels from `VoxelWorld.get_sky_light` and `get_block_light`.
shader_type spatial;

#include "light.gdshaderinc"

uniform vec3 albedo : source_color = vec3(1.0);
uniform sampler2D albedo_texture : source_color, hint_default_white;
uniform vec2 uv_scale = vec2(1.0);
uniform float roughness : hint_range(0.0, 1.0) = 1.0;
uniform float sky_light : hint_range(0.0, 1.0) = 1.0;
// Levels, and not a colour to be converted from sRGB.
uniform vec3 block_light = vec3(0.0);

void fragment() {
	ALBEDO = albedo * texture(albedo_texture, UV * uv_scale).rgb;
	ROUGHNESS = roughness;
	AO = sky_brightness(sky_light);
	// Lamps have no direction, so this takes their light to come from above the camera.
	float shading = 0.6 + 0.4 * dot(NORMAL, normalize(VIEW + VIEW_MATRIX[1].xyz));
	EMISSION = ALBEDO * lamp_brightness(block_light) * shading * shading;
	light_response = vec2(sun_brightness(sky_light), SPECULAR);
}
