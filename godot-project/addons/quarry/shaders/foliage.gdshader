// A material for the meshes of a VoxelFoliage. It takes voxel light, sways in the wind, and thins out smoothly.
shader_type spatial;
render_mode cull_disabled;

#define QUARRY_BACKLIGHT
#include "foliage.gdshaderinc"

uniform vec3 albedo : source_color = vec3(1.0);
uniform sampler2D albedo_texture : source_color, hint_default_white, filter_linear_mipmap_anisotropic;
// Whether texels are sharp squares.
uniform bool is_pixel_art = false;
// Whether it is multiplied by the mesh's vertex colours, and by the instance's biome tint.
uniform bool uses_vertex_color = true;
// It has holes where the texture's alpha is under this.
uniform float alpha_cutoff : hint_range(0.0, 1.0) = 0.0;
uniform sampler2D normal_texture : hint_normal, filter_linear_mipmap_anisotropic;
uniform float roughness : hint_range(0.0, 1.0) = 1.0;
uniform float metallic : hint_range(0.0, 1.0) = 0.0;
// Each of these multiplies its factor by the channel that is 1 in its mask. With a mask of zeros, it is not read.
uniform sampler2D roughness_texture : hint_default_white;
uniform vec4 roughness_channel = vec4(0.0);
uniform sampler2D metallic_texture : hint_default_white;
uniform vec4 metallic_channel = vec4(0.0);
uniform float specular : hint_range(0.0, 1.0) = 0.5;
uniform vec3 emission : source_color = vec3(0.0);
uniform sampler2D emission_texture : source_color, hint_default_black;
uniform float emission_energy = 1.0;
// The light that comes through from behind, as it does through leaves. With any, both sides of a face have its normal.
uniform vec3 backlight : source_color = vec3(0.0);
uniform vec3 uv_scale = vec3(1.0);
uniform vec3 uv_offset = vec3(0.0);
// How much the colour differs between instances.
uniform float color_variation : hint_range(0.0, 1.0) = 0.0;
// Whether an instance shrinks away as the camera nears the distance that thins it out. Turn it off for a camera that is
// far from the anchors, such as a map's.
uniform bool fades_out = true;

group_uniforms wind;
// How many metres a point at `sway_height` moves. The foot stays still.
uniform float sway : hint_range(0.0, 2.0) = 0.0;
uniform float sway_height = 1.0;
// Where the wind blows to, and how many metres a second its gusts travel.
uniform vec2 wind_velocity = vec2(4.0, 2.0);

varying flat vec4 voxel_light;

void vertex() {
	vec3 foot = MODEL_MATRIX[3].xyz;
	voxel_light = foliage_light(INSTANCE_CUSTOM);
	UV = UV * uv_scale.xy + uv_offset.xy;
	COLOR.rgb = uses_vertex_color ? COLOR.rgb : vec3(1.0);
	float oddness = INSTANCE_CUSTOM.z > 0.0 ? 2.0 * INSTANCE_CUSTOM.w - 1.0 : 0.0;
	COLOR.rgb *= 1.0 + color_variation * oddness * vec3(1.0, 0.6, 0.2);
	if (sway > 0.0) {
		float speed = max(length(wind_velocity), 1e-3);
		vec2 downwind = wind_velocity / speed;
		float gust = 0.5 + 0.5 * sin(0.3 * (dot(foot.xz, downwind) - speed * TIME) + 1.5 * sin(0.11 * (foot.x - foot.z)));
		float flutter = sin(TIME * (3.0 + oddness) / sqrt(sway_height) + 9.0 * oddness + 2.0 * (VERTEX.x + VERTEX.z));
		float bend = max(VERTEX.y, 0.0) / sway_height;
		vec2 push = downwind * (gust + 0.25 * flutter) + vec2(-downwind.y, downwind.x) * 0.2 * flutter;
		// Caves are sheltered.
		vec3 lean = vec3(push.x, 0.0, push.y) * sway * bend * bend * voxel_light.a;
		VERTEX += lean * mat3(MODEL_MATRIX) / length(MODEL_MATRIX[1].xyz);
	}
	VERTEX *= fades_out ? foliage_fade(INSTANCE_CUSTOM, distance(foot, MAIN_CAM_INV_VIEW_MATRIX[3].xyz)) : 1.0;
}

void fragment() {
	vec2 size = vec2(textureSize(albedo_texture, 0));
	vec2 pixel = fwidth(UV) * size;
	vec2 border = round(UV * size);
	vec2 uv = is_pixel_art ? (border + clamp((UV * size - border) / clamp(pixel, 1e-4, 1.0), -0.5, 0.5)) / size : UV;
	vec4 texel = textureGrad(albedo_texture, uv, dFdx(UV), dFdy(UV));
	// Small mipmaps average thin leaves away, so their alpha counts for more.
	if (texel.a * (1.0 + 0.25 * log2(max(min(pixel.x, pixel.y), 1.0))) < alpha_cutoff) {
		discard;
	}
	ALBEDO = albedo * texel.rgb * FROM_LINEAR(COLOR.rgb);
	NORMAL *= FRONT_FACING || backlight == vec3(0.0) ? 1.0 : -1.0;
	NORMAL_MAP = texture(normal_texture, UV).rgb;
	ROUGHNESS = roughness;
	METALLIC = metallic;
	if (roughness_channel + metallic_channel != vec4(0.0)) {
		ROUGHNESS *= 1.0 - dot(1.0 - texture(roughness_texture, UV), roughness_channel);
		METALLIC *= 1.0 - dot(1.0 - texture(metallic_texture, UV), metallic_channel);
	}
	SPECULAR = specular;
	BACKLIGHT = backlight;
	AO = sky_brightness(voxel_light.a);
	// Lamps have no direction, so this takes their light to come from above the camera.
	float shading = 0.75 + 0.25 * dot(NORMAL, normalize(VIEW + VIEW_MATRIX[1].xyz));
	vec3 glow = (emission + texture(emission_texture, UV).rgb) * FROM_LINEAR(vec3(emission_energy));
	EMISSION = max(glow, ALBEDO * lamp_brightness(voxel_light.rgb) * shading);
	light_response = vec2(sun_brightness(voxel_light.a), SPECULAR);
}
