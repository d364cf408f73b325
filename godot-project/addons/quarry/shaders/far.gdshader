// The built-in material of distant terrain: what the near materials average out to from afar.
//
// A vertex's COLOR holds its type's low and high byte, its light, and its slot: 255 on a box, and on
// ground from 0 to 3 and different at each corner of a quad. Its UV holds a type of leaves over
// 65,535, and the share of the land that they cover.
shader_type spatial;

#include "types.gdshaderinc"

// Whether near ground is a smooth surface. Otherwise a slope is shaded as the stairs that it is.
uniform bool is_smooth = false;

// By slot: how near that corner is, and that times its type.
varying vec4 weights;
varying vec4 weighted_types;
varying vec4 leaves;
// In cells, from the tile's corner.
varying vec3 point;
varying flat vec3 tile_corner;
varying vec3 direction;
varying vec3 to_eye;

const vec3 TOP = vec3(1.0, 0.0, 0.0);
const vec3 SIDE = vec3(0.0, 1.0, 0.0);
const vec3 BOTTOM = vec3(0.0, 0.0, 1.0);
// As in the material of near ground.
const float STEEP = 0.4;
// The light that occlusion leaves on a stair's riser, and on its tread if that is as narrow.
const float RISER = 0.7;
const float TREAD = 0.8;
// Cells in the height of a stair, where those are wide enough to see.
const float STAIR = 2.0;
// Stairs stand this much of one too high, so that level ground never passes through their middles.
const float BIAS = 0.25;

vec3 mean_color(int type, vec3 face) {
	int picture = int(dot(read_palette(type, TYPE_PICTURES).rgb, face));
	return TO_LINEAR(read_picture(picture, vec2(0.5), vec2(1.0, 0.0), vec2(0.0, 1.0)).rgb);
}

void vertex() {
	int type = int(round(COLOR.r * 255.0)) + int(round(COLOR.g * 255.0)) * 256;
	int leaf = max(int(round(UV.x * 65535.0)), 1);
	weights = vec4(equal(ivec4(int(round(COLOR.a * 255.0)) % 4), ivec4(0, 1, 2, 3)));
	weighted_types = weights * float(type);
	leaves = vec4(read_palette(leaf, TYPE_COLOR).rgb * mean_color(leaf, SIDE) * UV.y, UV.y);
	point = VERTEX;
	tile_corner = round((global_to_cells * MODEL_MATRIX[3]).xyz);
	direction = NORMAL;
	bool is_orthographic = PROJECTION_MATRIX[3][3] > 0.5;
	vec3 in_view = is_orthographic ? vec3(0.0, 0.0, 1.0) : -(MODELVIEW_MATRIX * vec4(VERTEX, 1.0)).xyz;
	to_eye = in_view * mat3(MODELVIEW_MATRIX);
}

// That of the nearest corners, with a ragged border.
int pick_type(vec4 nearness, vec4 weighted, float noise) {
	vec4 ids = round(weighted / max(nearness, 1e-4));
	vec4 scores = nearness + nearness.yzwx * vec4(equal(ids, ids.yzwx));
	scores += nearness.zwxy * vec4(equal(ids, ids.zwxy)) + nearness.wxyz * vec4(equal(ids, ids.wxyz));
	scores *= 1.0 + 0.4 * sin(mod(ids, 64.0) * 2.4 + 3.0 * noise);
	vec2 best = max(scores.xy, scores.zw);
	vec2 two = mix(ids.zw, ids.xy, step(scores.zw, scores.xy));
	return max(int(best.x > best.y ? two.x : two.y), 1);
}

// How much of the view the faces along each axis take, on the stairs of a slope. Where those are
// wide enough to see, a ray is followed through them, so that one face takes all.
vec3 stair_faces(vec3 place, vec3 normal, vec3 view, float detail, out vec3 cube) {
	// Even from below, level ground shows its top.
	vec3 faces = max(normal * vec3(view.x, max(view.y, 0.04), view.z), 1e-6);
	faces /= dot(faces, vec3(1.0));
	vec3 start = place + view * (0.5 * dot(abs(normal), vec3(1.0)) + BIAS) / max(dot(normal, view), 0.1);
	vec3 way = 1.0 - 2.0 * step(0.0, view);
	vec3 pace = 1.0 / max(abs(view), 1e-5);
	cube = floor(start);
	vec3 reach = abs(cube + max(way, 0.0) - start) * pace;
	for (int count = 0; count < 12 && detail > 0.0; count++) {
		vec3 axis = step(reach, min(reach.yzx, reach.zxy));
		cube += axis * way;
		reach += axis * pace;
		if (dot(cube + 0.5 - place, normal) < BIAS) {
			return mix(faces, axis, detail);
		}
	}
	return faces;
}

void fragment() {
	vec3 normal = normalize(direction);
	vec3 view = normalize(to_eye);
	vec3 cell = tile_corner + point;
	vec2 spans = vec2(length(dFdx(point)), length(dFdy(point)));
	float pixel = max(spans.x, spans.y);
	float detail = 1.0 - smoothstep(0.25, 0.9, min(spans.x, spans.y) / STAIR);
	int type = pick_type(weights, weighted_types, patches((cell.xz + cell.y) / 4.0) * detail);
	vec3 top_color = mean_color(type, normal.y < -0.5 ? BOTTOM : TOP);
	vec3 side_color = mean_color(type, SIDE);
	vec3 emission = read_palette(type, TYPE_EMISSION).rgb * side_color;
	vec3 albedo = abs(normal.y) > 0.5 ? top_color : side_color;
	AO = 1.0;
	if (COLOR.a < 0.5 && is_smooth) {
		vec4 swells = detail > 0.0 ? lumps(mod(cell * 0.25, PERIOD)) * detail : vec4(0.0);
		float rugged = 1.6 - normal.y;
		normal = normalize(normal - 0.12 * rugged * swells.xyz);
		albedo = mix(side_color, top_color, smoothstep(STEEP - 0.05, STEEP + 0.05, normal.y));
		albedo *= 1.0 + 0.08 * rugged * swells.w;
		AO = 0.68 + dot(normal, vec3(0.14, 0.3, 0.08));
	} else if (COLOR.a < 0.5) {
		vec3 cube;
		vec3 faces = stair_faces(point / STAIR, normal, view, detail, cube);
		float tread = mix(1.0, TREAD, min(length(normal.xz) / normal.y, 1.0));
		albedo = mix(side_color * RISER, top_color * tread, faces.y);
		albedo *= 1.0 + 0.1 * random(cube) * detail * (1.0 - faces.y);
		normal = normalize(faces * vec3(sign(view.x), 1.0, sign(view.z)) + 1e-5);
	}

	albedo *= read_palette(type, TYPE_COLOR).rgb * mix(0.3, 1.0, COLOR.b);

	// Trees stand up, so from the side they hide more than their share.
	vec2 crowns = cell.xz / 12.0;
	float lumpy = patches(crowns) * (1.0 - smoothstep(24.0, 96.0, pixel));
	float wooded = smoothstep(0.04, 0.3, leaves.a * (1.0 + lumpy) * (1.6 - abs(view.y)));
	albedo = mix(albedo, leaves.rgb / max(leaves.a, 1e-4) * (0.85 + 0.3 * patches(crowns * 1.7 + 40.0)), wooded);
	normal = normalize(normal + wooded * vec3(view.x, 0.0, view.z));

	NORMAL = normalize(mat3(VIEW_MATRIX) * (MODEL_NORMAL_MATRIX * normal));
	ALBEDO = FROM_LINEAR(albedo * mix(patchiness(cell), vec3(1.0), smoothstep(16.0, 64.0, pixel)));
	EMISSION = FROM_LINEAR(emission * (1.0 - wooded));
	ROUGHNESS = 1.0;
	SPECULAR = 0.1;
}
